//! The normals that a browser makes for faces that have none.

use glam::{DVec3, Vec3};

use crate::import::Polygons;

/// Comparing the faces at a point takes time with their square, so a point with more than this is smooth.
const MOST_COMPARED: usize = 64;

/// For each corner, the mean normal of the faces at its point that are within `crease` radians of its own.
pub(super) fn creased(polygons: &Polygons, points: &[Vec3], crease: f64) -> Vec<Vec3> {
    let (mut flat, mut rest) = (Vec::with_capacity(polygons.corners.len()), polygons.corners.as_slice());
    for &size in &polygons.sizes {
        let (face, after) = rest.split_at(size as usize);
        let at = |corner: usize| points[face[corner] as usize].as_dvec3();
        let area: DVec3 = (2..face.len()).map(|i| (at(i - 1) - at(0)).cross(at(i) - at(0))).sum();
        flat.extend(face.iter().map(|_| area.normalize_or_zero().as_vec3()));
        rest = after;
    }
    let least_cosine = if crease < std::f64::consts::PI { crease.cos() as f32 } else { f32::MIN };
    let mut by_point: Vec<usize> = (0..flat.len()).collect();
    by_point.sort_by_key(|&corner| polygons.corners[corner]);
    let mut normals = flat.clone();
    for meeting in by_point.chunk_by(|&a, &b| polygons.corners[a] == polygons.corners[b]) {
        let around = || meeting.iter().map(|&corner| flat[corner]);
        let smooth = (meeting.len() > MOST_COMPARED).then(|| around().sum::<Vec3>());
        for &corner in meeting {
            let near = || around().filter(|normal| normal.dot(flat[corner]) >= least_cosine).sum();
            normals[corner] = smooth.unwrap_or_else(near).normalize_or(flat[corner]);
        }
    }
    normals
}
