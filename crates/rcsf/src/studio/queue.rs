//! Runs jobs a few at a time. A job's reply is lines of JSON: its progress, and then its error, or its answer with the
//! bytes of its parts after it. Closing the reply cancels the job, so nothing is left to collect or to expire.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use futures_util::{StreamExt, stream};
use rcsf_scene::{Cancel, Error, ErrorKind, Progress, Result};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::{JoinError, JoinHandle};

use super::Studio;
use super::jobs::{Answer, Job};

/// Jobs that run at one time: the source and the result.
const MOST_RUNNING: usize = 2;
/// Jobs that run, wait, or have an answer that is not yet sent.
const MOST_OPEN: usize = 16;
const PROGRESS_EVERY: Duration = Duration::from_millis(150);

pub struct Queue {
    open: Arc<Semaphore>,
    running: Arc<Semaphore>,
}

impl Default for Queue {
    fn default() -> Self {
        Self { open: Arc::new(Semaphore::new(MOST_OPEN)), running: Arc::new(Semaphore::new(MOST_RUNNING)) }
    }
}

/// Lives as long as the reply does.
struct Open {
    work: JoinHandle<std::result::Result<Result<Answer>, JoinError>>,
    progress: Arc<Mutex<Value>>,
    cancel: Cancel,
    _place: tokio::sync::OwnedSemaphorePermit,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.work.abort();
    }
}

/// The reply, or the refusal if too many jobs are open.
pub fn run(studio: Arc<Studio>, job: Job) -> Result<Body> {
    let _place = studio.queue.open.clone().try_acquire_owned().map_err(|_| {
        Error::new(ErrorKind::OverBudget, format!("the studio has {MOST_OPEN} jobs open already"))
            .with_remedy("Wait for them, or close its other tabs")
    })?;
    let progress = Arc::new(Mutex::new(json!({ "stage": "", "share": null })));
    let latest = progress.clone();
    let budget = studio.budget().with_progress(move |Progress { stage, done, total, .. }| {
        let share = (total > 1).then(|| done as f64 / total as f64);
        *latest.lock().unwrap_or_else(PoisonError::into_inner) = json!({ "stage": stage, "share": share });
    });
    let cancel = budget.canceller();
    let work = tokio::spawn(async move {
        let turn = studio.queue.running.clone().acquire_owned().await;
        // The turn goes with the thread, which runs on to its next checkpoint after a cancellation.
        tokio::task::spawn_blocking(move || (job.run(&studio, &budget.timed()), turn).0).await
    });

    let chunks =
        stream::unfold((Open { work, progress, cancel, _place }, false), async |(mut open, is_over)| {
            if is_over {
                return None;
            }
            let Ok(outcome) = tokio::time::timeout(PROGRESS_EVERY, &mut open.work).await else {
                let progress = line(&open.progress.lock().unwrap_or_else(PoisonError::into_inner));
                return Some((vec![progress], (open, false)));
            };
            Some((last_chunks(outcome.flatten()), (open, true)))
        });
    Ok(Body::from_stream(chunks.flat_map(stream::iter).map(Ok::<_, Infallible>)))
}

fn line(json: &Value) -> Vec<u8> {
    format!("{json}\n").into_bytes()
}

fn last_chunks(outcome: std::result::Result<Result<Answer>, JoinError>) -> Vec<Vec<u8>> {
    match outcome.unwrap_or_else(|panic| Err(Error::new(ErrorKind::Internal, panic.to_string()))) {
        Err(error) => vec![line(&json!({ "error": error }))],
        Ok(Answer { json, parts }) => {
            let head = json!({ "answer": json, "parts": Vec::from_iter(parts.iter().map(Vec::len)) });
            std::iter::once(line(&head)).chain(parts).collect()
        }
    }
}
