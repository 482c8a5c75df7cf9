//! Forward kinematics over just the nodes that matter, with no allocation.

use rcsf_scene::{Hierarchy, NodeId, Placement, Transform};

/// The world placements of some nodes and their ancestors.
#[derive(Clone, Debug)]
pub struct Kinematics {
    /// Each node and its parent, parents first.
    links: Vec<(NodeId, Option<NodeId>)>,
    /// What the top nodes hang from, which sets the space that `world` is in.
    pub base: Placement,
    /// For every node of the Asset. Only those that were asked for are kept up to date.
    pub world: Vec<Placement>,
}

impl Kinematics {
    pub fn new(hierarchy: &Hierarchy, base: Placement, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let needed = hierarchy.with_ancestors(nodes);
        let links = hierarchy
            .order()
            .iter()
            .filter(|&&node| needed[node])
            .map(|&node| (node, hierarchy.parent(node)));
        Self { links: links.collect(), base, world: vec![base; needed.len()] }
    }

    /// The nodes that it reads, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.links.iter().map(|&(node, _)| node)
    }

    /// Takes every node's local transform.
    pub fn update(&mut self, locals: &[Transform]) {
        for &(node, parent) in &self.links {
            self.world[node] =
                parent.map_or(self.base, |parent| self.world[parent]) * locals[node].placement();
        }
    }
}
