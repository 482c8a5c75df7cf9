//! Malformed VRM data is repaired and reported, or refused.

use rcsf::{ErrorKind, Limit, Springs};
use rcsf_scene::Material;

use super::constraints::constrain;
use super::*;

/// The JSON pointer of every value, but of only the first item of a list.
fn pointers(json: &Value, at: String, all: &mut Vec<String>) {
    match json {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, inner)| pointers(inner, format!("{at}/{key}"), all))
        }
        Value::Array(items) => items.iter().take(1).for_each(|inner| pointers(inner, format!("{at}/0"), all)),
        _ => {}
    }
    all.push(at);
}

fn full() -> File {
    let mut model = with_shapes(long_haired().without("Wisp").build(), &["blink"]);
    let extra = json!({ "extensions": { "VRMC_materials_mtoon": { "specVersion": "1.0" } } });
    model.scene.materials.push(Material { extra: extra.as_object().unwrap().clone(), ..Material::default() });
    File::of(&model).try_to("vrm", |options| options.springs = Springs::Auto).unwrap()
}

#[test]
fn no_value_of_any_type_anywhere_stops_it_being_lifted_and_written() {
    let odd =
        [json!(null), json!(-1), json!(0), json!(1e308), json!("x"), json!([[]]), json!({}), json!(4e9)];
    let budget = Budget::default();
    for (file, standard) in [(full(), "vrm0"), (full().to("vrm0"), "vrm")] {
        let mut all = Vec::new();
        pointers(&file.scene.extra["extensions"], String::new(), &mut all);
        all.retain(|pointer| !pointer.contains("humanBones/left") && !pointer.contains("humanBones/right"));
        for part in ["hitRadius", "radius", "weight"] {
            assert!(all.iter().any(|pointer| pointer.ends_with(part)), "the fixture has a {part}");
        }
        for (pointer, value) in all.iter().flat_map(|pointer| odd.iter().map(move |value| (pointer, value))) {
            let (mut scene, report) = (file.scene.clone(), &mut Report::default());
            *scene.extra["extensions"].pointer_mut(pointer).unwrap() = value.clone();
            rcsf_formats::lift_avatar(&mut scene, &budget, report).expect(pointer);
            Format::write(&scene, "same.vrm", &budget, report).expect(pointer);
            scene.declared_map.as_mut().unwrap().standard = standard.to_owned();
            Format::write(&scene, "other.vrm", &budget, report).expect(pointer);
        }
    }
}

#[test]
fn springs_that_break_the_rules_are_cut_down_and_reported() {
    let model = long_haired().build();
    let [first, second, third, foot] =
        ["Hair1", "Hair2", "Hair3", "LeftFoot"].map(|label| json!({ "node": model.node(label).0 }));
    let mut wild = first.clone();
    (wild["dragForce"], wild["extensions"]) = (json!(7), json!({ "VRMC_springBone_limit": {} }));
    let springs = json!({ "springs": [
        { "joints": [wild, { "node": 9999 }, foot, second, second, third], "colliderGroups": [3] },
        { "joints": [first, second] },
    ] });
    let after = new(model).with(&["VRMC_springBone"], springs).to("vrm");
    let [spring] = list(&after.extension("VRMC_springBone")["springs"]) else { panic!("not one chain") };
    let names: Vec<&str> = list(&spring["joints"]).iter().map(|joint| after.name(&joint["node"])).collect();
    assert_eq!((names, &spring["joints"][0]["dragForce"]), (vec!["Hair1", "Hair2", "Hair3"], &json!(1.0)));
    after.says("vrm-repaired", "(6)");
    after.says("vrm-extension-dropped", "VRMC_springBone_limit");
}

#[test]
fn a_circle_of_constraints_is_refused() {
    let mut model = long_haired().build();
    for (label, source) in [("Hair3", "Wisp"), ("Wisp", "Hair3")] {
        let source = model.node(source).0;
        constrain(&mut model, label, json!({ "rotation": { "source": source } }));
    }
    let error = new(model).try_to("vrm", |_| {}).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Corrupt);
    assert!(error.cause().contains("constraint") && error.place().unwrap().starts_with("node"), "{error}");
}

#[test]
fn what_the_new_version_repeats_counts_against_the_budget() {
    let hero = old(long_haired().build());
    let group = json!({ "bones": [hero.node("Hair1")], "colliderGroups": Vec::from_iter(0..4000) });
    let animation = json!({ "boneGroups": [group], "colliderGroups": vec![json!({}); 4000] });
    let mut scene = hero.with(&["VRM", "secondaryAnimation"], animation).scene;
    let budget = Budget::default().with_limit(Limit::DecodedBytes, 1 << 20);
    let error = rcsf_formats::lift_avatar(&mut scene, &budget, &mut Report::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverBudget);
}
