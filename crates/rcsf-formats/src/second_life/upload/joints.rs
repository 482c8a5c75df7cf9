//! From where a glTF's nodes are in the world to where joints are in their stock parents.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rcsf_scene::{NodeId, Transform};
use rcsf_skeleton::bento::{Stock, StockKind};

use super::gltf::Scene;

/// The stock skeleton with some joints moved.
pub(super) struct Overridden {
    /// For each joint that was moved, its position in its stock parent.
    pub positions: BTreeMap<usize, DVec3>,
    /// For every joint, at rest.
    pub world: Vec<DAffine3>,
}

impl Overridden {
    /// Takes the nodes that have a joint's name, with the place of each in viewer space. Of two, the later counts.
    pub fn of(scene: &Scene<'_>, nodes: impl Iterator<Item = (NodeId, DVec3)>) -> Self {
        let stock = Stock::get();
        let places: BTreeMap<usize, DVec3> =
            nodes.filter_map(|(node, at)| Some((stock.find(&scene.asset.nodes[node].name)?, at))).collect();
        let mut made = Self { positions: BTreeMap::new(), world: Vec::new() };
        for (index, joint) in stock.joints.iter().enumerate() {
            let parent = joint.parent.map_or(DAffine3::IDENTITY, |parent| made.world[parent]);
            // A parent is a bone, which has no rotation or scale.
            let position = places.get(&index).map(|&place| place - parent.translation);
            made.positions.extend(position.map(|position| (index, position)));
            let translation = position.unwrap_or(joint.rest.translation);
            made.world.push(parent * Transform { translation, ..joint.rest }.to_affine());
        }
        made
    }
}

/// The position of each bone that has a node, listed or not.
pub(super) fn node_positions(scene: &Scene<'_>, to_viewer: DAffine3) -> BTreeMap<usize, DVec3> {
    let (stock, nodes) = (Stock::get(), &scene.asset.nodes);
    // A mesh's node may be named `head`, and a group `Pelvis`.
    let is_bone = |&node: &NodeId| {
        let joint = stock.find(&nodes[node].name).filter(|_| nodes[node].mesh.is_none());
        joint.is_some_and(|joint| stock.joints[joint].kind == StockKind::Bone)
    };
    let place = |node: NodeId| (node, to_viewer.transform_point3(scene.world[node].translation));
    Overridden::of(scene, scene.asset.node_ids().filter(is_bone).map(place)).positions
}
