//! Gives each part of a split mesh its list of joints, its skin, its name and its node.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, Vec2};
use rcsf_scene::{Asset, Hierarchy, Influences, MeshId, Node, NodeId, Primitive, Result, Skin, SkinId};
use rcsf_skeleton::bento::{Platform, Stock};

use super::parts::{Joints, Part};

/// A viewer moves only the joints that some mesh lists, so each part lists all the moved ones that it has room for.
pub(super) fn list_joints(
    parts: &mut [Part],
    platform: Platform,
    nodes: &[Option<NodeId>],
    is_moved: &[bool],
) {
    let mut listed = parts.iter().fold(Joints::default(), |all, part| all.with(part.joints));
    let mut moved: Vec<usize> =
        (0..nodes.len()).filter(|&joint| is_moved[joint] && nodes[joint].is_some()).collect();
    if platform == Platform::Homeworldz {
        // It takes one skin, and counts only the joints that are used.
        let all = moved.into_iter().map(Joints::lineage).fold(listed, Joints::with);
        return parts.iter_mut().for_each(|part| part.joints = all);
    }
    for part in parts {
        moved.sort_by_key(|&joint| (listed.has(joint), joint));
        for &joint in &moved {
            part.joints = Some(part.joints.with(Joints::lineage(joint)))
                .filter(|more| more.fits())
                .unwrap_or(part.joints);
        }
        listed = listed.with(part.joints);
    }
}

/// Gives each part a skin, which it shares with any that is alike, and a node.
pub(super) fn seat(
    asset: &mut Asset,
    parts: Vec<Part>,
    platform: Platform,
    nodes: &[Option<NodeId>],
    slots: &[Vec<usize>],
) -> Result<Vec<String>> {
    let (old, world) =
        (std::mem::take(&mut asset.skins), Hierarchy::new(&asset.nodes)?.world(&asset.rest_pose().locals));
    let bind_in = |skin: usize, joint: usize| {
        slots[skin].iter().position(|&own| own == joint).map(|slot| old[skin].inverse_binds[slot])
    };
    let usual: Vec<Option<DAffine3>> =
        (0..nodes.len()).map(|joint| (0..old.len()).find_map(|skin| bind_in(skin, joint))).collect();
    let mut taken = HashMap::from_iter(Stock::get().names().map(|name| (name.to_owned(), 1)));
    let (mut names, mut known) = (Vec::new(), HashMap::new());
    asset.meshes.clear();
    for Part { mut node, mut mesh, skin, joints } in parts {
        let listed: Vec<(usize, NodeId)> = (0..nodes.len())
            .filter(|&joint| joints.has(joint))
            .filter_map(|joint| Some((joint, nodes[joint]?)))
            .collect();
        let own = |joint: usize| bind_in(skin.0, joint).filter(|_| platform == Platform::SecondLife);
        let inverse_binds: Vec<DAffine3> = listed
            .iter()
            .map(|&(joint, node)| own(joint).or(usual[joint]).unwrap_or_else(|| world[node].inverse()))
            .collect();
        let key = (
            joints.0,
            Vec::from_iter(inverse_binds.iter().flat_map(|bind| bind.to_cols_array().map(f64::to_bits))),
        );
        let new_skin = *known.entry(key).or_insert_with(|| {
            let joints = listed.iter().map(|pair| pair.1).collect();
            asset.skins.push(Skin {
                joints,
                inverse_binds,
                skeleton: nodes[Stock::PELVIS],
                ..old[skin].clone()
            });
            SkinId(asset.skins.len() - 1)
        });
        let new_slot =
            |joint: &usize| listed.iter().position(|pair| pair.0 == *joint).unwrap_or_default() as u16;
        let new_slots: Vec<u16> = slots[skin].iter().map(new_slot).collect();
        mesh.primitives.iter_mut().for_each(|face| complete(face, &new_slots));

        mesh.name = free_name([&asset.nodes[node].name, &mesh.name], &mut taken);
        if asset.nodes[node].mesh.is_some() {
            let first = std::mem::replace(&mut node, asset.add_node(Node::default(), None));
            asset
                .scenes
                .iter_mut()
                .filter(|scene| scene.roots.contains(&first))
                .for_each(|scene| scene.roots.push(node));
        }
        let holder = &mut asset.nodes[node];
        (holder.mesh, holder.skin, holder.name) =
            (Some(MeshId(asset.meshes.len())), Some(new_skin), mesh.name.clone());
        asset.meshes.push(mesh);
        names.push(asset.node_label(node));
    }
    Ok(names)
}

/// The first of the names that is not empty, made distinct. `taken` holds the last number that each name has had.
fn free_name(names: [&String; 2], taken: &mut HashMap<String, usize>) -> String {
    // The uploader would take a mesh with one of these in its name for another's level of detail or physics shape.
    let name = names.into_iter().find(|name| !name.is_empty()).map_or("mesh", String::as_str);
    let own = name.replace("_LOD", "_lod").replace("_PHYS", "_phys");
    let mut name = own.clone();
    while taken.contains_key(&name) {
        name = format!("{own}_{}", taken.entry(own.clone()).and_modify(|number| *number += 1).or_default());
    }
    taken.insert(name.clone(), 1);
    name
}

/// Renumbers a face's influences. A vertex with none would be drawn as a spike, and a face with no UVs not at all.
fn complete(face: &mut Primitive, new_slots: &[u16]) {
    let vertices = Arc::make_mut(&mut face.vertices);
    let count = vertices.positions.len();
    if vertices.influences.is_empty() {
        vertices.influences.push(Influences { slots: vec![[0; 4]; count], weights: vec![[0.0; 4]; count] });
    }
    vertices.reweigh(|_, influences| {
        influences.iter_mut().for_each(|pair| pair.0 = new_slots[usize::from(pair.0)]);
        influences.extend(influences.is_empty().then_some((Stock::PELVIS as u16, 1.0)));
    });
    if vertices.uvs.is_empty() {
        vertices.uvs.push(vec![Vec2::ZERO; count]);
    }
}
