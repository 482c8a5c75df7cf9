//! The BVH reader: what its numbers mean, the ways that files are spelt, and faulty files.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec4};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rcsf_formats::{Format, NoSideFiles};
use rcsf_scene::{
    Asset, Budget, Error, ErrorKind, Hierarchy, Limit, NodeId, NodeKind, Report, SourceSpace, Target,
    rotation_angle,
};

const SKELETON: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 0.0 90.0 0.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm_End
  {
    OFFSET 0.0 1.0 0.0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 2.5 0.0 0.0
    }
  }
}
";
const ROWS: [&str; 3] = [
    "1.5 91.0 -2.0 90.0 90.0 0.0 0 0 0",
    "2.5 92.0 -3.0 10.0 20.0 30.0 1 2 3",
    "3.5 93.0 -4.0 11.0 21.0 31.0 4 5 6.25",
];

/// Its first row is on line 19.
fn file(declared: usize, rows: &[&str]) -> String {
    format!("{SKELETON}MOTION\nFrames: {declared}\nFrame Time: 0.04\n{}\n", rows.join("\n"))
}

/// One joint at (1, 2, 3), with these channels.
fn joint(channels: &str, rows: &[impl AsRef<str>]) -> Asset {
    let (count, frames) = (channels.split(' ').count(), rows.len());
    let rows: Vec<&str> = rows.iter().map(AsRef::as_ref).collect();
    read(format!(
        "HIERARCHY ROOT A {{ OFFSET 1 2 3 CHANNELS {count} {channels} }}\n\
         MOTION\nFrames: {frames}\nFrame Time: 0.0333333\n{}\n",
        rows.join("\n")
    ))
}

fn read_within(bytes: impl AsRef<[u8]>, budget: &Budget) -> Result<(Asset, Report), Error> {
    let mut report = Report::default();
    Ok((Format::Bvh.read(bytes.as_ref(), &NoSideFiles, budget, &mut report)?, report))
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Asset {
    let (asset, report) = read_within(bytes, &Budget::default()).unwrap();
    assert_eq!(report, Report::default());
    asset
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn the_rest_pose_is_the_offsets_in_the_files_own_space() {
    let asset = read(file(3, &ROWS));
    let nodes: Vec<_> =
        asset.nodes.iter().map(|node| (&*node.name, node.kind, node.rest.translation)).collect();
    let expected = [
        ("Hips", NodeKind::Bone, DVec3::Y * 90.0),
        ("Left Arm_End", NodeKind::Bone, DVec3::Y),
        ("Left Arm_End_End", NodeKind::EndSite, DVec3::X * 2.5),
    ];
    assert_eq!(nodes, expected);
    assert!(asset.nodes.iter().all(|node| node.rest.rotation == DQuat::IDENTITY));
    assert_eq!(asset.space, SourceSpace::default());
}

#[test]
fn rotations_apply_in_channel_order_and_positions_replace_the_offset() {
    let asset = read(file(3, &ROWS));
    let world = Hierarchy::new(&asset.nodes).unwrap().world(&asset.pose_at(&asset.clips[0], 0.0).locals);
    assert_eq!(world[0].translation, DVec3::new(1.5, 91.0, -2.0));
    assert!((world[1].translation - world[0].translation).abs_diff_eq(DVec3::Z, 1e-6));
}

#[test]
fn tracks_share_times_that_start_at_zero_and_do_not_drift() {
    let asset = joint("Xposition Xrotation", &vec!["7 1"; 10_000]);
    let [moved, turned] = &asset.clips[0].tracks[..] else { panic!("expected two tracks") };
    assert!(Arc::ptr_eq(&moved.times, &turned.times));
    assert_eq!(asset.clips[0].span(), (0.0, (9999.0 * 0.0333333) as f32));
    assert_eq!(*read(file(1, &ROWS[..1])).clips[0].tracks[0].times, [0.0]);
}

#[test]
fn each_value_reaches_its_own_joint_whatever_the_channels() {
    let asset = read(
        "HIERARCHY ROOT A { OFFSET 0 0 0 CHANNELS 0
           JOINT B { OFFSET 1 2 3 CHANNELS 4 Yscale Zposition Xscale Xposition JOINT C { OFFSET 0 0 0 } } }
         ROOT D { OFFSET 0 0 0 CHANNELS 1 Yrotation End Site { OFFSET 0 0 0 } }
         MOTION Frames: 1 Frame Time: 1\n2 5 3 6 90",
    );
    let locals = asset.pose_at(&asset.clips[0], 0.0).locals;
    assert_eq!(
        (locals[1].translation, locals[1].scale),
        (DVec3::new(6.0, 2.0, 5.0), DVec3::new(3.0, 2.0, 1.0))
    );
    assert!(rotation_angle(locals[3].rotation, DQuat::from_rotation_y(90f64.to_radians())) < 1e-6);
    assert_eq!(asset.clips[0].tracks.len(), 3);
    assert_eq!(Hierarchy::new(&asset.nodes).unwrap().roots().collect::<Vec<_>>(), [NodeId(0), NodeId(3)]);
}

#[test]
fn positions_that_are_always_zero_or_always_the_offset_make_no_track() {
    let channels = "Xposition Yposition Zposition Xrotation";
    for row in ["0 -0 0.0 5", "1 2 3 5"] {
        let tracks = &joint(channels, &[row; 100]).clips[0].tracks;
        assert_eq!(
            tracks.iter().map(|track| &track.target).collect::<Vec<_>>(),
            [&Target::Rotation(NodeId(0))]
        );
    }
    let late = joint(channels, &[vec!["0 0 0 5"; 99], vec!["0 4 0 5"]].concat());
    assert_eq!(late.clips[0].tracks[0].values, [vec![0.0; 297], vec![0.0, 4.0, 0.0]].concat());
    assert_eq!(joint(channels, &["4 5 6 0"; 2]).clips[0].tracks[0].values, [4.0, 5.0, 6.0].repeat(2));
}

#[test]
fn a_spin_stays_in_one_hemisphere() {
    let rows: Vec<String> = (0..200).map(|frame| (frame * 50 % 360).to_string()).collect();
    let asset = joint("Yrotation", &rows);
    let keys: Vec<Vec4> = asset.clips[0].tracks[0].values.chunks(4).map(Vec4::from_slice).collect();
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.9));
}

#[test]
fn every_spelling_reads_the_same() {
    let plain = file(3, &ROWS);
    let with_rows = |change: fn(&str) -> String| file(3, &[&change(&ROWS.join("\n"))]);
    let spellings = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace('\n', " \n\n"),
        plain.replace('\n', " # note\n// more\n"),
        plain.replace('\n', " "),
        plain.replace("\n{", "{").replace("\n  {", " {"),
        plain.replace('.', ","),
        plain.replace("HIERARCHY\n", ""),
        plain.replace("Frames: 3\n", "").replace("Time: ", "Time :"),
        plain.replace("End Site", "end site").replace("rotation", "ROTATION").replace("OFFSET", "Offset"),
        plain.trim_end().to_owned(),
        format!("\u{feff}{plain}\0\0\u{1a}"),
        format!("Root motion, take 3\nHierarchy as captured\n{plain}"),
        with_rows(|rows| rows.replace(' ', "\t")),
        with_rows(|rows| rows.replace(' ', "\n")),
        with_rows(|rows| rows.replace(" -", "\n  -")),
        with_rows(|rows| rows.replace(".5 ", "5E-1 ").replace(" 9", " +9")),
    ];
    let expected = read(&plain);
    for spelling in spellings {
        assert_eq!(read(&spelling), expected, "{spelling}");
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            read(format!("\u{feff}{plain}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()),
            expected
        );
    }
}

#[test]
fn names_are_kept_whole() {
    for name in ["Bip01 L Hand", "mixamorig:Hips", "End", "Bone #2", "Bone{2}", "左腕", "MOTION"] {
        assert_eq!(read(file(3, &ROWS).replace("Left Arm_End", name)).nodes[1].name, name);
    }
}

#[test]
fn a_skeleton_without_frames_has_no_clip() {
    for motion in ["", "MOTION\n", "MOTION\nFrames: 0\n", "MOTION\nFrames: 0\nFrame Time: 0\n"] {
        let asset = read(format!("{SKELETON}{motion}"));
        assert_eq!((asset.nodes.len(), asset.clips.len()), (3, 0));
    }
}

#[test]
fn complete_rows_are_read_when_the_count_is_wrong() {
    let cut = |last| file(3, &[ROWS[0], ROWS[1], last]);
    let cases = [
        (file(2, &ROWS), 2, 3),
        (file(2, &ROWS[..1]), 2, 1),
        (file(999_999_999_999, &ROWS), 999_999_999_999u64, 3),
        (cut("3.5 93.0"), 3, 2),
        (cut("3.5 93.0 -").trim_end().to_owned(), 3, 2),
        (cut("3.5 9.3e").trim_end().to_owned(), 3, 2),
    ];
    for (text, declared, complete) in cases {
        let (asset, report) = read_within(&text, &Budget::default()).unwrap();
        assert_eq!(asset, read(file(complete, &ROWS[..complete])));
        let [finding] = report.findings() else { panic!("{report:?}") };
        assert_eq!(finding.code, "bvh-frame-count");
        assert!(
            finding.message.contains(&format!("declares {declared} frames but holds {complete} complete"))
        );
    }
}

#[test]
fn text_after_the_last_frame_is_reported() {
    let (asset, report) = read_within(file(3, &ROWS) + "End of take\n", &Budget::default()).unwrap();
    assert_eq!(asset, read(file(3, &ROWS)));
    assert!(report.has("bvh-trailing-text"));
}

#[test]
fn a_fault_is_refused_with_its_line() {
    let plain = file(3, &ROWS);
    let cases = [
        (plain.replace(" 1 2 3", " 1 2"), 20, "has 8"),
        (plain.replace(" 1 2 3", " 1 2 3 4"), 20, "has 10"),
        (plain.replace(" 3\n3.5", "\n3 3.5"), 20, "has 8"),
        (file(3, &["1 2 3"; 3]), 19, "has 3"),
        (file(4, &["1 2 3 4 5 6", "7 8 9"].repeat(2)), 19, "has 6"),
        (file(2, &["1 2 3", "4 5 6", "7 8 9", "1 2 3", "7 8 9"]), 19, "wrapped"),
        (plain.replace("20.0", "nan"), 20, "\"nan\""),
        (plain.replace("20.0", "-1.#IND00"), 20, "-1.#IND00"),
        (plain.replace("20.0", "3.4e38"), 20, "3.4e38"),
        (plain.replace("0.04", "0"), 18, "Frame Time"),
        (plain.replace("Frames: 3", "Frames: -3"), 17, "number of frames"),
        (plain.replace("CHANNELS 3", "CHANNELS 4"), 10, "channel names"),
        (plain.replace("2.5 0.0 0.0", "2.5 0.0"), 13, "OFFSET"),
        (plain.replace("}\nMOTION", "MOTION"), 15, "closing brace of \"Hips\""),
        (plain.replace("MOTION", "}\nMOTION"), 16, "MOTION"),
    ];
    for (text, line, cause) in cases {
        for line_end in ["\n", "\r\n", "\r"] {
            let error = read_within(text.replace('\n', line_end), &Budget::default()).expect_err(&text);
            assert_eq!(
                (error.kind(), error.place()),
                (ErrorKind::Corrupt, Some(&*format!("line {line}"))),
                "{error}"
            );
            assert!(error.cause().contains(cause), "{error}");
        }
    }
    assert!(read_within("<html>", &Budget::default()).unwrap_err().cause().contains("not a BVH"));
}

#[test]
fn a_file_cut_anywhere_is_refused_or_gives_its_first_frames() {
    let plain = file(3, &ROWS);
    let whole = read(&plain);
    for length in 0..plain.len() {
        match read_within(&plain[..length], &Budget::default()) {
            Err(_) => assert!(length < plain.find(ROWS[0]).unwrap(), "{length}"),
            Ok((asset, _)) => {
                assert_eq!(asset.nodes, whole.nodes);
                let moved = asset.clips.first().map_or(&[][..], |clip| &clip.tracks[0].values);
                assert!(whole.clips[0].tracks[0].values.starts_with(moved));
            }
        }
    }
}

#[test]
fn the_budget_is_obeyed() {
    let refusal = |text: &str, budget: &Budget| read_within(text, budget).unwrap_err().kind();
    for (limit, most) in [(Limit::Nodes, 2), (Limit::Depth, 1), (Limit::Keys, 8)] {
        assert_eq!(
            refusal(&file(3, &ROWS), &Budget::default().with_limit(limit, most)),
            ErrorKind::OverBudget
        );
        assert!(read_within(file(3, &ROWS), &Budget::default().with_limit(limit, most + 1)).is_ok());
    }
    let deep = format!("HIERARCHY\n{}{}", "JOINT A {\n".repeat(50_000), "}".repeat(50_000));
    assert_eq!(refusal(&deep, &Budget::default()), ErrorKind::OverBudget);
    assert!(read_within(&deep, &Budget::default().with_limit(Limit::Depth, 50_000)).is_ok());

    let budget = Budget::default();
    let cancel = budget.canceller();
    let budget = budget.with_progress(move |progress| {
        if progress.done > progress.total / 2 {
            cancel.cancel();
        }
    });
    assert_eq!(refusal(&file(300, &ROWS.repeat(100)), &budget), ErrorKind::Cancelled);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_order_of_any_angles_is_accurate(turns in prop::collection::vec((0..3usize, -1e5..1e5), 1..=3)) {
        let channels: Vec<_> = turns.iter().map(|turn| ["Xrotation", "Yrotation", "Zrotation"][turn.0]).collect();
        let angles: Vec<_> = turns.iter().map(|turn| f64::to_string(&turn.1)).collect();
        let asset = joint(&channels.join(" "), &[angles.join(" ")]);
        let turn = |&(axis, degrees): &(usize, f64)| DQuat::from_axis_angle(DVec3::AXES[axis], degrees.to_radians());
        let rotation = asset.pose_at(&asset.clips[0], 0.0).locals[0].rotation;
        prop_assert!(rotation_angle(rotation, turns.iter().map(turn).product()) < 1e-6);
    }

    #[test]
    fn numbers_have_their_exact_value(words in prop::collection::vec("-?[0-9]{1,9}([.,][0-9]{0,10})?", 40)) {
        let asset = joint("Xposition", &words);
        let read: Vec<f32> = asset.clips[0].tracks[0].values.iter().copied().step_by(3).collect();
        let exact: Vec<f32> = words.iter().map(|word| word.replace(',', ".").parse::<f64>().unwrap() as f32).collect();
        prop_assert_eq!(read, exact);
    }

    #[test]
    fn damage_gives_a_sound_asset_or_a_refusal(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = file(3, &ROWS).into_bytes();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Err(error) = read_within(bytes, &Budget::default()) {
            prop_assert_eq!(error.kind(), ErrorKind::Corrupt);
        }
    }
}
