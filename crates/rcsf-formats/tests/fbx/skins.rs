//! Binds, weights, and the joints that a skin lists.

use glam::{DAffine3, DVec3};
use rcsf_scene::{Hierarchy, Transform};

use crate::fixture::{Fbx, ROOT, Z_UP, assert_near, at};

const ORIGIN: DAffine3 = DAffine3::IDENTITY;
const ALL: [(usize, f64); 3] = [(0, 1.0), (1, 1.0), (2, 1.0)];

#[test]
fn a_posed_file_keeps_its_bind_pose_and_unused_bones_follow_their_parents() {
    let mut fbx = Fbx::new(&[]);
    let root = fbx.bone("Root", ROOT, [0.0; 3]);
    let arm = fbx.node("Arm", "LimbNode", root, &[("Lcl Rotation", &[0.0, 0.0, 90.0])]);
    fbx.bone("Tip", arm, [100.0, 0.0, 0.0]);
    let (_, geometry) = fbx.triangle("Body", ROOT, &[], "");
    let skin = fbx.skin(geometry);
    fbx.cluster(skin, arm, [ORIGIN; 2], &[(1, 1.0)]);
    fbx.cluster(skin, root, [ORIGIN; 2], &[(0, 1.0), (2, 1.0)]);
    let read = fbx.read();

    let stored: Vec<DVec3> = read.vertices().positions.iter().map(|it| it.as_dvec3()).collect();
    assert_near(&stored, &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    assert_near(
        &read.corners("Body", &read.asset.rest_pose()),
        &[[0.0; 3], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]],
    );
    let skin = &read.asset.skins[0];
    assert_eq!(skin.joints, ["Root", "Arm", "Tip"].map(|name| read.id(name)));
    assert!(skin.inverse_binds[2].abs_diff_eq(at([-1.0, 0.0, 0.0]), 1e-9));
}

#[test]
fn skinned_vertices_are_stored_upright_in_metres_on_a_node_at_the_origin() {
    let mut fbx = Fbx::new(Z_UP);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let placed = [("Lcl Rotation", &[90.0, 0.0, 0.0][..]), ("Lcl Scaling", &[2.0; 3])];
    let (_, geometry) = fbx.triangle("Body", ROOT, &placed, "");
    let skin = fbx.skin(geometry);
    let mesh_world = DAffine3::from_rotation_x(90f64.to_radians()) * DAffine3::from_scale(DVec3::splat(2.0));
    fbx.cluster(skin, hips, [mesh_world, ORIGIN], &ALL);
    let read = fbx.read();

    let stored: Vec<DVec3> = read.vertices().positions.iter().map(|it| it.as_dvec3()).collect();
    assert_near(&stored, &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_near(
        &read.corners("Body", &read.asset.rest_pose()),
        &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]],
    );
    assert_eq!(read.asset.nodes[read.id("Body")].rest, Transform::IDENTITY);
}

#[test]
fn every_influence_is_kept_largest_first_and_they_sum_to_one() {
    let mut fbx = Fbx::new(&[]);
    let (_, geometry) = fbx.triangle("Body", ROOT, &[], "");
    let (skin, mut bone) = (fbx.skin(geometry), ROOT);
    for number in 1..=6 {
        bone = fbx.bone(&format!("Bone{number}"), bone, [0.0; 3]);
        let weights = [(0, f64::from(number)), (1, 1.0), (2, f64::from(number - 5)), (99, 1.0)];
        fbx.cluster(skin, bone, [ORIGIN; 2], &weights);
    }
    fbx.cluster(skin, bone, [ORIGIN; 2], &[(0, 4.0)]);
    let read = fbx.read();
    let influences = |vertex| read.vertices().influences_of(vertex).collect::<Vec<_>>();
    assert_eq!(influences(0), [(5, 0.4), (4, 0.2), (3, 0.16), (2, 0.12), (1, 0.08), (0, 0.04)]);
    assert_eq!(influences(2), [(5, 1.0)]);
}

#[test]
fn vertices_with_no_weight_follow_the_node_of_their_mesh() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let (body, geometry) = fbx.triangle("Body", ROOT, &[("Lcl Translation", &[0.0, 0.0, 50.0])], "");
    let skin = fbx.skin(geometry);
    fbx.cluster(skin, hips, [at([0.0, 0.0, 50.0]), ORIGIN], &[(0, 1.0), (1, 1.0), (2, 0.0)]);
    let take = fbx.take("Apart", 0.0, 1.0);
    fbx.animate(take, hips, "Lcl Translation", &[(0.0, [0.0; 3]), (1.0, [300.0, 0.0, 0.0])]);
    fbx.animate(take, body, "Lcl Translation", &[(0.0, [0.0, 0.0, 50.0]), (1.0, [0.0, 0.0, 70.0])]);
    let read = fbx.read();

    let corners = read.corners("Body_mesh", &read.asset.pose_at(&read.asset.clips[0], 1.0));
    assert_near(&corners, &[[3.0, 0.0, 0.5], [4.0, 0.0, 0.5], [0.0, 1.0, 0.7]]);
    let hierarchy = Hierarchy::new(&read.asset.nodes).unwrap();
    assert_eq!(hierarchy.common_ancestor(read.id("Hips"), read.id("Body")), Some(read.id("Skeleton")));
    assert_eq!(read.codes(), ["skeleton-root-added", "vertices-unweighted"]);
}

#[test]
fn a_skin_with_no_weights_leaves_a_rigid_mesh() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let (_, geometry) = fbx.triangle("Body", ROOT, &[("Lcl Translation", &[0.0, 0.0, 50.0])], "");
    let skin = fbx.skin(geometry);
    fbx.cluster(skin, hips, [ORIGIN; 2], &[]);
    let read = fbx.read();
    assert_near(
        &read.corners("Body", &read.asset.rest_pose()),
        &[[0.0, 0.0, 0.5], [1.0, 0.0, 0.5], [0.0, 1.0, 0.5]],
    );
    assert!(read.asset.skins.is_empty() && read.vertices().influences.is_empty());
    assert_eq!(read.codes(), ["skin-without-weights"]);
}

#[test]
fn meshes_share_a_skin_only_where_their_binds_agree() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let head = fbx.node("Head", "LimbNode", hips, &[("Lcl Rotation", &[30.0, 0.0, 0.0])]);
    for (name, head_height) in [("Body", 50.0), ("Hair", 50.0), ("Hat", 60.0)] {
        let (_, geometry) = fbx.triangle(name, ROOT, &[], "");
        let skin = fbx.skin(geometry);
        fbx.cluster(skin, head, [ORIGIN, at([0.0, head_height, 0.0])], &ALL);
        if name == "Body" {
            fbx.cluster(skin, hips, [ORIGIN; 2], &ALL);
        }
    }
    let read = fbx.read();
    let skins = ["Body", "Hair", "Hat"].map(|name| read.asset.nodes[read.id(name)].skin.unwrap().0);
    assert_eq!(skins, [0, 0, 1]);
}

#[test]
fn dual_quaternion_skinning_is_reported() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let (_, geometry) = fbx.triangle("Body", ROOT, &[], "");
    let skin = fbx.object("Deformer", "", "Skin", "SkinningType: \"DualQuaternion\"\n", Some(geometry));
    fbx.cluster(skin, hips, [ORIGIN; 2], &ALL);
    assert_eq!(fbx.read().codes(), ["skinning-made-linear"]);
}

#[test]
fn a_stale_bind_on_a_cluster_with_no_weights_is_not_used() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let tip = fbx.bone("Tip", hips, [0.0, 100.0, 0.0]);
    let (_, geometry) = fbx.triangle("Body", ROOT, &[], "");
    let skin = fbx.skin(geometry);
    fbx.cluster(skin, tip, [ORIGIN; 2], &[]);
    fbx.cluster(skin, hips, [ORIGIN; 2], &ALL);
    assert!(fbx.read().asset.skins[0].inverse_binds[1].abs_diff_eq(at([0.0, -1.0, 0.0]), 1e-9));
}
