//! A node's place in its parent, in plain arrays, so that the interface is tied to no version of a maths library.

use bytemuck::{Pod, Zeroable};

/// Translation, rotation and scale, applied to a point in the reverse of that order.
// Laid out as the scene's own, so that a pose passes between the two with no copy.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// In the parent's space.
    pub translation: [f64; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f64; 4],
    /// Along the node's own axes.
    pub scale: [f64; 3],
}

impl Transform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
