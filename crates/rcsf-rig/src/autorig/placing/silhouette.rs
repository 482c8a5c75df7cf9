//! One side of a body as seen from the front, with the depth of its flesh at each point.

use glam::{DVec2, DVec3, IVec2, IVec3};
use rcsf_skeleton::Side;

use super::walk;
use crate::autorig::Solid;

/// What is thinner than this many cells is a sheet, such as a cape or a card of hair, and no flesh.
const THINNEST: i32 = 3;
/// A walk may cross a gap, such as one between a robot's parts, at this many times the cost.
const GAP_COST: f32 = 12.0;
/// Steps to the neighbours within a knight's move, whose lengths are within 3% of a straight line's in any direction.
const STEPS: [[i32; 2]; 4] = [[1, 0], [1, 1], [2, 1], [1, 2]];

/// The back and the front of some flesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Depth {
    pub back: f64,
    pub front: f64,
}

impl Depth {
    pub fn middle(self) -> f64 {
        self.back.midpoint(self.front)
    }

    pub fn thickness(self) -> f64 {
        self.front - self.back
    }
}

/// X runs outwards from the midline on either side, so the right side is a mirror image.
#[derive(Clone)]
pub(super) struct Half {
    pub cell: f64,
    pub size: IVec2,
    /// The height of row 0.
    bottom: f64,
    depths: Vec<Option<Depth>>,
}

impl Half {
    /// `solid` has a column of cells on the midline.
    pub fn of(solid: &Solid, side: Side) -> Self {
        let (middle, cell) = (solid.size.x / 2, f64::from(solid.cell));
        let size = IVec2::new(middle + 1, solid.size.y);
        let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (middle + x * side.sign() as i32, y)));
        let depths =
            pixels.map(|(x, y)| runs(solid, x, y).max_by(|a, b| a.thickness().total_cmp(&b.thickness())));
        let depths =
            depths.map(|depth| depth.filter(|depth| depth.thickness() > (f64::from(THINNEST) - 0.5) * cell));
        Self { cell, size, bottom: solid.middle(IVec3::ZERO).y.into(), depths: depths.collect() }
    }

    /// Only what the other side has too, within `reach` cells: the body without what one hand holds.
    pub fn shared_with(&self, other: &Self, reach: i32) -> Self {
        let around = || (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| IVec2::new(x, y)));
        let shared = |pixel: IVec2| {
            let own = self.depth(pixel).filter(|_| around().any(|step| other.has(pixel + step)))?;
            Some(other.depth(pixel).filter(|other| other.thickness() < own.thickness()).unwrap_or(own))
        };
        Self { depths: self.pixels().map(shared).collect(), ..*self }
    }

    pub fn pixels(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    pub fn index(&self, pixel: IVec2) -> Option<usize> {
        (pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(self.size).all())
            .then(|| (pixel.y * self.size.x + pixel.x) as usize)
    }

    pub fn depth(&self, pixel: IVec2) -> Option<Depth> {
        self.depths[self.index(pixel)?]
    }

    pub fn has(&self, pixel: IVec2) -> bool {
        self.depth(pixel).is_some()
    }

    pub fn pixel(&self, point: DVec2) -> IVec2 {
        ((point - DVec2::Y * self.bottom) / self.cell).round().as_ivec2()
    }

    pub fn row(&self, height: f64) -> i32 {
        self.pixel(DVec2::Y * height).y
    }

    pub fn point(&self, pixel: IVec2) -> DVec2 {
        pixel.as_dvec2() * self.cell + DVec2::Y * self.bottom
    }

    /// How far the flesh goes from a point in a direction, up to the midline.
    pub fn reach(&self, from: DVec2, direction: DVec2) -> f64 {
        let step = self.cell / 2.0;
        (1..).take_while(|&count| self.has(self.pixel(from + direction * step * f64::from(count)))).count()
            as f64
            * step
    }

    /// The stretch of a row's flesh that holds a column, or else lies nearest to it.
    pub fn span(&self, pixel: IVec2) -> Option<Section> {
        let start =
            (0..self.size.x).filter(|&x| self.has(pixel.with_x(x))).min_by_key(|x| (x - pixel.x).abs())?;
        let run = |step: i32| {
            (0..).map(move |count| pixel.with_x(start + step * count)).take_while(|&pixel| self.has(pixel))
        };
        self.section(run(-1).chain(run(1).skip(1)))
    }

    /// The flesh of some pixels.
    pub fn section(&self, pixels: impl Iterator<Item = IVec2>) -> Option<Section> {
        let (mut sum, mut mass, mut least, mut greatest) =
            (DVec3::ZERO, 0.0, DVec3::INFINITY, DVec3::NEG_INFINITY);
        for (point, depth) in pixels.filter_map(|pixel| Some((self.point(pixel), self.depth(pixel)?))) {
            (sum, mass) = (sum + point.extend(depth.middle()) * depth.thickness(), mass + depth.thickness());
            (least, greatest) =
                (least.min(point.extend(depth.back)), greatest.max(point.extend(depth.front)));
        }
        (mass > 0.0).then(|| Section { middle: sum / mass, least, greatest })
    }

    /// For each pixel, the length of the shortest walk to it through the flesh from any of `starts`.
    pub fn distances(&self, starts: impl Iterator<Item = IVec2>) -> Vec<f64> {
        let turned = |[x, y]: [i32; 2]| {
            std::iter::successors(Some(IVec2::new(x, y)), |step| Some(step.perp())).take(4)
        };
        let steps: Vec<(IVec2, f32)> =
            STEPS.into_iter().flat_map(turned).map(|step| (step, step.as_vec2().length())).collect();
        let around = |index: usize| {
            let pixel = IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x);
            steps.iter().filter_map(move |&(step, length)| {
                let is_through_flesh = self.has(pixel + step) && self.has(pixel + step / 2);
                Some((self.index(pixel + step)?, if is_through_flesh { length } else { GAP_COST * length }))
            })
        };
        let starts = starts.filter_map(|start| self.index(start));
        let known = walk::distances(self.depths.len(), starts, self.size.element_sum() as f32, around);
        known.into_iter().map(|distance| f64::from(distance) * self.cell).collect()
    }
}

/// A cut through the flesh.
#[derive(Clone, Copy, Debug)]
pub(super) struct Section {
    /// Its centre of mass.
    pub middle: DVec3,
    /// The corners of its box.
    pub least: DVec3,
    pub greatest: DVec3,
}

impl Section {
    /// Its width as seen from the front.
    pub fn width(&self) -> f64 {
        (self.greatest - self.least).truncate().length()
    }

    /// The diagonal of its box, which tells a flat palm from a round wrist of the same area.
    pub fn girth(&self) -> f64 {
        self.greatest.distance(self.least)
    }
}

/// Each unbroken stretch of flesh along a line of sight, from the back.
pub(super) fn runs(solid: &Solid, x: i32, y: i32) -> impl Iterator<Item = Depth> + '_ {
    let line = solid
        .index(IVec3::new(x, y, 0))
        .map_or(&[][..], |start| &solid.filled[start..][..solid.size.z as usize]);
    let (cell, mut back) = (f64::from(solid.cell), f64::from(solid.origin.z));
    line.chunk_by(|a, b| a == b).filter_map(move |run| {
        let front = back + run.len() as f64 * cell;
        Some(Depth { back: std::mem::replace(&mut back, front), front }).filter(|_| run[0])
    })
}
