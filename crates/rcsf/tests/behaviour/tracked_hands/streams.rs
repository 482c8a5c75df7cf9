//! Streams of tracked hands, read and played on a body.

use rcsf::{ErrorKind, RetargetOptions};

use super::*;

#[track_caller]
fn played(stream: &Asset, target: &Model) -> Playback {
    let result = rcsf::retarget([stream], &target.load(), &RetargetOptions::default(), &Budget::default());
    target.playback_of(&result.unwrap())
}

#[test]
fn a_curl_moves_its_own_finger_towards_the_palm_in_every_layout() {
    let target = character().with_random_axes(5);
    for (layout, side) in LAYOUTS.into_iter().flat_map(|layout| Side::BOTH.map(|side| (layout, side))) {
        // The open hand comes last, as digit 5.
        let lines = (0..=5).map(|digit| line(digit as f64, &curling(side, digit, 0.6), layout));
        let result = played(&stream(lines), &target);
        let open = Shape::shown(&result.at(5.0), side);
        for digit in 0..5 {
            let curled = Shape::shown(&result.at(digit as f64), side);
            let (degrees, what) = (curled.degrees_from(&open), format!("{layout}, {side:?}, digit {digit}"));
            let moved = degrees.map(|degrees| degrees > 6.0);
            assert_eq!(moved, [0, 1, 2, 3, 4].map(|own| own == digit), "{what}: {degrees:?}");
            // The toy's palms face down, and its thumbs forward.
            let towards = if digit == 0 { -Z } else { -Y };
            assert!((curled.digits[digit][2] - open.digits[digit][2]).dot(towards) > 0.005, "{what}");
        }
    }
}

#[test]
fn turned_metacarpals_reach_a_hand_that_has_none_and_aux_bones_drive_nothing() {
    for side in Side::BOTH {
        let cupped = edited(&gesture(side), |bones| {
            bones[16].rotation *= DQuat::from_rotation_z(0.2);
            bones[21].rotation *= DQuat::from_rotation_z(0.25) * DQuat::from_rotation_x(0.3);
        });
        let mut astray = line(1.0, &cupped, "steamvr");
        (26..31).for_each(|aux| astray["steamvr"][aux] = json!([1, 2, 3, 1, 0, 0, 0]));
        let result = played(&stream([line(0.0, &cupped, "steamvr"), astray]), &character());
        let [first, second] = [0.0, 1.0].map(|time| Shape::shown(&result.at(time), side));
        assert_under(most(first.degrees_from(&Shape::tracked(&cupped))), 3.0, "a finger");
        assert_under(most(first.degrees_from(&second)), 0.01, "with other aux bones");
    }
}

#[test]
fn lost_frames_and_gaps_hold_the_last_good_pose_and_are_counted() {
    let (open, fist) = (TrackedHand::open(Side::Left), TrackedHand::fist(Side::Left));
    let mut lines = Vec::from_iter((0..6).map(|frame| line(f64::from(frame) / 10.0, &open, "webxr")));
    lines[2]["webxr"][4] = json!([0, 0, 0, 0, 0, 0, 0]);
    lines[3]["webxr"][9][0] = json!("NaN");
    lines[4]["webxr"] = Value::Null;
    lines.push(line(3.0, &fist, "webxr"));
    let read = try_load("lost.jsonl", text_of(lines).replace("\"NaN\"", "NaN")).unwrap();

    let result = played(&read, &character());
    for (time, hand) in [(0.2, open), (0.3, open), (0.4, open), (2.8, open), (3.0, fist)] {
        assert_under(
            most(Shape::shown(&result.at(time), Side::Left).degrees_from(&Shape::tracked(&hand))),
            3.0,
            time,
        );
    }
    let lost = result.report.findings().iter().find(|finding| finding.code == "tracking-lost").unwrap();
    assert!(lost.message.contains("in 3 of its 7 frames") && lost.message.contains("for 2.50 s"), "{lost}");
}

#[test]
fn what_recorders_get_wrong_is_named() {
    let recording = |step: f64| {
        text_of((0..40).map(|frame| line(f64::from(frame) * step, &gesture(Side::Left), "webxr")))
    };
    let (whole, late) = (recording(0.011), text_of([line(0.4, &gesture(Side::Right), "webxr")]));
    let faults = [
        (whole.clone(), ""),
        (whole[..whole.len() - 50].to_owned(), "stream-cut-short"),
        (recording(11.0), "stream-times-unusual"),
        (whole.clone() + &late, "tracking-lost"),
    ];
    for (text, code) in faults {
        let report = rcsf::inspect(&try_load("a.jsonl", text).unwrap(), &Budget::default()).unwrap().report;
        assert_eq!(String::from_iter(report.findings().iter().map(|finding| finding.code)), code);
    }
}

#[test]
fn landmarks_that_are_labelled_as_the_other_hand_are_put_right() {
    let mut mislabelled = line(0.0, &TrackedHand::fist(Side::Right), "mediapipe");
    mislabelled["hand"] = json!("Left");
    let found = rcsf::inspect(&stream([mislabelled]), &Budget::default()).unwrap();
    assert!(found.hands == [Side::Right] && found.report.has("hand-side-corrected"));
}

#[test]
fn a_stream_is_read_as_editors_save_it() {
    let text = text_of([0.0, 0.5].map(|time| line(time, &curling(Side::Left, 1, time), "openxr")));
    let glb = |text: &str| {
        let written = try_load("a.jsonl", text).unwrap().encode("a.glb", &Budget::default()).unwrap();
        written.files[0].bytes.to_vec()
    };
    let reversed = Vec::from_iter(text.lines().rev()).join("\n");
    let ends = ["\r\n", "\r", "\n\n  "].map(|end| text.replace('\n', end));
    for saved in ends.into_iter().chain([format!("\u{feff}{text}"), format!("Take 3\n{text}"), reversed]) {
        assert!(glb(&saved) == glb(&text), "{:?}", &saved[..20]);
    }
}

#[test]
fn a_faulty_line_is_named() {
    let good = line(0.0, &gesture(Side::Left), "webxr");
    let faults = [
        ("hand", json!("both"), ErrorKind::Corrupt, "neither"),
        ("webxr", json!([[0, 0, 0, 0, 0, 0, 1]]), ErrorKind::Corrupt, "webxr has 25"),
        ("openxr", json!([]), ErrorKind::Corrupt, "exactly one"),
        ("version", json!(2), ErrorKind::Unsupported, "version 2"),
    ];
    for (key, value, kind, words) in faults {
        let mut bad = good.clone();
        bad[key] = value;
        assert_refused(try_load("a.jsonl", text_of([good.clone(), bad])), kind, &["line 2", words]);
    }
}
