//! Second Life's own files, and what its uploader makes of others.

pub(crate) mod anim;
pub(crate) mod llmesh;
mod upload;

pub use upload::decode_upload;
