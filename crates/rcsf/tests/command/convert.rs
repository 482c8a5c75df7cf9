//! `--to` and the flags that go with it.

use crate::desk::{Desk, each};

fn joint_names(desk: &Desk, file: &str) -> Vec<String> {
    each(&desk.document(file)["nodes"], "name").into_iter().map(String::from).collect()
}

#[test]
fn convert_prints_the_joints_the_surface_and_the_cost() {
    let desk = Desk::new();
    let run = desk.done("convert mannequin --to ue5 -o ue5.glb");
    run.says(&["[rest-pose-baked]"]);
    assert!(
        ["kept", "added", "rest pose", "influences"].iter().all(|word| run.stdout.contains(word)),
        "{}",
        run.stdout
    );
    let done = &desk
        .done("convert ue5.glb --to mixamo --lod mobile --max-influences 1 -o small.glb --json")
        .json()["conversion"];
    assert_eq!(
        (&done["standard"], &done["after"]["joints"], &done["after"]["influences"]),
        (&"mixamo".into(), &20.into(), &1.into())
    );
    assert!(
        each(&done["kept"], "to").contains(&"mixamorig:Hips")
            && each(&done["lost"], "name").contains(&"ik_foot_l")
    );
    assert!(desk.done("convert ue5.glb -o same.glb --json").json()["conversion"].is_null());
}

#[test]
fn a_character_or_its_saved_table_is_a_standard_and_is_never_replaced() {
    let desk = Desk::new();
    desk.done("convert mannequin --to godot -o studio.glb");
    desk.done("standards studio.glb --save-table studio.toml");
    for standard in ["studio.glb", "studio.toml"] {
        desk.done(&format!("convert mannequin --to {standard} -o out.glb --force"));
        assert!(joint_names(&desk, "out.glb").contains(&"LeftLittleDistal".to_owned()));
    }
    desk.refused("convert mannequin --to studio.glb -o studio.glb --force", "would-overwrite", "studio.glb");
    desk.refused("convert mannequin --to absent.fbx -o new.glb", "io", "absent.fbx");
    desk.fails(1, "convert mannequin --to ue6 -o new.glb").says(&["ue6", "ue5"]);
    assert_eq!(desk.done("standards unreal --json").json()["name"], "ue5");
}

#[test]
fn retarget_takes_a_standard_for_the_character_or_for_the_built_in_body() {
    let desk = Desk::new();
    for onto in ["mannequin --to ue4", "ue4"] {
        desk.done(&format!("retarget walk.bvh --onto {onto} -o out.glb --force"));
        assert!(joint_names(&desk, "out.glb").contains(&"ik_hand_gun".to_owned()));
        assert_eq!(each(&desk.document("out.glb")["animations"], "name"), ["walk"]);
    }
}

#[test]
fn the_vrm_extension_implies_the_standard() {
    let desk = Desk::new();
    desk.done("convert mannequin -o body.vrm");
    assert_eq!(desk.inspect("body.vrm")["family"], "vrm");
    desk.refused("convert mannequin --to ue5 -o other.vrm", "unsupported", "other.vrm");
}

#[test]
fn a_bento_mesh_that_the_gate_cannot_judge_is_kept_only_on_request_and_fails_all_the_same() {
    let desk = Desk::new();
    let mut stiff = rcsf_rig::mannequin();
    stiff.nodes.iter_mut().for_each(|node| node.skin = None);
    let files = rcsf::Format::write(&stiff, "stiff.glb", &Default::default(), &mut Default::default());
    desk.write("stiff.glb", &files.unwrap()[0].bytes);
    desk.refused("convert stiff.glb --to bento -o a.dae", "gate-unproven", "a.dae");
    let kept = desk.run("convert stiff.glb --to bento --keep-unproven -o a.dae --json");
    assert_eq!((kept.status, kept.json()["outcome"].as_str()), (1, Some("unproven")));
    desk.holds_only(&["a.dae", "stiff.glb", "walk.bvh"]);
    desk.done("convert mannequin --to bento -o b.dae").says(&["Include joint positions", "Z offset"]);
}
