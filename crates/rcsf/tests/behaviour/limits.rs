//! The caller bounds the work, hears of it, and can stop it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use rcsf::{Budget, ErrorKind, Limit, Output};

use crate::kit::*;

/// Loads, retargets and writes under one budget.
fn whole_job(source: &Model, budget: &Budget) -> rcsf::Result<Output> {
    let (source, target) = (source.try_load(budget)?, character().with_random_axes(1).try_load(budget)?);
    rcsf::retarget([&source], &target, &exact(), budget)?.encode("result.glb", budget)
}

#[test]
fn a_file_over_a_limit_is_refused_with_the_limit_to_raise() {
    let limits = [Limit::InputBytes, Limit::Nodes, Limit::Depth, Limit::Keys];
    let of_meshes = [Limit::Vertices, Limit::DecodedBytes];
    for (container, more) in [(Container::Glb, &of_meshes[..]), (Container::Bvh, &[])] {
        let model = performer().stored_as(container);
        for &limit in limits.iter().chain(more) {
            let outcome = model.try_load(&Budget::default().with_limit(limit, 5));
            assert_refused(outcome, ErrorKind::OverBudget, &[&model.file_name(), limit.name()]);
        }
    }
}

#[test]
fn a_file_exactly_at_a_limit_is_read() {
    let model = character();
    for (limit, most) in [(Limit::InputBytes, model.bytes().len()), (Limit::Nodes, model.scene.nodes.len())] {
        assert!(model.try_load(&Budget::default().with_limit(limit, most as u64)).is_ok());
        assert!(model.try_load(&Budget::default().with_limit(limit, most as u64 - 1)).is_err());
    }
}

#[test]
fn the_limit_on_keys_bounds_resampling_and_the_sum_of_clips() {
    let (source, target) = (performer().load(), character().with_random_axes(1).load());
    let budget = Budget::default().with_limit(Limit::Keys, 5000);
    assert!(rcsf::retarget([&source], &target, &exact(), &budget).is_ok());
    assert_refused(
        rcsf::retarget([&source; 10], &target, &exact(), &budget),
        ErrorKind::OverBudget,
        &["keys"],
    );
    let mut dense = exact();
    dense.fps = Some(1000.0);
    assert_refused(rcsf::retarget([&source], &target, &dense, &budget), ErrorKind::OverBudget, &["keys"]);
}

#[test]
fn two_keys_that_are_years_apart_are_not_resampled() {
    let source = Toy::new().playing(Motion::new(0.0, |t| probe_pose(t / 1e9)).keyed_at([0.0, 1e9])).build();
    let mut options = exact();
    options.fps = Some(30.0);
    assert_refused(try_retarget(&source, &character(), &options), ErrorKind::OverBudget, &["keys"]);
}

#[test]
fn progress_is_heard_from_each_stage() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let budget = Budget::default().with_progress(move |progress| {
        assert!(progress.done <= progress.total, "{progress:?}");
        log.lock().unwrap().push(progress.stage.to_owned());
    });
    whole_job(&performer(), &budget).unwrap();
    for stage in ["reading", "retargeting", "writing"] {
        assert!(heard.lock().unwrap().iter().any(|heard| heard.starts_with(stage)), "{stage} is silent");
    }
}

/// A budget that cancels at one checkpoint, and the count of those that it has seen.
fn cancelling_at(checkpoint: usize) -> (Budget, Arc<AtomicUsize>) {
    let (budget, seen) = (Budget::default(), Arc::new(AtomicUsize::new(0)));
    let (cancel, count) = (budget.canceller(), seen.clone());
    let on_progress = move |_: rcsf::Progress<'_>| {
        if count.fetch_add(1, Ordering::Relaxed) == checkpoint {
            cancel.cancel();
        }
    };
    (budget.with_progress(on_progress), seen)
}

#[test]
fn cancelling_at_a_checkpoint_stops_the_work_there() {
    for source in [performer(), performer().stored_as(Container::Bvh)] {
        let (budget, seen) = cancelling_at(usize::MAX);
        whole_job(&source, &budget).unwrap();
        let all = seen.load(Ordering::Relaxed);
        for checkpoint in (0..all).step_by(all.div_ceil(40)).chain([all - 1]) {
            let (budget, seen) = cancelling_at(checkpoint);
            assert_refused(whole_job(&source, &budget), ErrorKind::Cancelled, &["cancelled"]);
            assert_eq!(seen.load(Ordering::Relaxed), checkpoint + 1);
        }
    }
}

#[test]
fn an_asset_can_be_used_after_work_on_it_was_cancelled() {
    let asset = character().load();
    assert_refused(rcsf::inspect(&asset, &cancelling_at(0).0), ErrorKind::Cancelled, &[]);
    assert!(rcsf::inspect(&asset, &Budget::default()).unwrap().humanoid);
}

#[test]
fn every_operation_starts_the_clock_and_names_its_flag() {
    let (clip, body, budget) =
        (performer().load(), character().load(), &Budget::default().with_limit(Limit::Seconds, 0));
    let mut to_vrm = rcsf::ConvertOptions::default();
    to_vrm.to = Some(rcsf::Standard::named("vrm").unwrap());
    for outcome in [
        performer().try_load(budget).map(drop),
        rcsf::inspect(&body, budget).map(drop),
        rcsf::retarget([&clip], &body, &exact(), budget).map(drop),
        rcsf::convert(&body, &to_vrm, budget).map(drop),
        rcsf::validate(&clip, &Default::default(), budget).map(drop),
        rcsf::compare(&clip, &clip, &Default::default(), budget).map(drop),
        rcsf::preview([&body], "body.png", &Default::default(), budget).map(drop),
        clip.encode("clip.glb", budget).map(drop),
    ] {
        assert_refused(outcome, ErrorKind::OverBudget, &["0 seconds", "--limit seconds=N"]);
    }
}

#[test]
fn writing_a_long_clip_as_text_can_be_stopped_part_of_the_way() {
    let asset = performing(Motion::new(30.0, |time| walk_pose(time, 30.0).fists(time / 30.0))).load();
    for (name, stage) in [("a.dae", "writing clips"), ("a.usda", "writing")] {
        let heard = Arc::new(AtomicUsize::new(0));
        let count = heard.clone();
        let budget = Budget::default().with_progress(move |progress| {
            _ = count.fetch_add(usize::from(progress.stage == stage), Ordering::Relaxed)
        });
        asset.encode(name, &budget).unwrap();
        assert!(heard.load(Ordering::Relaxed) > 2, "{name}: {heard:?}");
    }
}
