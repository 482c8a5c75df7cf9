//! `KHR_skeleton_bone` in a conversion.

use rcsf_scene::{Budget, Result};

use crate::Asset;

/// How bones' lengths are written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BoneOptions {}

/// The last step of every conversion. `by_default` says that the standard is RCSF, which has the extension unless it is turned off.
pub(crate) fn finish(
    _asset: &mut Asset,
    _options: &BoneOptions,
    _by_default: bool,
    _budget: &Budget,
) -> Result<()> {
    Ok(())
}
