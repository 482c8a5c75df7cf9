//! Draco and meshopt.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use glam::Vec3;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, IndexEncoding, VertexEncoding};
use rcsf_scene::Asset;
use serde_json::json;

use crate::fixture::{CORNERS, F32, Gltf, I8, U8, U16, assert_near, written};

const DRACO: &str = "KHR_draco_mesh_compression";
const SHADES: [[u8; 4]; 3] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];

fn declare(file: &mut Gltf, names: &[&str]) {
    file.json["extensionsUsed"] = json!(names);
    file.json["extensionsRequired"] = json!(names);
}

/// A triangle with a colour at each corner. Speed 10 is sequential, and the lower ones reorder the points.
pub fn draco(speed: i32) -> Gltf {
    let mut mesh = draco_core::Mesh::new();
    let lists: [(_, _, _, &[u8]); 2] = [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::cast_slice(&CORNERS)),
        (GeometryAttributeType::Color, 4, DataType::Uint8, SHADES.as_flattened()),
    ];
    for (kind, width, data_type, bytes) in lists {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, 3);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(1);
    mesh.set_face_from_indices(0, [0, 1, 2]);
    let (mut encoder, mut options, mut stream) =
        (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    options.set_compression_level(10 - speed);
    encoder.encode(&options, &mut stream).unwrap();

    let mut file = Gltf::empty();
    let packing =
        json!({ "bufferView": file.view(stream.data()), "attributes": { "POSITION": 0, "COLOR_0": 1 } });
    file.json["accessors"] = json!([
        { "componentType": F32, "count": 3, "type": "VEC3" },
        { "componentType": U8, "count": 3, "type": "VEC4", "normalized": true },
        { "componentType": U16, "count": 3, "type": "SCALAR" },
    ]);
    let primitive = json!({ "attributes": { "POSITION": 0, "COLOR_0": 1 }, "indices": 2, "extensions": { DRACO: packing } });
    file.push("meshes", json!({ "primitives": [primitive] }));
    declare(&mut file, &[DRACO]);
    file
}

/// A triangle whose views lie in a fallback buffer that is not there.
pub fn meshopt(extension: &str, vertex_version: u8, index_mode: &str) -> Gltf {
    let workspace = &mut Workspace::default();
    let encoding = VertexEncoding::new(vertex_version, 2).unwrap();
    let normals =
        codec::encode_filter_oct(3, 4, 8, [[0.0, 0.0, -1.0, 0.0]; 3].as_flattened(), workspace).unwrap();
    let indices = match index_mode {
        "TRIANGLES" => codec::encode_index_buffer(&[0, 1, 2], IndexEncoding::DEFAULT, workspace),
        _ => codec::encode_index_sequence(&[0, 1, 2], IndexEncoding::DEFAULT, workspace),
    };
    let positions = codec::encode_vertex_buffer(bytemuck::cast_slice(&CORNERS), 3, 12, encoding, workspace);
    let streams = [
        (positions, "ATTRIBUTES", "NONE", 12),
        (codec::encode_vertex_buffer(&normals, 3, 4, encoding, workspace), "ATTRIBUTES", "OCTAHEDRAL", 4),
        (indices, index_mode, "NONE", 2),
    ];
    let mut file = Gltf::empty();
    for (stream, mode, filter, stride) in streams {
        let view = file.view(&stream.unwrap());
        let mut packing = file.json["bufferViews"][view].take();
        let fields = json!({ "mode": mode, "filter": filter, "byteStride": stride, "count": 3 });
        packing.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        file.json["bufferViews"][view] = json!({ "buffer": 1, "byteLength": 3 * stride, "byteStride": stride, "extensions": { extension: packing } });
    }
    file.push(
        "buffers",
        json!({ "byteLength": 36, "uri": "absent.bin", "extensions": { extension: { "fallback": true } } }),
    );
    file.json["accessors"] = json!([
        { "bufferView": 0, "componentType": F32, "count": 3, "type": "VEC3" },
        { "bufferView": 1, "componentType": I8, "count": 3, "type": "VEC3", "normalized": true },
        { "bufferView": 2, "componentType": U16, "count": 3, "type": "SCALAR" },
    ]);
    file.push(
        "meshes",
        json!({ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2 }] }),
    );
    declare(&mut file, &[extension, "KHR_mesh_quantization"]);
    file
}

fn decoded(file: &Gltf) -> Asset {
    let (asset, report) = file.read();
    let codes: Vec<_> = report.findings().iter().map(|finding| finding.code).collect();
    assert_eq!(codes, ["compression-decoded"]);
    let text = written(&asset).0.json.to_string();
    assert!(!text.contains("extensions"), "{text}");
    asset
}

#[test]
fn draco_gives_the_triangle_and_its_colours() {
    for speed in [0, 5, 10] {
        let asset = decoded(&draco(speed));
        let primitive = &asset.meshes[0].primitives[0];
        let mut corners = primitive.triangles().next().unwrap().map(|corner| corner as usize);
        let first = corners.iter().position(|&corner| primitive.vertices.colors[0][corner].x == 1.0).unwrap();
        corners.rotate_left(first);
        assert_near(&corners.map(|corner| primitive.vertices.positions[corner]), &CORNERS);
        assert_eq!(corners.map(|corner| primitive.vertices.colors[0][corner].truncate()), Vec3::AXES);
    }
}

#[test]
fn meshopt_is_decoded_under_both_names() {
    for file in
        [meshopt("EXT_meshopt_compression", 0, "TRIANGLES"), meshopt("KHR_meshopt_compression", 1, "INDICES")]
    {
        let asset = decoded(&file);
        let primitive = &asset.meshes[0].primitives[0];
        assert_eq!(primitive.vertices.positions, CORNERS);
        assert_near(&primitive.vertices.normals, &[Vec3::NEG_Z; 3]);
        assert_eq!(primitive.triangles().collect::<Vec<_>>(), [[0, 1, 2]]);
    }
}
