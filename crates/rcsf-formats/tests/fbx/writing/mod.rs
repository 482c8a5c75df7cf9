//! The writer, judged by reading its files back, and by `ufbx` for what our reader would hide.

mod container;
mod looks;
mod rigs;
mod takes;

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use rcsf_formats::{Format, NoSideFiles, WriteSpace};
use rcsf_scene::{
    Asset, Budget, Clip, Hierarchy, Influences, Mesh, MeshId, Node, NodeId, NodeKind, Pose, Primitive,
    Report, Skin, SkinId, Target, Track, Transform, Vertices,
};

use crate::fixture::Read;

const ARMATURE: NodeId = NodeId(0);
const HIPS: NodeId = NodeId(1);
const SPINE: NodeId = NodeId(2);
const BODY: NodeId = NodeId(3);

/// In metres.
const TOLERANCE: f32 = 1e-5;

fn node(name: &str, kind: NodeKind, translation: [f64; 3], rotation: DQuat) -> Node {
    let rest = Transform { rotation, ..Transform::from_translation(translation.into()) };
    Node { name: name.into(), kind, rest, ..Node::default() }
}

fn triangle() -> Vertices {
    Vertices {
        positions: vec![Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.3, 1.2, 0.0), Vec3::new(0.0, 1.6, 0.0)],
        normals: vec![Vec3::Z; 3],
        uvs: vec![vec![Vec2::ZERO, Vec2::X, Vec2::new(0.25, 0.75)]],
        ..Vertices::default()
    }
}

fn add_mesh(asset: &mut Asset, vertices: Vertices) -> Option<MeshId> {
    let primitives = vec![Primitive { vertices: Arc::new(vertices), ..Primitive::default() }];
    asset.meshes.push(Mesh { primitives, ..Mesh::default() });
    Some(MeshId(asset.meshes.len() - 1))
}

fn vertices_mut(asset: &mut Asset) -> &mut Vertices {
    Arc::make_mut(&mut asset.meshes[0].primitives[0].vertices)
}

fn world(asset: &Asset, pose: &Pose) -> Vec<DAffine3> {
    Hierarchy::new(&asset.nodes).unwrap().world(&pose.locals)
}

/// Adds a skin of both joints, bound as they now rest.
fn bind(asset: &mut Asset) -> Option<SkinId> {
    let world = world(asset, &asset.rest_pose());
    let inverse_binds = [HIPS, SPINE].map(|joint| world[joint].inverse()).to_vec();
    asset.skins.push(Skin { joints: vec![HIPS, SPINE], inverse_binds, ..Skin::default() });
    Some(SkinId(asset.skins.len() - 1))
}

/// A track of one second at `rate` keys a second.
fn track<const N: usize>(target: Target, rate: u16, value: impl Fn(f32) -> [f32; N]) -> Track {
    let times: Arc<[f32]> = (0..=rate).map(|key| f32::from(key) / f32::from(rate)).collect();
    let values = times.iter().flat_map(|&time| value(time)).collect();
    Track::linear(target, times, values)
}

fn clip(name: &str, tracks: Vec<Track>) -> Clip {
    Clip { name: name.into(), tracks, ..Clip::default() }
}

/// Two joints under a null, a triangle that both move, and a clip.
fn character() -> Asset {
    let mut asset = Asset::default();
    asset.add_node(node("Armature", NodeKind::Plain, [0.0; 3], DQuat::IDENTITY), None);
    asset
        .add_node(node("Hips", NodeKind::Bone, [0.0, 1.0, 0.0], DQuat::from_rotation_y(0.3)), Some(ARMATURE));
    let turn = DQuat::from_axis_angle(DVec3::ONE.normalize(), 0.7);
    asset.add_node(node("Spine", NodeKind::Bone, [0.1, 0.3, 0.0], turn), Some(HIPS));
    let weights = vec![[1.0, 0.0, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let influences = vec![Influences { slots: vec![[0, 1, 0, 0]; 3], weights }];
    let (mesh, skin) = (add_mesh(&mut asset, Vertices { influences, ..triangle() }), bind(&mut asset));
    asset.add_node(Node { name: "Body".into(), mesh, skin, ..Node::default() }, Some(ARMATURE));
    let bend = |time: f32| glam::Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 4.0 * time).to_array();
    let walk = track(Target::Translation(HIPS), 30, |time| [time, 1.0, time * time]);
    asset.clips.push(clip("Walk", vec![walk, track(Target::Rotation(SPINE), 30, bend)]));
    asset
}

struct Written {
    bytes: Vec<u8>,
    report: Report,
}

fn write(asset: &Asset) -> Written {
    write_in(asset, WriteSpace { unit: 0.01, ..WriteSpace::default() })
}

fn write_in(asset: &Asset, space: WriteSpace) -> Written {
    let mut report = Report::default();
    let mut files = Format::write_with(asset, "hero.fbx", space, &Budget::default(), &mut report).unwrap();
    assert_eq!(files.len(), 1);
    Written { bytes: files.remove(0).bytes, report }
}

impl Written {
    fn read(&self) -> Read {
        let mut report = Report::default();
        let asset = Format::Fbx.read(&self.bytes, &NoSideFiles, &Budget::default(), &mut report).unwrap();
        Read { asset, report }
    }

    fn scene(&self) -> ufbx::SceneRoot {
        let scene =
            ufbx::load_memory(&self.bytes, ufbx::LoadOpts { strict: true, ..Default::default() }).unwrap();
        assert!(scene.metadata.warnings.is_empty());
        scene
    }

    fn codes(&self) -> Vec<&str> {
        self.report.findings().iter().map(|finding| finding.code).collect()
    }
}

/// The world position of every corner of every triangle.
fn corners(asset: &Asset, pose: &Pose) -> Vec<Vec3> {
    let (world, mut corners) = (world(asset, pose), Vec::new());
    for node in asset.node_ids() {
        for primitive in asset.nodes[node].mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives) {
            let surface = asset.deform(node, &primitive.vertices, &world, &pose.morph_weights[node]);
            corners.extend(primitive.triangles().flatten().map(|vertex| surface.positions[vertex as usize]));
        }
    }
    corners
}

/// Checks the surfaces at rest and through each clip, in any order of their corners.
#[track_caller]
fn assert_same_surfaces(before: &Asset, after: &Asset) {
    assert_eq!(before.clips.len(), after.clips.len());
    let poses = |asset: &Asset| {
        let played =
            asset.clips.iter().flat_map(|clip| [0.0, 0.5, 1.0].map(|time| asset.pose_at(clip, time)));
        played.chain([asset.rest_pose()]).map(|pose| corners(asset, &pose)).collect::<Vec<_>>()
    };
    for (expected, found) in poses(before).iter().zip(poses(after)) {
        assert_eq!(expected.len(), found.len());
        let is_found = |corner: &Vec3| found.iter().any(|other| other.distance(*corner) < TOLERANCE);
        assert!(expected.iter().all(is_found), "{expected:?} became {found:?}");
    }
}
