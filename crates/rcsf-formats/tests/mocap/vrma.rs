//! VRM animations.

use rcsf_scene::DeclaredMap;
use serde_json::{Value, json};

use crate::fixture::*;

fn declared() -> Asset {
    let mut asset = awkward();
    let bones = [("hips", 1), ("spine", 2), ("leftUpperArm", 3), ("leftLowerArm", 4)];
    let joints = bones.map(|(bone, node)| (bone.to_owned(), NodeId(node))).into();
    asset.declared_map = Some(DeclaredMap { standard: "vrm".to_owned(), joints });
    asset.nodes[5].kind = NodeKind::Plain;
    asset.clips[0].tracks.extend([
        keyed(Target::Expression("happy".into()), |t| [t / 2.0]),
        keyed(Target::Expression("smug".into()), |t| [1.0 - t / 2.0]),
        keyed(Target::Gaze, |t| DQuat::from_rotation_y(t).to_array()),
    ]);
    asset
}

fn facial(asset: &Asset) -> Vec<&Track> {
    asset.clips[0].tracks.iter().filter(|track| track.target.is_facial()).collect()
}

fn as_gltf(files: &Files) -> Asset {
    read(&Files::from([("a.glb".to_owned(), files["a.vrma"].clone())]), "a.glb")
}

/// The file, read after a change to its extension.
fn edited(change: impl FnOnce(&mut Value)) -> Result<(Asset, Report), Error> {
    let mut plain = as_gltf(&write(&declared(), "a.vrma").0);
    change(&mut plain.extra["extensions"]["VRMC_vrm_animation"]);
    let files = Files::from([("a.vrma".to_owned(), write(&plain, "a.glb").0["a.glb"].clone())]);
    try_read(&files, named("a.vrma"), &Budget::default())
}

#[test]
fn bones_expressions_and_the_gaze_come_back() {
    let (files, report) = write(&declared(), "a.vrma");
    let back = read(&files, "a.vrma");
    assert_same_motion(&back, &declared());
    assert_eq!(facial(&back), facial(&declared()));
    assert_eq!(names(&back), ["Hips", "rig:Chest", "Arm", "Hand"]);
    assert_says(&report, "animation-not-held", "Slider");
    assert_says(&write(&back, "a.glb").1, "face-tracks-dropped", "");

    let plain = as_gltf(&files);
    let tables = json!({ "preset": { "happy": { "node": 4 } }, "custom": { "smug": { "node": 5 } } });
    assert_eq!(plain.extra["extensions"]["VRMC_vrm_animation"]["expressions"], tables);
    let shifted = plain.clips[0].tracks.iter().filter(|track| matches!(track.target, Target::Translation(_)));
    assert_eq!(Vec::from_iter(shifted.map(|track| track.target.node().unwrap().0)), [0, 4, 5]);
}

#[test]
fn hips_that_rest_too_high_for_metres_leave_the_unit_open() {
    let mut asset = declared();
    assert_eq!(read(&write(&asset, "a.vrma").0, "a.vrma").space.unit, Some(1.0));
    asset.nodes[0].rest.scale = DVec3::ONE;
    assert_eq!(read(&write(&asset, "a.vrma").0, "a.vrma").space.unit, None);
}

#[test]
fn faulty_tables_are_reported_or_refused() {
    let (asset, report) = edited(|json| {
        json["lookAt"]["node"] = 99.into();
        json["expressions"]["preset"]["happy"]["node"] = 0.into();
    })
    .unwrap();
    assert_eq!(facial(&asset).len(), 1);
    assert_says(&report, "vrma-entry-dropped", "happy, lookAt");
    assert_eq!(edited(|json| json["specVersion"] = "2.0".into()).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(edited(|json| *json = Value::Null).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn another_skeleton_or_no_clip_is_refused() {
    assert!(try_write(&awkward(), "a.vrma").unwrap_err().remedy().unwrap().contains("--to vrm"));
    let still = Asset { clips: Vec::new(), ..declared() };
    assert_eq!(try_write(&still, "a.vrma").unwrap_err().kind(), ErrorKind::NoMotion);
}
