//! Gives a bare mesh a skeleton and skin weights.
//!
//! The work is done in *body space*, in which the body stands on Y = 0 and faces +Z, with its midline at X = 0. Lengths
//! are only ever compared with the body's own, so the unit changes nothing.

mod attach;
mod fingers;
mod fit;
mod lists;
mod pacing;
mod placing;
mod solid;
mod soup;
mod transfer;
mod weights;

pub use attach::Rigging;
pub use fingers::find_fingers;
pub use fit::{Bone, Fit};
pub use placing::{Bearing, Marker, Markers, Placed, place, place_by_markers, propose};
use solid::Solid;
pub use soup::Soup;
pub use transfer::{Lie, Likeness, Reference};
pub use weights::weigh;
