//! Names that a format allows, each different from the others.

use std::collections::{HashMap, HashSet};

use rcsf_scene::Code;

use crate::job::{Note, Notes};

const RENAMED: Note = Note(
    Code::changed("names-made-legal"),
    "names that the format forbids, or that were repeated, were changed",
);

/// A legal and unique name for each of `names`. `mend` makes one legal, and must leave `_` and digits at the end as
/// they are. An empty name becomes `unnamed`. A name that is legal stays with the first that has it.
pub(crate) fn legal_names<'a>(
    names: impl IntoIterator<Item = &'a str>,
    unnamed: &str,
    mend: impl Fn(&str) -> String,
    notes: &mut Notes,
) -> Vec<String> {
    let mended = |name: &'a str| {
        (name, Some(mend(name)).filter(|_| !name.is_empty()).filter(|legal| !legal.is_empty()))
    };
    let pairs: Vec<(&str, Option<String>)> = names.into_iter().map(mended).collect();
    let mut taken = HashSet::new();
    let stays: Vec<bool> = pairs
        .iter()
        .map(|(name, legal)| legal.as_deref() == Some(name) && taken.insert(name.to_string()))
        .collect();
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let rename = |((name, legal), stays): ((&str, Option<String>), bool)| {
        let stem = legal.unwrap_or_else(|| unnamed.to_owned());
        let (number, mut new) = (numbers.entry(stem.clone()).or_insert(1), stem.clone());
        while !stays && !taken.insert(new.clone()) {
            *number += 1;
            new = format!("{stem}_{number}");
        }
        if !stays && !name.is_empty() {
            notes.add(RENAMED, format!("{name:?} to {new:?}"));
        }
        new
    };
    pairs.into_iter().zip(stays).map(rename).collect()
}
