//! The arguments for a result that is a VRM.

use clap::Args;
use rcsf::{Result, VrmOptions};

use crate::commands::Session;

#[derive(Args)]
pub struct Vrm {}

impl Vrm {
    pub fn options(&self, _session: &Session) -> Result<VrmOptions> {
        Ok(VrmOptions::default())
    }
}
