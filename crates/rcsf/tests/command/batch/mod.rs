//! Folders in and out.

mod names;
mod reruns;
#[cfg(unix)]
mod stopping;

use serde_json::{Value, json};

use crate::desk::{Desk, PENDULUM, WALK, each};

const CONVERT: &str = "convert in -o out/ --format glb";

/// The sample's first frames, so that each count gives another motion.
fn walk(frames: usize) -> String {
    let (head, rest) = WALK.split_once("Frames:").unwrap();
    let lines: Vec<&str> = rest.lines().skip(1).take(1 + frames).collect();
    format!("{head}Frames: {frames}\n{}\n", lines.join("\n"))
}

fn desk_with(names: &[&str]) -> Desk {
    let desk = Desk::new();
    names.iter().zip(5..).for_each(|(name, frames)| desk.write(name, walk(frames)));
    desk
}

impl Desk {
    /// The files below a folder, but for the records.
    fn results(&self, folder: &str) -> Vec<String> {
        let files = self.contents().into_iter().filter(|(_, bytes)| bytes.is_some());
        let below = files.filter_map(|(path, _)| {
            Some(path.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/"))
        });
        below.filter(|name| !name.contains(".rcsf/")).collect()
    }

    /// The status of each input.
    #[track_caller]
    fn statuses(&self, line: &str) -> String {
        each(&self.run(&format!("{line} --json")).json()["files"], "status").join(" ")
    }

    fn rows(&self, report: &str) -> Value {
        let text = String::from_utf8(self.read(report)).unwrap();
        text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
    }
}

#[test]
fn the_tree_is_kept_and_each_result_is_what_one_command_writes() {
    let desk = desk_with(&["in/a.bvh", "in/deep/er/b.take.BVH", "in/.hidden/c.bvh", "in/notes.txt"]);
    desk.done("convert mannequin --to mixamo -o hero.glb");
    for (command, flags, extension) in [
        ("convert", "--to ue5 --range ..0.1", "fbx"),
        ("retarget", "--onto hero.glb --root-motion extract --mirror", "glb"),
        ("preview", "--size 32 --frames 2", "png"),
    ] {
        let run = desk.done(&format!("{command} in {flags} -o {command}/ --format {extension}"));
        assert!(run.stdout.ends_with("2 files: 2 done\n") && run.stderr.is_empty(), "{run:?}");
        let name = format!("b.take.{extension}");
        assert_eq!(desk.results(command), [format!("a.{extension}"), format!("deep/er/{name}")]);
        desk.done(&format!("{command} in/deep/er/b.take.BVH {flags} -o {name}"));
        assert!(desk.read(&name) == desk.read(&format!("{command}/deep/er/{name}")), "{command}");
    }
}

#[test]
fn meshes_are_rigged_and_what_is_no_body_is_refused() {
    let desk = Desk::new();
    desk.write("in/hero.obj", crate::rig::obj(|point| point));
    desk.write("in/wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4");
    assert_eq!(desk.statuses("rig in -o out/ --format vrm"), "done failed");
    desk.done("validate out --as vrm");
}

#[test]
fn bad_files_stop_no_other_and_are_summed_up_by_cause() {
    let desk = desk_with(&["in/c.bvh", "in/z.bvh"]);
    desk.write("in/a.bvh", PENDULUM);
    desk.write("in/b.bvh", "");
    desk.write("in/d.fbx", "");
    let line = "retarget in absent.bvh --onto mannequin -o out/ --format glb --report rows.jsonl";
    let run = desk.run(line);
    assert_eq!((run.status, desk.results("out")), (1, vec!["in/c.glb".into(), "in/z.glb".into()]));
    run.says(&["error: in/a.bvh: ", "error: in/b.bvh: ", "error: in/d.fbx: ", "error: absent.bvh: "]);
    assert!(run.stdout.contains("failed  in 2 files, such as in/b.bvh: the file is empty"), "{run:?}");
    assert!(run.stdout.ends_with("6 files: 2 done, 4 failed\n"), "{run:?}");

    let rows = desk.rows("rows.jsonl");
    assert_eq!(each(&rows, "status"), ["failed", "failed", "done", "failed", "done", "failed"]);
    assert_eq!(
        (&rows[0]["error"]["kind"], &rows[2]["outputs"]),
        (&json!("no-humanoid"), &json!(["out/in/c.glb"]))
    );
    let alone = desk.done("retarget in/c.bvh --onto mannequin -o c.glb --json").json();
    assert!(rows[2]["retargeted"][0]["fidelity"]["joint_angles"]["mean_error_deg"].is_f64());
    assert_eq!((&rows[2]["retargeted"], &rows[2]["findings"]), (&alone["retargeted"], &alone["findings"]));

    let again = desk.run(&format!("{line} --json")).json();
    assert_eq!((&again["files"], &again["schema"]), (&desk.rows("rows.jsonl"), &json!(1)));
    assert_eq!((&again["current"], &again["causes"][0]["files"]), (&json!(2), &json!(2)));
    assert_eq!(again["files"][2]["retargeted"], alone["retargeted"], "a skipped file keeps its figures");
}

#[test]
fn what_would_fail_every_file_is_refused_once() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.write("pendulum.bvh", PENDULUM);
    desk.refused("retarget in --onto pendulum.bvh -o out/ --format glb", "no-humanoid", "pendulum.bvh");
    desk.refused("convert in -o out/ --format obj", "unsupported", "--format");
    desk.refused("preview in -o out/ --format glb", "unsupported", "--format");
    desk.refused("convert in -o out.glb --format glb", "invalid-option", "out.glb");
    desk.refused("convert in -o out.glb", "io", "in").says(&["--format"]);
    desk.fails(1, "convert in -o out/ --format x/../../a.glb");
    for (line, named) in [
        ("convert in -o out/", "--format"),
        ("convert walk.bvh in/a.bvh -o out.glb", "--format"),
        ("retarget in --onto mannequin -o out.glb --shard 1/2", "--format"),
        ("convert in -o out/ --format glb --shard 0/2", "from 1 to N"),
        ("convert in -o out/ --format glb --jobs 0", "--jobs"),
        ("inspect in --save-map map.toml", "--save-map"),
    ] {
        desk.fails(2, line).says(&[named]);
    }
}

#[test]
fn inspect_and_validate_give_a_row_for_each_file() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.write("in/b.bvh", PENDULUM);
    desk.done("convert mannequin -o in/c.glb");
    let text = desk.fails(0, "inspect in").stdout;
    assert!(text.starts_with("in/a.bvh: humanoid, ") && text.contains("\nin/b.bvh: no humanoid, "), "{text}");
    let found = desk.fails(0, "inspect in --json").json();
    assert_eq!(found["files"][2]["joints"], desk.inspect("in/c.glb")["joints"]);

    let text = desk.fails(1, "validate in/b.bvh in/c.glb").stdout;
    assert!(
        text.starts_with("in/b.bvh: not valid as rcsf") && text.contains("\nin/c.glb: valid as rcsf"),
        "{text}"
    );
    assert!(text.ends_with("2 files: 1 done, 1 invalid\n"), "{text}");
}

#[test]
fn any_number_of_jobs_gives_the_same_bytes() {
    let run_with = |jobs: usize| {
        let desk = desk_with(&["in/b.bvh", "in/c.bvh", "in/more/a.bvh", "in/more/b.bvh"]);
        // The first takes longest, so the others end before it.
        desk.write("in/a.bvh", walk(100));
        let run = desk.done(&format!(
            "retarget in --onto mannequin -o out/ --format gltf --report rows.jsonl --json -j {jobs}"
        ));
        (run.stdout, desk.contents())
    };
    assert!(run_with(1) == run_with(4));
}

#[test]
fn shards_that_run_at_once_do_each_file_once() {
    let desk = Desk::new();
    (0..30).for_each(|index| desk.write(&format!("in/{}/{index}.bvh", index % 2), PENDULUM));
    let inputs_of = |shard: usize| {
        desk.done(&format!("{CONVERT} --shard {shard}/3 --report {shard}.jsonl"));
        Vec::from_iter(each(&desk.rows(&format!("{shard}.jsonl")), "input").into_iter().map(String::from))
    };
    let parts = std::thread::scope(|scope| {
        [1, 2, 3].map(|shard| scope.spawn(move || inputs_of(shard))).map(|part| part.join().unwrap())
    });
    assert!(parts.iter().all(|part| part.len() >= 5), "{parts:?}");
    assert_eq!(parts.concat().len(), 30);
    assert_eq!(desk.statuses(CONVERT), ["current"; 30].join(" "));

    std::fs::remove_file(desk.path(&parts[0][0])).unwrap();
    assert_eq!(inputs_of(2), parts[1], "a file stays in its shard when another goes");
    desk.refused(&format!("{CONVERT} --shard 1/3 --report 2.jsonl"), "would-overwrite", "2.jsonl")
        .says(&["shard"]);
}

#[test]
fn a_report_replaces_only_a_report() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.write("mine.jsonl", "{\"shard\": null}\n");
    desk.refused("inspect in --report mine.jsonl", "would-overwrite", "mine.jsonl");
    desk.refused("inspect in --report in/a.bvh --force", "would-overwrite", "in/a.bvh").says(&["input"]);
    for _ in 0..2 {
        assert_eq!(desk.statuses("inspect in --report in/rows.jsonl"), "done");
    }
}

#[test]
fn limits_apply_to_each_file_and_name_their_flag() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.write("in/b.bvh", PENDULUM);
    assert_eq!(desk.statuses(&format!("{CONVERT} --limit nodes=3")), "failed done");
    let run = desk.fails(1, &format!("{CONVERT} --limit seconds=0"));
    run.says(&["in/a.bvh: ", "in/b.bvh: ", "--limit seconds=N"]);
    desk.refused("convert walk.bvh -o out.glb --limit seconds=0", "over-budget", "walk.bvh")
        .says(&["--limit seconds=N"]);
}

#[test]
fn timings_name_the_stages() {
    Desk::new().done("convert walk.bvh -o walk.glb --timings").says(&[
        "timing: reading ",
        "timing: saving ",
        "longest gap",
    ]);
}
