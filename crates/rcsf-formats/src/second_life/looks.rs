//! Leaves a Bento mesh with only the materials, textures and coordinates that every uploader takes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::Affine2;
use rcsf_scene::{Asset, Budget, Code, Extra, ImageData, ImageId, NodeKind, Report, Result, TextureId};

use crate::export::mapping;
use crate::job::{Note, Notes};
use crate::pictures::Portable;

const NOT_WORN: Note =
    Note(Code::lost("looks-not-worn"), "an uploader refuses or misreads these, so they are left out");

/// The extensions that a viewer and Homeworldz both allow.
pub(super) const EXTENSIONS: [&str; 5] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_texture_transform",
];

/// Makes each image a PNG or a JPEG, gives each face one set of texture coordinates, and drops other extensions.
pub fn simplify_looks(asset: &mut Asset, budget: &Budget, report: &mut Report) -> Result<()> {
    let mut notes = Notes::default();
    asset.materials = asset.materials_with_diffuse().into_owned();
    for texture in (0..asset.textures.len()).map(TextureId) {
        let is_missing = |image: ImageId| matches!(asset.images[image].data, ImageData::Missing { .. });
        if !asset.textures[texture].image.is_some_and(is_missing)
            && let Some(Portable { image, mime_type, bytes }) =
                Portable::of(asset, texture, budget, &mut notes)?
        {
            asset.textures[texture].image = Some(image);
            asset.images[image].data = ImageData::Encoded { mime_type: mime_type.to_owned(), bytes };
        }
    }
    keep_one_uv_set(asset, &mut notes);
    name_colour_images(asset);

    let mut dropped = BTreeSet::new();
    for node in &mut asset.nodes {
        node.kind = node.bone.take().map_or(node.kind, |_| NodeKind::Bone);
    }
    for mesh in &mut asset.meshes {
        let faces = mesh.primitives.iter_mut().map(|face| &mut face.extra);
        faces.chain([&mut mesh.extra]).for_each(|json| strip(json, &mut dropped));
    }
    asset.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| track.target.node().is_some()));
    asset.clips.retain(|clip| !clip.tracks.is_empty());
    let others = (asset.nodes.iter_mut().map(|node| &mut node.extra))
        .chain(asset.scenes.iter_mut().map(|scene| &mut scene.extra))
        .chain(asset.materials.iter_mut().map(|material| &mut material.extra))
        .chain(asset.skins.iter_mut().map(|skin| &mut skin.extra))
        .chain(asset.textures.iter_mut().map(|texture| &mut texture.extra))
        .chain(asset.samplers.iter_mut().map(|sampler| &mut sampler.extra))
        .chain(asset.images.iter_mut().map(|image| &mut image.extra))
        .chain(asset.clips.iter_mut().map(|clip| &mut clip.extra));
    others.chain([&mut asset.extra]).for_each(|json| strip(json, &mut dropped));
    // The writer lists again those that still occur.
    asset.extra.retain(|key, _| !["extensionsUsed", "extensionsRequired"].contains(&key.as_str()));
    asset.carried = Default::default();
    dropped.into_iter().for_each(|name| notes.add(NOT_WORN, name));
    notes.add_to(report);
    Ok(())
}

/// A creator drops each image on its face by hand, so one whose name tells it from no other takes its material's.
fn name_colour_images(asset: &mut Asset) {
    let mut uses = HashMap::from([(String::new(), 1)]);
    asset.images.iter().for_each(|image| *uses.entry(image.name.clone()).or_default() += 1);
    for material in asset.materials.iter().filter(|material| !material.name.is_empty()) {
        let image = material.base_color_texture.as_ref().and_then(|map| asset.textures[map.texture].image);
        if let Some(image) = image.filter(|&image| uses.get(&asset.images[image].name) > Some(&1)) {
            asset.images[image].name.clone_from(&material.name);
        }
    }
}

fn strip(json: &mut Extra, dropped: &mut BTreeSet<String>) {
    let Some(extensions) = json.get_mut("extensions").and_then(|json| json.as_object_mut()) else { return };
    dropped.extend(extensions.keys().filter(|name| !EXTENSIONS.contains(&name.as_str())).cloned());
    extensions.retain(|name, _| EXTENSIONS.contains(&name.as_str()));
    if extensions.is_empty() {
        json.shift_remove("extensions");
    }
}

/// The set that the base colour has, with its transform in it. A texture that lay otherwise cannot be kept.
fn keep_one_uv_set(asset: &mut Asset, notes: &mut Notes) {
    let mappings: Vec<(usize, Affine2)> = asset
        .materials
        .iter()
        .map(|material| material.textures().next().map_or((0, Affine2::IDENTITY), mapping))
        .collect();
    for (material, &kept) in asset.materials.iter_mut().zip(&mappings) {
        let name = material.name.clone();
        for slot in material.texture_slots() {
            if slot.take_if(|used| mapping(used) != kept).is_some() {
                notes.add(NOT_WORN, format!("a texture of {name:?} on other coordinates than its first"));
            }
            if let Some(used) = slot {
                used.uv_set = 0;
                used.extra.shift_remove("extensions");
            }
        }
    }
    for face in asset.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        let (set, transform) = face.material.map_or((0, Affine2::IDENTITY), |material| mappings[material]);
        let uvs = &face.vertices.uvs;
        if let Some(own) =
            uvs.get(set).or(uvs.first()).filter(|_| uvs.len() > 1 || transform != Affine2::IDENTITY)
        {
            let own = own.iter().map(|&uv| transform.transform_point2(uv)).collect();
            Arc::make_mut(&mut face.vertices).uvs = vec![own];
        }
    }
}
