//! What is refused. `Desk::refused` also checks that the folder is left exactly as it was.

use crate::desk::{Desk, PENDULUM, WALK, corners, each, png};

/// Every place where a command takes a file.
fn uses_of(file: &str) -> [String; 6] {
    [
        format!("inspect {file} --save-map new/map.toml"),
        format!("convert {file} -o earlier.glb --force"),
        format!("convert {file} -o new/out.gltf"),
        format!("retarget walk.bvh {file} --onto mannequin -o earlier.glb --force"),
        format!("retarget walk.bvh --onto {file} -o earlier.glb --force"),
        format!("preview {file} -o out.png"),
    ]
}

#[track_caller]
fn refused_everywhere(desk: &Desk, file: &str, kind: &str, phrases: &[&str]) {
    desk.write("earlier.glb", "an earlier result");
    for line in uses_of(file) {
        desk.refused(&line, kind, file).says(phrases);
    }
}

#[test]
fn a_missing_file() {
    refused_everywhere(&Desk::new(), "absent.bvh", "io", &["no such file", "Check the path"]);
}

#[test]
fn an_unknown_format() {
    let desk = Desk::new();
    for name in ["scene.blend", "walk"] {
        desk.write(name, WALK);
        refused_everywhere(&desk, name, "unsupported", &["extension", ".glb", ".fbx", ".bvh"]);
    }
}

#[test]
fn an_empty_file() {
    let desk = Desk::new();
    for name in ["empty.bvh", "empty.fbx", "empty.glb", "empty.gltf", "empty.vrm"] {
        desk.write(name, "");
        refused_everywhere(&desk, name, "corrupt", &["the file is empty"]);
    }
}

#[test]
fn a_web_page_saved_under_the_name_of_a_download() {
    let desk = Desk::new();
    for name in ["page.bvh", "page.fbx", "page.glb", "page.gltf", "page.vrm"] {
        desk.write(name, "<!DOCTYPE html>\n<html><body>Not found</body></html>\n");
        refused_everywhere(&desk, name, "corrupt", &[]);
    }
}

#[test]
fn a_file_that_is_cut_short() {
    let desk = Desk::new();
    desk.done("convert mannequin -o whole.glb");
    let whole = desk.read("whole.glb");
    desk.write("cut.glb", &whole[..whole.len() / 2]);
    desk.write("cut.bvh", &WALK[..WALK.find("MOTION").unwrap() / 2]);
    refused_everywhere(&desk, "cut.glb", "corrupt", &[]);
    refused_everywhere(&desk, "cut.bvh", "corrupt", &["line "]);
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    let desk = Desk::new();
    desk.write("bad.bvh", PENDULUM.replace("-20 0 0", "-20 NaN 0"));
    refused_everywhere(&desk, "bad.bvh", "corrupt", &["bad.bvh: line 14: "]);
}

#[test]
fn a_capture_with_fewer_rows_than_it_declares_is_read_with_a_warning() {
    let desk = Desk::new();
    desk.write("short.bvh", WALK.trim_end().rsplit_once('\n').unwrap().0);
    desk.done("retarget short.bvh --onto mannequin -o out.glb")
        .says(&["warning: short.bvh", "[bvh-frame-count]"]);
    let frames = |file: &str| desk.inspect(file)["clips"][0]["frames"].as_u64().unwrap();
    assert_eq!(frames("out.glb"), frames("walk.bvh") - 1);
}

#[test]
fn only_retarget_needs_motion() {
    let desk = Desk::new();
    desk.done("convert mannequin -o still.glb");
    desk.refused("retarget still.glb --onto walk.bvh -o out.glb", "no-motion", "still.glb").says(&["--onto"]);
    assert_eq!(each(&desk.inspect("still.glb")["clips"], "name"), [""; 0]);
    desk.done("convert still.glb -o out.glb");
}

#[test]
fn only_retarget_needs_a_humanoid() {
    let desk = Desk::new();
    desk.write("pendulum.bvh", PENDULUM);
    desk.write_triangle("prop.gltf", "corners.bin", "skin.png");
    desk.write("corners.bin", corners());
    desk.write("skin.png", png());
    desk.refused("retarget pendulum.bvh --onto mannequin -o out.glb", "no-humanoid", "pendulum.bvh");
    for file in ["pendulum.bvh", "prop.gltf"] {
        desk.refused(&format!("retarget walk.bvh --onto {file} -o out.glb"), "no-humanoid", file);
        assert_eq!(desk.inspect(file)["humanoid"], false);
        desk.done(&format!("convert {file} -o {file}.glb"));
        desk.done(&format!("preview {file} --size 32 -o {file}.png"));
    }
}

#[test]
fn an_output_format_that_cannot_be_written() {
    let desk = Desk::new();
    desk.refused("convert walk.bvh -o out.blend", "unsupported", "out.blend").says(&[".glb"]);
    desk.refused("preview walk.bvh -o out.jpg", "unsupported", "out.jpg").says(&[".png", ".gif"]);
}

#[test]
fn a_folder_with_nothing_to_read_or_with_one_bad_file() {
    let desk = Desk::new();
    desk.write("takes/notes.txt", "to do");
    desk.refused("retarget takes --onto mannequin -o out.glb", "io", "takes");
    desk.refused("inspect takes", "io", "takes").says(&["folder"]);
    desk.write("takes/a.bvh", WALK);
    desk.write("takes/b.bvh", "");
    desk.fails(1, "retarget takes --onto mannequin -o out.glb").says(&["b.bvh", "empty"]);
}

#[test]
fn each_limit_refuses_and_says_how_to_raise_it() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin -o walking.glb");
    for name in ["input-bytes", "decoded-bytes", "nodes", "depth", "vertices", "keys"] {
        let line = format!("convert walking.glb -o {name}.glb --limit {name}");
        desk.refused(&format!("{line}=3"), "over-budget", "walking.glb")
            .says(&[&format!("--limit {name}=N")]);
        desk.done(&format!("{line}=100000000"));
    }
    desk.fails(1, "preview walk.bvh -o out.png --limit pixels=3").says(&["--limit pixels=N"]);
}

#[test]
fn a_limit_admits_exactly_its_number() {
    let desk = Desk::new();
    desk.done(&format!("inspect walk.bvh --limit input-bytes={}", WALK.len()));
    desk.fails(1, &format!("inspect walk.bvh --limit input-bytes={}", WALK.len() - 1));
}

#[test]
fn an_option_out_of_range() {
    let desk = Desk::new();
    for (line, remedy) in [
        ("retarget walk.bvh --onto mannequin -o out.glb --fps 0", "Give a rate"),
        ("retarget walk.bvh --onto mannequin -o out.glb --fps NaN", "Give a rate"),
        ("convert walk.bvh -o out.glb --unit 0", "Give its length"),
        ("preview walk.bvh -o out.png --size 1", "Give a size"),
        ("preview walk.bvh -o out.png --frames 0", "Ask for 1"),
        ("preview walk.bvh -o out.png --focus LeftEye", "rcsf inspect"),
    ] {
        desk.fails(1, line).says(&[remedy]);
    }
}

#[test]
fn wrong_usage_has_status_two() {
    let desk = Desk::new();
    for (line, named) in [
        ("", "Usage"),
        ("dance walk.bvh", "dance"),
        ("inspect", "FILE"),
        ("inspect walk.bvh --colour", "--colour"),
        ("inspect walk.bvh --unit furlong", "cm"),
        ("inspect walk.bvh --up w", "--up"),
        ("inspect walk.bvh --limit joy=3", "input-bytes"),
        ("inspect walk.bvh --limit nodes", "NAME=N"),
        ("retarget walk.bvh -o out.glb", "--onto"),
        ("convert walk.bvh --json", "--output"),
        ("preview walk.bvh -o out.png --rest --clip walk", "--clip"),
        ("preview walk.bvh -o out.png --focus Wing", "Wing"),
    ] {
        let run = desk.fails(2, line);
        run.says(&[named]);
        assert_eq!(run.stdout, "", "rcsf {line}");
    }
}
