//! What each connected piece of a mesh is, which says whether it bends.

use glam::Vec3;
use rcsf_skeleton::Part;

use super::blend::Blend;
use super::claims::Claim;
use super::proxy::Proxy;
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
/// A closed piece of which one bone claims this share is a part of a jointed figure.
const SEGMENT_SHARE: f32 = 0.7;
/// The head's share in what is wholly the head's: teeth, a beard, a helmet.
const HEAD_SHARE: f32 = 0.7;
/// Its share in long hair, which must also reach this far up the head.
const HAIR_SHARE: f32 = 0.2;
const HAIR_ROOT: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Skin or cloth.
    Supple,
    /// A part of a jointed figure, with its bone.
    Segment(u16),
    /// Hair and whatever else is the head's, with that bone.
    OnHead(u16),
    /// Rigid, and carried by what it lies on.
    Loose,
}

/// The kind of a piece, given its nodes.
pub fn kind(members: &[u32], proxy: &Proxy, claims: &[Claim], skeleton: &Skeleton) -> Kind {
    let nodes = || members.iter().map(|&node| (&proxy.nodes[node as usize], &claims[node as usize]));
    let area: f32 = nodes().map(|(node, _)| node.area).sum();
    if area == 0.0 {
        return Kind::Loose;
    }
    let bones = Blend::mean(nodes().map(|(node, claim)| (&claim.bones, node.area)));
    let bare: f32 = nodes().filter(|(_, claim)| claim.is_bare()).map(|(node, _)| node.area).sum();
    let is_body = bare >= LEAST_BARE * area;
    let is_closed = nodes().map(|(node, _)| node.rim).sum::<f32>() < CLOSED * area.sqrt();
    let outwards: Vec3 = nodes().map(|(node, claim)| claim.outwards * node.area).sum();
    let is_one_sided = outwards.length() > ONE_SIDED * area;
    let [least, greatest] = bounds(nodes().map(|(node, _)| node.position));
    let is_small = least.distance(greatest) < SMALL;

    if let Some(head) = skeleton.bone(Part::Head).filter(|_| !is_body) {
        let (rod, share) = (&skeleton.rods[head], bones.share(|bone| bone == head));
        let is_rooted =
            nodes().any(|(node, _)| (node.position - rod.start).dot(rod.direction) > HAIR_ROOT * rod.length);
        let has_sleeves =
            bones.share(|bone| !matches!(skeleton.rods[bone].limb, Limb::Head | Limb::Trunk)) > share;
        if share >= HEAD_SHARE || share >= HAIR_SHARE && is_rooted && !has_sleeves {
            return Kind::OnHead(head as u16);
        }
    }
    match bones.heaviest() {
        _ if !is_body && is_one_sided && (is_small || is_closed) => Kind::Loose,
        (bone, share) if is_closed && share >= SEGMENT_SHARE => Kind::Segment(bone),
        _ => Kind::Supple,
    }
}
