//! Writing BVH.

use rcsf_formats::WriteSpace;

use crate::fixture::*;

fn rows(text: &str) -> Vec<Vec<f64>> {
    let lines = text.lines().skip_while(|line| !line.starts_with("Frame Time")).skip(1);
    lines.map(|line| line.split(' ').map(|word| word.parse().unwrap()).collect()).collect()
}

#[test]
fn rest_rotations_and_scales_are_folded_away() {
    let (files, report) = write(&awkward(), "a.bvh");
    assert_same_motion(&read(&files, "a.bvh"), &awkward());
    assert_eq!(text(&files, "a.bvh").matches("CHANNELS 6").count(), 2, "the root and the slider");
    assert_eq!(text(&files, "a.bvh").matches("End Site").count(), 2);
    assert_says(&report, "position-channels", ": Slider");
}

#[test]
fn curves_do_not_jump_through_whole_turns_or_near_gimbal_lock() {
    for axis in [DVec3::Y, dvec3(1.0, 0.02, 0.0), dvec3(0.02, 0.0, 1.0)] {
        let mut asset = Asset::default();
        let root = bone(&mut asset, "A", None, DVec3::Y);
        let spin = keyed(Target::Rotation(root), |t| DQuat::from_scaled_axis(axis * 5.0 * t).to_array());
        asset.clips.push(Clip { tracks: vec![spin], ..Clip::default() });
        for pair in rows(text(&write(&asset, "a.bvh").0, "a.bvh")).windows(2) {
            assert!(pair[0].iter().zip(&pair[1]).all(|(a, b)| (a - b).abs() < 11.0), "{axis}: {pair:?}");
        }
    }
}

#[test]
fn a_capture_is_written_again_as_it_was() {
    let (first, _) = write(&awkward(), "a.bvh");
    let (second, _) = write(&read(&first, "a.bvh"), "a.bvh");
    let [first, second] = [&first, &second].map(|files| text(files, "a.bvh").split("MOTION").next());
    assert_eq!(first, second);
}

#[test]
fn several_top_joints_get_one_root_and_no_clip_is_one_frame_at_rest() {
    let mut asset = Asset::default();
    bone(&mut asset, "Left Arm", None, DVec3::X);
    bone(&mut asset, "Left_Arm", None, DVec3::Y);
    let (files, report) = write(&asset, "a.bvh");
    let back = read(&files, "a.bvh");
    assert_eq!(names(&back), ["Root", "Left_Arm_2", "Left_Arm_2_End", "Left_Arm", "Left_Arm_End"]);
    assert_eq!((back.clips[0].frame_count(), state(&back, "Left_Arm_2", 0).0), (1, DVec3::X));
    assert_says(&report, "names-made-legal", "\"Left Arm\"");
}

#[test]
fn the_unit_and_what_is_lost_are_reported() {
    let mut asset = awkward();
    asset.clips[0].tracks.push(keyed(Target::Scale(NodeId(3)), |t| [1.0 + t; 3]));
    let (space, mut report) = (WriteSpace { unit: 0.01, ..WriteSpace::default() }, Report::default());
    let files = Format::write_with(&asset, "a.bvh", space, &Budget::default(), &mut report).unwrap();
    let back = read(&Files::from([("a.bvh".to_owned(), files[0].bytes.clone())]), "a.bvh");
    assert!(state(&back, "Hand", 40).0.distance(100.0 * state(&asset, "Hand", 40).0) < 0.01);
    assert_says(&report, "bvh-space", "0.01 m");
    assert_says(&report, "animation-not-held", "size: Arm");
}

#[test]
fn a_last_bone_too_long_to_read_back_ends_as_one_of_no_stated_length_does() {
    let mut asset = awkward();
    let hand = names(&asset).iter().position(|&name| name == "Hand").unwrap();
    asset.nodes[hand].bone = Some(rcsf_scene::Bone { length: Some(1e20), ..Default::default() });
    for name in ["a.bvh", "a.asf"] {
        let (files, _) = write(&asset, name);
        read(&files, name);
        assert_eq!(text(&files, name), text(&write(&awkward(), name).0, name));
    }
}

#[test]
fn odd_names_and_clips_of_next_to_no_length_are_read_back() {
    for name in ["", "#a", "//a", ";", ":", "{", "a\nb", "End Site", "OFFSET", "MOTION"] {
        let mut asset = Asset::default();
        let root = bone(&mut asset, name, None, DVec3::Y);
        bone(&mut asset, name, Some(root), DVec3::X);
        let track = Track::linear(Target::Translation(root), vec![0.0, 1e-20].into(), vec![1.0; 6]);
        asset.clips.push(Clip { tracks: vec![track], ..Clip::default() });
        let back = read(&write(&asset, "a.bvh").0, "a.bvh");
        assert_eq!((back.nodes.len(), back.clips[0].frame_count()), (3, 1), "{name:?}");
    }
}
