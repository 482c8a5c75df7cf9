//! File formats, one module each: bytes to an Asset and back. No module guesses, and none opens a file.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod acclaim;
mod bvh;
mod collada;
mod engines;
mod export;
mod fbx;
mod files;
mod format;
mod gltf;
mod hand_stream;
mod import;
mod job;
mod meshes;
mod pictures;
pub mod second_life;
mod smpl;
mod usd;
mod vrma;
mod x3d;

pub use engines::{engine_file, with_guid_of};
pub use export::file_label;
pub use files::{GENERATOR, NoSideFiles, OutputFile, ReadOptions, Resolver, WriteSpace};
pub use format::{Capacity, Format};
pub use gltf::{holds_no_node_index, lift_avatar};
pub use smpl::JointPoints;
