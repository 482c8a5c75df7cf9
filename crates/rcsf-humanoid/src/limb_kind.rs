//! Arms and legs.

use glam::DVec3;
use rcsf_skeleton::{Part, Side};

/// Arm or leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum LimbKind {
    Arm,
    Leg,
}

impl LimbKind {
    /// Arms, then legs.
    pub const BOTH: [Self; 2] = [Self::Arm, Self::Leg];

    /// The four limbs: arms before legs, and left before right.
    pub fn with_sides() -> impl Iterator<Item = (Self, Side)> {
        Self::BOTH.into_iter().flat_map(|kind| Side::BOTH.map(|side| (kind, side)))
    }

    /// The axis that its elbow or knee bends about in the T-pose.
    pub fn hinge(self, side: Side) -> DVec3 {
        match self {
            Self::Arm => DVec3::NEG_Y * side.sign(),
            Self::Leg => DVec3::X,
        }
    }

    /// The limb's three joints, from the trunk outwards.
    pub fn parts(self, side: Side) -> [Part; 3] {
        match self {
            Self::Arm => [Part::UpperArm(side), Part::LowerArm(side), Part::Hand(side)],
            Self::Leg => [Part::UpperLeg(side), Part::LowerLeg(side), Part::Foot(side)],
        }
    }
}
