//! Reads an AMC: a frame's number, and then a line for each bone.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rcsf_scene::{Clip, Code, Error, Hemisphere, Limit, Result, Target, Track};

use super::asf::{Dof, Freedom, Skeleton, turn};
use super::{RATE_COMMENT, angle_unit, words};
use crate::files::Reading;
use crate::import::number;
use crate::import::text::Text;
use crate::job::{Note, Notes};

const RATE_ASSUMED: Code = Code::assumed("frame-rate");
const FRAMES: Code = Code::warning("amc-frames");
const CUT_SHORT: Note = Note(FRAMES, "the last frame is cut short, and was left out");
const INCOMPLETE: Note = Note(FRAMES, "a bone with no line keeps its pose, in frames");
const OUT_OF_ORDER: Note = Note(FRAMES, "frames whose numbers do not rise follow the one before");
const STRETCH: Note = Note(Code::lost("amc-stretch"), "the l degree of freedom is not applied to");

/// That of the CMU and HDM05 databases.
const USUAL_RATE: f64 = 120.0;
const RATES: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;

/// One bone's keys.
struct Channel<'a> {
    freedom: &'a Freedom,
    /// What its shifts are added to.
    origin: DVec3,
    position: DVec3,
    rotation: DQuat,
    /// The count of frames that had begun at its latest line.
    listed_in: usize,
    positions: Option<Vec<f32>>,
    rotations: Option<Vec<f32>>,
}

impl Channel<'_> {
    fn set(&mut self, values: &[f64], angle: f64) {
        let (mut shift, mut rotation, axes) = (DVec3::ZERO, DQuat::IDENTITY, self.freedom.axes);
        for (&dof, &value) in self.freedom.dofs.iter().zip(values) {
            match dof {
                Dof::Shift(axis) => shift[axis] = value,
                Dof::Turn(axis) => rotation = turn(axis, value * angle) * rotation,
                Dof::Stretch => {}
            }
        }
        let rotation = axes * rotation * axes.conjugate();
        self.rotation = rotation.beside(self.rotation);
        // The root's place is in the world, whatever its axes.
        self.position = self.origin + if self.freedom.node.0 == 0 { shift } else { axes * shift };
    }

    fn record(&mut self) {
        self.positions.iter_mut().for_each(|keys| keys.extend(self.position.as_vec3().to_array()));
        self.rotations.iter_mut().for_each(|keys| keys.extend(self.rotation.as_quat().to_array()));
    }
}

/// The channel of each bone that is free to move.
fn channels(skeleton: &Skeleton) -> Vec<Channel<'_>> {
    let free = skeleton.freedoms.iter().filter(|freedom| !freedom.dofs.is_empty());
    let channels = free.map(|freedom| {
        let position = skeleton.asset.nodes[freedom.node].rest.translation;
        let mut origin = position;
        let (mut positions, mut rotations) = (None, None);
        for &dof in &freedom.dofs {
            match dof {
                Dof::Shift(axis) => {
                    positions = Some(Vec::new());
                    // The root's numbers replace its resting place.
                    origin[axis] = if freedom.node.0 == 0 { 0.0 } else { position[axis] };
                }
                Dof::Turn(_) => rotations = Some(Vec::new()),
                Dof::Stretch => {}
            }
        }
        Channel { freedom, origin, position, rotation: DQuat::IDENTITY, listed_in: 0, positions, rotations }
    });
    channels.collect()
}

/// There is no clip if nothing is animated.
pub(super) fn read(skeleton: &Skeleton, reading: &mut Reading<'_>) -> Result<Option<Clip>> {
    let (decoded, ..) = encoding_rs::UTF_8.decode(reading.bytes);
    let (mut text, mut notes, mut channels) = (Text::new(&decoded), Notes::default(), channels(skeleton));
    let name_of = |channel: &Channel<'_>| skeleton.asset.nodes[channel.freedom.node].name.as_str();
    let mut by_name: HashMap<String, usize> =
        channels.iter().map(|channel| name_of(channel).to_lowercase()).zip(0..).collect();
    by_name.extend(channels.iter().map(|channel| name_of(channel).to_owned()).zip(0..));

    let lines = decoded.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let comments = lines.take_while(|line| line.starts_with('#'));
    let mut stated = comments.filter_map(|line| rate(line.strip_prefix(RATE_COMMENT)?.trim())).next();
    let (mut angle, mut is_full) = (skeleton.angle, false);
    // Each frame's number, and its count of frames from the first.
    let mut frames: Vec<(f64, f64)> = Vec::new();
    // The bones' lines in this frame and in the one before.
    let (mut listed, mut listed_before, mut is_cut) = (0, 0, false);
    let mut values = Vec::new();
    while let Some((start, line)) = text.line() {
        let mut words = words(line);
        let Some(first) = words.next() else { continue };
        if let Some(keyword) = first.strip_prefix(':') {
            angle = angle_unit(keyword).unwrap_or(angle);
            is_full |= keyword.eq_ignore_ascii_case("FULLY-SPECIFIED");
            if keyword.eq_ignore_ascii_case("SAMPLES-PER-SECOND") {
                stated = words.next().and_then(rate).or(stated);
            }
            continue;
        }
        values.clear();
        // A word that is no number counts as NaN, which the parser never gives.
        values.extend(words.map(|word| number::parse_bounded(word.as_bytes()).unwrap_or(f64::NAN)));
        if let Some(number) = first.parse::<i32>().ok().filter(|_| values.is_empty()).map(f64::from) {
            let mut place = 0.0;
            if let Some(&(last, last_place)) = frames.last() {
                channels.iter_mut().for_each(Channel::record);
                if is_full && listed < listed_before {
                    notes.add(INCOMPLETE, last);
                }
                if number <= last {
                    notes.add(OUT_OF_ORDER, number);
                }
                place = last_place + (number - last).max(1.0);
            }
            frames.push((number, place));
            (listed, listed_before) = (0, listed);
            reading.budget.check(Limit::Keys, frames.len() as u64 * channels.len().max(1) as u64)?;
            reading.budget.checkpoint("reading", text.at, decoded.len())?;
            continue;
        }
        if frames.is_empty() {
            return Err(start.expected("the number of the first frame"));
        }
        let found = by_name.get(first).or_else(|| by_name.get(&first.to_lowercase()));
        let fault = match found.map(|&index| &mut channels[index]) {
            // Some exporters list the bones that have no freedom too.
            None if values.is_empty() && !text.rest().is_empty() => continue,
            None => format!("the skeleton has no bone {first:?} that is free to move"),
            Some(_) if values.iter().any(|value| value.is_nan()) => {
                format!("a value of {first:?} is not a number")
            }
            Some(channel) if values.len() != channel.freedom.dofs.len() => {
                format!(
                    "{first:?} has {} values, and its skeleton calls for {}",
                    values.len(),
                    channel.freedom.dofs.len()
                )
            }
            Some(channel) if channel.listed_in == frames.len() => {
                format!("{first:?} comes twice in one frame")
            }
            Some(channel) => {
                channel.set(&values, angle);
                (channel.listed_in, listed) = (frames.len(), listed + 1);
                continue;
            }
        };
        is_cut = text.rest().is_empty() && frames.len() > 1;
        if !is_cut {
            return Err(Error::corrupt(fault)
                .at(start.place())
                .with_remedy("Correct the line, or name the motion's own .asf with --skeleton"));
        }
    }
    if is_cut || listed == 0 || (is_full && listed < listed_before) {
        frames.pop().into_iter().for_each(|(number, _)| notes.add(CUT_SHORT, number));
    } else {
        channels.iter_mut().for_each(Channel::record);
    }
    if frames.is_empty() {
        return Err(
            Error::corrupt("it holds no frame").with_remedy("Export it again, or read the .asf alone")
        );
    }

    let rate = reading.options.fps.or(stated).unwrap_or_else(|| {
        let message = format!(
            "it does not state its rate, so {USUAL_RATE} frames a second are assumed; --in-fps corrects this"
        );
        reading.report.add(RATE_ASSUMED, message);
        USUAL_RATE
    });
    let times: Arc<[f32]> = frames.iter().map(|(_, place)| (place / rate) as f32).collect();
    let mut tracks = Vec::new();
    for channel in channels.into_iter().filter(|channel| channel.listed_in > 0) {
        if channel.freedom.dofs.contains(&Dof::Stretch) {
            notes.add(STRETCH, name_of(&channel));
        }
        let node = channel.freedom.node;
        let keys =
            [(Target::Translation(node), channel.positions), (Target::Rotation(node), channel.rotations)];
        tracks.extend(
            keys.into_iter().filter_map(|(target, keys)| Some(Track::linear(target, times.clone(), keys?))),
        );
    }
    notes.add_to(reading.report);
    Ok((!tracks.is_empty()).then(|| Clip { tracks, ..Clip::default() }))
}

fn rate(word: &str) -> Option<f64> {
    number::parse_bounded(word.as_bytes()).filter(|rate| RATES.contains(rate))
}
