//! Conversion to Bento, judged by what an uploader makes of the written file.

mod already;
mod joints;
mod poses;
mod sets;
mod splitting;

use std::sync::Arc;

use rcsf::{Format, LoadOptions, NoSideFiles, Report};
use rcsf_scene::{Influences, Primitive, Vertices};
use rcsf_skeleton::bento::{Platform, Stock, VIEWER_TO_BODY, Worn, WornJoint, WornMesh};

use super::*;

/// Each standard with a kind of file that it is uploaded as.
const UPLOADS: [(&str, &str); 3] = [("bento", "body.dae"), ("bento", "body.glb"), ("homeworldz", "body.glb")];

/// Long-legged, in an A-pose with curled fingers, and with a lump on its left arm that no mirror or turn can hide.
fn lopsided() -> Toy {
    let toy = Toy::new().stretched("LeftLowerLeg", 1.25).stretched("LeftHand", 0.85);
    let pose =
        Pose::new().arms_down(45.0).turn_both("LowerArm", Y, -25.0).turn_both("UpperLeg", Z, 6.0).fists(0.3);
    let lump = toy.at("LeftUpperArm") + dvec3(0.1, 0.05, 0.02);
    toy.with_bone("Pauldron", "LeftUpperArm", lump, 0.03).with_tip("Pauldron", Y * 0.05).bound_in(pose)
}

/// A result as the avatar that wears it, in body space.
struct Avatar {
    worn: Worn,
    report: Report,
    conversion: rcsf::Conversion,
}

impl Avatar {
    #[track_caller]
    fn of(asset: &Asset, options: &ConvertOptions, file: &str) -> Self {
        let (result, budget) = (try_convert(asset, options).unwrap(), Budget::default());
        let (output, conversion) =
            (result.encode(file, &budget).unwrap(), result.conversion().unwrap().clone());
        let platform = conversion.upload.as_ref().unwrap().platform;
        let bytes = &output.files[0].bytes;
        let worn = rcsf_formats::second_life::decode_upload(
            file,
            bytes,
            &NoSideFiles,
            platform,
            &budget,
            &mut Report::default(),
        );
        Self { worn: worn.unwrap(), report: output.report, conversion }
    }

    #[track_caller]
    fn wearing(model: &Model) -> Self {
        Self::of(&model.load(), &to("bento"), "body.dae")
    }

    fn upload(&self) -> &rcsf::Upload {
        self.conversion.upload.as_ref().unwrap()
    }

    /// The Bento joint that one of the input's became.
    fn joint_for(&self, name: &str) -> Option<&str> {
        self.conversion.kept.iter().find(|joint| joint.from == name).map(|joint| joint.to.as_str())
    }

    /// Every joint's matrix in viewer space, with these turned about the viewer's axes as an animation does it.
    fn world(&self, turns: &[(&str, DVec3, f64)]) -> Vec<DAffine3> {
        let (stock, mut world) = (Stock::get(), Vec::<DAffine3>::new());
        for (joint, translation) in stock.joints.iter().zip(self.worn.positions()) {
            let turn = turns.iter().find(|turn| turn.0 == joint.name);
            let rotation =
                turn.map_or(joint.rest.rotation, |turn| DQuat::from_axis_angle(turn.1, turn.2.to_radians()));
            let local = rcsf_scene::Transform { translation, rotation, ..joint.rest }.to_affine();
            world.push(joint.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }

    fn at(&self, name: &str, turns: &[(&str, DVec3, f64)]) -> DVec3 {
        VIEWER_TO_BODY * self.world(turns)[Stock::get().index(name)].translation
    }

    /// Each vertex as the file has it, and as it is skinned.
    fn vertices(&self, turns: &[(&str, DVec3, f64)]) -> (Vec<DVec3>, Vec<DVec3>) {
        let (world, mut points) = (self.world(turns), Vec::new());
        for mesh in &self.worn.meshes {
            let matrix = |joint: &WornJoint| world[Stock::get().index(&joint.name)] * joint.inverse_bind;
            let palette: Vec<DAffine3> = mesh.joints.iter().map(matrix).collect();
            for list in mesh.faces.iter().map(|face| &face.vertices) {
                points.extend(list.positions.iter().enumerate().map(|(vertex, point)| {
                    let moved = |(slot, weight): (usize, f32)| {
                        palette[slot].transform_point3(point.as_dvec3()) * f64::from(weight)
                    };
                    (
                        VIEWER_TO_BODY * point.as_dvec3(),
                        VIEWER_TO_BODY * list.influences_of(vertex).map(moved).sum::<DVec3>(),
                    )
                }));
            }
        }
        points.into_iter().unzip()
    }

    /// The sum of all vertices' weights on a joint.
    fn weight(&self, name: &str) -> f32 {
        let of_mesh = |mesh: &WornMesh| -> f32 {
            let lists = mesh.faces.iter().map(|face| &face.vertices);
            let pairs = lists
                .flat_map(|list| (0..list.positions.len()).flat_map(|vertex| list.influences_of(vertex)));
            pairs.filter(|pair| mesh.joints[pair.0].name == name).map(|pair| pair.1).sum()
        };
        self.worn.meshes.iter().map(of_mesh).sum()
    }
}

/// The farthest that one of the points is from a set.
fn farthest_from(points: &[DVec3], set: &[DVec3]) -> f64 {
    most(points.iter().map(|point| set.iter().map(|other| point.distance(*other)).fold(f64::MAX, f64::min)))
}

/// A mesh on the stock skeleton that lists these joints, with a small triangle of its own on each of `weighted`.
fn stock_mesh(listed: &[usize], weighted: &[usize]) -> WornMesh {
    let (stock, mut vertices, mut slots) = (Stock::get(), Vertices::default(), Vec::new());
    for &joint in weighted {
        let at = stock.joints[joint].world.translation + dvec3(0.003, 0.0, 0.00001 * joint as f64);
        vertices.positions.extend([X, Y, Z].map(|corner| (at + corner * 0.01).as_vec3()));
        slots.extend([[listed.iter().position(|&other| other == joint).unwrap() as u16, 0, 0, 0]; 3]);
    }
    vertices.influences.push(Influences { weights: vec![[1.0, 0.0, 0.0, 0.0]; slots.len()], slots });
    let joint = |&joint: &usize| WornJoint {
        name: stock.joints[joint].name.to_owned(),
        inverse_bind: stock.joints[joint].world.inverse(),
        position: None,
    };
    let faces = vec![Primitive { vertices: Arc::new(vertices), ..Primitive::default() }];
    WornMesh { name: "part".to_owned(), joints: listed.iter().map(joint).collect(), faces }
}

/// The mesh with every stock joint as a node.
fn stock_scene(mesh: WornMesh) -> rcsf_scene::Asset {
    Worn { meshes: vec![mesh], ..Worn::default() }.to_asset()
}

fn stock_joints(names: &[&str]) -> Vec<usize> {
    names.iter().map(|name| Stock::get().index(name)).collect()
}

#[track_caller]
fn loaded(scene: &rcsf_scene::Asset) -> Asset {
    let files = Format::write(scene, "part.glb", &Budget::default(), &mut Report::default()).unwrap();
    load("part.glb", &files[0].bytes)
}

#[track_caller]
fn load(name: &str, bytes: &[u8]) -> Asset {
    rcsf::load_bytes(name, bytes, &NoSideFiles, &LoadOptions::default(), &Budget::default()).unwrap()
}
