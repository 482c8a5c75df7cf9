//! Which files are inputs, and what their results are called.

use super::{CONVERT, desk_with, walk};
use crate::desk::{Desk, PENDULUM, corners, each, png};

#[test]
fn inputs_of_one_name_get_a_result_each() {
    let desk = desk_with(&["in/a.bvh", "in/a_bvh.bvh", "in/b.bvh", "x/Take.bvh", "y/take.bvh"]);
    desk.done("convert in/b.bvh -o in/a.fbx");
    let rows = desk.done(&format!("{CONVERT} --json")).json()["files"].take();
    assert_eq!(desk.results("out"), ["a_bvh.glb", "a_bvh_2.glb", "a_fbx.glb", "b.glb"]);
    assert_eq!((&rows[0]["input"], &rows[0]["outputs"][0]), (&"in/a.bvh".into(), &"out/a_bvh_2.glb".into()));
    assert!(each(&rows[0]["findings"], "code").contains(&"batch-result-renamed"));

    desk.done("convert x/Take.bvh y/take.bvh -o files/ --format glb");
    assert_eq!(desk.results("files"), ["Take_bvh.glb", "take_bvh_2.glb"]);
    desk.done("convert x y -o folders/ --format glb");
    assert_eq!(desk.results("folders"), ["x/Take.glb", "y/take.glb"]);
}

#[test]
fn even_force_lets_no_result_replace_another() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.done("convert mannequin -o in/a_a.glb");
    // The clip of the first goes into `a_a.glb`, and so does the second, which has none.
    let run = desk.run(&format!("{CONVERT} --split-clips --force --jobs 1"));
    run.says(&["in/a_a.glb: out/a_a.glb: ", "another input's result"]);
    assert_eq!(each(&desk.document("out/a_a.glb")["animations"], "name"), ["a"]);
}

#[test]
fn a_skeleton_beside_its_motions_and_the_character_are_no_inputs() {
    let desk = desk_with(&["01_02.bvh"]);
    desk.done("convert 01_02.bvh -o in/01_02.amc");
    std::fs::rename(desk.path("in/01_02.asf"), desk.path("in/01.ASF")).unwrap();
    desk.done("convert mannequin -o in/hero.glb");
    assert_eq!(desk.statuses("retarget in --onto in/hero.glb -o moving/ --format glb"), "done");
    desk.write("in/02.asf", desk.read("in/01.ASF"));
    desk.done(CONVERT);
    assert_eq!(desk.results("out"), ["01_02.glb", "02.glb", "hero.glb"]);
}

#[test]
fn results_within_the_input_folder_are_not_taken_for_inputs() {
    for output in ["in/out/", "in/", "in/more/../"] {
        let desk = desk_with(&["in/a.bvh", "in/more/b.bvh"]);
        let line = format!("convert in -o {output} --format amc");
        assert_eq!(desk.statuses(&line), "done done", "{output}");
        assert_eq!(desk.statuses(&line), "current current", "{output}");
        assert_eq!(desk.statuses(&format!("{line} --out-unit cm")), "done done", "{output}");
    }
}

#[test]
fn the_results_of_one_batch_are_inputs_to_the_next() {
    let desk = desk_with(&["in/a.bvh"]);
    desk.done(CONVERT);
    assert_eq!(desk.statuses("convert out -o next/ --format fbx"), "done");
}

#[test]
fn force_replaces_no_input_and_no_side_file_of_one() {
    let desk = Desk::new();
    desk.write("in/corners.bvh", PENDULUM);
    desk.write_triangle("in/prop.gltf", "corners.bin", "skin.png");
    desk.write("in/corners.bin", corners());
    desk.write("in/skin.png", png());
    desk.fails(1, "convert in -o in/ --format gltf --force")
        .says(&["in/corners.bin: ", "in/prop.gltf: it is one of the inputs"]);

    desk.done("convert mannequin -o out/a.glb");
    desk.write("clips/a.bvh", walk(5));
    desk.fails(1, "retarget clips --onto out/a.glb -o out/ --format glb --force")
        .says(&["one of the inputs"]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_to_files_are_read_and_loops_and_pipes_are_passed_over() {
        let desk = desk_with(&["in/more/a.bvh"]);
        for (target, link) in
            [("..", "in/more/loop"), ("../walk.bvh", "in/linked.bvh"), ("self.bvh", "in/self.bvh")]
        {
            symlink(target, desk.path(link)).unwrap();
        }
        assert!(
            std::process::Command::new("mkfifo").arg(desk.path("in/pipe.bvh")).status().unwrap().success()
        );
        let run = desk.run(&format!("{CONVERT} --json"));
        assert_eq!(each(&run.json()["files"], "input"), ["in/linked.bvh", "in/self.bvh", "in/more/a.bvh"]);
        assert_eq!(each(&run.json()["files"], "status"), ["done", "failed", "done"]);
        run.says(&["2 of them", "[batch-passed-over]"]);
    }

    #[test]
    fn a_result_does_not_replace_an_input_that_links_to_it() {
        let desk = desk_with(&["in/a.bvh"]);
        desk.done(CONVERT);
        symlink("../out/a.glb", desk.path("in/b.glb")).unwrap();
        desk.write("in/a.bvh", walk(9));
        assert_eq!(desk.statuses(&format!("{CONVERT} --force")), "failed done");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn names_that_are_no_plain_text_are_kept_and_shown_harmlessly() {
        use std::os::unix::ffi::OsStrExt;
        let desk = desk_with(&["in/\"\n\u{9b}2J\u{1b}.bvh"]);
        let path = |folder: &str, name: &[u8]| desk.path(folder).join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(path("in", b"caf\xe9.bvh"), PENDULUM).unwrap();
        assert_eq!(desk.statuses(CONVERT), "done done");
        assert_eq!(desk.statuses(CONVERT), "current current");
        assert!(path("out", b"caf\xe9.glb").is_file());
        for line in ["inspect in", "inspect in --json", "inspect in --limit nodes=1"] {
            let run = desk.run(line);
            assert!((run.stdout + &run.stderr).chars().all(|c| c == '\n' || !c.is_control()), "{line}");
        }
    }
}
