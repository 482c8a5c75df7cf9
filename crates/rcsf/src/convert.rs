//! Gives a character another skeleton.

use rcsf_scene::{Budget, Result};

use crate::{Asset, BoneOptions, Standard, VrmOptions};

/// How to convert.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The skeleton to give it. `None` keeps its own.
    pub to: Option<Standard>,
    /// For a result that is a VRM.
    pub vrm: VrmOptions,
    /// `KHR_skeleton_bone` and end markers.
    pub bones: BoneOptions,
}

/// The character on another skeleton, looking and moving as it did.
pub fn convert(asset: &Asset, options: &ConvertOptions, budget: &Budget) -> Result<Asset> {
    let mut result = asset.clone();
    if options.to.is_some() {
        crate::vrm::prepare(&mut result, budget)?;
    }
    crate::vrm::finish(&mut result, &options.vrm, budget)?;
    let is_rcsf = options.to.as_ref().is_some_and(|to| to.table.grammar);
    crate::skeleton_bone::finish(&mut result, &options.bones, is_rcsf, budget)?;
    Ok(result)
}
