//! What reaches the terminal.

use crate::desk::{Desk, Run, corners};

/// Sets the window's title, clears the screen by its one-character code, and returns to the line's start.
const CONTROLS: &str = "\u{1b}]0;title\u{7}\u{9b}2J\u{7f}\r";

#[track_caller]
fn assert_harmless(run: &Run) {
    for text in [&run.stdout, &run.stderr] {
        assert!(text.chars().all(|c| c == '\n' || !c.is_control()), "{text:?}");
    }
    assert!(run.stdout.contains("title") || run.stderr.contains("title"), "the name is shown: {run:?}");
}

/// A character whose clip and nodes all have control characters in their names.
fn desk_with_odd_names() -> Desk {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin -o odd.gltf");
    let mut document = desk.document("odd.gltf");
    for list in ["nodes", "animations"] {
        for item in document[list].as_array_mut().unwrap() {
            item["name"] = format!("{}{CONTROLS}", item["name"].as_str().unwrap()).into();
        }
    }
    desk.write("odd.gltf", document.to_string());
    desk
}

#[test]
fn help_and_version_go_to_standard_output() {
    let desk = Desk::new();
    assert_eq!(desk.done("--version").stdout, concat!("rcsf ", env!("CARGO_PKG_VERSION"), "\n"));
    let help = desk.done("--help").stdout;
    for command in ["inspect", "retarget", "convert", "preview"] {
        assert!(help.contains(command));
        assert!(desk.done(&format!("{command} --help")).stdout.contains(&format!("{command} [OPTIONS]")));
    }
}

#[test]
fn control_characters_in_the_names_of_nodes_and_clips_are_escaped() {
    let desk = desk_with_odd_names();
    assert_harmless(&desk.done("inspect odd.gltf"));
    assert_harmless(&desk.fails(1, "convert odd.gltf --clip run -o out.glb"));
}

#[test]
fn control_characters_are_escaped_in_json_too() {
    let run = desk_with_odd_names().done("inspect odd.gltf --json");
    assert_eq!(run.json()["clips"][0]["name"], format!("walk{CONTROLS}"));
    assert_harmless(&run);
}

#[test]
fn control_characters_in_findings_and_errors_are_escaped() {
    let desk = Desk::new();
    desk.write("corners.bin", corners());
    desk.write_triangle("prop.gltf", "corners.bin", CONTROLS);
    assert_harmless(&desk.done("convert prop.gltf -o out.glb"));
    desk.write_triangle("prop.gltf", CONTROLS, "skin.png");
    assert_harmless(&desk.fails(1, "inspect prop.gltf"));
}

#[test]
#[cfg(unix)]
fn control_characters_in_file_names_are_escaped() {
    let desk = Desk::new();
    desk.write(&format!("takes/{CONTROLS}.bvh"), crate::desk::WALK);
    assert_harmless(&desk.done(&format!("inspect takes/{CONTROLS}.bvh")));
    assert_harmless(&desk.done("retarget takes --onto mannequin -o out.glb"));
    assert_harmless(&desk.done(&format!("convert mannequin -o {CONTROLS}.glb")));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rcsf"));
    let output = command.args(["inspect", "mannequin"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
