//! The side files that tell Unity and Godot which bone is which.

use std::collections::HashMap;
use std::fmt::Write;

use rcsf_scene::{Asset, Axis, Hierarchy, NodeId, Result};
use rcsf_skeleton::{Part, Standard, toml_string as quoted};

use crate::files::stem;
use crate::{Format, OutputFile, WriteSpace};

/// The file that goes beside `name` for an Asset that was converted to this standard, if its engine wants one.
pub fn engine_file(
    asset: &Asset,
    standard: &str,
    name: &str,
    space: WriteSpace,
) -> Result<Option<OutputFile>> {
    use Format::*;
    let stem = stem(name);
    let (name, text) = match (standard, Standard::named(standard), Format::of(name)) {
        ("unity", Some(table), Some(Fbx)) => {
            (format!("{name}.meta"), unity_meta(asset, table, stem, space.up)?)
        }
        ("godot", Some(table), Some(Glb | Gltf | Fbx | Dae)) => {
            (format!("{stem}.bone_map.tres"), bone_map(asset, table))
        }
        _ => return Ok(None),
    };
    Ok(Some(OutputFile::new(name, text.into_bytes())))
}

fn joints_by_name(asset: &Asset) -> HashMap<&str, NodeId> {
    let is_joint = asset.joint_flags();
    asset
        .node_ids()
        .filter(|&node| is_joint[node])
        .map(|node| (asset.nodes[node].name.as_str(), node))
        .collect()
}

/// A `BoneMap` resource for `SkeletonProfileHumanoid`, whose names the joints have.
fn bone_map(asset: &Asset, table: &Standard) -> String {
    let joints = joints_by_name(asset);
    let mut text = String::from(
        "[gd_resource type=\"BoneMap\" load_steps=2 format=3]\n\n\
         [sub_resource type=\"SkeletonProfileHumanoid\" id=\"SkeletonProfileHumanoid_rcsf\"]\n\n\
         [resource]\nprofile = SubResource(\"SkeletonProfileHumanoid_rcsf\")\n",
    );
    for name in table.joints.iter().map(|joint| joint.name.as_str()) {
        _ = writeln!(text, "bone_map/{name} = &\"{}\"", if joints.contains_key(name) { name } else { "" });
    }
    text
}

/// A model importer's settings for a humanoid avatar with Unity's default limits. Keys that are left out get
/// their defaults.
fn unity_meta(asset: &Asset, table: &Standard, stem: &str, up: Axis) -> Result<String> {
    let (joints, hierarchy) = (joints_by_name(asset), Hierarchy::new(&asset.nodes)?);
    let mut text = format!(
        "fileFormatVersion: 2\nguid: {:032x}\nModelImporter:\n  serializedVersion: 20200\n  meshes:\n    globalScale: 1\n    \
         useFileUnits: 1\n    useFileScale: 1\n    preserveHierarchy: 1\n    importBlendShapes: 1\n  importAnimation: 1\n  \
         humanDescription:\n    serializedVersion: 3\n    human:\n",
        guid(stem, asset)
    );
    let human = table.joints.iter().filter_map(|joint| Some((joint, *joints.get(joint.name.as_str())?)));
    for (joint, _) in human.clone() {
        let is_finger = matches!(joint.role.map(|role| role.part()), Some(Part::Digit(..)));
        let spaced = joint
            .name
            .char_indices()
            .flat_map(|(place, c)| [(is_finger && place > 0 && c.is_uppercase()).then_some(' '), Some(c)]);
        let zero = "{x: 0, y: 0, z: 0}";
        _ = write!(
            text,
            "    - boneName: {}\n      humanName: {}\n      limit:\n        min: {zero}\n        max: {zero}\n        \
             value: {zero}\n        length: 0\n        modified: 0\n",
            joint.name,
            spaced.flatten().collect::<String>()
        );
    }

    // The T-pose, in metres and in Unity's mirrored X. With none, Unity takes the file's rest pose.
    let top = quoted(&format!("{stem}(Clone)"));
    let is_listed = hierarchy.with_ancestors(human.map(|(_, node)| node));
    let bones = hierarchy.order().iter().filter(|&&node| is_listed[node]).map(|&node| {
        let name = |node: NodeId| quoted(&asset.nodes[node].name);
        (name(node), hierarchy.parent(node).map_or(top.clone(), name), asset.nodes[node].rest)
    });
    text += if up == Axis::Y { "    skeleton:\n" } else { "    skeleton: []\n" };
    for (name, parent, rest) in
        std::iter::once((top.clone(), quoted(""), Default::default())).chain(bones).filter(|_| up == Axis::Y)
    {
        let [x, y, z] = rest.translation.as_vec3().to_array();
        let [qx, qy, qz, w] = rest.rotation.as_quat().to_array();
        let [x, qy, qz] = [x, qy, qz].map(|number| 0.0 - number);
        _ = write!(
            text,
            "    - name: {name}\n      parentName: {parent}\n      position: {{x: {x}, y: {y}, z: {z}}}\n      \
             rotation: {{x: {qx}, y: {qy}, z: {qz}, w: {w}}}\n      scale: {{x: 1, y: 1, z: 1}}\n"
        );
    }
    text += "    armTwist: 0.5\n    foreArmTwist: 0.5\n    upperLegTwist: 0.5\n    legTwist: 0.5\n    armStretch: 0.05\n    \
             legStretch: 0.05\n    feetSpacing: 0\n    globalScale: 1\n    hasTranslationDoF: 0\n    hasExtraRoot: 1\n    \
             skeletonHasParents: 1\n  animationType: 3\n  avatarSetup: 1\n";
    Ok(text)
}

/// The same for the same file of the same body, and otherwise different. This is FNV-1a.
fn guid(name: &str, asset: &Asset) -> u128 {
    const START: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    let offsets = asset.nodes.iter().flat_map(|node| node.rest.translation.as_vec3().to_array());
    name.bytes()
        .chain(offsets.flat_map(f32::to_le_bytes))
        .fold(START, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

/// A new `.meta` with the GUID of the one that it replaces, by which a Unity project refers to the model.
pub fn with_guid_of(new: &[u8], old: &[u8]) -> Option<Vec<u8>> {
    let (new, old) = (String::from_utf8_lossy(new), String::from_utf8_lossy(old));
    let guid = |text: &str| text.lines().find(|line| line.starts_with("guid: ")).map(String::from);
    Some(new.replacen(&guid(&new)?, &guid(&old)?, 1).into_bytes())
}
