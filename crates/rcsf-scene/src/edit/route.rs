//! How a node's new local transform follows from the old ones, at any time of any clip.

use glam::{DAffine3, DQuat, DVec4};

use super::{Edit, ROUNDING, relative};
use crate::{Hierarchy, NodeId, Transform};

/// A run of the old hierarchy, and the fixed step from its last node to a new one.
#[derive(Debug)]
struct Path {
    nodes: Vec<NodeId>,
    offset: DAffine3,
}

impl Path {
    fn at(&self, local: &impl Fn(NodeId) -> DAffine3) -> DAffine3 {
        self.nodes.iter().rev().fold(self.offset, |below, &node| local(node) * below)
    }
}

/// A new node, as seen from a node that is above everything that it and its parent depend on.
#[derive(Debug)]
struct End {
    /// Goes before the paths: the world's move if they start at the top.
    start: DAffine3,
    own: Path,
    turns: Vec<(Path, f64)>,
}

impl End {
    fn at(&self, local: &impl Fn(NodeId) -> DAffine3) -> DAffine3 {
        let own = self.own.at(local);
        if self.turns.is_empty() {
            return self.start * own;
        }
        let own = Transform::from_affine(&own);
        let near = DVec4::from(own.rotation);
        let turns = self.turns.iter().map(|(path, weight)| {
            let turn = DVec4::from(Transform::from_affine(&path.at(local)).rotation);
            turn * weight.copysign(turn.dot(near))
        });
        let rotation = turns.sum::<DVec4>().try_normalize().map_or(own.rotation, DQuat::from_vec4);
        self.start * Transform { rotation, ..own }.to_affine()
    }
}

/// The way from a node's new parent to the node, through the old hierarchy.
#[derive(Debug)]
pub(super) struct Route([End; 2]);

impl Route {
    /// The old nodes whose local transforms it reads. A node may come twice.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        let paths = self.0.iter().flat_map(|end| end.turns.iter().map(|turn| &turn.0).chain([&end.own]));
        paths.flat_map(|path| &path.nodes).copied()
    }

    /// Whether it is only one old node's local transform between two fixed ones, which turn but do not move it.
    /// Keys then carry over one for one.
    pub fn is_direct(&self) -> bool {
        let [parent, node] = &self.0;
        let is_one_step = parent.own.nodes.is_empty() && node.own.nodes.len() == 1;
        is_one_step
            && parent.turns.is_empty()
            && node.turns.is_empty()
            && node.own.offset.translation.length() < ROUNDING
    }

    pub fn local(&self, old_local: &impl Fn(NodeId) -> DAffine3) -> DAffine3 {
        let [parent, node] = &self.0;
        relative(&parent.at(old_local), &node.at(old_local))
    }
}

/// For each node, its route. `None` if it is retired, or if its rest and its keys stay as they are.
pub(super) fn routes(edit: &Edit, before: &Hierarchy, rests: &[Transform]) -> Vec<Option<Route>> {
    let is_as_it_was = |node: Option<NodeId>| match node.map(|node| &edit.plans[node]) {
        Some(plan) => {
            !plan.is_still
                && plan.turns_with.is_empty()
                && plan.offset().abs_diff_eq(DAffine3::IDENTITY, ROUNDING)
        }
        None => edit.world.to_affine().abs_diff_eq(DAffine3::IDENTITY, ROUNDING),
    };
    let route = |node: NodeId| {
        let plan = &edit.plans[node];
        let is_untouched = plan.parent == before.parent(node)
            && is_as_it_was(Some(node))
            && is_as_it_was(plan.parent)
            && rests[node] == edit.asset.nodes[node].rest;
        (plan.retired.is_none() && !is_untouched).then(|| route(edit, before, [plan.parent, Some(node)]))
    };
    edit.asset.node_ids().map(route).collect()
}

fn route(edit: &Edit, before: &Hierarchy, ends: [Option<NodeId>; 2]) -> Route {
    let moving = ends.map(|end| end.filter(|&node| !edit.plans[node].is_still));
    let top = moving[0].zip(moving[1]).and_then(|(parent, node)| {
        let turning =
            [parent, node].into_iter().flat_map(|end| &edit.plans[end].turns_with).map(|turn| turn.0);
        turning.chain([parent]).try_fold(node, |a, b| before.common_ancestor(a, b))
    });
    let end = |index: usize| {
        let frame = ends[index].map_or(DAffine3::IDENTITY, |node| edit.frame(node));
        let Some(node) = moving[index] else {
            return End {
                start: frame,
                own: Path { nodes: Vec::new(), offset: DAffine3::IDENTITY },
                turns: Vec::new(),
            };
        };
        let path = |to: NodeId, offset: DAffine3| {
            let mut nodes: Vec<NodeId> = before.lineage(to).take_while(|&step| Some(step) != top).collect();
            nodes.reverse();
            Path { nodes, offset }
        };
        let turn = |&(other, weight): &(NodeId, f64)| {
            (path(other, relative(&edit.plans[other].posed, &frame)), weight)
        };
        End {
            start: if top.is_some() { DAffine3::IDENTITY } else { edit.world.to_affine() },
            own: path(node, edit.plans[node].offset()),
            turns: edit.plans[node].turns_with.iter().map(turn).collect(),
        }
    };
    Route([end(0), end(1)])
}
