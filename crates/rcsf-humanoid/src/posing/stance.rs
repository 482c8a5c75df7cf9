//! Judges whether a pose is a standing body, and which way is up.

use glam::{DQuat, DVec3};
use rcsf_scene::{Axis, Placement};
use rcsf_skeleton::Side;

use super::{RestKind, Subject};
use crate::LimbKind;
use crate::geometry::{align, best_by, degrees_between, mean, median};
use crate::search::score::sign;

/// Mean distance of the limbs' joints from their twins' mirror images, over the leg's length. Modelled
/// poses stay under 0.02 and an actor's T-pose under this; a stride is several times as much.
const MOST_ASYMMETRY: f64 = 0.07;
/// Degrees between the trunk and the legs of a standing body. Hunched creatures are modelled at about 25.
const MOST_STOOP: f64 = 35.0;
/// Past this the legs run back along the trunk, which no body does at rest.
const FOLDED: f64 = 130.0;
/// A body this many degrees from an axis was meant to be square to it: for its height, and for its width.
const SQUARE_WITHIN: [f64; 2] = [25.0, 8.0];
/// Degrees that an actor's arms are off level, and the knees or elbows bent, in a calibration frame.
const CALIBRATION_WITHIN: f64 = 22.0;

// What each sign of an axis being up is worth, beside 1 for a body that stands along it throughout a clip.
const MODELLED_ALONG_IT: f64 = 0.5;
const DECLARED: f64 = 0.25;
const FLOOR_AT_ZERO: f64 = 0.5;
const USUAL_AXES: [(Axis, f64); 2] = [(Axis::Y, 0.3), (Axis::Z, 0.15)];

/// How a body stands in one pose.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// The turn that makes it upright and face +Z.
    pub to_body: DQuat,
    /// Degrees that the upper arms point below level.
    pub arm_droop: f64,
    asymmetry: f64,
    stoop: f64,
}

impl Stance {
    pub fn is_a_body(&self) -> bool {
        self.stoop < FOLDED
    }

    /// Whether its limbs differ as those of a stride do.
    pub fn is_in_mid_step(&self) -> bool {
        self.asymmetry > MOST_ASYMMETRY
    }

    pub fn is_standing(&self) -> bool {
        self.disorder() < 1.0
    }

    fn disorder(&self) -> f64 {
        (self.asymmetry / MOST_ASYMMETRY).max(self.stoop / MOST_STOOP)
    }
}

/// The nearest axis of any of the frames, if it is within so many degrees, and else the direction itself.
fn squared(direction: DVec3, frames: [DQuat; 2], within: f64) -> DVec3 {
    let axes = frames.map(|frame| frame * Axis::nearest(frame.conjugate() * direction).vector());
    let off = |axis: &DVec3| degrees_between(*axis, direction);
    best_by(axes, |axis| -off(axis)).filter(|axis| off(axis) < within).unwrap_or(direction)
}

impl<'a> Subject<'a> {
    /// From the right side to the left, across hips and shoulders.
    pub(super) fn across(&self, pose: &[Placement]) -> DVec3 {
        let of = |kind| {
            (self.limb(kind, Side::Left).points(pose)[0] - self.limb(kind, Side::Right).points(pose)[0])
                .normalize_or_zero()
        };
        of(LimbKind::Arm) + of(LimbKind::Leg)
    }

    pub(super) fn trunk(&self, pose: &[Placement]) -> DVec3 {
        self.between(LimbKind::Arm, 0, pose) - self.pelvis(pose)
    }

    pub(super) fn stance(&self, pose: &[Placement]) -> Stance {
        let (trunk, legs) = (self.trunk(pose), self.pelvis(pose) - self.between(LimbKind::Leg, 2, pose));
        // A rig is built square to the world, or to the group that places it.
        let frames = [DQuat::IDENTITY, self.holder.map_or(DQuat::IDENTITY, |holder| pose[holder].rotation)];
        let up = squared(trunk + legs, frames, SQUARE_WITHIN[0]).normalize_or(DVec3::Y);
        let left = squared(self.across(pose).reject_from_normalized(up), frames, SQUARE_WITHIN[1]);
        let to_body = align([up, left], [DVec3::Y, DVec3::X]);

        let points = |kind, side| {
            self.limb(kind, side).points(pose).map(|point| to_body * (point - self.pelvis(pose)))
        };
        let twins = LimbKind::BOTH
            .into_iter()
            .flat_map(|kind| points(kind, Side::Left).into_iter().zip(points(kind, Side::Right)));
        let asymmetry =
            mean(twins.map(|(left, right)| left.distance(right.with_x(-right.x)))) / self.leg_length();
        let stoop = |side| {
            let [hip, _, ankle] = self.limb(LimbKind::Leg, side).points(pose);
            degrees_between(trunk, hip - ankle)
        };
        let droop = |side| {
            let [shoulder, elbow, _] = points(LimbKind::Arm, side);
            90.0 - degrees_between(elbow - shoulder, DVec3::NEG_Y)
        };
        Stance {
            to_body,
            arm_droop: mean(Side::BOTH.map(droop)),
            asymmetry,
            stoop: stoop(Side::Left).max(stoop(Side::Right)),
        }
    }

    /// The still pose that the body was built in. A skin's bind pose is that unless it is plainly worse
    /// than the rest pose; without a skin, only a standing rest pose is believed.
    pub(super) fn authored_pose(&self, rest: &Stance) -> Option<(&'a [Placement], Stance)> {
        let survey = self.survey;
        let bind = survey.bind.as_deref().filter(|_| survey.has_flesh).map(|pose| (pose, self.stance(pose)));
        let bind = bind.filter(|(_, bind)| bind.disorder() <= rest.disorder().max(1.0));
        bind.or((survey.has_flesh || !matches!(rest.kind(), RestKind::Posed | RestKind::NoPose))
            .then_some((&survey.rest, *rest)))
    }

    /// The first frame, if the actor holds a T-pose in it.
    pub(super) fn calibration_frame(&self) -> Option<(&'a [Placement], Stance)> {
        let pose = self.survey.frames.first()?;
        let stance = self.stance(pose);
        let straight = self.limbs.as_flattened().iter().all(|limb| {
            let [upper, lower, end] = limb.points(pose);
            degrees_between(lower - upper, end - lower) < CALIBRATION_WITHIN
        });
        (stance.is_standing() && straight && stance.arm_droop.abs() < CALIBRATION_WITHIN)
            .then_some((pose, stance))
    }

    /// The world axis that points up. The motion has the last word, since a capture's zero pose may have
    /// another up axis than its frames.
    pub(super) fn up_axis(&self, modelled: Option<&Stance>) -> Axis {
        let survey = self.survey;
        let modelled = modelled.map(|stance| Axis::nearest(stance.to_body.conjugate() * DVec3::Y));
        if survey.asset.space.up.is_some() && modelled.is_none_or(|axis| axis == Axis::Y) {
            return Axis::Y;
        }
        if let Some(axis) = modelled.filter(|_| survey.frames.len() < 2) {
            return axis;
        }
        let still = [survey.rest.clone()];
        let poses = if survey.frames.is_empty() { &still[..] } else { &survey.frames[..] };
        let height = |pose: &Vec<Placement>| {
            (self.between(LimbKind::Arm, 0, pose) - self.between(LimbKind::Leg, 2, pose)).normalize_or_zero()
        };
        let usual: DVec3 = poses.iter().map(height).sum::<DVec3>() / poses.len() as f64;
        let score = |&axis: &Axis| {
            let lowest = |pose: &Vec<Placement>| {
                self.limbs
                    .as_flattened()
                    .iter()
                    .flat_map(|limb| limb.points(pose))
                    .map(|p| p.dot(axis.vector()))
                    .fold(f64::MAX, f64::min)
            };
            let floor = median(poses.iter().map(lowest)).unwrap_or_default() / self.leg_length();
            usual.dot(axis.vector())
                + sign(modelled == Some(axis), MODELLED_ALONG_IT)
                + sign(survey.asset.space.up.is_some() && axis == Axis::Y, DECLARED)
                + sign((-0.05..0.25).contains(&floor), FLOOR_AT_ZERO)
                + USUAL_AXES.iter().find(|usual| usual.0 == axis).map_or(0.0, |usual| usual.1)
        };
        let axes = [Axis::Y, Axis::Z, Axis::X, Axis::NegY, Axis::NegZ, Axis::NegX];
        best_by(axes, score).unwrap_or(Axis::Y)
    }
}
