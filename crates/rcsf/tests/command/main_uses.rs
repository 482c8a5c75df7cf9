//! `retarget`, `convert` and `preview` on good input.

use serde_json::{Value, json};

use crate::desk::{Desk, WALK, each};

fn only_clip(desk: &Desk, file: &str) -> Value {
    let found = desk.inspect(file);
    assert_eq!(found["clips"].as_array().unwrap().len(), 1, "{file}");
    found["clips"][0].clone()
}

fn picture(desk: &Desk, name: &str) -> image::RgbImage {
    image::load_from_memory(&desk.read(name)).unwrap().into_rgb8()
}

#[test]
fn retarget_writes_the_character_as_it_was_with_the_clip() {
    let desk = Desk::new();
    let run = desk.done("retarget walk.bvh --onto mannequin -o walking.glb");
    assert!(run.stdout.starts_with("walk: 3.40 s, loops, joints 0."), "{}", run.stdout);
    assert!(run.stdout.ends_with("\nwrote walking.glb\n"), "{}", run.stdout);
    run.says(&["assumed: walk.bvh: ", "centimetres", "[unit]"]);
    desk.holds_only(&["walk.bvh", "walking.glb"]);

    let (result, character) = (desk.inspect("walking.glb"), desk.inspect("mannequin"));
    for key in ["contents", "pose"] {
        assert_eq!(result[key], character[key], "{key}");
    }
    assert_eq!(only_clip(&desk, "walking.glb"), only_clip(&desk, "walk.bvh"));
    let generator = &desk.document("walking.glb")["asset"]["generator"];
    assert_eq!(generator, concat!("rcsf ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn retarget_turns_the_limbs_and_moves_the_hips() {
    let desk = Desk::new();
    for option in ["", "--exact"] {
        desk.done(&format!("retarget walk.bvh --onto mannequin -o out.gltf --force {option}"));
        let document = desk.document("out.gltf");
        let clip = &document["animations"][0];
        for wanted in [["Hips", "translation"], ["LeftUpperLeg", "rotation"], ["RightUpperArm", "rotation"]] {
            let at = |list: &Value, index: &Value| list[index.as_u64().unwrap() as usize].clone();
            let channel = clip["channels"].as_array().unwrap().iter().find(|channel| {
                at(&document["nodes"], &channel["target"]["node"])["name"] == wanted[0]
                    && channel["target"]["path"] == wanted[1]
            });
            let sampler = at(&clip["samplers"], &channel.unwrap()["sampler"]);
            let times = at(&document["accessors"], &sampler["input"]);
            assert_eq!(times["min"][0].as_f64(), Some(0.0), "{wanted:?}");
            assert!(times["count"].as_u64().unwrap() > 2, "{wanted:?}");
        }
    }
}

#[test]
fn retarget_appends_to_the_clips_that_a_character_has() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin -o once.glb");
    desk.done("retarget walk.bvh --onto once.glb -o twice.glb");
    assert_eq!(each(&desk.document("twice.glb")["animations"], "name"), ["walk", "walk 2"]);
}

#[test]
fn fps_resamples_a_clip() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin --fps 10 -o slow.glb");
    let seconds = only_clip(&desk, "walk.bvh")["seconds"].as_f64().unwrap();
    assert_eq!(only_clip(&desk, "slow.glb")["frames"], (seconds * 10.0).round() as u64 + 1);
}

#[test]
fn clip_picks_takes_by_name() {
    let desk = Desk::new();
    desk.write("stroll.bvh", WALK);
    desk.done("retarget walk.bvh stroll.bvh --onto mannequin -o both.glb");
    let clips = |line: &str| {
        json!(crate::desk::each(
            &desk.done(&format!("{line} -o out.glb --force --json")).json()["clips"],
            "name"
        ))
    };
    assert_eq!(clips("convert both.glb"), json!(["walk", "stroll"]));
    assert_eq!(clips("convert both.glb --clip Stroll"), json!(["stroll"]));
    assert_eq!(clips("retarget both.glb --onto mannequin --clip stroll"), json!(["both_stroll"]));
    desk.refused("convert both.glb --clip run -o run.glb", "no-motion", "both.glb")
        .says(&["\"run\"", "\"walk\", \"stroll\""]);
}

#[test]
fn convert_writes_a_capture_in_metres_under_its_own_names() {
    let desk = Desk::new();
    desk.done("convert walk.bvh -o walk.glb");
    let (before, after) = (desk.inspect("walk.bvh"), desk.inspect("walk.glb"));
    assert_eq!(
        after["space"],
        json!({ "unit_m": 1.0, "unit_declared": true, "up": "+Y", "up_declared": true })
    );
    assert_eq!(after["pose"], before["pose"]);
    assert_eq!(after["clips"], before["clips"]);

    let document = desk.document("walk.glb");
    let written = each(&document["nodes"], "name");
    for name in WALK.lines().filter_map(|line| line.trim().strip_prefix("JOINT ")) {
        assert!(written.contains(&name), "{name}");
    }
    let hips = &document["nodes"][written.iter().position(|&name| name == "Hips").unwrap()];
    assert!((0.8..1.0).contains(&hips["translation"][1].as_f64().unwrap()), "{hips}");
}

#[test]
fn a_gltf_gets_its_buffer_beside_it_in_a_new_folder() {
    let desk = Desk::new();
    desk.done("convert mannequin -o new/body.gltf");
    desk.holds_only(&["new", "new/body.bin", "new/body.gltf", "walk.bvh"]);
    assert_eq!(desk.inspect("new/body.gltf")["contents"], desk.inspect("mannequin")["contents"]);
}

#[test]
fn preview_draws_a_row_for_each_file_and_a_column_for_each_moment() {
    let desk = Desk::new();
    desk.done("preview walk.bvh mannequin --size 96 --frames 1 -o one.png");
    desk.done("preview walk.bvh mannequin --size 96 --frames 3 -o three.png");
    let (one, three) = (picture(&desk, "one.png"), picture(&desk, "three.png"));
    assert_eq!((one.height(), three.height()), (2 * 96, 2 * 96));
    assert!(three.width() > 2 * one.width());
    let is_orange = |pixel: &image::Rgb<u8>| pixel[0] > pixel[2].saturating_add(80);
    assert!(three.rows().take(96).flatten().any(is_orange), "the stick figure has a right side");
}

#[test]
fn each_option_of_preview_changes_the_picture() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin -o walking.glb");
    let options = ["", "--rest", "--times 0.5,1", "--yaw -90", "--pitch 60", "--joints", "--focus LeftHand"];
    let pictures = options.map(|option| {
        desk.done(&format!("preview walking.glb --size 64 -o out.png --force {option}"));
        picture(&desk, "out.png")
    });
    for (option, picture) in options.iter().zip(&pictures).skip(1) {
        assert!(*picture != pictures[0], "{option}");
    }
}

#[test]
fn preview_writes_a_gif() {
    let desk = Desk::new();
    desk.done("preview walk.bvh --size 64 --fps 5 -o walk.gif");
    let gif = desk.read("walk.gif");
    assert_eq!((&gif[..6], u16::from_le_bytes([gif[8], gif[9]])), (&b"GIF89a"[..], 64));
}

#[test]
fn a_folder_stands_for_the_readable_files_below_it_in_order() {
    let desk = Desk::new();
    for name in ["takes/b.bvh", "takes/a.BVH", "takes/more/c.bvh"] {
        desk.write(name, WALK);
    }
    desk.write("takes/notes.txt", "to do");
    desk.write("takes/._a.bvh", "what macOS leaves on a foreign disk");
    desk.done("retarget takes walk.bvh --onto mannequin -o all.glb");
    assert_eq!(each(&desk.document("all.glb")["animations"], "name"), ["a", "b", "c", "walk"]);
    desk.done("preview takes --size 32 --frames 1 -o all.png");
    assert_eq!(picture(&desk, "all.png").height(), 3 * 32);
}

#[test]
fn a_second_run_gives_the_same_bytes() {
    let run_all = || {
        let desk = Desk::new();
        let lines = [
            "inspect walk.bvh --save-map map.toml --json",
            "retarget walk.bvh --onto mannequin -o walking.glb",
            "retarget walking.glb --onto walk.bvh -o back.gltf --json",
            "convert walking.glb -o again.gltf",
            "preview walk.bvh walking.glb --size 48 -o sheet.png",
            "preview walking.glb --size 48 --fps 4 -o moving.gif",
        ];
        (lines.map(|line| desk.done(line)).map(|run| (run.stdout, run.stderr)), desk.contents())
    };
    let (first, second) = (run_all(), run_all());
    assert_eq!(first.0, second.0);
    assert!(first.1 == second.1, "the files differ");
}
