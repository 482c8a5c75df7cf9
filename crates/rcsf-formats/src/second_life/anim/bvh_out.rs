//! A motion as the BVH that a viewer's uploader takes: inches, facing +Z, and a T-pose before the first frame.

use std::sync::Arc;

use glam::{DQuat, Quat};
use rcsf_scene::{Asset, Budget, Clip, Code, Hierarchy, NodeId, Report, Result, Target, Track};

use super::motion::Motion;
use super::settings::{AnimOptions, Settings};
use super::{MOST_BYTES, MOST_SECONDS, anim_out, bvh_in};
use crate::WriteSpace;
use crate::export::Frames;
use crate::geometry::INCH;

const FOR_UPLOADER: Code = Code::assumed("bvh-for-uploader");
const SETTINGS_NOT_HELD: Code = Code::lost("anim-settings-not-held");

/// Frames a second to try, after the clip's own. The uploader drops a frame by looking at the next one alone, so the
/// denser they are, the farther it lets a slow movement stray. Fewer frames are then both smaller and truer.
const LOWER_RATES: [f64; 8] = [60.0, 40.0, 30.0, 24.0, 20.0, 15.0, 12.0, 10.0];
/// An error in metres for which no frame is given up.
const GOOD_ENOUGH: f64 = 0.01;
/// Fewer frames must bring the error down to this share.
const CLEARLY_BETTER: f64 = 0.8;
/// A turn that the uploader just notices. In its first frame it keeps a still joint from being dropped.
const NUDGE: f32 = 0.04_f32.to_radians();
/// The uploader multiplies the frame time in single precision, which must not come to more than the limit.
const LONGEST: f64 = MOST_SECONDS as f64 - 1e-4;
/// A clip within this many seconds of a whole number of frames keeps its rate exactly.
const WHOLE_FRAMES: f64 = 1e-5;

pub(super) fn write(
    motion: &Motion,
    options: AnimOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<u8>> {
    let asset = motion.to_asset();
    asset.check(budget)?;
    let own = Frames::of(&asset.clips[0], 4 * asset.nodes.len(), budget)?;
    let first = Attempt::at(own.rate, motion, &asset, &own, budget)?;
    let (own_size, own_error, mut best) = (first.size, first.error, first);
    for rate in LOWER_RATES.into_iter().filter(|&lower| lower < own.rate) {
        if best.size <= MOST_BYTES && best.error < GOOD_ENOUGH {
            break;
        }
        let next = Attempt::at(rate, motion, &asset, &own, budget)?;
        if best.size > MOST_BYTES || (next.size <= MOST_BYTES && next.error < CLEARLY_BETTER * best.error) {
            best = next;
        }
    }
    let Attempt { rate, text, size, error } = best;
    if size > MOST_BYTES {
        return Err(anim_out::too_large(own_size));
    }
    report.add(
        FOR_UPLOADER,
        format!("it is written for Second Life's uploader, in inches and with a T-pose first; the keys that the uploader keeps take {size} bytes and move no joint by more than {:.1} mm", 1000.0 * error),
    );
    if rate < own.rate {
        let message = format!(
            "it has {rate} frames a second, since at {:.0} the uploader's keys would take {own_size} bytes of the {MOST_BYTES} allowed and be {:.1} mm off",
            own.rate,
            1000.0 * own_error
        );
        report.add(anim_out::REDUCED, message);
    }
    if options != (AnimOptions { keep_place: options.keep_place, ..AnimOptions::default() }) {
        report.add(
            SETTINGS_NOT_HELD,
            "a BVH holds no priority, loop, ease or hand pose: set them in the upload dialog",
        );
    }
    Ok(text.into_bytes())
}

/// The file at one frame rate, and what the uploader makes of it.
struct Attempt {
    rate: f64,
    text: String,
    /// The bytes of the keys that it keeps.
    size: usize,
    /// The most metres that they put a joint from its place, in any of the clip's own frames.
    error: f64,
}

impl Attempt {
    /// `asset` is the motion's.
    fn at(rate: f64, motion: &Motion, asset: &Asset, own: &Frames, budget: &Budget) -> Result<Self> {
        let (frames, unread) = (with_reference(f64::from(motion.duration), rate), &mut Report::default());
        let mut framed = Asset { clips: vec![framed(asset, &frames)], ..asset.clone() };
        framed.convert_space(&Hierarchy::new(&asset.nodes)?, DQuat::IDENTITY, INCH.recip());
        let space = WriteSpace { unit: INCH, ..WriteSpace::default() };
        let text = crate::bvh::text_of(&framed, Some(frames), space, budget, unread)?;

        let uploaded = bvh_in::motion(text.as_bytes(), budget, unread)?;
        let size = anim_out::bytes(&uploaded, &Settings::default()).len();
        let played = Motion { rest: motion.rest.clone(), ..uploaded }.to_asset();
        Ok(Self { rate, text, size, error: farthest_apart([asset, &played], own, budget)? })
    }
}

/// The reference frame, and then frames at about this rate of which the last is at `duration`.
fn with_reference(duration: f64, rate: f64) -> Frames {
    // A shorter clip is a pose: its frame time could be written as zero.
    let steps = (duration * rate).round().max(f64::from(duration >= WHOLE_FRAMES));
    let is_whole = (steps / rate - duration).abs() < WHOLE_FRAMES && duration < LONGEST;
    Frames {
        start: 0.0,
        rate: if is_whole { rate } else { steps / duration.min(LONGEST) },
        count: steps as usize + 2,
    }
}

/// The Asset's clip with a key on each frame, the first of which is the rest pose.
fn framed(asset: &Asset, frames: &Frames) -> Clip {
    let times: Arc<[f32]> = (0..frames.count).map(|frame| (frame as f64 / frames.rate) as f32).collect();
    let played = &times[..frames.count - 1];
    let track = |track: &Track| {
        let values = if let Target::Translation(node) = track.target {
            let rest = asset.nodes[node].rest.translation.as_vec3();
            let path = std::iter::once(rest).chain(played.iter().map(|&time| track.sample_vec3(time)));
            path.flat_map(|at| at.to_array()).collect()
        } else {
            let mut keys: Vec<DQuat> =
                played.iter().map(|&time| track.sample_quat(time).as_dquat()).collect();
            if !bvh_in::turns(DQuat::IDENTITY, &keys) {
                keys[0] = Quat::from_rotation_z(NUDGE).as_dquat();
            }
            std::iter::once(DQuat::IDENTITY).chain(keys).flat_map(|key| key.as_quat().to_array()).collect()
        };
        Track::linear(track.target.clone(), times.clone(), values)
    };
    Clip { tracks: asset.clips[0].tracks.iter().map(track).collect(), ..Clip::default() }
}

/// The most metres between joints of one name, as two Assets play their clips.
fn farthest_apart(assets: [&Asset; 2], frames: &Frames, budget: &Budget) -> Result<f64> {
    let [a, b] = assets;
    let same =
        |node: NodeId| Some((node, b.node_ids().find(|&other| b.nodes[other].name == a.nodes[node].name)?));
    let pairs: Vec<_> = a.node_ids().filter_map(same).collect();
    let (ours, theirs, mut farthest) = (Hierarchy::new(&a.nodes)?, Hierarchy::new(&b.nodes)?, 0.0);
    frames.play(a, &a.clips[0], budget, |frame, pose| {
        let other = b.pose_at(&b.clips[0], (frame as f64 / frames.rate) as f32);
        let (here, there) = (ours.placements(&pose.locals), theirs.placements(&other.locals));
        let apart = pairs.iter().map(|&(own, other)| here[own].position.distance(there[other].position));
        farthest = apart.fold(farthest, f64::max);
        Ok(())
    })?;
    Ok(farthest)
}
