//! A node's placement in its parent.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DQuat, DVec3};

/// Translation, rotation and scale, applied to a point in the reverse of that order.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// In the parent's space.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Along the node's own axes.
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self::from_translation(DVec3::ZERO);

    /// A translation alone.
    pub const fn from_translation(translation: DVec3) -> Self {
        Self { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }

    /// The nearest transform to a matrix. Shear is dropped, and a mirror goes to the X scale.
    pub fn from_affine(matrix: &DAffine3) -> Self {
        let linear = matrix.matrix3;
        let sizes = DVec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
        // glam divides by the scale, so a collapsed axis would make the rotation NaN.
        if !sizes.recip().is_finite() {
            return Self { scale: sizes, ..Self::from_translation(matrix.translation) };
        }
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation: rotation.normalize(), scale }
    }

    /// The same as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Whether every number is finite, also in the single precision that files store.
    pub fn is_finite(&self) -> bool {
        self.translation.as_vec3().is_finite()
            && self.rotation.is_finite()
            && self.scale.as_vec3().is_finite()
    }
}

/// The angle between two rotations, in radians. Unlike glam's, it stays exact near zero.
pub fn rotation_angle(a: DQuat, b: DQuat) -> f64 {
    let between = a.conjugate() * b;
    2.0 * between.xyz().length().atan2(between.w.abs())
}

/// A quaternion and its negative are one rotation. Some players blend the numbers, so neighbouring keys must lie in one
/// hemisphere.
pub trait Hemisphere {
    /// The same rotation, with the sign that is nearer to `other`.
    fn beside(self, other: Self) -> Self;
}

macro_rules! hemispheres {
    ($($quaternion:ty),*) => {$(
        impl Hemisphere for $quaternion {
            #[inline]
            fn beside(self, other: Self) -> Self {
                if self.dot(other) < 0.0 { -self } else { self }
            }
        }
    )*};
}
hemispheres!(DQuat, glam::Quat, glam::Vec4);
