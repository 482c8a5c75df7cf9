//! Joints that one side has and the other lacks.

use rcsf::ErrorKind;

use super::*;

fn share_along(file: &Saved, joint: &str, bone: [&str; 2]) -> f64 {
    let [point, start, end] = [joint, bone[0], bone[1]].map(|name| file.at(name, None));
    assert_under(
        point.distance(start + (point - start).project_onto(end - start)),
        0.03,
        format_args!("{joint} off its bone"),
    );
    (point - start).dot(end - start) / start.distance_squared(end)
}

fn mittens() -> Toy {
    ["Thumb", "Index", "Middle", "Ring", "Pinky"].iter().fold(Toy::new(), |toy, finger| toy.without(finger))
}

#[test]
fn spine_segments_twists_and_metacarpals_are_placed_on_their_bones() {
    let result = convert(&Toy::new().stretched("LeftHand", 1.5).build(), &to("ue5"));
    let heights =
        ["pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "spine_05", "neck_01", "neck_02", "head"];
    assert!(heights.map(|name| result.at(name, None).y).windows(2).all(|pair| pair[0] + 0.01 < pair[1]));
    for (joint, bone, share) in [
        ("lowerarm_twist_01_l", ["lowerarm_l", "hand_l"], 2.0 / 3.0),
        ("upperarm_twist_01_r", ["upperarm_r", "lowerarm_r"], 1.0 / 3.0),
        ("thigh_twist_02_l", ["thigh_l", "calf_l"], 2.0 / 3.0),
        ("ring_metacarpal_r", ["hand_r", "ring_01_r"], 0.3),
    ] {
        assert_near(share_along(&result, joint, bone), share, 0.05, joint);
    }
    assert!(result.report.has("joints-added"));
}

#[test]
fn ik_joints_mark_the_hands_and_feet_in_every_frame() {
    for model in [performer(), Toy::new().with_root().playing(probe()).build()] {
        let result = convert(&model, &to("ue4"));
        for time in [None, Some(1.07)] {
            for (target, joint) in [
                ("ik_foot_l", "foot_l"),
                ("ik_hand_l", "hand_l"),
                ("ik_hand_r", "hand_r"),
                ("ik_hand_gun", "hand_r"),
            ] {
                assert!(
                    result.matrix(target, time).abs_diff_eq(result.matrix(joint, time), 1e-3),
                    "{target}"
                );
            }
            assert_eq!([result.at("root", time), result.at("ik_foot_root", time)], [DVec3::ZERO; 2]);
        }
    }
}

#[test]
fn a_root_joint_keeps_its_travel() {
    let motion = Motion::new(2.0, |time| Pose::new().shift("Root", Z * time));
    let result = convert(&Toy::new().with_root().playing(motion.clone()).build(), &to("godot"));
    assert_under(result.at("Root", Some(1.5)).distance(Z * 1.5), SAME, "the root");
    let rootless = convert(&Toy::new().with_root().playing(motion).build(), &to("mixamo"));
    assert_under(rootless.at("mixamorig:Hips", Some(1.5)).distance(dvec3(0.0, 1.0, 1.5)), SAME, "the hips");
}

#[test]
fn missing_fingers_lie_in_the_hand_and_a_neck_and_clavicles_in_the_trunk() {
    let toy = mittens().with_tip("LeftHand", X * 0.3).without("Neck").without("Shoulder").without("Toes");
    let result = convert(&toy.with_tip("LeftFoot", dvec3(0.0, -0.06, 0.2)).build(), &to("mixamo"));
    let at = |name: &str| result.at(&format!("mixamorig:{name}"), None);
    assert_near(at("LeftHandMiddle4").x, 0.72 + 0.3, 0.03, "the fingertip of a long hand");
    assert!(
        at("LeftHandThumb3").z > at("LeftHandIndex1").z && at("RightHandIndex1").z > at("RightHandPinky1").z
    );
    assert!(at("Spine2").y < at("Neck").y && at("Neck").y < at("Head").y);
    assert!(at("LeftShoulder").x > 0.0 && at("LeftShoulder").x < 0.06);
    assert_near(at("LeftShoulder").y, at("LeftArm").y, 0.01, "the clavicle's height");
    assert!(at("LeftToeBase").z > 0.05 && (0.0..0.08).contains(&at("LeftToeBase").y));
}

#[test]
fn a_flexible_standard_gets_only_what_it_demands() {
    let model = mittens().without("Neck").without("Chest").build();
    let added = |name| try_convert(&model.load(), &to(name)).unwrap().conversion().unwrap().added.clone();
    assert_eq!(added("vrm"), [""; 0]);
    assert_eq!(added("vrm0"), ["chest", "neck"]);
    assert_eq!(added("rcsf"), ["Chest", "Neck"]);
}

#[test]
fn a_thumb_that_starts_late_gets_its_first_joint() {
    let model = Toy::new().without("ThumbMetacarpal").build();
    let model = model.with_map("[joints]\nLeftThumbMetacarpal = ''\nLeftThumbProximal = 'LeftThumbProximal'");
    assert_eq!(convert(&model, &to("vrm")).parent("leftThumbProximal"), Some("leftThumbMetacarpal"));
}

#[test]
fn a_body_with_no_hands_is_refused_by_vrm_with_the_joints_named() {
    let handless = mittens().without("Hand").with_tip("LeftLowerArm", X * 0.26).build().load();
    for options in [to("vrm"), with(to("vrm"), |options| options.fallback_core = true)] {
        assert_refused(
            try_convert(&handless, &options),
            ErrorKind::MissingJoints,
            &["leftHand", "rightHand", "VRM 1.0"],
        );
    }
    let result = Saved::of(&try_convert(&handless, &to("mixamo")).unwrap());
    assert!(
        (0.6..0.72).contains(&result.at("mixamorig:LeftHand", None).x),
        "a wrist in the far half of the forearm"
    );
}

#[test]
fn the_middle_of_many_chest_joints_is_the_upper_chest() {
    let toy = (1..=3)
        .fold(Toy::new(), |toy, number| toy.with_joint_before("Neck", &format!("Chest{number}"), 0.25));
    let model = toy.reparented("LeftShoulder", "Chest3").build().with_map("[joints]\nChest = 'Chest'");
    let result = try_convert(&model.load(), &to("unity")).unwrap();
    let kept = &result.conversion().unwrap().kept;
    assert_eq!(kept.iter().find(|joint| joint.to == "UpperChest").unwrap().from, "Chest2");
}

#[test]
fn fingers_and_toes_that_a_standard_lacks_bend_with_the_joint_that_stands_for_them() {
    let result = try_convert(&character().load(), &to("smpl")).unwrap();
    let heir = |name: &str| {
        result.conversion().unwrap().lost.iter().find(|joint| joint.name == name).unwrap().folded_into.clone()
    };
    assert_eq!(heir("LeftPinkyDistal").as_deref(), Some("left_hand"));
    assert_eq!(heir("LeftThumbDistal").as_deref(), Some("left_wrist"));
    assert!(convert(&character(), &to("hanim4")).weight("l_metatarsophalangeal_2") > 0.0);
}

#[test]
fn an_added_hand_takes_over_from_the_palm_s_bones() {
    let toy = FINGERS.iter().fold(Toy::new().without("Thumb"), |toy, finger| {
        let palm = format!("Left{finger}Metacarpal");
        toy.with_bone(&palm, "LeftLowerArm", dvec3(0.72, 1.45, 0.0), 0.01)
            .reparented(&format!("Left{finger}Proximal"), &palm)
    });
    let bend = |time: f64| {
        FINGERS
            .iter()
            .fold(Pose::new(), |pose, finger| pose.turn(&format!("Left{finger}Metacarpal"), Z, 30.0 * time))
    };
    let model = toy.without("Hand").playing(Motion::new(2.0, bend)).build();
    let result = convert(&model, &to("mixamo"));
    let turn =
        result.matrix("mixamorig:LeftHand", Some(2.0)) * result.matrix("mixamorig:LeftHand", None).inverse();
    assert_near(degrees_between(turn.transform_vector3(X), X), 60.0, 3.0, "the wrist's bend");
    assert!(result.weight("mixamorig:LeftHand") > 0.0);
}
