//! `compare`: its table, its JSON, and which file each option corrects.

use serde_json::json;

use crate::desk::{Desk, PENDULUM};

#[test]
fn compare_prints_a_table_or_the_same_as_json() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin --exact -o walking.glb");
    let table = desk.done("compare walk.bvh walking.glb").stdout;
    for row in [
        "joints lost     none",
        "angle error     mean 0.00, worst 0.00",
        "result range    inside in every frame",
    ] {
        assert!(table.contains(row), "{row:?} in {table}");
    }
    let found = desk.done("compare walk.bvh walking.glb --json").json();
    assert_eq!((&found["schema"], &found["result"]), (&json!(1), &json!("walking.glb")));
    assert_eq!(found["clips"][0]["result_clip"], "walk");
    let slide = found["clips"][0]["foot_slide"]["result_pct_leg_per_s"].as_f64().unwrap();
    assert!(table.contains(&format!("result {slide:.2}, ")), "{table}");
}

#[test]
fn each_file_has_its_own_corrections_and_refusals() {
    let desk = Desk::new();
    desk.write("map.toml", "[joints]\nNeck = ''");
    for (option, key) in [("--map", "added"), ("--result-map", "lost")] {
        let found = desk.done(&format!("compare walk.bvh walk.bvh {option} map.toml --json")).json();
        assert_eq!(found["joints"][key], json!(["Neck"]));
    }
    desk.write("pendulum.bvh", PENDULUM);
    desk.refused("compare walk.bvh pendulum.bvh", "no-humanoid", "pendulum.bvh");
}
