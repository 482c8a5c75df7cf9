//! An asset as a plain GLB for the page to draw.

use std::sync::Arc;

use rcsf_formats::Format;
use rcsf_scene::{Budget, Extra, ImageData, Node, Report, Result, Texture};
use serde_json::Value;

use crate::Asset;

/// The material extensions that the page draws. The others may name textures that it cannot load.
const DRAWN: [&str; 2] = ["KHR_materials_unlit", "KHR_materials_emissive_strength"];

/// Its nodes keep their numbers. It has no clips, and nothing that would have the page fetch or decode more.
pub fn glb(asset: &Asset, budget: &Budget) -> Result<Vec<u8>> {
    let scene = &asset.scene;
    let plain_node = |node: &Node| Node { extra: Extra::new(), bone: None, ..node.clone() };
    let mut plain = rcsf_scene::Asset {
        nodes: scene.nodes.iter().map(plain_node).collect(),
        meshes: scene.meshes.clone(),
        skins: scene.skins.clone(),
        materials: scene.materials_with_diffuse().into_owned(),
        textures: scene.textures.clone(),
        samplers: scene.samplers.clone(),
        images: scene.images.clone(),
        space: scene.space,
        ..rcsf_scene::Asset::default()
    };
    plain
        .meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.primitives)
        .for_each(|primitive| primitive.extra.clear());
    for material in &mut plain.materials {
        material.extra.retain(|key, _| key == "extensions");
        if let Some(Value::Object(extensions)) = material.extra.get_mut("extensions") {
            extensions.retain(|name, _| DRAWN.contains(&name.as_str()));
        }
        for slot in material.texture_slots() {
            slot.take_if(|used| !can_be_drawn(scene, &scene.textures[used.texture]));
        }
    }
    write(&plain, budget)
}

fn can_be_drawn(scene: &rcsf_scene::Asset, texture: &Texture) -> bool {
    let webp = || texture.extra.get("extensions")?.get("EXT_texture_webp")?.get("source")?.as_u64();
    let image = webp().map(|index| index as usize).or(texture.image.map(|image| image.0));
    let data = image.and_then(|index| scene.images.get(index)).map(|image| &image.data);
    matches!(data, Some(ImageData::Encoded { mime_type, .. }) if mime_type != "image/ktx2")
}

fn write(scene: &rcsf_scene::Asset, budget: &Budget) -> Result<Vec<u8>> {
    Ok(Format::write(scene, "model.glb", budget, &mut Report::default())?.swap_remove(0).bytes)
}

/// The sample to rig: the built-in body with no skeleton.
pub fn bare_mannequin(budget: &Budget) -> Result<Vec<u8>> {
    let mut scene = rcsf_rig::mannequin();
    scene.skins.clear();
    scene.nodes.retain(|node| node.mesh.is_some());
    scene.nodes.iter_mut().for_each(|node| node.skin = None);
    for mesh in &mut scene.meshes {
        // All its primitives share one list.
        let Some(mut vertices) = mesh.distinct_vertices().next().cloned() else { continue };
        vertices.influences.clear();
        let vertices = Arc::new(vertices);
        mesh.primitives.iter_mut().for_each(|primitive| primitive.vertices = vertices.clone());
    }
    write(&scene, budget)
}
