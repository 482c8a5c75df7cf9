//! Small files, and ways to look at what they become.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rcsf_formats::Format;
use rcsf_scene::{Asset, Budget, Hierarchy, NodeId, Pose, Report, Result};

pub const QUARTER_TURN: &str = "1.57079633";

pub const TRIANGLE: &str = "<Shape><IndexedFaceSet coordIndex='0 1 2 -1'><Coordinate point='0 0 0, 1 0 0, 0 1 0'/></IndexedFaceSet></Shape>";

pub fn scene(content: &str) -> String {
    format!("<X3D version='4.0'><Scene>{content}</Scene></X3D>")
}

/// A root at a height of 1, an elbow 1 along X from it, and a skin of one triangle whose second point is the hand.
/// `inside` goes into the humanoid, and `after` follows it.
pub fn arm(inside: &str, after: &str) -> String {
    scene(&format!(
        "<HAnimHumanoid DEF='Body'>
          <HAnimJoint DEF='Root' name='humanoid_root' center='0 1 0' containerField='skeleton'
              skinCoordIndex='0 2' skinCoordWeight='1 0.5'>
            <HAnimJoint DEF='Elbow' name='l_elbow' center='1 1 0' skinCoordIndex='1 2' skinCoordWeight='1 0.5'>
              <HAnimDisplacer DEF='Bulge' name='bulge' coordIndex='1' displacements='0.5 0 0'/>
            </HAnimJoint>
          </HAnimJoint>
          <Coordinate DEF='Points' containerField='skinCoord' point='0 1 0, 2 1 0, 1 2 0'/>
          <Shape containerField='skin'><IndexedFaceSet coordIndex='0 1 2'><Coordinate USE='Points'/></IndexedFaceSet></Shape>
          <HAnimJoint USE='Root' containerField='joints'/><HAnimJoint USE='Elbow' containerField='joints'/>
          {inside}
        </HAnimHumanoid>{after}"
    ))
}

/// An interpolator of `kind` that `timer` drives, routed to `target`, which is `NODE.FIELD`.
pub fn driver(timer: &str, kind: &str, keys: &str, values: &str, target: &str) -> String {
    let (node, field) = target.split_once('.').unwrap();
    let id = format!("{timer}{node}{field}");
    format!(
        "<{kind}Interpolator DEF='{id}' key='{keys}' keyValue='{values}'/>
        <ROUTE fromNode='{timer}' fromField='fraction_changed' toNode='{id}' toField='set_fraction'/>
        <ROUTE fromNode='{id}' fromField='value_changed' toNode='{node}' toField='{field}'/>"
    )
}

pub fn try_read(text: &str, files: &BTreeMap<String, Vec<u8>>, budget: &Budget) -> Result<(Asset, Report)> {
    let mut report = Report::default();
    Format::X3d.read(text.as_bytes(), files, budget, &mut report).map(|asset| (asset, report))
}

pub fn read(text: &str) -> (Asset, Report) {
    try_read(text, &BTreeMap::new(), &Budget::default()).unwrap()
}

pub fn node(asset: &Asset, name: &str) -> NodeId {
    asset.node_ids().find(|&node| asset.nodes[node].name == name).unwrap_or_else(|| panic!("no {name}"))
}

pub fn world(asset: &Asset, pose: &Pose) -> Vec<DAffine3> {
    Hierarchy::new(&asset.nodes).unwrap().world(&pose.locals)
}

/// The corners of every triangle, as a viewer shows them.
pub fn corners(asset: &Asset, pose: &Pose) -> Vec<DVec3> {
    let (world, mut corners) = (world(asset, pose), Vec::new());
    for node in asset.node_ids() {
        for primitive in asset.nodes[node].mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives) {
            let surface = asset.deform(node, &primitive.vertices, &world, &pose.morph_weights[node]);
            corners.extend(primitive.triangles().flatten().map(|i| surface.positions[i as usize].as_dvec3()));
        }
    }
    corners
}

#[track_caller]
pub fn assert_near(found: &[DVec3], wanted: &[impl Into<DVec3> + Copy + std::fmt::Debug]) {
    let near =
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, &b)| a.distance(b.into()) < 1e-5);
    assert!(near, "{found:?} is not {wanted:?}");
}

/// A PNG of one opaque pixel.
pub fn png() -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(1, 1).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
