//! SMPL poses and joint positions, both ways.

mod bad_input;
mod body_model;
mod fixture;
mod positions;
mod reading;
mod writing;
