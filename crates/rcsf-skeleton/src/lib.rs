//! The joints of the Reference Canonical Skeleton Framework (RCSF): their names, parents and rest axes,
//! and tables of the rigs that we know. Holds no algorithms.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod axes;
pub mod bento;
mod face;
pub mod hand;
mod joint;
mod known;
mod name;
mod pack;
mod standard;
mod tree;

pub use face::FaceShape;
pub use joint::{Digit, Extremity, Finger, Joint, Part, Prefix, Prefixes, Segment, Side};
pub use known::KnownRig;
pub use name::NotAJoint;
pub use standard::{Axes, JointKind, Standard, StandardJoint, WornPlace, toml_string};
