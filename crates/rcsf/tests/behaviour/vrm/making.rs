//! A VRM from a character that was none.

use rcsf_scene::{ImageData, Target};

use super::*;

fn disguised(toy: Toy) -> File {
    File::of(
        &toy.bound_in(Pose::new().arms_down(40.0)).build().with_random_axes(3).wrapped(DQuat::IDENTITY, 0.01),
    )
}

fn thumbnail(file: &File, image: usize) -> image::RgbImage {
    let ImageData::Encoded { bytes, .. } = &file.scene.images[image].data else { panic!("it is missing") };
    image::load_from_memory(bytes).unwrap().to_rgb8()
}

#[test]
fn each_version_gets_its_table_and_its_facing() {
    let hero = disguised(Toy::new());
    let (new, old) = (hero.to("vrm"), hero.to("vrm0"));
    assert_eq!(new.extension("VRMC_vrm")["specVersion"], "1.0");
    assert_eq!(new.scene.extra["extensionsUsed"], json!(["VRMC_vrm"]));
    assert_eq!(old.scene.extra["extensionsUsed"], json!(["VRM"]));
    let hand = &new.extension("VRMC_vrm")["humanoid"]["humanBones"]["leftHand"]["node"];
    assert!(new.world(index(hand)).translation.x > 0.7);
    let bones = list(&old.extension("VRM")["humanoid"]["humanBones"]);
    let hand = &bones.iter().find(|bone| bone["bone"] == "leftHand").unwrap()["node"];
    assert!(old.world(index(hand)).translation.x < -0.7);
    assert_eq!(bones.len(), 51);
}

#[test]
fn it_looks_from_between_its_eyes_with_their_bones() {
    let hero = disguised(Toy::new().with_bone("LeftEye", "Head", dvec3(0.03, 1.7, 0.08), 0.012));
    let (new, old) = (hero.to("vrm"), hero.to("vrm0"));
    let between = |file: &File| file.world(file.node("leftEye")).translation.with_x(0.0);
    let gaze = &new.extension("VRMC_vrm")["lookAt"];
    assert_eq!(gaze["type"], "bone");
    assert_at(new.point(&new.node("head").into(), &gaze["offsetFromHeadBone"]), between(&new));
    let gaze = &old.extension("VRM")["firstPerson"];
    assert_eq!(gaze["lookAtTypeName"], "Bone");
    assert_at(old.point(&gaze["firstPersonBone"], &gaze["firstPersonBoneOffset"]), between(&old));
    assert_eq!(gaze["meshAnnotations"], json!([{ "mesh": 0, "firstPersonFlag": "Auto" }]));
}

#[test]
fn without_eye_bones_it_looks_from_its_face_with_expressions() {
    let new = disguised(Toy::new()).to("vrm");
    let gaze = &new.extension("VRMC_vrm")["lookAt"];
    assert_eq!(
        (&gaze["type"], &gaze["rangeMapVerticalUp"]["outputScale"]),
        (&json!("expression"), &json!(1.0))
    );
    assert!(vector(&gaze["offsetFromHeadBone"]).distance(dvec3(0.0, 0.1, 0.07)) < 0.03);
}

#[test]
fn the_thumbnail_is_a_square_of_the_face_from_the_front_and_is_drawn_once() {
    let hero = File::of(&Toy::new().with_bone("Snout", "Head", dvec3(0.05, 1.7, 0.1), 0.03).build());
    let (new, old) = (hero.to("vrm"), hero.to("vrm0"));
    let picture = thumbnail(&new, index(&new.extension("VRMC_vrm")["meta"]["thumbnailImage"]));
    let (side, backdrop) = (picture.width(), picture[(0, 0)]);
    assert_eq!(picture.height(), side);
    assert!(picture[(side / 2, side / 3)] != backdrop && picture[(side - 1, 0)] == backdrop);

    let texture = &old.scene.textures[index(&old.extension("VRM")["meta"]["texture"])];
    let turned = thumbnail(&old, texture.image.unwrap().0);
    let differing = picture.iter().zip(turned.iter()).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(differing < picture.len() / 200, "0.x is seen from its own front: {differing}");
    assert_eq!(old.to("vrm").to("vrm0").scene.images, old.scene.images);
}

/// 0.x calls the base of the thumb `Proximal`, which in 1.0 is the joint after it.
#[test]
fn the_base_of_the_thumb_stays_its_base_between_versions() {
    let bending = Motion::new(1.0, |time| Pose::new().turn("LeftThumbMetacarpal", Y, 40.0 * time));
    let toy = Toy::new().playing(bending);
    let from_old = old(toy.build()).to("vrm");
    let budget = Budget::default();
    let onto_new = rcsf::retarget(
        [&old(toy.build()).load().unwrap()],
        &new(character()).load().unwrap(),
        &exact(),
        &budget,
    );
    let onto_new =
        File::read(&onto_new.unwrap().encode("out.vrm", &budget).unwrap().files[0].bytes, Report::default());
    for (file, base) in [
        (from_old, "leftThumbMetacarpal"),
        (onto_new, "leftThumbMetacarpal"),
        (new(toy.build()).to("vrm0"), "leftThumbProximal"),
    ] {
        let bends = |node: NodeId| {
            let mut tracks =
                file.scene.clips[0].tracks.iter().filter(|track| track.target == Target::Rotation(node));
            tracks.any(|track| track.sample_quat(0.0).angle_between(track.sample_quat(1.0)) > 0.1)
        };
        let table = &file.scene.declared_map.as_ref().unwrap().joints;
        let bent: Vec<&str> =
            table.iter().filter(|joint| bends(joint.1)).map(|joint| joint.0.as_str()).collect();
        assert_eq!(bent, [base]);
    }
}

#[test]
fn a_vrm_whose_skeleton_stays_keeps_its_json() {
    let before = new(character()).with(&["VRMC_vrm", "extras"], json!({ "mood": 3 }));
    assert_eq!(before.to("its own").scene.extra["extensions"], before.scene.extra["extensions"]);
}
