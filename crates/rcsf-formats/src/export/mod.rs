//! What writers of several formats need: legal names, even frames, Euler curves, the skeleton, side files,
//! decimals, zip archives and XML.

mod archive;
pub(crate) mod decimals;
mod euler;
mod folded;
mod frames;
mod items;
mod mapping;
mod names;
mod side_files;
mod sizes;
mod skeleton;
pub(crate) mod xml;

pub(crate) use archive::stored_archive;
pub(crate) use euler::EulerCurve;
pub(crate) use folded::{Activity, Folded, Local, SAME_PLACE};
pub(crate) use frames::{Frames, ON_FRAME};
pub(crate) use items::{extension_names, is_surface, own_name, wrap_of};
pub(crate) use mapping::mapping;
pub(crate) use names::legal_names;
pub(crate) use side_files::SideFiles;
pub use side_files::file_label;
pub(crate) use sizes::check_sizes;
pub(crate) use skeleton::Skeleton;
