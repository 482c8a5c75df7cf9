//! What each connected piece of a mesh is, which says whether it bends.

use glam::Vec3;
use rcsf_skeleton::Part;

use super::blend::Blend;
use super::claims::Claim;
use super::proxy::{Node, Proxy};
use super::skeleton::{Limb, Skeleton};
use crate::autorig::soup::bounds;

/// A piece is the body's own if this share of it has nothing but flesh beneath.
const LEAST_BARE: f32 = 0.25;
/// The diagonal of the largest eyeball, button or buckle. Of the skeleton's size.
const SMALL: f32 = 0.09;
/// A piece is closed if its open edges are shorter than this many roots of its area. A tube's are 3 or more.
const CLOSED: f32 = 1.0;
/// A piece lies to one side of its bones, and not around them, if its mean direction from them is this long.
const ONE_SIDED: f32 = 0.55;
/// What is this many of a hand's girths from it is held, and no glove.
const HELD: f32 = 2.0;
/// A closed piece of which one bone claims this share is a part of a jointed figure.
const SEGMENT_SHARE: f32 = 0.7;
/// The mean cosine between a ball's normals and the lines from its middle. A cuff's is 0.9 and a cube's 0.8.
const ROUND: f32 = 0.93;
/// Its least width over its greatest. The corners of any box have normals as a ball has.
const STOUT: f32 = 0.7;
/// The ball of a joint has its middle within this many of its widths from that joint.
const OFF_CENTRE: f32 = 0.8;
/// The head's share in what is wholly the head's: teeth, a beard, a helmet.
const HEAD_SHARE: f32 = 0.7;
/// Its share in long hair.
const HAIR_SHARE: f32 = 0.2;
/// How far up the head such hair starts, at least, which a collar does not.
const HAIR_ROOT: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Skin or cloth.
    Supple,
    /// A part of a jointed figure, or what a hand holds, with its bone.
    Segment(u16),
    /// Hair and whatever else is the head's, with that bone.
    OnHead(u16),
    /// Small, and carried by what it lies on: an eyeball, a button.
    Loose,
    /// Large and rigid, so that one bone must carry it: a scabbard, a pack.
    Prop,
}

/// The nodes of one piece, and what is true of them together.
struct Piece<'a> {
    nodes: Vec<(&'a Node, &'a Claim)>,
    skeleton: &'a Skeleton,
    area: f32,
    bones: Blend,
    middle: Vec3,
    size: Vec3,
}

/// The kind of a piece, given its nodes.
pub fn kind(members: &[u32], proxy: &Proxy, claims: &[Claim], skeleton: &Skeleton) -> Kind {
    let nodes: Vec<_> =
        members.iter().map(|&node| (&proxy.nodes[node as usize], &claims[node as usize])).collect();
    let area: f32 = nodes.iter().map(|(node, _)| node.area).sum();
    let bones = Blend::mean(nodes.iter().map(|(node, claim)| (&claim.bones, node.area)));
    let [least, greatest] = bounds(nodes.iter().map(|(node, _)| node.position));
    let piece =
        Piece { nodes, skeleton, area, bones, middle: least.midpoint(greatest), size: greatest - least };
    if area > 0.0 { piece.kind() } else { Kind::Loose }
}

impl Piece<'_> {
    fn kind(&self) -> Kind {
        let is_worn = self.mean(|_, claim| f32::from(claim.is_bare())) < LEAST_BARE;
        let rigid = || self.ball().or_else(|| self.held().filter(|_| is_worn));
        if let Some(kind) =
            self.on_head().filter(|_| is_worn).map(Kind::OnHead).or_else(|| rigid().map(Kind::Segment))
        {
            return kind;
        }
        let is_closed = self.nodes.iter().map(|(node, _)| node.rim).sum::<f32>() < CLOSED * self.area.sqrt();
        let outwards: Vec3 = self.nodes.iter().map(|(node, claim)| claim.outwards * node.area).sum();
        let is_aside = is_worn && outwards.length() > ONE_SIDED * self.area;
        match self.bones.heaviest() {
            _ if is_aside && self.size.length() < SMALL => Kind::Loose,
            _ if is_aside && is_closed => Kind::Prop,
            (bone, share) if is_closed && share >= SEGMENT_SHARE => Kind::Segment(bone),
            _ => Kind::Supple,
        }
    }

    /// By area.
    fn mean(&self, measure: impl Fn(&Node, &Claim) -> f32) -> f32 {
        self.nodes.iter().map(|(node, claim)| node.area * measure(node, claim)).sum::<f32>() / self.area
    }

    /// The head, if the piece is on it or hangs from it.
    fn on_head(&self) -> Option<u16> {
        let (rods, head) = (&self.skeleton.rods, self.skeleton.bone(Part::Head)?);
        let (rod, share) = (&rods[head], self.bones.share(|bone| bone == head));
        let is_high = |(node, _): &(&Node, &Claim)| {
            (node.position - rod.start).dot(rod.direction) > HAIR_ROOT * rod.length
        };
        // A hooded coat reaches as high as hair does.
        let has_sleeves =
            self.bones.share(|bone| !matches!(rods[bone].limb, Limb::Head | Limb::Trunk)) > share;
        let is_hair = share >= HAIR_SHARE && !has_sleeves && self.nodes.iter().any(is_high);
        (share >= HEAD_SHARE || is_hair).then_some(head as u16)
    }

    /// The bone whose joint it is the ball of. Shared between two bones, it would shrink as they bend.
    fn ball(&self) -> Option<u16> {
        let roundness =
            self.mean(|node, _| node.normal.dot((node.position - self.middle).normalize_or_zero()).abs());
        let joints = self.skeleton.rods.iter().map(|rod| rod.start.distance(self.middle));
        let (bone, distance) = joints.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let share = self.bones.share(|other| other == bone || Some(other) == self.skeleton.rods[bone].parent);
        let is_round = roundness > ROUND && self.size.min_element() > STOUT * self.size.max_element();
        (is_round && distance < OFF_CENTRE * self.size.max_element() && share >= SEGMENT_SHARE)
            .then_some(bone as u16)
    }

    /// The hand that holds it.
    fn held(&self) -> Option<u16> {
        let (bone, _) = self.bones.heaviest();
        let rod = &self.skeleton.rods[usize::from(bone)];
        let is_far = || self.size.length() >= SMALL && self.mean(|_, claim| claim.depth) > HELD * rod.girth;
        (matches!(rod.part, Part::Hand(_)) && is_far()).then_some(bone)
    }
}
