//! Root motion: moves the travel over the floor to a root joint, or takes it out.

use std::ops::Range;

use glam::{DQuat, DVec3};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Error, ErrorKind, NodeId, Placement, Result, Target, Transform};
use rcsf_skeleton::Side;

use super::window::Window;
use super::{LOOK_AHEAD, Stage, ramp, whole_turns};
use crate::retargeter::{Armature, SourceView};
use crate::root_joint::root_joint;
use crate::{Rig, RootMotion};

/// Seconds either way over which the path and heading are smoothed. A stride takes about one, so its sway
/// and swing stay in the hips.
const SMOOTHING: f64 = LOOK_AHEAD;
/// A body goes nowhere while both ankles are slower than the first of these, in legs a second, and is
/// under way from the second.
const UNDER_WAY: [f64; 2] = [0.1, 0.3];
/// Seconds in which it counts as stopping, which carries it through the moment when both feet are down.
const STOPPING: f64 = 0.35;
/// A body that starts within this share of a leg of the origin was animated on the spot there.
const AT_THE_ORIGIN: f64 = 0.15;
/// One that starts within this share of a leg of it, with its hips turned by radians within this range,
/// faces ahead and strafes or aims.
const NEAR_THE_ORIGIN: f64 = 0.5;
const SIDE_ON: Range<f64> = 0.2..1.3;
/// The heading is read off the hips when their up axis is this upright, as a cosine, and not at all below
/// the first figure. In a roll or lying down it only follows their turning about the vertical.
const UPRIGHT: [f64; 2] = [0.4, 0.8];
/// Seconds in which the heading returns to that of upright hips, and the path to a body that has set off.
const RECOVERY: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct Root {
    hips: NodeId,
    thighs: [NodeId; 2],
    /// Undoes the hips' rotation in the T-pose.
    from_t_pose: DQuat,
    /// The hips' last turn from the T-pose, and the heading then, in radians that count whole turns.
    last: Option<(DQuat, f64)>,
    /// The source's ankles, where they last were, and how fast the faster has lately been.
    ankles: [(NodeId, DVec3); 2],
    last_ankles: [DVec3; 2],
    pace: f64,
    leg_length: f64,
    /// For each pose: the body's X, its heading, and its Z.
    path: Window<DVec3>,
    /// The same of the pelvis itself in the last pose.
    last_body: DVec3,
    /// How many poses are held back, and the number of the clip's first.
    delay: usize,
    first: usize,
    /// By how much the trend misses the path in the first pose that came in.
    missed_start: DVec3,
    /// The part of the heading that is the hips' pose, and stays with them.
    stance: f64,
    /// `None` takes the travel out.
    carrier: Option<Carrier>,
}

/// A root joint, and the nodes that are not bones but go where it goes.
#[derive(Clone, Debug)]
struct Carrier {
    root: NodeId,
    parent: Placement,
    /// At rest, starting with the root.
    carried: Vec<(NodeId, Placement)>,
}

impl Root {
    pub fn new(
        source: &SourceView<'_>,
        target: Rig<'_>,
        armature: &Armature,
        motion: RootMotion,
    ) -> Result<Self> {
        let body: &Humanoid = target.body;
        let carrier = (motion == RootMotion::Extract).then(|| {
            let missing = || {
                Error::new(ErrorKind::InvalidOption, "the character has no root joint to carry its travel")
            };
            let root =
                root_joint(target).ok_or_else(|| missing().with_remedy("Add one first, with `with_root`"))?;
            let rest = armature.rest();
            let carried =
                rest.nodes().filter(|&node| body.hierarchy().contains(root, node) && !armature.poses(node));
            let parent = body.hierarchy().parent(root).map_or(rest.base, |parent| rest.world[parent]);
            Ok(Carrier { root, parent, carried: carried.map(|node| (node, rest.world[node])).collect() })
        });
        Ok(Self {
            hips: body.hips(),
            thighs: Side::BOTH.map(|side| body.limb(LimbKind::Leg, side)[0]),
            from_t_pose: body.t_pose()[body.hips()].rotation.conjugate(),
            last: None,
            ankles: Side::BOTH.map(|side| source.rig.body.limb_end(LimbKind::Leg, side)),
            last_ankles: [DVec3::ZERO; 2],
            pace: 0.0,
            last_body: DVec3::ZERO,
            leg_length: body.limb_length(LimbKind::Leg),
            path: Window::default(),
            delay: 0,
            first: 0,
            missed_start: DVec3::ZERO,
            stance: 0.0,
            carrier: carrier.transpose()?,
        })
    }

    /// The straight line that best fits the path near a pose, at that pose. Unlike a mean, it does not lag
    /// at a clip's ends.
    fn trend(&self, pose: usize) -> DVec3 {
        let (mut total, mut time, mut square, mut sum, mut moment) =
            (0.0, 0.0, 0.0, DVec3::ZERO, DVec3::ZERO);
        self.path.around(pose, SMOOTHING, |seconds, weight, &place| {
            (total, time, square) =
                (total + weight, time + weight * seconds, square + weight * seconds * seconds);
            (sum, moment) = (sum + weight * place, moment + weight * seconds * place);
        });
        let spread = total * square - time * time;
        if spread > f64::EPSILON { (square * sum - time * moment) / spread } else { self.path[pose] }
    }

    /// The trend, bent to meet the path at its ends. Left alone, it overshoots a short lunge.
    fn smoothed(&mut self, now: usize) -> DVec3 {
        let (trend, last) = (self.trend(now), self.path.count() - 1);
        if now == 0 {
            self.missed_start = self.path[0] - trend;
        }
        let span = self.delay.min(last);
        let share = |poses: usize| span.saturating_sub(poses) as f64 / span.max(1) as f64;
        let missed_end = if last - now < span { self.path[last] - self.trend(last) } else { DVec3::ZERO };
        trend + share(now) * self.missed_start + share(last - now) * missed_end
    }
}

/// The heading of hips that have made `turn` from the T-pose, `step` seconds after `before`, which is then updated.
pub fn heading(before: &mut Option<(DQuat, f64)>, turn: DQuat, step: f64) -> f64 {
    let about_y = |turn: DQuat| 2.0 * (turn.y * turn.w.signum()).atan2(turn.w.abs());
    let left = turn * DVec3::X;
    let heading = before.map_or((-left.z).atan2(left.x), |(last_turn, last)| {
        let followed = last + about_y(turn * last_turn.conjugate());
        let off = about_y(turn) - followed;
        let pull = ramp((turn * DVec3::Y).y, UPRIGHT[0], UPRIGHT[1]) * (1.0 - (-step / RECOVERY).exp());
        followed + pull * (off - whole_turns(off))
    });
    *before = Some((turn, heading));
    heading
}

impl Stage for Root {
    fn looks_ahead(&self) -> f64 {
        SMOOTHING
    }

    fn start(&mut self, delay: usize) {
        (self.path, self.delay) = (Window::new(delay), delay);
    }

    fn lead_in(&mut self, poses: usize) {
        self.first = poses;
    }

    fn observe(&mut self, time: f64, source: &[Placement], pose: &mut [Placement], _: &Armature) {
        let last = self.path.count().checked_sub(1);
        let step = last.map_or(0.0, |last| time - self.path.time(last));
        let heading = heading(&mut self.last, pose[self.hips].rotation * self.from_t_pose, step);
        let pelvis = pose[self.thighs[0]].position.midpoint(pose[self.thighs[1]].position).with_y(0.0);
        let ankles = self.ankles.map(|(node, point)| source[node].point(point));
        let before = std::mem::replace(&mut self.last_ankles, ankles);
        let Some(last) = last else {
            let start = if pelvis.length() < AT_THE_ORIGIN * self.leg_length { DVec3::ZERO } else { pelvis };
            self.last_body = pelvis.with_y(heading);
            return self.path.push(time, start.with_y(heading));
        };

        // The path stands still while the feet do, however the hips sway over them.
        let speed =
            ankles[0].distance(before[0]).max(ankles[1].distance(before[1])) / (step * self.leg_length);
        self.pace = speed.min(2.0 * UNDER_WAY[1]).max(self.pace * STOPPING / (STOPPING + step));
        let (under_way, body) = (ramp(self.pace, UNDER_WAY[0], UNDER_WAY[1]), pelvis.with_y(heading));
        let moved = body - std::mem::replace(&mut self.last_body, body);
        let followed = self.path[last] + under_way * moved;
        self.path.push(time, followed.lerp(body, under_way * step / (step + RECOVERY)));
    }

    fn correct(&mut self, pose: &mut [Placement], armature: &Armature, locals: &mut [Transform]) {
        let now = self.path.next_to_correct();
        let place = self.smoothed(now);
        let position = place.with_y(0.0);
        if now == self.first && position.length() < NEAR_THE_ORIGIN * self.leg_length {
            let turns = whole_turns(place.y);
            let is_side_on = SIDE_ON.contains(&(self.path[now].y - turns).abs());
            self.stance = f64::from(is_side_on) * (place.y - turns);
        }
        let Some(carrier) = &self.carrier else { return armature.shift(pose, self.hips, -position) };
        let ground =
            Placement { position, ..Placement::from_rotation(DQuat::from_rotation_y(place.y - self.stance)) };
        carrier.carried.iter().for_each(|&(node, rest)| pose[node] = ground * rest);
        let local = carrier.parent.relative(&pose[carrier.root]);
        locals[carrier.root].translation = local.position;
        locals[carrier.root].set_placement_rotation(local.rotation);
    }

    fn outputs(&self) -> Vec<Target> {
        self.carrier
            .iter()
            .flat_map(|carrier| [Target::Rotation(carrier.root), Target::Translation(carrier.root)])
            .collect()
    }
}
