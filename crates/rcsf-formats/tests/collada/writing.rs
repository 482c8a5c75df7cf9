//! What is written, read back and as text.

use std::sync::Arc;

use glam::{DVec3, Quat};
use rcsf_formats::{Format, WriteSpace};
use rcsf_scene::{AlphaMode, Asset, Axis, Budget, Clip, ImageData, Interpolation, Report, Target, Track};

use crate::fixture::{Files, Read, assert_corners, character, png, read, try_read};
use crate::materials::painted;

/// The text, what is read from it, and the writer's report.
fn rewritten(asset: &Asset, space: WriteSpace) -> (String, Read, Report) {
    let mut report = Report::default();
    let files = Format::write_with(asset, "my hero.dae", space, &Budget::default(), &mut report).unwrap();
    let text = String::from_utf8(files[0].bytes.clone()).unwrap();
    let files: Files = files.into_iter().map(|file| (file.name, file.bytes)).collect();
    let back = try_read(&text, &files, &Budget::default()).unwrap();
    (text, back, report)
}

#[track_caller]
fn assert_alike(first: &Read, second: &Read) {
    let moments = (0..first.asset.clips.len())
        .flat_map(|clip| [0.0, 0.3, 0.5, 0.9, 1.0].map(|time| Some((clip, time))));
    for moment in moments.chain([None]) {
        let expected: Vec<[f64; 3]> =
            first.corners(moment).iter().map(|corner| corner.as_dvec3().to_array()).collect();
        assert_corners(&second.corners(moment), &expected);
    }
}

#[test]
fn a_character_comes_back_from_any_space() {
    let first = read(&character());
    for space in [WriteSpace::default(), WriteSpace { unit: 0.01, up: Axis::Z, ..WriteSpace::default() }] {
        let (text, back, report) = rewritten(&first.asset, space);
        assert_alike(&first, &back);
        assert_eq!((back.asset.space.unit, back.asset.space.up), (Some(space.unit), Some(space.up)));
        assert_eq!(back.asset.meshes[0].morph_names, ["smile"]);
        assert!(report.findings().is_empty() && back.report.findings().is_empty());
        assert_eq!(text, rewritten(&first.asset, space).0);
    }
}

#[test]
fn clips_keep_their_names_and_what_lies_between_their_keys() {
    let mut first = read(&character());
    let (arm, times): (_, Arc<[f32]>) = (first.node("arm"), [0.0, 1.0].into());
    let turn = [Quat::IDENTITY, Quat::from_rotation_y(2.0)].map(|key| key.to_array()).concat();
    let turn = Track::linear(Target::Rotation(arm), times.clone(), turn);
    let slide = |interpolation, values| Track {
        interpolation,
        ..Track::linear(Target::Translation(arm), times.clone(), values)
    };
    let jump = slide(Interpolation::Step, vec![0.0, 0.0, 0.0, 1.0, 2.0, 3.0]);
    let swing = slide(Interpolation::CubicSpline, (0..18).map(|i| (i % 5) as f32).collect());
    for (name, tracks) in
        [("Jump <&>", vec![jump.clone()]), ("Both", vec![jump, turn]), ("Swing", vec![swing])]
    {
        first.asset.clips.push(Clip { name: name.into(), tracks, ..Clip::default() });
    }
    let back = rewritten(&first.asset, WriteSpace::default()).1;
    assert_alike(&first, &back);
    assert!(back.asset.clips[1..].iter().map(|clip| &clip.name).eq(["Jump <&>", "Both", "Swing"]));
}

#[test]
fn names_stay_and_ids_are_made_legal() {
    let mut first = read(&character());
    first.asset.nodes[..2].iter_mut().for_each(|node| node.name = "1 \"腰\"/<a>.X".into());
    let (_, back, report) = rewritten(&first.asset, WriteSpace::default());
    assert_alike(&first, &back);
    assert_eq!(back.asset.nodes[1].name, first.asset.nodes[1].name);
    assert!(report.has("names-made-legal"));
}

#[test]
fn joints_and_skins_are_as_second_life_wants_them() {
    let mut first = read(&character());
    let body = first.node("body");
    first.asset.nodes[body].rest.translation = DVec3::ONE;
    let text = rewritten(&first.asset, WriteSpace::default()).0.replace('\n', "");
    for part in [
        r#"<node id="arm" name="arm" sid="arm" type="JOINT"><matrix sid="transform">1 0 0 1 0 1 0 0 "#,
        r#"sid="body" type="NODE"><matrix sid="transform">1 0 0 0 0 1 0 0 0 0 1 0 "#,
        r##"<skin source="#body-mesh"><bind_shape_matrix>1 0 0 0 "##,
        "<skeleton>#hips</skeleton>",
        "<v>0 0 1 1 0 2 1 3</v>",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_texture_goes_beside_the_file_with_its_tint() {
    let files = Files::from([("a.png".to_owned(), png(&[[255; 4], [255, 255, 255, 100]]))]);
    let slots = r#"<diffuse><texture texture="picture"/></diffuse><transparent><texture texture="picture"/></transparent>"#;
    let mut asset = painted("<init_from>a.png</init_from>", "", slots, &files).asset;
    let material = &mut asset.materials[0];
    (material.base_color, material.roughness, material.metallic) = ([1.0, 0.5, 0.0, 0.5], 0.5, 1.0);
    material.double_sided = false;
    let (text, back, report) = rewritten(&asset, WriteSpace::default());
    assert!(text.contains("my%20hero.tinted_0_a.png") && report.has("collada-not-carried"));
    let material = &back.asset.materials[0];
    assert_eq!((&*material.name, material.base_color[3], material.roughness), ("Skin", 0.5, 0.5));
    assert!(material.alpha_mode == AlphaMode::Blend && !material.double_sided);
    let ImageData::Encoded { bytes, .. } = &back.asset.images[0].data else { panic!("the image is missing") };
    assert_eq!(image::load_from_memory(bytes).unwrap().into_rgba8().get_pixel(1, 0).0, [255, 188, 0, 100]);
}

#[test]
fn a_channel_that_moves_nothing_is_written_only_for_the_clips_length() {
    for (end, is_written) in [(1.0, false), (2.0, true)] {
        let mut asset = read(&character()).asset;
        let weights = asset.clips[0].tracks.last_mut().unwrap();
        (weights.times, weights.values) = ([0.0, end].into(), vec![0.25; 2]);
        let (text, back, _) = rewritten(&asset, WriteSpace::default());
        assert_eq!((text.contains("weights(0)"), back.asset.clips[0].duration()), (is_written, end));
    }
}
