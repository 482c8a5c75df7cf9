//! A stage as an Asset.

mod clips;
mod material;
mod mesh;
mod primvar;
mod shading;
mod skeleton;
mod skin;
mod xform;

use rcsf_scene::{Asset, Axis, Code, Error, ErrorKind, Node, NodeId, Result};

use self::material::Materials;
use self::skeleton::Skeletons;
use self::xform::Xform;
use super::NOT_CARRIED;
use super::stage::{Files, Prim, Stage};
use crate::files::Reading;
use crate::job::{Job, Note};

const OTHER_PRIMS: Note = Note(NOT_CARRIED, "prims of these types were left out");
const HIDDEN: Note = Note(
    Code::lost("hidden-mesh-dropped"),
    "these meshes are invisible, guides or stand-ins, and were left out",
);

/// USD's unit where a file states none.
const USUAL_UNIT: f64 = 0.01;

/// Types that always become nodes. Any other does only if it has one of these below it.
const PLACED: [&str; 4] = ["Xform", "SkelRoot", "Skeleton", "Mesh"];
/// Types that group prims, or are read through the prims that use them.
const SERVING: [&str; 8] =
    ["", "Scope", "Material", "Shader", "NodeGraph", "GeomSubset", "BlendShape", "SkelAnimation"];

pub(crate) fn read(reading: Reading<'_>) -> Result<Asset> {
    let mut job = Job::new(reading.budget);
    let files = Files::new(reading.options.name, reading.bytes, reading.side_files, &mut job)?;
    let stage = Stage::compose(files, &mut job)?;
    let placed = add_nodes(&stage, &mut job)?;
    let mut skeletons = Skeletons::read(&stage, &placed, &mut job)?;
    let mut materials = Materials::new(&stage.files);
    let shown = shown_meshes(&stage, &placed, &mut job);
    for (done, &(prim, node)) in shown.iter().enumerate() {
        reading.budget.checkpoint("reading meshes", done, shown.len())?;
        mesh::add(prim, node, &mut skeletons, &mut materials, &mut job)
            .map_err(|error| error.at(prim.path()))?;
    }
    let layer = &stage.files.opened[0].layer;
    let number = |field| layer.metadata(field).and_then(|value| value.number());
    clips::add(&stage, &placed, &skeletons, number("startTimeCode").unwrap_or(0.0) / layer.rate(), &mut job)?;

    let Job { mut asset, notes, .. } = job;
    notes.add_to(reading.report);
    if asset.nodes.is_empty() {
        let missing = reading.report.findings().iter().find(|finding| finding.code == "usd-layer-missing");
        let cause = missing.map_or("it defines no transform, mesh or skeleton", |finding| &finding.message);
        return Err(Error::new(ErrorKind::Unsupported, cause)
            .with_remedy("Give the scene's top layer, with its other layers in its folder"));
    }
    let unit = number("metersPerUnit").unwrap_or(USUAL_UNIT);
    if !(unit.is_normal() && unit > 0.0) {
        return Err(Error::corrupt("its metersPerUnit is not a positive number"));
    }
    let up =
        if layer.metadata("upAxis").and_then(|axis| axis.word()) == Some("Z") { Axis::Z } else { Axis::Y };
    let hierarchy = asset.check(reading.budget)?;
    asset.settle_space(&hierarchy, Some(unit), Some(up));
    Ok(asset)
}

/// Adds the prims that have a place, and returns each prim's node.
fn add_nodes(stage: &Stage<'_>, job: &mut Job<'_>) -> Result<Vec<Option<NodeId>>> {
    let mut is_wanted = vec![false; stage.prims().len()];
    for prim in stage.prims().rev() {
        let type_name = prim.type_name();
        // What is below an instancer is its prototypes, which do not show where they stand.
        is_wanted[prim.index] =
            PLACED.contains(&type_name) || (is_wanted[prim.index] && type_name != "PointInstancer");
        prim.parent().into_iter().for_each(|parent| is_wanted[parent.index] |= is_wanted[prim.index]);
        if !PLACED.contains(&type_name) && !SERVING.contains(&type_name) {
            job.notes.add(OTHER_PRIMS, type_name);
        }
    }
    let mut placed = vec![None; is_wanted.len()];
    for prim in stage.prims() {
        let Some(parent) = prim.parent().filter(|_| is_wanted[prim.index]) else { continue };
        if parent.index == 0 || placed[parent.index].is_some() {
            let xform = Xform::of(prim, &mut job.tally).map_err(|error| error.at(prim.path()))?;
            let rest = xform::decompose(&xform.matrix(None), prim.name(), &mut job.notes);
            let node = Node { name: prim.name().to_owned(), rest, ..Node::default() };
            placed[prim.index] =
                Some(job.asset.add_node(node, placed[parent.index].filter(|_| !xform.ignores_parent)));
        }
    }
    Ok(placed)
}

/// The meshes that a render would show. Stand-ins count only where nothing is marked for rendering.
fn shown_meshes<'a>(
    stage: &'a Stage<'a>,
    placed: &[Option<NodeId>],
    job: &mut Job<'_>,
) -> Vec<(Prim<'a>, NodeId)> {
    let purpose = |mesh: Prim<'a>| mesh.lineage().find_map(|prim| prim.word("purpose"));
    let meshes = stage.prims().filter(|prim| prim.type_name() == "Mesh");
    let mut meshes: Vec<_> = meshes.filter_map(|prim| Some((prim, placed[prim.index]?))).collect();
    let has_render = meshes.iter().any(|&(mesh, _)| purpose(mesh) == Some("render"));
    meshes.retain(|&(mesh, _)| {
        let is_hidden = mesh.lineage().any(|prim| prim.word("visibility") == Some("invisible"))
            || purpose(mesh).is_some_and(|purpose| purpose == "guide" || (purpose == "proxy" && has_render));
        if is_hidden {
            job.notes.add(HIDDEN, mesh.name());
        }
        !is_hidden
    });
    meshes
}
