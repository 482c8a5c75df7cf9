//! Ends the process on Ctrl-C or when its time is up, even within a call that has no checkpoints.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use crate::{Budget, Error};
use signal_hook::consts::{SIGINT, SIGTERM};

/// Too short for anyone to notice.
const POLL: Duration = Duration::from_millis(20);
/// Work that reaches a checkpoint within this time gives its own refusal, which names the file and the place.
const GRACE: Duration = Duration::from_millis(500);

static LAST_WORD: Mutex<()> = Mutex::new(());

/// Held by whoever prints the outcome, so that only one does.
pub fn last_word() -> MutexGuard<'static, ()> {
    LAST_WORD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `refuse` prints the error for a `budget` whose clock has run out.
pub fn watch(budget: Budget, refuse: impl FnOnce(Error) + Send + 'static) {
    let watching = move || {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
        }
        let mut overdue = Duration::ZERO;
        loop {
            thread::sleep(POLL);
            if let signal @ 1.. = caught.load(Ordering::Relaxed) {
                crate::staging::abandon_saves();
                // A shell stops its script only if the command dies of the signal.
                _ = signal_hook::low_level::emulate_default_handler(signal as i32);
                std::process::exit(1);
            }
            let Err(error) = budget.checkpoint("working", 0, 1) else { continue };
            overdue += POLL;
            if overdue >= GRACE
                && let Ok(_last_word) = LAST_WORD.try_lock()
            {
                crate::staging::abandon_saves();
                refuse(error);
                std::process::exit(1);
            }
        }
    };
    // With no thread to spare, signals keep their usual effect.
    _ = thread::Builder::new().spawn(watching);
}
