//! Animation clips, and the sampling of their tracks.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::{Extra, NodeId};

/// A named animation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// May be empty.
    pub name: String,
    /// At most one for each target.
    pub tracks: Vec<Track>,
    /// Unread JSON.
    pub extra: Extra,
}

impl Clip {
    /// The times of the first and last key of any track, in seconds. Zeros if it has no track.
    pub fn span(&self) -> (f32, f32) {
        let ends = self.tracks.iter().filter_map(|track| Some((*track.times.first()?, *track.times.last()?)));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    /// Seconds from the first key to the last.
    pub fn duration(&self) -> f32 {
        let (start, end) = self.span();
        end - start
    }

    /// The number of keys in its longest track.
    pub fn frame_count(&self) -> usize {
        self.tracks.iter().map(|track| track.times.len()).max().unwrap_or(0)
    }
}

/// What a track animates.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Three numbers a key.
    Translation(NodeId),
    /// Four numbers a key: x, y, z, w.
    Rotation(NodeId),
    /// Three numbers a key.
    Scale(NodeId),
    /// One number a key for each morph target of the node's mesh.
    MorphWeights(NodeId),
    /// One number a key: the weight of the [`Expression`](crate::Expression) of this name, on whichever face plays it.
    Expression(String),
    /// Four numbers a key: the rotation that takes the head's forward direction, +Z, to where the eyes look.
    Gaze,
    /// Something that an extension defines, such as `KHR_animation_pointer`.
    Other {
        /// The glTF channel's `target` object.
        json: Extra,
        /// The glTF `type` of the values, such as `VEC3`.
        element: String,
    },
}

impl Target {
    /// The node that is animated, where there is one.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Translation(node) | Self::Rotation(node) | Self::Scale(node) | Self::MorphWeights(node) => {
                Some(node)
            }
            Self::Expression(_) | Self::Gaze | Self::Other { .. } => None,
        }
    }

    /// The node and the property that a `KHR_animation_pointer` target names. The node may not exist.
    pub fn pointed_at(&self) -> Option<(NodeId, &str)> {
        let Self::Other { json, .. } = self else { return None };
        node_property(json.get("extensions")?["KHR_animation_pointer"]["pointer"].as_str()?)
    }

    /// Whether it is an expression or the gaze, which move nothing until they are retargeted onto a face.
    pub fn is_facial(&self) -> bool {
        matches!(self, Self::Expression(_) | Self::Gaze)
    }
}

/// The node and the rest of a JSON pointer such as `/nodes/3/translation`. The node may not exist.
pub fn node_property(pointer: &str) -> Option<(NodeId, &str)> {
    let (index, property) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((NodeId(index.parse().ok()?), property))
}

/// What lies between two keys, as glTF defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier key.
    Step,
    /// A straight line, or for rotations the shorter arc.
    #[default]
    Linear,
    /// A Hermite spline. Each key holds its in-tangent, value and out-tangent, in that order.
    CubicSpline,
}

/// The keys of one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What it animates.
    pub target: Target,
    /// In seconds, rising, and at least one. Tracks with the same times share the list.
    pub times: Arc<[f32]>,
    /// The keys' numbers, one key after another.
    pub values: Vec<f32>,
    /// What lies between keys.
    pub interpolation: Interpolation,
    /// Unread JSON of the glTF channel. That of its sampler and target are under those keys.
    pub extra: Extra,
}

impl Track {
    /// A track with linear interpolation.
    pub fn linear(target: Target, times: Arc<[f32]>, values: Vec<f32>) -> Self {
        Self { target, times, values, interpolation: Interpolation::Linear, extra: Extra::new() }
    }

    /// How many numbers make one value.
    pub fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.values_per_key()).max(1)
    }

    /// Three for a spline, which has tangents, and otherwise one.
    pub fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// Each key's value, without a spline's tangents.
    pub fn keys(&self) -> impl Iterator<Item = &[f32]> {
        let per_key = self.values_per_key();
        self.values.chunks_exact(self.width().max(1)).skip(per_key / 2).step_by(per_key)
    }

    /// Moves every key of a translation track. A spline's tangents stay as they are.
    pub fn shift(&mut self, by: Vec3) {
        let per_key = self.values_per_key();
        for key in self.values.chunks_exact_mut(3).skip(per_key / 2).step_by(per_key) {
            (Vec3::from_slice(key) + by).write_to_slice(key);
        }
    }

    /// Writes the value at `time` into `out`, which is [`Track::width`] long. The ends are held.
    pub fn sample(&self, time: f32, out: &mut [f32]) {
        self.sample_near(&mut 0, time, out);
    }

    /// As [`Track::sample`], for playing forwards. `cursor` starts at 0, and remembers the key to try first.
    #[inline]
    pub fn sample_near(&self, cursor: &mut usize, time: f32, out: &mut [f32]) {
        if self.times.get(*cursor) == Some(&time) && self.interpolation != Interpolation::CubicSpline {
            out.copy_from_slice(&self.values[*cursor * out.len()..][..out.len()]);
            *cursor += 1;
        } else {
            *cursor = self.times.partition_point(|&t| t <= time);
            self.sample_after(cursor.saturating_sub(1), time, out);
        }
    }

    /// The value of a translation or scale track at `time`.
    pub fn sample_vec3(&self, time: f32) -> Vec3 {
        let mut value = [0.0; 3];
        self.sample(time, &mut value);
        Vec3::from_array(value)
    }

    /// The value of a rotation track at `time`.
    pub fn sample_quat(&self, time: f32) -> Quat {
        let mut value = [0.0; 4];
        self.sample(time, &mut value);
        unit_or_identity(&value)
    }

    /// As [`Track::sample`], given the last key at or before `time`.
    fn sample_after(&self, key: usize, time: f32, out: &mut [f32]) {
        let (width, per_key) = (out.len(), self.values_per_key());
        let part = |key: usize, part: usize| &self.values[(key * per_key + part) * width..][..width];
        let value = |key: usize| part(key, per_key / 2);
        let between = key + 1 < self.times.len() && time > self.times[key];
        if !between || self.interpolation == Interpolation::Step {
            return out.copy_from_slice(value(key));
        }
        let (from, to) = (value(key), value(key + 1));
        let span = self.times[key + 1] - self.times[key];
        let u = (time - self.times[key]) / span;
        if self.interpolation == Interpolation::CubicSpline {
            let (leaving, arriving, v) = (part(key, 2), part(key + 1, 0), 1.0 - u);
            let eased = u * u * (3.0 - 2.0 * u);
            for (i, out) in out.iter_mut().enumerate() {
                *out =
                    from[i] + eased * (to[i] - from[i]) + span * u * v * (v * leaving[i] - u * arriving[i]);
            }
        } else if matches!(self.target, Target::Rotation(_) | Target::Gaze) {
            let (from, to) = (unit_or_identity(from).as_dquat(), unit_or_identity(to).as_dquat());
            from.slerp(to, f64::from(u)).as_quat().write_to_slice(out);
        } else {
            for (i, out) in out.iter_mut().enumerate() {
                *out = from[i] + u * (to[i] - from[i]);
            }
        }
    }
}

fn unit_or_identity(xyzw: &[f32]) -> Quat {
    glam::Vec4::from_slice(xyzw).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
