//! Rotations as curves of Euler angles that never flip.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3, EulerRot};

/// With the middle angle this many radians from a right angle, the other two turn about one axis.
const LOCKED: f64 = 1e-6;

/// Follows one joint's rotation from frame to frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EulerCurve {
    order: EulerRot,
    last: DVec3,
}

impl EulerCurve {
    /// `order` has three different axes, and composes as written: `ZXY` is Rz · Rx · Ry.
    pub fn new(order: EulerRot) -> Self {
        Self { order, last: DVec3::ZERO }
    }

    /// The degrees about each of the order's axes: of all that make this rotation, those nearest the last frame's.
    pub fn next(&mut self, rotation: DQuat) -> DVec3 {
        let mut angles = DVec3::from(rotation.normalize().to_euler(self.order));
        if angles.y.cos() < LOCKED {
            // Only their sum or difference counts, so the first stays as it was and the last makes up for it.
            let before = DQuat::from_euler(self.order, self.last.x, angles.y, 0.0);
            angles =
                DVec3::new(self.last.x, angles.y, (before.conjugate() * rotation).to_euler(self.order).2);
        }
        let nearest = |angles: DVec3| angles + TAU * ((self.last - angles) / TAU).round();
        let [plain, over] = [angles, DVec3::new(angles.x + PI, PI - angles.y, angles.z + PI)].map(nearest);
        self.last =
            if over.distance_squared(self.last) < plain.distance_squared(self.last) { over } else { plain };
        self.last.map(f64::to_degrees)
    }
}
