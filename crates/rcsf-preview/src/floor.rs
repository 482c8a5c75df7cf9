//! The backdrop of a view: the floor and its grid.

use glam::{DAffine3, DVec2, FloatExt, Mat2, Vec2, Vec3A, Vec3Swizzles};

use crate::camera::Camera;
use crate::color;

/// In sRGB. Light enough for dark characters, and dark enough for white ones.
pub(crate) const SKY: [u8; 3] = [229, 233, 240];
const TILES: [[u8; 3]; 2] = [[212, 218, 227], [203, 210, 221]];
const LINE: [u8; 3] = [140, 151, 170];

/// A square is the first round length that is over this share of the subject's size: about a foot's length.
const SMALLEST_SQUARE: f64 = 0.1;
const ROUND_LENGTHS: [f64; 4] = [1.0, 2.5, 5.0, 10.0];
/// As a share of a square.
const LINE_WIDTH: f32 = 0.028;
/// The floor fades into the sky between these distances from the subject, in its sizes. So it needs no horizon.
const FADE: (f32, f32) = (0.7, 2.6);

/// The side of a grid square, in metres, for a subject of `size` metres.
pub(crate) fn square_for(size: f64) -> f64 {
    let least = size * SMALLEST_SQUARE;
    let decade = 10_f64.powi(least.log10().floor() as i32);
    ROUND_LENGTHS.iter().map(|length| length * decade).find(|&length| length >= least).unwrap_or(least)
}

/// The world's plane y = 0, in the stage space of one view.
pub(crate) struct Floor {
    pub height: f32,
    /// From the stage's X and Z to squares of the grid.
    to_grid: Mat2,
    grid_origin: Vec2,
}

impl Floor {
    /// `square` is in metres.
    pub fn new(to_stage: &DAffine3, square: f64) -> Self {
        let to_world = to_stage.inverse();
        let axis = |axis: glam::DVec3| (axis.xz() / square).as_vec2();
        Self {
            height: to_stage.translation.y as f32,
            to_grid: Mat2::from_cols(axis(to_world.x_axis), axis(to_world.z_axis)),
            // The pattern repeats every two squares, and single precision would not last a long walk.
            grid_origin: (to_world.translation.xz() / square).rem_euclid(DVec2::splat(2.0)).as_vec2(),
        }
    }

    /// The linear colour of each pixel of the view, given the darkness of the shadow at each.
    pub fn draw(&self, camera: &Camera, shadow: &[f32]) -> Vec<Vec3A> {
        let (sky, tiles, line) = (color::linear(SKY), TILES.map(color::linear), color::linear(LINE));
        let eye = camera.position();
        let mut view = vec![sky; shadow.len()];
        for (row, pixels) in view.chunks_mut(camera.width).enumerate() {
            // The camera does not roll, so a row of pixels meets the floor in evenly spaced points.
            let hit = |x: f32, y: f32| {
                let ray = camera.ray(Vec2::new(x, row as f32 + y));
                let depth = (self.height - eye.y) / ray.y;
                (depth > 0.0 && depth.is_finite()).then(|| (eye + ray * depth).xz())
            };
            let (Some(first), Some(next), Some(below)) = (hit(0.5, 0.5), hit(1.5, 0.5), hit(0.5, 1.5)) else {
                continue;
            };
            let footprint =
                (self.to_grid * (next - first)).abs() + (self.to_grid * (below - first).with_x(0.0)).abs();
            for (column, pixel) in pixels.iter_mut().enumerate() {
                let place = first + (next - first) * column as f32;
                let shown = 1.0 - place.length().smoothstep(FADE.0, FADE.1);
                if shown > 0.0 {
                    let grid = self.to_grid * place + self.grid_origin;
                    let lines = stripes(grid + LINE_WIDTH / 2.0, LINE_WIDTH, footprint);
                    let odd = stripes(grid / 2.0, 0.5, footprint / 2.0);
                    let tile = tiles[0].lerp(tiles[1], odd.x + odd.y - 2.0 * odd.x * odd.y);
                    let light = 1.0 - shadow[row * camera.width + column];
                    *pixel = sky.lerp(tile.lerp(line, lines.max_element()) * light, shown);
                }
            }
        }
        view
    }
}

/// On each axis, the share of a pixel's `footprint` that lies on stripes which start at whole numbers.
/// An exact mean, so that distant lines neither break up nor crawl.
#[inline]
fn stripes(place: Vec2, width: f32, footprint: Vec2) -> Vec2 {
    let covered_up_to = |end: Vec2| end.floor() * width + (end - end.floor()).min(Vec2::splat(width));
    (covered_up_to(place + footprint / 2.0) - covered_up_to(place - footprint / 2.0)) / footprint
}
