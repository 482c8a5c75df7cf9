//! Second Life's own files, and what its uploader makes of others.

pub(crate) mod anim;
pub(crate) mod llmesh;
mod upload;

pub use upload::decode_upload;

pub use anim::{
    AnimOptions, AnimationJob, HandPose, KeyReducer, has_viewer_skeleton, play_as_uploaded, skip_seconds,
    write_animation,
};
