//! Animations for Second Life: `.anim` both ways, and the BVH that its uploader takes.

mod bvh;
mod fixture;
mod reading;
mod writing;
