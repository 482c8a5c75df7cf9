//! Buffer views under `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Limits, Workspace, codec};
use rcsf_scene::{Error, ErrorKind, Extra, Result};

use super::storage::Storage;
use crate::gltf::json::Fields;

/// Decodes the stream that the extension object `packing` describes.
pub(super) fn decode(packing: &Extra, stream: &[u8], storage: &Storage<'_>) -> Result<Vec<u8>> {
    let (count, stride) = (packing.required("count")?, packing.required("byteStride")?);
    storage.spend(count, stride)?;
    let unknown = |what: &str, name: &str| {
        Error::new(
            ErrorKind::Unsupported,
            format!("its meshopt {what} {name:?} is not one that rcsf decodes"),
        )
        .with_remedy("Export it again without compression")
    };
    let broken = |error| Error::corrupt(format!("its meshopt data is broken: {error}"));
    // The budget has just bounded the size, and the work is in proportion to it.
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    // The crate's `decode_buffer_view` does both steps, but refuses the KHR extension's newer streams.
    let decoded = match packing.text("mode").unwrap_or_default() {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, stream, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, stream, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, stream, workspace),
        mode => return Err(unknown("mode", mode)),
    };
    let mut bytes = decoded.map_err(broken)?;
    let filtered = match packing.text("filter").unwrap_or("NONE") {
        "NONE" => Ok(()),
        "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        filter => return Err(unknown("filter", filter)),
    };
    filtered.map_err(broken)?;
    Ok(bytes)
}
