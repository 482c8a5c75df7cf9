//! Timers and motions.

use rcsf_formats::{Format, NoSideFiles, ReadOptions};
use rcsf_scene::{Asset, Budget, Report};

use crate::fixture::*;

fn hand(asset: &Asset, clip: usize, time: f32) -> [glam::DVec3; 1] {
    [corners(asset, &asset.pose_at(&asset.clips[clip], time))[1]]
}

#[test]
fn each_timer_is_a_clip_of_its_own_length() {
    let (asset, report) = read(&arm(
        "",
        &[
            "<TimeSensor DEF='Bend' cycleInterval='4'/><TimeSensor DEF='Hop' description='A hop'/><TimeSensor DEF='Idle'/>",
            &driver("Bend", "Orientation", "0 0.5", &format!("0 0 1 0, 0 0 1 {QUARTER_TURN}"), "Elbow.set_rotation"),
            &driver("Bend", "Scalar", "0.5 1", "0 1", "Bulge.weight"),
            &driver("Hop", "Position", "0 0.5 0.5 0.75", "0 0 0, 0 0 0, 0 3 0, 0 4 0", "Root.translation"),
            &driver("Hop", "Color", "0", "1 0 0", "Body.diffuseColor"),
        ]
        .concat(),
    ));
    let clips: Vec<_> = asset.clips.iter().map(|clip| (clip.name.as_str(), clip.duration())).collect();
    assert_eq!(clips, [("Bend", 4.0), ("A hop", 1.0)]);
    assert_near(&hand(&asset, 0, 2.0), &[[1.0, 2.0, 0.0]]);
    assert_near(&hand(&asset, 0, 4.0), &[[1.0, 2.5, 0.0]]);
    assert_near(&hand(&asset, 1, 0.499), &[[2.0, 1.0, 0.0]]);
    assert_near(&hand(&asset, 1, 0.5), &[[2.0, 4.0, 0.0]]);
    assert!(report.has("animation-not-read"));
}

pub const MOTION: &str = "<HAnimMotion containerField='motions' name='take' enabled='false'
    joints='HumanoidRoot IGNORED l_elbow, tail'
    channels='3 Xposition Yposition Zposition 1 Xrotation 2 Zrotation Yrotation 1 Xrotation'
    values='0 0 0 45 0 0 9, 0 0 3 45 90 90 9'/>";

#[test]
fn a_motion_s_channels_turn_in_the_order_of_a_bvh() {
    let (asset, report) = read(&arm(MOTION, ""));
    assert_eq!((asset.clips[0].name.as_str(), asset.clips[0].duration()), ("take", 0.1));
    // About Y first, which leaves the turn about Z nothing to move.
    assert_near(&hand(&asset, 0, 0.1), &[[1.0, 1.0, 2.0]]);
    assert!(report.has("x3d-frame-duration") && report.has("channel-dropped"));
}

#[test]
fn the_user_s_rate_stands_in_only_for_a_missing_one() {
    let duration = |motion: &str| {
        let options = ReadOptions { fps: Some(4.0), ..ReadOptions::default() };
        let text = arm(motion, "");
        let asset = Format::X3d.read_with(
            text.as_bytes(),
            &NoSideFiles,
            options,
            &Budget::default(),
            &mut Report::default(),
        );
        asset.unwrap().clips[0].duration()
    };
    assert_eq!(
        [duration(MOTION), duration(&MOTION.replace("enabled='false'", "frameDuration='2'"))],
        [0.25, 2.0]
    );
}

#[test]
fn positions_from_a_bvh_are_not_added_to_the_centre() {
    for (height, wanted, is_whole) in [("0.1", 1.1, false), ("0.9", 0.9, true)] {
        let motion =
            format!("<HAnimMotion joints='humanoid_root' channels='1 Yposition' values='{height}'/>");
        let (asset, report) = read(&arm(&motion, ""));
        assert_near(&hand(&asset, 0, 0.0), &[[2.0, wanted, 0.0]]);
        assert_eq!(report.has("x3d-whole-positions"), is_whole);
    }
}
