//! VRM flags.

use serde_json::{Value, json};

use crate::desk::Desk;

fn meta(desk: &Desk, name: &str) -> Value {
    desk.write("copy.glb", desk.read(name));
    desk.document("copy.glb")["extensions"]["VRMC_vrm"]["meta"].take()
}

#[test]
fn a_vrm_needs_no_flags_and_says_what_was_assumed() {
    let desk = Desk::new();
    let run = desk.done("convert mannequin --to vrm -o hero.vrm");
    run.says(&["[vrm-terms]", "--author", "--license"]);
    assert_eq!(meta(&desk, "hero.vrm")["avatarPermission"], "onlyAuthor");
}

#[test]
fn the_flags_give_its_name_authors_and_terms() {
    let desk = Desk::new();
    let flags = "--title Hero --author Ann --author Bob --license cc-by-nd --allow violent,political";
    let run = desk.done(&format!("convert mannequin {flags} -o hero.vrm"));
    assert!(!run.stderr.contains("vrm-terms"), "{run:?}");
    let meta = meta(&desk, "hero.vrm");
    assert_eq!((&meta["name"], &meta["authors"]), (&json!("Hero"), &json!(["Ann", "Bob"])));
    assert_eq!([&meta["commercialUsage"], &meta["modification"]], ["corporation", "prohibited"]);
    assert_eq!([&meta["allowExcessivelyViolentUsage"], &meta["allowExcessivelySexualUsage"]], [true, false]);
}

#[test]
fn they_narrow_a_vrm_s_terms_with_no_change_of_skeleton_and_never_widen_them() {
    let desk = Desk::new();
    desk.done("convert mannequin --author Ann --license cc-by-nc -o hero.vrm");
    desk.refused("convert hero.vrm --license cc-by -o free.vrm", "invalid-option", "hero.vrm")
        .says(&["corporate"]);
    desk.done("convert hero.vrm --license private -o own.vrm");
    assert_eq!(meta(&desk, "own.vrm")["allowRedistribution"], false);
    desk.holds_only(&["copy.glb", "hero.vrm", "own.vrm", "walk.bvh"]);
}

#[test]
fn a_name_that_is_not_known_is_answered_with_those_that_are() {
    let desk = Desk::new();
    desk.fails(1, "convert mannequin --license gpl -o hero.vrm").says(&["cc-by-sa"]);
    desk.fails(2, "convert mannequin --allow anything -o hero.vrm").says(&["redistribution"]);
    desk.done("convert mannequin --springs auto -o hero.vrm").says(&["[springs-not-found]"]);
}

#[test]
fn a_licence_may_have_its_spdx_name() {
    let desk = Desk::new();
    desk.done("convert mannequin --license CC-BY-4.0 --title a -o spdx.vrm");
    desk.done("convert mannequin --license cc-by --title a -o short.vrm");
    assert!(desk.read("spdx.vrm") == desk.read("short.vrm"));
    desk.fails(1, "convert mannequin --license CC-BY-3.0 -o old.vrm");
}
