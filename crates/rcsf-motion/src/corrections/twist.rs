//! Spreads a limb's roll along its bones, so that the skin turns gradually and no wrist is wrung.
//!
//! Roll is measured from the pose that the skin was modelled in, since that is where it is not twisted.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec2, DVec3};
use rcsf_humanoid::geometry::fraction_along;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement, Transform};
use rcsf_skeleton::{Joint, Part, Side};

use super::{Stage, ramp, whole_turns};
use crate::retargeter::Armature;

/// The share of the hand's roll that a forearm with no twist joint takes. Skin blended half and half
/// shrinks least when the elbow and the wrist each take half.
const BARE_FOREARM_SHARE: f64 = 0.5;
/// A twist joint nearer than this share of the bone to its start sits on it, and stands for the stretch after it.
const AT_THE_START: f64 = 0.1;
/// Roll is followed up to this many radians. Past that it fades out, reaching none at a full turn, so
/// that a limb that keeps spinning never jumps.
const MOST_ROLL: f64 = 200.0 * PI / 180.0;
/// Roll has no meaning at a swing of 180 degrees. It is held from where the cosine of half the swing is
/// the first figure (174 degrees), and followed fully from the second (145 degrees).
const DEFINED_FROM: [f64; 2] = [0.05, 0.3];

/// A node, and what undoes its modelled rotation.
#[derive(Clone, Copy, Debug)]
struct Modelled(NodeId, DQuat);

impl Modelled {
    fn turn(self, pose: &[Placement]) -> DQuat {
        pose[self.0].rotation * self.1
    }
}

/// The roll of one joint against the one before it, about a bone, followed through time.
#[derive(Clone, Copy, Debug)]
struct Roll {
    between: [Modelled; 2],
    radians: Option<f64>,
}

impl Roll {
    /// `axis` is the bone's modelled direction.
    fn follow(&mut self, pose: &[Placement], axis: DVec3) -> f64 {
        let turn = self.between[0].turn(pose).conjugate() * self.between[1].turn(pose);
        let half = DVec2::new(turn.w, turn.xyz().dot(axis)) * turn.w.signum();
        let measured = 2.0 * half.y.atan2(half.x);
        let followed = self.radians.map_or(measured, |last| {
            let change = measured - last - whole_turns(measured - last);
            (last + change * ramp(half.length(), DEFINED_FROM[0], DEFINED_FROM[1])) % TAU
        });
        self.radians = Some(followed);
        if followed.abs() <= MOST_ROLL {
            followed
        } else {
            MOST_ROLL.copysign(followed) * (TAU - followed.abs()) / (TAU - MOST_ROLL)
        }
    }
}

/// One bone of a limb, and the joints that share its roll.
#[derive(Clone, Debug)]
struct Bone {
    joint: Modelled,
    axis: DVec3,
    /// The joint's own roll against the joint before, if that is to be shared out.
    own: Option<Roll>,
    /// The next joint's roll against this one, likewise.
    next: Option<Roll>,
    /// Each joint, and the share of the whole roll that it ends up with.
    shares: Vec<(Modelled, f64)>,
}

#[derive(Clone, Debug)]
pub struct Twist {
    bones: Vec<Bone>,
}

impl Twist {
    /// For the limbs that the armature poses.
    pub fn new(body: &Humanoid, armature: &Armature) -> Self {
        let limbs = LimbKind::with_sides();
        let bones = limbs.flat_map(|(kind, side)| [0, 1].map(|bone| Bone::new(body, kind, side, bone)));
        Self { bones: bones.flatten().filter(|bone| armature.poses(bone.joint.0)).collect() }
    }
}

impl Bone {
    /// The limb's upper bone for 0 and its lower for 1, if any joint shares its roll.
    fn new(body: &Humanoid, kind: LimbKind, side: Side, bone: usize) -> Option<Self> {
        let (pose, parts) = (body.modelled_pose(), kind.parts(side));
        let modelled = |node: NodeId| Modelled(node, pose[node].rotation.conjugate());
        let (joint, next) = (body.node(parts[bone])?, body.node(parts[bone + 1])?);
        let before = body.tree().parent(joint)?;
        let (start, end) = (pose[joint].position, pose[next].position);
        let is_forearm = matches!(parts[bone], Part::LowerArm(_));

        // An upper bone's segments keep its whole roll, because the elbow or knee bends in it.
        let shares_roll = |role: &Joint| {
            role.part() == parts[bone] && (role.twist().is_some() || (bone == 1 && role.number() > 0))
        };
        let sharers = body
            .joints()
            .filter(|(role, found)| shares_roll(role) && body.tree().contains(joint, found.node));
        let along = |node: NodeId| fraction_along(pose[node].position, start, end).clamp(0.0, 1.0);
        let mut shares: Vec<(Modelled, f64)> =
            sharers.map(|(_, found)| (modelled(found.node), along(found.node))).collect();
        shares.sort_by(|a, b| a.1.total_cmp(&b.1));
        if shares.len() > 1 && shares[0].1 < AT_THE_START {
            for place in 0..shares.len() {
                shares[place].1 =
                    f64::midpoint(shares[place].1, shares.get(place + 1).map_or(1.0, |next| next.1));
            }
        }
        if is_forearm {
            shares.push((modelled(joint), if shares.is_empty() { BARE_FOREARM_SHARE } else { 0.0 }));
        }
        let roll = |from: NodeId, to: NodeId| Roll { between: [modelled(from), modelled(to)], radians: None };
        let (own, next) =
            ((bone == 0 || is_forearm).then(|| roll(before, joint)), (bone == 1).then(|| roll(joint, next)));
        let axis = (end - start).try_normalize()?;
        (!shares.is_empty()).then_some(Self { joint: modelled(joint), axis, own, next, shares })
    }
}

impl Stage for Twist {
    fn correct(&mut self, pose: &mut [Placement], armature: &Armature, _: &mut [Transform]) {
        for bone in &mut self.bones {
            let [own, next] = [&mut bone.own, &mut bone.next]
                .map(|roll| roll.as_mut().map_or(0.0, |roll| roll.follow(pose, bone.axis)));
            let turn = bone.joint.turn(pose);
            // Every joint here lies on the bone, so rolling one moves no other, and those beyond keep their rotations.
            for &(Modelled(node, undo), share) in &bone.shares {
                let roll = DQuat::from_axis_angle(bone.axis, share * (own + next) - own);
                armature.roll(pose, node, turn * roll * undo.conjugate());
            }
        }
    }
}
