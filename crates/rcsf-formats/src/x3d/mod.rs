//! H-Anim in X3D's XML encoding.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The top joint's name, and its name in version 1.
const ROOT_NAMES: [&str; 2] = ["humanoid_root", "HumanoidRoot"];
