//! What the two glTF uploaders share: they walk one scene, apply each mesh's node although it is skinned, and read
//! one set of influences.

use glam::DAffine3;
use rcsf_scene::{Asset, Code, Extra, Hierarchy, Mesh, NodeId, Result, SkinId, Topology, Vertices};
use rcsf_skeleton::bento::{Platform, Worn, WornJoint, WornMesh};
use serde_json::Value;

use super::{MISREAD, REFUSED, Rule, faces, homeworldz, joints, viewer};
use crate::files::Reading;
use crate::job::Tally;

const FIRST_SET: Rule = (
    Code::warning("upload-weights-dropped"),
    "Limit each vertex to four joints, or run `rcsf convert --to STANDARD`",
);

/// A file's nodes.
pub(super) struct Scene<'a> {
    pub asset: &'a Asset,
    pub hierarchy: Hierarchy,
    /// Each node's matrix, as glTF defines it.
    pub world: Vec<DAffine3>,
}

pub(super) fn decode(reading: Reading<'_>, platform: Platform) -> Result<Worn> {
    let (budget, mut worn) = (reading.budget, Worn::default());
    let asset = crate::gltf::read_still(reading, |json| match platform {
        Platform::SecondLife => viewer::check_json(json, &mut worn),
        Platform::Homeworldz => homeworldz::check_json(json, &mut worn),
    })?;
    let hierarchy = asset.check(budget)?;
    let scene = Scene { asset: &asset, world: hierarchy.world(&asset.rest_pose().locals), hierarchy };
    let mut tally = Tally::new(budget);

    let mut to_viewer = DAffine3::from_quat(platform.to_world().conjugate());
    if platform == Platform::SecondLife {
        to_viewer = viewer::yaw(&scene, &mut worn) * to_viewer;
    }
    worn.nodes = joints::node_positions(&scene, to_viewer);
    let (mut skins, shown) = (std::collections::HashMap::new(), shown_nodes(&scene, &mut worn));
    for (done, &node) in shown.iter().enumerate() {
        budget.checkpoint("decoding", done, shown.len())?;
        let Some(mesh) = asset.nodes[node].mesh.map(|mesh| &asset.meshes[mesh]) else { continue };
        let name = if mesh.name.is_empty() { asset.node_label(node) } else { mesh.name.clone() };
        let skin = asset.nodes[node].skin;
        let list = |&skin: &SkinId| match platform {
            Platform::SecondLife => viewer::joints(&scene, &asset.skins[skin], to_viewer, &mut worn),
            Platform::Homeworldz => homeworldz::joints(&scene, &asset.skins[skin], to_viewer),
        };
        let joints: &[WornJoint] = skin.map_or(&[], |skin| skins.entry(skin).or_insert_with_key(list));
        tally.table(joints.len() + 1, size_of::<WornJoint>() + name.len())?;
        check_mesh(mesh, &name, skin.is_some(), platform, &mut worn);
        let weigh = |list: &mut Vertices| {
            let has_more = list.influences.len() > 1;
            list.influences.truncate(usize::from(skin.is_some()));
            if has_more {
                list.reweigh(|_, _| ());
            }
        };
        let faces = faces::moved(&mesh.primitives, to_viewer * scene.world[node], &mut tally, weigh)?;
        let mut mesh = WornMesh { name, joints: joints.to_vec(), faces };
        if platform == Platform::SecondLife {
            viewer::prune(&mut mesh, &mut worn);
        }
        worn.meshes.push(mesh);
    }
    if platform == Platform::Homeworldz {
        homeworldz::check_contents(&asset, &mut worn);
    }
    Ok(Worn { looks: super::looks(asset), ..worn })
}

/// The texts in a list at the top of a file's JSON.
pub(super) fn names<'a>(json: &'a Extra, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    json.get(key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// Those of the default scene, or else of the first. With no scene, every node, so that its other faults are found.
fn shown_nodes(scene: &Scene<'_>, worn: &mut Worn) -> Vec<NodeId> {
    let Some(shown) = scene.asset.scenes.get(scene.asset.default_scene.unwrap_or(0)) else {
        worn.remark(REFUSED, "the file has no scene");
        return scene.hierarchy.order().to_vec();
    };
    shown.roots.iter().flat_map(|&root| scene.hierarchy.subtree(root)).copied().collect()
}

fn check_mesh(mesh: &Mesh, name: &str, is_skinned: bool, platform: Platform, worn: &mut Worn) {
    let is_strict = platform == Platform::Homeworldz;
    if mesh.primitives.iter().any(|primitive| primitive.topology != Topology::Triangles) {
        let fault =
            format!("{name:?} has points, lines, strips or fans, and only lists of triangles are read");
        worn.remark(if is_strict { REFUSED } else { MISREAD }, fault);
    }
    if mesh.distinct_vertices().any(|list| list.influences.len() > 1) && (is_skinned || is_strict) {
        let fault = format!("{name:?} has JOINTS_1, and only the four weights in JOINTS_0 are read");
        worn.remark(if is_strict { REFUSED } else { FIRST_SET }, fault);
    }
}
