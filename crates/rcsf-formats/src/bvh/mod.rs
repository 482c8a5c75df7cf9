//! Biovision motion capture: a skeleton as nested blocks, then one row of numbers for each frame.
//!
//! The format states no unit and no axes, so the numbers stay as they are. The rest pose is that of the
//! `OFFSET`s, with no rotation.

mod euler;
mod hierarchy;
mod motion;
mod number;
mod text;
mod tracks;

use rcsf_scene::{Asset, Result};

use crate::files::Reading;

pub(crate) fn read(Reading { bytes, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let (decoded, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut text = text::Text::new(&decoded);
    let (mut asset, channels) = hierarchy::read(&mut text, budget)?;
    let clip = motion::read(text, &asset.nodes, &channels, budget, report)?;
    asset.clips.extend(clip);
    Ok(asset)
}

pub(crate) fn write(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    Err(rcsf_scene::Error::new(rcsf_scene::ErrorKind::Unsupported, "rcsf does not write this format yet"))
}
