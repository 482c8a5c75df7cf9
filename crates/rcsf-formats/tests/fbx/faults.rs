//! Damaged files, and the Budget.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DAffine3;
use image::ImageFormat::{Png, Tga};
use proptest::prelude::*;
use rcsf_formats::{Format, NoSideFiles};
use rcsf_scene::{Asset, Budget, ErrorKind, Limit, Report, Result};

use crate::fixture::{Fbx, ROOT, TRIANGLE, array, layer, picture, seeded};

/// A little of everything.
fn character() -> Fbx {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0, 90.0, 0.0]);
    let spine = fbx.node("Spine", "LimbNode", hips, &[("InheritType", &[2.0]), ("Lcl Scaling", &[1.0; 3])]);
    fbx.bone("Head", spine, [0.0, 50.0, 0.0]);
    let layers = layer("UV", "UV", 0, "map", &[0.5; 6]) + &layer("Color", "Colors", 0, "", &[0.5; 12]);
    let (body, geometry) = fbx.triangle("Body", ROOT, &[], &layers);
    let skin = fbx.skin(geometry);
    fbx.cluster(skin, hips, [DAffine3::IDENTITY; 2], &[(0, 1.0), (1, 0.5)]);
    fbx.cluster(skin, spine, [DAffine3::IDENTITY; 2], &[(1, 0.5), (2, 1.0)]);
    let smile = fbx.blend_channel(geometry, "Smile", 10.0, &[(50.0, [1.0; 3]), (100.0, [2.0; 3])]);
    let material = fbx.material(body, "Skin", "phong", &[("DiffuseColor", &[0.5; 3]), ("Opacity", &[1.0])]);
    fbx.paint(material, "DiffuseColor", "skin.tga", &picture(Tga, &[[1, 2, 3], [4, 5, 6]]));
    fbx.paint(material, "TransparentColor", "cut.png", &picture(Png, &[[0; 3], [255; 3]]));
    let take = fbx.take("Wave", 0.0, 0.2);
    fbx.animate(take, hips, "Lcl Scaling", &[(0.0, [1.0; 3]), (0.2, [1.0, 2.0, 1.0])]);
    fbx.animate(take, smile, "DeformPercent", &[(0.0, [0.0]), (0.2, [100.0])]);
    fbx
}

fn read(bytes: &[u8]) -> Result<Asset> {
    let budget = Budget::default().with_limit(Limit::Keys, 10_000).with_limit(Limit::DecodedBytes, 1 << 24);
    Format::Fbx.read(bytes, &NoSideFiles, &budget, &mut Report::default())
}

#[test]
fn the_same_bytes_give_the_same_asset() {
    assert_eq!(character().read().asset, character().read().asset);
}

#[test]
fn what_is_not_fbx_is_refused() {
    for bytes in [
        &b"<!DOCTYPE html>"[..],
        b"v 0 0 0\nf 1 1 1\n",
        b" ",
        b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x40",
    ] {
        assert_eq!(read(bytes).unwrap_err().kind(), ErrorKind::Corrupt);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let text = character().text();
    for length in 0..text.trim_end().len() {
        let refusal = read(&text.as_bytes()[..length]).err();
        let tail = &text[length.saturating_sub(30)..length];
        assert!(refusal.is_some(), "read a file that ends with {tail:?}");
    }
}

#[test]
fn a_loop_of_parents_is_refused() {
    let mut fbx = Fbx::new(&[]);
    let [a, b] = ["A", "B"].map(|name| fbx.object("Model", name, "Null", "", None));
    fbx.connect(a, b);
    fbx.connect(b, a);
    assert_eq!(read(fbx.text().as_bytes()).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn a_corner_out_of_range_is_refused_and_a_uv_out_of_range_is_a_warning() {
    let mut fbx = Fbx::new(&[]);
    let uvs = layer("UV", "UV", 0, "map", &[0.5; 6]);
    let uvs = uvs.replace("\"Direct\"\n", &format!("\"IndexToDirect\"\n{}", array("UVIndex", [0, 1, 70])));
    fbx.triangle("Body", ROOT, &[], &uvs);
    assert_eq!(fbx.read().codes(), ["fbx-damaged"]);

    let node = fbx.node("Torn", "Mesh", ROOT, &[]);
    fbx.geometry(node, &TRIANGLE, &[&[0, 1, 70]], "");
    assert_eq!(read(fbx.text().as_bytes()).unwrap_err().kind(), ErrorKind::Corrupt);
}

#[test]
fn every_limit_is_obeyed_and_named() {
    for limit in Limit::all() {
        let budget = Budget::default().with_limit(limit, u64::from(limit != Limit::Seconds)).timed();
        let error = character().read_within(&budget).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OverBudget);
        assert!(error.remedy().unwrap().contains(limit.name()), "{error}");
    }
}

#[test]
fn a_take_of_years_is_refused_before_it_is_sampled() {
    let mut fbx = Fbx::new(&[]);
    let hips = fbx.bone("Hips", ROOT, [0.0; 3]);
    let take = fbx.take("Forever", 0.0, 1e8);
    fbx.animate(take, hips, "Lcl Rotation", &[(0.0, [0.0; 3]), (1e8, [1.0; 3])]);
    let error = fbx.read_within(&Budget::default()).unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::OverBudget, Some("take \"Forever\"")));
}

#[test]
fn reading_can_be_cancelled_at_every_checkpoint() {
    let mut fbx = character();
    // Long enough for ufbx to report progress.
    fbx.object("Padding", "", "", &"; padding\n".repeat(10_000), None);
    let cancelled_at = |checkpoint| {
        let (budget, seen) = (Budget::default(), AtomicUsize::new(0));
        let cancel = budget.canceller();
        let budget = budget.with_progress(move |_| {
            if seen.fetch_add(1, Ordering::Relaxed) == checkpoint {
                cancel.cancel();
            }
        });
        fbx.read_within(&budget).err()
    };
    let errors: Vec<_> = (0..).map_while(cancelled_at).collect();
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Cancelled));
    assert!(errors.iter().filter(|error| error.cause() == "cancelled while reading").count() > 1);
    assert!(errors.last().unwrap().cause().ends_with("sampling takes"));
}

/// The read ends with a sound Asset, as `Format::read` checks, or with a refusal that says what to try.
fn assert_handled(bytes: &[u8]) {
    if let Err(error) = read(bytes) {
        assert!(error.remedy().is_some(), "{error}");
    }
}

#[test]
fn any_number_may_be_replaced_by_a_wild_one() {
    let text = character().text();
    let tokens: Vec<&str> = text.split_inclusive([',', ' ', '\n']).collect();
    for (place, token) in tokens.iter().enumerate() {
        let (number, separator) = token.split_at(token.len() - 1);
        for wild in
            ["0", "-7", "4294967295", "1e308", "1.#QNAN"].iter().filter(|_| number.parse::<f64>().is_ok())
        {
            assert_handled(
                [&tokens[..place].concat(), *wild, separator, &tokens[place + 1..].concat()]
                    .concat()
                    .as_bytes(),
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_bytes_may_be_changed(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = character().text().into_bytes();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        assert_handled(&bytes);
    }
}
