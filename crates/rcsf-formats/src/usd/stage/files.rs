//! The layers of one input, which come only from its packages and from the Resolver.

use std::collections::{BTreeMap, HashMap};

use rcsf_scene::{Code, Error, Limit, Result};

use crate::Resolver;
use crate::files::file_name;
use crate::import::Archive;
use crate::job::{Job, Note};
use crate::usd::layer::Layer;

const MISSING: Note = Note(
    Code::warning("usd-layer-missing"),
    "these layers were not found in the file's folder or package, so what they hold is missing",
);

/// Real packages are at most two deep, and an archive can be made to hold itself.
const DEEPEST_PACKAGE: usize = 8;

/// A layer, and the folder that its asset paths start from.
pub(in crate::usd) struct File {
    pub layer: Layer,
    folder: String,
}

impl File {
    /// The path from the input's folder to an asset. A package counts as a folder: `a.usdz[b]` is `a.usdz/b`.
    pub fn locate(&self, asset: &str) -> String {
        let is_absolute = asset.starts_with(['/', '\\']) || asset.contains(':');
        let unpacked = asset.replace(".usdz[", ".usdz/");
        let asset = if unpacked == asset { asset } else { unpacked.trim_end_matches(']') };
        // The author's own folders cannot be reached, but the file may have been copied beside the layer.
        let asset = if is_absolute { file_name(asset) } else { asset };
        let mut parts = Vec::new();
        for part in self.folder.split('/').chain(asset.split(['/', '\\'])) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }
}

pub(in crate::usd) struct Files<'a> {
    /// The input's own layer is the first.
    pub opened: Vec<File>,
    by_path: HashMap<String, Option<usize>>,
    packed: BTreeMap<String, Vec<u8>>,
    outside: &'a dyn Resolver,
}

impl Resolver for Files<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.packed.get(path).map_or_else(|| self.outside.read(path), |bytes| Ok(Some(bytes.clone())))
    }
}

impl<'a> Files<'a> {
    pub fn new(name: &str, bytes: &[u8], outside: &'a dyn Resolver, job: &mut Job<'_>) -> Result<Self> {
        let by_path = HashMap::from([(name.to_owned(), Some(0))]);
        let mut files = Self { opened: Vec::new(), by_path, packed: BTreeMap::new(), outside };
        files.add("", bytes, 0, job)?;
        Ok(files)
    }

    /// The layer that `asset` names in the layer `from`.
    pub fn open(&mut self, from: usize, asset: &str, job: &mut Job<'_>) -> Result<Option<usize>> {
        let asset = asset.split(":SDF_FORMAT_ARGS").next().unwrap_or(asset);
        let path = self.opened[from].locate(asset);
        let packages = path.match_indices(".usdz/").map(|(at, _)| &path[..at + ".usdz".len()]);
        for package in packages.take(DEEPEST_PACKAGE) {
            self.open_path(package, job)?;
        }
        let found = self.open_path(&path, job)?;
        if found.is_none() {
            job.notes.add(MISSING, asset);
        }
        Ok(found)
    }

    fn open_path(&mut self, path: &str, job: &mut Job<'_>) -> Result<Option<usize>> {
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        // Pixar's library can also refer to Alembic, MaterialX and more, through plug-ins.
        let is_usd =
            path.rsplit_once('.').is_some_and(|(_, end)| end.to_ascii_lowercase().starts_with("usd"));
        let mut found = None;
        if let Some(bytes) = if is_usd { self.read(path)? } else { None } {
            job.tally.budget.check(Limit::InputBytes, bytes.len() as u64)?;
            job.tally.decoded(bytes.len() as u64)?;
            found = Some(self.add(path, &bytes, 0, job).map_err(|error| within(error, path))?);
        }
        self.by_path.insert(path.to_owned(), found);
        Ok(found)
    }

    /// Parses a layer, or unpacks a package and parses its first entry.
    fn add(&mut self, path: &str, bytes: &[u8], depth: usize, job: &mut Job<'_>) -> Result<usize> {
        if !bytes.starts_with(b"PK") {
            let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
            self.opened.push(File { layer: Layer::parse(bytes, &mut job.tally)?, folder });
            return Ok(self.opened.len() - 1);
        }
        if depth == DEEPEST_PACKAGE {
            return Err(Error::corrupt("its packages are nested too deeply"));
        }
        let archive = Archive::open(bytes)?;
        let inside = |name: &str| {
            // Some archivers on Windows store its separator.
            let name = name.replace('\\', "/");
            if path.is_empty() { name } else { format!("{path}/{name}") }
        };
        for name in archive.names() {
            self.packed.extend(archive.read(name, &mut job.tally)?.map(|bytes| (inside(name), bytes)));
        }
        let is_layer = |name: &&str| name.rsplit_once('.').is_some_and(|(_, end)| end.starts_with("usd"));
        let first =
            archive.names().find(is_layer).ok_or_else(|| Error::corrupt("the package holds no USD layer"))?;
        let bytes = self.packed.remove(&inside(first)).unwrap_or_default();
        let file = self.add(&inside(first), &bytes, depth + 1, job).map_err(|error| within(error, first))?;
        self.by_path.insert(inside(first), Some(file));
        Ok(file)
    }
}

/// Puts a layer's name before the place in it, so that the message still names the input.
fn within(error: Error, layer: &str) -> Error {
    let place = error.place().map_or_else(|| layer.to_owned(), |place| format!("{layer}, {place}"));
    let renamed = Error::new(error.kind(), error.cause()).at(place);
    error.remedy().into_iter().fold(renamed, Error::with_remedy)
}
