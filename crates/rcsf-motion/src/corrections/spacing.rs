//! Moves hanging arms away from the body, or towards it.

use glam::{DQuat, DVec3};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Part, Side};

use super::{Stage, ramp};
use crate::retargeter::Armature;

/// How nearly an upper arm must hang, as a cosine, to be moved by the whole angle. A level one is not moved.
const HANGING: f64 = 0.85;

#[derive(Clone, Debug)]
pub struct ArmSpacing {
    chest: NodeId,
    /// Undoes the chest's rotation in the T-pose.
    from_t_pose: DQuat,
    arms: [[NodeId; 2]; 2],
    radians: f64,
}

impl ArmSpacing {
    pub fn new(body: &Humanoid, degrees: f64) -> Self {
        let chest = body.series(&[Part::Spine, Part::Chest]).last().copied().unwrap_or(body.hips());
        let arms = Side::BOTH.map(|side| body.limb(LimbKind::Arm, side));
        Self {
            chest,
            from_t_pose: body.t_pose()[chest].rotation.conjugate(),
            arms,
            radians: degrees.to_radians(),
        }
    }
}

impl Stage for ArmSpacing {
    fn observe(&mut self, _: f64, _: &[Placement], pose: &mut [Placement], armature: &Armature) {
        let trunk = pose[self.chest].rotation * self.from_t_pose;
        for ([upper, lower], side) in self.arms.into_iter().zip(Side::BOTH) {
            let hangs =
                (pose[lower].position - pose[upper].position).normalize_or_zero().dot(trunk * DVec3::NEG_Y);
            let angle = side.sign() * self.radians * ramp(hangs, 0.0, HANGING);
            armature.turn(pose, upper, DQuat::from_axis_angle(trunk * DVec3::Z, angle));
        }
    }
}
