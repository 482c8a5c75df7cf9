//! `KHR_skeleton_bone`: reading and writing it, the repair, and lengths.

mod converting;
mod fixture;
mod lengths;
mod random;
mod structure;
