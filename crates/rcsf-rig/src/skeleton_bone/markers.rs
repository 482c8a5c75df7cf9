//! Finds the `_end` leaves that say nothing but how long their parents are.

use std::collections::HashSet;

use rcsf_humanoid::{is_number, tokens};
use rcsf_scene::{Asset, Hierarchy, Node, NodeId, NodeKind};

use super::layout::Layout;
use super::lengths::tolerance;
use super::motion::Motion;

/// A marker may leave +Y by this share of its distance, which is a tenth of a millimetre on a fingertip's bone.
const OFF_AXIS: f64 = 3e-3;

/// The markers that a length can replace with nothing lost, children first, and at most one for each bone.
pub(super) fn find(asset: &Asset, hierarchy: &Hierarchy, layout: &Layout, motion: &Motion) -> Vec<NodeId> {
    let is_weighted = asset.weighted_flags();
    let needed: HashSet<NodeId> = (asset.node_ids().filter(|&node| is_weighted[node]))
        .chain(asset.avatar.iter().flat_map(|avatar| avatar.needed_nodes()))
        .chain(asset.declared_map.iter().flat_map(|map| &map.joints).map(|joint| joint.1))
        .collect();

    let (mut markers, mut marker_of) = (Vec::new(), vec![None; asset.nodes.len()]);
    for &id in hierarchy.order().iter().rev() {
        let Some(parent) = hierarchy.parent(id).filter(|&parent| layout.is_bone(parent)) else { continue };
        let (node, tail) = (&asset.nodes[id], asset.nodes[id].rest.translation);
        // Each trip through Blender adds a marker to the last one's.
        let is_leaf = node.children.iter().all(|&child| marker_of[id] == Some(child));
        let is_bare = !node.shows_something()
            && node.extra.is_empty()
            && node.bone.as_ref().is_none_or(|bone| bone.extra.is_empty());
        let is_on_axis = tail.y > 0.0 && tail.with_y(0.0).length() <= OFF_AXIS * tail.y;
        let stated = asset.nodes[parent].bone.as_ref().and_then(|bone| bone.length);
        let agrees = stated.is_none_or(|length| (length - tail.y).abs() <= tolerance(length));
        let is_idle = !motion.changes[id] && !needed.contains(&id);
        if is_leaf
            && is_bare
            && is_on_axis
            && agrees
            && is_idle
            && marker_of[parent].is_none()
            && is_end(node)
        {
            marker_of[parent] = Some(id);
            markers.push(id);
        }
    }
    markers
}

/// Whether the file calls it an end: `Head_end`, `HeadTop_End`, or with Sketchfab's number, `Head_end_012`.
pub(super) fn is_end(node: &Node) -> bool {
    node.kind == NodeKind::EndSite
        || tokens(&node.name).iter().rfind(|token| !is_number(token)).is_some_and(|token| token == "end")
}
