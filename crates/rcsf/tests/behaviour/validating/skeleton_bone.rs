//! The requirements of `KHR_skeleton_bone`, on small glTF files.

use rcsf::{LoadOptions, NoSideFiles};
use serde_json::{Value, json};

use super::*;

const KHR: &str = "KHR_skeleton_bone";

/// The floats 0, 1, 0, 0.5, 0, 0, 0.75, 0, -1, 1.
const NUMBERS: &str =
    "data:application/octet-stream;base64,AAAAAAAAgD8AAAAAAAAAPwAAAAAAAAAAAABAPwAAAAAAAIC/AACAPw==";

fn sound() -> Value {
    let floats = |first: usize, count: usize, element: &str| json!({"bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": element});
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": [KHR],
        "nodes": [
            {"name": "Skeleton", "children": [1, 4]},
            {"name": "Upper", "translation": [0, 1, 0], "children": [2], "extensions": {KHR: {"length": 0.5}}},
            {"name": "Lower", "translation": [0, 0.5, 0], "children": [3], "extensions": {KHR: {"connected": true}}},
            {"name": "End"},
            {"name": "Body", "mesh": 0, "skin": 0},
        ],
        "skins": [{"skeleton": 0, "joints": [1, 2, 3]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            floats(0, 3, "VEC3"),
            floats(0, 1, "SCALAR"),
            floats(2, 1, "VEC3"),
            floats(5, 1, "VEC3"),
            floats(8, 1, "SCALAR"),
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "buffers": [{"byteLength": 40, "uri": NUMBERS}],
    })
}

// The accessors of `sound`.
const ZERO: usize = 1;
const ON_THE_TAIL: usize = 2;
const PAST_THE_TAIL: usize = 3;
const MINUS_ONE: usize = 4;

fn loaded(change: impl FnOnce(&mut Value)) -> Asset {
    let mut file = sound();
    change(&mut file);
    let (options, budget) = (LoadOptions::default(), Budget::default());
    rcsf::load_bytes("arm.gltf", file.to_string().as_bytes(), &NoSideFiles, &options, &budget).unwrap()
}

#[track_caller]
fn only(change: impl FnOnce(&mut Value), wanted: &[&str]) {
    finds_only(&validated(&loaded(change), Some(Profile::SkeletonBone)), wanted);
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

/// A clip of one key for each pointer, whose value is an accessor.
fn clip(channels: &[(&str, usize)]) -> Value {
    let samplers = channels.iter().map(|channel| json!({"input": ZERO, "output": channel.1}));
    let channels = channels.iter().enumerate().map(|(sampler, &(pointer, _))| {
        let target = match pointer {
            "translation" => json!({"node": 2, "path": "translation"}),
            _ => json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}),
        };
        json!({"sampler": sampler, "target": target})
    });
    json!([{"samplers": Value::from_iter(samplers), "channels": Value::from_iter(channels)}])
}

#[test]
fn sound_files_break_no_rule() {
    only(|_| {}, &[]);
    // The root may be a joint.
    only(|file| file["skins"][0]["joints"] = json!([0, 1, 2, 3]), &[]);
    // Under the root, `connected` means nothing.
    only(|file| file["nodes"][1]["extensions"][KHR]["connected"] = json!(true), &[]);
    // Bones need no skin.
    only(|file| (file["skins"], file["nodes"][4]) = (json!([]), json!({})), &[]);
}

#[test]
fn a_file_that_uses_it_is_held_to_it_beside_any_standard() {
    let found = validated(&loaded(|file| file["nodes"][3]["mesh"] = json!(0)), None);
    assert_eq!(found.profiles, ["rcsf", "khr-skeleton-bone"]);
    finds(&found, "error bone-holds-object End");
}

#[test]
fn it_is_listed_as_used_and_not_as_required() {
    only(|file| file["extensionsRequired"] = json!([KHR]), &["warning bone-extension-required -"]);
    only(|file| file["extensionsUsed"] = json!([]), &["error bone-extension-unlisted -"]);
    let plain = judged(&character(), "khr-skeleton-bone");
    finds_only(&plain, &["warning bone-extension-unused -", "error skin-without-skeleton Hips"]);
}

#[test]
fn its_properties_have_their_types() {
    only(|file| file["nodes"][2]["extensions"][KHR]["length"] = json!("1"), &["error bone-malformed Lower"]);
    only(|file| file["nodes"][2]["extensions"][KHR]["connected"] = json!(1), &["error bone-malformed Lower"]);
    only(|file| file["nodes"][3]["extensions"][KHR] = json!(true), &["error bone-malformed End"]);
}

#[test]
fn bones_lead_unbroken_to_their_root() {
    let gap = |file: &mut Value| {
        (file["nodes"][2]["extensions"], file["skins"][0]["joints"]) = (json!({}), json!([1, 3]))
    };
    only(gap, &["error bone-chain-broken End"]);
    let marked_below_a_gap = |file: &mut Value| {
        gap(file);
        (file["skins"][0]["joints"], file["nodes"][3]["extensions"][KHR]) = (json!([1]), json!({}));
    };
    only(marked_below_a_gap, &["error bone-chain-broken End"]);
    let outside = |file: &mut Value| {
        push(&mut file["nodes"], json!({"name": "Stray"}));
        push(&mut file["skins"][0]["joints"], json!(5));
    };
    only(outside, &["error bone-chain-broken Stray"]);
}

#[test]
fn a_bone_holds_nothing() {
    for (key, value, verdict) in [
        ("mesh", json!(0), "error bone-holds-object End"),
        ("camera", json!(0), "error bone-holds-object End"),
        ("extensions", json!({"KHR_lights_punctual": {"light": 0}}), "error bone-holds-object End"),
        ("extensions", json!({"KHR_audio_emitter": {"emitter": 0}}), "warning bone-holds-component End"),
    ] {
        only(|file| file["nodes"][3][key] = value, &[verdict]);
    }
}

#[test]
fn a_bone_has_one_skeleton_and_that_has_one_skin() {
    let with_skin = |skin: Value| move |file: &mut Value| push(&mut file["skins"], skin);
    only(with_skin(json!({"skeleton": 0, "joints": [1]})), &["warning several-skins Skeleton"]);
    only(with_skin(json!({"skeleton": 2, "joints": [3]})), &["error skins-disagree End"]);
    let nested = |file: &mut Value| {
        file["skins"] = json!([{"skeleton": 0, "joints": [1]}, {"skeleton": 1, "joints": [3]}]);
    };
    only(nested, &["error bone-in-two-skeletons Lower"]);
}

#[test]
fn a_skinned_mesh_is_a_child_of_its_skeleton() {
    only(|file| file["nodes"][0]["children"] = json!([1]), &["error mesh-outside-skeleton Body"]);
}

#[test]
fn a_length_is_never_negative() {
    only(
        |file| file["nodes"][2]["extensions"][KHR]["length"] = json!(-0.1),
        &["error bone-length-negative Lower"],
    );
    let keyed = clip(&[("/nodes/2/extensions/KHR_skeleton_bone/length", MINUS_ONE)]);
    only(|file| file["animations"] = keyed, &["error bone-length-negative Lower"]);
}

#[test]
fn a_connected_bone_is_on_its_parent_s_tail() {
    only(|file| file["nodes"][2]["translation"] = json!([0, 0.500_005, 0]), &[]);
    only(|file| file["nodes"][2]["translation"] = json!([0.0001, 0.5, 0]), &["error bone-off-tail Lower"]);
    only(|file| file["nodes"][1]["extensions"][KHR] = json!({}), &["warning bone-tail-unknown Lower"]);
}

#[test]
fn a_connected_bone_is_freed_before_it_is_moved() {
    let playing =
        |channels: &[(&str, usize)], wanted| only(|file| file["animations"] = clip(channels), wanted);
    let moved = &["warning connected-bone-moved Lower"][..];
    playing(&[("translation", ON_THE_TAIL)], &[][..]);
    playing(&[("translation", PAST_THE_TAIL)], moved);
    playing(&[("/nodes/2/translation", PAST_THE_TAIL)], moved);
    playing(
        &[("translation", PAST_THE_TAIL), ("/nodes/2/extensions/KHR_skeleton_bone/connected", ZERO)],
        &[],
    );
    playing(&[("/nodes/99/translation", PAST_THE_TAIL)], &[]);

    let step = json!({"declaration": 0, "configuration": {"pointer": {"value": ["/nodes/2/translation"]}}});
    for (op, wanted) in [("pointer/set", moved), ("pointer/get", &[])] {
        let graph = json!({"declarations": [{"op": op}], "nodes": [step]});
        only(|file| file["extensions"]["KHR_interactivity"] = json!({"graphs": [graph]}), wanted);
    }
}
