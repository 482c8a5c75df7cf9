//! Tracked hands as JSON Lines: one hand and one instant on each line.

mod lines;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// The version of the format that is written, and the newest that is read. A line that states none is of the first.
const VERSION: u64 = 1;
