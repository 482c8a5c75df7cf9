//! Reading and rewriting skin weights, mesh by mesh.

use std::collections::HashMap;

use crate::mesh::Rewritten;
use crate::{Asset, Budget, Influences, Limit, MeshId, NodeId, Result, SkinId, Vertices};

impl Asset {
    /// Whether a node shows a mesh that a skin moves.
    pub fn is_skinned(&self, node: NodeId) -> bool {
        let weighted = |mesh: MeshId| {
            self.meshes[mesh].primitives.iter().any(|part| !part.vertices.influences.is_empty())
        };
        self.nodes[node].skin.is_some() && self.nodes[node].mesh.is_some_and(weighted)
    }

    /// For each skin and each of its slots, whether a vertex follows it.
    pub fn weighted_slots(&self) -> Vec<Vec<bool>> {
        let mut weighted: Vec<Vec<bool>> =
            self.skins.iter().map(|skin| vec![false; skin.joints.len()]).collect();
        let uses: std::collections::HashSet<_> =
            self.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)).collect();
        for (mesh, skin) in uses {
            for set in self.meshes[mesh].distinct_vertices().flat_map(|list| &list.influences) {
                let pairs = set.slots.as_flattened().iter().zip(set.weights.as_flattened());
                pairs
                    .filter(|pair| *pair.1 > 0.0)
                    .for_each(|(&slot, _)| weighted[skin][usize::from(slot)] = true);
            }
        }
        weighted
    }

    /// For each node, whether a vertex follows it.
    pub fn weighted_flags(&self) -> Vec<bool> {
        let mut flags = vec![false; self.nodes.len()];
        let slots = self.skins.iter().flat_map(|skin| &skin.joints).zip(self.weighted_slots().concat());
        slots.filter(|slot| slot.1).for_each(|slot| flags[*slot.0] = true);
        flags
    }

    /// Calls `change` once for each vertex list and each skin that moves it, with a node that shows them. A mesh
    /// that is also shown rigidly, or with another skin, is copied first.
    pub fn edit_skinned(
        &mut self,
        budget: &Budget,
        mut change: impl FnMut(NodeId, SkinId, &mut Vertices),
    ) -> Result<()> {
        let (mut meshes, mut is_used, mut work) =
            (HashMap::new(), vec![false; self.meshes.len()], Vec::new());
        for node in self.node_ids() {
            let Some(mesh) = self.nodes[node].mesh else { continue };
            let skin = self.nodes[node].skin.filter(|_| self.is_skinned(node));
            self.nodes[node].mesh = Some(*meshes.entry((mesh, skin)).or_insert_with(|| {
                let mut own = mesh;
                if std::mem::replace(&mut is_used[mesh], true) {
                    own = MeshId(self.meshes.len());
                    self.meshes.push(self.meshes[mesh].clone());
                }
                work.extend(skin.map(|skin| (node, own, skin)));
                own
            }));
        }
        let (mut changed, mut vertices) = (Rewritten::default(), 0);
        for (done, &(node, mesh, skin)) in work.iter().enumerate() {
            budget.checkpoint("rebinding", done, work.len())?;
            for list in self.meshes[mesh].primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
                changed.replace(list, skin, |copy| {
                    vertices += copy.positions.len() as u64;
                    change(node, skin, copy);
                });
                budget.check(Limit::Vertices, vertices)?;
            }
        }
        Ok(())
    }
}

impl Vertices {
    /// The most joints that move any one vertex.
    pub fn most_influences(&self) -> usize {
        (0..self.positions.len()).map(|vertex| self.influences_of(vertex).count()).max().unwrap_or(0)
    }

    /// The slot with most weight on a vertex, and the last of equals.
    #[inline]
    pub fn heaviest_slot(&self, vertex: usize) -> Option<usize> {
        self.influences_of(vertex).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(slot, _)| slot)
    }

    /// Lets `change` rewrite each vertex's slots and weights. A slot that it lists twice gets their sum. They are
    /// stored heaviest first, summing to one, in as few sets as they need.
    pub fn reweigh(&mut self, mut change: impl FnMut(usize, &mut Vec<(u16, f32)>)) {
        let count = self.positions.len();
        let empty = || Influences { slots: vec![[0; 4]; count], weights: vec![[0.0; 4]; count] };
        let (mut sets, mut pairs) = (Vec::from_iter(self.influences.first().map(|_| empty())), Vec::new());
        for vertex in (0..count).filter(|_| !self.influences.is_empty()) {
            pairs.clear();
            pairs.extend(self.influences_of(vertex).map(|(slot, weight)| (slot as u16, weight)));
            change(vertex, &mut pairs);
            pairs.sort_by_key(|pair| pair.0);
            pairs.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                next.0 == kept.0
            });
            pairs.retain(|pair| pair.1 > 0.0);
            pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
            sets.resize_with(sets.len().max(pairs.len().div_ceil(4)), empty);
            let total: f32 = pairs.iter().map(|pair| pair.1).sum();
            for (place, &(slot, weight)) in pairs.iter().enumerate() {
                let set = &mut sets[place / 4];
                (set.slots[vertex][place % 4], set.weights[vertex][place % 4]) = (slot, weight / total);
            }
        }
        self.influences = sets;
    }
}
