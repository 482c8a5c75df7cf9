//! NumPy files, written and read without the code under test.

use std::f64::consts::FRAC_PI_2;
use std::io::{Cursor, Read, Write};

use glam::{DQuat, DVec3};
use rcsf_formats::{Format, NoSideFiles, ReadOptions};
use rcsf_scene::{Asset, Budget, ErrorKind, Report, Result};

pub type Arrays = Vec<(&'static str, Vec<u8>)>;

pub const FRAMES: usize = 4;

pub fn raw(code: &str, is_fortran: bool, shape: &[usize], data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let shape: String = shape.iter().map(|axis| format!("{axis}, ")).collect();
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{code}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    let start = [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

pub fn array(shape: &[usize], numbers: &[f64]) -> Vec<u8> {
    raw("<f8", false, shape, numbers.iter().flat_map(|number| number.to_le_bytes()))
}

pub fn text(text: &str) -> Vec<u8> {
    raw(&format!("<U{}", text.len()), false, &[], text.chars().flat_map(|c| u32::from(c).to_le_bytes()))
}

pub fn npz(arrays: &Arrays) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (key, bytes) in arrays {
        archive.start_file(format!("{key}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The arrays without those of the keys in `gone`, and with `new` in place of their namesakes.
pub fn changed(mut arrays: Arrays, gone: &[&str], new: Arrays) -> Arrays {
    arrays.retain(|(key, _)| !gone.contains(key) && new.iter().all(|other| other.0 != *key));
    arrays.extend(new);
    arrays
}

/// The elements of an array in a written archive.
pub fn data_of(file: &[u8], key: &str) -> Vec<u8> {
    let (mut archive, mut bytes) = (zip::ZipArchive::new(Cursor::new(file)).unwrap(), Vec::new());
    archive.by_name(&format!("{key}.npy")).expect(key).read_to_end(&mut bytes).unwrap();
    bytes.split_off(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])))
}

pub fn numbers_of(file: &[u8], key: &str) -> Vec<f64> {
    data_of(file, key).as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)).collect()
}

/// Small turns that differ for every joint and frame, on a body that stands in a world with +Z up.
pub fn poses(joints: usize) -> Vec<f64> {
    let mut numbers: Vec<f64> = (0..FRAMES * joints * 3).map(|at| 0.1 * (at as f64 * 1.7).sin()).collect();
    numbers.chunks_mut(3 * joints).for_each(|pose| pose[0] += FRAC_PI_2);
    numbers
}

pub fn trans() -> Vec<f64> {
    (0..FRAMES).flat_map(|frame| [0.1 * frame as f64, 2.0, 0.95]).collect()
}

pub fn amass(joints: usize) -> Arrays {
    vec![
        ("poses", array(&[FRAMES, 3 * joints], &poses(joints))),
        ("trans", array(&[FRAMES, 3], &trans())),
        ("betas", array(&[2], &[0.5, -1.25])),
        ("gender", text("female")),
        ("mocap_framerate", array(&[], &[120.000_045_77])),
    ]
}

/// Some columns of a table of [`FRAMES`] rows.
pub fn columns(table: &[f64], range: std::ops::Range<usize>) -> Vec<u8> {
    let numbers = table.chunks(table.len() / FRAMES).flat_map(|row| row[range.clone()].to_vec());
    array(&[FRAMES, range.len()], &numbers.collect::<Vec<_>>())
}

pub fn try_read(arrays: &Arrays, options: ReadOptions<'_>) -> Result<(Asset, Report)> {
    let mut report = Report::default();
    let asset =
        Format::Npz.read_with(&npz(arrays), &NoSideFiles, options, &Budget::default(), &mut report)?;
    Ok((asset, report))
}

pub fn read(arrays: &Arrays) -> (Asset, Report) {
    try_read(arrays, ReadOptions::default()).unwrap()
}

pub fn write(asset: &Asset, name: &str) -> Result<(Vec<u8>, Report)> {
    let mut report = Report::default();
    Ok((Format::write(asset, name, &Budget::default(), &mut report)?.remove(0).bytes, report))
}

pub fn reread(format: Format, bytes: &[u8]) -> Asset {
    format.read(bytes, &NoSideFiles, &Budget::default(), &mut Report::default()).unwrap()
}

pub fn pose(asset: &Asset, frame: usize) -> Vec<rcsf_scene::Transform> {
    asset.pose_at(&asset.clips[0], asset.clips[0].tracks[0].times[frame]).locals
}

/// Every node's place in the world.
pub fn places(asset: &Asset, frame: usize) -> Vec<DVec3> {
    let world = asset.check(&Budget::default()).unwrap().world(&pose(asset, frame));
    world.iter().map(|matrix| matrix.translation).collect()
}

pub fn turn(poses: &[f64], frame: usize, joint: usize) -> DQuat {
    DQuat::from_scaled_axis(DVec3::from_slice(&poses[frame * poses.len() / FRAMES + 3 * joint..]))
}

/// From a world with +Z up.
pub fn upright(point: DVec3) -> DVec3 {
    DVec3::new(point.x, point.z, -point.y)
}

pub fn flat(points: &[DVec3]) -> Vec<f64> {
    points.iter().flat_map(DVec3::to_array).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], wanted: &[f64]) {
    assert_eq!(found.len(), wanted.len());
    for (at, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        assert!((found - wanted).abs() < 1e-5, "number {at} is {found}, not {wanted}");
    }
}

#[track_caller]
pub fn assert_same_motion(found: &Asset, wanted: &Asset) {
    (0..FRAMES).for_each(|frame| assert_close(&flat(&places(found, frame)), &flat(&places(wanted, frame))));
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("no refusal with {words:?}"));
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}
