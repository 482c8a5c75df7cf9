//! What users see of rcsf, through its public API, on bodies and clips that the tests make.

mod kit;

mod bvh;
mod clips;
mod compare;
mod disguises;
mod hands;
mod identifying;
mod limits;
mod maps;
mod other_bodies;
mod positions;
mod rest_poses;
mod skins;
mod spaces;
mod transfer;
