//! What a batch shows while it runs, and when it has ended.

use std::io::Write;

use crate::{Budget, FindingCount, Row, Summary};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::cli::printing;
use crate::cli::text::printable;

const BAR: &str = "{wide_bar} {human_pos} of {human_len} files, {eta} left";

pub struct Teller {
    /// Drawn on standard error, and only if that is a terminal.
    bar: ProgressBar,
    json: bool,
    /// Whether the rows are the command's answer, as for `inspect`.
    lists: bool,
}

impl Teller {
    pub fn new(json: bool, lists: bool) -> Self {
        let style = ProgressStyle::with_template(BAR).unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { bar: ProgressBar::no_length().with_style(style), json, lists }
    }

    /// The budget, with its progress shown by the bar.
    pub fn following(&self, budget: Budget) -> Budget {
        let bar = self.bar.clone();
        budget.with_progress(move |progress| {
            if progress.stage == crate::BATCH_STAGE {
                if progress.done == 0 {
                    bar.set_length(progress.total);
                    bar.reset_eta();
                }
                bar.set_position(progress.done);
            }
        })
    }

    pub fn row(&self, row: &Row) {
        let input = row.input.display().to_string();
        if let Some(error) = &row.error {
            // The file at fault may be a side file or the result.
            let whose = if error.file() == Some(&input) { String::new() } else { format!("{input}: ") };
            self.bar.suspend(|| printing::message(&format!("error: {whose}{error}")));
        }
        if self.json {
            self.bar.suspend(|| printing::file_row(&json!(row)));
        } else if self.lists {
            let line = printable(&format!("{input}: {}", verdict(&json!(row))));
            self.bar.suspend(|| _ = writeln!(std::io::stdout(), "{line}"));
        }
    }
}

impl Drop for Teller {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// A row of `inspect` or `validate` in a few words.
fn verdict(row: &Value) -> String {
    let list = |key: &str| row[key].as_array().into_iter().flatten();
    if let Some(kind) = row["error"]["kind"].as_str() {
        return format!("failed ({kind})");
    }
    if let Some(is_valid) = row["valid"].as_bool() {
        let count =
            |kind: &str| counted(list("findings").filter(|fault| fault["kind"] == kind).count(), kind);
        let profiles = list("profiles").filter_map(Value::as_str).collect::<Vec<_>>().join(" and ");
        let not = if is_valid { "" } else { "not " };
        return format!("{not}valid as {profiles}, with {} and {}", count("error"), count("warning"));
    }
    let body = match (row["humanoid"] == true, row["family"].as_str()) {
        (false, _) => "no humanoid".to_owned(),
        (true, family) => format!("humanoid, {} rig", family.unwrap_or("an unknown")),
    };
    let seconds =
        list("clips").filter_map(|clip| clip["seconds"].as_f64()).fold(0.0, |sum, seconds| sum + seconds);
    let (holds, clips) = (&row["contents"], counted(list("clips").count(), "clip"));
    format!("{body}, {} joints, {} vertices, {clips} of {seconds:.2} s", holds["joints"], holds["vertices"])
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The findings by code, the failures by cause, and the counts last, where a terminal leaves them in view.
pub fn summary(summary: &Summary) -> String {
    let such_as = |files: usize| if files > 1 { ", such as" } else { ":" };
    let mut codes = Vec::from_iter(&summary.codes);
    codes.sort_by_key(|found| found.kind);
    let codes = codes.into_iter().map(|FindingCount { code, kind, files, file, message }| {
        let kind = kind.to_string();
        format!("{kind:<7} in {}{} {file}: {message} [{code}]", counted(*files, "file"), such_as(*files))
    });
    let causes = summary.causes.iter().map(|cause| {
        format!("failed  in {}{} {}", counted(cause.files, "file"), such_as(cause.files), cause.error)
    });
    let counts = [
        (summary.done, "done"),
        (summary.current, "current"),
        (summary.invalid, "invalid"),
        (summary.failed, "failed"),
    ];
    let shown =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!(", {count} {word}"));
    let total = counted(counts.iter().map(|(count, _)| count).sum(), "file")
        + &shown.collect::<String>().replacen(',', ":", 1);
    codes.chain(causes).chain([total]).map(|line| printable(&line) + "\n").collect()
}
