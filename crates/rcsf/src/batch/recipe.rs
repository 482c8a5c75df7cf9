//! Where a batch's results go, and what they depend on beside their own inputs.

use std::path::{Path, PathBuf};

use rcsf_scene::{Budget, Error, ErrorKind, Result};

use crate::digest::{self, Digest};
use crate::{Asset, LoadOptions, Standard};

/// Where a batch's results go, and all that its work depends on beside each input. A result is redone when any of
/// it changes.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub(super) folder: PathBuf,
    pub(super) extension: String,
    options: String,
    pub(super) files: Vec<PathBuf>,
}

impl Recipe {
    /// Results go below `folder`, with names that end in `extension`. `options` is any text that differs whenever the
    /// work would give other bytes, such as the `Debug` form of its options.
    pub fn new(folder: impl AsRef<Path>, extension: &str, options: impl Into<String>) -> Self {
        let extension = extension.trim_start_matches('.').to_owned();
        Self { folder: folder.as_ref().to_owned(), extension, options: options.into(), files: Vec::new() }
    }

    /// Adds a file that all results depend on, such as a joint map. It is never replaced, or taken for an input
    /// where a folder holds it.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>) -> Self {
        self.files.push(path.as_ref().to_owned());
        self
    }

    /// Likewise the files that an asset was made from, with their side files.
    #[must_use]
    pub fn with_asset(self, asset: &Asset) -> Self {
        asset.inputs.iter().fold(self, Self::with_file)
    }

    /// Likewise the files that a standard was read from.
    #[must_use]
    pub fn with_standard(self, standard: &Standard) -> Self {
        standard.inputs.iter().fold(self, Self::with_file)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.extension.is_empty() || !self.extension.chars().all(char::is_alphanumeric) {
            let error = Error::new(ErrorKind::InvalidOption, format!("{:?} is no extension", self.extension));
            return Err(error.with_remedy("Give one such as glb"));
        }
        if self.folder.exists() && !self.folder.is_dir() {
            let error =
                Error::new(ErrorKind::WouldOverwrite, "it is a file, and a batch writes into a folder");
            return Err(error.with_remedy("Give the name of a folder").in_file(self.folder.display()));
        }
        Ok(())
    }

    /// One hash of the options, and one of the files that all results depend on.
    pub(super) fn digests(&self, loading: &LoadOptions, budget: &Budget) -> Result<[Digest; 2]> {
        let plain = LoadOptions { skeleton: None, body_model: None, textures: None, ..loading.clone() };
        let of_file = |path: &PathBuf| {
            digest::of_file(path, budget)?.ok_or_else(|| {
                Error::new(
                    ErrorKind::Io,
                    "it is no plain file, so a later run could not tell if it has changed",
                )
                .with_remedy("Save it as a file")
                .in_file(path.display())
            })
        };
        let mut shared = self.files.iter().map(of_file).collect::<Result<Vec<_>>>()?;
        for companion in [&loading.skeleton, &loading.body_model] {
            shared.push(digest::of_bytes(companion.as_ref().map_or(&[], |file| &file.bytes), budget)?);
        }
        let options = format!("{}\n{plain:?}", self.options);
        Ok([
            digest::of_bytes(options.as_bytes(), budget)?,
            digest::of_bytes(shared.concat().as_bytes(), budget)?,
        ])
    }
}
