//! Retargeting frame by frame, into the caller's buffers.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use rcsf::{Budget, Retargeter, Side, Space, Transform};

use crate::asset::RcsfAsset;
use crate::hands::{RcsfHandLayout, RcsfJoint, RcsfSide, read_hand, side_of, write_hand};
use crate::pointers::{borrowed, c_string, changed, create, destroy, fill, give, list, room, slot};
use crate::request::with_options;
use crate::space::{RcsfSpace, RcsfTransform, space_of};
use crate::status::{Failure, Outcome, RcsfStatus, guarded};

/// A transfer from one rig to another with its corrections. It allocates nothing for a pose that it accepts.
pub struct RcsfRetargeter {
    live: Retargeter,
    source: End,
    target: End,
    report: CString,
}

/// One of the two rigs.
struct End {
    space: Space,
    /// The last pose that the caller gave, in rcsf's space.
    pose: Vec<Transform>,
}

impl End {
    unsafe fn new(asset: &RcsfAsset, space: *const RcsfSpace) -> Outcome<Self> {
        Ok(Self { space: unsafe { space_of(space) }?, pose: vec![Transform::IDENTITY; asset.node_count()] })
    }

    unsafe fn import(&mut self, pose: *const RcsfTransform, count: usize) -> Outcome<&[Transform]> {
        let (pose, nodes) = (unsafe { list(pose, count, "pose") }?, self.pose.len());
        if count != nodes {
            let status = if count < nodes { RcsfStatus::ShortBuffer } else { RcsfStatus::InvalidOption };
            return Err(Failure::misuse(
                status,
                format!("the pose has {count} nodes, and its asset has {nodes}"),
            ));
        }
        self.pose.iter_mut().zip(pose).for_each(|(own, given)| *own = given.import(&self.space));
        Ok(&self.pose)
    }

    /// Gives the number of transforms written.
    fn export(&self, pose: Option<&[Transform]>, out: &mut [MaybeUninit<RcsfTransform>]) -> usize {
        let pose = pose.unwrap_or_default();
        fill(out, pose.iter().map(|local| RcsfTransform::export(local, &self.space)));
        pose.len()
    }
}

/// Prepares a transfer. `options` is null, or a JSON object with "delay" in poses and any of "root_motion", "mirror",
/// "arm_spacing", "keep_pinch", "reach_wrists", "exact" and the "no_" corrections of `rcsf retarget`. Each asset's poses
/// are in its own space. The caller owns `*out`, which needs none of the arguments any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_new(
    source: *const RcsfAsset,
    source_space: *const RcsfSpace,
    target: *const RcsfAsset,
    target_space: *const RcsfSpace,
    options: *const c_char,
    out: *mut *mut RcsfRetargeter,
) -> RcsfStatus {
    let make = || unsafe {
        let (source, target) = (borrowed(source, "source")?, borrowed(target, "target")?);
        Ok(RcsfRetargeter {
            source: End::new(source, source_space)?,
            target: End::new(target, target_space)?,
            live: with_options(options)?.retargeter(&source.asset, &target.asset, &Budget::default())?,
            report: CString::default(),
        })
    };
    unsafe { create(out, make) }
}

/// Takes the source's pose at `time`, in seconds on any clock, with its floor at height 0. Writes the target's next pose
/// into the caller's buffer, and into `*written` the number of its nodes, or 0 while the delay holds it back. A pose that
/// is refused changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_push(
    retargeter: *mut RcsfRetargeter,
    time: f64,
    pose: *const RcsfTransform,
    count: usize,
    out: *mut RcsfTransform,
    capacity: usize,
    written: *mut usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let written = slot(written, "written")?.write(0);
        let RcsfRetargeter { live, source, target, .. } = changed(retargeter, "retargeter")?;
        let (pose, out) = (source.import(pose, count)?, room(out, capacity, target.pose.len())?);
        *written = target.export(live.push(time, pose)?, out);
        Ok(())
    })
}

/// Writes the oldest pose that the delay still holds back. At the end of a capture, call it until `*written` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_flush(
    retargeter: *mut RcsfRetargeter,
    out: *mut RcsfTransform,
    capacity: usize,
    written: *mut usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let written = slot(written, "written")?.write(0);
        let RcsfRetargeter { live, target, .. } = changed(retargeter, "retargeter")?;
        let out = room(out, capacity, target.pose.len())?;
        *written = target.export(live.flush(), out);
        Ok(())
    })
}

/// Takes tracked hands of `count` joints each, where the source is from rcsf_asset_tracker, and writes the target's pose
/// into the caller's buffer. A hand that is null, or has a zero quaternion or a NaN, is lost and holds its last pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_push_hands(
    retargeter: *mut RcsfRetargeter,
    time: f64,
    layout: RcsfHandLayout,
    left: *const RcsfJoint,
    right: *const RcsfJoint,
    count: usize,
    out: *mut RcsfTransform,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let RcsfRetargeter { live, source, target, .. } = changed(retargeter, "retargeter")?;
        let read = |side, joints: *const RcsfJoint| match joints.is_null() {
            true => Ok(None),
            false => read_hand(side, layout, joints, count, &source.space),
        };
        let (hands, out) =
            ([read(Side::Left, left)?, read(Side::Right, right)?], room(out, capacity, target.pose.len())?);
        target.export(Some(live.push_hands(time, hands.iter().flatten())?), out);
        Ok(())
    })
}

/// Where only hands are transferred, gives the rest of the target this pose in place of its rest, until the next call.
/// The pose is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_hold(
    retargeter: *mut RcsfRetargeter,
    pose: *const RcsfTransform,
    count: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let RcsfRetargeter { live, target, .. } = changed(retargeter, "retargeter")?;
        Ok(live.hold(target.import(pose, count)?)?)
    })
}

/// Writes one hand of the last pose into the caller's buffer, where the target is from rcsf_asset_tracker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_hand(
    retargeter: *const RcsfRetargeter,
    side: RcsfSide,
    layout: RcsfHandLayout,
    out: *mut RcsfJoint,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let RcsfRetargeter { live, target, .. } = borrowed(retargeter, "retargeter")?;
        let hand = live.hand(side_of(side)?);
        let hand =
            hand.ok_or_else(|| Failure::invalid("the target is not a tracker with that hand".into()))?;
        write_hand(&hand, layout, &target.space, out, capacity)
    })
}

/// Gives a JSON object with the "findings" on the two rigs and on lost tracking. The retargeter owns the text, which
/// lasts until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_report(
    retargeter: *mut RcsfRetargeter,
    out: *mut *const c_char,
) -> RcsfStatus {
    unsafe {
        give(out, || {
            let RcsfRetargeter { live, report, .. } = changed(retargeter, "retargeter")?;
            *report = c_string(&serde_json::json!(live.report()).to_string());
            Ok(report.as_ptr())
        })
    }
}

/// Frees a retargeter. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_retargeter_free(retargeter: *mut RcsfRetargeter) {
    unsafe { destroy(retargeter) }
}
