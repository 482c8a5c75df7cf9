use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DMat3, DQuat, DVec3};
use rcsf_formats::ReadOptions;
use rcsf_scene::{Axis, SourceSpace, rotation_angle};

use crate::fixture::*;

#[test]
fn each_joint_takes_its_own_columns_on_an_upright_body() {
    for (joints, name, row) in [(24, "right_hand", 23), (52, "left_pinky1", 28), (55, "jaw", 22)] {
        let (asset, report) = read(&amass(joints));
        assert_eq!((asset.nodes.len(), asset.nodes[row].name.as_str()), (joints, name));
        assert!(report.has("approximate-body") && !report.has("frame-rate"));
        assert!(asset.nodes.iter().all(|node| node.rest.rotation == DQuat::IDENTITY));
        for (joint, local) in pose(&asset, 2).iter().enumerate() {
            let world = if joint == 0 { DQuat::from_rotation_x(-FRAC_PI_2) } else { DQuat::IDENTITY };
            assert!(rotation_angle(local.rotation, world * turn(&poses(joints), 2, joint)) < 1e-6);
        }
        assert_close(&places(&asset, 2)[0].to_array()[..2], &[0.2, 0.95]);
    }
}

#[test]
fn every_spelling_and_storage_gives_the_same_motion() {
    let (all, base) = (poses(55), read(&amass(55)).0);
    let by_column = (0..all.len()).flat_map(|at| all[at % FRAMES * 165 + at / FRAMES].to_le_bytes());
    let matrices = (0..FRAMES * 55)
        .flat_map(|at| DMat3::from_quat(turn(&all, at / 55, at % 55)).transpose().to_cols_array());
    let parts = |keys: [&'static str; 5]| -> Arrays {
        keys.into_iter()
            .zip([0..3, 3..66, 66..69, 69..75, 75..165].map(|range| columns(&all, range)))
            .collect()
    };
    let variants = [
        vec![("poses", raw("<f8", true, &[FRAMES, 165], by_column))],
        vec![(
            "pose",
            raw(">f4", false, &[FRAMES, 55, 3], all.iter().flat_map(|&n| (n as f32).to_be_bytes())),
        )],
        vec![("fullpose", array(&[1, FRAMES, 165], &all))],
        vec![("poses", array(&[FRAMES, 55, 3, 3], &matrices.collect::<Vec<_>>()))],
        vec![("bodyPose", columns(&all, 0..66))]
            .into_iter()
            .chain(parts(["", "x", "jawPose", "eyePose", "handPose"]).split_off(2))
            .collect(),
        parts(["root_orient", "pose_body", "pose_jaw", "pose_eye", "pose_hand"]),
    ];
    for variant in variants {
        let (asset, report) = read(&changed(amass(55), &["poses"], variant));
        assert_same_motion(&asset, &base);
        assert!(!report.has("arrays-unused"));
    }
}

#[test]
fn the_frame_rate_is_the_file_s_or_the_user_s_or_assumed() {
    let rate = |new: Arrays, fps| {
        let arrays = changed(amass(24), &["mocap_framerate"], new);
        let (asset, report) = try_read(&arrays, ReadOptions { fps, ..ReadOptions::default() }).unwrap();
        ((3.0 / asset.clips[0].duration()).round(), report.has("frame-rate"))
    };
    let whole = || vec![("mocap_frame_rate", raw("<i8", false, &[], 60_i64.to_le_bytes()))];
    assert_eq!(rate(whole(), Some(25.0)), (60.0, false));
    assert_eq!(rate(vec![("fps", raw("<f2", false, &[1], 0x4e00_u16.to_le_bytes()))], None), (24.0, false));
    assert_eq!(rate(vec![], Some(25.0)), (25.0, false));
    assert_eq!(rate(vec![], None), (30.0, true));
}

#[test]
fn the_stance_and_the_floor_tell_the_up_axis_and_the_user_overrules_them() {
    let still = |root: DVec3, trans: [f64; 3]| {
        let pose: Vec<f64> = root.to_array().into_iter().chain([0.0; 69]).collect();
        vec![("poses", array(&[72], &pose)), ("trans", array(&[3], &trans))]
    };
    let cases = [
        ("standing", DVec3::X * FRAC_PI_2, [0.0, 0.0, 0.95], Axis::Z),
        ("standing", DVec3::ZERO, [0.0, 1.18, 0.0], Axis::Y),
        ("centred", DVec3::ZERO, [0.0; 3], Axis::Y),
        ("lying on its back", DVec3::Z * 0.8, [0.0, 0.3, 0.12], Axis::Z),
        ("before a camera", DVec3::X * PI, [0.0, 0.2, 4.0], Axis::NegY),
    ];
    for (stance, root, trans, up) in cases {
        assert_eq!(read(&still(root, trans)).0.space.up, Some(up), "{stance}");
    }
    let space = SourceSpace { unit: Some(0.01), up: Some(Axis::Z), forward: None };
    let told = ReadOptions { space, ..ReadOptions::default() };
    let (asset, report) = try_read(&still(DVec3::ZERO, [0.0, 118.0, 40.0]), told).unwrap();
    assert!(!report.has("up-axis"));
    assert_close(&[places(&asset, 0)[0].y, asset.nodes[0].rest.translation.y], &[0.4, 0.95]);
}

#[test]
fn what_is_skipped_or_averaged_is_reported() {
    let new = vec![
        ("labels", raw("|O", false, &[], *b"not a pickle")),
        ("gender", raw("|O", false, &[], *b"nor this")),
        ("dmpls", array(&[FRAMES, 1], &[0.0; FRAMES])),
        ("betas", array(&[2, 2], &[1.0, 2.0, 3.0, 6.0])),
    ];
    let (asset, report) = read(&changed(amass(52), &["trans"], new));
    let unused = report.findings().iter().find(|finding| finding.code == "arrays-unused").unwrap();
    assert!(unused.message.ends_with(": labels, gender"), "{}", unused.message);
    assert!(report.has("betas-averaged") && report.has("trans-missing"));
    assert_eq!(numbers_of(&write(&asset, "a.npz").unwrap().0, "betas"), [2.0, 4.0]);
}
