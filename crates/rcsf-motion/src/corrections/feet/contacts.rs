//! Finds, pose by pose, which parts of the source's feet stand on something.

use glam::{DVec3, DVec4};

// Lengths are in legs, and speeds in legs a second.
/// A heel or ball that is slower than this and lower than the next figure is planted.
const PLANTED_SPEED: f64 = 0.2;
const PLANTED_HEIGHT: f64 = 0.06;
/// One that is this slow is planted at any height, as on a step.
const STILL_SPEED: f64 = 0.08;
/// A contact ends at this multiple of the limits at which it began, so that noise does not make it flicker.
const HYSTERESIS: f64 = 1.5;
/// Seconds over which speeds are averaged, since optical captures shake from one frame to the next.
const SPEED_SMOOTHING: f64 = 1.0 / 30.0;
/// A change of speed that is larger than this is no shaking, and is believed at once.
const SUDDEN_CHANGE: f64 = 0.6;
/// However fast it shakes, a foot stays planted while it is within this of where it was in the last so many seconds.
const SHAKE: f64 = 0.012;
const SHAKE_MEMORY: f64 = 0.1;

/// A treadmill's belt is the median velocity of the lowest point of the feet, in this many recent moments.
const BELT_MOMENTS: usize = 7;
/// Points within this of the lowest count too, the less the higher they are.
const LEVEL_WITH: f64 = 0.005;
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
    /// By side, then heel and ball: how fast each goes, and how far it has lately strayed.
    velocities: [[DVec3; 2]; 2],
    strayed: [[DVec3; 2]; 2],
    contacts: [Contact; 2],
    belt: Belt,
}

impl Detector {
    /// Takes the heels' and balls' heights, and their moves in the `step` seconds since the last pose.
    pub fn next(&mut self, heights: [[f64; 2]; 2], moves: [[DVec3; 2]; 2], step: f64) -> [Contact; 2] {
        let before = self.velocities;
        let share = (step / SPEED_SMOOTHING).min(1.0);
        for (velocity, moved) in self.velocities.as_flattened_mut().iter_mut().zip(moves.as_flattened()) {
            let now = moved / step;
            *velocity = if now.distance_squared(*velocity) > SUDDEN_CHANGE.powi(2) {
                now
            } else {
                velocity.lerp(now, share)
            };
        }
        let belt = self.belt.next(heights.as_flattened(), self.velocities.as_flattened(), step);
        let fastest = [STILL_SPEED, PLANTED_SPEED + BELT_SLIP * belt.length()];

        for side in 0..2 {
            let was = self.contacts[side];
            let ease = |was: bool| if was { HYSTERESIS } else { 1.0 };
            let low = [0, 1].map(|point| {
                heights[side][point] < PLANTED_HEIGHT * ease(was.planted[point] && was.on_floor)
            });
            // A shake goes back and forth, so it cancels over two poses.
            let speeds = [0, 1].map(|point| {
                let (now, before) = (self.velocities[side][point] - belt, before[side][point] - belt);
                now.length_squared().min(now.midpoint(before).length_squared()).sqrt()
            });
            let slow = [0, 1].map(|point| {
                // The foot rocks on the other one, if that is plainly the stiller.
                let rocks = speeds[point] > STILL_SPEED + speeds[1 - point].max(STILL_SPEED / 2.0);
                !rocks && speeds[point] < ease(was.planted[point]) * fastest[usize::from(low[point])]
            });
            let shaken = [0, 1].map(|point| {
                let strayed = &mut self.strayed[side][point];
                *strayed = f64::from(was.planted[point])
                    * (*strayed * SHAKE_MEMORY / (SHAKE_MEMORY + step) + moves[side][point] - belt * step);
                was.planted[point] && strayed.length_squared() < SHAKE.powi(2)
            });
            let planted = if slow.contains(&true) { slow } else { shaken };
            let on_floor = (planted[0] && low[0]) || (planted[1] && low[1]);
            self.contacts[side] = Contact { planted, on_floor, on_belt: belt != DVec3::ZERO };
        }
        self.contacts
    }
}

/// The velocity of the floor.
#[derive(Clone, Debug, Default)]
struct Belt {
    /// The lowest point's velocity in recent moments on the floor, and how many moments there have been.
    recent: [DVec3; BELT_MOMENTS],
    count: usize,
    /// Its move and the seconds so far in the present moment.
    present: (DVec3, f64),
    velocity: DVec3,
}

impl Belt {
    fn next(&mut self, heights: &[f64], velocities: &[DVec3], step: f64) -> DVec3 {
        let low = || heights.iter().zip(velocities).filter(|(height, _)| **height < PLANTED_HEIGHT);
        let Some(lowest) = low().map(|(&height, _)| height).reduce(f64::min) else { return self.velocity };
        let weighted = low()
            .map(|(height, velocity)| velocity.extend(1.0) * (1.0 - (height - lowest) / LEVEL_WITH).max(0.0));
        let sum: DVec4 = weighted.sum();
        self.present = (self.present.0 + sum.truncate() / sum.w * step, self.present.1 + step);
        if self.present.1 < BELT_SPACING {
            return self.velocity;
        }
        let (moved, seconds) = std::mem::take(&mut self.present);
        self.recent[self.count % BELT_MOMENTS] = moved / seconds;
        self.count += 1;
        let known = self.count.min(BELT_MOMENTS);
        let median = |axis: usize| {
            *self.recent.map(|v| v[axis])[..known].select_nth_unstable_by(known / 2, f64::total_cmp).1
        };
        let belt = DVec3::new(median(0), 0.0, median(2));
        // A foot that stands still shows the floor to be still, whatever the other one does.
        let moves = known > BELT_MOMENTS / 3
            && belt.length() > SLOWEST_BELT
            && low().all(|(_, v)| v.length() > STILL_SPEED);
        self.velocity = if moves { belt } else { DVec3::ZERO };
        self.velocity
    }
}
