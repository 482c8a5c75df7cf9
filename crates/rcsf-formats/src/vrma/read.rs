//! From glTF with the extension to an Asset.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Asset, Axis, Code, DeclaredMap, Error, ErrorKind, NodeId, NodeKind, Result, Target, Track};
use serde_json::Value;

use super::{EXTENSION, STANDARD};
use crate::files::Reading;
use crate::gltf;
use crate::job::{Note, Notes, Tally};

const NO_NODE: Note = Note(Code::lost("vrma-entry-dropped"), "these name no node that they can have");

const VERSIONS: [&str; 2] = ["1.0", "1.0-draft"];
/// Metres at which hips can rest. Players scale a clip by that height, so some exporters write centimetres.
const HIP_HEIGHTS: std::ops::RangeInclusive<f64> = 0.05..=5.0;

pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    let Reading { budget, report, .. } = reading;
    let mut asset = gltf::read(Reading { report: &mut *report, ..reading })?;
    let hierarchy = asset.check(budget)?;
    let json = take_extension(&mut asset)?;
    let (mut tally, mut notes) = (Tally::new(budget), Notes::default());
    let mut node_of = |name: &str, entry: &Value, taken: &dyn Fn(NodeId) -> bool| {
        let index = entry["node"].as_u64().filter(|&index| index < asset.nodes.len() as u64);
        let node = index.map(|index| NodeId(index as usize)).filter(|&node| !taken(node));
        node.is_none().then(|| notes.add(NO_NODE, name));
        node
    };

    let (mut joints, mut bones) = (Vec::new(), HashSet::new());
    for (name, entry) in entries(&json["humanoid"]["humanBones"]) {
        if let Some(node) = node_of(name, entry, &|node| bones.contains(&node)) {
            bones.insert(node);
            joints.push((name.clone(), node));
        }
    }
    let mut names = HashSet::new();
    let expressions = ["preset", "custom"].into_iter().flat_map(|table| entries(&json["expressions"][table]));
    let expressions = (expressions.filter(|(name, _)| names.insert(*name)))
        .map(|(name, entry)| (name.as_str(), entry, Target::Expression(name.clone())));
    let gaze = json.get("lookAt").filter(|entry| !entry["node"].is_null());
    let mut carriers: HashMap<NodeId, Vec<Target>> = HashMap::new();
    for (name, entry, target) in expressions.chain(gaze.map(|entry| ("lookAt", entry, Target::Gaze))) {
        if let Some(node) = node_of(name, entry, &|node| bones.contains(&node)) {
            carriers.entry(node).or_default().push(target);
        }
    }

    for clip in &mut asset.clips {
        for track in std::mem::take(&mut clip.tracks) {
            let Some(targets) = track.target.node().and_then(|node| carriers.get(&node)) else {
                clip.tracks.push(track);
                continue;
            };
            tally.keys(track.times.len() as u64 * targets.len() as u64)?;
            clip.tracks.extend(targets.iter().filter_map(|target| carried(&track, target)));
        }
    }
    for &(_, node) in &joints {
        asset.nodes[node].kind = NodeKind::Bone;
    }
    let world = hierarchy.world(&asset.rest_pose().locals);
    if joints.iter().any(|(name, node)| name == "hips" && !HIP_HEIGHTS.contains(&world[*node].translation.y))
    {
        asset.space.unit = None;
    }
    asset.space.forward = Some(Axis::Z);
    asset.declared_map = Some(DeclaredMap { standard: STANDARD.to_owned(), joints });
    remove_carriers(&mut asset, |node| carriers.contains_key(&node));
    notes.add_to(report);
    Ok(asset)
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten().filter(|(_, entry)| !entry.is_null())
}

fn take_extension(asset: &mut Asset) -> Result<Value> {
    let extensions = asset.extra.get_mut("extensions").and_then(Value::as_object_mut);
    let json = extensions.and_then(|extensions| extensions.shift_remove(EXTENSION)).filter(Value::is_object);
    let json = json.ok_or_else(|| {
        Error::corrupt(format!("it has no {EXTENSION}, so it is not a VRM animation"))
            .with_remedy("If it is plain glTF, end its name with .glb")
    })?;
    if let Some(version) = json["specVersion"].as_str().filter(|version| !VERSIONS.contains(version)) {
        return Err(Error::new(ErrorKind::Unsupported, format!("its {EXTENSION} is of version {version:?}"))
            .with_remedy("Export it as version 1.0"));
    }
    for key in ["extensionsUsed", "extensionsRequired"] {
        if let Some(Value::Array(names)) = asset.extra.get_mut(key) {
            names.retain(|name| name != EXTENSION);
        }
    }
    asset
        .extra
        .retain(|key, value| key != "extensions" || value.as_object().is_none_or(|all| !all.is_empty()));
    Ok(json)
}

/// What a node's track says of an expression, whose weight is its X, or of the gaze.
fn carried(track: &Track, target: &Target) -> Option<Track> {
    let values = match (&track.target, target) {
        (Target::Translation(_), Target::Expression(_)) => track.values.iter().step_by(3).copied().collect(),
        (Target::Rotation(_), Target::Gaze) => track.values.clone(),
        _ => return None,
    };
    Some(Track {
        interpolation: track.interpolation,
        ..Track::linear(target.clone(), track.times.clone(), values)
    })
}

/// Takes out the nodes that were there only to be animated.
fn remove_carriers(asset: &mut Asset, is_carrier: impl Fn(NodeId) -> bool) {
    if !asset.skins.is_empty() || !gltf::holds_no_node_index(asset) {
        return;
    }
    let is_empty = |node: NodeId| asset.nodes[node].children.is_empty() && asset.nodes[node].mesh.is_none();
    let goes: Vec<bool> = asset.node_ids().map(|node| is_carrier(node) && is_empty(node)).collect();
    for (node, _) in asset.nodes.iter_mut().zip(&goes).filter(|(_, goes)| **goes) {
        node.kind = NodeKind::Retired;
    }
    let lists = asset.nodes.iter_mut().map(|node| &mut node.children);
    for list in lists.chain(asset.scenes.iter_mut().map(|scene| &mut scene.roots)) {
        list.retain(|&node| !goes[node]);
    }
    asset.drop_retired();
}
