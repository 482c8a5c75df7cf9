//! Files that are written out of sight, and get their names only when they are whole.
//!
//! On Linux such a file has no name at all, so a process that is killed leaves nothing of it. Where the file system
//! cannot do that, it has a hidden name and is locked for as long as its writer lives.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use rcsf_scene::{Budget, Result};
use tempfile::TempPath;

use crate::folder::{BYTES_PER_CHECKPOINT, io_error, parent_folder};

const PREFIX: &str = ".rcsf-";
const SUFFIX: &str = ".part";

/// The hidden names that this process has made and not yet given up.
static HIDDEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// Shared by whoever makes a name, so that `abandon_saves` never comes between the files of one result.
static NAMING: RwLock<()> = RwLock::new(());

fn hidden() -> MutexGuard<'static, Vec<PathBuf>> {
    HIDDEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a program that is about to exit, as on Ctrl-C: removes every file that is still being written. Saving
/// blocks for ever afterwards, on all threads.
#[cfg(feature = "cli")]
pub fn abandon_saves() {
    std::mem::forget(NAMING.write());
    hidden().drain(..).for_each(|path| _ = fs::remove_file(path));
}

/// A path's place in [`HIDDEN`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        hidden().retain(|path| *path != self.0);
    }
}

/// A file on its way to `path`. Dropping it leaves no trace.
pub(crate) struct Staged {
    file: File,
    name: Option<(TempPath, Listed)>,
    path: PathBuf,
    replaces: bool,
}

impl Staged {
    /// Makes the folder too. Unless it `replaces`, committing fails if the path is taken by then.
    pub fn new(path: &Path, replaces: bool) -> Result<Self> {
        let folder = parent_folder(path);
        fs::create_dir_all(folder).map_err(|error| io_error(&error, "made", folder))?;
        match nameless::create(folder) {
            Some(file) => Ok(Self { file, name: None, path: path.to_owned(), replaces }),
            None => Self::named(path, replaces).map_err(|error| io_error(&error, "written", path)),
        }
    }

    fn named(path: &Path, replaces: bool) -> io::Result<Self> {
        let _naming = NAMING.read();
        let (file, name) = with_hidden_name(path, |name| {
            // Made as any other file is, so that it gets the user's usual permissions.
            let file = File::create_new(name)?;
            _ = file.lock();
            // Another process may have swept it away before it was locked. This error makes for another name.
            if name.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
        })?;
        Ok(Self { file, name: Some(name), path: path.to_owned(), replaces })
    }

    pub fn holding(bytes: &[u8], path: &Path, replaces: bool, budget: &Budget) -> Result<Self> {
        let mut staged = Self::new(path, replaces)?;
        for (index, chunk) in bytes.chunks(BYTES_PER_CHECKPOINT).enumerate() {
            budget
                .checkpoint("saving", index * BYTES_PER_CHECKPOINT, bytes.len())
                .map_err(|error| error.in_file(path.display()))?;
            staged.append(chunk)?;
        }
        Ok(staged)
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| io_error(&error, "written", &self.path))
    }

    fn appear(self) -> io::Result<()> {
        let (name, _listed) = match self.name {
            Some(name) => name,
            None => match nameless::link(&self.file, &self.path) {
                // Only renaming replaces a file in one step.
                Err(error) if self.replaces && error.kind() == io::ErrorKind::AlreadyExists => {
                    _ = self.file.lock();
                    with_hidden_name(&self.path, |name| nameless::link(&self.file, name))?.1
                }
                linked => return linked,
            },
        };
        let persisted =
            if self.replaces { name.persist(&self.path) } else { name.persist_noclobber(&self.path) };
        persisted.map_err(|failure| failure.error)
    }
}

fn with_hidden_name<T>(
    beside: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, (TempPath, Listed))> {
    let made = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(parent_folder(beside), make)?;
    let (made, name) = made.into_parts();
    hidden().push(name.to_path_buf());
    let listed = Listed(name.to_path_buf());
    Ok((made, (name, listed)))
}

/// Gives the files their names, in this order.
pub(crate) fn commit(files: impl IntoIterator<Item = Staged>) -> Result<()> {
    let _naming = NAMING.read();
    files.into_iter().try_for_each(|staged| {
        let path = staged.path.clone();
        staged.appear().map_err(|error| io_error(&error, "written", &path))
    })
}

/// Removes what killed processes were writing in a folder, and leaves what running ones are.
pub(crate) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_staged = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if entry.file_name().to_str().is_some_and(is_staged)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, PathBuf, io};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        // Without /proc it could never be named.
        Some(File::from(file)).filter(|file| handle(file).exists())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_folder: &Path) -> Option<File> {
        None
    }

    pub fn link(_file: &File, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// No public call reaches the hidden names on a file system that has nameless files.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_a_hidden_name_outlives_a_sweep_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (path, count) = (folder.path().join("a.glb"), || fs::read_dir(&folder).unwrap().count());
        let stage = |bytes: &[u8], replaces: bool| {
            let mut staged = Staged::named(&path, replaces).unwrap();
            staged.append(bytes).unwrap();
            sweep(folder.path());
            staged
        };
        let dropped = stage(b"never", false);
        assert_eq!((count(), hidden().len(), path.exists()), (1, 1, false));
        drop(dropped);
        assert_eq!(count(), 0);

        commit([stage(b"first", false)]).unwrap();
        assert!(commit([stage(b"second", false)]).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"first");
        commit([stage(b"third", true)]).unwrap();
        assert_eq!((fs::read(&path).unwrap(), count(), hidden().len()), (b"third".to_vec(), 1, 0));
    }
}
