//! What writers of several formats need: legal names, even frames, Euler curves, the skeleton, and side files.

mod archive;
mod euler;
mod folded;
mod frames;
mod mapping;
mod names;
mod side_files;
mod sizes;
mod skeleton;
pub(crate) mod xml;

pub(crate) use archive::stored_archive;
pub(crate) use euler::EulerCurve;
pub(crate) use folded::{Activity, Folded, Local, SAME_PLACE};
pub(crate) use frames::Frames;
pub(crate) use mapping::mapping;
pub(crate) use names::legal_names;
pub(crate) use side_files::SideFiles;
pub use side_files::file_label;
pub(crate) use sizes::check_sizes;
pub(crate) use skeleton::Skeleton;
