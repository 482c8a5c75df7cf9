//! File formats, one module each: bytes to an Asset and back. No module looks for a body, and none opens a file.
//!
//! `format` is the table of them. `import`, `export` and `pictures` hold what several share. A format uses another
//! only where its files are that other's: `vrma` is glTF, and `second_life` uploads glTF, COLLADA and BVH.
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
mod geometry;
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
pub use files::{
    GENERATOR, NoSideFiles, OutputFile, ReadOptions, Resolver, RotationOrder, WriteSpace, file_name, stem,
};
pub use format::{Capacity, Format};
pub use gltf::{holds_no_node_index, lift_avatar};
pub use smpl::JointPoints;
