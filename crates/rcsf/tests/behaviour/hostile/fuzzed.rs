//! One test for each kind of fault that fuzzing has found.

use rcsf::ErrorKind;
use serde_json::json;

use super::*;

#[test]
fn an_expression_on_a_mesh_that_is_not_there_is_refused() {
    let blink = json!({ "morphTargetBinds": [{ "node": 0, "index": 0, "weight": 1 }] });
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 1 }],
        "extensions": { "VRMC_vrm": { "specVersion": "1.0", "expressions": { "preset": { "blink": blink } } } },
    });
    assert_refused(
        try_load("a.gltf", file.to_string().as_bytes(), &Budget::default()),
        ErrorKind::Corrupt,
        &["mesh"],
    );
}

#[test]
fn keys_that_are_no_time_apart_get_a_rate_that_can_be_written() {
    let instant = performing(probe().keyed_at([0.0, 1e-30])).load();
    for extension in ["bvh", "npz", "amc"] {
        assert_eq!(read_again(&written(&instant, extension).unwrap()).clip_names().len(), 1, "{extension}");
    }
}

#[test]
fn a_mesh_of_next_to_no_size_gets_no_unit_that_cannot_be_written() {
    let speck =
        try_load("a.obj", b"v 0 0 0\nv 1e-40 0 0\nv 0 1e-40 0\nf 1 2 3\n", &Budget::default()).unwrap();
    let found = rcsf::inspect(&read_again(&written(&speck, "dae").unwrap()), &Budget::default()).unwrap();
    assert_eq!(found.contents.triangles, 1);
}

#[test]
fn a_joint_that_is_light_years_away_is_refused_where_it_could_not_be_read_again() {
    let mut model = performer();
    let finger = model.node("LeftIndexDistal");
    model.scene.nodes[finger].rest.translation.x = 1e20;
    for extension in ["asf", "bvh", "usda"] {
        assert_refused(written(&model.load(), extension), ErrorKind::Corrupt, &["LeftIndexDistal"]);
    }
}

#[test]
fn a_vertex_that_is_light_years_away_is_refused_too() {
    let mut model = character();
    std::sync::Arc::make_mut(&mut model.scene.meshes[0].primitives[0].vertices).positions[0].x = 1e20;
    assert_refused(written(&model.load(), "asf"), ErrorKind::Corrupt, &["mesh 0"]);
}

#[test]
fn a_file_with_no_node_is_refused_or_written_so_that_it_can_be_read() {
    let empty = try_load("a.gltf", br#"{"asset": {"version": "2.0"}}"#, &Budget::default()).unwrap();
    assert_refused(written(&empty, "fbx"), ErrorKind::Unsupported, &["no node"]);
    WRITTEN
        .iter()
        .flat_map(|extension| written(&empty, extension))
        .for_each(|output| _ = read_again(&output));
}
