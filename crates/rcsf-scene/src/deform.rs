//! Morphing and skinning, as glTF defines them.

use glam::{Affine3A, DAffine3, Mat3A, Vec3, Vec3A};

use crate::{Asset, NodeId, Vertices};

/// One vertex list as a viewer shows it, in world space.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// For each vertex.
    pub positions: Vec<Vec3>,
    /// For each vertex, or empty if the mesh has none.
    pub normals: Vec<Vec3>,
}

impl Asset {
    /// Morphs and skins a vertex list of the mesh that `node` shows. `world` holds every node's matrix.
    pub fn deform(
        &self,
        node: NodeId,
        vertices: &Vertices,
        world: &[DAffine3],
        morph_weights: &[f32],
    ) -> Surface {
        let mut surface =
            Surface { positions: vertices.positions.clone(), normals: vertices.normals.clone() };
        for (morph, &weight) in
            vertices.morphs.iter().zip(morph_weights).filter(|(_, weight)| **weight != 0.0)
        {
            let positions = surface.positions.iter_mut().zip(&morph.positions);
            for (value, delta) in positions.chain(surface.normals.iter_mut().zip(&morph.normals)) {
                *value += weight * delta;
            }
        }

        let palette = self.palette(node, vertices, world);
        let rigid = world[node].as_affine3a();
        for (vertex, position) in surface.positions.iter_mut().enumerate() {
            let matrix = blend(&palette, vertices, vertex).unwrap_or(rigid);
            *position = matrix.transform_point3(*position);
            if let Some(normal) = surface.normals.get_mut(vertex) {
                *normal = (normal_matrix(matrix.matrix3) * *normal).normalize_or_zero();
            }
        }
        surface
    }

    /// The matrix of each slot of the node's skin. Empty if the vertices are not skinned.
    fn palette(&self, node: NodeId, vertices: &Vertices, world: &[DAffine3]) -> Vec<Affine3A> {
        let Some(skin) = self.nodes[node].skin.filter(|_| !vertices.influences.is_empty()) else {
            return Vec::new();
        };
        let slots = self.skins[skin].joints.iter().zip(&self.skins[skin].inverse_binds);
        slots.map(|(&joint, inverse_bind)| (world[joint] * *inverse_bind).as_affine3a()).collect()
    }
}

impl Vertices {
    /// Skins the vertices for good, with their normals, tangents and morph targets. `palette` holds each slot's
    /// matrix, and `rigid` moves the vertices that have no weights.
    pub(crate) fn bake(&mut self, palette: &[Affine3A], rigid: Affine3A) {
        let matrices: Vec<Affine3A> =
            (0..self.positions.len()).map(|vertex| blend(palette, self, vertex).unwrap_or(rigid)).collect();
        self.positions.iter_mut().zip(&matrices).for_each(|(v, matrix)| *v = matrix.transform_point3(*v));
        // Each direction's matrix also brings it back to unit length, so that a morph's change stays in proportion.
        let redirect = |direction: &mut Vec3, matrix: Mat3A| {
            let length = (matrix * *direction).length();
            let matrix = if length.is_normal() { matrix / length } else { Mat3A::IDENTITY };
            *direction = matrix * *direction;
            matrix
        };
        let normals = self.normals.iter_mut().zip(&matrices);
        let for_normals: Vec<Mat3A> =
            normals.map(|(normal, m)| redirect(normal, normal_matrix(m.matrix3))).collect();
        let for_tangents = self.tangents.iter_mut().zip(&matrices).map(|(tangent, m)| {
            let mut direction = tangent.truncate();
            let matrix = redirect(&mut direction, m.matrix3);
            *tangent = direction.extend(tangent.w * m.matrix3.determinant().signum());
            matrix
        });
        let for_tangents: Vec<Mat3A> = for_tangents.collect();
        let for_positions: Vec<Mat3A> = matrices.iter().map(|matrix| matrix.matrix3).collect();
        for morph in &mut self.morphs {
            let lists = [&mut morph.positions, &mut morph.normals, &mut morph.tangents];
            for (deltas, matrices) in lists.into_iter().zip([&for_positions, &for_normals, &for_tangents]) {
                deltas.iter_mut().zip(matrices).for_each(|(delta, matrix)| *delta = *matrix * *delta);
            }
        }
    }
}

/// The weighted mean of a vertex's matrices, if it has any.
fn blend(palette: &[Affine3A], vertices: &Vertices, vertex: usize) -> Option<Affine3A> {
    if palette.is_empty() {
        return None;
    }
    let (mut linear, mut translation, mut total) = (Mat3A::ZERO, Vec3A::ZERO, 0.0);
    for (slot, weight) in vertices.influences_of(vertex) {
        linear += palette[slot].matrix3 * weight;
        translation += palette[slot].translation * weight;
        total += weight;
    }
    (total > 0.0).then(|| Affine3A { matrix3: linear / total, translation: translation / total })
}

/// The inverse transpose up to a positive factor. Unlike the inverse, it exists for any matrix.
fn normal_matrix(m: Mat3A) -> Mat3A {
    let cofactors =
        Mat3A::from_cols(m.y_axis.cross(m.z_axis), m.z_axis.cross(m.x_axis), m.x_axis.cross(m.y_axis));
    cofactors * m.x_axis.dot(cofactors.x_axis).signum()
}
