//! A clip on one or two hands as a stream, in the layout whose names they have.

use std::fmt::Write;

use rcsf_scene::{Asset, Clip, Error, ErrorKind, Hierarchy, Limit, NodeId, Result, Target, Track};
use rcsf_skeleton::hand::{JointPose, Layout, NamedHand, SteamVrBone, TrackedHand, find_named};

use super::VERSION;
use crate::OutputFile;
use crate::files::Writing;

/// A micrometre, and a ten-thousandth of a degree.
const PLACES: f64 = 1e6;

pub(crate) fn write(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let (hierarchy, still) = (Hierarchy::new(&asset.nodes)?, Clip::default());
    let of_layout = |layout: Layout| Some((layout, find_named(asset, &hierarchy, layout.standard())));
    let found = Layout::ALL.into_iter().filter_map(of_layout).find(|(_, hands)| !hands.is_empty());
    let (layout, hands) = found.ok_or_else(no_hand)?;
    let joints: Vec<Vec<NodeId>> = hands.iter().map(joints).collect::<Option<_>>().ok_or_else(no_hand)?;

    let clip = asset.clips.first().unwrap_or(&still);
    let times = joints.iter().map(|nodes| key_times(clip, &hierarchy.with_ancestors(nodes.iter().copied())));
    let mut lines: Vec<(f32, usize)> =
        times.enumerate().flat_map(|(hand, times)| times.into_iter().map(move |time| (time, hand))).collect();
    if lines.is_empty() {
        lines.extend((0..hands.len()).map(|hand| (0.0, hand)));
    }
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    writing.budget.check(Limit::Keys, (2 * SteamVrBone::ALL.len() * lines.len()) as u64)?;

    let mut text = String::new();
    for (done, &(time, hand)) in lines.iter().enumerate() {
        writing.budget.checkpoint("writing frames", done, lines.len())?;
        let (pose, side) = (hierarchy.placements(&asset.pose_at(clip, time).locals), hands[hand].side);
        let posed: Vec<JointPose> = joints[hand].iter().map(|&node| pose[node].into()).collect();
        let rows = TrackedHand::from_joints(side, layout, &posed).map(|hand| match layout {
            Layout::SteamVr => hand.steamvr().to_vec(),
            Layout::OpenXr => hand.openxr().to_vec(),
            Layout::WebXr => hand.webxr().to_vec(),
        });
        let rounded =
            |joint: JointPose| joint.to_array().map(|number| (number * PLACES).round() / PLACES + 0.0);
        let rows = serde_json::json!(rows.map(|rows| Vec::from_iter(rows.into_iter().map(rounded))));
        let version = if done == 0 { format!(r#""version":{VERSION},"#) } else { String::new() };
        _ = writeln!(
            text,
            r#"{{{version}"time":{time},"hand":"{}","{}":{rows}}}"#,
            side.name(),
            layout.name()
        );
    }
    Ok(vec![OutputFile::new(writing.name, text.into_bytes())])
}

fn no_hand() -> Error {
    Error::new(
        ErrorKind::MissingJoints,
        "a stream holds a hand with all the joints of SteamVR, OpenXR or WebXR",
    )
    .with_remedy("Add --to steamvr, openxr or webxr")
}

/// The wrist and the digits, in SteamVR's order.
fn joints(hand: &NamedHand) -> Option<Vec<NodeId>> {
    SteamVrBone::ALL
        .into_iter()
        .filter_map(|bone| bone.joint(hand.side))
        .map(|joint| hand.node(joint))
        .collect()
}

/// When the flagged nodes have keys. A track that only holds a value from end to end counts if there is no other.
fn key_times(clip: &Clip, is_own: &[bool]) -> Vec<f32> {
    let moves = |track: &&Track| {
        !matches!(track.target, Target::MorphWeights(_))
            && track.target.node().is_some_and(|node| is_own[node])
    };
    let varies = |track: &Track| {
        track.times.len() != 2 || !track.values.starts_with(&track.values[track.values.len() / 2..])
    };
    let tracks = || clip.tracks.iter().filter(moves);
    let any_varies = tracks().any(varies);
    let mut lists: Vec<&[f32]> =
        tracks().filter(|track| !any_varies || varies(track)).map(|track| &*track.times).collect();
    lists.dedup();
    let mut times = lists.concat();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}
