//! The glTF, GLB and VRM reader and writers.

mod accessors;
mod bad_input;
mod compression;
mod fixture;
mod lossless;
mod repairs;
mod side_files;
mod skins;
mod writing;
