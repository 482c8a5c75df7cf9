//! Which takes become clips, and where their keys lie.

use std::sync::Arc;

use glam::{DQuat, Vec4};
use rcsf_scene::{Target, rotation_angle};

use crate::fixture::{Fbx, Id, ROOT};

fn skeleton() -> (Fbx, Id) {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0, 90.0, 0.0]);
    (fbx, hips)
}

/// The key times of a take with this declared span, in which the hips rise at each of `times`.
fn key_times(span: [f64; 2], times: &[f64]) -> Vec<f32> {
    let (mut fbx, hips) = skeleton();
    let take = fbx.take("Rise", span[0], span[1]);
    let keys: Vec<_> = times.iter().map(|&time| (time, [0.0, time, 0.0])).collect();
    fbx.animate(take, hips, "Lcl Translation", &keys);
    fbx.read().asset.clips[0].tracks[0].times.to_vec()
}

#[test]
fn takes_that_move_or_hold_a_pose_are_clips_and_the_rest_are_not() {
    let (mut fbx, hips) = skeleton();
    fbx.take("Take 001", 0.0, 3.0);
    for (name, heights) in [("Rest", [90.0, 90.0]), ("Sit", [50.0, 50.0]), ("Jump", [90.0, 140.0])] {
        let take = fbx.take(name, 0.0, 1.0);
        fbx.animate(take, hips, "Lcl Translation", &[0, 1].map(|key| (key as f64, [0.0, heights[key], 0.0])));
        fbx.animate(take, hips, "Lcl Rotation", &[(0.0, [0.0; 3]), (1.0, [0.0; 3])]);
    }
    let clips = fbx.read().asset.clips;
    let summary: Vec<_> =
        clips.iter().map(|clip| (&*clip.name, clip.tracks.len(), clip.frame_count())).collect();
    assert_eq!(summary, [("Sit", 1, 31), ("Jump", 1, 31)]);
}

#[test]
fn keys_lie_on_the_frames_of_the_keyed_part_of_a_take_from_time_zero() {
    let three_frames = [0.0, 1.0 / 30.0, 2.0 / 30.0];
    for (span, first_key) in [([0.0, 2.0 / 30.0], 0.0), ([0.0, 9.0], 1.0), ([0.0, 0.0], -1.0)] {
        assert_eq!(key_times(span, &[first_key, first_key + 2.0 / 30.0]), three_frames);
    }
    assert_eq!(key_times([1.0, 1.0 + 2.0 / 30.0], &[0.0, 5.0]), three_frames);
    assert_eq!(key_times([0.0, 0.07], &[0.0, 0.07]), [0.0, 1.0 / 30.0, 0.07]);
    assert_eq!(key_times([0.0, 1.0], &[0.5]), [0.0]);
}

#[test]
fn a_capture_that_is_faster_than_the_frame_rate_keeps_its_keys() {
    let times: Vec<f64> = (0..=24).map(|key| f64::from(key) / 120.0).collect();
    assert_eq!(key_times([0.0, 0.2], &times), times.iter().map(|&time| time as f32).collect::<Vec<_>>());
}

#[test]
fn whole_turns_between_two_keys_are_followed_in_one_hemisphere() {
    let (mut fbx, hips) = skeleton();
    let take = fbx.take("Spin", 0.0, 1.0);
    fbx.animate(take, hips, "Lcl Rotation", &[(0.0, [0.0, 360.0, 0.0]), (1.0, [0.0, 1080.0, 0.0])]);
    fbx.animate(
        take,
        hips,
        "Lcl Translation",
        &[(0.0, [0.0, 90.0, 0.0]), (0.5, [0.0, 90.0, 0.0]), (1.0, [0.0; 3])],
    );
    let read = fbx.read();
    let [fall, spin] = &read.asset.clips[0].tracks[..] else { panic!("two tracks") };
    assert!(Arc::ptr_eq(&fall.times, &spin.times) && spin.target == Target::Rotation(read.id("Hips")));
    let keys: Vec<Vec4> = spin.values.chunks(4).map(Vec4::from_slice).collect();
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.9));
    let expected = DQuat::from_rotation_y(216f64.to_radians());
    assert!(rotation_angle(spin.sample_quat(0.3).as_dquat(), expected) < 1e-5);
    assert!((fall.sample_vec3(0.2).y - 0.9).abs() < 1e-6);
}

#[test]
fn animation_that_has_no_track_is_reported() {
    let (mut fbx, hips) = skeleton();
    let take = fbx.take("Vanish", 0.0, 1.0);
    fbx.animate(take, hips, "Visibility", &[(0.0, [1.0]), (1.0, [0.0])]);
    let read = fbx.read();
    assert_eq!((read.asset.clips.len(), read.codes()), (0, vec!["animation-not-read"]));
}
