//! The pose that a rig was modelled or left in does not show in the motion.

use rcsf::RestKind;

use crate::kit::*;

fn a_pose() -> Pose {
    Pose::new().arms_down(45.0)
}

#[test]
fn the_rest_pose_is_described() {
    let cases = [(0.0, RestKind::TPose), (45.0, RestKind::APose), (80.0, RestKind::ArmsDown)];
    for (droop, kind) in cases {
        let pose = Toy::new().bound_in(Pose::new().arms_down(droop)).build().inspect().pose.unwrap();
        assert_eq!(pose.kind, kind);
        assert_near(pose.arm_droop_deg, droop, CLOSE_DEGREES, "the arms' droop");
        assert_near(pose.leg_length_m, 0.87, 1e-3, "the leg");
    }
}

#[test]
fn a_character_in_an_a_pose_follows_a_source_in_a_t_pose() {
    assert_close(&retarget(&performer(), &Toy::new().bound_in(a_pose()).build()), &performer().playback());
}

#[test]
fn a_character_in_a_t_pose_follows_a_source_in_an_a_pose() {
    let source = Toy::new().bound_in(a_pose()).playing(probe()).build();
    for source in [source.clone(), source.stored_as(Container::Bvh)] {
        assert_close(&retarget(&source, &character()), &performer().playback());
    }
}

#[test]
fn joint_axes_do_not_show_in_the_skin() {
    let plain = retarget(&performer(), &character());
    for seed in 0..4 {
        assert_same(&retarget(&performer(), &character().with_random_axes(seed)), &plain);
        assert_same(&retarget(&performer().with_random_axes(seed), &character()), &plain);
    }
}

/// Arms hanging and swung forward, which rolls them, with bent elbows and closed fists.
fn boxer() -> Toy {
    let arms = Pose::new().arms_down(80.0).turn_both("UpperArm", X, -45.0);
    Toy::new().bound_in(arms.turn_both("LowerArm", Y, -60.0).fists(1.0))
}

#[test]
fn arms_bound_bent_and_rolled_keep_their_hinges_and_palms() {
    let parts = ["UpperArm", "LowerArm", "Hand"];
    let arms: Vec<String> =
        SIDES.iter().flat_map(|(side, _)| parts.map(|part| format!("{side}{part}"))).collect();
    for (source, target) in [(performer(), boxer().build()), (boxer().playing(probe()).build(), character())]
    {
        let arms = arms.iter().map(String::as_str);
        assert_turns(&retarget(&source, &target), &source.playback(), arms, CLOSE_DEGREES);
    }
}

#[test]
fn fingers_bound_in_a_fist_open_and_curl_into_the_palm() {
    let result = retarget(&performer(), &boxer().build());
    let fingers = result.labels().filter(|label| FINGERS.iter().any(|finger| label.contains(finger)));
    assert_turns(&result, &performer().playback(), fingers, CLOSE_DEGREES);
}

#[test]
fn thumbs_bound_in_a_fist_open_and_fold() {
    let result = retarget(&performer(), &boxer().build());
    let thumbs = result.labels().filter(|label| label.contains("Thumb"));
    assert_turns(&result, &performer().playback(), thumbs, CLOSE_DEGREES);
}

#[test]
fn legs_bound_apart_with_flat_feet_come_together() {
    let apart =
        Pose::new().turn_both("UpperLeg", Z, 10.0).turn_both("Foot", Z, -10.0).shift("Hips", Y * -0.0132);
    assert_close(&retarget(&performer(), &Toy::new().bound_in(apart).build()), &performer().playback());
}

#[test]
fn a_high_heel_stays_raised_over_a_flat_sole() {
    let result = retarget(&performer(), &Toy::new().moved("LeftFoot", Y * 0.08).build());
    for frame in [result.at(0.0), result.end()] {
        assert_near(degrees_between(frame.turn("RightFoot") * Y, Y), 0.0, CLOSE_DEGREES, "the sole's slope");
        assert_near(frame.position("RightFoot").y, 0.16, 0.002, "the ankle's height");
        for part in ["RightFoot", "RightToes"] {
            let lowest = frame.flesh(part).iter().map(|point| point.y).fold(f64::INFINITY, f64::min);
            assert_near(lowest, 0.0, 0.002, part);
        }
    }
}

fn mid_stride() -> Pose {
    Pose::new()
        .arms_down(75.0)
        .turn("LeftUpperArm", X, 25.0)
        .turn("RightUpperArm", X, -25.0)
        .turn_both("LowerArm", Y, -30.0)
        .turn("LeftUpperLeg", X, -30.0)
        .turn("LeftLowerLeg", X, 15.0)
        .turn("RightUpperLeg", X, 15.0)
        .turn("RightLowerLeg", X, 35.0)
        .turn("Hips", Y, -8.0)
        .turn("Chest", Y, 14.0)
        .shift("Hips", dvec3(0.0, -0.04, 0.4))
}

#[test]
fn a_clip_whose_nodes_rest_in_mid_stride_is_right_or_doubted() {
    let source = Toy::new().meshless().resting_in(mid_stride()).playing(probe()).build();
    let result = retarget(&source.with_random_axes(1), &character());
    if !result.report.has("t-pose-unsure") {
        assert_close(&result, &retarget(&Toy::new().meshless().playing(probe()).build(), &character()));
    }
}

#[test]
fn a_skinned_rig_whose_nodes_rest_in_mid_stride_goes_by_its_bind_pose() {
    let posed = Toy::new().resting_in(mid_stride()).playing(probe()).build();
    assert_close(&retarget(&posed, &character()), &performer().playback());
    assert_close(&retarget(&performer(), &posed), &performer().playback());
}

#[test]
fn an_animal_s_bent_hind_legs_keep_their_shape() {
    let toy = Toy::new()
        .moved("LeftLowerLeg", dvec3(0.0, 0.1, 0.17))
        .moved("LeftFoot", dvec3(0.0, 0.24, -0.12))
        .moved("LeftToes", Z * -0.1);
    let idle = Motion::new(1.0, |time| standing(DVec3::ZERO).turn("Chest", Y, 20.0 * time));
    // The plain toy's knees are a little bent, which would add to the animal's.
    let source = Toy::new().moved("LeftLowerLeg", Z * -0.01).playing(idle).build();
    for result in [retarget, corrected].map(|run| run(&source, &toy.build())) {
        assert!(result.report.has("legs-kept-bent"));
        for (side, _) in SIDES {
            assert_near(result.end().knee(side), result.rest().knee(side), 3.0, format!("the {side} knee"));
            assert_near(result.end().sole(side), 0.0, 0.01, format!("the {side} sole"));
        }
        assert_near(result.end().position("Hips").y, toy.at("Hips").y, 0.01, "the height of the hips");
    }
    assert!(!retarget(&source, &character()).report.has("legs-kept-bent"));
}
