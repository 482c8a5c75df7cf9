//! Poses that arrive one at a time.

use rcsf::{Budget, ErrorKind, Retargeter, RootMotion, TransferOptions, Transform};
use rcsf_scene::{Clip, Target, Track};

use crate::kit::*;

type Poses = Vec<Vec<Transform>>;

/// No look-ahead, and a tenth of a second's.
const DELAYS: [usize; 2] = [0, 3];

fn retargeter(target: &Model, options: &TransferOptions, delay: usize) -> Retargeter {
    Retargeter::new(&character().load(), &target.load(), options, delay, &Budget::default()).unwrap()
}

fn is_finite(local: &Transform) -> bool {
    bytemuck::cast::<_, rcsf_scene::Transform>(*local).is_finite()
}

fn time(frame: usize) -> f64 {
    frame as f64 / 30.0
}

fn capture(motion: Motion) -> Poses {
    let source = performing(motion);
    let (frames, asset) = (source.scene.clips[0].frame_count(), source.load());
    (0..frames).map(|frame| asset.pose_at(0, time(frame)).unwrap()).collect()
}

/// Every pose that comes out, with the clock starting at `start`.
fn stream(live: &mut Retargeter, poses: &Poses, start: f64) -> Poses {
    let push =
        |(frame, pose): (usize, &Vec<_>)| live.push(start + time(frame), pose).unwrap().map(<[_]>::to_vec);
    let mut shown: Poses = poses.iter().enumerate().filter_map(push).collect();
    shown.extend(std::iter::from_fn(|| live.flush().map(<[_]>::to_vec)));
    shown
}

/// The target showing one pose at each frame.
fn showing(target: &Model, poses: &Poses) -> Playback {
    let times: std::sync::Arc<[f32]> = (0..poses.len()).map(|frame| time(frame) as f32).collect();
    let tracks = target.scene.node_ids().flat_map(|node| {
        let turns = poses.iter().flat_map(|pose| pose[node].rotation.map(|part| part as f32));
        let places = poses.iter().flat_map(|pose| pose[node].translation.map(|part| part as f32));
        [(Target::Rotation(node), turns.collect()), (Target::Translation(node), places.collect())]
            .map(|(target, values)| Track::linear(target, times.clone(), values))
    });
    let mut model = target.clone();
    model.scene.clips = vec![Clip { tracks: tracks.collect(), ..Clip::default() }];
    model.playback()
}

fn played(motion: Motion, target: &Model, options: &TransferOptions, delay: usize) -> Playback {
    showing(target, &stream(&mut retargeter(target, options, delay), &capture(motion), 0.0))
}

#[test]
fn every_pose_comes_out_once_and_in_order_after_the_delay() {
    let nod = Motion::new(1.0, |time| walk_pose(time, 0.0).turn("Head", X, 40.0 * time));
    let (poses, target) = (capture(nod.clone()), Toy::game_rig().build());
    for delay in [0, 1, 3, 30, 31, 100] {
        let mut live = retargeter(&target, &TransferOptions::default(), delay);
        let mut counting = live.clone();
        for (frame, pose) in poses.iter().enumerate() {
            assert_eq!(counting.push(time(frame), pose).unwrap().is_some(), frame >= delay, "frame {frame}");
        }
        let shown = stream(&mut live, &poses, 0.0);
        assert_eq!(shown.len(), poses.len(), "with a delay of {delay}");
        assert!(live.flush().is_none());
        assert_turns(&showing(&target, &shown), &performing(nod.clone()).playback(), ["Head"], SAME_DEGREES);
    }
}

#[test]
fn with_no_correction_there_is_no_delay_and_the_result_is_a_file_s() {
    let (mut options, target) = (TransferOptions::default(), Toy::game_rig().build());
    options.corrections = rcsf::Corrections::NONE;
    assert!(retargeter(&target, &options, 5).push(0.0, &character().load().rest_pose()).unwrap().is_some());
    assert_same(&played(probe(), &target, &options, 5), &retarget(&performer(), &target));
}

#[test]
fn planted_feet_are_held_under_swaying_hips() {
    for delay in DELAYS {
        let result = played(sway(), &Toy::stocky().build(), &TransferOptions::default(), delay);
        for label in ["LeftFoot", "RightToes"] {
            assert_under(drift(&result.path(label)), 0.002, format!("{label}, with a delay of {delay}"));
        }
    }
}

#[test]
fn a_walking_foot_is_held_on_the_floor() {
    for (delay, (odd, toy)) in
        DELAYS.into_iter().flat_map(|delay| Toy::odd_legged().map(|body| (delay, body)))
    {
        let result = played(walk(3.0), &toy.build(), &TransferOptions::default(), delay);
        for (side, strike) in [("Right", 0.5), ("Left", 1.0), ("Right", 1.5), ("Left", 2.0)] {
            let (stance, what) =
                (strike + STANCE[0]..=strike + STANCE[2], format!("{odd}, delayed by {delay}"));
            let ball =
                result.during(stance.clone(), |frame| frame.position(&format!("{side}Toes")).with_y(0.0));
            assert_under(drift(&ball), 0.002, format!("{what}: the drift from {strike} s"));
            let height = most(result.during(stance, |frame| frame.sole(side).abs()));
            assert_under(height, 0.01 * toy.leg_length(), format!("{what}: the sole from {strike} s"));
        }
    }
}

fn assert_little_jitter(delay: usize) {
    for (odd, toy) in Toy::odd_legged() {
        let result = played(walk(3.0), &toy.build(), &TransferOptions::default(), delay);
        let plain = retarget(&performing(walk(3.0)), &toy.build());
        for label in ["Hips", "LeftLowerLeg", "LeftFoot"] {
            // With next to no look-ahead, a millimetre of catching up cannot be helped.
            let limit = 1.5 * jitter(&plain.path(label)) + 0.001;
            assert_under(jitter(&result.path(label)), limit, format!("{odd}, delayed by {delay}: {label}"));
        }
    }
}

#[test]
fn holding_the_feet_adds_little_jitter_with_no_delay() {
    assert_little_jitter(0);
}

#[test]
fn holding_the_feet_adds_little_jitter_with_a_short_delay() {
    assert_little_jitter(3);
}

#[test]
fn twist_and_ik_joints_are_driven() {
    let roll =
        Motion::new(1.0, |time| Pose::new().turn("LeftHand", X, 90.0 * time).turn("Hips", Y, 30.0 * time));
    let result = played(roll, &Toy::game_rig().build(), &TransferOptions::default(), 0);
    let end = result.end();
    assert_near(
        degrees_apart(end.turn("LeftLowerArm"), end.turn("LeftLowerArmTwist")),
        45.0,
        CLOSE_DEGREES,
        "the roll",
    );
    assert_under(end.between("ik_hand_l", "LeftHand").length(), SAME_METRES, "the IK joint's gap");
}

#[test]
fn root_motion_is_extracted_or_removed() {
    for delay in DELAYS {
        let [kept, extracted, in_place] = [RootMotion::Keep, RootMotion::Extract, RootMotion::InPlace]
            .map(|kind| played(walk(3.0), &Toy::game_rig().build(), &with_root_motion(kind).transfer, delay));
        assert_paths(&extracted, &kept, ["Hips", "LeftToes"], SAME_METRES);
        let gaps = extracted.throughout(|frame| frame.between("Root", "Hips").with_y(0.0).length());
        assert_under(most(gaps), 0.05, "from root to hips");
        assert_under(
            most(in_place.path("Hips").iter().map(|at| at.with_y(0.0).length())),
            0.05,
            "the travel",
        );
    }
}

#[test]
fn extracting_needs_a_root_and_says_how_to_add_one() {
    let (source, target, budget) = (character().load(), Toy::stocky().build().load(), Budget::default());
    let options = with_root_motion(RootMotion::Extract).transfer;
    let error = assert_refused(
        Retargeter::new(&source, &target, &options, 0, &budget),
        ErrorKind::InvalidOption,
        &["root"],
    );
    assert!(error.remedy().unwrap().contains("with_root"));
    let mut live =
        Retargeter::new(&source, &target.with_root(&budget).unwrap(), &options, 0, &budget).unwrap();
    assert_eq!(live.push(0.0, &source.rest_pose()).unwrap().unwrap().len(), target.node_names().len() + 1);
}

#[test]
fn a_bad_pose_is_refused_and_changes_nothing() {
    let (poses, target, hips) = (capture(walk(1.0)), Toy::game_rig().build(), character().node("Hips"));
    let faults: [fn(&mut Transform); 5] = [
        |hips| hips.translation[0] = f64::NAN,
        |hips| hips.translation[1] = 1e300,
        |hips| hips.rotation = [0.0; 4],
        |hips| hips.rotation = hips.rotation.map(|part| 2.0 * part),
        |hips| hips.scale[2] = f64::INFINITY,
    ];
    let mut live = retargeter(&target, &TransferOptions::default(), 3);
    let mut undisturbed = live.clone();
    for (frame, pose) in poses.iter().enumerate() {
        let mut spoilt = pose.clone();
        faults[frame % faults.len()](&mut spoilt[hips]);
        assert_refused(live.push(time(frame), &spoilt), ErrorKind::InvalidOption, &["pose"]);
        assert_refused(live.push(time(frame), &pose[1..]), ErrorKind::InvalidOption, &["nodes"]);
        assert_refused(live.push(f64::NAN, pose), ErrorKind::InvalidOption, &["finite"]);
        assert_eq!(live.push(time(frame), pose).unwrap(), undisturbed.push(time(frame), pose).unwrap());
    }
}

#[test]
fn a_collapsed_pose_does_not_spoil_those_after_it() {
    let mut poses = capture(sway());
    poses[10][character().node("Hips")].scale = [0.0; 3];
    let mut live = retargeter(&Toy::game_rig().build(), &with_root_motion(RootMotion::Extract).transfer, 3);
    for (frame, pose) in poses.iter().enumerate() {
        let shown = live.push(time(frame), pose).ok().flatten();
        assert!(shown.into_iter().flatten().all(is_finite), "at frame {frame}");
    }
}

#[test]
fn a_clock_that_stalls_jumps_or_runs_backwards_gives_sound_poses() {
    let clocks: [fn(usize) -> f64; 4] = [
        |_| 7.0,
        |frame| -time(frame),
        |frame| time(frame) + (frame / 20 * 3600) as f64,
        |frame| 1.8e12 + (frame / 2) as f64,
    ];
    for (index, clock) in clocks.into_iter().enumerate() {
        let mut live =
            retargeter(&Toy::game_rig().build(), &with_root_motion(RootMotion::Extract).transfer, 3);
        for (frame, pose) in capture(walk(2.0)).iter().enumerate() {
            let shown = live.push(clock(frame), pose).unwrap();
            assert!(shown.into_iter().flatten().all(is_finite), "clock {index}, frame {frame}");
        }
    }
}

#[test]
fn the_clock_may_start_anywhere() {
    let (poses, target) = (capture(walk(2.0)), Toy::game_rig().build());
    let [from_zero, from_1970] = [0.0, 1.8e9].map(|start| {
        showing(&target, &stream(&mut retargeter(&target, &TransferOptions::default(), 3), &poses, start))
    });
    assert_same(&from_zero, &from_1970);
}

#[test]
fn a_capture_may_go_on_after_a_flush() {
    let (poses, target) = (capture(sway()), Toy::stocky().build());
    let mut live = retargeter(&target, &TransferOptions::default(), 3);
    let shown = [0.0, time(poses.len())].map(|start| stream(&mut live, &poses, start)).concat();
    assert_eq!(shown.len(), 2 * poses.len());
    assert_under(drift(&showing(&target, &shown).path("LeftToes")), 0.002, "the ball's drift");
}

#[test]
fn an_endless_delay_is_refused() {
    let (body, options) = (character().load(), TransferOptions::default());
    let outcome = Retargeter::new(&body, &body, &options, usize::MAX, &Budget::default());
    assert_refused(outcome, ErrorKind::InvalidOption, &["delay"]);
}
