//! The `rcsf` command: arguments in, one call to the library, and its report out.

mod args;
mod commands;
mod compare;
mod converting;
mod encoding;
mod preview;
mod rig;
mod skeleton_bone;
mod standards;
mod text;
mod validate;
mod vrm;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use serde_json::{Value, json};

/// The version of what `--json` prints. Keys may be added within a version, and none changes its meaning.
const SCHEMA: u32 = 1;

fn main() -> ExitCode {
    let cli = args::Cli::parse();
    let outcome = commands::run(&cli);
    let (text, details, messages) = match &outcome {
        Ok(done) => (
            done.text.as_str(),
            done.json.clone(),
            done.report.findings().iter().map(ToString::to_string).collect(),
        ),
        Err(error) => {
            let faults = error.faults().iter().map(ToString::to_string);
            ("", json!({ "error": error }), Vec::from_iter(faults.chain([format!("error: {error}")])))
        }
    };
    // A closed pipe, as in `rcsf inspect hero.glb | head`, is no failure.
    for message in messages {
        _ = writeln!(std::io::stderr(), "{}", text::printable(&message));
    }
    if cli.json {
        let mut all = json!({ "schema": SCHEMA });
        if let (Value::Object(all), Value::Object(details)) = (&mut all, details) {
            all.extend(details);
        }
        _ = writeln!(std::io::stdout(), "{}", text::json(&all));
    } else {
        _ = write!(std::io::stdout(), "{text}");
    }
    if outcome.is_ok_and(|done| !done.failed) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
