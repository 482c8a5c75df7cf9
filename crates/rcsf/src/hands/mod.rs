//! VR hands: SteamVR's, OpenXR's and WebXR's joints and MediaPipe's points, converted, blended and played on any rig.
//!
//! ```
//! use rcsf::hands::{Curls, JointPose, TrackedHand};
//! use rcsf::{Asset, Budget, Retargeter, Side, TransferOptions};
//!
//! # fn main() -> rcsf::Result<()> {
//! # let read_tracker = |time: f64| Curls { curls: [time; 5], splays: [0.3; 4] }.pose(Side::Left).webxr();
//! let (tracker, avatar) = (Asset::tracker(&[Side::Left]), Asset::mannequin());
//! let mut options = TransferOptions::default();
//! options.keep_pinch = true;
//! let mut live = Retargeter::new(&tracker, &avatar, &options, 0, &Budget::default())?;
//!
//! for frame in 0..90 {
//!     let time = f64::from(frame) / 90.0;
//!     let joints: [JointPose; 25] = read_tracker(time);
//!     // `None` where tracking is lost, and the last good pose is then held.
//!     let hand = TrackedHand::from_webxr(Side::Left, &joints);
//!     let pose = live.push_hands(time, &hand)?; // A local transform for each of the avatar's nodes.
//!     # assert_eq!(pose.len(), avatar.node_names().len());
//! }
//! # Ok(())
//! # }
//! ```

mod layout;
mod shaping;
mod tracked;

pub use layout::Layout;
pub use rcsf_skeleton::hand::SteamVrBone;
pub use shaping::{Blend, Curls, blend, blend_joints};
pub use tracked::{JointPose, TrackedHand};

use crate::{Asset, Side};

impl Asset {
    /// SteamVR's skeleton in its bind pose, with no mesh: 31 nodes in the API's order for each of these sides, the left
    /// first. It stands for a tracker at either end of a [`Retargeter`](crate::Retargeter).
    pub fn tracker(sides: &[Side]) -> Self {
        let sides = Vec::from_iter(Side::BOTH.into_iter().filter(|side| sides.contains(side)));
        Self::new("hands", None, rcsf_skeleton::hand::skeletons(&sides))
    }
}

/// Compiles the manual's example.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/hands.md")]
struct Manual;
