//! VRM animations: glTF whose extension says which nodes are bones, and which carry an expression or the gaze.
//!
//! In an Asset those last two are tracks of their own kinds, and have no node.

mod face;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

const EXTENSION: &str = "VRMC_vrm_animation";
/// The standard whose bones it names.
const STANDARD: &str = "vrm";
