//! What the three readers share: from faces to named meshes, their colours and their plain material.

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{
    Asset, Code, Error, ErrorKind, Limit, Material, MaterialId, Mesh, MeshId, Node, NodeId, Report, Result,
    srgb_to_linear,
};

use crate::import::materials::plain_material;
use crate::import::{Polygons, Shape};
use crate::job::Job;

const LOOSE_DROPPED: Code = Code::lost("loose-vertices-dropped");

/// White if it has colours or a texture for that to multiply, and otherwise grey.
pub(super) fn material(name: &str, has_colors: bool) -> Material {
    let plain = plain_material();
    Material { name: name.into(), base_color: if has_colors { [1.0; 4] } else { plain.base_color }, ..plain }
}

/// From sRGB, which is what scanners and sculpting programs write.
pub(super) fn linear(color: Vec4) -> Vec4 {
    let color = if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE) } else { Vec4::ONE };
    color.truncate().map(|value| srgb_to_linear(value).min(1.0)).extend(color.w)
}

/// From an origin at the image's bottom left. Exporters write NaN for a face that was never unwrapped.
pub(super) fn uv(u: f32, v: f32) -> Vec2 {
    Some(Vec2::new(u, 1.0 - v)).filter(|uv| uv.is_finite()).unwrap_or_default()
}

/// The name of a mesh that has none: its file's, without the extension.
pub(super) fn default_name(file_name: &str) -> &str {
    file_name.rsplit_once('.').map_or("mesh", |(stem, _)| stem)
}

/// Adds a mesh with a primitive for each material, and the node that shows it.
pub(super) fn add_mesh(
    name: &str,
    parts: &[(MaterialId, Polygons)],
    points: &[Vec3],
    parent: Option<NodeId>,
    job: &mut Job<'_>,
) -> Result<()> {
    let mut mesh = Mesh { name: name.into(), ..Mesh::default() };
    for (material, polygons) in parts {
        let primitive = polygons.primitive(Shape { points, weights: None, morphs: &[] }, &mut job.tally)?;
        mesh.primitives.extend(primitive.map(|mut primitive| {
            primitive.material = Some(*material);
            primitive
        }));
    }
    if !mesh.primitives.is_empty() {
        job.tally.budget.check(Limit::Nodes, job.asset.nodes.len() as u64 + 1)?;
        let node = Node { name: name.into(), mesh: Some(MeshId(job.asset.meshes.len())), ..Node::default() };
        job.asset.meshes.push(mesh);
        job.asset.add_node(node, parent);
    }
    Ok(())
}

/// Reports those of `count` points that are at none of the faces' `corners`.
pub(super) fn note_loose(count: usize, corners: impl Iterator<Item = u32>, report: &mut Report) {
    let mut is_loose = vec![true; count];
    corners.for_each(|point| is_loose[point as usize] = false);
    let loose = is_loose.into_iter().filter(|&is_loose| is_loose).count();
    if loose > 0 {
        report
            .add(LOOSE_DROPPED, format!("{loose} of its {count} vertices are in no face, and are left out"));
    }
}

pub(super) fn finish(job: Job<'_>, report: &mut Report) -> Result<Asset> {
    if job.asset.meshes.is_empty() {
        return Err(Error::new(ErrorKind::Unsupported, "it has no faces")
            .with_remedy("Export a polygon mesh, and not points or curves"));
    }
    job.notes.add_to(report);
    Ok(job.asset)
}
