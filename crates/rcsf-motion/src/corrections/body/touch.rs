//! Finds what the source's hands touch, and where the target's would have to be to touch the same.

use glam::Vec3A;

use super::figure::{Figure, HAND, SOLIDS, Stance};
use super::ramp;

// Lengths are in arms.
/// A hand does not touch from the first gap on, and surely does up to the second.
const TOUCHING: [f32; 2] = [0.14, 0.06];
/// A hand that moves over the body at the first speed, in arms a second, only passes it. At the second it rests.
const RESTING: [f32; 2] = [2.0, 0.8];
/// An arm just hangs or swings beside the thigh if its wrist is this far from its shoulder, and this far
/// below it. At the second figure of either it does not.
const STRAIGHT: [f32; 2] = [0.95, 0.88];
const HANGING: [f32; 2] = [0.75, 0.6];
/// The usual shapes of a body with no mesh may be off by this much.
const DOUBT: f32 = 0.06;
/// A spot is matched this far above the surface, where even an edge has one way out.
const HOVER: f32 = 0.04;
/// A hand is not sent to a place that is this far out of its reach, and surely is up to the second figure.
const OUT_OF_REACH: [f32; 2] = [0.45, 0.15];
/// A hand that would have to come this far in, or go this far along the surface, was only near a huge head or belly.
/// Up to the second figure it touched.
const ONLY_NEAR: [f32; 2] = [0.4, 0.25];

/// A move that one of the target's hands is asked to make.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touch {
    /// From 0 to 1, how surely the source's hand touches something.
    pub weight: f32,
    /// The same, for the other hand alone.
    pub clasp: f32,
    pub shift: Vec3A,
}

/// The source, then the target.
#[derive(Clone, Debug)]
pub struct Pair(pub [Figure; 2]);

impl Pair {
    /// By how much the source's shapes may be off, where the target's are better known.
    fn doubt(&self) -> f32 {
        if self.0[1].is_fitted && !self.0[0].is_fitted { DOUBT } else { 0.0 }
    }

    /// The gap that the target should have where the source has this one.
    pub fn matching_gap(&self, width: f32) -> f32 {
        width - width.clamp(-self.doubt(), self.doubt())
    }

    /// `earlier` is the source's stance, some seconds before.
    pub fn touches(&self, stances: &[Stance; 2], earlier: (f32, &Stance)) -> [Touch; 2] {
        let (clasp, apart) = self.clasp(stances);
        [0, 1].map(|side| {
            let on_body = (0..SOLIDS).filter_map(|solid| self.on_solid(stances, earlier, side, solid));
            let on_hand = (clasp, apart * (0.5 - side as f32));
            let (mut weight, mut all, mut sum) = (0.0_f32, 0.0, Vec3A::ZERO);
            for (own, shift) in on_body.chain([on_hand]) {
                (weight, all, sum) = (weight.max(own), all + own, sum + own * shift);
            }
            Touch { weight, clasp, shift: sum / f32::max(all, f32::MIN_POSITIVE) }
        })
    }

    /// How surely the hands touch each other, and how the target's left must move against its right.
    fn clasp(&self, stances: &[Stance; 2]) -> (f32, Vec3A) {
        let ([source, target], [theirs, ours]) = (&self.0, stances.each_ref().map(|stance| &stance.arms));
        let between = theirs[0].hand - theirs[1].hand;
        let (direction, distance) = between.normalize_and_length();
        let extents: f32 = (0..2).map(|side| source.arms[side].extent(&theirs[side], HAND, direction)).sum();
        let weight = ramp(distance - extents, TOUCHING);
        if weight == 0.0 {
            return Default::default();
        }
        // The part of the way that lies within the hands grows with them.
        let (within, gap) = (direction * distance.min(extents), (distance - extents).max(0.0));
        let resized = |side: usize| {
            let growth = target.arms[side].hand.half / source.arms[side].hand.half;
            ours[side].hand_axes * (theirs[side].hand_axes.transpose() * within * growth)
        };
        let wanted = resized(0).midpoint(resized(1)) + direction * self.matching_gap(gap);
        (weight, wanted - (ours[0].hand - ours[1].hand))
    }

    /// How surely a hand rests on a solid, and the move that puts the target's on the same spot of its own.
    fn on_solid(
        &self,
        [theirs, ours]: &[Stance; 2],
        (seconds, earlier): (f32, &Stance),
        side: usize,
        solid: usize,
    ) -> Option<(f32, Vec3A)> {
        let ([source, target], arm) = (&self.0, &ours.arms[side]);
        let span = theirs.arms[side].shoulder - theirs.arms[side].wrist;
        let held_up = ramp(span.length(), STRAIGHT).max(ramp(span.y, HANGING));
        if held_up == 0.0 {
            return None;
        }
        let gap = source.gap(theirs, theirs.probe(side, HAND), solid, TOUCHING[0])?;
        let before = source.gap(earlier, earlier.probe(side, HAND), solid, f32::INFINITY)?;
        let rests = ramp(gap.resting.distance(before.resting) / seconds, RESTING);

        let above = gap.resting + gap.clearance.normal * (HOVER - gap.clearance.distance);
        let spot = source.solids[solid].counterpart(above, &target.solids[solid]);
        let (here, there) = (source.solids[solid].clearance(above), target.solids[solid].clearance(spot));
        let posed = target.to_t_pose(ours, solid, spot).inverse();
        let normal = posed.transform_vector3a(there.normal);
        let height = self.matching_gap(gap.width) + target.arms[side].extent(arm, HAND, normal);
        let hovers = HOVER + there.distance - here.distance;
        let shift = posed.transform_point3a(spot) + normal * (height - hovers) - arm.hand;
        // A hand that is about over the right spot is not slid along the body for the sake of a guess.
        let shift = shift - shift.reject_from_normalized(normal).clamp_length_max(2.0 * self.doubt());
        let reaches = ramp((arm.wrist + shift).distance(arm.shoulder) - 1.0, OUT_OF_REACH);
        let is_meant = ramp(shift.reject_from_normalized(normal).length().max(-shift.dot(normal)), ONLY_NEAR);
        Some((ramp(gap.width, TOUCHING) * rests * held_up * reaches * is_meant, shift))
    }
}
