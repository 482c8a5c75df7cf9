//! The inputs below a folder.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rcsf_formats::Format;
use rcsf_scene::{Error, ErrorKind, Result};

use crate::folder::io_error;

/// What one folder holds, each list in the order of the names.
#[derive(Default)]
pub(crate) struct Listing {
    /// Files in a format that rcsf reads.
    pub files: Vec<OsString>,
    folders: Vec<OsString>,
    /// Links to folders, which may loop, and pipes and devices, which may never end.
    pub passed_over: Vec<OsString>,
}

impl Listing {
    fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            // macOS leaves a hidden `._walk.bvh` beside each file on foreign disks.
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            // A broken link stays among the files, to fail under its own name.
            let target = if kind.is_symlink() {
                fs::metadata(entry.path()).ok().map(|found| found.file_type())
            } else {
                Some(kind)
            };
            let is_readable = Format::of(&name.to_string_lossy()).is_some();
            match target {
                _ if kind.is_dir() => listing.folders.push(name),
                Some(kind) if kind.is_dir() || (is_readable && !kind.is_file()) => {
                    listing.passed_over.push(name)
                }
                _ if is_readable => listing.files.push(name),
                _ => {}
            }
        }
        listing.drop_skeletons();
        [&mut listing.files, &mut listing.folders, &mut listing.passed_over]
            .into_iter()
            .for_each(|names| names.sort());
        Ok(listing)
    }

    /// An `.asf` whose name starts that of an `.amc` is a side file, and no input of its own.
    fn drop_skeletons(&mut self) {
        let stem = |name: &OsString, ending: &str| {
            name.to_string_lossy().to_lowercase().strip_suffix(ending).map(str::to_owned)
        };
        let mut unused: HashSet<String> = self.files.iter().filter_map(|name| stem(name, ".asf")).collect();
        for motion in self.files.iter().filter_map(|name| stem(name, ".amc")) {
            motion.char_indices().for_each(|(at, last)| _ = unused.remove(&motion[..at + last.len_utf8()]));
        }
        self.files.retain(|name| stem(name, ".asf").is_none_or(|stem| unused.contains(&stem)));
    }
}

/// Visits `root` and each folder below it that it `enters`, with the folder's path from `root`.
pub(crate) fn walk(
    root: &Path,
    enters: impl Fn(&Path) -> bool,
    mut visit: impl FnMut(&Path, Result<Listing>) -> Result<()>,
) -> Result<()> {
    let mut waiting = vec![PathBuf::new()];
    while let Some(relative) = waiting.pop() {
        let folder = joined(root, &relative);
        let listing = Listing::of(&folder).map_err(|error| io_error(&error, "listed", &folder));
        let below = listing.iter().flat_map(|listing| &listing.folders).map(|name| relative.join(name));
        waiting.extend(below.rev().filter(|below| enters(below)));
        visit(&relative, listing)?;
    }
    Ok(())
}

/// As `join`, which would add a separator for an empty path.
pub(crate) fn joined(root: &Path, relative: &Path) -> PathBuf {
    if relative.as_os_str().is_empty() { root.to_owned() } else { root.join(relative) }
}

pub(crate) fn nothing_to_read(folder: &Path) -> Error {
    let error = Error::new(ErrorKind::Io, "the folder holds no file in a format that rcsf reads");
    error.with_remedy("Check the path").in_file(folder.display())
}

/// The path itself or, for a folder, every file below it in a format that rcsf reads, in the order of their names.
/// Hidden files, links to folders and the `.asf` of an `.amc` are left out.
///
/// ```
/// # let clips = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples");
/// assert!(rcsf::find_inputs(clips).unwrap()[0].ends_with("walk.bvh"));
/// ```
pub fn find_inputs(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
    let path = path.as_ref();
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    walk(
        path,
        |_| true,
        |relative, listing| {
            files.extend(listing?.files.iter().map(|name| path.join(relative).join(name)));
            Ok(())
        },
    )?;
    files.sort();
    if files.is_empty() { Err(nothing_to_read(path)) } else { Ok(files) }
}
