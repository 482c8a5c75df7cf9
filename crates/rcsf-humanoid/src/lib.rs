//! Finds the humanoid in a rig: which node is which RCSF joint, and the rotations that put it in RCSF's
//! T-pose. Knows nothing of file formats.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

pub mod geometry;
mod humanoid;
mod identify;
mod limb_kind;
mod lone;
mod map;
mod names;
mod pack;
mod parts;
mod posing;
pub mod rules;
mod search;
mod space;
mod survey;

pub use humanoid::{Evidence, Humanoid, Match};
pub use identify::{identify, identify_and_settle};
pub use limb_kind::LimbKind;
pub use map::JointMap;
pub use names::{is_number, tokens};
pub use parts::Follower;
pub use posing::{RestKind, RestPose};
pub use survey::Flesh;
