//! OpenUSD. Files are parsed into layers, layers are composed into a stage, and the stage is read as an Asset.

mod layer;
mod read;
mod stage;
mod write;

use rcsf_scene::Code;

pub(crate) use read::read;
pub(crate) use write::{write_package, write_text};

const NOT_CARRIED: Code = Code::lost("usd-not-carried");
