//! Gathers rows into tracks, a block at a time, so that the file's numbers are never all in memory.

use std::sync::Arc;

use rcsf_scene::{Node, NodeId, Target, Track};

use super::euler::{BLOCK, Rotations};
use super::hierarchy::{Channel, QUANTITIES, Quantity};

/// The keys so far of one quantity of one node.
struct Series {
    node: NodeId,
    quantity: Quantity,
    /// The column and axis of each channel, in the file's order.
    columns: Vec<(usize, usize)>,
    /// The position or scale on an axis that has no channel.
    rest: [f32; 3],
    /// The first frame's position or scale.
    first: [f32; 3],
    /// Empty while a position or scale has not changed, as most never do.
    values: Vec<f32>,
}

pub(super) struct Tracks {
    series: Vec<Series>,
    width: usize,
    frames: usize,
    /// The frames to make room for.
    likely_frames: usize,
}

impl Tracks {
    pub fn new(nodes: &[Node], channels: &[Channel], likely_frames: usize) -> Self {
        let numbered: Vec<(usize, &Channel)> = channels.iter().enumerate().collect();
        let mut series = Vec::new();
        for of_node in numbered.chunk_by(|a, b| a.1.node == b.1.node) {
            let node = of_node[0].1.node;
            for (_, quantity) in QUANTITIES {
                let wanted = of_node.iter().filter(|(_, channel)| channel.quantity == quantity);
                let columns: Vec<_> = wanted.map(|&(column, channel)| (column, channel.axis)).collect();
                let rest = &nodes[node].rest;
                let rest = if quantity == Quantity::Scale { rest.scale } else { rest.translation };
                let rest = rest.as_vec3().to_array();
                if !columns.is_empty() {
                    series.push(Series { node, quantity, columns, rest, first: rest, values: Vec::new() });
                }
            }
        }
        Self { series, width: channels.len(), frames: 0, likely_frames }
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The keys that are held.
    pub fn keys(&self) -> u64 {
        self.series.iter().filter(|series| !series.values.is_empty()).count() as u64 * self.frames as u64
    }

    /// Takes up to [`BLOCK`] complete rows, one after another.
    pub fn add(&mut self, rows: &[f64]) {
        let count = rows.len() / self.width;
        for series in self.series.iter_mut().filter(|_| count > 0) {
            let rows = rows.chunks_exact(self.width);
            match series.quantity {
                Quantity::Rotation => series.add_rotations(rows, self.likely_frames),
                _ => series.add_vectors(rows, self.frames, self.likely_frames),
            }
        }
        self.frames += count;
    }

    /// The tracks, with `frame_time` seconds between keys.
    pub fn finish(self, frame_time: f64) -> Vec<Track> {
        let times: Arc<[f32]> = (0..self.frames).map(|frame| (frame as f64 * frame_time) as f32).collect();
        self.series.into_iter().filter_map(|series| series.into_track(&times)).collect()
    }
}

type Rows<'a> = std::slice::ChunksExact<'a, f64>;

impl Series {
    fn add_rotations(&mut self, rows: Rows<'_>, likely_frames: usize) {
        let mut rotations = Rotations::IDENTITY;
        let mut degrees = [0.0; BLOCK];
        for &(column, axis) in &self.columns {
            for (angle, row) in degrees.iter_mut().zip(rows.clone()) {
                *angle = row[column];
            }
            rotations.turn(axis, &degrees);
        }
        if self.values.is_empty() {
            self.values.reserve_exact(4 * likely_frames);
        }
        rotations.append_to(&mut self.values, rows.len());
    }

    fn add_vectors(&mut self, rows: Rows<'_>, frames_before: usize, likely_frames: usize) {
        let mut keys = [self.rest; BLOCK];
        for &(column, axis) in &self.columns {
            for (key, row) in keys.iter_mut().zip(rows.clone()) {
                key[axis] = row[column] as f32;
            }
        }
        let keys = &keys[..rows.len()];
        if frames_before == 0 {
            self.first = keys[0];
        }
        if self.values.is_empty() {
            if keys.iter().all(|&key| key == self.first) {
                return;
            }
            self.values.reserve_exact(3 * likely_frames);
            self.values.extend(std::iter::repeat_n(self.first, frames_before).flatten());
        }
        self.values.extend_from_slice(keys.as_flattened());
    }

    fn into_track(mut self, times: &Arc<[f32]>) -> Option<Track> {
        if self.values.is_empty() {
            // Channels replace the OFFSET, but exporters that mean them to add to it leave them at zero.
            let unused = self.columns.iter().all(|&(_, axis)| self.first[axis] == 0.0);
            if unused || self.first == self.rest {
                return None;
            }
            self.values = self.first.repeat(times.len());
        }
        self.values.shrink_to_fit();
        let target = match self.quantity {
            Quantity::Position => Target::Translation(self.node),
            Quantity::Rotation => Target::Rotation(self.node),
            Quantity::Scale => Target::Scale(self.node),
        };
        Some(Track::linear(target, times.clone(), self.values))
    }
}
