//! Limits, progress and cancellation, which the caller sets and every operation obeys.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, ErrorKind, Result};

/// A quantity that a [`Budget`] bounds. Each applies to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Size of an input or of one of its side files.
    InputBytes,
    /// Size of what an input's compressed or repeated data expands to.
    DecodedBytes,
    /// Nodes, joints included.
    Nodes,
    /// Levels of the node hierarchy.
    Depth,
    /// Vertices of all meshes.
    Vertices,
    /// Keys of all tracks of all clips.
    Keys,
    /// Pixels of one image.
    Pixels,
}

/// Each limit's name, what it counts, and its default: well above film characters and hour-long captures.
const LIMITS: [(Limit, &str, &str, u64); 7] = [
    (Limit::InputBytes, "input-bytes", "bytes", 1 << 30),
    (Limit::DecodedBytes, "decoded-bytes", "bytes of decoded data", 2 << 30),
    (Limit::Nodes, "nodes", "nodes", 100_000),
    (Limit::Depth, "depth", "levels of nesting", 512),
    (Limit::Vertices, "vertices", "vertices", 20_000_000),
    (Limit::Keys, "keys", "animation keys", 100_000_000),
    (Limit::Pixels, "pixels", "pixels in one image", 16_384 * 16_384),
];

impl Limit {
    /// Every limit.
    pub fn all() -> impl Iterator<Item = Limit> {
        LIMITS.iter().map(|row| row.0)
    }

    /// The name that the command's `--limit NAME=N` takes.
    pub fn name(self) -> &'static str {
        LIMITS[self as usize].1
    }
}

/// How far one stage of an operation has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, such as `reading`.
    pub stage: &'a str,
    /// Steps finished.
    pub done: u64,
    /// Steps in all.
    pub total: u64,
}

/// Stops the work that runs under a [`Budget`], from any thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes the work fail with [`ErrorKind::Cancelled`] at its next checkpoint.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

type ProgressCallback = dyn Fn(Progress<'_>) + Send + Sync;

/// What an operation may use, who hears of its progress, and the means to stop it.
#[derive(Clone)]
pub struct Budget {
    limits: [u64; LIMITS.len()],
    cancel: Cancel,
    on_progress: Option<Arc<ProgressCallback>>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { limits: LIMITS.map(|row| row.3), cancel: Cancel::default(), on_progress: None }
    }
}

impl Budget {
    /// Raises or lowers one limit.
    #[must_use]
    pub fn with_limit(mut self, limit: Limit, most: u64) -> Self {
        self.limits[limit as usize] = most;
        self
    }

    /// Calls `callback` at every checkpoint, on the thread that does the work.
    #[must_use]
    pub fn with_progress(mut self, callback: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(callback));
        self
    }

    /// A handle that cancels work under this budget and its clones.
    pub fn canceller(&self) -> Cancel {
        self.cancel.clone()
    }

    /// The most that is allowed of one quantity.
    pub fn limit(&self, limit: Limit) -> u64 {
        self.limits[limit as usize]
    }

    /// Refuses an amount over the limit. Call it before allocating for a declared count.
    pub fn check(&self, limit: Limit, amount: u64) -> Result<()> {
        if amount <= self.limit(limit) { Ok(()) } else { Err(self.exceeded(limit)) }
    }

    /// The refusal for a limit that was passed.
    pub fn exceeded(&self, limit: Limit) -> Error {
        let (_, name, counts, _) = LIMITS[limit as usize];
        Error::new(ErrorKind::OverBudget, format!("over the limit of {} {counts}", self.limit(limit)))
            .with_remedy(format!("If the file is meant to be this large, raise it with --limit {name}=N"))
    }

    /// Reports progress, and fails if the work was cancelled.
    pub fn checkpoint(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if let Some(callback) = &self.on_progress {
            callback(Progress { stage, done: done as u64, total: total as u64 });
        }
        if self.cancel.0.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, format!("cancelled while {stage}")));
        }
        Ok(())
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(Limit::all().map(|limit| (limit.name(), self.limit(limit)))).finish()
    }
}
