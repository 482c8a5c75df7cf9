//! The instants at which a take is sampled.

use std::sync::Arc;

use ufbx::{AnimCurve, ExtrapolationMode};

/// FBX has one frame rate for all takes, so our writer gives each take its own in this user property.
pub(super) const RATE_PROPERTY: &str = "rcsfFrameRate";
/// For a file whose own frame rate is not a positive number.
const USUAL_RATE: f64 = 30.0;
/// The share of a frame by which a key may miss its beat, as times are often rounded.
const BEAT_TOLERANCE: f64 = 0.01;
/// Keys set the rate only if they come this much faster than the frames. Nearer rates lose no detail.
const MUCH_FASTER: f64 = 1.2;
/// A curve with fewer keys may be evenly spaced by chance.
const LEAST_BAKED_KEYS: usize = 8;

pub(super) fn moves(curve: &AnimCurve) -> bool {
    curve.min_value != curve.max_value
}

/// The frames of one take.
pub(super) struct Frames {
    /// The file's time of the first frame, in seconds.
    start: f64,
    duration: f64,
    rate: f64,
    /// Nothing has bounded it yet.
    pub count: u64,
}

impl Frames {
    /// `curves` are those of the take that are carried.
    pub fn of(take: &ufbx::AnimStack, curves: &[&AnimCurve], file_rate: f64) -> Self {
        let (start, end) = span(take, curves);
        let own_rate = take.element.props.find_prop(RATE_PROPERTY).map(|property| property.value_vec4.x);
        let mut stated = own_rate.into_iter().chain([file_rate]);
        let file_rate = stated.find(|&rate| rate.is_normal() && rate > 0.0).unwrap_or(USUAL_RATE);
        let rate = baked_rate(curves).filter(|&rate| rate > MUCH_FASTER * file_rate).unwrap_or(file_rate);
        let duration = end - start;
        let steps = duration * rate;
        let steps = if steps > BEAT_TOLERANCE { steps.round().max(1.0) } else { 0.0 };
        Self { start, duration, rate, count: (steps as u64).saturating_add(1) }
    }

    /// Seconds since the first frame. The last lies on the take's end, even if that is between frames.
    fn elapsed(&self, frame: u64) -> f64 {
        if frame > 0 && frame + 1 == self.count { self.duration } else { frame as f64 / self.rate }
    }

    /// The file's time of a frame.
    pub fn file_time(&self, frame: u64) -> f64 {
        self.start + self.elapsed(frame)
    }

    /// The clip's key times, which start at zero.
    pub fn times(&self) -> Arc<[f32]> {
        (0..self.count).map(|frame| self.elapsed(frame) as f32).collect()
    }
}

/// The part of the take's declared span that has keys. The declared one is often just the author's timeline.
fn span(take: &ufbx::AnimStack, curves: &[&AnimCurve]) -> (f64, f64) {
    let declared = (take.time_begin, take.time_end);
    let keyed =
        curves.iter().filter_map(|curve| Some((curve.keyframes.first()?.time, curve.keyframes.last()?.time)));
    let Some(keyed) = keyed.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else {
        return (declared.0, declared.0);
    };
    let goes_on = curves.iter().any(|curve| {
        let ends = [curve.pre_extrapolation.mode, curve.post_extrapolation.mode];
        moves(curve) && ends != [ExtrapolationMode::Constant; 2]
    });
    let both = if goes_on { declared } else { (declared.0.max(keyed.0), declared.1.min(keyed.1)) };
    if both.0 < both.1 { both } else { keyed }
}

/// The rate of the longest moving curve, if its keys are evenly spaced. Captures are often saved under
/// their program's default frame rate, not their own.
fn baked_rate(curves: &[&AnimCurve]) -> Option<f64> {
    let moving = curves.iter().filter(|curve| moves(curve)).map(|curve| &*curve.keyframes);
    let keys = moving.max_by_key(|keys| keys.len()).filter(|keys| keys.len() >= LEAST_BAKED_KEYS)?;
    let step = (keys[keys.len() - 1].time - keys[0].time) / (keys.len() - 1) as f64;
    let on_beat =
        |pair: &[ufbx::Keyframe]| (pair[1].time - pair[0].time - step).abs() < BEAT_TOLERANCE * step;
    keys.windows(2).all(on_beat).then(|| step.recip())
}
