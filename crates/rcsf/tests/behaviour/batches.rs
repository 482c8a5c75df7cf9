//! What only the library's batches can show: the caller's own work, progress and cancellation.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex};

use rcsf::{Asset, BatchOptions, Budget, ErrorKind, Limit, Product, Recipe, Status};
use tempfile::TempDir;

const POINT: &str =
    "HIERARCHY\nROOT A\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 1\n0\n";

/// A folder with `0.bvh`, `1.bvh` and so on, and the options that convert them into `out` within it.
fn data_set(count: usize, jobs: usize) -> (TempDir, BatchOptions) {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), BatchOptions::default());
    (0..count).for_each(|index| std::fs::write(folder.path().join(format!("{index}.bvh")), POINT).unwrap());
    (options.recipe, options.jobs) =
        (Some(Recipe::new(folder.path().join("out"), "glb", "")), NonZeroUsize::new(jobs));
    (folder, options)
}

fn encode(asset: &Asset, name: &str, budget: &Budget) -> rcsf::Result<Product> {
    asset.encode(name, budget).map(Product::from)
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_panic_is_the_failure_of_one_file() {
    let ((folder, options), mut rows) = (data_set(4, 1), Vec::new());
    let work = |asset: &Asset, name: &str, budget: &Budget| {
        assert!(!["0.glb", "2.glb"].contains(&name), "cannot do {name:?}");
        encode(asset, name, budget)
    };
    let summary =
        rcsf::batch([&folder], &options, &Budget::default(), work, |row| rows.push(row.status)).unwrap();
    assert_eq!(rows, [Status::Failed, Status::Done, Status::Failed, Status::Done]);
    let [cause] = &summary.causes[..] else { panic!("{summary:?}") };
    assert_eq!((cause.files, cause.error.kind(), summary.is_success()), (2, ErrorKind::Internal, false));
    assert!(cause.error.to_string().contains("0.bvh: the work on it panicked: cannot do"), "{}", cause.error);
}

#[test]
fn jobs_run_at_once_and_progress_counts_the_files() {
    let ((folder, options), all_three, heard) =
        (data_set(6, 3), Barrier::new(3), Arc::new(Mutex::new(Vec::new())));
    let log = heard.clone();
    let budget = Budget::default().with_progress(move |progress| {
        log.lock()
            .unwrap()
            .extend((progress.stage == rcsf::BATCH_STAGE).then_some((progress.done, progress.total)));
    });
    let work = |asset: &Asset, name: &str, budget: &Budget| {
        all_three.wait();
        encode(asset, name, budget)
    };
    assert_eq!(rcsf::batch([&folder], &options, &budget, work, |_| {}).unwrap().done, 6);
    assert_eq!(*heard.lock().unwrap(), Vec::from_iter((0..=6).map(|done| (done, 6))));
}

#[test]
fn a_cancelled_batch_keeps_what_it_has_saved_and_a_rerun_does_the_rest() {
    let ((folder, mut options), budget, calls) = (data_set(5, 1), Budget::default(), AtomicUsize::new(0));
    options.report = Some(folder.path().join("out/rows.jsonl"));
    let work = |asset: &Asset, name: &str, budget: &Budget| {
        let product = encode(asset, name, budget);
        if calls.fetch_add(1, Ordering::Relaxed) == 2 {
            budget.canceller().cancel();
        }
        product
    };
    assert_eq!(
        rcsf::batch([&folder], &options, &budget, work, |_| {}).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(names_in(&folder.path().join("out")), [".rcsf", "0.glb", "1.glb"]);

    let again = rcsf::batch([&folder], &options, &Budget::default(), work, |_| {}).unwrap();
    assert_eq!((again.current, again.done, calls.into_inner()), (2, 3, 6));
}

#[test]
fn a_file_that_uses_up_its_time_leaves_the_next_its_own() {
    let ((folder, options), mut errors) = (data_set(2, 1), Vec::new());
    let work = |asset: &Asset, name: &str, budget: &Budget| {
        if name == "0.glb" {
            std::thread::sleep(std::time::Duration::from_secs(budget.limit(Limit::Seconds)));
        }
        encode(asset, name, budget)
    };
    let budget = Budget::default().with_limit(Limit::Seconds, 2);
    rcsf::batch([&folder], &options, &budget, work, |row| {
        errors.push(row.error.as_ref().map(rcsf::Error::kind))
    })
    .unwrap();
    assert_eq!(errors, [Some(ErrorKind::OverBudget), None]);
    assert!(Asset::mannequin().encode("later.glb", &budget).is_ok(), "a budget's own age does not count");
}

#[test]
fn an_input_that_changes_while_it_is_worked_on_is_redone() {
    let (folder, options) = data_set(1, 1);
    let work = |asset: &Asset, name: &str, budget: &Budget| {
        std::fs::write(asset.name(), POINT.replace("\n0\n", "\n1\n")).unwrap();
        encode(asset, name, budget)
    };
    let done = || rcsf::batch([&folder], &options, &Budget::default(), work, |_| {}).unwrap().done;
    assert_eq!([done(), done(), done()], [1, 1, 0]);
}

#[test]
fn other_options_for_reading_make_a_result_stale() {
    let (folder, mut options) = data_set(1, 1);
    let done = [None, None, Some(0.5)].map(|unit| {
        options.loading.unit = unit;
        rcsf::batch([&folder], &options, &Budget::default(), encode, |_| {}).unwrap().done
    });
    assert_eq!(done, [1, 0, 1]);
}
