//! Running sums, and the rounding of what is reported.

use rcsf_skeleton::Joint;

/// Figures keep four decimals, which hides the rounding of keys to single precision.
const ROUNDING: f64 = 1e4;

/// A number as it is reported, or `None` if it is no number, as the mean of nothing is.
pub fn figure(number: f64) -> Option<f64> {
    Some((number * ROUNDING).round() / ROUNDING + 0.0).filter(|number| number.is_finite())
}

/// The mean of the numbers so far.
#[derive(Clone, Copy, Default)]
pub struct Mean {
    sum: f64,
    count: usize,
}

impl Mean {
    pub fn add(&mut self, number: f64) {
        self.sum += number;
        self.count += 1;
    }

    pub fn figure(&self) -> Option<f64> {
        figure(self.sum / self.count as f64)
    }
}

/// The mean of some joints' errors, and the largest.
#[derive(Default)]
pub struct Errors {
    pub mean: Mean,
    /// Its size, joint and time.
    worst: Option<(f64, Joint, f64)>,
}

impl Errors {
    pub fn add(&mut self, error: f64, joint: Joint, time: f64) {
        self.mean.add(error);
        if self.worst.is_none_or(|worst| error > worst.0) {
            self.worst = Some((error, joint, time));
        }
    }

    /// The largest error, with its joint and time unless it rounds to zero.
    pub fn worst(&self) -> (Option<f64>, Option<Joint>, Option<f64>) {
        let size = self.worst.and_then(|worst| figure(worst.0));
        let place = self.worst.filter(|_| size > Some(0.0));
        (size, place.map(|worst| worst.1), place.and_then(|worst| figure(worst.2)))
    }
}
