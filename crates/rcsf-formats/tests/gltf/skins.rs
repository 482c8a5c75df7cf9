//! Skinned surfaces are those that the specification's formula gives, before and after writing.

use glam::{Mat4, Quat, Vec3};
use serde_json::json;

use crate::fixture::{CORNERS, F32, Gltf, U16, assert_near, character, round_trip, surface};

const SLOTS: [[u16; 4]; 3] = [[0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]];
const WEIGHTS: [[f32; 4]; 3] = [[1.0, 0.0, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]];

/// A triangle at node 0 with skin 0, and an arm of nodes 1, 2 and 3, with their world matrices.
fn arm() -> (Gltf, [Mat4; 4]) {
    let mut file = Gltf::triangle();
    file.attribute("JOINTS_0", &SLOTS, U16, "VEC4");
    file.attribute("WEIGHTS_0", &WEIGHTS, F32, "VEC4");
    file.json["nodes"][0]["skin"] = json!(0);
    let mut world = [Mat4::IDENTITY; 4];
    for node in 1..4 {
        let (turn, offset) =
            (Quat::from_rotation_z(0.3 * node as f32), Vec3::new(0.4, 0.1 * node as f32, 0.0));
        file.push("nodes", json!({ "rotation": turn.to_array(), "translation": offset.to_array() }));
        world[node] = world[node - 1] * Mat4::from_rotation_translation(turn, offset);
    }
    file.json["nodes"][1]["children"] = json!([2]);
    file.json["nodes"][2]["children"] = json!([3]);
    (file, world)
}

/// Inverse binds of a pose that is not the rest pose.
fn binds() -> [Mat4; 2] {
    [-0.8, 0.5].map(|angle| Mat4::from_rotation_translation(Quat::from_rotation_x(angle), Vec3::splat(angle)))
}

fn skinned(world: [Mat4; 2], binds: [Mat4; 2]) -> Vec<Vec3> {
    let moved = |vertex: usize, slot: usize| (world[slot] * binds[slot]).transform_point3(CORNERS[vertex]);
    (0..3).map(|v| (0..4).map(|k| WEIGHTS[v][k] * moved(v, SLOTS[v][k].into())).sum()).collect()
}

#[track_caller]
fn assert_surface(file: &Gltf, expected: &[Vec3]) {
    let (asset, _) = file.read();
    for asset in [&asset, &round_trip(&asset, "a.glb"), &round_trip(&asset, "a.gltf")] {
        assert_near(&surface(asset, None), expected);
        assert_eq!(asset.nodes.len(), file.json["nodes"].as_array().unwrap().len());
        assert_eq!(asset.skins.len(), file.json["skins"].as_array().unwrap().len());
    }
}

#[test]
fn the_bind_pose_is_not_taken_for_the_rest_pose() {
    let mesh_transform =
        Mat4::from_scale_rotation_translation(Vec3::new(0.01, 2.0, 1.0), Quat::from_rotation_y(1.0), Vec3::X);
    for binds in [binds(), binds().map(|bind| bind * mesh_transform)] {
        let (mut file, world) = arm();
        file.skin(&[1, 2], &binds);
        assert_surface(&file, &skinned([world[1], world[2]], binds));
    }
}

#[test]
fn one_mesh_under_two_skins_of_the_same_joints_deforms_twice() {
    let (mut file, world) = arm();
    let other = binds().map(|bind| bind.inverse());
    file.skin(&[1, 2], &binds());
    file.skin(&[1, 2], &other);
    file.push("nodes", json!({ "mesh": 0, "skin": 1 }));
    let joints = [world[1], world[2]];
    assert_surface(&file, &[skinned(joints, binds()), skinned(joints, other)].concat());
}

#[test]
fn two_characters_with_equal_names_stay_apart() {
    let (mut file, world) = arm();
    file.push("nodes", json!({ "children": [5], "translation": [5, 0, 0] }));
    file.push("nodes", json!({ "translation": [0, 1, 0] }));
    file.push("nodes", json!({ "mesh": 0, "skin": 1 }));
    for (node, name) in [(1, "Hips"), (2, "Spine"), (4, "Hips"), (5, "Spine")] {
        file.json["nodes"][node]["name"] = json!(name);
    }
    file.skin(&[1, 2], &binds());
    file.skin(&[4, 5], &binds());
    let second = [Vec3::new(5.0, 0.0, 0.0), Vec3::new(5.0, 1.0, 0.0)].map(Mat4::from_translation);
    assert_surface(&file, &[skinned([world[1], world[2]], binds()), skinned(second, binds())].concat());
}

#[test]
fn slots_follow_a_list_that_puts_a_child_first_and_skips_a_node() {
    let (mut file, world) = arm();
    file.skin(&[3, 1], &binds());
    assert_surface(&file, &skinned([world[3], world[1]], binds()));
}

#[test]
fn joints_may_be_matrices_and_the_mesh_nodes_transform_is_ignored() {
    let (mut file, _) = arm();
    let mirrored = Mat4::from_scale_rotation_translation(
        Vec3::new(1.0, -2.0, 0.5),
        Quat::from_rotation_y(0.7),
        Vec3::ONE,
    );
    file.json["nodes"][0]["translation"] = json!([9, 9, 9]);
    file.json["nodes"][1] = json!({ "children": [2], "matrix": mirrored.to_cols_array() });
    file.json["nodes"][2] = json!({ "children": [3], "matrix": binds()[0].to_cols_array() });
    file.skin(&[1, 2], &binds());
    assert_surface(&file, &skinned([mirrored, mirrored * binds()[0]], binds()));
}

#[test]
fn a_skin_without_inverse_binds_has_identities() {
    let (mut file, world) = arm();
    file.push("skins", json!({ "joints": [1, 2] }));
    assert_surface(&file, &skinned([world[1], world[2]], [Mat4::IDENTITY; 2]));
}

#[test]
fn a_second_set_of_influences_counts() {
    let (mut file, world) = arm();
    file.skin(&[1, 2, 3], &[binds()[0], binds()[1], Mat4::IDENTITY]);
    file.attribute("WEIGHTS_0", &WEIGHTS.map(|four| four.map(|weight| weight / 4.0)), F32, "VEC4");
    file.attribute("JOINTS_1", &[[2u16, 0, 0, 0]; 3], U16, "VEC4");
    file.attribute("WEIGHTS_1", &[[0.75f32, 0.0, 0.0, 0.0]; 3], F32, "VEC4");
    let first = skinned([world[1], world[2]], binds());
    let expected: Vec<Vec3> =
        (0..3).map(|v| first[v].lerp(world[3].transform_point3(CORNERS[v]), 0.75)).collect();
    assert_surface(&file, &expected);
}

#[test]
fn a_clip_moves_the_surface_the_same_after_writing() {
    let (asset, _) = character().read();
    assert_ne!(surface(&asset, Some(0.3)), surface(&asset, Some(0.7)));
    for time in [0.0, 0.3, 0.7, 1.0] {
        assert_eq!(surface(&round_trip(&asset, "a.glb"), Some(time)), surface(&asset, Some(time)));
    }
}
