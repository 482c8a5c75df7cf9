//! Fixtures: a body as data, motions as functions of time, disguises, files, and results to measure.
//!
//! A [`Toy`] is built into a [`Model`], which is one file. [`retarget`] sends two of those through the public
//! API and returns a [`Playback`]. Throughout, a joint is called by its *label*: its name in the toy, which is
//! its RCSF name if it has one, and which no disguise changes.

mod bvh;
mod compare;
mod disguise;
mod flesh;
mod model;
mod motion;
mod playback;
mod toy;

pub use compare::*;
pub use disguise::{axis_orientations, z_up};
pub use glam::{DQuat, DVec3, dvec3};
pub use model::{Container, Model};
pub use motion::{Motion, Pose, probe, probe_pose};
pub use playback::Playback;
pub use toy::{FINGERS, SIDES, Toy};

use rcsf::{Asset, Budget, RetargetOptions};

/// To the body's left.
pub const X: DVec3 = DVec3::X;
/// Up.
pub const Y: DVec3 = DVec3::Y;
/// Forward.
pub const Z: DVec3 = DVec3::Z;

/// The plain toy, as a character.
pub fn character() -> Model {
    Toy::new().build()
}

/// The plain toy, playing the probe clip.
pub fn performer() -> Model {
    Toy::new().playing(probe()).build()
}

/// The toy as a character, as a skeleton with a clip, and as a capture.
pub fn in_each_form(toy: &Toy) -> [Model; 3] {
    let moving = toy.clone().meshless().playing(probe()).build();
    [toy.build(), moving.clone(), moving.stored_as(Container::Bvh)]
}

/// The options of a plain transfer, with no correction.
pub fn exact() -> RetargetOptions {
    let mut options = RetargetOptions::default();
    options.exact = true;
    options
}

/// The outcome of loading both files and retargeting one onto the other.
pub fn try_retarget(source: &Model, target: &Model, options: &RetargetOptions) -> rcsf::Result<Asset> {
    let budget = Budget::default();
    rcsf::retarget([&source.try_load(&budget)?], &target.try_load(&budget)?, options, &budget)
}

/// The target playing the source's last clip.
#[track_caller]
pub fn retarget_with(source: &Model, target: &Model, options: &RetargetOptions) -> Playback {
    target.playback_of(&try_retarget(source, target, options).unwrap())
}

/// The target playing the source's last clip, by plain transfer.
#[track_caller]
pub fn retarget(source: &Model, target: &Model) -> Playback {
    retarget_with(source, target, &exact())
}
