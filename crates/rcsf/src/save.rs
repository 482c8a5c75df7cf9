//! From an [`Asset`] to files. An output is written whole or not at all, and never replaces an input.

use std::io::Write;
use std::path::{Path, PathBuf};

use rcsf_formats::{Format, OutputFile};
use rcsf_scene::{Budget, Error, ErrorKind, Report, Result};

use crate::Asset;
use crate::folder::{io_error, parent_folder};

/// How to write files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveOptions {
    /// Replaces files that exist. An input is never replaced.
    pub force: bool,
}

impl SaveOptions {
    /// Refuses a path that exists and may not be replaced, so that a caller can fail before long work.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let refusal = |cause: &str, remedy: &str| {
            Err(Error::new(ErrorKind::WouldOverwrite, cause).with_remedy(remedy).in_file(path.display()))
        };
        match path.symlink_metadata() {
            Ok(_) if path.is_dir() => refusal("it is a folder", "Give the name of a file"),
            Ok(_) if !path.is_file() && path.exists() => {
                refusal("it is a device or a pipe", "Give the name of a file")
            }
            Ok(_) if !self.force => {
                refusal("it exists already", "Add --force to replace it, or choose another name")
            }
            _ => Ok(()),
        }
    }
}

/// A result in memory, ready to be saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The main file, then any side files.
    pub files: Vec<OutputFile>,
    /// What was assumed, changed and lost, from reading the inputs to writing these.
    pub report: Report,
    pub(crate) inputs: Vec<PathBuf>,
}

impl Asset {
    /// Writes it in memory, in the format that the extension of `name` gives.
    pub fn encode(&self, name: &str, budget: &Budget) -> Result<Output> {
        let (mut report, mut own) = (self.report.clone(), Report::default());
        let files =
            Format::write(&self.scene, name, budget, &mut own).map_err(|error| error.in_file(name))?;
        report.absorb(own, name);
        Ok(Output { files, report, inputs: self.inputs.clone() })
    }

    /// Writes it to disk, in the format that the path's extension gives. Side files go beside it.
    pub fn save(&self, path: impl AsRef<Path>, options: &SaveOptions, budget: &Budget) -> Result<Report> {
        let path = path.as_ref();
        let output = self.encode(&path.file_name().unwrap_or_default().to_string_lossy(), budget)?;
        output.save(path, options)?;
        Ok(output.report)
    }
}

impl Output {
    pub(crate) fn single(name: &str, bytes: Vec<u8>, report: Report, inputs: Vec<PathBuf>) -> Self {
        Self { files: vec![OutputFile::new(name, bytes)], report, inputs }
    }

    /// Writes the main file at `path` and the side files beside it, and returns their paths.
    pub fn save(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<Vec<PathBuf>> {
        let path = path.as_ref();
        let sides = self.files.iter().skip(1).map(|file| path.with_file_name(&file.name));
        let paths: Vec<PathBuf> = std::iter::once(path.to_owned()).chain(sides).collect();
        for path in &paths {
            let real = path.canonicalize().ok();
            if real.is_some() && self.inputs.iter().any(|input| input.canonicalize().ok() == real) {
                let error = Error::new(
                    ErrorKind::WouldOverwrite,
                    "it is one of the inputs, which are never replaced",
                );
                return Err(error
                    .with_remedy("Choose another name or folder for the output")
                    .in_file(path.display()));
            }
            options.check(path)?;
        }

        let folder = parent_folder(path);
        std::fs::create_dir_all(folder).map_err(|error| io_error(&error, "made", folder))?;
        let stage = |(file, path): (&OutputFile, &PathBuf)| {
            // Made as any other file is, so that it gets the user's usual permissions.
            let create = |temporary: &Path| std::fs::File::create_new(temporary);
            let staged = tempfile::Builder::new().prefix(".rcsf-").make_in(folder, create);
            let written = staged.and_then(|mut staged| staged.write_all(&file.bytes).map(|()| staged));
            written.map_err(|error| io_error(&error, "written", path))
        };
        let staged = self.files.iter().zip(&paths).map(stage).collect::<Result<Vec<_>>>()?;
        // The main file comes last, so that it never names a side file that is not there.
        for (staged, path) in staged.into_iter().zip(&paths).rev() {
            let persisted = if options.force { staged.persist(path) } else { staged.persist_noclobber(path) };
            persisted.map_err(|failure| io_error(&failure.error, "written", path))?;
        }
        Ok(paths)
    }
}
