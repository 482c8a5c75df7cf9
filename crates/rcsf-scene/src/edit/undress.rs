//! An Asset with less on it: no morph targets, or no meshes at all.

use super::Edit;
use crate::mesh::Rewritten;
use crate::{Asset, Bone, Budget, Hierarchy, Node, NodeKind, Result, Target};

impl Asset {
    /// The same with each morph target at its mesh's resting weight for good, and with no tracks for them.
    pub fn without_morphs(&self) -> Self {
        let (mut plain, mut baked) = (self.clone(), Rewritten::default());
        for (index, mesh) in plain.meshes.iter_mut().enumerate().filter(|(_, mesh)| mesh.morph_count() > 0) {
            let weights = std::mem::take(&mut mesh.morph_weights);
            mesh.morph_names.clear();
            for primitive in &mut mesh.primitives {
                baked.replace(&mut primitive.vertices, index, |vertices| {
                    for (morph, &weight) in std::mem::take(&mut vertices.morphs).iter().zip(&weights) {
                        vertices
                            .positions
                            .iter_mut()
                            .zip(&morph.positions)
                            .for_each(|(point, delta)| *point += weight * delta);
                    }
                });
            }
        }
        plain.expressions.clear();
        plain.nodes.iter_mut().for_each(|node| node.morph_weights.clear());
        plain
            .clips
            .iter_mut()
            .for_each(|clip| clip.tracks.retain(|track| !matches!(track.target, Target::MorphWeights(_))));
        plain
    }

    /// The same with no meshes, materials or extensions, and none of the nodes and tracks that only served those.
    pub fn without_meshes(&self, budget: &Budget) -> Result<Self> {
        let (hierarchy, is_joint) = (Hierarchy::new(&self.nodes)?, self.joint_flags());
        let mut bare = Self {
            nodes: self.nodes.clone(),
            scenes: self.scenes.clone(),
            default_scene: self.default_scene,
            clips: self.clips.clone(),
            space: self.space,
            extra: self
                .extra
                .iter()
                .filter(|(key, _)| ["asset", "extras"].contains(&key.as_str()))
                .map(|(key, json)| (key.clone(), json.clone()))
                .collect(),
            ..Self::default()
        };
        for (node, &is_joint) in bare.nodes.iter_mut().zip(&is_joint) {
            (node.mesh, node.skin, node.morph_weights) = Default::default();
            node.kind = if is_joint { NodeKind::Bone } else { node.kind };
            node.bone = node.bone.take().map(|bone| Bone { extra: Default::default(), ..bone });
        }
        let unread = bare
            .nodes
            .iter_mut()
            .map(|node| &mut node.extra)
            .chain(bare.scenes.iter_mut().map(|scene| &mut scene.extra));
        unread
            .chain(bare.clips.iter_mut().map(|clip| &mut clip.extra))
            .for_each(|json| json.retain(|key, _| key == "extras"));
        let moves_a_node =
            |target: &Target| target.node().is_some() && !matches!(target, Target::MorphWeights(_));
        bare.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| moves_a_node(&track.target)));
        bare.clips.retain(|clip| !clip.tracks.is_empty());

        let is_empty_leaf = |node: &Node| node.children.is_empty() && !node.shows_something();
        let is_kept = hierarchy.with_ancestors(
            self.node_ids().filter(|&node| is_joint[node] || is_empty_leaf(&self.nodes[node])),
        );
        let mut edit = Edit::new(bare)?;
        self.node_ids().filter(|&node| !is_kept[node]).for_each(|node| edit.retire(node, None));
        let mut bare = edit.apply(budget)?;
        bare.drop_retired();
        Ok(bare)
    }
}
