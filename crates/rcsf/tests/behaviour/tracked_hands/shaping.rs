//! Blends, curls and splays.

use proptest::prelude::*;
use rcsf_motion::hands::{blend, blend_joints};

use super::*;

/// The index finger's middle and last knuckles.
const MIDDLE: usize = SteamVrBone::IndexFinger2 as usize;
const LAST: usize = SteamVrBone::IndexFinger3 as usize;

#[test]
fn a_last_knuckle_that_two_poses_share_stays_in_place_between_them() {
    for side in Side::BOTH {
        let a = curling(side, 1, 0.5);
        let held = a.steamvr_model()[LAST];
        // The whole hand swings about that knuckle.
        let swing = JointPose { position: DVec3::ZERO, rotation: DQuat::from_rotation_z(0.5) };
        let back = JointPose {
            position: held.rotation.inverse() * -held.position,
            rotation: held.rotation.inverse(),
        };
        let b = edited(&a, |bones| bones[WRIST] = held * swing * back * bones[WRIST]);
        let miss = |hand: &TrackedHand| hand.steamvr_model()[LAST].position.distance(held.position);
        assert_under(miss(&b), 1e-9, "the second pose");

        assert!(miss(&blend_joints(&a, &b, 0.5)) > 0.002, "joints alone swing it away");
        let half = blend(&a, &b, 0.5);
        assert_under(miss(&half.hand).max(half.miss_m[1]), 1e-4, "the blend");
        let aux = held.rotation * DQuat::from_rotation_z(0.25);
        assert_under(degrees_apart(half.hand.steamvr_model()[LAST].rotation, aux), 0.01, "its rotation");
    }
}

#[test]
fn a_blend_starts_and_ends_at_its_poses() {
    let (a, b) = (gesture(Side::Right), TrackedHand::fist(Side::Right));
    for (share, end) in [(-1.0, a), (0.0, a), (1.0, b), (7.0, b)] {
        assert_same_bones(&blend(&a, &b, share).hand.steamvr_model(), &end.steamvr_model(), 1e-6);
    }
}

#[test]
fn closing_a_fist_keeps_within_the_joints_limits_and_says_what_is_missed() {
    let [open, fist] = [TrackedHand::open, TrackedHand::fist].map(|pose| pose(Side::Left));
    let bend = |hand: &TrackedHand| degrees_apart(hand.steamvr()[MIDDLE].rotation, DQuat::IDENTITY);
    let half = blend(&open, &fist, 0.5);
    assert_under(bend(&half.hand), bend(&fist).max(110.0) + 0.5, "the middle knuckle");
    let aux = open.steamvr()[27].position.midpoint(fist.steamvr()[27].position);
    assert_near(half.miss_m[1], half.hand.steamvr_model()[LAST].position.distance(aux), 1e-6, "the miss");
    assert!(half.miss_m[1] > 0.001);
}

#[test]
fn the_open_hand_and_the_fist_are_the_ends_of_a_curl() {
    for side in Side::BOTH {
        assert_under(most(Curls::of(&TrackedHand::open(side)).curls), 1e-9, "open");
        assert_under(most(Curls::of(&TrackedHand::fist(side)).curls.map(|curl| 1.0 - curl)), 1e-9, "a fist");
    }
}

#[test]
fn a_splay_parts_its_own_two_fingers() {
    for (side, pair) in Side::BOTH.into_iter().flat_map(|side| [0, 1, 2, 3].map(|pair| (side, pair))) {
        let gaps = |splay: f64| {
            let splays = std::array::from_fn(|own| if own == pair { splay } else { 0.0 });
            let bones = Curls { curls: [0.0; 5], splays }.pose(side).steamvr_model();
            [0, 1, 2, 3].map(|pair| bones[TIPS[pair]].position.distance(bones[TIPS[pair + 1]].position))
        };
        let grown =
            Vec::from_iter(gaps(1.0).into_iter().zip(gaps(0.0)).map(|(apart, shut)| apart - shut > 0.015));
        assert_eq!(grown, [0, 1, 2, 3].map(|own| own == pair), "{side:?}: {:?} {:?}", gaps(0.0), gaps(1.0));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn a_pose_gives_back_its_curls_and_splays(curls in prop::array::uniform5(0.0..1.0), splays in prop::array::uniform4(0.0..1.0), side in 0usize..2) {
        let back = Curls::of(&Curls { curls, splays }.pose(Side::BOTH[side]));
        for (back, given) in back.curls.into_iter().zip(curls).chain(back.splays.into_iter().zip(splays)) {
            prop_assert!((back - given).abs() < 0.05, "{back} for {given}");
        }
    }
}
