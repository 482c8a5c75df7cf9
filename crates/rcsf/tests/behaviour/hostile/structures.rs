//! Small files that would take a reader's stack, time or memory.

use std::io::{Cursor, Write};

use rcsf::{ErrorKind, Limit};
use serde_json::{Value, json};

use super::*;

const DEEP: usize = 100_000;
/// No memory holds this many of anything.
const HUGE: u64 = 4_000_000_000_000;

fn nested(open: &str, close: &str) -> String {
    open.repeat(DEEP) + &close.repeat(DEEP)
}

fn gltf(mut content: Value) -> String {
    content["asset"] = json!({ "version": "2.0" });
    content.to_string()
}

fn collada(libraries: &str, nodes: &str) -> String {
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">{libraries}
        <library_visual_scenes><visual_scene id="s">{nodes}</visual_scene></library_visual_scenes>
        <scene><instance_visual_scene url="#s"/></scene></COLLADA>"##
    )
}

fn fbx(objects: &str, connections: &str) -> String {
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
    )
}

/// Joints numbered from 1, each under its parent's number.
fn fbx_joints(parents: impl Iterator<Item = usize> + Clone) -> String {
    let links = (1..).zip(parents);
    let joint = |(id, _)| format!("Model: {id}, \"Model::j{id}\", \"LimbNode\" {{\n}}\n");
    let link = |(id, parent)| format!("C: \"OO\",{id},{parent}\n");
    fbx(&String::from_iter(links.clone().map(joint)), &String::from_iter(links.map(link)))
}

fn asf(bones: usize, hierarchy: &str) -> String {
    let bone = |id| format!("begin\nname b{id}\ndirection 0 1 0\nlength 1\naxis 0 0 0 XYZ\nend\n");
    let bones = String::from_iter((0..bones).map(bone));
    format!(":root\norder TX TY TZ RX RY RZ\naxis XYZ\n:bonedata\n{bones}:hierarchy\nbegin\n{hierarchy}end\n")
}

fn npy(shape: &str) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x02\x00", &(header.len() as u32).to_le_bytes()[..], header.as_bytes()].concat()
}

#[track_caller]
fn assert_all_refused<B: AsRef<[u8]>>(budget: &Budget, files: impl IntoIterator<Item = (&'static str, B)>) {
    for (index, (extension, bytes)) in files.into_iter().enumerate() {
        let name = format!("{index}.{extension}");
        let error = try_load(&name, bytes.as_ref(), budget).map(drop).expect_err(&name);
        let is_plain =
            matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::OverBudget | ErrorKind::Unsupported);
        assert!(
            is_plain && error.to_string().contains(&name) && error.to_string().len() < 1000,
            "{name}: {error:.1000}"
        );
    }
}

#[test]
fn nesting_a_hundred_thousand_deep_is_refused() {
    let chain = (1..DEEP).map(|child| json!({ "children": [child] })).chain([json!({})]);
    let bones = String::from_iter((1..DEEP / 2).map(|id| format!("b{} b{id}\n", id - 1)));
    let files = [
        (
            "bvh",
            format!(
                "HIERARCHY\nROOT a\n{{\nOFFSET 0 0 0\n{}}}\n",
                nested("JOINT b\n{\nOFFSET 0 1 0\n", "}\n")
            ),
        ),
        ("gltf", gltf(json!({ "nodes": Vec::from_iter(chain) }))),
        ("gltf", format!(r#"{{"asset":{{"version":"2.0"}},"extras":{}}}"#, nested("[", "]"))),
        ("dae", collada("", &nested("<node>", "</node>"))),
        ("dae", collada(&nested("<extra>", "</extra>"), "")),
        ("x3d", format!("<X3D><Scene>{}</Scene></X3D>", nested("<Transform>", "</Transform>"))),
        ("usda", format!("#usda 1.0\n{}", nested("def Xform \"a\" {\n", "}\n"))),
        ("fbx", fbx(&nested("A: {\n", "}\n"), "")),
        ("fbx", fbx_joints(0..DEEP - 1)),
        ("asf", asf(DEEP / 2, &format!("root b0\n{bones}"))),
        ("jsonl", format!(r#"{{"time":0,"hand":"left","mediapipe":{}}}"#, nested("[", "]"))),
    ];
    assert_all_refused(&Budget::default(), files);
    assert_all_refused(&Budget::default(), [("npy", npy(&nested("(", ",)")))]);
    let lists = format!("#usda 1.0\ndef Xform \"a\" {{\nfloat[] b = {}\n}}", nested("[", "]"));
    assert!(try_load("a.usda", lists.as_bytes(), &Budget::default()).is_ok(), "lists are read flat");
    let table = format!("version = 1\njoints = {}", nested("[", "]"));
    assert!(
        rcsf::JointMap::parse(&table).is_err()
            && Standard::parse(&table).is_err()
            && rcsf::Markers::parse(&table).is_err()
    );
}

#[test]
fn nodes_in_a_circle_are_refused() {
    let instance = r##"<node id="a"><instance_node url="#a"/></node>"##;
    let files = [
        ("gltf", gltf(json!({ "nodes": [{ "children": [1] }, { "children": [0] }] }))),
        ("gltf", gltf(json!({ "nodes": [{ "children": [0] }] }))),
        ("dae", collada("", instance)),
        ("x3d", r#"<X3D><Scene><Transform DEF="a"><Transform USE="a"/></Transform></Scene></X3D>"#.into()),
        ("fbx", fbx_joints([2, 1].into_iter())),
        ("asf", asf(2, "b0 b1\nb1 b0\n")),
    ];
    assert_all_refused(&Budget::default(), files);
    let table = "version = 1\nname = \"a\"\n[joints]\na = { parent = \"b\" }\nb = { parent = \"a\" }";
    assert!(Standard::parse(table).is_err());
}

#[test]
fn a_count_that_the_file_only_declares_takes_no_memory() {
    let mesh = json!({
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": HUGE }],
    });
    let ply = |format| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex {HUGE}\nproperty float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n"
        )
    };
    let texts = [
        ("gltf", gltf(mesh)),
        ("bvh", format!("HIERARCHY\nROOT a\n{{\nOFFSET 0 0 0\nCHANNELS {HUGE} Xrotation\n}}\n")),
        ("ply", ply("ascii")),
        ("ply", ply("binary_little_endian")),
        ("obj", format!("v 0 0 0\nf 1 2 {HUGE}\n")),
    ];
    assert_all_refused(&Budget::default(), texts);
    let mut anim = written(&performer().load(), "anim").unwrap().files[0].bytes.to_vec();
    let joints = anim.windows(7).position(|name| name == b"mPelvis").unwrap() - 4;
    anim[joints..joints + 4].copy_from_slice(&i32::MAX.to_le_bytes());
    let stl = [&[0; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat();
    assert_all_refused(
        &Budget::default(),
        [("npy", npy(&format!("({HUGE}, 22, 3)"))), ("stl", stl), ("anim", anim)],
    );

    let frames = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n}\nMOTION\nFrames: 2000000000\nFrame Time: 1\n5\n";
    let read = try_load("a.bvh", frames.as_bytes(), &Budget::default()).unwrap();
    assert_eq!(rcsf::inspect(&read, &Budget::default()).unwrap().clips[0].frames, 1);
}

#[test]
fn xml_entities_are_not_expanded_or_fetched() {
    let entity = |level| format!("<!ENTITY e{level} \"{}\">", format!("&e{};", level - 1).repeat(10));
    let laughs = format!("<!ENTITY e0 \"ha\">{}", String::from_iter((1..=9).map(entity)));
    let wide = format!("<!ENTITY e9 \"{}\">", "ha".repeat(DEEP));
    for (entities, uses) in [(laughs, 1), (wide, DEEP), ("<!ENTITY e9 SYSTEM \"secret.txt\">".into(), 1)] {
        let name = "&e9;".repeat(uses);
        let files = [
            (
                "dae",
                format!(
                    "<!DOCTYPE COLLADA [{entities}]>{}",
                    collada("", &format!("<node name=\"{name}\"/>"))
                ),
            ),
            (
                "x3d",
                format!("<!DOCTYPE X3D [{entities}]><X3D><Scene><Transform DEF=\"{name}\"/></Scene></X3D>"),
            ),
        ];
        assert_all_refused(&Budget::default(), files);
    }
}

#[test]
fn an_archive_is_not_expanded_past_the_limit() {
    const FRAMES: usize = 20_000;
    let zipped = |members: &[(&str, Vec<u8>)]| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in members {
            archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(bytes).unwrap();
        }
        archive.finish().unwrap().into_inner()
    };
    let zeros = |width: usize| [npy(&format!("({FRAMES}, {width})")), vec![0; 4 * FRAMES * width]].concat();
    let files = [
        ("a.npz", zipped(&[("poses.npy", zeros(72)), ("trans.npy", zeros(3))])),
        ("a.usdz", zipped(&[("a.usda", [&b"#usda 1.0\n"[..], &vec![b' '; 4 << 20]].concat())])),
    ];
    let budget = Budget::default().with_limit(Limit::DecodedBytes, 1 << 20);
    for (name, bytes) in files {
        assert!(bytes.len() < 1 << 16, "{name} is compressed");
        assert_refused(try_load(name, &bytes, &budget), ErrorKind::OverBudget, &["decoded-bytes"]);
    }
}
