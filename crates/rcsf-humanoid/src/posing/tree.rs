//! The hierarchy as a body is built, where a file hangs its parts in another way.

use rcsf_scene::{Hierarchy, NodeId, Result};
use rcsf_skeleton::Part;

use super::{LimbNodes, Subject};
use crate::geometry::best_by;
use crate::search::SAME_PLACE;

/// Each node's parent. A node that moves to another parent will be carried by that one in a retargeted clip.
struct Parents<'a> {
    subject: &'a Subject<'a>,
    of: Vec<Option<NodeId>>,
}

/// The tree, and each joint of a second skeleton with the joint that it stands on.
pub(super) fn body_tree(
    subject: &Subject<'_>,
    hierarchy: &Hierarchy,
) -> Result<(Hierarchy, Vec<(NodeId, NodeId)>)> {
    let survey = subject.survey;
    let joined = |node: NodeId| survey.tree.parent(node).filter(|&bone| !hierarchy.contains(bone, node));
    let mut parents = Parents {
        subject,
        of: survey.asset.node_ids().map(|node| joined(node).or(hierarchy.parent(node))).collect(),
    };
    parents.face_on_head(survey.asset.node_ids().filter(|&node| joined(node).is_some()));
    parents.limbs_on_trunk();
    let doubles = parents.doubles(hierarchy);
    doubles.iter().for_each(|&(node, original)| parents.of[node] = Some(original));
    Ok((Hierarchy::from_parents(parents.of)?, doubles))
}

impl Parents<'_> {
    fn is(&self, node: NodeId, parts: &[Part]) -> bool {
        self.subject.found.roles[node].is_some_and(|joint| parts.contains(&joint.part()))
    }

    /// Loose bones of the jaw lie nearer the neck than the head, but turn with the head.
    fn face_on_head(&mut self, loose: impl Iterator<Item = NodeId>) {
        let (tree, head) = (&self.subject.survey.tree, self.subject.found.node(Part::Head));
        for node in loose {
            let carries_a_joint =
                || tree.subtree(node).iter().any(|&below| self.subject.found.roles[below].is_some());
            if head.is_some()
                && self.of[node].is_some_and(|anchor| self.is(anchor, &[Part::Neck]))
                && !carries_a_joint()
            {
                self.of[node] = head;
            }
        }
    }

    /// A Biped hangs its clavicles from the neck and its thighs from the spine, and a map may name a loose foot.
    fn limbs_on_trunk(&mut self) {
        let tree = &self.subject.survey.tree;
        let too_high: [&[Part]; 2] = [&[Part::Neck], &[Part::Spine, Part::Chest]];
        for (limbs, too_high) in self.subject.limbs.iter().zip(too_high) {
            for limb in limbs {
                if !tree.contains(limb.joints[1], limb.end.0) {
                    self.of[limb.end.0] = Some(limb.joints[1]);
                }
                let lineage: Vec<NodeId> = tree.lineage(limb.joints[0]).collect();
                let first = lineage.iter().position(|&node| self.is(node, too_high));
                let last = lineage.iter().rposition(|&node| self.is(node, too_high));
                if let Some((first, below)) = first.zip(last.and_then(|last| tree.parent(lineage[last]))) {
                    self.of[lineage[first - 1]] = Some(below);
                }
            }
        }
    }

    /// Clothes often come on a copy of the skeleton, which stands in the same place.
    fn doubles(&self, hierarchy: &Hierarchy) -> Vec<(NodeId, NodeId)> {
        let (survey, found, hips) = (self.subject.survey, self.subject.found, self.subject.hips);
        let is_apart = |node: NodeId| !hierarchy.contains(hips, node) && !hierarchy.contains(node, hips);
        let is_spare = |&node: &NodeId| {
            survey.flagged[node]
                && found.roles[node].is_none()
                && is_apart(node)
                && survey.carried(node) > 0.0
        };
        let original = |node: NodeId| {
            let gap = |other: &NodeId| survey.rest[*other].position.distance(survey.rest[node].position);
            let originals = found
                .joints
                .values()
                .map(|joint| joint.node)
                .filter(|&other| !survey.tree.contains(node, other));
            best_by(originals, |other| -gap(other))
                .filter(|other| gap(other) < SAME_PLACE * self.subject.leg_length())
        };
        let doubles: Vec<(NodeId, NodeId)> = survey
            .asset
            .node_ids()
            .filter(is_spare)
            .filter_map(|node| Some((node, original(node)?)))
            .collect();
        // A helper or two may sit on a joint, but only a copy has one on both arms or both legs.
        let is_doubled =
            |limb: &LimbNodes| doubles.iter().any(|&(_, original)| limb.joints.contains(&original));
        if self.subject.limbs.iter().any(|pair| pair.iter().all(is_doubled)) { doubles } else { Vec::new() }
    }
}
