use glam::{DQuat, DVec3, Quat};
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, ErrorKind, Node, NodeId, Target, Track};

use crate::fixture::*;

/// A skeleton with SMPL-H's names that came from no `.npz`.
fn character(scale: f64) -> Asset {
    let mut asset = read(&amass(52)).0;
    asset.extra.clear();
    asset.convert_space(&asset.check(&Budget::default()).unwrap(), DQuat::IDENTITY, scale);
    asset
}

#[test]
fn everything_comes_back_directly_and_by_way_of_glb() {
    for (joints, rate_key) in [(24, "mocap_framerate"), (52, "mocap_framerate"), (55, "mocap_frame_rate")] {
        let mut all = poses(joints);
        // Past half a turn.
        all[3 * 20] = 3.5;
        let direct =
            read(&changed(amass(joints), &[], vec![("poses", array(&[FRAMES, 3 * joints], &all))])).0;
        let through_glb = reread(Format::Glb, &write(&direct, "a.glb").unwrap().0);
        for asset in [direct, through_glb] {
            let (file, report) = write(&asset, "a.npz").unwrap();
            assert_eq!(report.findings().len(), 0, "{report:?}");
            assert_close(&numbers_of(&file, "poses"), &all);
            assert_close(&numbers_of(&file, "trans"), &trans());
            assert_eq!(numbers_of(&file, "betas"), [0.5, -1.25]);
            assert_eq!(numbers_of(&file, rate_key), [120.000_045_77]);
            assert!(text("female").ends_with(&data_of(&file, "gender")));
            assert_eq!(file, write(&asset, "a.npz").unwrap().0);
        }
    }
}

#[test]
fn smplx_repeats_its_poses_part_by_part() {
    let (file, _) = write(&read(&amass(55)).0, "a.npz").unwrap();
    let jaw: Vec<f64> = poses(55).chunks(165).flat_map(|pose| pose[66..69].to_vec()).collect();
    assert_close(&numbers_of(&file, "pose_jaw"), &jaw);
}

#[test]
fn a_giant_s_travel_suits_the_mean_body_and_its_own_joints_come_back() {
    let giant = character(2.0);
    let (file, report) = write(&giant, "a.npz").unwrap();
    assert!(report.has("trans-scaled"));
    assert_close(&numbers_of(&file, "trans"), &trans());
    let back = reread(Format::Npz, &file);
    assert_same_motion(&back, &giant);
    assert_same_motion(&reread(Format::Npz, &write(&back, "b.npz").unwrap().0), &giant);
}

#[test]
fn the_joints_own_axes_and_the_way_that_the_rest_faces_do_not_matter() {
    let mut asset = character(1.0);
    let (wrist, axes) = (NodeId(20), DQuat::from_rotation_z(1.0));
    asset.nodes[0].rest.rotation = DQuat::from_rotation_y(std::f64::consts::PI);
    asset.nodes[wrist].rest.rotation = axes;
    let fingers = asset.nodes[wrist].children.clone();
    for &finger in &fingers {
        let rest = &mut asset.nodes[finger].rest;
        (rest.translation, rest.rotation) = (axes.conjugate() * rest.translation, axes.conjugate());
    }
    for track in &mut asset.clips[0].tracks {
        let (before, after) = match track.target {
            Target::Rotation(node) if node == wrist => (Quat::IDENTITY, axes.as_quat()),
            Target::Rotation(node) if fingers.contains(&node) => (axes.conjugate().as_quat(), Quat::IDENTITY),
            _ => continue,
        };
        track
            .values
            .chunks_mut(4)
            .for_each(|key| (before * Quat::from_slice(key) * after).write_to_slice(key));
    }
    assert_close(&numbers_of(&write(&asset, "a.npz").unwrap().0, "poses"), &poses(52));
}

#[test]
fn keys_that_the_layout_cannot_hold_are_named() {
    let mut asset = character(1.0);
    let tail = asset.add_node(Node { name: "tail".into(), ..Node::default() }, Some(NodeId(0)));
    for node in [NodeId(4), tail] {
        asset.clips[0].tracks.push(Track::linear(
            Target::Translation(node),
            [0.0].into(),
            vec![0.0, -0.5, 0.0],
        ));
    }
    let (_, report) = write(&asset, "a.npz").unwrap();
    let lost = report.findings().iter().filter(|finding| finding.code == "smpl-keys-dropped");
    let names: Vec<_> = lost.map(|finding| finding.message.rsplit(": ").next().unwrap()).collect();
    assert_eq!(names, ["left_knee", "tail"]);
}

#[test]
fn a_shape_is_not_passed_to_another_body_and_no_clip_gives_one_frame() {
    let mut asset = Asset { extra: read(&amass(55)).0.extra, ..character(1.0) };
    asset.clips.clear();
    let (file, report) = write(&asset, "a.npz").unwrap();
    assert!(report.has("betas-dropped"));
    assert_eq!((numbers_of(&file, "betas"), numbers_of(&file, "poses").len()), (vec![0.0; 16], 156));
}

#[test]
fn another_skeleton_or_rest_pose_is_refused() {
    let (mut renamed, mut drooping) = (character(1.0), character(1.0));
    renamed.nodes[3].name = "Spine".into();
    drooping.nodes[18].rest.translation = DVec3::new(0.2, -0.2, 0.0);
    assert_refused(write(&renamed, "a.npz"), ErrorKind::Unsupported, "--to smpl");
    assert_refused(write(&renamed, "a.npy"), ErrorKind::Unsupported, "--to smpl");
    assert_refused(write(&drooping, "a.npz"), ErrorKind::Unsupported, "T-pose");
}
