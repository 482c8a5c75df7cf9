//! Moves motion from one humanoid to another. Knows nothing of file formats.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod clip;
mod corrections;
mod face;
mod fidelity;
mod frames;
pub mod hands;
mod kinematics;
mod options;
mod pack;
mod palm;
mod pipeline;
mod positions;
mod reduce;
mod retargeter;
mod rig;
mod root_joint;
mod scales;
mod soles;

pub use clip::recorder::Recorder;
pub use clip::{
    ClipOptions, Retargeted, SLOWEST_EVEN_RATE, at_rate, end_on_a_frame, excerpt, retarget_clip, settled,
};
pub use face::{FaceShapes, Gazing, transfer_gaze, transfer_morphs};
pub use fidelity::{
    Alignment, AngleFigures, Coverage, EffectorFigures, Fidelity, JointChanges, Offender, RangeFigures,
    SlideFigures, fidelity, motion_start,
};
pub use frames::{Frames, Playback};
pub use options::{Corrections, RootMotion, TransferOptions};
pub use pipeline::Pipeline;
pub use positions::{JointPositions, solve_positions};
pub use reduce::{Reduction, reduce_keys};
pub use retargeter::Retargeter;
pub use rig::Rig;
pub use root_joint::{add_root, root_joint};
pub use scales::check_scales;
