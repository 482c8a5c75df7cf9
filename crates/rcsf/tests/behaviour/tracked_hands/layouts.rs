//! SteamVR's skeleton, and the conversions to and from it.

use proptest::prelude::*;

use super::*;

fn references(side: Side) -> [TrackedHand; 3] {
    [TrackedHand::bind(side), TrackedHand::open(side), TrackedHand::fist(side)]
}

#[test]
fn the_bones_have_the_api_s_numbers_and_names() {
    use SteamVrBone::*;
    assert_eq!(
        [Root, Thumb0, IndexFinger0, PinkyFinger4, AuxThumb].map(|bone| bone as usize),
        [0, 2, 6, 25, 26]
    );
    let names = Asset::tracker(&[Side::Right]).node_names();
    assert_eq!(names.len(), 31);
    assert_eq!(names[IndexFinger1 as usize], "finger_index_0_r");
    assert_eq!(names[Thumb1 as usize], "finger_thumb_1_r");
    assert_eq!((AuxRingFinger.parent(), AuxRingFinger.marks()), (Some(Root), Some(RingFinger3)));
}

#[test]
fn model_space_is_parent_space_chained_with_aux_bones_on_the_last_knuckles() {
    for hand in Side::BOTH.into_iter().flat_map(|side| references(side).into_iter().chain([gesture(side)])) {
        let (locals, model) = (hand.steamvr(), hand.steamvr_model());
        let chained = SteamVrBone::ALL.map(|bone| {
            bone.parent().map_or(JointPose::IDENTITY, |parent| model[parent as usize]) * locals[bone as usize]
        });
        assert_same_bones(&chained, &model, 1e-9);
        assert_same_bones(&model[26..], &TIPS.map(|tip| model[tip - 1]), 1e-9);
        assert_eq!(locals[0], JointPose::IDENTITY);
    }
}

#[test]
fn the_bind_pose_points_along_minus_z_with_valve_s_lengths_and_curls_inward() {
    for side in Side::BOTH {
        let (locals, model) = (TrackedHand::bind(side).steamvr(), TrackedHand::bind(side).steamvr_model());
        for (bone, millimetres) in (7..=10).zip([73.8, 43.3, 28.3, 22.8]) {
            assert_near(
                1000.0 * locals[bone].position.length(),
                millimetres,
                0.1,
                "a bone of the index finger",
            );
        }
        assert_under(degrees_between(model[12].position, -Z), 15.0, "the palm");
        assert!((model[15].position - model[12].position).x * side.sign() > 0.02);
    }
}

#[test]
fn a_mirror_image_has_its_joints_across_x_and_flexes_by_the_same_numbers() {
    let (left, right) = (gesture(Side::Left), gesture(Side::Left).mirrored());
    assert_eq!(right.side(), Side::Right);
    for (a, b) in left.steamvr_model().iter().zip(right.steamvr_model()) {
        assert_under((a.position * dvec3(-1.0, 1.0, 1.0)).distance(b.position), 1e-9, "a joint");
    }
    assert_under(degrees_apart(left.steamvr()[18].rotation, right.steamvr()[18].rotation), 1e-4, "a knuckle");
    assert_same_bones(&right.mirrored().steamvr(), &left.steamvr(), 1e-9);
}

#[test]
fn openxr_s_joints_point_along_minus_z_with_y_out_of_the_back_of_the_hand() {
    for side in Side::BOTH {
        let joints = TrackedHand::bind(side).openxr();
        for bone in TIPS.into_iter().flat_map(|tip| tip - 3..tip) {
            let along = joints[bone + 1].position - joints[bone].position;
            assert_under(degrees_between(joints[bone].rotation * -Z, along), 1.0, bone);
        }
        for bone in [0, WRIST, 11] {
            assert_under(degrees_between(joints[bone].rotation * Y, -X * side.sign()), 25.0, bone);
        }
        assert_eq!(joints[0].position, joints[11].position.midpoint(joints[12].position));
        assert_eq!(joints[1..], TrackedHand::bind(side).webxr());
    }
}

#[test]
fn landmarks_give_back_each_bone_s_direction_at_any_size() {
    for hand in Side::BOTH.into_iter().flat_map(|side| [gesture(side), TrackedHand::fist(side)]) {
        let points = landmarks(&hand).map(|point| point * 0.7);
        let read = landmarks(&TrackedHand::from_mediapipe(hand.side(), &points).unwrap());
        for point in (1..21).filter(|point| point % 4 != 0) {
            let degrees = degrees_between(read[point + 1] - read[point], points[point + 1] - points[point]);
            assert_under(degrees, 1.0, point);
        }
    }
}

#[test]
fn lost_tracking_is_no_hand() {
    let lost =
        [[f64::NAN, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [0.0; 7], [0.0, 0.0, 0.0, f64::INFINITY, 0.0, 0.0, 1.0]];
    for numbers in lost {
        let (mut joints, mut bones) = (gesture(Side::Left).webxr(), gesture(Side::Left).steamvr());
        (joints[7], bones[7]) = (JointPose::from_array(numbers), JointPose::from_array(numbers));
        assert_eq!(TrackedHand::from_webxr(Side::Left, &joints), None);
        assert_eq!(TrackedHand::from_steamvr(Side::Left, &bones), None);
    }
    assert_eq!(TrackedHand::from_openxr(Side::Left, &[JointPose::IDENTITY; 26]), None);
    assert_eq!(TrackedHand::from_mediapipe(Side::Left, &[DVec3::ZERO; 21]), None);
}

#[test]
fn a_runtime_s_quirks_change_nothing() {
    let bind = TrackedHand::bind(Side::Left);
    let wrong_aux = edited(&bind, |bones| bones[26..].fill(JointPose::from_array([f64::NAN; 7])));
    let tiny = edited(&bind, |bones| bones[2..].iter_mut().for_each(|bone| bone.position *= 0.01));
    let unnormalised = edited(&bind, |bones| bones.iter_mut().for_each(|bone| bone.rotation *= -1.01));
    let on_the_root = edited(&bind, |bones| bones.swap(0, WRIST));
    for hand in [wrong_aux, tiny, unnormalised, on_the_root] {
        assert_same_bones(&hand.steamvr_model(), &bind.steamvr_model(), 1e-9);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn every_layout_gives_back_what_went_in(turns in prop::array::uniform25(prop::array::uniform3(-1.0..1.0)), side in 0usize..2) {
        let side = Side::BOTH[side];
        let hand = edited(&gesture(side), |bones| {
            bones[1..].iter_mut().zip(turns).for_each(|(bone, turn)| bone.rotation *= DQuat::from_scaled_axis(turn.into()));
        });
        for back in [
            TrackedHand::from_steamvr_model(side, &hand.steamvr_model()),
            TrackedHand::from_openxr(side, &hand.openxr()),
            TrackedHand::from_webxr(side, &hand.webxr()),
        ] {
            assert_same_bones(&back.unwrap().steamvr(), &hand.steamvr(), 1e-9);
        }
    }
}
