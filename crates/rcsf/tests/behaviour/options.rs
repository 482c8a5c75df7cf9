//! Switches, ranges, arm spacing, key tolerance and runs of many clips.

use rcsf::{Budget, Corrections, ErrorKind, RetargetOptions, RootMotion};

use crate::kit::*;

fn range(start: Option<f64>, end: Option<f64>) -> RetargetOptions {
    options(|options| (options.exact, options.start, options.end) = (true, start, end))
}

fn spaced(degrees: f64) -> RetargetOptions {
    options(|options| (options.exact, options.transfer.arm_spacing) = (true, degrees))
}

/// A sway over planted feet, with the left hand rolled over.
fn busy() -> Model {
    performing(Motion::new(2.0, |time| {
        standing(dvec3(0.1 * (3.0 * time).sin(), -0.06, 0.0))
            .turn("Hips", Y, 15.0 * time)
            .turn("LeftHand", X, 40.0 * time)
            .planted()
    }))
}

/// Whether the feet are held, the twist joints driven, and the IK joints moved, in a result of [`busy`].
fn effects(options: &RetargetOptions) -> [bool; 3] {
    let result = retarget_with(&busy(), &Toy::game_rig().build(), options);
    let end = result.end();
    [
        drift(&result.path("LeftToes")) < 0.002,
        degrees_apart(end.turn("LeftLowerArm"), end.turn("LeftLowerArmTwist")) > 30.0,
        end.between("ik_hand_l", "LeftHand").length() < SAME_METRES,
    ]
}

#[test]
fn each_correction_can_be_turned_off_alone() {
    let without =
        |off: fn(&mut Corrections)| effects(&options(|options| off(&mut options.transfer.corrections)));
    assert_eq!(without(|_| ()), [true, true, true]);
    assert_eq!(without(|on| on.foot_contact = false), [false, true, true]);
    assert_eq!(without(|on| on.twist = false), [true, false, true]);
    assert_eq!(without(|on| on.ik_joints = false), [true, true, false]);
    assert_eq!(without(|on| on.body_contact = false), [true, true, true]);
}

#[test]
fn exact_turns_off_every_correction() {
    assert_eq!(effects(&exact()), [false; 3]);
    let (none, target) =
        (options(|options| options.transfer.corrections = Corrections::NONE), Toy::game_rig().build());
    assert_eq!(retarget_with(&busy(), &target, &none).clip(), retarget(&busy(), &target).clip());
}

#[test]
fn a_range_is_that_part_of_the_clip_starting_at_zero() {
    let (source, target) = (performing(walk(3.0)), Toy::stocky().build());
    let whole = retarget(&source, &target);
    for (start, end) in
        [(Some(0.5), Some(2.0)), (Some(1.25), None), (None, Some(0.71)), (Some(2.0), Some(99.0))]
    {
        let part = retarget_with(&source, &target, &range(start, end));
        let (from, to) = (start.unwrap_or(0.0), end.unwrap_or(3.0).min(3.0));
        assert_eq!(part.clip().span().0, 0.0);
        assert_near(part.clip().duration().into(), to - from, 1e-5, "the duration");
        for time in part.times() {
            assert_same_points(
                &part.at(time).surface(),
                &whole.at(from + time).surface(),
                format!("{from} + {time} s"),
            );
        }
    }
}

#[test]
fn a_range_counts_from_the_start_of_a_late_clip() {
    let late = performing(
        Motion::new(1.0, |time| probe_pose(time - 5.0))
            .keyed_at((150..=180).map(|key| f64::from(key) / 30.0)),
    );
    let [late, early] = [late, performer()]
        .map(|source| retarget_with(&source, &Toy::stocky().build(), &range(Some(0.5), None)));
    assert_same(&late, &early);
}

#[test]
fn a_range_of_no_length_is_a_pose_even_with_corrections() {
    for kind in [RootMotion::Keep, RootMotion::Extract, RootMotion::InPlace] {
        let mut options = with_root_motion(kind);
        (options.start, options.end) = (Some(0.5), Some(0.5));
        let result = retarget_with(&performer(), &Toy::game_rig().build(), &options);
        assert_eq!(result.times(), [0.0]);
        let off = degrees_apart(result.end().turn("Head"), performer().playback().at(0.5).turn("Head"));
        assert_under(off, CLOSE_DEGREES, "the head's turn");
    }
}

#[test]
fn a_range_that_holds_nothing_is_refused() {
    let ranges = [(2.0, 3.0), (0.8, 0.2), (-1.0, 0.5), (f64::NAN, 0.5), (0.0, f64::NAN)];
    for (start, end) in ranges {
        let outcome = try_retarget(&performer(), &character(), &range(Some(start), Some(end)));
        assert_refused(outcome, ErrorKind::InvalidOption, &["range"]);
    }
}

#[test]
fn arm_spacing_moves_hanging_arms_out_or_in_whichever_way_the_body_faces() {
    let source =
        performing(Motion::new(1.0, |time| Pose::new().arms_down(70.0).turn("Hips", Y, 120.0 * time)));
    for degrees in [15.0, -10.0] {
        let wanted = move |time| Pose::new().arms_down(70.0 - degrees).turn("Hips", Y, 120.0 * time);
        let result = retarget_with(&source, &character(), &spaced(degrees));
        assert_same(&result, &performing(Motion::new(1.0, wanted)).playback());
    }
}

#[test]
fn arm_spacing_leaves_level_and_raised_arms_alone_and_fades_in_smoothly() {
    let source = performing(Motion::new(2.0, |time| Pose::new().arms_down(80.0 * (time - 1.0))));
    let result = retarget_with(&source, &character(), &spaced(20.0));
    for time in [0.0, 0.5, 1.0] {
        assert_same_points(&result.at(time).surface(), &source.playback().at(time).surface(), time);
    }
    let heights = result.path("LeftHand");
    assert!(heights.windows(2).all(|pair| (0.0..0.03).contains(&(pair[0].y - pair[1].y))), "{heights:?}");
}

#[test]
fn the_widest_arm_spacing_never_turns_a_falling_arm_back() {
    let source = performing(Motion::new(2.0, |time| Pose::new().arms_down(45.0 * time)));
    let path = retarget_with(&source, &character(), &spaced(30.0)).path("LeftHand");
    assert_under(
        most(path.windows(2).map(|pair| pair[1].y - pair[0].y)),
        SAME_METRES,
        "the hand's rise in a frame",
    );
}

#[test]
fn arm_spacing_that_is_too_wide_is_refused() {
    for degrees in [46.0, -90.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            try_retarget(&performer(), &character(), &spaced(degrees)),
            ErrorKind::InvalidOption,
            &["arms"],
        );
    }
}

#[test]
fn a_tolerance_keeps_toes_and_fingertips_within_it_and_reports_the_error() {
    let (source, target) = (performing(squat()), Toy::stocky().build());
    let full = try_retarget(&source, &target, &RetargetOptions::default()).unwrap();
    assert_eq!(full.clip_reports()[0].reduction, None);
    let reduced =
        try_retarget(&source, &target, &options(|options| options.tolerance = Some(0.001))).unwrap();
    let figures = reduced.clip_reports()[0].reduction.unwrap();

    let [full, reduced] = [full, reduced].map(|result| target.playback_of(&result));
    let keys = |result: &Playback| result.clip().tracks.iter().map(|track| track.times.len()).sum::<usize>();
    assert_eq!((figures.keys_before, figures.keys_after), (keys(&full), keys(&reduced)));
    assert!(2 * figures.keys_after < figures.keys_before, "{figures:?}");
    let moved = |time: f64| {
        let [a, b] = [&full, &reduced].map(|result| result.at(time).surface());
        most(a.iter().zip(b).map(|(a, b)| a.distance(b)))
    };
    assert_under(
        most((0..=240).map(|half_frame| moved(f64::from(half_frame) / 60.0))),
        0.001,
        "the skin's move",
    );
    assert!(figures.error_m > 0.0 && figures.error_m <= 0.001, "{figures:?}");
}

#[test]
fn a_full_spin_survives_corrections_and_reduction() {
    let spin = Motion::new(4.0, |time| standing(Y * 0.5).turn("Hips", Y, 90.0 * time));
    let mut source = performing(spin.keyed_at([0.0, 1.0, 2.0, 3.0, 4.0]));
    let hips = rcsf_scene::Target::Rotation(source.node("Hips"));
    let track = source.scene.clips[0].tracks.iter_mut().find(|track| track.target == hips).unwrap();
    track.values.chunks_mut(4).skip(1).step_by(2).flatten().for_each(|value| *value = -*value);
    for kind in [RootMotion::Keep, RootMotion::Extract] {
        let mut options = with_root_motion(kind);
        options.tolerance = Some(0.001);
        let result = retarget_with(&source, &Toy::stocky().build(), &options);
        for (frame, turn) in (0..).zip(result.throughout(|frame| frame.turn("Hips"))) {
            let wanted = DQuat::from_rotation_y(f64::from(3 * frame).to_radians());
            assert_under(degrees_apart(turn, wanted), 0.5, format!("{kind:?}, at frame {frame}"));
        }
    }
}

#[test]
fn a_tolerance_that_is_no_length_is_refused() {
    for metres in [-0.001, f64::NAN, f64::INFINITY] {
        let outcome =
            try_retarget(&performer(), &character(), &options(|options| options.tolerance = Some(metres)));
        assert_refused(outcome, ErrorKind::InvalidOption, &["tolerance"]);
    }
}

#[test]
fn each_of_many_clips_comes_out_as_it_would_alone() {
    let motions = [walk(2.3), sway(), probe(), treadmill(1.0), squat()];
    let takes = motions.iter().cloned().fold(Toy::new(), Toy::playing).build().called("takes");
    let files = motions.clone().map(|motion| performing(motion).load());
    let (target, options) = (Toy::game_rig().build(), with_root_motion(RootMotion::Extract));
    let result = rcsf::retarget(
        [&takes.load()].into_iter().chain(&files),
        &target.load(),
        &options,
        &Budget::default(),
    );
    let result = result.unwrap();
    let reported: Vec<String> = result.clip_reports().iter().map(|clip| clip.name.clone()).collect();
    assert_eq!((reported.len(), reported), (10, result.clip_names()));
    let clips = target.playback_of(&result).scene.clips;
    for (index, motion) in motions.into_iter().enumerate() {
        let alone = retarget_with(&performing(motion), &target, &options);
        assert!(clips[index].tracks == alone.clip().tracks, "take {index} differs");
        assert!(clips[index + 5].tracks == alone.clip().tracks, "file {index} differs");
    }
}

#[test]
fn disguising_either_input_leaves_the_corrected_result_the_same() {
    let disguise = |model: Model, seed: u64| {
        let turn = axis_orientations()[seed as usize * 5 % 24];
        let model = model.with_random_axes(seed).wrapped(z_up(), 0.01).in_space(turn, 0.0254);
        model.shuffled(seed).anonymous()
    };
    let target = Toy::game_rig().build();
    for source in [performing(Motion::new(2.3, |time| walk_pose(time, 30.0))), busy(), performer()] {
        let plain = corrected(&source, &target);
        for seed in 0..4 {
            assert_same(&corrected(&disguise(source.clone(), seed), &target), &plain);
            assert_same(&corrected(&source, &disguise(target.clone(), seed + 4)), &plain);
        }
    }
}
