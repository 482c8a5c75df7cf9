//! VRM 0.x and 1.0. Reading takes only what the file declares: its facing, its bones and its expressions, and
//! the JSON is carried. Before an edit that JSON is *lifted* into an [`Avatar`](rcsf_scene::Avatar), which the
//! writer *lowers* again.

mod constraints;
mod expressions;
mod gaze;
mod lift;
mod lower;
mod meta;
mod mtoon;
mod springs;
mod springs0;
mod values;

use rcsf_scene::{Asset, Axis, Budget, DeclaredMap, Expression, Extra, NodeId, Result};
use serde_json::Value;

use super::json::{Fields, whole_number};
use super::repair::Repairs;
pub(crate) use expressions::is_preset;
pub use lift::lift_avatar;
pub(super) use lower::lowered;

const SPRINGS: &str = "VRMC_springBone";
const CONSTRAINT: &str = "VRMC_node_constraint";
const MTOON: &str = "VRMC_materials_mtoon";
/// The key in `asset.extras` under which a file that is no longer a VRM keeps its author and terms.
const KEPT_META: &str = "vrmMeta";

#[derive(Clone, Copy, PartialEq)]
struct Version {
    extension: &'static str,
    standard: &'static str,
    forward: Axis,
}

const V1: Version = Version { extension: "VRMC_vrm", standard: "vrm", forward: Axis::Z };
const V0: Version = Version { extension: "VRM", standard: "vrm0", forward: Axis::NegZ };
/// Newest first, for a file that has both.
const VERSIONS: [Version; 2] = [V1, V0];

fn find(root: &Extra) -> Option<(Version, &Value)> {
    let extensions = root.object("extensions")?;
    let of = |version: Version| extensions.get(version.extension).filter(|json| json.is_object());
    VERSIONS.into_iter().find_map(|version| Some((version, of(version)?)))
}

/// The version whose bones an Asset's humanoid table names.
fn declared(asset: &Asset) -> Option<Version> {
    let standard = &asset.declared_map.as_ref()?.standard;
    VERSIONS.into_iter().find(|version| version.standard == standard)
}

/// Whether it will be written with a VRM extension.
pub(super) fn is_vrm(asset: &Asset) -> bool {
    if asset.avatar.is_some() { declared(asset).is_some() } else { find(&asset.extra).is_some() }
}

/// The axis that the avatar faces, if the file is a VRM.
pub(super) fn forward(root: &Extra) -> Option<Axis> {
    find(root).map(|(version, _)| version.forward)
}

pub(super) fn declared_map(root: &Extra, node_count: usize, repairs: &mut Repairs) -> Option<DeclaredMap> {
    let (version, extension) = find(root)?;
    // 1.0 has an object keyed by bone, and 0.x a list.
    let bones: Vec<(&str, &Value)> = match &extension["humanoid"]["humanBones"] {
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

/// The file's expressions. A bind that leads nowhere is passed over, and is not yet a loss: its JSON stays.
pub(super) fn expressions(root: &Extra, asset: &Asset, budget: &Budget) -> Result<Vec<Expression>> {
    let Some((version, json)) = find(root) else { return Ok(Vec::new()) };
    // Binds are followed to their nodes' meshes.
    asset.check(budget)?;
    Ok(expressions::read(version, json, &mut values::Reader::new(asset)))
}

/// The node of a humanoid bone.
fn bone(asset: &Asset, name: &str) -> Option<NodeId> {
    asset.declared_map.as_ref()?.joints.iter().find(|joint| joint.0 == name).map(|joint| joint.1)
}
