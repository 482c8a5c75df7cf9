//! Builds skeletons and skins: converts a character to a standard, rigs a bare mesh, and checks a Second Life
//! upload. Knows nothing of file formats.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

pub mod autorig;
pub mod avatar;
pub mod gate;
mod mannequin;
mod pack;
mod reskeleton;
pub mod skeleton_bone;

pub use mannequin::mannequin;
pub use reskeleton::{
    Conversion, Cost, HandChoice, KeptJoint, Limits, Lod, LostJoint, SurfaceChange, Upload, adopt, listed,
    reskeleton, reskeleton_hand, standard_of, standard_of_body, with_influences,
};
