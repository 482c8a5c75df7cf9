//! How far the surface that each bone carries extends.

use glam::{DAffine3, DVec3};
use rcsf_scene::{Asset, Budget, Hierarchy, Limit, NodeId, Result};

use super::layout::Layout;

/// A box in a bone's own space.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub low: DVec3,
    pub high: DVec3,
}

/// For each node, the box around the vertices that follow it most, and the rigid meshes on it and its children.
pub(super) fn extents(
    asset: &Asset,
    hierarchy: &Hierarchy,
    layout: &Layout,
    budget: &Budget,
) -> Result<Vec<Option<Extent>>> {
    let (mut extents, mut measured) = (vec![None::<Extent>; asset.nodes.len()], 0);
    for (id, node) in asset.node_ids().zip(&asset.nodes) {
        let Some(mesh) = node.mesh else { continue };
        budget.checkpoint("measuring bones", id.0, asset.nodes.len())?;
        let rigid = match hierarchy.parent(id) {
            Some(parent) if !layout.is_bone(id) => (parent, node.rest.to_affine()),
            _ => (id, DAffine3::IDENTITY),
        };
        for vertices in asset.meshes[mesh].distinct_vertices() {
            measured += vertices.positions.len() as u64;
            budget.check(Limit::Vertices, measured)?;
            for (vertex, position) in vertices.positions.iter().enumerate() {
                let heaviest = vertices.heaviest_slot(vertex);
                let skinned =
                    node.skin.zip(heaviest).and_then(|(skin, slot)| -> Option<(NodeId, DAffine3)> {
                        Some((*asset.skins[skin].joints.get(slot)?, asset.skins[skin].inverse_binds[slot]))
                    });
                let (bone, into_bone) = skinned.unwrap_or(rigid);
                let point = into_bone.transform_point3(position.as_dvec3());
                let extent = extents[bone].get_or_insert(Extent { low: point, high: point });
                (extent.low, extent.high) = (extent.low.min(point), extent.high.max(point));
            }
        }
    }
    Ok(extents)
}
