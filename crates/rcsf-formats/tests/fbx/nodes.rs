//! Units, axes, scale, and FBX's many kinds of transform.

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use rcsf_scene::{Axis, NodeKind, Target};

use crate::fixture::{Fbx, ROOT, TRIANGLE, Z_UP, assert_near, seeded};

#[test]
fn centimetres_and_z_up_become_metres_and_y_up_with_no_new_node() {
    let mut fbx = Fbx::new(Z_UP);
    let hips = fbx.bone("Hips", ROOT, [0.0, 0.0, 90.0]);
    fbx.bone("Toe", hips, [10.0, -20.0, -90.0]);
    let read = fbx.read();
    let world = read.world(&read.asset.rest_pose());
    assert_near(
        &world.iter().map(|it| it.translation).collect::<Vec<_>>(),
        &[[0.0, 0.9, 0.0], [0.1, 0.0, 0.2]],
    );
    assert_eq!((read.asset.space.unit, read.asset.space.up), (Some(0.01), Some(Axis::Z)));
    assert!(read.asset.nodes.iter().all(|node| node.kind == NodeKind::Bone && node.rest.scale == DVec3::ONE));
    assert_eq!(read.asset.nodes[read.id("Toe")].rest.rotation, DQuat::IDENTITY);
    assert_eq!(read.codes(), [""; 0]);
}

#[test]
fn a_scale_that_cancels_the_unit_is_removed_from_nodes_and_keys() {
    let mut fbx = Fbx::new(&[]);
    let armature = fbx.node("Armature", "Null", ROOT, &[("Lcl Scaling", &[100.0, 99.99999, 100.0])]);
    let hips = fbx.bone("Hips", armature, [0.0, 1.0, 0.0]);
    let take = fbx.take("Step", 0.0, 1.0);
    fbx.animate(take, armature, "Lcl Scaling", &[(0.0, [100.0; 3]), (1.0, [100.0; 3])]);
    fbx.animate(take, hips, "Lcl Translation", &[(0.0, [0.0, 1.0, 0.0]), (1.0, [0.0, 1.0, 2.0])]);
    let read = fbx.read();
    assert!(read.asset.nodes.iter().all(|node| node.rest.scale == DVec3::ONE));
    assert_eq!(read.asset.nodes[read.id("Armature")].kind, NodeKind::Plain);
    let [track] = &read.asset.clips[0].tracks[..] else { panic!("only the hips move") };
    assert_eq!(track.target, Target::Translation(read.id("Hips")));
    assert_near(&[track.sample_vec3(1.0).as_dvec3()], &[[0.0, 1.0, 2.0]]);
}

#[test]
fn a_left_handed_file_is_mirrored_and_its_faces_still_face_out() {
    let mut fbx = Fbx::new(&[("CoordAxisSign", &[-1.0])]);
    fbx.triangle("Sail", ROOT, &[("Lcl Translation", &[100.0, 0.0, 0.0])], "");
    let read = fbx.read();
    let corners = read.corners("Sail", &read.asset.rest_pose());
    assert_near(&corners, &[[-1.0, 0.0, 0.0], [-1.0, 1.0, 0.0], [-2.0, 0.0, 0.0]]);
    assert_eq!(read.vertices().normals, [glam::Vec3::Z; 3]);
    assert_eq!(read.codes(), ["made-right-handed"]);
}

#[test]
fn a_unit_of_zero_is_taken_for_centimetres() {
    let mut fbx = Fbx::new(&[("UnitScaleFactor", &[0.0])]);
    fbx.bone("Hips", ROOT, [0.0, 90.0, 0.0]);
    let read = fbx.read();
    assert_eq!((read.asset.space.unit, read.codes()), (Some(0.01), vec!["fbx-space-assumed"]));
}

#[test]
fn segment_scale_compensation_never_puts_a_node_between_joints() {
    for (scale, node_count) in [([2.0; 3], 2), ([2.0, 1.0, 1.0], 3), ([0.0; 3], 3)] {
        let mut fbx = Fbx::new(&[]);
        let arm = fbx.node("Arm", "LimbNode", ROOT, &[("Lcl Scaling", &scale)]);
        let compensating = [("InheritType", &[2.0][..]), ("Lcl Translation", &[50.0, 0.0, 0.0])];
        fbx.node("Hand", "LimbNode", arm, &compensating);
        let read = fbx.read();
        assert_eq!(read.asset.nodes.len(), node_count);
        assert!(read.asset.nodes[read.id("Arm")].children.contains(&read.id("Hand")));
        let hand = read.world(&read.asset.rest_pose())[read.id("Hand")];
        assert!(hand.abs_diff_eq(DAffine3::from_translation(DVec3::X * scale[0] / 2.0), 1e-9));
        assert_eq!(read.report.has("scale-node-added"), node_count == 3);
    }
}

#[test]
fn cameras_lights_and_constraints_are_named_as_lost() {
    let mut fbx = Fbx::new(&[]);
    for kind in ["Camera", "Light", "Light"] {
        fbx.node(kind, kind, ROOT, &[]);
    }
    fbx.object("Constraint", "Aim", "Aim", "Type: \"Aim\"\n", None);
    let read = fbx.read();
    assert_eq!(read.codes(), ["fbx-not-read"]);
    assert!(read.report.findings()[0].message.ends_with("1 camera, 2 lights, 1 constraint"));
}

const TURNS_AND_SHIFTS: [&str; 9] = [
    "Lcl Translation",
    "Lcl Rotation",
    "PreRotation",
    "PostRotation",
    "RotationPivot",
    "RotationOffset",
    "ScalingPivot",
    "GeometricTranslation",
    "GeometricRotation",
];

#[derive(Clone, Debug)]
struct Link {
    vectors: [[f64; 3]; TURNS_AND_SHIFTS.len()],
    scales: [[f64; 3]; 3],
    inherit_type: u8,
    rotation_order: u8,
    is_animated: bool,
}

fn link() -> impl Strategy<Value = Link> {
    let size = || prop::sample::select(vec![0.5, 1.0, 1.5, -1.0]);
    let scale = prop_oneof![Just([1.0; 3]), size().prop_map(|size| [size; 3]), prop::array::uniform3(size())];
    let vectors = prop::array::uniform(prop::array::uniform3(-90.0..90.0));
    (vectors, prop::array::uniform(scale), 0..3u8, 0..6u8, any::<bool>()).prop_map(
        |(vectors, scales, inherit_type, rotation_order, is_animated)| Link {
            vectors,
            scales,
            inherit_type,
            rotation_order,
            is_animated,
        },
    )
}

/// A chain of nodes that each show a triangle, and a triangle that is skinned to all of them.
fn chain(mut fbx: Fbx, links: &[Link]) -> Fbx {
    let take = fbx.take("Move", 0.0, 0.1);
    let (_, skinned) = fbx.triangle("Skinned", ROOT, &[("GeometricTranslation", &[1.0, 2.0, 3.0])], "");
    let (skin, mut parent) = (fbx.skin(skinned), ROOT);
    for (number, link) in links.iter().enumerate() {
        let modes = [link.inherit_type, link.rotation_order].map(|mode| [f64::from(mode)]);
        let mut properties: Vec<(&str, &[f64])> = vec![
            ("InheritType", &modes[0]),
            ("RotationOrder", &modes[1]),
            ("Lcl Scaling", &link.scales[0]),
            ("GeometricScaling", &link.scales[1]),
        ];
        properties.extend(TURNS_AND_SHIFTS.into_iter().zip(link.vectors.iter().map(|vector| &vector[..])));
        parent = fbx.triangle(&format!("Link{number}"), parent, &properties, "").0;
        let [mesh, bone] = [1, 2].map(|it| DAffine3::from_rotation_x(link.vectors[it][0]));
        fbx.cluster(skin, parent, [mesh, bone], &[(0, 1.0), (1, 0.5 + number as f64), (2, 0.1)]);
        if link.is_animated {
            fbx.animate(take, parent, "Lcl Rotation", &[(0.0, link.vectors[1]), (0.1, link.vectors[2])]);
            fbx.animate(
                take,
                parent,
                "Lcl Scaling",
                &[(0.0, link.scales[2]), (0.1, link.scales[2].map(|it| 2.0 * it))],
            );
        }
    }
    fbx
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_surface_lies_where_ufbx_evaluates_it(
        links in prop::collection::vec(link(), 1..5),
        settings in prop::sample::select(vec![&[][..], Z_UP, &[("UnitScaleFactor", &[2.54])], &[("FrontAxisSign", &[-1.0])]]),
    ) {
        let fbx = chain(Fbx::new(settings), &links);
        let read = fbx.read();
        let mirror = DVec3::new(if read.report.has("made-right-handed") { -1.0 } else { 1.0 }, 1.0, 1.0);
        let (turn, unit) = (read.asset.space.up.unwrap().turn_to_y(), read.asset.space.unit.unwrap());

        let options = ufbx::LoadOpts { evaluate_skinning: true, ..Default::default() };
        let rest = ufbx::load_memory(fbx.text().as_bytes(), options).unwrap();
        let options = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
        let moved = ufbx::evaluate_scene(&rest, &rest.anim_stacks[0].anim, 2.0 / 30.0, options).unwrap();
        let clip = read.asset.clips.first().cloned().unwrap_or_default();
        for (scene, pose) in [(&rest, read.asset.rest_pose()), (&moved, read.asset.pose_at(&clip, 2.0 / 30.0))] {
            for node in scene.nodes.iter().filter(|node| node.mesh.is_some()) {
                let holder = format!("{}_scale", node.element.name);
                let is_split = read.asset.nodes.iter().any(|node| node.name == holder);
                let ours = read.corners(if is_split { &holder } else { &node.element.name }, &pose);
                let mesh = node.mesh.as_ref().unwrap();
                for corner in 0..TRIANGLE.len() {
                    let mut point = mesh.skinned_position[corner];
                    if mesh.skinned_is_local {
                        point = ufbx::transform_position(&node.geometry_to_world, point);
                    }
                    let theirs = turn * (DVec3::new(point.x, point.y, point.z) * mirror * unit);
                    let is_there = ours.iter().any(|ours| ours.distance(theirs) < 1e-4 * theirs.length().max(1.0));
                    prop_assert!(is_there, "{}: {theirs} is not in {ours:?}", node.element.name);
                }
            }
        }
    }
}
