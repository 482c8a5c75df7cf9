//! A caller's own axes, handedness and unit.

use glam::DMat3;
use rcsf_scene::{Axis, Result, SourceSpace};

use crate::Transform;
use crate::poses::invalid;

/// Which way a space's third axis points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handedness {
    /// As in rcsf, glTF, Godot and OpenXR.
    Right,
    /// As in Unity and Unreal.
    Left,
}

/// The space that a program keeps its transforms in. rcsf's own is right-handed, +Y up, in metres.
///
/// Every transform, local or not, is changed in the same way, as engines do when they import glTF.
///
/// ```
/// use rcsf::{Axis, Handedness, Space, Transform};
///
/// let unreal = Space::new(Axis::Z, Axis::Y, Handedness::Left, 0.01).unwrap();
/// let theirs = unreal.export(&Transform { translation: [1.0, 2.0, 3.0], ..Transform::IDENTITY });
/// assert_eq!(theirs.translation, [100.0, 300.0, 200.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// Where rcsf's X, Y and Z point in it.
    axes: DMat3,
    /// Metres in its unit.
    unit: f64,
}

impl Default for Space {
    fn default() -> Self {
        Self { axes: DMat3::IDENTITY, unit: 1.0 }
    }
}

impl Space {
    /// `up` and `forward` are its axes for rcsf's +Y and +Z, which a glTF character faces. `unit` is in metres.
    pub fn new(up: Axis, forward: Axis, handedness: Handedness, unit: f64) -> Result<Self> {
        let side =
            up.vector().cross(forward.vector()) * if handedness == Handedness::Left { -1.0 } else { 1.0 };
        if side.length_squared() == 0.0 {
            return Err(invalid(format!("{up} cannot be up where {forward} is forward")));
        } else if !SourceSpace::UNITS.contains(&unit) {
            let error = invalid(format!("a unit cannot be {unit} m long"));
            return Err(error.with_remedy("Give its length in metres, such as 0.01"));
        }
        Ok(Self { axes: DMat3::from_cols(side, up.vector(), forward.vector()), unit })
    }

    /// From this space into rcsf's.
    pub fn import(&self, transform: &Transform) -> Transform {
        changed(transform, self.axes.transpose(), self.unit)
    }

    /// From rcsf's space into this one.
    pub fn export(&self, transform: &Transform) -> Transform {
        changed(transform, self.axes, self.unit.recip())
    }
}

fn changed(transform: &Transform, axes: DMat3, size: f64) -> Transform {
    let rcsf_scene::Transform { translation, rotation, scale } = bytemuck::cast(*transform);
    // In a mirror, a turn about an axis goes the other way.
    let about = axes * rotation.xyz() * axes.determinant();
    Transform {
        translation: (axes * translation * size).into(),
        rotation: about.extend(rotation.w).into(),
        scale: (axes.abs() * scale).into(),
    }
}
