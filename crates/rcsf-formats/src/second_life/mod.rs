//! Second Life's own files, and what its uploader makes of others.

pub(crate) mod anim;
