//! COLLADA 1.4.1, and what 1.5 shares with it.

mod keys;
pub(crate) mod read;
mod write;

use rcsf_scene::Code;

pub(crate) use read::read;
pub(crate) use write::write;

const NOT_CARRIED: Code = Code::lost("collada-not-carried");
