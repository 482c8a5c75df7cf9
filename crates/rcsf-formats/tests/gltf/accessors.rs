//! Every form of accessor, and what is shared between its users.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use rcsf_scene::{Interpolation, Topology, Vertices};
use serde_json::json;

use crate::fixture::{CORNERS, F32, Gltf, I8, I16, U8, U16, U32, character};

fn vertices(file: &Gltf) -> Arc<Vertices> {
    Arc::clone(&file.read().0.meshes[0].primitives[0].vertices)
}

#[test]
fn interleaved_attributes_are_separated() {
    let mut file = Gltf::triangle();
    let view = file.view(&CORNERS.map(|p| [p.x, p.y, p.z, p.y, p.x]));
    file.json["bufferViews"][view]["byteStride"] = json!(20);
    file.json["accessors"][0]["bufferView"] = json!(view);
    let uvs =
        json!({ "bufferView": view, "byteOffset": 12, "componentType": F32, "count": 3, "type": "VEC2" });
    file.primitive()["attributes"]["TEXCOORD_0"] = file.push("accessors", uvs).into();
    assert_eq!(vertices(&file).positions, CORNERS);
    assert_eq!(vertices(&file).uvs, [CORNERS.map(|p| Vec2::new(p.y, p.x))]);
}

#[test]
fn integers_are_scaled_only_when_normalised() {
    let mut file = Gltf::triangle();
    file.attribute("TEXCOORD_0", &[[-128i8, 127]; 3], I8, "VEC2")["normalized"] = json!(true);
    file.attribute("TEXCOORD_1", &[[51u8, 255]; 3], U8, "VEC2")["normalized"] = json!(true);
    file.attribute("TEXCOORD_2", &[[-32768i16, 32767]; 3], I16, "VEC2")["normalized"] = json!(true);
    file.attribute("TEXCOORD_3", &[[13107u16, 65535]; 3], U16, "VEC2")["normalized"] = json!(true);
    file.attribute("TEXCOORD_4", &[[-300i16, 7]; 3], I16, "VEC2");
    file.attribute("COLOR_0", &[[255u8, 51, 0]; 3], U8, "VEC3")["normalized"] = json!(true);
    let vertices = vertices(&file);
    let last: Vec<[f32; 2]> = vertices.uvs.iter().map(|set| set[2].into()).collect();
    assert_eq!(last, [[-1.0, 1.0], [0.2, 1.0], [-1.0, 1.0], [0.2, 1.0], [-300.0, 7.0]]);
    assert_eq!(vertices.colors[0][2], Vec4::new(1.0, 0.2, 0.0, 1.0));
}

#[test]
fn sparse_values_replace_those_of_the_view_or_zeros() {
    let mut file = Gltf::triangle();
    let (places, values) = (file.view(&[9u16, 2]), file.view(&[Vec3::X, Vec3::ONE]));
    file.json["accessors"][0]["sparse"] = json!({
        "count": 1,
        "indices": { "bufferView": places, "byteOffset": 2, "componentType": U16 },
        "values": { "bufferView": values, "byteOffset": 12 },
    });
    assert_eq!(vertices(&file).positions, [CORNERS[0], CORNERS[1], Vec3::ONE]);
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    assert_eq!(vertices(&file).positions, [Vec3::ZERO, Vec3::ZERO, Vec3::ONE]);
    file.json["accessors"][0].as_object_mut().unwrap().remove("sparse");
    assert_eq!(vertices(&file).positions, [Vec3::ZERO; 3]);
}

#[test]
fn matrix_columns_are_padded() {
    let mut file = Gltf::triangle();
    file.attribute("_FRAME", &[[1u8, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0]; 3], U8, "MAT3");
    assert_eq!(vertices(&file).custom[0].values[18..], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]);
}

#[test]
fn data_need_not_be_aligned() {
    let mut file = Gltf::triangle();
    file.json["accessors"][0]["bufferView"] =
        file.view(&[&[0u8], bytemuck::cast_slice(&CORNERS)].concat()).into();
    file.json["accessors"][0]["byteOffset"] = json!(1);
    assert_eq!(vertices(&file).positions, CORNERS);
}

#[test]
fn indices_come_in_three_sizes() {
    let mut file = Gltf::triangle();
    file.primitive()["mode"] = json!(6);
    let accessors = [
        file.accessor(&[2u8, 0, 1], U8, "SCALAR"),
        file.accessor(&[2u16, 0, 1], U16, "SCALAR"),
        file.accessor(&[2u32, 0, 1], U32, "SCALAR"),
    ];
    for accessor in accessors {
        file.primitive()["indices"] = accessor.into();
        let primitive = &file.read().0.meshes[0].primitives[0];
        assert_eq!(
            (primitive.indices.as_deref(), primitive.topology),
            (Some(&vec![2, 0, 1]), Topology::TriangleFan)
        );
    }
}

#[test]
fn rotations_may_be_quantised() {
    let mut file = Gltf::triangle();
    let output = file.accessor(&[[0i16, 32767, 0, 0]], I16, "VEC4");
    file.json["accessors"][output]["normalized"] = json!(true);
    file.animate(json!({ "node": 0, "path": "rotation" }), &[0.0], &[Vec4::W], "VEC4")["output"] =
        output.into();
    assert_eq!(file.read().0.clips[0].tracks[0].values, [0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn each_interpolation_is_read() {
    let (asset, report) = character().read();
    let tracks = &asset.clips[0].tracks;
    let kinds: Vec<_> = tracks.iter().map(|track| track.interpolation).collect();
    assert_eq!(kinds, [Interpolation::Linear, Interpolation::Step, Interpolation::CubicSpline]);
    assert_eq!(tracks[2].sample_vec3(0.5), Vec3::new(0.5, 0.125, -0.125));
    assert_eq!(report.findings(), []);
}

#[test]
fn vertices_and_times_are_shared_and_written_once() {
    let mut file = character();
    let mesh = file.json["meshes"][0].clone();
    file.push("meshes", mesh);
    let (asset, _) = file.read();
    assert!(Arc::ptr_eq(&asset.meshes[0].primitives[0].vertices, &asset.meshes[1].primitives[0].vertices));
    assert!(Arc::ptr_eq(&asset.clips[0].tracks[0].times, &asset.clips[0].tracks[2].times));

    let out = file.rewritten().json;
    assert_eq!(out["meshes"][0], out["meshes"][1]);
    assert_eq!(out["animations"][0]["samplers"][0]["input"], out["animations"][0]["samplers"][2]["input"]);
}
