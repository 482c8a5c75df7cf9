//! Bones' lengths, and connected bones that start where their parents end.

use std::collections::{BTreeSet, HashSet};

use glam::{DVec3, Vec3};
use rcsf_scene::{Code, NodeId, Target, Track, node_property};
use serde_json::Value;

use super::{Bones, REPAIR};
use crate::rules::{Rule, Violations};

const NEGATIVE: Rule = Rule(Code::error("bone-length-negative"), "Give it a length of 0 or more, or none");
const OFF_TAIL: Rule = Rule(Code::error("bone-off-tail"), REPAIR);
const TAIL_UNKNOWN: Rule = Rule(Code::warning("bone-tail-unknown"), REPAIR);
const MOVED: Rule = Rule(Code::warning("connected-bone-moved"), "Set its `connected` to false");

/// The metres that single precision leaves between a head and a tail, and their share of a longer bone.
const ON_TAIL: f64 = 1e-5;

// What follows `/nodes/N/` in a pointer.
const TRANSLATION: &str = "translation";
const LENGTH: &str = "extensions/KHR_skeleton_bone/length";
const CONNECTED: &str = "extensions/KHR_skeleton_bone/connected";

pub(super) fn check(bones: &Bones<'_>, found: &mut Violations<'_>) {
    let (subject, asset) = (bones.subject, bones.subject.asset);
    let length = |node: NodeId| asset.nodes[node].bone.as_ref().and_then(|bone| bone.length);
    let (moved, shortened) = animated(bones);
    for node in bones.all() {
        if length(node).is_some_and(|length| length < 0.0) || shortened.contains(&node) {
            found.add(&NEGATIVE, node, "its length is negative, at rest or in a clip");
        }
        // Under the root, `connected` means nothing.
        let parent = subject.hierarchy.parent(node).filter(|&up| bones.is_bone[up] && !bones.is_root[up]);
        let is_connected = asset.nodes[node].bone.as_ref().is_some_and(|bone| bone.connected);
        let Some(parent) = parent.filter(|_| is_connected) else { continue };
        match length(parent)
            .map(|length| (length, asset.nodes[node].rest.translation.distance(DVec3::Y * length)))
        {
            None => {
                let message = format!("it is connected to {}, which has no length", subject.quote(parent));
                found.add(&TAIL_UNKNOWN, node, message);
            }
            Some((length, gap)) if gap > ON_TAIL * length.max(1.0) => {
                let message =
                    format!("it is connected, and {gap:.5} m from the tail of {}", subject.quote(parent));
                found.add(&OFF_TAIL, node, message);
            }
            Some(_) => {}
        }
        if moved.contains(&node) {
            found.add(&MOVED, node, "it is connected, and a clip or a behaviour graph moves it");
        }
    }
}

/// The nodes that are moved without being disconnected, and those whose length is keyed below zero.
fn animated(bones: &Bones<'_>) -> (BTreeSet<NodeId>, BTreeSet<NodeId>) {
    let asset = bones.subject.asset;
    let (mut moved, mut shortened) = (BTreeSet::new(), BTreeSet::new());
    for clip in &asset.clips {
        let tracks = || clip.tracks.iter().filter_map(|track| Some((track, target(track)?)));
        let frees = |track: &Track| track.keys().any(|key| key.contains(&0.0));
        let freed: HashSet<NodeId> = tracks()
            .filter(|&(track, (_, what))| what == CONNECTED && frees(track))
            .map(|(_, at)| at.0)
            .collect();
        for (track, (node, what)) in tracks().filter(|(_, at)| at.0.0 < asset.nodes.len()) {
            let rest = asset.nodes[node].rest.translation;
            let is_away = |key: &[f32]| {
                key.len() == 3
                    && Vec3::from_slice(key).as_dvec3().distance(rest) > ON_TAIL * rest.length().max(1.0)
            };
            if what == TRANSLATION && !freed.contains(&node) && track.keys().any(is_away) {
                moved.insert(node);
            } else if what == LENGTH && track.keys().flatten().any(|&length| length < 0.0) {
                shortened.insert(node);
            }
        }
    }
    let graphs = asset.extra.get("extensions").and_then(|json| json.get("KHR_interactivity"));
    let written: HashSet<(NodeId, &str)> = graphs.into_iter().flat_map(written_pointers).collect();
    moved.extend(
        written
            .iter()
            .filter(|at| at.1 == TRANSLATION && !written.contains(&(at.0, CONNECTED)))
            .map(|at| at.0),
    );
    (moved, shortened)
}

/// The properties that behaviour graphs set or interpolate, where a pointer names its node outright.
fn written_pointers(extension: &Value) -> impl Iterator<Item = (NodeId, &str)> {
    let graphs = extension["graphs"].as_array().into_iter().flatten();
    graphs.flat_map(|graph| {
        graph["nodes"].as_array().into_iter().flatten().filter_map(move |step| {
            let declaration = &graph["declarations"][usize::try_from(step["declaration"].as_u64()?).ok()?];
            let writes = ["pointer/set", "pointer/interpolate"].contains(&declaration["op"].as_str()?);
            node_property(step["configuration"]["pointer"]["value"][0].as_str().filter(|_| writes)?)
        })
    })
}

/// The node and the property that a track animates.
fn target(track: &Track) -> Option<(NodeId, &str)> {
    match &track.target {
        Target::Translation(node) => Some((*node, TRANSLATION)),
        other => other.pointed_at(),
    }
}
