//! Second Life's animation asset, `.anim`.

use rcsf_scene::{Asset, Error, ErrorKind, Result};

use crate::files::Reading;

pub(crate) fn read(_: Reading<'_>) -> Result<Asset> {
    Err(Error::new(ErrorKind::Unsupported, "its keys cannot be read"))
}
