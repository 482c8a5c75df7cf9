//! What an asset holds, and what is beside it.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rcsf_scene::{
    AlphaMode, Budget, Image, ImageData, ImageId, Material, MaterialId, Primitive, Texture, TextureId,
    TextureUse,
};
use serde_json::json;

use crate::fixture::*;

#[test]
fn it_bends_as_its_source_does() {
    let (source, files) = (sleeve(), write(&sleeve()));
    assert_eq!(files, write(&source), "the same bytes each time");
    let again = read(&files[0].bytes);
    assert_eq!(bent(&again).len(), bent(&source).len());
    for (was, is) in bent(&source).into_iter().zip(bent(&again)) {
        assert!(was.distance(is) < 2e-5, "{was} became {is}");
    }
    let [was, is] = [&source, &again].map(|asset| &asset.meshes[0].primitives[0]);
    assert_eq!(was.indices, is.indices);
    assert!(was.vertices.normals.iter().zip(&is.vertices.normals).all(|(a, b)| a.distance(*b) < 1e-3));
    assert!(was.vertices.uvs[0].iter().zip(&is.vertices.uvs[0]).all(|(a, b)| a.distance(*b) < 2e-5));
}

#[test]
fn the_skin_states_the_pelvis_offset_and_the_header_its_generator() {
    let asset = write(&sleeve()).remove(0).bytes;
    assert!(after(&asset, "generator")[5..].starts_with(b"rcsf "));
    let skin = block(&asset, "skin");
    // The pelvis is 20 cm higher, and a viewer finds 5 cm of that in the leg.
    let offset = f64::from_be_bytes(after(&skin, "pelvis_offset")[1..9].try_into().unwrap());
    assert!((offset - 0.15).abs() < 1e-6, "{offset}");
    assert_eq!(tagged(after(&skin, "alt_inverse_bind_matrix")), joints().len());
}

#[test]
fn texture_coordinates_count_from_the_bottom() {
    let faces = block(&write(&sleeve())[0].bytes, "high_lod");
    // Past the array's count and its first real.
    let least_v = &after(after(&faces, "TexCoord0Domain"), "Min")[15..23];
    assert!((f64::from_be_bytes(least_v.try_into().unwrap()) - 0.4).abs() < 1e-6);
}

fn hull(asset: &[u8]) -> Vec<[u16; 3]> {
    let block = block(asset, "physics_convex");
    let stored = after(&block, "BoundingVerts");
    let words: Vec<u16> =
        stored[5..][..tagged(stored)].as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
    words.as_chunks().0.to_vec()
}

#[test]
fn the_hull_spans_the_mesh_and_is_never_flat() {
    let corners = hull(&write(&sleeve())[0].bytes);
    assert!((24..=256).contains(&corners.len()), "{}", corners.len());
    assert!(
        corners.iter().all(|corner| [0, u16::MAX].contains(&corner[1])),
        "a cone's corners are at its ends"
    );

    let mut flat = stretch(0..2);
    Arc::make_mut(&mut flat.vertices).positions.iter_mut().for_each(|at| at.y = at.x);
    assert_eq!(hull(&write(&character(vec![mesh("card", vec![flat])]))[0].bytes).len(), 8);
}

#[test]
fn each_mesh_has_a_safe_name_of_its_own_and_its_textures_beside_it() {
    let face = |rings| Primitive { material: Some(MaterialId(0)), ..stretch(rings) };
    let names = ["body", "../Cuff", "cuff"].into_iter().zip(0..);
    let mut asset =
        character(names.map(|(name, at)| mesh(name, vec![stretch(9..10), face(at..at + 1)])).collect());
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(2, 1).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let data = ImageData::Encoded { mime_type: "image/png".into(), bytes: Arc::new(png.into_inner()) };
    asset.images.push(Image { name: "wöol".into(), data, extra: Default::default() });
    asset.textures.push(Texture { image: Some(ImageId(0)), ..Texture::default() });
    let mut used = TextureUse::from(TextureId(0));
    used.extra.insert("extensions".into(), json!({ "KHR_texture_transform": { "offset": [0.25, 0.0] } }));
    asset.materials.push(Material {
        base_color_texture: Some(used),
        alpha_mode: AlphaMode::Mask,
        ..Material::default()
    });

    let (files, report) = try_write(&asset).unwrap();
    let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
    assert_eq!(names, ["arm.llmesh", "arm.Cuff.llmesh", "arm.cuff-2.llmesh", "arm.wöol.png"]);
    let told =
        |words: &str| report.findings().iter().filter(|finding| finding.message.contains(words)).count();
    assert_eq!(told("face 1 takes texture arm.wöol.png, alpha masking"), 3, "{report:?}");

    let again = try_read(&files[2].bytes, &files, &Budget::default()).unwrap();
    let face = &again.meshes[0].primitives[1];
    assert_eq!((again.meshes[0].name.as_str(), &again.images[0].data), ("cuff", &asset.images[0].data));
    assert_eq!(again.materials[face.material.unwrap()].alpha_mode, AlphaMode::Mask);
    assert!((face.vertices.uvs[0][0].x - 0.25).abs() < 1e-4, "the transform is baked");
}

#[test]
fn a_face_with_no_normals_or_uvs_gets_them() {
    let mut bare = stretch(0..4);
    let list = Arc::make_mut(&mut bare.vertices);
    let (normals, _) = (std::mem::take(&mut list.normals), std::mem::take(&mut list.uvs));
    let again = read(&write(&character(vec![mesh("", vec![bare])]))[0].bytes);
    let list = &again.meshes[0].primitives[0].vertices;
    assert!(list.normals.iter().zip(normals).all(|(made, true_one)| made.dot(true_one) > 0.9));
    assert_eq!(list.uvs[0].len(), list.positions.len());
}

#[test]
fn every_limit_that_is_passed_is_named() {
    let mut crowded = mesh("crowded", (0..9).map(|ring| stretch(ring..ring + 1)).collect());
    crowded.faces[0] = stretch(0..2700);
    let error = try_write(&character(vec![crowded])).unwrap_err().to_string();
    assert!(error.contains("9 faces") && error.contains("67525 vertices"), "{error}");
    assert!(try_write(&character(Vec::new())).unwrap_err().to_string().contains("needs triangles"));
}

#[test]
fn a_mesh_over_eight_megabytes_is_divided() {
    // Noise does not compress, and loose triangles that are this large are not simplified.
    let mut state = 1_u32;
    let mut noise = move || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 / (1 << 24) as f32
    };
    let mut face = || {
        let mut face = Primitive { indices: None, ..stretch(0..2600) };
        let list = Arc::make_mut(&mut face.vertices);
        list.positions
            .iter_mut()
            .chain(&mut list.normals)
            .for_each(|at| *at = Vec3::new(noise(), noise(), noise()));
        list.uvs[0].fill_with(|| Vec2::new(noise(), noise()));
        face
    };
    let (files, report) =
        try_write(&character(vec![mesh("noise", (0..6).map(|_| face()).collect())])).unwrap();
    assert!(report.has("llmesh-divided") && files.iter().all(|file| file.bytes.len() <= 8_000_000));
    let parts: Vec<_> = files.iter().map(|file| read(&file.bytes)).collect();
    assert_eq!(parts.iter().map(|part| part.meshes[0].primitives.len()).sum::<usize>(), 6);
    assert!(parts.iter().all(|part| part.skins[0].joints.len() == joints().len()));
}
