//! The pages that are generated from the command. They are its snapshots too: a line that goes is a break.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::desk::Desk;

/// Compares all that follows a page's first comment with `generated`, or with `RCSF_WRITE_DOCS` set writes it there.
#[track_caller]
pub fn assert_page(name: &str, generated: &str) {
    let path = format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (written, stored) = page.split_once("-->\n").unwrap();
    if std::env::var_os("RCSF_WRITE_DOCS").is_some() {
        return std::fs::write(path, format!("{written}-->\n{generated}")).unwrap();
    }
    let first = stored.lines().zip(generated.lines()).find(|(stored, generated)| stored != generated);
    assert!(stored == generated, "docs/{name} is stale at {first:?}: run this test with RCSF_WRITE_DOCS=1");
}

fn commands(desk: &Desk) -> Vec<String> {
    let help = desk.done("--help").stdout;
    let rows =
        help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next());
    names.filter(|&name| !["", "help"].contains(&name)).map(String::from).collect()
}

#[test]
fn the_page_of_commands_is_their_help() {
    let desk = Desk::new();
    let section = |command: &str| {
        let help = desk.done(&format!("{command} -h")).stdout.replace("rcsf.exe", "rcsf");
        // Only the first section needs the options of every command.
        let own = help.split("\n\n").filter(|part| command.is_empty() || !part.starts_with("Any command:"));
        let text = Vec::from_iter(own).join("\n\n");
        let lines = String::from_iter(text.trim_end().lines().map(|line| format!("{}\n", line.trim_end())));
        format!("\n## {}\n\n```text\n{lines}```\n", format!("rcsf {command}").trim())
    };
    let sections = [String::new()].into_iter().chain(commands(&desk)).map(|command| section(&command));
    assert_page("commands.md", &String::from_iter(sections));
}

#[test]
fn completions_and_the_man_page_have_every_command_and_its_flags() {
    let desk = Desk::new();
    let names = commands(&desk);
    assert!(names.iter().any(|name| name == "retarget"), "{names:?}");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = desk.done(&format!("completions {shell}")).stdout;
        assert!(names.iter().all(|name| script.contains(name)) && script.contains("root-motion"), "{shell}");
    }
    let page = desk.done("man").stdout;
    assert!(names.iter().all(|name| page.contains(&format!(".SH \"RCSF {}\"", name.to_uppercase()))));
    assert!(page.contains(r"\-\-root\-motion") && page.matches(".TH ").count() == 1);
}

/// For each path into some JSON values, the types that were met there.
#[derive(Default)]
struct Shape(BTreeMap<String, BTreeSet<&'static str>>);

/// Objects that several commands print. Each has a section of its own.
const SHARED: [&str; 5] = ["findings", "error", "conversion", "retargeted", "fidelity"];

fn note(shapes: &mut BTreeMap<String, Shape>, section: &str, path: &str, value: &Value) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    if !path.is_empty() {
        shapes.entry(section.to_owned()).or_default().0.entry(path.to_owned()).or_default().insert(kind);
    }
    // A violation has more keys than other findings.
    let shared = SHARED.into_iter().find(|&name| {
        name != section
            && path.rsplit('.').next() == Some(name)
            && (section, name) != ("validate", "findings")
    });
    let (section, path) = shared.map_or((section, path), |name| (name, ""));
    value.as_array().into_iter().flatten().for_each(|item| note(shapes, section, &format!("{path}[]"), item));
    for (key, item) in value.as_object().into_iter().flatten() {
        let key = if key.parse::<rcsf::Joint>().is_ok() { "JOINT" } else { key };
        note(shapes, section, &format!("{path}.{key}"), item);
    }
}

/// Between them they fill every key. Each is listed under its command, or under `batch`.
const RUNS: [&str; 23] = [
    "inspect walk.bvh",
    "inspect mannequin",
    "inspect pendulum.bvh",
    "retarget walk.bvh --onto mannequin --range ..1.5 -o plain.glb",
    "retarget walk.bvh --onto mannequin --range ..1.5 --lod mobile --tolerance 1mm -o small.glb",
    "retarget walk.bvh --onto bento --range ..0.5 -o worn.glb",
    "convert plain.glb --to ue4 -o ue4.glb",
    "convert mannequin --to bento -o body.dae",
    "convert mannequin --to steamvr --side left -o glove.glb",
    "convert empty.bvh -o no.glb",
    "inspect glove.glb",
    "rig hero.obj --to bento -o rigged.dae",
    "validate plain.glb --as ue5",
    "validate body.dae --as bento-stock",
    "compare walk.bvh small.glb",
    "compare small.glb bent.bvh",
    "compare bent.bvh small.glb",
    "preview walk.bvh --size 32 -o look.png",
    "standards",
    "standards ue5",
    "standards vrm ue5",
    "convert walk.bvh empty.bvh -o out/ --format glb",
    "man",
];

#[test]
fn the_page_of_keys_is_what_the_commands_print() {
    let (desk, mut shapes) = (Desk::new(), BTreeMap::new());
    desk.write("pendulum.bvh", crate::desk::PENDULUM);
    desk.write("empty.bvh", "");
    desk.write("hero.obj", crate::rig::obj(|point| point));
    desk.write("bent.bvh", overbent());
    for line in RUNS {
        let printed = desk.run(&format!("{line} --json")).json();
        let section = if printed["files"].is_array() { "batch" } else { line.split(' ').next().unwrap() };
        note(&mut shapes, section, "", &printed);
    }
    let section = |(name, Shape(paths)): (&String, &Shape)| {
        let rows = paths
            .iter()
            .map(|(path, kinds)| format!("{path}: {}\n", Vec::from_iter(kinds.iter().copied()).join(" or ")));
        format!("\n## {name}\n\n```text\n{}```\n", String::from_iter(rows))
    };
    assert_page("json.md", &String::from_iter(shapes.iter().map(section)));
}

/// The walk, with every angle but the hips' four times as large.
fn overbent() -> String {
    let (header, motion) = crate::desk::WALK.split_at(crate::desk::WALK.find("Frame Time").unwrap());
    let bent = |line: &str| {
        let numbers = line.split_whitespace().enumerate().map(|(channel, word)| match word.parse::<f64>() {
            Ok(angle) if channel >= 6 => (4.0 * angle).to_string(),
            _ => word.to_owned(),
        });
        Vec::from_iter(numbers).join(" ") + "\n"
    };
    header.to_owned() + &String::from_iter(motion.lines().map(bent))
}
