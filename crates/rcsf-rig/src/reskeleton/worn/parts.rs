//! Splits meshes at an uploader's limits of joints, materials and vertices.
//!
//! A triangle goes whole to one part, and a vertex on a seam is in both with the same weights, so no seam opens.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Asset, Budget, Code, Mesh, NodeId, Primitive, Report, Result, Skin, SkinId};
use rcsf_skeleton::bento::{MOST_FACE_VERTICES, MOST_FACES, MOST_JOINTS, Platform, Stock};

use super::super::outcome::listed;
use super::seating::{list_joints, seat};

const SPLIT: Code = Code::changed("meshes-split");
const NOT_TRIANGLES: Code = Code::lost("lines-not-worn");

/// The joint at the top of each region that a mesh may be cut into. All else is the body, which comes first.
const REGIONS: [&str; 6] = ["mWristLeft", "mWristRight", "mHead", "mWingsRoot", "mTail1", "mHindLimbsRoot"];

/// Stock joints, each with all its ancestors: the glTF uploader places a joint only through those that are listed.
#[derive(Clone, Copy, Default)]
pub(super) struct Joints(pub [u128; 2]);

impl Joints {
    pub fn lineage(joint: usize) -> Self {
        let mut bits = [0; 2];
        Stock::get().lineage(joint).for_each(|joint| bits[joint / 128] |= 1 << (joint % 128));
        Self(bits)
    }

    pub fn with(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    pub fn has(self, joint: usize) -> bool {
        self.0[joint / 128] >> (joint % 128) & 1 == 1
    }

    pub fn fits(self) -> bool {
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
pub(super) struct Part {
    pub node: NodeId,
    pub mesh: Mesh,
    pub skin: SkinId,
    pub joints: Joints,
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
        let face = primitive.with_triangles(own.iter().map(|triangle| triangle.corners));
        faces.push((face, own.iter().fold(Joints::default(), |all, one| all.with(one.joints))));
        triangles = rest;
    }
    faces
}
