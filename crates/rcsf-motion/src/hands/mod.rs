//! Poses of a tracked hand that are made from others: blends, and curls.

mod blend;
mod curls;

pub use blend::{Blend, blend, blend_joints};
pub use curls::Curls;

/// From 0 to 1. What is no number counts as 0.
fn in_range(share: f64) -> f64 {
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}
