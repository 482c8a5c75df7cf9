//! VRM avatars. The files are judged by their JSON, as an application would read it.

mod animations;
mod bad_input;
mod constraints;
mod faces;
mod licences;
mod making;
mod materials;
mod springs;

use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rcsf::{Asset, Budget, ConvertOptions, Format, NoSideFiles, Report, Standard, VrmOptions};
use rcsf_scene::{Hierarchy, Morph, NodeId};
use serde_json::{Value, json};

use crate::kit::*;

/// A file in memory, which a test may edit.
#[derive(Clone)]
struct File {
    scene: rcsf_scene::Asset,
    /// Of the conversion that made it.
    report: Report,
}

impl File {
    fn read(bytes: &[u8], report: Report) -> Self {
        let scene = Format::Glb.read(bytes, &NoSideFiles, &Budget::default(), &mut Report::default());
        Self { scene: scene.unwrap(), report }
    }

    fn of(model: &Model) -> Self {
        Self::read(&model.bytes(), Report::default())
    }

    /// With JSON at a path below its `extensions`.
    fn with(mut self, path: &[&str], json: Value) -> Self {
        let extensions = self.scene.extra.entry("extensions").or_insert(json!({}));
        *path.iter().fold(extensions, |outer, &key| &mut outer[key]) = json;
        self
    }

    fn load(&self) -> rcsf::Result<Asset> {
        let budget = Budget::default();
        let files = Format::write(&self.scene, "hero.glb", &budget, &mut Report::default())?;
        rcsf::load_bytes("hero.glb", &files[0].bytes, &NoSideFiles, &Default::default(), &budget)
    }

    fn try_to(&self, standard: &str, set: impl FnOnce(&mut VrmOptions)) -> rcsf::Result<Self> {
        let (mut options, budget) = (ConvertOptions::default(), Budget::default());
        options.to = Standard::named(standard).ok();
        set(&mut options.vrm);
        let name = if standard.starts_with("vrm") { "out.vrm" } else { "out.glb" };
        let output = rcsf::convert(&self.load()?, &options, &budget)?.encode(name, &budget)?;
        Ok(Self::read(&output.files[0].bytes, output.report))
    }

    #[track_caller]
    fn to(&self, standard: &str) -> Self {
        self.try_to(standard, |_| {}).unwrap()
    }

    fn extension(&self, name: &str) -> &Value {
        self.scene.extra.get("extensions").map_or(&Value::Null, |extensions| &extensions[name])
    }

    #[track_caller]
    fn node(&self, name: &str) -> usize {
        self.scene.nodes.iter().position(|node| node.name == name).expect(name)
    }

    #[track_caller]
    fn name(&self, node: &Value) -> &str {
        &self.scene.nodes[index(node)].name
    }

    #[track_caller]
    fn world(&self, node: usize) -> DAffine3 {
        Hierarchy::new(&self.scene.nodes).unwrap().world(&self.scene.rest_pose().locals)[NodeId(node)]
    }

    /// Where a point of a node's space is in the world.
    #[track_caller]
    fn point(&self, node: &Value, offset: &Value) -> DVec3 {
        self.world(index(node)).transform_point3(vector(offset))
    }

    #[track_caller]
    fn says(&self, code: &str, phrase: &str) {
        let mut findings = self.report.findings().iter();
        assert!(
            findings.any(|it| it.code == code && it.message.contains(phrase)),
            "{phrase}: {:#?}",
            self.report
        );
    }
}

#[track_caller]
fn index(json: &Value) -> usize {
    json.as_u64().expect("an index") as usize
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// 1.0's list, or 0.x's object, whose Z is reversed.
#[track_caller]
fn vector(json: &Value) -> DVec3 {
    let number = |json: &Value| json.as_f64().expect("a number");
    match json {
        Value::Array(_) => dvec3(number(&json[0]), number(&json[1]), number(&json[2])),
        _ => dvec3(number(&json["x"]), number(&json["y"]), -number(&json["z"])),
    }
}

/// Within half a millimetre, as a conversion lifts the toy by half that to put its soles on the floor.
#[track_caller]
fn assert_at(actual: DVec3, expected: DVec3) {
    assert!(actual.distance(expected) < 5e-4, "{actual} is not {expected}");
}

#[track_caller]
fn assert_number(actual: &Value, expected: f64) {
    assert!((actual.as_f64().expect("a number") - expected).abs() < 1e-4, "{actual} is not {expected}");
}

/// Has a ponytail of three joints, with a side strand on its first.
fn long_haired() -> Toy {
    let hair = [[0.0, 1.72, -0.14], [0.0, 1.6, -0.2], [0.0, 1.48, -0.24]];
    Toy::new().with_chain("Hair", "Head", &hair, 0.02).with_bone(
        "Wisp",
        "Hair1",
        dvec3(0.06, 1.66, -0.2),
        0.01,
    )
}

fn with_shapes(mut model: Model, names: &[&str]) -> Model {
    let mesh = &mut model.scene.meshes[0];
    mesh.morph_names = names.iter().map(|&name| name.to_owned()).collect();
    let vertices = Arc::make_mut(&mut mesh.primitives[0].vertices);
    let morph = Morph { positions: vec![Vec3::Z * 0.01; vertices.positions.len()], ..Morph::default() };
    vertices.morphs = vec![morph; names.len()];
    model
}

fn old(model: Model) -> File {
    File::of(&model.stored_as(Container::Vrm0))
}

fn new(model: Model) -> File {
    File::of(&model.stored_as(Container::Vrm1))
}
