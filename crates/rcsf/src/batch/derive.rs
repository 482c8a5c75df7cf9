//! Whether a result is current, and which files a new one may replace.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rcsf_formats::GENERATOR;
use rcsf_scene::{Budget, Code, Error, ErrorKind, Result};

use super::names::caseless;
use super::plan::{Item, Plan};
use super::record::{self, Hashed, Record};
use super::row::Facts;
use super::{BatchOptions, Product, Recipe};
use crate::digest::{self, Digest};
use crate::folder::{Folder, Trail, parent_folder};
use crate::save::{is_import_settings, real_path};
use crate::staging::{self, Staged};
use crate::{Output, SaveOptions};

const RENAMED: Code = Code::changed("batch-result-renamed");

/// What all results of one run share.
pub(super) struct Deriving<'a> {
    recipe: &'a Recipe,
    plan: &'a Plan,
    force: bool,
    options: Digest,
    shared: Digest,
    /// Each file of this run's results, and its content. The names of side files are not known beforehand.
    claims: Mutex<HashMap<u64, u64>>,
}

/// One input's result, and what an earlier run left of it.
pub(super) struct Target<'a> {
    item: &'a Item,
    path: PathBuf,
    record: Option<Record>,
}

impl Target<'_> {
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// The path of a file that its record names. Its own name may be no valid text.
    fn beside(&self, name: &str) -> PathBuf {
        if name == self.name() { self.path.clone() } else { self.path.with_file_name(name) }
    }

    /// The input's path from the result's folder, which stays when both are moved together.
    fn source(&self) -> String {
        let [input, folder] = [&self.item.path(), &self.path].map(|file| real_path(parent_folder(file)));
        let common = input.iter().zip(&folder).take_while(|(a, b)| a == b).count();
        let up = folder.iter().skip(common).map(|_| "..".into());
        let down = input.iter().skip(common).chain([&*self.item.name]).map(|part| part.to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }

    /// The input that the record is of, if that is another file which still exists.
    fn rival(&self) -> Option<PathBuf> {
        let source = real_path(&parent_folder(&self.path).join(&self.record.as_ref()?.source));
        (source.exists() && source != real_path(&self.item.path())).then_some(source)
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn refusal(path: &Path, cause: impl Into<String>, remedy: &str) -> Error {
    Error::new(ErrorKind::WouldOverwrite, cause).with_remedy(remedy).in_file(path.display())
}

impl<'a> Deriving<'a> {
    /// Also clears away what a killed run left.
    pub fn new(recipe: &'a Recipe, plan: &'a Plan, options: &BatchOptions, budget: &Budget) -> Result<Self> {
        let places: HashSet<&Path> = plan.items.iter().map(|item| &*item.place.relative).collect();
        for (done, place) in places.iter().enumerate() {
            budget.checkpoint("listing files", done, places.len())?;
            let folder = recipe.folder.join(place);
            staging::sweep(&folder.join(record::FOLDER));
            staging::sweep(&folder);
        }
        let (force, [options, shared]) = (options.force, recipe.digests(&options.loading, budget)?);
        Ok(Self { recipe, plan, force, options, shared, claims: Mutex::default() })
    }

    pub fn target<'i>(&self, item: &'i Item) -> Result<Target<'i>> {
        let mut name = item.stem().to_owned();
        name.push(format!(".{}", self.recipe.extension));
        let path = self.recipe.folder.join(&item.place.relative).join(name);
        let record = Record::read(&Record::path_for(&path))
            .or_else(|error| if self.force { Ok(None) } else { Err(error) })?;
        Ok(Target { item, path, record })
    }

    /// What the record says, if the result is whole and nothing that it was made from has changed.
    pub fn current(
        &self,
        target: &Target<'_>,
        folder: &Folder<'_>,
        budget: &Budget,
    ) -> Result<Option<Facts>> {
        let is_of_this_job = |record: &&Record| {
            (&*record.generator, &record.options, &record.shared) == (GENERATOR, &self.options, &self.shared)
                && record.input.name == target.item.name.to_string_lossy()
        };
        let Some(record) = target.record.as_ref().filter(is_of_this_job) else { return Ok(None) };
        let outputs: Vec<PathBuf> = record.outputs.iter().map(|file| target.beside(&file.name)).collect();
        let input = (Some(target.item.path()), Some(&record.input.blake3));
        let side_files = record.side_files.iter().map(|(name, then)| (folder.locate(name), then.as_ref()));
        let results = outputs.iter().zip(&record.outputs).filter(|(path, _)| !is_import_settings(path));
        let results = results.map(|(path, then)| (Some(path.clone()), Some(&then.blake3)));
        for (path, then) in [input].into_iter().chain(side_files).chain(results) {
            if path.map_or(Ok(None), |path| digest::of_file(&path, budget))?.as_ref() != then {
                return Ok(None);
            }
        }
        self.claim(&outputs, &record.outputs)?;
        Ok(Some(Facts { outputs, is_current: true, is_valid: record.valid, details: record.details.clone() }))
    }

    /// Saves a result with its record.
    pub fn save(
        &self,
        target: &Target<'_>,
        trail: Trail,
        mut product: Product,
        budget: &Budget,
    ) -> Result<Facts> {
        if let Some(output) = product.output.as_mut().filter(|_| target.item.other_stem.is_some()) {
            let message =
                format!("another input has the same name, so its result is called {}", target.name());
            output.report.add_for(&target.item.path().to_string_lossy(), RENAMED, message);
        }
        let facts = product.facts();
        let Some(output) = &product.output else { return Ok(facts) };
        let files = output.placed(&target.path);
        let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
        let hashed = |(path, bytes): &(PathBuf, std::borrow::Cow<'_, [u8]>)| {
            Ok(Hashed { name: name_of(path), blake3: digest::of_bytes(bytes, budget)? })
        };
        let outputs = files.iter().map(hashed).collect::<Result<Vec<_>>>()?;
        self.claim(&paths, &outputs)?;

        let own = own_files(target, budget)?;
        let mut staged = Vec::new();
        for ((path, bytes), new) in files.iter().zip(&outputs) {
            let is_taken = path.symlink_metadata().is_ok();
            if is_taken {
                self.refuse_inputs(path, output)?;
                let is_as_before = target.record.iter().any(|record| record.outputs.contains(new));
                if (is_as_before && is_import_settings(path))
                    || digest::of_file(path, budget)?.as_ref() == Some(&new.blake3)
                {
                    continue;
                }
                self.refuse_foreign(path, target, own.iter().any(|file| file.name == new.name))?;
            }
            staged.push(Staged::holding(bytes, path, is_taken, budget)?);
        }
        let record = Record {
            version: record::VERSION,
            generator: GENERATOR.to_owned(),
            options: self.options.clone(),
            shared: self.shared.clone(),
            source: target.source(),
            input: Hashed { name: target.item.name.to_string_lossy().into_owned(), blake3: trail.input },
            side_files: trail.side_files,
            earlier: own.into_iter().filter(|file| !outputs.contains(file)).collect(),
            outputs,
            valid: facts.is_valid,
            details: facts.details,
        };
        let text = format!("{}\n", serde_json::json!(record));
        staged.push(Staged::holding(text.as_bytes(), &Record::path_for(&target.path), true, budget)?);
        // The record first and the main file last, so that no file appears before what accounts for it.
        staging::commit(staged.into_iter().rev())?;
        Ok(Facts { outputs: paths, details: record.details, ..facts })
    }

    /// Refuses a name that another input's result has in this run, unless the content is the same.
    fn claim(&self, paths: &[PathBuf], files: &[Hashed]) -> Result<()> {
        let mut claims = self.claims.lock().unwrap_or_else(PoisonError::into_inner);
        paths.iter().zip(files).try_for_each(|(path, file)| {
            let content = digest::short(file.blake3.as_bytes());
            if *claims.entry(caseless(path)).or_insert(content) == content {
                return Ok(());
            }
            Err(refusal(path, "it is part of another input's result too", "Rename one of the two inputs"))
        })
    }

    fn refuse_inputs(&self, path: &Path, output: &Output) -> Result<()> {
        let inputs = if self.plan.reads(path) { vec![path.to_owned()] } else { output.inputs.clone() };
        SaveOptions { force: true, inputs, ..SaveOptions::default() }.check(path)
    }

    fn refuse_foreign(&self, path: &Path, target: &Target<'_>, is_own: bool) -> Result<()> {
        const FORCE: &str = "Add --force to replace it, or choose another folder";
        if is_own {
            let rival = target.rival().filter(|_| !self.force);
            let of_rival = |rival: PathBuf| refusal(path, format!("it is the result of {rival:?}"), FORCE);
            return rival.map(of_rival).map_or(Ok(()), Err);
        }
        // Only reading every input would tell whether it is a side file of one.
        if self.plan.reads(parent_folder(path)) {
            let cause = "it exists already among the inputs, one of which may need it";
            return Err(refusal(path, cause, "Remove it, or choose another folder"));
        }
        let cause =
            match target.record.iter().flat_map(Record::own_files).any(|file| file.name == name_of(path)) {
                true => "it has been changed since a batch made it",
                false => "it exists already, and no batch made it",
            };
        if self.force { Ok(()) } else { Err(refusal(path, cause, FORCE)) }
    }
}

/// The files that earlier runs wrote for a result, and that are still as they were written.
fn own_files(target: &Target<'_>, budget: &Budget) -> Result<Vec<Hashed>> {
    let mut own = Vec::new();
    for file in target.record.iter().flat_map(Record::own_files) {
        if digest::of_file(&target.beside(&file.name), budget)?.as_ref() == Some(&file.blake3) {
            own.push(file.clone());
        }
    }
    Ok(own)
}
