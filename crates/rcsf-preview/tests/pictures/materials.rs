//! What a surface looks like.

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use image::{ImageFormat, RgbImage};
use rcsf_scene::{
    AlphaMode, Asset, Influences, Material, NodeId, Sampler, SamplerId, Scene, Skin, SkinId, Wrap,
};
use serde_json::{Value, json};

use crate::fixtures::*;

/// The colours in the square's upper left, upper right, lower left and lower right.
fn quarters(asset: &Asset) -> [[u8; 3]; 4] {
    let view = front(asset);
    let at = |x: u32, y: u32| view.get_pixel(view.width() * x / 10, view.height() * y / 10).0;
    [at(3, 3), at(7, 3), at(3, 7), at(7, 7)]
}

fn transformed(transform: Value) -> Asset {
    let mut asset = textured_square(16, ImageFormat::Png);
    let used = asset.materials[0].base_color_texture.as_mut().unwrap();
    used.extra = extensions(json!({"KHR_texture_transform": transform}));
    asset
}

#[test]
fn a_texture_shows_upright_whatever_its_size() {
    for side in [16, 600] {
        assert_eq!(quarters(&textured_square(side, ImageFormat::Png)), [GREEN, BLUE, YELLOW, CYAN]);
    }
}

#[test]
fn a_webp_texture_is_found_through_its_extension() {
    let mut asset = textured_square(16, ImageFormat::WebP);
    asset.textures[0].image = None;
    asset.textures[0].extra = extensions(json!({"EXT_texture_webp": {"source": 0}}));
    assert_eq!(quarters(&asset), [GREEN, BLUE, YELLOW, CYAN]);
}

#[test]
fn a_texture_is_moved_and_wrapped() {
    for (wrap, expected) in
        [(Wrap::Repeat, [GREEN, BLUE]), (Wrap::Mirror, [BLUE, GREEN]), (Wrap::Clamp, [BLUE, BLUE])]
    {
        let mut asset = transformed(json!({"offset": [1, 0]}));
        asset.samplers.push(Sampler { wrap: [wrap, Wrap::Repeat], ..Sampler::default() });
        asset.textures[0].sampler = Some(SamplerId(0));
        assert_eq!(quarters(&asset)[..2], expected, "{wrap:?}");
    }
}

#[test]
fn a_texture_is_turned_and_scaled() {
    // The extension's own example, which picks the lower left quarter.
    let example = json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.5]});
    assert_eq!(quarters(&transformed(example)), [YELLOW; 4]);
}

#[test]
fn a_texture_uses_its_own_uv_set() {
    let mut asset = textured_square(16, ImageFormat::Png);
    vertices(&mut asset, 0).uvs.push(vec![Vec2::splat(0.75); 4]);
    asset.materials[0].base_color_texture.as_mut().unwrap().uv_set = 1;
    assert_eq!(quarters(&asset), [CYAN; 4]);
}

#[test]
fn factor_and_vertex_colour_multiply_in_linear_light() {
    let mut asset = square(unlit(YELLOW));
    vertices(&mut asset, 0).colors = vec![vec![Vec4::new(0.5, 1.0, 1.0, 1.0); 4]];
    assert_eq!(middle(&front(&asset)), [188, 255, 0]);
}

#[test]
fn a_black_surface_glows() {
    let material =
        Material { base_color: [0.0, 0.0, 0.0, 1.0], emissive: [0.0, 1.0, 0.0], ..Material::default() };
    let [red, green, blue] = middle(&front(&square(material)));
    assert!(green == u8::MAX && red.max(blue) < 30);
}

#[test]
fn light_follows_the_normals_and_is_flat_without_them() {
    let lit = |normal: Option<Vec3>| {
        let mut asset = square(Material::default());
        vertices(&mut asset, 0).normals = normal.map_or(Vec::new(), |normal| vec![normal.normalize(); 4]);
        middle(&front(&asset))
    };
    assert_eq!(lit(None), lit(Some(Vec3::Z)));
    assert!(lit(Some(Vec3::new(0.0, 1.0, 1.0)))[1] > lit(Some(Vec3::new(0.0, -1.0, 1.0)))[1] + 50);
}

/// A green square and a blue one behind it, added in either order.
fn green_before_blue(green: Material, green_first: bool) -> RgbImage {
    let mut squares = [(0.1, green), (0.0, unlit(BLUE))];
    squares.rotate_left(usize::from(green_first));
    let mut asset = Asset::default();
    for (z, material) in squares {
        add_square(&mut asset, DVec3::Z * z, material);
    }
    front(&asset)
}

#[test]
fn the_nearer_surface_hides_the_farther_as_its_alpha_says() {
    let cases = [
        (AlphaMode::Opaque, 0.0, GREEN),
        (AlphaMode::Mask, 0.6, GREEN),
        (AlphaMode::Mask, 0.4, BLUE),
        (AlphaMode::Blend, 1.0, GREEN),
        (AlphaMode::Blend, 0.5, [0, 188, 188]),
        (AlphaMode::Blend, 0.0, BLUE),
    ];
    for (alpha_mode, alpha, expected) in cases {
        let green = Material { alpha_mode, base_color: [0.0, 1.0, 0.0, alpha], ..unlit(GREEN) };
        for green_first in [false, true] {
            assert_eq!(
                middle(&green_before_blue(green.clone(), green_first)),
                expected,
                "{alpha_mode:?} {alpha}"
            );
        }
    }
}

#[test]
fn a_back_face_shows_only_if_double_sided() {
    for double_sided in [false, true] {
        let views = still_views(&square(Material { double_sided, ..unlit(GREEN) }));
        assert_eq!(middle(&views[0]), GREEN);
        assert_eq!(middle(&views[3]) == GREEN, double_sided);
    }
}

#[test]
fn a_mirrored_node_or_skin_keeps_its_front() {
    let mut rigid = square(unlit(GREEN));
    rigid.nodes[0].rest.scale.x = -1.0;
    let mut skinned = square(unlit(GREEN));
    let mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    skinned.skins.push(Skin { joints: vec![NodeId(0)], inverse_binds: vec![mirror], ..Skin::default() });
    skinned.nodes[0].skin = Some(SkinId(0));
    let influences = Influences { slots: vec![[0; 4]; 4], weights: vec![[1.0, 0.0, 0.0, 0.0]; 4] };
    vertices(&mut skinned, 0).influences = vec![influences];
    for views in [still_views(&rigid), still_views(&skinned)] {
        assert_eq!((middle(&views[0]), count(&views[3], GREEN)), (GREEN, 0));
    }
}

#[test]
fn vrm0_shader_settings_complete_the_material() {
    let mut asset = square(Material::default());
    add_quarters(&mut asset, 16, ImageFormat::Png);
    asset.extra = extensions(json!({"VRM": {"materialProperties": [{
        "shader": "VRM/UnlitTexture",
        "textureProperties": {"_MainTex": 0},
        "floatProperties": {"_CullMode": 0},
    }]}}));
    assert_eq!(quarters(&asset), [GREEN, BLUE, YELLOW, CYAN]);
    assert!(count(&still_views(&asset)[3], GREEN) > 0);
}

#[test]
fn only_the_default_scene_shows() {
    let mut asset = square(unlit(GREEN));
    add_square(&mut asset, DVec3::NEG_Z, unlit(BLUE));
    asset.scenes = [0, 1].map(|node| Scene { roots: vec![NodeId(node)], ..Scene::default() }).to_vec();
    assert_eq!(middle(&front(&asset)), GREEN);
    asset.default_scene = Some(1);
    assert_eq!(middle(&front(&asset)), BLUE);
}

#[test]
fn a_slanted_edge_is_smoothed() {
    let mut asset = square(unlit(GREEN));
    vertices(&mut asset, 0).positions[2].x = 0.1;
    let part_covered = |[red, green, _]: [u8; 3]| (120..200).contains(&red) && green > red + 30;
    let on_the_slant = places(&front(&asset), part_covered).into_iter().filter(|place| place.x > 75.0);
    assert!(on_the_slant.count() > 20);
}
