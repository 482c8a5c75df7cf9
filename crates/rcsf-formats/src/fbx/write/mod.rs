//! Writes binary FBX 7.4.
//!
//! Importers disagree on much of FBX, so the file keeps to the part that they share: no pivots or pre-rotations, one
//! rotation order, no needless scale, skinned meshes at the origin, one bind pose, and a key on every frame.

mod binds;
mod curves;
mod document;
mod geometry;
mod header;
mod materials;
mod meshes;
mod models;
mod record;
mod shapes;
mod skin;
mod takes;
mod textures;

use rcsf_scene::{Asset, Code, Result};

use self::document::Document;
use self::models::Models;
use crate::OutputFile;
use crate::export::extension_names;
use crate::files::Writing;
use crate::job::{Job, Note, Notes};

const NOT_WRITTEN: Note = Note(Code::lost("fbx-not-held"), "these are left out of the FBX");

pub(crate) fn write(asset: &Asset, writing: Writing<'_>) -> Result<Vec<OutputFile>> {
    let Writing { name, space, budget, report } = writing;
    let hierarchy = asset.check(budget)?;
    let (mut document, mut job) = (Document::default(), Job::new(budget));
    note_omissions(asset, &mut job.notes);

    let models = Models::add(asset, &hierarchy, space.unit, &mut document, &mut job.notes);
    let channels = meshes::add(asset, &hierarchy, &models, name, &mut document, &mut job)?;
    let takes = takes::add(asset, &models, &channels, &mut document, &mut job)?;

    let mut records = header::records(space, &takes);
    records.extend(document.into_records());
    records.push(takes::list(&takes));
    job.notes.add_to(report);
    Ok(vec![OutputFile::new(name, record::encode(&records)?)])
}

fn note_omissions(asset: &Asset, notes: &mut Notes) {
    if asset.avatar.is_some() {
        notes.add(NOT_WRITTEN, "VRM data");
    }
    if asset.nodes.iter().any(|node| node.extra.contains_key("camera")) {
        notes.add(NOT_WRITTEN, "cameras");
    }
    let extras = std::iter::once(&asset.extra).chain(asset.nodes.iter().map(|node| &node.extra));
    extras.flat_map(extension_names).for_each(|name| notes.add(NOT_WRITTEN, name));
}

/// Control characters and `::` part an object's name from its class.
fn mend_name(name: &str) -> String {
    name.replace(char::is_control, "_").replace("::", "__")
}
