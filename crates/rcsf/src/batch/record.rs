//! What one result was made from: `.rcsf/NAME.json` in the result's folder.
//!
//! Each result has a record of its own, so shards share no file and need no lock.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rcsf_scene::{Budget, Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::digest::{Digest, short};
use crate::folder::parent_folder;

/// The version of the format that is written, and the only one that is read.
pub(super) const VERSION: u32 = 1;
pub(super) const FOLDER: &str = ".rcsf";

/// A file in the result's folder, or the input.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Hashed {
    pub name: String,
    pub blake3: Digest,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub version: u32,
    pub generator: String,
    pub options: Digest,
    /// Of the files that all results depend on.
    pub shared: Digest,
    /// The input's path from the result's folder.
    pub source: String,
    pub input: Hashed,
    /// Each one that the reader asked for. One that was missing may turn up, so it is listed too.
    pub side_files: BTreeMap<String, Option<Digest>>,
    pub outputs: Vec<Hashed>,
    /// Earlier results that were still there. A record is saved before its outputs, so if the batch is killed between
    /// the two, these are still known to be its own.
    pub earlier: Vec<Hashed>,
    pub valid: bool,
    /// The findings and figures of its row.
    pub details: Map<String, Value>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Record {
    pub fn path_for(result: &Path) -> PathBuf {
        let mut name = result.file_name().unwrap_or_default().to_owned();
        name.push(".json");
        parent_folder(result).join(FOLDER).join(name)
    }

    /// `None` if it is missing or damaged.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(Ok(bytes)) = path.is_file().then(|| fs::read(path)) else { return Ok(None) };
        match serde_json::from_slice(&bytes) {
            Ok(Versioned { version }) if version != VERSION => {
                let cause =
                    format!("it is a record of version {version}, and this rcsf reads version {VERSION}");
                Err(Error::new(ErrorKind::Unsupported, cause)
                    .with_remedy("Update rcsf, or add --force to redo its result")
                    .in_file(path.display()))
            }
            _ => Ok(serde_json::from_slice(&bytes).ok().filter(Self::names_only_neighbours)),
        }
    }

    fn names_only_neighbours(&self) -> bool {
        self.own_files().all(|file| Path::new(&file.name).file_name().is_some_and(|name| *name == *file.name))
    }

    /// All that a batch has written for this result.
    pub fn own_files(&self) -> impl Iterator<Item = &Hashed> {
        self.outputs.iter().chain(&self.earlier)
    }
}

/// The [`short`] names of the files that batches have written into a folder.
pub(super) fn results_in(folder: &Path, budget: &Budget) -> Result<HashSet<u64>> {
    let mut names = HashSet::new();
    for entry in fs::read_dir(folder.join(FOLDER)).into_iter().flatten().flatten() {
        budget.checkpoint("listing files", names.len(), names.len() + 1)?;
        let record = Record::read(&entry.path()).ok().flatten();
        names.extend(record.iter().flat_map(Record::own_files).map(|file| short(file.name.as_bytes())));
    }
    Ok(names)
}
