//! Which clips are taken, what they are called, and where their keys fall.

use rcsf::{Budget, ErrorKind, RetargetOptions};
use rcsf_scene::{Interpolation, Target};

use crate::kit::*;

/// A target that is not the source's own skeleton, from which a clip would only be copied.
fn stranger() -> Model {
    character().with_random_axes(1)
}

fn with_takes(names: &[&str]) -> Model {
    let take = |(place, name): (u32, &&str)| {
        Motion::new(0.2, move |_| probe_pose(0.2 * f64::from(place))).named(name)
    };
    (1..).zip(names).map(take).fold(Toy::new(), Toy::playing).build()
}

fn picking(names: &[&str]) -> RetargetOptions {
    let mut options = exact();
    options.clips = names.iter().map(|&name| name.to_owned()).collect();
    options
}

fn at_rate(fps: f64) -> RetargetOptions {
    let mut options = exact();
    options.fps = Some(fps);
    options
}

#[test]
fn a_clip_is_named_after_its_file_and_also_its_take_where_there_are_several() {
    let sources = [
        with_takes(&["mixamo.com"]).called("moves/Jump Up"),
        with_takes(&["Walk", ""]).called("pack"),
        performer().stored_as(Container::Bvh).called("run.01"),
    ];
    let sources = sources.map(|source| source.load());
    let result = rcsf::retarget(&sources, &stranger().load(), &exact(), &Budget::default()).unwrap();
    assert_eq!(result.clip_names(), ["Jump Up", "pack_Walk", "pack_#1", "run.01"]);
}

#[test]
fn the_character_keeps_its_own_clips_and_names_stay_distinct() {
    let (source, target) = (performer().called("walk").load(), with_takes(&["walk"]).with_random_axes(1));
    let result = rcsf::retarget([&source, &source], &target.load(), &exact(), &Budget::default()).unwrap();
    assert_eq!(result.clip_names(), ["walk", "walk 2", "walk 3"]);
    assert_same(&target.playback_of(&result).playing(0), &target.playback());
}

#[test]
fn clips_are_picked_by_name_in_any_case_or_by_index() {
    let source = with_takes(&["Idle", "Armature|Walk", "Run"]);
    for name in ["Armature|Walk", "walk", "#1"] {
        let result = try_retarget(&source, &stranger(), &picking(&[name])).unwrap();
        assert_eq!(result.clip_names(), ["toy_Armature|Walk"]);
        assert_same(&stranger().playback_of(&result), &source.playback().playing(1));
    }
    assert_eq!(
        source.load().with_only_clips(&["run".into(), "idle".into()]).unwrap().clip_names(),
        ["Idle", "Run"]
    );
}

#[test]
fn an_unknown_clip_is_refused_with_the_names_to_choose_from() {
    let outcome = try_retarget(&with_takes(&["Idle", "Run"]), &stranger(), &picking(&["Run", "Fly"]));
    assert_refused(outcome, ErrorKind::NoMotion, &["\"Fly\"", "\"Idle\", \"Run\""]);
}

#[test]
fn a_source_with_no_motion_is_refused() {
    let outcome = try_retarget(&character().called("statue"), &stranger(), &exact());
    assert_refused(outcome, ErrorKind::NoMotion, &["statue.glb"]);
    assert_refused(
        rcsf::retarget([], &stranger().load(), &exact(), &Budget::default()),
        ErrorKind::NoMotion,
        &[],
    );
}

#[test]
fn three_keys_keep_their_times_and_poses() {
    let source = performing(Motion::new(2.0 / 30.0, |time| probe_pose(15.0 * time)));
    for source in [source.clone(), source.stored_as(Container::Bvh)] {
        let result = retarget(&source, &stranger());
        assert_eq!(result.times(), source.playback().times());
        assert_same(&result, &source.playback());
    }
}

#[test]
fn a_clip_of_one_key_is_a_pose() {
    let source = performing(Motion::new(0.0, |_| probe_pose(1.0)));
    for source in [source.clone(), source.stored_as(Container::Bvh)] {
        for options in [exact(), at_rate(60.0)] {
            let result = retarget_with(&source, &stranger(), &options);
            assert_eq!(result.times(), [0.0]);
            assert_same(&result, &source.playback());
        }
    }
}

#[test]
fn a_late_clip_starts_at_zero_and_keeps_its_uneven_spacing() {
    let times = [0.0, 0.125, 0.25, 0.75, 1.0];
    let late =
        performing(Motion::new(1.0, |time| probe_pose(time - 5.0)).keyed_at(times.map(|time| time + 5.0)));
    let result = retarget(&late, &stranger());
    assert_eq!(result.times(), times);
    assert_same(&result, &performing(probe().keyed_at(times)).playback());
}

#[test]
fn resampling_spaces_the_keys_evenly_and_keeps_the_motion() {
    for fps in [10_u32, 24, 120] {
        let result = retarget_with(&performer(), &stranger(), &at_rate(fps.into()));
        let times: Vec<f64> = (0..=fps).map(|key| f64::from(key) / f64::from(fps)).collect();
        assert_eq!(result.times().len(), times.len());
        result.times().iter().zip(&times).for_each(|(&key, &time)| assert_near(key, time, 1e-6, "a key"));
        assert_same(&result, &performing(probe().keyed_at(times)).playback());
    }
}

#[test]
fn resampling_keeps_the_last_pose_when_the_rate_does_not_divide_the_clip() {
    for (fps, seconds) in [(0.1, 1.0), (7.3, 1.0), (29.97, 30.0 / 29.97), (12.4, 12.0 / 12.4)] {
        let result = retarget_with(&performer(), &stranger(), &at_rate(fps));
        assert_near(result.clip().span().1.into(), seconds, 1e-6, "the end");
        assert_same_points(&result.end().surface(), &performer().playback().end().surface(), fps);
    }
}

#[test]
fn a_rate_that_is_no_rate_is_refused() {
    for fps in [0.0, -30.0, f64::NAN, 1e9] {
        assert_refused(
            try_retarget(&performer(), &stranger(), &at_rate(fps)),
            ErrorKind::InvalidOption,
            &["keys a second"],
        );
    }
}

#[test]
fn stepped_keys_hold_their_poses() {
    let source = performing(probe().keyed_at([0.0, 0.5, 1.0]).interpolated(Interpolation::Step));
    let result = retarget(&source, &stranger());
    for time in [0.0, 0.25, 0.49, 0.5, 0.75, 0.99, 1.0] {
        assert_same_points(&result.at(time).surface(), &source.playback().at(time).surface(), time);
    }
}

#[test]
fn splines_are_followed_between_their_keys() {
    let eased = Motion::new(1.0, |t| probe_pose(t * t * (3.0 - 2.0 * t)));
    let source = performing(eased.keyed_at([0.0, 0.5, 1.0]).interpolated(Interpolation::CubicSpline));
    let (result, expected) = (retarget(&source, &stranger()), source.playback());
    assert_same(&result, &expected);
    for time in (0..100).map(|step| f64::from(step) / 100.0) {
        let apart = degrees_apart(result.at(time).turn("LeftHand"), expected.at(time).turn("LeftHand"));
        assert_near(apart, 0.0, 0.1, format!("the hand at {time} s"));
    }
}

#[test]
fn a_full_spin_turns_one_way_whatever_the_signs_of_its_keys() {
    let spin =
        Motion::new(1.0, |t| Pose::new().turn("Hips", Y, 360.0 * t)).keyed_at([0.0, 0.25, 0.5, 0.75, 1.0]);
    let mut source = performing(spin);
    let hips = Target::Rotation(source.node("Hips"));
    let track = source.scene.clips[0].tracks.iter_mut().find(|track| track.target == hips).unwrap();
    track.values.chunks_mut(4).step_by(2).flatten().for_each(|value| *value = -*value);

    let result = retarget(&source, &stranger());
    for time in (0..=8).map(|step| f64::from(step) / 8.0) {
        let expected = DQuat::from_rotation_y(std::f64::consts::TAU * time);
        assert_near(degrees_apart(result.at(time).turn("Hips"), expected), 0.0, SAME_DEGREES, time);
    }
    let keys = &result.clip().tracks.iter().find(|track| track.target == hips).unwrap().values;
    let keys: Vec<glam::Vec4> = keys.chunks(4).map(glam::Vec4::from_slice).collect();
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.0), "a key changes hemisphere");
}

#[test]
fn the_same_inputs_give_the_same_bytes() {
    let bytes = || {
        let result = try_retarget(&performer().anonymous(), &stranger().anonymous(), &exact()).unwrap();
        result.encode("result.glb", &Budget::default()).unwrap().files[0].bytes.to_vec()
    };
    assert!(bytes() == bytes());
}
