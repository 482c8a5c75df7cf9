//! Which node is which joint.

use rcsf::{Evidence, Joint};

use crate::kit::*;

fn respelt(model: Model, words: &[(&str, &str)]) -> Model {
    model.renamed(|label, _| words.iter().fold(label.to_owned(), |name, (old, new)| name.replace(old, new)))
}

#[test]
fn the_plain_toy_is_identified_with_confidence_and_no_warning() {
    in_each_form(&Toy::new()).iter().for_each(assert_identified);
    let found = character().inspect();
    assert_eq!(found.report.findings(), []);
    assert!(found.auxiliary.is_empty(), "{:?}", found.auxiliary);
    for (role, found) in found.joints {
        assert!(
            found.confidence >= 0.7 && found.evidence.contains(&Evidence::Structure),
            "{role}: {found:?}"
        );
    }
}

#[test]
fn numbered_names_in_any_order_give_the_same_map() {
    for (seed, model) in (0..4).flat_map(|seed| in_each_form(&Toy::new()).map(|model| (seed, model))) {
        assert_identified(&model.shuffled(seed).anonymous());
    }
}

#[test]
fn a_bare_skeleton_with_no_names_and_no_clip_is_identified() {
    assert_identified(&Toy::new().meshless().build().shuffled(1).anonymous());
}

#[test]
fn japanese_names_give_the_same_map() {
    #[rustfmt::skip]
    let words = [
        ("Left", "左"), ("Right", "右"), ("Hips", "腰"), ("Spine", "上半身"), ("Chest", "上半身2"), ("Neck", "首"),
        ("Head", "頭"), ("Shoulder", "肩"), ("UpperArm", "腕"), ("LowerArm", "ひじ"), ("Hand", "手首"),
        ("UpperLeg", "足"), ("LowerLeg", "ひざ"), ("Foot", "足首"), ("Toes", "つま先"), ("ThumbMetacarpal", "親指０"),
        ("ThumbDistal", "親指２"), ("Thumb", "親指"), ("Index", "人指"), ("Middle", "中指"), ("Ring", "薬指"),
        ("Pinky", "小指"), ("Proximal", "１"), ("Intermediate", "２"), ("Distal", "３"),
    ];
    for model in in_each_form(&Toy::new()) {
        assert_identified(&respelt(model.shuffled(2), &words));
    }
}

#[test]
fn names_that_are_all_alike_or_empty_give_the_same_map() {
    for model in in_each_form(&Toy::new()) {
        assert_identified(&model.shuffled(3).renamed(|_, _| "Bone".into()));
    }
    assert_identified(&character().shuffled(3).renamed(|_, _| String::new()));
}

#[test]
fn a_trunk_that_is_all_called_spine_is_told_apart_by_its_branches() {
    let names = [
        ("Hips", "spine"),
        ("Spine", "spine.001"),
        ("Chest", "spine.002"),
        ("Neck", "spine.003"),
        ("Head", "spine.004"),
    ];
    for model in in_each_form(&Toy::new()) {
        assert_identified(&model.with_names(&names));
    }
}

#[test]
fn prefixes_change_no_role_and_are_written_back() {
    for prefix in ["mixamorig:", "mixamorig1:", "mixamorig", "Armature|"] {
        let target = character().named_as("mixamo", prefix);
        assert_identified(&target);
        assert_eq!(
            retarget(&performer(), &target).scene.nodes,
            target.playback_of(&target.load()).scene.nodes
        );
        assert_eq!(target.inspect().joints[&"Hips".parse().unwrap()].node, format!("{prefix}Hips"));
    }
}

#[test]
fn rcsf_s_own_names_are_not_taken_for_vrm_s() {
    assert_eq!(rcsf::inspect(&rcsf::Asset::mannequin(), &Default::default()).unwrap().family, Some("rcsf"));
}

#[test]
fn mixamo_s_prefix_names_the_family() {
    assert_eq!(character().named_as("mixamo", "mixamorig:").inspect().family, Some("mixamo"));
}

/// With names and without, the toy is identified and its limbs move as the plain toy's, in both directions.
#[track_caller]
fn assert_interchangeable(toy: Toy) {
    let limbs = ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot"];
    let limbs: Vec<String> =
        SIDES.iter().flat_map(|(side, _)| limbs.map(|part| format!("{side}{part}"))).collect();
    let model = toy.playing(probe()).build();
    for model in [model.clone(), model.anonymous()] {
        assert_identified(&model);
        for (source, target) in [(&performer(), &model), (&model, &character())] {
            let limbs = limbs.iter().map(String::as_str);
            assert_turns(&retarget(source, target), &source.playback(), limbs, CLOSE_DEGREES);
        }
    }
}

#[test]
fn clavicles_may_hang_from_the_neck() {
    assert_interchangeable(Toy::new().reparented("LeftShoulder", "Neck"));
}

#[test]
fn thighs_may_hang_from_the_spine() {
    assert_interchangeable(Toy::new().reparented("LeftUpperLeg", "Spine"));
}

#[test]
fn clavicles_may_be_missing() {
    assert_interchangeable(Toy::new().without("Shoulder"));
}

#[test]
fn the_neck_may_be_missing() {
    assert_interchangeable(Toy::new().without("Neck"));
}

#[test]
fn toes_and_fingers_may_be_missing() {
    let parts = ["Toes", "Thumb"].into_iter().chain(FINGERS);
    assert_interchangeable(parts.fold(Toy::new(), Toy::without).with_tip("LeftFoot", dvec3(0.0, -0.06, 0.2)));
}

#[test]
fn a_twist_joint_inside_a_limb_bone_is_an_extended_joint() {
    let split = |toy: Toy, (bone, end): (&str, &str)| toy.with_joint_before(end, &format!("{bone}1"), 0.5);
    for model in in_each_form(&LIMB_BONES.into_iter().fold(Toy::new(), split)) {
        assert_identified(&respelt(model, &[("1", "Roll")]));
    }
}

#[test]
fn a_nameless_joint_inside_a_limb_bone_is_no_elbow_or_knee() {
    let split = |toy: Toy, (bone, end): (&str, &str)| toy.with_joint_before(end, &format!("{bone}1"), 0.5);
    for model in in_each_form(&LIMB_BONES.into_iter().fold(Toy::new(), split)) {
        assert_identified(&model.shuffled(4).anonymous());
    }
}

fn with_twist_leaves() -> Toy {
    LIMB_BONES.into_iter().fold(Toy::new(), |toy, (bone, end)| {
        let middle = toy.at(bone).midpoint(toy.at(end));
        toy.with_bone(&format!("{bone}Twist"), bone, middle, 0.04)
    })
}

#[test]
fn a_leaf_half_way_along_a_limb_bone_is_its_twist_joint() {
    in_each_form(&with_twist_leaves()).iter().for_each(assert_identified);
    assert_identified(&with_twist_leaves().build().shuffled(5).anonymous());
}

#[test]
fn ik_targets_a_tail_and_hair_are_auxiliary() {
    let toy = Toy::new()
        .with_root()
        .with_marker("LeftFootIK", "Root", dvec3(0.1, 0.08, 0.0))
        .with_marker("LeftKneePole", "Root", dvec3(0.1, 0.52, 0.5))
        .with_chain(
            "Tail",
            "Hips",
            &[[0.0, 0.95, -0.12], [0.0, 0.8, -0.3], [0.0, 0.6, -0.4], [0.0, 0.4, -0.45]],
            0.03,
        )
        .with_chain("LeftHair", "Head", &[[0.09, 1.75, -0.05], [0.2, 1.55, -0.1], [0.22, 1.3, -0.12]], 0.03);
    let model = toy.build();
    let playback = model.playback();
    let extras: Vec<&str> = playback.labels().filter(|label| label.parse::<Joint>().is_err()).collect();
    assert_eq!(model.inspect().auxiliary, extras);
    for model in in_each_form(&toy) {
        assert_identified(&model);
        assert_identified(&model.shuffled(6).anonymous());
    }
}

fn with_face() -> Toy {
    Toy::new()
        .with_bone("LeftEye", "Head", dvec3(0.032, 1.7, 0.07), 0.012)
        .with_tip("LeftEye", Z * 0.02)
        .with_bone("Jaw", "Head", dvec3(0.0, 1.64, 0.02), 0.03)
        .with_tip("Jaw", dvec3(0.0, -0.04, 0.07))
}

#[test]
fn eyes_and_jaw_are_found_with_or_without_names() {
    in_each_form(&with_face()).iter().for_each(assert_identified);
    assert_identified(&with_face().build().shuffled(7).anonymous());
}

#[test]
fn eyes_and_jaw_carry_their_motion() {
    let glance = |t| probe_pose(t).turn("LeftEye", Y, 20.0 * t).turn("Jaw", X, 15.0 * t);
    let source = with_face().playing(Motion::new(1.0, glance)).build();
    let target =
        with_face().build().with_random_axes(1).with_names(&[("*Eye", "eye_*"), ("Jaw", "jaw_bone")]);
    assert_same(&retarget(&source, &target), &source.playback());
}

#[test]
fn a_shoulder_may_be_the_clavicle_or_the_upper_arm() {
    let as_upper_arm = [("*Shoulder", "*Collar"), ("*UpperArm", "*Shoulder"), ("*LowerArm", "*Elbow")];
    for model in in_each_form(&Toy::new()) {
        assert_identified(&model.clone().with_names(&[("*UpperArm", "*Arm"), ("*LowerArm", "*ForeArm")]));
        assert_identified(&model.with_names(&as_upper_arm));
    }
    assert_identified(&Toy::new().without("Shoulder").build().with_names(&as_upper_arm[1..]));
}

#[test]
fn a_leg_may_be_the_thigh_or_the_shin() {
    for model in in_each_form(&Toy::new()) {
        assert_identified(&model.clone().with_names(&[("*UpperLeg", "*Leg"), ("*LowerLeg", "*Knee")]));
        assert_identified(&model.with_names(&[("*UpperLeg", "*UpLeg"), ("*LowerLeg", "*Leg")]));
    }
}

#[test]
fn swapped_sides_in_names_are_overruled_and_reported() {
    for model in in_each_form(&Toy::new()) {
        let swapped = respelt(model, &[("Left", "R_"), ("Right", "L_")]);
        assert_identified(&swapped);
        assert!(swapped.inspect().report.has("names-swap-sides"));
    }
}

#[test]
fn a_vrm_s_own_table_is_the_evidence() {
    for (container, family) in [(Container::Vrm0, "vrm0"), (Container::Vrm1, "vrm")] {
        let model = character().anonymous().stored_as(container);
        assert_identified(&model);
        let found = model.inspect();
        assert_eq!(found.family, Some(family));
        assert!(found.joints.values().all(|found| found.evidence[0] == Evidence::Declared));
    }
}

#[test]
fn twist_joints_may_be_named_in_one_word() {
    let limbs = LIMB_BONES[..3].iter();
    let toy = limbs.clone().fold(Toy::new(), |toy, &(bone, end)| {
        toy.with_twist(&format!("{bone}Twist"), [bone, end], 0.3).with_twist(
            &format!("{bone}Twist1"),
            [bone, end],
            0.7,
        )
    });
    for model in in_each_form(&toy) {
        let model = model.named_as("genesis9", "");
        assert_eq!(model.scene.nodes[model.node("LeftLowerArmTwist")].name, "l_forearmtwist1");
        assert_identified(&model);
    }
}

/// A thing of two joints that the left hand holds, pointing forward from the palm.
fn with_staff() -> Toy {
    Toy::new().with_chain("Staff", "LeftHand", &[[0.77, 1.43, 0.0], [0.77, 1.43, 0.1]], 0.012)
}

#[test]
fn a_prop_in_a_hand_does_not_shift_named_fingers() {
    for model in in_each_form(&with_staff()) {
        assert_identified(&model);
        assert_identified(&model.named_as("mixamo", ""));
    }
}

#[test]
fn a_prop_in_a_hand_does_not_shift_nameless_fingers() {
    for model in in_each_form(&with_staff()) {
        assert_identified(&model.shuffled(8).anonymous());
    }
}

#[test]
fn a_digit_may_have_a_joint_in_the_wrist_before_its_metacarpal() {
    let toy = FINGERS.into_iter().fold(Toy::new(), |toy, finger| {
        let metacarpal = format!("Left{finger}Metacarpal");
        toy.with_joint_before(&format!("Left{finger}Proximal"), &metacarpal, 0.35).with_joint_before(
            &metacarpal,
            &format!("LeftCarpal{finger}"),
            0.4,
        )
    });
    let carpals = [
        ("LeftCarpalThumb", "l_midcarpal_1"),
        ("LeftCarpalIndex", "l_midcarpal_2"),
        ("LeftCarpalMiddle", "l_midcarpal_3"),
        ("LeftCarpalRing", "l_midcarpal_4"),
        ("LeftCarpalPinky", "l_midcarpal_5"),
        ("RightCarpalThumb", "r_midcarpal_1"),
        ("RightCarpalIndex", "r_midcarpal_2"),
        ("RightCarpalMiddle", "r_midcarpal_3"),
        ("RightCarpalRing", "r_midcarpal_4"),
        ("RightCarpalPinky", "r_midcarpal_5"),
    ];
    for model in in_each_form(&toy.with_joint_before("LeftThumbMetacarpal", "LeftCarpalThumb", 0.4)) {
        let model = model.named_as("hanim", "").with_names(&carpals);
        assert_eq!(model.inspect().family, Some("hanim"));
        assert_identified(&model);
    }
}

#[test]
fn the_hierarchy_orders_a_shoulder_girdle_whose_names_are_swapped() {
    let toy = Toy::new().with_joint_before("LeftUpperArm", "LeftShoulder1", 0.7);
    let swapped = [("LeftShoulder", "l_acromioclavicular"), ("LeftShoulder1", "l_sternoclavicular")];
    let roles = toy.build().named_as("hanim", "").with_names(&swapped).roles();
    assert_eq!([&roles["LeftShoulder"], &roles["LeftShoulder1"]], ["LeftShoulder", "LeftShoulder1"]);
}

#[test]
fn a_root_that_carries_part_of_the_pelvis_is_the_hips() {
    let toy =
        Toy::new().with_bone("Sacrum", "", glam::dvec3(0.0, 0.85, 0.0), 0.13).reparented("Hips", "Sacrum");
    let model = toy.build().with_names(&[("Sacrum", "humanoid_root"), ("Hips", "sacroiliac")]);
    assert_eq!(model.roles()["Hips"], "Sacrum");
}
