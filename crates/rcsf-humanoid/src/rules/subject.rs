//! The rig that is judged.

use rcsf_scene::{Asset, Hierarchy, NodeId, NodeKind, Placement, Result};
use rcsf_skeleton::Joint;

use super::violation::quoted;
use crate::Humanoid;

/// An Asset, and the humanoid in it if one was found.
pub struct Subject<'a> {
    pub(super) asset: &'a Asset,
    pub(super) body: Option<&'a Humanoid>,
    pub(super) hierarchy: Hierarchy,
    /// Each node's world placement at rest.
    pub(super) rest: Vec<Placement>,
    /// Whether each node is a bone or a joint of a skin.
    pub(super) flagged: Vec<bool>,
}

/// The nodes that may be one skeleton's joints.
pub(super) struct Members {
    /// Those within the skeleton first, and among them joints before plain nodes.
    pub nodes: Vec<NodeId>,
    /// The skeleton's highest joint, if its hips are known.
    top: Option<NodeId>,
}

impl<'a> Subject<'a> {
    /// Fails only if the nodes are not a forest.
    pub fn new(asset: &'a Asset, body: Option<&'a Humanoid>) -> Result<Self> {
        let hierarchy = Hierarchy::new(&asset.nodes)?;
        let rest = hierarchy.compose(asset.nodes.iter().map(|node| node.rest.placement()).collect());
        Ok(Self { asset, body, hierarchy, rest, flagged: asset.joint_flags() })
    }

    pub(super) fn name(&self, node: NodeId) -> &'a str {
        &self.asset.nodes[node].name
    }

    /// A node's label in quotes.
    pub(super) fn quote(&self, node: NodeId) -> String {
        if self.name(node).is_empty() { self.asset.node_label(node) } else { quoted(self.name(node)) }
    }

    /// The same of a node that may be none, as a parent may.
    pub(super) fn quote_or(&self, node: Option<NodeId>, none: &str) -> String {
        node.map_or_else(|| none.to_owned(), |node| self.quote(node))
    }

    /// The joint that the node is by the body's shape.
    pub(super) fn identified(&self, node: NodeId) -> Option<Joint> {
        self.body?.role(node)
    }

    /// The nodes of the skeleton whose hips have this name. Those of a second such skeleton, as clothes have,
    /// are left out, and so is a mesh that only shares a joint's name.
    pub(super) fn members(&self, hips_name: &str) -> Members {
        let (hierarchy, nodes) = (&self.hierarchy, &self.asset.nodes);
        let is_member = |&node: &NodeId| {
            nodes[node].kind != NodeKind::Retired
                && (self.flagged[node] || nodes[node].mesh.is_none() || self.identified(node).is_some())
        };
        let mut members: Vec<NodeId> = hierarchy.order().iter().copied().filter(is_member).collect();
        let namesakes = || members.iter().copied().filter(|&node| self.name(node) == hips_name);
        let top_of = |hips: NodeId| {
            let joints = hierarchy.lineage(hips).skip(1).take_while(|&node| self.flagged[node]);
            joints.last().unwrap_or(hips)
        };
        let hips = self.body.map(Humanoid::hips).or_else(|| namesakes().next());
        let scope = Members { nodes: Vec::new(), top: hips.map(top_of) };

        let mut tops_another = vec![false; nodes.len()];
        for other in namesakes().filter(|_| !hips_name.is_empty()).map(top_of) {
            tops_another[other] =
                !scope.holds(self, other) && !hips.is_some_and(|hips| hierarchy.contains(other, hips));
        }
        let other_above = hierarchy.nearest_above(|node| tops_another[node]);
        members.retain(|&node| !tops_another[node] && other_above[node].is_none());
        members.sort_by_key(|&node| {
            (!scope.holds(self, node), self.identified(node).is_none(), !self.flagged[node])
        });
        Members { nodes: members, ..scope }
    }
}

impl Members {
    /// Whether a node is within the skeleton, and not only in the same file.
    pub fn holds(&self, subject: &Subject<'_>, node: NodeId) -> bool {
        self.top.is_none_or(|top| subject.hierarchy.contains(top, node))
    }

    /// The skeleton's joints. In a file that marks none, every node within it is one.
    pub fn joints<'a>(&'a self, subject: &'a Subject<'_>) -> impl Iterator<Item = NodeId> + 'a {
        let none_marked = !subject.flagged.contains(&true);
        let is_joint = move |node: NodeId| none_marked || subject.flagged[node];
        self.nodes.iter().copied().filter(move |&node| is_joint(node) && self.holds(subject, node))
    }
}
