//! Props, tails, morph targets and other nodes through a change of axes and rest pose.

use std::sync::Arc;

use glam::Vec3;
use rcsf_scene::Transform;
use rcsf_scene::{Mesh, MeshId, Morph, Node, Primitive, Track, Vertices};
use serde_json::json;

use super::*;

/// Appends a triangle that is shown rigidly.
fn add_prop(model: &mut Model, name: &str, parent: &str, rest: Transform) -> NodeId {
    let vertices = Arc::new(Vertices {
        positions: vec![Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.3],
        ..Vertices::default()
    });
    model
        .scene
        .meshes
        .push(Mesh { primitives: vec![Primitive { vertices, ..Primitive::default() }], ..Mesh::default() });
    let mesh = Some(MeshId(model.scene.meshes.len() - 1));
    model.add_node(name, Node { mesh, rest, ..Node::default() }, Some(model.node(parent)))
}

/// An A-posed body with a tail, a sword in its hand, and a clip.
fn laden() -> Model {
    let toy = Toy::new().with_chain("Tail", "Hips", &[[0.0, 0.95, -0.15], [0.0, 0.9, -0.3]], 0.02);
    let motion = Motion::new(2.0, |time| probe_pose(time / 2.0).turn("Tail1", Y, 30.0 * time));
    let mut model = toy.bound_in(Pose::new().arms_down(45.0)).playing(motion).build();
    let grip = Transform { scale: DVec3::splat(2.0), ..Transform::from_translation(dvec3(0.05, -0.02, 0.0)) };
    add_prop(&mut model, "Sword", "LeftHand", grip);
    model
}

#[test]
fn a_prop_a_tail_a_morph_and_a_clip_are_the_same_in_the_world() {
    let mut model = laden().with_random_axes(9).wrapped(z_up(), 0.01);
    for vertices in
        model.scene.meshes[0].primitives.iter_mut().map(|primitive| Arc::make_mut(&mut primitive.vertices))
    {
        let positions = vertices.positions.iter().map(|&point| point * Vec3::new(0.1, 0.02, -0.01)).collect();
        vertices.morphs.push(Morph { positions, ..Morph::default() });
    }
    let before = Saved::of(&model.load());
    for name in ["rcsf", "mixamo", "ue5", "hanim", "vrm"] {
        let after = convert(&model, &to(name));
        for time in MOMENTS.map(Some) {
            assert_under(gap(&before.surface(time, 1.0), &after.surface(time, 1.0)), 2.0 * SAME, name);
            assert_under(before.at("Tail2", time).distance(after.at("Tail2", time)), SAME, name);
        }
        assert!(
            gap(&after.surface(None, 0.0), &after.surface(None, 1.0)) > 0.03,
            "{name}: the morph does nothing"
        );
        assert_eq!(
            [after.parent("Sword"), after.parent("Tail1")],
            [Some(name_of(name, "LeftHand")), Some(name_of(name, "Hips"))]
        );
    }
}

#[test]
fn normals_turn_with_a_rebound_arm() {
    let mut model = Toy::new().bound_in(Pose::new().arms_down(45.0)).playing(probe()).build();
    for vertices in
        model.scene.meshes[0].primitives.iter_mut().map(|primitive| Arc::make_mut(&mut primitive.vertices))
    {
        vertices.normals = vec![Vec3::Y; vertices.positions.len()];
    }
    let normals = |file: &Saved| {
        let (body, list) = (file.node("Body"), &file.scene.meshes[0].primitives[0].vertices);
        file.scene
            .deform(body, list, &file.world(Some(1.0)), &[])
            .normals
            .iter()
            .map(|normal| normal.as_dvec3())
            .collect::<Vec<_>>()
    };
    assert_under(
        gap(&normals(&Saved::of(&model.load())), &normals(&convert(&model, &to("vrm")))),
        1e-3,
        "normals",
    );
}

#[test]
fn a_standard_that_forbids_extra_joints_folds_the_tail_and_keeps_the_prop() {
    let result = convert(&laden(), &to("smplx"));
    assert_eq!(result.joints().len(), 55);
    assert_eq!((result.find("Tail1"), result.parent("Sword")), (None, Some("left_wrist")));
    assert!(result.report.has("joints-folded"));
}

#[test]
fn a_mesh_on_a_joint_moves_to_a_child_and_stays_in_place() {
    let mut model = laden().with_random_axes(4);
    let (sword, hand) = (model.node("Sword"), model.node("LeftHand"));
    model.scene.nodes[hand].mesh = model.scene.nodes[sword].mesh.take();
    let (before, after) = (Saved::of(&model.load()), convert(&model, &to("ue4")));
    assert_eq!(after.scene.nodes[after.node("hand_l")].mesh, None);
    assert_under(drift_between(&before, &after), 2.0 * SAME, "the surface");
}

#[test]
fn another_rig_s_controls_and_end_markers_go_and_a_socket_stays() {
    let toy = Toy::game_rig().with_marker("Head_end", "Head", dvec3(0.0, 1.8, 0.0)).with_marker(
        "Socket",
        "Chest",
        dvec3(0.0, 1.3, -0.2),
    );
    let result = convert(&toy.build(), &to("unity"));
    let own: Vec<&str> =
        result.joints().into_iter().filter(|name| name.parse::<rcsf::Joint>().is_err()).collect();
    assert!(
        own.iter()
            .all(|name| *name == "Socket" || name.contains("Little") || name.contains("ThumbIntermediate")),
        "{own:?}"
    );
    assert_eq!(result.parent("Socket"), Some("Chest"));
}

#[test]
fn a_weighted_joint_outside_the_body_shares_a_root_with_the_hips() {
    let model = Toy::new()
        .with_root()
        .with_bone("Shield", "Root", dvec3(0.6, 0.5, 0.4), 0.1)
        .playing(probe())
        .build();
    let result = convert(&model, &to("mixamo"));
    assert_eq!([result.parent("Shield"), result.parent("mixamorig:Hips")], [Some("Armature"); 2]);
    assert_under(drift_between(&Saved::of(&model.load()), &result), SAME, "the surface");
}

#[test]
fn a_joint_that_is_scaled_away_at_rest_comes_back_in_its_clip() {
    let mut model = laden();
    let tail = model.node("Tail1");
    model.scene.nodes[tail].rest.scale = DVec3::ZERO;
    model.scene.clips[0].tracks.push(Track::linear(
        Target::Scale(tail),
        Arc::from([0.0, 0.2]),
        [[0.0; 3], [1.0; 3]].concat(),
    ));
    for name in ["rcsf", "mixamo"] {
        assert_under(drift_between(&Saved::of(&model.load()), &convert(&model, &to(name))), 2.0 * SAME, name);
    }
}

#[test]
fn a_mirrored_body_keeps_its_surface_and_its_outside() {
    let mirror = Transform { scale: dvec3(-1.0, 1.0, 1.0), ..Transform::IDENTITY };
    let model = performer().under("Mirror", mirror);
    let (before, after) = (Saved::of(&model.load()), convert(&model, &to("mixamo")));
    assert_under(drift_between(&before, &after), SAME, "the surface");
    // A viewer turns the faces of a mirrored node over, so the volume that it shows has this sign.
    let volume = |file: &Saved| {
        let (points, sign) =
            (file.surface(None, 0.0), file.matrix("Body", None).matrix3.determinant().signum());
        let triangles = file.scene.meshes[0].primitives[0]
            .triangles()
            .map(|corners| corners.map(|corner| points[corner as usize]));
        sign * triangles.map(|[a, b, c]| a.dot(b.cross(c))).sum::<f64>()
    };
    assert!(volume(&before).abs() > 1e-3 && volume(&before) * volume(&after) > 0.0);
}

#[test]
fn nodes_keep_their_numbers_where_an_unknown_extension_may_hold_one() {
    let mut model = rich_toy().build();
    let tail = model.node("Tail3");
    model.scene.extra.insert("extensions".into(), json!({ "ACME_physics": { "node": tail.0 } }));
    assert_eq!(convert(&model, &to("unity")).node("Tail3"), tail);
    let plain = convert(&rich_toy().build(), &to("unity"));
    assert!(plain.scene.nodes.iter().all(|node| !node.name.is_empty()), "nothing empty is left otherwise");
}

#[test]
fn a_retired_node_s_extras_are_named_as_lost() {
    let mut model = Toy::new().with_root().build();
    let root = model.node("Root");
    model.scene.nodes[root].extra.insert("extras".into(), json!({ "id": 7 }));
    assert!(convert(&model, &to("mixamo")).report.has("node-data-dropped"));
    assert!(!convert(&model, &to("godot")).report.has("node-data-dropped"));
}

#[test]
fn a_body_that_rests_mid_stride_rests_as_modelled_in_rcsf() {
    let model = Toy::new().resting_in(probe_pose(0.8)).playing(probe()).build();
    let result = convert(&model, &to("rcsf"));
    assert!(result.report.has("rest-pose-restored"));
    assert_under(
        gap(&result.surface(None, 0.0), &Saved::of(&character().load()).surface(None, 0.0)),
        0.002,
        "at rest",
    );
}

#[test]
fn vrm0_has_no_rotation_or_scale_on_a_prop_either() {
    let mut model = laden().with_random_axes(4);
    let twin = Node {
        rest: Transform { scale: dvec3(-1.0, 2.0, 1.0), ..Transform::IDENTITY },
        ..model.scene.nodes[model.node("Sword")].clone()
    };
    model.add_node("Dagger", twin, Some(model.node("RightHand")));
    let head = model.node("Head");
    model.scene.nodes[head].mesh = Some(MeshId(1));
    let (before, after) = (Saved::of(&model.load()), convert(&model, &to("vrm0")));
    assert!(
        after
            .scene
            .nodes
            .iter()
            .all(|node| node.rest.rotation == DQuat::IDENTITY && node.rest.scale == DVec3::ONE)
    );
    let (a, b) = (before.surface(Some(1.0), 0.0), after.surface(Some(1.0), 0.0));
    for point in &a[a.len() - 9..] {
        assert!(b.iter().any(|other| other.distance(*point * dvec3(-1.0, 1.0, -1.0)) < SAME), "{point}");
    }
}
