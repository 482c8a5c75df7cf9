//! Paths of prims, and the edited lists that hold them.

use std::collections::HashSet;
use std::hash::Hash;

use crate::usd::layer::{Edit, Link, Value};

/// How an arc moves the paths of its source.
pub(super) struct Renaming {
    pub from: String,
    pub to: String,
    /// Whether a path outside `from` stays as it is, or has no meaning beyond the arc.
    pub keeps_others: bool,
}

impl Renaming {
    pub fn apply(&self, path: String) -> Option<String> {
        if is_within(&path, &self.from) {
            return Some(format!("{}{}", self.to, &path[self.from.len()..]));
        }
        self.keeps_others.then_some(path)
    }
}

/// Whether `path` is the prim `top`, or is below it.
pub(super) fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

/// `path` as written on the prim `anchor`, from the root and without variant choices. The root is empty.
pub(super) fn absolute(anchor: &str, path: &str) -> String {
    let anchor = if path.starts_with('/') { "" } else { anchor };
    let mut whole = String::new();
    for part in anchor.split('/').chain(path.split(['/', '}'])) {
        match part.split('{').next().unwrap_or(part) {
            "" | "." => {}
            ".." => whole.truncate(whole.rfind('/').unwrap_or(0)),
            property if property.starts_with('.') => whole.push_str(property),
            name => whole.extend(["/", name]),
        }
    }
    whole
}

/// The list that `values` make, strongest first. Each item keeps the owner of the value that added it.
pub(super) fn edited<'a, T: Copy, K: Eq + Hash>(
    values: impl Iterator<Item = (T, &'a Value)>,
    key: impl Fn(T, &Link) -> K,
) -> Vec<(T, Link)> {
    // The strongest edit of an item decides where it goes, so each is looked at once.
    let (mut front, mut back, mut decided) = (Vec::new(), Vec::new(), HashSet::new());
    for (owner, value) in values {
        let (mut own_front, mut is_whole) = (Vec::new(), false);
        for (edit, links) in value.edits().iter().rev().filter(|(edit, _)| *edit != Edit::Reorder) {
            let new = links.iter().filter(|link| decided.insert(key(owner, link)));
            let new: Vec<_> = new.map(|link| (owner, link.clone())).collect();
            match edit {
                Edit::Append => back.extend(new.into_iter().rev()),
                Edit::Prepend | Edit::Set => own_front.extend(new),
                Edit::Delete | Edit::Reorder => {}
            }
            is_whole |= *edit == Edit::Set;
        }
        front.extend(own_front);
        if is_whole {
            break;
        }
    }
    front.extend(back.into_iter().rev());
    front
}
