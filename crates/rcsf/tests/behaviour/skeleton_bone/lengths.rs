//! Lengths, connections and end markers.

use rcsf::{Budget, Report};
use rcsf_rig::skeleton_bone::{Known, repair};
use rcsf_scene::{Interpolation, Target};
use serde_json::json;

use super::fixture::Scene;

/// An arm along +Y with a twist joint half way, and an end marker that its skin lists.
fn arm_with(marker_at: [f64; 3], weighted: usize) -> Scene {
    let nodes = [
        ("rig", "", [0.0; 3]),
        ("arm", "rig", [0.0, 1.0, 0.0]),
        ("twist", "arm", [0.0, 0.2, 0.0]),
        ("hand", "arm", [0.0, 0.4, 0.0]),
        ("hand_end", "hand", marker_at),
        ("body", "rig", [0.0; 3]),
    ];
    Scene::of(&nodes).with_mesh("body", &["arm", "twist", "hand", "hand_end"], weighted)
}

fn arm() -> Scene {
    arm_with([0.0, 0.1, 0.0], 3)
}

#[test]
fn lengths_come_from_markers_children_and_flesh() {
    let result = arm().turning("hand").repaired();
    let bones = ["arm", "twist", "hand"].map(|name| result.scene.bone(name));
    assert_eq!(bones, [(Some(400), false), (Some(200), false), (Some(100), true)]);
    assert!(result.scene.find("hand_end").is_none() && result.report.has("end-bones-removed"));
}

#[test]
fn a_bone_that_does_not_lie_along_y_has_no_length_and_is_not_turned() {
    let nodes = [("a", "", [0.0; 3]), ("b", "a", [0.4, 0.0, 0.0]), ("body", "", [0.0; 3])];
    let mut result = Scene::of(&nodes).with_mesh("body", &["a", "b"], 1).repaired();
    assert_eq!([result.written("a"), result.written("b")], [&json!({}); 2]);
    assert_eq!(result.scene.node("b").rest.translation.x, 0.4);
    assert!(result.report.has("bone-length-unknown"));
}

#[test]
fn a_child_a_little_off_the_axis_gives_a_length_but_is_not_connected() {
    let mut scene = arm();
    scene.node("hand").rest.translation.z = 0.001;
    let result = scene.repaired().scene;
    assert_eq!((result.bone("arm").0, result.bone("hand").1), (Some(400), false));
}

#[test]
fn what_the_file_states_is_kept_unless_the_skeleton_is_new() {
    let scene = arm().marked("arm", json!({ "length": 0.2 })).marked("hand", json!({ "connected": true }));
    let result = scene.repaired().scene;
    assert_eq!(
        (result.bone("arm").0, result.bone("twist").1, result.bone("hand").1),
        (Some(200), true, false)
    );
    assert!(!arm().marked("hand", json!({ "connected": false })).repaired().scene.bone("hand").1);

    let known = Known { is_converted: true, ..Known::default() };
    let anew = Scene(repair(result.0, &known, &Budget::default(), &mut Report::default()).unwrap());
    assert_eq!((anew.bone("arm").0, anew.bone("twist").1, anew.bone("hand").1), (Some(400), false, true));
}

#[test]
fn a_joint_that_a_clip_slides_is_not_connected() {
    let is_connected = |scene: Scene| scene.repaired().scene.bone("hand").1;
    let keyed = |values: &[f32]| arm().with_track("hand", Target::Translation, values);
    assert!(is_connected(keyed(&[0.0, 0.4, 0.0, 0.0, 0.4, 0.0])));
    assert!(!is_connected(keyed(&[0.0, 0.4, 0.0, 0.0, 0.401, 0.0])));

    let (flat, rest) = ([0.0; 3], [0.0, 0.4, 0.0]);
    let mut bowed = keyed([flat, rest, [1.0, 0.0, 0.0], flat, rest, flat].as_flattened());
    bowed.0.clips[0].tracks[0].interpolation = Interpolation::CubicSpline;
    assert!(!is_connected(bowed));

    let mut pointed = keyed(&[0.0, 0.4, 0.0, 0.0, 0.5, 0.0]);
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/nodes/3/translation" } });
    let json = json!({ "path": "pointer", "extensions": pointer }).as_object().unwrap().clone();
    pointed.0.clips[0].tracks[0].target = Target::Other { json, element: "VEC3".to_owned() };
    assert!(!is_connected(pointed));
}

#[test]
fn a_marker_that_says_more_than_a_length_stays() {
    let changed = |change: fn(&mut Scene)| {
        let mut scene = arm();
        change(&mut scene);
        scene
    };
    let cases = [
        ("weighted", arm_with([0.0, 0.1, 0.0], 4)),
        ("off the axis", arm_with([0.01, 0.1, 0.0], 3)),
        ("behind", arm_with([0.0, -0.1, 0.0], 3)),
        ("animated", arm().turning("hand_end")),
        ("with a mesh", arm().with_mesh("hand_end", &[], 0)),
        ("against a stated length", arm().marked("hand", json!({ "length": 0.3 }))),
        ("with extras", changed(|scene| _ = scene.node("hand_end").extra.insert("extras".into(), json!(1)))),
        ("with a child", changed(|scene| _ = scene.0.add_node(Default::default(), scene.find("hand_end")))),
        (
            "perhaps named",
            changed(|scene| _ = scene.0.extra.insert("extensions".into(), json!({ "ACME_a": {} }))),
        ),
    ];
    for (why, scene) in cases {
        assert!(scene.repaired().scene.find("hand_end").is_some(), "{why}");
    }
}

#[test]
fn lengths_become_markers_again() {
    let marked = arm().repaired().scene;
    let mut result = marked.converted(|options| {
        (options.bones.end_bones, options.bones.khr_skeleton_bone) = (true, Some(false))
    });
    assert!((result.scene.node("hand_end").rest.translation - glam::DVec3::Y * 0.1).length() < 1e-9);
    assert_eq!(result.scene.parent("hand_end"), "hand");
    assert!(result.scene.find("arm_end").is_none(), "the hand marks that tail");
    assert!(result.report.has("end-bones-added") && !result.lists_it_in("extensionsUsed"));
}

#[test]
fn markers_can_be_added_without_the_extension_and_are_not_added_twice() {
    let result = arm().converted(|options| options.bones.end_bones = true);
    let added =
        Vec::from_iter(result.scene.0.nodes[arm().0.nodes.len()..].iter().map(|node| node.name.as_str()));
    assert_eq!(added, ["twist_end"]);
    assert!(!result.lists_it_in("extensionsUsed"));
}
