//! The unit and axes that a file declares.

use glam::DVec3;
use rcsf_scene::{Axis, Code, Report};

const SPACE_ASSUMED: Code = Code::assumed("fbx-space-assumed");
const MIRRORED: Code = Code::changed("made-right-handed");

/// In the order of [`ufbx::CoordinateAxis`].
const AXES: [Axis; 6] = [Axis::X, Axis::NegX, Axis::Y, Axis::NegY, Axis::Z, Axis::NegZ];

/// FBX's own unit, in metres.
const CENTIMETRE: f64 = 0.01;

pub(super) struct FileSpace {
    /// In metres.
    pub unit: f64,
    pub up: Axis,
    /// The scale that makes the file right-handed: ones, with -1 on its sideways axis if it is not.
    pub mirror: DVec3,
}

impl FileSpace {
    pub fn of(settings: &ufbx::SceneSettings, report: &mut Report) -> Self {
        let axes = settings.axes;
        let [right, up, front] =
            [axes.right, axes.up, axes.front].map(|axis| AXES.get(axis as usize).copied());
        let mut mirror = DVec3::ONE;
        if let [Some(right), Some(up), Some(front)] = [right, up, front].map(|axis| axis.map(Axis::vector))
            && right.cross(up).dot(front) < 0.0
        {
            mirror -= 2.0 * right.abs();
            report.add(MIRRORED, "the file is left-handed, so its sideways axis was reversed");
        }
        let up = up.unwrap_or_else(|| {
            report.add(SPACE_ASSUMED, "the file declares no up axis, so it is taken to be +Y");
            Axis::Y
        });
        let mut unit = settings.unit_meters;
        if !(unit.is_normal() && unit > 0.0) {
            report.add(SPACE_ASSUMED, "the file's unit is not a length, so it is taken to be the centimetre");
            unit = CENTIMETRE;
        }
        Self { unit, up, mirror }
    }
}
