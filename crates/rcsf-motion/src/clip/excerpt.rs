//! A part of a clip, or the clip at another rate, on the skeleton that it has.

use std::collections::HashMap;
use std::sync::Arc;

use rcsf_scene::{Budget, Clip, Interpolation, Limit, Result, Track};

use super::timeline;

/// At fewer keys a second half a frame would show, and formats of even frames add their own between them anyway.
pub const SLOWEST_EVEN_RATE: f64 = 10.0;

/// What a clip does within a range of seconds from its start, beginning at time 0. Splines become straight pieces.
pub fn excerpt(clip: &Clip, range: (Option<f64>, Option<f64>), budget: &Budget) -> Result<Clip> {
    let span = clip.span();
    let ends = timeline::cut(&timeline::key_times(clip.tracks.iter(), span, budget)?, span.0, range)?;
    rekeyed(clip, &ends, |track| track.interpolation != Interpolation::CubicSpline, budget)
}

/// The clip with `fps` keys a second on all that moves, beginning at time 0.
pub fn at_rate(clip: &Clip, fps: f64, budget: &Budget) -> Result<Clip> {
    let (start, end) = clip.span();
    let is_still = |track: &Track| {
        let mut keys = track.values.chunks_exact(track.width().max(1));
        track.interpolation != Interpolation::CubicSpline
            && track.times.len() <= 2
            && keys.next().is_none_or(|first| keys.all(|key| key == first))
    };
    let mut even = rekeyed(clip, &timeline::resampled(start, end, fps, budget)?, is_still, budget)?;
    end_on_a_frame(&mut even, fps);
    Ok(even)
}

/// Moves the last key of a resampled clip, which has the source's last pose, to the nearest frame. Otherwise formats
/// of even frames would need a finer rate for that one key.
pub fn end_on_a_frame(clip: &mut Clip, fps: f64) {
    if fps < SLOWEST_EVEN_RATE {
        return;
    }
    let end = clip.span().1;
    let on_frame = ((f64::from(end) * fps).round().max(1.0) / fps) as f32;
    let mut moved = HashMap::<*const f32, (Arc<[f32]>, Arc<[f32]>)>::new();
    for track in clip.tracks.iter_mut().filter(|track| end > 0.0 && track.times.last() == Some(&end)) {
        let before = &track.times[..track.times.len() - 1];
        if before.last().is_none_or(|&time| time < on_frame) {
            // The old list is held, so that its address is not used again.
            let lists = || (track.times.clone(), before.iter().copied().chain([on_frame]).collect());
            track.times = moved.entry(track.times.as_ptr()).or_insert_with(lists).1.clone();
        }
    }
}

/// From the first of `moments` to the last, with keys at those, or at a track's own where it `keeps_keys`.
fn rekeyed(
    clip: &Clip,
    moments: &[f32],
    keeps_keys: impl Fn(&Track) -> bool,
    budget: &Budget,
) -> Result<Clip> {
    let (start, end) = (moments[0], moments[moments.len() - 1]);
    let (mut lists, mut keys) = (HashMap::<Vec<u32>, Arc<[f32]>>::new(), 0);
    let mut part = |(index, track): (usize, &Track)| {
        budget.checkpoint("cutting", index, clip.tracks.len())?;
        let own = if keeps_keys(track) { &track.times } else { moments };
        let interpolation = match track.interpolation {
            Interpolation::CubicSpline => Interpolation::Linear,
            same => same,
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
