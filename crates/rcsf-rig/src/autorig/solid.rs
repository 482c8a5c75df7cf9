//! The space that a surface encloses, as a grid of cells.
//!
//! Meshes are open, overlap and face either way, so neither a flood nor a count of crossings can be trusted. A cell is
//! inside if the surface lies beyond it in at least five of the six directions.

use glam::{IVec3, Vec3};
use rcsf_scene::{Budget, Result};

use super::Soup;

/// Of the six directions. An open sleeve or neck leaves one free, and a gap between limbs two or more.
const LEAST_WALLS: u8 = 5;
/// Samples lie this share of a cell apart, which leaves no hole in a wall.
const SAMPLE_SPACING: f32 = 0.6;

/// Which cells of a box are of the body.
#[derive(Clone, Debug)]
pub struct Solid {
    /// The least corner of cell (0, 0, 0).
    pub origin: Vec3,
    /// The side of one cell.
    pub cell: f32,
    /// Cells along each axis.
    pub size: IVec3,
    /// By [`Solid::index`]: whether the surface passes through a cell or encloses it.
    pub filled: Vec<bool>,
}

impl Solid {
    /// The part of a surface that is within a box. The cells lie evenly about the box's middle, with an empty rim.
    pub fn of(soup: &Soup, bounds: [Vec3; 2], cell: f32, budget: &Budget) -> Result<Self> {
        let mut solid = Self::empty(bounds, cell);
        soup.sample(SAMPLE_SPACING * cell, budget, |point| solid.mark(point))?;
        Ok(solid.enclosed())
    }

    /// A grid with nothing in it.
    pub fn empty([least, greatest]: [Vec3; 2], cell: f32) -> Self {
        // An odd count has a cell on the midline. The slack keeps a flat side off the edge between two cells.
        const SLACK: f32 = 0.13;
        let size = ((greatest - least) / cell / 2.0 + SLACK).ceil().as_ivec3() * 2 + 3;
        let origin = least.midpoint(greatest) - size.as_vec3() * cell / 2.0;
        Self { origin, cell, size, filled: vec![false; size.element_product() as usize] }
    }

    /// Fills the cell that a point lies in, if there is one.
    pub fn mark(&mut self, point: Vec3) {
        self.index(self.cell_at(point)).inspect(|&index| self.filled[index] = true);
    }

    /// The same with all that its filled cells enclose.
    #[must_use]
    pub fn enclosed(mut self) -> Self {
        let (mut walls, size) =
            (vec![0u8; self.filled.len()], self.size.to_array().map(|count| count as usize));
        let strides = [size[1] * size[2], size[2], 1];
        for axis in 0..3 {
            // A whole layer at a time, so that memory is read in order.
            let (stride, block) = (strides[axis], strides[axis] * size[axis]);
            let mut seen = vec![false; stride];
            for (filled, walls) in self.filled.chunks(block).zip(walls.chunks_mut(block)) {
                for is_reversed in [false, true] {
                    seen.fill(false);
                    for step in 0..size[axis] {
                        let start = stride * if is_reversed { size[axis] - 1 - step } else { step };
                        for ((seen, filled), walls) in
                            seen.iter_mut().zip(&filled[start..]).zip(&mut walls[start..])
                        {
                            *seen |= filled;
                            *walls += u8::from(*seen);
                        }
                    }
                }
            }
        }
        self.filled.iter_mut().zip(walls).for_each(|(filled, walls)| *filled = walls >= LEAST_WALLS);
        self
    }

    /// The cell that a point lies in, which may be outside the grid.
    pub fn cell_at(&self, point: Vec3) -> IVec3 {
        ((point - self.origin) / self.cell).floor().as_ivec3()
    }

    /// The middle of a cell.
    pub fn middle(&self, cell: IVec3) -> Vec3 {
        self.origin + (cell.as_vec3() + 0.5) * self.cell
    }

    /// A cell's place in [`Solid::filled`], in which Z runs fastest. `None` outside the grid.
    pub fn index(&self, cell: IVec3) -> Option<usize> {
        let is_inside = cell.cmpge(IVec3::ZERO).all() && cell.cmplt(self.size).all();
        is_inside.then(|| ((cell.x * self.size.y + cell.y) * self.size.z + cell.z) as usize)
    }

    /// Whether a cell is of the body.
    pub fn has(&self, cell: IVec3) -> bool {
        self.index(cell).is_some_and(|index| self.filled[index])
    }

    /// The reverse of [`Solid::index`].
    pub fn cell_of(&self, index: usize) -> IVec3 {
        let (IVec3 { y, z, .. }, index) = (self.size, index as i32);
        IVec3::new(index / (y * z), index / z % y, index % z)
    }

    /// Every cell of the body.
    pub fn cells(&self) -> impl Iterator<Item = IVec3> + '_ {
        (0..self.filled.len()).filter(|&index| self.filled[index]).map(|index| self.cell_of(index))
    }
}
