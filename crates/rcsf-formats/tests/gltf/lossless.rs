//! glTF to glTF loses nothing.

use glam::Vec3;
use rcsf_formats::Format;
use rcsf_scene::{
    Axis, Budget, ErrorKind, Expression, ExpressionShape, MeshId, NodeId, Report, SourceSpace, Target,
};
use serde_json::{Value, json};

use crate::fixture::{CORNERS, F32, Gltf, U8, character, round_trip, write};

/// Puts each accessor's JSON and data in place of its number, and each image's bytes in place of its view.
fn resolved(file: &Gltf) -> Value {
    fn resolve(value: &mut Value, key: &str, file: &Gltf) {
        let attribute = !key.is_empty() && key == key.to_uppercase();
        match value {
            Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| resolve(value, key, file)),
            Value::Array(items) => items.iter_mut().for_each(|item| resolve(item, "", file)),
            _ if key == "bufferView" => {
                let view = &file.json["bufferViews"][value.as_u64().unwrap() as usize];
                *value = json!([file.view_bytes(value), view["extras"], view["unheardOf"]]);
            }
            _ if attribute || ["indices", "input", "output", "inverseBindMatrices"].contains(&key) => {
                *value = file.at(value).clone();
                value.as_object_mut().unwrap().retain(|key, _| key != "min" && key != "max");
                resolve(value, "", file);
            }
            _ => {}
        }
    }
    let mut json = file.json.clone();
    json.as_object_mut().unwrap().retain(|key, _| key != "accessors" && key != "bufferViews");
    json["buffers"][0]["byteLength"].take();
    json["asset"]["generator"].take();
    resolve(&mut json, "", file);
    json
}

/// The character with extras and an unknown key on every item, and an unknown extension wherever one can stay.
fn annotated() -> Gltf {
    let mut file = character();
    let listed =
        ["scenes", "nodes", "meshes", "skins", "materials", "textures", "samplers", "images", "animations"];
    let nested = [
        "",
        "/asset",
        "/meshes/0/primitives/0",
        "/materials/0/pbrMetallicRoughness",
        "/materials/0/pbrMetallicRoughness/baseColorTexture",
        "/materials/0/normalTexture",
        "/animations/0/channels/0",
        "/animations/0/channels/0/target",
        "/animations/0/samplers/0",
    ];
    let mut places: Vec<String> =
        listed.iter().map(|list| format!("/{list}/0")).chain(nested.map(String::from)).collect();
    // The last sampler's times equal the first's, so the two become one accessor.
    file.json["animations"][0]["samplers"][2]["input"] =
        file.json["animations"][0]["samplers"][0]["input"].clone();
    for list in ["accessors", "bufferViews", "buffers"] {
        places.extend((0..file.json[list].as_array().unwrap().len()).map(|index| format!("/{list}/{index}")));
    }
    for place in places {
        let item = file.json.pointer_mut(&place).unwrap();
        item["extras"]["place"] = json!([place, 0.1, null]);
        item["unheardOf"] = json!({ "text": "é" });
        if !place.starts_with("/buffer") {
            item["extensions"]["ACME_notes"] = json!({ "at": place });
        }
    }
    file.json["asset"]["copyright"] = json!("© Someone");
    file.push("extensionsUsed", json!("ACME_notes"));
    file.push("extensionsRequired", json!("KHR_lights_punctual"));
    file
}

#[test]
fn every_item_comes_back_with_its_data_and_unread_json() {
    for file in [character(), annotated()] {
        let out = file.rewritten();
        assert_eq!(resolved(&out), resolved(&file));
        assert_eq!(out.json["asset"]["generator"], concat!("rcsf ", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn writing_again_through_either_format_gives_the_same_bytes() {
    let (asset, _) = character().read();
    for name in ["a.glb", "a.gltf"] {
        assert_eq!(write(&round_trip(&asset, name), "b.glb"), write(&asset, "b.glb"));
    }
}

#[test]
fn instancing_keeps_its_accessors_and_orphans_go() {
    let mut file = Gltf::triangle();
    for _ in 0..4 {
        file.accessor(&[Vec3::ONE; 100], F32, "VEC3");
    }
    assert_eq!(file.rewritten().json["accessors"].as_array().unwrap().len(), 1);

    let places = json!(file.accessor(&[Vec3::X, Vec3::Z], F32, "VEC3"));
    file.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let out = file.rewritten();
    assert_eq!(out.json["nodes"], file.json["nodes"]);
    assert_eq!(out.values::<Vec3>(&places), [Vec3::X, Vec3::Z]);
    assert_eq!(out.binary.len(), 5 * size_of::<Vec3>());
}

#[test]
fn an_unknown_extension_finds_its_data_under_the_same_numbers() {
    let mut file = character();
    let (orphan, blob) = (json!(file.accessor(&[7u8, 8, 9], U8, "SCALAR")), json!(file.view(b"sound")));
    let shared = file.json["animations"][0]["samplers"][1]["input"].clone();
    file.json["extensions"]["ACME_sound"] =
        json!({ "beats": format!("/accessors/{orphan}"), "clip": blob, "cues": shared });
    let once = file.rewritten();
    for out in [&once, &once.rewritten()] {
        assert_eq!(out.values::<u8>(&orphan), [7, 8, 9]);
        assert_eq!(out.values::<f32>(&shared), [0.0, 0.5]);
        assert_eq!(out.view_bytes(&blob), b"sound");
        assert_eq!(out.read().0.meshes[0].primitives[0].vertices.positions, CORNERS);
    }
}

#[test]
fn animation_pointers_keep_their_target_and_type() {
    let mut file = character();
    let pointer =
        |to: &str| json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": to } } });
    file.animate(pointer("/materials/0/emissiveFactor"), &[0.0, 1.0], &[Vec3::ZERO, Vec3::X], "VEC3")["interpolation"] =
        json!("LINEAR");
    let flags = file.accessor(&[1u8, 0], U8, "SCALAR");
    let sampler = file.animate(
        pointer("/nodes/0/extensions/KHR_node_visibility/visible"),
        &[0.0, 1.0],
        &[0.0f32; 2],
        "SCALAR",
    );
    (sampler["output"], sampler["interpolation"]) = (flags.into(), json!("STEP"));
    file.push("extensionsUsed", json!("KHR_animation_pointer"));
    assert!(
        matches!(&file.read().0.clips[0].tracks[3].target, Target::Other { element, .. } if element == "VEC3")
    );
    assert_eq!(resolved(&file.rewritten()), resolved(&file));
}

#[test]
fn morph_names_are_found_where_each_exporter_puts_them() {
    let mut file = character();
    assert_eq!(file.read().0.meshes[0].morph_names, ["smile"]);
    file.primitive()["extras"] = file.json["meshes"][0]["extras"].take();
    assert_eq!(file.read().0.meshes[0].morph_names, ["smile"]);
    assert_eq!(file.rewritten().primitive()["extras"], json!({ "targetNames": ["smile"] }));
    file.primitive()["extras"].take();
    file.primitive()["targets"][0]["extras"] = json!({ "name": "grin" });
    assert_eq!(file.read().0.meshes[0].morph_names, ["grin"]);
}

#[test]
fn a_vrm_declares_its_bones_and_facing_and_is_not_turned() {
    let old =
        json!([{ "bone": "hips", "node": 1 }, { "bone": "jaw", "node": -1 }, { "bone": "spine", "node": 2 }]);
    let new = json!({ "hips": { "node": 1 }, "spine": { "node": 2 } });
    for (extension, bones, standard, forward) in
        [("VRM", old, "vrm0", Axis::NegZ), ("VRMC_vrm", new, "vrm", Axis::Z)]
    {
        let mut file = character();
        file.json["extensions"][extension] =
            json!({ "humanoid": { "humanBones": bones }, "meta": { "name": "A" } });
        file.push("extensionsUsed", json!(extension));
        let (asset, report) = file.read();
        assert_eq!(asset.space, SourceSpace { forward: Some(forward), ..SourceSpace::METRES_Y_UP });
        let map = asset.declared_map.as_ref().unwrap();
        assert_eq!(map.standard, standard);
        assert_eq!(map.joints, [("hips".to_owned(), NodeId(1)), ("spine".to_owned(), NodeId(2))]);
        assert_eq!((report.findings(), &asset.carried), (&[][..], &Default::default()));
        assert_eq!(resolved(&Gltf::open(&write(&asset, "a.vrm")[0].bytes)), resolved(&file));
    }
}

#[test]
fn a_vrm_s_expressions_are_read_and_binds_that_lead_nowhere_are_passed_over() {
    let mut file = Gltf::triangle();
    let positions = file.primitive()["attributes"]["POSITION"].clone();
    file.primitive()["targets"] = json!([{ "POSITION": positions }, { "POSITION": positions }]);
    let binds = |owner: &str, half: f64| {
        Vec::from(
            [(0, 1), (0, 2), (9, 0), (-1, -1)]
                .map(|(on, index)| json!({ owner: on, "index": index, "weight": half })),
        )
    };
    let old = json!({ "blendShapeMaster": { "blendShapeGroups": [
        { "name": "Shut", "presetName": "blink", "binds": binds("mesh", 50.0) },
        { "name": "Smug", "presetName": "unknown" },
    ] } });
    let new = json!({ "expressions": {
        "preset": { "blink": { "morphTargetBinds": binds("node", 0.5) } },
        "custom": { "Smug": {} },
    } });
    for (extension, json) in [("VRM", old), ("VRMC_vrm", new)] {
        file.json["extensions"] = json!({ extension: json });
        let (asset, _) = file.read();
        let shapes = vec![ExpressionShape { mesh: MeshId(0), morph: 1, weight: 0.5 }];
        let smug = Expression { name: "Smug".into(), ..Expression::default() };
        assert_eq!(
            asset.expressions,
            [Expression { name: "blink".into(), shapes, ..Expression::default() }, smug]
        );
        assert_eq!(asset.extra["extensions"], file.json["extensions"]);
    }
}

#[test]
fn only_a_vrm_is_written_as_one() {
    let (asset, _) = character().read();
    assert_eq!((asset.space, &asset.declared_map), (SourceSpace::METRES_Y_UP, &None));
    let error = Format::write(&asset, "a.vrm", &Budget::default(), &mut Report::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.remedy().unwrap().contains(".glb"));
}
