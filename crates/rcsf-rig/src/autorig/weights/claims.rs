//! Which bones a place on the skin belongs to: the nearest that reach it through the body.
//!
//! A line from a bone may leave any number of layers on its way out. One that leaves the body and comes in again
//! has crossed a gap, however narrow, as from an arm to the ribs or from one finger to the next.

use glam::Vec3;

use super::blend::Blend;
use super::proxy::{LEAST_DEPTH, Node};
use super::skeleton::{Rod, Skeleton};
use super::tree::{Spot, Tree};

/// What crossing a gap adds to a bone's distance. Of the skeleton's size.
const GAP_COST: f32 = 0.06;
/// Thick hair has any number of gaps, and they say no more than the first few.
const MOST_GAPS: f32 = 2.0;
/// Meeting skin from its outside with no gap on the way, as a bone that lies outside the body does. In gaps.
const FROM_OUTSIDE: f32 = 0.5;
/// The cosine past which a line meets the skin from outside beyond doubt.
const GRAZING: f32 = 0.25;
/// Bones share a place if they are as near to within this many of its distances from the nearest.
const TIE: f32 = 0.2;
/// Or to within this share of its longest edge, so that one ring of a coarse limb takes both bones of its joint.
const COARSE_TIE: f32 = 0.2;
/// A line stops this short of the skin, so as not to meet it. Of the skeleton's size.
const SHORT: f32 = 1e-4;
const ROUNDING: f32 = 1e-5;

/// What the bones make of one node.
#[derive(Clone, Default)]
pub struct Claim {
    pub bones: Blend,
    first: u16,
    /// Its distance from the first of them.
    pub depth: f32,
    /// The direction from that bone.
    pub outwards: Vec3,
    /// The gaps on the way, in part where one is in doubt.
    pub gaps: f32,
    /// The last surface on the way, with its distance from the node.
    pub beneath: Option<Spot>,
}

impl Claim {
    pub fn on(node: &Node, skeleton: &Skeleton, tree: &Tree) -> Self {
        let within_reach =
            |(rod, _): &(&Rod, u16)| rod.foot(node.position).distance(node.position) <= rod.reach;
        let rods = skeleton.rods.iter().zip(0..=u16::MAX).filter(within_reach);
        let mut waiting: Vec<(f32, u16)> =
            rods.map(|(rod, slot)| (rod.remoteness(node.position), slot)).collect();
        let (mut best, mut least, mut costs) = (Self::default(), f32::INFINITY, Vec::new());
        let mut first = 0;
        let tie = |best: &Self| (TIE * best.depth).max(COARSE_TIE * node.span);
        while let Some(next) = (0..waiting.len()).min_by(|&a, &b| waiting[a].0.total_cmp(&waiting[b].0)) {
            let (remoteness, slot) = waiting.swap_remove(next);
            if remoteness > least + tie(&best) {
                break;
            }
            let claim = Self::by(&skeleton.rods[usize::from(slot)], node, tree);
            let cost = remoteness + GAP_COST * claim.gaps;
            costs.push((slot, cost));
            // Of two that are as near, as on the midline, the earlier, whatever the rounding.
            let margin = if slot < first { -ROUNDING } else { ROUNDING };
            if cost + margin < least {
                (best, least, first) = (claim, cost, slot);
            }
        }
        best.first = first;
        costs.retain(|&(slot, _)| skeleton.may_border(best.bone(), usize::from(slot)));
        let share = |cost: f32| (1.0 - (cost - least) / tie(&best)).max(0.0).powi(2);

        best.bones = Blend(costs.into_iter().map(|(slot, cost)| (slot, share(cost))).collect()).normalised();
        best
    }

    /// The bone with the greatest share.
    pub fn bone(&self) -> usize {
        usize::from(self.first)
    }

    /// Whether it is skin with nothing but flesh beneath it.
    pub fn is_bare(&self) -> bool {
        self.beneath.is_none() && self.gaps < FROM_OUTSIDE / 2.0
    }

    fn by(rod: &Rod, node: &Node, tree: &Tree) -> Self {
        let foot = rod.foot(node.position);
        let (outwards, length) =
            ((node.position - foot).normalize_or(node.normal), foot.distance(node.position));
        let (mut layers, mut gaps, crossings) = (0, 0.0, tree.crossings(foot, outwards, length - SHORT));
        for crossing in &crossings {
            gaps += f32::from(!crossing.is_exit && layers < 0);
            layers += if crossing.is_exit { -1 } else { 1 };
        }
        let from_outside = (-outwards.dot(node.normal) / GRAZING + 0.5).clamp(0.0, 1.0);
        gaps += from_outside * if layers < 0 { 1.0 } else { FROM_OUTSIDE };
        let beneath = crossings.last().map(|spot| Spot { distance: length - spot.distance, ..*spot });
        let (depth, gaps) = (length.max(LEAST_DEPTH), gaps.min(MOST_GAPS));
        Self { bones: Blend::default(), first: 0, depth, outwards, gaps, beneath }
    }
}
