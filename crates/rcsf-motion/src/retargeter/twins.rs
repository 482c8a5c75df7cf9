//! Recognises two rigs as one skeleton, between which a pose is copied as it is.

use std::collections::HashMap;

use rcsf_humanoid::LimbKind;
use rcsf_scene::{NodeId, rotation_angle};

use crate::Rig;

/// Offsets that differ by less than this share of the leg, and rotations by less than this many radians,
/// differ only by the rounding of a file format.
const ROUNDING: f64 = 2e-5;

/// Each source node and the target node that is the same, if every joint of the source's body has one.
pub fn twins(source: Rig<'_>, target: Rig<'_>) -> Option<Vec<(NodeId, NodeId)>> {
    let top = |rig: Rig<'_>| rig.body.hierarchy().lineage(rig.body.hips()).last();
    let tolerance = ROUNDING * target.body.limb_length(LimbKind::Leg);
    let alike = |a: NodeId, b: NodeId| {
        let (ours, theirs) = (&source.asset.nodes[a].rest, &target.asset.nodes[b].rest);
        let parent_scale =
            target.body.hierarchy().parent(b).map_or(1.0, |parent| target.body.t_pose()[parent].scale.abs());
        source.body.role(a) == target.body.role(b)
            && ours.translation.distance(theirs.translation) * parent_scale <= tolerance
            && rotation_angle(ours.rotation, theirs.rotation) <= ROUNDING
            && ours.scale.abs_diff_eq(theirs.scale, ROUNDING * theirs.scale.abs().max_element())
    };

    let mut pairs = vec![(top(source)?, top(target)?)];
    pairs.retain(|&(a, b)| alike(a, b));
    let mut next = 0;
    while let Some(&(a, b)) = pairs.get(next) {
        let mut namesakes: HashMap<&str, Vec<NodeId>> = HashMap::new();
        for &child in target.asset.nodes[b].children.iter().rev() {
            namesakes.entry(&target.asset.nodes[child].name).or_default().push(child);
        }
        for &child in &source.asset.nodes[a].children {
            let twin = namesakes.get_mut(source.asset.nodes[child].name.as_str()).and_then(Vec::pop);
            pairs.extend(twin.filter(|&twin| alike(child, twin)).map(|twin| (child, twin)));
        }
        next += 1;
    }
    let with_roles = pairs.iter().filter(|&&(node, _)| source.body.role(node).is_some()).count();
    (with_roles == source.body.joints().count()).then_some(pairs)
}
