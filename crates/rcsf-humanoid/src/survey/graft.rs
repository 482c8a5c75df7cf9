//! Joins parts that hang from a control or the root to the bone that they continue.
//!
//! Rigs made for IK hang the feet from the root, and a Rigify export hangs limbs and face bones there.

use std::collections::BTreeMap;

use glam::DVec3;
use rcsf_scene::{Hierarchy, NodeId};
use rcsf_skeleton::{Joint, Part, Side};

use super::Survey;
use crate::geometry::{best_by, distance_to_segment};

/// With more loose parts than this the file is a scene, not one rig, and comparing them all would be slow.
const MOST_PARTS: usize = 1024;
/// Joints of one part that are considered as the place to join another.
const MOST_ANCHORS: usize = 256;
/// The longest parts are each tried as the trunk, which the others are joined to.
const TRUNKS_TRIED: usize = 6;
/// The share of the distance to a bone's far end that counts, since that is where a limb goes on.
const FAR_END: f64 = 0.25;
/// What a gap counts for when the names say that the two belong together, and when the bone is an accessory's.
const NAMED_GAP: [f64; 2] = [0.2, 3.0];

/// A distance, and the bone that it is to.
type Gap = (f64, NodeId);

impl Survey<'_> {
    /// The bone tree with each loose part hung from the nearest bone of the rest, if there is any such part.
    pub fn joined_by_place(&self) -> Option<Hierarchy> {
        let tree = &self.tree;
        let is_body = |node: NodeId| {
            if self.has_flesh { self.flesh[node].deforms } else { self.name(node).is_anatomical() }
        };
        let mut tops: Vec<NodeId> = Vec::new();
        for &node in tree.order() {
            if is_body(node) && !tops.last().is_some_and(|&top| tree.contains(top, node)) {
                tops.push(node);
            }
        }
        if !(2..=MOST_PARTS).contains(&tops.len()) {
            return None;
        }
        let bones = |&top: &NodeId| -> Vec<(NodeId, DVec3)> {
            let own = tree.subtree(top).iter().copied().filter(|&node| is_body(node));
            own.take(MOST_ANCHORS).map(|bone| (bone, self.bone_end(bone))).collect()
        };
        let parts: Vec<_> = tops.iter().map(bones).collect();
        let nearest = |top: NodeId, part: &Vec<(NodeId, DVec3)>| {
            best_by(part.iter().map(|&(bone, end)| (self.gap(top, bone, end), bone)), |gap| -gap.0)
        };
        let gaps: Vec<Vec<_>> =
            tops.iter().map(|&top| parts.iter().map(|part| nearest(top, part)).collect()).collect();

        let mut longest: Vec<usize> = (0..tops.len()).collect();
        longest.sort_by(|&a, &b| self.reach(tops[b]).total_cmp(&self.reach(tops[a])));
        let (_, anchors) =
            best_by(longest.into_iter().take(TRUNKS_TRIED).map(|trunk| join(&gaps, trunk)), |joined| {
                -joined.0
            })?;
        self.rehung(anchors.into_iter().map(|(part, anchor)| (tops[part], anchor)))
    }

    /// The bone tree with each joint that is known by a pin or a known rig's name, and hangs from no other
    /// such joint, hung where RCSF has it. `None` if there is no such joint.
    pub fn joined_by_role(&self) -> Option<Hierarchy> {
        let role = |node: NodeId| self.pins[node].or(self.name(node).listed);
        let nodes: BTreeMap<Joint, NodeId> =
            self.asset.node_ids().rev().filter_map(|node| Some((role(node)?, node))).collect();
        let loose = nodes
            .iter()
            .filter(|&(_, &node)| self.tree.lineage(node).skip(1).all(|above| role(above).is_none()));
        let loose = loose.filter(|&(_, &node)| self.tree.parent(node).is_some());
        let anchor =
            |joint: &Joint| nodes.get(&joint.parent_among(|other| nodes.contains_key(&other))?).copied();
        let moves: Vec<_> = loose.filter_map(|(joint, &node)| Some((node, anchor(joint)?))).collect();
        self.rehung(moves.iter().copied()).filter(|_| !moves.is_empty())
    }

    fn rehung(&self, moves: impl Iterator<Item = (NodeId, NodeId)>) -> Option<Hierarchy> {
        let mut parents: Vec<_> = self.asset.node_ids().map(|node| self.tree.parent(node)).collect();
        moves.for_each(|(node, anchor)| parents[node] = Some(anchor));
        Hierarchy::from_parents(parents).ok()
    }

    /// How far the top of a part is from a bone that ends at `end`.
    fn gap(&self, top: NodeId, bone: NodeId, end: DVec3) -> f64 {
        let (point, names) = (self.position(top), [top, bone].map(|node| self.name(node)));
        let [own, other] = names.map(|name| name.parts().first().copied());
        let follows = |part: Part| {
            part.side().is_some()
                && own.and_then(Part::parent).map(|parent| parent.on(Side::Left)) == Some(part)
        };
        let weight = match other {
            Some(part) if follows(part) && names[0].side() == names[1].side() => NAMED_GAP[0],
            _ if names[1].is_auxiliary() => NAMED_GAP[1],
            _ => 1.0,
        };
        weight * (distance_to_segment(point, self.position(bone), end) + FAR_END * point.distance(end))
    }

    /// Where a bone ends: at its longest child, else at the tip of its flesh, else as its parent's bone would.
    fn bone_end(&self, bone: NodeId) -> DVec3 {
        let shape = self.shape();
        let repeated = || {
            let parent = self.tree.parent(bone).filter(|&parent| self.name(parent).is_anatomical())?;
            Some(shape[parent].local_point(shape[bone].position))
        };
        match self.longest_child(bone) {
            Some(child) => self.position(child),
            None => shape[bone].point(self.flesh[bone].tip().or_else(repeated).unwrap_or_default()),
        }
    }
}

/// Grows a tree of parts from `trunk`, nearest part first. Returns the summed gaps, and each part's anchor.
fn join(gaps: &[Vec<Option<Gap>>], trunk: usize) -> (f64, Vec<(usize, NodeId)>) {
    let mut loose: Vec<_> =
        (0..gaps.len()).filter(|&part| part != trunk).filter_map(|p| Some((p, gaps[p][trunk]?))).collect();
    let (mut total, mut anchors) = (0.0, Vec::new());
    while let Some(next) = best_by(0..loose.len(), |&place| -loose[place].1.0) {
        let (joined, (gap, anchor)) = loose.remove(next);
        total += gap;
        anchors.push((joined, anchor));
        for (part, best) in &mut loose {
            *best = gaps[*part][joined].filter(|closer| closer.0 < best.0).unwrap_or(*best);
        }
    }
    (total, anchors)
}
