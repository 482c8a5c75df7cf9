//! Finds the least turn of a shoulder and an elbow that brings a hand to its place and the arm out of the body.

use std::cell::OnceCell;

use glam::{Mat3A, Mat4, Quat, Vec3A, Vec4};

use super::figure::{ArmPose, FOREARM_PROBES, HAND, PROBES, Probe, SOLIDS, Stance};
use super::touch::{Pair, Touch};

// Lengths are in arms, and angles in radians.
/// The costs of a squared move. The elbow's is the lower, so that it swivels before the hand gives way.
const ELBOW_COST: f32 = 0.15;
/// For a free hand, and for one that touches.
const HAND_COST: [f32; 2] = [1.0, 8.0];
/// The cost of a squared turn, without which a nearly straight arm would spin to move its elbow.
const TURN_COST: f32 = 0.06;
/// The cost of a squared step. It keeps an arm from flitting between two ways out that are nearly as good.
const STEP_COST: f32 = 0.25;
/// The cost of a squared overlap, for each probe.
const OVERLAP_COST: [f32; PROBES] = [15.0, 40.0, 60.0, 60.0];
/// Overlap costs this many times less while the hands meet, so that short arms still clap over a big belly.
const CLASP_YIELD: f32 = 12.0;
/// Flesh gives by this much, for each probe. An arm that hangs against the ribs is left there.
const GIVE: [f32; PROBES] = [0.04, 0.025, 0.015, 0.01];
/// Surfaces this near are kept in mind during a step.
const NEAR: f32 = 0.12;
/// A step is short enough for the surfaces to be nearly flat.
const LONGEST_STEP: f32 = 0.3;
/// Rounds in which the surfaces that an arm meets settle their shares of a step.
const ROUNDS: usize = 6;
/// An elbow is not straightened or folded past these, unless the plain transfer has it so.
const BENDS: [f32; 2] = [0.15, 2.5];

/// A change to an arm: the shoulder's turn as a vector, and the elbow's added bend. Small ones are in radians.
pub type Change = Vec4;

/// The turn for a vector of a [`Change`].
pub fn turn(vector: Vec3A) -> Quat {
    Quat::from_vec4(vector.extend(2.0)).normalize()
}

/// One arm of the target in one pose.
pub struct Problem<'a> {
    pub pair: &'a Pair,
    pub stances: &'a [Stance; 2],
    pub side: usize,
    /// The target's overlaps in the T-pose, as gaps.
    pub built_in: &'a [[f32; SOLIDS]; PROBES],
    /// Those of [`Problem::allowed`] that have been asked for.
    pub allowances: [[OnceCell<f32>; SOLIDS]; PROBES],
}

/// A limit on a step: its dot product with `row` should be at least `least`.
#[derive(Clone, Copy, Default)]
struct Limit {
    row: Vec4,
    least: f32,
    softness: f32,
}

impl Problem<'_> {
    fn plain(&self) -> &ArmPose {
        &self.stances[1].arms[self.side]
    }

    pub fn changed(&self, change: Change) -> ArmPose {
        let (plain, swing) = (self.plain(), turn(Vec3A::from_vec4(change)));
        let forearm = Mat3A::from_quat(swing * turn(plain.hinge * change.w));
        let elbow = plain.shoulder + swing * (plain.elbow - plain.shoulder);
        let wrist = elbow + forearm * (plain.wrist - plain.elbow);
        let hand = if self.pair.0[1].arms[self.side].has_stiff_wrist() { forearm } else { Mat3A::IDENTITY };
        ArmPose {
            shoulder: plain.shoulder,
            elbow,
            wrist,
            hinge: swing * plain.hinge,
            hand: wrist + hand * (plain.hand - plain.wrist),
            hand_axes: hand * plain.hand_axes,
        }
    }

    /// The overlap, as a gap, that the source has now or the target always.
    fn allowed(&self, probe: usize, solid: usize) -> f32 {
        *self.allowances[probe][solid].get_or_init(|| {
            let (source, theirs) = (&self.pair.0[0], &self.stances[0]);
            let own = source.gap(theirs, theirs.probe(self.side, probe), solid, 0.0);
            own.map_or(0.0, |own| self.pair.matching_gap(own.width)).min(self.built_in[probe][solid])
        })
    }

    /// For each probe and solid that have less than `within` to spare: the probe, what it has, and the way out.
    #[inline]
    fn each_near(&self, pose: &ArmPose, within: f32, mut visit: impl FnMut(usize, f32, Vec3A)) {
        let (target, ours, side) = (&self.pair.0[1], &self.stances[1], self.side);
        for (number, give) in GIVE.into_iter().enumerate() {
            for solid in 0..SOLIDS {
                let Some(gap) = target.gap(ours, Probe { side, pose, number }, solid, within - give) else {
                    continue;
                };
                visit(number, gap.width + give - self.allowed(number, solid), gap.normal);
            }
        }
    }

    /// Whether the plain transfer is deeper in the body than the source is.
    pub fn overlaps(&self) -> bool {
        let mut overlaps = false;
        self.each_near(self.plain(), 0.0, |_, spare, _| overlaps |= spare < 0.0);
        overlaps
    }

    /// A better change than `change`.
    pub fn step(&self, change: Change, touch: &Touch) -> Change {
        let (plain, pose) = (self.plain(), self.changed(change));
        // A hand that keeps its rotation moves as its wrist does.
        let lever = if self.pair.0[1].arms[self.side].has_stiff_wrist() { pose.hand } else { pose.wrist };
        let row = |probe: usize, way: Vec3A| {
            let point = if probe < FOREARM_PROBES.len() { pose.probe(probe) } else { lever };
            (point - pose.shoulder).cross(way).extend(pose.hinge.cross(point - pose.elbow).dot(way))
        };

        let (mut stiffness, mut pull) = (Mat4::IDENTITY * (TURN_COST + STEP_COST), -change * TURN_COST);
        let hand_cost = HAND_COST[0] + touch.weight * (HAND_COST[1] - HAND_COST[0]);
        let springs = [
            (0, ELBOW_COST, plain.elbow + touch.shift / 2.0 - pose.elbow),
            (HAND, hand_cost, plain.hand + touch.shift - pose.hand),
        ];
        for (probe, cost, miss) in springs {
            for way in Vec3A::AXES {
                let row = row(probe, way);
                stiffness += Mat4::from_cols(row * row.x, row * row.y, row * row.z, row * row.w) * cost;
                pull += row * (cost * miss.dot(way));
            }
        }

        let (upper, lower) = (pose.elbow - pose.shoulder, pose.wrist - pose.elbow);
        let bend = upper.cross(lower).dot(pose.hinge).atan2(upper.dot(lower));
        let mut limits = [Limit::default(); PROBES * SOLIDS + 2];
        limits[0] = Limit { row: Vec4::W, least: (BENDS[0] - bend).min(-change.w), softness: 0.0 };
        limits[1] = Limit { row: Vec4::NEG_W, least: (bend - BENDS[1]).min(change.w), softness: 0.0 };
        let (mut count, yielding) = (2, 1.0 + CLASP_YIELD * touch.clasp.powi(2));
        self.each_near(&pose, NEAR, |probe, spare, normal| {
            limits[count] =
                Limit { row: row(probe, normal), least: -spare, softness: yielding / OVERLAP_COST[probe] };
            count += 1;
        });

        let step = limited(stiffness.inverse(), pull, &limits[..count]);
        let step = step.clamp_length_max(LONGEST_STEP);
        let swing = turn(Vec3A::from_vec4(step)) * turn(Vec3A::from_vec4(change));
        (swing.xyz() * 2.0 / swing.w).extend(change.w + step.w)
    }
}

/// The step that `pull` makes against some limits, each of which in turn pushes back as hard as it must.
fn limited(compliance: Mat4, pull: Vec4, limits: &[Limit]) -> Vec4 {
    let (mut step, mut forces) = (compliance * pull, [0.0; PROBES * SOLIDS + 2]);
    for _ in 0..ROUNDS {
        for (limit, force) in limits.iter().zip(&mut forces).rev() {
            let short = limit.least - limit.row.dot(step) - limit.softness * *force;
            if short > 0.0 || *force > 0.0 {
                let response = compliance * limit.row;
                let added = (short / (limit.row.dot(response) + limit.softness)).max(-*force);
                (*force, step) = (*force + added, step + response * added);
            }
        }
    }
    step
}
