//! Samples the channels of a node together, as tracks of translation, rotation, scale or morph weights.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DMat4, DVec3};
use rcsf_scene::{Hemisphere, Interpolation, NodeId, Result, Target, Track, Transform};

use super::curve::Curve;
use super::document::matrix;
use super::nodes::{Placed, decompose};
use super::stack::Address;
use crate::collada::keys;
use crate::job::Job;

/// Keys that differ from the rest by less than this share of it differ only by their printed digits.
const AT_REST: f64 = 2e-6;

/// A curve, and the numbers that it sets.
pub(super) struct Driver {
    pub curve: Rc<Curve>,
    pub address: Address,
}

/// Makes the tracks of one clip.
pub(super) struct Baker {
    /// In the file's time. Its start, if it has one, is the clip's zero.
    span: RangeInclusive<f32>,
    pub tracks: Vec<Track>,
}

impl Baker {
    pub fn new(span: RangeInclusive<f32>) -> Self {
        Self { span, tracks: Vec::new() }
    }

    pub fn transform(
        &mut self,
        node: NodeId,
        placed: &Placed<'_>,
        drivers: &[Driver],
        job: &mut Job<'_>,
    ) -> Result<()> {
        let mut values = placed.stack.values.clone();
        let (times, interpolation) = self.times(drivers, values.len(), job)?;
        let mut keys: Vec<Transform> = Vec::with_capacity(times.len());
        for &time in &times {
            drivers.iter().for_each(|driver| driver.set(time, &mut values));
            let mut key = decompose(&placed.stack.evaluate(&values), placed.element)?;
            key.rotation = key.rotation.beside(keys.last().unwrap_or(&key).rotation);
            keys.push(key);
        }
        let rest = job.asset.nodes[node].rest;
        let turns = keys.iter().flat_map(|key| key.rotation.as_quat().to_array()).collect();
        // A matrix holds all three, though most joints only turn.
        let changing = |part: fn(&Transform) -> DVec3| {
            let rests = |key| part(key).distance(part(&rest)) <= AT_REST * part(&rest).length();
            let values = keys.iter().flat_map(|key| part(key).as_vec3().to_array());
            (!keys.iter().all(rests)).then(|| values.collect::<Vec<f32>>())
        };
        let parts = [
            (Target::Translation(node), changing(|key| key.translation)),
            (Target::Rotation(node), Some(turns)),
            (Target::Scale(node), changing(|key| key.scale)),
        ];
        let times = self.clip_times(times);
        for (target, values) in parts.into_iter().filter_map(|(target, values)| Some((target, values?))) {
            self.tracks.push(Track { interpolation, ..Track::linear(target, Arc::clone(&times), values) });
        }
        Ok(())
    }

    pub fn morph_weights(&mut self, node: NodeId, drivers: &[Driver], job: &mut Job<'_>) -> Result<()> {
        let Some(mesh) = job.asset.nodes[node].mesh else { return Ok(()) };
        let mut weights: Vec<f64> = job.asset.meshes[mesh].morph_weights.iter().map(|&w| w.into()).collect();
        let (times, interpolation) = self.times(drivers, weights.len(), job)?;
        let mut values = Vec::with_capacity(times.len() * weights.len());
        for &time in &times {
            drivers
                .iter()
                .for_each(|driver| driver.curve.sample(time, &mut weights[driver.address.values.clone()]));
            values.extend(weights.iter().map(|&weight| weight as f32));
        }
        let track = Track::linear(Target::MorphWeights(node), self.clip_times(times), values);
        self.tracks.push(Track { interpolation, ..track });
        Ok(())
    }

    /// The file's times to sample at. `width` is the count of numbers that each sample has.
    fn times(
        &self,
        drivers: &[Driver],
        width: usize,
        job: &mut Job<'_>,
    ) -> Result<(Vec<f32>, Interpolation)> {
        let mut curves = Vec::new();
        for driver in drivers {
            let keys = driver.curve.keys(&self.span, driver.address.turns);
            job.tally.table(keys.0.len(), driver.curve.width * size_of::<f32>())?;
            curves.push(keys);
        }
        let (mut times, interpolation) = keys::merge(&curves, &mut job.tally)?;
        times.iter_mut().for_each(|time| *time = time.clamp(*self.span.start(), *self.span.end()));
        // Times that differ in the file may not once the clip starts at zero.
        times.dedup_by(|a, b| self.clip_time(*a) == self.clip_time(*b));
        let set: usize = drivers.iter().map(|driver| driver.curve.width).sum();
        job.tally.table(times.len(), width.max(set) * size_of::<f32>())?;
        job.tally.room_for((times.len() * size_of::<Transform>()) as u64)?;
        Ok((times, interpolation))
    }

    fn clip_time(&self, time: f32) -> f32 {
        if self.span.start().is_finite() { time - self.span.start() } else { time }
    }

    /// The list of the last track, if it is the same.
    fn clip_times(&self, times: Vec<f32>) -> Arc<[f32]> {
        let times: Arc<[f32]> = times.into_iter().map(|time| self.clip_time(time)).collect();
        self.tracks.last().map(|track| &track.times).filter(|last| **last == times).cloned().unwrap_or(times)
    }
}

impl Driver {
    /// Between two matrices a node turns, as in every tool. Blending their numbers would shrink it.
    fn set(&self, time: f32, values: &mut [f64]) {
        let out = &mut values[self.address.values.clone()];
        let Some((ends, share)) = self.curve.line_at(time).filter(|_| out.len() == 16) else {
            return self.curve.sample(time, out);
        };
        let [from, to] = ends.map(|rows| Transform::from_affine(&matrix(rows)));
        let between = DMat4::from_scale_rotation_translation(
            from.scale.lerp(to.scale, share),
            from.rotation.slerp(to.rotation, share),
            from.translation.lerp(to.translation, share),
        );
        between.transpose().write_cols_to_slice(out);
    }
}
