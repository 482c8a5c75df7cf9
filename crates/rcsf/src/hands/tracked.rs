//! One hand at one instant, to and from each API's joints.

use bytemuck::{Pod, Zeroable, cast};
use rcsf_skeleton::hand;

use crate::Side;

/// Where a tracked joint is and how it is turned. It has no scale.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct JointPose {
    /// In metres.
    pub position: [f64; 3],
    /// A quaternion, as x, y, z, w. OpenVR's struct has its w first.
    pub rotation: [f64; 4],
}

impl JointPose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] };
}

impl Default for JointPose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// One hand at one instant, in metres, with +Y up and right-handed axes, as SteamVR, OpenXR and WebXR all have them.
///
/// Each `from_` function gives `None` where tracking is lost: for a number that is not finite, or a zero quaternion.
/// Other quaternions are normalised. Aux bones and OpenXR's palm are ignored on the way in and recomputed on the way
/// out, and a tip always has its last knuckle's rotation. Nothing here allocates.
///
/// ```
/// use rcsf::{Side, hands::TrackedHand};
///
/// let joints = TrackedHand::fist(Side::Left).webxr();
/// let bones = TrackedHand::from_webxr(Side::Left, &joints).expect("it is tracked").steamvr();
/// assert_eq!(bones.len(), 31);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackedHand(pub(crate) hand::TrackedHand);

impl TrackedHand {
    /// The pose that Valve's glove is skinned in: relaxed, with its fingers along -Z and its palm inward.
    pub fn bind(side: Side) -> Self {
        Self(hand::TrackedHand::bind(side))
    }

    /// SteamVR's open hand, with the wrist where it is from an Index controller.
    pub fn open(side: Side) -> Self {
        Self(hand::TrackedHand::open(side))
    }

    /// SteamVR's fist, with the wrist as in [`TrackedHand::open`].
    pub fn fist(side: Side) -> Self {
        Self(hand::TrackedHand::fist(side))
    }

    /// From SteamVR's bones in parent space. A root that is moved gives its move to the wrist. Bones of next to no
    /// length, as in the runtime's own bind pose, get the lengths of [`TrackedHand::bind`].
    pub fn from_steamvr(side: Side, bones: &[JointPose; 31]) -> Option<Self> {
        hand::TrackedHand::from_steamvr(side, &bones.map(cast)).map(Self)
    }

    /// From SteamVR's bones in model space.
    pub fn from_steamvr_model(side: Side, bones: &[JointPose; 31]) -> Option<Self> {
        hand::TrackedHand::from_steamvr_model(side, &bones.map(cast)).map(Self)
    }

    /// From the joints of `XR_EXT_hand_tracking`, the palm first, all in one space.
    pub fn from_openxr(side: Side, joints: &[JointPose; 26]) -> Option<Self> {
        hand::TrackedHand::from_openxr(side, &joints.map(cast)).map(Self)
    }

    /// From the joints of an `XRHand`, the wrist first, all in one space.
    pub fn from_webxr(side: Side, joints: &[JointPose; 25]) -> Option<Self> {
        hand::TrackedHand::from_webxr(side, &joints.map(cast)).map(Self)
    }

    /// From MediaPipe's world landmarks as it gives them: X to the right, Y down and Z away from the camera. Only the
    /// bones' directions are taken. The lengths and the metacarpals are those of [`TrackedHand::bind`].
    pub fn from_mediapipe(side: Side, landmarks: &[[f64; 3]; 21]) -> Option<Self> {
        hand::TrackedHand::from_mediapipe(side, &landmarks.map(Into::into)).map(Self)
    }

    /// Which hand it is.
    pub fn side(&self) -> Side {
        self.0.side()
    }

    /// SteamVR's bones in parent space.
    pub fn steamvr(&self) -> [JointPose; 31] {
        self.0.steamvr().map(cast)
    }

    /// SteamVR's bones in model space.
    pub fn steamvr_model(&self) -> [JointPose; 31] {
        self.0.steamvr_model().map(cast)
    }

    /// The joints of `XR_EXT_hand_tracking`. The palm lies half way along the middle finger's metacarpal.
    pub fn openxr(&self) -> [JointPose; 26] {
        self.0.openxr().map(cast)
    }

    /// The joints of an `XRHand`.
    pub fn webxr(&self) -> [JointPose; 25] {
        self.0.webxr().map(cast)
    }

    /// The other hand, as a mirror at X = 0 shows this one.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        Self(self.0.mirrored())
    }
}
