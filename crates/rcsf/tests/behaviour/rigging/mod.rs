//! Rigging bare meshes, whose true joints are those of the body that they were stripped from.

mod markers;
mod results;
mod unaided;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rcsf::{
    Asset, Axis, Budget, ErrorKind, Format, LoadOptions, Markers, NoSideFiles, Report, RigOptions, Standard,
};
use rcsf_scene::{Hierarchy, Mesh, MeshId, Node, Primitive, Vertices};

use crate::kit::*;

const MAIN_JOINTS: [&str; 7] =
    ["Head", "LeftUpperArm", "RightLowerArm", "LeftHand", "RightUpperLeg", "LeftLowerLeg", "RightFoot"];

/// A surface with no rig, and where its joints were.
#[derive(Clone)]
struct Bare {
    positions: Vec<Vec3>,
    corners: Vec<u32>,
    joints: BTreeMap<String, DVec3>,
}

impl Bare {
    fn of(scene: &rcsf_scene::Asset) -> Self {
        let world = Hierarchy::new(&scene.nodes).unwrap().world(&scene.rest_pose().locals);
        let (holder, mesh) =
            (scene.node_ids().find(|&node| scene.is_skinned(node)).unwrap(), &scene.meshes[0]);
        Self {
            positions: scene.deform(holder, &mesh.primitives[0].vertices, &world, &[]).positions,
            corners: mesh.primitives.iter().flat_map(Primitive::triangles).flatten().collect(),
            joints: scene
                .node_ids()
                .map(|node| (scene.nodes[node].name.clone(), world[node].translation))
                .collect(),
        }
    }

    /// The built-in body in a pose, given as turns about the world's axes.
    fn mannequin(turns: &[(&str, DVec3, f64)]) -> Self {
        let mut scene = rcsf_rig::mannequin();
        let rest = Hierarchy::new(&scene.nodes).unwrap().world(&scene.rest_pose().locals);
        for &(name, axis, degrees) in turns {
            let node = scene.nodes.iter().position(|node| node.name == name).unwrap();
            let axis = rest[node].matrix3.transpose() * axis;
            scene.nodes[node].rest.rotation *= DQuat::from_axis_angle(axis, degrees.to_radians());
        }
        Self::of(&scene)
    }

    fn a_posed() -> Self {
        Self::mannequin(&[("LeftUpperArm", Z, -50.0), ("RightUpperArm", Z, 50.0)])
    }

    fn running() -> Self {
        let arms = [("LeftUpperArm", Z, -72.0), ("RightUpperArm", Z, 72.0), ("LeftLowerArm", Y, -50.0)];
        Self::mannequin(
            &[
                &arms[..],
                &[("RightUpperLeg", X, -45.0), ("RightLowerLeg", X, 70.0), ("LeftUpperLeg", X, 15.0)],
            ]
            .concat(),
        )
    }

    fn moved(mut self, change: impl Fn(DVec3) -> DVec3) -> Self {
        self.positions.iter_mut().for_each(|point| *point = change(point.as_dvec3()).as_vec3());
        self.joints.values_mut().for_each(|point| *point = change(*point));
        self
    }

    /// Only the triangles that are wholly within some part of space.
    fn within(mut self, is_kept: impl Fn(Vec3) -> bool) -> Self {
        let kept = self
            .corners
            .chunks(3)
            .filter(|corners| corners.iter().all(|&corner| is_kept(self.positions[corner as usize])));
        self.positions = kept.flatten().map(|&corner| self.positions[corner as usize]).collect();
        self.corners = (0..self.positions.len() as u32).collect();
        self
    }

    fn scene(&self) -> rcsf_scene::Asset {
        let vertices = Arc::new(Vertices { positions: self.positions.clone(), ..Vertices::default() });
        let primitives = vec![Primitive {
            vertices,
            indices: Some(Arc::new(self.corners.clone())),
            ..Primitive::default()
        }];
        let mut scene =
            rcsf_scene::Asset { meshes: vec![Mesh { primitives, ..Mesh::default() }], ..Default::default() };
        scene.add_node(Node { name: "Head".to_owned(), mesh: Some(MeshId(0)), ..Node::default() }, None);
        scene
    }

    fn load(&self) -> Asset {
        loaded(&self.scene())
    }

    #[track_caller]
    fn rig(&self, options: &RigOptions) -> Rigged {
        Rigged::of(&rcsf::rig(&self.load(), options, &Budget::default()).unwrap())
    }

    fn refusal(&self, options: &RigOptions) -> rcsf::Error {
        rcsf::rig(&self.load(), options, &Budget::default()).unwrap_err()
    }

    /// Front-view markers at its true joints.
    fn markers(&self) -> String {
        let between = self.joints["LeftUpperLeg"].midpoint(self.joints["RightUpperLeg"]);
        let mut points = vec![
            ("chin".to_owned(), self.joints["Head"] - Y * 0.04),
            ("groin".to_owned(), between - Y * 0.11),
        ];
        for ((side, _), (key, joint)) in SIDES.iter().flat_map(|side| {
            [("wrist", "Hand"), ("elbow", "LowerArm"), ("knee", "LowerLeg")].map(|pair| (side, pair))
        }) {
            points.push((format!("{side}_{key}"), self.joints[&format!("{side}{joint}")]));
        }
        points.iter().fold("[markers]\n".to_owned(), |text, (key, at)| {
            text + &format!("{key} = [{}, {}]\n", at.x, at.y)
        })
    }
}

fn loaded(scene: &rcsf_scene::Asset) -> Asset {
    let bytes =
        &Format::write(scene, "bare.glb", &Budget::default(), &mut Report::default()).unwrap()[0].bytes;
    rcsf::load_bytes("bare.glb", bytes, &NoSideFiles, &LoadOptions::default(), &Budget::default()).unwrap()
}

/// A result as it is read back.
struct Rigged {
    own: Bare,
    scene: rcsf_scene::Asset,
    report: Report,
}

impl Rigged {
    fn of(asset: &Asset) -> Self {
        let Playback { scene, report, .. } = Playback::of(asset);
        Self { own: Bare::of(&scene), scene, report }
    }

    /// The farthest of these joints from the true one, once the two surfaces lie on each other.
    fn miss(&self, truth: &Bare, joints: &[&str]) -> f64 {
        let shift = (self.own.positions[0] - truth.positions[0]).as_dvec3();
        most(joints.iter().map(|&name| self.own.joints[name].distance(truth.joints[name] + shift)))
    }

    /// The joint that most moves the vertex nearest to a point.
    fn owner(&self, point: DVec3) -> &str {
        let gap = |vertex: &usize| self.own.positions[*vertex].as_dvec3().distance(point);
        let vertex = (0..self.own.positions.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
        let heaviest = self.scene.meshes[0].primitives[0]
            .vertices
            .influences_of(vertex)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        &self.scene.nodes[self.scene.skins[0].joints[heaviest.unwrap().0]].name
    }
}

fn with(change: impl FnOnce(&mut RigOptions)) -> RigOptions {
    let mut options = RigOptions::default();
    change(&mut options);
    options
}

fn marked(text: &str) -> RigOptions {
    with(|options| options.markers = Some(Markers::parse(text).unwrap()))
}

/// The mesh with a box added to it.
fn with_box(mut bare: Bare, [least, greatest]: [Vec3; 2]) -> Bare {
    let first = bare.positions.len() as u32;
    bare.positions.extend((0..8).map(|corner| {
        Vec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), greatest, least)
    }));
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    bare.corners
        .extend(sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|corner| first + corner));
    bare
}
