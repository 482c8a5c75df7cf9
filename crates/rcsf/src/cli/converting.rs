//! The arguments that give a character another skeleton, which `convert` and `retarget` share.

use std::path::PathBuf;

use clap::Args;
use rcsf::{ConvertOptions, Result, Standard};

use crate::commands::Session;

#[derive(Args)]
#[command(next_help_heading = "Another skeleton")]
pub struct Converting {
    /// A standard's name (see `rcsf standards`), a character's file, or a .toml table
    #[arg(long, value_name = "STANDARD")]
    pub to: Option<PathBuf>,
    #[command(flatten)]
    pub bones: crate::skeleton_bone::Bones,
    #[command(flatten)]
    pub vrm: crate::vrm::Vrm,
}

impl Converting {
    pub fn options(&self, session: &Session) -> Result<ConvertOptions> {
        let mut options = ConvertOptions::default();
        options.to = self.to.as_ref().map(|to| Standard::load(to, &session.budget)).transpose()?;
        (options.bones, options.vrm) = (self.bones.options(), self.vrm.options(session)?);
        Ok(options)
    }
}
