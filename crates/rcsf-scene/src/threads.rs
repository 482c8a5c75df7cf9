//! The one way in which an operation uses a second thread.

use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::thread;

use crate::{Budget, Result};

/// One for each thread to work on, and one so that neither waits for the other's every slow turn.
const BUFFERS: usize = 3;

static HAS_CORES: LazyLock<bool> =
    LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

impl Budget {
    /// Fills a buffer and drains it, again and again until either step gives `false`. If that `is_worth_it`, `fill`
    /// runs ahead on another thread.
    #[doc(hidden)]
    pub fn relay<T: Send>(
        &self,
        is_worth_it: bool,
        make: impl Fn() -> T,
        fill: impl FnMut(&mut T) -> bool + Send,
        mut drain: impl FnMut(&mut T) -> Result<bool>,
    ) -> Result<()> {
        // It stays here if no thread can be had.
        let fill = Mutex::new(fill);
        let take_fill = || fill.lock().unwrap_or_else(PoisonError::into_inner);
        thread::scope(|scope| {
            let ((to_fill, empty), (to_drain, full)) = (mpsc::channel::<T>(), mpsc::channel());
            let run_ahead = move || {
                let mut fill = take_fill();
                _ = empty.iter().all(|mut buffer| fill(&mut buffer) && to_drain.send(buffer).is_ok());
            };
            let is_shared = is_worth_it && !self.has_one_thread && *HAS_CORES;
            if is_shared && thread::Builder::new().spawn_scoped(scope, run_ahead).is_ok() {
                (0..BUFFERS).for_each(|_| _ = to_fill.send(make()));
                for mut buffer in full {
                    if !drain(&mut buffer)? {
                        break;
                    }
                    _ = to_fill.send(buffer);
                }
            } else {
                let (mut buffer, mut fill) = (make(), take_fill());
                while fill(&mut buffer) && drain(&mut buffer)? {}
            }
            Ok(())
        })
    }
}
