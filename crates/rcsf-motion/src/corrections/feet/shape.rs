//! The shape of the target's foot, as far as the floor is concerned.

use glam::{DQuat, DVec3};
use rcsf_humanoid::geometry::{arc, best_by};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Part, Side};

use crate::retargeter::Armature;
use crate::soles::Sole;

/// The tilts of a foot, in degrees, at which its lowest vertex is kept: toes down, then sideways.
const PITCHES: [f64; 9] = [-60.0, -25.0, -6.0, 0.0, 6.0, 20.0, 40.0, 70.0, 110.0];
const ROLLS: [f64; 5] = [-50.0, -12.0, 0.0, 12.0, 50.0];
/// Toes are bent up by no more than this, as the sine of the angle.
const STEEPEST_TOES: f64 = 0.9;
/// Toes shorter than this share of the leg are part of the foot.
const SHORTEST_TOES: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct FootShape {
    pub sole: Sole,
    /// The points that can be its lowest, in the foot joint's space. Toes that can bend are left out.
    outline: Vec<DVec3>,
    /// The toe joint, the underside of the toes' tip in its space, and the joint's height when it stands.
    toes: Option<(NodeId, DVec3, f64)>,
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
                (toes, pose[toes].local_point(tip), pose[toes].position.y)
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
        self.toes.map_or(outline, |(toes, _, height)| outline.min(pose[toes].position.y - height))
    }

    /// Bends the toes up until their tip is out of the floor.
    pub fn lift_toes(&self, armature: &Armature, pose: &mut [Placement]) {
        let Some((toes, tip, _)) = self.toes else { return };
        let (height, reach) = (pose[toes].position.y, pose[toes].vector(tip));
        if height + reach.y >= 0.0 {
            return;
        }
        // Past the vertical the toes lie on their backs, as in kneeling, and so bend the other way.
        let sine = (-height / reach.length()).clamp(-1.0, STEEPEST_TOES);
        let level = reach.with_y(0.0).normalize_or_zero() * (1.0 - sine * sine).sqrt();
        let steepness = -reach.y / reach.length();
        let turn =
            DQuat::IDENTITY.lerp(arc(reach, level.with_y(sine)), super::ramp(steepness, 1.0, STEEPEST_TOES));
        armature.turn(pose, toes, turn);
    }
}
