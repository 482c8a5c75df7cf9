//! Cuts a hand's surface from its body's.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{
    Asset, Code, ImageId, MaterialId, Mesh, MeshId, NodeId, Primitive, Report, Skin, TextureId,
};

const CUT: Code = Code::lost("only-the-hand-kept");

/// A vertex is the hand's if the hand has more than this share of its weight.
const OWNING_WEIGHT: f32 = 0.5;

/// The Asset with only the surface that these nodes carry. It has all its nodes, and nothing that is about a whole
/// avatar: no expressions, springs, licence fields or unread extensions.
pub(super) fn cut(asset: &Asset, own: &HashSet<NodeId>, report: &mut Report) -> Asset {
    let plain = asset.without_morphs();
    let mut cut = Asset {
        meshes: Vec::new(),
        declared_map: None,
        avatar: None,
        carried: Default::default(),
        ..plain.clone()
    };
    cut.extra.retain(|key, _| ["asset", "extras"].contains(&key.as_str()));
    for (id, node) in asset.node_ids().zip(&mut cut.nodes) {
        node.extra.retain(|key, _| key == "extras");
        let Some(mesh) = node.mesh.take().map(|mesh| &plain.meshes[mesh]) else { continue };
        let primitives: Vec<Primitive> = match node.skin.filter(|_| asset.is_skinned(id)) {
            Some(skin) => {
                mesh.primitives.iter().filter_map(|part| own_part(part, &asset.skins[skin], own)).collect()
            }
            None => mesh.primitives.iter().filter(|_| own.contains(&id)).cloned().collect(),
        };
        if primitives.is_empty() {
            node.skin = None;
        } else {
            node.mesh = Some(MeshId(cut.meshes.len()));
            cut.meshes.push(Mesh { name: mesh.name.clone(), primitives, ..Mesh::default() });
        }
    }
    cut.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| track.target.node().is_some()));
    cut.clips.retain(|clip| !clip.tracks.is_empty());
    drop_unused_looks(&mut cut);
    let surface = if asset.meshes.is_empty() {
        ""
    } else if cut.meshes.is_empty() {
        ", with no surface, since its joints carry none"
    } else {
        ", with its surface and without morph targets; it is open at the wrist"
    };
    report.add(CUT, format!("only the hand is kept{surface}"));
    cut
}

fn own_part(primitive: &Primitive, skin: &Skin, own: &HashSet<NodeId>) -> Option<Primitive> {
    let is_own_slot: Vec<bool> = skin.joints.iter().map(|joint| own.contains(joint)).collect();
    let is_own = |&vertex: &u32| {
        let influences = primitive.vertices.influences_of(vertex as usize);
        influences.filter(|&(slot, _)| is_own_slot[slot]).map(|(_, weight)| weight).sum::<f32>()
            > OWNING_WEIGHT
    };
    let mut triangles = primitive.triangles().filter(|corners| corners.iter().all(is_own)).peekable();
    triangles
        .peek()
        .is_some()
        .then(|| Primitive { extra: Default::default(), ..primitive.with_triangles(triangles) })
}

/// The items that `ids` name, in the order of their first use, with each id changed to its new place.
fn compacted<'a, T: Clone>(items: &[T], ids: impl Iterator<Item = &'a mut usize>) -> Vec<T> {
    let (mut kept, mut places) = (Vec::new(), HashMap::new());
    for id in ids {
        *id = *places.entry(*id).or_insert_with(|| {
            kept.push(items[*id].clone());
            kept.len() - 1
        });
    }
    kept
}

/// A body's hair and clothes have most of its file's size. Textures stay where unread JSON may refer to them.
fn drop_unused_looks(asset: &mut Asset) {
    let used = asset
        .meshes
        .iter_mut()
        .flat_map(|mesh| &mut mesh.primitives)
        .filter_map(|part| part.material.as_mut());
    asset.materials = compacted(&asset.materials, used.map(|MaterialId(id)| id));
    let extended = |extra: &rcsf_scene::Extra| extra.contains_key("extensions");
    if asset.materials.iter().any(|own| extended(&own.extra))
        || asset.textures.iter().any(|own| extended(&own.extra))
    {
        return;
    }
    let used = asset.materials.iter_mut().flat_map(|material| material.texture_slots()).flatten();
    asset.textures = compacted(&asset.textures, used.map(|own| &mut own.texture).map(|TextureId(id)| id));
    let used = asset.textures.iter_mut().filter_map(|texture| texture.image.as_mut());
    asset.images = compacted(&asset.images, used.map(|ImageId(id)| id));
}
