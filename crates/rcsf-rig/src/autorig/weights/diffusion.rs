//! Spreads weights over a graph, by solving `(K + H) w = H p` for each slot.
//!
//! `K` is the graph's Laplacian, `p` each node's own weights, and `H` how firmly it holds to them.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{SymmetricOrdering, factorize_symbolic_cholesky};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Conj, Mat, Par, Side};
use rcsf_scene::{Budget, Result};

use super::blend::Blend;
use crate::autorig::pacing::paced;

const STAGE: &str = "diffusing weights";
/// Taken off every weight, so that the faint tails of far bones end.
const FAINT: f32 = 0.012;
/// Slots that are solved between two looks at the budget.
const BATCH: usize = 16;
/// A surface's factor has under a hundred numbers a node. One with more than this in all is of a tangle, and would
/// take seconds.
const MOST_FILL: usize = 4_000_000;
/// Rounds of averaging, which a tangle gets in place of the solve.
const ROUNDS: usize = 12;
/// Keeps the matrix definite where nothing else holds a node.
const LEAST_HOLD: f64 = 1e-9;

/// The weights that a node would have by itself.
#[derive(Clone, Default)]
pub struct Anchor {
    pub blend: Blend,
    /// Its area, over the square of the distance that its neighbours' weights spread into it.
    pub hold: f32,
}

/// The weights of each node. `edges` has pairs of different nodes, and how strongly each pair is joined.
pub fn diffuse(anchors: &[Anchor], edges: &[([u32; 2], f32)], budget: &Budget) -> Result<Vec<Blend>> {
    // Nodes with no neighbour, of which there may be any number, stay out of the matrix.
    let (mut row_of, mut nodes) = (vec![None; anchors.len()], Vec::new());
    let mut row = |node: u32| {
        *row_of[node as usize].get_or_insert_with(|| {
            nodes.push(node as usize);
            nodes.len() - 1
        })
    };
    let edges: Vec<_> = edges.iter().map(|&(ends, strength)| (ends.map(&mut row), strength)).collect();
    let joined: Vec<&Anchor> = nodes.iter().map(|&node| &anchors[node]).collect();
    let mut solved = match solve(&joined, &edges, budget)? {
        Some(solved) => solved,
        None => average(&joined, &edges, budget)?,
    };
    paced(budget, STAGE, anchors.len(), |node| {
        let blend = row_of[node].map(|row| std::mem::take(&mut solved[row]).normalised());
        blend.filter(|blend| !blend.0.is_empty()).unwrap_or_else(|| anchors[node].blend.clone())
    })
}

/// `None` if the matrix cannot be factored in good time.
fn solve(anchors: &[&Anchor], edges: &[([usize; 2], f32)], budget: &Budget) -> Result<Option<Vec<Blend>>> {
    let (count, hold) = (anchors.len(), |row: usize| f64::from(anchors[row].hold).max(LEAST_HOLD));
    let mut diagonal: Vec<f64> = (0..count).map(hold).collect();
    let mut entries = Vec::with_capacity(edges.len() + count);
    for &([a, b], strength) in edges {
        [a, b].into_iter().for_each(|end| diagonal[end] += f64::from(strength));
        entries.push(Triplet::new(a.max(b), a.min(b), -f64::from(strength)));
    }
    entries.extend(diagonal.into_iter().enumerate().map(|(row, sum)| Triplet::new(row, row, sum)));
    budget.checkpoint(STAGE, 0, count)?;
    let Ok(matrix) = SparseColMat::<usize, f64>::try_new_from_triplets(count, count, &entries) else {
        return Ok(None);
    };
    let pattern = factorize_symbolic_cholesky(
        matrix.symbolic(),
        Side::Lower,
        SymmetricOrdering::Amd,
        Default::default(),
    );
    let Some(pattern) = pattern.ok().filter(|pattern| pattern.len_val() <= MOST_FILL) else {
        return Ok(None);
    };
    budget.checkpoint(STAGE, 0, count)?;
    let room = pattern.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
    let mut room = MemBuffer::new(room.or(pattern.solve_in_place_scratch::<f64>(BATCH, Par::Seq)));
    let (mut numbers, stack) = (vec![0.0; pattern.len_val()], MemStack::new(&mut room));
    let Ok(factor) = pattern.factorize_numeric_llt(
        &mut numbers,
        matrix.as_ref(),
        Side::Lower,
        Default::default(),
        Par::Seq,
        stack,
        Default::default(),
    ) else {
        return Ok(None);
    };

    let mut slots: Vec<u16> = anchors.iter().flat_map(|anchor| &anchor.blend.0).map(|pair| pair.0).collect();
    slots.sort_unstable();
    slots.dedup();
    let mut blends = vec![Blend::default(); count];
    for (done, batch) in slots.chunks(BATCH).enumerate() {
        budget.checkpoint(STAGE, done * BATCH, slots.len())?;
        let held = |row: usize, column: usize| {
            hold(row) * f64::from(anchors[row].blend.share(|slot| slot == usize::from(batch[column])))
        };
        let mut weights = Mat::from_fn(count, batch.len(), held);
        factor.solve_in_place_with_conj(Conj::No, weights.as_mut(), Par::Seq, stack);
        for (column, &slot) in batch.iter().enumerate() {
            for (blend, &weight) in blends.iter_mut().zip(weights.col_as_slice(column)) {
                blend.0.extend(Some((slot, weight as f32 - FAINT)).filter(|pair| pair.1 > 0.0));
            }
        }
    }
    Ok(Some(blends))
}

/// Some steps towards the same solution.
fn average(anchors: &[&Anchor], edges: &[([usize; 2], f32)], budget: &Budget) -> Result<Vec<Blend>> {
    let mut neighbours = vec![Vec::new(); anchors.len()];
    for &([a, b], strength) in edges {
        neighbours[a].push((b, strength));
        neighbours[b].push((a, strength));
    }
    let mut blends: Vec<Blend> = anchors.iter().map(|anchor| anchor.blend.clone()).collect();
    for _ in 0..ROUNDS {
        blends = paced(budget, STAGE, anchors.len(), |row| {
            let around = neighbours[row].iter().map(|&(other, strength)| (&blends[other], strength));
            let mut mean = Blend::mean(around.chain([(&anchors[row].blend, anchors[row].hold)]));
            mean.0.retain(|pair| pair.1 > FAINT);
            mean
        })?;
    }
    Ok(blends)
}
