//! The hierarchy as a body is built, where a file hangs its parts in another way.

use std::collections::HashMap;

use rcsf_scene::{Hierarchy, NodeId, Result};
use rcsf_skeleton::Part;

use super::Subject;
use crate::search::SAME_PLACE;

/// Each node's parent. A node that moves to another parent will be carried by that one in a retargeted clip.
struct Parents<'a> {
    subject: &'a Subject<'a>,
    of: Vec<Option<NodeId>>,
}

pub(super) fn body_tree(subject: &Subject<'_>, hierarchy: &Hierarchy) -> Result<Hierarchy> {
    let survey = subject.survey;
    let joined = |node: NodeId| survey.tree.parent(node).filter(|&bone| !hierarchy.contains(bone, node));
    let mut parents = Parents {
        subject,
        of: survey.asset.node_ids().map(|node| joined(node).or(hierarchy.parent(node))).collect(),
    };
    parents.face_on_head(survey.asset.node_ids().filter(|&node| joined(node).is_some()));
    parents.limbs_on_trunk();
    parents.doubles_on_originals();
    Hierarchy::from_parents(parents.of)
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

    /// Clothes often come on a copy of the skeleton, in the same place and with the same names.
    fn doubles_on_originals(&mut self) {
        let (survey, found) = (self.subject.survey, self.subject.found);
        let name = |node: NodeId| survey.asset.nodes[node].name.as_str();
        let own: HashMap<&str, NodeId> =
            found.joints.values().map(|joint| (name(joint.node), joint.node)).collect();
        let reach = SAME_PLACE * self.subject.leg_length();
        let is_spare =
            |&node: &NodeId| survey.flagged[node] && found.roles[node].is_none() && !name(node).is_empty();
        for node in survey.asset.node_ids().filter(is_spare) {
            let coincides = |&&original: &&NodeId| {
                survey.tree.common_ancestor(original, node).is_none_or(|top| top != node && top != original)
                    && survey.rest[original].position.distance(survey.rest[node].position) < reach
            };
            own.get(name(node)).filter(coincides).inspect(|&&original| self.of[node] = Some(original));
        }
    }
}
