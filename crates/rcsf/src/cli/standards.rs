//! The `standards` command.

use clap::Args;
use rcsf::Result;

use crate::commands::{Done, Session};

#[derive(Args)]
pub struct Standards {}

impl Standards {
    pub fn run(&self, _session: &Session) -> Result<Done> {
        Ok(Done::default())
    }
}
