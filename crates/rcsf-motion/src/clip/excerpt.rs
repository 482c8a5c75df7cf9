//! A part of a clip, on the skeleton that it has.

use std::collections::HashMap;
use std::sync::Arc;

use rcsf_scene::{Budget, Clip, Interpolation, Limit, Result, Track};

use super::timeline;

/// What a clip does within a range of seconds from its start, beginning at time 0. Splines become straight pieces.
pub fn excerpt(clip: &Clip, range: (Option<f64>, Option<f64>), budget: &Budget) -> Result<Clip> {
    let span = clip.span();
    let ends = timeline::cut(&timeline::key_times(clip.tracks.iter(), span, budget)?, span.0, range)?;
    let (start, end) = (ends[0], ends[ends.len() - 1]);
    let (mut lists, mut keys) = (HashMap::<Vec<u32>, Arc<[f32]>>::new(), 0);
    let mut part = |(index, track): (usize, &Track)| {
        budget.checkpoint("cutting", index, clip.tracks.len())?;
        let (own, interpolation) = match track.interpolation {
            Interpolation::CubicSpline => (&ends[..], Interpolation::Linear),
            same => (&*track.times, same),
        };
        let inside = own.iter().copied().filter(|&time| start < time && time < end);
        let mut times: Vec<f32> = std::iter::once(start).chain(inside).chain([end]).collect();
        times.dedup_by_key(|time| *time - start);
        keys += times.len() as u64;
        budget.check(Limit::Keys, keys)?;
        let mut values = vec![0.0; times.len() * track.width()];
        for (value, &time) in values.chunks_exact_mut(track.width().max(1)).zip(&times) {
            track.sample(time, value);
        }
        let from_zero: Arc<[f32]> = times.iter().map(|time| time - start).collect();
        let shared = lists.entry(from_zero.iter().map(|time| time.to_bits()).collect()).or_insert(from_zero);
        let cut = Track::linear(track.target.clone(), shared.clone(), values);
        Ok(Track { interpolation, extra: track.extra.clone(), ..cut })
    };
    let tracks = clip.tracks.iter().enumerate().map(&mut part).collect::<Result<_>>()?;
    Ok(Clip { name: clip.name.clone(), tracks, extra: clip.extra.clone() })
}
