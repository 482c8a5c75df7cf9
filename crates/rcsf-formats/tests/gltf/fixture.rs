//! Builds glTF files without the code under test, and takes written ones apart.

use std::collections::BTreeMap;
use std::io::Cursor;

use bytemuck::Pod;
use glam::{Mat4, Vec3};
use rcsf_formats::{Format, NoSideFiles, OutputFile};
use rcsf_scene::{Asset, Budget, Error, Report};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const CORNERS: [Vec3; 3] = [Vec3::new(0.1, 0.0, 0.0), Vec3::new(1.0, 0.5, 0.0), Vec3::new(0.0, 2.0, 0.3)];

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    pub fn empty() -> Self {
        Self { json: json!({ "asset": { "version": "2.0" } }), binary: Vec::new() }
    }

    /// One node that shows one triangle, whose positions are accessor 0.
    pub fn triangle() -> Self {
        let mut file = Self::empty();
        let positions = file.accessor(&CORNERS, F32, "VEC3");
        file.json["accessors"][0]["min"] = json!([0, 0, 0]);
        file.json["accessors"][0]["max"] = json!([1, 2, 0.3f32]);
        file.json["meshes"] = json!([{ "primitives": [{ "attributes": { "POSITION": positions } }] }]);
        file.json["nodes"] = json!([{ "mesh": 0 }]);
        file
    }

    /// Takes a GLB apart, and checks its framing.
    pub fn open(glb: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(glb[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!(
            (&glb[..4], word(4), word(8), word(12) % 4, glb.len() % 4),
            (&b"glTF"[..], 2, glb.len(), 0, 0)
        );
        let (text, rest) = glb[20..].split_at(word(12));
        Self {
            json: serde_json::from_slice(text).unwrap(),
            binary: rest.get(8..).unwrap_or_default().to_vec(),
        }
    }

    /// Appends to a top-level list, and returns the index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list =
            self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data) });
        self.binary.extend(bytemuck::cast_slice(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        self.push("bufferViews", view)
    }

    /// An accessor with one element for each of `data`.
    pub fn accessor<T: Pod>(&mut self, data: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(data);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": data.len(), "type": shape }),
        )
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<T: Pod>(&mut self, name: &str, data: &[T], component: u32, shape: &str) -> &mut Value {
        let index = self.accessor(data, component, shape);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    /// Adds a channel to the first animation, and returns its sampler.
    pub fn animate<T: Pod>(&mut self, target: Value, times: &[f32], values: &[T], shape: &str) -> &mut Value {
        if self.json["animations"].is_null() {
            self.push("animations", json!({ "channels": [], "samplers": [] }));
        }
        let (input, output) = (self.accessor(times, F32, "SCALAR"), self.accessor(values, F32, shape));
        let clip = &mut self.json["animations"][0];
        let sampler = clip["samplers"].as_array().unwrap().len();
        clip["channels"].as_array_mut().unwrap().push(json!({ "sampler": sampler, "target": target }));
        clip["samplers"].as_array_mut().unwrap().push(json!({ "input": input, "output": output }));
        &mut clip["samplers"][sampler]
    }

    pub fn skin(&mut self, joints: &[usize], inverse_binds: &[Mat4]) -> usize {
        let matrices = self.accessor(inverse_binds, F32, "MAT4");
        self.push("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }))
    }

    /// The JSON of the accessor that `index` names.
    pub fn at(&self, index: &Value) -> &Value {
        &self.json["accessors"][index.as_u64().unwrap() as usize]
    }

    pub fn view_bytes(&self, index: &Value) -> &[u8] {
        let view = &self.json["bufferViews"][index.as_u64().unwrap() as usize];
        let [offset, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        &self.binary[offset..][..length]
    }

    /// The elements of an accessor that fills its view.
    pub fn values<T: Pod>(&self, index: &Value) -> Vec<T> {
        let bytes = self.view_bytes(&self.at(index)["bufferView"]);
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        frame(&text, &self.binary)
    }

    pub fn read(&self) -> (Asset, Report) {
        read(&self.glb())
    }

    pub fn refusal(&self) -> Error {
        refusal(&self.glb())
    }

    pub fn rewritten(&self) -> Self {
        written(&self.read().0).0
    }
}

/// A GLB of two chunks exactly as they are given.
pub fn frame(text: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = word(28 + text.len() + binary.len());
    [b"glTF", &word(2)[..], &length, &word(text.len()), b"JSON", text, &word(binary.len()), b"BIN\0", binary]
        .concat()
}

pub fn read(bytes: &[u8]) -> (Asset, Report) {
    let mut report = Report::default();
    (Format::Glb.read(bytes, &NoSideFiles, &Budget::default(), &mut report).unwrap(), report)
}

pub fn refusal(bytes: &[u8]) -> Error {
    Format::Glb.read(bytes, &NoSideFiles, &Budget::default(), &mut Report::default()).unwrap_err()
}

pub fn write(asset: &Asset, name: &str) -> Vec<OutputFile> {
    Format::write(asset, name, &Budget::default(), &mut Report::default()).unwrap()
}

pub fn written(asset: &Asset) -> (Gltf, Report) {
    let mut report = Report::default();
    let files = Format::write(asset, "out.glb", &Budget::default(), &mut report).unwrap();
    assert_eq!(files.len(), 1);
    (Gltf::open(&files[0].bytes), report)
}

/// Writes an Asset under a file name, and reads it back with its side files.
pub fn round_trip(asset: &Asset, name: &str) -> Asset {
    let files: BTreeMap<_, _> = write(asset, name).into_iter().map(|file| (file.name, file.bytes)).collect();
    Format::of(name).unwrap().read(&files[name], &files, &Budget::default(), &mut Report::default()).unwrap()
}

pub fn picture(format: image::ImageFormat, shade: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(2, 2, [shade, 0, 0].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Every vertex that a node shows, in world space: at rest, or at a time in the first clip.
pub fn surface(asset: &Asset, time: Option<f32>) -> Vec<Vec3> {
    let pose = time.map_or_else(|| asset.rest_pose(), |time| asset.pose_at(&asset.clips[0], time));
    let world = asset.check(&Budget::default()).unwrap().world(&pose.locals);
    let mut points = Vec::new();
    for node in asset.node_ids() {
        for list in asset.nodes[node].mesh.iter().flat_map(|&mesh| asset.meshes[mesh].distinct_vertices()) {
            points.extend(asset.deform(node, list, &world, &pose.morph_weights[node]).positions);
        }
    }
    points
}

#[track_caller]
pub fn assert_near(found: &[Vec3], expected: &[Vec3]) {
    let near =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.distance(*b) < 1e-5);
    assert!(near, "{found:?} is not {expected:?}");
}

/// A skinned, morphed, textured and animated triangle, with a camera and a light.
pub fn character() -> Gltf {
    let mut file = Gltf::triangle();
    file.attribute("NORMAL", &[Vec3::Z; 3], F32, "VEC3");
    file.attribute("TANGENT", &[[1.0f32, 0.0, 0.0, -1.0]; 3], F32, "VEC4");
    file.attribute("TEXCOORD_0", &[[0.5f32, 0.25]; 3], F32, "VEC2");
    file.attribute("COLOR_0", &[[1.0f32, 0.5, 0.0, 1.0]; 3], F32, "VEC4");
    file.attribute("_HEAT", &[1.0f32, 2.0, 3.0], F32, "SCALAR");
    file.attribute("JOINTS_0", &[[0u8, 1, 0, 0]; 3], U8, "VEC4");
    file.attribute("WEIGHTS_0", &[[0.75f32, 0.25, 0.0, 0.0]; 3], F32, "VEC4");
    file.primitive()["indices"] = file.accessor(&[0u16, 1, 2], U16, "SCALAR").into();
    file.primitive()["targets"] = json!([{ "POSITION": file.accessor(&[Vec3::X; 3], F32, "VEC3") }]);
    file.primitive()["material"] = json!(0);
    file.primitive()["mode"] = json!(4);
    file.json["meshes"][0]["weights"] = json!([0.3]);
    file.json["meshes"][0]["extras"] = json!({ "targetNames": ["smile"] });
    file.skin(&[1, 2], &[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)]);
    let image = file.view(&picture(image::ImageFormat::Png, 9));
    let items = json!({
        "scene": 0,
        "scenes": [{ "name": "Stage", "nodes": [0, 1, 3] }],
        "nodes": [
            { "name": "Body", "mesh": 0, "skin": 0, "weights": [0.1] },
            { "name": "Hips", "children": [2], "rotation": [0.0, 0.6, 0.0, 0.8] },
            { "name": "Spine", "translation": [0.0, 1.1, 0.0], "scale": [1.0, 2.0, 1.0] },
            { "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.7, "znear": 0.1 } }],
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point" }] } },
        "images": [{ "name": "skin", "bufferView": image, "mimeType": "image/png" }],
        "samplers": [{ "magFilter": 9728, "wrapS": 33071, "wrapT": 33648 }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "materials": [{
            "name": "Skin", "alphaMode": "MASK", "alphaCutoff": 0.3, "doubleSided": true,
            "emissiveFactor": [0.1, 0.2, 0.3], "emissiveTexture": { "index": 0 },
            "normalTexture": { "index": 0, "scale": 0.4 }, "occlusionTexture": { "index": 0, "strength": 0.2 },
            "pbrMetallicRoughness": {
                "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "baseColorTexture": { "index": 0 },
                "metallicFactor": 0.1, "roughnessFactor": 0.7, "metallicRoughnessTexture": { "index": 0 },
            },
        }],
    });
    file.json.as_object_mut().unwrap().extend(items.as_object().unwrap().clone());
    let turns = [[0.0f32, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]];
    file.animate(json!({ "node": 2, "path": "rotation" }), &[0.0, 1.0], &turns, "VEC4")["interpolation"] =
        json!("LINEAR");
    file.animate(json!({ "node": 0, "path": "weights" }), &[0.0, 0.5], &[0.0f32, 1.0], "SCALAR")["interpolation"] =
        json!("STEP");
    let spline = [Vec3::ZERO, Vec3::ZERO, Vec3::Y, Vec3::Z, Vec3::X, Vec3::ZERO];
    file.animate(json!({ "node": 1, "path": "translation" }), &[0.0, 1.0], &spline, "VEC3")["interpolation"] =
        json!("CUBICSPLINE");
    file
}
