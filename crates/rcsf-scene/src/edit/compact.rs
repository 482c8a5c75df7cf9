//! Removes what edits have retired. This is the one step that changes ids.

use glam::DAffine3;

use super::Moved;
use crate::{Asset, NodeId, NodeKind, Placement, SkinId, Target};

/// For each item, its index once those that are not kept are gone.
fn renumber(kept: impl Iterator<Item = bool>) -> Vec<Option<usize>> {
    let mut numbers = 0..;
    kept.map(|kept| kept.then(|| numbers.next()).flatten()).collect()
}

impl Asset {
    /// Removes retired nodes and emptied skins, and returns each node's new id. Unread JSON is not renumbered,
    /// so the caller must know that it holds no index of either.
    pub fn drop_retired(&mut self) -> Vec<Option<NodeId>> {
        let nodes = renumber(self.nodes.iter().map(|node| node.kind != NodeKind::Retired));
        let nodes: Vec<Option<NodeId>> = nodes.into_iter().map(|index| index.map(NodeId)).collect();
        let skins = renumber(self.skins.iter().map(|skin| !skin.joints.is_empty()));
        self.nodes.retain(|node| node.kind != NodeKind::Retired);
        self.skins.retain(|skin| !skin.joints.is_empty());
        self.nodes.iter_mut().for_each(|node| node.skin = node.skin.and_then(|skin| skins[skin]).map(SkinId));

        let targets = self.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter_map(|track| {
            match &mut track.target {
                Target::Translation(node)
                | Target::Rotation(node)
                | Target::Scale(node)
                | Target::MorphWeights(node) => Some(node),
                Target::Expression(_) | Target::Gaze | Target::Other { .. } => None,
            }
        });
        let references = (self.nodes.iter_mut().flat_map(|node| &mut node.children))
            .chain(self.scenes.iter_mut().flat_map(|scene| &mut scene.roots))
            .chain(self.skins.iter_mut().flat_map(|skin| skin.joints.iter_mut().chain(&mut skin.skeleton)))
            .chain(self.declared_map.iter_mut().flat_map(|map| &mut map.joints).map(|pair| &mut pair.1))
            .chain(targets);
        references.for_each(|node| *node = nodes[*node].unwrap_or(*node));
        let moves: Vec<Moved> = nodes.iter().map(|&to| Moved { to, change: DAffine3::IDENTITY }).collect();
        self.avatar.iter_mut().for_each(|avatar| avatar.follow(&moves, Placement::IDENTITY));
        nodes
    }
}
