//! Two-bone inverse kinematics, for legs, arms and digits alike.

use std::f64::consts::PI;

use glam::{DQuat, DVec2, DVec3};
use rcsf_humanoid::geometry::arc;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::Side;

use crate::retargeter::Armature;

/// A limb straightens freely by this share of the slack that it has, and eases into the rest. Near full
/// reach a millimetre turns the knee by degrees, which shows as a pop.
const FREE_SLACK: f64 = 0.5;
/// A limb that bends the wrong way keeps doing so until its end is moved by about this share of its length.
const WRONG_WAY_KEPT: f64 = 0.003;

/// A change of span under this share of the limb is a file's rounding, which would still bend a straight knee.
const ROUNDING: f64 = 5e-5;

/// An arm, a leg or a digit of the target.
#[derive(Clone, Copy, Debug)]
pub struct TwoBones {
    upper: NodeId,
    lower: NodeId,
    /// The wrist or ankle, as a node and a point in its space.
    end: (NodeId, DVec3),
    /// The axis that the elbow or knee bends about, in the upper joint's axes. It holds when the limb is straight.
    hinge: DVec3,
    /// Of the upper and the lower bone.
    lengths: [f64; 2],
}

impl TwoBones {
    pub fn new(body: &Humanoid, kind: LimbKind, side: Side) -> Self {
        Self::of(body.t_pose(), body.limb(kind, side), body.limb_end(kind, side), kind.hinge(side))
    }

    /// Any two bones. `hinge` is as it lies in `t_pose`.
    pub fn of(t_pose: &[Placement], [upper, lower]: [NodeId; 2], end: (NodeId, DVec3), hinge: DVec3) -> Self {
        let hinge = t_pose[upper].rotation.conjugate() * hinge;
        let bones = Self { upper, lower, end, hinge, lengths: [0.0; 2] };
        let [a, b, c] = bones.points(t_pose);
        Self { lengths: [a.distance(b), b.distance(c)], ..bones }
    }

    /// The axis that it bends about in a pose.
    pub fn hinge(&self, pose: &[Placement]) -> DVec3 {
        pose[self.upper].rotation * self.hinge
    }

    /// The places of its three joints.
    pub fn points(&self, pose: &[Placement]) -> [DVec3; 3] {
        [pose[self.upper].position, pose[self.lower].position, pose[self.end.0].point(self.end.1)]
    }

    pub fn length(&self) -> f64 {
        self.lengths[0] + self.lengths[1]
    }

    /// The bend, in radians, at which the limb spans this distance.
    pub fn bend_at(&self, span: f64) -> f64 {
        let [a, b] = self.lengths;
        ((span * span - a * a - b * b) / (2.0 * a * b)).clamp(-1.0, 1.0).acos()
    }

    /// The distance that the limb spans at this bend.
    pub fn span_at(&self, bend: f64) -> f64 {
        let [a, b] = self.lengths;
        (a * a + b * b + 2.0 * a * b * bend.max(0.0).cos()).max(0.0).sqrt()
    }

    /// How far the limb straightens freely, if it now spans `span`.
    pub fn free_reach(&self, span: f64) -> f64 {
        span + FREE_SLACK * (self.length() - span).max(0.0)
    }

    /// The span to go to for a goal that is `wanted` away: that, or past the free reach a little less.
    pub fn eased(&self, span: f64, wanted: f64) -> f64 {
        let free = self.free_reach(span);
        let slack = (self.length() - free).max(f64::MIN_POSITIVE);
        if wanted > free { free + slack * (1.0 - ((free - wanted) / slack).exp()) } else { wanted }
    }

    /// Brings the wrist or ankle to `goal`, or as near as the limb reaches. The hand or foot keeps its
    /// rotation, no bone stretches, and a goal that is met already changes nothing.
    pub fn reach(&self, armature: &Armature, pose: &mut [Placement], goal: DVec3) {
        let points = self.points(pose);
        if goal == points[2] {
            return;
        }
        let [bend, swing] = solve(points, self.hinge(pose), goal, PI);
        armature.turn(pose, self.lower, bend);
        armature.turn(pose, self.upper, swing);
        if self.end.0 != self.lower {
            armature.turn(pose, self.end.0, (swing * bend).conjugate());
        }
    }
}

/// The turn of the lower bone about `hinge`, and then that of both bones about their root, which bring the end of
/// two bones to `goal`, or as near as a bend of `most_bend` radians allows.
#[inline]
pub fn solve([root, middle, end]: [DVec3; 3], hinge: DVec3, goal: DVec3, most_bend: f64) -> [DQuat; 2] {
    let (upper, lower, span) = (middle - root, end - middle, root.distance(goal));
    let length = upper.length() + lower.length();

    // Turning the lower bone about the hinge swings its part across the hinge round a circle.
    let (along, across) = (lower.project_onto_normalized(hinge), lower.reject_from_normalized(hinge));
    let now = DVec2::new(upper.dot(across), -upper.dot(hinge.cross(across)));
    let needed = (span * span - upper.length_squared() - lower.length_squared()) / 2.0 - upper.dot(along);
    let cosine = (needed / now.length()).clamp(-1.0, 1.0);
    let bend_now = now.y.atan2(now.x);
    let wrong_way =
        2.0 * bend_now.min(0.0) / (1.0 + end.distance_squared(goal) / (WRONG_WAY_KEPT * length).powi(2));
    let bend =
        Some(cosine.acos().clamp(0.0, most_bend) + wrong_way - bend_now).filter(|bend| bend.is_finite());

    let change = (span - root.distance(end)).powi(2);
    let bend =
        DQuat::from_axis_angle(hinge, bend.unwrap_or(0.0) * change / (change + (ROUNDING * length).powi(2)));
    [bend, arc(upper + bend * lower, goal - root)]
}
