//! Builds skeletons and skins.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

pub mod avatar;
mod mannequin;
mod reskeleton;
pub mod skeleton_bone;

pub use mannequin::mannequin;
pub use reskeleton::{
    Conversion, Cost, KeptJoint, Limits, Lod, LostJoint, SurfaceChange, reskeleton, standard_of,
    with_influences,
};
