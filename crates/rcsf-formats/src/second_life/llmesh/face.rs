//! One face of one level of detail: the triangles of a material, in 16-bit numbers.

use std::sync::Arc;

use glam::{Affine2, DAffine3, DVec2, DVec3, Vec2};
use rcsf_scene::{Error, Influences, Primitive, Result, Vertices};
use rcsf_skeleton::bento::MOST_INFLUENCES;

use super::lattice::{DIRECTIONS, Domain, SHARES, UNIT_BOX};
use super::llsd::Llsd;
use crate::geometry::{inverse, mend_normals};
use crate::job::Tally;

/// In place of a joint, it ends a list of fewer than four.
const END: u8 = 0xFF;
/// A viewer raises every weight to 0.001, so one under half of that is nearer to the truth if it is left out.
const LEAST_WEIGHT: f32 = 0.0005;
/// The key under which a face states the size of its mesh in metres.
pub(super) const SIZE: &str = "NormalizedScale";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Vertex {
    /// Over [`UNIT_BOX`].
    pub position: [u16; 3],
    /// Over [`DIRECTIONS`], and in the space of the unit box too.
    pub normal: [u16; 3],
    /// Over its face's domain, from the image's bottom left.
    pub uv: [u16; 2],
    /// Joints and their weights, heaviest first. Unused places have no weight.
    pub shares: [(u8, u16); MOST_INFLUENCES],
}

#[derive(Clone)]
pub(super) struct Face {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub uv_domain: Domain<2>,
}

/// The vertices that the triangles use, in their old order. The triangles are renumbered to match.
pub(super) fn compact(triangles: &mut [[u32; 3]]) -> Vec<usize> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in triangles.as_flattened_mut() {
        *corner = used.partition_point(|vertex| vertex < corner) as u32;
    }
    used.into_iter().map(|vertex| vertex as usize).collect()
}

impl Face {
    /// Rounds a primitive, whose slots fit a byte. `bind_shape` leads from the unit box to its space. A face has one
    /// set of UVs and no transform, so those of its texture are baked.
    pub fn of(primitive: &Primitive, (uv_set, placing): (usize, Affine2), bind_shape: DAffine3) -> Self {
        let mut triangles: Vec<[u32; 3]> = primitive.triangles().collect();
        let (list, to_box) = (&*primitive.vertices, bind_shape.inverse());
        let normals = if list.normals.is_empty() { &smooth_normals(list, &triangles) } else { &list.normals };
        // Faces with no texture coordinates have been seen not to draw.
        let uvs = list.uvs.get(uv_set).or(list.uvs.first());
        let uv = |vertex: usize| {
            uvs.map_or([0.0; 2], |uvs| flipped(placing.transform_point2(uvs[vertex])).as_dvec2().to_array())
        };
        let used = compact(&mut triangles);
        let uv_domain = Domain::around(used.iter().map(|&vertex| uv(vertex)));
        let vertex = |vertex: usize| {
            let normal = bind_shape.matrix3.transpose() * normals[vertex].as_dvec3();
            Vertex {
                position: UNIT_BOX.encode(to_box.transform_point3(list.positions[vertex].as_dvec3()).into()),
                normal: DIRECTIONS.encode(normal.normalize_or(DVec3::Z).into()),
                uv: uv_domain.encode(uv(vertex)),
                shares: shares(list, vertex),
            }
        };
        Self { vertices: used.into_iter().map(vertex).collect(), triangles, uv_domain }
    }

    pub fn to_llsd(&self, size: DVec3, is_rigged: bool) -> Llsd {
        let vertices = || self.vertices.iter();
        let entries = [
            ("Position", Llsd::words(vertices().flat_map(|vertex| vertex.position))),
            ("PositionDomain", Llsd::map(UNIT_BOX.entries())),
            (SIZE, Llsd::reals(size.to_array())),
            ("Normal", Llsd::words(vertices().flat_map(|vertex| vertex.normal))),
            ("TexCoord0", Llsd::words(vertices().flat_map(|vertex| vertex.uv))),
            ("TexCoord0Domain", Llsd::map(self.uv_domain.entries())),
            ("TriangleList", Llsd::words(self.triangles.as_flattened().iter().map(|&corner| corner as u16))),
        ];
        Llsd::map(entries.into_iter().chain(is_rigged.then(|| ("Weights", self.weights()))))
    }

    fn weights(&self) -> Llsd {
        let mut bytes = Vec::new();
        for Vertex { shares, .. } in &self.vertices {
            for &(joint, weight) in shares.iter().filter(|share| share.1 > 0) {
                bytes.push(joint);
                bytes.extend(weight.to_le_bytes());
            }
            bytes.extend(shares.iter().any(|share| share.1 == 0).then_some(END));
        }
        Llsd::Binary(bytes)
    }
}

/// Between glTF's texture coordinates and a viewer's, either way.
fn flipped(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

fn smooth_normals(list: &Vertices, triangles: &[[u32; 3]]) -> Vec<glam::Vec3> {
    let normals = vec![glam::Vec3::ZERO; list.positions.len()];
    let mut bare = Vertices { positions: list.positions.clone(), normals, ..Vertices::default() };
    mend_normals(&mut bare, triangles.as_flattened());
    bare.normals
}

/// A vertex's four heaviest influences, scaled to sum to one.
fn shares(list: &Vertices, vertex: usize) -> [(u8, u16); MOST_INFLUENCES] {
    let mut kept: Vec<_> = list.influences_of(vertex).filter(|share| share.1 >= LEAST_WEIGHT).collect();
    // Ties go by slot, which keeps the order of the joints in every mesh that shares the vertex.
    kept.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    kept.truncate(MOST_INFLUENCES);
    let total: f32 = kept.iter().map(|share| share.1).sum();
    let round = |&(slot, weight): &(usize, f32)| (slot as u8, SHARES.encode([f64::from(weight / total)])[0]);
    std::array::from_fn(|place| kept.get(place).map(round).unwrap_or_default())
}

/// A stored face in its bind pose, and the farthest that rounding can have moved a vertex, in metres.
pub(super) fn read(
    stored: &Llsd,
    bind_shape: DAffine3,
    joint_count: usize,
    tally: &mut Tally<'_>,
) -> Result<(Primitive, f64)> {
    let (count, triangles) =
        (stored.get("Position").rows::<3>().len(), stored.get("TriangleList").rows::<3>());
    tally.vertices(count)?;
    tally.table(triangles.len(), size_of::<[u32; 3]>())?;
    let indices: Vec<u32> = triangles.flatten().map(u32::from).collect();
    if indices.iter().any(|&index| index as usize >= count) {
        return Err(Error::corrupt(format!("a triangle uses more than the face's {count} vertices")));
    }
    let domain = Domain::read(stored.get("PositionDomain"));
    let domain = domain.ok_or_else(|| Error::corrupt("its positions have no domain"))?;
    let position = |steps| bind_shape.transform_point3(domain.decode(steps).into()).as_vec3();
    let for_normals = inverse(bind_shape).unwrap_or_default().matrix3.transpose();
    let normal = |steps| (for_normals * DVec3::from(DIRECTIONS.decode(steps))).normalize_or_zero().as_vec3();
    let uvs = Domain::read(stored.get("TexCoord0Domain")).map(|domain| {
        let uv = |steps| flipped(DVec2::from(domain.decode(steps)).as_vec2());
        stored.get("TexCoord0").rows().map(uv).collect::<Vec<_>>()
    });
    let mut vertices = Vertices {
        positions: stored.get("Position").rows().map(position).collect(),
        normals: stored.get("Normal").rows().map(normal).collect(),
        uvs: uvs.into_iter().filter(|uvs| !uvs.is_empty()).collect(),
        ..Vertices::default()
    };
    if ![0, count].contains(&vertices.normals.len()) || vertices.uvs.iter().any(|uvs| uvs.len() != count) {
        return Err(Error::corrupt("its normals or texture coordinates are not one for each vertex"));
    }
    if !vertices.normals.is_empty() {
        mend_normals(&mut vertices, &indices);
    }
    if joint_count > 0 {
        vertices.influences.push(read_weights(stored.get("Weights").bytes(), count, joint_count)?);
        vertices.reweigh(|_, _| ());
    }
    let face =
        Primitive { vertices: Arc::new(vertices), indices: Some(Arc::new(indices)), ..Primitive::default() };
    Ok((face, domain.rounding(bind_shape)))
}

/// Vertices beyond the end of `bytes` have no weights, which the gate reports.
fn read_weights(mut bytes: &[u8], count: usize, joint_count: usize) -> Result<Influences> {
    let mut set = Influences { slots: vec![[0; 4]; count], weights: vec![[0.0; 4]; count] };
    for (slots, weights) in set.slots.iter_mut().zip(&mut set.weights) {
        for (slot, weight) in slots.iter_mut().zip(weights) {
            let Some(&joint) = bytes.split_off_first().filter(|&&joint| joint != END) else { break };
            let Some(&[low, high]) = bytes.split_off(..2) else {
                return Err(Error::corrupt("its weights are cut short"));
            };
            if usize::from(joint) >= joint_count {
                return Err(Error::corrupt(format!("a vertex follows joint {joint}, of {joint_count}")));
            }
            (*slot, *weight) = (joint.into(), SHARES.decode([u16::from_le_bytes([low, high])])[0] as f32);
        }
    }
    Ok(set)
}
