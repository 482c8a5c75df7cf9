//! Numbered tasks on several threads, with their results taken in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::thread;

use rcsf_scene::{Error, ErrorKind, Result};

/// How far the others may run ahead of one slow task. Their results wait in memory, at a few kilobytes each.
const MOST_WAITING: usize = 4096;
/// As much as a main thread has, so that a file which works alone works in a batch.
const STACK_BYTES: usize = 8 << 20;

/// `on_finished` hears how many tasks have ended, in any order. An error from it or from `take` stops the rest.
pub(super) fn in_order<T: Send>(
    count: usize,
    jobs: Option<NonZeroUsize>,
    task: impl Fn(usize) -> T + Sync,
    on_finished: impl Fn(usize) -> Result<()>,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let (hand_out, tickets) = mpsc::channel();
    let tickets = Mutex::new(tickets);
    let next_ticket = || tickets.lock().ok()?.recv().ok();
    on_finished(0)?;
    thread::scope(|scope| {
        // Both ends are dropped on leaving the scope, by any way, which ends the threads.
        let (hand_out, (hand_in, results)) = (hand_out, mpsc::channel());
        for started in 0..jobs.min(count) {
            let (hand_in, task) = (hand_in.clone(), &task);
            let serve = move || {
                while let Some(index) = next_ticket()
                    && hand_in.send((index, task(index))).is_ok()
                {}
            };
            match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve) {
                Ok(_) => {}
                Err(_) if started > 0 => break,
                Err(error) => {
                    return Err(Error::new(ErrorKind::Io, format!("no thread could be started: {error}")));
                }
            }
        }
        drop(hand_in);

        let (mut unissued, mut waiting, mut taken) = (0..count, BTreeMap::new(), 0);
        let mut issue = |more: usize| unissued.by_ref().take(more).for_each(|index| _ = hand_out.send(index));
        issue(MOST_WAITING);
        for (finished, (index, result)) in results.iter().take(count).enumerate() {
            on_finished(finished + 1)?;
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&taken) {
                take(result)?;
                taken += 1;
                issue(1);
            }
        }
        Ok(())
    })
}
