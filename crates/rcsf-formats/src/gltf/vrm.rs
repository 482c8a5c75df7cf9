//! What a VRM extension declares: which way the avatar faces, which node is which bone, and its expressions.

use rcsf_scene::{Asset, Axis, DeclaredMap, Expression, ExpressionShape, Extra, MeshId, NodeId};
use serde_json::Value;

use super::json::{Fields, items, whole_number};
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

/// The morph targets that each expression sets. A bind that leads nowhere is passed over.
pub(super) fn expressions(root: &Extra, asset: &Asset) -> Vec<Expression> {
    let Some((_, extension)) = find(root) else { return Vec::new() };
    let index = |bind: &Value, key: &str| whole_number(&bind[key], key).ok()?;
    let shape = |bind: &Value, mesh: MeshId, full_weight: f64| {
        let count = asset.meshes.get(mesh.0)?.morph_count();
        let morph = index(bind, "index").filter(|&morph| morph < count)?;
        let weight = (bind["weight"].as_f64()? / full_weight).clamp(0.0, 1.0) as f32;
        Some(ExpressionShape { mesh, morph, weight })
    };
    let expression =
        |name: &str, binds: &Value, shape: &dyn Fn(&Value) -> Option<ExpressionShape>| Expression {
            name: name.to_owned(),
            shapes: binds.as_array().into_iter().flatten().filter_map(shape).collect(),
        };

    // 1.0 binds a node with a weight of up to 1, and 0.x a mesh with a weight of up to 100.
    let by_node = |bind: &Value| shape(bind, asset.nodes.get(index(bind, "node")?)?.mesh?, 1.0);
    let by_mesh = |bind: &Value| shape(bind, MeshId(index(bind, "mesh")?), 100.0);
    let tables =
        ["preset", "custom"].into_iter().filter_map(|key| extension.object("expressions")?.object(key));
    let named = tables.flatten().map(|(name, json)| expression(name, &json["morphTargetBinds"], &by_node));
    let groups =
        extension.object("blendShapeMaster").map_or(&[][..], |master| items(master, "blendShapeGroups"));
    let listed = groups.iter().filter_map(|group| {
        let preset = group["presetName"].as_str().filter(|preset| !["", "unknown"].contains(preset));
        Some(expression(preset.or(group["name"].as_str())?, &group["binds"], &by_mesh))
    });
    named.chain(listed).collect()
}
