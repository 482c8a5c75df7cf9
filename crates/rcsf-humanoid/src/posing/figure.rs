//! A pose that can be bent joint by joint.

use glam::{DQuat, DVec3};
use rcsf_scene::{Hierarchy, NodeId, Placement};

use super::Subject;

/// Every node's placement in the body's axes.
#[derive(Clone)]
pub struct Figure<'a> {
    tree: &'a Hierarchy,
    pub world: Vec<Placement>,
}

impl<'a> Figure<'a> {
    /// The body with the rotations of `pose`, turned by `to_body`. Its bones keep their resting offsets,
    /// since those are what a retargeted clip plays on.
    pub(super) fn new(
        subject: &Subject<'_>,
        tree: &'a Hierarchy,
        hierarchy: &Hierarchy,
        pose: &[Placement],
        to_body: DQuat,
    ) -> Self {
        let asset = subject.survey.asset;
        let local = |node: NodeId| match tree.parent(node) {
            None => Placement { rotation: to_body * pose[node].rotation, ..subject.survey.rest[node] },
            Some(parent) => {
                let (posed, rest) = (pose[parent].relative(&pose[node]), asset.nodes[node].rest.placement());
                let keeps_offset =
                    hierarchy.parent(node) == Some(parent) && !hierarchy.contains(node, subject.hips);
                if keeps_offset {
                    Placement { rotation: posed.rotation, ..rest }
                } else {
                    Placement {
                        scale: subject.survey.rest[parent].relative(&subject.survey.rest[node]).scale,
                        ..posed
                    }
                }
            }
        };
        Self { tree, world: tree.compose(asset.node_ids().map(local).collect()) }
    }

    pub fn at(&self, node: NodeId) -> DVec3 {
        self.world[node].position
    }

    /// Turns a node and all that it carries about the node.
    pub fn turn(&mut self, node: NodeId, turn: DQuat) {
        let pivot = self.at(node);
        for &carried in self.tree.subtree(node) {
            let placement = &mut self.world[carried];
            placement.position = pivot + turn * (placement.position - pivot);
            placement.rotation = (turn * placement.rotation).normalize();
        }
    }
}
