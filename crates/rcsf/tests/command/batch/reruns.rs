//! What a second run skips, redoes and leaves alone.

use serde_json::{Value, json};

use super::{CONVERT, desk_with, walk};
use crate::desk::{Desk, corners, png};

const RECORD: &str = "out/.rcsf/a.glb.json";

fn edit_record(desk: &Desk, key: &str, value: Value) {
    let mut record = desk.document(RECORD);
    *record.get_mut(key).unwrap() = value;
    desk.write(RECORD, record.to_string());
}

#[test]
fn a_rerun_redoes_only_what_has_changed() {
    let desk = desk_with(&["in/a.bvh", "in/b.bvh"]);
    assert_eq!(desk.statuses(CONVERT), "done done");
    assert_eq!(desk.fails(0, CONVERT).stdout.lines().last(), Some("2 files: 2 current"));
    desk.write("in/a.bvh", desk.read("in/a.bvh"));
    let same_job = "convert ./in/ -o out --format .glb --jobs 3 --force --limit nodes=999 --lod desktop";
    assert_eq!(desk.statuses(same_job), "current current");

    let before = desk.read("out/a.glb");
    desk.write("in/a.bvh", walk(9));
    assert_eq!(desk.statuses(CONVERT), "done current");
    assert!(desk.read("out/a.glb") != before);
    std::fs::remove_file(desk.path("out/b.glb")).unwrap();
    assert_eq!(desk.statuses(CONVERT), "current done");
    edit_record(&desk, "generator", json!("rcsf 0.0.1"));
    assert_eq!(desk.statuses(CONVERT), "done current");
    for flags in ["--range ..0.1", "--range ..0.05", "--unit mm", "--no-mesh", ""] {
        assert_eq!(desk.statuses(&format!("{CONVERT} {flags}")), "done done", "{flags}");
    }
    assert_eq!(desk.results("out"), ["a.glb", "b.glb"]);
}

#[test]
fn a_side_file_that_changes_turns_up_or_goes_makes_a_result_stale() {
    let desk = Desk::new();
    desk.write_triangle("in/prop.gltf", "corners.bin", "skin.png");
    desk.write("in/corners.bin", corners());
    let is_redone_once = || assert_eq!([desk.statuses(CONVERT), desk.statuses(CONVERT)], ["done", "current"]);
    is_redone_once();
    desk.write("in/SKIN.png", png());
    is_redone_once();
    desk.write("in/corners.bin", [&corners()[12..], &corners()[..12]].concat());
    is_redone_once();
    std::fs::remove_file(desk.path("in/SKIN.png")).unwrap();
    is_redone_once();
}

#[test]
fn a_file_that_all_results_share_makes_them_stale() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.done("convert mannequin -o hero.gltf");
    desk.done("convert mannequin --to mixamo -o rig.gltf");
    ["map.toml", "onto.toml"].iter().for_each(|name| desk.write(name, "version = 1\n"));
    let line =
        "retarget in --onto hero.gltf --to rig.gltf --map map.toml --onto-map onto.toml -o out/ --format bvh";
    assert_eq!(desk.statuses(line), "done");
    for file in ["hero.gltf", "hero.bin", "rig.bin", "map.toml", "onto.toml"] {
        desk.write(file, [desk.read(file), b"\n".to_vec()].concat());
        assert_eq!(desk.statuses(line), "done", "{file}");
    }
    assert_eq!(desk.statuses(line), "current");
}

#[test]
fn only_force_replaces_a_foreign_file_an_edited_result_or_that_of_another_input() {
    let desk = desk_with(&["in/a.bvh", "other/a.bvh"]);
    for cause in ["no batch made it", "changed since"] {
        desk.write("out/a.glb", "mine");
        desk.fails(1, CONVERT).says(&["out/a.glb: ", cause, "--force"]);
        assert_eq!(desk.statuses(&format!("{CONVERT} --force")), "done");
        assert_ne!(desk.read("out/a.glb"), b"mine");
    }
    let other = "convert other -o out/ --format glb";
    desk.fails(1, other).says(&["the result of", "in/a.bvh", "--force"]);
    std::fs::remove_dir_all(desk.path("in")).unwrap();
    assert_eq!(desk.statuses(other), "done");

    desk.write("out/a.bin", "mine");
    desk.fails(1, "convert other -o out/ --format gltf").says(&["out/a.bin: "]);
}

#[test]
fn a_failure_leaves_the_earlier_result() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.done(CONVERT);
    desk.write("in/a.bvh", "HIERARCHY");
    desk.fails(1, CONVERT).says(&["in/a.bvh"]);
}

#[test]
fn a_damaged_record_is_made_again_and_one_of_another_version_is_refused() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.done(CONVERT);
    let whole = desk.contents();
    assert_eq!(desk.document(RECORD)["version"], 1);
    desk.write(RECORD, &desk.read(RECORD)[..40]);
    assert_eq!(desk.statuses(CONVERT), "done");
    edit_record(&desk, "version", json!(2));
    desk.fails(1, CONVERT).says(&[RECORD, "version 2"]);
    desk.done(&format!("{CONVERT} --force"));
    assert!(desk.contents() == whole);
}

#[test]
fn a_run_that_died_between_two_files_of_a_result_is_finished() {
    let line = "convert in -o out/ --format gltf";
    // The record is saved first, then the side file, and then the main one.
    for unsaved in [&["out/a.gltf", "out/a.bin"][..], &["out/a.gltf"]] {
        let desk = desk_with(&["in/a.bvh"]);
        desk.done(line);
        let old = Vec::from_iter(unsaved.iter().map(|name| desk.read(name)));
        desk.write("in/a.bvh", walk(9));
        desk.done(line);
        let new = [desk.read("out/a.gltf"), desk.read("out/a.bin")];
        unsaved.iter().zip(old).for_each(|(name, bytes)| desk.write(name, bytes));
        desk.write("out/.rcsf-abcdef.part", "half of a file");

        assert_eq!(desk.statuses(line), "done");
        assert!([desk.read("out/a.gltf"), desk.read("out/a.bin")] == new);
        assert_eq!(desk.results("out"), ["a.bin", "a.gltf"]);
    }
}

#[test]
fn what_unity_and_its_user_put_in_a_meta_file_stays() {
    let (desk, line) = (desk_with(&["in/a.bvh"]), "convert in --to unity -o out/ --format fbx");
    desk.done(line);
    let edited = [desk.read("out/a.fbx.meta"), b"  userData: ours\n".to_vec()].concat();
    desk.write("out/a.fbx.meta", &edited);
    assert_eq!(desk.statuses(line), "current");
    desk.write("in/a.bvh", walk(9));
    assert_eq!(desk.statuses(line), "done");
    assert!(desk.read("out/a.fbx.meta") == edited);
    desk.fails(1, &format!("{line} --lod mobile")).says(&["a.fbx.meta", "--force"]);
}
