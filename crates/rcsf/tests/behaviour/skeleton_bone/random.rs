//! The repair, on hierarchies that no one would build.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::RngSeed;
use rcsf_scene::{Node, Transform};
use serde_json::json;

use super::fixture::Scene;

const NODES: usize = 12;

fn name(node: usize) -> String {
    if node % 3 == 2 { format!("n{node}_end") } else { format!("n{node}") }
}

/// Half lie on their parent's +Y. Some are stretched or mirrored.
fn rest() -> impl Strategy<Value = Transform> {
    let vector = || proptest::array::uniform3(-1.0..1.0).prop_map(DVec3::from);
    let scales =
        [DVec3::ONE, DVec3::ONE, DVec3::splat(0.5), DVec3::new(1.0, 1.5, 0.8), DVec3::new(1.0, -1.0, 1.0)];
    (vector(), any::<bool>(), vector(), proptest::sample::select(scales.to_vec())).prop_map(
        |(at, on_y, turn, scale)| {
            let translation = if on_y { DVec3::Y * at.y.abs() } else { at };
            Transform { translation, rotation: DQuat::from_scaled_axis(2.0 * turn), scale }
        },
    )
}

fn scene() -> impl Strategy<Value = Scene> {
    let some = |sizes| subsequence(Vec::from_iter((0..NODES).map(name)), sizes).prop_shuffle();
    let nodes = proptest::collection::vec((proptest::option::weighted(0.85, any::<Index>()), rest()), NODES);
    let meshes = proptest::collection::vec((some(0..5), any::<Index>()), 4);
    (nodes, some(0..5), meshes, some(0..5), some(0..3)).prop_map(
        |(nodes, holders, meshes, turned, marked)| {
            let mut scene = Scene::of(&[]);
            for (index, (parent, rest)) in nodes.into_iter().enumerate() {
                let parent = parent.filter(|_| index > 0).map(|parent| scene.id(&name(parent.index(index))));
                scene.0.add_node(Node { name: name(index), rest, ..Node::default() }, parent);
            }
            for (holder, (joints, weighted)) in holders.iter().zip(meshes) {
                let joints = Vec::from_iter(joints.iter().map(String::as_str));
                scene = scene.with_mesh(holder, &joints, 1 + weighted.index(joints.len().max(1)));
            }
            let scene = turned.iter().fold(scene, |scene, name| scene.turning(name));
            marked
                .iter()
                .fold(scene, |scene, name| scene.marked(name, json!({ "length": 0.3, "connected": true })))
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_hierarchy_is_made_to_meet_the_rules_and_no_vertex_moves(scene in scene()) {
        scene.repaired();
    }
}
