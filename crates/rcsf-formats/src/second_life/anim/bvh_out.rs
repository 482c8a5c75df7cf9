//! A motion as the BVH that a viewer's uploader takes: inches, facing +Z, and a T-pose before the first frame.

use std::sync::Arc;

use glam::{DQuat, Quat};
use rcsf_scene::{Asset, Budget, Clip, Code, Hierarchy, NodeId, Report, Result, Target, Track};

use super::motion::Motion;
use super::settings::{AnimOptions, Settings};
use super::{METRES_IN_AN_INCH, MOST_BYTES, MOST_SECONDS, anim_out, bvh_in};
use crate::WriteSpace;
use crate::export::Frames;

const FOR_UPLOADER: Code = Code::assumed("bvh-for-uploader");
const SETTINGS_NOT_HELD: Code = Code::lost("anim-settings-not-held");

/// Frames a second to fall back on, until what the uploader keeps is small enough.
const LOWER_RATES: [f64; 8] = [60.0, 40.0, 30.0, 24.0, 20.0, 15.0, 12.0, 10.0];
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
    let hierarchy = asset.check(budget)?;
    let own = Frames::of(&asset.clips[0], 4 * asset.nodes.len(), budget)?;
    let mut first_size = None;
    for rate in std::iter::once(own.rate).chain(LOWER_RATES.into_iter().filter(|&lower| lower < own.rate)) {
        let frames = with_reference(f64::from(motion.duration), rate);
        let mut framed = Asset { clips: vec![framed(&asset, &frames)], ..asset.clone() };
        framed.convert_space(&hierarchy, DQuat::IDENTITY, METRES_IN_AN_INCH.recip());
        let space = WriteSpace { unit: METRES_IN_AN_INCH, ..WriteSpace::default() };
        let text = crate::bvh::text_of(&framed, Some(frames), space, budget, report)?;

        let uploaded = bvh_in::motion(text.as_bytes(), budget, &mut Report::default())?;
        let size = anim_out::bytes(&uploaded, &Settings::default()).len();
        let before = *first_size.get_or_insert(size);
        if size > MOST_BYTES {
            continue;
        }
        let played = Motion { rest: motion.rest.clone(), ..uploaded }.to_asset();
        let millimetres = 1000.0 * farthest_apart([&asset, &played], &own, budget)?;
        report.add(
            FOR_UPLOADER,
            format!("it is written for Second Life's uploader, in inches and with a T-pose first; the keys that the uploader keeps take {size} bytes and move no joint by more than {millimetres:.1} mm"),
        );
        if rate < own.rate {
            let message = format!(
                "it has {rate} frames a second, since at {:.0} the uploader would keep {before} bytes, and the limit is {MOST_BYTES}",
                own.rate
            );
            report.add(anim_out::REDUCED, message);
        }
        if options != (AnimOptions { keep_place: options.keep_place, ..AnimOptions::default() }) {
            report.add(
                SETTINGS_NOT_HELD,
                "a BVH holds no priority, loop, ease or hand pose: set them in the upload dialog",
            );
        }
        return Ok(text.into_bytes());
    }
    Err(anim_out::too_large(first_size.unwrap_or_default()))
}

/// The reference frame, and then frames at about this rate of which the last is at `duration`.
fn with_reference(duration: f64, rate: f64) -> Frames {
    let steps = (duration * rate).round().max(f64::from(duration > 0.0));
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
