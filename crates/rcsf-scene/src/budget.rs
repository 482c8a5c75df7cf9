//! Limits, progress and cancellation, which the caller sets and every operation obeys.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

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
    /// Seconds that one operation takes, or all that share a [`Budget::timed`].
    Seconds,
}

/// Each limit's name, what it counts, and its default: well above film characters and hour-long captures.
const LIMITS: [(Limit, &str, &str, u64); 8] = [
    (Limit::InputBytes, "input-bytes", "bytes", 1 << 30),
    (Limit::DecodedBytes, "decoded-bytes", "bytes of decoded data", 2 << 30),
    (Limit::Nodes, "nodes", "nodes", 100_000),
    (Limit::Depth, "depth", "levels of nesting", 512),
    (Limit::Vertices, "vertices", "vertices", 20_000_000),
    (Limit::Keys, "keys", "animation keys", 100_000_000),
    (Limit::Pixels, "pixels", "pixels in one image", 16_384 * 16_384),
    (Limit::Seconds, "seconds", "seconds", 3600),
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
    /// When the clock of [`Limit::Seconds`] was started.
    started: Option<Instant>,
    on_progress: Option<Arc<ProgressCallback>>,
    pub(crate) has_one_thread: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            limits: LIMITS.map(|row| row.3),
            cancel: Cancel::default(),
            started: None,
            on_progress: None,
            has_one_thread: false,
        }
    }
}

impl Budget {
    /// Raises or lowers one limit.
    #[must_use]
    pub fn with_limit(mut self, limit: Limit, most: u64) -> Self {
        self.limits[limit as usize] = most;
        self
    }

    /// Keeps each operation on its caller's thread, for a caller who keeps every core busy already. By default a long
    /// clip gets a second one. No result depends on it.
    #[must_use]
    pub fn with_one_thread(self) -> Self {
        Self { has_one_thread: true, ..self }
    }

    /// Calls `callback` at every checkpoint, on the thread that does the work, after any that it has already.
    #[must_use]
    pub fn with_progress(mut self, callback: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        let earlier = self.on_progress.take();
        self.on_progress = Some(Arc::new(move |progress| {
            earlier.iter().for_each(|earlier| earlier(progress));
            callback(progress);
        }));
        self
    }

    /// The same with its clock started, unless that runs already. Each operation does this for itself, so only a
    /// caller who wants one time limit on several needs to.
    #[must_use]
    pub fn timed(&self) -> Self {
        // With no limit the clock is never read, for platforms that have none.
        let now = || (self.limit(Limit::Seconds) < u64::MAX).then(Instant::now);
        Self { started: self.started.or_else(now), ..self.clone() }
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
    #[doc(hidden)]
    pub fn check(&self, limit: Limit, amount: u64) -> Result<()> {
        if amount <= self.limit(limit) { Ok(()) } else { Err(self.exceeded(limit)) }
    }

    /// The refusal for a limit that was passed.
    #[doc(hidden)]
    pub fn exceeded(&self, limit: Limit) -> Error {
        let (_, name, counts, _) = LIMITS[limit as usize];
        Error::new(ErrorKind::OverBudget, format!("over the limit of {} {counts}", self.limit(limit)))
            .with_remedy(format!("If the file is meant to be this large, raise it with --limit {name}=N"))
    }

    /// Reports progress, and fails if the work was cancelled or its time is up.
    pub fn checkpoint(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if let Some(callback) = &self.on_progress {
            callback(Progress { stage, done: done as u64, total: total as u64 });
        }
        if self.cancel.0.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, format!("cancelled while {stage}")));
        }
        let allowed = Duration::from_secs(self.limit(Limit::Seconds));
        if self.started.is_some_and(|started| started.elapsed() >= allowed) {
            return Err(self.exceeded(Limit::Seconds));
        }
        Ok(())
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(Limit::all().map(|limit| (limit.name(), self.limit(limit)))).finish()
    }
}
