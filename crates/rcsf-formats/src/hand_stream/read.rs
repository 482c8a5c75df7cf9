//! A stream as SteamVR's skeleton for each hand, and one clip.

use std::sync::Arc;

use glam::{DQuat, Vec4};
use rcsf_scene::{
    Asset, Clip, Code, Error, ErrorKind, Hemisphere, Hierarchy, NodeId, Report, Result, Target, Track,
    rotation_angle,
};
use rcsf_skeleton::Side;
use rcsf_skeleton::hand::{self, JointPose, Layout, SteamVrBone, TRACKING_LOST, TrackedHand};

use super::lines::{Joints, Line};
use crate::files::Reading;
use crate::job::Job;

const LENGTHS_REPLACED: Code = Code::changed("bone-lengths-replaced");
const SIDE_CORRECTED: Code = Code::changed("hand-side-corrected");
const CUT_SHORT: Code = Code::lost("stream-cut-short");
const TIMES_UNUSUAL: Code = Code::warning("stream-times-unusual");

/// More lines than this are no handful of poses, and no tracker leaves this many seconds between them.
const FEWEST_OF_A_RECORDING: usize = 30;
const SLOWEST_STEP: f64 = 2.0;
/// A pause is a gap if it is this many of the usual steps, and this many seconds.
const GAP_STEPS: f64 = 4.0;
const GAP_SECONDS: f64 = 0.1;
/// Landmarks that curl by this many palm lengths to the back of the hand, on average, are the other hand's.
const CURLED_BACKWARDS: f64 = 0.1;
/// A middle metacarpal of more metres than this was given in another unit.
const LONGEST_METACARPAL: f64 = 0.5;
/// Metres and radians that are the rounding of the reference poses.
const ROUNDING: f64 = 1e-6;
/// Single precision tells frames apart for about this many seconds.
const LONGEST_STREAM: f64 = 86_400.0;

pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    let Reading { bytes, options, budget, report, .. } = reading;
    let (text, mut job) = (encoding_rs::UTF_8.decode(bytes).0, Job::new(budget));
    let written =
        text.split(['\n', '\r']).zip(line_numbers(&text)).map(|(line, number)| (line.trim(), number));
    let mut written = written.filter(|(line, _)| !line.is_empty()).peekable();
    let _title = written.next_if(|(line, _)| !line.starts_with(['{', '[']));
    let (mut lines, count) = (Vec::new(), written.clone().count());
    job.tally.keys((2 * SteamVrBone::ALL.len() * count) as u64)?;
    job.tally.table(count, size_of::<TrackedHand>())?;
    for (done, (line, number)) in written.enumerate() {
        budget.checkpoint("reading", done, count)?;
        match Line::parse(line) {
            Ok(line) => lines.push(line),
            Err(_) if done > 0 && done + 1 == count && line.starts_with('{') && !line.contains('}') => {
                report.add(CUT_SHORT, format!("line {number}, its last, is cut short, and is left out"));
            }
            Err(error) => return Err(error.at(format_args!("line {number}"))),
        }
    }
    lines.sort_by(|a, b| a.time.total_cmp(&b.time));
    let Some((start, end)) = lines.first().zip(lines.last()).map(|(first, last)| (first.time, last.time))
    else {
        return Err(Error::corrupt("it has no line that holds a hand"));
    };
    if end - start > LONGEST_STREAM {
        let error = Error::corrupt(format!("its times span {:.0} s, which is over a day", end - start));
        return Err(error.with_remedy("Give times in seconds"));
    }
    if lines.len() > FEWEST_OF_A_RECORDING && (end - start) / lines.len() as f64 > SLOWEST_STEP {
        let message = format!(
            "its {} lines span {:.0} s; if its times are milliseconds, write seconds",
            lines.len(),
            end - start
        );
        report.add(TIMES_UNUSUAL, message);
    }
    correct_sides(&mut lines, report);

    let unit = options.space.unit.unwrap_or(1.0);
    let mut hands = Vec::new();
    for side in Side::BOTH {
        let own: Vec<&Line> = lines.iter().filter(|line| line.side == side).collect();
        budget.checkpoint("converting hands", side as usize, 2)?;
        hands.extend(held_frames(&own, [start, end], unit, report)?);
    }
    if hands.is_empty() {
        let error = Error::new(ErrorKind::NoMotion, "tracking is lost on every line");
        return Err(
            error.with_remedy("Check that the numbers are finite, in metres, and the quaternions not zero")
        );
    }
    let mut asset = hand::skeletons(&Vec::from_iter(hands.iter().map(|frames| frames[0].1.side())));
    let mut clip = Clip::default();
    for (hand, frames) in hands.iter().enumerate() {
        budget.checkpoint("making tracks", hand, hands.len())?;
        clip.tracks.extend(tracks(&asset, hand * SteamVrBone::ALL.len(), frames));
    }
    asset.clips.push(clip);
    // The user's unit is applied to whatever a reader returns.
    asset.convert_space(&Hierarchy::new(&asset.nodes)?, DQuat::IDENTITY, unit.recip());
    Ok(asset)
}

/// For each piece between line ends, its line's number. A carriage return and a line feed end one line.
fn line_numbers(text: &str) -> impl Iterator<Item = usize> + Clone {
    let ends = text.match_indices(['\n', '\r']).map(|(at, _)| usize::from(!text[at..].starts_with("\r\n")));
    std::iter::once(1).chain(ends).scan(0, |number, step| {
        *number += step;
        Some(*number)
    })
}

/// MediaPipe's label is that of the other hand if the picture was not mirrored as its model expects.
fn correct_sides(lines: &mut [Line], report: &mut Report) {
    let curl = |line: &Line| match &line.joints {
        Joints::Landmarks(points) => Some(hand::landmarks_leftness(points) * line.side.sign()),
        _ => None,
    };
    let (sum, count) =
        lines.iter().filter_map(curl).fold((0.0, 0.0), |(sum, count), curl| (sum + curl, count + 1.0));
    if sum < -CURLED_BACKWARDS * count {
        report.add(
            SIDE_CORRECTED,
            "by its labels the fingers would curl backwards, so left and right are swapped",
        );
        lines.iter_mut().for_each(|line| line.side = line.side.opposite());
    }
}

fn tracked(line: &Line, unit: f64) -> Option<TrackedHand> {
    match &line.joints {
        Joints::Posed(layout, joints) => {
            let in_metres = |joint: &JointPose| JointPose { position: joint.position * unit, ..*joint };
            let joints: Vec<JointPose> = joints.iter().map(in_metres).collect();
            match layout {
                Layout::SteamVr => TrackedHand::from_steamvr(line.side, joints.first_chunk()?),
                _ => TrackedHand::from_webxr(line.side, joints.last_chunk()?),
            }
        }
        Joints::Landmarks(points) => {
            TrackedHand::from_mediapipe(line.side, &points.map(|point| point * unit))
        }
        Joints::Lost => None,
    }
}

/// One hand's keys, with the last good pose held wherever tracking is lost. `None` if there is no good pose.
fn held_frames(
    lines: &[&Line],
    [start, end]: [f64; 2],
    unit: f64,
    report: &mut Report,
) -> Result<Option<Vec<(f32, TrackedHand)>>> {
    let Some(name) = lines.first().map(|line| line.side.name()) else { return Ok(None) };
    let Some(mut last) = lines.iter().find_map(|line| tracked(line, unit)) else {
        report.add(
            TRACKING_LOST,
            format!("the {name} hand is lost in all its {} frames, and is left out", lines.len()),
        );
        return Ok(None);
    };
    let size = last.locals()[SteamVrBone::MiddleFinger1 as usize].position.length();
    if size > LONGEST_METACARPAL {
        let error = Error::corrupt(format!("the {name} hand's palm is {size:.1} m long"));
        return Err(error.with_remedy("Write metres, or give its unit with --unit"));
    }
    let mut steps: Vec<f64> =
        lines.windows(2).map(|pair| pair[1].time - pair[0].time).filter(|&s| s > 0.0).collect();
    steps.sort_by(f64::total_cmp);
    let usual = steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or_default();

    let longest = GAP_SECONDS.max(GAP_STEPS * usual);
    let at_the_ends = [lines[0].time - start, end - lines[lines.len() - 1].time];
    let mut gaps = Vec::from_iter(at_the_ends.into_iter().filter(|&gap| gap > longest));
    let (mut frames, mut lost) = (Vec::<(f32, TrackedHand)>::new(), 0);
    let mut add = |time: f64, hand: TrackedHand| {
        frames.pop_if(|frame| frame.0 >= (time - start) as f32);
        frames.push(((time - start) as f32, hand));
    };
    for (line, before) in lines.iter().zip(lines[..1].iter().chain(lines)) {
        if line.time - before.time > longest {
            gaps.push(line.time - before.time);
            add(line.time - usual, last);
        }
        match tracked(line, unit) {
            Some(hand) => last = hand,
            None => lost += 1,
        }
        add(line.time, last);
    }
    if lost > 0 || !gaps.is_empty() {
        let (all, count, seconds) = (lines.len(), gaps.len(), gaps.iter().sum::<f64>().abs());
        let places = [
            (lost > 0).then(|| format!("in {lost} of its {all} frames")),
            (count > 0).then(|| format!("for {seconds:.2} s without frames")),
        ];
        let places = Vec::from_iter(places.into_iter().flatten()).join(", and ");
        let message = format!("the {name} hand is lost {places}, and holds its last good pose there");
        report.add(TRACKING_LOST, message);
    }
    let is_short = |line: &&&Line| match &line.joints {
        Joints::Posed(Layout::SteamVr, bones) => TrackedHand::has_no_lengths(bones) && unit == 1.0,
        _ => false,
    };
    if let short @ 1.. = lines.iter().filter(is_short).count() {
        let message = format!(
            "the {name} hand's bones have next to no length in {short} frames, and get the bind pose's"
        );
        report.add(LENGTHS_REPLACED, message);
    }
    Ok(Some(frames))
}

/// The tracks of one hand whose root is the node `first`. The wrist's rotation has one whatever it does, to keep the times.
fn tracks(asset: &Asset, first: usize, frames: &[(f32, TrackedHand)]) -> Vec<Track> {
    let times: Arc<[f32]> = frames.iter().map(|frame| frame.0).collect();
    let poses: Vec<[JointPose; 31]> = frames.iter().map(|frame| frame.1.steamvr()).collect();
    let mut tracks = Vec::new();
    for bone in 0..SteamVrBone::ALL.len() {
        let (node, keys) = (NodeId(first + bone), poses.iter().map(|pose| pose[bone]));
        let rest = asset.nodes[node].rest;
        if keys.clone().any(|key| key.position.distance(rest.translation) > ROUNDING) {
            let values = keys.clone().flat_map(|key| key.position.as_vec3().to_array());
            tracks.push(Track::linear(Target::Translation(node), times.clone(), values.collect()));
        }
        let turns = keys.clone().any(|key| rotation_angle(key.rotation, rest.rotation) > ROUNDING);
        if turns || bone == SteamVrBone::Wrist as usize {
            let values = keys.scan(Vec4::W, |last, key| {
                let key = Vec4::from(key.rotation.as_quat());
                *last = key.beside(*last);
                Some(last.to_array())
            });
            tracks.push(Track::linear(Target::Rotation(node), times.clone(), values.flatten().collect()));
        }
    }
    tracks
}
