//! `rcsf standards`, and the page that is generated from the same tables.

use std::collections::{BTreeMap, BTreeSet};

use rcsf::{Joint, Side, Standard};
use serde_json::json;

use crate::desk::{Desk, each};

/// Names that a terminal would obey, and a spreadsheet run or split.
const AWKWARD: &str = r#"
name = "=studio"
[joints]
"=1+1" = { role = "Hips" }
"a,\"b\";@c" = { parent = "=1+1", role = "Spine" }
"\u001b[2J\nx" = { parent = "=1+1" }
" -1" = { parent = "=1+1" }
"#;

fn csv_rows(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.records().map(|row| row.unwrap().iter().map(String::from).collect()).collect()
}

#[test]
fn every_standard_is_listed_in_each_form() {
    let (desk, names) = (Desk::new(), Vec::from_iter(Standard::names()));
    assert_eq!(each(&desk.done("standards --json").json()["standards"], "name"), names);
    let rows = csv_rows(&desk.done("standards --csv").stdout);
    assert_eq!(Vec::from_iter(rows[1..].iter().map(|row| row[0].as_str())), names);
    let text = desk.done("standards").stdout;
    assert_eq!(Vec::from_iter(text.lines().skip(3).filter_map(|line| line.split(' ').next())), names);
}

#[test]
fn one_standard_s_joints_have_parents_and_roles() {
    let listed = Desk::new().done("standards vrm --json").json();
    let joints = listed["joints"].as_array().unwrap();
    assert_eq!(joints.len(), 55);
    let hand = json!({ "name": "leftHand", "parent": "leftLowerArm", "role": "LeftHand", "required": true });
    assert!(joints.contains(&hand), "{listed}");
}

#[test]
fn a_mapping_has_each_joint_of_both_once() {
    let desk = Desk::new();
    let rows = csv_rows(&desk.done("standards mixamo ue5 --csv").stdout);
    assert_eq!(rows[0], ["role", "mixamo", "ue5", "tier"]);
    for row in [["LeftLowerLeg", "mixamorig:LeftLeg", "calf_l", "2"], ["", "", "ik_foot_l", "2"]] {
        assert!(rows.iter().any(|found| *found == row), "{row:?}");
    }
    for (column, name) in [(1, "mixamo"), (2, "ue5")] {
        let mut mapped =
            Vec::from_iter(rows[1..].iter().map(|row| row[column].clone()).filter(|cell| !cell.is_empty()));
        let mut own =
            Vec::from_iter(Standard::named(name).unwrap().joints().into_iter().map(|joint| joint.name));
        mapped.sort();
        own.sort();
        assert_eq!(mapped, own);
    }
}

#[test]
fn rcsf_has_a_partner_for_every_joint_with_a_role() {
    let rcsf = Standard::named("rcsf").unwrap();
    for name in Standard::names() {
        for joint in Standard::named(name)
            .unwrap()
            .mapping_to(&rcsf)
            .joints
            .iter()
            .filter(|joint| joint.role.is_some())
        {
            assert_eq!(joint.to, joint.role.map(|role| role.to_string()), "{name}");
        }
    }
}

#[test]
fn tiers_agree_with_rcsf_s_own_examples_both_ways() {
    let desk = Desk::new();
    let examples = [("usd", "mixamo", 1), ("bvh", "asf", 2), ("ue4", "unity", 3), ("smplx", "mixamo", 4)];
    for (a, b, tier) in examples {
        for line in [format!("standards {a} {b}"), format!("standards {b} {a}")] {
            assert_eq!(desk.done(&format!("{line} --json")).json()["tier"], tier, "{line}");
            assert!(desk.done(&line).stdout.contains(&format!("tier {tier}, ")), "{line}");
        }
    }
}

#[test]
fn the_tier_follows_a_user_s_hierarchy() {
    let with_neck_under = |parent: &str| {
        let rows = "h = { role = 'Hips' }\ns = { parent = 'h', role = 'Spine' }\nx = { parent = 's' }";
        let rows = if parent == "x" { rows } else { rows.rsplit_once('\n').unwrap().0 };
        Standard::parse(&format!("[joints]\n{rows}\nn = {{ parent = '{parent}', role = 'Neck' }}")).unwrap()
    };
    let tiers =
        ["s", "x", "h"].map(|parent| with_neck_under("s").mapping_to(&with_neck_under(parent)).tier as u8);
    assert_eq!(tiers, [1, 2, 3]);
}

#[test]
fn a_saved_table_is_the_same_standard_and_replaces_no_input() {
    let desk = Desk::new();
    assert_eq!(desk.done("standards ue5 --save-table own.toml").stdout, "wrote own.toml\n");
    assert_eq!(desk.done("standards own.toml").stdout, desk.done("standards ue5").stdout);
    desk.refused("standards ue4 --save-table own.toml", "would-overwrite", "own.toml");
    desk.refused("standards own.toml --save-table own.toml --force", "would-overwrite", "own.toml");
}

#[test]
fn a_user_s_names_stay_text() {
    let desk = Desk::new();
    desk.write("own.toml", AWKWARD);
    for line in ["standards own.toml", "standards own.toml vrm", "standards own.toml --csv"] {
        assert!(!desk.done(line).stdout.contains('\u{1b}'), "{line}");
    }
    let rows = csv_rows(&desk.done("standards own.toml own.toml --csv").stdout);
    let names = Vec::from_iter(rows.iter().map(|row| row[1].as_str()));
    assert_eq!(names, ["'=studio", "'=1+1", "a,\"b\";@c", "\\u{1b}[2J\\nx", "' -1"]);
    assert_eq!(desk.done("standards own.toml --json").json()["joints"][0]["name"], "=1+1");
}

#[test]
fn wrong_requests_are_refused() {
    let desk = Desk::new();
    desk.fails(1, "standards vrm maya").says(&["maya", "mixamo"]);
    for line in
        ["standards --csv --json", "standards --save-table a.toml", "standards vrm ue4 --save-table a.toml"]
    {
        desk.fails(2, line);
    }
}

/// More would not fit across a page.
const STANDARDS_PER_TABLE: usize = 6;

fn markdown(heading: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".to_owned(); heading.len()];
    [heading, rule].into_iter().chain(rows).map(|row| format!("| {} |\n", row.join(" | "))).collect()
}

fn heading(first: &str, standards: &[Standard]) -> Vec<String> {
    std::iter::once(first).chain(standards.iter().map(Standard::name)).map(String::from).collect()
}

fn joint_table(standards: &[Standard]) -> String {
    let names_by_role = |standard: &Standard| -> BTreeMap<Joint, String> {
        let short = |name: &str| name.rsplit([':', '/']).next().unwrap().to_owned();
        standard.joints().iter().filter_map(|joint| Some((joint.role?, short(&joint.name)))).collect()
    };
    let columns = Vec::from_iter(standards.iter().map(names_by_role));
    let roles: BTreeSet<&Joint> = columns.iter().flat_map(BTreeMap::keys).collect();
    let rows = roles.into_iter().filter(|role| role.side() != Some(Side::Right)).map(|role| {
        let names = columns.iter().map(|column| column.get(role).cloned().unwrap_or_default());
        std::iter::once(role.to_string()).chain(names).collect()
    });
    markdown(heading("RCSF", standards), rows)
}

fn generated_sections() -> String {
    let listed = Vec::from_iter(Standard::names().map(|name| Standard::named(name).unwrap()));
    let (hands, all): (Vec<_>, Vec<_>) = listed.iter().cloned().partition(Standard::is_hand);
    let tiers = all.iter().map(|a| {
        let tiers = all.iter().map(|b| (a.mapping_to(b).tier as u8).to_string());
        std::iter::once(a.name().to_owned()).chain(tiers).collect()
    });
    let list = listed.iter().map(Standard::summary).map(|one| {
        vec![
            format!("`{}`", one.name),
            one.title,
            one.joints.to_string(),
            one.with_role.to_string(),
            one.required.to_string(),
        ]
    });
    let others = Vec::from_iter(all.iter().filter(|standard| standard.name() != "rcsf").cloned());
    format!(
        "\n{}\n## The list\n\n{}\n## Joints\n\n{}\n\n{}",
        markdown(heading("Tier", &all), tiers),
        markdown(["Name", "Skeleton", "Joints", "With a role", "Required"].map(String::from).into(), list),
        "The midline and the left side, without Mixamo's `mixamorig:` and USD's paths. Joints with no role are left out.",
        Vec::from_iter(others.chunks(STANDARDS_PER_TABLE).chain([&hands[..]]).map(joint_table)).join("\n"),
    )
}

#[test]
fn the_page_is_what_the_tables_give() {
    crate::manual::assert_page("standards.md", &generated_sections());
}
