//! Second Life's own files, and what its uploader makes of others.

pub(crate) mod anim;
mod upload;

pub use upload::decode_upload;
