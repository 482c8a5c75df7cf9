//! Weights and a skeleton from a body that is already rigged. `docs/weights.md` gives the method.

mod lie;
mod matching;
mod reference;
mod warp;

use glam::DAffine3;
use rcsf_scene::{Budget, Influences, NodeId, Result};

use super::weights::flesh::Flesh;
use super::{Fit, Soup};
pub use lie::Lie;
use matching::Wearer;
pub use reference::Reference;
use warp::Warp;

/// A mesh's skin on the skeleton of a [`Reference`].
#[derive(Clone, Debug)]
pub struct Likeness {
    /// For every vertex of the soup: at most four, summing to one. Slots index `joints`.
    pub influences: Influences,
    /// Nodes of the reference's Asset: its humanoid's joints, and all others that move its surface.
    pub joints: Vec<NodeId>,
    /// For every node of the reference's Asset, its matrix in the soup's space. The skin is bound in this pose.
    pub world: Vec<DAffine3>,
    /// The share of the soup's area that took the reference's weights. The rest was filled in.
    pub matched: f32,
}

impl Reference<'_> {
    /// Weighs a bare body like this one, whose skeleton is posed and stretched onto `fit`.
    ///
    /// The soup and the fit are in body space, in any unit. Joints that the fit lacks, such as a face's, keep their
    /// places in the flesh, and each node keeps its own scale and its axes along its bone.
    pub fn transfer(&self, soup: &Soup, fit: &Fit, budget: &Budget) -> Result<Likeness> {
        let mut fits = [self.fit.clone(), fit.clone()];
        fits[0].joints.retain(|joint, _| fit.joints.contains_key(joint));
        fits[1].joints.retain(|joint, _| self.fit.joints.contains_key(joint));
        let bones = fits.each_ref().map(Fit::bones);
        let flesh = Flesh::of(soup, &bones[1], budget)?;
        let warp = Warp::between(self, &bones, &flesh, budget)?;
        let (influences, matched) =
            self.lend(&warp.soup(self, budget)?, &bones[1], &flesh, Wearer::Other, budget)?;
        Ok(Likeness { influences, joints: self.joints.clone(), world: warp.world(self), matched })
    }

    /// Weighs clothing that lies on this body as it rests, in its Asset's world. No joint moves.
    pub fn dress(&self, soup: &Soup, budget: &Budget) -> Result<Likeness> {
        let bones = self.fit.bones();
        let flesh = Flesh::of(soup, &bones, budget)?;
        let (influences, matched) = self.lend(&self.soup, &bones, &flesh, Wearer::Same, budget)?;
        Ok(Likeness { influences, joints: self.joints.clone(), world: self.world.clone(), matched })
    }
}
