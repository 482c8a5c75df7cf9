//! The mesh asset that a Second Life or OpenSim server holds, and that a viewer makes of an upload.

mod container;
mod face;
mod hull;
mod lattice;
mod llsd;
mod lods;
mod looks;
mod read;
mod skin;
mod write;

pub(crate) use read::{decode, read};
pub(crate) use write::write;

/// The blocks that hold the levels of detail, from the finest.
const LODS: [&str; 4] = ["high_lod", "medium_lod", "low_lod", "lowest_lod"];
const SKIN: &str = "skin";
const HULL: &str = "physics_convex";
/// Our own block, which viewers never fetch. In a world it is the object that holds names and textures.
const LOOKS: &str = "rcsf_looks";
