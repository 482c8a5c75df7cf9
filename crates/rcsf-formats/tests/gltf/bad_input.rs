//! Broken files give a clear error, or a sound Asset that can be written.

use glam::Vec3;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rcsf_formats::{Format, NoSideFiles};
use rcsf_scene::{Asset, Budget, ErrorKind, Limit, Report, Result};
use serde_json::{Value, json};

use crate::compression::{draco, meshopt};
use crate::fixture::{F32, Gltf, character, refusal, round_trip};

const MEGABYTE: u64 = 1 << 20;

fn read_within(bytes: &[u8], budget: &Budget) -> Result<Asset> {
    Format::Glb.read(bytes, &NoSideFiles, budget, &mut Report::default())
}

fn small_budget() -> Budget {
    Budget::default().with_limit(Limit::DecodedBytes, MEGABYTE)
}

fn assert_refused_or_writable(bytes: &[u8]) {
    if let Ok(asset) = read_within(bytes, &small_budget()) {
        let back = round_trip(&asset, "a.glb");
        assert_eq!((back.meshes.len(), back.clips.len()), (asset.meshes.len(), asset.clips.len()));
    }
}

fn samples() -> [Gltf; 4] {
    let mut unusual = character();
    let (places, values) = (unusual.view(&[1u8]), unusual.view(&[Vec3::ONE]));
    unusual.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": places, "componentType": 5121 }, "values": { "bufferView": values } });
    unusual.json["nodes"][3]["matrix"] = json!(glam::Mat4::from_rotation_x(1.0).to_cols_array());
    unusual.json["extensions"]["VRM"] =
        json!({ "humanoid": { "humanBones": [{ "bone": "hips", "node": 1 }] } });
    unusual.json["extensions"]["ACME_data"] = json!({ "bufferView": 1, "from": 0 });
    unusual.json["extensionsRequired"] = json!(["ACME_data"]);
    unusual.animate(
        json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": {} } }),
        &[0.0],
        &[Vec3::ONE],
        "VEC3",
    );
    [character(), unusual, draco(5), meshopt("KHR_meshopt_compression", 1, "TRIANGLES")]
}

/// The JSON pointer of every value inside `json`.
fn pointers(json: &Value, here: &str) -> Vec<String> {
    let inner: Vec<(String, &Value)> = match json {
        Value::Object(fields) => fields.iter().map(|(key, value)| (format!("{here}/{key}"), value)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| (format!("{here}/{at}"), item)).collect()
        }
        _ => Vec::new(),
    };
    inner
        .into_iter()
        .flat_map(|(pointer, value)| [pointers(value, &pointer), vec![pointer]].concat())
        .collect()
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let bytes = character().glb();
    for length in 0..bytes.len() {
        assert_eq!(refusal(&bytes[..length]).kind(), ErrorKind::Corrupt, "at {length}");
    }
}

#[test]
fn any_one_value_may_be_wrong() {
    let wrong = json!([null, 0, 2, 5121, u32::MAX, -1e300, "MAT3", [], {}]);
    for file in &samples()[1..] {
        for pointer in pointers(&file.json, "") {
            for value in wrong.as_array().unwrap() {
                let mut file = file.clone();
                *file.json.pointer_mut(&pointer).unwrap() = value.clone();
                assert_refused_or_writable(&file.glb());
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_may_be_wrong(sample in 0..4usize, only_data: bool, changes in prop::collection::vec(any::<(Index, u8)>(), 1..6)) {
        static SAMPLES: std::sync::LazyLock<[(Vec<u8>, usize); 4]> =
            std::sync::LazyLock::new(|| samples().map(|file| (file.glb(), file.binary.len())));
        let (mut bytes, data_length) = SAMPLES[sample].clone();
        let start = if only_data { bytes.len() - data_length } else { 0 };
        for (place, byte) in changes {
            *place.get_mut(&mut bytes[start..]) = byte;
        }
        assert_refused_or_writable(&bytes);
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases = [
        ("/accessors/0/count", json!(4), "mesh 0", "4 vertices"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0", "VEC3"),
        ("/bufferViews/0/byteLength", json!(8), "accessor 0", "past the end"),
        ("/bufferViews/0/byteOffset", json!(9999), "buffer view 0", "past the end"),
        ("/nodes/2/translation", json!([1, 2]), "node 2", "3 numbers"),
        ("/nodes/1/children", json!([1]), "node 1", "own ancestor"),
        ("/skins/0/joints", json!([1]), "node 0", "does not list"),
    ];
    for (pointer, value, place, cause) in cases {
        let mut file = character();
        *file.json.pointer_mut(pointer).unwrap() = value;
        let error = file.refusal();
        assert!(error.place() == Some(place) && error.cause().contains(cause), "{error}");
    }
    assert!(refusal(b"<html>Not found</html>").cause().contains("not glTF"));
}

#[test]
fn gltf_1_is_refused_as_such() {
    let mut binary = character().glb();
    binary[4] = 1;
    for bytes in [&binary[..], br#"{"asset": {"version": "1.0"}}"#, br#"{"nodes": {"root": {}}}"#] {
        let error = refusal(bytes);
        assert!(error.kind() == ErrorKind::Unsupported && error.cause().contains("glTF 1"), "{error}");
    }
}

#[test]
fn junk_after_the_magic_is_corrupt_and_no_other_version() {
    let mut zeroed = character().glb();
    zeroed[4] = 0;
    for bytes in [&b"glTF and then some junk"[..], &zeroed[..]] {
        let error = refusal(bytes);
        assert!(error.kind() == ErrorKind::Corrupt && error.cause().contains("header"), "{error}");
    }
}

#[test]
fn a_required_extension_is_refused_only_where_it_stores_data() {
    let mut file = Gltf::triangle();
    file.json["extensionsRequired"] = json!(["ACME_zip"]);
    file.primitive()["extensions"] = json!({ "ACME_zip": {} });
    assert_eq!(file.rewritten().json["extensionsRequired"], json!(["ACME_zip"]));

    let mut on_view = file.clone();
    on_view.json["bufferViews"][0]["extensions"] = json!({ "ACME_zip": {} });
    file.json["accessors"][0]["bufferView"].take();
    for error in [file.refusal(), on_view.refusal()] {
        assert!(error.kind() == ErrorKind::Unsupported && error.cause().contains("ACME_zip"), "{error}");
    }
}

#[test]
fn data_counts_each_time_that_it_is_decoded() {
    let mut zeros = Gltf::triangle();
    zeros.json["accessors"][0] = json!({ "componentType": F32, "count": MEGABYTE, "type": "VEC3" });

    let mut inflated = meshopt("EXT_meshopt_compression", 0, "TRIANGLES");
    inflated.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = json!(MEGABYTE);

    let mut repeated = Gltf::triangle();
    let times: Vec<f32> = (0..10_000).map(|key| key as f32).collect();
    repeated.animate(json!({ "node": 0, "path": "scale" }), &times, &vec![Vec3::ONE; times.len()], "VEC3");
    assert!(read_within(&repeated.glb(), &small_budget()).is_ok());
    repeated.json["animations"] = vec![repeated.json["animations"][0].clone(); 10].into();

    for file in [zeros, inflated, repeated] {
        assert_eq!(read_within(&file.glb(), &small_budget()).unwrap_err().kind(), ErrorKind::OverBudget);
    }
}

#[test]
fn reading_and_writing_can_be_cancelled() {
    let (file, budget) = (character(), Budget::default());
    budget.canceller().cancel();
    assert_eq!(read_within(&file.glb(), &budget).unwrap_err().kind(), ErrorKind::Cancelled);
    let error = Format::write(&file.read().0, "a.glb", &budget, &mut Report::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}
