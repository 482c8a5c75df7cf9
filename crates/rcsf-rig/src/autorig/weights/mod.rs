//! Skin weights for a mesh and the bones within it. `docs/weights.md` gives the method.

pub(super) mod blend;
mod claims;
pub(super) mod diffusion;
pub(super) mod flesh;
pub(super) mod pieces;
mod proxy;
pub(super) mod skeleton;
mod strays;
pub(super) mod surface;
pub(super) mod tree;

use rcsf_scene::{Budget, Influences, Result};

use super::{Bone, Soup};
use flesh::Flesh;

/// Weights for every vertex of a soup, used or not: at most four, heaviest first and summing to one. Slots index `bones`.
///
/// The soup and the bones share a space, which may have any unit and axes, and the pose may be any.
pub fn weigh(soup: &Soup, bones: &[Bone], budget: &Budget) -> Result<Influences> {
    let flesh = Flesh::of(soup, bones, budget)?;
    flesh.spread(&flesh.anchors(), budget)
}
