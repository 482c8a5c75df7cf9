use glam::{DQuat, DVec3};
use rcsf_formats::{Format, NoSideFiles};
use rcsf_scene::{Budget, ErrorKind, Report};
use rcsf_skeleton::bento::{Stock, StockKind};

use crate::fixture::*;

/// Under aliases and with offsets that no body has. The reference frame faces +X, and is far from the origin.
const ALIASED: &str = "HIERARCHY
ROOT hip
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation
  JOINT lShldr
  {
    OFFSET 0 -99 0
    CHANNELS 3 Zrotation Yrotation Xrotation
    JOINT lForeArm
    {
      OFFSET 99 0 0
      CHANNELS 3 Zrotation Yrotation Xrotation
      End Site
      {
        OFFSET 1 0 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
100 40 7 90 0 0  30 0 0  0 45 0
100 40 7 90 0 0  90 0 0  0 45 0
110 36 7 90 0 0  90 0 0  0 45 0
";

#[test]
fn a_viewer_takes_the_first_frame_as_a_reference_and_ignores_offsets() {
    let (asset, _) = play("a.bvh", ALIASED.as_bytes()).unwrap();
    assert_eq!((turned(&asset), asset.clips[0].span()), (vec!["mPelvis", "mShoulderLeft"], (0.0, 0.5)));
    assert!(place(&asset, "mPelvis", 0.5).distance(DVec3::new(0.254, 0.0, 1.067 - 0.1016)) < 1e-5);
    let arm = place(&asset, "mElbowLeft", 0.0) - place(&asset, "mShoulderLeft", 0.0);
    assert!(arm.distance(DVec3::Z * 0.248) < 1e-3, "{arm}");
}

#[test]
fn a_viewer_refuses_another_root_and_unknown_joints_that_move() {
    assert_eq!(
        play("a.bvh", ALIASED.replace("hip", "Hips").as_bytes()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    let is_refused =
        |name| play("a.bvh", ALIASED.replace(name, "Dummy").as_bytes()).unwrap().1.has("anim-upload-refused");
    assert_eq!(["lShldr", "lForeArm"].map(is_refused), [true, false]);
}

#[test]
fn it_is_in_inches_with_a_t_pose_first_and_legal_names() {
    let text = String::from_utf8(write(&wave(), "a.bvh").unwrap().0).unwrap();
    assert!(
        text.starts_with("HIERARCHY\nROOT mPelvis\n{\n")
            && text.contains("Frames: 32\nFrame Time: 0.0333333333\n")
    );
    assert_eq!(text.matches("CHANNELS 6 Xposition Yposition Zposition").count(), 1);
    let names: Vec<&str> = text.lines().filter_map(|line| line.trim().strip_prefix("JOINT ")).collect();
    assert!(names.len() == 18 && names.iter().all(|name| Stock::get().find(name).is_some()));

    let row = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<f64>>();
    let rows: Vec<Vec<f64>> =
        text.lines().skip_while(|line| !line.starts_with("Frame T")).skip(1).map(row).collect();
    let metres = |row: &[f64]| DVec3::from_slice(row) * 0.0254;
    assert!(
        metres(&rows[0]).distance(DVec3::Y * 1.067) < 1e-5 && rows[0][3..].iter().all(|&angle| angle == 0.0)
    );
    assert!(metres(&rows[31]).distance(DVec3::new(0.2, 0.967, 0.6)) < 1e-5);
}

#[test]
fn a_viewer_plays_what_the_clip_does_and_keeps_its_still_joints() {
    let played = play("a.bvh", &write(&wave(), "a.bvh").unwrap().0).unwrap().0;
    let as_anim = play("a.anim", &write(&wave(), "a.anim").unwrap().0).unwrap().0;
    assert_eq!(turned(&played), turned(&as_anim));
    assert!((played.clips[0].duration() - 1.0).abs() < 1e-5);
    assert!(apart(&wave(), &played) < 0.006, "{}", apart(&wave(), &played));
}

#[test]
fn we_read_it_without_its_reference_frame() {
    let (bytes, mut report) = (write(&wave(), "a.bvh").unwrap().0, Report::default());
    let asset = Format::Bvh.read(&bytes, &NoSideFiles, &Budget::default(), &mut report).unwrap();
    assert_eq!(asset.clips[0].frame_count(), 31);
    assert!((asset.nodes[0].rest.translation.y - 1.067).abs() < 1e-5 && report.has("t-pose-frame-dropped"));
}

#[test]
fn a_busy_clip_gets_fewer_frames_until_the_uploader_s_keys_fit() {
    let bones = Stock::get().joints.iter().filter(|joint| joint.kind == StockKind::Bone).take(40);
    let shake = |frame: i32| DQuat::from_rotation_z(0.2 * (f64::from(frame) * 0.9).sin());
    let busy = playing(bones.map(|joint| turning(joint.name, 20.0, (0..=1200).map(shake))).collect());
    let (bytes, report) = write(&busy, "a.bvh").unwrap();
    assert!(report.has("anim-keys-reduced") && play("a.bvh", &bytes).unwrap().1.findings().is_empty());
    assert!(
        write(&busy, "a.anim").unwrap_err().to_string().contains("250000"),
        "it was given no way to reduce keys"
    );
}

#[test]
fn a_clip_of_next_to_no_length_is_written_as_a_pose() {
    let instant = playing(vec![turning("mShoulderLeft", 1e-20, [DQuat::from_rotation_x(0.5); 2])]);
    let text = String::from_utf8(write(&instant, "a.bvh").unwrap().0).unwrap();
    assert!(text.contains("Frames: 2\nFrame Time: 0.0333333333\n"), "{text}");
}
