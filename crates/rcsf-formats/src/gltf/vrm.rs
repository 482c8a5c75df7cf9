//! What a VRM extension declares: which way the avatar faces, and which node is which bone.

use rcsf_scene::{Axis, DeclaredMap, Extra, NodeId};
use serde_json::Value;

use super::json::{Fields, whole_number};
use super::repair::Repairs;

struct Version {
    extension: &'static str,
    standard: &'static str,
    forward: Axis,
}

/// Newest first, for a file that has both.
const VERSIONS: [Version; 2] = [
    Version { extension: "VRMC_vrm", standard: "vrm", forward: Axis::Z },
    Version { extension: "VRM", standard: "vrm0", forward: Axis::NegZ },
];

fn find(root: &Extra) -> Option<(&'static Version, &Extra)> {
    VERSIONS.iter().find_map(|version| Some((version, root.extension(version.extension)?)))
}

/// The axis that the avatar faces, if the file is a VRM.
pub(super) fn forward(root: &Extra) -> Option<Axis> {
    find(root).map(|(version, _)| version.forward)
}

pub(super) fn declared_map(root: &Extra, node_count: usize, repairs: &mut Repairs) -> Option<DeclaredMap> {
    let (version, extension) = find(root)?;
    // 1.0 has an object keyed by bone, and 0.x a list.
    let bones: Vec<(&str, &Value)> = match extension.object("humanoid")?.get("humanBones")? {
        Value::Object(bones) => bones.iter().map(|(name, bone)| (name.as_str(), bone)).collect(),
        Value::Array(bones) => bones.iter().filter_map(|bone| Some((bone["bone"].as_str()?, bone))).collect(),
        _ => return None,
    };
    let joints = bones.into_iter().filter_map(|(name, bone)| {
        let node = repairs.existing(whole_number(&bone["node"], "node").ok()?, node_count)?;
        Some((name.to_owned(), NodeId(node)))
    });
    Some(DeclaredMap { standard: version.standard.to_owned(), joints: joints.collect() })
}
