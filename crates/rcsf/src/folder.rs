//! Reading from disk: an input, and the side files in its folder.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rcsf_formats::Resolver;
use rcsf_scene::{Budget, Error, ErrorKind, Limit, Result};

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
    file.take(budget.limit(Limit::InputBytes).saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    within_budget(bytes.len() as u64)?;
    Ok(bytes)
}

/// Finds side files in an input's folder and below it, and nowhere else: the input may be a stranger's.
pub(crate) struct Folder<'a> {
    root: PathBuf,
    budget: &'a Budget,
    pub opened: RefCell<Vec<PathBuf>>,
}

impl<'a> Folder<'a> {
    pub fn of(input: &Path, budget: &'a Budget) -> Self {
        Self { root: parent_folder(input).to_owned(), budget, opened: RefCell::default() }
    }

    /// Letter case is ignored, since most files are made on systems that ignore it.
    fn locate(&self, path: &str) -> Option<PathBuf> {
        let mut found = self.root.clone();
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
            let lower = wanted.to_string_lossy().to_lowercase();
            let names = fs::read_dir(&found).ok()?.flatten().map(|entry| entry.file_name());
            found.push(names.filter(|name| name.to_string_lossy().to_lowercase() == lower).min()?);
        }
        // A link may lead out of the folder.
        let real = found.canonicalize().ok()?;
        (real.starts_with(self.root.canonicalize().ok()?) && real.is_file()).then_some(found)
    }
}

impl Resolver for Folder<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(found) = self.locate(path) else { return Ok(None) };
        let bytes = read_file(&found, self.budget)?;
        self.opened.borrow_mut().push(found);
        Ok(Some(bytes))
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
