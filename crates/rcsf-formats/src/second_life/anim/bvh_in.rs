//! What a viewer's uploader makes of a BVH.

use glam::{DQuat, DVec3};
use rcsf_scene::{Budget, Error, ErrorKind, NodeId, NodeKind, Report, Result, Target, Track};
use rcsf_skeleton::bento::{Stock, VIEWER_TO_BODY};

use super::anim_in::{REFUSED, UNKNOWN_JOINTS, note_size};
use super::motion::{Curves, Motion};
use super::rig::is_bone;
use super::settings::Settings;
use super::{FARTHEST, MOST_SECONDS, anim_out};
use crate::geometry::INCH;
use crate::job::Notes;

/// The uploader drops a joint that stays within this of the first frame: in inches, or by [`turn_between`].
const LEAST_CHANGE: f64 = 0.001;
/// It drops a position key within this many inches of the line between its neighbours.
const POSITION_SLACK: f64 = 0.03;
/// The same for a rotation, by [`turn_between`].
const ROTATION_SLACK: f64 = 0.01;
/// That slack is divided by this for each level of joints below, and is never more.
const SLACK_PER_LEVEL: f64 = 0.33;

pub(super) fn motion(bytes: &[u8], budget: &Budget, report: &mut Report) -> Result<Motion> {
    let (asset, stock) = (crate::bvh::read_all_frames(bytes, budget, report)?, Stock::get());
    let hierarchy = asset.check(budget)?;
    let root = asset.nodes.first().map_or("", |node| &node.name);
    if stock.find(root) != Some(Stock::PELVIS) {
        let cause = format!("its root is {root:?}, and Second Life's uploader takes only hip or mPelvis");
        return Err(Error::new(ErrorKind::Unsupported, cause)
            .with_remedy("Convert it first, as in rcsf convert CLIP -o clip.anim"));
    }
    let tracks = asset.clips.first().map_or(&[][..], |clip| &clip.tracks);
    let Some(times) = tracks.first().map(|track| &track.times) else {
        return Err(Error::new(ErrorKind::NoMotion, "it holds no motion"));
    };
    let frame_time = times.get(1).copied().unwrap_or(0.0);
    let mut motion = Motion::new(times.len().saturating_sub(2).max(1) as f32 * frame_time);
    if motion.duration > MOST_SECONDS {
        let seconds = motion.duration;
        report
            .add(REFUSED, format!("it lasts {seconds:.2} s, and the uploader takes at most {MOST_SECONDS}"));
    }

    let mut levels = vec![0_u32; asset.nodes.len()];
    for &node in hierarchy.order().iter().rev().filter(|&&node| asset.nodes[node].kind == NodeKind::Bone) {
        hierarchy.parent(node).inspect(|&parent| levels[parent] = levels[parent].max(levels[node] + 1));
    }
    let mut notes = Notes::default();
    for (done, own) in tracks.chunk_by(|a, b| a.target.node() == b.target.node()).enumerate() {
        budget.checkpoint("reading", done, tracks.len())?;
        let Some(node) = own[0].target.node() else { continue };
        let frames = Frames::of(own, node);
        match stock.find(&asset.nodes[node].name).filter(|&joint| is_bone(joint)) {
            _ if !frames.changes() => {}
            Some(joint) => drop(motion.joints.insert(joint, frames.curves(joint, levels[node], frame_time))),
            None => notes.add(UNKNOWN_JOINTS, &asset.nodes[node].name),
        }
    }
    notes.add_to(report);
    if motion.joints.is_empty() {
        let cause =
            "no joint of Second Life's differs from the first frame, which the uploader only compares with";
        return Err(Error::new(ErrorKind::NoMotion, cause).with_remedy("Put a T-pose in the first frame"));
    }
    note_size(anim_out::bytes(&motion, &Settings::default()).len(), report);
    Ok(motion)
}

/// One joint's value in every frame, in the file's space. Either list may be empty.
struct Frames {
    rotations: Vec<DQuat>,
    positions: Vec<DVec3>,
}

impl Frames {
    fn of(tracks: &[Track], node: NodeId) -> Self {
        let values = |target: Target| {
            tracks.iter().find(|track| track.target == target).map_or(&[][..], |t| &t.values)
        };
        let rotation = |key| glam::Quat::from_slice(key).as_dquat().normalize();
        let position = |key| glam::Vec3::from_slice(key).as_dvec3();
        Self {
            rotations: values(Target::Rotation(node)).chunks_exact(4).map(rotation).collect(),
            positions: values(Target::Translation(node)).chunks_exact(3).map(position).collect(),
        }
    }

    fn changes(&self) -> bool {
        let moves = self.positions.iter().any(|at| at.distance(self.positions[0]) > LEAST_CHANGE);
        moves
            || self.rotations.len() == 1
            || self.rotations.split_first().is_some_and(|(&first, rest)| turns(first, rest))
    }

    fn curves(&self, joint: usize, levels_below: u32, frame_time: f32) -> Curves {
        let (rotations, positions) = (&self.rotations, &self.positions);
        let is_pelvis = joint == Stock::PELVIS;
        let back = rotations.first().filter(|_| is_pelvis).map_or(DQuat::IDENTITY, |first| first.conjugate());
        let origin = positions.first().filter(|_| is_pelvis).copied().unwrap_or_default();
        let (to_viewer, time) =
            (VIEWER_TO_BODY.conjugate(), |frame: usize| frame.saturating_sub(1) as f32 * frame_time);

        let slack = ROTATION_SLACK / (f64::from(levels_below) * SLACK_PER_LEVEL).max(1.0);
        let turned = |frame: usize, kept: usize, share: f64| {
            turn_between(rotations[frame], rotations[frame + 1].lerp(rotations[kept], share)) / slack
        };
        let moved = |frame: usize, kept: usize, share: f64| {
            positions[frame].distance(positions[frame + 1].lerp(positions[kept], share)) / POSITION_SLACK
        };
        let rotation = |frame: usize| (time(frame), to_viewer * back * rotations[frame] * VIEWER_TO_BODY);
        let position = |frame: usize| {
            let metres = to_viewer * back * (positions[frame] - origin) * INCH;
            (time(frame), metres.clamp(DVec3::splat(-FARTHEST), DVec3::splat(FARTHEST)))
        };
        Curves {
            rotations: kept_frames(rotations.len(), true, turned).map(rotation).collect(),
            positions: kept_frames(positions.len(), false, moved).map(position).collect(),
        }
    }
}

/// Whether the uploader sees a turn from the reference. It does not look at the last of several frames.
pub(super) fn turns(reference: DQuat, played: &[DQuat]) -> bool {
    let seen = played.len().saturating_sub(1).max(1);
    played.iter().take(seen).any(|&rotation| turn_between(reference, rotation) > LEAST_CHANGE)
}

/// The uploader's measure of a turn: how far it takes the tips of the X and Y axes, together.
fn turn_between(a: DQuat, b: DQuat) -> f64 {
    [DVec3::X, DVec3::Y].iter().map(|&axis| (a * axis).distance(b * axis)).sum()
}

/// The frames that the uploader keeps. `strays` is how many slacks a frame lies from the point that is a share of the
/// way back from the next frame to the last kept one. Rotations also get back the worst frame of each gap.
fn kept_frames(
    count: usize,
    is_rotation: bool,
    strays: impl Fn(usize, usize, f64) -> f64,
) -> impl Iterator<Item = usize> {
    let mut is_kept: Vec<bool> = (0..count).map(|frame| frame > 0 || count == 1).collect();
    let (mut last_kept, mut worst) = (1, (0.0, 1));
    for frame in 2..count.saturating_sub(1) {
        let gap = frame + 1 - last_kept;
        let slacks = strays(frame, last_kept, 1.0 / gap as f64);
        if slacks >= 1.0 || (is_rotation && frame + 2 == count && gap > 2) {
            is_kept[worst.1] |= is_rotation;
            (last_kept, worst) = (frame, (0.0, frame));
        } else {
            is_kept[frame] = false;
            worst = if slacks > worst.0 { (slacks, frame + 1) } else { worst };
        }
    }
    (0..count).filter(move |&frame| is_kept[frame])
}
