//! Which way each joint's axes point in RCSF's T-pose: facing +Z, left at +X, palms down.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DMat3, DQuat, DVec3};

use crate::{Extremity, Finger, Joint, Part};

impl Joint {
    /// The joint's nominal world rotation in the T-pose. Its +Y runs along the bone, and +X is the axis
    /// that the limb's first joint mainly bends about.
    #[doc(hidden)]
    pub fn rest_rotation(self) -> DQuat {
        use Part::*;
        let outward = self.side().map_or(0.0, |side| side.sign());
        let arm = (DVec3::NEG_Z * outward, DVec3::X * outward);
        let foot = (DVec3::NEG_X, DVec3::Z);
        let (x, y) = match self.part() {
            Shoulder(_) | UpperArm(_) | LowerArm(_) | Hand(_) => arm,
            UpperLeg(_) | LowerLeg(_) => (DVec3::NEG_X, DVec3::NEG_Y),
            Foot(_) | Toes(_) | ToesTip(_) => foot,
            Digit(_, digit, _) => match (digit.extremity, digit.finger) {
                (Extremity::Foot, _) => foot,
                (_, Finger::Thumb) => (DVec3::Y * outward, DVec3::new(outward, 0.0, 1.0) * FRAC_1_SQRT_2),
                _ => arm,
            },
            _ => (DVec3::X, DVec3::Y),
        };
        DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
    }
}
