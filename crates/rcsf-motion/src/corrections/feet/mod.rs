//! Keeps planted feet still and soles on the floor.
//!
//! A planted point of the target's foot moves only as the source's does, and not at all within the source's
//! own wobble. So a slide stays a slide and a treadmill a treadmill, with no rule for either. The offset
//! that this builds up is let go while the foot swings. The hips give way where a leg would not reach.

mod contacts;
mod shape;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{NodeId, Placement, Transform};
use rcsf_skeleton::{Part, Side};

use super::ik::TwoBones;
use super::window::Window;
use super::{Stage, ramp};
use crate::retargeter::{Armature, SourceView};
use crate::soles::Sole;
use contacts::{Contact, Detector};
use shape::FootShape;

// Times are in seconds, and lengths in legs.
/// Enough to see a walking foot's whole contact, and then to ease the hips down before it.
const LOOK_AHEAD: f64 = 0.8;
/// The hold on a foot fades in before a contact and out after it over this long.
const HOLD_FADE: f64 = 0.12;
/// A swinging foot lets go of its offset with this time constant.
const RELEASE: f64 = 0.08;
/// How long before a contact the foot starts towards the place that suits all of that contact.
const APPROACH: f64 = 0.35;
/// A sole settles onto the floor over this long either side of a contact's ends.
const SETTLE: f64 = 0.1;
/// The hips rise and sink over this long either way.
const HIPS_EASE: f64 = 0.25;
/// How far a planted source foot may wander before the target's follows it.
const WOBBLE: f64 = 0.03;
/// A foot is held no farther than this from where the plain transfer puts it, and then slides.
const FARTHEST_HOLD: f64 = 0.45;
const DEEPEST_SINK: f64 = 0.15;
/// A knee's added bend is smoothed over this long either way.
const KNEE_EASE: f64 = 0.09;
/// A straight knee bends 10 degrees to lift its foot 3 mm. So that it need not, a foot may be this far too
/// high or low: when it swings, and when it is held.
const HEIGHT_SLACK: [f64; 2] = [0.015, 0.005];
/// A swinging foot clears the floor as the source's does up to the first height, and is left alone from the second.
const NEAR_FLOOR: [f64; 2] = [0.08, 0.4];

/// The points of a foot that can be held: its heel, its ball, and the one for a flat foot.
type Holds = [(NodeId, DVec3); 3];

/// One foot in one pose.
#[derive(Clone, Copy, Debug, Default)]
struct FootSample {
    contact: Contact,
    /// The level move of each point that can be held, since the pose before: the source's and the target's.
    moves: [[DVec2; 3]; 2],
    /// The height of the lowest point: the source's and the target's.
    clearances: [f64; 2],
    /// From the ankle to the hip joint.
    leg: DVec3,
    /// Planned: how far the ankle is moved, and how firmly it is held there.
    offset: DVec3,
    hold: f64,
    /// Settled: radians that the knee bends beyond the plain transfer, before smoothing.
    bend: f64,
}

impl FootSample {
    /// From 0 to 1, how far the leg hangs below the hips, so that its length sets the foot's height.
    fn hangs(&self) -> f64 {
        ramp(self.leg.y / self.leg.length(), 0.4, 0.7)
    }

    /// The leg's span in the plain transfer, the span that the plan asks for, and by how much it may miss that.
    fn spans(&self, bones: &TwoBones, rise: f64, leg: f64) -> (f64, f64, f64) {
        let wanted = bones.eased(self.leg.length(), (self.leg + DVec3::Y * rise - self.offset).length());
        (
            self.leg.length(),
            wanted,
            leg * self.hangs() * (HEIGHT_SLACK[0] + self.hold * (HEIGHT_SLACK[1] - HEIGHT_SLACK[0])),
        )
    }

    /// Which of [`Holds`] is held.
    fn held(&self) -> Option<usize> {
        match self.contact.planted {
            [true, true] => Some(2),
            [heel, ball] => (heel || ball).then_some(usize::from(ball)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    feet: [FootSample; 2],
    /// How far the hips would move to put the standing foot on the floor, and how much that foot bears.
    support: Option<(f64, f64)>,
    /// Planned: how far the hips rise with the feet, and how far they must then sink for the legs to reach.
    lift: f64,
    sink: f64,
    /// Settled: how far they rise in all.
    rise: f64,
}

#[derive(Clone, Debug)]
struct Foot {
    leg: TwoBones,
    shape: FootShape,
    source_sole: Sole,
    /// The source's, then the target's.
    holds: [Holds; 2],
    /// Where they were in the last pose, and the source's heel and ball.
    last: ([[DVec2; 3]; 2], [DVec3; 2]),
    /// The level offset, and the part of it that only cancels the source's wobble.
    offset: DVec2,
    wobble: DVec2,
    /// The offset to land with, once the next contact is in sight.
    landing: Option<DVec2>,
    /// The time of the last pose with a contact, and the point held then.
    last_contact: Option<(f64, usize)>,
}

#[derive(Clone, Debug)]
pub struct Feet {
    feet: [Foot; 2],
    hips: NodeId,
    leg_length: f64,
    detector: Detector,
    window: Window<Sample>,
    /// A pose is planned, then settled once those around it are planned, then corrected once those around
    /// it are settled. These count the poses planned and settled, and how far each step runs ahead.
    done: [usize; 2],
    leads: [usize; 2],
}

impl Feet {
    /// `None` for a target that has no foot joints.
    pub fn new(source: &SourceView<'_>, body: &Humanoid) -> Option<Self> {
        let foot = |side: Side| {
            body.node(Part::Foot(side))?;
            let rigs = [(source.rig.body, source.side(side)), (body, side)];
            let both_have_toes = rigs.iter().all(|(body, side)| body.node(Part::Toes(*side)).is_some());
            let holds = rigs.map(|(body, side)| {
                let (sole, toes) =
                    (Sole::of(body, side), body.node(Part::Toes(side)).filter(|_| both_have_toes));
                let ball = toes.map(|toes| (toes, DVec3::ZERO));
                [
                    (sole.node, sole.heel),
                    ball.unwrap_or((sole.node, sole.ball)),
                    ball.unwrap_or(body.limb_end(LimbKind::Leg, side)),
                ]
            });
            let (leg, shape) = (TwoBones::new(body, LimbKind::Leg, side), FootShape::new(body, side));
            let (last, offset, wobble, landing, last_contact) = Default::default();
            Some(Foot {
                leg,
                shape,
                source_sole: Sole::of(rigs[0].0, rigs[0].1),
                holds,
                last,
                offset,
                wobble,
                landing,
                last_contact,
            })
        };
        let (detector, window, done, leads) = Default::default();
        let (feet, leg_length) = ([foot(Side::Left)?, foot(Side::Right)?], body.limb_length(LimbKind::Leg));
        Some(Self { feet, hips: body.hips(), leg_length, detector, window, done, leads })
    }

    /// Decides where the feet and hips of one pose go.
    fn plan(&mut self, now: usize) {
        let (mut lift, mut borne, mut all) = (0.0, 0.0, 0.0);
        for (_, weight, sample) in self.window.around(now, HIPS_EASE) {
            let (height, load) = sample.support.unwrap_or_default();
            (lift, borne, all) = (lift + weight * load * height, borne + weight * load, all + weight);
        }
        // In flight nothing is borne, and the hips go back to the plain transfer's height.
        let lift = lift / borne.hypot(0.05 * all);
        let mut sink: f64 = 0.0;
        for (side, foot) in self.feet.iter_mut().enumerate() {
            let (level, hold) = foot.plan_level(&self.window, now, side, self.leg_length);
            let offset =
                DVec3::new(level.x, plan_height(&self.window, now, side, lift, self.leg_length), level.y);
            let sample = &mut self.window[now].feet[side];
            (sample.offset, sample.hold) = (offset, hold);

            let (reach, wanted) =
                (foot.leg.free_reach(sample.leg.length()), sample.leg + DVec3::Y * lift - offset);
            let highest = (reach * reach - wanted.xz().length_squared()).max(0.0).sqrt();
            sink = sink.max(hold * sample.hangs() * (wanted.y - highest).min(DEEPEST_SINK * self.leg_length));
        }
        (self.window[now].lift, self.window[now].sink) = (lift, sink);
    }

    /// Eases the hips down around each pose that needs it, and works out what that asks of the knees.
    fn settle(&mut self, now: usize) {
        let sink = self
            .window
            .around(now, HIPS_EASE)
            .map(|(_, weight, sample)| weight * sample.sink)
            .fold(0.0, f64::max);
        let sample = &mut self.window[now];
        sample.rise = sample.lift - sink;
        for (foot, own) in self.feet.iter().zip(&mut sample.feet) {
            let (span, wanted, slack) = own.spans(&foot.leg, sample.rise, self.leg_length);
            let forgiven = (wanted - span) * 0.5 * slack
                / (wanted - span).abs().hypot(0.5 * slack).max(f64::MIN_POSITIVE);
            own.bend = foot.leg.bend_at(wanted - forgiven) - foot.leg.bend_at(span);
        }
    }

    /// Where an ankle goes, from its hip joint: over its planned place, and as near its planned height as
    /// a smooth knee allows.
    fn ankle(&self, now: usize, side: usize) -> DVec3 {
        let (sample, leg) = (&self.window[now], &self.feet[side].leg);
        let (own, bend) =
            (&sample.feet[side], self.window.mean_up_to(self.done[1], now, KNEE_EASE, |s| s.feet[side].bend));
        let (span, wanted, slack) = own.spans(leg, sample.rise, self.leg_length);
        let smooth = leg.span_at(leg.bend_at(span) + bend) - wanted;
        let span = wanted + smooth * slack / smooth.hypot(slack).max(f64::MIN_POSITIVE);
        let planned = own.offset - own.leg - DVec3::Y * sample.rise;
        let below = planned.with_y(-(span * span - planned.xz().length_squared()).max(0.0).sqrt());
        (planned.normalize_or_zero() * span).lerp(below, own.hangs())
    }
}

impl Foot {
    /// The foot's level offset, and how firmly it is held.
    fn plan_level(&mut self, window: &Window<Sample>, now: usize, side: usize, leg: f64) -> (DVec2, f64) {
        let (sample, time) = (&window[now].feet[side], window.time(now));
        let coming = window
            .ahead(now, APPROACH)
            .enumerate()
            .find_map(|(ahead, (seconds, later))| Some((seconds, later.feet[side].held()?, ahead)));
        if let Some((_, _, ahead)) =
            coming.filter(|_| self.landing.is_none() && (sample.held().is_none() || now == 0))
        {
            self.landing = Some(-mean_drift(window, now + ahead, side));
        }
        if now == 0 {
            self.offset = self.landing.unwrap_or_default();
        }
        if let Some(point) = sample.held() {
            (self.last_contact, self.landing) = (Some((time, point)), None);
        }

        let past = self.last_contact.map(|(then, point)| (time - then, point));
        let nearest = [past, coming.map(|(seconds, point, _)| (seconds, point))]
            .into_iter()
            .flatten()
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let (hold, point) =
            nearest.map_or((0.0, 0), |(seconds, point)| (ramp(seconds, HOLD_FADE, 0.0), point));
        let [mut followed, own] = sample.moves.map(|moves| moves[point]);
        if sample.held().is_some() && !sample.contact.on_belt {
            let wandered = self.wobble + followed;
            self.wobble = wandered.clamp_length_max(WOBBLE * leg);
            followed = wandered - self.wobble;
        }
        let released = (1.0 - hold) * (1.0 - (-window.step(now) / RELEASE).exp());
        self.wobble *= 1.0 - released;
        self.offset += hold * (followed - own) + released * (self.landing.unwrap_or_default() - self.offset);
        self.offset = self.offset.clamp_length_max(FARTHEST_HOLD * leg);
        (self.offset, hold)
    }
}

/// The mean offset that a foot would build up over the contact that starts at a pose, as far as that is in sight.
fn mean_drift(window: &Window<Sample>, start: usize, side: usize) -> DVec2 {
    let (mut drift, mut sum, mut count) = (DVec2::ZERO, DVec2::ZERO, 1.0);
    for (sample, point) in window
        .ahead(start, LOOK_AHEAD)
        .skip(1)
        .map_while(|(_, s)| Some((&s.feet[side], s.feet[side].held()?)))
    {
        drift += sample.moves[0][point] - sample.moves[1][point];
        (sum, count) = (sum + drift, count + 1.0);
    }
    sum / count
}

/// How far a foot is raised: onto the floor when planted, and never into it.
fn plan_height(window: &Window<Sample>, now: usize, side: usize, lift: f64, leg: f64) -> f64 {
    let planted = window
        .mean_up_to(window.count(), now, SETTLE, |sample| f64::from(sample.feet[side].contact.on_floor));
    let [source, own] = window[now].feet[side].clearances;
    let wanted = source.max(0.0) * ramp(planted, 0.7, 0.0);
    let near = ramp(source / leg, NEAR_FLOOR[1], NEAR_FLOOR[0]);
    (lift + near * (wanted - own - lift)).max(-own)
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
            let places = [(source, foot.holds[0]), (pose, foot.holds[1])]
                .map(|(pose, holds)| holds.map(|(node, point)| pose[node].point(point).xz()));
            let sole = foot.source_sole.points(source);
            let (last_places, last_sole) = if now == 0 { (places, sole) } else { foot.last };
            foot.last = (places, sole);
            (heights[side], moves[side]) =
                (sole.map(|point| point.y / leg), [0, 1].map(|i| (sole[i] - last_sole[i]) / leg));
            let [hip, _, ankle] = foot.leg.points(pose);
            sample.feet[side] = FootSample {
                moves: [0, 1].map(|rig| [0, 1, 2].map(|point| places[rig][point] - last_places[rig][point])),
                clearances: [sole[0].y.min(sole[1].y), foot.shape.clearance(pose)],
                leg: hip - ankle,
                ..FootSample::default()
            };
        }
        self.window.push(time, sample);

        // The first pose shows no speed. Until the second is seen, whatever is low in it counts as planted.
        let contacts = match now {
            0 => self.detector.clone().next(heights, moves, 1.0, true),
            _ => self.detector.next(heights, moves, self.window.step(now), now == 1),
        };
        for pose in if now == 1 && self.done[0] == 0 { 0 } else { now }..=now {
            let sample = &mut self.window[pose];
            sample.feet.iter_mut().zip(contacts).for_each(|(foot, contact)| foot.contact = contact);
            let standing = sample.feet.iter().filter(|foot| foot.contact.on_floor);
            let supports =
                standing.map(|foot| (-foot.clearances[1], (foot.leg.y / leg).clamp(0.0, 1.0).powi(2)));
            sample.support = supports.min_by(|a, b| a.0.total_cmp(&b.0));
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
        armature.shift(pose, self.hips, DVec3::Y * self.window[now].rise);
        for (side, foot) in self.feet.iter().enumerate() {
            foot.leg.reach(armature, pose, foot.leg.points(pose)[0] + self.ankle(now, side));
            foot.shape.lift_toes(armature, pose);
        }
    }
}
