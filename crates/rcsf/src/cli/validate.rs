//! The `validate` command.

use std::path::PathBuf;

use crate::{FindingKind, LoadOptions, Result, ValidateOptions, Validation};
use clap::Args;
use serde_json::json;

use crate::cli::args::Reading;
use crate::cli::batch::Batching;
use crate::cli::commands::{Done, Session};
use crate::cli::text::printable;

#[derive(Args)]
pub struct Validate {
    /// Any file that rcsf reads, or `mannequin`. Several, or a folder, give a line each
    #[arg(required = true)]
    pub file: Vec<PathBuf>,
    /// A standard's name, a .toml table, a character's file, bento-stock or khr-skeleton-bone [default: the standard whose
    /// names it has, else rcsf]
    #[arg(long = "as", value_name = "PROFILE")]
    profile: Option<PathBuf>,
    /// With --as bento, homeworldz or bento-stock: another file that the same avatar wears. May be repeated
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    #[command(flatten)]
    pub batching: Batching,
    #[command(flatten)]
    pub reading: Reading,
}

impl Validate {
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.file.iter().chain(&self.with).chain(&self.profile).chain(&self.reading.map).cloned().collect()
    }

    pub fn options(&self, reading: &LoadOptions, session: &Session) -> Result<ValidateOptions> {
        Ok(ValidateOptions {
            profile: self
                .profile
                .as_ref()
                .map(|name| session.sources.profile(name, &session.budget))
                .transpose()?,
            with: self.with.iter().map(|file| session.load(file, reading)).collect::<Result<_>>()?,
        })
    }

    pub fn run(&self, session: &Session) -> Result<Done> {
        let reading = session.reading(&self.reading)?;
        let options = self.options(&reading, session)?;
        let found = crate::validate(&session.load(&self.file[0], &reading)?, &options, &session.budget)?;
        Ok(Done { text: text(&found), json: json!(found), failed: !found.valid, report: found.report })
    }
}

/// One line for each violation, and the verdict last, where a terminal leaves it in view.
fn text(found: &Validation) -> String {
    let count = |kind: FindingKind| match found.findings.iter().filter(|fault| fault.kind == kind).count() {
        1 => format!("1 {kind}"),
        count => format!("{count} {kind}s"),
    };
    let farthest = found
        .farthest
        .as_ref()
        .map(|far| format!(" (farthest: {} at {:.1} mm)", far.joint, far.distance_m * 1e3));
    let outcome = found.outcome.map(|outcome| format!("{outcome}{}: ", farthest.unwrap_or_default()));
    let verdict = format!(
        "{}: {}{} as {}, with {} and {}",
        found.file,
        outcome.unwrap_or_default(),
        if found.valid { "valid" } else { "not valid" },
        found.profiles.join(" and "),
        count(FindingKind::Error),
        count(FindingKind::Warning),
    );
    let lines = found.findings.iter().map(ToString::to_string).chain([verdict]);
    lines.map(|line| printable(&line) + "\n").collect()
}
