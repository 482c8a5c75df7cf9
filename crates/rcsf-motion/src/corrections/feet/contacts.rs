//! Finds, pose by pose, which parts of the source's feet stand on something.

use glam::{DVec2, DVec3, Vec3Swizzles};

// Lengths are in legs, and speeds in legs a second.
/// A heel or ball that is slower than this and lower than the next figure is planted.
const PLANTED_SPEED: f64 = 0.2;
const PLANTED_HEIGHT: f64 = 0.06;
/// One that is this slow is planted at any height, as on a step.
const STILL_SPEED: f64 = 0.08;
/// A contact ends at this multiple of the limits at which it began, so that noise does not make it flicker.
const HYSTERESIS: f64 = 1.5;
/// Seconds over which speeds are averaged. Optical captures shake from one frame to the next.
const SPEED_SMOOTHING: f64 = 0.015;

/// A treadmill's belt is the median velocity of the lowest point of the feet, in this many recent moments.
const BELT_MOMENTS: usize = 7;
/// Seconds between those moments.
const BELT_SPACING: f64 = 0.06;
/// A belt slower than this is the floor.
const SLOWEST_BELT: f64 = 0.25;
/// The share of the belt's speed by which a foot on it may differ, since walks in place are keyed by eye.
const BELT_SLIP: f64 = 0.3;

/// What one foot stands on in one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// Whether the heel is planted, and the ball.
    pub planted: [bool; 2],
    /// Whether either is planted on the floor, and not on a step or in the air.
    pub on_floor: bool,
    /// Whether the floor moves, as it does under a walk in place.
    pub on_belt: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Detector {
    /// By side, then heel and ball.
    velocities: [[DVec3; 2]; 2],
    contacts: [Contact; 2],
    /// The lowest point's velocity at recent moments when it was on the floor, and how many there have been.
    recent: ([DVec2; BELT_MOMENTS], usize),
    since_recent: f64,
    belt: DVec2,
}

impl Detector {
    /// Takes the heels' and balls' heights, and their moves in the `step` seconds since the last pose.
    pub fn next(
        &mut self,
        heights: [[f64; 2]; 2],
        moves: [[DVec3; 2]; 2],
        step: f64,
        is_first: bool,
    ) -> [Contact; 2] {
        let share = if is_first { 1.0 } else { step / (step + SPEED_SMOOTHING) };
        for (velocity, moved) in self.velocities.as_flattened_mut().iter_mut().zip(moves.as_flattened()) {
            *velocity = velocity.lerp(moved / step, share);
        }
        self.follow_belt(heights, step, is_first);

        for ((contact, velocities), heights) in self.contacts.iter_mut().zip(self.velocities).zip(heights) {
            let was_on_floor = std::mem::take(&mut contact.on_floor);
            for ((planted, velocity), height) in contact.planted.iter_mut().zip(velocities).zip(heights) {
                let ease = |was: bool| if was { HYSTERESIS } else { 1.0 };
                let speed = velocity.distance(DVec3::new(self.belt.x, 0.0, self.belt.y));
                let low = height < PLANTED_HEIGHT * ease(*planted && was_on_floor);
                *planted = speed
                    < ease(*planted)
                        * if low { PLANTED_SPEED + BELT_SLIP * self.belt.length() } else { STILL_SPEED };
                contact.on_floor |= *planted && low;
            }
            contact.on_belt = self.belt != DVec2::ZERO;
        }
        self.contacts
    }

    fn follow_belt(&mut self, heights: [[f64; 2]; 2], step: f64, is_first: bool) {
        self.since_recent += step;
        let points = heights.as_flattened().iter().zip(self.velocities.as_flattened());
        let Some((&height, velocity)) = points.min_by(|a, b| a.0.total_cmp(b.0)) else { return };
        if height > PLANTED_HEIGHT || (self.since_recent < BELT_SPACING && !is_first) {
            return;
        }
        let (recent, count) = &mut self.recent;
        recent[*count % BELT_MOMENTS] = velocity.xz();
        (*count, self.since_recent) = (*count + 1, 0.0);
        let known = (*count).min(BELT_MOMENTS);
        let median = |axis: usize| {
            let mut values = recent.map(|velocity| velocity[axis]);
            *values[..known].select_nth_unstable_by(known / 2, f64::total_cmp).1
        };
        let belt = DVec2::new(median(0), median(1));
        // A foot that stands still shows the floor to be still, whatever the other one does.
        let any_still = heights
            .as_flattened()
            .iter()
            .zip(self.velocities.as_flattened())
            .any(|(&height, v)| height < PLANTED_HEIGHT && v.length() < STILL_SPEED);
        self.belt = if belt.length() > SLOWEST_BELT && !any_still { belt } else { DVec2::ZERO };
    }
}
