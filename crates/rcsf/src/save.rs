//! From an [`Asset`] to files. An output is written whole or not at all, and never replaces an input.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use rcsf_formats::OutputFile;
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};

use crate::staging::{self, Staged};
use crate::{Asset, EncodeOptions, Outcome};

/// How to write files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// Replaces files that exist. An input is never replaced.
    pub force: bool,
    /// More files that count as inputs, such as joint maps.
    pub inputs: Vec<PathBuf>,
    /// What goes into the files, for [`Asset::save`].
    pub encoding: EncodeOptions,
}

impl SaveOptions {
    /// Refuses a path that may not be written, so that a caller can fail before long work.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_against(path.as_ref(), &[])
    }

    fn check_against(&self, path: &Path, more_inputs: &[PathBuf]) -> Result<()> {
        let real = real_path(path);
        let (cause, remedy) = match real.metadata() {
            Err(_) if path.symlink_metadata().is_err() => return Ok(()),
            Ok(found) if !found.is_file() => ("it is a folder or a device", "Give the name of a file"),
            _ if self.inputs.iter().chain(more_inputs).any(|input| real_path(input) == real) => (
                "it is one of the inputs, which are never replaced",
                "Choose another name or folder for the output",
            ),
            _ if self.force => return Ok(()),
            _ => ("it exists already", "Add --force to replace it, or choose another name"),
        };
        Err(Error::new(ErrorKind::WouldOverwrite, cause).with_remedy(remedy).in_file(path.display()))
    }
}

/// Whether a Unity `.meta` is there, which its editor rewrites and its user changes.
pub(crate) fn is_import_settings(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "meta") && path.is_file()
}

/// Where a path leads once the folders that it names have been made.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.components().fold(PathBuf::new(), |mut real, component| {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
        real.canonicalize().unwrap_or(real)
    })
}

/// A result in memory, ready to be saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The main file, then any side files.
    pub files: Vec<OutputFile>,
    /// What was assumed, changed and lost, from reading the inputs to writing these.
    pub report: Report,
    /// What the Second Life gate made of a Bento mesh. Only with `keep_unproven` is it anything but `Agrees`.
    pub outcome: Option<Outcome>,
    pub(crate) inputs: Vec<PathBuf>,
    /// Whether the first file has a name of its own, as the others do.
    pub(crate) is_split: bool,
}

impl Asset {
    /// Writes it to disk, in the format that the path's extension gives. Side files go beside it.
    ///
    /// ```
    /// # let (folder, budget) = (tempfile::tempdir().unwrap(), rcsf::Budget::default());
    /// let (body, path) = (rcsf::Asset::mannequin(), folder.path().join("body.gltf"));
    /// body.save(&path, &Default::default(), &budget).unwrap();
    /// assert!(path.with_extension("bin").exists());
    ///
    /// let again = body.save(&path, &Default::default(), &budget);
    /// assert_eq!(again.unwrap_err().kind(), rcsf::ErrorKind::WouldOverwrite);
    /// ```
    pub fn save(&self, path: impl AsRef<Path>, options: &SaveOptions, budget: &Budget) -> Result<Report> {
        let (path, budget) = (path.as_ref(), &budget.timed());
        let output = self.encode_with(
            &path.file_name().unwrap_or_default().to_string_lossy(),
            &options.encoding,
            budget,
        )?;
        output.save(path, options, budget)?;
        Ok(output.report)
    }
}

impl Output {
    pub(crate) fn single(name: &str, bytes: Vec<u8>, report: Report, inputs: Vec<PathBuf>) -> Self {
        Self { files: vec![OutputFile::new(name, bytes)], report, outcome: None, inputs, is_split: false }
    }

    /// Writes the main file at `path` and the side files beside it, and returns their paths.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        options: &SaveOptions,
        budget: &Budget,
    ) -> Result<Vec<PathBuf>> {
        let (files, mut new, budget) = (self.placed(path.as_ref()), Vec::new(), &budget.timed());
        for (index, (path, bytes)) in files.iter().enumerate() {
            // Two formats of one character share their textures.
            let is_as_long = |found: std::fs::Metadata| found.is_file() && found.len() == bytes.len() as u64;
            if index > 0
                && path.metadata().is_ok_and(is_as_long)
                && std::fs::read(path).is_ok_and(|old| old == **bytes)
            {
                continue;
            }
            options.check_against(path, &self.inputs)?;
            new.push((path, bytes));
        }
        let staged = new.into_iter().map(|(path, bytes)| Staged::holding(bytes, path, options.force, budget));
        // The main file comes last, so that it never names a side file that is not there.
        staging::commit(staged.collect::<Result<Vec<_>>>()?.into_iter().rev())?;
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    /// Each file's path and bytes, with the main one at `path`. A Unity `.meta` keeps the GUID of the one that is there.
    pub(crate) fn placed(&self, path: &Path) -> Vec<(PathBuf, Cow<'_, [u8]>)> {
        let files = self.files.iter().enumerate().map(|(index, file)| {
            let path =
                if index == 0 && !self.is_split { path.to_owned() } else { path.with_file_name(&file.name) };
            let old_meta = is_import_settings(&path).then(|| std::fs::read(&path).ok());
            let kept = old_meta.flatten().and_then(|old| rcsf_formats::with_guid_of(&file.bytes, &old));
            (path, kept.map_or(Cow::Borrowed(&file.bytes[..]), Cow::Owned))
        });
        files.collect()
    }
}
