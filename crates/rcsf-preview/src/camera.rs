//! The camera, and the placing of it that keeps a subject in view.
//!
//! It works in stage space: +Y is up, +Z is towards the camera, the origin travels with the subject,
//! and the unit is the subject's size. So every subject is drawn alike, however large or far away.

use glam::{Mat3A, Vec2, Vec3, Vec3A};

/// The tangent of half the vertical field of view: a portrait lens, which distorts little.
const HALF_HEIGHT: f32 = 0.21;
/// The share of a view's height and width that a subject may fill. The rest is for the labels.
const FILLED: Vec2 = Vec2::new(0.92, 0.84);
/// The shapes that a view may have, as width over height.
const ASPECTS: [f32; 4] = [0.625, 0.75, 1.0, 1.25];
/// A subject may be drawn this much smaller to fit a narrower view.
const SHRINK_TO_FIT: f32 = 1.1;
/// What is nearer than this share of the subject's distance is left out. Only a close-up has any.
const NEAREST: f32 = 0.2;

/// One of [`ASPECTS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shape(usize);

impl Shape {
    pub const SQUARE: Self = Self(2);

    pub fn width(self, height: u32) -> u32 {
        (ASPECTS[self.0] * height as f32).round() as u32
    }
}

/// How far a set of points reaches towards each side of a view of each shape.
pub(crate) struct Framing {
    turn: Mat3A,
    vertical: Wedge,
    horizontal: [Wedge; ASPECTS.len()],
}

/// The tightest pair of planes with a given slope that holds some points between them.
#[derive(Clone, Copy)]
struct Wedge {
    slope: f32,
    /// Where each plane crosses the axis at depth zero, measured outwards.
    reach: Vec2,
}

impl Wedge {
    fn new(slope: f32) -> Self {
        Self { slope, reach: Vec2::NEG_INFINITY }
    }

    #[inline]
    fn include(&mut self, along: f32, towards_camera: f32) {
        self.reach = self.reach.max(Vec2::new(along, -along) + self.slope * towards_camera);
    }

    /// Where the planes meet, along the axis.
    fn middle(&self) -> f32 {
        (self.reach.x - self.reach.y) / 2.0
    }

    /// Where the planes meet, towards the camera.
    fn distance(&self) -> f32 {
        self.reach.element_sum() / (2.0 * self.slope)
    }
}

impl Framing {
    /// For a camera that looks down by `pitch` radians.
    pub fn new(pitch: f32) -> Self {
        Self {
            turn: Mat3A::from_rotation_x(pitch),
            vertical: Wedge::new(HALF_HEIGHT * FILLED.y),
            horizontal: ASPECTS.map(|aspect| Wedge::new(HALF_HEIGHT * FILLED.x * aspect)),
        }
    }

    #[inline]
    pub fn include(&mut self, point: Vec3) {
        let point = self.turn * Vec3A::from(point);
        self.vertical.include(point.y, point.z);
        for wedge in &mut self.horizontal {
            wedge.include(point.x, point.z);
        }
    }

    /// The narrowest shape that shows the points at about full height.
    pub fn shape(&self) -> Shape {
        let fits = |wedge: &Wedge| wedge.distance() <= self.vertical.distance() * SHRINK_TO_FIT;
        Shape(self.horizontal.iter().position(fits).unwrap_or(ASPECTS.len() - 1))
    }

    /// The nearest camera that sees every point in a view `height` pixels high.
    pub fn camera(&self, shape: Shape, height: u32) -> Camera {
        let horizontal = &self.horizontal[shape.0];
        let distance = self.vertical.distance().max(horizontal.distance());
        Camera {
            turn: self.turn,
            eye: Vec3A::new(horizontal.middle(), self.vertical.middle(), distance),
            width: shape.width(height) as usize,
            height: height as usize,
        }
    }
}

pub(crate) struct Camera {
    /// From stage space to the camera's, in which it looks along -Z.
    pub turn: Mat3A,
    /// Along the camera's own axes.
    eye: Vec3A,
    /// In pixels.
    pub width: usize,
    pub height: usize,
}

impl Camera {
    /// In stage space.
    pub fn position(&self) -> Vec3A {
        self.turn.transpose() * self.eye
    }

    /// How many pixels a unit covers at a distance of one.
    pub fn focal_length(&self) -> f32 {
        self.height as f32 / (2.0 * HALF_HEIGHT)
    }

    fn middle(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32) / 2.0
    }

    /// Pixels from the view's top left, and nearness, which is one over depth. NaN if too near to draw.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        let seen = self.turn * Vec3A::from(point) - self.eye;
        if -seen.z < NEAREST * self.eye.z.abs() {
            return Vec3::NAN;
        }
        let nearness = -seen.z.recip();
        (self.middle() + Vec2::new(seen.x, -seen.y) * (nearness * self.focal_length())).extend(nearness)
    }

    /// The direction in stage space through a place in the view, scaled to a depth of one.
    #[inline]
    pub fn ray(&self, pixel: Vec2) -> Vec3A {
        let offset = (pixel - self.middle()) / self.focal_length();
        self.turn.transpose() * Vec3A::new(offset.x, -offset.y, -1.0)
    }
}
