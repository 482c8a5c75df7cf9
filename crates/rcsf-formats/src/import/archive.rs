//! Zip archives, read within the Budget.

use std::io::{Cursor, Read};

use rcsf_scene::{Error, Result};
use zip::ZipArchive;

use crate::job::Tally;

/// A zip archive in memory. Nothing is unpacked until it is asked for.
pub(crate) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes));
        archive.map(Self).map_err(|error| Error::corrupt(format!("it is not a whole zip archive: {error}")))
    }

    /// The entries' names, in the order in which they are stored.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.file_names()
    }

    /// Unpacks the entry of this name, if there is one, and counts it as decoded data.
    pub fn read(&self, name: &str, tally: &mut Tally<'_>) -> Result<Option<Vec<u8>>> {
        let Some(index) = self.0.index_for_name(name) else { return Ok(None) };
        let fault = |cause: String| Error::corrupt(format!("it cannot be unpacked: {cause}")).at(name);
        // A clone shares the directory, and has a read position of its own.
        let mut archive = self.0.clone();
        let entry = archive.by_index(index).map_err(|error| fault(error.to_string()))?;
        let declared = entry.size();
        tally.decoded(declared)?;
        // Asking for one byte more finds an understated size, and makes the reader test the checksum.
        let mut bytes = Vec::new();
        let mut entry = entry.take(declared.saturating_add(1));
        entry.read_to_end(&mut bytes).map_err(|error| fault(error.to_string()))?;
        if bytes.len() as u64 != declared {
            return Err(fault(format!("it does not hold the {declared} bytes that it declares")));
        }
        Ok(Some(bytes))
    }
}
