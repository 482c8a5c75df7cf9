//! Decides, pose by pose, how far one foot is moved from where the plain transfer puts it.
//!
//! A planted point of the target's foot moves only as the source's does, and not at all within the source's
//! own wobble. So a slide stays a slide and a treadmill a treadmill. The offset that this builds up is let
//! go while the foot swings.

use glam::{DVec2, DVec3};
use rcsf_skeleton::Side;

use super::{FootSample, Sample};
use crate::corrections::ramp;
use crate::corrections::window::Window;

// Times are in seconds, lengths in legs, and speeds in legs a second.
/// The hold fades in before a contact and out after it over this long.
const FADE: f64 = 0.12;
/// A swinging foot lets go of its offset with this time constant.
const RELEASE: f64 = 0.08;
/// How long before a contact the foot starts towards the place that suits all of that contact.
const APPROACH: f64 = 0.35;
/// How far a planted source foot may wander before the target's follows it.
const WOBBLE: f64 = 0.025;
/// Once it has, and slides faster than this, the target's catches up by going this share faster still.
const CATCH_UP: [f64; 2] = [0.11, 0.3];
/// A foot whose heel and ball go opposite ways at this speed is turning on the spot, and not wobbling.
const SWIVEL: f64 = 0.02;
/// A contact shorter than the first figure may be the still moment of a kick, and one as long as the second
/// is a step that the foot must come down on.
const BRIEF: [f64; 2] = [0.1, 0.3];
/// A foot is held no farther than this from where the plain transfer puts it, and then slides: on the
/// floor, and on a belt, where a slide does not show.
const FARTHEST: [f64; 2] = [0.45, 0.12];
/// The error in a capture's floor changes no faster than this, or a foot would jump when a contact ends.
const FASTEST_CHANGE: f64 = 0.3;
/// A foot clears the floor as the source's does up to the first height, and is left alone from the second.
const NEAR_FLOOR: [f64; 2] = [0.08, 0.4];

/// A moment at which the foot is planted.
#[derive(Clone, Copy, Debug)]
struct Footing {
    time: f64,
    /// Which of the foot's grips is held.
    grip: usize,
    /// How high the source's sole is while it stands on the floor: the capture's error there.
    floor: f64,
}

impl FootSample {
    fn footing(&self, time: f64) -> Option<Footing> {
        let grip = match self.contact.planted {
            [true, true] => 2,
            [heel, ball] => (heel || ball).then_some(usize::from(ball))?,
        };
        Some(Footing { time, grip, floor: self.floor_error() })
    }
}

/// A contact that is in sight, and what has been seen of it so far.
#[derive(Clone, Copy, Debug)]
struct Landing {
    footing: Footing,
    /// Its first pose and its last.
    poses: [usize; 2],
    /// The offset that holding the foot builds up by its last pose, and the sum of that over its poses.
    drift: [DVec2; 2],
    /// From 0 to 1, how surely the foot comes down on something, whose height it must then take.
    is_a_step: f64,
}

impl Landing {
    /// The offset to land with, so that the offset is least over the whole contact.
    fn offset(&self) -> DVec2 {
        -self.drift[1] / (self.poses[1] + 1 - self.poses[0]) as f64
    }

    /// Takes in the poses of the contact that have come into sight.
    fn follow(&mut self, window: &Window<Sample>, side: usize, leg: f64) {
        while self.poses[1] + 1 < window.count() {
            let sample = &window[self.poses[1] + 1].feet[side];
            let Some(Footing { grip, .. }) = sample.footing(0.0) else { break };
            self.drift[0] += sample.moves[0][grip] - sample.moves[1][grip];
            self.drift[1] += self.drift[0];
            self.poses[1] += 1;
        }
        // A foot that is still from the first pose on, and bears nothing, may only dangle.
        let has_landed = self.poses[0] > 0 || window[0].feet[side].load(leg) > 0.0;
        self.is_a_step =
            f64::from(has_landed) * ramp(window.time(self.poses[1]) - self.footing.time, BRIEF[0], BRIEF[1]);
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Hold {
    side: usize,
    leg: f64,
    /// Along the floor, and upwards while the foot is off it.
    offset: DVec2,
    height: f64,
    /// How much of the source's height is now taken to be the capture's error.
    floor: f64,
    /// The part of the offset that only cancels the source's wobble, and whether that has become a slide.
    wobble: DVec2,
    slides: bool,
    last_move: DVec2,
    /// The last moment that the foot was planted, and how surely that was on a step.
    last: Option<(Footing, f64)>,
    next: Option<Landing>,
    /// Poses before this one have been searched for the next contact.
    searched: usize,
}

impl Hold {
    pub fn new(side: Side, leg: f64) -> Self {
        Self { side: side as usize, leg, ..Self::default() }
    }

    /// The foot's offset in a pose whose hips are raised by `lift`, and from 0 to 1 how firmly it is held.
    pub fn plan(&mut self, window: &Window<Sample>, now: usize, lift: f64) -> (DVec3, f64) {
        let (sample, time, step) = (&window[now].feet[self.side], window.time(now), window.step(now));
        let footing = sample.footing(time);
        if footing.is_none() || now == 0 {
            self.look_for_contact(window, now);
        }
        let landing = self.next.map_or(DVec2::ZERO, |next| next.offset());
        if let Some(footing) = footing {
            let is_a_step = self.next.take().map(|next| next.is_a_step).or(self.last.map(|last| last.1));
            self.last = Some((footing, is_a_step.unwrap_or_default()));
        }
        let known = || self.last.into_iter().chain(self.next.map(|next| (next.footing, next.is_a_step)));
        let seconds = |footing: &Footing| (footing.time - time).abs();
        let nearest = known().map(|(footing, _)| footing).min_by(|a, b| seconds(a).total_cmp(&seconds(b)));
        let (firmness, grip, floor) =
            nearest.map_or((0.0, 0, 0.0), |near| (ramp(seconds(&near), FADE, 0.0), near.grip, near.floor));
        let on_a_step =
            known().map(|(footing, sure)| sure * ramp(seconds(&footing), APPROACH, 0.0)).fold(0.0, f64::max);

        let [mut followed, own] = sample.moves.map(|moves| moves[grip]);
        let [heel, ball, _] = sample.moves[0];
        let swivels = heel.dot(ball) < -(SWIVEL * self.leg * step).powi(2);
        if footing.is_some() && !sample.contact.on_belt && !swivels {
            followed = self.steadied(followed, step);
        }
        // A foot that lands has not wobbled yet, but is still coming to rest.
        self.slides |= firmness < 0.5;
        let released = if now == 0 { 1.0 } else { (1.0 - firmness) * step / (step + RELEASE) };
        self.wobble *= 1.0 - released;
        // An offset that a belt's limit finds too large is let go gradually.
        let easing = self.offset.length() * (1.0 - step / (step + RELEASE));
        self.offset += firmness * (followed - own) + released * (landing - self.offset);
        let farthest = FARTHEST[usize::from(sample.contact.on_belt)] * self.leg;
        self.offset = self.offset.clamp_length_max(farthest.max(easing));

        let ([source, own], [source_before, own_before]) =
            (sample.clearances, window[now.saturating_sub(1)].feet[self.side].clearances);
        self.height +=
            firmness * ((source - source_before) - (own - own_before)) + released * (lift - self.height);

        // Near the floor or a step the height is set instead: onto it when planted, and never into the floor.
        let error = (firmness * floor).min(source);
        let (moved, change) = (source - source_before, FASTEST_CHANGE * self.leg * step);
        let most = if now == 0 { f64::MAX } else { moved.abs() + change };
        self.floor += (error - self.floor).clamp(-most, most);
        let wanted = (source - self.floor).max(0.0);
        let near = ramp(source / self.leg, NEAR_FLOOR[1], NEAR_FLOOR[0]).max(on_a_step);
        let height = (self.height + near * (wanted - own - self.height)).max(-own);
        (DVec3::new(self.offset.x, height, self.offset.y), firmness)
    }

    /// The part of a planted source foot's move that is more than a wobble.
    fn steadied(&mut self, moved: DVec2, step: f64) -> DVec2 {
        let (wandered, distance) = (self.wobble + moved, moved.length());
        let turns_back =
            moved.dot(std::mem::replace(&mut self.last_move, moved)) < -0.1 * distance * distance;
        let goes_on = !turns_back && distance > CATCH_UP[0] * self.leg * step;
        self.slides = goes_on && (self.slides || wandered.length() > WOBBLE * self.leg);
        let most = if self.slides {
            (self.wobble.length() - CATCH_UP[1] * distance).max(0.0)
        } else {
            WOBBLE * self.leg
        };
        self.wobble = wandered.clamp_length_max(most);
        wandered - self.wobble
    }

    /// Finds the next contact, once it is near.
    fn look_for_contact(&mut self, window: &Window<Sample>, now: usize) {
        self.searched = self.searched.max(now);
        while self.next.is_none()
            && self.searched < window.count()
            && window.time(self.searched) - window.time(now) < APPROACH
        {
            let (pose, drift) = (self.searched, [DVec2::ZERO; 2]);
            let footing = window[pose].feet[self.side].footing(window.time(pose));
            self.next = footing.map(|footing| Landing { footing, poses: [pose; 2], drift, is_a_step: 0.0 });
            self.searched += 1;
        }
        if let Some(next) = &mut self.next {
            next.follow(window, self.side, self.leg);
        }
    }
}
