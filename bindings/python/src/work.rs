//! Runs the library without the GIL, and turns its errors into exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use rcsf::{Budget, Error, ErrorKind, Progress};

/// Python is asked for signals, and told of progress, this often. Taking the GIL from a busy thread takes 5 ms.
const POLL: Duration = Duration::from_millis(100);

pub type Listener = Option<Arc<Py<PyAny>>>;

pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An exception from a signal handler or from `listener` stops the task, and is raised in place of its result.
pub fn work<T: Send>(
    py: Python<'_>,
    listener: &Listener,
    task: impl FnOnce(&Budget) -> rcsf::Result<T> + Send,
) -> PyResult<T> {
    let (budget, raised) = (Budget::default(), Arc::new(Mutex::new(None)));
    let next_poll = Mutex::new(Instant::now() + if listener.is_some() { Duration::ZERO } else { POLL });
    let (cancel, listener, to_raise) = (budget.canceller(), listener.clone(), raised.clone());
    let caller = thread::current().id();
    let budget = budget.with_progress(move |Progress { stage, done, total, .. }| {
        // Python handles signals on its main thread alone, so a thread that the work has started must not use up a poll.
        if thread::current().id() != caller || Instant::now() < *locked(&next_poll) {
            return;
        }
        let polled = Python::try_attach(|py| {
            py.check_signals()?;
            listener.iter().try_for_each(|listener| listener.call1(py, (stage, done, total)).map(drop))
        });
        *locked(&next_poll) = Instant::now() + POLL;
        if let Some(Err(exception)) = polled {
            locked(&to_raise).get_or_insert(exception);
            cancel.cancel();
        }
    });
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| task(&budget))));
    if let Some(exception) = locked(&raised).take() {
        return Err(exception);
    }
    let bug =
        |_| Err(Error::new(ErrorKind::Internal, "rcsf panicked").with_remedy("Please report it as a bug"));
    outcome.unwrap_or_else(bug).map_err(|error| exception(py, &error))
}

/// The subclass of `rcsf.Error` for its kind.
pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let (message, details) = (error.to_string(), serde_json::json!(error).to_string());
    let made =
        py.import("rcsf._errors").and_then(|errors| errors.call_method1("from_json", (message, details)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}
