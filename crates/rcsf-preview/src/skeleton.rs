//! Which nodes a stick figure shows, and which of them are joined.

use glam::DAffine3;
use rcsf_scene::{Asset, Hierarchy, NodeId, NodeKind};

use crate::bounds::Bounds;

/// Points nearer than this share of the skeleton's size are in one place.
pub(crate) const SAME_PLACE: f64 = 0.002;
/// A joint above the body in the hierarchy is a mere root if it is this share of the size away from it.
const ROOT_DISTANCE: f64 = 0.15;

pub(crate) struct Skeleton {
    /// Each joint after its parent, with that parent. Nodes that are not joints are passed over.
    pub joints: Vec<(NodeId, Option<NodeId>)>,
}

impl Skeleton {
    /// The joints among the `shown` nodes, which come parents first, or all of those if none is a joint.
    /// `poses` are the world matrices at rest and at the clip's start.
    pub fn new(
        asset: &Asset,
        hierarchy: &Hierarchy,
        shown: &[NodeId],
        hips: Option<NodeId>,
        poses: [&[DAffine3]; 2],
    ) -> Self {
        let mut is_joint = asset.joint_flags();
        let any_flagged = shown.iter().any(|&node| is_joint[node]);
        let mut parents = vec![None; asset.nodes.len()];
        let mut joints = Vec::new();
        for &node in shown {
            is_joint[node] |= !any_flagged || asset.nodes[node].kind == NodeKind::EndSite;
            parents[node] = hierarchy
                .parent(node)
                .and_then(|parent| if is_joint[parent] { Some(parent) } else { parents[parent] });
            if is_joint[node] {
                joints.push((node, parents[node]));
            }
        }
        let mut skeleton = Self { joints };
        skeleton.drop_roots(hierarchy, hips, poses);
        skeleton
    }

    /// The longest side of the box around the joints.
    pub fn size(&self, world: &[DAffine3]) -> f64 {
        self.joints.iter().map(|&(joint, _)| world[joint].translation).collect::<Bounds>().size()
    }

    /// Leaves out each root that stays behind on the floor, whose bone would be a leash on the body,
    /// and the IK targets that hang from a second root in the same place.
    fn drop_roots(&mut self, hierarchy: &Hierarchy, hips: Option<NodeId>, poses: [&[DAffine3]; 2]) {
        #[derive(Clone, Copy, PartialEq)]
        enum Role {
            Body,
            Root,
            Target,
        }
        let sizes = poses.map(|world| self.size(world));
        let apart = |a: NodeId, b: NodeId, share: f64| {
            let distance = |world: &[DAffine3]| world[a].translation.distance(world[b].translation);
            poses.iter().zip(sizes).any(|(world, size)| distance(world) > share * size)
        };
        let on_floor = |node: NodeId| poses[1][node].translation.y.abs() <= SAME_PLACE * sizes[1];

        let forks = self.main_forks(poses[0].len());
        let mut roles = vec![Role::Body; poses[0].len()];
        for &(joint, parent) in &self.joints {
            let hips = hips.filter(|&hips| hierarchy.contains(joint, hips));
            let body = hips.or(forks[joint].filter(|_| on_floor(joint)));
            let leads_body = |root: NodeId| {
                hips.is_some() || forks[root].is_some_and(|fork| hierarchy.contains(joint, fork))
            };
            roles[joint] = match parent.map(|parent| (parent, roles[parent])) {
                Some((_, role @ (Role::Body | Role::Target))) => role,
                Some((root, _)) if !apart(root, joint, SAME_PLACE) && !leads_body(root) => Role::Target,
                _ if body.is_some_and(|body| apart(joint, body, ROOT_DISTANCE)) => Role::Root,
                _ => Role::Body,
            };
        }
        self.joints.retain(|&(joint, _)| roles[joint] == Role::Body);
        for (_, parent) in &mut self.joints {
            parent.take_if(|parent| roles[*parent] != Role::Body);
        }
    }

    /// For each joint with a child that holds most of its subtree, the first fork down that way.
    fn main_forks(&self, node_count: usize) -> Vec<Option<NodeId>> {
        let (mut weights, mut child_counts) = (vec![1_usize; node_count], vec![0_usize; node_count]);
        for &(joint, parent) in self.joints.iter().rev() {
            if let Some(parent) = parent {
                weights[parent] += weights[joint];
                child_counts[parent] += 1;
            }
        }
        let mut forks = vec![None; node_count];
        for &(joint, parent) in self.joints.iter().rev() {
            if let Some(parent) = parent.filter(|&parent| 2 * weights[joint] > weights[parent]) {
                forks[parent] = if child_counts[joint] > 1 { Some(joint) } else { forks[joint] };
            }
        }
        forks
    }
}
