//! Key reduction holds its tolerance in world space.

use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rcsf_motion::reduce_keys;
use rcsf_scene::{
    Asset, Budget, Clip, ErrorKind, Hierarchy, Interpolation, Node, NodeId, Target, Track, Transform,
    rotation_angle,
};

/// Metres by which two players may differ, in single precision.
const ROUNDING: f64 = 1e-6;

/// Joints that hang one below another, `bone` apart.
fn chain(joints: usize, bone: f64) -> Asset {
    let mut asset = Asset::default();
    for joint in 0..joints {
        let node = Node { rest: Transform::from_translation(DVec3::NEG_Y * bone), ..Node::default() };
        asset.add_node(node, joint.checked_sub(1).map(NodeId));
    }
    asset
}

fn track<const N: usize>(target: Target, keys: usize, fps: f32, value: impl Fn(f32) -> [f32; N]) -> Track {
    let times: Arc<[f32]> = (0..keys).map(|key| key as f32 / fps).collect();
    let values = times.iter().flat_map(|&time| value(time)).collect();
    Track::linear(target, times, values)
}

fn turning(node: usize, keys: usize, fps: f32, turn: impl Fn(f32) -> Vec3) -> Track {
    track(Target::Rotation(NodeId(node)), keys, fps, |time| Quat::from_scaled_axis(turn(time)).to_array())
}

fn clip_of(tracks: impl IntoIterator<Item = Track>) -> Clip {
    Clip { name: "take".into(), tracks: tracks.into_iter().collect(), ..Clip::default() }
}

/// Reduces a clip, checks the result with plain forward kinematics, and returns it.
fn reduced(asset: &Asset, clip: &Clip, tolerance: f64) -> Clip {
    let mut thinned = clip.clone();
    let reduction = reduce_keys(asset, &mut thinned, |_| 0.0, tolerance, &Budget::default()).unwrap();
    let keys = |clip: &Clip| clip.tracks.iter().map(|track| track.times.len()).sum::<usize>();
    assert_eq!((reduction.keys_before, reduction.keys_after), (keys(clip), keys(&thinned)));
    assert!(reduction.error_m <= tolerance, "{reduction:?}");
    assert_eq!((&thinned.name, thinned.span()), (&clip.name, clip.span()));

    let hierarchy = Hierarchy::new(&asset.nodes).unwrap();
    let mut times: Vec<f32> = clip.tracks.iter().flat_map(|track| track.times.iter().copied()).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    for time in times {
        let [before, after] = [clip, &thinned].map(|clip| hierarchy.world(&asset.pose_at(clip, time).locals));
        for (before, after) in before.iter().zip(&after) {
            for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let point = axis * 0.03 / before.transform_vector3(axis).length().max(1.0);
                let apart = before.transform_point3(point).distance(after.transform_point3(point));
                assert!(apart <= reduction.error_m + ROUNDING, "{apart} m at {time} s, but {reduction:?}");
            }
        }
    }
    thinned
}

#[test]
fn a_slow_squat_keeps_its_feet_still_with_a_fraction_of_the_keys() {
    let bend = |time: f32| 0.6 - 0.6 * (time * std::f32::consts::FRAC_PI_2).cos();
    let hips = track(Target::Translation(NodeId(0)), 481, 120.0, |time| [0.0, 0.9 * bend(time).cos(), 0.0]);
    let legs = [-1.0, 2.0, -1.0].into_iter().enumerate();
    let legs = legs.map(|(joint, share)| turning(joint, 481, 120.0, |time| Vec3::X * share * bend(time)));
    let clip = clip_of(legs.chain([hips]));
    for (before, after) in clip.tracks.iter().zip(reduced(&chain(4, 0.45), &clip, 0.001).tracks) {
        assert!(after.times.len() < 481 / 4, "{} keys", after.times.len());
        let width = before.width();
        assert_eq!(before.values[..width], after.values[..width]);
        assert_eq!(before.values[480 * width..], after.values[after.values.len() - width..]);
    }
}

#[test]
fn a_spin_stays_a_full_turn_the_same_way_at_any_tolerance() {
    for (keys, tolerance) in [(5, 0.001), (5, 10.0), (361, 0.001), (361, 10.0)] {
        let mut spin = turning(0, keys, keys as f32 - 1.0, |time| Vec3::Y * time * std::f32::consts::TAU);
        spin.values.chunks_exact_mut(4).skip(1).step_by(2).flatten().for_each(|value| *value = -*value);
        let spin = &reduced(&chain(1, 0.0), &clip_of([spin]), tolerance).tracks[0];
        assert!(spin.times.len() <= 6);
        let kept: Vec<Quat> = spin.values.chunks_exact(4).map(Quat::from_slice).collect();
        assert!(kept.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.6));
        for time in (0..20).map(|step| step as f32 / 20.0) {
            let wanted = DQuat::from_rotation_y(f64::from(time) * std::f64::consts::TAU);
            assert!(rotation_angle(spin.sample_quat(time).as_dquat(), wanted) < 1e-4);
        }
    }
}

#[test]
fn a_last_joint_s_roll_is_kept_for_the_flesh_that_it_carries() {
    let clip = clip_of([turning(1, 600, 60.0, |time| Vec3::Y * 0.02 * (time * 3.0).sin())]);
    let thinned = reduced(&chain(2, 0.2), &clip, 0.001);
    for &time in clip.tracks[0].times.iter() {
        let [before, after] = [&clip, &thinned].map(|clip| clip.tracks[0].sample_quat(time) * Vec3::Z * 0.2);
        assert!(before.distance(after) <= 0.001);
    }
}

#[test]
fn steps_and_splines_are_left_alone_and_morph_weights_have_their_own_tolerance() {
    let still = |target, interpolation| Track { interpolation, ..track(target, 30, 30.0, |_| [1.0; 3]) };
    let mut spline = still(Target::Scale(NodeId(0)), Interpolation::CubicSpline);
    spline.values = spline.values.repeat(3);
    let weights = track(Target::MorphWeights(NodeId(0)), 300, 60.0, |time| [0.25, time.sin().abs()]);
    let clip = clip_of([still(Target::Translation(NodeId(0)), Interpolation::Step), spline, weights]);
    let mut thinned = clip.clone();
    reduce_keys(&chain(1, 0.0), &mut thinned, |_| 0.0, 1.0, &Budget::default()).unwrap();
    assert_eq!(thinned.tracks[..2], clip.tracks[..2]);
    assert!(thinned.tracks[2].times.len() < 40);
    for &time in clip.tracks[2].times.iter() {
        let mut played = [0.0; 2];
        thinned.tracks[2].sample(time, &mut played);
        assert!(played[0] == 0.25 && (played[1] - time.sin().abs()).abs() <= 0.005);
    }
}

#[test]
fn a_tolerance_of_zero_drops_only_keys_that_change_nothing() {
    let held = track(Target::Translation(NodeId(0)), 100, 30.0, |_| [1.0, 2.0, 3.0]);
    let clip = clip_of([held, turning(1, 100, 30.0, |time| Vec3::X * time.sin())]);
    let keys: Vec<usize> =
        reduced(&chain(3, 0.4), &clip, 0.0).tracks.iter().map(|track| track.times.len()).collect();
    assert_eq!(keys, [2, 100]);
}

/// Splitting at the worst key would take this apart one key at a time, in some ten thousand million steps.
#[test]
fn a_long_fading_zigzag_takes_no_longer_than_other_curves() {
    let zigzag = |time: f32| [(1.0 - time / 150_000.0).max(0.0) * (time % 2.0 - 0.5), 0.0, 0.0];
    let mut clip = clip_of([track(Target::Translation(NodeId(0)), 200_000, 1.0, zigzag)]);
    let reduction = reduce_keys(&chain(1, 0.0), &mut clip, |_| 0.0, 0.001, &Budget::default()).unwrap();
    assert!((149_000..=150_000).contains(&reduction.keys_after), "{reduction:?}");
}

#[test]
fn a_bad_tolerance_or_a_cancellation_leaves_the_clip_as_it_was() {
    let (asset, clip) = (chain(2, 0.4), clip_of([turning(0, 50, 30.0, |_| Vec3::X)]));
    let (mut kept, budget) = (clip.clone(), Budget::default());
    for tolerance in [-1.0, f64::NAN, f64::INFINITY] {
        assert_eq!(
            reduce_keys(&asset, &mut kept, |_| 0.0, tolerance, &budget).unwrap_err().kind(),
            ErrorKind::InvalidOption
        );
    }
    budget.canceller().cancel();
    assert_eq!(
        reduce_keys(&asset, &mut kept, |_| 0.0, 0.001, &budget).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(kept, clip);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_tolerance_holds_for_any_mix_of_tracks_and_key_times(
        waves in prop::collection::vec((prop::array::uniform3(0.0f32..4.0), 20.0f32..120.0, 0..8), 1..12),
        tolerance in 0.0001..0.02,
    ) {
        let tracks = waves.iter().enumerate().map(|(joint, &(rates, fps, kind))| {
            let (wave, keys) = (|time: f32| Vec3::from(rates.map(|rate| (rate * time).sin())), 2 * fps as usize);
            match kind {
                0 => track(Target::Translation(NodeId(joint)), keys, fps, |time| (wave(time) * 3.0).to_array()),
                1 => track(Target::Scale(NodeId(joint)), keys, fps, |time| (wave(time) + 1.0).to_array()),
                _ => turning(joint, keys, fps, wave),
            }
        });
        reduced(&chain(waves.len() + 1, 0.2), &clip_of(tracks), tolerance);
    }
}
