//! Figures of a clip over time.

use std::fmt::Display;
use std::ops::RangeInclusive;

use glam::DVec3;

use super::playback::Frame;
use super::{Playback, degrees_between};

/// Frames a second at which a clip is measured.
const RATE: f64 = 30.0;

impl Playback {
    /// A measure at each frame within some seconds.
    pub fn during<T>(&self, seconds: RangeInclusive<f64>, measure: impl Fn(&Frame<'_>) -> T) -> Vec<T> {
        let [first, last] = [seconds.start(), seconds.end()].map(|time| (time * RATE).round() as u32);
        (first..=last).map(|frame| measure(&self.at(f64::from(frame) / RATE))).collect()
    }

    /// A measure at each frame.
    pub fn throughout<T>(&self, measure: impl Fn(&Frame<'_>) -> T) -> Vec<T> {
        self.during(0.0..=self.clip().span().1.into(), measure)
    }

    /// Where a joint is at each frame.
    pub fn path(&self, label: &str) -> Vec<DVec3> {
        self.throughout(|frame| frame.position(label))
    }
}

impl Frame<'_> {
    /// The height of the lowest vertex of a foot and its toes.
    pub fn sole(&self, side: &str) -> f64 {
        let flesh = ["Foot", "Toes"].map(|part| self.flesh(&format!("{side}{part}"))).concat();
        -most(flesh.iter().map(|point| -point.y))
    }

    /// Degrees that a knee is bent by: negative if the wrong way.
    pub fn knee(&self, side: &str) -> f64 {
        let [hip, knee, ankle] = ["UpperLeg", "LowerLeg", "Foot"].map(|part| format!("{side}{part}"));
        let (thigh, shin) = (self.between(&hip, &knee), self.between(&knee, &ankle));
        degrees_between(thigh, shin).copysign(thigh.cross(shin).dot(self.turn(&hip) * DVec3::X))
    }
}

/// The largest of some numbers, or NaN if one is.
#[track_caller]
pub fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    let larger = |a: f64, b: f64| if a.is_nan() || a > b { a } else { b };
    values.into_iter().reduce(larger).expect("there is nothing to measure")
}

/// The farthest that a path gets from its start.
#[track_caller]
pub fn drift(path: &[DVec3]) -> f64 {
    most(path.iter().map(|point| point.distance(path[0])))
}

/// The same over the floor, leaving out its rise and fall.
#[track_caller]
pub fn slide(path: &[DVec3]) -> f64 {
    most(path.iter().map(|point| (*point - path[0]).with_y(0.0).length()))
}

/// The root mean square of a path's third differences, which smooth motion keeps small.
pub fn jitter(path: &[DVec3]) -> f64 {
    let jerks = path.windows(4).map(|p| (p[3] - 3.0 * p[2] + 3.0 * p[1] - p[0]).length_squared());
    (jerks.sum::<f64>() / (path.len() - 3) as f64).sqrt()
}

/// Fails on NaN too.
#[track_caller]
pub fn assert_under(actual: f64, limit: f64, what: impl Display) {
    assert!(actual <= limit, "{what}: {actual:.5} is over {limit:.5}");
}
