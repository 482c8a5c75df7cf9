//! An animation's `<sampler>`, and its value at any time.

use std::ops::RangeInclusive;

use glam::DVec2;
use rcsf_scene::{Code, Result};

use super::document::{Document, Element, Source, input, label, required_input, short, visit};
use crate::collada::keys::Passage;
use crate::import::xml::fault;
use crate::job::{Job, Note};

const REPAIRED: Note = Note(
    Code::changed("key-times-repaired"),
    "a key at the time of the one before was moved just after it in",
);
const STRAIGHTENED: Note = Note(
    Code::changed("spline-made-linear"),
    "cardinal splines and B-splines became straight lines between their keys in",
);

/// Halving a span this often finds a time in it to single precision.
const HALVINGS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Step,
    Linear,
    Bezier,
    Hermite,
}

pub(super) struct Curve {
    /// Rising, and at least one.
    times: Vec<f32>,
    /// Numbers in each value.
    pub width: usize,
    values: Source,
    /// What follows each key. The last stands for those that are not stated.
    kinds: Vec<Kind>,
    /// Into and out of each key. For each number there is a time and a value, or in old files a value alone.
    tangents: Option<[Source; 2]>,
}

impl Curve {
    /// `None` if it has no keys.
    pub fn of<'a>(sampler: Element<'a>, document: &Document<'a>, job: &mut Job<'_>) -> Result<Option<Self>> {
        visit(sampler, job)?;
        let stated = document.source(required_input(sampler, "INPUT")?, job)?;
        let values = document.source(required_input(sampler, "OUTPUT")?, job)?;
        let (keys, numbers) = (stated.flat().len(), values.flat().len());
        if keys == 0 {
            return Ok(None);
        }
        if numbers == 0 || numbers % keys != 0 {
            return Err(fault(sampler, format!("a sampler has {numbers} numbers for {keys} keys")));
        }
        if !stated.flat().is_sorted() {
            return Err(fault(sampler, "a sampler's key times do not rise"));
        }
        job.tally.table(keys + numbers, size_of::<f32>())?;
        let mut times: Vec<f32> = stated.flat().iter().map(|&time| time as f32).collect();
        if times.windows(2).any(|pair| pair[0] == pair[1]) {
            job.notes.add(REPAIRED, short(label(sampler)));
            (1..keys).for_each(|key| times[key] = times[key].max(times[key - 1].next_up()));
        }

        let mut tangent =
            |semantic| input(sampler, semantic).map(|input| document.source(input, job)).transpose();
        let tangents = tangent("IN_TANGENT")?.zip(tangent("OUT_TANGENT")?).map(<[Source; 2]>::from);
        let fits = |source: &Source| [numbers, 2 * numbers].contains(&source.flat().len());
        let tangents = tangents.filter(|pair| pair.iter().all(fits));
        let names = input(sampler, "INTERPOLATION").map(|input| document.names(input, job)).transpose()?;
        let names = names.unwrap_or_default().0;
        if names.iter().any(|name| name == "CARDINAL" || name == "BSPLINE") {
            job.notes.add(STRAIGHTENED, short(label(sampler)));
        }
        let kind = |name: &String| match name.as_str() {
            "STEP" => Kind::Step,
            "BEZIER" if tangents.is_some() => Kind::Bezier,
            "HERMITE" if tangents.is_some() => Kind::Hermite,
            _ => Kind::Linear,
        };
        Ok(Some(Self {
            times,
            width: numbers / keys,
            values,
            kinds: names.iter().map(kind).collect(),
            tangents,
        }))
    }

    /// The keys that shape a span of time, from the last one before it to the first one after, and what follows
    /// each. `turns` says that a straight line in these numbers is a curve in what is made of them.
    pub fn keys(&self, span: &RangeInclusive<f32>, turns: bool) -> (&[f32], Vec<Passage>) {
        let first = self.key_at(*span.start());
        let last = self.times.partition_point(|time| time < span.end()).clamp(first, self.times.len() - 1);
        let passage = |key: usize| match self.kind(key) {
            Kind::Bezier | Kind::Hermite if !self.is_flat(key) => Passage::Curved,
            _ if self.value(key) == self.value(key + 1) => Passage::Still,
            Kind::Step => Passage::Held,
            _ if turns => Passage::Curved,
            _ => Passage::Straight,
        };
        (&self.times[first..=last], (first..last).map(passage).collect())
    }

    /// The ends are held. `out` is [`Self::width`] long.
    pub fn sample(&self, time: f32, out: &mut [f64]) {
        let key = self.key_at(time);
        if !self.is_between_keys(time) || self.kind(key) == Kind::Step {
            return out.copy_from_slice(self.value(key));
        }
        let share = self.share(key, time);
        for (number, out) in out.iter_mut().enumerate() {
            let (from, to) = (self.value(key)[number], self.value(key + 1)[number]);
            *out = match self.controls(key, number) {
                Some(points) => bezier_at(points, f64::from(time)),
                None => from + share * (to - from),
            };
        }
    }

    /// Where `time` lies on a straight line between two keys: their values, and the share of the way.
    pub fn line_at(&self, time: f32) -> Option<([&[f64]; 2], f64)> {
        let key = self.key_at(time);
        (self.is_between_keys(time) && self.kind(key) == Kind::Linear)
            .then(|| ([self.value(key), self.value(key + 1)], self.share(key, time)))
    }

    /// The last key at or before a time, or else the first.
    fn key_at(&self, time: f32) -> usize {
        self.times.partition_point(|&key| key <= time).saturating_sub(1)
    }

    fn is_between_keys(&self, time: f32) -> bool {
        let key = self.key_at(time);
        key + 1 < self.times.len() && time > self.times[key]
    }

    fn share(&self, key: usize, time: f32) -> f64 {
        let [start, end, time] = [self.times[key], self.times[key + 1], time].map(f64::from);
        (time - start) / (end - start)
    }

    fn kind(&self, key: usize) -> Kind {
        self.kinds.get(key).or(self.kinds.last()).copied().unwrap_or(Kind::Linear)
    }

    fn value(&self, key: usize) -> &[f64] {
        &self.values.flat()[key * self.width..][..self.width]
    }

    fn is_flat(&self, key: usize) -> bool {
        let mut segments = (0..self.width).filter_map(|number| self.controls(key, number));
        segments.all(|points| points.iter().all(|point| point.y == points[0].y))
    }

    /// The Bézier points, as time and value, of one number's spline after a key.
    fn controls(&self, key: usize, number: usize) -> Option<[DVec2; 4]> {
        let kind = self.kind(key);
        let [arriving, leaving] =
            self.tangents.as_ref().filter(|_| matches!(kind, Kind::Bezier | Kind::Hermite))?;
        let [from, to] =
            [key, key + 1].map(|key| DVec2::new(self.times[key].into(), self.value(key)[number]));
        let control = |tangents: &Source, key: usize, end: DVec2, direction: f64| {
            let (tangents, place) = (tangents.flat(), key * self.width + number);
            let has_times = tangents.len() > self.values.flat().len();
            let point = match (kind, has_times) {
                (Kind::Bezier, true) => DVec2::from_slice(&tangents[2 * place..]),
                (Kind::Bezier, false) => {
                    DVec2::new(end.x + direction * (to.x - from.x) / 3.0, tangents[place])
                }
                (_, true) => end + direction * DVec2::from_slice(&tangents[2 * place..]) / 3.0,
                (_, false) => end + direction * DVec2::new(to.x - from.x, tangents[place]) / 3.0,
            };
            // Beyond the keys' times, a handle would make the curve double back.
            point.with_x(point.x.max(from.x).min(to.x))
        };
        Some([from, control(leaving, key, from, 1.0), control(arriving, key + 1, to, -1.0), to])
    }
}

fn bezier_at([a, b, c, d]: [DVec2; 4], time: f64) -> f64 {
    let point = |s: f64| {
        let r = 1.0 - s;
        r * r * (r * a + 3.0 * s * b) + s * s * (3.0 * r * c + s * d)
    };
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(low, high);
        *(if point(middle).x < time { &mut low } else { &mut high }) = middle;
    }
    point(f64::midpoint(low, high)).y
}
