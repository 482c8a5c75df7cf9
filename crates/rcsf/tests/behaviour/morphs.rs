//! Morph animation goes with the clip.

use std::sync::Arc;

use glam::Vec3;
use rcsf_scene::{Morph, Target, Track};

use crate::kit::*;

fn with_shapes(mut model: Model, names: &[&str]) -> Model {
    let mesh = &mut model.scene.meshes[0];
    mesh.morph_names = names.iter().map(|&name| name.to_owned()).collect();
    let vertices = Arc::make_mut(&mut mesh.primitives[0].vertices);
    let morph = Morph { positions: vec![Vec3::Z * 0.01; vertices.positions.len()], ..Morph::default() };
    vertices.morphs = vec![morph; names.len()];
    model
}

/// Over two seconds of a walk, the left eye closes fully, the jaw opens by half and the horns grow by a quarter.
fn winking() -> Model {
    let mut model =
        with_shapes(performing(walk(2.0)), &["eyeBlinkLeft", "eyeBlinkRight", "jawOpen", "Horns"]);
    let times: Arc<[f32]> = (0..=60u8).map(|key| f32::from(key) / 30.0).collect();
    let values = times.iter().flat_map(|time| [0.5, 0.0, 0.25, 0.125].map(|rate| rate * time)).collect();
    let track = Track::linear(Target::MorphWeights(model.node("Body")), times, values);
    model.scene.clips[0].tracks.push(track);
    model
}

fn face() -> Model {
    with_shapes(Toy::stocky().build(), &["Horns", "Fcl_EYE_Close_R", "JawOpen", "Fcl_EYE_Close_L", "Belly"])
}

#[track_caller]
fn assert_weights(result: &Playback, time: f32, expected: [f64; 5]) {
    let weights = &result.scene.pose_at(result.clip(), time).morph_weights[face().node("Body")];
    assert_eq!(weights.len(), expected.len());
    for (&weight, expected) in weights.iter().zip(expected) {
        assert_near(weight.into(), expected, 0.005, format!("of {weights:?} at {time} s"));
    }
}

#[test]
fn shapes_of_the_same_name_or_meaning_move_with_or_without_corrections() {
    for result in [corrected(&winking(), &face()), retarget(&winking(), &face())] {
        assert_weights(&result, 1.0, [0.125, 0.0, 0.25, 0.5, 0.0]);
        assert_weights(&result, 2.0, [0.25, 0.0, 0.5, 1.0, 0.0]);
        assert!(!result.report.has("morphs-unmatched"));
    }
}

#[test]
fn a_mirror_winks_with_the_other_eye() {
    let result = retarget_with(&winking(), &face(), &options(|options| options.transfer.mirror = true));
    assert_weights(&result, 2.0, [0.25, 1.0, 0.5, 0.0, 0.0]);
}

#[test]
fn a_range_a_rate_and_a_tolerance_keep_the_face_in_time_with_the_body() {
    let cut = options(|options| {
        (options.start, options.end, options.fps, options.tolerance) =
            (Some(1.0), Some(1.5), Some(24.0), Some(0.001));
    });
    let result = retarget_with(&winking(), &face(), &cut);
    assert_eq!(result.clip().span(), (0.0, 0.5));
    assert_weights(&result, 0.0, [0.125, 0.0, 0.25, 0.5, 0.0]);
    assert_weights(&result, 0.5, [0.1875, 0.0, 0.375, 0.75, 0.0]);
}

#[test]
fn shapes_that_the_character_lacks_are_reported_by_name() {
    let result = corrected(&winking(), &with_shapes(Toy::stocky().build(), &["jawOpen", "eyeBlinkLeft"]));
    let lost = result.report.findings().iter().find(|finding| finding.code == "morphs-unmatched").unwrap();
    assert!(lost.message.contains("Horns") && !lost.message.contains("jawOpen"), "{lost}");
}
