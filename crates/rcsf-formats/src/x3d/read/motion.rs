//! `HAnimMotion`, which holds a BVH's channels and frames, as a clip.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rcsf_scene::{Clip, Code, Result};

use super::element::Element;
use super::graph::{Humanoid, label};
use super::pivot::{Keys, Placed};
use crate::job::{Job, Note};
use crate::x3d::ROOT_NAMES;

const RATE_ASSUMED: Note = Note(
    Code::assumed("x3d-frame-duration"),
    "X3D's default of 10 frames a second was taken, unless --in-fps gives a rate, for motions with no frameDuration",
);
const WHOLE_POSITIONS: Note = Note(
    Code::assumed("x3d-whole-positions"),
    "a motion's position channels were taken as whole positions, as in a BVH, and not added to the centres of",
);
const NO_JOINT: Note = Note(
    Code::lost("channel-dropped"),
    "a motion's channels for these joints, which the humanoid lacks or the motion lists twice, were left out",
);
const PART_FRAME: Note =
    Note(Code::warning("x3d-lists-repaired"), "an incomplete last frame was left out of");

/// In seconds.
const DEFAULT_FRAME: f64 = 0.1;

/// What a motion calls a group of channels that moves no joint.
const IGNORED: &str = "IGNORED";

const PROPERTIES: [&str; 3] = ["position", "rotation", "scale"];

#[derive(Clone, Copy)]
struct Channel {
    property: &'static str,
    axis: usize,
    /// Its place in a frame.
    column: usize,
}

pub(super) fn add_clips(humanoid: &Humanoid<'_>, fps: Option<f64>, job: &mut Job<'_>) -> Result<()> {
    let joints: HashMap<&str, Placed> =
        humanoid.joints.iter().rev().map(|&(joint, placed)| (usual_name(joint.name()), placed)).collect();
    for motion in humanoid.element.children()?.into_iter().filter(|child| child.kind() == "HAnimMotion") {
        job.tally.table(joints.len(), size_of::<Placed>())?;
        let clip = clip(motion, joints.clone(), fps, job)?;
        job.asset.clips.extend((!clip.tracks.is_empty()).then_some(clip));
    }
    Ok(())
}

/// Motions give the root either of its names, whichever the humanoid has.
fn usual_name(name: &str) -> &str {
    if ROOT_NAMES.contains(&name) { ROOT_NAMES[0] } else { name }
}

fn clip(
    motion: Element<'_>,
    mut joints: HashMap<&str, Placed>,
    fps: Option<f64>,
    job: &mut Job<'_>,
) -> Result<Clip> {
    let mut clip = Clip { name: motion.owned_name()?, ..Clip::default() };
    let (groups, values) = (channel_groups(motion)?, motion.numbers("values")?);
    let names: Vec<&str> = motion.words("joints")?.collect();
    let width: usize = groups.iter().map(Vec::len).sum();
    if values.is_empty() {
        return Ok(clip);
    }
    if names.len() != groups.len() || width == 0 || values.len() < width {
        let (names, groups, values) = (names.len(), groups.len(), values.len());
        return Err(motion.fault(format!(
            "names {names} joints, for {groups} groups of {width} channels and {values} values"
        )));
    }
    if values.len() % width != 0 {
        job.notes.add(PART_FRAME, label(motion));
    }
    if motion.text("frameDuration").is_none() && fps.is_none() {
        job.notes.add(RATE_ASSUMED, label(motion));
    }
    let duration = motion.number("frameDuration", fps.map_or(DEFAULT_FRAME, f64::recip))?;
    if duration as f32 <= 0.0 {
        return Err(motion.fault("has a frameDuration that is not above zero"));
    }
    let frames = values.chunks_exact(width);
    let times: Arc<[f32]> = (0..frames.len()).map(|frame| (frame as f64 * duration) as f32).collect();
    let mut enabled = motion.words("channelsEnabled")?.map(|flag| flag.eq_ignore_ascii_case("true"));
    for (name, group) in names.into_iter().zip(groups) {
        if enabled.next() == Some(false) || name == IGNORED {
            continue;
        }
        let Some(placed) = joints.remove(usual_name(name)) else {
            job.notes.add(NO_JOINT, name);
            continue;
        };
        for property in
            PROPERTIES.into_iter().filter(|&it| group.iter().any(|channel| channel.property == it))
        {
            job.tally.keys(times.len() as u64)?;
            let channels = || group.iter().filter(|channel| channel.property == property);
            let vector = |frame: &[f64], mut vector: DVec3| {
                channels().for_each(|channel| vector[channel.axis] = frame[channel.column]);
                vector
            };
            let rotation = |frame: &[f64]| -> DQuat {
                channels()
                    .map(|it| DQuat::from_axis_angle(DVec3::AXES[it.axis], frame[it.column].to_radians()))
                    .product()
            };
            let keys = match property {
                "position" => {
                    let mut keys: Vec<DVec3> =
                        frames.clone().map(|frame| vector(frame, DVec3::ZERO)).collect();
                    if includes_offset(&keys, placed.offset()) {
                        job.notes.add(WHOLE_POSITIONS, name);
                        keys.iter_mut().for_each(|key| *key -= placed.offset());
                    }
                    Keys::Translation(keys)
                }
                "rotation" => Keys::Rotation(frames.clone().map(rotation).collect()),
                _ => Keys::Scale(frames.clone().map(|frame| vector(frame, DVec3::ONE)).collect()),
            };
            placed.animate(&times, &keys, &mut clip);
        }
    }
    Ok(clip)
}

/// Whether positions lie nearer to the joint's offset in its parent than to zero. Motions that were copied from a BVH
/// have those, and added to the centre they would lift the body by the height of its hips.
fn includes_offset(positions: &[DVec3], offset: DVec3) -> bool {
    let mean = positions.iter().sum::<DVec3>() / positions.len() as f64;
    mean.distance_squared(offset) < mean.length_squared()
}

/// Each joint's channels, from text such as `3 Zrotation Xrotation Yrotation`.
fn channel_groups(motion: Element<'_>) -> Result<Vec<Vec<Channel>>> {
    let (mut words, mut groups, mut columns) = (motion.words("channels")?, Vec::new(), 0..);
    let mut channel = |word: &str| {
        let (axis, property) = word.split_at_checked(1)?;
        let property = PROPERTIES.into_iter().find(|known| known.eq_ignore_ascii_case(property))?;
        Some(Channel { property, axis: "XYZ".find(&axis.to_ascii_uppercase())?, column: columns.next()? })
    };
    while let Some(count) = words.next() {
        let group =
            count.parse::<u8>().ok().and_then(|count| (0..count).map(|_| channel(words.next()?)).collect());
        groups.push(group.ok_or_else(|| {
            motion.fault(format!(
                "has channels whose group {} is not a count and that many names",
                groups.len() + 1
            ))
        })?);
    }
    Ok(groups)
}
