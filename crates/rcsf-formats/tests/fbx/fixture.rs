//! Writes ASCII FBX, and reads it back.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Cursor;

use base64::Engine;
use glam::{DAffine3, DVec3};
use image::{DynamicImage, ImageFormat, RgbaImage};
use proptest::test_runner::{Config, RngSeed};
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, Hierarchy, ImageData, NodeId, Pose, Report, Result, TextureUse, Vertices};

pub type Id = u32;
pub type Properties<'a> = &'a [(&'a str, &'a [f64])];

pub const ROOT: Id = 0;
/// Anticlockwise seen from +Z.
pub const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [0.0, 100.0, 0.0]];
pub const Z_UP: Properties<'static> =
    &[("UpAxis", &[2.0]), ("FrontAxis", &[1.0]), ("FrontAxisSign", &[-1.0])];

const TICKS_PER_SECOND: f64 = 46_186_158_000.0;
const DEFAULT_SETTINGS: Properties<'static> = &[
    ("UpAxis", &[1.0]),
    ("UpAxisSign", &[1.0]),
    ("FrontAxis", &[2.0]),
    ("FrontAxisSign", &[1.0]),
    ("CoordAxis", &[0.0]),
    ("CoordAxisSign", &[1.0]),
    ("UnitScaleFactor", &[1.0]),
    ("TimeMode", &[6.0]),
];

/// A file in the making. By default it is in centimetres, with +Y up, at 30 frames a second.
#[derive(Clone, Debug, Default)]
pub struct Fbx {
    pub creator: &'static str,
    pub side_files: BTreeMap<String, Vec<u8>>,
    settings: String,
    objects: String,
    connections: String,
    last_id: Id,
}

fn list<T: Display>(values: impl IntoIterator<Item = T>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
}

pub fn array<T: Display>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<T> = values.into_iter().collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), list(values))
}

fn property_lines(properties: Properties<'_>) -> String {
    properties
        .iter()
        .map(|(name, values)| format!("P: \"{name}\", \"\", \"\", \"A\",{}\n", list(*values)))
        .collect()
}

fn block(properties: Properties<'_>) -> String {
    format!("Properties70: {{\n{}}}\n", property_lines(properties))
}

/// A layer with one value for each polygon corner, such as `layer("UV", "UV", ..)`.
pub fn layer(kind: &str, field: &str, number: usize, name: &str, values: &[f64]) -> String {
    format!(
        "LayerElement{kind}: {number} {{\nName: \"{name}\"\nMappingInformationType: \"ByPolygonVertex\"\n\
         ReferenceInformationType: \"Direct\"\n{}}}\n",
        array(field, values)
    )
}

impl Fbx {
    pub fn new(settings: Properties<'_>) -> Self {
        let defaults = DEFAULT_SETTINGS.iter().filter(|row| settings.iter().all(|own| own.0 != row.0));
        let all: Vec<_> = defaults.chain(settings).copied().collect();
        Self { settings: block(&all), ..Self::default() }
    }

    /// Adds an object, and connects it to `owner`.
    pub fn object(&mut self, class: &str, name: &str, kind: &str, body: &str, owner: Option<Id>) -> Id {
        self.last_id += 1;
        let id = self.last_id;
        self.objects += &format!("{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}\n");
        owner.inspect(|&owner| self.connect(id, owner));
        id
    }

    pub fn connect(&mut self, part: Id, owner: Id) {
        self.connections += &format!("C: \"OO\",{part},{owner}\n");
    }

    pub fn link(&mut self, part: Id, owner: Id, property: &str) {
        self.connections += &format!("C: \"OP\",{part},{owner}, \"{property}\"\n");
    }

    /// `kind` is `Null`, `LimbNode`, `LodGroup`, `Camera` or the like. It inherits plainly unless told not to.
    pub fn node(&mut self, name: &str, kind: &str, parent: Id, properties: Properties<'_>) -> Id {
        let mut properties = properties.to_vec();
        if properties.iter().all(|row| row.0 != "InheritType") {
            properties.push(("InheritType", &[1.0]));
        }
        let id = self.object("Model", name, kind, &block(&properties), Some(parent));
        if kind != "Mesh" {
            self.object("NodeAttribute", "", kind, "", Some(id));
        }
        id
    }

    pub fn bone(&mut self, name: &str, parent: Id, translation: [f64; 3]) -> Id {
        self.node(name, "LimbNode", parent, &[("Lcl Translation", &translation)])
    }

    pub fn geometry(&mut self, node: Id, points: &[[f64; 3]], polygons: &[&[i32]], layers: &str) -> Id {
        let corners = polygons.iter().flat_map(|polygon| {
            polygon.iter().enumerate().map(|(i, &point)| if i + 1 == polygon.len() { !point } else { point })
        });
        let body = array("Vertices", points.as_flattened()) + &array("PolygonVertexIndex", corners) + layers;
        self.object("Geometry", "", "Mesh", &body, Some(node))
    }

    /// A node that shows [`TRIANGLE`], and its geometry.
    pub fn triangle(&mut self, name: &str, parent: Id, properties: Properties<'_>, layers: &str) -> (Id, Id) {
        let node = self.node(name, "Mesh", parent, properties);
        (node, self.geometry(node, &TRIANGLE, &[&[0, 1, 2]], layers))
    }

    pub fn skin(&mut self, geometry: Id) -> Id {
        self.object("Deformer", "", "Skin", "", Some(geometry))
    }

    /// `world` holds the world matrices of the mesh and of the bone when they were bound.
    pub fn cluster(&mut self, skin: Id, bone: Id, world: [DAffine3; 2], weights: &[(usize, f64)]) {
        let matrix = |name, matrix| array(name, glam::DMat4::from(matrix).to_cols_array());
        let body = array("Indexes", weights.iter().map(|pair| pair.0))
            + &array("Weights", weights.iter().map(|pair| pair.1))
            + &matrix("Transform", world[1].inverse() * world[0])
            + &matrix("TransformLink", world[1]);
        let cluster = self.object("Deformer", "", "Cluster", &body, Some(skin));
        self.connect(bone, cluster);
    }

    /// A channel at `percent`. Each shape has the percentage at which it is full, and moves point 0.
    pub fn blend_channel(
        &mut self,
        geometry: Id,
        name: &str,
        percent: f64,
        shapes: &[(f64, [f64; 3])],
    ) -> Id {
        let deformer = self.object("Deformer", "shapes", "BlendShape", "", Some(geometry));
        let body = block(&[("DeformPercent", &[percent])])
            + &array("FullWeights", shapes.iter().map(|shape| shape.0));
        let channel = self.object("Deformer", name, "BlendShapeChannel", &body, Some(deformer));
        for (_, offset) in shapes {
            let body = array("Indexes", [0]) + &array("Vertices", offset);
            self.object("Geometry", name, "Shape", &body, Some(channel));
        }
        channel
    }

    /// Returns its one layer. Times are in seconds.
    pub fn take(&mut self, name: &str, start: f64, stop: f64) -> Id {
        let [start, stop] = [start, stop].map(|time| [(time * TICKS_PER_SECOND).round()]);
        let body = block(&[("LocalStart", &start), ("LocalStop", &stop)]);
        let stack = self.object("AnimationStack", name, "", &body, None);
        self.object("AnimationLayer", "", "", "", Some(stack))
    }

    /// Keys of time and value, with straight lines between them.
    pub fn animate<const N: usize>(
        &mut self,
        layer: Id,
        target: Id,
        property: &str,
        keys: &[(f64, [f64; N])],
    ) {
        const LINEAR: u32 = 4;
        let curves = self.object("AnimationCurveNode", "", "", "", Some(layer));
        self.link(curves, target, property);
        for (part, axis) in ["X", "Y", "Z"].into_iter().enumerate().take(N) {
            let body = array("KeyTime", keys.iter().map(|key| (key.0 * TICKS_PER_SECOND).round() as i64))
                + &array("KeyValueFloat", keys.iter().map(|key| key.1[part]))
                + &array("KeyAttrFlags", [LINEAR])
                + &array("KeyAttrDataFloat", [0; 4])
                + &array("KeyAttrRefCount", [keys.len()]);
            let curve = self.object("AnimationCurve", "", "", &body, None);
            self.link(curve, curves, &format!("d|{}", if N == 1 { property } else { axis }));
        }
    }

    pub fn material(&mut self, node: Id, name: &str, model: &str, properties: Properties<'_>) -> Id {
        let body = format!("ShadingModel: \"{model}\"\n{}", block(properties));
        self.object("Material", name, "", &body, Some(node))
    }

    /// `properties` are lines of text, as some are not numbers.
    pub fn texture(&mut self, path: &str, embedded: &[u8], properties: &str) -> Id {
        let name = format!("RelativeFilename: \"{path}\"\n");
        let texture =
            self.object("Texture", "", "", &format!("Properties70: {{\n{properties}}}\n{name}"), None);
        if !embedded.is_empty() {
            let content = base64::engine::general_purpose::STANDARD.encode(embedded);
            self.object("Video", "", "Clip", &format!("{name}Content: ,\n\"{content}\"\n"), Some(texture));
        }
        texture
    }

    /// Links a texture to a property of a material, and embeds `bytes` unless they are empty.
    pub fn paint(&mut self, material: Id, property: &str, path: &str, bytes: &[u8]) {
        let texture = self.texture(path, bytes, "");
        self.link(texture, material, property);
    }

    pub fn text(&self) -> String {
        let Self { creator, settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: \"{creator}\"\n}}\n\
             GlobalSettings: {{\n{settings}}}\nObjects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    pub fn read_within(&self, budget: &Budget) -> Result<Read> {
        let mut report = Report::default();
        let asset = Format::Fbx.read(self.text().as_bytes(), &self.side_files, budget, &mut report)?;
        Ok(Read { asset, report })
    }

    pub fn read(&self) -> Read {
        self.read_within(&Budget::default()).unwrap()
    }
}

#[derive(Debug)]
pub struct Read {
    pub asset: Asset,
    pub report: Report,
}

impl Read {
    pub fn id(&self, name: &str) -> NodeId {
        NodeId(self.asset.nodes.iter().position(|node| node.name == name).expect(name))
    }

    pub fn codes(&self) -> Vec<&str> {
        self.report.findings().iter().map(|finding| finding.code).collect()
    }

    pub fn world(&self, pose: &Pose) -> Vec<DAffine3> {
        Hierarchy::new(&self.asset.nodes).unwrap().world(&pose.locals)
    }

    /// Those of the first primitive of the first mesh.
    pub fn vertices(&self) -> &Vertices {
        &self.asset.meshes[0].primitives[0].vertices
    }

    /// The corners of the triangles that a node shows, in world space.
    pub fn corners(&self, name: &str, pose: &Pose) -> Vec<DVec3> {
        let node = self.id(name);
        let primitives = &self.asset.meshes[self.asset.nodes[node].mesh.unwrap()].primitives;
        let corners = primitives.iter().flat_map(|primitive| {
            let surface =
                self.asset.deform(node, &primitive.vertices, &self.world(pose), &pose.morph_weights[node]);
            primitive.triangles().flatten().map(move |vertex| surface.positions[vertex as usize].as_dvec3())
        });
        corners.collect()
    }

    /// The media type and bytes behind a material's texture.
    pub fn file(&self, used: &Option<TextureUse>) -> (&str, &[u8]) {
        let image = self.asset.textures[used.as_ref().expect("a texture").texture].image.unwrap();
        match &self.asset.images[image].data {
            ImageData::Encoded { mime_type, bytes } => (mime_type, bytes),
            ImageData::Missing { uri } => panic!("{uri} is missing"),
        }
    }

    pub fn pixels(&self, used: &Option<TextureUse>) -> RgbaImage {
        image::load_from_memory(self.file(used).1).unwrap().into_rgba8()
    }
}

/// An image file of one row. Pixels of three numbers have no alpha.
pub fn picture<const N: usize>(format: ImageFormat, row: &[[u8; N]]) -> Vec<u8> {
    let (width, values) = (row.len() as u32, row.as_flattened().to_vec());
    let pixels: DynamicImage = match N {
        3 => image::RgbImage::from_raw(width, 1, values).unwrap().into(),
        _ => RgbaImage::from_raw(width, 1, values).unwrap().into(),
    };
    let mut bytes = Cursor::new(Vec::new());
    pixels.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn at(translation: [f64; 3]) -> DAffine3 {
    DAffine3::from_translation(translation.into())
}

#[track_caller]
pub fn assert_near(points: &[DVec3], expected: &[[f64; 3]]) {
    let near = points.iter().zip(expected).all(|(point, expected)| point.distance((*expected).into()) < 1e-5);
    assert!(near && points.len() == expected.len(), "{points:?} is not {expected:?}");
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
