//! Names stay text through every writer.

use rcsf::EncodeOptions;

use super::*;

/// Each would end a string, a block, a line or a path in some format, and start something of its own.
const NAMES: [&str; 8] = [
    "a\"b'c\\\"",
    "}\nJOINT Injected\n{ OFFSET 0 0 0 }",
    "\"\n}\ndef Xform \"Injected\" {",
    "\"/><node name=\"Injected\"/><!-- &amp; ]]>",
    "../../up/C:\\x",
    "end\r\n:hierarchy\n#\t@a@ </b>",
    "Model::a\0\u{1}Model\u{7f}\u{2028}\u{ffff}",
    "=1+1 ,;|*?",
];

/// The toy with a chain of joints on its head. They have the names, as do its mesh, its material and its clip.
fn named(names: [&str; 8]) -> Asset {
    let points = [0, 1, 2, 3, 4, 5, 6, 7].map(|link| [0.0, 1.7, -0.12 - 0.03 * f64::from(link)]);
    let toy = Toy::new().with_chain("Hair", "Head", &points, 0.01);
    let mut model = toy.playing(probe().keyed_at([0.0, 0.5, 1.0]).named(&names.concat())).build();
    for (link, name) in names.into_iter().enumerate() {
        let node = model.node(&format!("Hair{}", link + 1));
        model.scene.nodes[node].name = name.into();
    }
    let body = model.node("Body");
    (model.scene.nodes[body].name, model.scene.meshes[0].name) = (names.concat(), names.concat());
    model.scene.materials.push(rcsf_scene::Material { name: names.concat(), ..Default::default() });
    model.scene.meshes[0].primitives[0].material =
        Some(rcsf_scene::MaterialId(model.scene.materials.len() - 1));
    model.load()
}

fn assert_stay_in_the_folder(output: &Output) {
    for file in &output.files {
        let is_plain = |letter: char| !letter.is_control() && !"/\\:*?\"<>|".contains(letter);
        assert!(file.name.starts_with("out") && file.name.chars().all(is_plain), "{:?}", file.name);
    }
}

#[test]
fn no_name_changes_what_a_file_holds() {
    let [odd, plain] = [NAMES, ["A", "B", "C", "D", "E", "F", "G", "H"]].map(named);
    for extension in WRITTEN {
        let [odd, plain] = [&odd, &plain].map(|asset| {
            let output = written(asset, extension).unwrap();
            assert_stay_in_the_folder(&output);
            let found = rcsf::inspect(&read_again(&output), &Budget::default()).unwrap();
            (serde_json::json!(found.contents), found.clips.len(), found.joints.len())
        });
        assert_eq!(odd, plain, "{extension}");
    }
}

#[test]
fn gltf_keeps_any_name_as_it_is() {
    let names = read_again(&written(&named(NAMES), "gltf").unwrap()).node_names();
    assert!(NAMES.iter().all(|name| names.iter().any(|own| own == name)), "{names:?}");
}

#[test]
fn a_clip_s_name_makes_no_path() {
    let mut options = EncodeOptions::default();
    options.split_clips = true;
    assert_stay_in_the_folder(&named(NAMES).encode_with("out.glb", &options, &Budget::default()).unwrap());
}
