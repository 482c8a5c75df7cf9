//! The `validate` command.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::desk::{Desk, PENDULUM, each};

/// The mannequin as `body.gltf`, with one node renamed.
fn with_renamed(old: &str, new: &str) -> Desk {
    let desk = Desk::new();
    desk.done("convert mannequin -o body.gltf");
    let mut document = desk.document("body.gltf");
    let mut nodes = document["nodes"].as_array_mut().unwrap().iter_mut();
    nodes.find(|node| node["name"] == old).unwrap()["name"] = json!(new);
    desk.write("body.gltf", document.to_string());
    desk
}

#[test]
fn a_sound_file_gets_one_line_that_names_the_profile() {
    let run = Desk::new().done("validate mannequin");
    assert_eq!(run.stdout, "mannequin: valid as rcsf, with 0 errors and 0 warnings\n");
}

#[test]
fn warnings_alone_leave_the_status_at_zero() {
    let found = with_renamed("Neck", "Nape").done("validate body.gltf --json").json();
    assert_eq!((&found["valid"], each(&found["findings"], "kind")), (&json!(true), vec!["warning"]));
}

#[test]
fn an_error_gives_status_one_and_its_code_joint_and_remedy() {
    let desk = with_renamed("Chest1", "Chest2");
    let found = desk.fails(1, "validate body.gltf --json").json();
    assert_eq!(
        (&found["valid"], &found["profiles"], &found["input_findings"]),
        (&json!(false), &json!(["rcsf"]), &json!([]))
    );
    let [code, joint, file, message, remedy] =
        ["code", "joint", "file", "message", "remedy"].map(|key| each(&found["findings"], key).concat());
    assert_eq!([code, joint, file], ["number-gap", "Chest2", "body.gltf"]);
    let verdict = "body.gltf: not valid as rcsf, with 1 error and 0 warnings";
    let text = desk.fails(1, "validate body.gltf").stdout;
    assert_eq!(text, format!("error: Chest2: {message}. {remedy}. [number-gap]\n{verdict}\n"));
}

#[test]
fn a_profile_is_a_name_or_a_table() {
    let desk = Desk::new();
    desk.write(
        "tail.toml",
        "[joints]\nHips = { role = 'Hips' }\nTail = { parent = 'Hips', required = true }",
    );
    for (profile, code) in [("ue5", "names-foreign"), ("tail.toml", "joint-missing")] {
        let found = desk.fails(1, &format!("validate mannequin --as {profile} --json")).json();
        assert_eq!(found["findings"][0]["code"], code);
    }
    desk.fails(1, "validate mannequin --as ue9").says(&["no standard is named \"ue9\"", "khr-skeleton-bone"]);
}

#[test]
fn a_character_is_valid_as_its_own_skeleton() {
    let desk = Desk::new();
    desk.done("convert mannequin --to ue4 -o hero.glb");
    desk.done("validate hero.glb --as hero.glb");
    desk.fails(1, "validate mannequin --as hero.glb");
}

#[test]
fn a_file_with_no_body_is_invalid_and_one_that_is_absent_is_refused() {
    let desk = Desk::new();
    desk.write("pendulum.bvh", PENDULUM);
    assert_eq!(
        each(&desk.fails(1, "validate pendulum.bvh --json").json()["findings"], "code"),
        ["no-skeleton"]
    );
    desk.refused("validate absent.glb", "io", "absent.glb");
}

#[test]
fn a_joint_s_name_cannot_drive_the_terminal() {
    let text = with_renamed("Chest1", "\u{1b}[2J").done("validate body.gltf").stdout;
    assert!(text.contains("\\u{1b}[2J") && !text.contains('\u{1b}'), "{text:?}");
}

#[test]
fn each_code_in_the_manual_has_a_test_that_breaks_its_rule() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/behaviour/validating");
    let files = fs::read_dir(folder).unwrap().map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    let tests: String = files.collect();
    let rows = include_str!("../../../../docs/validating.md").lines().filter_map(|line| {
        let cells: Vec<&str> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        cells
            .get(2)
            .filter(|kind| ["error", "warning"].contains(kind))
            .map(|kind| format!("\"{kind} {}", cells[1]))
    });
    let rows: Vec<String> = rows.collect();
    assert!(rows.contains(&"\"error number-gap".to_owned()), "the tables were found");
    assert_eq!(Vec::from_iter(rows.iter().filter(|&row| !tests.contains(row))), [""; 0]);
}

#[test]
fn a_file_is_held_to_the_standard_whose_names_it_has() {
    let desk = Desk::new();
    for standard in ["rcsf", "unity", "godot", "ue4", "ue5", "mixamo", "smplh", "bento", "homeworldz"] {
        desk.done(&format!("convert mannequin --to {standard} -o out.glb --force"));
        assert_eq!(desk.done("validate out.glb --json").json()["profiles"][0], standard);
        assert!(
            ["smplh", "homeworldz"].contains(&standard) || desk.inspect("out.glb")["family"] == standard,
            "{standard}"
        );
    }
}
