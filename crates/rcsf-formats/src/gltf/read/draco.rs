//! Primitives under `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use rcsf_scene::{Error, Extra, Limit, Result};

use super::accessor::{Accessors, Elements};
use crate::gltf::codes::{Component, Shape};
use crate::gltf::json::Fields;

const COMPONENTS: [(DataType, Component); 7] = [
    (DataType::Int8, Component::I8),
    (DataType::Uint8, Component::U8),
    (DataType::Int16, Component::I16),
    (DataType::Uint16, Component::U16),
    (DataType::Int32, Component::I32),
    (DataType::Uint32, Component::U32),
    (DataType::Float32, Component::F32),
];

const FACE_BYTES: usize = size_of::<[u32; 3]>();

/// Decodes the stream that the extension object `packing` names, supplies the accessors of the primitive's
/// `attributes` with their data, and returns the corners of its triangles.
pub(super) fn decode(
    packing: &Extra,
    attributes: &[(String, usize)],
    accessors: &mut Accessors<'_>,
) -> Result<Vec<u32>> {
    let storage = accessors.storage;
    let (stream, _) = storage.view(packing.required("bufferView")?)?;
    let most = storage.budget.limit(Limit::DecodedBytes);
    let limits = DecodeLimits::default()
        .with_max_points(most / size_of::<glam::Vec3>() as u64)
        .with_max_faces(most / FACE_BYTES as u64)
        .with_max_decoded_bytes(most);
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh).map_err(
        |error| match error.kind() {
            draco_core::ErrorKind::LimitExceeded => storage.budget.exceeded(Limit::DecodedBytes),
            _ => Error::corrupt(format!("its Draco data is broken: {error}")),
        },
    )?;
    storage.spend(mesh.num_faces(), FACE_BYTES)?;
    for id in 0..mesh.num_attributes() {
        storage.spend(mesh.attribute(id).buffer().data_size(), 1)?;
    }

    let ids =
        packing.object("attributes").ok_or_else(|| Error::corrupt("its Draco data lists no attributes"))?;
    for (name, accessor) in attributes {
        let Some(id) = ids.whole(name)? else { continue };
        let unusable = || Error::corrupt(format!("its Draco data has no usable {name}"));
        let attribute = mesh.attribute_by_unique_id(id as u32).ok_or_else(unusable)?;
        storage.spend(mesh.num_points(), attribute.byte_stride() as usize)?;
        accessors.supply(*accessor, elements(attribute, mesh.num_points()).ok_or_else(unusable)?);
    }
    Ok(mesh.faces().as_flattened().iter().map(|point| point.0).collect())
}

/// One value for each point. Draco stores a value that several points share once.
fn elements(attribute: &PointAttribute, count: usize) -> Option<Elements<'static>> {
    let (_, component) = COMPONENTS.into_iter().find(|row| row.0 == attribute.data_type())?;
    let shape =
        Shape::ALL.into_iter().find(|shape| shape.width() == usize::from(attribute.num_components()))?;
    let (size, stride) = (shape.width() * component.bytes(), attribute.byte_stride() as usize);
    let mut bytes = Vec::with_capacity(count * size);
    for point in 0..count as u32 {
        let start = (attribute.mapped_index(PointIndex(point)).0 as usize).checked_mul(stride)?;
        bytes.extend_from_slice(attribute.buffer().data().get(start..)?.get(..size)?);
    }
    (size == shape.bytes(component)).then(|| Elements {
        component,
        shape,
        normalized: false,
        count,
        bytes: bytes.into(),
    })
}
