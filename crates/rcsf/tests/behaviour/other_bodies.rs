//! Rigs that are no humanoids are refused, with the reason.

use rcsf::ErrorKind;

use crate::kit::*;

#[track_caller]
fn assert_no_humanoid(toy: Toy) {
    let sway = Motion::new(1.0, |t| Pose::new().turn("Trunk1", Y, 30.0 * t).shift("Trunk1", Z * t));
    let model = toy.playing(sway).build().called("beast");
    for model in [model.clone(), model.clone().anonymous(), model.stored_as(Container::Bvh)] {
        let found = model.inspect();
        let roles: Vec<_> =
            found.joints.iter().map(|(role, found)| format!("{role} {}", found.node)).collect();
        assert!(!found.humanoid && roles.is_empty(), "{} has {roles:?}", model.file_name());
        let reason = found.refusal.unwrap();
        assert!(reason.len() > "no humanoid found: ".len(), "{reason}");
        for (source, target) in [(&model, &character()), (&performer(), &model)] {
            assert_refused(
                try_retarget(source, target, &exact()),
                ErrorKind::NoHumanoid,
                &["beast.", &reason],
            );
        }
    }
}

fn trunk(points: &[[f64; 3]], radius: f64) -> Toy {
    Toy::default().with_chain("Trunk", "", points, radius)
}

#[test]
fn a_chain_is_refused() {
    assert_no_humanoid(trunk(&[0.0, 0.4, 0.8, 1.2, 1.6].map(|y| [0.0, y, 0.0]), 0.05));
}

#[test]
fn a_spider_is_refused() {
    let body = trunk(&[[0.0, 0.3, -0.2], [0.0, 0.3, 0.0], [0.0, 0.3, 0.2], [0.0, 0.32, 0.35]], 0.1);
    let with_leg = |toy: Toy, (name, z): (&str, f64)| {
        let points = [[0.1, 0.3, 0.1 * z], [0.4, 0.55, 0.3 * z], [0.7, 0.3, 0.5 * z], [0.8, 0.02, 0.6 * z]];
        toy.with_chain(&format!("LeftLeg{name}"), if z > 0.0 { "Trunk3" } else { "Trunk2" }, &points, 0.02)
    };
    assert_no_humanoid([("A", 1.5), ("B", 0.5), ("C", -0.5), ("D", -1.5)].into_iter().fold(body, with_leg));
}

#[test]
fn a_lone_hand_is_no_body() {
    let wrist = trunk(&[[0.0, 0.0, 0.0], [0.0, 0.02, 0.0]], 0.03);
    let thumb = wrist.with_chain(
        "Thumb",
        "Trunk2",
        &[[0.03, 0.03, 0.0], [0.055, 0.055, 0.0], [0.075, 0.075, 0.0]],
        0.01,
    );
    let with_finger = |toy: Toy, (finger, x): (&str, f64)| {
        toy.with_chain(finger, "Trunk2", &[0.09, 0.13, 0.155, 0.175].map(|y| [x, y, 0.0]), 0.008)
    };
    let hand = FINGERS.into_iter().zip([0.03, 0.01, -0.01, -0.03]).fold(thumb, with_finger).build();
    for model in [hand.clone(), hand.anonymous()] {
        let found = model.inspect();
        assert!(
            found.hands.len() == 1 && found.report.has("hand-side-unsure"),
            "it is flat, and so either hand"
        );
        assert_refused(model.load().with_root(&Default::default()), ErrorKind::NoHumanoid, &["only hands"]);
    }
}

fn horse() -> Toy {
    let fore =
        [[0.12, 1.2, 0.5], [0.16, 1.0, 0.55], [0.16, 0.75, 0.45], [0.16, 0.4, 0.47], [0.16, 0.08, 0.47]];
    let hind = [[0.16, 1.15, -0.55], [0.16, 0.8, -0.4], [0.16, 0.45, -0.62], [0.16, 0.08, -0.58]];
    trunk(&[[0.0, 1.25, -0.5], [0.0, 1.22, 0.0], [0.0, 1.25, 0.45]], 0.25)
        .with_chain("Neck", "Trunk3", &[[0.0, 1.35, 0.65], [0.0, 1.6, 0.85], [0.0, 1.8, 1.0]], 0.12)
        .with_tip("Neck3", dvec3(0.0, -0.25, 0.4))
        .with_chain("Tail", "Trunk1", &[[0.0, 1.3, -0.75], [0.0, 1.1, -0.95], [0.0, 0.8, -1.0]], 0.04)
        .with_chain("LeftFore", "Trunk3", &fore, 0.05)
        .with_tip("LeftFore5", dvec3(0.0, -0.08, 0.05))
        .with_chain("LeftHind", "Trunk1", &hind, 0.06)
        .with_tip("LeftHind4", dvec3(0.0, -0.08, 0.05))
}

#[test]
fn a_quadruped_is_refused() {
    assert_no_humanoid(horse());
}

#[test]
fn a_quadruped_with_a_humanoid_s_names_is_refused() {
    #[rustfmt::skip]
    let names = [
        ("Trunk1", "Hips"), ("Trunk2", "Spine"), ("Trunk3", "Chest"), ("Neck1", "Neck"), ("Neck3", "Head"),
        ("*Fore1", "*Shoulder"), ("*Fore2", "*Arm"), ("*Fore3", "*ForeArm"), ("*Fore4", "*Hand"),
        ("*Hind1", "*UpLeg"), ("*Hind2", "*Leg"), ("*Hind3", "*Foot"), ("*Hind4", "*Toes"),
    ];
    assert!(!horse().build().with_names(&names).inspect().humanoid);
}

#[test]
fn a_bird_is_refused() {
    let wing = [[0.04, 0.36, 0.1], [0.18, 0.38, 0.06], [0.36, 0.38, 0.11], [0.55, 0.38, 0.05]];
    let leg = [[0.05, 0.28, -0.06], [0.06, 0.2, 0.0], [0.06, 0.11, -0.07], [0.06, 0.01, -0.03]];
    assert_no_humanoid(
        trunk(&[[0.0, 0.3, -0.08], [0.0, 0.32, 0.01], [0.0, 0.34, 0.1]], 0.08)
            .with_chain("Neck", "Trunk3", &[[0.0, 0.37, 0.16], [0.0, 0.44, 0.19], [0.0, 0.5, 0.2]], 0.03)
            .with_tip("Neck3", Z * 0.1)
            .with_chain("Tail", "Trunk1", &[[0.0, 0.3, -0.16], [0.0, 0.29, -0.28]], 0.03)
            .with_chain("LeftWing", "Trunk3", &wing, 0.03)
            .with_chain("LeftLeg", "Trunk1", &leg, 0.01)
            .with_tip("LeftLeg4", Z * 0.06),
    );
}

#[test]
fn a_body_with_no_legs_is_refused_for_that_reason() {
    let found = Toy::new().without("Leg").without("Foot").without("Toes").build().inspect();
    assert!(!found.humanoid);
    assert!(found.refusal.as_ref().unwrap().contains("leg"), "{:?}", found.refusal);
}

#[test]
fn a_long_legged_quadruped_with_mixamo_s_names_is_refused() {
    // A person's proportions, with the trunk level and all four limbs straight down.
    let on_all_fours = Pose::new()
        .turn("Hips", X, 90.0)
        .turn_both("UpperLeg", X, -90.0)
        .turn_both("UpperArm", Y, -90.0)
        .turn("Neck", X, -50.0);
    let toy = Toy::new().stretched("LeftLowerArm", 1.6).stretched("LeftHand", 1.7).bound_in(on_all_fours);
    let deer = toy.build().named_as("mixamo", "mixamorig:");
    assert_refused(try_retarget(&performer(), &deer, &exact()), ErrorKind::NoHumanoid, &["animal"]);
}

#[test]
fn an_upright_bird_whose_arms_are_named_as_wings_is_refused() {
    let wings = [("*UpperArm", "Wing.*"), ("*LowerArm", "Wing.001.*"), ("*Hand", "Wing.002.*")];
    let bird = FINGERS.into_iter().fold(Toy::new().without("Thumb"), Toy::without).build().with_names(&wings);
    assert!(bird.clone().anonymous().inspect().humanoid, "only its names tell it from a person");
    assert_refused(try_retarget(&performer(), &bird, &exact()), ErrorKind::NoHumanoid, &["wings"]);
}

#[test]
fn a_spider_with_a_raised_body_and_all_its_legs_on_one_joint_is_refused() {
    let body = trunk(&[[0.0, 0.5, 0.0], [0.0, 0.55, 0.15], [0.0, 0.6, 0.3]], 0.1).with_chain(
        "Abdomen",
        "Trunk1",
        &[[0.0, 0.55, -0.15], [0.0, 0.6, -0.45]],
        0.18,
    );
    let with_leg = |toy: Toy, (name, degrees): (&str, f64)| {
        let (z, x) = degrees.to_radians().sin_cos();
        let points = [(0.1, 0.5), (0.4, 0.8), (0.75, 0.5), (0.9, 0.1), (0.95, 0.0)];
        toy.with_chain(
            &format!("LeftLeg{name}"),
            "Trunk1",
            &points.map(|(out, y)| [out * x, y, out * z]),
            0.02,
        )
    };
    assert_no_humanoid(
        [("A", 60.0), ("B", 20.0), ("C", -20.0), ("D", -60.0)].into_iter().fold(body, with_leg),
    );
}
