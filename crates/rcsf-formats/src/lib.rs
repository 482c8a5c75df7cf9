//! File formats, one module each: bytes to an Asset and back. No module guesses, and none opens a file.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod bvh;
mod fbx;
mod files;
mod format;
mod gltf;
mod job;
mod pictures;

pub use files::{NoSideFiles, OutputFile, Resolver};
pub use format::Format;
pub use gltf::{holds_no_node_index, lift_avatar};
