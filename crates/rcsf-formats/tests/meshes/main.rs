//! OBJ, STL and PLY.

mod obj;
mod ply;
mod stl;

use std::collections::BTreeMap;

use glam::Vec3;
use rcsf_formats::{Format, ReadOptions};
use rcsf_scene::{Asset, Budget, ErrorKind, Limit, Primitive, Report, Result};

fn try_read(name: &str, bytes: &[u8], beside: &[(&str, &[u8])], budget: &Budget) -> Result<(Asset, Report)> {
    let beside: BTreeMap<_, _> =
        beside.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect();
    let (options, mut report) = (ReadOptions { name, ..ReadOptions::default() }, Report::default());
    Ok((Format::of(name).unwrap().read_with(bytes, &beside, options, budget, &mut report)?, report))
}

fn read(name: &str, bytes: impl AsRef<[u8]>, beside: &[(&str, &[u8])]) -> (Asset, Report) {
    try_read(name, bytes.as_ref(), beside, &Budget::default()).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &str) {
    let error = try_read(name, bytes.as_ref(), &[], &Budget::default()).expect_err(words);
    assert!(error.to_string().contains(words), "{error}");
}

/// The limits hold for a file of four vertices, and no cut or changed byte makes a panic.
fn assert_robust(name: &str, bytes: &[u8]) {
    for limit in [Limit::Vertices, Limit::DecodedBytes] {
        let outcome = try_read(name, bytes, &[], &Budget::default().with_limit(limit, 3));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OverBudget);
    }
    for at in 0..bytes.len() {
        _ = try_read(name, &bytes[..at], &[], &Budget::default());
        for byte in *b"09-/ \n\xff" {
            _ = try_read(name, &[&bytes[..at], &[byte], &bytes[at + 1..]].concat(), &[], &Budget::default());
        }
    }
}

const SQUARE: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y];

fn first(asset: &Asset) -> &Primitive {
    &asset.meshes[0].primitives[0]
}

fn triangles(asset: &Asset) -> Vec<[u32; 3]> {
    first(asset).triangles().collect()
}

/// Two pixels: this colour, and black.
fn png(color: [u8; 3]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let pixels = image::RgbImage::from_raw(2, 1, [color, [0; 3]].concat()).unwrap();
    pixels.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
