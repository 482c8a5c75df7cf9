//! Finding, transcoding and merging pictures, and laying them on a mesh.

use std::cell::RefCell;

use glam::{DMat2, DVec2};
use image::ImageFormat::{self, Bmp, Jpeg, Png, Tga, Tiff, WebP};
use rcsf_formats::{Format, Resolver};
use rcsf_scene::{AlphaMode, Budget, Report, Result, Wrap};

use crate::fixture::{Fbx, ROOT, Read, layer, picture};
use crate::materials::surface;

const RED_BLUE: [[u8; 3]; 2] = [[255, 0, 0], [0, 0, 255]];

fn painted(maps: &[(&str, &str, &[u8])]) -> Fbx {
    let (mut fbx, skin) = surface("phong", &[]);
    maps.iter().for_each(|&(property, path, bytes)| fbx.paint(skin, property, path, bytes));
    fbx
}

fn base_pixels(read: &Read) -> Vec<u8> {
    read.pixels(&read.asset.materials[0].base_color_texture).into_raw()
}

#[test]
fn png_and_jpeg_keep_their_bytes_whatever_they_are_called() {
    for format in [Png, Jpeg] {
        let bytes = picture(format, &RED_BLUE);
        let read = painted(&[("DiffuseColor", "skin.tga", &bytes)]).read();
        assert_eq!(read.file(&read.asset.materials[0].base_color_texture), (format.to_mime_type(), &*bytes));
        assert_eq!(read.codes(), [""; 0]);
        assert_eq!(read.vertices().uvs.len(), 1, "glTF wants coordinates for every texture");
    }
}

#[test]
fn other_formats_become_png() {
    for format in [Tga, Bmp, Tiff, WebP] {
        let read = painted(&[("DiffuseColor", "skin", &picture(format, &RED_BLUE))]).read();
        assert_eq!(read.file(&read.asset.materials[0].base_color_texture).0, "image/png");
        assert_eq!(base_pixels(&read), [255, 0, 0, 255, 0, 0, 255, 255]);
        assert_eq!(read.codes(), ["texture-transcoded"]);
    }
}

#[test]
fn side_files_are_found_from_the_paths_of_another_machine() {
    for (written, there) in [
        (r"art\skin\a.png", "art/skin/a.png"),
        (r"..\shared\a.png", "../shared/a.png"),
        (r"C:\Users\ann\a.png", "a.png"),
        (r"C:\Users\ann\hero.fbm\a.png", "hero.fbm/a.png"),
        ("/home/ann/a.png", "textures/a.png"),
        (r"..\..\temp\a.psd", "textures/a.png"),
    ] {
        let mut fbx = painted(&[("DiffuseColor", written, &[])]);
        fbx.side_files.insert(there.into(), picture(Png, &RED_BLUE));
        assert_eq!(fbx.read().asset.images.len(), 1, "{written}");
    }
}

#[test]
fn the_path_as_written_wins_over_the_bare_name() {
    let mut fbx = painted(&[("DiffuseColor", r"red\a.png", &[])]);
    fbx.side_files.insert("a.png".into(), picture(Png, &[RED_BLUE[1]]));
    fbx.side_files.insert("red/a.png".into(), picture(Png, &[RED_BLUE[0]]));
    assert_eq!(base_pixels(&fbx.read()), [255, 0, 0, 255]);
}

#[test]
fn the_resolver_is_never_asked_for_an_absolute_path() {
    struct Listener(RefCell<Vec<String>>);
    impl Resolver for Listener {
        fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
            self.0.borrow_mut().push(path.into());
            Ok(None)
        }
    }
    let listener = Listener(RefCell::default());
    for path in [r"C:\art\a.png", r"\\studio\art\a.png", "/art/a.png", "C:a.png"] {
        let text = painted(&[("DiffuseColor", path, &[])]).text();
        Format::Fbx.read(text.as_bytes(), &listener, &Budget::default(), &mut Report::default()).unwrap();
    }
    let asked = listener.0.into_inner();
    assert!(
        !asked.is_empty() && asked.iter().all(|path| !path.starts_with('/') && !path.contains([':', '\\']))
    );
}

#[test]
fn a_damaged_picture_is_a_warning() {
    let cut = |format: ImageFormat| {
        let row: Vec<[u8; 3]> = (0..200).map(|value| [value, 0, 0]).collect();
        let bytes = picture(format, &row);
        bytes[..bytes.len() / 2].to_vec()
    };
    for bytes in [b"8BPS and the rest of a Photoshop file".to_vec(), cut(Png), cut(Tga), cut(Bmp)] {
        let read = painted(&[("DiffuseColor", "skin.png", &bytes)]).read();
        assert_eq!((read.codes(), read.asset.images.len()), (vec!["texture-unreadable"], 0));
    }
}

#[test]
fn an_opacity_map_becomes_the_base_colours_alpha() {
    let color = picture(Jpeg, &[[255; 3]]);
    for (opacity, alphas, mode) in [
        (picture(Png, &[[0; 3], [255; 3]]), [0, 255], AlphaMode::Mask),
        (picture(Tga, &[[100, 100, 100, 255], [255; 4]]), [100, 255], AlphaMode::Blend),
        (picture(Png, &[[0, 0, 0, 255], [255, 255, 255, 0]]), [255, 0], AlphaMode::Mask),
    ] {
        let read =
            painted(&[("DiffuseColor", "hair.jpg", &color), ("TransparentColor", "cut", &opacity)]).read();
        assert_eq!(base_pixels(&read), alphas.map(|alpha| [255, 255, 255, alpha]).concat());
        assert_eq!((read.asset.materials[0].alpha_mode, read.asset.images.len()), (mode, 1));
        assert_eq!(read.codes(), ["opacity-merged"]);
    }
}

#[test]
fn a_colour_texture_that_is_its_own_opacity_map_keeps_its_bytes() {
    for (bytes, mode) in [
        (picture(Png, &[[9, 9, 9, 0], [9, 9, 9, 255]]), AlphaMode::Mask),
        (picture(Png, &RED_BLUE), AlphaMode::Opaque),
    ] {
        let read = painted(&[("DiffuseColor", "a.png", &bytes), ("TransparencyFactor", "a.png", &[])]).read();
        assert_eq!(read.file(&read.asset.materials[0].base_color_texture).1, bytes);
        assert_eq!((read.asset.materials[0].alpha_mode, read.codes()), (mode, vec![]));
    }
}

#[test]
fn an_opacity_map_that_is_lost_or_all_black_hides_nothing() {
    for bytes in [Vec::new(), picture(Png, &[[0; 3]])] {
        let (mut fbx, hair) = surface("phong", &[("Opacity", &[0.0])]);
        fbx.paint(hair, "TransparentColor", "cut.png", &bytes);
        let material = &fbx.read().asset.materials[0];
        assert_eq!((material.alpha_mode, material.base_color[3]), (AlphaMode::Opaque, 1.0));
    }
}

#[test]
fn of_a_layered_texture_the_lowest_layer_is_used() {
    let (mut fbx, skin) = surface("phong", &[]);
    let layered = fbx.object("LayeredTexture", "", "", "", None);
    fbx.link(layered, skin, "DiffuseColor");
    for (name, pixel) in ["skin.png", "dirt.png"].into_iter().zip(RED_BLUE) {
        let texture = fbx.texture(name, &picture(Png, &[pixel]), "");
        fbx.connect(texture, layered);
    }
    let read = fbx.read();
    assert_eq!((base_pixels(&read), read.codes()), (vec![255, 0, 0, 255], vec!["texture-not-carried"]));
}

#[test]
fn a_texture_keeps_its_uv_set_wrapping_and_placement() {
    let uvs = [0.25, 0.5, 1.0, 0.0, 0.0, 1.0];
    let mut fbx = Fbx::new(&[]);
    let layers = layer("UV", "UV", 0, "light", &[0.0; 6]) + &layer("UV", "UV", 1, "paint", &uvs);
    let (node, _) = fbx.triangle("Body", ROOT, &[], &layers);
    let skin = fbx.material(node, "Skin", "phong", &[]);
    let properties = r#"P: "UVSet", "KString", "", "", "paint"
        P: "WrapModeV", "enum", "", "",1
        P: "Translation", "Vector", "", "A",0.1,0.2,0
        P: "Rotation", "Vector", "", "A",0,0,30
        P: "Scaling", "Vector", "", "A",2,3,1
    "#;
    let texture = fbx.texture("skin.png", &picture(Png, &RED_BLUE), properties);
    fbx.link(texture, skin, "DiffuseColor");
    let read = fbx.read();

    let used = read.asset.materials[0].base_color_texture.as_ref().unwrap();
    let sampler = read.asset.textures[used.texture].sampler.unwrap();
    assert_eq!((used.uv_set, read.asset.samplers[sampler].wrap), (1, [Wrap::Repeat, Wrap::Clamp]));
    let json = &used.extra["extensions"]["KHR_texture_transform"];
    let pair = |key: &str| DVec2::from_array([0, 1].map(|axis| json[key][axis].as_f64().unwrap()));
    // glTF's angle is anticlockwise in a space whose second axis points down.
    let turn = DMat2::from_angle(-json["rotation"].as_f64().unwrap());
    let ours = pair("offset") + turn * (pair("scale") * read.vertices().uvs[1][0].as_dvec2());
    let theirs =
        DVec2::new(0.1, 0.2) + DMat2::from_angle(30f64.to_radians()) * DVec2::new(2.0 * 0.25, 3.0 * 0.5);
    assert!(ours.abs_diff_eq(DVec2::new(theirs.x, 1.0 - theirs.y), 1e-6));
}
