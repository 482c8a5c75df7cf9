//! A humanoid of a few kilobytes that has one of everything: a skin, a morph target, a texture and a clip.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use rcsf::{Asset, Budget, LoadOptions};
use serde_json::{Value, json};

/// Each joint's name, parent and place. A limb's are for the left side, and are mirrored.
const TRUNK: [(&str, &str, [f32; 3]); 5] = [
    ("Hips", "", [0.0, 1.0, 0.0]),
    ("Spine", "Hips", [0.0, 1.125, 0.0]),
    ("Chest", "Spine", [0.0, 1.25, 0.0]),
    ("Neck", "Chest", [0.0, 1.5, 0.0]),
    ("Head", "Neck", [0.0, 1.625, 0.0]),
];
const LIMBS: [(&str, &str, [f32; 3]); 8] = [
    ("Shoulder", "Chest", [0.0625, 1.4375, 0.0]),
    ("UpperArm", "Shoulder", [0.1875, 1.4375, 0.0]),
    ("LowerArm", "UpperArm", [0.5, 1.4375, 0.0]),
    ("Hand", "LowerArm", [0.75, 1.4375, 0.0]),
    ("UpperLeg", "Hips", [0.125, 0.9375, 0.0]),
    ("LowerLeg", "UpperLeg", [0.125, 0.5, 0.0]),
    ("Foot", "LowerLeg", [0.125, 0.0625, 0.0]),
    ("Toes", "Foot", [0.125, 0.0, 0.125]),
];
/// One grey pixel.
const TEXTURE: &str = "data:image/png;base64,\
    iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
const FLOAT: u32 = 5126;
const UNSIGNED_BYTE: u32 = 5121;

struct Joint {
    name: String,
    parent: String,
    place: Vec3,
}

fn joints() -> Vec<Joint> {
    let trunk = TRUNK.map(|(name, parent, place)| Joint {
        name: name.into(),
        parent: parent.into(),
        place: place.into(),
    });
    let limbs = [("Left", 1.0), ("Right", -1.0)].into_iter().flat_map(|(side, sign)| {
        LIMBS.map(|(name, parent, [x, y, z])| {
            let parent_side = if TRUNK.iter().any(|row| row.0 == parent) { "" } else { side };
            Joint {
                name: format!("{side}{name}"),
                parent: format!("{parent_side}{parent}"),
                place: Vec3::new(sign * x, y, z),
            }
        })
    });
    trunk.into_iter().chain(limbs).collect()
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn add(&mut self, kind: &str, component: u32, count: usize, bytes: Vec<u8>) -> usize {
        let index = self.views.len();
        self.views.push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.accessors
            .push(json!({"bufferView": index, "type": kind, "componentType": component, "count": count}));
        self.bytes.extend(bytes);
        index
    }

    fn floats<const N: usize>(&mut self, rows: impl IntoIterator<Item = [f32; N]>) -> usize {
        let bytes: Vec<u8> = rows.into_iter().flatten().flat_map(f32::to_le_bytes).collect();
        let kind = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        self.add(&kind, FLOAT, bytes.len() / size_of::<[f32; N]>(), bytes)
    }
}

/// The doll with its first `count` joints, and a triangle on every fourth.
pub fn with_joints(count: usize) -> Asset {
    let (mut joints, mut buffer) = (joints(), Buffer::default());
    joints.truncate(count);
    let node = |joint: &Joint| {
        let parent =
            joints.iter().find(|other| other.name == joint.parent).map_or(Vec3::ZERO, |other| other.place);
        let children: Vec<usize> =
            (0..joints.len()).filter(|&child| joints[child].parent == joint.name).collect();
        json!({"name": joint.name, "translation": (joint.place - parent).to_array(), "children": children})
    };
    let mut nodes: Vec<Value> = joints.iter().map(node).collect();
    nodes.push(json!({"name": "Body", "mesh": 0, "skin": 0}));

    let corners: Vec<(usize, Vec3)> =
        (0..joints.len()).step_by(4).flat_map(|joint| Vec3::AXES.map(|axis| (joint, axis))).collect();
    let owners = corners.iter().flat_map(|&(joint, _)| [joint as u8, 1, 0, 0]).collect();
    let attributes = json!({
        "POSITION": buffer.floats(corners.iter().map(|&(joint, axis)| (joints[joint].place + axis / 16.0).to_array())),
        "NORMAL": buffer.floats(corners.iter().map(|(_, axis)| axis.to_array())),
        "TEXCOORD_0": buffer.floats(corners.iter().map(|(_, axis)| [axis.x, axis.y])),
        "JOINTS_0": buffer.add("VEC4", UNSIGNED_BYTE, corners.len(), owners),
        "WEIGHTS_0": buffer.floats(corners.iter().map(|_| [0.75, 0.25, 0.0, 0.0])),
    });
    let blink = buffer.floats(corners.iter().map(|(_, axis)| [axis.x / 64.0, 0.0, 0.0]));
    let binds =
        buffer.floats(joints.iter().map(|joint| Mat4::from_translation(-joint.place).to_cols_array()));

    let times = buffer.floats([[0.0], [1.0 / 30.0], [2.0 / 30.0]]);
    let keys = [
        (0, "translation", buffer.floats([[0.0, 1.0, 0.0], [0.0, 1.0, 0.0625], [0.0, 1.0, 0.125]])),
        (
            1,
            "rotation",
            buffer.floats([[0.0, 0.0, 0.0, 1.0], [0.28, 0.0, 0.0, 0.96], [0.0, 0.28, 0.0, 0.96]]),
        ),
        (joints.len(), "weights", buffer.floats([[0.0], [1.0], [0.5]])),
    ];
    let channels = [0, 1, 2].map(|i| json!({"sampler": i, "target": {"node": keys[i].0, "path": keys[i].1}}));
    let samplers = keys.map(|(_, _, values)| json!({"input": times, "output": values}));

    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, joints.len()]}],
        "nodes": nodes,
        "meshes": [{
            "primitives": [{"attributes": attributes, "targets": [{"POSITION": blink}], "material": 0}],
            "extras": {"targetNames": ["blink"]},
        }],
        "skins": [{"joints": Vec::from_iter(0..joints.len()), "inverseBindMatrices": binds}],
        "materials": [{"name": "Skin", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": TEXTURE}],
        "animations": [{"name": "Nod", "channels": channels, "samplers": samplers}],
        "buffers": [{"uri": "doll.bin", "byteLength": buffer.bytes.len()}],
        "bufferViews": buffer.views,
        "accessors": buffer.accessors,
    });
    let beside = BTreeMap::from([("doll.bin".to_owned(), buffer.bytes)]);
    rcsf::load_bytes(
        "doll.gltf",
        gltf.to_string().as_bytes(),
        &beside,
        &LoadOptions::default(),
        &Budget::default(),
    )
    .expect("the doll is sound")
}

/// The whole doll.
pub fn asset() -> Asset {
    with_joints(usize::MAX)
}
