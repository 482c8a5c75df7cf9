//! Splits meshes at an uploader's limits of joints, materials and vertices, and gives each its list of joints.
//!
//! A triangle goes whole to one part, and a vertex on a seam is in both with the same weights, so no seam opens.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DAffine3, Vec2};
use rcsf_scene::{
    Asset, Budget, Code, Hierarchy, Influences, Mesh, MeshId, Node, NodeId, Primitive, Report, Result, Skin,
    SkinId, Topology,
};
use rcsf_skeleton::bento::{MOST_FACE_VERTICES, MOST_FACES, MOST_JOINTS, Platform, Stock};

use super::super::outcome::listed;

const SPLIT: Code = Code::changed("meshes-split");
const NOT_TRIANGLES: Code = Code::lost("lines-not-worn");

/// The joint at the top of each region that a mesh may be cut into. All else is the body, which comes first.
const REGIONS: [&str; 6] = ["mWristLeft", "mWristRight", "mHead", "mWingsRoot", "mTail1", "mHindLimbsRoot"];

/// Stock joints, each with all its ancestors: the glTF uploader places a joint only through those that are listed.
#[derive(Clone, Copy, Default)]
struct Joints([u128; 2]);

impl Joints {
    fn lineage(joint: usize) -> Self {
        let mut bits = [0; 2];
        Stock::get().lineage(joint).for_each(|joint| bits[joint / 128] |= 1 << (joint % 128));
        Self(bits)
    }

    fn with(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    fn has(self, joint: usize) -> bool {
        self.0[joint / 128] >> (joint % 128) & 1 == 1
    }

    fn fits(self) -> bool {
        self.0.iter().map(|bits| bits.count_ones() as usize).sum::<usize>() <= MOST_JOINTS
    }
}

#[derive(Clone, Copy)]
struct Triangle {
    primitive: usize,
    corners: [u32; 3],
    joints: Joints,
    region: usize,
}

/// A mesh that is within the limits. Its influences still refer to the old skin, whose slots are these stock joints.
struct Part {
    node: NodeId,
    mesh: Mesh,
    skin: SkinId,
    joints: Joints,
}

/// Replaces the Asset's meshes and skins, and returns the meshes' names. `nodes` and `is_moved` are by stock joint.
pub(super) fn split(
    asset: &mut Asset,
    platform: Platform,
    nodes: &[Option<NodeId>],
    is_moved: &[bool],
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<String>> {
    let joint_of: HashMap<NodeId, usize> =
        nodes.iter().zip(0..).filter_map(|(node, joint)| node.zip(Some(joint))).collect();
    let stock_slots = |skin: &Skin| {
        skin.joints.iter().map(|node| joint_of.get(node).copied().unwrap_or(Stock::PELVIS)).collect()
    };
    let slots: Vec<Vec<usize>> = asset.skins.iter().map(stock_slots).collect();
    let (mut parts, mut cut, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    for node in asset.node_ids() {
        budget.checkpoint("splitting meshes", node.0, asset.nodes.len())?;
        let Some((mesh, skin)) = asset.nodes[node].mesh.take().zip(asset.nodes[node].skin.take()) else {
            continue;
        };
        let mesh = &asset.meshes[mesh];
        let pieces = pieces(mesh, &slots[skin]);
        bare.extend(
            mesh.primitives
                .iter()
                .any(|part| part.triangles().next().is_none())
                .then(|| asset.node_label(node)),
        );
        cut.extend((pieces.len() > 1).then(|| asset.node_label(node)));
        parts.extend(pieces.into_iter().map(|(primitives, joints)| Part {
            node,
            skin,
            joints,
            mesh: Mesh { primitives, name: mesh.name.clone(), extra: mesh.extra.clone(), ..Mesh::default() },
        }));
    }
    if !bare.is_empty() {
        report.add(
            NOT_TRIANGLES,
            format!(
                "a worn mesh has only triangles, so the points and lines of {} are left out",
                listed(&bare)
            ),
        );
    }
    if !cut.is_empty() {
        let limits = format!(
            "{MOST_JOINTS} joints, {MOST_FACES} materials and {MOST_FACE_VERTICES} vertices a material"
        );
        report.add(
            SPLIT,
            format!("to keep within {limits}, these are now several meshes each: {}", listed(&cut)),
        );
    }
    list_joints(&mut parts, platform, nodes, is_moved);
    seat(asset, parts, platform, nodes, &slots)
}

/// The primitives and the joints of each mesh that this one becomes.
fn pieces(mesh: &Mesh, slots: &[usize]) -> Vec<(Vec<Primitive>, Joints)> {
    let mut pieces = Vec::new();
    for mut triangles in by_region(triangles(mesh, slots)) {
        triangles.sort_by_key(|triangle| triangle.primitive);
        for run in triangles.chunk_by_mut(|a, b| a.primitive == b.primitive) {
            // A face that has to be cut is cut level, and not wherever its triangles' order leads.
            let positions = &mesh.primitives[run[0].primitive].vertices.positions;
            if positions.len().min(3 * run.len()) > MOST_FACE_VERTICES {
                let height = |triangle: &Triangle| positions[triangle.corners[0] as usize].y;
                run.sort_by(|a, b| height(a).total_cmp(&height(b)));
            }
        }
        let of_primitives = triangles.chunk_by(|a, b| a.primitive == b.primitive);
        let faces: Vec<(Primitive, Joints)> =
            of_primitives.flat_map(|run| faces(&mesh.primitives[run[0].primitive], run)).collect();
        pieces.extend(faces.chunks(MOST_FACES).map(|faces| {
            let joints = faces.iter().fold(Joints::default(), |all, face| all.with(face.1));
            (faces.iter().map(|face| face.0.clone()).collect(), joints)
        }));
    }
    pieces
}

fn triangles(mesh: &Mesh, slots: &[usize]) -> Vec<Triangle> {
    let stock = Stock::get();
    let tops = REGIONS.map(|name| stock.index(name));
    let region = |joint: usize| {
        stock
            .lineage(joint)
            .find_map(|above| tops.iter().position(|&top| top == above))
            .map_or(0, |top| top + 1)
    };
    let slots: Vec<(Joints, usize)> =
        slots.iter().map(|&joint| (Joints::lineage(joint), region(joint))).collect();
    let mut triangles = Vec::new();
    for (index, primitive) in mesh.primitives.iter().enumerate() {
        triangles.extend(primitive.triangles().map(|corners| {
            let influences =
                corners.iter().flat_map(|&corner| primitive.vertices.influences_of(corner as usize));
            let start = (Joints::lineage(Stock::PELVIS), 0, 0.0);
            let (joints, region, _) = influences.fold(start, |(joints, region, most), (slot, weight)| {
                let (own, own_region) = slots[slot];
                if weight > most {
                    (joints.with(own), own_region, weight)
                } else {
                    (joints.with(own), region, most)
                }
            });
            Triangle { primitive: index, corners, joints, region }
        }));
    }
    triangles
}

/// Sets of triangles that need few enough joints. A region is cut only if it is too much for a mesh of its own.
fn by_region(mut triangles: Vec<Triangle>) -> Vec<Vec<Triangle>> {
    let needed =
        |triangles: &[Triangle]| triangles.iter().fold(Joints::default(), |all, one| all.with(one.joints));
    if needed(&triangles).fits() {
        return vec![triangles];
    }
    triangles.sort_by_key(|triangle| triangle.region);
    let mut sets: Vec<(Joints, Vec<Triangle>)> = Vec::new();
    for region in triangles.chunk_by(|a, b| a.region == b.region) {
        for run in region.chunks(if needed(region).fits() { region.len() } else { 1 }) {
            let joints = needed(run);
            // Only the latest few are tried, so that weights with no order to them cost no more than others.
            match sets.iter_mut().rev().take(REGIONS.len()).rev().find(|set| set.0.with(joints).fits()) {
                Some(set) => {
                    set.0 = set.0.with(joints);
                    set.1.extend(run);
                }
                None => sets.push((joints, run.to_vec())),
            }
        }
    }
    sets.into_iter().map(|set| set.1).collect()
}

/// One primitive's triangles as faces, each with only the vertices that it uses, in their old order.
fn faces(primitive: &Primitive, mut triangles: &[Triangle]) -> Vec<(Primitive, Joints)> {
    let mut faces = Vec::new();
    while !triangles.is_empty() {
        let mut used = HashSet::new();
        let has_room = |triangle: &&Triangle| {
            let new = triangle.corners.iter().filter(|corner| !used.contains(*corner)).count();
            (used.len() + new <= MOST_FACE_VERTICES).then(|| used.extend(triangle.corners)).is_some()
        };
        let (own, rest) = triangles.split_at(triangles.iter().take_while(has_room).count());
        let mut used = Vec::from_iter(used);
        used.sort_unstable();
        let corners = own.iter().flat_map(|triangle| triangle.corners);
        let face = Primitive {
            vertices: Arc::new(primitive.vertices.picked(&used)),
            indices: Some(Arc::new(
                corners.map(|corner| used.partition_point(|&other| other < corner) as u32).collect(),
            )),
            topology: Topology::Triangles,
            ..primitive.clone()
        };
        faces.push((face, own.iter().fold(Joints::default(), |all, one| all.with(one.joints))));
        triangles = rest;
    }
    faces
}

/// A viewer moves only the joints that some mesh lists, so each part lists all the moved ones that it has room for.
fn list_joints(parts: &mut [Part], platform: Platform, nodes: &[Option<NodeId>], is_moved: &[bool]) {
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
fn seat(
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
