//! The `studio` command.

use std::path::PathBuf;

use crate::Result;
use clap::Args;

use crate::cli::commands::{Done, Session};

#[derive(Args)]
pub struct Studio {
    /// A character, clips or folders of them, to start with
    pub file: Vec<PathBuf>,
    /// Only print the page's address, and do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl Studio {
    #[cfg(feature = "studio")]
    pub fn run(&self, session: &Session) -> Result<Done> {
        use crate::cli::printing;

        let ready = |address: &str| {
            let (text, json) = (format!("{address}\n"), serde_json::json!({ "address": address }));
            printing::outcome(&Ok(Done { text, json, ..Done::default() }), session.json);
            printing::message("The studio is at that address, for this computer alone. Ctrl-C stops it.");
            if !self.no_open && open::that_detached(address).is_err() {
                printing::message("No browser could be started: open the address in one.");
            }
        };
        crate::studio::serve(&self.file, &session.budget, ready).map(|()| Done::default())
    }

    #[cfg(not(feature = "studio"))]
    pub fn run(&self, _session: &Session) -> Result<Done> {
        let error =
            crate::Error::new(crate::ErrorKind::Unsupported, "this rcsf was built without the studio");
        Err(error.with_remedy(
            "Install Node.js 20.19 or later, and build it again with `cargo install --path crates/rcsf --features studio`, \
             or install the Python package again",
        ))
    }
}
