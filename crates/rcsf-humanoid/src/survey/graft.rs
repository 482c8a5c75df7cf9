//! Joins limbs that hang from a control or the root to the bone that they continue.
//!
//! Rigs made for IK hang the feet from the root, and a Rigify export may hang every limb there.

use glam::DVec3;
use rcsf_scene::{Hierarchy, NodeId};

use super::Survey;
use crate::geometry::distance_to_segment;

/// With more loose parts than this the file is a scene, not one rig, and comparing them all would be slow.
const MOST_PARTS: usize = 64;
/// Joints of one part that are considered as the place to join another.
const MOST_ANCHORS: usize = 512;

impl Survey<'_> {
    /// The bone tree with each loose part hung from the nearest bone of the rest, if there is any such part.
    pub fn grafted_tree(&self) -> Option<Hierarchy> {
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
        let bones =
            |top: NodeId| tree.subtree(top).iter().copied().filter(|&node| is_body(node)).take(MOST_ANCHORS);
        let nearest = |top: NodeId, other: NodeId| {
            bones(other)
                .map(|bone| (self.gap(bone, self.position(top)), bone))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let gaps: Vec<Vec<_>> =
            tops.iter().map(|&top| tops.iter().map(|&other| nearest(top, other)).collect()).collect();
        let joinings = (0..tops.len()).map(|trunk| join(&gaps, trunk));
        let (_, anchors) = joinings.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let mut parents: Vec<_> = self.asset.node_ids().map(|node| tree.parent(node)).collect();
        for (part, anchor) in anchors {
            parents[tops[part]] = Some(anchor);
        }
        Hierarchy::from_parents(parents).ok()
    }

    /// How far a point is from a bone. Its far end is preferred, since that is where a limb goes on.
    fn gap(&self, bone: NodeId, point: DVec3) -> f64 {
        let (start, end) = (self.position(bone), self.bone_end(bone));
        distance_to_segment(point, start, end) + 0.25 * point.distance(end)
    }

    /// Where a bone ends: at its longest child, else at the tip of its flesh, else as its parent's bone would.
    fn bone_end(&self, bone: NodeId) -> DVec3 {
        let shape = self.shape();
        let repeated = || Some(shape[self.tree.parent(bone)?].local_point(shape[bone].position));
        match self.longest_child(bone) {
            Some(child) => self.position(child),
            None => shape[bone].point(self.flesh[bone].tip().or_else(repeated).unwrap_or_default()),
        }
    }
}

/// Grows a tree of parts from `trunk`, nearest part first. Returns the summed gaps, and each part's anchor.
fn join(gaps: &[Vec<Option<(f64, NodeId)>>], trunk: usize) -> (f64, Vec<(usize, NodeId)>) {
    let mut loose: Vec<_> =
        (0..gaps.len()).filter(|&part| part != trunk).filter_map(|p| Some((p, gaps[p][trunk]?))).collect();
    let (mut total, mut anchors) = (0.0, Vec::new());
    while let Some(next) = (0..loose.len()).min_by(|&a, &b| loose[a].1.0.total_cmp(&loose[b].1.0)) {
        let (joined, (gap, anchor)) = loose.remove(next);
        total += gap;
        anchors.push((joined, anchor));
        for (part, best) in &mut loose {
            *best = gaps[*part][joined].filter(|closer| closer.0 < best.0).unwrap_or(*best);
        }
    }
    (total, anchors)
}
