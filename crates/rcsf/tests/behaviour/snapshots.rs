//! An asset that has passed through bytes is the same asset.

use rcsf::{Asset, Budget, ConvertOptions, ErrorKind, RetargetOptions, Standard};

use crate::kit::*;

fn copied(asset: &Asset) -> Asset {
    Asset::from_snapshot(&asset.to_snapshot()).unwrap()
}

fn retargeted(motion: &Asset, onto: &Asset) -> Asset {
    rcsf::retarget([motion], onto, &RetargetOptions::default(), &Budget::default()).unwrap()
}

#[track_caller]
fn assert_writes_alike(a: &Asset, b: &Asset, name: &str) {
    let [a, b] = [a, b].map(|asset| asset.encode(name, &Budget::default()).unwrap());
    assert!(a.files == b.files, "{name} differs");
    assert_eq!((a.report, a.outcome), (b.report, b.outcome));
}

#[test]
fn copies_retarget_to_the_same_bytes_though_a_capture_s_unit_was_inferred() {
    let (motion, onto) = (performing(walk(1.0)).stored_as(Container::Bvh).load(), character().load());
    let from_copies = retargeted(&copied(&motion), &copied(&onto));
    assert_writes_alike(&from_copies, &retargeted(&motion, &onto), "out.glb");
}

#[test]
fn a_result_keeps_its_figures_and_writes_the_same_files() {
    let motion = performing(walk(1.0)).load();
    for (standard, name) in [("vrm", "out.vrm"), ("unity", "out.fbx"), ("bento", "out.dae")] {
        let mut options = ConvertOptions::default();
        options.to = Some(Standard::named(standard).unwrap());
        let result =
            retargeted(&motion, &rcsf::convert(&character().load(), &options, &Budget::default()).unwrap());
        let copy = copied(&result);
        assert!(format!("{copy:?}") == format!("{result:?}"), "the copy for {standard} differs");
        assert_writes_alike(&copy, &result, name);
    }
}

#[test]
fn damaged_bytes_are_refused() {
    let whole = character().load().to_snapshot();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in [&whole[..whole.len() - 1], &whole[1..], &flipped, &[]] {
        assert_eq!(Asset::from_snapshot(bytes).unwrap_err().kind(), ErrorKind::Corrupt);
    }
}
