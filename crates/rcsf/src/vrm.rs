//! A conversion's VRM data.

use rcsf_scene::{Budget, Result};

use crate::Asset;

/// What a VRM says of itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VrmOptions {}

/// Runs before the skeleton is edited: takes a VRM's JSON into `scene.avatar`, and leaves no node index in unread JSON.
pub(crate) fn prepare(_asset: &mut Asset, _budget: &Budget) -> Result<()> {
    Ok(())
}

/// Runs after it. `scene.declared_map` holds the humanoid table if the result is to be a VRM, and is `None` otherwise.
pub(crate) fn finish(_asset: &mut Asset, _options: &VrmOptions, _budget: &Budget) -> Result<()> {
    Ok(())
}
