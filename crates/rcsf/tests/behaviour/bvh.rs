//! Captures, which state no unit, no axes and no rest pose.

use rcsf::{Axis, Budget, ErrorKind, RestKind};

use crate::kit::*;

fn capture(toy: Toy) -> Model {
    toy.meshless().playing(probe()).build().stored_as(Container::Bvh)
}

fn plain_result() -> Playback {
    retarget(&capture(Toy::new()), &character())
}

#[test]
fn a_capture_plays_as_it_was_performed() {
    assert_same(&plain_result(), &performer().playback());
}

#[test]
fn the_unit_and_up_axis_are_inferred_and_reported() {
    let plain = plain_result();
    for unit in [1.0, 0.01, 0.0254, 0.001] {
        for (turn, up) in [(DQuat::IDENTITY, Axis::Y), (z_up(), Axis::Z)] {
            let source = capture(Toy::new()).in_space(turn, unit);
            let found = source.inspect();
            assert_eq!((found.space.unit_m, found.space.up), (unit, up));
            assert!(!found.space.unit_declared && !found.space.up_declared);
            assert!(found.report.has("unit") && found.report.has("up-axis"));
            assert_same(&retarget(&source, &character()), &plain);
            assert_same_joints(&Playback::of(&source.load()), &performer().playback());
        }
    }
}

#[test]
fn a_capture_in_any_orientation_gives_the_same_motion() {
    let plain = plain_result();
    for turn in axis_orientations() {
        let source = capture(Toy::new()).anonymous().in_space(turn, 0.01);
        assert_eq!(source.inspect().space.up, Axis::nearest(turn * Y));
        assert_same(&retarget(&source, &character()), &plain);
    }
}

#[test]
fn a_given_unit_replaces_the_guess() {
    let mut source = capture(Toy::new()).in_space(z_up(), 0.01);
    source.options.unit = Some(0.0254);
    let found = source.inspect();
    assert!(found.space.unit_declared && !found.report.has("unit"));
    assert_eq!((found.space.unit_m, found.space.up), (0.0254, Axis::Z));
    let hips = Playback::of(&source.load()).end().position("Hips");
    assert_same_points(&[hips], &[dvec3(0.0, 1.0, 1.5) * 2.54], "the hips");
    assert_same(&retarget(&source, &character()), &plain_result());
}

#[test]
fn a_given_up_axis_replaces_the_guess() {
    let mut source = capture(Toy::new()).in_space(z_up(), 0.01);
    source.options.up = Some(Axis::Y);
    let found = source.inspect();
    assert!(found.space.up_declared && !found.report.has("up-axis") && found.report.has("not-upright"));
    assert_eq!((found.space.unit_m, found.space.up), (0.01, Axis::Y));
    assert_same_points(&[Playback::of(&source.load()).at(0.0).position("Head")], &[Z * 1.6], "the head");
}

#[test]
fn a_unit_that_is_no_length_is_refused() {
    for unit in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let mut source = capture(Toy::new());
        source.options.unit = Some(unit);
        assert_refused(source.try_load(&Budget::default()), ErrorKind::InvalidOption, &["unit"]);
    }
}

#[test]
fn a_zero_pose_that_is_no_body_gives_the_ordinary_result() {
    let source = capture(Toy::new()).with_bones_along_x();
    assert_eq!(source.inspect().pose.unwrap().kind, RestKind::NoPose);
    assert_close(&retarget(&source, &character()), &plain_result());
}

#[test]
fn a_zero_pose_that_is_no_body_needs_no_t_pose_in_the_clip() {
    let stepping = Motion::new(4.0, |t| {
        let phase = (t * std::f64::consts::TAU).sin();
        let (left, right) = (phase.max(0.0), (-phase).max(0.0));
        Pose::new()
            .turn_both("LowerArm", Y, -50.0)
            .arms_down(70.0)
            .turn("LeftUpperArm", X, 25.0 * phase)
            .turn("RightUpperArm", X, -25.0 * phase)
            .turn("LeftUpperLeg", X, -50.0 * left)
            .turn("LeftLowerLeg", X, 80.0 * left)
            .turn("RightUpperLeg", X, -50.0 * right)
            .turn("RightLowerLeg", X, 80.0 * right)
            .turn("Hips", Y, 20.0 * t)
            .fists(0.4)
    });
    let ordinary = Toy::new().meshless().playing(stepping).build().stored_as(Container::Bvh);
    let result = retarget(&ordinary.clone().with_bones_along_x(), &character());
    assert!(result.report.has("t-pose-from-motion"));
    assert_close(&result, &retarget(&ordinary, &character()));
}

#[test]
fn bones_of_no_length_change_nothing() {
    let toy = Toy::new()
        .with_joint_before("LeftUpperLeg", "LeftHipJoint", 0.0)
        .with_joint_before("Spine", "LowerBack", 0.0)
        .with_joint_before("LeftIndexProximal", "LeftFingerBase", 0.0)
        .with_joint_before("LeftHand", "LeftWristRoll", 1.0);
    let ends = ["Head", "LeftToes", "LeftIndexDistal", "LeftThumbDistal"];
    let source = capture(ends.into_iter().fold(toy, |toy, end| toy.with_tip(end, DVec3::ZERO)));
    assert_close(&retarget(&source, &character()), &plain_result());
}

#[test]
fn the_root_s_offset_is_not_added_to_its_channels() {
    for offset in [Y * 100.0, DVec3::ZERO, dvec3(30.0, 90.0, -20.0)] {
        let mut source = capture(Toy::new()).in_space(DQuat::IDENTITY, 0.01);
        let hips = source.node("Hips");
        source.scene.nodes[hips].rest.translation = offset;
        assert_same_points(&[Playback::of(&source.load()).at(0.0).position("Hips")], &[Y], "the hips");
        assert_same(&retarget(&source, &character()), &plain_result());
    }
}

fn relaxed(time: f64) -> Pose {
    Pose::new().arms_down(70.0).turn("RightLowerArm", Y, 60.0 * time).shift("Hips", Z * time)
}

fn calibrated() -> Model {
    let motion = Motion::new(1.0, |time| if time == 0.0 { Pose::new() } else { relaxed(time) });
    Toy::new().meshless().playing(motion).build().stored_as(Container::Bvh)
}

#[test]
fn retargeting_drops_a_leading_t_pose_and_says_so() {
    let result = retarget(&calibrated(), &character());
    assert!(result.report.has("t-pose-frame-dropped"));
    let rest_of_it = Motion::new(29.0 / 30.0, |time| relaxed(time + 1.0 / 30.0));
    assert_same(&result, &Toy::new().playing(rest_of_it).build().playback());
}

#[test]
fn a_t_pose_that_parts_several_takes_keeps_its_frame() {
    let takes = Motion::new(2.0, |time| if time == 0.0 || time == 1.0 { Pose::new() } else { relaxed(time) });
    let result =
        retarget(&Toy::new().meshless().playing(takes).build().stored_as(Container::Bvh), &character());
    assert!(!result.report.has("t-pose-frame-dropped") && result.times().len() == 61);
}

#[test]
fn plain_conversion_keeps_a_leading_t_pose() {
    let converted = Playback::of(&calibrated().load());
    assert!(!converted.report.has("t-pose-frame-dropped"));
    assert_same_joints(&converted, &calibrated().playback());
}

#[test]
fn a_clip_that_moves_smoothly_out_of_a_t_pose_keeps_its_first_frame() {
    let result = plain_result();
    assert!(!result.report.has("t-pose-frame-dropped"));
    assert_eq!(result.times().len(), 31);
}

#[test]
fn a_capture_comes_back_from_its_own_rig() {
    for own in [capture(Toy::new()), capture(Toy::new()).with_bones_along_x().in_space(z_up(), 0.01)] {
        let result = Playback::of(&try_retarget(&own, &own, &exact()).unwrap());
        assert_same_joints(&result, &result.playing(0));
    }
}

/// A capture of one frame, whose zero pose has the hips at the origin and so the feet under the floor.
fn one_frame() -> Model {
    let mut model = Toy::new().meshless().playing(Motion::new(0.0, |_| at_ease())).build();
    let hips = model.node("Hips");
    model.scene.nodes[hips].rest.translation = DVec3::ZERO;
    model.stored_as(Container::Bvh).in_space(DQuat::IDENTITY, 0.01)
}

fn at_ease() -> Pose {
    standing(dvec3(0.2, -0.02, 0.3))
        .turn_both("LowerArm", Y, -30.0)
        .with_feet(X * 0.2 + Z * 0.3, X * 0.2 + Z * 0.3)
}

#[track_caller]
fn assert_stands_on_the_floor(source: &Model) {
    let expected = performing(Motion::new(0.0, |_| at_ease())).playback();
    for result in [retarget, corrected].map(|run| run(source, &character())) {
        let frame = result.end();
        for (from, to) in [("Hips", "Head")].into_iter().chain(LIMB_BONES) {
            let off = degrees_between(frame.between(from, to), expected.end().between(from, to));
            assert_under(off, 5.0, format!("the aim from {from} to {to}"));
        }
        for (side, _) in SIDES {
            assert_near(frame.sole(side), 0.0, 0.02, format!("the height of the {side} sole"));
        }
    }
}

#[test]
fn a_capture_of_one_frame_stands_on_the_floor() {
    assert_stands_on_the_floor(&one_frame());
}

#[test]
fn a_capture_of_one_frame_stands_upright_though_its_zero_pose_is_no_body() {
    assert_stands_on_the_floor(&one_frame().with_bones_along_x());
}

/// A walk that takes many rounds of the reader and many blocks of the pipeline.
fn long_capture() -> String {
    let walk = Toy::new().meshless().playing(Motion::new(40.0, |time| walk_pose(time, 30.0)));
    String::from_utf8(walk.build().stored_as(Container::Bvh).bytes()).unwrap()
}

fn retargeted_bytes(text: &str, budget: &rcsf::Budget) -> rcsf::Result<Vec<u8>> {
    let clip =
        rcsf::load_bytes("long.bvh", text.as_bytes(), &rcsf::NoSideFiles, &Default::default(), budget)?;
    let result = rcsf::retarget([&clip], &character().load(), &Default::default(), budget)?;
    Ok(result.encode("out.glb", budget)?.files.remove(0).bytes)
}

#[test]
fn a_long_capture_gives_the_same_bytes_on_one_thread_and_with_a_comment_anywhere() {
    let (text, budget) = (long_capture(), rcsf::Budget::default());
    let wanted = retargeted_bytes(&text, &budget).unwrap();
    assert!(text.len() > 500_000, "{}", text.len());
    assert!(retargeted_bytes(&text, &budget.clone().with_one_thread()).unwrap() == wanted);
    for from in [50_000, 200_000, 450_000] {
        let (before, after) = text.split_at(from + text[from..].find('\n').unwrap());
        assert!(
            retargeted_bytes(&format!("{before}\n# a remark{after}"), &budget).unwrap() == wanted,
            "{from}"
        );
        let line = format!("line {}", before.lines().count());
        let refused = retargeted_bytes(&format!("{before} 7{after}"), &budget);
        assert_refused(refused, rcsf::ErrorKind::Corrupt, &[&line]);
    }
}
