//! glTF 2.0 as JSON or GLB, and VRM 0.x and 1.0, which are GLB with an extension.
//!
//! The reader moves what it understands out of the JSON, and leaves the rest in each item's `extra`. That
//! of a nested object or of an accessor lies under the key that led to it. The writer merges it back.

mod codes;
mod container;
mod extensions;
mod json;
mod read;
mod repair;
mod vrm;

pub(crate) use read::read;

const _: () = assert!(cfg!(target_endian = "little"), "glTF's numbers are copied in bulk as little-endian");

pub(crate) fn write_glb(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
pub(crate) fn write_gltf(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
pub(crate) fn write_vrm(
    _: &rcsf_scene::Asset,
    _: crate::files::Writing<'_>,
) -> rcsf_scene::Result<Vec<crate::OutputFile>> {
    todo!()
}
