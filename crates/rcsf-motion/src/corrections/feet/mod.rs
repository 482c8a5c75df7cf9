//! Keeps planted feet still and soles on the floor.
//!
//! A pose passes three steps, each a little behind the one before so that it can look at that one's results
//! on both sides: its feet are *planned* ([`hold`]), its hips are *settled* where the legs reach those, and
//! then its knees are smoothed and its legs solved.

mod contacts;
mod hold;
mod shape;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rcsf_humanoid::geometry::arc;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement, Transform};
use rcsf_skeleton::{Part, Side};

use super::ik::TwoBones;
use super::window::Window;
use super::{LOOK_AHEAD, Stage, ramp};
use crate::retargeter::{Armature, SourceView};
use crate::soles::Sole;
use contacts::Contact;
pub use contacts::Detector;
use hold::Hold;
use shape::FootShape;

// Times are in seconds, and lengths in legs.
/// The hips rise and sink over this long either way.
const HIPS_EASE: f64 = 0.25;
/// What is lacking of that look-ahead, times this, is the time by which the hips lag instead.
const HIPS_LAG: f64 = 0.2;
const DEEPEST_SINK: f64 = 0.1;
/// A leg is folded to no less than this share of its span. Big feet on short legs would ask for the ankle
/// to go up to the hip, where the thigh flips.
const TIGHTEST_FOLD: f64 = 0.6;
/// Feet bear nothing of a body whose hips are less than the first figure above them, as when it lies.
const BEARING: [f64; 2] = [0.15, 0.4];
/// The pelvis tilts by up to this many radians to put two standing feet on the floor. A straight knee
/// would have to bend several times as far.
const STEEPEST_TILT: f64 = 0.03;
/// How far to one side of its hip joint a foot can stand on a step.
const UNDER_THE_HIPS: f64 = 0.25;
/// A knee's added bend is smoothed over this long either way.
const KNEE_EASE: f64 = 0.09;
/// A straight knee bends 10 degrees to lift its foot 3 mm. So that it need not, a foot may be this far too
/// high or low: when it swings, and when it is held.
const HEIGHT_SLACK: [f64; 2] = [0.015, 0.0012];

/// The points of a foot that can be held: its heel, its ball, and the one for a flat foot.
type Grips = [(NodeId, DVec3); 3];

/// One foot in one pose.
#[derive(Clone, Copy, Debug, Default)]
struct FootSample {
    contact: Contact,
    /// The level move of each of the [`Grips`] since the pose before: the source's and the target's.
    moves: [[DVec2; 3]; 2],
    /// The height of the lowest point: the source's and the target's.
    clearances: [f64; 2],
    /// From the ankle to the hip joint.
    leg: DVec3,
    /// Planned: how far the ankle is moved, and from 0 to 1 how firmly it is held there.
    offset: DVec3,
    firmness: f64,
    /// Settled: radians that the knee bends beyond the plain transfer, before smoothing.
    bend: f64,
}

impl FootSample {
    /// From 0 to 1, how much of the body it bears. Off the floor, only a foot that is under the hips bears any.
    fn load(&self, leg: f64) -> f64 {
        let under = self.contact.planted.contains(&true) && self.leg.xz().length() < UNDER_THE_HIPS * leg;
        f64::from(self.contact.on_floor || under)
            * (self.leg.y / leg).min(1.0).powi(2)
            * ramp(self.leg.y / leg, BEARING[0], BEARING[1])
    }

    /// How high the source's sole is though it stands on the floor. On a belt a foot counts as planted while
    /// it is already lifting off, so there only a depth is an error.
    fn floor_error(&self) -> f64 {
        let height = if self.contact.on_belt { self.clearances[0].min(0.0) } else { self.clearances[0] };
        f64::from(self.contact.on_floor) * height
    }

    /// From 0 to 1, how far the leg hangs below the hips, so that its length sets the foot's height.
    fn hangs(&self) -> f64 {
        ramp(self.leg.y / self.leg.length(), 0.4, 0.7)
    }

    /// The leg's span in the plain transfer, the span that the plan asks for, and by how much it may miss that.
    fn spans(&self, bones: &TwoBones, rise: f64, leg: f64) -> (f64, f64, f64) {
        let planned = (self.leg + DVec3::Y * rise - self.offset).length();
        let wanted = bones.eased(self.leg.length(), planned.max(TIGHTEST_FOLD * self.leg.length()));
        let slack = HEIGHT_SLACK[0] + self.firmness * (HEIGHT_SLACK[1] - HEIGHT_SLACK[0]);
        let above_floor = (self.clearances[1] + self.offset.y).max(0.0);
        (self.leg.length(), wanted, (leg * slack).min(leg * HEIGHT_SLACK[1] + above_floor) * self.hangs())
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    feet: [FootSample; 2],
    /// How far the hips would move to put the standing foot on the floor, and how much that foot bears.
    support: (f64, f64),
    /// How much farther the left foot must rise than the right, times what the less laden one bears.
    unevenness: f64,
    /// Planned: how far the hips rise with the feet, and how far they must then sink for the legs to reach.
    lift: f64,
    sink: f64,
    /// Planned: how much higher than the right hip joint the left one is made.
    tilt: f64,
    /// Settled: how far they rise in all.
    rise: f64,
}

impl Sample {
    /// How far one hip joint rises, if the hips rise by so much.
    fn at_hip(&self, rise: f64, side: usize) -> f64 {
        rise + Side::BOTH[side].sign() * self.tilt / 2.0
    }
}

#[derive(Clone, Debug)]
struct Foot {
    leg: TwoBones,
    shape: FootShape,
    source_sole: Sole,
    /// The source's, then the target's.
    grips: [Grips; 2],
    /// Where they were in the last pose, and the source's heel and ball.
    last: ([[DVec2; 3]; 2], [DVec3; 2]),
    hold: Hold,
}

impl Foot {
    fn new(source: &SourceView<'_>, body: &Humanoid, side: Side) -> Option<Self> {
        body.node(Part::Foot(side))?;
        let rigs = [(source.rig.body, source.side(side)), (body, side)];
        let both_have_toes = rigs.iter().all(|(body, side)| body.node(Part::Toes(*side)).is_some());
        let grips = rigs.map(|(body, side)| {
            let (sole, toes) = (Sole::of(body, side), body.node(Part::Toes(side)).filter(|_| both_have_toes));
            let ball = toes.map(|toes| (toes, DVec3::ZERO));
            [
                (sole.node, sole.heel),
                ball.unwrap_or((sole.node, sole.ball)),
                ball.unwrap_or(body.limb_end(LimbKind::Leg, side)),
            ]
        });
        Some(Self {
            leg: TwoBones::new(body, LimbKind::Leg, side),
            shape: FootShape::new(body, side),
            source_sole: Sole::of(rigs[0].0, rigs[0].1),
            grips,
            last: Default::default(),
            hold: Hold::new(side, body.limb_length(LimbKind::Leg)),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Feet {
    feet: [Foot; 2],
    hips: NodeId,
    leg_length: f64,
    hip_width: f64,
    detector: Detector,
    window: Window<Sample>,
    /// How many poses are planned and settled, and how many poses each of those steps runs ahead.
    done: [usize; 2],
    leads: [usize; 2],
    /// The hips' rise after one lag, and after two.
    lagging: [f64; 2],
}

impl Feet {
    /// `None` for a target that has no foot joints.
    pub fn new(source: &SourceView<'_>, body: &Humanoid) -> Option<Self> {
        let feet = [Foot::new(source, body, Side::Left)?, Foot::new(source, body, Side::Right)?];
        let (detector, window, done, leads, lagging) = Default::default();
        let [left, right] = feet.each_ref().map(|foot| foot.leg.points(body.t_pose())[0]);
        Some(Self {
            hip_width: left.distance(right),
            feet,
            hips: body.hips(),
            leg_length: body.limb_length(LimbKind::Leg),
            detector,
            window,
            done,
            leads,
            lagging,
        })
    }

    /// Decides where the feet of one pose go, and how far the hips would have to give way.
    fn plan(&mut self, now: usize) {
        let (mut support, mut unevenness, mut all) = (DVec2::ZERO, 0.0, 0.0);
        self.window.around(now, HIPS_EASE, |_, weight, sample| {
            support += weight * sample.support.1 * DVec2::new(sample.support.0, 1.0);
            unevenness += weight * sample.unevenness;
            all += weight;
        });
        // In flight nothing is borne, and the hips go back to the plain transfer's height.
        let tilt = within(unevenness / all, STEEPEST_TILT * self.hip_width);
        let lift = support.x / length(support.y, 0.05 * all) + tilt.abs() / 2.0;
        self.window[now].tilt = tilt;
        let mut sink: f64 = 0.0;
        for (side, foot) in self.feet.iter_mut().enumerate() {
            let lift = self.window[now].at_hip(lift, side);
            let (offset, firmness) = foot.hold.plan(&self.window, now, lift);
            let sample = &mut self.window[now].feet[side];
            (sample.offset, sample.firmness) = (offset, firmness);

            let (reach, wanted) =
                (foot.leg.free_reach(sample.leg.length()), sample.leg + DVec3::Y * lift - offset);
            let highest = (reach * reach - wanted.xz().length_squared()).max(0.0).sqrt();
            sink = sink
                .max(firmness * sample.hangs() * (wanted.y - highest).min(DEEPEST_SINK * self.leg_length));
        }
        (self.window[now].lift, self.window[now].sink) = (lift, sink);
    }

    /// Eases the hips down around each pose that needs it, and works out what that asks of the knees.
    fn settle(&mut self, now: usize) {
        let mut sink = 0.0;
        self.window.around(now, HIPS_EASE, |_, weight, sample| {
            sink = if weight * sample.sink > sink { weight * sample.sink } else { sink };
        });
        let in_sight = self.window.step(now) * (self.leads[0] - self.leads[1]) as f64;
        let (step, lag) = (self.window.step(now), HIPS_LAG * (HIPS_EASE - in_sight).max(0.0));
        let share = if now == 0 { 1.0 } else { step / (step + lag) };
        let sample = &mut self.window[now];
        self.lagging[0] += share * (sample.lift - sink - self.lagging[0]);
        self.lagging[1] += share * (self.lagging[0] - self.lagging[1]);
        sample.rise = self.lagging[1];

        for (side, foot) in self.feet.iter().enumerate() {
            let (rise, own) = (sample.at_hip(sample.rise, side), &mut sample.feet[side]);
            let (span, wanted, slack) = own.spans(&foot.leg, rise, self.leg_length);
            own.bend = foot.leg.bend_at(wanted - within(wanted - span, slack / 2.0)) - foot.leg.bend_at(span);
        }
    }

    /// Each knee's added bend, smoothed.
    fn bends(&self, now: usize) -> DVec2 {
        let (mut sums, mut all) = (DVec2::ZERO, 0.0);
        self.window.around_up_to(self.done[1], now, KNEE_EASE, |_, weight, sample| {
            sums += weight * DVec2::new(sample.feet[0].bend, sample.feet[1].bend);
            all += weight;
        });
        sums / all
    }

    /// Where an ankle goes, from its hip joint: over its planned place, and as near its planned height as
    /// a smooth knee allows.
    fn ankle(&self, now: usize, side: usize, bend: f64) -> DVec3 {
        let (sample, leg) = (&self.window[now], &self.feet[side].leg);
        let (own, rise) = (&sample.feet[side], sample.at_hip(sample.rise, side));
        let (span, wanted, slack) = own.spans(leg, rise, self.leg_length);
        let span = wanted + within(leg.span_at(leg.bend_at(span) + bend) - wanted, slack);
        let planned = own.offset - own.leg - DVec3::Y * rise;
        let below = planned.with_y(-(span * span - planned.xz().length_squared()).max(0.0).sqrt());
        (planned.normalize_or_zero() * span).lerp(below, own.hangs())
    }
}

/// The length of a vector of two numbers, and never quite zero. Quicker than `hypot`.
fn length(a: f64, b: f64) -> f64 {
    (a * a + b * b).sqrt().max(f64::MIN_POSITIVE)
}

/// A small value as it is, and a large one eased off so that it never reaches `limit` either way.
fn within(value: f64, limit: f64) -> f64 {
    value * limit / length(value, limit)
}

impl Stage for Feet {
    fn looks_ahead(&self) -> f64 {
        LOOK_AHEAD
    }

    fn start(&mut self, delay: usize) {
        (self.window, self.leads) = (Window::new(delay), [delay.div_ceil(2), delay.div_ceil(8)]);
    }

    fn observe(&mut self, time: f64, source: &[Placement], pose: &mut [Placement], _: &Armature) {
        let (now, leg) = (self.window.count(), self.leg_length);
        let mut sample = Sample::default();
        let (mut heights, mut moves) = <([[f64; 2]; 2], [[DVec3; 2]; 2])>::default();
        for (side, foot) in self.feet.iter_mut().enumerate() {
            let places = [(source, &foot.grips[0]), (pose, &foot.grips[1])]
                .map(|(pose, grips)| grips.map(|(node, point)| pose[node].point(point).xz()));
            let sole = foot.source_sole.points(source);
            let (last_places, last_sole) = if now == 0 { (places, sole) } else { foot.last };
            foot.last = (places, sole);
            (heights[side], moves[side]) =
                (sole.map(|point| point.y / leg), [0, 1].map(|i| (sole[i] - last_sole[i]) / leg));
            let ([hip, _, ankle], own) = (foot.leg.points(pose), &mut sample.feet[side]);
            own.moves = [0, 1].map(|rig| [0, 1, 2].map(|grip| places[rig][grip] - last_places[rig][grip]));
            (own.clearances, own.leg) = ([sole[0].y.min(sole[1].y), foot.shape.clearance(pose)], hip - ankle);
        }
        self.window.push(time, sample);

        // The first pose shows no speed. Until the second is seen, whatever is low in it counts as planted.
        let contacts = match now {
            0 => self.detector.clone().next(heights, moves, 1.0),
            _ => self.detector.next(heights, moves, self.window.step(now)),
        };
        for pose in if now == 1 && self.done[0] == 0 { 0 } else { now }..=now {
            let sample = &mut self.window[pose];
            sample.feet.iter_mut().zip(contacts).for_each(|(foot, contact)| foot.contact = contact);
            let height = |foot: &FootSample| foot.clearances[0] - foot.floor_error() - foot.clearances[1];
            let [left, right] = sample.feet.each_ref().map(|foot| (height(foot), foot.load(leg)));
            let lower = [left, right]
                .into_iter()
                .filter(|support| support.1 > 0.0)
                .min_by(|a, b| a.0.total_cmp(&b.0));
            (sample.support, sample.unevenness) =
                (lower.unwrap_or_default(), (left.0 - right.0) * left.1.min(right.1));
        }
    }

    fn correct(&mut self, pose: &mut [Placement], armature: &Armature, _: &mut [Transform]) {
        let now = self.window.next_to_correct();
        for (step, run) in [Self::plan, Self::settle].into_iter().enumerate() {
            while self.done[step] < self.window.count().min(now + 1 + self.leads[step]) {
                run(self, self.done[step]);
                self.done[step] += 1;
            }
        }
        let [left, right] = self.feet.each_ref().map(|foot| foot.leg.points(pose)[0]);
        let (sample, pelvis) = (&self.window[now], left.midpoint(right));
        let tilt = arc(left - right, left - right + DVec3::Y * sample.tilt);
        armature.turn_alone(pose, self.hips, tilt);
        let [left, right] = self.feet.each_ref().map(|foot| foot.leg.points(pose)[0]);
        armature.shift(pose, self.hips, pelvis + DVec3::Y * sample.rise - left.midpoint(right));
        for (side, bend) in self.bends(now).to_array().into_iter().enumerate() {
            let (ankle, foot) = (self.ankle(now, side, bend), &mut self.feet[side]);
            foot.leg.reach(armature, pose, foot.leg.points(pose)[0] + ankle);
            foot.shape.lift_toes(armature, pose, self.window.step(now));
        }
    }
}
