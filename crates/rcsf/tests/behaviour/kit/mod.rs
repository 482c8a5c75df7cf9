//! Fixtures: a body as data, motions as functions of time, disguises, files, and results to measure.
//!
//! A [`Toy`] is built into a [`Model`], which is one file. [`retarget`] sends two of those through the public
//! API and returns a [`Playback`]. Throughout, a joint is called by its *label*: its name in the toy, which is
//! its RCSF name if it has one, and which no disguise changes.

mod bodies;
mod bvh;
mod compare;
mod disguise;
mod flesh;
mod gait;
mod measure;
mod model;
mod motion;
mod playback;
mod toy;

pub use compare::*;
pub use disguise::{axis_orientations, name_in, noise, z_up};
pub use gait::*;
pub use glam::{DQuat, DVec3, dvec3};
pub use measure::*;
pub use model::{Container, Model};
pub use motion::{Motion, Pose, probe, probe_pose};
pub use playback::{Frame, Playback};
pub use toy::{FINGERS, LIMB_BONES, SIDES, Toy};

use rcsf::{Asset, Budget, RetargetOptions, RootMotion, Standard};

/// To the body's left.
pub const X: DVec3 = DVec3::X;
/// Up.
pub const Y: DVec3 = DVec3::Y;
/// Forward.
pub const Z: DVec3 = DVec3::Z;

/// The built-in standards that are whole bodies.
pub fn body_standards() -> impl Iterator<Item = &'static str> {
    Standard::names().filter(|name| !Standard::named(name).unwrap().is_hand())
}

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

/// The plain toy, playing a motion.
pub fn performing(motion: Motion) -> Model {
    Toy::new().playing(motion).build()
}

/// The default options, with a change.
pub fn options(change: impl FnOnce(&mut RetargetOptions)) -> RetargetOptions {
    let mut options = RetargetOptions::default();
    change(&mut options);
    options
}

/// The default options, with a kind of root motion.
pub fn with_root_motion(kind: RootMotion) -> RetargetOptions {
    options(|options| options.transfer.root_motion = kind)
}

/// The target playing the source's last clip, with every correction.
#[track_caller]
pub fn corrected(source: &Model, target: &Model) -> Playback {
    retarget_with(source, target, &RetargetOptions::default())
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
