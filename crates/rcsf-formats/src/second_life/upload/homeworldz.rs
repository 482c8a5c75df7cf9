//! A GLB as a Homeworldz server takes it, and the limits that the server sets on a file.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use glam::DAffine3;
use rcsf_scene::{Asset, Code, Extra, ImageData, NodeId, Skin};
use rcsf_skeleton::bento::{MOST_FACES, Stock, Worn, WornJoint};
use serde_json::Value;

use super::gltf::{Scene, names};
use super::joints::Overridden;
use super::{REFUSED, Rule};
use crate::second_life::looks::EXTENSIONS;

const OVER_LIMIT: Rule = (
    Code::error("homeworldz-limit"),
    "Make it smaller, or put its meshes into several files that are worn together",
);

const MOST_BYTES: usize = 32 << 20;
const MOST_IMAGE_BYTES: usize = 16 << 20;
const MOST_TRIANGLES: usize = 262_144;
const MOST_TEXTURES: usize = 16;
/// The server joins all that has one material into one face, with 16-bit indices.
const MOST_MATERIAL_VERTICES: usize = 65_535;
/// The server's own test of a morph weight for zero.
const NO_WEIGHT: f32 = 1e-6;

/// One for each of the skin's slots. Joints have glTF's axes, so an inverse bind is turned on both sides.
pub(super) fn joints(scene: &Scene<'_>, skin: &Skin, to_viewer: DAffine3) -> Vec<WornJoint> {
    let place = |&node: &NodeId| (node, to_viewer.transform_point3(scene.world[node].translation));
    let positions = Overridden::of(scene, skin.joints.iter().map(place)).positions;
    let joint = |(&node, &inverse_bind): (&NodeId, &DAffine3)| {
        let name = scene.asset.node_label(node);
        let position = Stock::get().find(&name).and_then(|joint| positions.get(&joint).copied());
        WornJoint { name, inverse_bind: to_viewer * inverse_bind * to_viewer.inverse(), position }
    };
    skin.joints.iter().zip(&skin.inverse_binds).map(joint).collect()
}

pub(super) fn check_container(bytes: &[u8], worn: &mut Worn) {
    if !bytes.starts_with(b"glTF") {
        worn.remark(REFUSED, "Homeworldz takes only .glb files");
    }
    limit("bytes", bytes.len(), MOST_BYTES, worn);
}

pub(super) fn check_json(json: &Extra, worn: &mut Worn) {
    let used = names(json, "extensionsUsed").chain(names(json, "extensionsRequired"));
    for name in std::collections::BTreeSet::from_iter(used.filter(|name| !EXTENSIONS.contains(name))) {
        worn.remark(REFUSED, format!("the file uses the extension {name}"));
    }
    let stores =
        ["buffers", "images"].into_iter().filter_map(|key| json.get(key).and_then(Value::as_array)).flatten();
    if stores
        .filter_map(|store| store["uri"].as_str())
        .any(|uri| !uri.is_empty() && !uri.starts_with("data:"))
    {
        worn.remark(REFUSED, "the file refers to a buffer or an image outside it");
    }
}

pub(super) fn check_contents(asset: &Asset, worn: &mut Worn) {
    let of_meshes = asset.meshes.iter().flat_map(|mesh| &mesh.morph_weights);
    if of_meshes
        .chain(asset.nodes.iter().flat_map(|node| &node.morph_weights))
        .any(|weight| weight.abs() > NO_WEIGHT)
    {
        worn.remark(REFUSED, "a morph target has a resting weight that is not zero");
    }
    let image_bytes = asset.images.iter().map(|image| match &image.data {
        ImageData::Encoded { bytes, .. } => bytes.len(),
        ImageData::Missing { .. } => 0,
    });
    let mut used = BTreeMap::<_, HashSet<_>>::new();
    for face in worn.meshes.iter().flat_map(|mesh| &mesh.faces) {
        let corners = face.triangles().flatten().map(|corner| (Arc::as_ptr(&face.vertices), corner));
        used.entry(face.material).or_default().extend(corners);
    }
    let primitives = asset.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let amounts = [
        ("skins", asset.skins.len(), 1),
        ("triangles", primitives.map(|primitive| primitive.triangles().count()).sum(), MOST_TRIANGLES),
        ("materials", asset.materials.len().max(used.len()), MOST_FACES),
        ("textures", asset.textures.len(), MOST_TEXTURES),
        ("bytes in one image", image_bytes.max().unwrap_or(0), MOST_IMAGE_BYTES),
        (
            "vertices of one material",
            used.values().map(HashSet::len).max().unwrap_or(0),
            MOST_MATERIAL_VERTICES,
        ),
    ];
    amounts.into_iter().for_each(|(what, amount, most)| limit(what, amount, most, worn));
}

fn limit(what: &str, amount: usize, most: usize, worn: &mut Worn) {
    if amount > most {
        worn.remark(OVER_LIMIT, format!("the file has {amount} {what}, and Homeworldz takes {most}"));
    }
}
