//! Expressions.

use rcsf_scene::Material;

use super::*;

/// Each bind of a preset, as the morph target's name and its weight.
fn binds(file: &File, preset: &str) -> Vec<(String, f64)> {
    let binds = list(&file.extension("VRMC_vrm")["expressions"]["preset"][preset]["morphTargetBinds"]);
    let read = |bind: &Value| {
        let mesh = &file.scene.meshes[file.scene.nodes[index(&bind["node"])].mesh.unwrap()];
        (mesh.morph_names[index(&bind["index"])].clone(), bind["weight"].as_f64().unwrap())
    };
    binds.iter().map(read).collect()
}

fn shapes(file: &File, preset: &str) -> Vec<String> {
    binds(file, preset).into_iter().map(|bind| bind.0).collect()
}

fn made_from(names: &[&str]) -> File {
    File::of(&with_shapes(character(), names)).to("vrm")
}

#[test]
fn presets_are_bound_from_the_usual_names() {
    let vroid = made_from(&["Horns", "Fcl_ALL_Joy", "Fcl_MTH_A", "Fcl_EYE_Close", "Fcl_EYE_Close_L"]);
    assert_eq!(binds(&vroid, "happy"), [("Fcl_ALL_Joy".to_owned(), 1.0)]);
    assert_eq!(
        [shapes(&vroid, "blink"), shapes(&vroid, "blinkLeft")],
        [["Fcl_EYE_Close"], ["Fcl_EYE_Close_L"]]
    );
    assert!(shapes(&vroid, "blinkRight").is_empty(), "half a blink is no wink");
    vroid.says("expressions-bound", "happy, aa, blink, blinkLeft");

    let arkit = made_from(&[
        "eyeBlinkLeft",
        "eyeBlinkRight",
        "jawOpen",
        "eyeLookOutLeft",
        "eyeLookInRight",
        "mouthStretchLeft",
    ]);
    assert_eq!(shapes(&arkit, "blink"), ["eyeBlinkLeft", "eyeBlinkRight"]);
    assert_eq!(shapes(&arkit, "lookLeft"), ["eyeLookOutLeft", "eyeLookInRight"]);
    assert_eq!(shapes(&arkit, "aa"), ["jawOpen"]);
    assert_eq!(shapes(&arkit, "ih"), ["jawOpen", "mouthStretchLeft"]);

    let visemes = made_from(&["jawOpen", "viseme_aa", "vrc.v_oh"]);
    assert_eq!([shapes(&visemes, "aa"), shapes(&visemes, "oh")], [["viseme_aa"], ["vrc.v_oh"]]);
}

fn expressive() -> File {
    let mut model = with_shapes(character(), &["jawOpen", "Grin"]);
    model.scene.materials.push(Material { name: "Skin".into(), ..Material::default() });
    let values = json!([
        { "materialName": "Skin", "propertyName": "_Color", "targetValue": [1.0, 0.5, 0.0, 0.5] },
        { "materialName": "Skin", "propertyName": "_MainTex_ST", "targetValue": [1.0, 0.5, 0.25, 0.125] },
    ]);
    let groups = json!([
        { "name": "happy", "presetName": "unknown", "binds": [{ "mesh": 0, "index": 0, "weight": 10.0 }] },
        { "name": "Joy", "presetName": "joy", "binds": [{ "mesh": 0, "index": 1, "weight": 35.0 }],
          "materialValues": values, "isBinary": true },
    ]);
    old(model).with(&["VRM", "blendShapeMaster", "blendShapeGroups"], groups)
}

#[test]
fn an_author_s_expressions_go_to_the_other_version_and_back() {
    let (before, after) = (expressive(), expressive().to("vrm"));
    let tables = &after.extension("VRMC_vrm")["expressions"];
    assert_eq!(binds(&after, "happy"), [("Grin".to_owned(), 0.35)]);
    assert_eq!(tables["custom"].as_object().unwrap().len(), 1, "the other `happy` stays, under another name");
    assert!(shapes(&after, "aa").is_empty(), "nothing is added to an author's own");
    let happy = &tables["preset"]["happy"];
    assert_eq!(happy["isBinary"], true);
    assert_number(&happy["materialColorBinds"][0]["targetValue"][1], 0.21404);
    assert_eq!(
        happy["textureTransformBinds"],
        json!([{ "material": 0, "scale": [1.0, 0.5], "offset": [0.25, 0.375] }])
    );

    let group =
        |file: &File, at: usize| file.extension("VRM")["blendShapeMaster"]["blendShapeGroups"][at].clone();
    let (mut back, original) = (group(&after.to("vrm0"), 0), group(&before, 1));
    let green = &mut back["materialValues"][0]["targetValue"][1];
    assert_number(&std::mem::replace(green, json!(0.5)), 0.5);
    assert_eq!(back, original);
}

#[test]
fn an_override_is_kept_in_the_new_version_and_named_as_lost_in_the_old() {
    let smug = json!({ "custom": { "Smug": { "overrideBlink": "block", "overrideMouth": "blend" } } });
    let hero = new(character()).with(&["VRMC_vrm", "expressions"], smug);
    let smug = hero.to("vrm").extension("VRMC_vrm")["expressions"]["custom"]["Smug"].clone();
    assert_eq!(
        [&smug["overrideBlink"], &smug["overrideLookAt"], &smug["overrideMouth"]],
        ["block", "none", "blend"]
    );
    hero.to("vrm0").says("vrm-settings-dropped", "overriding");
    expressive().to("mixamo").says("vrm-settings-dropped", "expressions");
}
