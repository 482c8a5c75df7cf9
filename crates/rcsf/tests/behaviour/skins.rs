//! However a character's skin is stated, it deforms as it did and moves as the source does.

use std::sync::Arc;

use glam::DAffine3;
use rcsf::{Budget, LoadOptions, NoSideFiles};
use rcsf_scene::{MeshId, Node, NodeId, SkinId, Transform};

use crate::kit::*;

fn off_the_origin() -> Transform {
    Transform { translation: dvec3(0.3, -2.0, 1.0), rotation: z_up(), scale: DVec3::splat(3.0) }
}

/// The character's skin rests as it did, and plays the probe as `expected` does.
#[track_caller]
fn assert_deforms(target: &Model, expected: &Playback) {
    let result = retarget(&performer().with_random_axes(1), target);
    assert_same_points(&result.rest().surface(), &target.playback().rest().surface(), "at rest");
    assert_same(&result, expected);
}

#[test]
fn a_skin_bound_in_an_a_pose_under_nodes_in_a_t_pose_deforms_as_before() {
    let bound = Toy::new().bound_in(Pose::new().arms_down(45.0));
    let expected = retarget(&performer(), &bound.build());
    assert_close(&expected, &performer().playback());
    let target = bound.resting_in(Pose::new()).build();
    assert_deforms(&target, &expected);
    assert_deforms(&target.with_mesh_space(off_the_origin().to_affine()), &expected);
}

#[test]
fn a_mesh_transform_folded_into_the_inverse_binds_changes_nothing() {
    assert_deforms(&character().with_mesh_space(off_the_origin().to_affine()), &performer().playback());
}

/// Shows `mesh` with a second skin, whose inverse binds are the first's times `matrix`.
fn with_second_skin(mut model: Model, mesh: MeshId, matrix: DAffine3) -> Model {
    let mut skin = model.scene.skins[0].clone();
    skin.inverse_binds.iter_mut().for_each(|inverse_bind| *inverse_bind *= matrix);
    model.scene.skins.push(skin);
    model.add_node("Coat", Node { mesh: Some(mesh), skin: Some(SkinId(1)), ..Node::default() }, None);
    model
}

#[test]
fn two_skins_share_joints_but_not_inverse_binds() {
    let dressed = |mut model: Model| {
        let matrix = off_the_origin().to_affine();
        model.scene.meshes.extend(model.clone().with_mesh_space(matrix).scene.meshes);
        with_second_skin(model, MeshId(1), matrix.inverse())
    };
    assert_deforms(&dressed(character()), &dressed(performer()).playback());
    assert_eq!(dressed(character()).inspect().contents.joints, character().inspect().contents.joints);
}

#[test]
fn one_mesh_is_shown_with_two_skins() {
    let doubled = |model| with_second_skin(model, MeshId(0), DAffine3::from_translation(Z * -0.02));
    assert_deforms(&doubled(character()), &doubled(performer()).playback());
}

/// The character, and `apart` metres to its left another rig with the same names, labelled `Twin…`.
fn with_second_rig(second: &Toy, apart: f64) -> Model {
    let (mut model, twin) = (character(), second.build().scene);
    let first = model.scene.nodes.len();
    let renumber = |node: &mut NodeId| node.0 += first;
    for mut node in twin.nodes {
        let name = node.name.clone();
        node.children.iter_mut().for_each(renumber);
        (node.mesh, node.skin) = (node.mesh.map(|_| MeshId(1)), node.skin.map(|_| SkinId(1)));
        node.rest.translation.x += if name == "Hips" { apart } else { 0.0 };
        let id = model.add_node(&format!("Twin{name}"), node, None);
        model.scene.nodes[id].name = name;
    }
    model.scene.meshes.extend(twin.meshes);
    model.scene.skins.extend(twin.skins);
    model.scene.skins[1].joints.iter_mut().for_each(renumber);
    model
}

fn twins() -> Model {
    with_second_rig(&Toy::new(), 2.0)
}

#[track_caller]
fn assert_clothes_follow(source: &Model, run: fn(&Model, &Model) -> Playback) {
    let suit = ["Spine", "Chest", "LeftUpperArm", "LeftLowerArm", "LeftUpperLeg", "LeftLowerLeg"];
    let clothes = suit.into_iter().fold(Toy::new(), |toy, label| toy.with_radius(label, 0.14));
    let result = run(source, &with_second_rig(&clothes, 0.0));
    assert!(drift(&result.path("Hips")) > 1.0);
    for label in character().playback().labels() {
        let twin = format!("Twin{label}");
        let gap = most(result.throughout(|frame| frame.between(label, &twin).length()));
        assert_under(gap, SAME_METRES, format!("from {label} to its twin"));
        let turn = degrees_apart(result.end().turn(label), result.end().turn(&twin));
        assert_under(turn, SAME_DEGREES, format!("the turn from {label} to its twin"));
    }
}

#[test]
fn clothes_on_a_second_skeleton_in_the_same_place_follow_the_body() {
    assert_clothes_follow(&Toy::stocky().playing(probe()).build(), retarget);
}

#[test]
fn clothes_on_a_second_skeleton_follow_the_corrected_body() {
    assert_clothes_follow(&Toy::stocky().playing(probe()).build(), corrected);
}

#[test]
fn clothes_on_a_second_skeleton_follow_a_clip_that_was_made_for_the_body() {
    assert_clothes_follow(&performer(), retarget);
}

#[test]
fn of_two_characters_with_equal_names_one_moves_and_the_other_is_left_alone() {
    let result = retarget(&performer(), &twins());
    assert!(result.report.has("several-humanoids"));
    let (moved, rest) = (performer().playback().end().surface(), twins().playback().rest().surface());
    assert_same_points(&result.end().surface(), &[&moved, &rest[moved.len()..]].concat(), "the two skins");
}

#[test]
fn a_joint_map_chooses_between_two_characters() {
    let target = twins().with_map(&format!("[joints]\nHips = '#{}'", twins().node("TwinHips").0));
    let roles = target.roles();
    assert!(roles.values().all(|label| label.starts_with("Twin")), "{roles:?}");
    let (moved, rest) = (performer().playback().end().surface(), character().playback().rest().surface());
    let both: Vec<DVec3> = rest.into_iter().chain(moved.into_iter().map(|point| point + X * 2.0)).collect();
    assert_same_points(&retarget(&performer(), &target).end().surface(), &both, "the two skins");
}

#[test]
fn a_skin_may_list_only_some_joints_with_children_first() {
    let toy = Toy::new()
        .with_root()
        .with_plain_node("Root")
        .with_plain_node("LeftShoulder")
        .with_plain_node("Neck");
    let mut target = toy.build().shuffled(1);
    let skin = &mut target.scene.skins[0];
    skin.joints.reverse();
    skin.inverse_binds.reverse();
    let last = skin.joints.len() as u16 - 1;
    let vertices = Arc::make_mut(&mut target.scene.meshes[0].primitives[0].vertices);
    vertices.influences[0].slots.iter_mut().for_each(|slots| slots[0] = last - slots[0]);
    assert_deforms(&target, &toy.playing(probe()).build().playback());
}

#[test]
fn a_transform_on_the_skinned_mesh_s_node_is_ignored() {
    let mut target = character();
    let body = target.node("Body");
    target.scene.nodes[body].rest = off_the_origin();
    assert_deforms(&target, &performer().playback());
}

#[test]
fn plain_nodes_may_lie_between_joints() {
    let places = [("LeftLowerArm", "LeftGroup"), ("LeftUpperLeg", "LeftSocket"), ("Head", "Pivot")];
    let between = |toy: Toy, (child, label)| toy.with_joint_before(child, label, 0.9).with_plain_node(label);
    let toy = places.into_iter().fold(Toy::new(), between);
    assert_deforms(&toy.build().with_random_axes(2), &toy.playing(probe()).build().playback());
}

#[test]
fn joints_may_be_given_as_matrices() {
    let target = character().with_random_axes(2).wrapped(z_up(), 0.01);
    let glb = target.bytes();
    let json_end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: serde_json::Value = serde_json::from_slice(&glb[20..json_end]).unwrap();
    for (node, own) in json["nodes"].as_array_mut().unwrap().iter_mut().zip(&target.scene.nodes) {
        node.as_object_mut()
            .unwrap()
            .retain(|key, _| !["translation", "rotation", "scale"].contains(&key.as_str()));
        node["matrix"] = glam::DMat4::from(own.rest.to_affine()).to_cols_array().to_vec().into();
    }
    let mut json = json.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let [whole, chunk] =
        [20 + json.len() + glb.len() - json_end, json.len()].map(|n| (n as u32).to_le_bytes());
    let glb = [&glb[..8], &whole, &chunk, b"JSON", &json, &glb[json_end..]].concat();

    let budget = Budget::default();
    let loaded =
        rcsf::load_bytes("matrices.glb", &glb, &NoSideFiles, &LoadOptions::default(), &budget).unwrap();
    let result = rcsf::retarget([&performer().load()], &loaded, &exact(), &budget).unwrap();
    assert_same(&target.playback_of(&result), &performer().playback());
}
