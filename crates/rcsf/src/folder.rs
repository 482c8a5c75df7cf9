//! Reading from disk: an input, and the side files in its folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use rcsf_formats::Resolver;
use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};

use crate::digest::{self, Digest};

/// A slow disk moves this much in a tenth of a second.
pub(crate) const BYTES_PER_CHECKPOINT: usize = 4 << 20;
/// Enough for the folders that a batch's threads are in at one time, with those of their textures.
const MOST_LISTINGS: usize = 16;

/// An operating system's error in our terms. `doing` completes "it could not be".
pub(crate) fn io_error(error: &io::Error, doing: &str, path: &Path) -> Error {
    let (cause, remedy) = match error.kind() {
        io::ErrorKind::NotFound => ("there is no such file or folder".to_owned(), "Check the path"),
        _ => (format!("it could not be {doing}: {error}"), "Check the path and its permissions"),
    };
    Error::new(ErrorKind::Io, cause).with_remedy(remedy).in_file(path.display())
}

/// A whole file, refused before it is read if it is over the budget.
pub(crate) fn read_file(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    let failed = |error: io::Error| io_error(&error, "read", path);
    let within_budget =
        |size: u64| budget.check(Limit::InputBytes, size).map_err(|error| error.in_file(path.display()));
    let file = fs::File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    within_budget(size)?;
    // A pipe or device has no size, and may have no end.
    let mut bytes = Vec::with_capacity(size as usize);
    while (&file).take(BYTES_PER_CHECKPOINT as u64).read_to_end(&mut bytes).map_err(failed)?
        == BYTES_PER_CHECKPOINT
    {
        within_budget(bytes.len() as u64)?;
        let total = bytes.len().max(size as usize);
        budget.checkpoint("reading", bytes.len(), total).map_err(|error| error.in_file(path.display()))?;
    }
    within_budget(bytes.len() as u64)?;
    Ok(bytes)
}

/// A folder's names, by their lower case.
type Names = HashMap<String, OsString>;

/// The folders that were last searched. Without them, each input of a batch would list all the others.
#[derive(Default)]
pub(crate) struct Listings(Mutex<VecDeque<(PathBuf, Arc<Names>)>>);

impl Listings {
    /// The first name in a folder that differs from `wanted` in letter case alone.
    fn find(&self, folder: &Path, wanted: &OsStr) -> Option<OsString> {
        let lower = |name: &OsStr| name.to_string_lossy().to_lowercase();
        let recent = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|(path, _)| path == folder).map(|(_, names)| names.clone());
        let names = known.or_else(|| {
            let mut names =
                Vec::from_iter(fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()));
            names.sort();
            let names = Arc::new(Names::from_iter(names.into_iter().rev().map(|name| (lower(&name), name))));
            let mut recent = recent();
            recent.push_front((folder.to_owned(), names.clone()));
            recent.truncate(MOST_LISTINGS);
            Some(names)
        })?;
        names.get(&lower(wanted)).cloned()
    }
}

/// Hashes of the very bytes that a reader was given, whatever becomes of the files afterwards.
#[derive(Default)]
pub(crate) struct Trail {
    pub input: Digest,
    /// By the path that it asked for. `None` where there was no such file.
    pub side_files: BTreeMap<String, Option<Digest>>,
}

/// Finds side files in an input's folder and below it, and nowhere else unless the user says so: the input may be a stranger's.
pub(crate) struct Folder<'a> {
    roots: Vec<PathBuf>,
    listings: &'a Listings,
    budget: &'a Budget,
    pub opened: RefCell<Vec<PathBuf>>,
    /// Kept only for a batch's records.
    pub trail: Option<RefCell<Trail>>,
}

impl<'a> Folder<'a> {
    pub fn of(input: &Path, listings: &'a Listings, budget: &'a Budget) -> Self {
        Self {
            roots: vec![parent_folder(input).to_owned()],
            listings,
            budget,
            opened: RefCell::default(),
            trail: None,
        }
    }

    /// The same with another folder to search after its own.
    pub fn and(mut self, other: Option<&Path>) -> Self {
        self.roots.extend(other.map(Path::to_owned));
        self
    }

    pub fn read_input(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = read_file(path, self.budget)?;
        if let Some(trail) = &self.trail {
            trail.borrow_mut().input = digest::of_bytes(&bytes, self.budget)?;
        }
        Ok(bytes)
    }

    /// Letter case is ignored, since most files are made on systems that ignore it.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        self.roots.iter().find_map(|root| self.locate_below(root, path))
    }

    fn locate_below(&self, root: &Path, path: &str) -> Option<PathBuf> {
        let mut found = root.to_owned();
        for component in Path::new(path).components() {
            let wanted = match component {
                Component::Normal(name) => name,
                Component::CurDir => continue,
                _ => return None,
            };
            if found.join(wanted).exists() {
                found.push(wanted);
                continue;
            }
            found.push(self.listings.find(&found, wanted)?);
        }
        // A link may lead out of the folder.
        let real = found.canonicalize().ok()?;
        (real.starts_with(root.canonicalize().ok()?) && real.is_file()).then_some(found)
    }
}

impl Resolver for Folder<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let found = self.locate(path);
        let bytes = found.as_ref().map(|found| read_file(found, self.budget)).transpose()?;
        self.opened.borrow_mut().extend(found);
        if let Some(trail) = &self.trail {
            let digest = bytes.as_ref().map(|bytes| digest::of_bytes(bytes, self.budget)).transpose()?;
            trail.borrow_mut().side_files.insert(path.to_owned(), digest);
        }
        Ok(bytes)
    }
}

/// The folder that a file is in. For a bare name that is the current one.
pub(crate) fn parent_folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Reads a text file of ours, with or without a byte-order mark.
pub(crate) fn read_text(path: &Path, budget: &Budget) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_file(path, budget)?).0.into_owned())
}
