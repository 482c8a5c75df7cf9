//! A tracked hand's layout as a value, for programs that choose it while they run.

use std::str::FromStr;

use rcsf_scene::{Error, Result};
use rcsf_skeleton::Side;

use super::{JointPose, TrackedHand};
use crate::poses::invalid;

/// The joints that an API gives a hand, in its order and with its axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// 31 bones, each in its parent's space.
    SteamVr,
    /// The same, all in one space.
    SteamVrModel,
    /// 26 joints, the palm first.
    OpenXr,
    /// 25 joints, the wrist first.
    WebXr,
    /// 21 world landmarks, whose rotations are ignored. It can only be read.
    MediaPipe,
}

/// Each one's name and number of joints, in the order of the variants.
const LAYOUTS: [(Layout, &str, usize); 5] = [
    (Layout::SteamVr, "steamvr", 31),
    (Layout::SteamVrModel, "steamvr-model", 31),
    (Layout::OpenXr, "openxr", 26),
    (Layout::WebXr, "webxr", 25),
    (Layout::MediaPipe, "mediapipe", 21),
];

impl Layout {
    /// The most joints that any layout has.
    pub const MOST_JOINTS: usize = 31;

    /// How many joints it has.
    pub fn joint_count(self) -> usize {
        LAYOUTS[self as usize].2
    }

    /// The hand that these joints make, or `None` where tracking is lost. Fails if they are too many or too few.
    pub fn read(self, side: Side, joints: &[JointPose]) -> Result<Option<TrackedHand>> {
        let hand = match self {
            Self::SteamVr => joints.as_array().map(|all| TrackedHand::from_steamvr(side, all)),
            Self::SteamVrModel => joints.as_array().map(|all| TrackedHand::from_steamvr_model(side, all)),
            Self::OpenXr => joints.as_array().map(|all| TrackedHand::from_openxr(side, all)),
            Self::WebXr => joints.as_array().map(|all| TrackedHand::from_webxr(side, all)),
            Self::MediaPipe => joints
                .as_array()
                .map(|all| TrackedHand::from_mediapipe(side, &all.map(|joint| joint.position))),
        };
        hand.ok_or_else(|| self.miscounted(joints.len()))
    }

    /// Puts a hand into `joints`, which must be [`Layout::joint_count`] long.
    pub fn write(self, hand: &TrackedHand, joints: &mut [JointPose]) -> Result<()> {
        match self {
            Self::MediaPipe => return Err(invalid("a hand cannot be written as MediaPipe's landmarks")),
            _ if joints.len() != self.joint_count() => return Err(self.miscounted(joints.len())),
            Self::SteamVr => joints.copy_from_slice(&hand.steamvr()),
            Self::SteamVrModel => joints.copy_from_slice(&hand.steamvr_model()),
            Self::OpenXr => joints.copy_from_slice(&hand.openxr()),
            Self::WebXr => joints.copy_from_slice(&hand.webxr()),
        }
        Ok(())
    }

    fn miscounted(self, given: usize) -> Error {
        let (_, name, count) = LAYOUTS[self as usize];
        invalid(format!("{name} has {count} joints, and not {given}"))
    }
}

impl FromStr for Layout {
    type Err = Error;

    /// Reads `steamvr`, `steamvr-model`, `openxr`, `webxr` or `mediapipe`.
    fn from_str(text: &str) -> Result<Self> {
        LAYOUTS.iter().find(|row| row.1 == text).map(|row| row.0).ok_or_else(|| {
            invalid(format!("no hand's layout is named {text:?}"))
                .with_remedy(format!("Give one of {}", LAYOUTS.map(|row| row.1).join(", ")))
        })
    }
}
