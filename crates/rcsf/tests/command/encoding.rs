//! What goes into an output: its clips, its implied standard, and the files for engines.

use crate::desk::{Desk, each};

/// A desk with `two.glb`, which has the clips `walk` and `walk 2`.
fn with_two_clips() -> Desk {
    let desk = Desk::new();
    desk.done("retarget walk.bvh walk.bvh --onto mannequin -o two.glb");
    desk
}

fn text(desk: &Desk, name: &str) -> String {
    String::from_utf8(desk.read(name)).unwrap()
}

#[test]
fn a_format_of_one_clip_refuses_two_and_takes_one_or_a_file_each() {
    let desk = with_two_clips();
    desk.refused("convert two.glb -o out.bvh", "unsupported", "out.bvh").says(&["--clip", "--split-clips"]);
    desk.done("convert two.glb --clip walk -o one.bvh").says(&["[meshes-not-held]"]);
    let run = desk.done("convert two.glb --split-clips -o each.bvh --json");
    assert_eq!(run.json()["outputs"], serde_json::json!(["each_walk.bvh", "each_walk_2.bvh"]));
    desk.holds_only(&["each_walk.bvh", "each_walk_2.bvh", "one.bvh", "two.glb", "walk.bvh"]);
    desk.refused("convert two.glb --split-clips -o each.bvh", "would-overwrite", "each_walk.bvh");
}

#[test]
fn a_retarget_into_such_a_format_takes_the_new_clip() {
    let desk = with_two_clips();
    desk.done("retarget walk.bvh --range ..0.5 --onto two.glb -o new.bvh").says(&["[clips-not-held]"]);
    assert!(desk.inspect("new.bvh")["clips"][0]["seconds"].as_f64().unwrap() < 0.51);
}

#[test]
fn animation_files_have_the_skeleton_and_one_clip_each() {
    let desk = with_two_clips();
    desk.done("convert two.glb --no-mesh --split-clips -o anim.glb");
    let found = desk.inspect("anim_walk_2.glb");
    assert_eq!(
        (&found["contents"]["meshes"], &found["contents"]["joints"]),
        (&0.into(), &desk.inspect("two.glb")["contents"]["joints"])
    );
    assert_eq!(each(&found["clips"], "name"), ["walk 2"]);
    desk.refused("convert two.glb --no-mesh -o bare.vrm", "invalid-option", "bare.vrm").says(&[".vrma"]);
}

#[test]
fn an_extension_implies_its_standard() {
    let desk = Desk::new();
    for (extension, hips) in
        [("x3d", "humanoid_root"), ("npz", "pelvis"), ("npy", "pelvis"), ("vrma", "hips")]
    {
        desk.done(&format!("convert walk.bvh -o walk.{extension}"));
        assert_eq!(desk.inspect(&format!("walk.{extension}"))["joints"]["Hips"]["node"], hips);
        let again = desk.done(&format!("convert walk.{extension} -o again.{extension} --json"));
        assert!(again.json()["conversion"].is_null(), "{extension} was converted twice");
    }
}

#[test]
fn a_standard_gives_its_unit_and_up_axis_and_the_flags_come_first() {
    let desk = Desk::new();
    for (flags, unit, up) in
        [("", 1.0, "+Y"), ("--to ue5", 0.01, "+Z"), ("--to ue5 --out-unit mm --out-up y", 0.001, "+Y")]
    {
        desk.done(&format!("convert mannequin {flags} -o out.dae --force"));
        let space = &desk.inspect("out.dae")["space"];
        assert_eq!((&space["unit_m"], &space["up"]), (&unit.into(), &up.into()), "{flags}");
    }
    desk.refused("convert mannequin --out-up x -o new.dae", "invalid-option", "new.dae");
}

#[test]
fn unity_gets_a_humanoid_description_beside_the_fbx() {
    let desk = Desk::new();
    desk.done("convert mannequin --to unity -o a:b#c.fbx");
    let meta = text(&desk, "a:b#c.fbx.meta");
    assert!(meta.contains("animationType: 3") && meta.contains("- name: \"a:b#c(Clone)\""));
    assert!(meta.contains("boneName: LeftLittleProximal\n      humanName: Left Little Proximal\n"));
    assert!(
        meta.contains("boneName: LeftUpperArm\n      humanName: LeftUpperArm\n") && !meta.contains("Jaw")
    );
    assert!(
        meta.contains(
            "\"LeftUpperLeg\"\n      parentName: \"Hips\"\n      position: {x: -0.09, y: -0.05, z: 0}"
        ),
        "{meta}"
    );
    desk.done("convert mannequin --to unity -o other.glb");
    desk.holds_only(&["a:b#c.fbx", "a:b#c.fbx.meta", "other.glb", "walk.bvh"]);
}

#[test]
fn godot_gets_a_bone_map() {
    let desk = Desk::new();
    desk.done("convert mannequin --to godot --lod mobile -o hero.glb");
    let map = text(&desk, "hero.bone_map.tres");
    assert!(
        map.starts_with("[gd_resource type=\"BoneMap\"")
            && map.contains("bone_map/LeftUpperArm = &\"LeftUpperArm\"\n")
    );
    assert!(map.contains("bone_map/Jaw = &\"\"\n"));
    assert_eq!(map.matches("bone_map/").count(), 56);
}

#[test]
fn animation_files_of_a_retarget_are_for_the_new_clip() {
    let desk = with_two_clips();
    desk.done("retarget walk.bvh --onto two.glb --no-mesh -o bare.glb").says(&["[clips-not-held]"]);
    assert_eq!(each(&desk.inspect("bare.glb")["clips"], "name"), ["walk 3"]);
    desk.done("retarget walk.bvh --onto two.glb --split-clips -o new.bvh");
    desk.holds_only(&["bare.glb", "new_walk_3.bvh", "two.glb", "walk.bvh"]);
}

#[test]
fn writing_again_keeps_unity_s_guid_and_another_body_gets_its_own() {
    let desk = Desk::new();
    let guid = |name: &str| text(&desk, name).lines().nth(1).unwrap().to_owned();
    desk.done("convert mannequin --to unity -o a/hero.fbx");
    desk.done("convert mannequin --unit 0.5 --to unity -o b/hero.fbx");
    let first = guid("a/hero.fbx.meta");
    assert_ne!(first, guid("b/hero.fbx.meta"));
    desk.done("convert mannequin --unit 0.5 --to unity -o a/hero.fbx --force");
    assert_eq!(first, guid("a/hero.fbx.meta"));
}

#[test]
fn two_formats_share_a_side_file_only_if_it_is_the_same() {
    let desk = Desk::new();
    desk.done("convert mannequin --to godot -o hero.glb");
    desk.done("convert mannequin --to godot -o hero.fbx");
    desk.refused(
        "convert mannequin --to godot --lod mobile -o hero.dae",
        "would-overwrite",
        "hero.bone_map.tres",
    );
}

#[test]
fn an_animation_becomes_an_avatar_with_no_flag() {
    let desk = Desk::new();
    desk.done("convert walk.bvh -o walk.vrma");
    desk.done("convert walk.vrma -o walk.vrm");
}

#[test]
fn a_rate_is_kept_in_every_format_whatever_the_clip_s_length() {
    let desk = Desk::new();
    for (command, extension) in ["retarget --onto mannequin", "convert"]
        .into_iter()
        .flat_map(|command| ["glb", "bvh", "fbx", "npz"].map(|extension| (command, extension)))
    {
        desk.done(&format!("{command} walk.bvh --range ..0.5 --fps 25 -o out.{extension} --force"));
        let clip = &desk.inspect(&format!("out.{extension}"))["clips"][0];
        let (frames, seconds) = (clip["frames"].as_f64().unwrap(), clip["seconds"].as_f64().unwrap());
        assert!((seconds - 0.5).abs() < 0.021, "{command} to {extension}: {clip}");
        assert!(((frames - 1.0) / seconds - 25.0).abs() < 0.01, "{command} to {extension}: {clip}");
    }
}

#[test]
fn a_rotation_order_is_every_joint_s_and_changes_no_pose() {
    let desk = Desk::new();
    desk.done("convert walk.bvh --range ..0.5 --rotation-order yzx -o out.bvh");
    let text = String::from_utf8(desk.read("out.bvh")).unwrap();
    assert_eq!(text.matches("Yrotation Zrotation Xrotation").count(), text.matches("CHANNELS").count());
    let found = desk.done("compare walk.bvh out.bvh --json").json();
    assert!(found["clips"][0]["joint_angles"]["worst_error_deg"].as_f64().unwrap() < 0.01);
}

#[test]
fn a_character_can_be_given_the_root_that_its_clips_have() {
    let desk = Desk::new();
    let auxiliary = |line: &str| {
        desk.done(&format!("{line} --to unity -o out.fbx --force"));
        desk.inspect("out.fbx")["auxiliary"].take()
    };
    let of_clip = auxiliary("retarget walk.bvh --onto walk.bvh --root-motion extract --no-mesh");
    assert_ne!(auxiliary("convert walk.bvh"), of_clip);
    assert_eq!(auxiliary("convert walk.bvh --add-root"), of_clip);
    desk.refused("convert walk.bvh --to smplx --add-root -o no.glb", "invalid-option", "walk.bvh");
}

#[test]
fn a_file_that_will_not_do_what_was_meant_has_a_warning() {
    let desk = Desk::new();
    let says = |flags: &str, code: &str| {
        desk.done(&format!("retarget walk.bvh {flags} --range ..0.3 --onto vrm --force"))
            .stderr
            .contains(code)
    };
    assert!(says("--tolerance 1mm -o a.bvh", "[reduction-not-held]"));
    assert!(!says("--tolerance 1mm -o a.glb", "[reduction-not-held]"));
    assert!(says("--fps 8 -o a.bvh", "[rate-not-held]") && !says("--fps 8 -o a.glb", "[rate-not-held]"));
    assert!(says("walk.bvh -o a.vrma", "[several-clips]"));
    assert!(!says("walk.bvh --split-clips -o a.vrma", "[several-clips]"));
    assert!(!says("-o a.vrma", "mesh") && !says("-o a.vrma", "skin"));
}
