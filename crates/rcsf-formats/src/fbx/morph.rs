//! Blend shapes as morph targets. An FBX channel may pass through in-between shapes on the way to its
//! last one. Each shape becomes a target, and the channel's weight is shared out between neighbours.

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Code, Morph, Result};

use super::math::vector;
use super::mesh::normal_matrix;
use crate::job::{Job, Note, Tally};

const IN_BETWEENS: Note = Note(
    Code::changed("in-between-shapes-split"),
    "in-between shapes became morph targets of their own, NAME@PERCENT, for",
);

/// A mesh's channels, in the order of their morph targets.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// Appends the weight of each of a channel's shapes when the channel is at `weight`.
pub(super) fn share_out(channel: &ufbx::BlendChannel, weight: f64, out: &mut Vec<f32>) {
    let keys = &channel.keyframes;
    let first = out.len();
    out.resize(first + keys.len(), 0.0);
    // The stops are the shapes, which ufbx sorts by weight, and the plain mesh at zero.
    let plain = keys.partition_point(|key| key.target_weight < 0.0);
    let shape_at = |stop: usize| (stop != plain).then(|| stop - usize::from(stop > plain));
    let weight_at = |stop: usize| shape_at(stop).map_or(0.0, |shape| keys[shape].target_weight);
    let Some(upper) = (1..=keys.len()).find(|&stop| stop == keys.len() || weight_at(stop) > weight) else {
        return;
    };
    let span = weight_at(upper) - weight_at(upper - 1);
    let along = if span > 0.0 { (weight - weight_at(upper - 1)) / span } else { 0.0 };
    for (stop, share) in [(upper - 1, 1.0 - along), (upper, along)] {
        if let Some(shape) = shape_at(stop) {
            out[first + shape] = share as f32;
        }
    }
}

/// The shapes of one mesh.
#[derive(Default)]
pub(super) struct Shapes<'a> {
    pub names: Vec<String>,
    pub resting_weights: Vec<f32>,
    shapes: Vec<&'a ufbx::BlendShape>,
}

impl<'a> Shapes<'a> {
    pub fn of(mesh: &'a ufbx::Mesh, job: &mut Job<'_>) -> Result<Self> {
        let mut all = Self::default();
        for deformer in &mesh.blend_deformers {
            // Maya puts the deformer's name before the one that the artist gave.
            let prefix = format!("{}.", deformer.element.name);
            for channel in &deformer.channels {
                job.tally.table(channel.keyframes.len(), size_of::<Morph>())?;
                let name = channel.element.name.strip_prefix(&prefix).unwrap_or(&channel.element.name);
                let Some((_, in_betweens)) = channel.keyframes.split_last() else { continue };
                for key in in_betweens {
                    all.names.push(format!("{name}@{:.0}", key.target_weight * 100.0));
                    job.notes.add(IN_BETWEENS, name);
                }
                all.names.push(name.to_owned());
                all.shapes.extend(channel.keyframes.iter().map(|key| &*key.shape));
                share_out(channel, channel.weight, &mut all.resting_weights);
            }
        }
        Ok(all)
    }

    /// The morphs of vertices that have these control points and, in the file's space, these normals.
    pub fn morphs(
        &self,
        points: &[u32],
        normals: &[Vec3],
        bake: DAffine3,
        tally: &mut Tally<'_>,
    ) -> Result<Vec<Morph>> {
        if self.shapes.is_empty() {
            return Ok(Vec::new());
        }
        tally.table(self.shapes.len(), size_of::<Morph>())?;
        let mut by_point: Vec<(u32, usize)> = points.iter().copied().zip(0..).collect();
        by_point.sort_unstable();
        let vertices_at = |point: u32| {
            let from = by_point.partition_point(|pair| pair.0 < point);
            by_point[from..].iter().take_while(move |pair| pair.0 == point).map(|pair| pair.1)
        };
        let turn = normal_matrix(bake);
        let baked = |normal: DVec3| (turn * normal).normalize_or_zero();

        let mut morphs = vec![Morph::default(); self.shapes.len()];
        for (done, (shape, morph)) in self.shapes.iter().zip(&mut morphs).enumerate() {
            tally.budget.checkpoint("reading blend shapes", done, self.shapes.len())?;
            let mut add = |list: &mut Vec<Vec3>, vertex: usize, delta: DVec3| -> Result<()> {
                if delta != DVec3::ZERO {
                    if list.is_empty() {
                        tally.table(points.len(), size_of::<Vec3>())?;
                        list.resize(points.len(), Vec3::ZERO);
                    }
                    list[vertex] += delta.as_vec3();
                }
                Ok(())
            };
            for (entry, (&point, &offset)) in
                shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
            {
                let strength = shape.offset_weights.get(entry).copied().unwrap_or(1.0);
                let bend = shape.normal_offsets.get(entry).map(|&bend| vector(bend) * strength);
                for vertex in vertices_at(point) {
                    add(&mut morph.positions, vertex, bake.transform_vector3(vector(offset) * strength))?;
                    if let Some(bend) = bend.filter(|bend| bend.is_finite()) {
                        let normal = normals[vertex].as_dvec3();
                        add(&mut morph.normals, vertex, baked(normal + bend) - baked(normal))?;
                    }
                }
            }
        }
        Ok(morphs)
    }
}
