//! Meshes, their vertices and morph targets.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use crate::{Extra, MaterialId};

/// A shape made of primitives, which all have the same morph targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// May be empty.
    pub name: String,
    /// One for each material.
    pub primitives: Vec<Primitive>,
    /// The morph targets' names. Empty if the file gives none.
    pub morph_names: Vec<String>,
    /// Resting morph weights. Empty means all zero.
    pub morph_weights: Vec<f32>,
    /// Unread JSON.
    pub extra: Extra,
}

impl Mesh {
    /// How many morph targets it has.
    pub fn morph_count(&self) -> usize {
        self.primitives.first().map_or(0, |primitive| primitive.vertices.morphs.len())
    }

    /// Its vertex lists, with a list that several primitives share given once.
    pub fn distinct_vertices(&self) -> impl Iterator<Item = &Vertices> {
        let mut seen = std::collections::HashSet::new();
        let lists = self.primitives.iter().map(|primitive| &primitive.vertices);
        lists.filter(move |list| seen.insert(Arc::as_ptr(list))).map(Arc::as_ref)
    }
}

/// How indices make shapes. The discriminants are glTF's `mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Topology {
    Points = 0,
    Lines = 1,
    LineLoop = 2,
    LineStrip = 3,
    #[default]
    Triangles = 4,
    TriangleStrip = 5,
    TriangleFan = 6,
}

/// The part of a mesh that has one material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    /// Shared, because many exporters give all of a mesh's primitives one vertex list.
    pub vertices: Arc<Vertices>,
    /// `None` means every vertex in order.
    pub indices: Option<Arc<Vec<u32>>>,
    /// How the indices make shapes.
    pub topology: Topology,
    /// `None` means the default material.
    pub material: Option<MaterialId>,
    /// Unread JSON.
    pub extra: Extra,
}

impl Primitive {
    /// Only these triangles, with only the vertices that they use, in their old order.
    #[must_use]
    pub fn with_triangles(&self, triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        let mut corners: Vec<u32> = triangles.flatten().collect();
        let mut used = corners.clone();
        used.sort_unstable();
        used.dedup();
        corners.iter_mut().for_each(|corner| *corner = used.partition_point(|other| other < corner) as u32);
        let (vertices, indices) = (Arc::new(self.vertices.picked(&used)), Some(Arc::new(corners)));
        Self { vertices, indices, topology: Topology::Triangles, ..self.clone() }
    }

    /// The corners of each triangle, anticlockwise from the front. None for points and lines.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        let corners = self.indices.as_ref().map_or(self.vertices.positions.len(), |indices| indices.len());
        let count = match self.topology {
            Topology::Triangles => corners / 3,
            Topology::TriangleStrip | Topology::TriangleFan => corners.saturating_sub(2),
            _ => 0,
        };
        (0..count).map(move |i| {
            let places = match self.topology {
                Topology::TriangleStrip => [i, i + 1 + i % 2, i + 2 - i % 2],
                Topology::TriangleFan => [i + 1, i + 2, 0],
                _ => [3 * i, 3 * i + 1, 3 * i + 2],
            };
            places.map(|place| self.indices.as_ref().map_or(place as u32, |indices| indices[place]))
        })
    }
}

/// Per-vertex data. Every list is as long as `positions`, or empty where the mesh lacks it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vertices {
    /// In the mesh's space.
    pub positions: Vec<Vec3>,
    /// Of unit length.
    pub normals: Vec<Vec3>,
    /// Of unit length, with the handedness in `w`.
    pub tangents: Vec<Vec4>,
    /// Sets of texture coordinates, with the origin at the image's top left.
    pub uvs: Vec<Vec<Vec2>>,
    /// Sets of linear RGBA colours.
    pub colors: Vec<Vec<Vec4>>,
    /// Sets of four skin influences. A vertex's weights sum to one over all sets.
    pub influences: Vec<Influences>,
    /// Attributes of an application's own.
    pub custom: Vec<CustomAttribute>,
    /// One for each of the mesh's morph targets.
    pub morphs: Vec<Morph>,
}

impl Vertices {
    /// Only these vertices, in this order.
    #[must_use]
    pub fn picked(&self, vertices: &[u32]) -> Self {
        fn pick<T: Copy>(list: &[T], vertices: &[u32]) -> Vec<T> {
            vertices.iter().filter_map(|&vertex| list.get(vertex as usize).copied()).collect()
        }
        let custom = |attributes: &[CustomAttribute]| {
            let picked = |CustomAttribute { name, width, values }: &CustomAttribute| {
                let rows = vertices.iter().flat_map(|&vertex| &values[vertex as usize * width..][..*width]);
                CustomAttribute { name: name.clone(), width: *width, values: rows.copied().collect() }
            };
            attributes.iter().map(picked).collect()
        };
        let influences = |set: &Influences| Influences {
            slots: pick(&set.slots, vertices),
            weights: pick(&set.weights, vertices),
        };
        let morph = |morph: &Morph| Morph {
            positions: pick(&morph.positions, vertices),
            normals: pick(&morph.normals, vertices),
            tangents: pick(&morph.tangents, vertices),
            custom: custom(&morph.custom),
        };
        Self {
            positions: pick(&self.positions, vertices),
            normals: pick(&self.normals, vertices),
            tangents: pick(&self.tangents, vertices),
            uvs: self.uvs.iter().map(|set| pick(set, vertices)).collect(),
            colors: self.colors.iter().map(|set| pick(set, vertices)).collect(),
            influences: self.influences.iter().map(influences).collect(),
            custom: custom(&self.custom),
            morphs: self.morphs.iter().map(morph).collect(),
        }
    }

    /// The skin slots that move one vertex, with their weights.
    pub fn influences_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> + '_ {
        let pairs = self
            .influences
            .iter()
            .flat_map(move |set| set.slots[vertex].into_iter().zip(set.weights[vertex]));
        pairs.filter(|&(_, weight)| weight > 0.0).map(|(slot, weight)| (usize::from(slot), weight))
    }
}

/// Four skin influences for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Influences {
    /// Indices into [`Skin::joints`](crate::Skin::joints).
    pub slots: Vec<[u16; 4]>,
    /// The share of each slot.
    pub weights: Vec<[f32; 4]>,
}

/// What one morph target adds to each vertex at weight one. A list that it leaves alone is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
    /// Added to other attributes, under their glTF names.
    pub custom: Vec<CustomAttribute>,
}

/// An attribute that is carried but not interpreted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CustomAttribute {
    /// Its glTF name, such as `_TEMPERATURE`.
    pub name: String,
    /// Numbers for each vertex.
    pub width: usize,
    /// `width` numbers for each vertex.
    pub values: Vec<f32>,
}

/// Changed copies of vertex lists, one for each list and key, so that lists that were shared stay shared.
pub(crate) struct Rewritten<K>(HashMap<(*const Vertices, K), [Arc<Vertices>; 2]>);

impl<K> Default for Rewritten<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Eq + Hash> Rewritten<K> {
    /// Replaces `list` with its copy, which `change` makes if this is the first time.
    pub fn replace(&mut self, list: &mut Arc<Vertices>, key: K, change: impl FnOnce(&mut Vertices)) {
        if let Some(unshared) = Arc::get_mut(list) {
            return change(unshared);
        }
        // The old list is kept alive with the copy, so that its address is not used again.
        let [_, new] = self.0.entry((Arc::as_ptr(list), key)).or_insert_with(|| {
            let mut copy = Vertices::clone(list);
            change(&mut copy);
            [Arc::clone(list), Arc::new(copy)]
        });
        *list = Arc::clone(new);
    }
}
