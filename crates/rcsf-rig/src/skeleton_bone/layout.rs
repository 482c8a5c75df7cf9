//! Which nodes are bones, and which skeleton each belongs to.

use std::collections::HashSet;

use rcsf_scene::{Asset, Hierarchy, NodeId, NodeKind, Target};

/// What stands above a skeleton's top bones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Root {
    /// A node that is no bone.
    Node(NodeId),
    /// Nothing yet: this bone has no parent.
    Above(NodeId),
    /// Nothing yet: a skin's joints lie in several trees, which need one root between them.
    Shared,
}

/// Skeletons in which every bone's parent is a bone or the root, and each skin's joints have one root.
pub(super) struct Layout {
    /// For each node, the root of its skeleton if it is a bone.
    roots: Vec<Option<Root>>,
    /// How many of the bones are such only because they lie between others.
    pub bridges: usize,
}

impl Layout {
    /// `body` holds the joints of a humanoid, for an Asset that does not say which nodes are bones.
    pub fn new(asset: &Asset, hierarchy: &Hierarchy, body: &[NodeId]) -> Self {
        let mut stated = asset.joint_flags();
        if !stated.contains(&true) {
            stated = guess(asset, hierarchy, body);
        }
        let chain_starts = chain_starts(asset, hierarchy, &stated);
        let mut roots: Vec<Option<Root>> = vec![None; stated.len()];
        for &node in hierarchy.order() {
            if stated[node] || chain_starts[node] <= hierarchy.depth(node) {
                roots[node] = Some(match hierarchy.parent(node) {
                    Some(parent) => roots[parent].unwrap_or(Root::Node(parent)),
                    None if chain_starts[node] == 0 => Root::Shared,
                    None => Root::Above(node),
                });
            }
        }
        // Beside skins, bones that are connected with none of them would form a skeleton that nothing names.
        let named: HashSet<Root> =
            asset.skins.iter().filter_map(|skin| roots[*skin.joints.first()?]).collect();
        if !named.is_empty() {
            let marked = asset.node_ids().filter(|&node| asset.nodes[node].bone.is_some());
            let wanted: HashSet<Root> = marked.filter_map(|node| roots[node]).chain(named).collect();
            roots.iter_mut().for_each(|root| *root = root.filter(|root| wanted.contains(root)));
        }
        let bridges = roots.iter().zip(stated).filter(|(root, stated)| root.is_some() && !stated).count();
        Self { roots, bridges }
    }

    pub fn root(&self, node: NodeId) -> Option<Root> {
        self.roots[node]
    }

    pub fn is_bone(&self, node: NodeId) -> bool {
        self.roots[node].is_some()
    }

    pub fn bones(&self) -> impl Iterator<Item = NodeId> + '_ {
        (0..self.roots.len()).map(NodeId).filter(|&node| self.is_bone(node))
    }
}

/// For each node, the least depth from which the way down to a bone at or below it must be all bones.
fn chain_starts(asset: &Asset, hierarchy: &Hierarchy, is_bone: &[bool]) -> Vec<usize> {
    let mut starts = vec![usize::MAX; is_bone.len()];
    for skin in &asset.skins {
        let Some(&first) = skin.joints.first() else { continue };
        let top = skin.joints.iter().try_fold(first, |top, &joint| hierarchy.common_ancestor(top, joint));
        let start = top.map_or(0, |top| hierarchy.depth(top) + 1);
        skin.joints.iter().for_each(|&joint| starts[joint] = starts[joint].min(start));
    }
    // A bone of no skin joins the nearest bone above it. A skin below a bone, as a whip's is, may keep its own root.
    let mut below_bone = vec![usize::MAX; is_bone.len()];
    for &node in hierarchy.order() {
        let Some(parent) = hierarchy.parent(node) else { continue };
        below_bone[node] = if is_bone[parent] { hierarchy.depth(node) } else { below_bone[parent] };
        if is_bone[node] && starts[node] == usize::MAX {
            starts[node] = below_bone[node];
        }
    }
    for &node in hierarchy.order().iter().rev() {
        hierarchy.parent(node).inspect(|&parent| starts[parent] = starts[parent].min(starts[node]));
    }
    starts
}

/// The bones of an Asset that names none: a body's joints, or else chains of nodes that clips turn, and the empty
/// nodes that hang from those.
fn guess(asset: &Asset, hierarchy: &Hierarchy, body: &[NodeId]) -> Vec<bool> {
    let mut is_bone = vec![false; asset.nodes.len()];
    body.iter().for_each(|&joint| is_bone[joint] = true);
    if body.is_empty() {
        let targets = asset.clips.iter().flat_map(|clip| &clip.tracks).map(|track| &track.target);
        let turned: HashSet<NodeId> = targets
            .filter_map(|target| target.node().filter(|&node| *target == Target::Rotation(node)))
            .collect();
        for &node in &turned {
            if let Some(parent) = hierarchy.parent(node).filter(|parent| turned.contains(parent)) {
                (is_bone[node], is_bone[parent]) = (true, true);
            }
        }
    }
    for &node in hierarchy.order() {
        let is_empty = !asset.nodes[node].shows_something() && asset.nodes[node].kind != NodeKind::Retired;
        is_bone[node] |= is_empty && hierarchy.parent(node).is_some_and(|parent| is_bone[parent]);
    }
    is_bone
}
