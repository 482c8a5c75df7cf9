//! Brings a body's wrist to a tracked one.

use glam::DVec3;
use rcsf_humanoid::geometry::align;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Code, NodeId, Placement, Report};
use rcsf_skeleton::Side;

use crate::corrections::ik::TwoBones;
use crate::retargeter::Armature;

const OUT_OF_REACH: Code = Code::warning("wrist-out-of-reach");

/// A goal this many arms from the shoulder is not just that of a taller user.
const FAR_OUT: f64 = 1.3;
/// The way that a left elbow points when nothing tracks it: out, down and back. A wrist hardly goes along this line,
/// where the elbow would have no side.
const ELBOW: DVec3 = DVec3::new(0.5, -0.8, -0.6);
/// The arm eases into its last share of reach from about this share of its length, so that the elbow does not snap.
const NEARLY_STRAIGHT: f64 = 0.98;

#[derive(Clone, Debug)]
pub struct Arm {
    bones: TwoBones,
    upper: NodeId,
    wrist: NodeId,
    /// The node that it hangs from, and the elbow's way in that node's axes.
    elbow: (NodeId, DVec3),
    /// How many it has been given, and how many of them were far out of reach.
    goals: [u64; 2],
}

impl Arm {
    pub fn new(body: &Humanoid, side: Side) -> Self {
        let upper = body.limb(LimbKind::Arm, side)[0];
        let holder = body.hierarchy().parent(upper).unwrap_or(upper);
        let elbow = body.t_pose()[holder].rotation.conjugate() * ELBOW.with_x(ELBOW.x * side.sign());
        let wrist = body.limb_end(LimbKind::Arm, side).0;
        Self {
            bones: TwoBones::new(body, LimbKind::Arm, side),
            upper,
            wrist,
            elbow: (holder, elbow),
            goals: [0; 2],
        }
    }

    /// Says so if the arm has fallen far short since it was prepared.
    pub fn note_misses(&self, side: Side, report: &mut Report) {
        let [all, missed] = self.goals;
        if missed > 0 {
            let message = format!(
                "the tracked {} wrist is far out of the arm's reach in {missed} of {all} frames; the tracker's origin must be the floor under the body, and --unit fits its user's size to the character's",
                side.name()
            );
            report.add(OUT_OF_REACH, message);
        }
    }

    /// The hand keeps its rotation.
    pub fn reach(&mut self, goal: DVec3, pose: &mut [Placement], armature: &Armature) {
        let held = &armature.rest().world;
        let shoulder = held[self.upper].position;
        armature.shift(pose, self.upper, shoulder - pose[self.upper].position);
        let span = self.bones.eased(NEARLY_STRAIGHT * self.bones.length(), shoulder.distance(goal));
        self.goals[0] += 1;
        self.goals[1] += u64::from(shoulder.distance(goal) > FAR_OUT * self.bones.length());
        let axis = (goal - shoulder).normalize_or(DVec3::NEG_Y);
        self.bones.reach(armature, pose, shoulder + axis * span);

        let wanted = (held[self.elbow.0].rotation * self.elbow.1).cross(axis);
        let swivel = align([axis, self.bones.hinge(pose)], [axis, wanted]);
        armature.turn(pose, self.upper, swivel);
        armature.turn(pose, self.wrist, swivel.conjugate());
    }
}
