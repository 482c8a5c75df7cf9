//! What readers of several formats need: polygons as primitives, materials, skins, numbers, text, zip archives and XML.

mod archive;
pub(crate) mod colors;
pub(crate) mod materials;
pub(crate) mod number;
mod polygons;
pub(crate) mod skinned;
pub(crate) mod text;
mod weights;
pub(crate) mod xml;

pub(crate) use archive::Archive;
pub(crate) use polygons::{Polygons, Shape};
pub(crate) use weights::Weights;
