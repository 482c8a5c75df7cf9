//! Spring bones: chains of joints that an application swings, and what they bounce off.

use glam::DVec3;

use super::Anchor;
use crate::{Hierarchy, NodeId};

/// One chain, in which each joint descends from the one before.
#[derive(Clone, Debug, PartialEq)]
pub struct Spring {
    /// May be empty.
    pub name: String,
    /// The joints that turn. There is at least one.
    pub joints: Vec<(NodeId, Swing)>,
    /// Where the last of them ends: at a node below it, or at a point in its own space.
    pub tail: Anchor,
    /// The node whose own movement sets off no swinging.
    pub space: Option<NodeId>,
    /// Indices into [`Avatar::collider_groups`](super::Avatar::collider_groups).
    pub collider_groups: Vec<usize>,
}

impl Spring {
    /// The joints that turn.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.joints.iter().map(|joint| joint.0)
    }

    /// Its tail's node, unless the tail is only a point of its last joint.
    pub fn tail_node(&self) -> Option<NodeId> {
        Some(self.tail.node).filter(|&node| self.nodes().next_back() != Some(node))
    }
}

/// How one joint swings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swing {
    /// The pull on its far end back to rest, in metres a second.
    pub stiffness: f64,
    /// The share of its speed that it loses in each step.
    pub drag: f64,
    /// The steady pull on its far end, in metres a second.
    pub gravity: f64,
    /// Which way that pulls, in the world.
    pub down: DVec3,
    /// The size of its far end against colliders, in metres.
    pub radius: f64,
}

/// A sphere or a capsule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    /// That of the sphere, or of a capsule's first end.
    pub centre: Anchor,
    /// The centre of a capsule's other end, in the same node's space.
    pub end: Option<DVec3>,
    /// In that node's space.
    pub radius: f64,
}

/// Colliders that springs refer to together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColliderGroup {
    /// May be empty.
    pub name: String,
    /// Indices into [`Avatar::colliders`](super::Avatar::colliders).
    pub colliders: Vec<usize>,
}

/// Splits a subtree into chains, each of which follows first children. The nodes are marked in `taken`, and the
/// walk stops at any that is marked already.
pub fn strands(hierarchy: &Hierarchy, top: NodeId, taken: &mut [bool]) -> Vec<Vec<NodeId>> {
    let (mut strands, mut starts) = (Vec::new(), std::collections::VecDeque::from([top]));
    while let Some(start) = starts.pop_front() {
        let (mut strand, mut next) = (Vec::new(), Some(start));
        while let Some(node) = next.filter(|&node| !std::mem::replace(&mut taken[node], true)) {
            strand.push(node);
            let mut children = hierarchy.children(node);
            next = children.next();
            starts.extend(children);
        }
        strands.extend((!strand.is_empty()).then_some(strand));
    }
    strands
}
