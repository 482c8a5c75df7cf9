//! Gives each place the weights of the nearest place on the reference, as firmly as the two agree.

use rcsf_scene::{Budget, Influences, Result};

use super::Reference;
use crate::autorig::pacing::paced;
use crate::autorig::weights::blend::Blend;
use crate::autorig::weights::diffusion::Anchor;
use crate::autorig::weights::flesh::Flesh;
use crate::autorig::weights::pieces::Kind;
use crate::autorig::weights::surface::Surface;
use crate::autorig::weights::tree::Tree;
use crate::autorig::{Bone, Soup};

/// No match is farther off. Of the skeleton's size, as is `COINCIDENT`.
const REACH: f32 = 0.05;
/// Surfaces this near are one.
const COINCIDENT: f32 = 2e-4;
/// The cosines between normals at which a match starts to count, and counts in full: 55 and 30 degrees.
const AGREEMENT: [f32; 2] = [0.57, 0.87];
/// A match is blurred over this many times its own length, so that loose cloth is smoother than tight.
const BLUR: f32 = 1.5;
/// On another body it is also blurred over this share of its distance from the bone, since no two are alike.
const OTHER_BLUR: f32 = 0.2;
/// The share of their usual hold that the bones keep, which settles what is far from any match.
const UNMATCHED_HOLD: f32 = 0.1;

/// Whose shape a mesh has.
#[derive(Clone, Copy, PartialEq)]
pub enum Wearer {
    /// The reference's own.
    Same,
    Other,
}

impl Reference<'_> {
    /// The weights of a mesh, and the share of it that matched. `posed` is this body's surface where the mesh is.
    pub(super) fn lend(
        &self,
        posed: &Soup,
        bones: &[Bone],
        flesh: &Flesh,
        wearer: Wearer,
        budget: &Budget,
    ) -> Result<(Influences, f32)> {
        const STAGE: &str = "matching the reference";
        let surface = Surface::of(posed, &flesh.skeleton, budget)?;
        let tree = Tree::of(&surface.points, &surface.triangles, budget)?;
        let mut vertex_of = vec![0; surface.points.len()];
        surface
            .point_of
            .iter()
            .enumerate()
            .rev()
            .for_each(|(vertex, &point)| vertex_of[point as usize] = vertex);
        let blend_of = |point: u32| &self.blends[vertex_of[point as usize]];
        let carriers = self.carriers(bones);
        let bone_of =
            |point: u32| carriers[self.joints[usize::from(blend_of(point).heaviest().0)]].unwrap_or_default();
        let slots: Vec<u16> = bones.iter().map(|bone| self.slot(bone)).collect();

        let (own, mut matched) = (flesh.anchors(), 0.0);
        let anchors = paced(budget, STAGE, own.len(), |at| {
            let (node, claim) = (&flesh.proxy.nodes[at], &flesh.claims[at]);
            let mut unmatched = Anchor { blend: Blend::default(), hold: UNMATCHED_HOLD * own[at].hold };
            own[at]
                .blend
                .0
                .iter()
                .for_each(|&(bone, weight)| unmatched.blend.add(slots[usize::from(bone)], weight));

            let is_akin = |triangle: usize| {
                surface.triangles[triangle]
                    .iter()
                    .any(|&point| flesh.skeleton.are_near(claim.bone(), bone_of(point)))
            };
            let same =
                (wearer == Wearer::Same).then(|| tree.nearest(node.position, COINCIDENT, |_| true)).flatten();
            // Hair must not take the weights of the back that it hangs over, nor a rigid part bend.
            let is_rigid =
                matches!((flesh.kind(at), wearer), (Kind::OnHead(_), _) | (Kind::Segment(_), Wearer::Other));
            let near =
                || (!is_rigid && !flesh.is_stray[at]).then(|| tree.nearest(node.position, REACH, is_akin))?;
            let Some(spot) = same.or_else(near) else { return unmatched };
            // Either way round, for the lining of a coat faces the body.
            let cosine = node.normal.dot(surface.facing(spot.triangle).normalize_or_zero()).abs();
            let agreement = ((cosine - AGREEMENT[0]) / (AGREEMENT[1] - AGREEMENT[0])).clamp(0.0, 1.0);
            let trust =
                if same.is_some() { 1.0 } else { agreement * (2.0 - 2.0 * spot.distance / REACH).min(1.0) };
            matched += node.area * trust;

            let least = if wearer == Wearer::Same { COINCIDENT } else { OTHER_BLUR * claim.depth };
            let hold =
                trust * node.area.max(COINCIDENT * COINCIDENT) / (least + BLUR * spot.distance).powi(2);
            let corners = surface.triangles[spot.triangle].into_iter().zip(spot.shares);
            let parts = corners.map(|(point, share)| (blend_of(point), share * hold));
            let rest = (1.0 - trust) * unmatched.hold.max(f32::EPSILON);
            Anchor { blend: Blend::mean(parts.chain([(&unmatched.blend, rest)])), hold: hold + rest }
        })?;
        let area: f32 = flesh.proxy.nodes.iter().map(|node| node.area).sum();
        Ok((flesh.spread(&anchors, budget)?, matched / area.max(f32::MIN_POSITIVE)))
    }
}
