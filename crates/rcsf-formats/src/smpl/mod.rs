//! SMPL, SMPL-H and SMPL-X poses as `.npz`, and the positions of their joints as `.npy`.
//!
//! A pose turns each joint of a body that rests in a T-pose with +Y up, facing +Z, whichever axis of the world is
//! up. The pelvis lies at `trans` plus its own place in that body. The joints' places are not in the file.

mod archive;
mod array;
mod body;
mod facts;
mod family;
mod model;
mod poses;
mod positions;
mod read;
mod write;

pub use positions::JointPoints;
pub(crate) use positions::{read as read_positions, write as write_positions};
pub(crate) use read::read as read_poses;
pub(crate) use write::write as write_poses;

use rcsf_scene::{Code, Report};

/// Frames a second of most data sets that are made from video.
const USUAL_RATE: f64 = 30.0;
const RATE_ASSUMED: Code = Code::assumed("frame-rate");

/// The user's frame rate for a file that has none, or else the usual one.
fn unstated_rate(told: Option<f64>, usual: f64, report: &mut Report) -> f64 {
    told.unwrap_or_else(|| {
        report.add(RATE_ASSUMED, format!("it has {usual} frames a second; --in-fps corrects this"));
        usual
    })
}
