//! An awkward skeleton, and ways to compare motions.

use std::collections::BTreeMap;
use std::sync::Arc;

pub use glam::{DQuat, DVec3, dvec3};
pub use rcsf_formats::{Format, ReadOptions};
pub use rcsf_scene::{
    Asset, Budget, Clip, Error, ErrorKind, Hierarchy, Limit, Node, NodeId, NodeKind, Report, Target, Track,
    Transform, rotation_angle,
};

pub const FRAMES: usize = 61;
pub const RATE: f32 = 30.0;

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn bone(asset: &mut Asset, name: &str, parent: Option<NodeId>, at: DVec3) -> NodeId {
    let rest = Transform::from_translation(at);
    asset.add_node(Node { name: name.to_owned(), kind: NodeKind::Bone, rest, ..Node::default() }, parent)
}

/// A track whose keys are a function of the seconds.
pub fn keyed<const N: usize>(target: Target, at: impl Fn(f64) -> [f64; N]) -> Track {
    let times: Arc<[f32]> = (0..FRAMES).map(|frame| frame as f32 / RATE).collect();
    let values = times.iter().flat_map(|&time| at(time.into())).map(|value| value as f32).collect();
    Track::linear(target, times, values)
}

/// Forked, with turned rest axes, under a turned and scaled node. `Hips` travels and spins, and `Slider` slides.
pub fn awkward() -> Asset {
    let mut asset = Asset::default();
    let rest = Transform {
        rotation: DQuat::from_rotation_x(-1.2),
        scale: DVec3::splat(0.01),
        translation: DVec3::X,
    };
    let holder = asset.add_node(Node { rest, ..Node::default() }, None);
    let hips = bone(&mut asset, "Hips", Some(holder), dvec3(0.0, 20.0, 90.0));
    let chest = bone(&mut asset, "rig:Chest", Some(hips), dvec3(0.0, 30.0, 2.0));
    let arm = bone(&mut asset, "Arm", Some(chest), dvec3(20.0, 10.0, 0.0));
    let hand = bone(&mut asset, "Hand", Some(arm), dvec3(0.0, 50.0, 0.0));
    let slider = bone(&mut asset, "Slider", Some(chest), dvec3(-20.0, 10.0, 0.0));
    for node in [hips, chest, arm, hand, slider] {
        asset.nodes[node].rest.rotation = DQuat::from_scaled_axis(dvec3(0.4, -0.7, 0.2) * node.0 as f64);
    }
    let turning = |node, speed: DVec3| {
        keyed(Target::Rotation(node), move |t| DQuat::from_scaled_axis(speed * t).to_array())
    };
    let tracks = vec![
        keyed(Target::Translation(hips), |t| [100.0 * t, 20.0, 90.0 - 5.0 * t]),
        turning(hips, dvec3(0.1, 0.0, 5.0)),
        turning(chest, dvec3(0.3, 0.2, -0.1)),
        turning(arm, dvec3(1.5, -0.4, 0.3)),
        keyed(Target::Translation(arm), |_| [20.0, 10.0, 0.0]),
        keyed(Target::Translation(slider), |t| [-20.0, 10.0 + 4.0 * t, t]),
    ];
    asset.clips.push(Clip { tracks, ..Clip::default() });
    asset
}

pub fn try_write(asset: &Asset, name: &str) -> Result<(Files, Report), Error> {
    let mut report = Report::default();
    let files = Format::write(asset, name, &Budget::default(), &mut report)?;
    Ok((files.into_iter().map(|file| (file.name, file.bytes)).collect(), report))
}

#[track_caller]
pub fn write(asset: &Asset, name: &str) -> (Files, Report) {
    try_write(asset, name).unwrap()
}

pub fn try_read(files: &Files, options: ReadOptions<'_>, budget: &Budget) -> Result<(Asset, Report), Error> {
    let (format, mut report) = (Format::of(options.name).unwrap(), Report::default());
    Ok((format.read_with(&files[options.name], files, options, budget, &mut report)?, report))
}

pub fn named(name: &str) -> ReadOptions<'_> {
    ReadOptions { name, ..ReadOptions::default() }
}

#[track_caller]
pub fn read(files: &Files, name: &str) -> Asset {
    try_read(files, named(name), &Budget::default()).unwrap().0
}

pub fn text<'a>(files: &'a Files, name: &str) -> &'a str {
    std::str::from_utf8(&files[name]).unwrap()
}

pub fn names(asset: &Asset) -> Vec<&str> {
    asset.nodes.iter().map(|node| node.name.as_str()).collect()
}

/// A joint's place in a frame of the first clip, and its turn from rest, in the world.
#[track_caller]
pub fn state(asset: &Asset, name: &str, frame: usize) -> (DVec3, DQuat) {
    let node = names(asset).iter().position(|own| *own == name).expect(name);
    let poses = [asset.rest_pose(), asset.pose_at(&asset.clips[0], frame as f32 / RATE)];
    let [rest, now] = poses.map(|pose| Hierarchy::new(&asset.nodes).unwrap().placements(&pose.locals)[node]);
    (now.position, now.rotation * rest.rotation.conjugate())
}

/// Each of the original's bones is within 0.1 mm and 0.01 degrees in every frame.
#[track_caller]
pub fn assert_same_motion(actual: &Asset, original: &Asset) {
    for node in original.nodes.iter().filter(|node| node.kind == NodeKind::Bone) {
        for frame in 0..FRAMES {
            let [(a, a_turn), (b, b_turn)] = [actual, original].map(|asset| state(asset, &node.name, frame));
            assert!(a.distance(b) < 1e-4, "{} in frame {frame} is at {a}, not {b}", node.name);
            assert!(rotation_angle(a_turn, b_turn).to_degrees() < 0.01, "{} in frame {frame}", node.name);
        }
    }
}

#[track_caller]
pub fn assert_says(report: &Report, code: &str, phrase: &str) {
    let mut findings = report.findings().iter();
    assert!(findings.any(|it| it.code == code && it.message.contains(phrase)), "{phrase}: {report:#?}");
}
