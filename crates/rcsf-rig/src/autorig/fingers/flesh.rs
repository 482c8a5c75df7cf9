//! A hand as cells, each with its depth under the skin and its distance from the wrist.

use glam::{IVec3, Vec3};
use rcsf_scene::{Budget, Result};

use super::CLEAR_OF_CUFF;
use super::cutout::Cutout;
use crate::autorig::soup::bounds;
use crate::autorig::{Solid, Soup};

/// The side of a cell in hand space, which puts six or seven across a slender finger.
pub(super) const CELL: f32 = 1.0 / 72.0;
/// Samples lie this far apart, which leaves no hole in a wall.
const SAMPLE_SPACING: f32 = 0.65 * CELL;
/// Steps across a cell's face, edge and corner: whole numbers in nearly the true ratio.
const STEPS: [u32; 3] = [3, 4, 5];
/// The thickness of a slice in those steps. It is more than the longest, so that no path skips a slice.
const SLICE_STEPS: u32 = 6;
/// Distances are taken from here, which is in the arm even when the wrist was put too far out.
const SOURCE: Vec3 = Vec3::new(-0.15, 0.0, 0.0);
/// Cells this near the source are reached through the air, since a hand may float clear of its cuff.
const SOURCE_RADIUS: f32 = 0.35;
/// No digit starts before this X.
const FIRST_CELL: f32 = 0.0;
/// The greatest volume beyond an X. Clear of the cuff, a human hand has 0.04, a fat cartoon glove 0.15 and a ball 0.34.
/// The second leaves room for a wide sleeve, and keeps the search short.
const MOST_BULK: [(f32, f32); 2] = [(CLEAR_OF_CUFF, 0.27), (FIRST_CELL, 0.6)];
/// The volume of the last part of a little finger.
const LEAST_LOOSE: f32 = 4e-4;
/// The most cells of air between two parts of one finger.
const WIDEST_GAP: usize = 4;
/// The least Y of the normal of a buried wall that parts two fingers. Other buried walls are the ends of shells.
const LEAST_SIDEWAYS: f32 = 0.9;

/// The space that a hand fills.
pub(super) struct Flesh {
    solid: Solid,
    /// By cell: whether any triangle passes through it.
    is_surface: Vec<bool>,
    /// The cells on the outside and between touching fingers, each with a point of the surface in it.
    skin: Vec<(usize, Vec3)>,
}

/// A cell that can be reached from the wrist.
pub(super) struct Cell {
    pub middle: Vec3,
    /// How far it is under the skin.
    pub depth: f32,
    /// Which slice it is in, counted from the wrist.
    pub slice: u32,
    /// The next cell on the way to the wrist that keeps deepest in the flesh.
    pub inward: Option<usize>,
    /// Its place in the grid.
    index: usize,
}

/// The cells of a hand, nearest to the wrist first.
pub(super) struct Cells {
    pub all: Vec<Cell>,
    /// By place in the grid: a place in `all`, or one past any.
    numbers: Vec<u32>,
    around: Vec<(isize, u32)>,
}

impl Flesh {
    pub fn of(cutout: &Cutout, budget: &Budget) -> Result<Self> {
        let mut solid = Solid::empty(bounds(cutout.triangles.iter().flatten().copied()), CELL);
        let (mut soups, mut points) = ([Soup::default(), Soup::default()], Vec::new());
        for &[a, b, c] in &cutout.triangles {
            let soup =
                &mut soups[usize::from((b - a).cross(c - a).normalize_or_zero().y.abs() > LEAST_SIDEWAYS)];
            soup.triangles.push([0, 1, 2].map(|corner| corner + soup.positions.len() as u32));
            soup.positions.extend([a, b, c]);
        }
        let mut numbers = vec![0u32; solid.filled.len()];
        for (soup, is_sideways) in soups.iter().zip([false, true]) {
            soup.sample(SAMPLE_SPACING, budget, |point| {
                let cell = solid.cell_at(point);
                let Some(index) = solid.index(cell) else { return };
                if !std::mem::replace(&mut solid.filled[index], true) {
                    numbers[index] = points.len() as u32;
                    points.push((index, cell, point, is_sideways));
                }
                let (known, middle) = (&mut points[numbers[index] as usize], solid.middle(cell));
                known.3 |= is_sideways;
                if point.distance_squared(middle) < known.2.distance_squared(middle) {
                    known.2 = point;
                }
            })?;
        }
        let (is_surface, solid) = (solid.filled.clone(), solid.enclosed());
        let solid = without_hollows(solid, &is_surface);
        let is_bare =
            |cell: IVec3| IVec3::AXES.iter().any(|&axis| !solid.has(cell + axis) || !solid.has(cell - axis));
        points.retain(|&(_, cell, _, is_sideways)| is_sideways || is_bare(cell));
        let skin = points.into_iter().map(|(index, _, point, _)| (index, point)).collect();
        Ok(Self { solid, is_surface, skin })
    }

    /// Whether it is too bulky to have digits.
    pub fn is_lump(&self) -> bool {
        MOST_BULK.into_iter().any(|(from, most)| {
            let beyond = &self.solid.filled[self.first_beyond(from)..];
            beyond.iter().filter(|&&is_filled| is_filled).count() as f32 * CELL.powi(3) > most
        })
    }

    /// Whether there is flesh clear of the cuff that the wrist does not lead to.
    pub fn has_loose_parts(&self, cells: &Cells) -> bool {
        let beyond = self.first_beyond(CLEAR_OF_CUFF)..self.solid.filled.len();
        let loose = beyond.filter(|&index| self.solid.filled[index] && cells.numbers[index] == u32::MAX);
        loose.count() as f32 * CELL.powi(3) > LEAST_LOOSE
    }

    /// Fills short gaps along X, as a robot has between the parts of a finger.
    pub fn bridge_gaps(&mut self) {
        let (layer, filled) = ((self.solid.size.y * self.solid.size.z) as usize, &mut self.solid.filled);
        for start in 0..filled.len() {
            let at = |step: usize| start + step * layer;
            if filled[start] {
                let next = (1..=WIDEST_GAP + 1).find(|&step| filled.get(at(step)) == Some(&true));
                (1..next.unwrap_or_default()).for_each(|step| filled[at(step)] = true);
            }
        }
    }

    /// The place in the grid from which all cells lie beyond an X.
    fn first_beyond(&self, x: f32) -> usize {
        let IVec3 { x: layers, y, z } = self.solid.size;
        (self.solid.cell_at(Vec3::X * x).x.clamp(0, layers) * y * z) as usize
    }

    pub fn has(&self, point: Vec3) -> bool {
        point.is_finite() && self.solid.has(self.solid.cell_at(point))
    }

    /// Whether a triangle passes within about half a cell of a point.
    pub fn is_on_surface(&self, point: Vec3) -> bool {
        let nudges = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis * CELL / 2.0);
        let mut cells = nudges.filter_map(|nudge| self.solid.index(self.solid.cell_at(point + nudge)));
        cells.any(|index| self.is_surface[index])
    }

    /// How far the flesh goes on from a point, in a direction of unit length.
    pub fn run(&self, from: Vec3, direction: Vec3) -> f32 {
        const STEP: f32 = CELL / 4.0;
        /// Longer than any hand.
        const MOST_STEPS: usize = (3.0 / STEP) as usize;
        let steps = (1..MOST_STEPS).take_while(|&step| self.has(from + direction * step as f32 * STEP));
        // The outermost cell sticks out by half its side, on average.
        (steps.count() as f32 * STEP - CELL / 2.0).max(0.0)
    }

    /// The middle of the flesh on a line through a point, or the point itself if that is in the air.
    pub fn centred(&self, point: Vec3, direction: Vec3) -> Vec3 {
        point + direction * (self.run(point, direction) - self.run(point, -direction)) / 2.0
    }

    /// The point itself if it is in the flesh, and otherwise the nearest cell that is.
    pub fn inside(&self, point: Vec3) -> Vec3 {
        if self.has(point) {
            return point;
        }
        let middles = self.solid.cells().map(|cell| self.solid.middle(cell));
        middles
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(point)
    }

    pub fn cells(&self) -> Cells {
        let IVec3 { y, z, .. } = self.solid.size;
        let offsets = (0..27).map(|code| IVec3::new(code / 9, code / 3 % 3, code % 3) - 1);
        let around = offsets
            .filter(|&offset| offset != IVec3::ZERO)
            .map(|at| (((at.x * y + at.y) * z + at.z) as isize, STEPS[at.length_squared() as usize - 1]))
            .collect();
        let mut cells = Cells { all: Vec::new(), numbers: vec![u32::MAX; self.solid.filled.len()], around };
        cells.spread(&self.solid, self.first_beyond(FIRST_CELL));
        cells.measure_depths(&self.skin);
        cells.find_ways_in();
        cells
    }
}

/// Empties what can be seen from beside the hand: the hollows of a cupped palm and between staggered fingers have five
/// walls too. What is open along X stays, as an arm is and a finger may be.
fn without_hollows(mut solid: Solid, is_surface: &[bool]) -> Solid {
    let [rows, columns] = [solid.size.y, solid.size.z].map(|count| count as usize);
    for start in (0..is_surface.len()).step_by(rows * columns) {
        let along_y = (0..columns).map(|z| (start + z, columns, rows));
        for (first, stride, count) in along_y.chain((0..rows).map(|y| (start + y * columns, 1, columns))) {
            let line = (0..count).map(|step| first + step * stride);
            let is_open = |index: &usize| !is_surface[*index];
            line.clone().take_while(is_open).for_each(|index| solid.filled[index] = false);
            line.rev().take_while(is_open).for_each(|index| solid.filled[index] = false);
        }
    }
    solid
}

impl Cells {
    /// The cells that touch one, each with the length of the step to it.
    pub fn around(&self, cell: usize) -> impl Iterator<Item = (usize, u32)> + '_ {
        let index = self.all[cell].index;
        self.around.iter().filter_map(move |&(offset, step)| {
            let number = *self.numbers.get(index.wrapping_add_signed(offset))?;
            (number != u32::MAX).then_some((number as usize, step))
        })
    }

    /// Lists the cells by their distance from the source.
    fn spread(&mut self, solid: &Solid, first: usize) {
        // Air is at distance zero, so that it is never improved on.
        let mut distances: Vec<u32> =
            solid.filled.iter().map(|&is_filled| u32::MAX * u32::from(is_filled)).collect();
        distances[..first].fill(0);
        let mut queue: Vec<Vec<usize>> = Vec::new();
        let mut offer = |queue: &mut Vec<Vec<usize>>, index: usize, distance: u32| {
            if let Some(known) = distances.get_mut(index).filter(|known| distance < **known) {
                *known = distance;
                queue.resize(queue.len().max(distance as usize + 1), Vec::new());
                queue[distance as usize].push(index);
            }
        };
        let middle = |index: usize| solid.middle(solid.cell_of(index));
        for index in (first..solid.filled.len()).filter(|&index| solid.filled[index]) {
            let distance = middle(index).distance(SOURCE);
            if distance < SOURCE_RADIUS {
                offer(&mut queue, index, (distance / CELL * STEPS[0] as f32) as u32);
            }
        }
        let mut distance = 0;
        while let Some(due) = queue.get_mut(distance as usize).map(std::mem::take) {
            for index in due {
                if self.numbers[index] != u32::MAX {
                    continue;
                }
                self.numbers[index] = self.all.len() as u32;
                let middle = middle(index);
                self.all.push(Cell {
                    middle,
                    depth: f32::INFINITY,
                    slice: distance / SLICE_STEPS,
                    inward: None,
                    index,
                });
                for &(offset, step) in &self.around {
                    offer(&mut queue, index.wrapping_add_signed(offset), distance + step);
                }
            }
            distance += 1;
        }
    }

    /// Hands the nearest point of the skin on from cell to cell, which is far finer than a count of cells.
    fn measure_depths(&mut self, skin: &[(usize, Vec3)]) {
        let (mut nearest, mut queue) = (vec![(f32::INFINITY, Vec3::ZERO); self.all.len()], Vec::new());
        for &(index, point) in skin.iter().filter(|skin| self.numbers[skin.0] != u32::MAX) {
            let cell = self.numbers[index] as usize;
            nearest[cell] = (point.distance_squared(self.all[cell].middle), point);
            queue.push(cell);
        }
        let mut done = 0;
        while let Some(&cell) = queue.get(done) {
            let point = nearest[cell].1;
            for (next, _) in self.around(cell) {
                let squared = point.distance_squared(self.all[next].middle);
                if squared < nearest[next].0 {
                    queue.extend(nearest[next].0.is_infinite().then_some(next));
                    nearest[next] = (squared, point);
                }
            }
            done += 1;
        }
        for (cell, (squared, _)) in self.all.iter_mut().zip(nearest) {
            cell.depth = if squared.is_finite() { squared.sqrt() } else { 0.0 };
        }
    }

    /// A step costs more the nearer it is to the skin, so a way in keeps to its own finger where two touch.
    fn find_ways_in(&mut self) {
        let mut costs = vec![0.0f32; self.all.len()];
        for cell in 0..self.all.len() {
            let toll = (self.all[cell].depth / CELL + 0.5).powi(-2);
            let ways = self.around(cell).filter(|way| way.0 < cell);
            let best = ways
                .map(|(next, step)| (costs[next] + toll * step as f32, next))
                .reduce(|a, b| if b.0 < a.0 { b } else { a });
            if let Some((cost, next)) =
                best.filter(|_| self.all[cell].middle.distance(SOURCE) > SOURCE_RADIUS)
            {
                (costs[cell], self.all[cell].inward) = (cost, Some(next));
            }
        }
    }
}
