//! Scales of zero and numbers that are none give a refusal or a sound file, whatever is done with them.

use rcsf::ErrorKind;
use rcsf_scene::Target;

use super::*;

fn assert_sound(what: &str, asset: &Asset) {
    let (budget, mut to_unreal) = (Budget::default(), ConvertOptions::default());
    to_unreal.to = Some(Standard::named("ue5").unwrap());
    let edited = [
        rcsf::retarget([asset], &character().load(), &Default::default(), &budget),
        rcsf::retarget([&short_performer().load()], asset, &Default::default(), &budget),
        rcsf::convert(asset, &to_unreal, &budget),
    ];
    let edited = edited.into_iter().map(|result| result.and_then(|asset| written(&asset, "glb")));
    for outcome in WRITTEN.map(|extension| written(asset, extension)).into_iter().chain(edited) {
        match outcome {
            // A reader refuses what is not finite, or reports that it replaced it.
            Ok(output) => {
                let found = rcsf::inspect(&read_again(&output), &budget).unwrap();
                assert!(!found.report.has("numbers-replaced"), "{what}: {}", output.files[0].name);
            }
            Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{what}"),
        }
    }
}

fn short_performer() -> Model {
    performing(probe().keyed_at([0.0, 0.1, 0.2]))
}

#[test]
fn a_scale_of_zero_is_survived() {
    for (label, scale) in
        [("Hips", DVec3::ZERO), ("LeftLowerArm", DVec3::ZERO), ("Chest", dvec3(1.0, 0.0, 1.0))]
    {
        let mut model = short_performer();
        let node = model.node(label);
        model.scene.nodes[node].rest.scale = scale;
        assert_sound(label, &model.load());
    }
}

#[test]
fn keys_that_are_no_numbers_are_survived() {
    // Our writer refuses them, so they take the place of a number that it writes.
    const MARK: f32 = 0.123_456_79;
    let mut model = short_performer();
    let is_hips = |target: &Target| matches!(target, Target::Translation(_));
    let track = model.scene.clips[0].tracks.iter_mut().find(|track| is_hips(&track.target)).unwrap();
    track.values = vec![MARK; track.values.len()];
    for value in [f32::NAN, f32::NEG_INFINITY, f32::MAX] {
        let mut bytes = model.bytes();
        let marks = bytes.as_chunks_mut().0.iter_mut().filter(|word| **word == MARK.to_le_bytes());
        assert_eq!(marks.map(|word| *word = value.to_le_bytes()).count(), 9);
        match try_load("a.glb", &bytes, &Budget::default()) {
            Ok(asset) => assert_sound(&value.to_string(), &asset),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Corrupt),
        }
    }
}

#[test]
fn a_number_that_is_none_is_refused_in_text() {
    let bvh = String::from_utf8(short_performer().stored_as(Container::Bvh).bytes()).unwrap();
    let (start, _) = bvh.trim_end().rsplit_once(' ').unwrap();
    for word in ["nan", "inf", "1e999", "-1.#IND"] {
        let outcome = try_load("a.bvh", format!("{start} {word}\n").as_bytes(), &Budget::default());
        assert_refused(outcome, ErrorKind::Corrupt, &["line"]);
    }
}

#[test]
fn a_unit_that_takes_a_key_past_single_precision_is_refused() {
    let mut model = short_performer();
    let mut tracks = model.scene.clips[0].tracks.iter_mut();
    tracks.find(|track| matches!(track.target, Target::Translation(_))).unwrap().values[3] = 1e37;
    let (asset, mut options) = (model.load(), rcsf::LoadOptions::default());
    options.unit = Some(1000.0);
    assert_refused(asset.corrected(&options, &Budget::default()), ErrorKind::Corrupt, &["--unit"]);
}
