//! The manual lists what the sources can report, and nothing else.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rcsf::{Budget, Limit};

/// The pages that have tables of findings.
const PAGES: [&str; 5] = [
    include_str!("../../../../docs/report.md"),
    include_str!("../../../../docs/converting.md"),
    include_str!("../../../../docs/vrm.md"),
    include_str!("../../../../docs/skeleton-bone.md"),
    include_str!("../../../../docs/validating.md"),
];
const KINDS: [&str; 5] = ["assumed", "changed", "lost", "warning", "error"];

/// All the Rust below a folder, without its white space.
fn sources(folder: &Path) -> String {
    let text_of = |path: &Path| match path.extension() {
        _ if path.is_dir() => sources(path),
        Some(extension) if extension == "rs" => {
            fs::read_to_string(path).unwrap().split_whitespace().collect()
        }
        _ => String::new(),
    };
    fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path())).collect()
}

/// The first two cells of each table row.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGES.iter().flat_map(|page| page.lines()).filter_map(|line| {
        let mut cells = line.strip_prefix('|')?.split('|').map(|cell| cell.trim().trim_matches('`'));
        cells.next().zip(cells.next())
    })
}

#[test]
fn the_page_lists_each_finding_code_once_with_its_kind() {
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap();
    let folders = crates.map(|entry| entry.unwrap().path().join("src")).filter(|folder| folder.is_dir());
    let text: String = folders.map(|folder| sources(&folder)).collect();
    let mut reported = BTreeSet::new();
    for kind in KINDS {
        for call in text.split(&format!("Code::{kind}(")).skip(1) {
            let code = call.strip_prefix('"').and_then(|rest| rest.split('"').next());
            reported.insert((code.expect("a code is a string literal"), kind));
        }
    }

    let mut listed = BTreeSet::new();
    for (code, kind) in rows().filter(|(_, kind)| KINDS.contains(kind)) {
        assert!(listed.iter().all(|&(other, _)| other != code), "{code} is listed twice");
        listed.insert((code, kind));
    }
    assert!(reported.contains(&("texture-missing", "warning")), "the sources were found");
    assert_eq!(Vec::from_iter(reported.difference(&listed)), [&("", ""); 0], "add these to the manual");
    assert_eq!(Vec::from_iter(listed.difference(&reported)), [&("", ""); 0], "nothing reports these");
}

#[test]
fn the_page_gives_each_limit_s_default() {
    for limit in Limit::all() {
        let listed = rows().find(|&(name, _)| name == limit.name()).map(|(_, cell)| cell.replace(',', ""));
        assert_eq!(listed, Some(Budget::default().limit(limit).to_string()), "{}", limit.name());
    }
}
