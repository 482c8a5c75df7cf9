//! Standard output and standard error. A closed pipe, as in `rcsf inspect hero.glb | head`, is no failure.

use std::io::{Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Result;
use serde_json::{Value, json};

use crate::cli::commands::Done;
use crate::cli::text;

/// The version of what `--json` prints. Keys may be added within a version, and none changes its meaning.
const SCHEMA: u32 = 1;

/// Whether standard output stands within the list of `files`.
static IS_IN_LIST: AtomicBool = AtomicBool::new(false);

pub fn message(message: &str) {
    _ = writeln!(stderr(), "{}", text::printable(message));
}

/// Prints a batch's row at once, so that no rows are held. [`outcome`] ends the object.
pub fn file_row(row: &Value) {
    let before = if IS_IN_LIST.swap(true, Ordering::Relaxed) { "," } else { "{\n  \"files\": [" };
    _ = write!(stdout(), "{before}\n    {}", text::json(&row.to_string()));
}

/// The object that `--json` prints.
pub fn document(details: Value) -> Value {
    let mut all = json!({ "schema": SCHEMA });
    if let (Value::Object(all), Value::Object(details)) = (&mut all, details) {
        all.extend(details);
    }
    all
}

pub fn outcome(outcome: &Result<Done>, as_json: bool) {
    let (text, details) = match outcome {
        Ok(done) => {
            done.report.findings().iter().for_each(|finding| message(&finding.to_string()));
            (done.text.as_str(), done.json.clone())
        }
        Err(error) => {
            error.faults().iter().for_each(|fault| message(&fault.to_string()));
            message(&format!("error: {error}"));
            ("", json!({ "error": error }))
        }
    };
    if !as_json {
        _ = write!(stdout(), "{text}");
        return;
    }
    let all = document(details);
    let opening = if IS_IN_LIST.load(Ordering::Relaxed) { "\n  ]," } else { "{" };
    _ = writeln!(stdout(), "{}", text::json(&format!("{all:#}")).replacen('{', opening, 1));
}
