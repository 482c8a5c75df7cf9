//! The shape of the target's foot, as far as the floor is concerned.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Part, Side};

use crate::corrections::ramp;
use crate::retargeter::Armature;
use crate::soles::Sole;

/// The tilts of a foot, in degrees, at which its lowest vertex is kept: toes down, then sideways.
const PITCHES: [f64; 9] = [-60.0, -25.0, -6.0, 0.0, 6.0, 20.0, 40.0, 70.0, 110.0];
const ROLLS: [f64; 5] = [-50.0, -12.0, 0.0, 12.0, 50.0];
/// Toes are bent by no more than this many radians.
const STEEPEST_TOES: f64 = 1.1;
/// Toes that are pitched down past the middle figure, in radians, lie on their backs as in kneeling, and bend
/// the other way. The bend fades from the figures on either side.
const ON_THEIR_BACKS: [f64; 3] = [-1.9, -2.3, -2.6];
/// Seconds in which toes straighten once the floor lets them. They would otherwise snap back in one frame.
const TOES_RELAX: f64 = 0.06;
/// Toes shorter than this share of the leg are part of the foot.
const SHORTEST_TOES: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct FootShape {
    pub sole: Sole,
    /// The points that can be its lowest, in the foot joint's space. Toes that can bend are left out.
    outline: Vec<DVec3>,
    toes: Option<Toes>,
}

#[derive(Clone, Copy, Debug)]
struct Toes {
    node: NodeId,
    /// In the joint's space: the underside of their tip, and the axis that lifts it.
    tip: DVec3,
    hinge: DVec3,
    /// The joint's height when the foot stands.
    height: f64,
    /// Radians by which they were lifted in the last pose.
    bend: f64,
}

impl FootShape {
    pub fn new(body: &Humanoid, side: Side) -> Self {
        let (sole, pose) = (Sole::of(body, side), body.t_pose());
        let nodes = body.tree().subtree(sole.node).iter();
        let mut flesh: Vec<DVec3> = nodes
            .flat_map(|&node| body.flesh(node).points.iter().map(move |p| pose[node].point(p.as_dvec3())))
            .collect();
        let toes = body.node(Part::Toes(side)).and_then(|toes| {
            let ball = pose[toes].position.z;
            let tip = best_by(&flesh, |point| point.z - 2.0 * point.y)?.with_x(pose[toes].position.x);
            let bends = body.tree().subtree(toes).iter().any(|&node| !body.flesh(node).points.is_empty());
            (bends && tip.z - ball > SHORTEST_TOES * body.limb_length(LimbKind::Leg)).then(|| {
                flesh.retain(|point| point.z <= ball + 0.1 * (tip.z - ball));
                let (joint, hinge) = (&pose[toes], pose[toes].rotation.conjugate() * DVec3::NEG_X);
                Toes { node: toes, tip: joint.local_point(tip), hinge, height: joint.position.y, bend: 0.0 }
            })
        });
        if flesh.is_empty() {
            flesh.extend(sole.points(pose));
        }

        let tilts = PITCHES.into_iter().flat_map(|pitch| {
            ROLLS.map(|roll| {
                DQuat::from_rotation_x(pitch.to_radians()) * DQuat::from_rotation_z(roll.to_radians())
            })
        });
        let mut outline = Vec::new();
        for up in tilts.map(|tilt| tilt.conjugate() * DVec3::Y) {
            let lowest =
                best_by(&flesh, |point| -point.dot(up)).map(|&point| pose[sole.node].local_point(point));
            outline.extend(lowest.filter(|point| !outline.contains(point)));
        }
        Self { sole, outline, toes }
    }

    /// The height of its lowest point.
    pub fn clearance(&self, pose: &[Placement]) -> f64 {
        let foot = &pose[self.sole.node];
        let up = foot.rotation.conjugate() * DVec3::Y * foot.scale;
        let outline =
            foot.position.y + self.outline.iter().map(|point| point.dot(up)).fold(f64::MAX, f64::min);
        // The ball rolls as a wheel about the toe joint does.
        self.toes.map_or(outline, |toes| outline.min(pose[toes.node].position.y - toes.height))
    }

    /// Bends the toes until their tip is out of the floor, `step` seconds after the last pose.
    pub fn lift_toes(&mut self, armature: &Armature, pose: &mut [Placement], step: f64) {
        let Some(toes) = &mut self.toes else { return };
        let joint = pose[toes.node];
        let (reach, hinge) = (joint.vector(toes.tip), joint.rotation * toes.hinge);
        toes.bend *= TOES_RELAX / (TOES_RELAX + step);
        if joint.position.y + reach.y < 0.0 {
            // The tip goes round a circle about the hinge.
            let across = reach.reject_from_normalized(hinge);
            let (sine, cosine) = (across.y, hinge.cross(across).y);
            let clear = (across.y - reach.y - joint.position.y) / super::length(sine, cosine);
            let (pitch, clear) = (sine.atan2(cosine), clear.clamp(-1.0, 1.0).asin());
            let [up, neither, down] = ON_THEIR_BACKS;
            let needed = (clear - pitch).clamp(0.0, STEEPEST_TOES) * ramp(pitch, neither, up)
                + (-PI - clear - pitch).clamp(-STEEPEST_TOES, 0.0) * ramp(pitch, neither, down);
            toes.bend = if needed.abs() > toes.bend.abs() { needed } else { toes.bend };
        }
        if toes.bend.abs() > f64::from(f32::EPSILON) {
            armature.turn(pose, toes.node, DQuat::from_axis_angle(hinge, toes.bend));
        }
    }
}
