//! Morph targets as blend shapes: one channel for each, with one shape.

use glam::{DVec3, Vec3};
use rcsf_scene::{Mesh, Result};

use super::document::{Document, Id};
use super::geometry::Geometry;
use super::mend_name;
use super::record::{NUMBER, Record, property};
use crate::export::legal_names;
use crate::job::{Notes, Tally};

/// The property that holds a channel's weight.
pub(super) const WEIGHT: &str = "DeformPercent";
/// A weight of one.
pub(super) const FULL: f64 = 100.0;

/// 3ds Max's name for the deformer. Importers cut a deformer's name off the front of its channels', so the mesh's own
/// name is a worse choice.
const DEFORMER_NAME: &str = "Morpher";
/// About what a shape with no points takes in memory.
const SHAPE_BYTES: usize = 1024;

/// The name and resting percentage of each of a mesh's morph targets.
pub(super) struct Shapes(Vec<(String, f64)>);

/// What a shape adds to the control points that it moves.
#[derive(Default)]
struct Offsets {
    points: Vec<i32>,
    positions: Vec<DVec3>,
    normals: Vec<DVec3>,
}

impl Shapes {
    pub fn of(mesh: &Mesh, weights: &[f32], notes: &mut Notes) -> Self {
        let names = (0..weights.len()).map(|morph| mesh.morph_names.get(morph).map_or("", String::as_str));
        let percents = weights.iter().map(|&weight| f64::from(weight) * FULL);
        Self(legal_names(names, "shape", mend_name, notes).into_iter().zip(percents).collect())
    }

    /// The geometry repeats each weight as a property of its own, which is where older importers look.
    pub fn properties(&self) -> impl Iterator<Item = Record> {
        self.0.iter().map(|(name, percent)| property(name, NUMBER).value(*percent))
    }

    /// Returns the channels.
    pub fn add(
        &self,
        geometry: &Geometry<'_>,
        geometry_id: Id,
        document: &mut Document,
        tally: &mut Tally<'_>,
    ) -> Result<Vec<Id>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let deformer = document
            .add(["Deformer", "Deformer", "BlendShape"], DEFORMER_NAME, |it| it.field("Version", 100));
        document.connect(deformer, geometry_id);
        let mut channels = Vec::new();
        for (morph, (name, percent)) in self.0.iter().enumerate() {
            tally.budget.checkpoint("writing blend shapes", morph, self.0.len())?;
            let Offsets { points, positions, normals } = offsets(geometry, morph);
            tally.table(1, SHAPE_BYTES + 2 * size_of_val(&*positions))?;
            let channel = document.add(["Deformer", "SubDeformer", "BlendShapeChannel"], name, |channel| {
                (channel.field("Version", 100).properties([property(WEIGHT, NUMBER).value(*percent)]))
                    .field(WEIGHT, *percent)
                    .field("FullWeights", [FULL].as_slice())
            });
            let shape = document.add(["Geometry", "Geometry", "Shape"], name, |shape| {
                (shape.field("Version", 100).field("Indexes", &*points))
                    .field("Vertices", &*positions)
                    .field("Normals", &*normals)
            });
            document.connect(channel, deformer);
            document.connect(shape, channel);
            channels.push(channel);
        }
        Ok(channels)
    }
}

fn offsets(geometry: &Geometry<'_>, morph: usize) -> Offsets {
    let mut offsets = Offsets::default();
    for &(list, start) in &geometry.lists {
        let morph = &list.morphs[morph];
        for vertex in 0..morph.positions.len().max(morph.normals.len()) {
            let at = |values: &[Vec3]| values.get(vertex).map_or(DVec3::ZERO, |value| value.as_dvec3());
            let (shift, bend) = (at(&morph.positions), at(&morph.normals));
            if shift != DVec3::ZERO || bend != DVec3::ZERO {
                let (matrix, turn) = geometry.placing.of(list, vertex);
                // The normal is brought back to unit length, and its change must keep in proportion.
                let length = (*turn * at(&list.normals)).length();
                offsets.points.push((start + vertex) as i32);
                offsets.positions.push(matrix.transform_vector3(shift));
                offsets.normals.push(if length.is_normal() { *turn * bend / length } else { DVec3::ZERO });
            }
        }
    }
    // Importers drop a shape with no points, which would renumber the others.
    if offsets.points.is_empty() {
        return Offsets { points: vec![0], positions: vec![DVec3::ZERO], normals: vec![DVec3::ZERO] };
    }
    offsets
}
