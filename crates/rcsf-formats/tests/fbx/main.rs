//! The FBX reader, on small ASCII files that the tests write, and the FBX writer.

mod faults;
mod fixture;
mod materials;
mod meshes;
mod nodes;
mod skins;
mod takes;
mod textures;
mod writing;
