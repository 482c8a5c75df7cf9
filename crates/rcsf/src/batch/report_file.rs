//! The JSON Lines file with a row for each input.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use rcsf_scene::{Error, ErrorKind, Result};
use serde::Deserialize;

use super::plan::Plan;
use super::{BatchOptions, Row};
use crate::SaveOptions;
use crate::folder::parent_folder;
use crate::staging::{self, Staged};

/// How every row starts.
const OPENING: &[u8] = br#"{"schema":1,"generator":"rcsf "#;

/// What tells one report from another.
#[derive(Deserialize)]
struct FirstRow {
    shard: Option<String>,
}

/// `None` for a file that is no report. A shard with no inputs leaves an empty one, which is anybody's.
fn first_row(path: &Path) -> Option<FirstRow> {
    let (mut file, mut opening) = (File::open(path).ok()?, [0; OPENING.len()]);
    file.read_exact(&mut opening).ok().filter(|()| opening == OPENING)?;
    serde_json::Deserializer::from_reader(BufReader::new(OPENING.chain(file))).into_iter().next()?.ok()
}

/// A report among the inputs would be taken for tracked hands, whose extension it has.
pub(super) fn is_report(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
        && first_row(path).is_some()
}

pub(super) struct ReportFile(Staged);

impl ReportFile {
    /// It may replace an earlier report of the same shard.
    pub fn new(path: &Path, plan: &Plan, options: &BatchOptions) -> Result<Self> {
        let size = path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        let earlier = size.and_then(|_| first_row(path));
        let shard = options.shard.map(|shard| shard.to_string());
        if !options.force && earlier.as_ref().is_some_and(|row| row.shard != shard) {
            return Err(Error::new(ErrorKind::WouldOverwrite, "it is the report of another shard")
                .with_remedy("Give each shard a report of its own, or add --force")
                .in_file(path.display()));
        }
        let force = options.force || earlier.is_some() || size == Some(0);
        let inputs = Vec::from_iter(size.filter(|_| plan.reads(path)).map(|_| path.to_owned()));
        SaveOptions { force, inputs, ..SaveOptions::default() }.check(path)?;
        staging::sweep(parent_folder(path));
        Staged::new(path, force).map(Self)
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        self.0.append(format!("{}\n", serde_json::json!(row)).as_bytes())
    }

    pub fn commit(self) -> Result<()> {
        staging::commit([self.0])
    }
}
