//! A body together with the Asset that it is in.

use rcsf_humanoid::{Humanoid, JointMap};
use rcsf_scene::Asset;

/// One end of a transfer.
#[derive(Clone, Copy, Debug)]
pub struct Rig<'a> {
    /// Its file, for messages.
    pub name: &'a str,
    /// The scene.
    pub asset: &'a Asset,
    /// The body in it.
    pub body: &'a Humanoid,
    /// The user's map, for its pairs of nodes with no role.
    pub map: &'a JointMap,
}
