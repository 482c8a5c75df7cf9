//! VRM, whose joints are those of its humanoid table.

use rcsf::{LoadOptions, NoSideFiles};
use serde_json::{Value, json};

use super::*;

/// The model as a VRM, with a change to its extension's JSON.
fn edited(container: Container, change: impl FnOnce(&mut Value)) -> Validation {
    let bytes = character().stored_as(container).bytes();
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let mut document: Value = serde_json::from_slice(&bytes[20..end]).unwrap();
    change(&mut document["extensions"][if container == Container::Vrm0 { "VRM" } else { "VRMC_vrm" }]);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let sizes = [bytes.len() - end + 20 + text.len(), text.len()].map(|size| (size as u32).to_le_bytes());
    let bytes = [&bytes[..8], &sizes.concat(), b"JSON", &text, &bytes[end..]].concat();
    let asset =
        rcsf::load_bytes("toy.vrm", &bytes, &NoSideFiles, &LoadOptions::default(), &Budget::default());
    validated(&asset.unwrap(), None)
}

fn without_bone(name: &str) -> Validation {
    edited(Container::Vrm1, |vrm| _ = vrm["humanoid"]["humanBones"].as_object_mut().unwrap().remove(name))
}

#[test]
fn a_vrm_is_judged_as_its_version_whatever_its_names() {
    for (container, version) in [(Container::Vrm0, "vrm0"), (Container::Vrm1, "vrm")] {
        let found = validated(&character().anonymous().stored_as(container).load(), None);
        finds_only(&found, &[]);
        assert_eq!(found.profiles, [version]);
    }
}

#[test]
fn another_file_has_no_table() {
    finds_only(&judged(&character(), "vrm"), &["error vrm-table-missing -"]);
    finds(&judged(&character().stored_as(Container::Vrm0), "vrm"), "error facing hips");
}

#[test]
fn only_the_old_version_fixes_the_axes() {
    let stored = |container| turned(character().stored_as(container), "LeftHand", X, 5.0);
    finds_only(&judged(&stored(Container::Vrm1), "vrm"), &[]);
    finds_only(&judged(&stored(Container::Vrm0), "vrm0"), &["error bone-axes leftHand"]);
}

#[test]
fn required_bones_are_listed_and_so_are_those_that_others_need() {
    finds_only(&without_bone("leftFoot"), &["error joint-missing leftFoot"]);
    finds_only(&without_bone("leftRingProximal"), &["error joint-missing leftRingProximal"]);
    finds_only(&without_bone("neck"), &[]);
    let upper_chest_alone = edited(Container::Vrm1, |vrm| {
        let bones = vrm["humanoid"]["humanBones"].as_object_mut().unwrap();
        let chest = bones.remove("chest").unwrap();
        bones.insert("upperChest".into(), chest);
    });
    finds_only(&upper_chest_alone, &["error joint-missing chest"]);
    let neckless = Toy::new().without("Neck").build().stored_as(Container::Vrm0);
    finds_only(&judged(&neckless, "vrm0"), &["error joint-missing neck"]);
}

#[test]
fn the_table_lists_known_bones_once_each() {
    let adding = |bone: &'static str, label: &str| {
        let entry = json!({"bone": bone, "node": character().node(label).0});
        edited(Container::Vrm0, |vrm| vrm["humanoid"]["humanBones"].as_array_mut().unwrap().push(entry))
    };
    finds_only(&adding("tail", "Body"), &["error vrm-bone-unknown tail"]);
    finds_only(&adding("jaw", "Head"), &["error vrm-bone-repeated jaw"]);
    finds_only(&adding("head", "Body"), &["error vrm-bone-repeated head"]);
}

#[test]
fn version_one_has_its_meta() {
    for (pointer, value) in [
        ("/specVersion", json!("0.0")),
        ("/meta/name", json!("")),
        ("/meta/authors", json!([])),
        ("/meta/licenseUrl", json!("CC0")),
    ] {
        let found = edited(Container::Vrm1, |vrm| *vrm.pointer_mut(pointer).unwrap() = value);
        finds_only(&found, &["error vrm-meta -"]);
        assert!(found.findings[0].message.contains(pointer.rsplit('/').next().unwrap()));
    }
}

#[test]
fn a_standard_with_its_own_names_is_judged_by_the_table_too() {
    let rows = "Root = { required = true }\nPelvis = { parent = 'Root', role = 'Hips', required = true }";
    let standard =
        rcsf::Standard::parse(&format!("declares = 'vrm'\naxes = 'world'\n[joints]\n{rows}")).unwrap();
    let verdict = |toy: Toy| {
        validated(&toy.build().stored_as(Container::Vrm1).load(), Some(Profile::Standard(standard.clone())))
    };
    finds_only(&verdict(Toy::new().with_root()), &[]);
    finds_only(&verdict(Toy::new()), &["error joint-missing Root"]);
}
