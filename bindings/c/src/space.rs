//! Transforms in the caller's axes, handedness and unit.

use rcsf::{Axis, Handedness, Space, Transform};

use crate::status::{Failure, Outcome};

/// One of RCSF_AXIS_*.
pub type RcsfAxis = u32;
pub const RCSF_AXIS_X: RcsfAxis = 1;
pub const RCSF_AXIS_Y: RcsfAxis = 2;
pub const RCSF_AXIS_Z: RcsfAxis = 3;
pub const RCSF_AXIS_NEG_X: RcsfAxis = 4;
pub const RCSF_AXIS_NEG_Y: RcsfAxis = 5;
pub const RCSF_AXIS_NEG_Z: RcsfAxis = 6;

/// RCSF_RIGHT_HANDED or RCSF_LEFT_HANDED.
pub type RcsfHandedness = u32;
pub const RCSF_RIGHT_HANDED: RcsfHandedness = 1;
pub const RCSF_LEFT_HANDED: RcsfHandedness = 2;

const AXES: [(RcsfAxis, Axis); 6] = [
    (RCSF_AXIS_X, Axis::X),
    (RCSF_AXIS_Y, Axis::Y),
    (RCSF_AXIS_Z, Axis::Z),
    (RCSF_AXIS_NEG_X, Axis::NegX),
    (RCSF_AXIS_NEG_Y, Axis::NegY),
    (RCSF_AXIS_NEG_Z, Axis::NegZ),
];
const HANDEDNESSES: [(RcsfHandedness, Handedness); 2] =
    [(RCSF_RIGHT_HANDED, Handedness::Right), (RCSF_LEFT_HANDED, Handedness::Left)];

/// The caller's space. Wherever one is asked for, null is rcsf's own and glTF's: +Y, +Z, right-handed, in metres.
#[repr(C)]
pub struct RcsfSpace {
    /// The axis that points up.
    pub up: RcsfAxis,
    /// The axis for glTF's +Z: a glTF character faces along it, and an OpenXR user the other way.
    pub forward: RcsfAxis,
    /// Which way the third axis points.
    pub handedness: RcsfHandedness,
    /// Metres in one unit.
    pub unit: f64,
}

/// A node's place in its parent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RcsfTransform {
    /// In the space's unit.
    pub translation: [f32; 3],
    /// A unit quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// 1, 1, 1 for none.
    pub scale: [f32; 3],
}

impl RcsfTransform {
    pub fn import(&self, space: &Space) -> Transform {
        let [translation, scale] = [self.translation, self.scale].map(|parts| parts.map(f64::from));
        space.import(&Transform { translation, rotation: self.rotation.map(f64::from), scale })
    }

    pub fn export(transform: &Transform, space: &Space) -> Self {
        let Transform { translation, rotation, scale } = space.export(transform);
        let single = |part: f64| part as f32;
        Self {
            translation: translation.map(single),
            rotation: rotation.map(single),
            scale: scale.map(single),
        }
    }
}

/// What one of the header's constants stands for. They are no C enums, in which Rust could not meet another number.
pub fn constant<T: Copy>(table: &[(u32, T)], number: u32, noun: &str) -> Outcome<T> {
    let row = table.iter().find(|row| row.0 == number);
    row.map(|row| row.1).ok_or_else(|| Failure::invalid(format!("{number} stands for no {noun}")))
}

pub unsafe fn space_of(space: *const RcsfSpace) -> Outcome<Space> {
    let Some(space) = (unsafe { space.as_ref() }) else { return Ok(Space::default()) };
    let (up, forward) = (constant(&AXES, space.up, "axis")?, constant(&AXES, space.forward, "axis")?);
    Ok(Space::new(up, forward, constant(&HANDEDNESSES, space.handedness, "handedness")?, space.unit)?)
}
