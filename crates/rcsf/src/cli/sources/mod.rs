//! Where the names on a command line lead: to what a request holds in memory, or else to the disk.

mod sniff;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{
    Asset, Budget, Companion, Error, ErrorKind, JointMap, Limit, LoadOptions, Markers, Profile, Resolver,
    Result, Standard,
};

/// By default, the disk alone.
#[derive(Clone, Default)]
pub struct Sources {
    pub assets: BTreeMap<String, Arc<Asset>>,
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub is_off_disk: bool,
}

impl Sources {
    pub fn without_disk() -> Self {
        Self { is_off_disk: true, ..Self::default() }
    }

    /// The files that a name stands for, which are many for a folder on disk.
    pub fn inputs(&self, path: &Path) -> Result<Vec<PathBuf>> {
        if self.is_off_disk || self.holds(path) {
            Ok(vec![path.to_owned()])
        } else {
            crate::find_inputs(path)
        }
    }

    pub fn asset(&self, path: &Path, options: &LoadOptions, budget: &Budget) -> Result<Asset> {
        let name = path.to_string_lossy();
        if let Some(loaded) = self.assets.get(&*name) {
            return corrected(loaded, options, budget).map_err(|error| error.in_file(loaded.name()));
        } else if name == Asset::MANNEQUIN {
            return Asset::mannequin().corrected(options, budget);
        }
        let Some(bytes) = self.file(path, budget)? else { return crate::load(path, options, budget) };
        let beside =
            Beside { files: &self.files, folder: &name[..name.rfind('/').map_or(0, |slash| slash + 1)] };
        let named = match path.extension() {
            Some(_) => name.to_string(),
            None => format!(
                "{name}.{}",
                sniff::format_of(bytes).map_err(|error| error.in_file(&name))?.extension()
            ),
        };
        crate::load_bytes(&named, bytes, &beside, options, budget)
    }

    pub fn standard(&self, path: &Path, budget: &Budget) -> Result<Standard> {
        if !self.is_given(path) {
            return Standard::load(path, budget);
        } else if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            return Standard::of(&self.asset(path, &LoadOptions::default(), budget)?, budget);
        }
        self.text(path, budget, Standard::parse)?.map_or_else(|| Standard::load(path, budget), Ok)
    }

    pub fn profile(&self, path: &Path, budget: &Budget) -> Result<Profile> {
        if self.is_given(path) {
            self.standard(path, budget).map(Profile::from)
        } else {
            Profile::load(path, budget)
        }
    }

    pub fn map(&self, path: &Path, budget: &Budget) -> Result<JointMap> {
        self.text(path, budget, JointMap::parse)?.map_or_else(|| JointMap::load(path, budget), Ok)
    }

    pub fn markers(&self, path: &Path, budget: &Budget) -> Result<Markers> {
        self.text(path, budget, Markers::parse)?.map_or_else(|| Markers::load(path, budget), Ok)
    }

    pub fn companion(&self, path: &Path, budget: &Budget) -> Result<Companion> {
        let held = self.file(path, budget)?.cloned();
        held.map_or_else(|| Companion::load(path, budget), |bytes| Ok(Companion::from_bytes(bytes)))
    }

    fn holds(&self, path: &Path) -> bool {
        let name = path.to_string_lossy();
        self.assets.contains_key(&*name) || self.files.contains_key(&*name)
    }

    /// Whether a standard or a profile must be found in memory. With no extension it may be a built-in one.
    fn is_given(&self, path: &Path) -> bool {
        self.holds(path) || (self.is_off_disk && path.extension().is_some())
    }

    /// `None` if it is to be read from disk.
    fn file(&self, path: &Path, budget: &Budget) -> Result<Option<&Arc<[u8]>>> {
        let name = path.to_string_lossy();
        let found = match self.files.get(&*name) {
            Some(bytes) => budget.check(Limit::InputBytes, bytes.len() as u64).map(|()| Some(bytes)),
            None if self.is_off_disk => Err(Error::new(ErrorKind::Io, "no file of this name was given")
                .with_remedy("Add it to the request")),
            None => Ok(None),
        };
        found.map_err(|error| error.in_file(name))
    }

    fn text<T>(&self, path: &Path, budget: &Budget, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
        let parsed = self.file(path, budget)?.map(|bytes| parse(&encoding_rs::UTF_8.decode(bytes).0));
        parsed.transpose().map_err(|error| error.in_file(path.display()))
    }
}

/// A loaded asset with what can still be corrected of it.
fn corrected(loaded: &Asset, options: &LoadOptions, budget: &Budget) -> Result<Asset> {
    if options.fps.is_some() || options.skeleton.is_some() || options.body_model.is_some() {
        let error = Error::new(ErrorKind::InvalidOption, "it is loaded already");
        return Err(error.with_remedy("Give --in-fps, --skeleton and --body-model when it is loaded"));
    }
    let has_map = options.map != JointMap::default();
    if options.unit.is_none() && options.up.is_none() && !has_map {
        // Searched for on the original, so that its next use finds the humanoid there.
        loaded.identified(budget)?;
        return Ok(loaded.clone());
    }
    let map = if has_map { options.map.clone() } else { JointMap::of_search(loaded.map.clone()) };
    loaded.clone().corrected(&LoadOptions { map, ..options.clone() }, budget)
}

/// The files in an input's folder and below it, in any letter case.
struct Beside<'a> {
    files: &'a BTreeMap<String, Arc<[u8]>>,
    /// Empty, or with a slash at its end.
    folder: &'a str,
}

impl Resolver for Beside<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let find = |path: &str| {
            let name = format!("{}{path}", self.folder);
            let alike = || self.files.iter().find(|(other, _)| other.to_lowercase() == name.to_lowercase());
            self.files.get(&name).or_else(|| alike().map(|(_, bytes)| bytes))
        };
        // Files that were uploaded one by one have lost their folders.
        let found = find(path.trim_start_matches("./")).or_else(|| find(path.rsplit('/').next()?));
        Ok(found.map(|bytes| bytes.to_vec()))
    }
}
