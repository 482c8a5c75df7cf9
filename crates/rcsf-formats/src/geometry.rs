//! What readers and writers both do to matrices and normals.

use glam::{DAffine3, Vec3};
use rcsf_scene::Vertices;

/// `None` for a matrix that collapses an axis, as the scale of a hidden part does.
pub(crate) fn inverse(matrix: DAffine3) -> Option<DAffine3> {
    Some(matrix.inverse()).filter(|inverse| inverse.as_affine3a().is_finite())
}

/// Gives a vertex whose normal has no direction that of its faces.
pub(crate) fn mend_normals(vertices: &mut Vertices, indices: &[u32]) {
    if !vertices.normals.contains(&Vec3::ZERO) {
        return;
    }
    let mut sums = vec![Vec3::ZERO; vertices.positions.len()];
    for triangle in indices.chunks_exact(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| vertices.positions[triangle[corner] as usize]);
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += (b - a).cross(c - a));
    }
    for (normal, sum) in vertices.normals.iter_mut().zip(sums).filter(|(normal, _)| **normal == Vec3::ZERO) {
        *normal = sum.as_dvec3().normalize_or(glam::DVec3::Y).as_vec3();
    }
}

/// In metres.
pub(crate) const INCH: f64 = 0.0254;
