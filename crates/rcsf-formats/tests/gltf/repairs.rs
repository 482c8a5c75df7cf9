//! What real exporters get wrong is put right and reported.

use glam::{DQuat, Mat4, Vec3, Vec4};
use image::ImageFormat;
use rcsf_scene::{Asset, ImageData, NodeId};
use serde_json::json;

use crate::fixture::{CORNERS, F32, Gltf, U8, character, frame, picture, read};

#[track_caller]
fn repaired(file: &Gltf, expected: &[&str]) -> Asset {
    let (asset, report) = file.read();
    assert_eq!(report.findings().iter().map(|finding| finding.code).collect::<Vec<_>>(), expected);
    asset
}

#[test]
fn weights_are_merged_cleared_and_normalised() {
    let mut file = character();
    file.attribute("JOINTS_0", &[[1u8, 1, 0, 200], [0, 1, 9, 9], [1, 1, 1, 1]], U8, "VEC4");
    file.attribute(
        "WEIGHTS_0",
        &[[1.0f32, 2.0, 1.0, 0.0], [0.5, 0.5, -0.1, f32::NAN], [0.0; 4]],
        F32,
        "VEC4",
    );
    let asset = repaired(&file, &["weights-normalised", "vertices-unweighted"]);
    let set = &asset.meshes[0].primitives[0].vertices.influences[0];
    assert_eq!(set.slots, [[1, 0, 0, 0], [0, 1, 0, 0], [0; 4]]);
    assert_eq!(set.weights, [[0.75, 0.0, 0.25, 0.0], [0.5, 0.5, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
}

#[test]
fn directions_become_unit_and_other_numbers_finite() {
    let mut file = Gltf::triangle();
    file.attribute("NORMAL", &[Vec3::Z * 3.0, Vec3::X, Vec3::NAN], F32, "VEC3");
    file.attribute("TANGENT", &[Vec4::new(2.0, 0.0, 0.0, -0.5), Vec4::NAN, Vec4::ZERO], F32, "VEC4");
    file.attribute("TEXCOORD_0", &[[f32::INFINITY, 0.5]; 3], F32, "VEC2");
    let asset = repaired(&file, &["normals-repaired", "tangents-repaired", "numbers-replaced"]);
    let vertices = &asset.meshes[0].primitives[0].vertices;
    assert_eq!(vertices.normals, [Vec3::Z, Vec3::X, Vec3::Y]);
    assert_eq!(vertices.tangents[0], Vec4::new(1.0, 0.0, 0.0, -1.0));
    for (tangent, normal) in vertices.tangents.iter().zip(&vertices.normals) {
        assert!(tangent.truncate().is_normalized() && tangent.truncate().dot(*normal).abs() < 1e-6);
    }
    assert_eq!(vertices.uvs[0][0].to_array(), [0.0, 0.5]);
}

#[test]
fn useless_attributes_and_primitives_are_left_out() {
    let mut file = Gltf::triangle();
    file.attribute("NORMAL", &[Vec3::ZERO; 3], F32, "VEC3");
    file.attribute("JOINTS_0", &[[0u8; 4]; 3], U8, "VEC4");
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({ "attributes": {} }));
    let asset = repaired(&file, &["attribute-dropped", "primitive-dropped"]);
    assert_eq!(asset.meshes, Gltf::triangle().read().0.meshes);
}

#[test]
fn a_primitive_that_lacks_its_meshs_morph_targets_gets_empty_ones() {
    let mut file = character();
    file.json["meshes"][0]["primitives"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "attributes": { "POSITION": 0 } }));
    assert_eq!(repaired(&file, &["morph-targets-padded"]).meshes[0].morph_count(), 1);
}

#[test]
fn rotations_become_unit_but_spline_tangents_do_not() {
    let mut file = Gltf::triangle();
    file.json["nodes"][0]["rotation"] = json!([0, 0, 0, 0]);
    let keys = [Vec4::X * 5.0, Vec4::Y * 2.0, Vec4::ZERO];
    file.animate(json!({ "node": 0, "path": "rotation" }), &[0.0], &keys, "VEC4")["interpolation"] =
        json!("CUBICSPLINE");
    let asset = repaired(&file, &["rotations-normalised"]);
    assert_eq!(asset.nodes[0].rest.rotation, DQuat::IDENTITY);
    assert_eq!(asset.clips[0].tracks[0].values[..8], [5.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_repeated_time_stays_a_jump_and_stray_keys_are_sorted_or_held() {
    let mut file = Gltf::triangle();
    let keys = [0.0, 1.0, 5.0, f32::NAN, 7.0].map(Vec3::splat);
    file.animate(json!({ "node": 0, "path": "translation" }), &[0.0, 1.0, 1.0, 3.0, 2.0], &keys, "VEC3");
    let asset = repaired(&file, &["keys-sorted", "key-times-repaired", "numbers-replaced"]);
    let found = [0.5, 1.0, 1.5, 3.0].map(|time| asset.clips[0].tracks[0].sample_vec3(time).x);
    assert!(Vec4::from(found).abs_diff_eq(Vec4::new(0.5, 1.0, 6.0, 7.0), 1e-3), "{found:?}");
}

#[test]
fn unusable_channels_are_left_out() {
    let mut file = Gltf::triangle();
    let targets = [
        (json!(0), "scale"),
        (json!(0), "scale"),
        (json!(null), "scale"),
        (json!(7), "scale"),
        (json!(0), "weights"),
    ];
    for (node, path) in targets {
        file.animate(json!({ "node": node, "path": path }), &[0.0], &[Vec3::ONE], "VEC3");
    }
    file.animate(json!({ "node": 0, "path": "translation" }), &[0.0, 1.0], &[Vec3::ONE], "VEC3");
    assert_eq!(repaired(&file, &["channel-dropped", "channel-unusable"]).clips[0].tracks.len(), 1);
}

#[test]
fn minus_one_means_none() {
    let mut file = Gltf::triangle();
    file.json["nodes"][0] = json!({ "mesh": 0.0, "skin": -1, "children": null });
    file.json["accessors"][0]["sparse"] = json!({ "count": 0 });
    file.json["bufferViews"][0]["byteStride"] = json!(0);
    *file.primitive() =
        json!({ "attributes": { "POSITION": 0, "NORMAL": -1 }, "indices": -1, "material": -1 });
    assert_eq!(repaired(&file, &[]), Gltf::triangle().read().0);
}

#[test]
fn stray_references_and_shear_are_reported() {
    let mut file = Gltf::triangle();
    let sheared = Mat4::from_cols(Vec4::X, Vec4::X + Vec4::Y, Vec4::Z, Vec4::W);
    file.push("nodes", json!({ "children": [0, 0], "matrix": sheared.to_cols_array() }));
    file.push("scenes", json!({ "nodes": [0, 1] }));
    file.primitive()["material"] = json!(3);
    let asset = repaired(&file, &["node-list-repaired", "shear-dropped", "reference-dropped"]);
    assert_eq!(
        (&asset.scenes[0].roots[..], &asset.nodes[1].children[..]),
        (&[NodeId(1)][..], &[NodeId(0)][..])
    );
}

#[test]
fn faults_of_framing_are_passed_over() {
    let file = Gltf::triangle();
    let mut text = file.json.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let with = |before: &[u8], after: &[u8]| frame(&[before, &text, after].concat(), &file.binary);
    let mut padding_not_counted = with(b"", b"    ");
    padding_not_counted[12..16].copy_from_slice(&(text.len() as u32 + 1).to_le_bytes());
    let trailing = [file.glb(), vec![0; 19]].concat();
    for bytes in
        [with(b"\xEF\xBB\xBF ", b""), with(b"", &[0; 4]), with(b"", b" "), padding_not_counted, trailing]
    {
        let (asset, report) = read(&bytes);
        assert_eq!(asset.meshes[0].primitives[0].vertices.positions, CORNERS);
        assert!(report.has("container-repaired"));
    }
}

#[test]
fn images_that_gltf_does_not_allow_become_png() {
    let cases = [
        (picture(ImageFormat::Png, 7), &[][..], [7, 0, 0]),
        (picture(ImageFormat::Tga, 7), &["texture-transcoded"], [7, 0, 0]),
        (b"GIF89a\x01\0\x01\0\0\0\0;".to_vec(), &["texture-missing"], [128, 128, 255]),
    ];
    for (bytes, codes, color) in cases {
        let mut file = character();
        file.json["images"][0] = json!({ "bufferView": file.view(&bytes), "mimeType": "image/jpeg" });
        let ImageData::Encoded { mime_type, bytes } = &repaired(&file, codes).images[0].data else {
            panic!()
        };
        assert_eq!(mime_type, "image/png");
        assert_eq!(image::load_from_memory(bytes).unwrap().into_rgb8()[(0, 0)].0, color);
    }
}
