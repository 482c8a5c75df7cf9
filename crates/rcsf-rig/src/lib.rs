//! Builds skeletons and skins.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

pub mod avatar;
mod mannequin;
pub mod skeleton_bone;

pub use mannequin::mannequin;
