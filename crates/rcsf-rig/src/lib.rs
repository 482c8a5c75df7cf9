//! Builds skeletons and skins.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod mannequin;

pub use mannequin::mannequin;
