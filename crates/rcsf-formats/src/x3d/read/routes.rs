//! Timers, interpolators and the routes between them, as one clip for each timer.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::DVec3;
use rcsf_scene::{Clip, Code, NodeId, Result, Target, Track};

use super::element::{Element, File, Key, Route};
use super::graph::{Graph, label};
use super::meshes::DrivenMorphs;
use super::pivot::Keys;
use crate::job::{Job, Note};

const NOT_CARRIED: Note =
    Note(Code::lost("animation-not-read"), "the animation of these properties is not carried");
const UNUSABLE: Note = Note(
    Code::lost("channel-dropped"),
    "these interpolators have no keys, or drive what another of the same timer drives, and were left out",
);
const UNEVEN: Note = Note(
    Code::changed("key-times-repaired"),
    "keys that go back in time, or that lack a time or a value, were mended or left out in",
);

pub(super) fn add_clips<'a>(
    file: &'a File<'a>,
    graph: &Graph<'a>,
    morphs: &DrivenMorphs,
    job: &mut Job<'_>,
) -> Result<()> {
    // By key, which is the order of the file.
    let mut timers: BTreeMap<Key, (Element<'a>, Vec<Element<'a>>)> = BTreeMap::new();
    let (mut outputs, mut seen) = (HashMap::<Key, Vec<Route<'a>>>::new(), HashSet::new());
    for route in
        file.routes().filter(|it| seen.insert((it.from.key(), it.from_field, it.to.key(), it.to_field)))
    {
        if route.from.kind() == "TimeSensor" && route.from_field == "fraction" {
            timers.entry(route.from.key()).or_insert((route.from, Vec::new())).1.push(route.to);
        } else if route.from_field == "value" {
            outputs.entry(route.from.key()).or_default().push(route);
        }
    }
    for (done, (timer, interpolators)) in timers.values().enumerate() {
        job.tally.budget.checkpoint("reading clips", done, timers.len())?;
        let cycle = timer.number("cycleInterval", 1.0)?;
        if cycle as f32 <= 0.0 {
            return Err(timer.fault("has a cycleInterval that is not above zero"));
        }
        let name = timer.text("description").filter(|text| !text.is_empty()).unwrap_or(timer.name());
        let clip = Clip { name: name.to_owned(), ..Clip::default() };
        let mut take = Take { clip, cycle, driven: HashSet::new(), weights: BTreeMap::new(), job };
        for &interpolator in interpolators {
            for route in outputs.get(&interpolator.key()).into_iter().flatten() {
                take.follow(route, graph)?;
            }
            take.weigh(interpolator, morphs.get(&interpolator.key()).map_or(&[], Vec::as_slice))?;
        }
        take.finish()?;
    }
    Ok(())
}

/// One timer's clip, while it is made.
struct Take<'a, 'j, 'b> {
    clip: Clip,
    /// In seconds.
    cycle: f64,
    driven: HashSet<(Key, &'a str)>,
    /// For each node, the curves of single morph targets.
    weights: BTreeMap<NodeId, BTreeMap<usize, Track>>,
    job: &'j mut Job<'b>,
}

impl<'a> Take<'a, '_, '_> {
    fn follow(&mut self, route: &Route<'a>, graph: &Graph<'a>) -> Result<()> {
        let &Route { from, to, to_field, .. } = route;
        // A route that leads to nothing still takes time, once for each timer.
        self.job.tally.keys(1)?;
        let is_transform = matches!(to.kind(), "Transform" | "HAnimSite" | "HAnimJoint" | "HAnimHumanoid");
        let placed = graph.placed.get(&to.key()).map_or(&[][..], Vec::as_slice);
        if (is_transform && placed.is_empty()) || to.kind() == "HAnimDisplacer" {
            return Ok(());
        }
        let vectors = || from.tuples("keyValue").map(|keys| keys.into_iter().map(DVec3::from).collect());
        let keys = match (from.kind(), to_field) {
            ("OrientationInterpolator", "rotation") if is_transform => {
                Keys::Rotation(from.rotations("keyValue")?)
            }
            ("PositionInterpolator", "translation") if is_transform => Keys::Translation(vectors()?),
            ("PositionInterpolator", "scale") if is_transform => Keys::Scale(vectors()?),
            _ => {
                self.job.notes.add(NOT_CARRIED, format!("{to_field} of {}", label(to)));
                return Ok(());
            }
        };
        let count = match &keys {
            Keys::Rotation(keys) => keys.len(),
            Keys::Translation(keys) | Keys::Scale(keys) => keys.len(),
        };
        let times = self.times(from, count)?;
        if times.is_empty() || !self.driven.insert((to.key(), to_field)) {
            self.job.notes.add(UNUSABLE, label(from));
            return Ok(());
        }
        self.job.tally.keys((times.len() * placed.len()) as u64)?;
        self.job.tally.table(placed.len(), size_of::<Track>())?;
        placed.iter().for_each(|placed| placed.animate(&times, &keys, &mut self.clip));
        Ok(())
    }

    fn weigh(&mut self, interpolator: Element<'a>, targets: &[(NodeId, usize)]) -> Result<()> {
        if targets.is_empty() || interpolator.kind() != "ScalarInterpolator" {
            return Ok(());
        }
        let values = interpolator.numbers("keyValue")?;
        let times = self.times(interpolator, values.len())?;
        for &(node, morph) in targets.iter().filter(|_| !times.is_empty()) {
            self.job.tally.keys(times.len() as u64)?;
            let values = values[..times.len()].iter().map(|&value| value as f32).collect();
            let curve = Track::linear(Target::MorphWeights(node), times.clone(), values);
            self.weights.entry(node).or_default().entry(morph).or_insert(curve);
        }
        Ok(())
    }

    /// The rising times of the first `count` keys, or of as many as there are.
    fn times(&mut self, interpolator: Element<'_>, count: usize) -> Result<Arc<[f32]>> {
        let keys = interpolator.numbers("key")?;
        if keys.len() != count || !keys.is_sorted() {
            self.job.notes.add(UNEVEN, label(interpolator));
        }
        let mut times: Vec<f32> = keys.iter().take(count).map(|key| (key * self.cycle) as f32).collect();
        // Two keys at one time make a jump, and the later holds from that time on.
        for i in (1..times.len()).rev() {
            times[i - 1] = times[i - 1].min(times[i].next_down());
        }
        Ok(times.into())
    }

    fn finish(mut self) -> Result<()> {
        for (node, curves) in self.weights {
            let mut times: Vec<f32> = curves.values().flat_map(|curve| curve.times.iter().copied()).collect();
            times.sort_by(f32::total_cmp);
            times.dedup();
            let asset = &self.job.asset;
            let resting = asset.nodes[node].mesh.map_or(&[][..], |mesh| &asset.meshes[mesh].morph_weights);
            self.job.tally.table(times.len(), size_of_val(resting))?;
            let mut values = resting.repeat(times.len());
            for (key, &time) in values.chunks_exact_mut(resting.len()).zip(&times) {
                curves.iter().for_each(|(&morph, curve)| curve.sample(time, &mut key[morph..=morph]));
            }
            self.clip.tracks.push(Track::linear(Target::MorphWeights(node), times.into(), values));
        }
        let end = self.cycle as f32;
        let ends_early = self.clip.span().1 < end;
        for track in self.clip.tracks.iter_mut().filter(|track| track.times.len() > 1) {
            if ends_early || track.times.iter().any(|time| !(0.0..=end).contains(time)) {
                fit_to_cycle(track, end);
            }
        }
        self.job.asset.clips.extend((!self.clip.tracks.is_empty()).then_some(self.clip));
        Ok(())
    }
}

/// Makes a track last as long as its timer, which never reaches keys outside its cycle.
fn fit_to_cycle(track: &mut Track, end: f32) {
    let mut times: Vec<f32> = track.times.iter().map(|time| time.clamp(0.0, end)).chain([end]).collect();
    times.dedup();
    let mut values = vec![0.0; times.len() * track.width()];
    values.chunks_exact_mut(track.width()).zip(&times).for_each(|(key, &time)| track.sample(time, key));
    (track.times, track.values) = (times.into(), values);
}
