//! Clips on the stock skeleton, and an `.anim`'s layout apart from the code under test.

use glam::{DQuat, DVec3};
use rcsf_formats::second_life::{AnimationJob, play_as_uploaded, write_animation};
use rcsf_scene::{Asset, Budget, Clip, Hierarchy, NodeId, Report, Result, Target, Track};
use rcsf_skeleton::bento::{Platform, Stock, Worn};

pub const TO_WORLD: DQuat = Platform::SecondLife.to_world();

pub fn node(name: &str) -> NodeId {
    NodeId(Stock::get().index(name))
}

/// A track of keys that lie evenly over so many seconds.
fn track<const N: usize>(target: Target, seconds: f32, keys: Vec<[f32; N]>) -> Track {
    let times = (0..keys.len()).map(|key| seconds * key as f32 / (keys.len() - 1).max(1) as f32).collect();
    Track::linear(target, times, keys.concat())
}

/// Rotations in viewer space.
pub fn turning(name: &str, seconds: f32, keys: impl IntoIterator<Item = DQuat>) -> Track {
    let above = if name == "mPelvis" { TO_WORLD } else { DQuat::IDENTITY };
    let keys = keys.into_iter().map(|key| (above * key).as_quat().to_array());
    track(Target::Rotation(node(name)), seconds, keys.collect())
}

/// Displacements from rest in viewer space.
pub fn moving(name: &str, seconds: f32, keys: impl IntoIterator<Item = DVec3>) -> Track {
    let above = if name == "mPelvis" { TO_WORLD } else { DQuat::IDENTITY };
    let rest = Stock::get().joints[node(name).0].rest.translation;
    let keys = keys.into_iter().map(|key| (above * (rest + key)).as_vec3().to_array());
    track(Target::Translation(node(name)), seconds, keys.collect())
}

pub fn playing(tracks: Vec<Track>) -> Asset {
    Asset { clips: vec![Clip { tracks, ..Clip::default() }], ..Worn::default().to_asset() }
}

/// One second in which the avatar steps forwards and to its left, turns, and waves its left arm. Its head keeps still.
pub fn wave() -> Asset {
    let shares = || (0..=30).map(|frame| f64::from(frame) / 30.0);
    playing(vec![
        turning("mPelvis", 1.0, shares().map(|at| DQuat::from_scaled_axis(DVec3::new(0.1, 0.2, 0.7) * at))),
        moving("mPelvis", 1.0, shares().map(|at| DVec3::new(0.6, 0.2, -0.1) * at)),
        turning("mShoulderLeft", 1.0, shares().map(|at| DQuat::from_rotation_x(1.2 * at - 0.4))),
        turning(
            "mElbowLeft",
            1.0,
            shares().map(|at| DQuat::from_scaled_axis(DVec3::new(0.2, 0.1, -at * at))),
        ),
        turning("mHead", 1.0, [DQuat::IDENTITY; 2]),
    ])
}

pub fn write_with(asset: &Asset, name: &str, job: AnimationJob<'_>) -> Result<(Vec<u8>, Report)> {
    let mut report = Report::default();
    let mut files = write_animation(asset, name, job, &Budget::default(), &mut report)?;
    Ok((files.remove(0).bytes, report))
}

pub fn write(asset: &Asset, name: &str) -> Result<(Vec<u8>, Report)> {
    write_with(asset, name, AnimationJob::default())
}

pub fn play(name: &str, bytes: &[u8]) -> Result<(Asset, Report)> {
    let mut report = Report::default();
    let clip = play_as_uploaded(name, bytes, &Budget::default(), &mut report)?;
    Ok((Asset { clips: vec![clip], ..Worn::default().to_asset() }, report))
}

/// Where a joint is in viewer space.
pub fn place(asset: &Asset, name: &str, time: f32) -> DVec3 {
    let world = Hierarchy::new(&asset.nodes).unwrap().world(&asset.pose_at(&asset.clips[0], time).locals);
    TO_WORLD.conjugate() * world[asset.nodes.iter().position(|node| node.name == name).unwrap()].translation
}

/// The most metres between the hands, head and feet of two clips in their first second.
pub fn apart(a: &Asset, b: &Asset) -> f64 {
    let gaps = |name| {
        (0..=60)
            .map(move |at| at as f32 / 60.0)
            .map(move |at| place(a, name, at).distance(place(b, name, at)))
    };
    ["mWristLeft", "mWristRight", "mSkull", "mToeLeft", "mToeRight"]
        .into_iter()
        .flat_map(gaps)
        .fold(0.0, f64::max)
}

/// The joints that a clip turns.
pub fn turned(asset: &Asset) -> Vec<&str> {
    let name = |track: &Track| match track.target {
        Target::Rotation(node) => Some(asset.nodes[node].name.as_str()),
        _ => None,
    };
    asset.clips[0].tracks.iter().filter_map(name).collect()
}

/// A joint's name and priority, and its rotation and position keys.
pub type Joint<'a> = (&'a str, i32, &'a [[u16; 4]], &'a [[u16; 4]]);

/// A file of 2 s at priority 5 that loops from 0.5 s to 1.5 s, eases for 0.25 s and 0.75 s, and makes fists.
pub fn anim(joints: &[Joint<'_>]) -> Vec<u8> {
    let mut bytes = [[1, 0, 0, 0], 5_i32.to_le_bytes(), 2_f32.to_le_bytes()].concat();
    bytes.extend(b"express_smile\0");
    bytes.extend([0.5_f32.to_le_bytes(), 1.5_f32.to_le_bytes(), 1_i32.to_le_bytes()].concat());
    bytes.extend([0.25_f32.to_le_bytes(), 0.75_f32.to_le_bytes(), 3_u32.to_le_bytes()].concat());
    bytes.extend((joints.len() as u32).to_le_bytes());
    for &(name, priority, rotations, positions) in joints {
        bytes.extend(name.bytes().chain([0]).chain(priority.to_le_bytes()));
        for keys in [rotations, positions] {
            bytes.extend((keys.len() as i32).to_le_bytes());
            bytes.extend(keys.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        }
    }
    bytes.extend([0; 4]);
    bytes
}

/// The step for zero.
pub const ZERO: u16 = 32_768;
