//! Follows a limb through the flesh, from a wrist or a knee to its tip.

use std::cell::Cell;

use glam::{DVec3, IVec3};
use rcsf_humanoid::geometry::best_by;
use rcsf_scene::{Budget, Result};

use super::walk;
use crate::autorig::Solid;

/// Cells from one level of a walk to the next.
const LEVEL: f64 = 2.0;

/// A cell is on the way from a joint to its limb's tip if the way through it is longer by less than this share.
const DETOUR: f32 = 0.2;

/// The middle of the flesh at each distance from `joint`, up to the farthest point within `reach` that is nearer to it
/// than to any of `others`. A bent limb touches itself, and a knee the other, so there are short cuts.
pub(super) fn beyond(
    solid: &Solid,
    others: &[DVec3],
    joint: DVec3,
    reach: f64,
    budget: &Budget,
) -> Result<Vec<DVec3>> {
    let reach = reach as f32 / solid.cell;
    let (near, far) =
        (through(solid, &[joint], reach, budget)?, through(solid, others, 2.0 * reach, budget)?);
    let own = || (0..near.len()).filter(|&index| near[index] < far[index]);
    let Some(tip) = best_by(own(), |&index| (near[index] + far[index].min(2.0 * reach)).into()) else {
        return Ok(Vec::new());
    };
    let middle = |index: usize| solid.middle(solid.cell_of(index)).as_dvec3();
    let back = through(solid, &[middle(tip)], (1.0 + DETOUR) * near[tip], budget)?;
    let mut levels = vec![(DVec3::ZERO, 0.0); (near[tip] / LEVEL as f32) as usize + 1];
    let is_on_the_way = |index: usize| near[index] + back[index] < (1.0 + DETOUR) * near[tip];
    for index in own().filter(|&index| near[index] <= near[tip] && is_on_the_way(index)) {
        let level = &mut levels[(near[index] / LEVEL as f32) as usize];
        *level = (level.0 + middle(index), level.1 + 1.0);
    }
    Ok(levels.into_iter().filter(|level| level.1 > 0.0).map(|(sum, count)| sum / count).collect())
}

const PLACING: &str = "placing joints";
/// Some tens of milliseconds of a walk.
const CELLS_PER_CHECKPOINT: usize = 1 << 16;

/// For each cell, its distance in cells from any of some points through the flesh, if that is within `reach`.
fn through(solid: &Solid, from: &[DVec3], reach: f32, budget: &Budget) -> Result<Vec<f32>> {
    let step = |step: i32| IVec3::new(step % 3, step / 3 % 3, step / 9) - 1;
    let stride = |step: IVec3| ((step.x * solid.size.y + step.y) * solid.size.z + step.z) as isize;
    let steps: Vec<(isize, f32)> =
        (0..27).map(step).map(|step| (stride(step), step.as_vec3().length())).collect();
    let nearest = |point: &DVec3| {
        let wanted = solid.cell_at(point.as_vec3());
        Some(wanted)
            .filter(|&cell| solid.has(cell))
            .or_else(|| solid.cells().min_by_key(|cell| cell.distance_squared(wanted)))
    };
    let start = from.iter().filter_map(|point| solid.index(nearest(point)?));
    let (visited, is_cancelled) = (Cell::new(0), Cell::new(false));
    let around = |index: usize| {
        if visited.replace(visited.get() + 1) % CELLS_PER_CHECKPOINT == 0 {
            is_cancelled.set(budget.checkpoint(PLACING, visited.get(), solid.filled.len()).is_err());
        }
        // The grid's rim is empty, so no step leaves it.
        let steps = steps
            .iter()
            .filter(|_| !is_cancelled.get())
            .map(move |step| (index.wrapping_add_signed(step.0), step.1));
        steps.filter(|next| solid.filled.get(next.0) == Some(&true))
    };
    let distances = walk::distances(solid.filled.len(), start, reach, around);
    budget.checkpoint(PLACING, visited.get(), solid.filled.len()).map(|()| distances)
}
