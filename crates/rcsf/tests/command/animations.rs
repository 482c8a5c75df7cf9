//! Clips on their way to Second Life, and back.

use serde_json::Value;

use crate::desk::{Desk, WALK};

/// The sample walk with its rows of numbers changed. Each starts with the root's position, in centimetres.
fn walk_with(frame_time: f64, change: impl FnOnce(Vec<Vec<f64>>) -> Vec<Vec<f64>>) -> String {
    let (skeleton, motion) = WALK.split_once("MOTION").unwrap();
    let row = |line: &str| line.split_whitespace().map(|word| word.parse().unwrap()).collect();
    let rows = change(motion.trim().lines().skip(2).map(row).collect());
    let line = |row: &Vec<f64>| row.iter().map(|value| format!("{value} ")).collect::<String>() + "\n";
    let lines: String = rows.iter().map(line).collect();
    format!("{skeleton}MOTION\nFrames: {}\nFrame Time: {frame_time}\n{lines}", rows.len())
}

fn seconds(desk: &Desk, name: &str) -> f64 {
    desk.inspect(name)["clips"][0]["seconds"].as_f64().unwrap()
}

fn settings(desk: &Desk, name: &str) -> Value {
    desk.done(&format!("convert {name} -o settings.gltf --force"));
    desk.document("settings.gltf")["animations"][0]["extras"]["secondLife"].clone()
}

fn has_keys(desk: &Desk, name: &str, joint: &str) -> bool {
    desk.read(name).windows(joint.len()).any(|bytes| bytes == joint.as_bytes())
}

#[test]
fn an_anim_implies_bento_and_plays_on_other_characters() {
    let desk = Desk::new();
    desk.done("convert walk.bvh -o walk.anim").says(&["[anim-travel-scaled]", "plays once at priority 3"]);
    assert_eq!(desk.inspect("walk.anim")["joints"]["LeftUpperArm"]["node"], "mShoulderLeft");
    let back = desk.done("retarget walk.anim --onto mannequin -o back.glb --json").json();
    assert_eq!(back["clips"][0]["name"], "walk");
    assert!((seconds(&desk, "back.glb") - seconds(&desk, "walk.bvh")).abs() < 1e-3);
    desk.refused("convert mannequin -o still.anim", "no-motion", "still.anim");
}

#[test]
fn a_retarget_leaves_the_face_and_the_extra_spine_to_other_animations() {
    let desk = Desk::new();
    for onto in ["bento", "homeworldz"] {
        desk.done(&format!("retarget walk.bvh --onto {onto} -o walk.anim --force"))
            .says(&["[anim-travel-scaled]"]);
        let keyed = ["mTorso", "mKneeLeft", "mSpine", "mFace", "mEye"]
            .map(|joint| has_keys(&desk, "walk.anim", joint));
        assert_eq!(keyed, [true, true, false, false, false], "{onto}");
    }
}

#[test]
fn settings_outlast_a_glb_and_a_range_and_a_flag_replaces_only_its_own() {
    let desk = Desk::new();
    desk.done("convert walk.bvh --priority 5 --loop=1..2.5 --ease-in 0.5 --hand-pose point-right -o a.anim");
    desk.done("convert a.anim -o a.glb");
    let run = desk.done("convert a.glb --range 0.5.. --ease-out 1 -o b.anim --json");
    assert!(run.json()["conversion"].is_null());
    let found = settings(&desk, "b.anim");
    assert_eq!(
        (&found["priority"], &found["looped"], &found["handPose"]),
        (&5.into(), &true.into(), &8.into())
    );
    assert_eq!([&found["loopPoints"], &found["ease"]], [&Value::from([0.5, 2.0]), &Value::from([0.5, 1.0])]);
    desk.done("convert a.anim --no-loop -o c.anim").says(&["plays once at priority 5"]);
    desk.done("convert a.anim --loop -o c.glb").says(&["[anim-settings-not-held]"]);
    desk.fails(2, "convert a.anim --hand-pose claw -o d.anim").says(&["fist-left"]);
}

#[test]
fn the_advice_for_a_long_clip_and_a_far_one_works() {
    let desk = Desk::new();
    desk.write("slow.bvh", walk_with(0.7, |rows| rows));
    desk.refused("convert slow.bvh -o slow.anim", "unsupported", "slow.anim").says(&["--range 0..60"]);
    desk.done("convert slow.bvh --range 0..60 -o slow.anim");
    assert_eq!(seconds(&desk, "slow.anim"), 60.0);

    let faster = |mut rows: Vec<Vec<f64>>| {
        rows.iter_mut().for_each(|row| row[2] *= 4.0);
        rows
    };
    desk.write("far.bvh", walk_with(1.0 / 30.0, faster));
    let advice = "retarget CLIP --onto bento --root-motion in-place -o far.anim";
    desk.refused("convert far.bvh -o far.anim", "unsupported", "far.anim").says(&[advice]);
    desk.done(&advice.replace("CLIP", "far.bvh"));
}

#[test]
fn keys_are_reduced_to_the_size_limit() {
    let desk = Desk::new();
    let there_and_back =
        |rows: Vec<Vec<f64>>| rows.iter().chain(rows.iter().rev()).cycle().take(3000).cloned().collect();
    desk.write("long.bvh", walk_with(1.0 / 60.0, there_and_back));
    desk.done("convert long.bvh -o long.anim").says(&["[anim-keys-reduced]", " mm"]);
    assert!((200_000..=250_000).contains(&desk.read("long.anim").len()));
}

#[test]
fn a_capture_loses_its_calibration_frame_and_stands_on_the_floor() {
    let desk = Desk::new();
    let captured = |mut rows: Vec<Vec<f64>>| {
        rows.iter_mut().for_each(|row| row[1] -= 40.0);
        rows.insert(0, vec![0.0; rows[0].len()]);
        rows
    };
    // Most captures rest with their hips at the origin.
    let root_offset = WALK.lines().find(|line| line.contains("OFFSET")).unwrap();
    desk.write("take.bvh", walk_with(1.0 / 30.0, captured).replacen(root_offset, "OFFSET 0 0 0", 1));
    desk.done("convert take.bvh -o take.anim").says(&["[t-pose-frame-dropped]", "[clip-moved-to-floor]"]);
    assert!((seconds(&desk, "take.anim") - seconds(&desk, "walk.bvh")).abs() < 1e-3);

    let first_height = |name: &str| {
        desk.done(&format!("convert {name}.bvh --to bento -o out.bvh --force")).says(&["[bvh-for-uploader]"]);
        let text = String::from_utf8(desk.read("out.bvh")).unwrap();
        let mut rows = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
        let mut height = || rows.next().unwrap().split(' ').nth(1).unwrap().parse::<f64>().unwrap();
        let (standing, walking) = (height(), height());
        assert!((standing - walking).abs() < 3.0, "{name}: {standing} and {walking} inches");
        walking
    };
    assert!((first_height("take") - first_height("walk")).abs() < 0.5);
}

#[test]
fn another_unit_gives_a_plain_bvh() {
    let desk = Desk::new();
    let run = desk.done("convert walk.bvh --to bento --out-unit cm -o plain.bvh");
    assert!(run.stderr.contains("[bvh-space]") && !run.stderr.contains("[bvh-for-uploader]"));
}

#[test]
fn convert_takes_a_range_for_any_format() {
    let desk = Desk::new();
    desk.done("convert walk.bvh --range 1..2 -o part.bvh");
    let row = |name: &str, frame: usize| {
        let text = String::from_utf8(desk.read(name)).unwrap();
        let line = text.lines().skip_while(|line| !line.starts_with("Frame Time")).nth(frame + 1).unwrap();
        line.split_whitespace().nth(2).unwrap().parse::<f64>().unwrap()
    };
    assert!(
        (row("part.bvh", 0) - row("walk.bvh", 30)).abs() < 0.01
            && (seconds(&desk, "part.bvh") - 1.0).abs() < 1e-3
    );
    desk.refused("convert walk.bvh --range 9.. -o none.glb", "invalid-option", "walk.bvh");
}

#[test]
fn a_clip_is_validated_as_an_animation_and_not_as_a_mesh() {
    let desk = Desk::new();
    for name in ["out.anim", "out.bvh"] {
        desk.done(&format!("convert walk.bvh --to bento -o {name}"));
        assert_eq!(desk.done(&format!("validate {name} --json")).json()["profiles"][0], "bento");
    }
    assert_eq!(desk.inspect("out.bvh")["space"]["unit_m"], 0.0254);

    desk.write("slow.bvh", walk_with(1.0, |rows| rows));
    desk.done("convert slow.bvh --to bento -o slow.glb");
    desk.done("convert walk.bvh --to bento --out-unit m -o plain.bvh");
    desk.done("validate out.anim --as bento-stock");
    for (name, fault) in [("walk.bvh", "skeleton"), ("plain.bvh", "plain"), ("slow.glb", "60")] {
        let said = desk.fails(1, &format!("validate {name} --as bento")).stdout;
        assert!(said.contains("[anim-unplayable]") && said.contains(fault), "{said}");
    }
    desk.fails(2, "convert walk.bvh --loop 1..2 -o no.anim").says(&["--loop=1..3"]);
}

#[test]
fn a_loop_of_the_whole_clip_stays_so_at_another_rate() {
    let desk = Desk::new();
    desk.done("convert walk.bvh --loop -o loop.anim");
    desk.done("convert loop.anim --fps 24 -o slower.anim").says(&["loops from 0.00 s to 3.42 s"]);
}
