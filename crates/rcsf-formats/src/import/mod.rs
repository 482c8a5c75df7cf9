//! What readers of several formats need: polygons as primitives, skin weights, zip archives and XML.

mod archive;
pub(crate) mod colors;
mod polygons;
pub(crate) mod skinned;
mod weights;
pub(crate) mod xml;

pub(crate) use archive::Archive;
pub(crate) use polygons::{Polygons, Shape, mend_normals};
pub(crate) use weights::Weights;
