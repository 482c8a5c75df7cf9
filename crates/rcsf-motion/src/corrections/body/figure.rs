//! A body as a few simple shapes, and where those are in one pose.
//!
//! Lengths are in the body's own arm lengths. A pose is seen from the chest: as if that were still in the T-pose.

use glam::{Affine3A, DVec3, FloatExt, Mat3A, Vec3A};
use rcsf_scene::{NodeId, Placement};

use super::solid::{Clearance, Solid};

/// The trunk, the head, and each thigh and shin.
pub const SOLIDS: usize = 6;
const TRUNK: usize = 0;
/// One for each solid, and then those of the trunk's lowest and highest third.
const CARRIERS: usize = SOLIDS + 2;
/// Where the balls that stand for a forearm lie, from the elbow to the wrist.
pub const FOREARM_PROBES: [f32; 3] = [0.0, 0.5, 1.0];
/// Those balls, and then the hand.
pub const PROBES: usize = FOREARM_PROBES.len() + 1;
pub const HAND: usize = PROBES - 1;

/// A joint that shapes move with.
#[derive(Clone, Copy, Debug)]
pub struct Carrier {
    pub node: NodeId,
    /// Undoes its placement in the T-pose.
    pub from_t_pose: Placement,
}

impl Carrier {
    /// From the T-pose to a pose.
    pub fn motion(&self, pose: &[Placement]) -> Placement {
        pose[self.node] * self.from_t_pose
    }
}

/// A shape between an ellipsoid and a box, along the axes of the T-pose.
#[derive(Clone, Copy, Debug)]
pub struct Hand {
    pub carrier: Carrier,
    pub centre: Vec3A,
    pub half: Vec3A,
    /// 0 for the ellipsoid and 1 for the box.
    pub squareness: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub upper: NodeId,
    pub lower: NodeId,
    /// The wrist, as a node and a point in its space.
    pub end: (NodeId, DVec3),
    /// The axis that the elbow bends about, in the upper joint's axes.
    pub hinge: DVec3,
    /// At each of [`FOREARM_PROBES`].
    pub radii: [f32; 3],
    pub hand: Hand,
}

impl Arm {
    /// Whether the hand turns with the forearm, for want of a joint or of flesh of its own.
    pub fn has_stiff_wrist(&self) -> bool {
        self.hand.carrier.node == self.lower
    }

    /// The farthest that a probe reaches from its centre.
    pub fn bound(&self, probe: usize) -> f32 {
        self.radii.get(probe).copied().unwrap_or(self.hand.half.length())
    }

    /// How far a probe reaches from its centre in a direction.
    pub fn extent(&self, pose: &ArmPose, probe: usize, direction: Vec3A) -> f32 {
        let hand = || {
            let scaled = pose.hand_axes.transpose() * direction * self.hand.half;
            scaled.length().lerp(scaled.abs().element_sum(), self.hand.squareness)
        };
        self.radii.get(probe).copied().unwrap_or_else(hand)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ArmPose {
    pub shoulder: Vec3A,
    pub elbow: Vec3A,
    pub wrist: Vec3A,
    pub hinge: Vec3A,
    /// The hand's centre.
    pub hand: Vec3A,
    pub hand_axes: Mat3A,
}

impl ArmPose {
    pub fn probe(&self, probe: usize) -> Vec3A {
        FOREARM_PROBES.get(probe).map_or(self.hand, |&along| self.elbow.lerp(self.wrist, along))
    }
}

/// A figure in one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    /// For each carrier, the way back to the T-pose.
    to_t_pose: [Affine3A; CARRIERS],
    pub arms: [ArmPose; 2],
}

#[derive(Clone, Debug)]
pub struct Figure {
    /// The length of an arm in the poses that it is given.
    pub unit: f64,
    pub chest: Carrier,
    pub carriers: [Carrier; CARRIERS],
    pub solids: [Solid; SOLIDS],
    pub arms: [Arm; 2],
    /// Whether its shapes come from a mesh.
    pub is_fitted: bool,
}

impl Figure {
    pub fn stance(&self, pose: &[Placement]) -> Stance {
        let (chest, per_unit) = (self.chest.motion(pose), self.unit.recip());
        let unturn = chest.rotation.conjugate();
        let place = |point: DVec3| (unturn * (point - chest.position) * per_unit).as_vec3a();
        let motion = |carrier: &Carrier| {
            let motion = carrier.motion(pose);
            (Mat3A::from_quat((unturn * motion.rotation).as_quat()), place(motion.position))
        };
        let to_t_pose = self.carriers.each_ref().map(|carrier| {
            let (turn, shift) = motion(carrier);
            Affine3A { matrix3: turn.transpose(), translation: -(turn.transpose() * shift) }
        });
        let arms = self.arms.each_ref().map(|arm| {
            let (hand_axes, shift) = motion(&arm.hand.carrier);
            ArmPose {
                shoulder: place(pose[arm.upper].position),
                elbow: place(pose[arm.lower].position),
                wrist: place(pose[arm.end.0].point(arm.end.1)),
                hinge: (unturn * pose[arm.upper].rotation * arm.hinge).as_vec3a(),
                hand: hand_axes * arm.hand.centre + shift,
                hand_axes,
            }
        });
        Stance { to_t_pose, arms }
    }

    /// The way back to the T-pose for the part of a solid that is level with `resting`, a point in that pose.
    pub fn to_t_pose(&self, stance: &Stance, solid: usize, resting: Vec3A) -> Affine3A {
        let own = stance.to_t_pose[solid];
        if solid != TRUNK {
            return own;
        }
        let thirds = 3.0 * (self.solids[TRUNK].level(resting) - 0.5);
        let (end, share) = (stance.to_t_pose[SOLIDS + usize::from(thirds > 0.0)], thirds.abs().min(1.0));
        Affine3A {
            matrix3: own.matrix3 * (1.0 - share) + end.matrix3 * share,
            translation: own.translation.lerp(end.translation, share),
        }
    }

    /// How a probe of an arm lies to a solid, if the gap between them is under `within`.
    #[inline(always)]
    pub fn gap(&self, stance: &Stance, probe: Probe<'_>, solid: usize, within: f32) -> Option<Gap> {
        let (arm, point) = (&self.arms[probe.side], probe.pose.probe(probe.number));
        let roughly = stance.to_t_pose[solid].transform_point3a(point);
        let reach = within + arm.bound(probe.number);
        if solid != TRUNK && !self.solids[solid].may_be_within(roughly, reach) {
            return None;
        }
        let back = self.to_t_pose(stance, solid, roughly);
        let resting = back.transform_point3a(point);
        if !self.solids[solid].may_be_within(resting, reach) {
            return None;
        }
        let clearance = self.solids[solid].clearance(resting);
        let normal = back.matrix3.transpose() * clearance.normal;
        let width = clearance.distance - arm.extent(probe.pose, probe.number, normal);
        (width < within).then_some(Gap { width, normal, resting, clearance })
    }
}

/// One of the shapes of an arm in some pose.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    pub side: usize,
    pub pose: &'a ArmPose,
    pub number: usize,
}

impl Stance {
    pub fn probe(&self, side: usize, number: usize) -> Probe<'_> {
        Probe { side, pose: &self.arms[side], number }
    }
}

/// The space between a probe and a solid.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative where they overlap.
    pub width: f32,
    /// The way that widens it.
    pub normal: Vec3A,
    /// The probe's centre, and how that lies to the solid, in the T-pose.
    pub resting: Vec3A,
    pub clearance: Clearance,
}
