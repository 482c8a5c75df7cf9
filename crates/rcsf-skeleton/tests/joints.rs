//! RCSF's joints: their names, parents, rest axes and mirror images.

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rcsf_skeleton::{Joint, Side};

/// The name grammar, written apart from the parser.
const GRAMMAR: &str = "(Hips|Spine|Chest|Neck|Head|Jaw|Nose|Chin|Mouth|UpperLip|LowerLip|Brow|(Left|Right)(\
    Eye|Lid|Ear|Cheek|LipCorner|Shoulder|UpperArm|LowerArm|Hand|UpperLeg|LowerLeg|Foot|Toes|ToesTip|\
    (Pre|Post){0,3}(Thumb(Metacarpal|Proximal|Distal|Tip)|Hallux(Metatarsal|Proximal|Distal|Tip)|\
    (Index|Middle|Ring|Pinky)(Metacarpal|ToeMetatarsal|(Toe)?(Proximal|Intermediate|Distal|Tip)))))\
    ([1-9][0-9]{0,2})?(Twist([1-9][0-9]{0,2})?)?";

#[track_caller]
fn joint(name: &str) -> Joint {
    name.parse().unwrap()
}

fn joints(names: &str) -> Vec<Joint> {
    names.split_whitespace().map(joint).collect()
}

fn seeded() -> Config {
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn there_are_98_named_joints_of_which_19_are_core_and_10_twist() {
    let named = Joint::named();
    assert_eq!((named.len(), named.iter().map(Joint::to_string).collect::<BTreeSet<_>>().len()), (98, 98));
    assert_eq!(named.iter().filter(|joint| joint.twist().is_some()).count(), 10);

    let listed = joints(
        "Hips Spine Chest Neck Head LeftShoulder LeftUpperArm LeftLowerArm LeftHand \
         LeftUpperLeg LeftLowerLeg LeftFoot",
    );
    let core: BTreeSet<Joint> = listed.into_iter().flat_map(|joint| [joint, joint.mirrored()]).collect();
    assert_eq!(core.len(), 19);
    assert_eq!(named.into_iter().filter(|joint| joint.is_core()).collect::<BTreeSet<_>>(), core);
    assert!(!joint("Spine1").is_core());
}

#[test]
fn named_joints_come_after_their_parents() {
    let named = Joint::named();
    assert_eq!(named[0].parent(), None);
    for (index, joint) in named.iter().enumerate().skip(1) {
        assert!(named[..index].contains(&joint.parent().unwrap()), "{joint}");
        assert_eq!(joint.parent_among(|other| named.contains(&other)), joint.parent());
    }
}

#[test]
fn each_joint_of_a_chain_hangs_from_the_one_before() {
    let chains = [
        "Hips Spine Chest Neck Head Mouth LeftLipCorner",
        "Head RightEye RightEyeTwist",
        "Chest LeftShoulder LeftUpperArm LeftLowerArm LeftHand",
        "LeftHand LeftThumbMetacarpal LeftThumbProximal LeftThumbDistal LeftThumbTip",
        "RightHand RightRingMetacarpal RightRingProximal RightRingIntermediate RightRingDistal RightRingTip",
        "LeftHand LeftPostPinkyMetacarpal LeftPostPinkyProximal",
        "Hips LeftUpperLeg LeftLowerLeg LeftFoot LeftToes LeftToesTip",
        "LeftToes LeftHalluxProximal LeftHalluxDistal LeftHalluxTip",
        "LeftFoot LeftIndexToeMetatarsal",
        "Spine Spine1 Spine2 Spine2Twist Spine2Twist1",
    ];
    for pair in chains.map(joints).iter().flat_map(|chain| chain.windows(2)) {
        assert_eq!(pair[1].parent(), Some(pair[0]));
    }
}

#[test]
fn a_joint_hangs_from_the_last_of_the_nearest_series_that_is_present() {
    let present = joints(
        "Hips Spine Spine1 Spine1Twist Chest Chest1 Chest2 Head LeftUpperArm LeftUpperArm1 \
         LeftUpperArmTwist LeftLowerArm LeftHand LeftIndexProximal LeftFoot LeftFoot1",
    );
    let parent = |name| joint(name).parent_among(|other| present.contains(&other));
    let pairs = [
        ("Chest", "Spine1"),
        ("Chest1", "Chest"),
        ("Spine1", "Spine"),
        ("SpineTwist", "Spine"),
        ("Spine1Twist", "Spine1"),
        ("Head", "Chest2"),
        ("LeftUpperArm", "Chest2"),
        ("LeftUpperArmTwist", "LeftUpperArm"),
        ("LeftLowerArm", "LeftUpperArm1"),
        ("LeftIndexProximal", "LeftHand"),
        ("LeftIndexTip", "LeftIndexProximal"),
        ("LeftHalluxMetatarsal", "LeftFoot1"),
        ("LeftFoot", "Hips"),
    ];
    for (child, expected) in pairs {
        assert_eq!(parent(child), Some(joint(expected)), "{child}");
    }
    assert_eq!(parent("Hips"), None);
    assert_eq!(joint("LeftHand").parent_among(|other| other == joint("LeftHand")), None);
}

#[test]
fn rest_axes_are_those_of_the_t_pose() {
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    let frames = [
        ("Hips Chest2 Head LeftEye Jaw", x, y),
        ("LeftUpperLeg RightLowerLeg RightUpperLegTwist", -x, -y),
        ("LeftShoulder LeftUpperArm LeftLowerArmTwist LeftHand LeftPinkyTip", -z, x),
        ("RightShoulder RightLowerArm RightIndexMetacarpal", z, -x),
        ("LeftFoot RightToes LeftToesTip RightHalluxProximal", -x, z),
        ("LeftThumbMetacarpal LeftThumbTip", y, (z + x).normalize()),
        ("RightThumbProximal", -y, (z - x).normalize()),
    ];
    for (names, bend, along) in frames {
        for joint in joints(names) {
            let rotation = joint.rest_rotation();
            assert!((rotation * x).abs_diff_eq(bend, 1e-12), "{joint}");
            assert!((rotation * y).abs_diff_eq(along, 1e-12), "{joint}");
        }
    }
}

#[test]
fn names_outside_the_grammar_are_refused() {
    let names = "Spine0 Spine01 Spine-1 Spine65536 SpineTwist0 SpineTwistTwist Twist 1 spine UpperChest \
        LeftHips Hand Left LeftLeftHand LeftBrow LeftMiddleToeMiddle LeftThumbIntermediate \
        LeftHalluxIntermediate LeftLittleProximal LeftIndex IndexProximal LeftIndexMetatarsal \
        LeftIndexToeMetacarpal LeftThumbToeProximal LeftPreHand PreLeftThumbProximal LeftHand_End Hips٣";
    for name in names.split_whitespace().chain(["", " Hips", "Left Hand"]) {
        let error = name.parse::<Joint>().expect_err(name);
        assert!(error.to_string().contains(name));
    }
}

#[test]
fn a_name_gives_its_side_number_and_twist() {
    let parts = |joint: Joint| (joint.side(), joint.number(), joint.twist(), joint.is_base());
    assert_eq!(parts(joint("Spine1Twist")), (None, 1, Some(0), false));
    assert_eq!(parts(joint("LeftLowerArmTwist2")), (Some(Side::Left), 0, Some(2), false));
    assert_eq!(parts(joint("RightRingToeDistal")), (Some(Side::Right), 0, None, true));
    assert_ne!(joint("LeftPrePostPinkyTip"), joint("LeftPostPrePinkyTip"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_name_of_the_grammar_parses_and_prints_as_itself(name in GRAMMAR) {
        prop_assert_eq!(joint(&name).to_string(), name);
    }

    #[test]
    fn a_joint_has_only_one_spelling(name in "(Left)?(Pre)?(Spine|Hand|Toes|Index|Toe|Tip|Twist|0|1){1,4}") {
        if let Ok(joint) = name.parse::<Joint>() {
            prop_assert_eq!(joint.to_string(), name);
        }
    }

    #[test]
    fn mirroring_swaps_the_side_of_the_name_the_parent_and_the_axes(name in GRAMMAR) {
        let (joint, mirrored) = (joint(&name), joint(&name).mirrored());
        let (own, other) = if name.starts_with("Left") { ("Left", "Right") } else { ("Right", "Left") };
        prop_assert_eq!(mirrored.to_string(), name.replace(own, other));
        prop_assert_eq!(mirrored.parent(), joint.parent().map(Joint::mirrored));
        let q = joint.rest_rotation();
        let reflected = DQuat::from_xyzw(q.x, -q.y, -q.z, q.w);
        prop_assert!(mirrored.rest_rotation().dot(reflected).abs() > 1.0 - 1e-12);
    }
}
