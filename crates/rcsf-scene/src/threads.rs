//! The one place where an operation uses a second thread.

use std::sync::{LazyLock, Mutex};
use std::thread;

use crate::Budget;

static HAS_CORES: LazyLock<bool> =
    LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

impl Budget {
    /// Does both: `aside` on another thread if that `is_worth_it` and can be had, and otherwise after `here`.
    #[doc(hidden)]
    pub fn join<A: Send, B>(
        &self,
        is_worth_it: bool,
        aside: impl FnOnce() -> A + Send,
        here: impl FnOnce() -> B,
    ) -> (A, B) {
        let waiting = Mutex::new(Some(aside));
        // Whichever thread comes first does it.
        let take_it_on = || waiting.lock().ok().and_then(|mut work| work.take()).map(|work| work());
        thread::scope(|scope| {
            let is_shared = is_worth_it && !self.has_one_thread && *HAS_CORES;
            let other =
                is_shared.then(|| thread::Builder::new().spawn_scoped(scope, take_it_on).ok()).flatten();
            let own = here();
            let joined = || other?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (take_it_on().or_else(joined).expect("one of the threads has done it"), own)
        })
    }
}
