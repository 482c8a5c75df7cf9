//! Collects poses into tracks.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use rcsf_scene::{Hemisphere, Target, Track, Transform};

/// Keys that all lie within this of the first are one value, rounded in different ways.
const ROUNDING: f32 = 4e-7;

/// One list of keys for each thing that is animated.
pub struct Recorder {
    channels: Vec<(Target, Vec<f32>)>,
}

fn width(target: &Target) -> usize {
    if matches!(target, Target::Rotation(_)) { 4 } else { 3 }
}

impl Recorder {
    /// Makes room for so many frames.
    pub fn new(targets: Vec<Target>, frames: usize) -> Self {
        let channel = |target: Target| {
            let values = Vec::with_capacity(frames * width(&target));
            (target, values)
        };
        Self { channels: targets.into_iter().map(channel).collect() }
    }

    /// Appends a frame.
    pub fn push(&mut self, pose: &[Transform]) {
        for (target, values) in &mut self.channels {
            match *target {
                Target::Rotation(node) => {
                    let key = Vec4::from(pose[node].rotation.as_quat());
                    let last = values.last_chunk().map_or(key, |&last| Vec4::from(last));
                    values.extend_from_slice(&key.beside(last).to_array());
                }
                Target::Translation(node) => {
                    values.extend_from_slice(&pose[node].translation.as_vec3().to_array())
                }
                Target::Scale(node) => values.extend_from_slice(&pose[node].scale.as_vec3().to_array()),
                _ => {}
            }
        }
    }

    /// The tracks. One that never changes keeps only its ends, and is left out if it is at rest and not
    /// `essential`: engines hold the last clip's value for a joint that has no track.
    pub fn finish(
        self,
        times: &[f32],
        rest: &[Transform],
        essential: impl Fn(&Target) -> bool,
    ) -> Vec<Track> {
        let all: Arc<[f32]> = times.into();
        let ends: Arc<[f32]> =
            if times.len() > 2 { [times[0], times[times.len() - 1]].into() } else { all.clone() };
        let track = |(target, values): (Target, Vec<f32>)| {
            let first = values.get(..width(&target))?;
            let size = first.iter().fold(0.0, |size: f32, value| size.max(value.abs()));
            let near = |key: &[f32]| key.iter().zip(first).all(|(a, b)| (a - b).abs() <= ROUNDING * size);
            if !values.chunks_exact(first.len()).all(near) {
                return Some(Track::linear(target, all.clone(), values));
            }
            let vector = |vector: glam::DVec3| near(&Vec3::to_array(&vector.as_vec3()));
            let at_rest = match target {
                Target::Rotation(node) => {
                    [1.0, -1.0].iter().any(|&sign| near(&(rest[node].rotation * sign).as_quat().to_array()))
                }
                Target::Translation(node) => vector(rest[node].translation),
                Target::Scale(node) => vector(rest[node].scale),
                _ => false,
            };
            (!at_rest || essential(&target))
                .then(|| Track::linear(target, ends.clone(), first.repeat(ends.len())))
        };
        self.channels.into_iter().filter_map(track).collect()
    }
}
