//! Long loops that report their progress and can be cancelled.

use rcsf_scene::{Budget, Result};

/// Looks at the budget once in so many steps of a loop.
pub fn pace(budget: &Budget, stage: &str, done: usize, total: usize) -> Result<()> {
    const STRIDE: usize = 128;
    if done.is_multiple_of(STRIDE) { budget.checkpoint(stage, done, total) } else { Ok(()) }
}

/// What `make` gives for each number below `count`.
pub fn paced<T>(
    budget: &Budget,
    stage: &str,
    count: usize,
    mut make: impl FnMut(usize) -> T,
) -> Result<Vec<T>> {
    (0..count).map(|done| pace(budget, stage, done, count).map(|()| make(done))).collect()
}
