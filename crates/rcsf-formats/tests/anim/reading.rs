use glam::{DQuat, DVec3};
use rcsf_formats::second_life::play_as_uploaded;
use rcsf_formats::{Format, NoSideFiles};
use rcsf_scene::{Budget, ErrorKind, Limit, Report};

use crate::fixture::*;

/// The step for the sine of 45 degrees.
const QUARTER_TURN: u16 = 55_937;

fn raised_arm() -> Vec<u8> {
    anim(&[
        ("mPelvis", -1, &[], &[[0, ZERO, ZERO, ZERO], [65_535, 39_321, 29_491, ZERO]]),
        ("lShldr", 6, &[[30_000, QUARTER_TURN, ZERO, ZERO]], &[]),
    ])
}

#[test]
fn keys_are_in_the_viewer_s_axes_and_the_pelvis_moves_from_where_it_stands() {
    let asset =
        Format::Anim.read(&raised_arm(), &NoSideFiles, &Budget::default(), &mut Report::default()).unwrap();
    assert_eq!(asset.clips[0].span(), (0.0, 2.0));
    assert!(place(&asset, "mPelvis", 2.0).distance(DVec3::new(1.0, -0.5, 1.067)) < 1e-3);
    let arm = place(&asset, "mElbowLeft", 0.0) - place(&asset, "mShoulderLeft", 0.0);
    assert!(arm.normalize().distance(DVec3::Z) < 1e-3, "{arm}");
}

#[test]
fn a_file_keeps_its_length_when_its_keys_end_early_and_they_may_come_in_any_order() {
    let keys = [[40_000, ZERO, ZERO, ZERO], [20_000, 0, 0, 0], [20_000, 33_000, ZERO, ZERO]];
    let (asset, _) = play("a.anim", &anim(&[("mHead", -1, &keys, &[])])).unwrap();
    assert_eq!(asset.clips[0].span(), (0.0, 2.0));
    assert!((asset.clips[0].tracks[0].sample_quat(0.0).x - 0.0071).abs() < 1e-4);
}

#[test]
fn a_wide_turn_is_blended_as_a_viewer_blends_it() {
    let keys = [[0, ZERO, ZERO, ZERO], [65_535, ZERO, ZERO, 65_000]];
    let (asset, _) = play("a.anim", &anim(&[("mHead", -1, &keys, &[])])).unwrap();
    let track = &asset.clips[0].tracks[0];
    let blended = DQuat::IDENTITY.lerp(track.sample_quat(2.0).as_dquat(), 0.25);
    assert!(track.sample_quat(0.5).as_dquat().angle_between(blended).to_degrees() < 0.5);
}

#[test]
fn the_first_version_has_floats_and_degrees() {
    let mut bytes = anim(&[("mShoulderLeft", -1, &[], &[])]);
    bytes[..4].copy_from_slice(&[0, 0, 1, 0]);
    bytes.truncate(bytes.len() - 12);
    bytes.extend(1_i32.to_le_bytes());
    bytes.extend([0.0_f32, 90.0, 0.0, 0.0].into_iter().flat_map(f32::to_le_bytes).chain([0; 8]));
    let (asset, _) = play("a.anim", &bytes).unwrap();
    let arm = place(&asset, "mElbowLeft", 1.0) - place(&asset, "mShoulderLeft", 1.0);
    assert!(arm.normalize().distance(DVec3::Z) < 1e-3, "{arm}");
}

#[test]
fn what_is_odd_or_left_out_is_reported() {
    let mut bytes = anim(&[("mPelvis", 4, &[], &[[0, ZERO, ZERO, 39_760]]), ("Antenna", 4, &[[0; 4]], &[])]);
    bytes.truncate(bytes.len() - 4);
    bytes.extend(1_i32.to_le_bytes().into_iter().chain([0; 86]));
    let (asset, report) = play("a.anim", &bytes).unwrap();
    assert!((place(&asset, "mPelvis", 0.0).z - 2.134).abs() < 1e-3);
    let codes: Vec<&str> = report.findings().iter().map(|finding| finding.code).collect();
    assert_eq!(codes, ["anim-constraints", "anim-upload-refused", "anim-pelvis-lifted"]);
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_with_the_place() {
    let whole = raised_arm();
    for length in 0..whole.len() {
        let error = play("a.anim", &whole[..length]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Corrupt, "{length}");
        assert!(error.place().unwrap().starts_with("byte "));
    }
}

#[test]
fn no_damaged_byte_makes_a_panic_in_reading_or_in_writing_again() {
    let whole = raised_arm();
    let mut read = 0;
    for (at, value) in (0..whole.len()).flat_map(|at| [0x00, 0x7f, 0x80, 0xff].map(|value| (at, value))) {
        let mut bytes = whole.clone();
        bytes[at] = value;
        if let Ok((again, _)) = play("a.anim", &bytes).and_then(|(asset, _)| write(&asset, "b.anim")) {
            play("b.anim", &again).unwrap();
            read += 1;
        }
    }
    assert!(read > whole.len());
}

#[test]
fn other_programs_files_and_too_many_keys_are_refused() {
    assert!(play("a.anim", b"%YAML 1.1\n").unwrap_err().to_string().contains("Unity"));
    let budget = Budget::default().with_limit(Limit::Keys, 2);
    let error = play_as_uploaded("a.anim", &raised_arm(), &budget, &mut Report::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverBudget);
}
