//! `inspect`, and the corrections that a user makes after it.

use serde_json::{Value, json};

use crate::desk::{Desk, each};

fn nodes(found: &Value) -> Vec<(&String, &Value)> {
    found["joints"].as_object().unwrap().iter().map(|(joint, found)| (joint, &found["node"])).collect()
}

#[test]
fn it_lists_the_contents_and_the_joints_and_writes_nothing() {
    let desk = Desk::new();
    let text = desk.done("inspect walk.bvh").stdout;
    let lines: Vec<String> =
        text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    for start in ["file walk.bvh", "unit 0.01 m (inferred)", "clip walk: ", "humanoid yes", "Hips Hips "] {
        assert!(lines.iter().any(|line| line.starts_with(start)), "{start:?} is not in {text}");
    }
    desk.holds_only(&["walk.bvh"]);
}

#[test]
fn each_joint_of_the_mannequin_has_its_own_name() {
    let found = Desk::new().inspect("mannequin");
    assert!(nodes(&found).len() > 50);
    for (joint, node) in nodes(&found) {
        assert_eq!(node, joint.as_str());
    }
}

#[test]
fn a_saved_map_gives_the_same_joints_and_the_same_result() {
    let desk = Desk::new();
    let automatic = desk.inspect("walk.bvh --save-map map.toml");
    let mapped = desk.inspect("walk.bvh --map map.toml");
    assert_eq!(nodes(&mapped), nodes(&automatic));
    assert_eq!(mapped["joints"]["Head"]["evidence"][0], "map");

    desk.done("retarget walk.bvh --onto mannequin -o automatic.glb");
    desk.done("retarget walk.bvh --onto mannequin --map map.toml -o mapped.glb");
    assert!(desk.read("automatic.glb") == desk.read("mapped.glb"));
}

#[test]
fn a_map_corrects_one_joint_and_leaves_the_rest_automatic() {
    let desk = Desk::new();
    desk.write("map.toml", "[joints]\nLeftToes = ''\n");
    let (automatic, mapped) = (desk.inspect("walk.bvh"), desk.inspect("walk.bvh --map map.toml"));
    let mut expected = nodes(&automatic);
    expected.retain(|(joint, _)| !joint.starts_with("LeftToes"));
    assert_eq!(automatic["joints"]["LeftToes"]["node"], "LeftToe");
    assert_eq!(nodes(&mapped), expected);
}

#[test]
fn onto_map_corrects_the_character() {
    let desk = Desk::new();
    desk.done("convert mannequin -o body.glb");
    desk.write("map.toml", "[joints]\nLeftToes = ''\n");
    let toes = &desk.inspect("body.glb")["joints"]["LeftToes"]["index"];
    let drives_toes = |option: &str| {
        desk.done(&format!("retarget walk.bvh --onto body.glb -o out.glb --force {option}"));
        let channels = desk.document("out.glb")["animations"][0]["channels"].take();
        channels.as_array().unwrap().iter().any(|channel| channel["target"]["node"] == *toes)
    };
    assert!(drives_toes(""));
    assert!(!drives_toes("--onto-map map.toml"));
}

#[test]
fn a_map_is_not_ignored_for_the_mannequin() {
    let desk = Desk::new();
    desk.write("map.toml", "[joints]\nHead = 'Skull'\n");
    desk.fails(1, "retarget walk.bvh --onto mannequin --onto-map map.toml -o out.glb");
}

#[test]
fn a_faulty_map_is_refused_with_its_line() {
    let desk = Desk::new();
    for text in ["[joints]\nHead = Head\n", "[joints]\nNoggin = 'Head'\n", "\n[bones]\n"] {
        desk.write("map.toml", text);
        desk.refused("inspect walk.bvh --map map.toml", "invalid-option", "map.toml").says(&["line 2"]);
    }
    desk.refused("inspect walk.bvh --map absent.toml", "io", "absent.toml");
    desk.write("map.toml", "[joints]\nHead = 'Skull'\n");
    desk.refused("inspect walk.bvh --map map.toml", "invalid-option", "walk.bvh").says(&["Skull"]);
}

#[test]
fn unit_and_up_replace_the_guesses() {
    let desk = Desk::new();
    let (guessed, told) = (desk.inspect("walk.bvh"), desk.inspect("walk.bvh --unit mm --up y"));
    assert_eq!(each(&guessed["findings"], "code"), ["unit", "up-axis"]);
    assert_eq!(told["findings"], json!([]));
    assert_eq!(
        told["space"],
        json!({ "unit_m": 0.001, "unit_declared": true, "up": "+Y", "up_declared": true })
    );
    let leg = |found: &Value| found["pose"]["leg_length_m"].as_f64().unwrap();
    assert!((leg(&guessed) / leg(&told) - 10.0).abs() < 0.01);
    assert_eq!(desk.inspect("walk.bvh --up -z")["space"]["up"], "-Z");
}
