use rcsf_formats::{Format, NoSideFiles, ReadOptions};
use rcsf_scene::{Budget, ErrorKind, Limit, Report};

use crate::fixture::*;

#[test]
fn a_faulty_array_is_refused_by_its_key() {
    let mut holed = poses(24);
    holed[2 * 72 + 5] = f64::NAN;
    let faults = [
        ("poses", array(&[FRAMES, 72], &holed), ErrorKind::Corrupt, "poses[2]: it holds the number NaN"),
        ("poses", array(&[FRAMES, 71], &poses(24)), ErrorKind::Unsupported, "poses: its shape is (4, 71)"),
        ("poses", array(&[2, 2, 72], &poses(24)), ErrorKind::Unsupported, "one person"),
        ("poses", array(&[1 << 30, 72], &poses(24)), ErrorKind::Corrupt, "poses: an array of shape"),
        ("poses", array(&[0, 72], &[]), ErrorKind::NoMotion, "no array of SMPL poses"),
        ("poses", raw("|O", false, &[FRAMES], []), ErrorKind::NoMotion, "never unpickled"),
        ("poses", b"poses".to_vec(), ErrorKind::Corrupt, "poses: it is not a NumPy array"),
        (
            "trans",
            array(&[3, 3], &trans()),
            ErrorKind::Corrupt,
            "trans: it has 3 frames, and the poses have 4",
        ),
        ("mocap_framerate", array(&[], &[-1.0]), ErrorKind::Corrupt, "-1 frames a second"),
    ];
    for (key, bytes, kind, words) in faults {
        let arrays = changed(amass(24), &[], vec![(key, bytes)]);
        assert_refused(try_read(&arrays, ReadOptions::default()), kind, words);
    }
}

#[test]
fn limits_hold() {
    for (limit, most) in [(Limit::Keys, 50), (Limit::DecodedBytes, 1000), (Limit::Nodes, 20)] {
        let budget = Budget::default().with_limit(limit, most);
        let outcome = Format::Npz.read(&npz(&amass(24)), &NoSideFiles, &budget, &mut Report::default());
        assert_refused(outcome, ErrorKind::OverBudget, limit.name());
    }
}

#[test]
fn a_cut_file_is_refused_and_a_damaged_header_never_panics() {
    let whole = npz(&amass(24));
    for end in (0..whole.len() - 22).step_by(7) {
        let outcome =
            Format::Npz.read(&whole[..end], &NoSideFiles, &Budget::default(), &mut Report::default());
        assert!(outcome.is_err(), "cut at {end}");
    }
    for (entry, at, byte) in
        (0..5).flat_map(|entry| (0..70).flat_map(move |at| b"09,\xff".map(|byte| (entry, at, byte))))
    {
        let mut arrays = amass(24);
        arrays[entry].1[at] = byte;
        if let Ok((asset, _)) = try_read(&arrays, ReadOptions::default()) {
            write(&asset, "a.npz").unwrap();
        }
    }
}
