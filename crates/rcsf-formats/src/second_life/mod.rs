//! Second Life's own files, and what its uploader makes of others.

pub(crate) mod anim;
mod avatar;
pub(crate) mod llmesh;
mod looks;
mod upload;

pub use anim::{
    AnimOptions, AnimationJob, HandPose, has_viewer_skeleton, move_end, play_as_uploaded, skip_seconds,
    write_animation,
};
pub use avatar::Wearer;
pub use looks::simplify_looks;
pub use upload::decode_upload;
