//! A figure that is alike in no two directions, as an uploader has it and as a file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, dvec3};
use rcsf::{Budget, FindingKind, Format, NoSideFiles, Outcome, Report};
use rcsf_formats::WriteSpace;
use rcsf_formats::second_life::decode_upload;
use rcsf_rig::gate::{Expected, Verdict, gate};
use rcsf_scene::{
    Asset, Axis, Influences, Mesh, MeshId, Node, NodeId, Primitive, Skin, SkinId, Transform, Vertices,
};
use rcsf_skeleton::bento::{Platform, Stock, Worn, WornJoint, WornMesh};

pub const VIEWER: Platform = Platform::SecondLife;
const TRUNK: [&str; 5] = ["mPelvis", "mTorso", "mChest", "mNeck", "mHead"];
const LIMBS: [&str; 11] = [
    "mEye",
    "mCollar",
    "mShoulder",
    "mElbow",
    "mWrist",
    "mHandIndex1",
    "mHandPinky1",
    "mHip",
    "mKnee",
    "mAnkle",
    "mFoot",
];

pub fn index(name: &str) -> usize {
    Stock::get().index(name)
}

#[derive(Clone)]
pub struct Figure {
    /// Each stock joint's position in its parent.
    pub positions: Vec<DVec3>,
    /// The pose that it is modelled in.
    pub turns: BTreeMap<usize, DQuat>,
}

impl Figure {
    pub fn stock() -> Self {
        Self { positions: Stock::get().positions(), turns: BTreeMap::new() }
    }

    /// Long legs, one long forearm, and arms that hang unequally.
    pub fn lopsided() -> Self {
        let mut figure = Self::stock().stretched(&["mKneeLeft", "mKneeRight", "mWristLeft", "mPelvis"], 1.2);
        figure.turns.insert(index("mShoulderLeft"), DQuat::from_rotation_x(-0.8));
        figure.turns.insert(index("mShoulderRight"), DQuat::from_rotation_x(0.6));
        figure.turns.insert(index("mElbowLeft"), DQuat::from_rotation_z(-0.4));
        figure
    }

    pub fn stretched(mut self, joints: &[&str], by: f64) -> Self {
        joints.iter().for_each(|name| self.positions[index(name)] *= by);
        self
    }

    /// Each joint's matrix as it is modelled.
    pub fn bound(&self) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::new();
        for (row, (joint, &translation)) in Stock::get().joints.iter().zip(&self.positions).enumerate() {
            let rotation = self.turns.get(&row).copied().unwrap_or(joint.rest.rotation);
            let local = Transform { translation, rotation, ..joint.rest }.to_affine();
            world.push(joint.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }

    /// A small tetrahedron on each bone, with the joints above them listed.
    pub fn mesh(&self, name: &str, weighted: &[&str]) -> WornMesh {
        let (stock, bound) = (Stock::get(), self.bound());
        let listed =
            Vec::from_iter(BTreeSet::from_iter(weighted.iter().flat_map(|name| stock.lineage(index(name)))));
        let (mut list, mut shares, mut indices) = (Vertices::default(), Influences::default(), Vec::new());
        for joint in weighted.iter().map(|name| index(name)) {
            let is_limb = matches!(stock.joints[joint].group, "Arms" | "Legs");
            let next = (joint + 1..bound.len()).find(|&next| stock.joints[next].name.starts_with('m'));
            let middle = next.filter(|_| is_limb).map_or(DVec3::ZERO, |next| self.positions[next] / 2.0);
            let start = list.positions.len() as u32;
            for corner in [
                dvec3(0.03, 0.0, 0.0),
                dvec3(-0.01, 0.012, 0.0),
                dvec3(-0.01, -0.01, -0.01),
                dvec3(0.0, 0.0, 0.02),
            ] {
                // Coincident joints get flesh at different points.
                list.positions.push(
                    bound[joint].transform_point3(middle + corner + DVec3::X * joint as f64 * 1e-5).as_vec3(),
                );
                shares.slots.push([listed.binary_search(&joint).unwrap() as u16, 0, 0, 0]);
                shares.weights.push([1.0, 0.0, 0.0, 0.0]);
            }
            indices.extend([0, 1, 3, 1, 2, 3, 2, 0, 3, 0, 2, 1].map(|corner| start + corner));
        }
        (list.uvs, list.influences) = (vec![vec![Vec2::ZERO; list.positions.len()]], vec![shares]);
        let joint = |joint: usize| WornJoint {
            name: stock.joints[joint].name.to_owned(),
            inverse_bind: bound[joint].inverse(),
            position: Some(self.positions[joint]),
        };
        let face =
            Primitive { vertices: Arc::new(list), indices: Some(Arc::new(indices)), ..Primitive::default() };
        WornMesh { name: name.to_owned(), joints: listed.into_iter().map(joint).collect(), faces: vec![face] }
    }

    pub fn body(&self) -> WornMesh {
        let limbs = Vec::from_iter(
            LIMBS.iter().flat_map(|name| ["Left", "Right"].map(|side| format!("{name}{side}"))),
        );
        self.mesh("body", &Vec::from_iter(TRUNK.into_iter().chain(limbs.iter().map(String::as_str))))
    }

    /// A mesh on this many of the stock bones.
    pub fn crowd(&self, count: usize) -> WornMesh {
        let bones = Stock::get().joints.iter().map(|joint| joint.name).filter(|name| name.starts_with('m'));
        self.mesh("crowd", &Vec::from_iter(bones.take(count)))
    }
}

pub fn body() -> WornMesh {
    Figure::lopsided().body()
}

pub fn list(mesh: &mut WornMesh) -> &mut Vertices {
    Arc::make_mut(&mut mesh.faces[0].vertices)
}

pub fn slot(mesh: &WornMesh, name: &str) -> usize {
    mesh.joints.iter().position(|joint| joint.name == name).unwrap()
}

pub fn worn(meshes: impl IntoIterator<Item = WornMesh>) -> Worn {
    Worn { meshes: meshes.into_iter().collect(), ..Worn::default() }
}

/// The vertices as the avatar wears them at rest.
pub fn at_rest(worn: &Worn) -> Vec<Vec3> {
    let (world, mut points) = (Stock::get().world(&worn.positions()), Vec::new());
    for (mesh, face) in worn.meshes.iter().flat_map(|mesh| mesh.faces.iter().map(move |face| (mesh, face))) {
        points.extend(face.triangles().flatten().map(|corner| {
            let point = face.vertices.positions[corner as usize].as_dvec3();
            let moved = face.vertices.influences_of(corner as usize).map(|(slot, weight)| {
                let joint = &mesh.joints[slot];
                (world[index(&joint.name)] * joint.inverse_bind).transform_point3(point) * f64::from(weight)
            });
            moved.sum::<DVec3>().as_vec3()
        }));
    }
    points
}

/// The most metres between the same corner of two worn files.
pub fn gap(a: &Worn, b: &Worn) -> f32 {
    let (a, b) = (at_rest(a), at_rest(b));
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

/// A mesh as the Asset that `platform` wants. Its joints are the first nodes, in the order of its slots.
pub fn asset(mesh: &WornMesh, platform: Platform) -> Asset {
    let (stock, mut asset, mut nodes) = (Stock::get(), Asset::default(), BTreeMap::new());
    let world = stock.world(&worn([mesh.clone()]).positions());
    let (to_world, to_node) =
        (DAffine3::from_quat(platform.to_world()), DAffine3::from_quat(platform.to_node()));
    let mut skin = Skin::default();
    for listed in &mesh.joints {
        let (joint, frame) = (index(&listed.name), |joint: usize| platform.node_frame(world[joint]));
        let parent = stock.joints[joint].parent;
        let rest = Transform::from_affine(&(parent.map(frame).unwrap_or_default().inverse() * frame(joint)));
        let node = asset.add_node(
            Node { name: listed.name.clone(), rest, ..Node::default() },
            parent.map(|parent| nodes[&parent]),
        );
        nodes.insert(joint, *skin.joints.push_mut(node));
        skin.inverse_binds.push(to_node * listed.inverse_bind * to_world.inverse());
    }
    let mut mesh = mesh.clone();
    list(&mut mesh).positions.iter_mut().for_each(|point| *point = platform.to_world().as_quat() * *point);
    asset.add_node(
        Node { name: "holder".into(), mesh: Some(MeshId(0)), skin: Some(SkinId(0)), ..Node::default() },
        None,
    );
    (asset.skins, asset.meshes) =
        (vec![skin], vec![Mesh { name: mesh.name, primitives: mesh.faces, ..Mesh::default() }]);
    asset
}

pub fn node(asset: &Asset, name: &str) -> NodeId {
    asset.node_ids().find(|&node| asset.nodes[node].name == name).unwrap()
}

pub fn write(asset: &Asset, name: &str) -> Vec<u8> {
    let space =
        WriteSpace { up: if name.ends_with(".dae") { Axis::Z } else { Axis::Y }, ..WriteSpace::default() };
    Format::write_with(asset, name, space, &Budget::default(), &mut Report::default())
        .unwrap()
        .remove(0)
        .bytes
}

pub fn decode(name: &str, bytes: impl AsRef<[u8]>, platform: Platform) -> Worn {
    decode_upload(name, bytes.as_ref(), &NoSideFiles, platform, &Budget::default(), &mut Report::default())
        .unwrap()
}

pub fn judged(worn: &Worn, platform: Platform) -> Verdict {
    gate(worn, platform, Expected::default(), &Budget::default()).unwrap()
}

pub fn codes(verdict: &Verdict) -> BTreeSet<&'static str> {
    verdict.violations.iter().map(|violation| violation.code).collect()
}

/// Asserts that a verdict has these codes and no other, and the outcome that follows from their kinds.
#[track_caller]
pub fn finds(verdict: &Verdict, expected: &[&'static str]) {
    assert_eq!(codes(verdict), BTreeSet::from_iter(expected.iter().copied()), "{:#?}", verdict.violations);
    let has_error = verdict.violations.iter().any(|violation| violation.kind == FindingKind::Error);
    assert_eq!(verdict.outcome, if has_error { Outcome::Disagrees } else { Outcome::Agrees });
}

/// Asserts that a verdict disagrees, with this among its codes.
#[track_caller]
pub fn disagrees(verdict: &Verdict, code: &str) {
    assert!(
        verdict.outcome == Outcome::Disagrees && codes(verdict).contains(code),
        "{:#?}",
        verdict.violations
    );
}
