//! A clip as evenly spaced frames, for the formats that have no times of their own for each key.

use rcsf_scene::{Asset, Budget, Clip, Interpolation, Limit, Pose, Result, Target, Track};

/// Frames a second for a clip of one key.
const USUAL_RATE: f64 = 30.0;
/// Rates that keys are looked for on, when they are not evenly spaced.
const COMMON_RATES: [f64; 7] = [30.0, 24.0, 25.0, 60.0, 50.0, 100.0, 120.0];
/// For keys that lie on none of them.
const FINE_RATE: f64 = 60.0;
/// A key within this share of a frame lies on it. Times are stored in single precision.
const ON_FRAME: f64 = 0.02;
/// Keys this few a second were placed by hand, and need frames between them for formats that interpolate otherwise.
const SLOWEST_RATE: f64 = 9.5;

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
        let longest = clip.tracks.iter().max_by_key(|track| track.times.len());
        let holds_keys = |rate: &f64| {
            let on_frame =
                |&time: &f32| ((f64::from(time) - start) * rate + ON_FRAME).rem_euclid(1.0) < 2.0 * ON_FRAME;
            on_frame(&end) && longest.is_some_and(|track| track.times.iter().all(on_frame))
        };
        let own = longest
            .map(|track| (track.times.len() - 1) as f64 / seconds)
            .filter(|&rate| rate > SLOWEST_RATE && rate.is_finite());
        let whole = own.map(f64::round);
        let candidates = whole.into_iter().chain(own).chain(COMMON_RATES).filter(|_| seconds > 0.0);
        let rate = candidates.into_iter().find(holds_keys).unwrap_or(if seconds > 0.0 {
            FINE_RATE
        } else {
            USUAL_RATE
        });
        Self::at_rate(clip, rate, values, budget)
    }

    /// Frames at a rate that the format fixes. The last is at or just after the clip's end.
    pub fn at_rate(clip: &Clip, rate: f64, values: usize, budget: &Budget) -> Result<Self> {
        let (start, end) = clip.span();
        let count = ((f64::from(end) - f64::from(start)) * rate - ON_FRAME).ceil().max(0.0) + 1.0;
        // A key has up to four numbers.
        budget.check(Limit::Keys, (count * values.div_ceil(4).max(1) as f64) as u64)?;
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
