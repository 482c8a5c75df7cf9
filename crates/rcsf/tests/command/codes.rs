//! The manual lists what the sources can report, and nothing else.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use rcsf::{Budget, Limit};

/// Every page of the manual.
static PAGES: LazyLock<String> =
    LazyLock::new(|| texts(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs"), "md"));
const KINDS: [&str; 5] = ["assumed", "changed", "lost", "warning", "error"];

/// The text of all files of one kind below a folder.
fn texts(folder: &Path, kind: &str) -> String {
    let text_of = |path: &Path| match path.extension() {
        _ if path.is_dir() => texts(path, kind),
        Some(extension) if extension == kind => fs::read_to_string(path).unwrap(),
        _ => String::new(),
    };
    fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path())).collect()
}

/// All the Rust below a folder, without its white space.
fn sources(folder: &Path) -> String {
    texts(folder, "rs").split_whitespace().collect()
}

/// The first two cells of each table row.
fn rows(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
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
    for (code, kind) in rows(&PAGES).filter(|(_, kind)| KINDS.contains(kind)) {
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
        let listed =
            rows(&PAGES).find(|&(name, _)| name == limit.name()).map(|(_, cell)| cell.replace(',', ""));
        assert_eq!(listed, Some(Budget::default().limit(limit).to_string()), "{}", limit.name());
    }
}

#[test]
fn the_index_leads_to_each_code_s_page() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let files = ["", "formats/"].into_iter().flat_map(|folder| {
        let entries = fs::read_dir(docs.join(folder)).unwrap();
        entries.map(move |entry| format!("{folder}{}", entry.unwrap().file_name().display()))
    });
    let entry = |page: String| {
        let text = fs::read_to_string(docs.join(&page)).unwrap();
        let codes = rows(&text).filter(|(_, kind)| KINDS.contains(kind)).map(|(code, _)| format!("`{code}`"));
        let codes = Vec::from_iter(BTreeSet::from_iter(codes)).join(", ");
        let title = text.lines().next()?.strip_prefix("# ")?;
        (!codes.is_empty()).then(|| format!("\n**[{title}]({page}):** {codes}\n"))
    };
    let pages = BTreeSet::from_iter(files.filter(|name| name.ends_with(".md") && name != "findings.md"));
    crate::manual::assert_page("findings.md", &String::from_iter(pages.into_iter().filter_map(entry)));
}
