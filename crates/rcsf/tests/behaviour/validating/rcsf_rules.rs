//! RCSF's names, hierarchy, axes and places.

use super::*;

#[track_caller]
fn only(toy: Toy, wanted: &[&str]) {
    finds_only(&judged(&on_rcsf(toy), "rcsf"), wanted);
}

fn with_hair(name: &str) -> Toy {
    Toy::new().with_marker(name, "Head", dvec3(0.0, 1.7, -0.1))
}

fn with_forearm_twist(name: &str) -> Toy {
    Toy::new().with_twist(name, ["LeftLowerArm", "LeftHand"], 0.5)
}

#[test]
fn sound_rigs_break_no_rule() {
    finds_only(&validated(&Asset::mannequin(), None), &[]);
    only(Toy::new(), &[]);
    only(Toy::new().meshless(), &[]);
    only(with_hair("Hair").with_ik_joints(), &[]);
    only(Toy::new().with_joint_before("Chest", "Spine1", 0.5), &[]);
    let second = dvec3(0.65, 1.45, 0.0);
    only(
        with_forearm_twist("LeftLowerArmTwist").with_marker(
            "LeftLowerArmTwist1",
            "LeftLowerArmTwist",
            second,
        ),
        &[],
    );
}

#[test]
fn axes_go_with_an_a_pose_or_any_other() {
    only(Toy::new().resting_in(Pose::new().arms_down(55.0)), &[]);
    let rolled = Pose::new().arms_down(70.0).turn_both("LowerArm", X, 80.0).turn_both("LowerArm", Y, -60.0);
    only(Toy::new().resting_in(rolled.fists(1.0)), &[]);
    only(Toy::new().meshless().resting_in(Pose::new().turn_both("IndexDistal", Z, -80.0)), &[]);
}

#[test]
fn a_mesh_or_a_second_skeleton_may_share_names() {
    finds_only(&judged(&on_rcsf(Toy::new()).with_names(&[("Body", "Head")]), "rcsf"), &[]);
    let clothes = Toy::new().with_marker("Coat", "", Y).with_marker("Collar", "Coat", Y * 1.1);
    finds_only(&judged(&on_rcsf(clothes).with_names(&[("Coat", "Hips"), ("Collar", "Spine")]), "rcsf"), &[]);
}

#[test]
fn names_are_unique() {
    let model = on_rcsf(with_hair("Hair").with_marker("Bun", "Hair", dvec3(0.0, 1.7, -0.2)));
    finds_only(&judged(&model.clone().with_names(&[("Bun", "Hair")]), "rcsf"), &["error name-repeated Hair"]);
    finds_only(&judged(&model.with_names(&[("Bun", "Neck")]), "rcsf"), &["error name-repeated Neck"]);
}

#[test]
fn names_do_not_mimic_the_grammar() {
    for (name, verdict) in [
        ("Spine0", "error number-zero"),
        ("Neck01", "error number-zero"),
        ("LeftHandTwist0", "error number-zero"),
        ("LeftIndexToeMiddle", "error toe-name"),
        ("LeftSecondToeProximal", "error toe-name"),
        ("LeftBigToe", "error toe-name"),
        ("LeftThumbIntermediate", "error name-reserved"),
        ("LeftJaw", "error name-reserved"),
        ("Spine70000", "error name-reserved"),
        ("UpperChest", "warning upper-chest"),
    ] {
        only(with_hair(name), &[&format!("{verdict} {}", name.replace("Left", "*"))]);
    }
    for name in ["LeftHandSocket", "Spine_0", "LeftWingTip", "Tail0"] {
        only(with_hair(name), &[]);
    }
}

#[test]
fn a_series_has_no_gap_and_its_children_hang_from_its_end() {
    only(Toy::new().with_joint_before("Chest", "Spine2", 0.5), &["error number-gap Spine2"]);
    only(Toy::new().with_joint_before("Neck", "Chest1", 0.3), &["error series-child *Shoulder"]);
    let forked =
        Toy::new().with_marker("Spine1", "Spine", Y * 1.15).with_joint_before("Chest", "Spine2", 0.6);
    finds(&judged(&on_rcsf(forked), "rcsf"), "error wrong-parent Spine2");
}

#[test]
fn a_twist_joint_is_a_side_branch_of_its_own_joint() {
    let twisted = with_forearm_twist("LeftLowerArmTwist");
    only(
        twisted.clone().hung_from("LeftLowerArmTwist", "LeftUpperArm"),
        &["error twist-parent *LowerArmTwist"],
    );
    only(twisted.clone().hung_from("LeftHand", "LeftLowerArmTwist"), &["error twist-in-chain *Hand"]);
    only(with_forearm_twist("LeftLowerArmTwist1"), &["error number-gap *LowerArmTwist1"]);
    only(with_forearm_twist("LeftLowerArm1Twist"), &["error twist-parent *LowerArm1Twist"]);
    only(twisted.moved("LeftLowerArmTwist", Y * 0.1), &["warning joint-misplaced *LowerArmTwist"]);
}

#[test]
fn each_part_hangs_from_the_one_before() {
    only(Toy::new().hung_from("LeftUpperLeg", "Spine"), &["error wrong-parent *UpperLeg"]);
    only(Toy::new().with_root().hung_from("LeftFoot", "Root"), &["error wrong-parent *Foot"]);
    only(Toy::new().with_joint_before("Neck", "Collar", 0.5), &["warning joint-between Collar"]);
}

#[test]
fn a_missing_core_joint_only_warns() {
    only(Toy::new().without("Shoulder"), &["warning core-joint-missing *Shoulder"]);
    let found = judged(&on_rcsf(Toy::new()).with_names(&[("Neck", "Nape")]), "rcsf");
    finds_only(&found, &["warning core-joint-missing Neck"]);
    assert_eq!(found.findings[0].node.as_deref(), Some("Nape"));
}

#[test]
fn a_rig_of_other_names_is_told_which_node_each_joint_would_be() {
    let found = judged(&character().named_as("mixamo", "mixamorig:"), "rcsf");
    finds(&found, "error names-foreign mixamorig:Hips");
    let arm = found.findings.iter().find(|fault| fault.joint.as_deref() == Some("LeftUpperArm")).unwrap();
    assert!(arm.remedy.contains("\"mixamorig:LeftArm\""), "{arm}");
}

#[test]
fn a_rig_that_is_no_whole_body_is_still_judged() {
    let legless = Toy::new().without("Leg").without("Foot").without("Toes");
    let model = turned(on_rcsf(legless.with_joint_before("Chest", "Spine2", 0.5)), "LeftUpperArm", Y, 90.0);
    assert!(!model.inspect().humanoid);
    let found = judged(&model, "rcsf");
    for line in
        ["error number-gap Spine2", "error bone-axes LeftUpperArm", "warning core-joint-missing LeftFoot"]
    {
        finds(&found, line);
    }
    finds_only(&judged(&model.anonymous(), "rcsf"), &["error no-skeleton -"]);
}

#[test]
fn axes_are_along_the_bone_and_not_rolled() {
    for (name, axis, degrees, words) in [
        ("LeftLowerArm", Y, 90.0, "rolled 90 degrees"),
        ("RightUpperLeg", Z, 30.0, "30 degrees off its bone"),
        ("Head", X, 90.0, "degrees off its bone"),
        ("LeftThumbProximal", Y, 90.0, "rolled"),
        ("LeftRingDistal", Y, 90.0, "rolled"),
    ] {
        let found = judged(&turned(on_rcsf(Toy::new()), name, axis, degrees), "rcsf");
        finds_only(&found, &[&format!("error bone-axes {name}")]);
        assert!(found.findings[0].message.contains(words), "{}", found.findings[0]);
    }
    finds_only(&judged(&turned(on_rcsf(Toy::new()), "LeftLowerArm", Y, 30.0), "rcsf"), &[]);
}

#[test]
fn a_body_that_is_turned_has_that_one_fault() {
    for turn in [DQuat::from_rotation_y(3.0), z_up()] {
        finds_only(&judged(&turned_round(on_rcsf(Toy::new()), turn), "rcsf"), &["error facing Hips"]);
    }
}

#[test]
fn joints_sit_on_their_bones() {
    only(Toy::new().moved("Chest", Y * 0.15), &["warning joint-misplaced Chest"]);
    let names = [("*Shoulder", "*Collar"), ("*UpperArm", "*Shoulder")];
    finds(&judged(&on_rcsf(Toy::new()).with_names(&names), "rcsf"), "warning joint-misplaced LeftShoulder");
}

#[test]
fn a_humanoid_table_takes_the_middle_chest_joint() {
    let chest = |count: u32| {
        let toy =
            (1..=count).fold(Toy::new(), |toy, n| toy.with_joint_before("Neck", &format!("Chest{n}"), 0.2));
        on_rcsf(toy.reparented("LeftShoulder", &format!("Chest{count}"))).stored_as(Container::Vrm1)
    };
    finds_only(&judged(&chest(2), "rcsf"), &[]);
    finds_only(&judged(&chest(3), "rcsf"), &["warning upper-chest Chest1"]);
}

#[test]
fn a_scale_only_warns_unless_it_mirrors() {
    let model = on_rcsf(Toy::new());
    finds_only(
        &judged(&scaled(model.clone(), "Head", dvec3(1.0, 1.2, 1.0)), "rcsf"),
        &["warning scale-left Head"],
    );
    finds(&judged(&scaled(model, "Head", dvec3(-1.0, 1.0, 1.0)), "rcsf"), "error scale-forbidden Head");
}

#[test]
fn every_fault_is_given_in_one_run_with_the_errors_first() {
    let toy = with_hair("Spine0").without("Shoulder").with_joint_before("Chest", "Spine2", 0.5);
    let found = judged(&turned(on_rcsf(toy), "LeftLowerLeg", Y, 180.0), "rcsf");
    let wanted = [
        "error number-zero Spine0",
        "error number-gap Spine2",
        "error bone-axes LeftLowerLeg",
        "warning core-joint-missing LeftShoulder",
        "warning core-joint-missing RightShoulder",
    ];
    assert_eq!(lines(&found), wanted);
}

#[test]
fn a_rig_that_shares_only_its_limbs_names_with_a_standard_is_held_to_rcsf() {
    let profile = |prefix: &str| validated(&character().named_as("mixamo", prefix).load(), None).profiles;
    assert_eq!([profile("mixamorig:"), profile("")], [["mixamo"], ["rcsf"]]);
}
