//! Leaves a character with only what an avatar can wear: skinned triangles.

use std::sync::Arc;

use rcsf_scene::{
    Asset, Budget, Code, Hierarchy, Influences, Limit, MeshId, NodeId, Report, Result, Skin, SkinId,
};

use super::super::outcome::listed;

const MORPHS_LOST: Code = Code::lost("morphs-not-worn");
const PROPS_SKINNED: Code = Code::changed("rigid-meshes-skinned");

/// Takes the morph targets off, and binds each rigid mesh to the joint that carries it, or else to `hips`.
pub(in crate::reskeleton) fn prepare(
    asset: &Asset,
    hierarchy: &Hierarchy,
    is_joint: &[bool],
    hips: NodeId,
    budget: &Budget,
    report: &mut Report,
) -> Result<Asset> {
    if let count @ 1.. = asset.meshes.iter().map(|mesh| mesh.morph_count()).sum::<usize>() {
        report
            .add(MORPHS_LOST, format!("a worn mesh has no morph targets, so its {count} stay as they rest"));
    }
    let mut plain = asset.without_morphs();
    plain.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| !track.target.is_facial()));

    let world = Hierarchy::new(&asset.nodes)?.world(&asset.rest_pose().locals);
    let (mut skinned, mut vertices) = (Vec::new(), 0);
    for node in asset.node_ids().filter(|&node| !asset.is_skinned(node)) {
        let Some(mut mesh) = plain.nodes[node].mesh.map(|mesh| plain.meshes[mesh].clone()) else { continue };
        let can_carry = |&joint: &NodeId| is_joint[joint] && world[joint].inverse().is_finite();
        let joint = hierarchy.lineage(node).find(can_carry).unwrap_or(hips);
        let mut lists = std::collections::HashMap::new();
        for list in mesh.primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
            let count = list.positions.len();
            let weighted = lists.entry(Arc::as_ptr(list)).or_insert_with(|| {
                vertices += count as u64;
                let whole =
                    Influences { slots: vec![[0; 4]; count], weights: vec![[1.0, 0.0, 0.0, 0.0]; count] };
                Arc::new(rcsf_scene::Vertices { influences: vec![whole], ..(**list).clone() })
            });
            *list = Arc::clone(weighted);
            budget.check(Limit::Vertices, vertices)?;
        }
        let inverse_binds = vec![world[joint].inverse() * world[node]];
        (plain.nodes[node].mesh, plain.nodes[node].skin) =
            (Some(MeshId(plain.meshes.len())), Some(SkinId(plain.skins.len())));
        plain.meshes.push(mesh);
        plain.skins.push(Skin { joints: vec![joint], inverse_binds, ..Skin::default() });
        skinned.push(asset.node_label(node));
    }
    if !skinned.is_empty() {
        report.add(
            PROPS_SKINNED,
            format!("meshes with no skin are bound to the joints that carried them: {}", listed(&skinned)),
        );
    }
    Ok(plain)
}
