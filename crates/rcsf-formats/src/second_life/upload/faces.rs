//! Primitives as an uploader keeps them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rcsf_scene::{Primitive, Result, Vertices};

use crate::geometry::inverse;
use crate::job::Tally;

/// Triangles moved by a matrix, with normals, the first texture coordinates, and weights as `weigh` leaves them. A
/// vertex list that was shared stays shared.
pub(super) fn moved<'a>(
    primitives: impl IntoIterator<Item = &'a Primitive>,
    matrix: DAffine3,
    tally: &mut Tally<'_>,
    weigh: impl Fn(&mut Vertices),
) -> Result<Vec<Primitive>> {
    let for_normals = inverse(matrix).unwrap_or_default().matrix3.transpose();
    let is_mirror = matrix.matrix3.determinant() < 0.0;
    let (mut lists, mut faces) = (HashMap::new(), Vec::new());
    for primitive in primitives {
        let old = &primitive.vertices;
        if let Entry::Vacant(entry) = lists.entry(Arc::as_ptr(old)) {
            tally.vertices(old.positions.len())?;
            let point = |point: &Vec3| matrix.transform_point3(point.as_dvec3()).as_vec3();
            let normal =
                |normal: &Vec3| (for_normals * normal.as_dvec3()).normalize_or(glam::DVec3::Z).as_vec3();
            let mut new = Vertices {
                positions: old.positions.iter().map(point).collect(),
                normals: old.normals.iter().map(normal).collect(),
                uvs: old.uvs.iter().take(1).cloned().collect(),
                influences: old.influences.clone(),
                ..Vertices::default()
            };
            weigh(&mut new);
            entry.insert(Arc::new(new));
        }
        tally.table(primitive.triangles().count(), size_of::<[u32; 3]>())?;
        let turned = |[a, b, c]: [u32; 3]| if is_mirror { [a, c, b] } else { [a, b, c] };
        let indices: Vec<u32> = primitive.triangles().flat_map(turned).collect();
        if !indices.is_empty() {
            let (vertices, indices) = (Arc::clone(&lists[&Arc::as_ptr(old)]), Some(Arc::new(indices)));
            faces.push(Primitive { vertices, indices, material: primitive.material, ..Primitive::default() });
        }
    }
    Ok(faces)
}
