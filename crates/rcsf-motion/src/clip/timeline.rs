//! The moments of a source clip that become the result's keys.

use std::collections::HashSet;
use std::sync::Arc;

use rcsf_scene::{Budget, Error, ErrorKind, Interpolation, Limit, Result, Track};

/// Keys closer than this, in seconds, are one moment that two tracks rounded differently.
const SAME_MOMENT: f32 = 1e-4;
/// Seconds between the keys that follow a spline, which the result's straight segments only approach.
const SPLINE_SPACING: f32 = 1.0 / 60.0;
/// Seconds in which the result makes a jump that the source makes at once.
const JUMP_TIME: f32 = 1e-3;

/// The source's own key times, rising, with more where a spline or a step needs them.
pub fn key_times<'a>(
    tracks: impl Iterator<Item = &'a Track>,
    span: (f32, f32),
    budget: &Budget,
) -> Result<Vec<f32>> {
    let (mut times, mut seen, mut curved) = (vec![span.0, span.1], HashSet::new(), false);
    for track in tracks {
        let first = &track.values[..track.width() * track.values_per_key()];
        if track.values.chunks_exact(first.len()).all(|key| key == first) && track.times.len() <= 2 {
            continue;
        }
        curved |= track.interpolation == Interpolation::CubicSpline;
        if seen.insert(Arc::as_ptr(&track.times)) {
            times.extend_from_slice(&track.times);
        }
        if track.interpolation == Interpolation::Step {
            let keys: Vec<&[f32]> = track.values.chunks_exact(first.len()).collect();
            times.extend(
                (1..keys.len())
                    .filter(|&key| keys[key] != keys[key - 1])
                    .map(|key| track.times[key] - JUMP_TIME),
            );
        }
    }
    times.retain(|&time| time >= span.0);
    times.sort_by(f32::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < SAME_MOMENT);
    if curved { subdivided(&times, 1.5 * SPLINE_SPACING, SPLINE_SPACING, budget) } else { Ok(times) }
}

/// The times within a range of seconds from `origin`, with a key at each end of it.
pub fn cut(times: &[f32], origin: f32, range: (Option<f64>, Option<f64>)) -> Result<Vec<f32>> {
    let (first, last) = (times[0], times[times.len() - 1]);
    let at = |seconds: Option<f64>, otherwise: f32| {
        let time = seconds.map_or(otherwise, |seconds| origin + seconds as f32);
        // A key that the user meant, to the precision that they typed it in.
        times.iter().copied().find(|key| (key - time).abs() < 10.0 * SAME_MOMENT).unwrap_or(time)
    };
    if range == (None, None) {
        return Ok(times.to_vec());
    }
    let (start, end) = (at(range.0, first).max(first), at(range.1, last).clamp(first, last));
    if start > last {
        let error = Error::new(
            ErrorKind::InvalidOption,
            format!("the range starts after the clip's end, at {:.3} s", last - origin),
        );
        return Err(error.with_remedy("Give the range in seconds, not in frames"));
    }
    let inside = times.iter().copied().filter(|&time| start < time && time < end);
    Ok(std::iter::once(start).chain(inside).chain(Some(end).filter(|&end| end > start)).collect())
}

/// The same times, with each gap longer than `longest` cut into even steps of about `spacing`.
pub fn subdivided(times: &[f32], longest: f32, spacing: f32, budget: &Budget) -> Result<Vec<f32>> {
    let steps = |pair: &[f32]| {
        if pair[1] - pair[0] > longest { ((pair[1] - pair[0]) / spacing).round() as u64 } else { 1 }
    };
    check_frames(times.windows(2).map(steps).fold(0, u64::saturating_add), budget)?;
    let between = times.windows(2).flat_map(|pair| {
        (0..steps(pair)).map(move |step| pair[0] + (pair[1] - pair[0]) * step as f32 / steps(pair) as f32)
    });
    let mut all: Vec<f32> = between.chain(times.last().copied()).collect();
    all.dedup();
    Ok(all)
}

/// Times `1 / fps` apart from `start`. The last is `end`, so that the clip keeps its length and a loop closes.
pub fn resampled(start: f32, end: f32, fps: f64, budget: &Budget) -> Result<Vec<f32>> {
    let steps = (f64::from(end - start) * fps).round().max(1.0) as u64;
    check_frames(steps, budget)?;
    let mut times: Vec<f32> =
        (0..steps).map(|step| (f64::from(start) + step as f64 / fps) as f32).chain([end]).collect();
    times.dedup();
    Ok(times)
}

/// Every frame becomes a key of each of a body's joints, which number at least this many.
const FEWEST_TRACKS: u64 = 16;

fn check_frames(frames: u64, budget: &Budget) -> Result<()> {
    budget.check(Limit::Keys, frames.saturating_mul(FEWEST_TRACKS))
}
