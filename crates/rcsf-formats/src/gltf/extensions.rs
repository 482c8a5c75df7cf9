//! The extensions that rcsf knows by name, and the unread JSON in which the others lie.

use std::collections::BTreeSet;

use rcsf_scene::{Asset, Extra, Target, Track};
use serde_json::Value;

use super::json::Fields;

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// These are undone by reading, so no output uses them.
pub(super) const DECODED: [&str; 4] = [DRACO, MESHOPT[0], MESHOPT[1], "KHR_mesh_quantization"];
pub(super) const WEBP: &str = "EXT_texture_webp";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const POINTER: &str = "KHR_animation_pointer";

/// The starts of the names of extensions that refer to no accessor and no buffer view.
const WITHOUT_BINARY_DATA: [&str; 14] = [
    "VRM",
    POINTER,
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_node_",
    "KHR_texture_",
    "KHR_xmp",
    "EXT_lights_image_based",
    "EXT_materials_",
    "EXT_texture_",
    "ADOBE_materials_",
    "MSFT_lod",
    "MSFT_packing_",
    "MSFT_texture_dds",
];

/// Whether an extension is known to refer to no accessor and no buffer view.
pub(super) fn has_no_binary_data(name: &str) -> bool {
    WITHOUT_BINARY_DATA.iter().any(|start| name.starts_with(start))
}

/// The starts of the names of extensions that refer to no node and no skin.
const WITHOUT_NODE_INDICES: [&str; 13] = [
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_node_",
    "KHR_texture_",
    "KHR_xmp",
    "EXT_lights_",
    "EXT_materials_",
    "EXT_texture_",
    INSTANCING,
    "ADOBE_materials_",
    "MSFT_packing_",
    "MSFT_texture_dds",
    "VRMC_materials_",
];

/// Whether the unread JSON is known to hold no index of a node or a skin, so that these may be renumbered.
pub fn holds_no_node_index(asset: &Asset) -> bool {
    let is_harmless = |name: &str| WITHOUT_NODE_INDICES.iter().any(|start| name.starts_with(start));
    // An animation pointer is harmless unless it leads into the list of nodes.
    let points_at_node = |track: &Track| match &track.target {
        Target::Other { json, .. } => {
            let pointer = json.extension(POINTER).and_then(|pointer| pointer.get("pointer")?.as_str());
            json.contains_key("node") || pointer.is_some_and(|pointer| pointer.starts_with("/nodes/"))
        }
        _ => false,
    };
    occurring(asset).into_iter().all(|name| name == POINTER || is_harmless(name))
        && !asset.clips.iter().flat_map(|clip| &clip.tracks).any(points_at_node)
}

/// The name of every extension that occurs in the unread JSON.
pub(super) fn occurring(asset: &Asset) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    unread_json(asset).for_each(|json| scan(json, &mut names));
    names.extend(asset.nodes.iter().any(|node| node.bone.is_some()).then_some(rcsf_scene::Bone::EXTENSION));
    names
}

/// Adds the name of every extension that occurs in an object, at any depth.
pub(super) fn scan<'a>(object: &'a Extra, names: &mut BTreeSet<&'a str>) {
    // `extras` is an application's own, whatever its keys are called.
    for (key, value) in object.iter().filter(|(key, _)| *key != "extras") {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for inner in values.iter().filter_map(Value::as_object) {
            if key == "extensions" {
                names.extend(inner.keys().map(String::as_str));
            }
            scan(inner, names);
        }
    }
}

/// The unread JSON of every item.
pub(super) fn unread_json(asset: &Asset) -> impl Iterator<Item = &Extra> {
    let tracks = || asset.clips.iter().flat_map(|clip| &clip.tracks);
    let targets = tracks().filter_map(|track| match &track.target {
        Target::Other { json, .. } => Some(json),
        _ => None,
    });
    std::iter::once(&asset.extra)
        .chain(asset.scenes.iter().map(|scene| &scene.extra))
        .chain(asset.nodes.iter().map(|node| &node.extra))
        .chain(asset.nodes.iter().filter_map(|node| Some(&node.bone.as_ref()?.extra)))
        .chain(asset.meshes.iter().map(|mesh| &mesh.extra))
        .chain(asset.meshes.iter().flat_map(|mesh| &mesh.primitives).map(|primitive| &primitive.extra))
        .chain(asset.skins.iter().map(|skin| &skin.extra))
        .chain(asset.materials.iter().map(|material| &material.extra))
        .chain(asset.materials.iter().flat_map(|material| material.textures()).map(|used| &used.extra))
        .chain(asset.textures.iter().map(|texture| &texture.extra))
        .chain(asset.samplers.iter().map(|sampler| &sampler.extra))
        .chain(asset.images.iter().map(|image| &image.extra))
        .chain(asset.clips.iter().map(|clip| &clip.extra))
        .chain(tracks().map(|track| &track.extra))
        .chain(targets)
        .chain(asset.carried.accessors.values().map(|accessor| &accessor.json))
        .chain(asset.carried.views.values().map(|(_, json)| json))
}
