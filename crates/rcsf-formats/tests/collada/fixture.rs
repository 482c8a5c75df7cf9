//! Parts of documents, and what is read from them.

use std::collections::BTreeMap;
use std::io::Cursor;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, Hierarchy, NodeId, Pose, Report, Result};

pub type Files = BTreeMap<String, Vec<u8>>;

pub fn document(libraries: &str, nodes: &str) -> String {
    format!(
        r##"<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">{libraries}
<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"##
    )
}

pub fn source(id: &str, stride: usize, values: &str) -> String {
    format!(
        r##"<source id="{id}"><float_array id="{id}-array">{values}</float_array>
<technique_common><accessor source="#{id}-array" stride="{stride}"/></technique_common></source>"##
    )
}

pub fn input(semantic: &str, id: &str, offset: usize) -> String {
    format!(r##"<input semantic="{semantic}" source="#{id}" offset="{offset}"/>"##)
}

/// `rest` holds further sources and the faces, in which `VERTEX` stands for that input.
pub fn geometry(id: &str, points: &str, rest: &str) -> String {
    let (positions, position) =
        (source(&format!("{id}-p"), 3, points), input("POSITION", &format!("{id}-p"), 0));
    let rest = rest.replace("VERTEX", &input("VERTEX", &format!("{id}-v"), 0));
    format!(
        r#"<library_geometries><geometry id="{id}"><mesh>{positions}<vertices id="{id}-v">{position}</vertices>{rest}
</mesh></geometry></library_geometries>"#
    )
}

/// Named `tri`, with the material symbol `paint`.
pub fn triangle() -> String {
    geometry("tri", "0 0 0 1 0 0 0 1 0", r#"<triangles material="paint">VERTEX<p>0 1 2</p></triangles>"#)
}

pub const SHOWN: &str = r##"<node id="body"><instance_geometry url="#tri"/></node>"##;

pub fn moved([x, y, z]: [f64; 3]) -> String {
    format!("1 0 0 {x} 0 1 0 {y} 0 0 1 {z} 0 0 0 1 ")
}

/// Named `skin`. Each joint was bound at its place. The weights are 1 and 0.5.
pub fn skin(of: &str, joints: &[(&str, [f64; 3])], counts: &str, pairs: &str) -> String {
    let names: Vec<&str> = joints.iter().map(|joint| joint.0).collect();
    let binds: String = joints.iter().map(|joint| moved(joint.1.map(|value| -value))).collect();
    let (names, sources) = (names.join(" "), source("binds", 16, &binds) + &source("weights", 1, "1 0.5"));
    let [joint, bind, weight] =
        [("JOINT", "joints", 0), ("INV_BIND_MATRIX", "binds", 0), ("WEIGHT", "weights", 1)]
            .map(|i| input(i.0, i.1, i.2));
    format!(
        r##"<library_controllers><controller id="skin"><skin source="#{of}"><bind_shape_matrix/>
<source id="joints"><Name_array>{names}</Name_array></source>{sources}<joints>{joint}{bind}</joints>
<vertex_weights>{joint}{weight}<vcount>{counts}</vcount><v>{pairs}</v></vertex_weights></skin></controller></library_controllers>"##
    )
}

/// Named `morph`, of `tri`, with the target `smile` at a weight of 0.25.
pub fn morph(method: &str, points: &str) -> String {
    let inputs = input("MORPH_TARGET", "targets", 0) + &input("MORPH_WEIGHT", "amounts", 0);
    format!(
        r##"{}<library_controllers><controller id="morph"><morph source="#tri" method="{method}">
<source id="targets"><IDREF_array>smile</IDREF_array></source>{}<targets>{inputs}</targets></morph></controller></library_controllers>"##,
        geometry("smile", points, ""),
        source("amounts", 1, "0.25"),
    )
}

/// `lists` are the times and the values, and then any in and out tangents.
pub fn animation(id: &str, target: &str, kinds: &str, lists: &[&str]) -> String {
    let lists = || ["INPUT", "OUTPUT", "IN_TANGENT", "OUT_TANGENT"].into_iter().zip(lists);
    let sources: String = lists().map(|(name, values)| source(&format!("{id}-{name}"), 1, values)).collect();
    let names = lists().map(|list| list.0).chain(["INTERPOLATION"]);
    let inputs: String = names.map(|name| input(name, &format!("{id}-{name}"), 0)).collect();
    format!(
        r##"<animation id="{id}">{sources}<source id="{id}-INTERPOLATION"><Name_array>{kinds}</Name_array></source>
<sampler id="{id}-s">{inputs}</sampler><channel source="#{id}-s" target="{target}"/></animation>"##
    )
}

pub fn animations(animations: &str) -> String {
    format!("<library_animations>{animations}</library_animations>")
}

/// A skinned and morphing triangle on two joints, with a clip.
pub fn character() -> String {
    let joints = [("hips", [0.0, 1.0, 0.0]), ("arm", [1.0, 1.0, 0.0])];
    let clip = animation("a", "arm/turn.ANGLE", "LINEAR", &["0 1", "0 90"])
        + &animation("b", "amounts(0)", "LINEAR", &["0 1", "0 1"]);
    let libraries = triangle()
        + &morph("NORMALIZED", "0 0 1 1 0 0 0 1 0")
        + &skin("morph", &joints, "1 1 2", "0 0 1 0 0 1 1 1")
        + &animations(&clip);
    document(
        &libraries,
        r##"<node id="hips" sid="hips" type="JOINT"><translate>0 1 0</translate>
<node id="arm" sid="arm" type="JOINT"><translate>1 0 0</translate><rotate sid="turn">0 0 1 0</rotate></node></node>
<node id="body"><instance_controller url="#skin"><skeleton>#hips</skeleton></instance_controller></node>"##,
    )
}

pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[derive(Debug)]
pub struct Read {
    pub asset: Asset,
    pub report: Report,
}

pub fn try_read(text: &str, files: &Files, budget: &Budget) -> Result<Read> {
    let mut report = Report::default();
    Format::Dae.read(text.as_bytes(), files, budget, &mut report).map(|asset| Read { asset, report })
}

pub fn read(text: &str) -> Read {
    try_read(text, &Files::new(), &Budget::default()).unwrap()
}

impl Read {
    pub fn node(&self, name: &str) -> NodeId {
        self.asset.node_ids().find(|&node| self.asset.nodes[node].name == name).expect(name)
    }

    /// At rest, or at a time in a clip.
    fn pose(&self, moment: Option<(usize, f32)>) -> (Pose, Vec<DAffine3>) {
        let asset = &self.asset;
        let pose =
            moment.map_or_else(|| asset.rest_pose(), |(clip, time)| asset.pose_at(&asset.clips[clip], time));
        let world = Hierarchy::new(&asset.nodes).unwrap().world(&pose.locals);
        (pose, world)
    }

    pub fn world(&self, name: &str, moment: Option<(usize, f32)>) -> DAffine3 {
        self.pose(moment).1[self.node(name)]
    }

    /// Every corner of every triangle, in the world.
    pub fn corners(&self, moment: Option<(usize, f32)>) -> Vec<Vec3> {
        let ((pose, world), mut corners) = (self.pose(moment), Vec::new());
        for node in self.asset.node_ids() {
            for primitive in
                self.asset.nodes[node].mesh.iter().flat_map(|&mesh| &self.asset.meshes[mesh].primitives)
            {
                let surface = self.asset.deform(node, &primitive.vertices, &world, &pose.morph_weights[node]);
                corners
                    .extend(primitive.triangles().flatten().map(|corner| surface.positions[corner as usize]));
            }
        }
        corners
    }
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.distance(expected.into()) < 1e-4, "{found} is not {expected:?}");
}

#[track_caller]
pub fn assert_corners(found: &[Vec3], expected: &[[f64; 3]]) {
    assert_eq!(found.len(), expected.len());
    for (found, &expected) in found.iter().zip(expected) {
        assert_near(found.as_dvec3(), expected);
    }
}
