//! Leaves out the small pieces that float apart from a body, so that they move neither its floor nor its crown.

use glam::IVec3;
use rcsf_scene::{Budget, Result};

use crate::autorig::{Solid, Soup};

/// Cells along the longest side. Pieces within a cell of each other are one.
const CELLS: f32 = 64.0;
/// A piece with less than this share of the surface is a stray. A hand has twice as much.
const LEAST_SHARE: f64 = 0.012;
/// A stray that is far off makes the cells coarse, so the search is made again without it.
const ROUNDS: usize = 2;

pub(super) fn without_strays(soup: &Soup, budget: &Budget) -> Result<Soup> {
    let mut body = soup.clone();
    for _ in 0..ROUNDS {
        let mut shell = Solid::empty(body.bounds(), body.size() / CELLS);
        body.sample(shell.cell / 2.0, budget, |point| shell.mark(point))?;
        let (pieces, count) = (pieces(&shell), body.triangles.len());
        let piece = |corner: glam::Vec3| shell.index(shell.cell_at(corner)).map_or(0, |index| pieces[index]);
        let mut areas = vec![0.0; pieces.iter().max().map_or(0, |last| last + 1)];
        body.corners()
            .for_each(|[a, b, c]| areas[piece(a)] += (b - a).as_dvec3().cross((c - a).as_dvec3()).length());
        let least = (LEAST_SHARE * areas.iter().sum::<f64>()).min(areas.iter().copied().fold(0.0, f64::max));
        body.triangles.retain(|corners| areas[piece(body.positions[corners[0] as usize])] >= least);
        if body.triangles.len() == count {
            break;
        }
    }
    Ok(body)
}

/// For each cell, the number of its piece, from 1, or 0 if it is empty.
fn pieces(shell: &Solid) -> Vec<usize> {
    let (mut pieces, mut count) = (vec![0; shell.filled.len()], 0);
    for start in (0..pieces.len()).filter(|&index| shell.filled[index]) {
        if pieces[start] == 0 {
            count += 1;
            pieces[start] = count;
            let mut open = vec![start];
            while let Some(cell) = open.pop().map(|index| shell.cell_of(index)) {
                let around = (0..27)
                    .filter_map(|step| shell.index(cell + IVec3::new(step % 3, step / 3 % 3, step / 9) - 1));
                open.extend(
                    around.filter(|&next| {
                        shell.filled[next] && std::mem::replace(&mut pieces[next], count) == 0
                    }),
                );
            }
        }
    }
    pieces
}
