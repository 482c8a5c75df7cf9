//! How alike two bodies' joints turn, and how smoothly.

use glam::{DQuat, DVec3};
use rcsf_humanoid::Humanoid;
use rcsf_scene::{NodeId, rotation_angle};
use rcsf_skeleton::Joint;
use serde::Serialize;

use super::roles::counterparts;
use super::tally::{Errors, figure};
use crate::retargeter::SourceView;

/// A joint that moves by less than about this many radians is still, but for the rounding of its keys.
const STILL: f64 = 1e-5;

/// The error of a joint is the angle between its world turn from the T-pose in the source and in the result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AngleFigures {
    /// How many joints have a counterpart and were compared.
    pub joints: usize,
    /// From -1 to 1, of the joints' bends over time. `None` if either body does not bend.
    pub correlation: Option<f64>,
    /// Over all joints and frames.
    pub mean_error_deg: Option<f64>,
    /// Of any joint in any frame.
    pub worst_error_deg: Option<f64>,
    /// The result's joint that has it.
    pub worst_joint: Option<Joint>,
    /// When, in the result's clip.
    pub worst_at_s: Option<f64>,
}

/// One joint of both bodies. Each array holds the source's, then the result's.
struct Pair {
    joint: Joint,
    nodes: [NodeId; 2],
    /// The nearest pair above it.
    parents: Option<[NodeId; 2]>,
    /// The sum of its bends from that pair.
    bends: [DVec3; 2],
    /// Its turn in the frame before, and the step that led to that.
    past: [(DQuat, DVec3); 2],
}

pub struct Angles {
    pairs: Vec<Pair>,
    /// Takes the source's axes to the result's. A mirror reverses the sense of a turn, so it is a rotation here.
    to_result: DQuat,
    errors: Errors,
    frames: usize,
    /// Sums of the squares of the source's bends, of the result's, and of their products.
    moments: [f64; 3],
    /// Sums of squares.
    accelerations: [f64; 2],
}

impl Angles {
    pub fn new(source: &SourceView<'_>, result: &Humanoid) -> Self {
        let shared = counterparts(source.rig.body, result, source.mirrored);
        let mut by_node = vec![None; result.t_pose().len()];
        shared.iter().for_each(|&(_, nodes)| by_node[nodes[1]] = Some(nodes));
        let pair = |&(joint, nodes): &(Joint, [NodeId; 2])| {
            let above = result.tree().lineage(nodes[1]).skip(1).find_map(|node| by_node[node]);
            Pair { joint, nodes, parents: above, bends: Default::default(), past: Default::default() }
        };
        Self {
            pairs: shared.iter().map(pair).collect(),
            to_result: source.to_target.rotation,
            errors: Errors::default(),
            frames: 0,
            moments: [0.0; 3],
            accelerations: [0.0; 2],
        }
    }

    pub fn add(&mut self, turns: [&[DQuat]; 2], time: f64, has_past: bool) {
        let to_result = self.to_result;
        let turns_of = |[source, result]: [NodeId; 2]| {
            [to_result * turns[0][source] * to_result.conjugate(), turns[1][result]]
        };
        self.frames += 1;
        for pair in &mut self.pairs {
            let now = turns_of(pair.nodes);
            self.errors.add(rotation_angle(now[0], now[1]).to_degrees(), pair.joint, time);
            if let Some(above) = pair.parents.map(turns_of) {
                let [a, b] = [0, 1].map(|end| chord(above[end].conjugate() * now[end]));
                pair.bends = [pair.bends[0] + a, pair.bends[1] + b];
                self.moments
                    .iter_mut()
                    .zip([a.dot(a), b.dot(b), a.dot(b)])
                    .for_each(|(sum, term)| *sum += term);
            }
            for ((past, now), sum) in pair.past.iter_mut().zip(now).zip(&mut self.accelerations) {
                let step = chord(now * past.0.conjugate());
                *sum += if has_past { step.distance_squared(past.1) } else { 0.0 };
                *past = (now, step);
            }
        }
    }

    pub fn figures(&self) -> AngleFigures {
        let (worst_error_deg, worst_joint, worst_at_s) = self.errors.worst();
        AngleFigures {
            joints: self.pairs.len(),
            correlation: self.correlation(),
            mean_error_deg: self.errors.mean.figure(),
            worst_error_deg,
            worst_joint,
            worst_at_s,
        }
    }

    pub fn acceleration_ratio(&self) -> Option<f64> {
        let [source, result] = self.accelerations;
        figure((result / source).sqrt()).filter(|_| self.is_motion(source))
    }

    /// Pearson's, with each joint about its own mean and all joints pooled, so that a still joint's noise has no say.
    fn correlation(&self) -> Option<f64> {
        let about_means = |moment: usize, [a, b]: [usize; 2]| {
            let of_sums: f64 = self.pairs.iter().map(|pair| pair.bends[a].dot(pair.bends[b])).sum();
            self.moments[moment] - of_sums / self.frames as f64
        };
        let (source, result) = (about_means(0, [0, 0]), about_means(1, [1, 1]));
        figure(about_means(2, [0, 1]) / (source * result).sqrt())
            .filter(|_| self.is_motion(source) && self.is_motion(result))
    }

    fn is_motion(&self, sum_of_squares: f64) -> bool {
        sum_of_squares > STILL * STILL * self.frames as f64
    }
}

/// A turn's axis times twice the sine of half its angle, which is within 10% of the angle up to a quarter turn.
fn chord(turn: DQuat) -> DVec3 {
    turn.xyz() * 2f64.copysign(turn.w)
}
