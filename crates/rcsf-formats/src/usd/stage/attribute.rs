//! An attribute's values over time.

use glam::{DQuat, DVec4};

use crate::usd::layer::{Retime, Spec, Value};

#[derive(Clone, Copy)]
pub(in crate::usd) struct Attribute<'a> {
    pub default: Option<&'a Value>,
    samples: &'a [(f64, Value)],
    /// From the samples' time codes to seconds.
    retime: Retime,
}

impl<'a> Attribute<'a> {
    /// `None` if the spec gives no value.
    pub(super) fn of(spec: &'a Spec, retime: Retime) -> Option<Self> {
        let samples: &[_] =
            if let Some(Value::Samples(samples)) = spec.fields.get("timeSamples") { samples } else { &[] };
        let default =
            spec.fields.get("default").filter(|value| samples.is_empty() || !matches!(value, Value::Blocked));
        (default.is_some() || !samples.is_empty()).then_some(Self { default, samples, retime })
    }

    /// Its value when nothing plays: the default, or else the first sample.
    pub fn resting(&self) -> &'a Value {
        self.default.unwrap_or_else(|| &self.samples[0].1)
    }

    /// The seconds of its samples.
    pub fn times(self) -> impl ExactSizeIterator<Item = f64> + 'a {
        self.samples.iter().map(move |sample| self.retime.apply(sample.0))
    }

    /// Its numbers at a time in seconds. The ends are held, and quaternions take the shorter arc.
    pub fn at(&self, seconds: f64, is_quaternion: bool) -> Vec<f64> {
        /// Of a time code: what going to seconds and back may have changed.
        const ROUNDING: f64 = 1e-7;
        let code = (seconds - self.retime.offset) / self.retime.scale;
        let next = self.samples.partition_point(|sample| sample.0 <= code + ROUNDING);
        let Some((start, from)) = self.samples.get(next.saturating_sub(1)) else {
            return self.resting().numbers().to_vec();
        };
        let from = from.numbers();
        let to =
            self.samples.get(next).filter(|to| code > start + ROUNDING && to.1.numbers().len() == from.len());
        let Some((end, to)) = to else { return from.to_vec() };
        let share = (code - start) / (end - start);
        if !is_quaternion {
            return from.iter().zip(to.numbers()).map(|(from, to)| from + share * (to - from)).collect();
        }
        // The order of the four numbers does not matter to the arc.
        let unit = |four: &[f64]| DQuat::from_vec4(DVec4::from_slice(four).normalize_or(DVec4::X));
        let pairs = from.chunks_exact(4).zip(to.numbers().chunks_exact(4));
        pairs.flat_map(|(from, to)| unit(from).slerp(unit(to), share).to_array()).collect()
    }
}
