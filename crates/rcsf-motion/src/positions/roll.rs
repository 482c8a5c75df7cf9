//! Aims a joint along its bone, and rolls it about the bone as far as its hints can be believed.

use glam::{DQuat, DVec3};
use rcsf_humanoid::geometry::{arc, degrees_between};

use super::smoothing::smoothed;

/// Seconds in which a roll that nothing shows fades to neutral. A hint of weight w is followed √w times as fast.
const FADE_TIME: f64 = 0.3;
/// The weight of a plain hint, which is followed within a few milliseconds.
pub const SURE: f64 = 2500.0;
/// A bend under the first number of degrees shows nothing, since limbs also bend a little sideways and
/// backwards. Past it the weight grows as the cube, in steps of the second.
const SLIGHT_BEND: [f64; 2] = [6.0, 3.5];
/// Degrees from neutral that a limb commonly rolls. A hint that says more loses weight, up to [`DOUBT`] at half
/// a turn: a slight bend that way is a limb bent backwards, and not one that has rolled over.
const USUAL_ROLL: f64 = 45.0;
const DOUBT: f64 = 1500.0;

/// A direction across a bone that shows its roll.
pub struct Hint {
    /// In the T-pose.
    pub rest: DVec3,
    /// In each frame, with its weight against 1 for the neutral roll.
    pub seen: Vec<(DVec3, f64)>,
}

impl Hint {
    pub fn sure(rest: DVec3, seen: Vec<DVec3>) -> Self {
        Self { rest, seen: seen.into_iter().map(|direction| (direction, SURE)).collect() }
    }

    /// The axis of the bend from one bone to the next, weighed by how plain the bend is, up to `most`.
    pub fn bend(rest: DVec3, first: &[DVec3], second: &[DVec3], most: f64) -> Self {
        let weighed = |(first, second): (&DVec3, &DVec3)| {
            let hinge = first.cross(*second);
            let steps = (hinge.length().min(1.0).asin().to_degrees() - SLIGHT_BEND[0]) / SLIGHT_BEND[1];
            (hinge, steps.powi(3).clamp(0.0, most))
        };
        Self { rest, seen: first.iter().zip(second).map(weighed).collect() }
    }
}

/// What is known of one joint's rotation.
pub struct Aim {
    /// Its bone's direction in the T-pose.
    pub rest: DVec3,
    /// The middle of the bone's range, as its parent sees it. The neutral roll is that of swinging through it,
    /// which is smooth everywhere but opposite it, where the bone cannot go.
    pub middle: DVec3,
    /// The bone's direction in each frame.
    pub seen: Vec<DVec3>,
    pub hints: Vec<Hint>,
}

impl Aim {
    pub fn new(rest: DVec3, seen: Vec<DVec3>) -> Self {
        Self { rest, middle: rest, seen, hints: Vec::new() }
    }

    pub fn through(self, middle: DVec3) -> Self {
        Self { middle, ..self }
    }

    pub fn with(mut self, hints: impl IntoIterator<Item = Hint>) -> Self {
        self.hints.extend(hints);
        self
    }

    /// The joint's world rotation in each frame, given its parent's. `loops` makes it end as it began.
    pub fn solve(&self, parent: &[DQuat], fps: f64, loops: bool) -> Vec<DQuat> {
        let to_middle = arc(self.rest, self.middle);
        let swing = |(&parent, &seen): (&DQuat, &DVec3)| {
            let seen = (parent.conjugate() * seen).normalize_or(self.rest);
            (parent * arc(self.middle, seen) * to_middle).normalize()
        };
        let mut rotations: Vec<DQuat> = parent.iter().zip(&self.seen).map(swing).collect();
        if self.hints.is_empty() {
            return rotations;
        }
        // Rolls are directions across the bone, so that there is no angle at which they wrap.
        let neutral = self.rest.any_orthonormal_vector();
        let mut pulls = vec![(neutral, 1.0); rotations.len()];
        for hint in &self.hints {
            let zero = hint.rest.reject_from_normalized(self.rest).normalize_or_zero();
            for ((pull, rotation), &(seen, weight)) in pulls.iter_mut().zip(&rotations).zip(&hint.seen) {
                let seen = rotation.conjugate() * seen.normalize_or_zero();
                // A hint that lies along the bone is short here, and counts for little.
                let roll =
                    neutral * seen.dot(zero) + self.rest.cross(neutral) * seen.dot(self.rest.cross(zero));
                let far = (degrees_between(roll, neutral) - USUAL_ROLL).max(0.0) / (180.0 - USUAL_ROLL);
                let weight = (weight - DOUBT * far * far).max(0.0);
                *pull = (pull.0 + roll * weight, pull.1 + roll.length() * weight);
            }
        }
        let rolls = smoothed(&pulls, (FADE_TIME * fps).powi(2));
        let between = |from: DVec3, to: DVec3| from.cross(to).dot(self.rest).atan2(from.dot(to));
        let last = rolls.len() - 1;
        let drift = if loops { between(rolls[0], rolls[last]) } else { 0.0 };
        for (frame, (rotation, &roll)) in rotations.iter_mut().zip(&rolls).enumerate() {
            let angle = between(neutral, roll) - drift * frame as f64 / last.max(1) as f64;
            *rotation *= DQuat::from_axis_angle(self.rest, angle);
        }
        rotations
    }
}
