//! Proportions and range of motion, which only warn.

use super::*;

#[test]
fn each_proportion_has_its_band() {
    for (toy, joint, words) in [
        (Toy::new().stretched("LeftHand", 1.5), "*LowerArm", "the forearm is 1.39 times the upper arm"),
        (Toy::new().stretched("LeftFoot", 0.7), "*LowerLeg", "the shin is 0.72 times the thigh"),
        (
            Toy::new().stretched("LeftLowerArm", 1.6).stretched("LeftHand", 1.6),
            "*UpperArm",
            "the arm is 0.99",
        ),
        (
            Toy::new().stretched("Chest", 2.0).stretched("Neck", 2.0).moved("LeftShoulder", Y * 0.2),
            "Hips",
            "the trunk is 1.09",
        ),
    ] {
        let found = judged(&on_rcsf(toy), "rcsf");
        finds(&found, &format!("warning proportion {}", joint.replace('*', "Left")));
        assert!(
            found.valid && found.findings.iter().any(|fault| fault.message.contains(words)),
            "{found:#?}"
        );
    }
}

#[test]
fn the_two_sides_are_alike() {
    finds_only(&judged(&on_rcsf(Toy::new().stretched("RightHand", 1.04)), "rcsf"), &[]);
    finds_only(
        &judged(&on_rcsf(Toy::new().stretched("RightHand", 1.1)), "rcsf"),
        &["warning asymmetry LeftLowerArm"],
    );
}

#[test]
fn each_joint_that_leaves_its_range_is_named_once_with_its_worst_clip() {
    let knees = |name: &str, degrees: f64| {
        let pose = move |time: f64| {
            Pose::new().turn_both("LowerLeg", X, degrees * time).turn_both("LowerArm", Y, -degrees * time)
        };
        Motion::new(1.0, pose).named(name)
    };
    finds_only(&judged(&on_rcsf(Toy::new().playing(knees("kneel", 120.0))), "rcsf"), &[]);

    let toy = Toy::new().playing(knees("bad", -30.0)).playing(knees("worse", -60.0));
    let found = judged(&on_rcsf(toy.clone()), "rcsf");
    finds_only(&found, &["warning range-of-motion *LowerLeg", "warning range-of-motion *LowerArm"]);
    assert!(found.findings[0].message.ends_with("\"worse\", the worst of 2 clips"), "{}", found.findings[0]);
    finds(&judged(&toy.build().stored_as(Container::Vrm1), "vrm"), "warning range-of-motion leftLowerLeg");
}
