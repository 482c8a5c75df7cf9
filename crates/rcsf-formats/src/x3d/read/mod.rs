//! Reading: the scene graph becomes nodes, then its shapes become meshes, and its timers and motions clips.

mod appearance;
mod element;
mod faces;
mod graph;
mod meshes;
mod motion;
mod normals;
mod pivot;
mod routes;
mod skin;
mod solids;

use rcsf_scene::{Asset, Axis, Code, Result, SourceSpace};

use self::element::File;
use self::graph::Graph;
use crate::files::Reading;
use crate::import::xml;
use crate::job::{Job, Note};

const NOT_READ: Note = Note(Code::lost("x3d-not-read"), "these kinds of node are not read");

pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    let Reading { bytes, side_files, options, budget, report } = reading;
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let document = xml::parse(&text, budget)?;
    let mut job = Job::new(budget);
    let file = File::new(&document, budget, &mut job.notes)?;

    let graph = Graph::walk(&file, &mut job)?;
    let morphs = meshes::add(&file, &graph, side_files, &mut job)?;
    routes::add_clips(&file, &graph, &morphs, &mut job)?;
    for humanoid in &graph.humanoids {
        motion::add_clips(humanoid, options.fps, &mut job)?;
    }

    let Job { mut asset, notes, .. } = job;
    asset.space = SourceSpace { unit: None, up: Some(Axis::Y), forward: None };
    let hierarchy = asset.check(budget)?;
    asset.settle_space(&hierarchy, Some(file.metres), None);
    notes.add_to(report);
    Ok(asset)
}
