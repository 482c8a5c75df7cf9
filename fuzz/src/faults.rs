//! Keeps the inputs that panic or hang.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{fs, thread};

/// The slowest job takes a tenth of this within the harness's budget, instrumented.
const HANG: Duration = Duration::from_secs(10);
const FOLDER: &str = "findings";

static STARTED: AtomicU64 = AtomicU64::new(0);
/// The place and the message of the latest panic.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

/// The main thread's, on Linux.
fn cpu_time() -> Option<Duration> {
    let statistics = fs::read_to_string("/proc/self/schedstat").ok()?;
    statistics.split(' ').next()?.parse().ok().map(Duration::from_nanos)
}

/// Starts to listen for panics, and to abort on a hang, upon which libFuzzer saves the input.
pub fn watch() {
    // With nowhere to keep an input, one is being replayed, and libFuzzer's own hook shows the panic.
    if fs::exists(FOLDER).unwrap_or(false) {
        panic::set_hook(Box::new(|panic| {
            let place =
                panic.location().map_or_else(String::new, |at| format!("{}-{}", at.file(), at.line()));
            let place = place.rsplit("/src/").next().unwrap_or_default().replace('/', "-");
            *PANIC.lock().unwrap() = (place, panic.to_string());
        }));
    }
    thread::spawn(|| {
        let mut since = (0, Duration::ZERO);
        while let Some(now) = cpu_time() {
            let started = STARTED.load(Ordering::Relaxed);
            if started != since.0 || started == 0 {
                since = (started, now);
            } else if now - since.1 > HANG {
                eprintln!("hang: one input has taken {HANG:?}");
                std::process::abort();
            }
            thread::sleep(Duration::from_secs(1));
        }
    });
}

/// Runs `work`. If it panics, keeps the shortest input for that line of code and goes on, so that one shallow fault
/// does not hide the others.
pub fn record(input: &[u8], work: impl FnOnce()) {
    STARTED.fetch_add(1, Ordering::Relaxed);
    if panic::catch_unwind(AssertUnwindSafe(work)).is_ok() {
        return;
    }
    let (place, message) = PANIC.lock().unwrap().clone();
    let path = format!("{FOLDER}/panic-{place}{}", crate::jobs::subject(&message));
    if fs::metadata(&path).map_or(true, |kept| kept.len() > input.len() as u64) {
        fs::write(&path, input)
            .and_then(|()| fs::write(path + ".txt", message))
            .expect("the finding is kept");
    }
}
