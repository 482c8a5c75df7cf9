//! From a mesh asset to what is worn.

use glam::DAffine3;
use rcsf_scene::{Asset, Code, Error, Result};
use rcsf_skeleton::bento::{Stock, Worn, WornMesh};

use super::container::Container;
use super::skin::SkinBlock;
use super::{LODS, LOOKS, SKIN, face, looks};
use crate::files::Reading;
use crate::job::{Job, Note};
use crate::pictures::Pictures;
use crate::second_life::upload;

const SKIN_UNREAD: Note = Note(
    Code::lost("llmesh-skin-not-read"),
    "the mesh is read without its skin, since these are no joints of the Bento skeleton",
);
/// A viewer shows 8. This only keeps a damaged count from causing thousands of searches for textures.
const MOST_FACES_READ: usize = 256;

/// The mesh on the whole Bento skeleton.
pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    let Reading { budget, report, .. } = reading;
    let (worn, mut job) = (decode(Reading { report, ..reading })?, Job::new(budget));
    let names = worn.meshes.iter().flat_map(|mesh| &mesh.joints).map(|joint| &joint.name);
    names.filter(|name| Stock::get().find(name).is_none()).for_each(|name| job.notes.add(SKIN_UNREAD, name));
    job.notes.add_to(report);
    upload::asset_of(&worn, budget)
}

/// The finest level of detail that the asset has.
pub(crate) fn decode(Reading { bytes, side_files, budget, report, .. }: Reading<'_>) -> Result<Worn> {
    let (container, mut job) = (Container::open(bytes)?, Job::new(budget));
    let level = LODS.into_iter().find(|name| container.has(name));
    let level = level.ok_or_else(|| Error::corrupt("its header lists no level of detail"))?;
    let faces = container.block(level, &mut job.tally)?;
    let faces = faces.items();
    if !(1..=MOST_FACES_READ).contains(&faces.len()) {
        return Err(Error::corrupt(format!("it has {} faces", faces.len())).at(level));
    }
    let mut skin =
        SkinBlock::read(&container.block(SKIN, &mut job.tally)?).map_err(|error| error.at(SKIN))?;
    if !container.has(SKIN) {
        let size = faces.iter().find_map(|stored| stored.get(face::SIZE).numbers());
        skin.bind_shape = size.map(|size| DAffine3::from_scale(size.into())).unwrap_or_default();
    }

    let (looks, mut pictures) = (container.block(LOOKS, &mut job.tally)?, Pictures::new(side_files));
    let (mut primitives, mut rounding) = (Vec::new(), 0.0_f64);
    for (index, stored) in faces.iter().enumerate().filter(|(_, stored)| !stored.has("NoGeometry")) {
        budget.checkpoint("reading meshes", index, faces.len())?;
        let read = face::read(stored, skin.bind_shape, skin.joints.len(), &mut job.tally);
        let (mut primitive, moved) = read.map_err(|error| error.at(format_args!("{level}, face {index}")))?;
        let look = looks.get("faces").items().get(index);
        primitive.material = look.map(|look| looks::read(look, &mut pictures, &mut job)).transpose()?;
        rounding = rounding.max(moved);
        primitives.push(primitive);
    }
    primitives.retain(|face| face.triangles().next().is_some());
    if primitives.is_empty() {
        return Err(Error::corrupt("it has no triangles").at(level));
    }
    job.notes.add_to(report);
    let mesh = WornMesh { name: looks.get("name").text().to_owned(), joints: skin.joints, faces: primitives };
    Ok(Worn {
        meshes: vec![mesh],
        looks: job.asset,
        rounding,
        pelvis_offset: Some(skin.pelvis_offset),
        ..Worn::default()
    })
}
