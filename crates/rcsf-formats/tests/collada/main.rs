//! COLLADA, on documents that the tests write as each exporter would.

mod clips;
mod faults;
mod fixture;
mod materials;
mod meshes;
mod nodes;
mod skins;
mod writing;
