//! A request does in memory what its command line does on disk.

use rcsf::{Budget, Error, ErrorKind, Request, Response};
use serde_json::{Value, json};

use crate::desk::{Desk, corners, png};

/// With every file of the desk.
fn request(desk: &Desk, options: &Value) -> Request {
    let mut request = Request::new(&options.to_string()).unwrap();
    for (path, bytes) in desk.contents() {
        bytes.into_iter().for_each(|bytes| request.add_file(path.to_string_lossy(), bytes));
    }
    request
}

fn run(desk: &Desk, command: &str, options: Value) -> Result<Response, Error> {
    request(desk, &options).run(command, &Budget::default())
}

#[test]
fn each_command_gives_the_files_and_the_json_of_its_command_line() {
    let desk = Desk::new();
    desk.done("convert mannequin -o hero.glb");
    desk.done("standards mixamo --save-table own.toml");
    desk.write("map.toml", "[joints]\nLeftToes = ''");
    desk.write_triangle("kit/flag.gltf", "Flag.bin", "skins/flag.png");
    desk.write("kit/flag.bin", corners());
    desk.write("kit/skins/flag.png", png());
    let cases = [
        (
            "retarget",
            json!({"input": ["walk.bvh"], "onto": "hero.glb", "range": [0.5, null], "arm_spacing": -5,
            "mirror": true, "exact": false, "map": "map.toml", "tolerance": "1mm", "output": "a.gltf"}),
        ),
        ("convert", json!({"input": "hero.glb", "to": "own.toml", "max_joints": 40.0, "output": "b.fbx"})),
        ("convert", json!({"input": "walk.bvh", "loop": true, "priority": 4, "output": "c.anim"})),
        (
            "convert",
            json!({"input": "hero.glb", "to": "rcsf", "khr_skeleton_bone": false, "output": "d.glb"}),
        ),
        ("convert", json!({"input": "kit/flag.gltf", "output": "e.glb"})),
        (
            "inspect",
            json!({"input": "walk.bvh", "up": "+y", "save_map": "f.toml", "limit": {"input_bytes": 1e6}}),
        ),
        ("validate", json!({"input": "hero.glb", "as_": "ue5"})),
        ("compare", json!({"input": ["walk.bvh", "a.gltf"], "mirror": true, "start": 0.5})),
        ("preview", json!({"input": "walk.bvh", "times": [0, 1], "size": 32, "output": "g.png"})),
    ];
    for (command, options) in cases {
        let (request, before) = (request(&desk, &options), desk.contents().len());
        let response = request.run(command, &Budget::default()).unwrap();
        let line = request.command_line(command).unwrap()[1..].join(" ");
        let on_disk = desk.run(&format!("{line} --json"));

        assert_eq!(serde_json::from_str::<Value>(&response.json).unwrap(), on_disk.json(), "{line}");
        assert_eq!(response.passed, on_disk.status == 0, "{line}");
        let files = Vec::from_iter(response.outputs.iter().flat_map(|output| &output.files));
        assert_eq!(files.len(), desk.contents().len() - before, "{line}");
        assert!(files.iter().all(|file| file.bytes == desk.read(&file.name)), "{line}");
    }
}

#[test]
fn false_gives_the_opposite_flag_and_a_minus_stays_a_value() {
    let options = json!({"khr_skeleton_bone": false, "up": "-z", "end_bones": false, "input": "-a.glb", "output": "b.glb"});
    let line = request(&Desk::new(), &options).command_line("convert").unwrap().join(" ");
    assert_eq!(line, "rcsf convert --no-khr-skeleton-bone --up=-z --output b.glb -- -a.glb");
}

#[test]
fn options_that_cannot_be_used_are_refused_by_name() {
    let desk = Desk::new();
    let cases = [
        (json!({"mirrror": true}), "mirrror"),
        (json!({"mirror": "no"}), "mirror"),
        (json!({"fps": true}), "fps"),
        (json!({"fps": "fast"}), "fps"),
        (json!({"root_motion": "gone"}), "in-place"),
        (json!({"jobs": 2}), "jobs"),
        (json!({"force": true}), "force"),
        (json!({"help": true}), "help"),
        (json!({"format": "glb", "output": "a.glb"}), "format"),
        (json!({"no_mesh": true}), "no_mesh"),
        (json!({"onto": null}), "onto"),
    ];
    for (change, word) in cases {
        let mut options = json!({"input": "walk.bvh", "onto": "mannequin"});
        options.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let error = run(&desk, "retarget", options).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidOption && error.cause().contains(word),
            "{change}: {error}"
        );
    }
    assert!(run(&desk, "convert", json!({"input": ["walk.bvh", "walk.bvh"]})).is_err());
    assert!(run(&desk, "help", json!({})).is_err());
    assert!(Request::new("[]").is_err());
}

#[test]
fn no_option_reads_the_disk_until_that_is_allowed() {
    let desk = Desk::new();
    desk.write("empty.toml", "");
    let (walk, table) = (desk.path("walk.bvh"), desk.path("empty.toml"));
    let cases = [
        ("retarget", json!({"input": desk.path(""), "onto": "mannequin"})),
        ("retarget", json!({"input": "walk.bvh", "onto": walk})),
        ("convert", json!({"input": "walk.bvh", "to": walk})),
        ("convert", json!({"input": "walk.bvh", "map": table})),
        ("convert", json!({"input": "walk.bvh", "body_model": walk})),
        ("validate", json!({"input": "walk.bvh", "as": walk})),
        ("standards", json!({"input": walk})),
    ];
    for (command, options) in cases {
        let mut request = request(&desk, &options);
        assert_eq!(request.run(command, &Budget::default()).unwrap_err().kind(), ErrorKind::Io, "{options}");
        request.allow_disk();
        request.run(command, &Budget::default()).unwrap();
    }
    desk.holds_only(&["empty.toml", "walk.bvh"]);
}

#[test]
fn steps_taken_apart_give_the_command_s_bytes() {
    let (desk, budget) = (Desk::new(), Budget::default());
    let walk = request(&desk, &json!({"input": "walk.bvh", "unit": "in"})).load(&budget).unwrap();
    let mut retargeting = request(&desk, &json!({"input": "loaded", "onto": "mannequin", "format": "npz"}));
    retargeting.add_asset("loaded", walk.clone());
    let response = retargeting.run("retarget", &budget).unwrap();
    assert!(response.outputs.is_empty());
    desk.done("retarget walk.bvh --unit in --onto mannequin -o a.npz");
    desk.done("convert walk.bvh --unit in -o b.vrma");

    for (asset, name) in [(&response.asset.unwrap(), "a.npz"), (&walk, "b.vrma")] {
        let output = request(&desk, &json!({"output": name})).encode(asset, &budget).unwrap();
        assert!(output.files[0].bytes == desk.read(name), "{name}");
    }
}
