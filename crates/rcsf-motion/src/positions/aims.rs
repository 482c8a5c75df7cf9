//! What each joint of a body is aimed at, what shows its roll, and where its bone points in the T-pose.
//!
//! Limbs and fingers rest straight. The spine, neck, clavicles and feet have no such line, so each rests as it
//! usually lies while the body stands.

use glam::{DQuat, DVec3};
use rcsf_humanoid::geometry::{align, best_by, degrees_between, quantile};
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::NodeId;
use rcsf_skeleton::{Extremity, Finger, Joint, Part, Segment, Side};

use super::paths::{Paths, median_or_zero};
use super::roll::{Aim, Hint, SURE};

// Lengths are in legs.
/// Two joints nearer than this are too near for their line to steer the hips or the chest.
const LEAST_SPAN: f64 = 0.07;
/// An ankle this far above its standing height no longer has its sole on the floor.
const LIFTED: f64 = 0.08;
/// A foot is flat in this share of the frames in which its shin is upright: those in which it is lowest.
const FLAT_SHARE: f64 = 0.3;
/// Degrees that a standing shin or trunk leans, at most.
const UPRIGHT_WITHIN: f64 = 35.0;
/// The power of the uprightness of trunk and legs that weighs a frame, so that a lean of 30 degrees counts a third.
const UPRIGHT_POWER: i32 = 8;
/// The sine of the sideways lean past which a bone is not on the midline.
const OFF_THE_MIDLINE: f64 = 0.5;
/// The weight of the foot's heading in the roll of its leg: that of a knee bent by 15 degrees.
const FOOT_WEIGHT: f64 = 17.0;
/// The weight of a level floor in the roll of a foot that stands on it.
const FLOOR_WEIGHT: f64 = 200.0;

/// A body, and the paths of its joints with +Y up.
pub struct Anatomy<'a> {
    body: &'a Humanoid,
    paths: &'a Paths,
    /// The length of a leg.
    pub leg: f64,
    /// The joints above the hips up to the head.
    trunk: Vec<NodeId>,
    /// How many of those lie up to the one that carries the arms, which is counted.
    below_neck: usize,
    /// In each frame: from the thighs to the shoulders, leftwards across each of them, and how well it stands.
    along: Vec<DVec3>,
    across: [Vec<DVec3>; 2],
    standing: Vec<f64>,
}

impl<'a> Anatomy<'a> {
    pub fn new(body: &'a Humanoid, paths: &'a Paths) -> Self {
        let (tree, leg) = (body.hierarchy(), body.limb_length(LimbKind::Leg));
        let pair = |kind, joint: usize| Side::BOTH.map(|side| body.limb(kind, side)[joint]);
        let (thighs, arms) = (pair(LimbKind::Leg, 0), pair(LimbKind::Arm, 0));
        let chest = tree.common_ancestor(arms[0], arms[1]).unwrap_or(body.hips());
        let trunk = tree.path_below(body.hips(), body.node(Part::Head).unwrap_or(chest));
        // The clavicles' roots are fixed to the chest, while the arms shrug.
        let roots = arms.map(|arm| tree.path_below(chest, arm).first().copied().unwrap_or(arm));
        let shoulders = if paths.length(roots[0], roots[1]) > LEAST_SPAN * leg { roots } else { arms };

        let along = paths.directions(&thighs, &arms);
        let legs = paths.directions(&pair(LimbKind::Leg, 1), &thighs);
        let upright = |direction: &DVec3| direction.y.max(0.1).powi(UPRIGHT_POWER);
        Self {
            body,
            paths,
            leg,
            below_neck: trunk.iter().position(|&node| node == chest).map_or(0, |place| place + 1),
            trunk,
            standing: along.iter().zip(&legs).map(|(trunk, legs)| upright(trunk) * upright(legs)).collect(),
            along,
            across: [thighs, shoulders].map(|[left, right]| paths.directions(&[right], &[left])),
        }
    }

    /// A joint's world rotation in each frame, given its parent's. With nothing to aim at, it is the parent's.
    pub fn solve(&self, node: NodeId, parent: &[DQuat]) -> Vec<DQuat> {
        if node == self.body.hips() {
            return self.hips();
        }
        let aim = match (self.trunk.iter().position(|&joint| joint == node), self.body.role(node)) {
            _ if self.body.hierarchy().contains(node, self.body.hips()) => None,
            (Some(place), _) if place < self.below_neck => Some(self.spine(place, parent)),
            (Some(place), _) => self.neck(place, parent),
            (None, Some(joint)) if joint.is_base() => self.limb(node, joint, parent),
            (None, _) => self.as_usual(node, parent),
        };
        aim.map_or_else(|| parent.to_vec(), |aim| aim.solve(parent, self.paths.fps, self.paths.loops))
    }

    /// The direction to the first of some joints that is apart from `node`.
    fn towards(&self, node: NodeId, others: impl IntoIterator<Item = NodeId>) -> Option<Vec<DVec3>> {
        let other = others.into_iter().find(|&other| self.paths.bone(node, other, self.leg).is_some())?;
        Some(self.paths.directions(&[node], &[other]))
    }

    /// The direction to the farthest child. A jaw moves by itself, and a heel is no longer than the toes.
    fn bone(&self, node: NodeId) -> Option<Vec<DVec3>> {
        let children =
            self.body.hierarchy().children(node).filter(|&child| Some(child) != self.body.node(Part::Jaw));
        self.towards(node, best_by(children, |&child| self.paths.length(node, child)))
    }

    /// A direction's mean in the axes that `axes` gives for each frame, weighed towards standing.
    fn usual(&self, seen: &[DVec3], axes: impl Fn(usize) -> DQuat) -> DVec3 {
        let weighed = seen
            .iter()
            .enumerate()
            .map(|(frame, &seen)| axes(frame).conjugate() * seen * self.standing[frame]);
        weighed.sum::<DVec3>().normalize_or(DVec3::Y)
    }

    /// The same for a bone on the midline, given what is up and what is left in each frame.
    fn usual_on_midline(&self, seen: &[DVec3], up_and_left: impl Fn(usize) -> [DVec3; 2]) -> DVec3 {
        let usual = self.usual(seen, |frame| align([DVec3::Y, DVec3::X], up_and_left(frame)));
        // A careless marker may stick out sideways.
        if usual.x.abs() < OFF_THE_MIDLINE { usual.with_x(0.0).normalize() } else { usual }
    }

    /// The thighs and the foot of the spine are all fixed to the hips.
    fn hips(&self) -> Vec<DQuat> {
        let thighs = Side::BOTH.map(|side| self.body.limb(LimbKind::Leg, side)[0]);
        let half_width = self.paths.length(thighs[0], thighs[1]) / 2.0;
        let clear =
            |&&joint: &&NodeId| self.paths.length(joint, thighs[0]) > half_width.hypot(LEAST_SPAN * self.leg);
        let up = self
            .trunk
            .iter()
            .find(clear)
            .map_or_else(|| self.along.clone(), |&joint| self.paths.directions(&thighs, &[joint]));
        let rest = self.usual_on_midline(&up, |frame| [self.along[frame], self.across[0][frame]]);
        self.across[0].iter().zip(up).map(|(&left, up)| align([DVec3::X, rest], [left, up])).collect()
    }

    /// The twist between hips and shoulders is shared evenly.
    fn spine(&self, place: usize, parent: &[DQuat]) -> Aim {
        let share = (place + 1) as f64 / self.below_neck as f64;
        let left: Vec<DVec3> =
            self.across[0].iter().zip(&self.across[1]).map(|(low, &high)| low.lerp(high, share)).collect();
        let aim = match self.towards(self.trunk[place], self.trunk.get(place + 1).copied()) {
            Some(seen) => {
                Aim::new(self.usual_on_midline(&seen, |frame| [self.along[frame], left[frame]]), seen)
            }
            None => Aim::new(DVec3::Y, parent.iter().map(|&parent| parent * DVec3::Y).collect()),
        };
        aim.with([Hint::sure(DVec3::X, left)])
    }

    /// The neck and head. A runner's head stays level while the trunk leans, so their up is the world's.
    fn neck(&self, place: usize, parent: &[DQuat]) -> Option<Aim> {
        let node = self.trunk[place];
        let pair =
            |part: fn(Side) -> Part| self.body.node(part(Side::Left)).zip(self.body.node(part(Side::Right)));
        let face = pair(Part::Eye).or(pair(Part::Ear));
        let seen = match self.trunk.get(place + 1) {
            Some(&next) => self.towards(node, [next])?,
            None => face
                .map(|(left, right)| self.paths.directions(&[node], &[left, right]))
                .or_else(|| self.bone(node))?,
        };
        let share = 1.0 / (self.trunk.len() - place) as f64;
        let mut left: Vec<DVec3> = parent.iter().map(|&parent| parent * DVec3::X).collect();
        for (left, facing) in left
            .iter_mut()
            .zip(face.into_iter().flat_map(|(left, right)| self.paths.directions(&[right], &[left])))
        {
            *left = left.lerp(facing, share);
        }
        let up =
            |along: DVec3| if degrees_between(along, DVec3::Y) < UPRIGHT_WITHIN { DVec3::Y } else { along };
        let rest = self.usual_on_midline(&seen, |frame| [up(self.along[frame]), left[frame]]);
        Some(Aim::new(rest, seen).with(face.map(|_| Hint::sure(DVec3::X, left))))
    }

    /// A bone that rests where it usually lies in its parent, and as its twin on the other side does.
    fn as_usual(&self, node: NodeId, parent: &[DQuat]) -> Option<Aim> {
        let (seen, tree) = (self.bone(node)?, self.body.hierarchy());
        let twin = self.body.role(node).and_then(|joint| self.body.node(joint.mirrored()));
        let twin =
            twin.filter(|&twin| tree.parent(twin) == tree.parent(node)).and_then(|twin| self.bone(twin));
        let usual = |seen: &[DVec3]| self.usual(seen, |frame| parent[frame]);
        let mirrored = twin.map_or(DVec3::ZERO, |twin| usual(&twin) * DVec3::new(-1.0, 1.0, 1.0));
        Some(Aim::new((usual(&seen) + mirrored).normalize_or(DVec3::Y), seen))
    }

    fn limb(&self, node: NodeId, joint: Joint, parent: &[DQuat]) -> Option<Aim> {
        let straight = joint.rest_rotation() * DVec3::Y;
        let to = |from: Part, to: Part| {
            let from = self.body.node(from)?;
            self.towards(from, self.body.node(to)).or_else(|| self.bone(from))
        };
        let forearm = |side| to(Part::LowerArm(side), Part::Hand(side));
        let shin = |side| to(Part::LowerLeg(side), Part::Foot(side));
        let foot = |side| to(Part::Foot(side), Part::Toes(side));
        Some(match joint.part() {
            Part::UpperArm(side) => {
                let seen = to(joint.part(), Part::LowerArm(side))?;
                let elbow =
                    forearm(side).map(|next| Hint::bend(straight.cross(DVec3::Z), &seen, &next, SURE));
                Aim::new(straight, seen).through(straight + DVec3::new(0.0, -1.0, 1.0)).with(elbow)
            }
            Part::LowerArm(side) => Aim::new(straight, forearm(side)?).through(straight + DVec3::Z),
            Part::Hand(side) => {
                self.palm(node, side, straight).or_else(|| Some(Aim::new(straight, self.bone(node)?)))?
            }
            Part::UpperLeg(side) => {
                let (seen, shin) = (to(joint.part(), Part::LowerLeg(side))?, shin(side));
                let knee = shin.as_ref().map(|shin| Hint::bend(DVec3::X, &seen, shin, SURE));
                let ankle =
                    foot(side).zip(shin).map(|(foot, shin)| Hint::bend(DVec3::X, &foot, &shin, FOOT_WEIGHT));
                Aim::new(straight, seen).through(straight + DVec3::Z / 2.0).with(knee).with(ankle)
            }
            Part::LowerLeg(side) => Aim::new(straight, shin(side)?).through(straight - DVec3::Z),
            Part::Foot(side) => self.sole(side, foot(side)?, parent),
            Part::Toes(side) => self.sole(side, self.bone(node)?, parent),
            Part::Digit(_, digit, segment)
                if digit.extremity == Extremity::Hand && digit.finger.knuckles().contains(&segment) =>
            {
                Aim::new(straight, self.bone(node)?)
            }
            _ => self.as_usual(node, parent)?,
        })
    }

    /// Two knuckles or more show which way the palm faces.
    fn palm(&self, hand: NodeId, side: Side, straight: DVec3) -> Option<Aim> {
        let knuckle = |&finger: &Finger| self.body.node(Part::finger(side, finger, Segment::Proximal));
        let knuckles: Vec<NodeId> = Finger::ALL[1..].iter().filter_map(knuckle).collect();
        let thumbwards = self.towards(*knuckles.last()?, knuckles.first().copied())?;
        Some(
            Aim::new(straight, self.paths.directions(&[hand], &knuckles))
                .with([Hint::sure(DVec3::Z, thumbwards)]),
        )
    }

    /// A bone of the foot. It rests at the slope that it has when stood on, and is then level from side to side.
    fn sole(&self, side: Side, seen: Vec<DVec3>, parent: &[DQuat]) -> Aim {
        let (knee, ankle) =
            (self.body.limb(LimbKind::Leg, side)[1], self.body.limb_end(LimbKind::Leg, side).0);
        let shin = self.paths.directions(&[ankle], &[knee]);
        let upright =
            || (0..seen.len()).filter(|&frame| degrees_between(shin[frame], DVec3::Y) < UPRIGHT_WITHIN);
        let height = |frame: usize| self.paths.at(ankle, frame).y;
        let Some(low) = quantile(upright().map(height).collect(), FLAT_SHARE) else {
            let usual = self.usual(&seen, |frame| parent[frame]);
            return Aim::new(usual.with_x(0.0).normalize_or(DVec3::Z), seen);
        };
        let rise = median_or_zero(upright().filter(|&frame| height(frame) <= low).map(|frame| seen[frame].y));
        let level = |frame: usize| {
            let planted = (1.0 - (height(frame) - low) / (LIFTED * self.leg)).clamp(0.0, 1.0);
            let left = DVec3::Y.cross(seen[frame]);
            // A foot that points at the floor, or lies on its side, shows nothing of it.
            let agrees = left.dot(parent[frame] * DVec3::X).max(0.0) * shin[frame].y.max(0.0);
            (left, FLOOR_WEIGHT * planted * agrees.powi(UPRIGHT_POWER))
        };
        let floor = Hint { rest: DVec3::X, seen: (0..seen.len()).map(level).collect() };
        Aim::new(DVec3::new(0.0, rise, (1.0 - rise * rise).max(0.0).sqrt()).normalize_or(DVec3::Z), seen)
            .with([floor])
    }
}
