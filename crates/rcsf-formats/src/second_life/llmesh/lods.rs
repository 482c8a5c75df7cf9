//! The lower levels of detail. Edges are collapsed onto vertices that exist, so weights and UVs stay the artist's.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace,
    simplify_with_attributes,
};
use rcsf_scene::{Budget, Error, ErrorKind, Result};
use rcsf_skeleton::bento::WornJoint;

use super::face::{Face, Vertex, compact};
use super::lattice::{DIRECTIONS, SHARES, UNIT_BOX};
use crate::geometry::inverse;

/// For each lower level, the share of the triangles to aim at, which is a viewer's own third of the level above, and
/// the error at which to stop short of it, as a share of the character's size.
const LEVELS: [(f64, f64); 3] = [(1.0 / 3.0, 0.005), (1.0 / 9.0, 0.01), (1.0 / 27.0, 0.02)];

/// What a change costs in each part of the normal, of the UV and of the anchor, against one of position.
const COSTS: [f32; 8] = [0.1, 0.1, 0.1, 0.5, 0.5, 1.0, 1.0, 1.0];

pub(super) type Point = [u16; 3];

/// A mesh's faces as one surface, so that both sides of a seam between them collapse together.
struct Surface<'a> {
    faces: &'a [Face],
    /// Each distinct vertex of each face, with the index of that face.
    vertices: Vec<(usize, Vertex)>,
    indices: Vec<u32>,
}

/// The three lower levels of a mesh. Its open edges stay where they run through `shared`, the points of other meshes.
pub(super) fn simplified(
    faces: &[Face],
    joints: &[WornJoint],
    bind_shape: DAffine3,
    shared: impl Fn(Point) -> bool,
    budget: &Budget,
) -> Result<Vec<Vec<Face>>> {
    let surface = Surface::of(faces);
    // Lengths are shares of the character's longest side.
    let size = bind_shape.matrix3.diagonal();
    let (longest, flags) = (size.max_element(), surface.flags(shared));
    let place = |vertex: &Vertex| DVec3::from(UNIT_BOX.decode(vertex.position)) * size / longest;
    let positions: Vec<[f32; 3]> =
        surface.vertices.iter().map(|(_, at)| place(at).as_vec3().into()).collect();
    let pivot = |joint: &WornJoint| {
        let pivot = inverse(joint.inverse_bind).unwrap_or_default().translation - bind_shape.translation;
        (pivot / longest).clamp_length_max(1.0)
    };
    let attributes = surface.attributes(size, &Vec::from_iter(joints.iter().map(pivot)));

    let (mut levels, mut indices) = (Vec::<Vec<Face>>::new(), surface.indices.clone());
    let mut workspace = Workspace::default();
    for (done, (share, error)) in LEVELS.into_iter().enumerate() {
        budget.checkpoint("simplifying", done, LEVELS.len())?;
        let settings = SimplifySettings {
            target_index_count: indices.len().min((surface.indices.len() as f64 * share) as usize),
            target_error: error as f32,
            options: SimplifyOptions::ERROR_ABSOLUTE | SimplifyOptions::PERMISSIVE,
        };
        let (points, width) = (Positions::from_packed(&positions), COSTS.len());
        let level = Attributes::from_interleaved(attributes.as_flattened(), positions.len(), width, width, 0)
            .and_then(|attributes| {
                simplify_with_attributes(
                    &indices,
                    points,
                    attributes,
                    &COSTS,
                    Some(&flags),
                    settings,
                    &mut workspace,
                )
            });
        let failed =
            |error| Error::new(ErrorKind::Unsupported, format!("a mesh cannot be simplified: {error}"));
        indices = level.map_err(failed)?.indices;
        levels.push(surface.faces_of(&indices));
    }
    Ok(levels)
}

impl<'a> Surface<'a> {
    fn of(faces: &'a [Face]) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for (index, face) in faces.iter().enumerate() {
            let mut known = HashMap::new();
            let weld = |&vertex: &Vertex| {
                *known.entry(vertex).or_insert_with(|| {
                    vertices.push((index, vertex));
                    vertices.len() as u32 - 1
                })
            };
            let welded: Vec<u32> = face.vertices.iter().map(weld).collect();
            indices.extend(face.triangles.as_flattened().iter().map(|&corner| welded[corner as usize]));
        }
        Self { faces, vertices, indices }
    }

    /// Locks the seams with other meshes, which may be drawn at another level. Keeps collapses from crossing a seam
    /// between faces or between UV islands, and lets them cross a crease.
    fn flags(&self, shared: impl Fn(Point) -> bool) -> Vec<VertexFlags> {
        let (mut first_at, mut flags) = (HashMap::new(), HashMap::new());
        for (face, vertex) in &self.vertices {
            if *first_at.entry(vertex.position).or_insert((face, vertex.uv)) != (face, vertex.uv) {
                flags.insert(vertex.position, VertexFlags::PROTECT);
            }
        }
        let point = |index: u32| self.vertices[index as usize].1.position;
        let edges = self.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let edges: HashSet<[Point; 2]> =
            edges.map(|edge| edge.map(point)).filter(|edge| edge.iter().any(|&end| shared(end))).collect();
        let open = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        flags.extend(open.flatten().filter(|&&end| shared(end)).map(|&end| (end, VertexFlags::LOCK)));
        let flag =
            |(_, vertex): &(usize, Vertex)| *flags.get(&vertex.position).unwrap_or(&VertexFlags::EMPTY);
        self.vertices.iter().map(flag).collect()
    }

    /// The rows that [`COSTS`] weighs. A vertex's *anchor* is the weighted mean of its joints' pivots. It changes
    /// quickly where the body bends, so a knee keeps its edges although the leg is straight.
    fn attributes(&self, size: DVec3, pivots: &[DVec3]) -> Vec<[f32; 8]> {
        let pull =
            |&(slot, weight): &(u8, u16)| Some(pivots.get(usize::from(slot))? * SHARES.decode([weight])[0]);
        let row = |&(face, vertex): &(usize, Vertex)| {
            let normal = (DVec3::from(DIRECTIONS.decode(vertex.normal)) / size).normalize_or_zero();
            let [u, v] = self.faces[face].uv_domain.decode(vertex.uv);
            let anchor: DVec3 = vertex.shares.iter().filter_map(pull).sum();
            [normal.x, normal.y, normal.z, u, v, anchor.x, anchor.y, anchor.z].map(|number| number as f32)
        };
        self.vertices.iter().map(row).collect()
    }

    /// Sorts triangles back into their faces. One that has none left keeps its first, since each level needs them all.
    fn faces_of(&self, indices: &[u32]) -> Vec<Face> {
        let face = |(index, face): (usize, &Face)| {
            let is_own = |triangle: &&[u32; 3]| self.vertices[triangle[0] as usize].0 == index;
            let mut triangles: Vec<[u32; 3]> = indices.as_chunks().0.iter().filter(is_own).copied().collect();
            if triangles.is_empty() {
                triangles.extend(self.indices.as_chunks().0.iter().find(is_own));
            }
            let vertices =
                compact(&mut triangles).into_iter().map(|vertex| self.vertices[vertex].1).collect();
            Face { vertices, triangles, uv_domain: face.uv_domain }
        };
        self.faces.iter().enumerate().map(face).collect()
    }
}
