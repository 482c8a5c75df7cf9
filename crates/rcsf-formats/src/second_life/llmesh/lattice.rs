//! The 16-bit steps in which an asset stores its numbers.

use glam::{DAffine3, DVec3};

use super::llsd::Llsd;

const STEPS: f64 = u16::MAX as f64;
/// Metres along the shortest side that an object may have.
const LEAST_SIDE: f64 = 0.01;

/// The least and the greatest of `N` numbers, which 0 and 65,535 stand for.
#[derive(Clone, Copy)]
pub(super) struct Domain<const N: usize> {
    min: [f64; N],
    max: [f64; N],
}

/// Where positions lie before the bind shape matrix, or an object's size, gives them metres.
pub(super) const UNIT_BOX: Domain<3> = Domain { min: [-0.5; 3], max: [0.5; 3] };
pub(super) const DIRECTIONS: Domain<3> = Domain { min: [-1.0; 3], max: [1.0; 3] };
pub(super) const SHARES: Domain<1> = Domain { min: [0.0], max: [1.0] };

impl<const N: usize> Domain<N> {
    /// The least one that holds the points. Zeros if there are none.
    pub fn around(points: impl Iterator<Item = [f64; N]>) -> Self {
        let join = |a: Self, b: Self| Self {
            min: std::array::from_fn(|i| a.min[i].min(b.min[i])),
            max: std::array::from_fn(|i| a.max[i].max(b.max[i])),
        };
        points
            .map(|at| Self { min: at, max: at })
            .reduce(join)
            .unwrap_or(Self { min: [0.0; N], max: [0.0; N] })
    }

    pub fn read(stored: &Llsd) -> Option<Self> {
        Some(Self { min: stored.get("Min").numbers()?, max: stored.get("Max").numbers()? })
    }

    pub fn entries(&self) -> [(&'static str, Llsd); 2] {
        [("Min", Llsd::reals(self.min)), ("Max", Llsd::reals(self.max))]
    }

    /// The nearest step. An axis with no extent gives 0.
    pub fn encode(&self, at: [f64; N]) -> [u16; N] {
        std::array::from_fn(|i| ((at[i] - self.min[i]) / (self.max[i] - self.min[i]) * STEPS).round() as u16)
    }

    pub fn decode(&self, steps: [u16; N]) -> [f64; N] {
        std::array::from_fn(|i| self.min[i] + f64::from(steps[i]) / STEPS * (self.max[i] - self.min[i]))
    }
}

impl Domain<3> {
    /// The matrix that stretches [`UNIT_BOX`] over this.
    pub fn bind_shape(&self) -> DAffine3 {
        let (min, max) = (DVec3::from(self.min), DVec3::from(self.max));
        DAffine3::from_translation(min.midpoint(max))
            * DAffine3::from_scale((max - min).max(DVec3::splat(LEAST_SIDE)))
    }

    /// The farthest, in metres, that rounding to a step can have moved a point.
    pub fn rounding(&self, bind_shape: DAffine3) -> f64 {
        let step = (DVec3::from(self.max) - DVec3::from(self.min)).abs() / STEPS;
        (bind_shape.matrix3.abs() * step).length() / 2.0
    }
}
