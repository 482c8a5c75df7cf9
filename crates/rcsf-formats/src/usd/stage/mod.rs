//! The prims that an input's layers make together, and the strongest opinion on each of their properties.

mod attribute;
mod compose;
mod files;
mod paths;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use rcsf_scene::{Limit, Result};

pub(super) use self::attribute::Attribute;
use self::compose::{Composer, Source};
pub(super) use self::files::Files;
use self::paths::{Renaming, absolute, edited};
use super::NOT_CARRIED;
use super::layer::{Retime, Spec, Value, Word};
use crate::job::{Job, Note};

const UNCOMPOSED: Note =
    Note(NOT_CARRIED, "value clips and relocations are not followed, so flatten these first");
const UNCOMPOSED_FIELDS: [&str; 4] = ["clips", "clipAssetPaths", "relocates", "layerRelocates"];

/// One spec's say on a prim.
struct Opinion {
    file: usize,
    spec: usize,
    /// The prim's path in that layer.
    path: Rc<str>,
    /// From that layer's paths to the stage's, innermost first.
    renamings: Rc<[Rc<Renaming>]>,
    /// From that layer's time codes to the stage's seconds.
    retime: Retime,
}

struct Entry {
    path: Rc<str>,
    parent: Option<usize>,
    children: Vec<usize>,
    opinions: Vec<Opinion>,
}

/// The prims that are defined and active, each after its parent. The first is the root, which is no real prim.
pub(super) struct Stage<'a> {
    pub files: Files<'a>,
    entries: Vec<Entry>,
    by_path: HashMap<Rc<str>, usize>,
}

impl<'a> Stage<'a> {
    pub fn compose(mut files: Files<'a>, job: &mut Job<'_>) -> Result<Self> {
        let mut composer = Composer::new(&mut files, job);
        let mut entries: Vec<Entry> = Vec::new();
        let root = Rc::new(composer.root(0)?);
        // Each prim to come: its parent's index and sources, its name, and its depth.
        let mut pending: Vec<(Option<usize>, Rc<Source>, Word, u64)> = vec![(None, root, Word::default(), 0)];
        while let Some((parent, above, name, depth)) = pending.pop() {
            let budget = composer.job.tally.budget;
            budget.checkpoint("composing", entries.len(), entries.len() + pending.len() + 1)?;
            budget.check(Limit::Nodes, entries.len() as u64)?;
            budget.check(Limit::Depth, depth)?;
            let path = parent.map_or(String::new(), |parent| format!("{}/{name}", entries[parent].path));
            let source = match parent {
                Some(_) => Rc::new(composer.child(&above, &name).map_err(|error| error.at(&path))?),
                None => above,
            };
            let opinions = composer.opinions(&source)?;
            let specs: Vec<&Spec> =
                opinions.iter().map(|own| &composer.files.opened[own.file].layer.specs[own.spec]).collect();
            if parent.is_some() && !is_present(&specs) {
                continue;
            }
            if specs.iter().any(|spec| UNCOMPOSED_FIELDS.iter().any(|&field| spec.fields.contains_key(field)))
            {
                composer.job.notes.add(UNCOMPOSED, if path.is_empty() { "/" } else { &path });
            }
            let listed = specs.iter().map(|spec| spec.order.len() + spec.properties.len()).sum();
            composer.job.tally.table(listed, size_of::<Entry>())?;
            let (own, mut seen) = (entries.len(), HashSet::new());
            let names: Vec<_> =
                specs.iter().rev().flat_map(|spec| &spec.order).filter(|&name| seen.insert(name)).collect();
            pending.extend(
                names.into_iter().rev().map(|name| (Some(own), source.clone(), name.clone(), depth + 1)),
            );
            parent.into_iter().for_each(|parent| entries[parent].children.push(own));
            entries.push(Entry { path: path.into(), parent, children: Vec::new(), opinions });
        }
        let by_path = entries.iter().enumerate().map(|(index, entry)| (entry.path.clone(), index)).collect();
        Ok(Self { files, entries, by_path })
    }

    pub fn prims(&self) -> impl DoubleEndedIterator<Item = Prim<'_>> + ExactSizeIterator + Clone {
        (0..self.entries.len()).map(|index| Prim { stage: self, index })
    }
}

/// Whether a prim is defined, and is neither a class nor switched off.
fn is_present(specs: &[&Spec]) -> bool {
    let mut specifiers = specs.iter().filter_map(|spec| spec.fields.get("specifier")?.word());
    let active = specs.iter().find_map(|spec| spec.fields.get("active")?.number());
    active != Some(0.0) && specifiers.clone().next() != Some("class") && specifiers.any(|word| word == "def")
}

#[derive(Clone, Copy)]
pub(super) struct Prim<'a> {
    stage: &'a Stage<'a>,
    pub index: usize,
}

impl<'a> Prim<'a> {
    fn entry(self) -> &'a Entry {
        &self.stage.entries[self.index]
    }

    pub fn path(self) -> &'a str {
        &self.entry().path
    }

    pub fn name(self) -> &'a str {
        self.path().rsplit('/').next().unwrap_or_default()
    }

    pub fn parent(self) -> Option<Self> {
        self.entry().parent.map(|index| Self { index, ..self })
    }

    /// The prim, its parent, and so on up.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |prim| prim.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.entry().children.iter().map(move |&index| Self { index, ..self })
    }

    fn specs(self) -> impl Iterator<Item = (&'a Opinion, &'a Spec)> {
        let files = &self.stage.files.opened;
        self.entry()
            .opinions
            .iter()
            .map(move |opinion| (opinion, &files[opinion.file].layer.specs[opinion.spec]))
    }

    fn property_specs(self, name: &str) -> impl Iterator<Item = (&'a Opinion, &'a Spec)> {
        let files = &self.stage.files.opened;
        self.specs().filter_map(move |(opinion, spec)| {
            Some((opinion, &files[opinion.file].layer.specs[*spec.properties.get(name)?]))
        })
    }

    pub fn type_name(self) -> &'a str {
        self.specs()
            .find_map(|(_, spec)| spec.fields.get("typeName")?.word().filter(|name| !name.is_empty()))
            .unwrap_or_default()
    }

    pub fn property_names(self) -> BTreeSet<&'a str> {
        self.specs().flat_map(|(_, spec)| spec.properties.keys()).map(|name| &**name).collect()
    }

    /// A field of a property, such as its `interpolation`.
    pub fn metadata(self, property: &str, field: &str) -> Option<&'a Value> {
        self.property_specs(property).find_map(|(_, spec)| spec.fields.get(field))
    }

    /// `None` if it has no value.
    pub fn attribute(self, name: &str) -> Option<Attribute<'a>> {
        self.property_specs(name)
            .find_map(|(opinion, spec)| Attribute::of(spec, opinion.retime))
            .filter(|found| !matches!(found.resting(), Value::Blocked))
    }

    /// An attribute's numbers when nothing plays. Empty if it has none.
    pub fn numbers(self, name: &str) -> &'a [f64] {
        self.attribute(name).map_or(&[], |attribute| attribute.resting().numbers())
    }

    pub fn words(self, name: &str) -> &'a [Word] {
        self.attribute(name).map_or(&[], |attribute| attribute.resting().words())
    }

    pub fn word(self, name: &str) -> Option<&'a str> {
        self.words(name).first().map(|word| &**word)
    }

    /// An asset attribute's path from the input's folder, and as it is written.
    pub fn asset(self, name: &str) -> Option<(String, &'a str)> {
        let written = self.word(name).filter(|path| !path.is_empty())?;
        let (opinion, _) =
            self.property_specs(name).find(|(own, spec)| Attribute::of(spec, own.retime).is_some())?;
        Some((self.stage.files.opened[opinion.file].locate(written), written))
    }

    /// The prim and property that each path of a list leads to, where it leads anywhere.
    fn follow(self, name: &str, field: &str) -> Vec<Option<(Self, String)>> {
        let values =
            self.property_specs(name).filter_map(|(opinion, spec)| Some((opinion, spec.fields.get(field)?)));
        let on_stage = |opinion: &Opinion, path: &str| {
            opinion
                .renamings
                .iter()
                .try_fold(absolute(&opinion.path, path), |path, renaming| renaming.apply(path))
        };
        let links =
            edited(values, |opinion, link| on_stage(opinion, &link.path).ok_or_else(|| link.path.clone()));
        let find = |path: String| {
            let (prim, property) = path.split_once('.').unwrap_or((&path, ""));
            Some((Self { index: *self.stage.by_path.get(prim)?, ..self }, property.to_owned()))
        };
        links.into_iter().map(|(opinion, link)| on_stage(opinion, &link.path).and_then(find)).collect()
    }

    /// A relationship's prims, with `None` for those that do not exist.
    pub fn targets(self, name: &str) -> Vec<Option<Self>> {
        self.follow(name, "targetPaths").into_iter().map(|target| target.map(|(prim, _)| prim)).collect()
    }

    pub fn target(self, name: &str) -> Option<Self> {
        self.targets(name).into_iter().next().flatten()
    }

    /// The target on the nearest prim, from this one up, that states the relationship.
    pub fn inherited_target(self, name: &str) -> Option<Self> {
        self.lineage().find(|prim| prim.metadata(name, "targetPaths").is_some())?.target(name)
    }

    /// The prim and attribute that an attribute takes its value from.
    pub fn connection(self, name: &str) -> Option<(Self, String)> {
        self.follow(name, "connectionPaths").into_iter().flatten().next()
    }
}
