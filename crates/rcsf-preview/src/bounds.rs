//! The size and centre of a set of points.

use glam::DVec3;

/// A box around the finite points that it is given.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    min: DVec3,
    max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn include(&mut self, point: DVec3) {
        if point.is_finite() {
            (self.min, self.max) = (self.min.min(point), self.max.max(point));
        }
    }

    /// Its longest side. Zero if it is empty.
    pub fn size(&self) -> f64 {
        (self.max - self.min).max_element().max(0.0)
    }

    pub fn centre(&self) -> Option<DVec3> {
        Some((self.min + self.max) / 2.0).filter(|centre| centre.is_finite())
    }
}

impl FromIterator<DVec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = DVec3>>(points: I) -> Self {
        let mut bounds = Self::EMPTY;
        points.into_iter().for_each(|point| bounds.include(point));
        bounds
    }
}
