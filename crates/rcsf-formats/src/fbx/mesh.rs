//! Polygons to triangles: one primitive for each material, each with its own welded vertices.

use std::sync::Arc;

use glam::{DAffine3, DMat3, Vec2, Vec3, Vec4};
use rcsf_scene::{Limit, Mesh, MeshId, Primitive, Result, Vertices};
use ufbx::VertexStream;

use super::material::Materials;
use super::math::{vector, vector4};
use super::morph;
use super::omissions::NOT_CARRIED;
use crate::geometry::mend_normals;
use crate::import::{Weights, colors};
use crate::job::Job;

/// How many faces are triangulated between checkpoints.
const FACES_PER_CHECKPOINT: usize = 1 << 14;

/// Adds `mesh` with the materials of `source`, and with its vertices moved by `bake`.
/// `None` if it has no triangle.
pub(super) fn add<'a>(
    source: &'a ufbx::Node,
    mesh: &ufbx::Mesh,
    bake: DAffine3,
    weights: Option<&Weights>,
    materials: &mut Materials<'a>,
    job: &mut Job<'_>,
) -> Result<Option<MeshId>> {
    if mesh.num_point_faces + mesh.num_line_faces > 0 {
        job.notes.add(NOT_CARRIED, format!("the points and lines of {}", source.element.name));
    }
    let shapes = morph::Shapes::of(mesh, job)?;
    let mut primitives = Vec::new();
    for part in mesh.material_parts.iter().filter(|_| !mesh.vertices.is_empty()) {
        let mut corners = triangulate(mesh, part, job)?;
        if corners.is_empty() {
            continue;
        }
        if bake.matrix3.determinant() < 0.0 {
            corners.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        let (Welded { points, normals, mut uvs, colors }, indices) = weld(mesh, &corners, job)?;
        let look = materials.look(source.materials.get(part.index as usize).map(AsRef::as_ref), mesh, job)?;
        if uvs.is_empty() && job.asset.materials[look.material].textures().next().is_some() {
            uvs.push(vec![Vec2::ZERO; points.len()]);
        }
        let position = |&point: &u32| bake.transform_point3(vector(mesh.vertices[point as usize])).as_vec3();
        let turn = normal_matrix(bake);
        let mut vertices = Vertices {
            positions: points.iter().map(position).collect(),
            normals: normals
                .iter()
                .map(|normal| (turn * normal.as_dvec3()).normalize_or_zero().as_vec3())
                .collect(),
            uvs,
            influences: weights.map_or(Ok(Vec::new()), |weights| weights.sets(&points, &mut job.tally))?,
            morphs: shapes.morphs(&points, &normals, bake, &mut job.tally)?,
            ..Vertices::default()
        };
        mend_normals(&mut vertices, &indices);
        colors::attach(colors, look.is_painted, &source.element.name, &mut vertices, &mut job.notes);
        primitives.push(Primitive {
            vertices: Arc::new(vertices),
            indices: Some(Arc::new(indices)),
            material: Some(look.material),
            ..Primitive::default()
        });
    }
    if primitives.is_empty() {
        return Ok(None);
    }
    let name = source.element.name.to_string();
    let (morph_names, morph_weights) = (shapes.names, shapes.resting_weights);
    job.asset.meshes.push(Mesh { name, primitives, morph_names, morph_weights, ..Mesh::default() });
    Ok(Some(MeshId(job.asset.meshes.len() - 1)))
}

/// What `bake` does to normals, up to their length.
pub(super) fn normal_matrix(bake: DAffine3) -> DMat3 {
    bake.matrix3.inverse().transpose()
}

/// The polygon corner at each corner of each triangle.
fn triangulate(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, job: &mut Job<'_>) -> Result<Vec<u32>> {
    job.tally.table(part.num_triangles, size_of::<[u32; 3]>())?;
    let mut corners = Vec::with_capacity(3 * part.num_triangles);
    let mut triangles = Vec::new();
    for (done, &face) in part.face_indices.iter().enumerate() {
        if done % FACES_PER_CHECKPOINT == 0 {
            job.tally.budget.checkpoint("triangulating", done, part.face_indices.len())?;
        }
        let face = mesh.faces[face as usize];
        triangles.resize(3 * face.num_indices as usize, 0);
        let count = ufbx::triangulate_face(&mut triangles, mesh, face) as usize;
        corners.extend(&triangles[..3 * count]);
    }
    Ok(corners)
}

/// Vertices in the order of their first use, still in the file's space.
struct Welded {
    /// The control point of each, which gives its position, weights and blend shapes.
    points: Vec<u32>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec<Vec2>>,
    colors: Vec<Vec<Vec4>>,
}

/// Makes one vertex of the corners that agree in everything. Also returns each corner's vertex.
fn weld(mesh: &ufbx::Mesh, corners: &[u32], job: &mut Job<'_>) -> Result<(Welded, Vec<u32>)> {
    let vertex_bytes = size_of::<(u32, Vec3)>()
        + mesh.uv_sets.len() * size_of::<Vec2>()
        + mesh.color_sets.len() * size_of::<Vec4>();
    job.tally.room_for((corners.len() as u64).saturating_mul(vertex_bytes as u64))?;

    // Adding zero turns -0 into 0, for the comparison is of bytes.
    let tidy = |number: f32| if number.is_finite() { number + 0.0 } else { 0.0 };
    let normal = &mesh.vertex_normal;
    let uvs = mesh.uv_sets.iter().map(|set| &set.vertex_uv).map(|set| {
        at_corners(corners, &set.indices, &set.values, |uv| {
            Vec2::new(uv.x as f32, (1.0 - uv.y) as f32).map(tidy)
        })
    });
    let colors = mesh.color_sets.iter().map(|set| &set.vertex_color).map(|set| {
        at_corners(corners, &set.indices, &set.values, |color| vector4(color).as_vec4().map(tidy))
    });
    let mut welded = Welded {
        points: corners.iter().map(|&corner| mesh.vertex_indices[corner as usize]).collect(),
        normals: at_corners(corners, &normal.indices, &normal.values, |n| vector(n).as_vec3().map(tidy)),
        uvs: uvs.collect(),
        colors: colors.collect(),
    };

    let mut streams = vec![VertexStream::new(&mut welded.points), VertexStream::new(&mut welded.normals)];
    streams.extend(welded.uvs.iter_mut().map(|set| VertexStream::new(set)));
    streams.extend(welded.colors.iter_mut().map(|set| VertexStream::new(set)));
    let mut indices = vec![0; corners.len()];
    let count = ufbx::generate_indices(&mut streams, &mut indices, ufbx::AllocatorOpts::default())
        .map_err(|_| job.tally.budget.exceeded(Limit::DecodedBytes))?;
    job.tally.vertices(count)?;
    job.tally.table(count, vertex_bytes)?;

    welded.points.truncate(count);
    welded.normals.truncate(count);
    welded.uvs.iter_mut().for_each(|set| *set = set[..count].to_vec());
    welded.colors.iter_mut().for_each(|set| *set = set[..count].to_vec());
    Ok((welded, indices))
}

/// An indexed attribute at each corner, or zero where the file gives none.
fn at_corners<T: Copy, U: Default>(
    corners: &[u32],
    indices: &[u32],
    values: &[T],
    convert: impl Fn(T) -> U,
) -> Vec<U> {
    let value = |corner: u32| values.get(*indices.get(corner as usize)? as usize).copied();
    corners.iter().map(|&corner| value(corner).map(&convert).unwrap_or_default()).collect()
}
