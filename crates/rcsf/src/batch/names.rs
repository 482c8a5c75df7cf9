//! A name for each result that no file system takes for another's.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::plan::Item;

/// The same for paths that differ only in letter case, as they are on Windows and macOS.
pub(super) fn caseless(path: &Path) -> u64 {
    crate::digest::short(path.to_string_lossy().to_lowercase().as_bytes())
}

/// `a.bvh` and `a.fbx` get the stems `a_bvh` and `a_fbx`. Those that still clash are numbered.
pub(super) fn settle_clashes(items: &mut [Item]) {
    let key = |item: &Item, stem: &OsStr| caseless(&item.place.relative.join(stem));
    let (mut plain, mut clashing) = (HashSet::new(), HashSet::new());
    for item in items.iter().filter(|item| item.fault.is_none()) {
        let key = key(item, item.stem());
        if !plain.insert(key) {
            clashing.insert(key);
        }
    }
    // Thousands of files may be called `motion.bvh`, so the numbering goes on where it stopped.
    let (mut taken, mut last_numbers) = (plain, HashMap::new());
    for item in items.iter_mut().filter(|item| clashing.contains(&key(item, item.stem()))) {
        let mut longer = item.stem().to_owned();
        longer.push("_");
        longer.push(Path::new(&item.name).extension().unwrap_or_default());
        let (mut stem, number) = (longer.clone(), last_numbers.entry(key(item, &longer)).or_insert(1));
        while !taken.insert(key(item, &stem)) {
            *number += 1;
            stem.clone_from(&longer);
            stem.push(format!("_{number}"));
        }
        item.other_stem = Some(stem.into());
    }
}
