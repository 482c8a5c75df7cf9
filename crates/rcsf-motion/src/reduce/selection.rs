//! Which of one track's keys are kept.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{DQuat, DVec4, Vec3, Vec4};
use rcsf_scene::{Hemisphere, Interpolation, Target, Track, rotation_angle};

/// Radians that a joint may turn between kept keys. Near half a turn, a player could go the other way round.
const WIDEST_TURN: f64 = 100.0_f64.to_radians();

/// A track, and the keys of it that are kept. They always include its first and last.
pub struct Selection<'a> {
    track: &'a Track,
    /// `None` keeps the track as it is.
    kept: Option<BTreeSet<usize>>,
}

impl<'a> Selection<'a> {
    /// Keeps few keys, between which the track strays by at most `allowed`: radians, or its own unit.
    ///
    /// Each gap is grown by doubling and then bisection, so the time is n log n whatever the curve.
    pub fn thin(track: &'a Track, allowed: f64) -> Self {
        if track.interpolation != Interpolation::Linear || track.target.node().is_none() {
            return Self { track, kept: None };
        }
        let last = track.times.len().saturating_sub(1);
        let (mut kept, mut from) = (BTreeSet::from([0]), 0);
        while from < last {
            let (mut good, mut bad) = (from + 1, None);
            while good < last && bad != Some(good + 1) {
                let next = bad.map_or(last.min(2 * good - from), |bad| good.midpoint(bad));
                if bridges(track, from, next, allowed) { good = next } else { bad = Some(next) }
            }
            kept.insert(good);
            from = good;
        }
        let mut selection = Self { track, kept: Some(kept) };
        selection.give_up_if_dearer();
        selection
    }

    /// A thinned track needs a list of times of its own. If that costs more than the dropped keys save, all
    /// keys are kept. Returns whether that has just happened.
    pub fn give_up_if_dearer(&mut self) -> bool {
        let track = self.track;
        self.kept.take_if(|kept| kept.len() * (track.width() + 1) > track.values.len()).is_some()
    }

    /// The dropped key at `time` or, between two keys, a dropped one of them. `None` where the track is exact.
    pub fn dropped_near(&self, time: f32) -> Option<usize> {
        let (kept, times) = (self.kept.as_ref()?, &self.track.times);
        let after = times.partition_point(|&key| key < time);
        let before = if *times.get(after)? == time { after } else { after.checked_sub(1)? };
        [before, after].into_iter().find(|key| !kept.contains(key))
    }

    /// The run of dropped keys that `key` is in.
    pub fn gap_around(&self, key: usize) -> Range<usize> {
        let ends =
            self.kept.as_ref().and_then(|kept| kept.range(..key).next_back().zip(kept.range(key..).next()));
        ends.map_or(key..key, |(&before, &after)| before + 1..after)
    }

    /// Puts keys back.
    pub fn keep(&mut self, keys: Range<usize>) {
        if let Some(kept) = &mut self.kept {
            kept.extend(keys);
        }
    }

    pub fn to_track(&self) -> Track {
        let mut track = match &self.kept {
            Some(kept) => excerpt(self.track, kept.iter().copied()),
            None => self.track.clone(),
        };
        if matches!(track.target, Target::Rotation(_)) && track.interpolation == Interpolation::Linear {
            let mut before = Vec4::ZERO;
            for key in track.values.chunks_exact_mut(4) {
                let own = Vec4::from_slice(key);
                before = own.beside(before);
                before.write_to_slice(key);
            }
        }
        track
    }
}

fn value(track: &Track, key: usize) -> &[f32] {
    let width = track.width();
    &track.values[key * width..][..width]
}

fn excerpt(track: &Track, keys: impl Iterator<Item = usize> + Clone) -> Track {
    let times = keys.clone().map(|key| track.times[key]).collect();
    let values = keys.flat_map(|key| value(track, key)).copied().collect();
    Track { extra: track.extra.clone(), ..Track::linear(track.target.clone(), times, values) }
}

/// Whether playing straight from one key to another passes within `allowed` of each key between.
fn bridges(track: &Track, from: usize, to: usize, allowed: f64) -> bool {
    let bridge = excerpt(track, [from, to].into_iter());
    let turns = matches!(track.target, Target::Rotation(_));
    let mut played = vec![0.0; track.width()];
    (from + 1..=to).all(|key| {
        bridge.sample(track.times[key], &mut played);
        let apart = |other: &[f32]| difference(&track.target, value(track, key), other);
        apart(&played) <= allowed && (!turns || apart(value(track, from)) <= WIDEST_TURN)
    })
}

fn difference(target: &Target, a: &[f32], b: &[f32]) -> f64 {
    let rotation = |key| DQuat::from_vec4(Vec4::from_slice(key).as_dvec4().normalize_or(DVec4::W));
    match target {
        _ if a == b => 0.0,
        Target::Rotation(_) => rotation_angle(rotation(a), rotation(b)),
        Target::Translation(_) => Vec3::from_slice(a).as_dvec3().distance(Vec3::from_slice(b).as_dvec3()),
        _ => a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs())).fold(0.0, f64::max),
    }
}
