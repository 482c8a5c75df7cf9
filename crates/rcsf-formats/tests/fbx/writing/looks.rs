//! Vertex attributes, materials and textures.

use glam::Vec4;
use image::ImageFormat;
use rcsf_scene::{
    AlphaMode, Extra, Image, ImageData, ImageId, Material, MaterialId, Texture, TextureId, TextureUse,
};
use serde_json::json;

use super::*;
use crate::fixture::picture;

const CUT_OUT: [[u8; 4]; 2] = [[255, 255, 0, 255], [0, 0, 255, 51]];

fn add_texture(asset: &mut Asset, name: &str, bytes: Vec<u8>) -> Option<TextureUse> {
    let data = ImageData::Encoded { mime_type: "image/png".into(), bytes: Arc::new(bytes) };
    asset.images.push(Image { name: name.into(), data, extra: Extra::new() });
    asset.textures.push(Texture { image: Some(ImageId(asset.images.len() - 1)), ..Texture::default() });
    Some(TextureId(asset.textures.len() - 1).into())
}

fn wear(asset: &mut Asset, material: Material) -> Written {
    asset.materials.push(material);
    asset.meshes[0].primitives.last_mut().unwrap().material = Some(MaterialId(asset.materials.len() - 1));
    write(asset)
}

#[test]
fn normals_uv_sets_and_colours_survive() {
    let mut asset = character();
    let list = vertices_mut(&mut asset);
    list.normals[1] = Vec3::new(0.6, 0.0, 0.8);
    list.uvs.push(vec![Vec2::Y, Vec2::splat(0.5), Vec2::splat(2.0)]);
    list.colors.push(vec![Vec4::new(0.2, 0.4, 0.6, 0.8); 3]);
    let (list, read) = (list.clone(), write(&asset).read());
    assert_eq!(read.vertices().uvs, list.uvs);
    assert!(read.vertices().normals[1].abs_diff_eq(list.normals[1], 1e-6));
    assert!(read.vertices().colors[0][2].abs_diff_eq(list.colors[0][2], 1e-5));
}

#[test]
fn each_primitive_keeps_its_material() {
    let mut asset = character();
    let back =
        Primitive { indices: Some(vec![2, 1, 0, 1, 1, 0].into()), ..asset.meshes[0].primitives[0].clone() };
    asset.meshes[0].primitives.push(back);
    let glass = Material {
        name: "glass".into(),
        base_color: [0.1, 0.2, 0.3, 0.5],
        emissive: [0.5, 0.25, 0.0],
        roughness: 0.5,
        alpha_mode: AlphaMode::Blend,
        ..Material::default()
    };
    let written = wear(&mut asset, glass.clone());
    // The shared vertices are written once, and the triangle with no area is left out.
    let scene = written.scene();
    assert_eq!((scene.meshes[0].num_vertices, scene.meshes[0].num_faces), (3, 2));
    let read = written.read().asset;
    let found = &read.materials[read.meshes[0].primitives[1].material.unwrap()];
    assert_eq!(*found, Material { metallic: 0.0, double_sided: true, ..glass });
}

#[test]
fn png_keeps_its_bytes_and_webp_becomes_png() {
    let (mut asset, png) = (character(), picture(ImageFormat::Png, &[[10, 20, 30]]));
    let base_color_texture = add_texture(&mut asset, "../skin", png.clone());
    let normal_texture = add_texture(&mut asset, "skin", picture(ImageFormat::WebP, &[[128, 128, 255]]));
    let offer = json!({ "EXT_texture_webp": { "source": 1 } });
    asset.textures[1] =
        Texture { extra: Extra::from_iter([("extensions".into(), offer)]), ..Texture::default() };
    let emissive_texture = base_color_texture.clone();
    let material = Material {
        base_color_texture,
        normal_texture,
        emissive_texture,
        emissive: [0.5; 3],
        ..Material::default()
    };
    let written = wear(&mut asset, material);
    let files: Vec<String> =
        written.scene().videos.iter().map(|it| it.relative_filename.to_string()).collect();
    assert_eq!(files, ["hero.skin.png", "hero.skin-1.png"]);
    assert_eq!(written.codes(), ["texture-transcoded"]);
    let read = written.read();
    let found = &read.asset.materials[0];
    assert_eq!(read.file(&found.base_color_texture).1, png);
    assert_eq!((read.file(&found.emissive_texture).1, found.emissive), (&*png, [0.5; 3]));
    assert_eq!(read.pixels(&found.normal_texture).into_raw(), [128, 128, 255, 255]);
}

#[test]
fn the_colour_and_alpha_mode_are_painted_into_the_texture() {
    // Half the light is 188 in sRGB.
    for (alpha_mode, base_color, pixels) in [
        (AlphaMode::Opaque, [0.5, 1.0, 1.0, 0.3], [188, 255, 0, 255, 0, 0, 255, 255]),
        (AlphaMode::Mask, [1.0; 4], [255, 255, 0, 255, 0, 0, 255, 0]),
        (AlphaMode::Blend, [1.0, 1.0, 1.0, 2.0 / 3.0], [255, 255, 0, 170, 0, 0, 255, 34]),
    ] {
        let mut asset = character();
        let base_color_texture = add_texture(&mut asset, "hair", picture(ImageFormat::Png, &CUT_OUT));
        let written =
            wear(&mut asset, Material { base_color_texture, base_color, alpha_mode, ..Material::default() });
        assert_eq!(written.codes(), ["texture-repainted"]);
        let read = written.read();
        let found = &read.asset.materials[0];
        assert_eq!((found.alpha_mode, found.base_color), (alpha_mode, [1.0; 4]));
        assert_eq!(read.pixels(&found.base_color_texture).into_raw(), pixels);
    }
}

#[test]
fn a_cut_out_keeps_its_bytes_and_soft_edges() {
    let png = picture(ImageFormat::Png, &[255, 255, 255, 255, 100, 0].map(|alpha| [9, 9, 9, alpha]));
    let mut asset = character();
    let base_color_texture = add_texture(&mut asset, "lashes", png.clone());
    let written =
        wear(&mut asset, Material { base_color_texture, alpha_mode: AlphaMode::Mask, ..Material::default() });
    let read = written.read();
    assert!(written.codes().is_empty() && read.codes().is_empty());
    assert_eq!(read.asset.materials[0].alpha_mode, AlphaMode::Mask);
    assert_eq!(read.file(&read.asset.materials[0].base_color_texture).1, png);
}

#[test]
fn a_texture_keeps_its_uv_set_and_placement() {
    let mut asset = character();
    vertices_mut(&mut asset).uvs.push(vec![Vec2::ZERO; 3]);
    let mut used = add_texture(&mut asset, "", picture(ImageFormat::Png, &[[1, 2, 3]])).unwrap();
    let placement = json!({ "offset": [0.25, 0.5], "rotation": 0.75, "scale": [2.0, 3.0], "texCoord": 1 });
    used.extra.insert("extensions".into(), json!({ "KHR_texture_transform": placement }));
    let read = wear(&mut asset, Material { base_color_texture: Some(used), ..Material::default() }).read();
    let found = read.asset.materials[0].base_color_texture.as_ref().unwrap();
    assert_eq!(found.uv_set, 1);
    for key in ["/offset/0", "/offset/1", "/rotation", "/scale/0", "/scale/1"] {
        let number = |json: &serde_json::Value| json.pointer(key).unwrap().as_f64().unwrap();
        assert!(
            (number(&found.extra["extensions"]["KHR_texture_transform"]) - number(&placement)).abs() < 1e-9
        );
    }
}

#[test]
fn textures_that_cannot_be_carried_are_reported() {
    let mut asset = character();
    let emissive_texture = add_texture(&mut asset, "glow", b"\xabKTX 20\xbb".to_vec());
    let occlusion_texture = add_texture(&mut asset, "shade", picture(ImageFormat::Png, &[[1, 2, 3]]));
    let material =
        Material { emissive_texture, occlusion_texture, emissive: [1.0; 3], ..Material::default() };
    let written = wear(&mut asset, material);
    assert_eq!(written.codes(), ["fbx-material-simplified", "texture-not-written"]);
    assert_eq!(written.read().asset.materials[0].emissive, [0.0; 3]);
}
