//! Second Life's mesh asset.

mod faults;
mod fixture;
mod levels;
mod wearing;
mod writing;
