//! Gives each model that shows a mesh its geometry, materials, skin and blend shapes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rcsf_scene::{Asset, Hierarchy, Result};

use super::binds::Binds;
use super::document::{Document, Id};
use super::geometry::{Geometry, Placing, note_omissions};
use super::materials::Materials;
use super::models::Models;
use super::shapes::Shapes;
use super::skin::Skins;
use crate::job::Job;

/// Returns the blend channels of each node, in the order of its morph targets.
pub(super) fn add(
    asset: &Asset,
    hierarchy: &Hierarchy,
    models: &Models,
    file_name: &str,
    document: &mut Document,
    job: &mut Job<'_>,
) -> Result<Vec<Vec<Id>>> {
    asset.meshes.iter().for_each(|mesh| note_omissions(mesh, &mut job.notes));
    let binds = Binds::of(asset, hierarchy, models, &mut job.notes);
    let skins = Skins { asset, models, binds: &binds };
    let mut materials = Materials::new(asset, file_name, &mut job.notes);
    let resting = asset.rest_pose().morph_weights;
    let mut channels = vec![Vec::new(); asset.nodes.len()];
    let mut instanced: HashMap<_, (Id, Vec<_>)> = HashMap::new();
    for node in asset.node_ids() {
        let model = &models.of[node];
        let Some((mesh_id, (holder, name))) = asset.nodes[node].mesh.zip(model.holder.as_ref()) else {
            continue;
        };
        job.tally.budget.checkpoint("writing meshes", node.0, asset.nodes.len())?;
        let (mesh, skin) =
            (&asset.meshes[mesh_id], asset.nodes[node].skin.filter(|_| asset.is_skinned(node)));

        // A deformer belongs to the geometry, so a mesh that has one is written for each node.
        let key = (mesh_id, model.size.to_bits(), (skin.is_some() || mesh.morph_count() > 0).then_some(node));
        if let Entry::Vacant(entry) = instanced.entry(key) {
            let placing = match skin {
                Some(skin) => Placing::new(binds.bakes[skin], binds.rest_world[node]),
                None => Placing::new(model.sizing(), model.sizing()),
            };
            let geometry = Geometry::of(mesh, placing, &mut job.tally)?;
            let shapes = Shapes::of(mesh, &resting[node], &mut job.notes);
            let id = document.add(["Geometry", "Geometry", "Mesh"], name, |record| {
                geometry.fill(record.properties(shapes.properties()))
            });
            if let Some(skin) = skin {
                let deformer = skins.add(skin, &geometry, name, document, &mut job.tally)?;
                document.connect(deformer, id);
            }
            channels[node] = shapes.add(&geometry, id, document, &mut job.tally)?;
            entry.insert((id, geometry.materials));
        }
        let (geometry, worn) = &instanced[&key];
        document.connect(*geometry, *holder);
        for &material in worn {
            let material = materials.id(material, document, job)?;
            document.connect(material, *holder);
        }
    }
    binds.add_pose(asset, hierarchy, models, document);
    Ok(channels)
}
