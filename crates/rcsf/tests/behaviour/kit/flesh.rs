//! The toy's skin: one closed, rigid shape for each bone, so that a posed surface is known exactly.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec3, dvec3};
use rcsf_scene::{Influences, Mesh, Primitive, Vertices};

use super::Toy;
use super::toy::Bone;

/// Corners of a round shape's rings.
const ROUND: usize = 8;
/// A palm's thickness over its width.
const PALM_FLATNESS: f64 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Bare,
    Tube,
    Ball,
    /// A flat box along X.
    Palm,
    /// A box along Z, from the joint's height down to the floor.
    Sole,
}

/// A bone's cross-sections in the T-pose, each anticlockwise about the way to the next.
fn rings(bone: &Bone, end: DVec3) -> Vec<Vec<DVec3>> {
    let (at, radius) = (bone.at, bone.radius);
    let along = (end - at).normalize_or(DVec3::Y);
    let across = along.cross(if along.z.abs() < 0.9 { DVec3::Z } else { DVec3::Y }).normalize();
    let circle = |share: f64, radius: f64| {
        let angles = (0..ROUND).map(|corner| TAU * corner as f64 / ROUND as f64);
        let spokes = angles.map(|angle| across * angle.cos() + along.cross(across) * angle.sin());
        spokes.map(|spoke| at.lerp(end, share) + spoke * radius).collect()
    };
    let rectangle =
        |middle: DVec3, a: DVec3, b: DVec3| [a + b, b - a, -a - b, a - b].map(|c| middle + c).to_vec();
    match bone.shape {
        Shape::Bare => Vec::new(),
        Shape::Tube => [0.0, 0.5, 1.0].map(|share| circle(share, radius)).to_vec(),
        Shape::Ball => {
            let latitudes = (1..6).map(|step| PI * f64::from(step) / 6.0);
            latitudes.map(|angle| circle((1.0 - angle.cos()) / 2.0, radius * angle.sin())).collect()
        }
        Shape::Palm => {
            let (up, wide) = (DVec3::Y * radius * PALM_FLATNESS, along.cross(DVec3::Y) * radius);
            [at, end].map(|middle| rectangle(middle, up, wide)).to_vec()
        }
        Shape::Sole => {
            let heel = if bone.label.contains("Toes") { at.z } else { at.z - radius };
            let section = |z| rectangle(dvec3(at.x, at.y / 2.0, z), DVec3::X * radius, DVec3::Y * at.y / 2.0);
            [heel, end.z].map(section).to_vec()
        }
    }
}

/// The skin in the pose `bind`. A vertex's slot is its bone's place among those that are joints.
pub(super) fn mesh(toy: &Toy, bind: &[DAffine3]) -> Mesh {
    let (mut vertices, mut slots, mut indices) = (Vertices::default(), Vec::new(), Vec::new());
    for (slot, (bone, world)) in (0..).zip(toy.bones.iter().zip(bind).filter(|(bone, _)| bone.is_joint)) {
        let rings = rings(bone, toy.end(&bone.label));
        let Some(corners) = rings.first().map(|ring| ring.len() as u32) else { continue };
        let (first, last) = (slots.len() as u32, rings.len() as u32 - 1);
        let vertex = |ring: u32, corner: u32| first + ring * corners + corner % corners;
        for (ring, corner) in (0..last).flat_map(|ring| (0..corners).map(move |corner| (ring, corner))) {
            let quad = [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)];
            indices.extend(quad.map(|(along, round)| vertex(ring + along, corner + round)));
        }
        for corner in 1..corners - 1 {
            indices.extend([0, corner + 1, corner].map(|corner| vertex(0, corner)));
            indices.extend([0, corner, corner + 1].map(|corner| vertex(last, corner)));
        }
        for point in rings.concat() {
            vertices.positions.push(world.transform_point3(point - bone.at).as_vec3());
            slots.push([slot, 0, 0, 0]);
        }
    }
    vertices.influences.push(Influences { weights: vec![[1.0, 0.0, 0.0, 0.0]; slots.len()], slots });
    let (vertices, indices) = (Arc::new(vertices), Some(Arc::new(indices)));
    Mesh { primitives: vec![Primitive { vertices, indices, ..Primitive::default() }], ..Mesh::default() }
}
