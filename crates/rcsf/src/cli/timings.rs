//! `--timings`: where the time went, and how long a cancellation would have had to wait.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::Budget;

use crate::cli::printing;

/// The time from each checkpoint of one stage to its thread's next.
#[derive(Default)]
struct Stage {
    name: String,
    total: Duration,
    longest: Duration,
    /// The stage of the checkpoint that ended the longest gap.
    until: String,
}

#[derive(Default)]
struct Log {
    stages: Vec<Stage>,
    /// Each thread's last checkpoint: its stage's index and its time.
    last: HashMap<ThreadId, (usize, Instant)>,
}

#[derive(Clone, Default)]
pub struct Timings(Arc<Mutex<Log>>);

impl Timings {
    /// The budget, with its checkpoints timed from now on.
    pub fn following(&self, budget: Budget) -> Budget {
        let timings = self.clone();
        timings.enter("starting");
        budget.with_progress(move |progress| timings.enter(progress.stage))
    }

    fn enter(&self, name: &str) {
        let (now, mut log) = (Instant::now(), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let index = log.stages.iter().position(|stage| stage.name == name).unwrap_or_else(|| {
            log.stages.push(Stage { name: name.to_owned(), ..Stage::default() });
            log.stages.len() - 1
        });
        let Some((before, then)) = log.last.insert(thread::current().id(), (index, now)) else { return };
        let (stage, gap) = (&mut log.stages[before], now - then);
        stage.total += gap;
        if gap > stage.longest {
            (stage.longest, stage.until) = (gap, name.to_owned());
        }
    }

    pub fn print(&self) {
        self.enter("the end");
        let log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for Stage { name, total, longest, until } in log.stages.iter().filter(|stage| !stage.total.is_zero())
        {
            let [total, longest] = [total, longest].map(Duration::as_secs_f64);
            printing::message(&format!(
                "timing: {name:<24} {total:8.3} s, longest gap {longest:.3} s, until {until}"
            ));
        }
    }
}
