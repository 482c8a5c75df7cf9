//! Hashes of files, by which a batch knows that nothing has changed.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rcsf_scene::{Budget, Result};

use crate::folder::{BYTES_PER_CHECKPOINT, io_error};

const STAGE: &str = "hashing";

/// BLAKE3 in hexadecimal, as `b3sum` prints it.
pub(crate) type Digest = String;

pub(crate) fn of_bytes(bytes: &[u8], budget: &Budget) -> Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    for (index, chunk) in bytes.chunks(BYTES_PER_CHECKPOINT).enumerate() {
        budget.checkpoint(STAGE, index * BYTES_PER_CHECKPOINT, bytes.len())?;
        hasher.update(chunk);
    }
    Ok(hasher.finalize().to_string())
}

/// `None` if there is no plain file at the path.
pub(crate) fn of_file(path: &Path, budget: &Budget) -> Result<Option<Digest>> {
    let Some(size) = path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len() as usize)
    else {
        return Ok(None);
    };
    let failed = |error| io_error(&error, "read", path);
    let (file, mut hasher) = (File::open(path).map_err(failed)?, blake3::Hasher::new());
    for done in (0..size).step_by(BYTES_PER_CHECKPOINT) {
        budget.checkpoint(STAGE, done, size)?;
        hasher.update_reader((&file).take(BYTES_PER_CHECKPOINT as u64)).map_err(failed)?;
    }
    Ok(Some(hasher.finalize().to_string()))
}

/// Stands for a name in a set, at eight bytes each. It is the same on every machine and in every version.
pub(crate) fn short(name: &[u8]) -> u64 {
    blake3::hash(name).as_bytes()[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
