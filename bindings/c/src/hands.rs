//! Tracked hands in the caller's space.

use rcsf::hands::{JointPose, Layout, TrackedHand};
use rcsf::{Asset, Side, Space, Transform};

use crate::asset::RcsfAsset;
use crate::pointers::{create, fill, list, room};
use crate::space::{RcsfSpace, RcsfTransform, constant, space_of};
use crate::status::{Failure, Outcome, RcsfStatus, guarded};

/// RCSF_SIDE_LEFT or RCSF_SIDE_RIGHT.
pub type RcsfSide = u32;
pub const RCSF_SIDE_LEFT: RcsfSide = 1;
pub const RCSF_SIDE_RIGHT: RcsfSide = 2;

/// One of RCSF_HAND_*.
pub type RcsfHandLayout = u32;
/// 31 bones, each in its parent's space.
pub const RCSF_HAND_STEAMVR: RcsfHandLayout = 1;
/// The same, all in one space.
pub const RCSF_HAND_STEAMVR_MODEL: RcsfHandLayout = 2;
/// 26 joints, the palm first.
pub const RCSF_HAND_OPENXR: RcsfHandLayout = 3;
/// 25 joints, the wrist first.
pub const RCSF_HAND_WEBXR: RcsfHandLayout = 4;
/// 21 world landmarks as MediaPipe gives them, whatever the space. Rotations are ignored, and it can only be read.
pub const RCSF_HAND_MEDIAPIPE: RcsfHandLayout = 5;

const SIDES: [(RcsfSide, Side); 2] = [(RCSF_SIDE_LEFT, Side::Left), (RCSF_SIDE_RIGHT, Side::Right)];
const LAYOUTS: [(RcsfHandLayout, Layout); 5] = [
    (RCSF_HAND_STEAMVR, Layout::SteamVr),
    (RCSF_HAND_STEAMVR_MODEL, Layout::SteamVrModel),
    (RCSF_HAND_OPENXR, Layout::OpenXr),
    (RCSF_HAND_WEBXR, Layout::WebXr),
    (RCSF_HAND_MEDIAPIPE, Layout::MediaPipe),
];

/// One joint of a tracked hand.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RcsfJoint {
    /// In the space's unit.
    pub position: [f32; 3],
    /// As x, y, z, w. OpenVR's own struct has its w first, and OpenXR's its rotation before its position.
    pub rotation: [f32; 4],
}

pub fn side_of(side: RcsfSide) -> Outcome<Side> {
    constant(&SIDES, side, "side")
}

/// `None` where tracking is lost.
pub unsafe fn read_hand(
    side: Side,
    layout: RcsfHandLayout,
    joints: *const RcsfJoint,
    count: usize,
    space: &Space,
) -> Outcome<Option<TrackedHand>> {
    let (layout, given) = (constant(&LAYOUTS, layout, "layout")?, unsafe { list(joints, count, "joints") }?);
    if count != layout.joint_count() {
        let status =
            if count < layout.joint_count() { RcsfStatus::ShortBuffer } else { RcsfStatus::InvalidOption };
        return Err(Failure::misuse(
            status,
            format!("the layout has {} joints, and not {count}", layout.joint_count()),
        ));
    }
    let space = if layout == Layout::MediaPipe { &Space::default() } else { space };
    let mut joints = [JointPose::IDENTITY; Layout::MOST_JOINTS];
    for (joint, &RcsfJoint { position, rotation }) in joints.iter_mut().zip(given) {
        let own = RcsfTransform { translation: position, rotation, scale: [1.0; 3] }.import(space);
        *joint = JointPose { position: own.translation, rotation: own.rotation };
    }
    Ok(layout.read(side, &joints[..count])?)
}

pub unsafe fn write_hand(
    hand: &TrackedHand,
    layout: RcsfHandLayout,
    space: &Space,
    out: *mut RcsfJoint,
    capacity: usize,
) -> Outcome {
    let layout = constant(&LAYOUTS, layout, "layout")?;
    let joints = &mut [JointPose::IDENTITY; Layout::MOST_JOINTS][..layout.joint_count()];
    layout.write(hand, joints)?;
    let theirs = joints.iter().map(|&JointPose { position, rotation }| {
        RcsfTransform::export(&Transform { translation: position, rotation, ..Transform::IDENTITY }, space)
    });
    let out = unsafe { room(out, capacity, joints.len()) }?;
    fill(out, theirs.map(|joint| RcsfJoint { position: joint.translation, rotation: joint.rotation }));
    Ok(())
}

/// Makes SteamVR's skeleton, which stands for a tracker at either end of a retargeter. `sides` is one side, or both
/// joined with `|`. It has 31 nodes for each, the left first. The caller owns `*out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_tracker(sides: u32, out: *mut *mut RcsfAsset) -> RcsfStatus {
    let make = || match sides == RCSF_SIDE_LEFT | RCSF_SIDE_RIGHT {
        true => Ok(RcsfAsset::new(Asset::tracker(&Side::BOTH))),
        false => Ok(RcsfAsset::new(Asset::tracker(&[side_of(sides)?]))),
    };
    unsafe { create(out, make) }
}

/// Writes a hand of `count` joints into the caller's buffer in another layout. It refuses one whose tracking is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_hand_convert(
    side: RcsfSide,
    space: *const RcsfSpace,
    layout: RcsfHandLayout,
    joints: *const RcsfJoint,
    count: usize,
    to: RcsfHandLayout,
    out: *mut RcsfJoint,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let space = space_of(space)?;
        let hand = read_hand(side_of(side)?, layout, joints, count, &space)?;
        let hand = hand.ok_or_else(|| Failure::invalid("the hand's tracking is lost".into()))?;
        write_hand(&hand, to, &space, out, capacity)
    })
}
