//! The convex hull that a server collides with.
//!
//! An asset stores only the hull's corners, and a point that lies farthest in some direction is one. So the farthest
//! points in 256 even directions give a hull within the format's limit, with no faces to build.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use super::face::Face;
use super::lattice::UNIT_BOX;
use super::llsd::Llsd;

const MOST_CORNERS: usize = 256;
/// The turn, in radians, between neighbours on a spiral that covers a sphere evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// In steps of the lattice. Physics engines refuse a flat hull, so a thinner one becomes a box.
const LEAST_THICKNESS: f32 = 64.0;

pub(super) fn block(faces: &[Face]) -> Llsd {
    let points: Vec<Vec3> =
        faces.iter().flat_map(|face| &face.vertices).map(|at| vector(at.position)).collect();
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let steps = |at: Vec3| at.to_array().map(|part| part as u16);
    let farthest = |index: usize| {
        // As if the mesh were stretched to a cube, so that a long one does not spend every direction on its ends.
        let direction = direction(index) / (max - min).max(Vec3::ONE);
        let reaches = points.iter().map(|&at| (at.dot(direction), at));
        reaches.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| steps(best.1))
    };
    let mut corners: BTreeSet<[u16; 3]> = (0..MOST_CORNERS).filter_map(farthest).collect();
    if thickness(&corners) < LEAST_THICKNESS {
        let ends = [min - LEAST_THICKNESS, max + LEAST_THICKNESS].map(steps);
        corners = (0..8).map(|corner| std::array::from_fn(|axis| ends[corner >> axis & 1][axis])).collect();
    }
    let corners = ("BoundingVerts", Llsd::words(corners.into_iter().flatten()));
    Llsd::map(UNIT_BOX.entries().into_iter().chain([corners]))
}

fn vector(steps: [u16; 3]) -> Vec3 {
    steps.map(f32::from).into()
}

fn direction(index: usize) -> Vec3 {
    let height = 1.0 - (2 * index + 1) as f32 / MOST_CORNERS as f32;
    (Vec2::from_angle(index as f32 * GOLDEN_ANGLE) * (1.0 - height * height).sqrt()).extend(height)
}

/// The height of a large tetrahedron among the points, each of whose corners is the farthest from those before it.
fn thickness(points: &BTreeSet<[u16; 3]>) -> f32 {
    let origin = points.first().copied().map(vector).unwrap_or_default();
    let mut rests: Vec<Vec3> = points.iter().map(|&at| vector(at) - origin).collect();
    let mut height = 0.0;
    for _ in 0..3 {
        let longest =
            rests.iter().copied().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        rests.iter_mut().for_each(|rest| *rest = rest.reject_from_normalized(longest.normalize_or_zero()));
        height = longest.length();
    }
    height
}
