//! A lopsided sleeve on a left arm of its own length, and the means to look into its asset.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};
use rcsf_formats::{Format, OutputFile};
use rcsf_scene::{Asset, Budget, Influences, Primitive, Report, Result, Vertices};
use rcsf_skeleton::bento::{Platform, Stock, Worn, WornJoint, WornMesh};

pub const RINGS: u32 = 60;
pub const AROUND: u32 = 24;
/// The joints, and how far each is from its stock position. The first two carry the weights.
const MOVED: [(&str, [f64; 3]); 4] = [
    ("mShoulderLeft", [0.01, 0.02, 0.0]),
    ("mElbowLeft", [0.0, 0.07, -0.01]),
    ("mPelvis", [0.0, 0.0, 0.2]),
    ("mKneeLeft", [0.0, 0.0, -0.05]),
];

pub fn joints() -> Vec<WornJoint> {
    let (stock, mut positions) = (Stock::get(), Stock::get().positions());
    MOVED.iter().for_each(|&(name, by)| positions[stock.index(name)] += DVec3::from(by));
    let world = stock.world(&positions);
    let joint = |&(name, _): &(&str, _)| WornJoint {
        name: name.to_owned(),
        inverse_bind: world[stock.index(name)].inverse()
            * DAffine3::from_quat(Platform::SecondLife.to_world().conjugate()),
        position: Some(positions[stock.index(name)]),
    };
    MOVED.iter().map(joint).collect()
}

/// A stretch of the sleeve between two of its rings, which runs along -Z. Its UVs have a seam along it.
pub fn stretch(rings: Range<u32>) -> Primitive {
    let (mut list, mut set) = (Vertices::default(), Influences::default());
    let mut uvs = Vec::new();
    for (ring, step) in (rings.start..=rings.end).flat_map(|ring| (0..=AROUND).map(move |step| (ring, step)))
    {
        let along = ring as f32 / RINGS as f32;
        let out = Vec2::from_angle((step % AROUND) as f32 / AROUND as f32 * TAU);
        let radius = 0.06 - 0.025 * along + 0.008 * out.x;
        list.positions.push(Vec3::new(radius * out.x - 0.02, 1.72 + radius * out.y, -0.2 - 0.55 * along));
        list.normals.push(Vec3::new(out.x, out.y, 0.0));
        uvs.push(Vec2::new(step as f32 / AROUND as f32, 0.1 + 0.5 * along));
        let lower = ((along - 0.5) * 8.0).clamp(0.0, 1.0);
        set.slots.push([0, 1, 0, 0]);
        set.weights.push([1.0 - lower, lower, 0.0, 0.0]);
    }
    (list.uvs, list.influences) = (vec![uvs], vec![set]);
    let corners =
        (0..rings.len() as u32).flat_map(|ring| (0..AROUND).map(move |step| ring * (AROUND + 1) + step));
    let indices =
        corners.flat_map(|at| [0, AROUND + 1, 1, 1, AROUND + 1, AROUND + 2].map(|by| at + by)).collect();
    Primitive { vertices: Arc::new(list), indices: Some(Arc::new(indices)), ..Primitive::default() }
}

pub fn mesh(name: &str, faces: Vec<Primitive>) -> WornMesh {
    WornMesh { name: name.to_owned(), joints: joints(), faces }
}

pub fn character(meshes: Vec<WornMesh>) -> Asset {
    Worn { meshes, ..Worn::default() }.to_asset()
}

pub fn sleeve() -> Asset {
    character(vec![mesh("sleeve", vec![stretch(0..RINGS)])])
}

pub fn try_write(asset: &Asset) -> Result<(Vec<OutputFile>, Report)> {
    let mut report = Report::default();
    Ok((Format::write(asset, "arm.llmesh", &Budget::default(), &mut report)?, report))
}

pub fn write(asset: &Asset) -> Vec<OutputFile> {
    try_write(asset).unwrap().0
}

pub fn try_read(bytes: &[u8], beside: &[OutputFile], budget: &Budget) -> Result<Asset> {
    let beside: BTreeMap<_, _> = beside.iter().map(|file| (file.name.clone(), file.bytes.clone())).collect();
    Format::Llmesh.read(bytes, &beside, budget, &mut Report::default())
}

pub fn read(bytes: &[u8]) -> Asset {
    try_read(bytes, &[], &Budget::default()).unwrap()
}

/// What follows the first `key` in binary LLSD.
pub fn after<'a>(bytes: &'a [u8], key: &str) -> &'a [u8] {
    let key = [b"k", &(key.len() as u32).to_be_bytes()[..], key.as_bytes()].concat();
    &bytes[bytes.windows(key.len()).position(|found| found == key).expect("the key is there") + key.len()..]
}

/// The integer or the count after a tag.
pub fn tagged(bytes: &[u8]) -> usize {
    u32::from_be_bytes(bytes[1..5].try_into().unwrap()) as usize
}

/// A block of one of our assets, unpacked.
pub fn block(asset: &[u8], name: &str) -> Vec<u8> {
    // The last block's size and two braces end the header.
    let body = &after(after(asset, "rcsf_looks"), "size")[7..];
    let (packed, mut bytes) = (&body[tagged(after(after(asset, name), "offset"))..], Vec::new());
    flate2::read::ZlibDecoder::new(packed).read_to_end(&mut bytes).unwrap();
    bytes
}

/// An asset of these blocks.
pub fn pack(blocks: &[(&str, &[u8])]) -> Vec<u8> {
    let tag = |tag: u8, number: usize| [&[tag][..], &(number as u32).to_be_bytes()].concat();
    let key = |key: &str| [&tag(b'k', key.len()), key.as_bytes()].concat();
    let (mut header, mut body) = (tag(b'{', blocks.len()), Vec::new());
    for (name, bytes) in blocks {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        let packed = encoder.finish().unwrap();
        let place = [key("offset"), tag(b'i', body.len()), key("size"), tag(b'i', packed.len())].concat();
        header.extend([key(name), tag(b'{', 2), place, b"}".to_vec()].concat());
        body.extend(packed);
    }
    [header, b"}".to_vec(), body].concat()
}

/// One level of detail of an asset.
pub fn level(asset: &[u8], name: &str) -> Asset {
    read(&pack(&[("skin", &block(asset, "skin")), (name, &block(asset, name))]))
}

/// Every vertex in the world, with the forearm bent.
pub fn bent(asset: &Asset) -> Vec<Vec3> {
    let mut pose = asset.rest_pose();
    pose.locals[Stock::get().index("mElbowLeft")].rotation = glam::DQuat::from_rotation_z(-1.2);
    let world = asset.check(&Budget::default()).unwrap().world(&pose.locals);
    let shown = asset.node_ids().filter_map(|node| Some((node, &asset.meshes[asset.nodes[node].mesh?])));
    let faces = shown.flat_map(|(node, mesh)| mesh.primitives.iter().map(move |face| (node, face)));
    faces.flat_map(|(node, face)| asset.deform(node, &face.vertices, &world, &[]).positions).collect()
}
