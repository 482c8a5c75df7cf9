//! The built-in body: its skeleton, its surface and its weights.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use rcsf_rig::mannequin;
use rcsf_scene::{Asset, Budget, Hierarchy, NodeId, NodeKind, SourceSpace, Vertices, rotation_angle};
use rcsf_skeleton::{Joint, Part, Segment};

struct Body {
    asset: Asset,
    hierarchy: Hierarchy,
    /// For each slot of the skin.
    joints: Vec<Joint>,
    world: Vec<DAffine3>,
}

impl Body {
    fn new() -> Self {
        let asset = mannequin();
        let hierarchy = asset.check(&Budget::default()).unwrap();
        let joints =
            asset.skins[0].joints.iter().map(|&node| asset.nodes[node].name.parse().unwrap()).collect();
        let world = hierarchy.world(&asset.rest_pose().locals);
        Self { asset, hierarchy, joints, world }
    }

    fn node(&self, joint: Joint) -> NodeId {
        self.asset.skins[0].joints[self.joints.iter().position(|&other| other == joint).unwrap()]
    }

    fn vertices(&self) -> &Vertices {
        &self.asset.meshes[0].primitives[0].vertices
    }

    fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let triangles = self.asset.meshes[0].primitives.iter().flat_map(|primitive| primitive.triangles());
        triangles.map(|corners| corners.map(|corner| corner as usize))
    }

    fn skinned(&self, world: &[DAffine3]) -> Vec<Vec3> {
        let holder = self.asset.node_ids().find(|&node| self.asset.nodes[node].mesh.is_some()).unwrap();
        self.asset.deform(holder, self.vertices(), world, &[]).positions
    }
}

#[test]
fn it_is_one_small_mesh_that_is_bound_at_rest() {
    let body = Body::new();
    assert_eq!(body.asset, mannequin());
    assert_eq!(body.asset.space, SourceSpace::METRES_Y_UP);
    assert_eq!((body.asset.meshes.len(), body.asset.meshes[0].distinct_vertices().count()), (1, 1));
    assert!(body.vertices().positions.len() < 10_000);
    assert!(body.asset.materials.iter().all(|material| material.metallic == 0.0));
    let skinned = body.skinned(&body.world);
    assert!(skinned.iter().zip(&body.vertices().positions).all(|(a, b)| a.distance(*b) < 1e-5));
}

#[test]
fn its_joints_have_rcsfs_parents_and_axes() {
    let body = Body::new();
    assert!(Joint::named().iter().all(|joint| !joint.is_core() || body.joints.contains(joint)));
    for &joint in &body.joints {
        let node = body.node(joint);
        let parent = joint.parent_among(|other| body.joints.contains(&other));
        assert_eq!(body.asset.nodes[node].kind, NodeKind::Bone);
        assert_eq!(body.hierarchy.parent(node), parent.map(|parent| body.node(parent)));
        assert!(
            rotation_angle(DQuat::from_affine3(&body.world[node]), joint.rest_rotation()) < 1e-9,
            "{joint}"
        );

        let place = body.world[node].translation;
        assert!(body.world[body.node(joint.mirrored())].translation.distance(place.with_x(-place.x)) < 1e-9);
        // A limb runs straight along its joints' +Y, up to the hand or the foot.
        let in_limb = |part: Part| part.side().is_some() && !matches!(part, Part::Hand(_) | Part::Foot(_));
        if parent.is_some_and(|parent| in_limb(parent.part())) {
            assert!(body.asset.nodes[node].rest.translation.normalize().distance(DVec3::Y) < 1e-9, "{joint}");
        }
    }
}

#[test]
fn it_stands_on_flat_soles_and_is_as_tall_as_stated() {
    let body = Body::new();
    let positions = &body.vertices().positions;
    let (low, high) =
        positions.iter().fold((f32::MAX, f32::MIN), |(low, high), p| (low.min(p.y), high.max(p.y)));
    assert_eq!((low, high), (0.0, 1.75));
    let on_floor = || positions.iter().filter(|position| position.y == 0.0);
    assert!(on_floor().any(|heel| heel.z < -0.04) && on_floor().any(|toe| toe.z > 0.17));
}

#[test]
fn its_surface_is_closed_and_faces_outwards() {
    let body = Body::new();
    let Vertices { positions, normals, .. } = body.vertices();
    let edges: BTreeSet<_> = body.triangles().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    assert_eq!(edges.len(), 3 * body.triangles().count());
    assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
    for corners in body.triangles() {
        let [a, b, c] = corners.map(|corner| positions[corner]);
        assert!(corners.iter().all(|&corner| normals[corner].dot((b - a).cross(c - a)) > 0.0), "{a}");
    }
    assert!(normals.iter().all(|normal| normal.is_normalized()));

    // Each shell is a run of vertices that no edge leaves, and encloses a positive volume.
    let starts: Vec<usize> =
        (0..positions.len()).filter(|&a| edges.range((a, 0)..(a, a)).count() == 0).collect();
    let mut volumes = vec![0.0; starts.len()];
    for corners in body.triangles() {
        let [a, b, c] = corners.map(|corner| positions[corner].as_dvec3());
        volumes[starts.partition_point(|&start| start <= corners[0]) - 1] += a.dot(b.cross(c));
    }
    assert!(volumes.iter().all(|&volume| volume > 0.0), "{volumes:?}");
}

#[test]
fn its_vertices_normals_and_weights_are_symmetric() {
    let body = Body::new();
    let vertices = body.vertices();
    let mut by_height: BTreeMap<i32, Vec<usize>> = BTreeMap::new();
    let millimetres = |position: Vec3| (position.y * 1000.0) as i32;
    for (vertex, &position) in vertices.positions.iter().enumerate() {
        by_height.entry(millimetres(position)).or_default().push(vertex);
    }
    let weight = |vertex, joint| -> f32 {
        vertices.influences_of(vertex).filter(|pair| body.joints[pair.0] == joint).map(|pair| pair.1).sum()
    };
    let mirror = vec3(-1.0, 1.0, 1.0);
    for (vertex, &position) in vertices.positions.iter().enumerate() {
        let height = millimetres(position);
        let mirrored = by_height.range(height - 1..=height + 1).flat_map(|row| row.1).any(|&other| {
            vertices.positions[other].abs_diff_eq(position * mirror, 1e-5)
                && vertices.normals[other].abs_diff_eq(vertices.normals[vertex] * mirror, 1e-3)
                && (vertices.influences_of(vertex))
                    .all(|(slot, share)| (weight(other, body.joints[slot].mirrored()) - share).abs() < 1e-3)
        });
        assert!(mirrored, "{position}");
    }
}

#[test]
fn weights_sum_to_one_and_every_joint_but_eyes_and_tips_has_some() {
    let body = Body::new();
    let [influences] = &body.vertices().influences[..] else { panic!("expected four weights a vertex") };
    assert!(influences.weights.iter().all(|weights| (weights.iter().sum::<f32>() - 1.0).abs() < 1e-6));
    let pairs = (0..influences.slots.len()).flat_map(|vertex| body.vertices().influences_of(vertex));
    let weighted: BTreeSet<Joint> = pairs.map(|(slot, _)| body.joints[slot]).collect();
    for joint in &body.joints {
        let marker = matches!(joint.part(), Part::Eye(_) | Part::ToesTip(_) | Part::Digit(.., Segment::Tip));
        assert_eq!(weighted.contains(joint), !marker, "{joint}");
    }
}

#[test]
fn hard_poses_keep_its_volume() {
    let body = Body::new();
    let volume = |world: &[DAffine3]| -> f64 {
        let positions = body.skinned(world);
        let triangles = body.triangles().map(|corners| corners.map(|corner| positions[corner].as_dvec3()));
        triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    };
    let turns = [
        ("LeftUpperArm", DVec3::X, 90.0),
        ("LeftUpperArm", DVec3::Y, 90.0),
        ("LeftLowerArm", DVec3::Z, 140.0),
        ("LeftHand", DVec3::Y, 170.0),
        ("LeftUpperLeg", DVec3::X, 120.0),
        ("LeftLowerLeg", DVec3::X, -130.0),
    ];
    for (name, axis, degrees) in turns {
        let mut locals = body.asset.rest_pose().locals;
        locals[body.node(name.parse().unwrap())].rotation *=
            DQuat::from_axis_angle(axis, f64::to_radians(degrees));
        let lost_litres = 1000.0 * (volume(&body.world) - volume(&body.hierarchy.world(&locals)));
        assert!(lost_litres.abs() < 0.25, "{name}: {lost_litres}");
    }
}
