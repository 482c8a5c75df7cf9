//! Faulty files and limits.

use std::collections::BTreeMap;

use rcsf_scene::{Budget, Error, ErrorKind, Limit};

use crate::clips::MOTION;
use crate::fixture::*;

fn error(text: &str, budget: &Budget) -> Error {
    try_read(text, &BTreeMap::new(), budget).map(drop).unwrap_err()
}

#[test]
fn a_fault_is_named_with_its_place() {
    let sound = arm(MOTION, "");
    for (old, new, cause) in [
        ("center='1 1 0'", "center='1 one 0'", "\"one\" in its center"),
        ("center='1 1 0'", "center='1 1e99 0'", "in its center"),
        ("center='1 1 0'", "center='1 1'", "groups of 3"),
        ("coordIndex='0 1 2'", "coordIndex='0 1 3'", "uses point 3"),
        ("<HAnimDisplacer", "<Group USE='Root'/><HAnimDisplacer", "inside the node"),
        ("2 Zrotation", "2 Wrotation", "group 3"),
        (", tail", "", "names 3 joints"),
        ("enabled='false'", "frameDuration='0'", "frameDuration"),
        ("<Scene>", "<head><unit category='length' conversionFactor='0'/></head><Scene>", "conversionFactor"),
        ("X3D", "html", "not an X3D"),
    ] {
        let error = error(&sound.replace(old, new), &Budget::default());
        assert!(error.cause().contains(cause) && error.place().is_some(), "{new}: {error}");
    }
}

#[test]
fn uses_that_multiply_or_go_round_meet_a_limit() {
    let doubling: String = (1..60)
        .map(|i| format!("<Group DEF='G{i}'><Group USE='G{0}'/><Group USE='G{0}'/></Group>", i - 1))
        .collect();
    let circle = "<Group DEF='A'><Group USE='B'/></Group><Group DEF='B'><Group USE='A'/></Group>";
    let budget = Budget::default().with_limit(Limit::Nodes, 5000);
    for text in [format!("<Group DEF='G0'/>{doubling}"), circle.to_owned()] {
        assert_eq!(error(&scene(&text), &budget).kind(), ErrorKind::OverBudget);
    }
    let long =
        format!("<Transform DEF='T' center='{}'/>{}", " ".repeat(10_000), "<Transform USE='T'/>".repeat(200));
    let budget = Budget::default().with_limit(Limit::DecodedBytes, 1_000_000);
    assert_eq!(error(&scene(&long), &budget).kind(), ErrorKind::OverBudget);
}

#[test]
fn keys_and_vertices_are_limited() {
    for limit in [Limit::Keys, Limit::Vertices] {
        assert_eq!(
            error(&arm(MOTION, ""), &Budget::default().with_limit(limit, 2)).kind(),
            ErrorKind::OverBudget
        );
    }
}

#[test]
fn a_name_that_nothing_has_is_reported() {
    let (_, report) = read(&arm("<Shape USE='Nothing'/>", ""));
    assert!(report.has("reference-dropped"));
}

#[test]
fn no_changed_digit_causes_a_panic() {
    let timer = format!(
        "<TimeSensor DEF='T' cycleInterval='2'/>{}",
        driver("T", "Scalar", "0 0.5 1", "0 1 0", "Bulge.weight")
    );
    let sound = arm(MOTION, &timer);
    let mut outcomes = [0, 0];
    for (at, _) in sound.match_indices(|c: char| c.is_ascii_digit()) {
        for other in ["", "-1", "0", "9", "3e38", "2147483647"] {
            let text = format!("{}{other}{}", &sound[..at], &sound[at + 1..]);
            outcomes[usize::from(try_read(&text, &BTreeMap::new(), &Budget::default()).is_ok())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 0));
}
