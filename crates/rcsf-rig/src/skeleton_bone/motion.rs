//! What clips do to each node. Exporters key every joint, so a track that stays at rest does not count.

use rcsf_scene::{Asset, Bone, NodeId, Target, Track, rotation_angle};

use super::lengths::tolerance;

/// Single precision leaves a rotation or a scale that never changes this far from the node's own.
const ROUNDING: f64 = 1e-5;

pub(super) struct Motion {
    /// For each node, whether a clip changes its translation.
    pub slides: Vec<bool>,
    /// For each node, whether a clip changes anything of it.
    pub changes: Vec<bool>,
    /// For each node, whether a clip animates its `length` or `connected`.
    pub restates: Vec<bool>,
}

impl Motion {
    pub fn new(asset: &Asset) -> Self {
        let none = vec![false; asset.nodes.len()];
        let mut motion = Self { slides: none.clone(), changes: none.clone(), restates: none };
        for track in asset.clips.iter().flat_map(|clip| &clip.tracks) {
            if let Some((node, property)) =
                track.target.pointed_at().filter(|(node, _)| node.0 < asset.nodes.len())
            {
                motion.changes[node] = true;
                motion.slides[node] |= property == "translation";
                motion.restates[node] |= animates_extension(track);
            } else if let Some(node) = track.target.node().filter(|&node| !stays_at_rest(asset, node, track))
            {
                motion.changes[node] = true;
                motion.slides[node] |= track.target == Target::Translation(node);
            }
        }
        motion
    }
}

pub(super) fn animates_extension(track: &Track) -> bool {
    track
        .target
        .pointed_at()
        .is_some_and(|(_, property)| property.split('/').take(2).eq(["extensions", Bone::EXTENSION]))
}

fn stays_at_rest(asset: &Asset, node: NodeId, track: &Track) -> bool {
    let rest = asset.nodes[node].rest;
    // A spline can leave its keys in between, and two points fix how far.
    let shares: &[f32] = if track.values_per_key() > 1 { &[1.0 / 3.0, 2.0 / 3.0] } else { &[] };
    let between = track
        .times
        .windows(2)
        .flat_map(|keys| shares.iter().map(|share| keys[0] + share * (keys[1] - keys[0])));
    track.times.iter().copied().chain(between).all(|time| {
        let mut local = rest;
        track.apply(time, &mut local);
        local.translation.distance(rest.translation) <= tolerance(rest.translation.length())
            && rotation_angle(local.rotation, rest.rotation) <= ROUNDING
            && local.scale.abs_diff_eq(rest.scale, ROUNDING)
    })
}
