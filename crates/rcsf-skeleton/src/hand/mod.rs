//! VR hands: SteamVR's skeleton, the layouts that trackers report a hand in, and the conversion among them.
//!
//! The reference poses in `data/hand-poses.csv` are those of Valve's glove and SteamVR plugin for Unity (BSD-3-Clause).

mod bone;
mod landmarks;
mod named;
mod tracked;

use std::f64::consts::FRAC_1_SQRT_2;
use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{DQuat, DVec3};
use rcsf_scene::{Asset, Axis, Code, Node, NodeId, NodeKind, Placement, SourceSpace, Transform};
use serde::{Deserialize, Serialize};

use crate::{Side, Standard};
pub use bone::{DIGITS, SteamVrBone};
pub use landmarks::landmarks_leftness;
pub use named::{NamedHand, find_named};
pub use tracked::TrackedHand;

/// For a file and for a live capture alike.
pub const TRACKING_LOST: Code = Code::warning("tracking-lost");

/// From body space, which faces +Z, to the space of all three APIs, in which a user faces -Z.
pub const TO_TRACKER: Placement = Placement::from_rotation(DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0));

/// The API whose joints and axes a hand has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Layout {
    SteamVr,
    OpenXr,
    WebXr,
}

impl Layout {
    /// All three.
    pub const ALL: [Self; 3] = [Self::SteamVr, Self::OpenXr, Self::WebXr];

    /// That of its standard.
    pub const fn name(self) -> &'static str {
        ["steamvr", "openxr", "webxr"][self as usize]
    }

    /// Its built-in table, which is the left hand's.
    pub fn standard(self) -> &'static Standard {
        Standard::named(self.name()).expect("a test reads every built-in table")
    }

    /// What a joint's rotation in this layout is multiplied by, on the right, to have SteamVR's axes.
    pub const fn to_steamvr(self, side: Side, is_wrist: bool) -> DQuat {
        const H: f64 = FRAC_1_SQRT_2;
        match (self, side, is_wrist) {
            (Self::SteamVr, ..) => DQuat::IDENTITY,
            (_, Side::Left, true) => DQuat::from_xyzw(H, H, 0.0, 0.0),
            (_, Side::Right, true) => DQuat::from_xyzw(H, -H, 0.0, 0.0),
            (_, Side::Left, false) => DQuat::from_xyzw(H, 0.0, -H, 0.0),
            (_, Side::Right, false) => DQuat::from_xyzw(0.0, -H, 0.0, H),
        }
    }

    /// A joint's rotation in this layout, from the way to its fingertip and the way out of the back of the hand.
    pub fn rotation_from(self, side: Side, is_wrist: bool, [along, back]: [DVec3; 2]) -> DQuat {
        let z = -along.normalize_or(DVec3::X);
        let x = back.cross(z).normalize_or(z.any_orthonormal_vector());
        DQuat::from_rotation_axes(x, z.cross(x), z)
            * Self::OpenXr.to_steamvr(side, is_wrist)
            * self.to_steamvr(side, is_wrist).conjugate()
    }

    /// The reverse of [`Layout::rotation_from`].
    pub fn directions_of(self, side: Side, is_wrist: bool, rotation: DQuat) -> [DVec3; 2] {
        let in_xr =
            rotation * self.to_steamvr(side, is_wrist) * Self::OpenXr.to_steamvr(side, is_wrist).conjugate();
        [in_xr * DVec3::NEG_Z, in_xr * DVec3::Y]
    }
}

/// The way that a palm points and the way out of its back, from the lines between the wrist and the fingers'
/// knuckles, the index finger's first.
pub fn palm_directions(spokes: &[DVec3], side: Side) -> Option<[DVec3; 2]> {
    let [first, .., last] = *spokes else { return None };
    let back = (first.cross(last) * side.sign()).try_normalize()?;
    let along = match spokes.len() {
        2 => first.normalize_or_zero() + last.normalize_or_zero(),
        count => spokes[(count - 1) / 2].reject_from_normalized(back),
    };
    Some([along, back])
}

/// Where a tracked joint is and how it is turned. It has no scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct JointPose {
    /// In metres.
    pub position: DVec3,
    /// OpenVR's struct has its `w` first, and this has it last.
    pub rotation: DQuat,
}

impl JointPose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// From x, y, z and then the quaternion's x, y, z, w.
    pub const fn from_array([x, y, z, qx, qy, qz, qw]: [f64; 7]) -> Self {
        Self { position: DVec3::new(x, y, z), rotation: DQuat::from_xyzw(qx, qy, qz, qw) }
    }

    /// The reverse of [`JointPose::from_array`].
    pub fn to_array(self) -> [f64; 7] {
        let ([x, y, z], [qx, qy, qz, qw]) = (self.position.to_array(), self.rotation.to_array());
        [x, y, z, qx, qy, qz, qw]
    }

    /// `other` as seen from this one.
    #[inline]
    pub fn relative(self, other: Self) -> Self {
        let back = self.rotation.conjugate();
        Self { position: back * (other.position - self.position), rotation: back * other.rotation }
    }
}

impl Mul for JointPose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self {
            position: self.position + self.rotation * child.position,
            rotation: self.rotation * child.rotation,
        }
    }
}

impl From<JointPose> for Transform {
    #[inline]
    fn from(pose: JointPose) -> Self {
        Self { translation: pose.position, rotation: pose.rotation, scale: DVec3::ONE }
    }
}

impl From<Placement> for JointPose {
    #[inline]
    fn from(placement: Placement) -> Self {
        Self { position: placement.position, rotation: placement.rotation }
    }
}

/// SteamVR's skeleton in its bind pose: 31 nodes in the API's order for each of these sides in turn.
pub fn skeletons(sides: &[Side]) -> Asset {
    let space = SourceSpace { unit: Some(1.0), up: Some(Axis::Y), forward: None };
    let mut asset = Asset { space, ..Asset::default() };
    for &side in sides {
        let (first, table) = (asset.nodes.len(), Layout::SteamVr.standard().on_side(side));
        for (row, rest) in table.joints.into_iter().zip(TrackedHand::bind(side).steamvr()) {
            let node = Node { name: row.name, kind: NodeKind::Bone, rest: rest.into(), ..Node::default() };
            asset.add_node(node, row.parent.map(|parent| NodeId(first + parent)));
        }
    }
    asset
}
