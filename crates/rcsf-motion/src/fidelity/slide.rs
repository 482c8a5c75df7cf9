//! How fast heels and balls move over the floor while the source's are planted.

use glam::DVec3;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::Placement;
use rcsf_skeleton::Side;
use serde::Serialize;

use super::tally::Mean;
use crate::retargeter::SourceView;
use crate::soles::Sole;

/// A heel or ball is planted while it is slower than this many legs a second, over two steps in a row,
const PLANTED_SPEED: f64 = 0.1;
/// and is no more than this share of the leg above the floor.
const PLANTED_HEIGHT: f64 = 0.05;

/// Mean level speeds, in % of each body's own leg a second. All are `None` if the source never plants a foot.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SlideFigures {
    /// The measured frames in which a heel or ball of the source is planted.
    pub planted_frames: usize,
    /// Of the source's planted heels and balls.
    pub source_pct_leg_per_s: Option<f64>,
    /// Of the result's at the same moments. `None` if it plays in place.
    pub result_pct_leg_per_s: Option<f64>,
    /// Of what the result's exceed the source's by, moment by moment. `None` if it plays in place.
    pub added_pct_leg_per_s: Option<f64>,
}

/// Each body's left heel, left ball, right heel and right ball, in legs.
type Points = [[DVec3; 4]; 2];

pub struct Slide {
    soles: [[Sole; 2]; 2],
    legs: [f64; 2],
    /// The source's, in legs.
    floor: f64,
    /// Seconds between the frames that are added.
    step: f64,
    /// Two frames ago, and one.
    past: [Points; 2],
    planted_frames: usize,
    /// The source's, the result's, and what is added.
    speeds: [Mean; 3],
}

impl Slide {
    pub fn new(source: &SourceView<'_>, result: &Humanoid, source_floor: f64, step: f64) -> Self {
        let own = source.rig.body;
        let legs = [own, result].map(|body| body.limb_length(LimbKind::Leg));
        Self {
            soles: [
                Side::BOTH.map(|side| Sole::of(own, source.side(side))),
                Side::BOTH.map(|side| Sole::of(result, side)),
            ],
            legs,
            floor: source_floor / legs[0],
            step,
            past: Default::default(),
            planted_frames: 0,
            speeds: Default::default(),
        }
    }

    pub fn add(&mut self, poses: [&[Placement]; 2], has_past: bool) {
        let now: Points = [0, 1].map(|end| {
            let [[a, b], [c, d]] = self.soles[end].map(|sole| sole.points(poses[end]));
            [a, b, c, d].map(|point| point / self.legs[end])
        });
        let [first, middle] = self.past;
        self.past = [middle, now];
        let velocities = |end: usize, point: usize| {
            [middle[end][point] - first[end][point], now[end][point] - middle[end][point]]
                .map(|moved| moved / self.step)
        };
        let is_planted = |&point: &usize| {
            middle[0][point].y < self.floor + PLANTED_HEIGHT
                && velocities(0, point).iter().all(|velocity| velocity.length() < PLANTED_SPEED)
        };
        let mut any = false;
        for point in (0..4).filter(|_| has_past).filter(is_planted) {
            let [source, result] = [0, 1].map(|end| {
                let [before, after] = velocities(end, point).map(|velocity| velocity.with_y(0.0).length());
                100.0 * before.midpoint(after)
            });
            let speeds = [source, result, (result - source).max(0.0)];
            self.speeds.iter_mut().zip(speeds).for_each(|(mean, speed)| mean.add(speed));
            any = true;
        }
        self.planted_frames += usize::from(any);
    }

    pub fn figures(&self, in_place: bool) -> SlideFigures {
        let [source, result, added] = self.speeds.map(|mean| mean.figure());
        SlideFigures {
            planted_frames: self.planted_frames,
            source_pct_leg_per_s: source,
            result_pct_leg_per_s: result.filter(|_| !in_place),
            added_pct_leg_per_s: added.filter(|_| !in_place),
        }
    }
}
