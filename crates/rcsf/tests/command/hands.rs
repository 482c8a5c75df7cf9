//! Tracked hands through the command.

use rcsf::Side;
use rcsf::hands::{Curls, JointPose};
use serde_json::json;

use crate::desk::Desk;

/// A desk with `left.jsonl`: a WebXR hand that closes in front of the chest.
fn with_stream() -> Desk {
    let lines = (0..=10).map(|frame| f64::from(frame) / 10.0).map(|time| {
        let joints = Curls { curls: [time; 5], splays: [0.3; 4] }.pose(Side::Left).webxr();
        let row = |JointPose { position: [x, y, z], rotation }| {
            [&[x - 0.2, y + 1.2, z - 0.4][..], &rotation].concat()
        };
        format!("{}\n", json!({ "time": time, "hand": "left", "webxr": joints.map(row) }))
    });
    let desk = Desk::new();
    desk.write("left.jsonl", String::from_iter(lines));
    desk
}

#[test]
fn a_stream_drives_a_glove_that_is_cut_from_a_body() {
    let desk = with_stream();
    desk.fails(1, "convert mannequin --to steamvr -o glove.glb").says(&["--side"]);
    desk.done("convert mannequin --to steamvr --side left -o glove.glb");
    assert_eq!(desk.inspect("glove.glb")["hands"], json!(["left"]));
    desk.done("retarget left.jsonl --onto glove.glb --keep-pinch -o closing.glb");
    desk.done("validate closing.glb --as steamvr");
    desk.fails(1, "validate closing.glb --as webxr");
    desk.done("preview closing.glb left.jsonl -o look.png");
    desk.done("compare left.jsonl closing.glb");
}

#[test]
fn a_stream_goes_onto_a_body_and_comes_back_as_another_layout() {
    let desk = with_stream();
    desk.done("retarget left.jsonl --onto mannequin --reach-wrists -o body.glb");
    desk.done("convert body.glb --to openxr --side left -o back.jsonl");
    let text = String::from_utf8(desk.read("back.jsonl")).unwrap();
    let last: serde_json::Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!((&last["time"], last["openxr"].as_array().unwrap().len()), (&json!(1), 26));
    let wrist_height = last["openxr"][1][1].as_f64().unwrap();
    assert!((wrist_height - 1.2365).abs() < 0.002, "{wrist_height}");
}
