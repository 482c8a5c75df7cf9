//! Clips as takes, each a stack of one layer that starts at zero.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use rcsf_scene::{Asset, Clip, Error, NodeId, Result, Target, Track};

use super::curves::{Keys, euler_curve, moments, xyz};
use super::document::{Document, Id};
use super::models::{Models, ROTATION, SCALING, TRANSLATION};
use super::record::{NUMBER, Record, TIME, property};
use super::shapes::{FULL, WEIGHT};
use super::{NOT_WRITTEN, mend_name};
use crate::export::{Frames, legal_names};
use crate::fbx::frames::RATE_PROPERTY;
use crate::job::Job;

pub(super) const TICKS_PER_SECOND: i64 = 46_186_158_000;

/// About what a curve with no keys takes in memory, and what each key adds.
const CURVE_BYTES: usize = 1024;
const KEY_BYTES: usize = size_of::<i64>() + size_of::<f32>();

pub(super) fn ticks(seconds: f64) -> i64 {
    (seconds * TICKS_PER_SECOND as f64).round() as i64
}

pub(super) struct Take {
    pub name: String,
    /// Frames a second.
    pub rate: f64,
    /// The tick of its last frame.
    pub stop: i64,
}

/// What a track animates of a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Translation,
    Rotation,
    Scale,
    Weights,
}

fn part_of(track: &Track) -> Option<(NodeId, Part)> {
    match track.target {
        Target::Translation(node) => Some((node, Part::Translation)),
        Target::Rotation(node) => Some((node, Part::Rotation)),
        Target::Scale(node) => Some((node, Part::Scale)),
        Target::MorphWeights(node) => Some((node, Part::Weights)),
        Target::Expression(_) | Target::Gaze | Target::Other { .. } => None,
    }
}

/// What the takes of one file share.
struct Animated<'a> {
    models: &'a Models,
    /// The blend channels of each node.
    channels: &'a [Vec<Id>],
    resting_weights: Vec<Vec<f32>>,
    /// All that any clip animates. Every take keys it, or it would stay as the take before had left it.
    parts: BTreeSet<(NodeId, Part)>,
}

pub(super) fn add(
    asset: &Asset,
    models: &Models,
    channels: &[Vec<Id>],
    document: &mut Document,
    job: &mut Job<'_>,
) -> Result<Vec<Take>> {
    let tracks = asset.clips.iter().flat_map(|clip| &clip.tracks);
    if tracks.clone().any(|track| part_of(track).is_none()) {
        job.notes.add(NOT_WRITTEN, "the animation of what is neither a node nor a morph target");
    }
    let parts = tracks.filter_map(part_of).collect();
    let animated = Animated { models, channels, resting_weights: asset.rest_pose().morph_weights, parts };
    let names = legal_names(asset.clips.iter().map(|clip| &*clip.name), "Take", mend_name, &mut job.notes);
    let add = |(clip, name): (&Clip, String)| {
        let place = |error: Error| error.at(format!("clip {:?}", clip.name));
        animated.add_take(clip, name, document, job).map_err(place)
    };
    asset.clips.iter().zip(names).map(add).collect()
}

impl Animated<'_> {
    fn add_take(
        &self,
        clip: &Clip,
        name: String,
        document: &mut Document,
        job: &mut Job<'_>,
    ) -> Result<Take> {
        let frames = Frames::of(clip, clip.tracks.iter().map(Track::width).sum(), job.tally.budget)?;
        let stop = ticks((frames.count - 1) as f64 / frames.rate);
        let stack = document.add(["AnimationStack", "AnimStack", ""], &name, |stack| {
            let span =
                [("LocalStart", 0), ("LocalStop", stop), ("ReferenceStart", 0), ("ReferenceStop", stop)];
            let rate = property(RATE_PROPERTY, ["double", "Number", "U"]).value(frames.rate);
            stack.properties(
                span.map(|(name, tick)| property(name, TIME).value(tick)).into_iter().chain([rate]),
            )
        });
        let layer = document.add(["AnimationLayer", "AnimLayer", ""], "BaseLayer", |layer| layer);
        document.connect(layer, stack);

        let tracks: BTreeMap<_, _> = clip.tracks.iter().filter_map(|it| Some((part_of(it)?, it))).collect();
        for (done, &(node, part)) in self.parts.iter().enumerate() {
            job.tally.budget.checkpoint("writing takes", done, self.parts.len())?;
            let width = if part == Part::Weights { self.channels[node].len() } else { 3 };
            let track = tracks.get(&(node, part));
            job.tally.room_for((track.map_or(0, |_| frames.count) * (width + 1) * KEY_BYTES) as u64)?;
            let keys = match track {
                Some(track) => self.played(node, part, track, &frames),
                None => self.resting(node, part, stop),
            };
            job.tally.keys(keys.len() as u64)?;
            job.tally.table(width, CURVE_BYTES + keys.len() * KEY_BYTES)?;

            let (label, property) = match part {
                Part::Translation => ("T", TRANSLATION),
                Part::Rotation => ("R", ROTATION),
                Part::Scale => ("S", SCALING),
                Part::Weights => {
                    for (&channel, curve) in self.channels[node].iter().zip(keys.curves()) {
                        add_curves(document, layer, WEIGHT, (channel, WEIGHT), vec![(WEIGHT, curve)]);
                    }
                    continue;
                }
            };
            if let Some(model) = self.models.of[node].id {
                let curves = ["X", "Y", "Z"].into_iter().zip(keys.curves()).collect();
                add_curves(document, layer, label, (model, property), curves);
            }
        }
        Ok(Take { name, rate: frames.rate, stop })
    }

    fn played(&self, node: NodeId, part: Part, track: &Track, frames: &Frames) -> Keys {
        let (model, moments) = (&self.models.of[node], moments(track, frames));
        let times = |factor: f64| {
            move |sample: &mut [f32]| sample.iter_mut().for_each(|it| *it = (f64::from(*it) * factor) as f32)
        };
        match part {
            Part::Translation => Keys::sampled(track, &moments, times(model.outer_size)),
            Part::Rotation => Keys::angles(track, &moments, model.rest.rotation),
            Part::Scale => Keys::sampled(track, &moments, |sample| {
                model.resized(Vec3::from_slice(sample).as_dvec3()).as_vec3().write_to_slice(sample);
            }),
            Part::Weights => Keys::sampled(track, &moments, times(FULL)),
        }
    }

    fn resting(&self, node: NodeId, part: Part, stop: i64) -> Keys {
        let rest = &self.models.of[node].rest;
        let values = match part {
            Part::Translation => rest.translation,
            Part::Rotation => xyz(euler_curve().next(rest.rotation)),
            Part::Scale => rest.scale,
            Part::Weights => {
                return Keys::held(self.resting_weights[node].iter().map(|&it| f64::from(it) * FULL), stop);
            }
        };
        Keys::held(values.to_array(), stop)
    }
}

/// Adds a curve node that drives an object's property, with a curve for each of that property's numbers.
fn add_curves(
    document: &mut Document,
    layer: Id,
    label: &str,
    (object, driven): (Id, &str),
    curves: Vec<(&str, (f64, Vec<Record>))>,
) {
    let node = document.add(["AnimationCurveNode", "AnimCurveNode", ""], label, |node| {
        node.properties(
            curves.iter().map(|(name, (first, _))| property(&format!("d|{name}"), NUMBER).value(*first)),
        )
    });
    document.connect(node, layer);
    document.connect_to_property(node, object, driven);
    for (name, (_, children)) in curves {
        let curve = document.add(["AnimationCurve", "AnimCurve", ""], "", |curve| curve.children(children));
        document.connect_to_property(curve, node, &format!("d|{name}"));
    }
}

/// The list of takes that came before stacks, which importers still consult.
pub(super) fn list(takes: &[Take]) -> Record {
    let entry = |take: &Take| {
        (Record::new("Take").value(&*take.name).field("FileName", &*format!("{}.tak", take.name))).children(
            ["LocalTime", "ReferenceTime"].map(|name| Record::new(name).value(0_i64).value(take.stop)),
        )
    };
    let current = takes.first().map_or("", |take| &take.name);
    Record::new("Takes").field("Current", current).children(takes.iter().map(entry))
}
