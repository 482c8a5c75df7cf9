//! Gives each skeleton a root, puts skinned meshes under it, and takes meshes, cameras and lights off bones.

use std::collections::HashMap;

use rcsf_scene::{Asset, Code, Edit, Hierarchy, Node, NodeId, NodeKind, Report};

use super::layout::{Layout, Root};

const RESTRUCTURED: Code = Code::changed("skeleton-restructured");

/// Plans the changes, and returns each skin's root. An empty skin has none.
pub(super) fn plan(
    edit: &mut Edit,
    hierarchy: &Hierarchy,
    layout: &Layout,
    report: &mut Report,
) -> Vec<Option<NodeId>> {
    let nodes = edit.asset().node_ids();
    let mut added = HashMap::new();
    let mut node_of = |root: Root, edit: &mut Edit| match root {
        Root::Node(node) => node,
        _ => *added.entry(root).or_insert_with(|| edit.add("Skeleton", NodeKind::Plain, None)),
    };
    let roots: Vec<Option<NodeId>> =
        nodes.clone().map(|node| layout.root(node).map(|root| node_of(root, edit))).collect();
    hierarchy.roots().for_each(|top| edit.reparent(top, roots[top]));
    let skin_roots: Vec<Option<NodeId>> =
        edit.asset().skins.iter().map(|skin| roots[*skin.joints.first()?]).collect();

    let (mut unloaded, mut moved) = (0, 0);
    for node in nodes {
        let asset = edit.asset();
        let root =
            asset.nodes[node].skin.filter(|_| asset.is_skinned(node)).and_then(|skin| skin_roots[skin]);
        let is_astray = root.is_some_and(|root| hierarchy.parent(node) != Some(root));
        let mut holder = node;
        if layout.is_bone(node) || (is_astray && !asset.nodes[node].children.is_empty()) {
            let role = if asset.nodes[node].mesh.is_some() { "mesh" } else { "attachment" };
            let Some(child) = edit.unload(node, &format!("{}_{role}", asset.node_label(node))) else {
                continue;
            };
            (holder, unloaded) = (child, unloaded + 1);
        }
        let Some(root) = root.filter(|&root| edit.parent(holder) != Some(root)) else { continue };
        edit.reparent(holder, Some(root));
        if !place_matters(edit.asset(), holder) {
            edit.reframe(holder, edit.frame(root));
            edit.hold_still(holder);
        }
        moved += 1;
    }

    let changes = [
        ("skeleton roots added", added.len()),
        ("nodes between bones marked as bones", layout.bridges),
        ("meshes, cameras and lights given nodes of their own", unloaded),
        ("skinned meshes moved under their skeleton's root", moved),
    ];
    let changes =
        changes.iter().filter(|change| change.1 > 0).map(|(what, count)| format!("{what} ({count})"));
    let changes = changes.collect::<Vec<_>>().join(", ");
    if !changes.is_empty() {
        report.add(RESTRUCTURED, format!("for KHR_skeleton_bone: {changes}"));
    }
    skin_roots
}

/// Whether a skinned mesh's node also shows something that its skin does not place.
fn place_matters(asset: &Asset, node: NodeId) -> bool {
    let Node { mesh, extra, .. } = &asset.nodes[node];
    let mut parts = mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives);
    parts.any(|part| part.vertices.influences.is_empty())
        || Node { extra: extra.clone(), ..Node::default() }.shows_something()
}
