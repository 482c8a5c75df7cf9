//! The nodes around skins, as glTF wants them, and the findings on skins that lack weights.

use std::collections::BTreeSet;

use rcsf_scene::{Asset, Code, Hierarchy, Node, NodeId, Report, Result, Transform};

use crate::geometry::inverse;
use crate::job::Note;

pub(crate) const NO_WEIGHTS: Note = Note(
    Code::warning("skin-without-weights"),
    "these meshes have a skin with no weights, so no bone moves them",
);
pub(crate) const LOOSE: Note = Note(
    Code::warning("vertices-unweighted"),
    "vertices with no skin weight follow their mesh's node, not the skeleton, in",
);
const ROOT_ADDED: Code = Code::changed("skeleton-root-added");

/// glTF wants the joints of a skin in one tree. Where they are not, their trees go under a new node.
pub(crate) fn give_common_root(asset: &mut Asset, report: &mut Report) -> Result<()> {
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let mut top_of = vec![NodeId(0); asset.nodes.len()];
    for &node in hierarchy.order() {
        top_of[node] = hierarchy.parent(node).map_or(node, |parent| top_of[parent]);
    }
    let tops = asset.skins.iter().map(|skin| skin.joints.iter().map(|&joint| top_of[joint]).collect());
    let apart: BTreeSet<NodeId> = tops.filter(|tops: &BTreeSet<_>| tops.len() > 1).flatten().collect();
    if !apart.is_empty() {
        let children = apart.into_iter().collect();
        asset.add_node(Node { name: "Skeleton".into(), children, ..Node::default() }, None);
        report
            .add(ROOT_ADDED, "a skin's joints had no common parent, so a node named Skeleton now holds them");
    }
    Ok(())
}

/// Skinned vertices are in world space, so their node goes to the origin. Skinning ignores it, but viewers
/// use it for bounds.
pub(crate) fn straighten_skinned_nodes(asset: &mut Asset) -> Result<()> {
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let world = hierarchy.world(&asset.rest_pose().locals);
    for (id, node) in asset.node_ids().zip(&mut asset.nodes).filter(|(_, node)| node.skin.is_some()) {
        let undo_parent = hierarchy.parent(id).and_then(|parent| inverse(world[parent]));
        node.rest = undo_parent.as_ref().map(Transform::from_affine).unwrap_or_default();
    }
    Ok(())
}
