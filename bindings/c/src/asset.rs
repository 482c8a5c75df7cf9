//! A loaded asset, and its nodes and poses.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use rcsf::{Asset, Axis, Budget, Error, ErrorKind, LoadOptions, Skeleton, Transform};

use crate::pointers::{borrowed, c_string, create, destroy, fill, give, list, room, text};
use crate::space::{RcsfSpace, RcsfTransform, space_of};
use crate::status::{Failure, Outcome, RcsfStatus, guarded};

/// A character, a motion or both. It never changes, so threads may share it.
pub struct RcsfAsset {
    pub(crate) asset: Arc<Asset>,
    names: Vec<CString>,
    parents: Vec<Option<usize>>,
}

/// A joint, or any other node.
#[repr(C)]
pub struct RcsfNode {
    /// It need not mean anything, or be unique.
    pub name: *const c_char,
    /// Its parent's index, which may be higher than its own, or -1.
    pub parent: i32,
}

impl RcsfAsset {
    pub(crate) fn new(asset: impl Into<Arc<Asset>>) -> Self {
        let asset = asset.into();
        let names = asset.node_names().iter().map(|name| c_string(name)).collect();
        Self { names, parents: asset.node_parents(), asset }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.names.len()
    }
}

/// Makes an asset of the caller's own skeleton: `count` nodes, and for each its transform at rest. Its poses then have
/// the caller's order and local axes. Everything is copied, and the caller owns `*out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_from_skeleton(
    nodes: *const RcsfNode,
    rest: *const RcsfTransform,
    count: usize,
    space: *const RcsfSpace,
    out: *mut *mut RcsfAsset,
) -> RcsfStatus {
    let make = || unsafe {
        let (nodes, space) = (list(nodes, count, "nodes")?, space_of(space)?);
        let names = nodes.iter().map(|node| text(node.name, "a node's name").map(String::from));
        let skeleton = Skeleton::new(
            names.collect::<Outcome<_>>()?,
            nodes.iter().map(|node| node.parent.try_into().ok()).collect(),
            list(rest, count, "rest")?.iter().map(|local| local.import(&space)).collect(),
        );
        let mut options = LoadOptions::default();
        (options.unit, options.up) = (Some(1.0), Some(Axis::Y));
        Ok(RcsfAsset::new(rcsf::from_skeleton("skeleton", &skeleton, None, &options, &Budget::default())?))
    };
    unsafe { create(out, make) }
}

/// Makes the same with a root joint as its last node, unless it has one. A retargeter needs that for
/// {"root_motion": "extract"}. The caller owns `*out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_with_root(
    asset: *const RcsfAsset,
    out: *mut *mut RcsfAsset,
) -> RcsfStatus {
    unsafe {
        create(out, || Ok(RcsfAsset::new(borrowed(asset, "asset")?.asset.with_root(&Budget::default())?)))
    }
}

/// Gives the number of its nodes, which is that of the transforms in each of its poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_node_count(asset: *const RcsfAsset, out: *mut usize) -> RcsfStatus {
    unsafe { give(out, || Ok(borrowed(asset, "asset")?.node_count())) }
}

/// Writes its nodes into the caller's buffer. The asset owns their names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_nodes(
    asset: *const RcsfAsset,
    out: *mut RcsfNode,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        let RcsfAsset { names, parents, .. } = borrowed(asset, "asset")?;
        let nodes = names.iter().zip(parents).map(|(name, parent)| RcsfNode {
            name: name.as_ptr(),
            parent: parent.map_or(-1, |parent| parent as i32),
        });
        fill(room(out, capacity, names.len())?, nodes);
        Ok(())
    })
}

/// Writes its pose at rest into the caller's buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_rest_pose(
    asset: *const RcsfAsset,
    space: *const RcsfSpace,
    out: *mut RcsfTransform,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe { write_pose(&borrowed(asset, "asset")?.asset.rest_pose(), space, out, capacity) })
}

/// Writes its pose `seconds` into a clip into the caller's buffer. The ends are held. "inspect" lists the clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_pose_at(
    asset: *const RcsfAsset,
    clip: usize,
    seconds: f64,
    space: *const RcsfSpace,
    out: *mut RcsfTransform,
    capacity: usize,
) -> RcsfStatus {
    guarded(|| unsafe {
        if !seconds.is_finite() {
            return Err(Failure::invalid(format!("a clip has no pose at {seconds} s")));
        }
        let pose = borrowed(asset, "asset")?.asset.pose_at(clip, seconds);
        let pose =
            pose.ok_or_else(|| Error::new(ErrorKind::NoMotion, format!("the asset has no clip {clip}")))?;
        write_pose(&pose, space, out, capacity)
    })
}

unsafe fn write_pose(
    pose: &[Transform],
    space: *const RcsfSpace,
    out: *mut RcsfTransform,
    capacity: usize,
) -> Outcome {
    let (space, out) = unsafe { (space_of(space)?, room(out, capacity, pose.len())?) };
    fill(out, pose.iter().map(|local| RcsfTransform::export(local, &space)));
    Ok(())
}

/// Frees an asset. Requests and retargeters that were given it stay usable. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rcsf_asset_free(asset: *mut RcsfAsset) {
    unsafe { destroy(asset) }
}
