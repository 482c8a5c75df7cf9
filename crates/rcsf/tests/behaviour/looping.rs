//! A clip that loops still loops, whatever is done to it.

use rcsf::{RetargetOptions, RootMotion};

use crate::kit::*;

fn variants() -> Vec<(&'static str, RetargetOptions)> {
    let everything = options(|options| {
        (options.transfer.root_motion, options.transfer.mirror) = (RootMotion::Extract, true);
        (options.transfer.arm_spacing, options.fps, options.tolerance) = (-15.0, Some(60.0), Some(0.001));
    });
    vec![
        ("by default", RetargetOptions::default()),
        ("exact", exact()),
        ("extracted", with_root_motion(RootMotion::Extract)),
        ("in place", with_root_motion(RootMotion::InPlace)),
        ("mirrored", options(|options| options.transfer.mirror = true)),
        ("spaced", options(|options| options.transfer.arm_spacing = -30.0)),
        ("resampled", options(|options| options.fps = Some(24.0))),
        ("reduced", options(|options| options.tolerance = Some(0.001))),
        ("with everything", everything),
    ]
}

/// The last pose is the first, apart from a move over the floor and `turn` degrees about the vertical, and
/// the seam is no rougher than the rest of the clip.
#[track_caller]
fn assert_loops(result: &Playback, turn: f64, what: &str) {
    let (first, last, lap) = (result.at(0.0), result.end(), DQuat::from_rotation_y(turn.to_radians()));
    let travel = last.position("Hips") - lap * first.position("Hips");
    assert_near(travel.y, 0.0, SAME_METRES, format!("{what}: the hips' rise"));
    let times = result.times();
    let frames: Vec<Frame<'_>> = times.iter().map(|&time| result.at(time)).collect();
    // A root or an IK joint that nothing drives is left behind.
    let is_driven =
        |label: &&str| frames.iter().any(|frame| frame.position(label) != result.rest().position(label));
    for label in result.labels().filter(is_driven) {
        let gap = last.position(label).distance(lap * first.position(label) + travel);
        assert_under(gap, SAME_METRES, format!("{what}: the gap at {label}"));
        let twist = degrees_apart(last.turn(label), lap * first.turn(label));
        assert_under(twist, SAME_DEGREES, format!("{what}: the turn at {label}"));

        let path: Vec<DVec3> = frames.iter().map(|frame| frame.position(label)).collect();
        let kink = |[a, b, c]: [DVec3; 3]| (a - 2.0 * b + c).length();
        let seam = kink([path[path.len() - 2], path[path.len() - 1], lap * path[1] + travel]);
        let inside = most(path.windows(3).map(|p| kink([p[0], p[1], p[2]])));
        assert_under(seam, 1.5 * inside + 0.002, format!("{what}: the kink at {label}"));
    }
}

#[track_caller]
fn assert_loops_with_any_option(motion: Motion, turn: f64) {
    let source = performing(motion);
    for target in [Toy::game_rig().build(), Toy::stocky().with_radius("Spine", 0.22).build()] {
        for (what, options) in variants() {
            let result = try_retarget(&source, &target, &options).unwrap();
            assert!(result.clip_reports()[0].loops, "{what}");
            let turn = if options.transfer.mirror { -turn } else { turn };
            assert_loops(&target.playback_of(&result), turn, what);
        }
    }
}

#[test]
fn a_straight_walk_still_loops() {
    assert_loops_with_any_option(walk(1.0), 0.0);
}

#[test]
fn a_walk_that_starts_in_mid_stance_still_loops() {
    assert_loops_with_any_option(Motion::new(2.0, |time| walk_pose(time + 0.3, 0.0)), 0.0);
}

#[test]
fn a_turning_walk_still_loops() {
    assert_loops_with_any_option(Motion::new(1.0, |time| walk_pose(time, 45.0)), 45.0);
}

#[test]
fn a_walk_on_a_treadmill_still_loops() {
    assert_loops_with_any_option(treadmill(1.0), 0.0);
}

#[test]
fn an_idle_on_planted_feet_still_loops() {
    assert_loops_with_any_option(sway(), 0.0);
}

#[test]
fn a_range_of_whole_strides_loops() {
    let stride = options(|options| (options.start, options.end) = (Some(0.7), Some(1.7)));
    assert_loops(
        &retarget_with(&performing(walk(2.5)), &Toy::game_rig().build(), &stride),
        0.0,
        "the stride",
    );
}

#[test]
fn a_loop_that_goes_nowhere_ends_where_it_starts() {
    for motion in [treadmill(1.0), sway()] {
        for (what, options) in variants() {
            let result = retarget_with(&performing(motion.clone()), &Toy::game_rig().build(), &options);
            for label in ["Root", "Hips"] {
                let gap = result.end().position(label).distance(result.at(0.0).position(label));
                assert_under(gap, SAME_METRES, format!("{what}: the travel of {label}"));
            }
        }
    }
}

#[test]
fn under_an_extracted_root_the_hips_loop_by_themselves() {
    let source = performing(Motion::new(1.0, |time| walk_pose(time, 45.0)));
    let result = retarget_with(&source, &Toy::game_rig().build(), &with_root_motion(RootMotion::Extract));
    let [first, last] = [result.at(0.0), result.end()].map(|frame| {
        let to_root = frame.turn("Root").conjugate();
        (to_root * frame.between("Root", "Hips"), to_root * frame.turn("Hips"))
    });
    assert_under(first.0.distance(last.0), SAME_METRES, "the gap");
    assert_under(degrees_apart(first.1, last.1), SAME_DEGREES, "the turn");
}

#[test]
fn a_foot_that_is_planted_across_the_seam_does_not_slide_over_it() {
    let result =
        corrected(&performing(Motion::new(1.0, |time| walk_pose(time + 0.3, 0.0))), &Toy::stocky().build());
    let lap = result.end().position("Hips") - result.at(0.0).position("Hips");
    let before = result.during(0.8..=1.0, |frame| frame.position("LeftToes") - lap);
    let after = result.during(0.0..=0.3, |frame| frame.position("LeftToes"));
    assert_under(slide(&[before, after].concat()), 0.002, "the ball's slide");
}

#[test]
fn a_clip_that_does_not_loop_is_not_made_to() {
    let (source, target) = (performing(walk(1.3)), Toy::stocky().build());
    let result = try_retarget(&source, &target, &RetargetOptions::default()).unwrap();
    assert!(!result.clip_reports()[0].loops);
    let labels = ["Hips", "LeftFoot", "RightFoot"];
    assert_turns(&target.playback_of(&result), &source.playback(), labels, CLOSE_DEGREES);
}
