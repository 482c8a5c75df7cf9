//! Between a `bento` Asset and what is worn, with no file and none of an uploader's faults.

use glam::DAffine3;
use rcsf_scene::{Asset, Budget, NodeId, Result};
use rcsf_skeleton::bento::{Platform, Stock, Worn, WornJoint, WornMesh};

use super::faces;
use super::gltf::Scene;
use super::joints::Overridden;
use crate::job::Tally;

/// Overrides come from where the joints rest, and inverse binds are used as they are.
pub(crate) fn worn_of(asset: &Asset, budget: &Budget) -> Result<Worn> {
    let hierarchy = asset.check(budget)?;
    let scene = Scene { asset, world: hierarchy.world(&asset.rest_pose().locals), hierarchy };
    let to_viewer = DAffine3::from_quat(Platform::SecondLife.to_world().conjugate());
    let (mut tally, is_joint) = (Tally::new(budget), asset.joint_flags());
    let place = |node: NodeId| (node, to_viewer.transform_point3(scene.world[node].translation));
    let nodes = Overridden::of(&scene, asset.node_ids().filter(|&node| is_joint[node]).map(place)).positions;
    let listed = |(&joint, &inverse_bind): (&NodeId, &DAffine3)| {
        let name = asset.node_label(joint);
        let position = Stock::get().find(&name).and_then(|joint| nodes.get(&joint).copied());
        WornJoint { name, inverse_bind: inverse_bind * to_viewer.inverse(), position }
    };

    let mut meshes = Vec::new();
    for (id, node) in asset.node_ids().zip(&asset.nodes) {
        let Some(mesh) = node.mesh.map(|mesh| &asset.meshes[mesh]) else { continue };
        let skin = node.skin.filter(|_| asset.is_skinned(id)).map(|skin| &asset.skins[skin]);
        let matrix = if skin.is_some() { to_viewer } else { to_viewer * scene.world[id] };
        let slots = skin.iter().flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
        meshes.push(WornMesh {
            name: if mesh.name.is_empty() { node.name.clone() } else { mesh.name.clone() },
            joints: slots.map(listed).collect(),
            faces: faces::moved(&mesh.primitives, matrix, &mut tally, |_| ())?,
        });
    }
    Ok(Worn { meshes, looks: super::looks(asset.clone()), nodes, ..Worn::default() })
}

/// As [`Worn::to_asset`], with skinned vertices standing +Y up, as those of every other Asset do.
pub(crate) fn asset_of(worn: &Worn, budget: &Budget) -> Result<Asset> {
    let (mut asset, mut tally) = (worn.to_asset(), Tally::new(budget));
    let to_world = DAffine3::from_quat(Platform::SecondLife.to_world());
    for (mesh, skin) in asset.nodes.iter().filter_map(|node| node.mesh.zip(node.skin)) {
        let faces = &mut asset.meshes[mesh].primitives;
        *faces = faces::moved(&*faces, to_world, &mut tally, |_| ())?;
        asset.skins[skin].inverse_binds.iter_mut().for_each(|bind| *bind *= to_world.inverse());
    }
    Ok(asset)
}
