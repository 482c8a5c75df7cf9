//! Each bone's length and connection. All distances are in the bone's own space.

use glam::DVec3;
use rcsf_scene::{Asset, Bone, Budget, Hierarchy, NodeId, Result};

use super::flesh::{self, Extent};
use super::layout::Layout;
use super::markers::is_end;
use super::motion::Motion;

/// A child within this many degrees of +Y continues the bone. A spine leaves the hips at up to 20.
const CHILD_CONE: f64 = 25.0;
/// The same for the middle of a bone's flesh, which lies well in front of the joint of a head.
const FLESH_CONE: f64 = 45.0;
/// A child exactly on +Y counts as this much farther: enough to beat the next knuckle, but not to let a twist
/// joint beat the wrist.
const ON_AXIS_LEAD: f64 = 1.2;

/// How far a connected joint may be from a tail at `length`. Half of what a validator allows, so that its place
/// at rest and its keys may both be this far off.
pub(super) fn tolerance(length: f64) -> f64 {
    0.5e-5 * length.max(1.0)
}

fn is_within(degrees: f64, point: DVec3) -> bool {
    point.y > 0.0 && point.with_y(0.0).length() <= point.y * degrees.to_radians().tan()
}

fn is_at_tail(point: DVec3, length: f64) -> bool {
    point.distance(DVec3::Y * length) <= tolerance(length)
}

/// The extension for each bone but the `markers`. What a bone states is kept if it is sound, unless it `is_stale`.
pub(super) fn marks(
    asset: &Asset,
    hierarchy: &Hierarchy,
    layout: &Layout,
    motion: &Motion,
    markers: &[NodeId],
    is_stale: bool,
    budget: &Budget,
) -> Result<Vec<(NodeId, Bone)>> {
    let flesh = flesh::extents(asset, hierarchy, layout, budget)?;
    let (mut lengths, mut is_marker) = (vec![None; asset.nodes.len()], vec![false; asset.nodes.len()]);
    for &marker in markers {
        is_marker[marker] = true;
        hierarchy
            .parent(marker)
            .inspect(|&bone| lengths[bone] = Some(asset.nodes[marker].rest.translation.y));
    }
    for bone in layout.bones() {
        let children =
            hierarchy.children(bone).filter(|&child| layout.is_bone(child) || is_end(&asset.nodes[child]));
        let children: Vec<DVec3> = children.map(|child| asset.nodes[child].rest.translation).collect();
        let stated =
            asset.nodes[bone].bone.as_ref().and_then(|bone| bone.length).filter(|&length| length >= 0.0);
        lengths[bone] = lengths[bone]
            .or(stated.filter(|_| !is_stale))
            .or_else(|| to_child(&children))
            .or(stated)
            .or_else(|| through_flesh(flesh[bone]?, &children));
    }

    let mark = |node: NodeId| {
        let mut bone = asset.nodes[node].bone.clone().unwrap_or_default();
        let is_set_loose = bone.states_connection && !bone.connected && !is_stale;
        let parent = hierarchy.parent(node).filter(|&parent| !motion.restates[parent]);
        let tail = parent.and_then(|parent| lengths[parent]);
        let sits = tail.is_some_and(|length| is_at_tail(asset.nodes[node].rest.translation, length));
        // A clip that animates `connected` itself may move the joint while it is false.
        let stays = !motion.slides[node] || (bone.connected && motion.restates[node]);
        (bone.length, bone.connected) = (lengths[node], sits && stays && !is_set_loose);
        bone.states_connection |= bone.length.is_some();
        bone.extra.retain(|key, _| key != "length" && key != "connected");
        (node, bone)
    };
    Ok(layout.bones().filter(|&bone| !is_marker[bone]).map(mark).collect())
}

/// How far along +Y the child lies that continues the bone.
fn to_child(children: &[DVec3]) -> Option<f64> {
    let rank = |child: &DVec3| child.y * if is_at_tail(*child, child.y) { ON_AXIS_LEAD } else { 1.0 };
    let ahead = children.iter().filter(|&&child| child.y > tolerance(0.0) && is_within(CHILD_CONE, child));
    ahead.max_by(|a, b| rank(a).total_cmp(&rank(b))).map(|child| child.y)
}

/// How far along +Y the flesh reaches, if it lies that way and no child is farther off in another.
fn through_flesh(flesh: Extent, children: &[DVec3]) -> Option<f64> {
    let leads = children.iter().all(|child| child.length() < flesh.high.y);
    (leads && is_within(FLESH_CONE, flesh.low.midpoint(flesh.high))).then_some(flesh.high.y)
}
