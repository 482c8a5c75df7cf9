//! How poses are carried over, whether from a file or live.

use rcsf_scene::{Error, ErrorKind, Result};

/// Degrees of arm spacing past which an arm that rises would move back down.
const WIDEST_SPACING: f64 = 30.0;

/// What becomes of a clip's travel over the floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// The hips carry it.
    #[default]
    Keep,
    /// A root joint on the floor carries it and the heading, and the hips move relative to that.
    Extract,
    /// It is removed. Sway, jumps and turns stay.
    InPlace,
}

/// Which corrections follow the plain transfer. All are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Corrections {
    /// Keeps planted feet still, and soles on the floor.
    pub foot_contact: bool,
    /// Keeps touching hands in touch, and arms out of the trunk and head.
    pub body_contact: bool,
    /// Drives twist joints, and shares out the forearm's roll.
    pub twist: bool,
    /// Moves IK targets, such as Unreal's `ik_foot_l`, with their hands and feet.
    pub ik_joints: bool,
}

impl Corrections {
    /// The plain transfer of rotations and hip travel.
    pub const NONE: Self = Self { foot_contact: false, body_contact: false, twist: false, ik_joints: false };
}

impl Default for Corrections {
    fn default() -> Self {
        Self { foot_contact: true, body_contact: true, twist: true, ik_joints: true }
    }
}

/// How poses are carried over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TransferOptions {
    /// Which corrections follow the plain transfer.
    pub corrections: Corrections,
    /// What becomes of the travel over the floor.
    pub root_motion: RootMotion,
    /// The character does on its left what the source does on its right.
    pub mirror: bool,
    /// Degrees that hanging arms are moved away from the body, from -30 to 30. Raised arms stay as they are.
    pub arm_spacing: f64,
    /// From or onto a lone hand: a fingertip that meets the thumb's does so on digits of other lengths too.
    pub keep_pinch: bool,
    /// From a lone hand: a body's arm brings its wrist to the tracked one. Otherwise only its digits move.
    pub reach_wrists: bool,
}

impl TransferOptions {
    /// Whether any stage follows the plain transfer.
    pub(crate) fn corrects(&self) -> bool {
        let Corrections { foot_contact, body_contact, twist, .. } = self.corrections;
        foot_contact
            || body_contact
            || twist
            || self.arm_spacing != 0.0
            || self.root_motion != RootMotion::Keep
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.arm_spacing.abs() <= WIDEST_SPACING {
            return Ok(());
        }
        let error = Error::new(
            ErrorKind::InvalidOption,
            format!("the arms cannot be spaced by {} degrees", self.arm_spacing),
        );
        Err(error.with_remedy(format!("Give an angle from -{WIDEST_SPACING} to {WIDEST_SPACING}")))
    }

    /// Whether they ask for another motion than the source's own.
    pub(crate) fn alter_motion(&self) -> bool {
        self.mirror || self.arm_spacing != 0.0 || self.root_motion != RootMotion::Keep
    }
}
