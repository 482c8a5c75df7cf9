//! The shape of what `--json` prints. Keys may be added, so these tests name only those that must stay.

use serde_json::json;

use crate::desk::{Desk, PENDULUM, WALK, each};

#[test]
fn inspect_gives_the_joint_map() {
    let found = Desk::new().inspect("walk.bvh");
    for (pointer, expected) in [
        ("/schema", json!(1)),
        ("/file", json!("walk.bvh")),
        ("/format", json!("bvh")),
        ("/humanoid", json!(true)),
        ("/refusal", json!(null)),
        ("/contents/joints", json!(WALK.matches("CHANNELS").count())),
        ("/clips/0/name", json!("walk")),
        ("/space/unit_m", json!(0.01)),
        ("/space/unit_declared", json!(false)),
        ("/pose/kind", json!("t-pose")),
        ("/joints/Hips/node", json!("Hips")),
        ("/joints/Hips/index", json!(0)),
        ("/joints/LeftUpperArm/node", json!("LeftShoulder")),
    ] {
        assert_eq!(found.pointer(pointer), Some(&expected), "{pointer}");
    }
    for (joint, found) in found["joints"].as_object().unwrap() {
        assert!((0.0..=1.0).contains(&found["confidence"].as_f64().unwrap()), "{joint}");
        assert!(found["evidence"][0].is_string(), "{joint}");
    }
}

#[test]
fn inspect_says_why_there_is_no_humanoid() {
    let desk = Desk::new();
    desk.write("pendulum.bvh", PENDULUM);
    let found = desk.inspect("pendulum.bvh");
    assert_eq!((&found["humanoid"], &found["joints"]), (&json!(false), &json!({})));
    assert!(found["refusal"].as_str().unwrap().starts_with("no humanoid found: "));
}

#[test]
fn a_command_that_writes_gives_its_outputs_and_findings() {
    let desk = Desk::new();
    for (line, outputs) in [
        ("retarget walk.bvh --onto mannequin -o a.gltf --json", json!(["a.gltf", "a.bin"])),
        ("--json convert walk.bvh -o b.glb", json!(["b.glb"])),
        ("preview walk.bvh --json --size 32 -o c.png", json!(["c.png"])),
    ] {
        let run = desk.done(line);
        let report = run.json();
        assert_eq!((&report["schema"], &report["outputs"]), (&json!(1), &outputs));
        assert!(report.get("error").is_none());
        let findings = &report["findings"];
        let unit = &findings[each(findings, "code").iter().position(|&code| code == "unit").unwrap()];
        assert_eq!((&unit["kind"], &unit["file"]), (&json!("assumed"), &json!("walk.bvh")));
        run.says(&each(findings, "message"));
    }
}

#[test]
fn a_failure_gives_the_error_in_its_parts() {
    let desk = Desk::new();
    desk.write("bad.bvh", PENDULUM.replace("OFFSET 0 2 0", "OFFSET 0 two 0"));
    let run = desk.fails(1, "convert bad.bvh -o out.glb --json");
    let report = run.json();
    assert_eq!(report["schema"], 1);
    assert!(report.get("outputs").is_none());
    let [kind, file, place, cause, remedy] =
        ["kind", "file", "place", "cause", "remedy"].map(|key| report["error"][key].as_str().unwrap());
    assert_eq!([kind, file, place], ["corrupt", "bad.bvh", "line 4"]);
    assert_eq!(run.stderr, format!("error: {file}: {place}: {cause}. {remedy}.\n"));
}
