//! Signals, and the time limit where there is no checkpoint.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::desk_with;
use crate::desk::{Desk, PENDULUM};

fn start(desk: &Desk, line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rcsf"));
    command.current_dir(desk.path("")).args(line.split(' ')).stdout(Stdio::piped()).spawn().unwrap()
}

fn make_pipe(desk: &Desk, name: &str) {
    assert!(Command::new("mkfifo").arg(desk.path(name)).status().unwrap().success());
}

#[test]
fn a_batch_that_is_killed_at_any_moment_leaves_whole_files_and_is_finished_by_a_rerun() {
    let line = "convert in -o out/ --format gltf --json";
    let [killed, undisturbed] = [(); 2].map(|()| {
        let desk = Desk::new();
        (0..200).for_each(|index| desk.write(&format!("in/{index}.bvh"), PENDULUM));
        desk
    });
    undisturbed.done(line);
    let whole = undisturbed.contents();
    for rows in [2, 20, 45, 80, 130] {
        let mut child = start(&killed, line);
        let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
        printed.nth(rows).unwrap().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        // Where a file system has no nameless files, a hidden one may be left until the next run.
        let is_hidden = |path: &std::path::Path| path.extension().is_some_and(|end| end == "part");
        for (path, bytes) in killed.contents().iter().filter(|(path, _)| !is_hidden(path)) {
            assert!(whole.get(path) == Some(bytes), "{path:?} after {rows} rows");
        }
    }
    killed.done(line);
    assert!(killed.contents() == whole);
}

#[test]
fn ctrl_c_ends_a_batch_that_is_stuck_and_leaves_no_temporary_file() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let desk = desk_with(&["a.bvh"]);
        make_pipe(&desk, "stuck.bvh");
        let mut child =
            start(&desk, "convert a.bvh stuck.bvh -o out/ --format glb --report out/rows.jsonl -j 1");
        // Opening returns once the command has come to the pipe, which then gives it nothing.
        let _writer = std::fs::File::options().write(true).open(desk.path("stuck.bvh")).unwrap();
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -{name} {}", child.id()))
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        std::fs::remove_file(desk.path("stuck.bvh")).unwrap();
        assert_eq!(desk.results("out"), ["a.glb"]);
    }
}

#[test]
fn the_time_limit_ends_a_command_that_is_stuck() {
    let desk = Desk::new();
    make_pipe(&desk, "stuck.bvh");
    let run = desk.run("inspect stuck.bvh --limit seconds=0 --json");
    assert_eq!((run.status, run.json()["error"]["kind"].as_str()), (1, Some("over-budget")));
    run.says(&["error: stuck.bvh: ", "--limit seconds=N"]);
}
