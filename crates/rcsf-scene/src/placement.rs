//! Transforms with an even scale, which compose without matrices and so keep a true rotation.

use std::ops::Mul;

use glam::{DAffine3, DQuat, DVec3};

use crate::Transform;

/// A rotation, an even scale and a translation. Posing and retargeting work in these.
///
/// A mirror is a negative scale: any mirror equals a scale of -1 and a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// Of unit length.
    pub rotation: DQuat,
    /// Where the origin goes.
    pub position: DVec3,
    /// The same along every axis.
    pub scale: f64,
}

impl Placement {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self::from_rotation(DQuat::IDENTITY);

    /// A rotation about the origin.
    pub const fn from_rotation(rotation: DQuat) -> Self {
        Self { rotation, position: DVec3::ZERO, scale: 1.0 }
    }

    /// Where a local direction or offset goes.
    #[inline]
    pub fn vector(&self, local: DVec3) -> DVec3 {
        self.rotation * (local * self.scale)
    }

    /// Where a local point goes.
    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.vector(local)
    }

    /// The local point that goes to `point`. With a scale of zero, the origin.
    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position) * reciprocal(self.scale)
    }

    /// `other` as seen from this one, so that `self * self.relative(other)` is `other`.
    #[inline]
    pub fn relative(&self, other: &Self) -> Self {
        Self {
            rotation: self.rotation.conjugate() * other.rotation,
            position: self.local_point(other.position),
            scale: other.scale * reciprocal(self.scale),
        }
    }

    /// The same as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), self.rotation, self.position)
    }
}

fn reciprocal(scale: f64) -> f64 {
    if scale == 0.0 { 0.0 } else { scale.recip() }
}

impl Mul for Placement {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self {
            rotation: self.rotation * child.rotation,
            position: self.point(child.position),
            scale: self.scale * child.scale,
        }
    }
}

impl Transform {
    /// The nearest placement. An uneven scale becomes the mean of its three sizes.
    #[inline]
    pub fn placement(&self) -> Placement {
        let (position, scale) = (self.translation, self.scale);
        if scale.x == scale.y && scale.y == scale.z {
            return Placement { rotation: self.rotation, position, scale: scale.x };
        }
        self.uneven_placement()
    }

    #[cold]
    fn uneven_placement(&self) -> Placement {
        let (position, scale) = (self.translation, self.scale);
        let size = scale.abs().element_sum() / 3.0;
        let rotation = self.half_turn_in_scale().map_or(self.rotation, |turn| self.rotation * turn);
        Placement { rotation, position, scale: size * scale.signum().element_product() }
    }

    /// Sets the rotation so that [`Transform::placement`] has this one.
    #[inline]
    pub fn set_placement_rotation(&mut self, rotation: DQuat) {
        self.rotation = rotation;
        if self.scale.is_negative_bitmask() != 0 {
            self.rotation *= self.half_turn_in_scale().map_or(DQuat::IDENTITY, DQuat::conjugate);
        }
    }

    /// The ratio of its largest scale to its smallest, whatever their signs.
    pub fn unevenness(&self) -> f64 {
        self.scale.abs().max_element() / self.scale.abs().min_element().max(f64::MIN_POSITIVE)
    }

    /// A scale whose signs differ holds a half turn about the odd axis.
    #[cold]
    fn half_turn_in_scale(&self) -> Option<DQuat> {
        match self.scale.is_negative_bitmask() {
            0b001 | 0b110 => Some(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)),
            0b010 | 0b101 => Some(DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0)),
            0b100 | 0b011 => Some(DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0)),
            _ => None,
        }
    }
}
