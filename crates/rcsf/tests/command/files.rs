//! Which files the command may replace, and which it may read.

use crate::desk::{Desk, WALK, corners, each, png};

/// A desk with a whole triangle in `model/`, and copies of its side files outside that folder.
fn desk_with_model() -> Desk {
    let desk = Desk::new();
    desk.write_triangle("model/prop.gltf", "corners.bin", "skin.png");
    for folder in ["model", "private"] {
        desk.write(&format!("{folder}/corners.bin"), corners());
        desk.write(&format!("{folder}/skin.png"), png());
    }
    desk
}

fn embeds_the_texture(desk: &Desk, output: &str) -> bool {
    desk.read(output).windows(png().len()).any(|bytes| bytes == png())
}

/// Checks that neither side file is read from `folder`, which is a URI from `model/` to `private/`.
#[track_caller]
fn is_out_of_reach(desk: &Desk, folder: &str) {
    desk.write_triangle("model/prop.gltf", &format!("{folder}corners.bin"), "skin.png");
    desk.fails(1, "convert model/prop.gltf -o out.glb --force").says(&["model/prop.gltf", "corners.bin"]);

    desk.write_triangle("model/prop.gltf", "corners.bin", &format!("{folder}skin.png"));
    let report = desk.done("convert model/prop.gltf -o out.glb --force --json").json();
    assert_eq!(each(&report["findings"], "code"), ["texture-missing"], "{folder}");
    assert!(!embeds_the_texture(desk, "out.glb"), "{folder}");
}

#[test]
fn only_force_replaces_a_file() {
    let desk = Desk::new();
    for (line, output) in [
        ("inspect walk.bvh --save-map map.toml", "map.toml"),
        ("retarget walk.bvh --onto mannequin -o walking.glb", "walking.glb"),
        ("convert walk.bvh -o walk.glb", "walk.glb"),
        ("convert walk.bvh -o text.gltf", "text.bin"),
        ("preview walk.bvh --size 32 -o walk.png", "walk.png"),
    ] {
        desk.write(output, "mine");
        desk.refused(line, "would-overwrite", output).says(&["--force"]);
        desk.done(&format!("{line} --force"));
        assert_ne!(desk.read(output), b"mine", "{output}");
    }
    desk.holds_only(&[
        "map.toml",
        "text.bin",
        "text.gltf",
        "walk.bvh",
        "walk.glb",
        "walk.png",
        "walking.glb",
    ]);
}

#[test]
fn force_never_replaces_an_input() {
    let desk = Desk::new();
    desk.done("convert mannequin -o body.glb");
    desk.done("convert walk.bvh -o takes/walk.glb");
    for (line, output) in [
        ("convert body.glb -o", "body.glb"),
        ("convert body.glb -o", "takes/../body.glb"),
        ("retarget walk.bvh --onto body.glb -o", "body.glb"),
        ("retarget takes --onto body.glb -o", "takes/walk.glb"),
        ("inspect walk.bvh --save-map", "walk.bvh"),
    ] {
        desk.refused(&format!("{line} {output} --force"), "would-overwrite", output).says(&["input"]);
    }
}

#[test]
fn force_never_replaces_an_input_by_way_of_a_new_folder() {
    let desk = Desk::new();
    desk.fails(1, "inspect walk.bvh --save-map new/../walk.bvh --force");
}

#[test]
fn force_never_replaces_the_joint_map_that_is_read() {
    let desk = Desk::new();
    desk.write("map.toml", "# The toes are broken.\n[joints]\nLeftToes = ''\n");
    desk.refused(
        "inspect walk.bvh --map map.toml --save-map map.toml --force",
        "would-overwrite",
        "map.toml",
    );
}

#[test]
fn force_never_replaces_a_side_file_of_an_input() {
    let desk = desk_with_model();
    let buffer = desk.fails(1, "convert model/prop.gltf -o model/corners.gltf --force");
    buffer.says(&["corners.bin", "input"]);
    let texture = desk.fails(1, "preview model/prop.gltf --size 32 -o model/skin.png --force");
    texture.says(&["skin.png", "input"]);
}

#[test]
fn a_folder_is_no_output_and_a_file_is_no_folder() {
    let desk = Desk::new();
    desk.write("taken.glb/walk.bvh", WALK);
    desk.refused("convert walk.bvh -o taken.glb --force", "would-overwrite", "taken.glb").says(&["folder"]);
    desk.refused("convert walk.bvh -o walk.bvh/out.glb --force", "io", "walk.bvh");
}

#[test]
fn side_files_are_read_from_the_input_s_folder_and_below_in_any_case() {
    let desk = desk_with_model();
    desk.write("model/Maps/Old Skin.PNG", png());
    for image in ["skin.png", "./skin.png", "maps/old%20skin.png", "Maps\\Old Skin.PNG"] {
        desk.write_triangle("model/prop.gltf", "corners.bin", image);
        assert_eq!(desk.done("convert model/prop.gltf -o out.glb --force").stderr, "", "{image}");
        assert!(embeds_the_texture(&desk, "out.glb"), "{image}");
    }
}

#[test]
fn side_files_above_the_input_s_folder_are_not_read() {
    let desk = desk_with_model();
    desk.write("model/below/notes.txt", "");
    for folder in ["../private/", "..\\private\\", "%2E%2E/private/", "below/../../private/"] {
        is_out_of_reach(&desk, folder);
    }
}

#[test]
fn side_files_with_absolute_paths_are_not_read() {
    let desk = desk_with_model();
    for scheme in ["", "file://"] {
        is_out_of_reach(&desk, &format!("{scheme}{}/", desk.path("private").display()));
    }
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_link_out_of_the_input_s_folder_is_not_followed() {
        let desk = desk_with_model();
        symlink("../private", desk.path("model/linked")).unwrap();
        is_out_of_reach(&desk, "linked/");
        for name in ["corners.bin", "skin.png"] {
            symlink(format!("../private/{name}"), desk.path(&format!("model/linked-{name}"))).unwrap();
        }
        is_out_of_reach(&desk, "linked-");
    }

    #[test]
    fn an_input_is_not_replaced_under_another_name() {
        let desk = Desk::new();
        desk.done("convert mannequin -o body.glb");
        symlink("body.glb", desk.path("alias.glb")).unwrap();
        desk.refused("convert alias.glb -o body.glb --force", "would-overwrite", "body.glb");
        desk.refused("convert body.glb -o alias.glb --force", "would-overwrite", "alias.glb");
    }
}

#[test]
fn two_formats_give_images_of_one_name_the_same_files() {
    let desk = Desk::new();
    desk.write_triangle("in/a.gltf", "a.bin", "first.png");
    let mut document = desk.document("in/a.gltf");
    // The material meets the second image first.
    document["images"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({ "name": "skin", "uri": "second.png" }));
    document["textures"][0]["source"] = 1.into();
    desk.write("in/a.gltf", document.to_string());
    desk.write("in/a.bin", corners());
    desk.write("in/first.png", png());
    desk.write("in/second.png", [png(), vec![0]].concat());
    desk.done("convert in/a.gltf -o out/a.gltf");
    desk.done("convert in/a.gltf -o out/a.dae");
}

#[test]
fn textures_may_lie_in_a_folder_that_the_user_names() {
    let desk = Desk::new();
    desk.write(
        "models/prop.obj",
        "mtllib prop.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
    );
    desk.write("models/prop.mtl", "newmtl a\nmap_Kd ../Textures/skin.png\n");
    desk.write("Textures/skin.png", png());
    desk.done("convert models/prop.obj -o bare.glb").says(&["--textures"]);
    desk.done("convert models/prop.obj --textures Textures -o prop.glb");
    desk.done("convert models --textures Textures -o out/ --format glb");
    let embeds = ["bare.glb", "prop.glb", "out/prop.glb"].map(|output| embeds_the_texture(&desk, output));
    assert_eq!(embeds, [false, true, true]);
    desk.refused("convert models/prop.obj --textures Pictures -o no.glb", "io", "Pictures");
}
