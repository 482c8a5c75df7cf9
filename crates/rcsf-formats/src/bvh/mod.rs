//! Biovision motion capture: a skeleton as nested blocks, then one row of numbers for each frame.
//!
//! The format states no unit and no axes, so the numbers stay as they are. The rest pose is that of the
//! `OFFSET`s, with no rotation.

mod euler;
mod hierarchy;
mod motion;
mod reference_frame;
mod rows;
mod short_decimal;
mod tracks;
mod write;

use rcsf_scene::{Asset, Budget, Report, Result};

use crate::files::Reading;
use crate::import::text::Text;
pub(crate) use write::{text_of, write};

pub(crate) fn read(Reading { bytes, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let mut asset = read_all_frames(bytes, budget, report)?;
    reference_frame::drop_reference_frame(&mut asset, report)?;
    Ok(asset)
}

/// With any reference frame still in the clip, as an uploader sees it.
pub(crate) fn read_all_frames(bytes: &[u8], budget: &Budget, report: &mut Report) -> Result<Asset> {
    let (decoded, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut text = Text::new(&decoded);
    let (mut asset, channels) = hierarchy::read(&mut text, budget)?;
    let clip = motion::read(text, &asset.nodes, &channels, budget, report)?;
    asset.clips.extend(clip);
    Ok(asset)
}
