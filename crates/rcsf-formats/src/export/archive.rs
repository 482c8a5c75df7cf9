//! Zip archives that are the same bytes on every system.

use std::io::{Cursor, Write};

use rcsf_scene::{Error, ErrorKind, Result};
use zip::write::SimpleFileOptions;

/// An archive of names and their bytes, uncompressed and undated. Each entry starts at a multiple of `alignment`.
pub(crate) fn stored_archive<'a>(
    entries: impl IntoIterator<Item = (String, &'a [u8])>,
    alignment: u16,
) -> Result<Vec<u8>> {
    // Unless it is told a system, the archive records the one that it is written on.
    let options = SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Stored)
        .system(zip::System::Unix)
        .with_alignment(alignment);
    let pack = || {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            archive.start_file(name, options)?;
            archive.write_all(bytes)?;
        }
        archive.finish()
    };
    let packed = pack().map(Cursor::into_inner);
    packed.map_err(|error| Error::new(ErrorKind::Unsupported, format!("it cannot be packed: {error}")))
}
