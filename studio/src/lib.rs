//! The page of `rcsf studio`, as the bytes that its server sends. Empty without the feature `page`.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

#![cfg(feature = "page")]

/// Each file of the built page, by its path from the page's folder.
pub static PAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

/// The repository's `samples/walk.bvh`. A package can hold only what is in its own folder.
pub static WALK: &[u8] = include_bytes!("../samples/walk.bvh");
