//! What a file says of a bone beyond its joint: its length, and whether it starts where its parent ends.

use glam::{DAffine3, DVec3};

use crate::Extra;

/// A tail that leaves +Y by more than this share of the bone's length no longer lies on it.
const OFF_AXIS: f64 = 1e-4;

/// A node's `KHR_skeleton_bone`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bone {
    /// Metres from the joint to the bone's tail along its +Y, before its scale.
    pub length: Option<f64>,
    /// Whether the joint sits on its parent's tail.
    pub connected: bool,
    /// Unread JSON.
    pub extra: Extra,
}

impl Bone {
    /// The same in another space, into which `change` leads. It has a length there if its tail is still on +Y.
    pub(crate) fn changed(self, change: &DAffine3) -> Self {
        let tail = self.length.map(|length| change.transform_point3(DVec3::Y * length));
        let length = tail.filter(|tail| tail.with_y(0.0).length() <= OFF_AXIS * tail.y).map(|tail| tail.y);
        Self { length, ..self }
    }
}
