//! Bad input, the budget, and sameness from run to run.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use image::ImageFormat;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rcsf_preview::{Settings, Subject, animation, contact_sheet};
use rcsf_scene::{
    Asset, Budget, ErrorKind, ImageData, Limit, Node, NodeId, Report, Result, Topology, Transform,
};

use crate::fixtures::*;

fn both(subjects: &[Subject<'_>], settings: &Settings, budget: &Budget) -> [Result<Vec<u8>>; 2] {
    [contact_sheet, animation].map(|draw| draw(subjects, settings, budget, &mut Report::default()))
}

fn refusals(subjects: &[Subject<'_>], settings: &Settings, budget: &Budget) -> [Option<ErrorKind>; 2] {
    both(subjects, settings, budget).map(|result| result.err().map(|error| error.kind()))
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let (asset, clip) = (textured_square(16, ImageFormat::Png), travel(0.2, Vec3::ONE));
    let draw = || both(&[playing(&asset, &clip)], &settings(), &Budget::default()).map(Result::unwrap);
    assert!(draw() == draw());
}

#[test]
fn a_damaged_image_is_a_warning_and_its_surface_still_shows() {
    let mut asset = textured_square(16, ImageFormat::Png);
    asset.materials[0].base_color = [0.0, 1.0, 0.0, 1.0];
    let ImageData::Encoded { bytes, .. } = &mut asset.images[0].data else { unreachable!() };
    Arc::make_mut(bytes).truncate(60);
    let report = sheet_and_report(&[Subject::new(&asset, "hero.glb")], &settings()).1;
    let findings: Vec<_> =
        report.findings().iter().map(|found| (found.code, found.file.as_deref())).collect();
    assert_eq!(findings, [("texture-undecodable", Some("hero.glb"))]);
    assert_eq!(middle(&front(&asset)), GREEN);
}

#[test]
fn images_and_the_picture_obey_the_pixel_limit() {
    let (large, small) = (textured_square(400, ImageFormat::Png), textured_square(16, ImageFormat::Png));
    let settings = Settings { fps: 1.0, ..settings() };
    for (asset, most, refusal) in [
        (&small, 100_000, None),
        (&large, 100_000, Some(ErrorKind::OverBudget)),
        (&small, 5_000, Some(ErrorKind::OverBudget)),
    ] {
        let budget = Budget::default().with_limit(Limit::Pixels, most);
        assert_eq!(refusals(&[Subject::new(asset, "")], &settings, &budget), [refusal; 2]);
    }
}

#[test]
fn every_copy_of_a_mesh_counts_towards_the_vertex_limit() {
    let mut asset = square(unlit(GREEN));
    asset.nodes = vec![asset.nodes[0].clone(); 100];
    let budget = Budget::default().with_limit(Limit::Vertices, 100);
    assert_eq!(refusals(&[Subject::new(&asset, "")], &settings(), &budget), [Some(ErrorKind::OverBudget); 2]);
}

#[test]
fn drawing_can_be_cancelled() {
    let (asset, budget) = (square(unlit(GREEN)), Budget::default());
    let canceller = budget.canceller();
    let budget = budget.with_progress(move |progress| {
        if (progress.stage, progress.done) == ("drawing", 1) {
            canceller.cancel();
        }
    });
    assert_eq!(refusals(&[Subject::new(&asset, "")], &settings(), &budget), [Some(ErrorKind::Cancelled); 2]);
}

#[test]
fn impossible_settings_are_refused() {
    let (asset, refused) = (square(unlit(GREEN)), [Some(ErrorKind::InvalidOption); 2]);
    for settings in [
        Settings { cell_size: 0, ..settings() },
        Settings { cell_size: u32::MAX, ..settings() },
        Settings { frames: Some(0), ..settings() },
        Settings { frames: Some(usize::MAX), ..settings() },
        Settings { times: vec![-1.0], ..settings() },
        Settings { times: vec![f32::NAN], ..settings() },
        Settings { fps: 0.0, ..settings() },
        Settings { yaw_degrees: f64::INFINITY, ..settings() },
        Settings { pitch_degrees: 91.0, ..settings() },
    ] {
        assert_eq!(
            refusals(&[Subject::new(&asset, "")], &settings, &Budget::default()),
            refused,
            "{settings:?}"
        );
    }
    let astray = Subject { focus: Some(NodeId(9)), ..Subject::new(&asset, "") };
    for subjects in [vec![], vec![astray]] {
        assert_eq!(refusals(&subjects, &settings(), &Budget::default()), refused);
    }
}

#[test]
fn with_nothing_to_draw_the_floor_shows_and_the_report_says_why() {
    let (mut collapsed, mut lines) = (square(unlit(GREEN)), square(unlit(GREEN)));
    collapsed.nodes[0].rest.scale = DVec3::ZERO;
    lines.meshes[0].primitives[0].topology = Topology::Lines;
    for asset in [&Asset::default(), &collapsed, &lines] {
        let (sheet, report) = sheet_and_report(&[Subject::new(asset, "")], &settings());
        assert!(report.has("nothing-to-draw") && count(&sheet, GREEN) == 0);
        assert_eq!(report.has("points-and-lines-not-drawn"), *asset == lines);
    }
}

fn extreme() -> impl Strategy<Value = f32> {
    prop::sample::select(vec![0.0, 1.0, 1.0, -1.0, 0.3, 1e-38, 1e-12, 1e12, 1e30, f32::MAX, f32::MIN])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_sound_asset_gives_a_picture(
        vectors in prop::array::uniform7(prop::array::uniform3(extreme()).prop_map(Vec3::from_array)),
        seconds in prop::sample::select(vec![1e-30, 1.0, f32::MAX]),
        pitch_degrees in prop::sample::select(vec![-90.0, 0.0, 12.0, 90.0]),
        focus in prop::option::of((0..3_usize).prop_map(NodeId)),
        skeleton: bool,
    ) {
        let [scale, offset, child_scale, corner, uv, end, forward] = vectors;
        let mut asset = textured_square(2, ImageFormat::Png);
        asset.nodes[0].rest.scale = scale.as_dvec3();
        let rest = Transform { scale: child_scale.as_dvec3(), ..Transform::from_translation(offset.as_dvec3()) };
        for parent in [0, 1] {
            asset.add_node(Node { rest, ..asset.nodes[0].clone() }, Some(NodeId(parent)));
            asset.nodes[parent + 1].children.clear();
        }
        vertices(&mut asset, 0).positions[0] = corner;
        vertices(&mut asset, 0).uvs[0][1] = Vec2::new(uv.x, uv.y);
        asset.clips.push(travel(seconds, end));
        asset.check(&Budget::default()).unwrap();

        let subject = Subject { focus, forward: forward.as_dvec3(), ..playing(&asset, &asset.clips[0]) };
        let settings = Settings { cell_size: 32, pitch_degrees, skeleton, ..settings() };
        prop_assert_eq!(sheet_and_report(&[subject], &settings).0.height(), 32);
    }
}
