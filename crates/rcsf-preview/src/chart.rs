//! A surface from the front and from the side, with no perspective and on a numbered grid, to read places off.

use glam::{Vec2, Vec3, Vec3A};
use image::RgbImage;
use rcsf_scene::{Budget, Limit, Result};

use crate::canvas::TRIANGLES_PER_CHECKPOINT;
use crate::floor::SKY;
use crate::label::Panel;
use crate::{DRAWING, color, raster, sheet};

/// In pixels: the height of the surface's longest side, the room around it for numbers and names, and a mark's radius.
const SIZE: f32 = 800.0;
const MARGIN: Vec2 = Vec2::new(130.0, 45.0);
const MARK: f32 = 5.0;
/// The fewest pixels between two lines of the grid, which leaves room for their numbers.
const LEAST_SQUARE: f32 = 40.0;
/// In sRGB.
const FLESH: [u8; 3] = [225, 218, 206];
const LINE: [u8; 3] = [60, 90, 140];
const MARKED: [u8; 3] = [225, 45, 35];
const DOTTED: [u8; 3] = [20, 110, 220];

/// From a point to the way to the right, the way up, and the way to the viewer.
type View = fn(Vec3) -> Vec3;

/// What a chart shows, in a space with +Y up and +Z to the front.
#[derive(Clone, Copy, Debug)]
pub struct Chart<'a> {
    /// The surface's vertices.
    pub positions: &'a [Vec3],
    /// Its triangles, which face either way.
    pub triangles: &'a [[u32; 3]],
    /// Named points of the front view.
    pub marks: &'a [(String, Vec2)],
    /// Points of both views, with no names.
    pub dots: &'a [Vec3],
}

impl Chart<'_> {
    /// It as a PNG.
    pub fn draw(&self, budget: &Budget) -> Result<Vec<u8>> {
        let corners = self.triangles.as_flattened().iter().map(|&corner| self.positions[corner as usize]);
        let [least, greatest] =
            corners.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[a, b], point| [a.min(point), b.max(point)]);
        let scale = SIZE / (greatest - least).max_element();
        let views: [(&str, View); 2] = [
            ("front: x, y", |point| point),
            ("from its right: z, y", |point| Vec3::new(point.z, point.y, -point.x)),
        ];
        let size = |view: View| view(greatest - least).truncate() * scale + 2.0 * MARGIN;
        let (width, height) =
            (views.iter().map(|view| size(view.1).x as u32).sum::<u32>(), size(views[0].1).y as u32);
        budget.check(Limit::Pixels, u64::from(width) * u64::from(height))?;
        let (mut picture, mut left) = (RgbImage::from_pixel(width, height, SKY.into()), 0);
        for (index, (title, view)) in views.into_iter().enumerate() {
            let columns = left..left + size(view).x as u32;
            left = columns.end;
            let panel = Panel { picture: &mut picture, columns, rows: 0..height };
            let mut plot = Plot { panel, corner: Vec2::new(view(least).x, greatest.y), scale };
            plot.surface(self, view, budget)?;
            plot.grid();
            self.dots.iter().for_each(|&dot| plot.disc(view(dot).truncate(), MARK / 2.0, DOTTED));
            for (name, at) in self.marks.iter().filter(|_| index == 0) {
                plot.disc(*at, MARK, MARKED);
                // On the side that is away from the body.
                let side = if at.x < least.x.midpoint(greatest.x) - MARK / scale { -1.0 } else { 1.0 };
                plot.panel.caption(name, plot.pixel(*at) + Vec2::X * side * 2.0 * MARK, (1.0 - side) / 2.0);
            }
            plot.panel.caption(title, Vec2::new(MARGIN.x, MARGIN.y / 3.0), 0.0);
        }
        sheet::png(&picture)
    }
}

struct Plot<'a> {
    panel: Panel<'a>,
    /// The point at the top left, inside the margin.
    corner: Vec2,
    /// Pixels in a unit.
    scale: f32,
}

impl Plot<'_> {
    fn pixel(&self, point: Vec2) -> Vec2 {
        (point - self.corner) * Vec2::new(self.scale, -self.scale) + MARGIN
    }

    fn size(&self) -> (usize, usize) {
        (self.panel.columns.len(), self.panel.rows.len())
    }

    fn paint(&mut self, index: usize, color: Vec3A, opacity: f32) {
        let width = self.size().0;
        self.panel.tint(
            self.panel.columns.start + (index % width) as u32,
            (index / width) as u32,
            color,
            opacity,
        );
    }

    fn surface(&mut self, chart: &Chart<'_>, view: View, budget: &Budget) -> Result<()> {
        let (width, height) = self.size();
        let mut nearest = vec![(f32::NEG_INFINITY, 0.0); width * height];
        for (done, triangles) in chart.triangles.chunks(TRIANGLES_PER_CHECKPOINT).enumerate() {
            budget.checkpoint(DRAWING, done * TRIANGLES_PER_CHECKPOINT, chart.triangles.len())?;
            for [a, b, c] in
                triangles.iter().map(|corners| corners.map(|corner| view(chart.positions[corner as usize])))
            {
                let facing = ((b - a) * self.scale).cross((c - a) * self.scale).normalize_or_zero().z.abs();
                raster::fill(
                    [a, b, c].map(|corner| self.pixel(corner.truncate()).extend(0.0)),
                    width,
                    height,
                    |index, shares| {
                        let nearness = shares.dot(Vec3A::new(a.z, b.z, c.z));
                        if nearness > nearest[index].0 {
                            nearest[index] = (nearness, facing);
                        }
                    },
                );
            }
        }
        for (index, (_, facing)) in nearest.into_iter().enumerate().filter(|pixel| pixel.1.0.is_finite()) {
            self.paint(index, color::linear(FLESH) * (0.12 + 0.7 * facing * facing), 1.0);
        }
        Ok(())
    }

    /// Lines at round numbers, which are written at the left and at the bottom.
    fn grid(&mut self) {
        let (least, (width, height)) = (LEAST_SQUARE / self.scale, self.size());
        let power = least.log10().floor();
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|digit| digit * 10f32.powf(power))
            .into_iter()
            .find(|&step| step >= least)
            .unwrap_or(least);
        let number =
            |line: i64| format!("{:.*}", (-step.log10().floor()).max(0.0) as usize, line as f32 * step);
        let lines = |from: f32| (from / step) as i64 - 40..(from / step) as i64 + 40;
        for line in lines(self.corner.x) {
            let x = self.pixel(Vec2::X * line as f32 * step).x;
            if (MARGIN.x / 2.0..width as f32 - MARGIN.x / 2.0).contains(&x) {
                (0..height).for_each(|y| self.paint(y * width + x as usize, color::linear(LINE), 0.3));
                self.panel.caption(&number(line), Vec2::new(x, height as f32 - MARGIN.y / 3.0), 0.5);
            }
        }
        for line in lines(self.corner.y) {
            let y = self.pixel(Vec2::Y * line as f32 * step).y;
            if (MARGIN.y * 0.7..height as f32 - MARGIN.y * 0.7).contains(&y) {
                (0..width).for_each(|x| self.paint(y as usize * width + x, color::linear(LINE), 0.3));
                self.panel.caption(&number(line), Vec2::new(MARK, y), 0.0);
            }
        }
    }

    fn disc(&mut self, at: Vec2, radius: f32, ink: [u8; 3]) {
        let (middle, (width, height)) = (self.pixel(at), self.size());
        let around = |middle: f32, count: usize| {
            (middle - radius - 1.0) as usize..((middle + radius + 2.0) as usize).min(count)
        };
        for (x, y) in around(middle.y, height).flat_map(|y| around(middle.x, width).map(move |x| (x, y))) {
            let inside = radius + 0.5 - middle.distance(Vec2::new(x as f32, y as f32) + 0.5);
            self.paint(y * width + x, color::linear(ink), inside.clamp(0.0, 1.0));
        }
    }
}
