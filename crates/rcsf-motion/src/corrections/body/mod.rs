//! Keeps touching hands in touch, and arms out of the trunk, head and legs.
//!
//! Both bodies are stood in for by simple shapes. About thirty times a second, each arm gets the least change
//! that meets the source's touches and leaves it no deeper in the body than the source's. Each search starts
//! from the last result, so an arm stays on the side that it came from. The changes are smoothed as turns of
//! the shoulder and elbow, because a smooth path for the wrist would still make a straight elbow pop.

mod figure;
mod fit;
mod outline;
mod solid;
mod solve;
mod touch;

use glam::{DQuat, Vec3A, Vec4};
use rcsf_humanoid::Humanoid;
use rcsf_scene::{Placement, Transform};
use rcsf_skeleton::Side;

use super::Stage;
use super::window::Window;
use crate::retargeter::{Armature, SourceView};
use figure::{PROBES, SOLIDS, Stance};
use fit::Fitter;
use solve::{Change, Problem, turn};
use touch::{Pair, Touch};

// Times are in seconds.
/// Poses are studied no closer together than this, where the delay is long enough to fill in between them.
/// No usual frame rate divides it, so the studies are evenly spaced.
const STUDY_GAP: f64 = 0.029;
const FEWEST_TO_FILL_IN: usize = 8;
/// Changes are smoothed over this long either way.
const EASE: f64 = 0.16;
/// A hand starts towards a touch this long before it, and is on its way fully from the second figure.
const APPROACH: [f32; 2] = [0.3, 0.08];
/// Radians a second at which a change may grow or shrink.
const FASTEST: f32 = 6.0;
/// The largest change: a quarter turn.
const LARGEST: f32 = 2.0;
/// A hand keeps its rotation until that has bent the wrist by this many radians, and then follows the arm.
const WRIST_GIVES: f64 = 0.6;
/// Steps of the search when it starts from the last result, and for the first pose.
const STEPS: [usize; 2] = [2, 12];
/// A step of fewer radians than this needs no second one.
const SETTLED: f32 = 0.02;
/// Clasped hands follow each other by this share when the body pushes one of them away.
const FOLLOWS: f32 = 0.9;

/// A pose that is studied.
#[derive(Clone, Copy, Debug, Default)]
struct Study {
    /// The source's, then the target's.
    stances: [Stance; 2],
    touches: [Touch; 2],
}

#[derive(Clone, Debug)]
pub struct BodyContact {
    pair: Pair,
    /// For each arm, probe and solid, the overlap that the target has even in its T-pose, as a gap.
    built_in: [[[f32; SOLIDS]; PROBES]; 2],
    /// For each pose, the number of the last study up to it.
    poses: Window<usize>,
    studies: Window<Study>,
    /// For each study that has been solved.
    changes: Window<[Change; 2]>,
    study_gap: f64,
    /// The times of the last study with a touch, and with a change.
    last_touch: f64,
    last_change: f64,
}

/// Rises smoothly from 0 at the first end to 1 at the second.
fn ramp(value: f32, [from, to]: [f32; 2]) -> f32 {
    super::ramp(value.into(), from.into(), to.into()) as f32
}

impl BodyContact {
    pub fn new(source: &SourceView<'_>, body: &Humanoid) -> Self {
        let sides = Side::BOTH.map(|side| source.side(side));
        let source = Fitter { body: source.rig.body, t_pose: &source.t_pose, sides }.figure();
        let target = Fitter { body, t_pose: body.t_pose(), sides: Side::BOTH }.figure();
        let rest = target.stance(body.t_pose());
        let built_in = [0, 1].map(|side| {
            std::array::from_fn(|probe| {
                let gap = |solid| target.gap(&rest, rest.probe(side, probe), solid, 0.0);
                std::array::from_fn(|solid| gap(solid).map_or(0.0, |gap| gap.width))
            })
        });
        let (poses, studies, changes, study_gap) = Default::default();
        let (last_touch, last_change) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        Self {
            pair: Pair([source, target]),
            built_in,
            poses,
            studies,
            changes,
            study_gap,
            last_touch,
            last_change,
        }
    }

    /// What a hand is asked to do in a study, by its own touch and by those just before and after.
    fn approach(&self, now: usize, side: usize) -> Touch {
        if self.studies.time(now) - self.last_touch > APPROACH[0].into() {
            return Touch::default();
        }
        let (mut near, mut all) = (Touch::default(), f32::MIN_POSITIVE);
        self.studies.around(now, APPROACH[0].into(), |seconds, _, study| {
            let (touch, seconds) = (&study.touches[side], seconds.abs() as f32);
            if touch.weight > 0.0 {
                let fade = ramp(seconds, APPROACH);
                let share = fade * touch.weight / (seconds + STUDY_GAP as f32).powi(2);
                near.weight = near.weight.max(fade * touch.weight);
                near.clasp = near.clasp.max(fade * touch.clasp);
                (near.shift, all) = (near.shift + share * touch.shift, all + share);
            }
        });
        let own = &self.studies[now].touches[side];
        Touch { shift: (near.shift / all).lerp(own.shift, own.weight) * near.weight, ..near }
    }

    /// The changes for the next study.
    fn solve(&self, now: usize) -> [Change; 2] {
        let (pair, stances) = (&self.pair, &self.studies[now].stances);
        let arms = [0, 1].map(|side| Problem {
            pair,
            stances,
            side,
            built_in: &self.built_in[side],
            allowances: Default::default(),
        });
        let touches = [0, 1].map(|side| self.approach(now, side));
        let needed = [0, 1].map(|side| touches[side].weight > 0.0 || arms[side].overlaps());
        let last = now.checked_sub(1).map_or([Change::ZERO; 2], |before| self.changes[before]);

        let mut changes = [0, 1].map(|side| if needed[side] { last[side] } else { Change::ZERO });
        for _ in 0..STEPS[usize::from(now == 0)] {
            let mut moved = 0.0_f32;
            for side in (0..2).filter(|&side| needed[side]) {
                let (mut touch, other) = (touches[side], 1 - side);
                if touch.clasp > 0.0 {
                    let asked = stances[1].arms[other].hand + touches[other].shift;
                    touch.shift += FOLLOWS * touch.clasp * (arms[other].changed(changes[other]).hand - asked);
                }
                let better = arms[side].step(changes[side], &touch).clamp_length_max(LARGEST);
                moved = moved.max(better.distance(changes[side]));
                changes[side] = better;
            }
            if now > 0 && moved < SETTLED {
                break;
            }
        }
        let farthest = if now == 0 { LARGEST } else { FASTEST * self.studies.step(now) as f32 };
        [0, 1].map(|side| {
            // A body that is squashed flat, or posed with huge numbers, has no shape to go by.
            let change = Some(changes[side]).filter(|change| change.is_finite()).unwrap_or_default();
            last[side].move_towards(change, farthest)
        })
    }

    /// The changes at a time, from the studies around the last one up to it.
    fn smoothed(&self, study: usize, time: f64) -> [Change; 2] {
        let late = time - self.changes.time(study);
        let (mut sums, mut all) = ([Vec4::ZERO; 2], f32::MIN_POSITIVE);
        self.changes.around(study, EASE + late, |seconds, _, changes| {
            // Squared, the weights sum to the same between studies as on them, and leave no ripple.
            let weight = ramp((seconds - late).abs() as f32, [EASE as f32, 0.0]).powi(2);
            (sums, all) = ([0, 1].map(|side| sums[side] + weight * changes[side]), all + weight);
        });
        sums.map(|sum| sum / all)
    }
}

impl Stage for BodyContact {
    fn looks_ahead(&self) -> f64 {
        f64::from(APPROACH[0]) + EASE + STUDY_GAP
    }

    fn start(&mut self, delay: usize) {
        (self.poses, self.studies, self.changes) =
            (Window::new(delay), Window::new(delay), Window::new(delay));
        self.study_gap = if delay < FEWEST_TO_FILL_IN { 0.0 } else { STUDY_GAP };
    }

    fn observe(&mut self, time: f64, source: &[Placement], pose: &mut [Placement], _: &Armature) {
        let last = self.studies.count().checked_sub(1);
        if last.is_none_or(|last| time - self.studies.time(last) >= self.study_gap) {
            let stances = [self.pair.0[0].stance(source), self.pair.0[1].stance(pose)];
            let earlier = last.map_or((1.0, &stances[0]), |last| {
                ((time - self.studies.time(last)) as f32, &self.studies[last].stances[0])
            });
            let touches = self.pair.touches(&stances, earlier);
            if touches.iter().any(|touch| touch.weight > 0.0) {
                self.last_touch = time;
            }
            self.studies.push(time, Study { stances, touches });
        }
        self.poses.push(time, self.studies.count() - 1);
    }

    fn correct(&mut self, pose: &mut [Placement], armature: &Armature, _: &mut [Transform]) {
        let now = self.poses.next_to_correct();
        let (time, study) = (self.poses.time(now), self.poses[now]);
        while self.changes.count() < self.studies.count() {
            let (next, then) = (self.changes.count(), self.studies.time(self.changes.count()));
            if then >= time + EASE {
                break;
            }
            let changes = self.solve(next);
            if changes != [Change::ZERO; 2] {
                self.last_change = then;
            }
            self.changes.push(then, changes);
        }
        if time - self.last_change >= EASE {
            return;
        }

        let target = &self.pair.0[1];
        let chest = target.chest.motion(pose).rotation;
        for (arm, change) in target.arms.iter().zip(self.smoothed(study, time)) {
            if change == Change::ZERO {
                continue;
            }
            let hinge = (pose[arm.upper].rotation * arm.hinge).as_vec3a();
            let [swing, bend] = [chest.as_quat() * Vec3A::from_vec4(change), hinge * change.w]
                .map(|vector| turn(vector).as_dquat().normalize());
            armature.turn(pose, arm.lower, bend);
            armature.turn(pose, arm.upper, swing);
            if arm.end.0 != arm.lower {
                let back = DQuat::IDENTITY.rotate_towards((swing * bend).conjugate(), WRIST_GIVES);
                armature.turn(pose, arm.end.0, back);
            }
        }
    }
}
