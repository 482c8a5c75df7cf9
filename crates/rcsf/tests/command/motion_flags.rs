//! The flags of `retarget` that shape the motion.

use rcsf::{Budget, LoadOptions, RetargetOptions, RootMotion};
use serde_json::{Value, json};

use crate::desk::{Desk, each};

const RETARGET: &str = "retarget walk.bvh --onto mannequin -o out.glb --force";

/// The report on the clip that these flags give.
fn clip_report(desk: &Desk, flags: &str) -> Value {
    desk.done(&format!("{RETARGET} {flags} --json")).json()["retargeted"][0].take()
}

fn written(desk: &Desk, flags: &str) -> Vec<u8> {
    desk.done(&format!("{RETARGET} {flags}"));
    desk.read("out.glb")
}

/// How far a node of `out.glb` moves in its parent, from the clip's start to its end.
fn travel(desk: &Desk, name: &str) -> f64 {
    let result = rcsf::load(desk.path("out.glb"), &LoadOptions::default(), &Budget::default()).unwrap();
    let node = result.node_names().iter().position(|own| own == name).unwrap();
    let [first, last] = [0.0, 100.0].map(|time| result.pose_at(0, time).unwrap()[node].translation);
    glam::DVec3::from(first).distance(last.into())
}

#[test]
fn each_flag_sets_its_own_option() {
    type Change = fn(&mut RetargetOptions);
    let flags: [(&str, Change); 14] = [
        ("--root-motion keep", |_| ()),
        ("--root-motion extract", |options| options.transfer.root_motion = RootMotion::Extract),
        ("--root-motion in-place", |options| options.transfer.root_motion = RootMotion::InPlace),
        ("--mirror", |options| options.transfer.mirror = true),
        ("--arm-spacing 12.5", |options| options.transfer.arm_spacing = 12.5),
        ("--arm-spacing -8", |options| options.transfer.arm_spacing = -8.0),
        ("--range 0.5..2", |options| (options.start, options.end) = (Some(0.5), Some(2.0))),
        ("--range 1..", |options| options.start = Some(1.0)),
        ("--range ..1", |options| options.end = Some(1.0)),
        ("--tolerance 0.002", |options| options.tolerance = Some(0.002)),
        ("--exact", |options| options.exact = true),
        ("--no-foot-contact", |options| options.transfer.corrections.foot_contact = false),
        ("--no-twist", |options| options.transfer.corrections.twist = false),
        ("--no-body-contact --arm-spacing -30", |options| {
            (options.transfer.corrections.body_contact, options.transfer.arm_spacing) = (false, -30.0);
        }),
    ];
    let (desk, budget) = (Desk::new(), Budget::default());
    let walk = rcsf::load(desk.path("walk.bvh"), &LoadOptions::default(), &budget).unwrap();
    let mut seen = Vec::new();
    for (flag, change) in flags {
        let mut options = RetargetOptions::default();
        change(&mut options);
        let result = rcsf::retarget([&walk], &rcsf::Asset::mannequin(), &options, &budget).unwrap();
        let bytes = written(&desk, flag);
        assert!(bytes[..] == result.encode("out.glb", &budget).unwrap().files[0].bytes[..], "{flag}");
        assert!(!seen.contains(&bytes), "{flag} changes nothing");
        seen.push(bytes);
    }
}

#[test]
fn turning_off_each_correction_is_exact() {
    let desk = Desk::new();
    assert!(
        written(&desk, "--no-foot-contact --no-body-contact --no-twist --no-ik-joints")
            == written(&desk, "--exact")
    );
}

#[test]
fn ik_joints_are_keyed_unless_turned_off() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin --root-motion extract -o rig.gltf");
    let mut rig = desk.document("rig.gltf");
    let names = each(&rig["nodes"], "name");
    let (root, target) = (names.iter().position(|&name| name == "Root").unwrap(), names.len());
    let push = |list: &mut Value, item: Value| list.as_array_mut().unwrap().push(item);
    push(&mut rig["nodes"], json!({ "name": "ik_foot_l", "translation": [0.1, 0.08, 0.0] }));
    push(&mut rig["nodes"][root]["children"], json!(target));
    push(&mut rig["skins"], json!({ "joints": [root, target] }));
    desk.write("rig.gltf", rig.to_string());

    for (flag, keyed) in [("", true), ("--no-ik-joints", false), ("--exact", false)] {
        desk.done(&format!("retarget walk.bvh --onto rig.gltf -o out.glb --force {flag}"));
        let channels = desk.document("out.glb")["animations"][1]["channels"].take();
        assert_eq!(
            channels.as_array().unwrap().iter().any(|channel| channel["target"]["node"] == target),
            keyed,
            "{flag}"
        );
    }
}

#[test]
fn root_motion_moves_the_travel_to_a_root_or_removes_it() {
    let desk = Desk::new();
    desk.done(RETARGET);
    let walked = travel(&desk, "Hips");
    assert!(walked > 1.0, "{walked}");

    desk.done(&format!("{RETARGET} --root-motion extract")).says(&["[root-added]"]);
    assert!((travel(&desk, "Root") - walked).abs() < 0.05 && travel(&desk, "Hips") < 0.05);
    desk.done(&format!("{RETARGET} --root-motion in-place"));
    assert!(travel(&desk, "Hips") < 0.05);
}

#[test]
fn the_report_gives_the_length_of_a_range() {
    assert_eq!(
        clip_report(&Desk::new(), "--range 0.5..2")["seconds"].as_f64().map(|s| (s * 100.0).round()),
        Some(150.0)
    );
}

#[test]
fn a_tolerance_takes_a_unit_and_reports_the_error_reached() {
    let desk = Desk::new();
    assert_eq!(clip_report(&desk, "")["reduction"], Value::Null);
    let figures = clip_report(&desk, "--tolerance 2mm")["reduction"].take();
    assert!(figures["keys_after"].as_u64().unwrap() < figures["keys_before"].as_u64().unwrap(), "{figures}");
    assert!((1e-4..=0.002).contains(&figures["error_m"].as_f64().unwrap()), "{figures}");
    for same in ["0.002", "0.2cm", "2e-3"] {
        assert_eq!(clip_report(&desk, &format!("--tolerance {same}"))["reduction"], figures, "{same}");
    }
}

#[test]
fn a_value_that_cannot_be_read_is_wrong_usage_and_says_what_to_give() {
    let desk = Desk::new();
    for (flags, hint) in [
        ("--root-motion sideways", "in-place"),
        ("--range 2", "1.5..4"),
        ("--range a..b", "1.5..4"),
        ("--range 1..2..3", "1.5..4"),
        ("--arm-spacing wide", "--arm-spacing"),
        ("--tolerance fine", "1mm"),
        ("--tolerance 1furlong", "1mm"),
        ("--mirror=yes", "--mirror"),
    ] {
        desk.fails(2, &format!("{RETARGET} {flags}")).says(&[hint]);
    }
}

#[test]
fn a_value_out_of_bounds_is_refused_with_a_remedy_and_writes_nothing() {
    let desk = Desk::new();
    for (flags, word) in [
        ("--range 2..1", "range"),
        ("--range=-1..2", "range"),
        ("--range 100..200", "range"),
        ("--range nan..", "range"),
        ("--arm-spacing 90", "arms"),
        ("--arm-spacing nan", "arms"),
        ("--tolerance=-1mm", "tolerance"),
    ] {
        let run = desk.run(&format!("{RETARGET} {flags} --json"));
        let error = run.json()["error"].take();
        assert_ne!(run.status, 0, "{flags}");
        assert_eq!(error["kind"], "invalid-option", "{flags}");
        assert!(
            error["cause"].as_str().unwrap().contains(word) && error["remedy"].is_string(),
            "{flags}: {error}"
        );
        desk.holds_only(&["walk.bvh"]);
    }
}
