//! Clips that stand on another floor than their character rests on.

use glam::DVec3;
use rcsf_humanoid::LimbKind;
use rcsf_scene::{Asset, Clip, NodeId, Target};
use rcsf_skeleton::Side;

use super::subject::Subject;

/// Two floors closer than this share of a limb cannot be told apart by the ankles.
const LEAST_STEP: f64 = 0.15;
/// A clip's lowest ankle is looked for at this many moments.
const MOMENTS: usize = 8;

/// The character's Asset, changed so that every clip stands on the floor that the character rests on. A body that is modelled
/// with its hips at the origin has clips of its own down there, and retargeted ones at height 0. That only
/// matters if the conversion is to `lift` it.
pub(super) fn on_one_floor(mut asset: Asset, subject: &Subject<'_>, lift: f64) -> Asset {
    let body = subject.rig.body;
    if subject.sole_height.abs().min(lift.abs()) < LEAST_STEP * subject.size {
        return asset;
    }
    let (hierarchy, up) = (body.hierarchy(), body.stage().rotation * DVec3::Y);
    let stands_at_zero = |clip: &Clip| {
        let (start, end) = clip.span();
        let heights = (0..MOMENTS).flat_map(|moment| {
            let pose =
                subject.rig.asset.pose_at(clip, start + (end - start) * moment as f32 / MOMENTS as f32);
            let pose = hierarchy.placements(&pose.locals);
            Side::BOTH.map(|side| body.limb_points(LimbKind::Leg, side, &pose)[2].dot(up))
        });
        let floor = heights.fold(f64::INFINITY, f64::min)
            - body.limb_points(LimbKind::Leg, Side::Left, body.t_pose())[2].y;
        floor.abs() < (floor - subject.sole_height).abs()
    };
    let rest = hierarchy.world(&asset.rest_pose().locals);
    let is_carried = |node: NodeId| {
        subject.is_in_body(node) || body.followers().iter().any(|follower| follower.node == node)
    };
    for track in asset.clips.iter_mut().filter(|clip| stands_at_zero(clip)).flat_map(|clip| &mut clip.tracks)
    {
        let Target::Translation(node) = track.target else { continue };
        if is_carried(node) && !hierarchy.lineage(node).skip(1).any(is_carried) {
            let shift = up * subject.sole_height;
            let shift = hierarchy
                .parent(node)
                .map_or(shift, |parent| rest[parent].matrix3.inverse() * shift)
                .as_vec3();
            if shift.is_finite() {
                track.shift(shift);
            }
        }
    }
    asset
}
