//! FBX's shading models in glTF's terms.

use image::ImageFormat::Png;
use rcsf_scene::{AlphaMode, Material};

use crate::fixture::{Fbx, Id, Properties, ROOT, picture};

/// A triangle with one material.
pub fn surface(model: &str, properties: Properties<'_>) -> (Fbx, Id) {
    let mut fbx = Fbx::new(&[]);
    let (node, _) = fbx.triangle("Body", ROOT, &[], "");
    let material = fbx.material(node, "Skin", model, properties);
    (fbx, material)
}

fn material(model: &str, properties: Properties<'_>) -> Material {
    surface(model, properties).0.read().asset.materials.remove(0)
}

fn from_blender(properties: Properties<'_>) -> (Fbx, Id) {
    let (mut fbx, material) = surface("Phong", properties);
    fbx.creator = "Blender (stable FBX IO) - 4.2.0 - 5.12.4";
    (fbx, material)
}

#[test]
fn lambert_and_phong_are_not_metal_and_are_as_rough_as_their_highlight() {
    let lambert = material("lambert", &[("DiffuseColor", &[1.0, 0.5, 0.0]), ("DiffuseFactor", &[0.5])]);
    assert_eq!((lambert.base_color, lambert.metallic, lambert.roughness), ([0.5, 0.25, 0.0, 1.0], 0.0, 1.0));
    let phong = |shine: f64| {
        material(
            "phong",
            &[("SpecularColor", &[shine; 3]), ("Shininess", &[30.0]), ("ReflectionFactor", &[1.0])],
        )
    };
    assert_eq!((phong(0.5).metallic, phong(0.5).roughness, phong(0.0).roughness), (0.0, 0.5, 1.0));
}

#[test]
fn a_mesh_with_no_material_is_not_metal() {
    let mut fbx = Fbx::new(&[]);
    fbx.triangle("Body", ROOT, &[], "");
    assert_eq!(fbx.read().asset.materials[0].metallic, 0.0);
}

#[test]
fn a_texture_replaces_the_colour_and_a_missing_one_leaves_no_black_or_glow() {
    let leftovers = [("DiffuseColor", &[0.0; 3][..]), ("EmissiveColor", &[0.5; 3])];
    for (bytes, brightness, glow) in [(picture(Png, &[[200, 0, 0]]), 1.0, 1.0), (Vec::new(), 0.6, 0.0)] {
        let (mut fbx, skin) = surface("phong", &leftovers);
        fbx.paint(skin, "DiffuseColor", "skin.png", &bytes);
        fbx.paint(skin, "EmissiveColor", "skin.png", &bytes);
        let read = fbx.read();
        let material = &read.asset.materials[0];
        assert_eq!((material.base_color[0], material.emissive[0]), (brightness, glow));
        assert_eq!(read.report.has("texture-missing"), bytes.is_empty());
        assert_eq!(read.asset.images.len(), usize::from(!bytes.is_empty()));
    }
}

#[test]
fn each_exporters_way_to_say_opaque_is_opaque() {
    let cases = [
        (1.0, 0.0, None, 1.0),
        (0.0, 1.0, None, 1.0),
        (1.0, 1.0, None, 1.0),
        (1.0, 1.0, Some(1.0), 1.0),
        (1.0, 1.0, Some(0.0), 1.0),
        (1.0, 0.25, None, 0.75),
        (0.25, 1.0, None, 0.75),
        (0.0, 1.0, Some(0.5), 0.5),
    ];
    for (factor, color, opacity, alpha) in cases {
        let (factor, color, opacity) = ([factor], [color; 3], opacity.map(|opacity| [opacity]));
        let mut properties = vec![("TransparencyFactor", &factor[..]), ("TransparentColor", &color)];
        properties.extend(opacity.as_ref().map(|opacity| ("Opacity", &opacity[..])));
        let material = material("phong", &properties);
        let mode = if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        assert_eq!((material.base_color[3], material.alpha_mode), (alpha, mode), "{properties:?}");
    }
}

#[test]
fn an_invisible_material_among_visible_ones_is_meant() {
    let (mut fbx, _) = surface("phong", &[("Opacity", &[0.0])]);
    assert_eq!(fbx.read().codes(), ["material-made-opaque"]);
    let (other, _) = fbx.triangle("Other", ROOT, &[], "");
    fbx.material(other, "Solid", "phong", &[]);
    assert_eq!(fbx.read().asset.materials[0].base_color[3], 0.0);
}

#[test]
fn blenders_roughness_and_metal_maps_are_packed_into_one() {
    let (mut fbx, steel) = from_blender(&[("Shininess", &[25.0]), ("ReflectionFactor", &[0.75])]);
    let plain = &fbx.read().asset.materials[0];
    assert_eq!((plain.roughness, plain.metallic), (0.5, 0.75));

    fbx.paint(steel, "ShininessExponent", "rough.png", &picture(Png, &[[10; 3], [20; 3]]));
    fbx.paint(steel, "ReflectionFactor", "metal.png", &picture(Png, &[[200; 3]]));
    let read = fbx.read();
    let material = &read.asset.materials[0];
    assert_eq!((material.roughness, material.metallic), (1.0, 1.0));
    assert_eq!(*read.pixels(&material.metallic_roughness_texture), [255, 10, 200, 255, 255, 20, 200, 255]);
}

#[test]
fn a_lost_metal_map_leaves_no_metal() {
    let (mut fbx, steel) = from_blender(&[("ReflectionFactor", &[1.0])]);
    fbx.paint(steel, "ReflectionFactor", "metal.png", &[]);
    assert_eq!(fbx.read().asset.materials[0].metallic, 0.0);
}

#[test]
fn a_gloss_map_is_inverted_and_an_occlusion_map_is_kept() {
    let spec_gloss = [("3dsMax|ClassIDa", &[3_490_651_648.0][..]), ("3dsMax|ClassIDb", &[31_173_939.0])];
    let (mut fbx, cloth) =
        surface("unknown", &[&spec_gloss[..], &[("3dsMax|main|useGlossiness", &[1.0])]].concat());
    fbx.paint(cloth, "3dsMax|main|glossiness_map", "gloss.png", &picture(Png, &[[55; 3]]));
    fbx.paint(cloth, "3dsMax|main|ao_map", "ao.png", &picture(Png, &[[7; 3]]));
    let read = fbx.read();
    let material = &read.asset.materials[0];
    assert_eq!(read.pixels(&material.metallic_roughness_texture)[(0, 0)][1], 200);
    assert_eq!((read.pixels(&material.occlusion_texture)[(0, 0)][0], material.metallic), (7, 0.0));
}

#[test]
fn a_bump_map_is_a_normal_map_only_if_it_holds_normals() {
    for (slot, pixel, is_carried) in [
        ("NormalMap", [128, 128, 255], true),
        ("Bump", [120, 140, 250], true),
        ("Bump", [128; 3], false),
        ("SpecularColor", [128; 3], false),
    ] {
        let (mut fbx, skin) = surface("phong", &[]);
        fbx.paint(skin, slot, "map.png", &picture(Png, &[pixel]));
        let read = fbx.read();
        assert_eq!(read.asset.materials[0].normal_texture.is_some(), is_carried);
        assert_eq!(read.report.has("texture-not-carried"), !is_carried);
    }
}
