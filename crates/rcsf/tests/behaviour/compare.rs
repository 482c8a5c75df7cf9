//! What `compare` says of faithful results, and of faults whose size is known.

use std::f64::consts::TAU;

use rcsf::{Asset, Budget, CompareOptions, Comparison, ErrorKind, Fidelity, Joint, RangeFigures};
use rcsf_humanoid::JointMap;
use rcsf_motion::{Alignment, Coverage, Rig};
use rcsf_scene::{Interpolation, Report};
use serde_json::json;

use crate::kit::*;

/// Stands still, and moves the arms, fingers and head.
fn wave(time: f64) -> Pose {
    let swing = (TAU * time).sin();
    let arms = Pose::new().arms_down(40.0 + 20.0 * swing).turn("LeftLowerArm", Y, -50.0 - 30.0 * swing);
    arms.turn("Head", Y, 20.0 * swing).fists(0.3 + 0.2 * swing)
}

fn playing(pose_at: impl Fn(f64) -> Pose + 'static) -> Model {
    performing(Motion::new(2.0, pose_at))
}

fn with_takes(names: &[&str]) -> Model {
    let take = |(place, name): (u32, &&str)| {
        Motion::new(0.5, move |time| wave(time + 0.2 * f64::from(place))).named(name)
    };
    (0..).zip(names).map(take).fold(Toy::new(), Toy::playing).build()
}

fn try_compare(a: &Asset, b: &Asset, set: impl Fn(&mut CompareOptions)) -> rcsf::Result<Comparison> {
    let mut options = CompareOptions::default();
    set(&mut options);
    rcsf::compare(a, b, &options, &Budget::default())
}

fn compare(a: &Asset, b: &Asset) -> Comparison {
    try_compare(a, b, |_| {}).unwrap()
}

fn figures_with(a: &Model, b: &Model, set: impl Fn(&mut CompareOptions)) -> Fidelity {
    try_compare(&a.load(), &b.load(), set).unwrap().clips.remove(0).fidelity
}

/// The figures of a changed [`wave`] against the plain one.
fn faulty(fault: impl Fn(Pose, f64) -> Pose + 'static) -> Fidelity {
    figures_with(&playing(wave), &playing(move |time| fault(wave(time), time)), |_| {})
}

fn names(joints: &[Joint]) -> Vec<String> {
    joints.iter().map(Joint::to_string).collect()
}

fn offenders(range: &RangeFigures) -> Vec<String> {
    range.joints.iter().map(|offender| offender.joint.to_string()).collect()
}

fn pairs(found: &Comparison) -> Vec<[&str; 2]> {
    found.clips.iter().map(|clip| [clip.source_clip.as_str(), &clip.result_clip]).collect()
}

#[track_caller]
fn assert_faithful(found: &Fidelity) {
    assert_near(found.joint_angles.worst_error_deg.unwrap(), 0.0, SAME_DEGREES, "angle error");
    assert_near(found.joint_angles.correlation.unwrap(), 1.0, 1e-3, "correlation");
    assert_near(found.end_effectors.worst_error_pct_height.unwrap(), 0.0, 0.01, "end effectors");
    assert_near(found.acceleration_ratio.unwrap(), 1.0, 1e-3, "smoothness");
}

#[test]
fn a_file_has_no_error_against_itself() {
    let asset = playing(wave).load();
    let found = json!(compare(&asset, &asset));
    for (pointer, expected) in [
        ("/joints/kept_pct", json!(100.0)),
        ("/joints/lost", json!([])),
        ("/clips/0/seconds", json!(2.0)),
        ("/clips/0/frames", json!(61)),
        ("/clips/0/frames_measured", json!(61)),
        ("/clips/0/joint_angles/correlation", json!(1.0)),
        ("/clips/0/joint_angles/mean_error_deg", json!(0.0)),
        ("/clips/0/joint_angles/worst_error_deg", json!(0.0)),
        ("/clips/0/joint_angles/worst_joint", json!(null)),
        ("/clips/0/end_effectors/worst_error_pct_height", json!(0.0)),
        ("/clips/0/acceleration_ratio", json!(1.0)),
        ("/clips/0/foot_slide/result_pct_leg_per_s", json!(0.0)),
        ("/clips/0/source_out_of_range/frames", json!(0)),
        ("/clips/0/result_out_of_range/frames_pct", json!(0.0)),
        ("/findings", json!([])),
    ] {
        assert_eq!(found.pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[test]
fn joints_are_compared_by_role_and_need_no_clip() {
    let (a, b) = (Toy::new().without("Toes").build(), Toy::new().without("Neck").build().anonymous());
    let found = compare(&a.load(), &b.load());
    assert_eq!(names(&found.joints.lost), ["Neck"]);
    assert_eq!(names(&found.joints.added), ["LeftToes", "RightToes"]);
    let kept = found.joints.kept.len() as f64;
    assert_near(found.joints.kept_pct, 100.0 * kept / (kept + 1.0), 1e-3, "kept");
    assert!(found.clips.is_empty() && !found.report.has("clips-not-compared"));
    assert!(compare(&performer().load(), &b.load()).report.has("clips-not-compared"));
}

#[test]
fn size_axes_rest_pose_and_frame_rate_are_no_error() {
    let source = performer().stored_as(Container::Bvh);
    let target = Toy::new().scaled(0.4).bound_in(Pose::new().arms_down(45.0)).build().with_random_axes(3);
    for (fps, frames) in [(None, 31), (Some(120.0), 31), (Some(24.0), 25)] {
        let mut options = exact();
        options.fps = fps;
        let found = compare(&source.load(), &try_retarget(&source, &target, &options).unwrap());
        assert_faithful(&found.clips[0].fidelity);
        assert_eq!(found.clips[0].fidelity.frames, frames);
    }
}

#[test]
fn a_leading_t_pose_is_passed_over_in_either_file() {
    let source = playing(|time| if time == 0.0 { Pose::new() } else { wave(time) });
    let result = try_retarget(&source, &character().with_random_axes(1), &exact()).unwrap();
    assert!(result.report().has("t-pose-frame-dropped"));
    let (source, excerpt) = (source.load(), playing(|time| wave(time + 0.5)).load());
    assert_faithful(
        &try_compare(&source, &excerpt, |options| options.start = 0.5).unwrap().clips[0].fidelity,
    );
    for found in [compare(&source, &result), compare(&result, &source), compare(&source, &source)] {
        assert_faithful(&found.clips[0].fidelity);
        assert_eq!(found.clips[0].fidelity.frames, 60);
    }
}

#[test]
fn steps_and_late_starts_are_met_on_their_keys() {
    let times = (0..60).map(|frame| 100.0 + f64::from(frame) / 30.0);
    let source = Toy::new().playing(Motion::new(2.0, wave).keyed_at(times.clone())).build();
    let stepped = Toy::new().playing(Motion::new(2.0, wave).interpolated(Interpolation::Step)).build();
    let found = figures_with(&source, &stepped, |_| {});
    assert_faithful(&found);
    assert_eq!(found.frames, times.count());
}

#[test]
fn a_rolled_wrist_is_named_although_no_joint_has_moved() {
    let toy =
        || Toy::new().without("Thumb").without("Index").without("Middle").without("Ring").without("Pinky");
    let rolled = |time| wave(time).turn("RightHand", X, if time == 1.0 { 150.0 } else { 120.0 });
    let [a, b] =
        [Motion::new(2.0, wave), Motion::new(2.0, rolled)].map(|motion| toy().playing(motion).build());
    let found = figures_with(&a, &b, |_| {});
    let angles = &found.joint_angles;
    assert_near(angles.worst_error_deg.unwrap(), 150.0, SAME_DEGREES, "worst");
    assert_near(angles.mean_error_deg.unwrap() * angles.joints as f64, 120.5, 0.1, "mean");
    assert_eq!(
        (angles.worst_joint.unwrap().to_string().as_str(), angles.worst_at_s),
        ("RightHand", Some(1.0))
    );
    assert_eq!(found.end_effectors.worst_error_pct_height, Some(0.0));
    assert_eq!(offenders(&found.result_out_of_range), ["RightHand"]);
}

#[test]
fn a_frozen_joint_lowers_the_correlation_and_a_reversed_one_negates_it() {
    let elbows = |left: f64, right: f64| {
        playing(move |time| {
            let swing = 30.0 * (TAU * time).sin();
            Pose::new().turn("LeftLowerArm", Y, -40.0 - left * swing).turn(
                "RightLowerArm",
                Y,
                40.0 + right * swing,
            )
        })
    };
    let frozen = figures_with(&elbows(1.0, 1.0), &elbows(1.0, 0.0), |_| {});
    assert_near(frozen.joint_angles.correlation.unwrap(), 0.5f64.sqrt(), 1e-3, "one of two joints");
    assert_near(frozen.acceleration_ratio.unwrap(), 0.5f64.sqrt(), 1e-3, "its smoothness");
    assert_eq!(frozen.end_effectors.worst_joint.unwrap().to_string(), "RightHand");
    let reversed = figures_with(&elbows(1.0, 1.0), &elbows(-1.0, -1.0), |_| {});
    assert_near(reversed.joint_angles.correlation.unwrap(), -1.0, 0.01, "reversed");
}

#[test]
fn jitter_shows_in_the_smoothness_at_any_frame_rate() {
    for fps in [30, 60, 120] {
        let keyed = |size: f64| {
            let sign = move |time: f64| (time * f64::from(fps) * TAU / 2.0).cos();
            let motion = Motion::new(2.0, move |time| wave(time).turn("Hips", X, size * sign(time)));
            Toy::new()
                .playing(motion.keyed_at((0..2 * fps).map(|key| f64::from(key) / f64::from(fps))))
                .build()
        };
        let found = figures_with(&keyed(0.0), &keyed(1.0), |_| {});
        assert!(found.acceleration_ratio > Some(2.0), "{fps}: {found:?}");
        assert_near(found.joint_angles.worst_error_deg.unwrap(), 1.0, SAME_DEGREES, fps);
    }
}

#[test]
fn a_slide_is_measured_in_legs_a_second_unless_the_result_plays_in_place() {
    let toy = Toy::new();
    let leg = toy.at("LeftUpperLeg").distance(toy.at("LeftLowerLeg"))
        + toy.at("LeftLowerLeg").distance(toy.at("LeftFoot"));
    let sliding = playing(move |time| wave(time).shift("Hips", Z * 0.25 * leg * time));
    let found = figures_with(&playing(wave), &sliding, |_| {});
    assert_eq!(found.foot_slide.source_pct_leg_per_s, Some(0.0));
    assert_near(found.foot_slide.result_pct_leg_per_s.unwrap(), 25.0, 0.01, "slide");
    assert_near(found.foot_slide.added_pct_leg_per_s.unwrap(), 25.0, 0.01, "added");
    assert_near(found.end_effectors.worst_error_pct_height.unwrap(), 100.0 * 0.5 * leg / 1.8, 0.5, "travel");

    let in_place = figures_with(&sliding, &playing(wave), |options| options.in_place = true);
    assert_faithful(&in_place);
    assert_eq!(
        figures_with(&playing(wave), &sliding, |options| options.in_place = true)
            .foot_slide
            .result_pct_leg_per_s,
        None
    );
}

#[test]
fn floating_is_an_error_and_starting_elsewhere_is_not() {
    assert_faithful(&faulty(|pose, _| pose.shift("Hips", dvec3(3.0, 0.0, -2.0))));
    let floating = faulty(|pose, _| pose.shift("Hips", 0.18 * Y)).end_effectors;
    assert_near(floating.feet_error_pct_height.unwrap(), 10.0, 0.2, "feet");
}

#[test]
fn each_joint_has_a_range_on_both_sides() {
    // The joint, an axis for its left side, an angle within its range, and one outside it.
    for (part, axis, within, outside) in [
        ("LowerLeg", X, 140.0, -30.0),
        ("LowerLeg", Z, 10.0, 45.0),
        ("LowerArm", Y, -145.0, 30.0),
        ("UpperLeg", X, -120.0, 60.0),
        ("UpperLeg", Z, 60.0, -60.0),
        ("UpperLeg", Y, 65.0, -65.0),
        ("UpperArm", Y, -120.0, 120.0),
        ("UpperArm", Z, -90.0, 140.0),
        ("Hand", Z, -80.0, 100.0),
        ("Foot", X, 45.0, -80.0),
        ("Toes", X, -70.0, 70.0),
        ("IndexIntermediate", Z, -100.0, 40.0),
    ] {
        let bent = |degrees: f64| {
            playing(move |time| Pose::new().turn_both(part, axis, if time < 1.0 { 0.0 } else { degrees }))
        };
        let found = figures_with(&bent(within), &bent(outside), |_| {});
        assert_eq!(offenders(&found.source_out_of_range), [""; 0], "{part} about {axis}");
        let mut named = offenders(&found.result_out_of_range);
        named.sort();
        assert_eq!(named, SIDES.map(|(side, _)| format!("{side}{part}")), "about {axis}");
        assert_eq!(found.result_out_of_range.frames, 31);
    }
    let knee = faulty(|pose, _| pose.turn("LeftLowerLeg", X, -40.0)).result_out_of_range;
    let toy = Toy::new();
    let [hip, knee_at, ankle] = ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"].map(|label| toy.at(label));
    let modelled_bend = degrees_between(knee_at - hip, ankle - knee_at);
    assert_near(knee.joints[0].worst_excess_deg, 40.0 - modelled_bend - 15.0, 0.1, "past the margin");
}

#[test]
fn a_mirror_image_and_an_excerpt_are_faithful_when_declared() {
    let reach = |side: &'static str, sign: f64| {
        playing(move |time| {
            let arm = Pose::new().turn(&format!("{side}LowerArm"), Y, -sign * 20.0 * time * time);
            arm.turn("Hips", Y, sign * 30.0 * time).shift("Hips", X * sign * time)
        })
    };
    let (left, right) = (reach("Left", 1.0), reach("Right", -1.0));
    assert_faithful(&figures_with(&left, &right, |options| options.mirror = true));
    assert!(figures_with(&left, &right, |_| {}).joint_angles.mean_error_deg > Some(30.0));

    let (whole, excerpt) = (playing(wave).load(), playing(|time| wave(time + 0.3)).load());
    let found = try_compare(&whole, &excerpt, |options| options.start = 0.3).unwrap();
    assert_faithful(&found.clips[0].fidelity);
    assert!(found.report.has("clip-lengths-differ"));
    for start in [-1.0, f64::NAN, 5.0] {
        assert_refused(
            try_compare(&whole, &excerpt, |options| options.start = start),
            ErrorKind::InvalidOption,
            &[],
        );
    }
}

#[test]
fn what_a_pair_cannot_show_is_none() {
    let pose = Toy::new().playing(Motion::new(0.0, |_| wave(0.0)).keyed_at([0.0])).build();
    let airborne = playing(|_| wave(0.0).shift("Hips", Y));
    for (model, frames) in [(pose, 1), (airborne, 61)] {
        let found = figures_with(&model, &model, |_| {});
        assert_eq!((found.frames, found.joint_angles.mean_error_deg), (frames, Some(0.0)));
        let absent =
            [found.joint_angles.correlation, found.acceleration_ratio, found.foot_slide.source_pct_leg_per_s];
        assert_eq!(absent, [None; 3]);
    }
}

#[test]
fn two_keys_a_year_apart_are_little_work() {
    let model =
        Toy::new().playing(Motion::new(1.0, |time| wave(time.min(0.25))).keyed_at([0.0, 3e7])).build();
    assert!(figures_with(&model, &model, |_| {}).frames < 1000);
}

#[test]
fn clips_are_paired_by_the_names_that_retarget_gives() {
    let pack = with_takes(&["Idle", "Run"]).called("pack");
    let result =
        try_retarget(&pack, &with_takes(&["Run", "pack_Idle"]).with_random_axes(1), &exact()).unwrap();
    let found = compare(&pack.load(), &result);
    assert_eq!(pairs(&found), [["Idle", "pack_Idle 2"], ["Run", "pack_Run"]]);
    found.clips.iter().for_each(|clip| assert_faithful(&clip.fidelity));

    let takes = with_takes(&["Take", "Take 2"]).called("pack");
    let found = compare(&takes.load(), &try_retarget(&takes, &character(), &exact()).unwrap());
    assert_eq!(pairs(&found), [["Take", "pack_Take"], ["Take 2", "pack_Take 2"]]);
}

#[test]
fn other_clips_are_paired_by_their_own_names_by_order_or_as_asked() {
    let pack = with_takes(&["Idle", "Run"]).called("pack").load();
    let found = compare(&pack, &with_takes(&["Run", "Jump"]).load());
    assert_eq!(pairs(&found), [["Run", "Run"]]);
    assert!(found.report.has("clips-not-compared"));

    let other = with_takes(&["A", "B", "C"]).load();
    let found = compare(&pack, &other);
    assert_eq!(pairs(&found), [["Idle", "B"], ["Run", "C"]]);
    assert!(found.report.has("clips-paired-by-order"));

    let ask = |a: &str, b: &str| {
        try_compare(&pack, &other, |options| {
            (options.clips, options.result_clips) = (vec![a.into()], vec![b.into()])
        })
    };
    let found = ask("run", "a").unwrap();
    assert_eq!((pairs(&found), found.report.findings()), (vec![["Run", "A"]], &[][..]));
    assert_refused(ask("run", "D"), ErrorKind::NoMotion, &["\"D\"", "\"A\", \"B\", \"C\""]);
}

#[test]
fn a_sample_is_bounded_and_agrees_with_every_frame() {
    // The fault has the period that evenly spaced runs would fall in step with.
    let fault =
        |time: f64| wave(time).turn("LeftHand", X, 20.0 * (TAU * time).sin()).shift("Hips", 0.05 * time * Z);
    let scenes = [Motion::new(30.0, wave), Motion::new(30.0, fault)]
        .map(|motion| Toy::new().playing(motion).build().scene);
    let (map, budget) = (JointMap::default(), Budget::default());
    let bodies = scenes
        .each_ref()
        .map(|scene| rcsf_humanoid::identify(scene, &map, &budget, &mut Report::default()).unwrap());
    let rigs = [0, 1].map(|end| Rig { asset: &scenes[end], body: &bodies[end], map: &map, name: "toy" });
    let measure = |coverage| {
        rcsf_motion::fidelity(
            rigs,
            scenes.each_ref().map(|scene| &scene.clips[0]),
            &Alignment::default(),
            coverage,
            &budget,
        )
    };
    let [sample, all] = [Coverage::Sample, Coverage::EveryFrame].map(|coverage| measure(coverage).unwrap());
    assert_eq!([sample.frames, sample.frames_measured, all.frames_measured], [901, 30, 901]);
    let means = |found: &Fidelity| {
        let errors = [found.joint_angles.mean_error_deg, found.end_effectors.mean_error_pct_height];
        errors
            .into_iter()
            .chain([found.acceleration_ratio, found.foot_slide.result_pct_leg_per_s])
            .map(Option::unwrap)
    };
    means(&sample).zip(means(&all)).for_each(|(sample, all)| assert_near(sample / all, 1.0, 0.1, all));

    budget.canceller().cancel();
    assert_eq!(measure(Coverage::EveryFrame).unwrap_err().kind(), ErrorKind::Cancelled);
}
