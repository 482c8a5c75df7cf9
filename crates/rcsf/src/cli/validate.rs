//! The `validate` command.

use clap::Args;
use rcsf::Result;

use crate::commands::{Done, Session};

#[derive(Args)]
pub struct Validate {}

impl Validate {
    pub fn run(&self, _session: &Session) -> Result<Done> {
        Ok(Done::default())
    }
}
