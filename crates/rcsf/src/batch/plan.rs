//! Which files a batch takes, and where each one's result goes.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rcsf_scene::{Budget, Code, Error, Report, Result};

use super::{BatchOptions, Recipe, names, record, report_file};
use crate::digest::short;
use crate::folder::parent_folder;
use crate::save::real_path;
use crate::walk::{joined, nothing_to_read, walk};

const PASSED_OVER: Code = Code::warning("batch-passed-over");

/// A folder with inputs, which they share so that each costs little more than its name.
pub(super) struct Place {
    source: PathBuf,
    /// Its counterpart's path from the output folder.
    pub relative: PathBuf,
}

/// One input.
pub(super) struct Item {
    pub place: Arc<Place>,
    pub name: Box<OsStr>,
    /// Its result's name without the extension, where its own is another input's too.
    pub other_stem: Option<Box<OsStr>>,
    /// For a folder that could not be listed.
    pub fault: Option<Error>,
}

impl Item {
    fn new(place: Arc<Place>, name: OsString) -> Self {
        Self { place, name: name.into(), other_stem: None, fault: None }
    }

    /// One that shares its place with no other.
    fn single(path: &Path, relative: &Path) -> Self {
        let (source, name) = path.parent().zip(path.file_name()).unwrap_or((Path::new(""), path.as_os_str()));
        Self::new(
            Arc::new(Place { source: source.to_owned(), relative: relative.to_owned() }),
            name.to_owned(),
        )
    }

    pub fn path(&self) -> PathBuf {
        self.place.source.join(&*self.name)
    }

    pub fn relative(&self) -> PathBuf {
        self.place.relative.join(&*self.name)
    }

    pub fn stem(&self) -> &OsStr {
        self.other_stem.as_deref().or(Path::new(&self.name).file_stem()).unwrap_or_default()
    }
}

/// The inputs of all shards.
#[derive(Default)]
pub(super) struct Plan {
    pub items: Vec<Item>,
    pub report: Report,
    /// The real paths of the files that all results depend on.
    shared: Vec<PathBuf>,
    /// Those of all inputs and their folders. Only a batch that replaces a file pays for finding them.
    real_paths: OnceLock<HashSet<u64>>,
}

impl Plan {
    pub fn of(inputs: &[PathBuf], options: &BatchOptions, budget: &Budget) -> Result<Self> {
        options.recipe.as_ref().map_or(Ok(()), Recipe::check)?;
        let companions = [&options.loading.skeleton, &options.loading.body_model];
        let companions = companions.into_iter().flatten().filter_map(|file| file.path.as_ref());
        let shared = options.recipe.iter().flat_map(|recipe| &recipe.files).chain(companions);
        let mut plan = Self { shared: shared.map(|path| real_path(path)).collect(), ..Self::default() };

        let output = options.recipe.as_ref().map(|recipe| real_path(&recipe.folder));
        let mut seen = HashSet::new();
        for input in inputs.iter().filter(|input| seen.insert(input.as_path())) {
            if !input.is_dir() {
                plan.items.push(Item::single(input, Path::new("")));
                continue;
            }
            // Several folders would mix, so each keeps its name.
            let real = real_path(input);
            let label =
                input.file_name().or(real.file_name()).filter(|_| inputs.len() > 1).unwrap_or_default();
            plan.add_folder(input, Path::new(label), output.as_deref(), budget)?;
        }
        if let ([], [first, ..]) = (&plan.items[..], inputs) {
            return Err(nothing_to_read(first));
        }
        names::settle_clashes(&mut plan.items);
        Ok(plan)
    }

    fn add_folder(
        &mut self,
        root: &Path,
        label: &Path,
        output: Option<&Path>,
        budget: &Budget,
    ) -> Result<()> {
        let (real_root, mut passed_over) = (real_path(root), Vec::new());
        let is_not_output = |relative: &Path| output.is_none_or(|output| real_root.join(relative) != output);
        walk(root, is_not_output, |relative, listing| {
            budget.checkpoint("listing files", self.items.len(), self.items.len() + 1)?;
            let (source, real) = (joined(root, relative), real_root.join(relative));
            let listing = match listing {
                Ok(listing) => listing,
                Err(error) => {
                    let above = label.join(relative.parent().unwrap_or(relative));
                    self.items.push(Item { fault: Some(error), ..Item::single(&source, &above) });
                    return Ok(());
                }
            };
            passed_over.extend(listing.passed_over.iter().map(|name| source.join(name)));
            // Where results are written among the inputs, those of an earlier run are no inputs.
            let is_written_to = output.is_some_and(|output| {
                real.strip_prefix(output).is_ok_and(|below| below == label.join(relative))
            });
            let results = if is_written_to { record::results_in(&source, budget)? } else { HashSet::new() };
            let is_input = |name: &OsString| {
                !results.contains(&short(name.to_string_lossy().as_bytes()))
                    && !self
                        .shared
                        .iter()
                        .any(|file| file.file_name() == Some(name) && file.parent() == Some(&real))
                    && !report_file::is_report(&source.join(name))
            };
            let place = Arc::new(Place { source: source.clone(), relative: label.join(relative) });
            self.items.extend(
                listing.files.into_iter().filter(is_input).map(|name| Item::new(place.clone(), name)),
            );
            Ok(())
        })?;
        if let Some(first) = passed_over.first() {
            let (count, first) = (passed_over.len(), first.display());
            let message =
                format!("links to folders, pipes and devices are not read: {count} of them, such as {first}");
            self.report.add_for(&root.to_string_lossy(), PASSED_OVER, message);
        }
        Ok(())
    }

    /// Whether a path leads to an input, or to a folder that has one in it.
    pub fn reads(&self, path: &Path) -> bool {
        let key = |path: &Path| short(real_path(path).as_os_str().as_encoded_bytes());
        let all = self.real_paths.get_or_init(|| {
            let places = self.items.chunk_by(|a, b| a.place.source == b.place.source);
            let folders = places.map(|items| key(parent_folder(&items[0].path())));
            let files = self.items.iter().map(Item::path).chain(self.shared.iter().cloned());
            folders.chain(files.map(|file| key(&file))).collect()
        });
        all.contains(&key(path))
    }
}
