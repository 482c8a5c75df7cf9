//! Moves motion from one humanoid to another. Knows nothing of file formats.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod clip;
mod kinematics;
mod retargeter;
mod rig;
mod soles;

pub use clip::{ClipOptions, retarget_clip};
pub use retargeter::Retargeter;
pub use rig::Rig;
