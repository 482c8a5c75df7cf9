//! The moments at which two clips are compared.

use rcsf_scene::Clip;

use super::Coverage;

/// Speeds and accelerations are taken over about this many seconds, whatever the clips' rate. Over less, a
/// capture's noise would hide its motion. Sparse keys are also filled in to this spacing.
const USUAL_STEP: f64 = 1.0 / 30.0;
/// Keys more seconds apart than this are not frames: the motion lies between them.
const SPARSE_KEYS: f64 = 1.0 / 20.0;
/// Bounds the work on a few keys that lie hours apart.
const MOST_FRAMES_PER_KEY: usize = 256;
/// A clip that ends within this share of a step before a frame has that frame.
const ROUNDING: f64 = 0.05;
/// A sample has this many runs of this many frames. Three is the fewest that show an acceleration.
const SAMPLE: [usize; 2] = [10, 3];
/// Staggers a sample's runs, so that they do not all fall on one phase of a stride.
const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;

/// Evenly spaced frames, counted from the moment at which the clips are aligned.
pub struct Frames {
    pub count: usize,
    /// In seconds.
    step: f64,
    /// Frames from one of a run to the next. It is odd, or a jitter that alternates would go unseen.
    stride: usize,
}

impl Frames {
    /// Those that both clips have after their `starts`, at the slower clip's rate.
    pub fn shared(clips: [&Clip; 2], starts: [f32; 2]) -> Self {
        let [source, result] = [0, 1].map(|end| f64::from(clips[end].span().1) - f64::from(starts[end]));
        let (seconds, keys) = (source.min(result), clips.map(key_times));
        let spacing =
            Some(spacing(keys[0]).max(spacing(keys[1]))).filter(|&gap| gap > 0.0 && gap <= SPARSE_KEYS);
        let most = MOST_FRAMES_PER_KEY * keys[0].len().max(keys[1].len()).max(1);
        let step = spacing.unwrap_or(USUAL_STEP).max(seconds / most as f64);
        let count = (seconds / step + 1.0 + ROUNDING) as usize;
        let stride = ((USUAL_STEP / step).round() as usize).min(count / SAMPLE[1]).saturating_sub(1) | 1;
        Self { count, step, stride }
    }

    pub fn seconds(&self) -> f64 {
        self.count.saturating_sub(1) as f64 * self.step
    }

    pub fn seconds_in_a_run_step(&self) -> f64 {
        self.stride as f64 * self.step
    }

    /// The frames to measure, in seconds. No frame is in two runs, and the first run opens with the first frame.
    pub fn runs(&self, coverage: Coverage) -> Vec<Vec<f64>> {
        let [runs, length] = SAMPLE;
        let run = |first: usize, length: usize| {
            (first..self.count)
                .step_by(self.stride)
                .take(length)
                .map(|frame| frame as f64 * self.step)
                .collect()
        };
        if coverage == Coverage::EveryFrame || self.count <= runs * length {
            return (0..self.stride).map(|first| run(first, usize::MAX)).collect();
        }
        let reach = (length - 1) * self.stride + 1;
        let runs = runs.min(self.count / reach);
        let first = |index: usize| {
            let stagger = (index as f64 * GOLDEN_SECTION).fract() * (self.count / runs - reach + 1) as f64;
            index * self.count / runs + stagger as usize
        };
        (0..runs).map(|index| run(first(index), length)).collect()
    }
}

/// The times of a clip's longest track.
pub fn key_times(clip: &Clip) -> &[f32] {
    clip.tracks.iter().map(|track| &*track.times).max_by_key(|times| times.len()).unwrap_or_default()
}

/// The mean gap between keys. The last is left out, since resampling makes it uneven.
fn spacing(times: &[f32]) -> f64 {
    match *times {
        [first, .., last, _] => (f64::from(last) - f64::from(first)) / (times.len() - 2) as f64,
        [first, last] => f64::from(last) - f64::from(first),
        _ => 0.0,
    }
}
