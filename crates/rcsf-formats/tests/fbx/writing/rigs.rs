//! Nodes, skins and bind poses.

use rcsf_scene::Topology;

use super::*;

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// A joint's matrix in the bind pose, in metres, after checking that its clusters agree.
fn bound(asset: &Asset, name: &str) -> DAffine3 {
    let scene = write_in(asset, WriteSpace::default()).scene();
    let [pose] = &*scene.poses else { panic!("there should be one pose") };
    let entry = pose.bone_poses.iter().find(|entry| entry.bone_node.element.name == name).unwrap();
    for cluster in scene.skin_clusters.iter().filter(|cluster| cluster.element.name == name) {
        assert!(affine(&cluster.bind_to_world).abs_diff_eq(affine(&entry.bone_to_world), 1e-6));
        let mesh_place = affine(&cluster.bind_to_world) * affine(&cluster.geometry_to_bone);
        assert!(mesh_place.abs_diff_eq(DAffine3::IDENTITY, 1e-6));
    }
    affine(&entry.bone_to_world)
}

#[test]
fn a_rest_pose_in_mid_stride_keeps_its_upright_bind_pose() {
    let mut asset = character();
    let upright = world(&asset, &asset.rest_pose());
    asset.nodes[HIPS].rest.rotation = DQuat::from_rotation_x(0.4);
    asset.nodes[SPINE].rest.rotation = DQuat::from_rotation_z(-1.0);
    assert!(bound(&asset, "Hips").abs_diff_eq(upright[HIPS], 1e-6));
    assert!(bound(&asset, "Spine").abs_diff_eq(upright[SPINE], 1e-6));
    assert_same_surfaces(&asset, &write(&asset).read().asset);
}

#[test]
fn a_rig_that_was_turned_and_scaled_after_binding_has_bones_of_scale_one() {
    let mut asset = character();
    asset.nodes[ARMATURE].rest =
        Transform { rotation: DQuat::from_rotation_x(1.5), scale: DVec3::splat(0.5), ..Transform::IDENTITY };
    asset.clips[0].tracks.push(track(Target::Scale(ARMATURE), 30, |time| [0.5 + time; 3]));
    let written = write(&asset);
    let scene = written.scene();
    assert!(scene.nodes.iter().all(|node| node.local_transform.scale.x == 1.0));
    let resting = world(&asset, &asset.rest_pose())[SPINE] * DAffine3::from_scale(DVec3::splat(2.0));
    assert!(bound(&asset, "Spine").abs_diff_eq(resting, 1e-6));
    assert_eq!(written.codes(), ["scale-applied"]);
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn clusters_state_where_the_armature_is_in_the_world() {
    let mut asset = character();
    let stage = node("Stage", NodeKind::Plain, [1.0, 2.0, 3.0], DQuat::IDENTITY);
    asset.nodes.push(Node { children: vec![ARMATURE], ..stage });
    let options = ufbx::LoadOpts { retain_dom: true, ..Default::default() };
    let scene = ufbx::load_memory(&write(&asset).bytes, options).unwrap();
    let record = scene.skin_clusters[1].element.dom_node.as_ref().unwrap();
    let matrix = ufbx::dom_as_double_list(ufbx::dom_find(record, "TransformAssociateModel").unwrap());
    assert_eq!(matrix[12..15], [100.0, 200.0, 300.0]);
}

#[test]
fn a_bone_that_may_travel_rests_just_off_its_parents_axis() {
    let mut asset = character();
    asset.nodes[ARMATURE].kind = NodeKind::Bone;
    asset.nodes[SPINE].rest.translation = DVec3::Y;
    asset.nodes[BODY].skin = bind(&mut asset);
    asset.skins[0] = asset.skins[1].clone();
    let [hips, spine] = ["Hips", "Spine"].map(|name| bound(&asset, name).translation);
    assert!((2e-6..1e-5).contains(&hips.x.abs()) && spine.x.abs() < 1e-9);
    let written = write(&asset);
    assert_eq!(written.scene().find_node("Spine").unwrap().local_transform.translation.x, 0.0);
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn uneven_and_mirrored_scales_are_inherited_as_in_gltf() {
    for scale in [DVec3::new(1.0, 2.0, 0.5), DVec3::new(-1.0, 1.0, 1.0)] {
        let mut asset = character();
        asset.nodes[HIPS].rest.scale = scale;
        assert_same_surfaces(&asset, &write(&asset).read().asset);
    }
}

#[test]
fn skins_in_different_spaces_share_one_bind_pose() {
    let mut asset = character();
    let mut other = asset.skins[0].clone();
    let space = DAffine3::from_rotation_translation(DQuat::from_rotation_z(1.0), DVec3::X);
    other.inverse_binds.iter_mut().for_each(|bind| *bind *= space);
    asset.skins.push(other);
    asset.nodes.push(Node { name: "Coat".into(), skin: Some(SkinId(1)), ..asset.nodes[BODY].clone() });
    let upright = world(&asset, &asset.rest_pose())[SPINE];
    asset.nodes[SPINE].rest.rotation = DQuat::IDENTITY;
    assert!(bound(&asset, "Spine").abs_diff_eq(upright, 1e-6));
    let written = write(&asset);
    assert!(written.codes().is_empty());
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn skins_bound_in_different_poses_stay_exact_with_a_warning() {
    let mut asset = character();
    asset.nodes[SPINE].rest.rotation = DQuat::IDENTITY;
    let skin = bind(&mut asset);
    asset.nodes.push(Node { name: "Coat".into(), skin, ..asset.nodes[BODY].clone() });
    let written = write(&asset);
    assert_eq!(written.codes(), ["binds-differ"]);
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn a_joint_that_shows_a_mesh_stays_a_bone() {
    let mut asset = character();
    asset.nodes[SPINE].mesh = add_mesh(&mut asset, triangle());
    (asset.nodes[HIPS].mesh, asset.nodes[HIPS].skin) =
        (asset.nodes[BODY].mesh.take(), asset.nodes[BODY].skin.take());
    let written = write(&asset);
    let scene = written.scene();
    for name in ["Hips", "Spine"] {
        assert!(scene.find_node(name).unwrap().bone.is_some());
        assert!(scene.find_node(&format!("{name}_mesh")).unwrap().mesh.is_some());
    }
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn props_follow_their_joints_and_share_their_geometry() {
    let mut asset = character();
    let mesh = add_mesh(&mut asset, triangle());
    for (parent, size) in [(HIPS, 2.0), (SPINE, 3.0)] {
        let rest = Transform { scale: DVec3::splat(size), ..Transform::from_translation(DVec3::X) };
        asset.add_node(Node { mesh, rest, ..Node::default() }, Some(parent));
    }
    let written = write(&asset);
    assert_eq!(written.scene().meshes.len(), 2);
    assert_same_surfaces(&asset, &written.read().asset);
}

#[test]
fn a_slot_or_joint_that_is_listed_twice_gets_the_sum_of_its_weights() {
    let mut asset = character();
    let skin = &mut asset.skins[0];
    skin.joints.push(SPINE);
    skin.inverse_binds.push(skin.inverse_binds[1]);
    let set = &mut vertices_mut(&mut asset).influences[0];
    (set.slots[1], set.weights[1]) = ([0, 1, 1, 2], [0.25; 4]);
    let written = write(&asset);
    let weights: Vec<Vec<f64>> = written.scene().skin_clusters.iter().map(|it| it.weights.to_vec()).collect();
    assert_eq!(weights, [[1.0, 0.25], [0.75, 1.0]]);
}

#[test]
fn a_skeleton_alone_keeps_its_bones_and_clip() {
    let mut asset = character();
    (asset.nodes[BODY].mesh, asset.nodes[BODY].skin, asset.meshes, asset.skins) = Default::default();
    let read = write(&asset).read();
    assert_eq!(read.asset.nodes[read.id("Spine")].kind, NodeKind::Bone);
    assert_eq!(read.asset.nodes[read.id("Armature")].kind, NodeKind::Plain);
    let expected = world(&asset, &asset.pose_at(&asset.clips[0], 0.5))[SPINE];
    let found = read.world(&read.asset.pose_at(&read.asset.clips[0], 0.5))[read.id("Spine")];
    assert!(found.abs_diff_eq(expected, 1e-5));
}

#[test]
fn lines_and_cameras_are_reported() {
    let mut asset = character();
    asset.meshes[0].primitives[0].topology = Topology::LineLoop;
    asset.nodes[ARMATURE].extra.insert("camera".into(), 0.into());
    let written = write(&asset);
    assert!(written.scene().meshes.is_empty());
    assert_eq!(written.codes(), ["fbx-not-held"]);
    assert!(written.report.findings()[0].message.ends_with("cameras, points and lines"));
}
