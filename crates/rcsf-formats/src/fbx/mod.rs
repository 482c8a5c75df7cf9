//! Autodesk FBX. Binary and ASCII are parsed by `ufbx`, and binary is written by our own code.
//!
//! The Asset is built in the file's unit and axes, and then goes through [`Asset::settle_space`].

mod frames;
mod load;
mod material;
mod math;
mod mesh;
mod morph;
mod nodes;
mod omissions;
mod opacity;
mod placing;
mod selection;
mod skin;
mod space;
mod take;
mod texture;
mod write;

use rcsf_scene::{Asset, Hierarchy, Result};

pub(crate) use self::write::write;
use crate::files::Reading;
use crate::import::skinned;
use crate::job::Job;

pub(crate) fn read(Reading { bytes, side_files, budget, report, .. }: Reading<'_>) -> Result<Asset> {
    let scene = load::load(bytes, budget)?;
    let mut job = Job::new(budget);
    job.tally.decoded(scene.metadata.result_memory_used as u64)?;
    omissions::note(&scene, &mut job.notes);

    let space = space::FileSpace::of(&scene.settings, report);
    let selection = selection::select(&scene, &mut job.notes);
    let tree = nodes::Tree::build(&scene, &selection, space.mirror, &mut job)?;
    let shown = placing::add_meshes(&scene, &selection, &tree, side_files, &mut job)?;
    take::add_clips(&scene, &tree, &shown, space.unit, &mut job)?;

    let Job { mut asset, notes, .. } = job;
    asset.settle_space(&Hierarchy::new(&asset.nodes)?, Some(space.unit), Some(space.up));
    skinned::straighten_skinned_nodes(&mut asset)?;
    skinned::give_common_root(&mut asset, report)?;
    notes.add_to(report);
    Ok(asset)
}
