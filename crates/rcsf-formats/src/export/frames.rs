//! A clip as evenly spaced frames, for the formats that have no times of their own for each key.

use std::collections::BTreeMap;

use rcsf_scene::{Asset, Budget, Clip, Interpolation, Limit, Pose, Result, Target, Track};

/// Frames a second for a clip of one key.
const USUAL_RATE: f64 = 30.0;
/// Rates that keys are looked for on, when they are not evenly spaced.
const COMMON_RATES: [f64; 7] = [30.0, 24.0, 25.0, 60.0, 50.0, 100.0, 120.0];
/// For keys that lie on none of them: the second if they are denser than the first.
const FINE_RATES: [f64; 2] = [60.0, 120.0];
/// A frame counts as a body's worth of keys at least, so that a tiny file cannot ask for weeks of them.
const FEWEST_KEYS: usize = 64;
/// A key within this share of a frame lies on it. Times are stored in single precision.
pub(crate) const ON_FRAME: f64 = 0.02;
/// Fewer keys a second were placed by hand, and need frames between them for formats that interpolate otherwise. More
/// are no capture's, and their frame time would be written as zero.
const RATES: std::ops::Range<f64> = 9.5..10_001.0;

/// The moments at which a clip is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frames {
    /// The clip's time at the first frame, in seconds.
    pub start: f64,
    /// Frames a second.
    pub rate: f64,
    /// At least one.
    pub count: usize,
}

impl Frames {
    /// The clip's own keys if they are evenly spaced, and otherwise a common rate that has them all or a fine one.
    /// `values` is the count of numbers that the caller keeps of each frame, for the Budget.
    pub fn of(clip: &Clip, values: usize, budget: &Budget) -> Result<Self> {
        let (start, end) = clip.span();
        let (start, seconds) = (f64::from(start), f64::from(end) - f64::from(start));
        let holds = |times: &[f32], rate: f64| {
            let on_frame =
                |&time: &f32| ((f64::from(time) - start) * rate + ON_FRAME).rem_euclid(1.0) < 2.0 * ON_FRAME;
            on_frame(&end) && times.iter().all(on_frame)
        };
        let mean_rate = |times: &[f32]| (times.len() - 1) as f64 / seconds;
        let even_rate = |times: &[f32]| {
            let mean = Some(mean_rate(times)).filter(|rate| RATES.contains(rate))?;
            [mean.round(), mean].into_iter().find(|&rate| holds(times, rate))
        };
        let Some(longest) = clip
            .tracks
            .iter()
            .map(|track| &*track.times)
            .max_by_key(|times| times.len())
            .filter(|_| seconds > 0.0)
        else {
            return Self::at_rate(clip, USUAL_RATE, values, budget);
        };
        // A change of skeleton adds keys between the frames of a few tracks, and most keep the capture's.
        let mut lengths: BTreeMap<usize, (usize, &[f32])> = BTreeMap::new();
        for times in clip.tracks.iter().map(|track| &*track.times).filter(|times| times.len() > 2) {
            lengths.entry(times.len()).or_insert((0, times)).0 += 1;
        }
        let commonest =
            lengths.into_values().filter(|&(tracks, _)| tracks > 1).max_by_key(|&(tracks, _)| tracks);
        let rate =
            commonest.and_then(|(_, times)| even_rate(times).filter(|_| longest.len() < 2 * times.len() - 1));
        let rate =
            even_rate(longest).or(rate).or(COMMON_RATES.into_iter().find(|&rate| holds(longest, rate)));
        let fine = FINE_RATES[usize::from(mean_rate(longest) > FINE_RATES[0])];
        Self::at_rate(clip, rate.unwrap_or(fine), values, budget)
    }

    /// Frames at a rate that the format fixes. The last is at or just after the clip's end.
    pub fn at_rate(clip: &Clip, rate: f64, values: usize, budget: &Budget) -> Result<Self> {
        let (start, end) = clip.span();
        let count = ((f64::from(end) - f64::from(start)) * rate - ON_FRAME).ceil().max(0.0) + 1.0;
        // A key has up to four numbers.
        budget.check(Limit::Keys, (count * values.div_ceil(4).max(FEWEST_KEYS) as f64) as u64)?;
        Ok(Self { start: f64::from(start), rate, count: count as usize })
    }

    /// Calls `each` with every frame's index and pose.
    pub fn play(
        &self,
        asset: &Asset,
        clip: &Clip,
        budget: &Budget,
        mut each: impl FnMut(usize, &Pose) -> Result<()>,
    ) -> Result<()> {
        let mut pose = asset.rest_pose();
        for frame in 0..self.count {
            budget.checkpoint("writing frames", frame, self.count)?;
            for track in &clip.tracks {
                let time = self.time_in(track, frame);
                match track.target {
                    Target::MorphWeights(node) => track.sample(time, &mut pose.morph_weights[node]),
                    _ => track
                        .target
                        .node()
                        .into_iter()
                        .for_each(|node| track.apply(time, &mut pose.locals[node])),
                }
            }
            each(frame, &pose)?;
        }
        Ok(())
    }

    /// A frame's time, or that of the track's key on it, so that rounding neither blurs a key nor misses a step.
    fn time_in(&self, track: &Track, frame: usize) -> f32 {
        let time = self.start + frame as f64 / self.rate;
        let is_on_it = |key: &&f32| (f64::from(**key) - time).abs() * self.rate < ON_FRAME;
        let next_step = || {
            let steps = track.interpolation == Interpolation::Step;
            track.times.get(track.times.partition_point(|&key| f64::from(key) < time)).filter(|_| steps)
        };
        track
            .times
            .get(frame)
            .filter(is_on_it)
            .or(next_step().filter(is_on_it))
            .map_or(time as f32, |&key| key)
    }
}
