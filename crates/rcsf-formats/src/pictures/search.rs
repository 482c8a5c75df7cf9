//! Finds a texture from the path that it had on its author's machine.

use std::collections::HashSet;

use rcsf_scene::Result;

use crate::Resolver;
use crate::files::{SEPARATORS, file_name};

/// Where downloads keep their textures.
const USUAL_FOLDERS: [&str; 7] = ["textures", "texture", "tex", "images", "maps", "materials", "../textures"];

/// Textures are often shipped in another format than the one that the model was made with.
const OTHER_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "tga", "tif"];

/// How many of the folders at the end of a path may have been copied with the file.
const MOST_FOLDERS: usize = 3;

/// The first of the likely places that has a file, and its bytes.
pub(super) fn find(paths: &[&str], side_files: &dyn Resolver) -> Result<Option<(String, Vec<u8>)>> {
    let places: Vec<String> = paths.iter().flat_map(|path| likely_places(path)).collect();
    let renamed = OTHER_EXTENSIONS.iter().flat_map(|extension| {
        places.iter().filter_map(move |place| {
            let (_, old) = file_name(place).rsplit_once('.')?;
            Some(format!("{}{extension}", place.strip_suffix(old)?))
        })
    });
    let mut tried = HashSet::new();
    for place in places.iter().cloned().chain(renamed).filter(|place| tried.insert(place.clone())) {
        if let Some(bytes) = side_files.read(&place)? {
            return Ok(Some((place, bytes)));
        }
    }
    Ok(None)
}

/// Most likely first. None is absolute, so a Resolver is never asked for a drive or another machine.
fn likely_places(path: &str) -> Vec<String> {
    let parts: Vec<&str> = path.split(SEPARATORS).filter(|part| !matches!(*part, "" | ".")).collect();
    let is_plain = |part: &&&str| **part != ".." && !part.contains(':');
    let plain = &parts[parts.len() - parts.iter().rev().take_while(is_plain).count()..];
    let Some(name) = plain.last() else { return Vec::new() };

    let is_relative = !path.starts_with(SEPARATORS) && !path.contains(':');
    let as_written = is_relative.then(|| parts.join("/"));
    let endings = (1..=plain.len().min(MOST_FOLDERS + 1)).map(|count| plain[plain.len() - count..].join("/"));
    let usual = USUAL_FOLDERS.iter().map(|folder| format!("{folder}/{name}"));
    as_written.into_iter().chain(endings).chain(usual).collect()
}
