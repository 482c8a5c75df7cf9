//! What a close-up frames, and what it lets fade.

use glam::DAffine3;
use rcsf_scene::{Hierarchy, NodeId};

/// An ancestor within this share of the skeleton's size is an exporter's copy of the focus, not the joint above.
const SHORTEST_LIMB: f64 = 0.01;

/// The rest of the body is drawn faintly behind the limb, so that it cannot hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Main,
    Context,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CloseUp {
    /// The top of what is kept in view.
    pub focus: NodeId,
    /// The top of what is drawn in full. A wrist can be judged only with its forearm.
    pub limb: NodeId,
}

impl CloseUp {
    pub fn new(focus: NodeId, hierarchy: &Hierarchy, world: &[DAffine3], skeleton_size: f64) -> Self {
        let distance = |node: NodeId| world[node].translation.distance(world[focus].translation);
        let limb = hierarchy.lineage(focus).find(|&node| distance(node) > SHORTEST_LIMB * skeleton_size);
        Self { focus, limb: limb.unwrap_or(focus) }
    }
}
