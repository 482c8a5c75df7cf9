//! The Second Life gate and the decoding that it judges, on a lopsided figure that the tests make.

mod collada;
mod fixture;
mod gltf;
mod rules;
mod validating;
