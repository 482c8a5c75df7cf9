//! The sheet's layout, the camera and the floor.

use glam::{DVec3, Vec2, Vec3};
use image::{RgbImage, imageops};
use rcsf_preview::{Settings, Subject};
use rcsf_scene::{Morph, Node, NodeId, Target, Transform};

use crate::fixtures::*;

/// The size of the green square, which must be clear of the view's edges.
fn size_in_frame(view: &RgbImage) -> Vec2 {
    let (min, max) = extent(view, GREEN);
    let room = Vec2::new(view.width() as f32, view.height() as f32) - max;
    assert!(min.min_element() >= 2.0 && room.min_element() >= 3.0, "{min} to {max}");
    max - min
}

fn without_notes(view: &RgbImage) -> RgbImage {
    imageops::crop_imm(view, 0, 0, view.width(), view.height() - 16).to_image()
}

#[test]
fn a_sheet_has_a_row_for_each_subject_and_a_column_for_each_moment() {
    let (green, blue, clip) = (square(unlit(GREEN)), square(unlit(BLUE)), travel(1.0, Vec3::X));
    let subjects = [playing(&green, &clip), Subject::new(&blue, "")];
    let asked = [(None, vec![], 6), (Some(1), vec![], 1), (Some(2), vec![0.0, 0.5, 9.0], 3)];
    for (frames, times, columns) in asked {
        let views = views(&subjects, &Settings { frames, times, ..settings() }, columns as u32);
        let middles: Vec<_> = views.iter().map(middle).collect();
        assert_eq!(middles, [vec![GREEN; columns], vec![BLUE; columns]].concat());
    }
}

#[test]
fn times_count_from_each_clips_start() {
    let asset = square(unlit(GREEN));
    let rise = |times| clip(Target::Translation(NodeId(0)), times, &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    let (early, late) = (rise(&[0.0, 1.0]), rise(&[8.0, 9.0]));
    let views = views(&[playing(&asset, &early), playing(&asset, &late)], &settings(), 6);
    assert!(views[..6] == views[6..]);
}

#[test]
fn a_subject_fills_its_view_whatever_its_size_and_place() {
    let expected = size_in_frame(&front(&square(unlit(GREEN))));
    assert!(expected.y > 0.6 * SIZE as f32);
    for (scale, x) in [(0.01, 0.0), (100.0, 0.0), (1.0, 1e9), (1e-20, 0.0), (1e20, 0.0)] {
        let mut asset = square(unlit(GREEN));
        (asset.nodes[0].rest.scale, asset.nodes[0].rest.translation.x) = (DVec3::splat(scale), x);
        assert!(size_in_frame(&front(&asset)).abs_diff_eq(expected, 1.0), "{scale} at {x}");
    }
}

#[test]
fn a_subject_that_travels_or_jumps_stays_in_view_at_one_scale() {
    let asset = square(unlit(GREEN));
    for end in [Vec3::new(150.0, 0.0, 0.0), Vec3::new(0.0, 0.0, -150.0), Vec3::Y, Vec3::Y * 100.0] {
        let clip = travel(30.0, end);
        for follow in [None, Some(NodeId(0))] {
            let views = views(&[Subject { follow, ..playing(&asset, &clip) }], &settings(), 6);
            let first = size_in_frame(&views[0]);
            assert!(first.y > 0.35 * SIZE as f32, "{end}");
            assert!(views.iter().all(|view| size_in_frame(view).abs_diff_eq(first, 2.0)), "{end}");
        }
    }
}

#[test]
fn a_jump_rises_in_the_picture() {
    let (asset, clip) = (square(unlit(GREEN)), travel(1.0, Vec3::Y));
    let views = views(&[playing(&asset, &clip)], &settings(), 6);
    assert!(views.windows(2).all(|pair| extent(&pair[1], GREEN).0.y + 5.0 < extent(&pair[0], GREEN).0.y));
}

#[test]
fn the_grid_is_fixed_to_the_world() {
    let (asset, clip) = (square(unlit(GREEN)), travel(10.0, Vec3::X * 10.0));
    // The squares are 10 cm, so their pattern repeats every 20.
    let settings = Settings { times: vec![1.0, 1.05, 9.0], pitch_degrees: 30.0, ..settings() };
    let views: Vec<_> = views(&[playing(&asset, &clip)], &settings, 3).iter().map(without_notes).collect();
    let differing =
        |other: &RgbImage| views[0].pixels().zip(other.pixels()).filter(|(a, b)| !near(a.0, b.0)).count();
    assert!(differing(&views[1]) > 300);
    assert_eq!(differing(&views[2]), 0);
}

#[test]
fn yaw_is_measured_from_the_way_that_the_body_faces() {
    let mut asset = square(unlit(GREEN));
    asset.nodes[0].rest.rotation = glam::DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let subject = Subject { forward: DVec3::X, ..Subject::new(&asset, "") };
    assert_eq!(
        count(&views(&[subject], &settings(), 4)[0], GREEN),
        count(&front(&square(unlit(GREEN))), GREEN)
    );
}

#[test]
fn what_is_below_the_floor_shows_in_magenta() {
    let magenta = |[red, green, blue]: [u8; 3]| red > 200 && green < 130 && blue > 150;
    let mut asset = square(unlit(GREEN));
    assert!(places(&front(&asset), magenta).is_empty());
    asset.nodes[0].rest.translation.y = -0.5;
    let view = front(&asset);
    let (sunk, above) = (places(&view, magenta), count(&view, GREEN));
    assert!(sunk.len().abs_diff(above) < above / 10);
    assert!(sunk.iter().all(|place| place.y > extent(&view, GREEN).1.y));
}

#[test]
fn a_shadow_is_darkest_under_what_touches_the_floor() {
    let darkest = |height: f64| {
        let mut asset = square(unlit(GREEN));
        asset.nodes[0].rest.translation.y = height;
        let settings = Settings { pitch_degrees: 45.0, cell_size: 240, ..settings() };
        // From behind the square is culled, which leaves its shadow.
        let back = &views(&[Subject::new(&asset, "")], &settings, 4)[3];
        let floor = imageops::crop_imm(back, back.width() / 3, 0, back.width() / 3, back.height()).to_image();
        floor.pixels().map(|pixel| pixel[1]).min().unwrap()
    };
    assert!(darkest(0.0) + 30 < darkest(0.2), "{} {}", darkest(0.0), darkest(0.2));
}

#[test]
fn morph_targets_play() {
    let mut asset = square(unlit(GREEN));
    let lower_top = vec![Vec3::ZERO, Vec3::ZERO, Vec3::NEG_Y / 2.0, Vec3::NEG_Y / 2.0];
    vertices(&mut asset, 0).morphs = vec![Morph { positions: lower_top, ..Morph::default() }];
    let clip = clip(Target::MorphWeights(NodeId(0)), &[0.0, 1.0], &[0.0, 1.0]);
    let views = views(&[playing(&asset, &clip)], &settings(), 6);
    assert!((size_in_frame(&views[0]).y / size_in_frame(&views[5]).y - 2.0).abs() < 0.1);
}

#[test]
fn a_close_up_fills_the_view_and_is_not_hidden_by_the_body() {
    let mut asset = square(unlit(BLUE));
    let hand = add_square(&mut asset, DVec3::new(0.2, 0.5, -0.05), unlit(GREEN));
    asset.nodes[hand].rest.scale = DVec3::splat(0.1);
    let forearm = asset.add_node(Node { children: vec![hand], ..Node::default() }, None);
    asset.nodes[0].children.push(forearm);
    assert_eq!(count(&front(&asset), GREEN), 0);
    let subject = Subject { focus: Some(hand), ..Subject::new(&asset, "") };
    assert!(size_in_frame(&views(&[subject], &settings(), 4)[0]).y > 0.5 * SIZE as f32);
}

#[test]
fn a_close_up_shows_the_limb_in_full_past_a_copy_of_the_joint() {
    let mut asset = square(unlit(BLUE));
    let copy = Node { rest: Transform::from_translation(DVec3::Y), ..Node::default() };
    let (copy, hand) =
        (asset.add_node(copy, Some(NodeId(0))), add_square(&mut asset, DVec3::ZERO, unlit(GREEN)));
    asset.nodes[copy].children.push(hand);
    let subject = Subject { focus: Some(hand), ..Subject::new(&asset, "") };
    assert!(count(&views(&[subject], &settings(), 4)[0], BLUE) > 100);
}

#[test]
fn a_label_in_any_script_leaves_ink_on_its_own_row() {
    let asset = square(unlit(YELLOW));
    let ink = |label: &str| {
        let sheet = sheet_and_report(&[Subject::new(&asset, label), Subject::new(&asset, "")], &settings()).0;
        let dark = places(&sheet, |pixel| near(pixel, [30, 38, 54]));
        assert!(dark.iter().all(|place| place.y < 16.0));
        dark.len()
    };
    assert_eq!(ink(""), 0);
    for label in ["walk", "歩く", "ходьба", "🚶", &"long".repeat(10_000)] {
        assert!(ink(label) > 10, "{label}");
    }
}
