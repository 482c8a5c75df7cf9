//! What is read, written and rearranged.

use rcsf::{Budget, ConvertOptions, LoadOptions, NoSideFiles};
use rcsf_scene::{Skin, Target};
use serde_json::json;

use super::fixture::{Converted, Scene};
use crate::kit;

const UP: [f64; 3] = [0.0, 0.5, 0.0];
const ASIDE: [f64; 3] = [1.0, 0.0, 0.3];

/// Two bones with no root, and their mesh beside them.
fn tube() -> Scene {
    Scene::of(&[("a", "", UP), ("b", "a", UP), ("body", "", ASIDE)]).with_mesh("body", &["a", "b"], 2)
}

fn repaired(asset: &rcsf::Asset) -> Converted {
    let mut options = ConvertOptions::default();
    options.bones.khr_skeleton_bone = Some(true);
    let result = Converted::of(&rcsf::convert(asset, &options, &Budget::default()).unwrap());
    result.assert_meets_the_rules();
    result
}

#[test]
fn a_plain_conversion_keeps_the_extension_as_it_is_faults_included() {
    let bones = [
        json!({}),
        json!({ "length": 0.25, "mass": 3, "extras": { "a": 1 } }),
        json!({ "length": -1.5, "connected": false }),
        json!({ "length": "long", "connected": 1 }),
        json!("no object"),
    ];
    for bone in bones {
        let result = tube().marked("b", bone.clone()).converted(|_| {});
        assert_eq!(result.written("b"), &bone);
        assert!(result.lists_it_in("extensionsUsed") && result.written("a").is_null());
    }
    assert!(!tube().converted(|_| {}).lists_it_in("extensionsUsed"));
}

#[test]
fn faulty_values_are_replaced_and_unknown_ones_kept() {
    let mut scene = tube().marked("a", json!({ "length": -1, "connected": true, "mass": 3 }));
    scene.0.extra.insert("extensionsRequired".to_owned(), json!(["KHR_skeleton_bone"]));
    for fault in [json!({ "length": "long", "connected": 1 }), json!(7)] {
        let result = scene.clone().marked("b", fault).repaired();
        assert_eq!(result.written("a"), &json!({ "length": 0.5, "connected": false, "mass": 3 }));
        assert_eq!(result.scene.bone("b"), (Some(200), true));
    }
}

#[test]
fn it_can_be_stripped() {
    let marked = tube().repaired().scene;
    let result = marked.converted(|options| options.bones.khr_skeleton_bone = Some(false));
    assert!(!result.json.to_string().contains("KHR_skeleton_bone"));
    assert!(result.report.has("skeleton-bone-removed"));
}

#[test]
fn a_skeleton_with_no_root_gets_one_and_its_mesh_goes_under_it() {
    let result = tube().turning("a").repaired();
    assert_eq!([result.scene.parent("a"), result.scene.parent("body")], ["Skeleton"; 2]);
    assert!(result.report.has("skeleton-restructured"));
}

#[test]
fn a_second_repair_changes_nothing() {
    let once = tube().turning("b").repaired();
    let twice = once.scene.repaired();
    assert_eq!(once.json, twice.json);
    assert!(!twice.report.has("skeleton-restructured"));
}

#[test]
fn a_node_between_joints_becomes_a_bone_and_hands_on_what_it_shows() {
    let nodes =
        [("rig", "", ASIDE), ("a", "rig", UP), ("gap", "a", UP), ("b", "gap", UP), ("body", "rig", [0.0; 3])];
    let mut scene =
        Scene::of(&nodes).with_mesh("body", &["a", "b"], 2).with_mesh("gap", &[], 0).turning("gap");
    scene.node("b").extra.insert("camera".to_owned(), json!(0));
    let mut result = scene.repaired().scene;
    assert_eq!((result.bone("gap"), result.parent("gap_mesh")), ((Some(500), true), "gap"));
    assert_eq!(result.node("b_attachment").extra["camera"], 0);
    assert_eq!(result.0.skins[0].joints.len(), 2);
}

#[test]
fn skins_that_share_a_joint_share_a_root_and_others_do_not() {
    let nodes = [
        ("a", "", UP),
        ("b", "a", UP),
        ("other", "", ASIDE),
        ("whip", "b", ASIDE),
        ("lash", "whip", UP),
        ("m0", "", UP),
        ("m1", "", UP),
        ("m2", "", UP),
        ("m3", "", UP),
    ];
    let scene = Scene::of(&nodes).with_mesh("m0", &["a", "b"], 2).with_mesh("m1", &["b"], 1);
    let result =
        scene.with_mesh("m2", &["other"], 1).with_mesh("m3", &["lash"], 1).turning("b").repaired().scene;
    let roots = Vec::from_iter(result.0.skins.iter().map(|skin| skin.skeleton));
    assert!(roots[0] == roots[1] && roots[0] != roots[2]);
    assert_eq!(roots[3], result.find("whip"));
}

#[test]
fn a_skinned_mesh_above_its_joints_leaves_them_where_they_are() {
    let scene = Scene::of(&[("body", "", ASIDE), ("a", "body", UP)]).with_mesh("body", &["a"], 1);
    assert_eq!(scene.turning("body").repaired().scene.parent("body_mesh"), "body");
}

#[test]
fn the_placeholder_of_an_empty_skin_has_a_root_too() {
    let mut scene = tube().repaired().scene;
    scene.0.skins.push(Skin::default());
    scene.converted(|_| {}).assert_meets_the_rules();
}

#[test]
fn with_no_skin_the_bones_are_a_body_s_joints_or_what_clips_turn() {
    let body = repaired(&kit::Toy::new().meshless().build().load()).scene;
    assert!(body.bone("Spine").0.is_some() && body.0.skins.is_empty());

    let nodes = [("base", "", UP), ("arm", "base", UP), ("jib", "arm", UP), ("fan", "base", ASIDE)];
    let crane =
        Scene::of(&nodes).with_mesh("jib", &[], 0).turning("arm").turning("jib").turning("fan").repaired();
    assert_eq!(["arm", "jib"].map(|name| crane.scene.bone(name)), [(Some(500), false), (Some(200), true)]);
    assert!(crane.written("base").is_null() && crane.written("fan").is_null());

    let statue = Scene::of(&nodes).with_mesh("jib", &[], 0).repaired();
    assert!(statue.report.has("no-bones"));
}

#[test]
fn a_capture_s_end_sites_become_lengths_under_a_root_that_its_skin_names() {
    let text = "HIERARCHY ROOT Pivot { OFFSET 0 2 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 1 0 } }
        MOTION\nFrames: 1\nFrame Time: 0.5\n20 0 0\n";
    let mut options = LoadOptions::default();
    (options.unit, options.up) = (Some(1.0), Some(rcsf::Axis::Y));
    let capture = rcsf::load_bytes("a.bvh", text.as_bytes(), &NoSideFiles, &options, &Budget::default());
    let result = repaired(&capture.unwrap()).scene;
    assert_eq!((result.bone("Pivot").0, result.0.nodes.len(), result.0.skins.len()), (Some(1000), 2, 1));
}

#[test]
fn a_mesh_that_leaves_a_node_which_an_unknown_extension_may_name_is_reported() {
    let mut scene =
        tube().with_mesh("b", &[], 0).with_track("a", Target::Scale, &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    assert!(!scene.repaired().report.has("mesh-node-changed"));
    scene.0.extra.insert("extensions".to_owned(), json!({ "ACME_glow": { "node": 1 } }));
    assert!(scene.repaired().report.has("mesh-node-changed"));
}
