use glam::{DQuat, DVec3};
use rcsf_formats::second_life::{AnimOptions, AnimationJob, HandPose, has_viewer_skeleton};
use rcsf_scene::{Asset, ErrorKind, Hierarchy, Interpolation, Node, Target, Track, rotation_angle};
use rcsf_skeleton::bento::{Platform, Stock};

use crate::fixture::*;

fn again(asset: &Asset, job: AnimationJob<'_>) -> Asset {
    play("a.anim", &write_with(asset, "a.anim", job).unwrap().0).unwrap().0
}

fn choosing(choose: impl FnOnce(&mut AnimOptions)) -> AnimationJob<'static> {
    let mut job = AnimationJob::default();
    choose(&mut job.options);
    job
}

#[test]
fn a_viewer_plays_what_the_clip_does() {
    assert!(apart(&wave(), &again(&wave(), AnimationJob::default())) < 3e-4);
}

#[test]
fn only_driven_joints_and_those_between_them_have_keys() {
    let played = again(&wave(), AnimationJob::default());
    let whole =
        ["mPelvis", "mTorso", "mChest", "mNeck", "mHead", "mCollarLeft", "mShoulderLeft", "mElbowLeft"];
    assert_eq!(turned(&played), whole);
    let arm = playing(vec![turning("mElbowRight", 1.0, [DQuat::IDENTITY, DQuat::from_rotation_z(0.3)])]);
    assert_eq!(turned(&again(&arm, AnimationJob::default())), ["mElbowRight"]);
}

#[test]
fn position_keys_below_the_pelvis_are_left_out_and_named() {
    let mut asset = wave();
    asset.clips[0].tracks.push(moving("mWristLeft", 1.0, [DVec3::ZERO, DVec3::Y * 0.05]));
    let (bytes, report) = write(&asset, "a.anim").unwrap();
    assert_eq!(bytes, write(&wave(), "a.anim").unwrap().0);
    assert!(
        report.findings().iter().any(|f| f.code == "animation-not-held" && f.message.contains("mWristLeft"))
    );
}

#[test]
fn a_file_that_is_read_and_written_is_the_same() {
    let path = [[0, 50_000, ZERO, 32_000], [65_535, 51_000, 30_000, 31_000]];
    let bytes = anim(&[
        ("mPelvis", 5, &[[0, 33_000, 34_000, 31_000], [65_535, 33_500, 34_000, 31_000]], &path),
        ("mFaceJaw", 2, &[[0, 33_000, 35_000, 32_000]], &[[9, 32_900, 32_000, 32_100]]),
        ("Left Foot", 5, &[], &[[0, 32_900, 32_700, 32_100]]),
    ]);
    let asset = play("a.anim", &bytes).unwrap().0;
    let job = AnimationJob { for_stock_avatar: true, ..AnimationJob::default() };
    assert_eq!(write_with(&asset, "b.anim", job).unwrap().0, bytes);

    let raised = again(&asset, choosing(|options| options.priority = Some(6)));
    let settings = &raised.clips[0].extra["extras"]["secondLife"];
    assert_eq!((&settings["priority"], &settings["priorities"]), (&6.into(), &serde_json::json!({})));
    assert_eq!((&settings["ease"][1], &settings["emote"]), (&0.75.into(), &"express_smile".into()));
}

#[test]
fn the_header_holds_the_options() {
    let job = choosing(|options| {
        (options.priority, options.hand_pose) = (Some(4), Some(HandPose::FistLeft));
        (options.loop_in, options.ease_in, options.ease_out) = (Some(0.25), Some(0.5), Some(0.125));
    });
    let (float, whole) = (f32::to_le_bytes, i32::to_le_bytes);
    let bytes = write_with(&wave(), "a.anim", job).unwrap().0;
    assert_eq!(bytes[..12], [[1, 0, 0, 0], whole(4), float(1.0)].concat());
    assert_eq!(
        bytes[13..41],
        [float(0.25), float(1.0), whole(1), float(0.5), float(0.125), whole(6), whole(8)].concat()
    );

    let wrong: [fn(&mut AnimOptions); 4] = [
        |options| options.priority = Some(7),
        |options| options.loop_out = Some(1.5),
        |options| options.loop_in = Some(f64::NAN),
        |options| options.ease_in = Some(-1.0),
    ];
    for choose in wrong {
        assert_eq!(
            write_with(&wave(), "a.anim", choosing(choose)).unwrap_err().kind(),
            ErrorKind::InvalidOption
        );
    }
}

#[test]
fn a_single_pose_loops() {
    let played =
        again(&playing(vec![turning("mHead", 0.0, [DQuat::from_rotation_z(0.5)])]), AnimationJob::default());
    assert_eq!(played.clips[0].extra["extras"]["secondLife"]["looped"], true);
    assert!((played.clips[0].tracks[0].sample_quat(0.0).z - 0.25_f32.sin()).abs() < 1e-4);
}

#[test]
fn a_small_take_travels_as_far_for_its_legs() {
    let mut small = wave();
    small.convert_space(&Hierarchy::new(&small.nodes).unwrap(), DQuat::IDENTITY, 0.5);
    let job = AnimationJob { for_stock_avatar: true, ..AnimationJob::default() };
    assert!(apart(&wave(), &again(&small, job)) < 3e-4);
    assert!((place(&again(&small, AnimationJob::default()), "mPelvis", 1.0).x - 0.3).abs() < 1e-3);
}

#[test]
fn homeworldz_s_axes_give_the_same_animation_and_other_axes_none() {
    let (platform, mut other) = (Platform::Homeworldz, wave());
    let above =
        |is_top: bool| if is_top { platform.to_world() * TO_WORLD.conjugate() } else { platform.to_node() };
    let is_top = |index: usize| Stock::get().joints[index].parent.is_none();
    for (index, node) in other.nodes.iter_mut().enumerate() {
        node.rest.translation = above(is_top(index)) * node.rest.translation;
        node.rest.rotation = above(is_top(index)) * node.rest.rotation * platform.to_node().conjugate();
    }
    for track in &mut other.clips[0].tracks {
        let (above, width) = (above(is_top(track.target.node().unwrap().0)).as_quat(), track.width());
        for key in track.values.chunks_exact_mut(width) {
            match width {
                3 => (above * glam::Vec3::from_slice(key)).write_to_slice(key),
                _ => (above * glam::Quat::from_slice(key) * platform.to_node().conjugate().as_quat())
                    .write_to_slice(key),
            }
        }
    }
    assert!(apart(&wave(), &again(&other, AnimationJob::default())) < 3e-4);

    other.nodes[node("mElbowLeft")].rest.rotation = DQuat::from_rotation_y(0.1);
    assert!(!has_viewer_skeleton(&other));
    assert!(write(&other, "a.anim").unwrap_err().to_string().contains("--to bento"));
}

#[test]
fn the_pelvis_takes_in_a_moving_root_and_steps_stay_steps() {
    let mut asset = wave();
    let root = asset.add_node(Node { children: vec![node("mPelvis")], ..Node::default() }, None);
    let jump =
        Track::linear(Target::Translation(root), [0.0, 0.51].into(), vec![0.0, 0.0, 0.0, 0.1, 0.3, 0.0]);
    asset.clips[0].tracks.push(Track { interpolation: Interpolation::Step, ..jump });
    assert!(apart(&asset, &again(&asset, AnimationJob::default())) < 1e-3);
}

#[test]
fn a_spin_passes_half_a_turn_smoothly() {
    let spin = |frame: i32| DQuat::from_rotation_z(f64::from(frame) * 0.1) * DQuat::from_rotation_y(0.2);
    let asset = playing(vec![turning("mPelvis", 1.0, (0..64).map(spin))]);
    let played = again(&asset, AnimationJob::default());
    for time in (0..=200).map(|step| step as f32 / 200.0) {
        let [a, b] = [&asset, &played].map(|asset| asset.clips[0].tracks[0].sample_quat(time).as_dquat());
        assert!(rotation_angle(a, b).to_degrees() < 0.5, "{time}");
    }
}

#[test]
fn a_clip_starts_where_the_avatar_stands_and_may_not_go_far_or_last_long() {
    let walk = |seconds: f32, from: f64, to: f64| {
        playing(vec![moving("mPelvis", seconds, [from, to].map(|x| DVec3::new(x, 0.0, -0.2)))])
    };
    let start = |job| place(&again(&walk(1.0, 3.0, 4.0), job), "mPelvis", 0.0);
    assert!(start(AnimationJob::default()).distance(DVec3::Z * 0.867) < 1e-3);
    assert!((start(choosing(|options| options.keep_place = true)).x - 3.0).abs() < 1e-3);
    for name in ["a.anim", "a.bvh"] {
        let refusal = |asset: Asset| write(&asset, name).unwrap_err().to_string();
        assert!(refusal(walk(1.0, 0.0, -5.1)).contains("--root-motion in-place"));
        assert!(refusal(walk(60.1, 0.0, 1.0)).contains("--range"));
        let (played, report) = play(name, &write(&walk(60.0, 0.0, 5.0), name).unwrap().0).unwrap();
        assert!((59.999..=60.0).contains(&played.clips[0].duration()) && report.findings().is_empty());
    }
}

#[test]
fn a_capture_that_faces_away_is_turned_to_face_forwards() {
    let (away, steps) = (DQuat::from_rotation_z(2.5), [DVec3::ZERO, DVec3::new(1.0, 0.25, 0.0)]);
    let walk = |turn: DQuat| {
        let lean = turn * DQuat::from_rotation_y(0.3);
        playing(vec![turning("mPelvis", 1.0, [lean]), moving("mPelvis", 1.0, steps.map(|step| turn * step))])
    };
    assert!(apart(&walk(DQuat::IDENTITY), &again(&walk(away), AnimationJob::default())) < 3e-4);
    let sidestep = walk(DQuat::from_rotation_z(1.0));
    assert!(apart(&sidestep, &again(&sidestep, AnimationJob::default())) < 3e-4);
}
