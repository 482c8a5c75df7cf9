//! Skin weights: folded, shared out and limited.

use std::sync::Arc;

use rcsf::ErrorKind;
use rcsf_scene::{Influences, SkinId};

use super::*;

/// Gives every vertex eight influences over two sets, the heaviest in the second.
fn with_eight_influences() -> Model {
    let mut model = character();
    for vertices in
        model.scene.meshes[0].primitives.iter_mut().map(|primitive| Arc::make_mut(&mut primitive.vertices))
    {
        let count = vertices.positions.len();
        let own: Vec<[u16; 4]> = vertices.influences[0]
            .slots
            .iter()
            .map(|slots| [4, 5, 6, 7].map(|slot| if slot == 7 { slots[0].max(8) } else { slot }))
            .collect();
        vertices.influences = vec![
            Influences { slots: vec![[0, 1, 2, 3]; count], weights: vec![[0.01, 0.1, 0.02, 0.03]; count] },
            Influences { slots: own, weights: vec![[0.04, 0.15, 0.05, 0.6]; count] },
        ];
    }
    model
}

#[test]
fn a_limit_keeps_the_heaviest_influences_and_reports_the_loss() {
    let options = with(ConvertOptions::default(), |options| options.max_influences = Some(4));
    let converted = try_convert(&with_eight_influences().load(), &options).unwrap();
    let (result, done) = (Saved::of(&converted), converted.conversion().unwrap());
    assert_eq!((done.before.influences, done.after.influences), (8, 4));
    assert!(
        result
            .report
            .findings()
            .iter()
            .any(|finding| finding.code == "influences-dropped" && finding.message.contains("10.0%"))
    );
    for list in result.scene.meshes[0].distinct_vertices() {
        assert_eq!(list.influences.len(), 1);
        let kept: Vec<(usize, f32)> = list.influences_of(0).collect();
        assert_eq!(kept[1..].iter().map(|pair| pair.0).collect::<Vec<_>>(), [5, 1, 6]);
        for (pair, weight) in kept.iter().zip([0.6, 0.15, 0.1, 0.05]) {
            assert_near(f64::from(pair.1), weight / 0.9, 1e-5, "a weight");
        }
    }
    let none = with(ConvertOptions::default(), |options| options.max_influences = Some(0));
    assert_refused(try_convert(&character().load(), &none), ErrorKind::InvalidOption, &["1 or more"]);
}

#[test]
fn twist_joints_fold_into_their_bone_even_across_plain_nodes() {
    let toy = Toy::new()
        .with_joint_before("LeftHand", "LeftLowerArmTwist", 0.5)
        .reparented("LeftHand", "LeftLowerArm");
    let toy = toy
        .with_tip("LeftLowerArmTwist", X * 0.1)
        .with_joint_before("LeftLowerArmTwist", "LeftScale", 0.5)
        .with_plain_node("LeftScale");
    let model = toy.playing(probe()).build();
    let (before, after) = (Saved::of(&model.load()), convert(&model, &to("mixamo")));
    let folded = before.weight("LeftLowerArm") + before.weight("LeftLowerArmTwist");
    assert!(before.weight("LeftLowerArmTwist") > 0.0);
    assert_near(
        f64::from(after.weight("mixamorig:LeftForeArm")),
        f64::from(folded),
        1e-3,
        "the forearm's weight",
    );
    assert_eq!(after.find("LeftScale"), None);
    assert_under(drift_between(&before, &after), SAME, "the surface");
}

#[test]
fn added_twist_and_spine_joints_get_a_share_that_moves_nothing_in_the_character_s_clips() {
    let (before, after) = (Saved::of(&performer().load()), convert(&performer(), &to("ue5")));
    for joint in ["lowerarm_twist_01_l", "upperarm_twist_01_r", "spine_03", "spine_05"] {
        assert!(after.weight(joint) > 0.0, "{joint} moves no skin");
    }
    assert_eq!(after.weight("ik_hand_l") + after.weight("index_metacarpal_l"), 0.0);
    assert_under(drift_between(&before, &after), SAME, "the surface");
}

#[test]
fn a_twist_joint_goes_to_the_one_at_its_end_of_the_bone() {
    let bone = ["LeftLowerArm", "LeftHand"];
    let toy =
        Toy::new().with_twist("LeftLowerArmTwist", bone, 0.3).with_twist("LeftLowerArmTwist1", bone, 0.7);
    let result = try_convert(&toy.build().load(), &to("ue4")).unwrap();
    let kept = &result.conversion().unwrap().kept;
    assert_eq!(
        kept.iter().find(|joint| joint.to == "lowerarm_twist_01_l").unwrap().from,
        "LeftLowerArmTwist1"
    );
}

#[test]
fn one_mesh_on_two_skins_deforms_as_before_on_one_skin() {
    let mut model = Toy::new().bound_in(Pose::new().arms_down(45.0)).playing(probe()).build();
    let mut skin = model.scene.skins[0].clone();
    skin.inverse_binds.iter_mut().for_each(|bind| *bind *= DAffine3::from_translation(Z * 0.05));
    model.scene.skins.push(skin);
    let copy = rcsf_scene::Node { skin: Some(SkinId(1)), ..model.scene.nodes[model.node("Body")].clone() };
    model.add_node("Coat", copy, None);
    for name in ["rcsf", "mixamo"] {
        let result = convert(&model, &to(name));
        assert_under(drift_between(&Saved::of(&model.load()), &result), SAME, name);
        assert_eq!(result.scene.skins.len(), 1, "{name}");
    }
}

#[test]
fn a_bind_pose_that_is_not_the_rest_pose_is_kept_by_rcsf_and_baked_by_the_others() {
    let model =
        Toy::new().bound_in(Pose::new().arms_down(45.0)).resting_in(Pose::new()).playing(probe()).build();
    let before = Saved::of(&model.load());
    for name in ["rcsf", "unity"] {
        assert_under(drift_between(&before, &convert(&model, &to(name))), SAME, name);
    }
    assert_under(
        gap(&before.surface(None, 0.0), &convert(&model, &to("rcsf")).surface(None, 0.0)),
        1e-5,
        "at rest",
    );
}

#[test]
fn the_report_gives_the_joints_the_surface_s_move_and_the_cost() {
    let model = rich_toy().playing(rich_motion()).build();
    let converted = try_convert(&model.load(), &to("hanim1")).unwrap();
    let (done, before, after) =
        (converted.conversion().unwrap(), Saved::of(&model.load()), Saved::of(&converted));
    assert_eq!([done.before.joints, done.after.joints], [before.joints().len(), after.joints().len()]);
    assert_eq!(
        [done.kept.len() + done.lost.len(), done.kept.len() + done.added.len()],
        [done.before.joints, done.after.joints]
    );
    assert!(done.after.key_bytes < done.before.key_bytes);
    let at_rest = gap(&before.surface(None, 0.0), &after.surface(None, 0.0));
    assert_near(done.surface_at_rest.unwrap().max_m, at_rest, 1e-4, "at rest");
    assert_near(done.surface_in_clips.unwrap().max_m, drift_between(&before, &after), 0.01, "in the clip");
    assert!(done.surface_in_clips.unwrap().max_m > 0.02, "a fist cannot close without fingers");
}
