//! The terms in which the mannequin's shape is written. Lengths are in millimetres.

use glam::Vec3;
use rcsf_skeleton::Joint;

/// Which material.
#[derive(Clone, Copy)]
pub(super) enum Paint {
    /// The light, hard parts.
    Hard,
    /// The dark parts that bend.
    Flex,
    /// The marks that show which way the face and the palms are turned.
    Mark,
}

/// A cross-section: its place along the shell, its least and greatest extent on each of the other two axes,
/// its squareness (20 is an ellipse, 40 a rounded box), and the paint from here to the next section.
pub(super) type Section = ([i16; 6], Paint);

/// A closed surface through a row of sections, of which the first and last are points.
#[derive(Clone)]
pub(super) struct Shell {
    /// Whether it is on the left, and has a mirror image on the right.
    pub paired: bool,
    pub origin: Vec3,
    /// The direction of the row, then the two axes of a section. Their lengths scale the sections.
    pub axes: [Vec3; 3],
    pub sections: &'static [Section],
    /// Vertices round a section: a multiple of four, so that the shell is symmetric.
    pub around: usize,
    /// Rings of vertices from one section to the next.
    pub rings: usize,
    /// The joint that moves its start.
    pub joint: Joint,
    /// The joints that take over further on, each from one place along the shell to another.
    pub handovers: Vec<(Joint, [f32; 2])>,
    /// Joints that take over round a spot, and its mirror image.
    pub grips: Vec<(Joint, Spot)>,
    /// How far the middle of a spot, and of its mirror image, is pushed out along Z.
    pub swells: &'static [(Spot, f32)],
}

impl Shell {
    /// A shell on the left that one joint moves rigidly.
    pub fn new(joint: Joint, axes: [Vec3; 3], sections: &'static [Section]) -> Self {
        let (handovers, grips) = (Vec::new(), Vec::new());
        let origin = Vec3::ZERO;
        Self {
            paired: true,
            origin,
            axes,
            sections,
            around: 16,
            rings: 2,
            joint,
            handovers,
            grips,
            swells: &[],
        }
    }
}

/// Sections go up, and have extents in X and Z.
pub(super) const UPWARD: [Vec3; 3] = [Vec3::Y, Vec3::X, Vec3::Z];
/// Sections go to the left, and have extents in Y and Z.
pub(super) const LEFTWARD: [Vec3; 3] = [Vec3::X, Vec3::Y, Vec3::Z];
/// Sections go forward, and have extents in X and Y.
pub(super) const FORWARD: [Vec3; 3] = [Vec3::Z, Vec3::X, Vec3::Y];

/// An ellipsoid, as its centre and radii, within which an effect fades from the centre outwards.
#[derive(Clone, Copy)]
pub(super) struct Spot(pub [f32; 3], pub [f32; 3]);

impl Spot {
    /// From 1 at the centre to 0 at the edge.
    pub fn strength(self, point: Vec3) -> f32 {
        let reach = (point - Vec3::from(self.0)) / Vec3::from(self.1);
        (1.0 - reach.length_squared()).max(0.0).powi(2)
    }
}
