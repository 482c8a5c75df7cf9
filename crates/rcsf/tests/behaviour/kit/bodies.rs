//! Bodies of other proportions than the plain toy's.

use glam::dvec3;

use super::{Toy, X, Y, Z};

impl Toy {
    /// A pelvis half as wide again, with short thighs and long shins.
    pub fn stocky() -> Self {
        let toy = Self::new().stretched("LeftLowerLeg", 0.7).stretched("LeftFoot", 1.1);
        let leg = ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToes"];
        leg.into_iter().fold(toy, |toy, label| toy.moved(label, X * 0.05))
    }

    /// Bodies on which a plain transfer lets the feet slide or leave the floor, each with what is odd about it.
    pub fn odd_legged() -> [(&'static str, Self); 4] {
        [
            ("stocky", Self::stocky()),
            ("long thighs", Self::new().stretched("LeftLowerLeg", 1.3).stretched("LeftFoot", 0.8)),
            ("long feet", Self::new().moved("LeftToes", Z * 0.08)),
            ("high ankles", Self::new().moved("LeftFoot", Y * 0.08)),
        ]
    }

    /// Adds a twist joint as a side branch, `share` of the way from `bone` to `end`.
    pub fn with_twist(self, label: &str, [bone, end]: [&str; 2], share: f64) -> Self {
        let (from, to) = (self.at(bone), self.at(end));
        self.with_bone(label, bone, from.lerp(to, share), 0.04).with_tip(label, (to - from) * 0.2)
    }

    /// Adds a root, and under it Unreal's IK joints, which rest on the ankles and wrists.
    pub fn with_ik_joints(self) -> Self {
        let [left_foot, right_foot, left_hand, right_hand] =
            ["LeftFoot", "RightFoot", "LeftHand", "RightHand"].map(|label| self.at(label));
        let joints = [
            ("ik_foot_root", "Root", dvec3(0.0, 0.0, 0.0)),
            ("ik_foot_l", "ik_foot_root", left_foot),
            ("ik_foot_r", "ik_foot_root", right_foot),
            ("ik_hand_root", "Root", dvec3(0.0, 0.0, 0.0)),
            ("ik_hand_gun", "ik_hand_root", right_hand),
            ("ik_hand_l", "ik_hand_gun", left_hand),
            ("ik_hand_r", "ik_hand_gun", right_hand),
        ];
        joints
            .into_iter()
            .fold(self.with_root(), |toy, (label, parent, at)| toy.with_marker(label, parent, at))
    }

    /// Stocky, with twist and IK joints: every correction has work to do on it.
    pub fn game_rig() -> Self {
        Self::stocky()
            .with_twist("LeftUpperArmTwist", ["LeftUpperArm", "LeftLowerArm"], 0.5)
            .with_twist("LeftLowerArmTwist", ["LeftLowerArm", "LeftHand"], 0.5)
            .with_ik_joints()
    }

    /// From the hip joint to the ankle, along the bones.
    pub fn leg_length(&self) -> f64 {
        let [hip, knee, ankle] = ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"].map(|label| self.at(label));
        hip.distance(knee) + knee.distance(ankle)
    }
}
