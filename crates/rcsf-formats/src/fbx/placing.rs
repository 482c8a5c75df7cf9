//! Puts meshes on nodes. Instances share a mesh where their materials and vertices agree.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Asset, MeshId, Node, NodeId, Result};

use super::material::Materials;
use super::math::{index, matrix};
use super::mesh;
use super::nodes::Tree;
use super::selection::Selection;
use super::skin::Binder;
use crate::Resolver;
use crate::job::Job;

/// One of our nodes, and the FBX mesh that it shows.
pub(super) type Shown<'a> = (NodeId, &'a ufbx::Mesh);

pub(super) fn add_meshes<'a>(
    scene: &'a ufbx::Scene,
    selection: &Selection<'a>,
    tree: &Tree,
    side_files: &'a dyn Resolver,
    job: &mut Job<'_>,
) -> Result<Vec<Shown<'a>>> {
    let mut binder = Binder::new(selection, tree, &job.asset)?;
    let mut materials = Materials::new(scene, side_files);
    let mut built: HashMap<_, Option<MeshId>> = HashMap::new();
    let mut shown = Vec::new();
    for (done, &(source, mesh)) in selection.meshes.iter().enumerate() {
        job.tally.budget.checkpoint("reading meshes", done, selection.meshes.len())?;
        let Some(node) = tree.place(source).map(|place| place.scaled) else { continue };
        let skinning = binder.bind(source, mesh, job)?;
        let skin = skinning.as_ref().map(|skinning| skinning.skin);
        let rigid = || tree.to_node(node) * matrix(&source.geometry_to_node);
        let bake = skinning.as_ref().map_or_else(rigid, |skinning| skinning.bake);

        let worn: Vec<usize> = source.materials.iter().map(|material| index(&material.element)).collect();
        let key = (index(&mesh.element), worn, skin, bake.to_cols_array().map(f64::to_bits));
        let id = match built.get(&key) {
            Some(&id) => id,
            None => {
                let weights = skinning.as_ref().map(|skinning| &skinning.weights);
                let id = mesh::add(source, mesh, bake, weights, &mut materials, job)
                    .map_err(|error| error.at(format!("mesh {}", source.element.name)))?;
                *built.entry(key).or_insert(id)
            }
        };
        if id.is_some() {
            (job.asset.nodes[node].mesh, job.asset.nodes[node].skin) = (id, skin);
            shown.push((node, mesh));
        }
    }
    free_skinned_meshes(&mut shown, &mut job.asset);
    Ok(shown)
}

/// A skinned mesh whose node also places other things moves to a node of its own.
fn free_skinned_meshes(shown: &mut [Shown<'_>], asset: &mut Asset) {
    let joints: HashSet<NodeId> = asset.skins.iter().flat_map(|skin| &skin.joints).copied().collect();
    for (id, _) in shown {
        let node = &mut asset.nodes[*id];
        if node.skin.is_some() && (joints.contains(id) || !node.children.is_empty()) {
            let name = format!("{}_mesh", node.name);
            let holder = Node { name, mesh: node.mesh.take(), skin: node.skin.take(), ..Node::default() };
            *id = asset.add_node(holder, None);
        }
    }
}
