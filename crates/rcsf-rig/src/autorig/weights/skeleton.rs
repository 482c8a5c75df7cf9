//! The bones in a space of their own, and how near each is to a place on the skin.

use std::f32::consts::TAU;

use glam::{DVec3, Quat, Vec3, vec2};
use rcsf_humanoid::geometry::median;
use rcsf_scene::{Error, ErrorKind, Result};
use rcsf_skeleton::{Finger, Part, Side};

use super::tree::Tree;
use crate::autorig::Bone;
use crate::autorig::soup::bounds;

/// Anything farther from the skeleton, in its sizes, is taken to be this far, so that no product overflows.
const FARTHEST: f64 = 1e3;
/// No bone's flesh is thicker than this share of the skeleton's size.
const MOST_GIRTH: f32 = 0.5;
/// The share of a bone's girth that does not count as distance. Without it a thin arm takes the ribs beside it.
const GIRTH_DISCOUNT: f32 = 0.7;
/// How far the face hangs below the head's joint for each step forwards.
const JAW_SLOPE: f32 = 0.6;
/// How far forwards it goes on falling. Of the skeleton's size.
const JAW_LENGTH: f32 = 0.07;
/// How many times its distance counts for skin that stands out from the neck: that is a chin or a collar.
const PAST_THE_NECK: f32 = 3.5;
/// The same for what hangs below the hips, so that wide shorts and skirts go with the legs.
const BELOW_THE_CROTCH: f32 = 2.5;
/// A finger takes nothing farther off than this many of its hand's girths.
const FINGER_REACH: f32 = 3.0;

/// How a part takes flesh: the share of its girth that it is sure of, how many girths past its joint its flesh starts,
/// and how far a blend with its neighbours spreads, in distances from skin to bone.
fn habit(part: Part) -> [f32; 3] {
    match part {
        Part::Spine | Part::Chest => [1.0, 0.0, 0.38],
        Part::Neck => [1.0, 0.0, 0.5],
        Part::Head => [1.2, 0.0, 0.25],
        Part::Shoulder(_) => [0.85, 0.0, 0.5],
        Part::UpperArm(_) => [1.0, 0.0, 0.6],
        Part::UpperLeg(_) => [0.8, 0.15, 0.5],

        Part::Hand(_) => [1.0, 0.1, 0.35],
        Part::Foot(_) => [1.0, -0.2, 0.4],
        _ => [1.0, 0.0, 0.5],
    }
}

/// A chain of bones whose flesh is in one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limb {
    Trunk,
    Head,
    Arm(Side),
    Leg(Side),
    Finger(Side, Finger),
}

impl Limb {
    fn of(part: Part) -> Self {
        match part {
            Part::Hips | Part::Spine | Part::Chest | Part::Neck | Part::Shoulder(_) => Self::Trunk,
            Part::UpperArm(side) | Part::LowerArm(side) | Part::Hand(side) => Self::Arm(side),
            Part::UpperLeg(side) | Part::LowerLeg(side) | Part::Foot(side) | Part::Toes(side) => {
                Self::Leg(side)
            }
            Part::Digit(side, digit, _) => Self::Finger(side, digit.finger),
            _ => Self::Head,
        }
    }

    /// A finger's arm, and any other limb itself.
    pub fn whole(self) -> Self {
        if let Self::Finger(side, _) = self { Self::Arm(side) } else { self }
    }
}

/// One bone, as a line with flesh around it.
#[derive(Clone, Copy, Debug)]
pub struct Rod {
    pub part: Part,
    pub limb: Limb,
    pub parent: Option<usize>,
    pub start: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    pub length: f32,
    /// The usual distance from it to the skin. Zero until it is measured, and if it has no skin around it.
    pub girth: f32,
    /// It takes nothing that is farther off.
    pub reach: f32,
    /// For the head and the neck, the way that the head faces, and otherwise zero.
    face: Vec3,
}

impl Rod {
    /// Its nearest point.
    pub fn foot(&self, point: Vec3) -> Vec3 {
        self.start + self.direction * (point - self.start).dot(self.direction).clamp(0.0, self.length)
    }

    /// How far a place is from being its flesh, were nothing in the way.
    pub fn remoteness(&self, point: Vec3) -> f32 {
        let ([sure, lead, _], offset) = (habit(self.part), point - self.start);
        let along = offset.dot(self.direction);
        let out = (offset - self.direction * along).length();
        let within = out.min(sure * self.girth);
        // How far it lies before the flesh, after it and outside it.
        let (mut before, mut after, mut outside) =
            ((lead * self.girth).min(self.length / 2.0) - along, along - self.length, out - within);
        let jaw = JAW_SLOPE * offset.dot(self.face).clamp(0.0, JAW_LENGTH);
        match self.part {
            Part::Head => before -= jaw,
            Part::Neck => (after, outside) = (after + jaw, outside * PAST_THE_NECK),
            Part::Hips => before *= BELOW_THE_CROTCH,
            _ => {}
        }
        vec2((1.0 - GIRTH_DISCOUNT) * within + outside, before.max(after).max(0.0)).length()
    }

    /// How far a blend spreads over its flesh, in distances from skin to bone.
    pub fn softness(&self) -> f32 {
        habit(self.part)[2]
    }

    /// The median distance to the skin, over lines that leave it at right angles.
    fn measure(&self, tree: &Tree) -> f32 {
        const STATIONS: [f32; 3] = [0.23, 0.51, 0.77];
        const SPOKES: usize = 11;
        // Askew, so that no spoke runs along the edges of a regular mesh.
        let first = self.direction.cross(Vec3::new(0.31, 0.17, 0.93)).normalize_or(Vec3::X);
        let spoke =
            |turn: usize| Quat::from_axis_angle(self.direction, TAU * turn as f32 / SPOKES as f32) * first;
        let skin = |(station, turn): (f32, usize)| {
            let (from, mut depth) = (self.start + self.direction * station * self.length, 0);
            let mut crossings = tree.crossings(from, spoke(turn), MOST_GIRTH).into_iter();
            let exit = crossings.find(|crossing| {
                depth += if crossing.is_exit { -1 } else { 1 };
                depth < 0
            });
            exit.map(|exit| f64::from(exit.distance))
        };
        let lines = STATIONS.into_iter().flat_map(|station| (0..SPOKES).map(move |turn| (station, turn)));
        median(lines.filter_map(skin)).unwrap_or_default() as f32
    }
}

/// Bones in a space in which the longest side of the box around them is 1, about the body's height.
pub struct Skeleton {
    pub rods: Vec<Rod>,
    origin: DVec3,
    /// That side, in the bones' own unit.
    pub size: f64,
}

impl Skeleton {
    pub fn of(bones: &[Bone]) -> Result<Self> {
        let ends = || bones.iter().flat_map(|bone| [bone.start, bone.end]);
        let [least, greatest] = bounds(ends().map(|end| end.as_vec3()));
        let size = (greatest - least).max_element();
        let is_ordered =
            bones.iter().enumerate().all(|(at, bone)| bone.parent.is_none_or(|parent| parent < at));
        if !(size.is_normal() && ends().all(DVec3::is_finite) && is_ordered)
            || bones.len() > usize::from(u16::MAX)
        {
            return Err(Error::new(
                ErrorKind::NoHumanoid,
                "its joints make no skeleton that could carry a skin",
            ));
        }
        let mut skeleton = Self { rods: Vec::new(), origin: bones[0].start, size: f64::from(size) };
        for bone in bones {
            let (part, start) = (bone.joint.part(), skeleton.local(bone.start));
            let line = skeleton.local(bone.end) - start;
            let (limb, direction, length) = (Limb::of(part), line.normalize_or(Vec3::Y), line.length());
            let (parent, reach, face) = (bone.parent, f32::INFINITY, Vec3::ZERO);
            skeleton.rods.push(Rod { part, limb, parent, start, direction, length, girth: 0.0, reach, face });
        }
        skeleton.reach_down_the_pelvis();
        if let Some([head, left, right]) = skeleton.find(Part::Head, Part::UpperArm) {
            let across = skeleton.rods[left].start - skeleton.rods[right].start;
            let face = across.cross(skeleton.rods[head].direction).normalize_or_zero();
            let above = skeleton.rods.iter_mut().filter(|rod| matches!(rod.part, Part::Neck | Part::Head));
            above.for_each(|rod| rod.face = face);
        }
        Ok(skeleton)
    }

    /// The first bone of a part.
    pub fn bone(&self, part: Part) -> Option<usize> {
        self.rods.iter().position(|rod| rod.part == part)
    }

    /// A bone of the midline, and a left and a right one.
    fn find(&self, middle: Part, paired: fn(Side) -> Part) -> Option<[usize; 3]> {
        Some([self.bone(middle)?, self.bone(paired(Side::Left))?, self.bone(paired(Side::Right))?])
    }

    /// Hips are put anywhere above the thighs, but the flesh between those is theirs.
    fn reach_down_the_pelvis(&mut self) {
        /// How far the crotch lies below the thigh joints, in their distances apart.
        const CROTCH: f32 = 0.3;
        let Some([hips, left, right]) = self.find(Part::Hips, Part::UpperLeg) else { return };
        let ([left, right], rod) = ([left, right].map(|thigh| self.rods[thigh].start), self.rods[hips]);
        let (end, middle) = (rod.start + rod.direction * rod.length, left.midpoint(right));
        let up = self.bone(Part::Head).map_or(end, |head| self.rods[head].start) - middle;
        let start = middle - up.normalize_or_zero() * CROTCH * left.distance(right);
        let (direction, length) = ((end - start).normalize_or(Vec3::Y), start.distance(end));
        self.rods[hips] = Rod { start, direction, length, ..rod };
    }

    /// Finds how thick the flesh of each bone is.
    pub fn measure(&mut self, tree: &Tree) {
        for at in 0..self.rods.len() {
            let rod = self.rods[at];
            self.rods[at].girth = rod.measure(tree);
            if let (Limb::Finger(..), Some(parent)) = (rod.limb, rod.parent.map(|parent| self.rods[parent])) {
                self.rods[at].reach = parent.reach.min(FINGER_REACH * parent.girth.max(parent.length / 3.0));
            }
        }
    }

    /// A point of the bones' own space in this one.
    pub fn local(&self, point: DVec3) -> Vec3 {
        ((point - self.origin) / self.size).clamp(DVec3::splat(-FARTHEST), DVec3::splat(FARTHEST)).as_vec3()
    }

    /// The way back from [`Skeleton::local`].
    pub fn outer(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3() * self.size
    }

    /// The nearest point of any bone.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let feet =
            self.rods.iter().map(|rod| rod.foot(point)).map(|foot| (foot.distance_squared(point), foot));
        feet.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(point, |nearest| nearest.1)
    }

    /// Whether the flesh of two bones may lie side by side: a thigh's by the belly's, but not a forearm's.
    pub fn may_border(&self, a: usize, b: usize) -> bool {
        let is_central = |bone: usize| {
            let rod = &self.rods[bone];
            rod.limb == Limb::Trunk || matches!(rod.part, Part::Head | Part::UpperArm(_) | Part::UpperLeg(_))
        };
        match [a, b].map(|bone| self.rods[bone].limb.whole()) {
            // As in a skirt.
            [Limb::Leg(_), Limb::Leg(_)] => true,
            [Limb::Trunk, _] | [_, Limb::Trunk] => is_central(a) && is_central(b),
            [first, second] => first == second,
        }
    }

    /// Whether two bones are one, meet at a joint or are both of the trunk.
    pub fn are_near(&self, a: usize, b: usize) -> bool {
        let (first, second) = (&self.rods[a], &self.rods[b]);
        let is_trunk = first.limb == Limb::Trunk && second.limb == Limb::Trunk;
        a == b || first.parent == Some(b) || second.parent == Some(a) || is_trunk
    }
}
