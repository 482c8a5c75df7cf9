//! What readers of several formats need: polygons as primitives, skin weights, and XML.

mod polygons;
mod weights;
pub(crate) mod xml;

pub(crate) use polygons::{Polygons, Shape, mend_normals};
pub(crate) use weights::Weights;
