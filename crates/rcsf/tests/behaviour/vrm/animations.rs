//! VRM animations, played on avatars and taken from them again.

use glam::{EulerRot, Quat};
use rcsf::RetargetOptions;
use rcsf_scene::{Clip, DeclaredMap, Target, Track};

use super::*;

const SHAPES: [&str; 6] = ["Fcl_ALL_Joy", "eyeBlinkLeft", "eyeBlinkRight", "Horns", "lookLeft", "lookDown"];

/// 45 degrees to the left and 18 down.
fn gaze() -> Quat {
    Quat::from_euler(EulerRot::YXZ, 45_f32.to_radians(), 18_f32.to_radians(), 0.0)
}

/// Tracks that reach their last values in half a second.
fn face() -> Vec<Track> {
    let rising = |target, values| Track::linear(target, [0.0, 0.5].into(), values);
    let weights = [("happy", 0.8), ("blinkLeft", 0.6), ("Horns", 0.4)];
    let mut tracks =
        Vec::from(weights.map(|(name, weight)| rising(Target::Expression(name.into()), vec![0.0, weight])));
    tracks.push(rising(Target::Gaze, [Quat::IDENTITY, gaze()].map(|key| key.to_array()).concat()));
    tracks
}

fn load(scene: &rcsf_scene::Asset, name: &str) -> Asset {
    let budget = Budget::default();
    let files = Format::write(scene, name, &budget, &mut Report::default()).unwrap();
    rcsf::load_bytes(name, &files[0].bytes, &NoSideFiles, &Default::default(), &budget).unwrap()
}

/// The probe clip with a face.
fn animation() -> Asset {
    let mut scene = File::of(&performer()).to("vrm").scene;
    scene.clips[0].tracks.extend(face());
    load(&scene, "wave.vrma")
}

fn avatar(has_eyes: bool, standard: &str) -> File {
    let mut toy = Toy::new();
    for (eye, x) in [("LeftEye", 0.03), ("RightEye", -0.03)].into_iter().filter(|_| has_eyes) {
        toy = toy.with_bone(eye, "Head", dvec3(x, 1.66, 0.08), 0.01);
    }
    File::of(&with_shapes(toy.build(), &SHAPES)).to(standard)
}

fn played(motion: &Asset, avatar: &File, options: &RetargetOptions) -> File {
    let budget = Budget::default();
    let result = rcsf::retarget([motion], &avatar.load().unwrap(), options, &budget).unwrap();
    let output = result.encode("out.vrm", &budget).unwrap();
    File::read(&output.files[0].bytes, output.report)
}

#[track_caller]
fn assert_weights(file: &File, expected: [f32; 6]) {
    let pose = file.scene.pose_at(&file.scene.clips[0], 0.5);
    let weights = pose.morph_weights.iter().find(|weights| !weights.is_empty()).unwrap();
    assert!(weights.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{weights:?}");
}

#[test]
fn the_body_and_the_face_play_on_an_avatar_of_either_version() {
    // A 0.x avatar faces the other way, so its nod is about the other end of X.
    for (standard, down) in [("vrm", 2_f32), ("vrm0", -2.0)] {
        let file = played(&animation(), &avatar(true, standard), &exact());
        assert_weights(&file, [0.8, 0.6, 0.0, 0.4, 0.0, 0.0]);
        let expected = Quat::from_euler(EulerRot::YXZ, 5_f32.to_radians(), down.to_radians(), 0.0).as_dquat();
        let pose = file.scene.pose_at(&file.scene.clips[0], 0.5);
        let eyes =
            file.scene.declared_map.iter().flat_map(|map| &map.joints).filter(|bone| bone.0.ends_with("Eye"));
        let misses: Vec<f64> =
            eyes.map(|&(_, eye)| degrees_apart(pose.locals[eye].rotation, expected)).collect();
        assert!(matches!(misses[..], [a, b] if a.max(b) < 0.01), "{standard}: {misses:?}");
    }
    let result = rcsf::retarget([&animation()], &character().load(), &exact(), &Budget::default()).unwrap();
    assert_close(&character().playback_of(&result), &performer().playback());
    assert!(result.report().has("morphs-unmatched"));
}

#[test]
fn an_avatar_with_no_eye_joints_looks_with_expressions_and_a_mirror_swaps_sides() {
    let avatar = avatar(false, "vrm");
    assert_weights(&played(&animation(), &avatar, &exact()), [0.8, 0.6, 0.0, 0.4, 0.5, 0.2]);
    let mirrored = played(&animation(), &avatar, &options(|options| options.transfer.mirror = true));
    assert_weights(&mirrored, [0.8, 0.0, 0.6, 0.4, 0.0, 0.2]);
}

#[test]
fn the_face_is_found_again_in_an_avatars_clip() {
    for has_eyes in [true, false] {
        let (file, budget) = (played(&animation(), &avatar(has_eyes, "vrm"), &exact()), Budget::default());
        let bytes = &file.load().unwrap().encode("back.vrma", &budget).unwrap().files[0].bytes;
        let back = Format::Vrma.read(bytes, &NoSideFiles, &budget, &mut Report::default()).unwrap();
        let found: Vec<&Track> =
            back.clips[0].tracks.iter().filter(|track| track.target.is_facial()).collect();
        assert_eq!(found.len(), face().len());
        for wanted in face() {
            let (mut value, last) = (vec![0.0; wanted.width()], &wanted.values[wanted.width()..]);
            found.iter().find(|track| track.target == wanted.target).unwrap().sample(0.5, &mut value);
            assert!(
                value.iter().zip(last).all(|(a, b)| (a - b).abs() < 1e-3),
                "{:?}: {value:?}",
                wanted.target
            );
        }
    }
}

#[test]
fn an_animation_of_the_face_alone_leaves_the_body_be() {
    let scene = rcsf_scene::Asset {
        declared_map: Some(DeclaredMap { standard: "vrm".to_owned(), joints: Vec::new() }),
        clips: vec![Clip { tracks: face(), ..Clip::default() }],
        ..Default::default()
    };
    let file = played(&load(&scene, "smile.vrma"), &avatar(false, "vrm"), &RetargetOptions::default());
    assert_weights(&file, [0.8, 0.6, 0.0, 0.4, 0.5, 0.2]);
    assert_eq!(file.scene.clips[0].tracks.len(), 1);
}
