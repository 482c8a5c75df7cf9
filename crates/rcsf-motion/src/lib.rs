//! Moves motion from one humanoid to another. Knows nothing of file formats.
//!
//! This crate is internal: use the `rcsf` crate, whose interface is kept stable.

mod clip;
mod face;
mod fidelity;
mod kinematics;
mod reduce;
mod corrections;
mod options;
mod pipeline;
mod retargeter;
mod rig;
mod soles;

pub use face::transfer_morphs;
pub use clip::{ClipOptions, Retargeted, retarget_clip};
pub use corrections::add_root;
pub use fidelity::{
    Alignment, AngleFigures, Coverage, EffectorFigures, Fidelity, JointChanges, Offender, RangeFigures,
    SlideFigures, fidelity, motion_start,
};
pub use reduce::{Reduction, reduce_keys};
pub use options::{Corrections, RootMotion, TransferOptions};
pub use pipeline::Pipeline;
pub use retargeter::Retargeter;
pub use rig::Rig;
