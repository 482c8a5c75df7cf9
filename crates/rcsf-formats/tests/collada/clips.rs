//! Channels, interpolation and clips.

use glam::DVec3;
use rcsf_scene::Interpolation;

use crate::fixture::{Read, animation, animations, assert_near, document, moved, read};

const NODE: &str = r#"<node id="rig"><node id="a.1" sid="low"><matrix sid="m">1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1</matrix>
<translate sid="t">0 0 0</translate><rotate sid="r">0 0 1 0</rotate></node></node>"#;

fn animated(channels: &str, clips: &str) -> Read {
    read(&document(
        &format!("{}<library_animation_clips>{clips}</library_animation_clips>", animations(channels)),
        NODE,
    ))
}

/// Where the end of the node's X axis is.
fn tip(file: &Read, clip: usize, time: f32) -> DVec3 {
    file.world("a.1", Some((clip, time))).transform_point3(DVec3::X)
}

#[test]
fn every_way_to_address_a_number_moves_the_node() {
    let matrices = moved([0.0; 3]) + &moved([0.0, 4.0, 0.0]);
    let cases = [
        ("a.1/t.Y", "0 4"),
        ("a.1/t(1)", "0 4"),
        ("a.1/t", "0 0 0 0 4 0"),
        ("a.1/m(3)(1)", "0 4"),
        ("rig/low/t.Y", "0 4"),
        ("a.1/m", matrices.as_str()),
    ];
    for (target, values) in cases {
        let nested = format!("<animation>{}</animation>", animation("x", target, "LINEAR", &["0 2", values]));
        assert_near(tip(&animated(&nested, ""), 0, 0.5), [1.0, 1.0, 0.0]);
    }
}

#[test]
fn an_angle_goes_the_long_way_round() {
    let file = animated(&animation("x", "a.1/r.ANGLE", "LINEAR", &["0 1", "0 360"]), "");
    assert_near(tip(&file, 0, 0.75), [0.0, -1.0, 0.0]);
}

#[test]
fn a_matrix_turns_between_its_keys_when_another_channel_has_one_there() {
    let matrices = moved([0.0; 3]) + "0 -1 0 0 1 0 0 0 0 0 1 0 0 0 0 1";
    let channels = animation("x", "a.1/m", "LINEAR", &["0 3", &matrices])
        + &animation("y", "a.1/t.Z", "LINEAR", &["1", "2"]);
    assert_near(tip(&animated(&channels, ""), 0, 1.0), [0.75_f64.sqrt(), 0.5, 2.0]);
}

#[test]
fn splines_follow_their_tangents() {
    // A Bézier curve is at 1/8, 3/8, 3/8 and 1/8 of its points half way.
    let cases: [(&str, [&str; 2], f32, f64); 3] = [
        ("BEZIER", ["0 0 0.8 8", "0.8 0 0 0"], 0.725, 4.0),
        ("BEZIER", ["0 8", "8 0"], 0.5, 7.0),
        ("HERMITE", ["0 0", "24 0"], 0.5, 7.0),
    ];
    for (kind, [arriving, leaving], time, height) in cases {
        let file = animated(&animation("x", "a.1/t.Y", kind, &["0 1", "0 8", arriving, leaving]), "");
        assert!((tip(&file, 0, time).y - height).abs() < 0.02, "{kind} {leaving}: {}", tip(&file, 0, time));
    }
}

#[test]
fn steps_hold_alone_and_among_lines() {
    let step = animation("x", "a.1/t.Y", "STEP STEP", &["0 1", "0 4"]);
    assert_eq!(animated(&step, "").asset.clips[0].tracks[0].interpolation, Interpolation::Step);
    let file = animated(&(step + &animation("y", "a.1/t.Z", "LINEAR", &["0 2", "0 2"])), "");
    assert_near(tip(&file, 0, 0.99), [1.0, 0.0, 0.99]);
    assert_near(tip(&file, 0, 1.0), [1.0, 4.0, 1.0]);
}

#[test]
fn clips_cut_the_timeline_and_start_at_zero() {
    let clips = r##"<animation_clip name="Walk" start="0" end="1"><instance_animation url="#x"/></animation_clip>
<animation_clip name="Run" start="2.5" end="4"/>"##;
    let file = animated(&animation("x", "a.1/t.Y", "LINEAR", &["0 2 4", "0 2 4"]), clips);
    let spans: Vec<_> = file.asset.clips.iter().map(|clip| (&*clip.name, clip.span())).collect();
    assert_eq!(spans, [("Walk", (0.0, 1.0)), ("Run", (0.0, 1.5))]);
    assert_near(tip(&file, 1, 0.5), [1.0, 3.0, 0.0]);
}

#[test]
fn without_clips_a_repeated_target_starts_a_new_one() {
    let channels =
        [("x", "a.1/t.Y", "1"), ("y", "a.1/t.Z", "2"), ("z", "a.1/t.Y", "3"), ("w", "lamp/color", "1")];
    let file =
        animated(&channels.map(|(id, target, value)| animation(id, target, "", &["0", value])).concat(), "");
    assert_near(tip(&file, 0, 0.0), [1.0, 1.0, 2.0]);
    assert_near(tip(&file, 1, 0.0), [1.0, 3.0, 0.0]);
    assert!(file.report.has("channel-dropped"));
}
