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
mod write;

pub use extensions::holds_no_node_index;
pub(crate) use read::{read, read_still};
pub(crate) use vrm::is_preset;
pub use vrm::lift_avatar;
pub(crate) use write::{write_glb, write_gltf, write_vrm};

const _: () = assert!(cfg!(target_endian = "little"), "glTF's numbers are copied in bulk as little-endian");
