//! The live Retargeter allocates nothing per pose. This is a binary of its own, since it replaces the allocator.

#[allow(dead_code, unused_imports)]
#[path = "behaviour/kit/mod.rs"]
mod kit;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use kit::*;
use rcsf::hands::{Curls, TrackedHand, blend};
use rcsf::{Asset, Budget, Retargeter, RootMotion, Side, TransferOptions};

thread_local! {
    /// For each thread, because tests run side by side.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// Growing and zeroing go through `alloc` by default, so they are counted too.
struct Counting;

// SAFETY: each call is passed on to the system's allocator as it is, and counting allocates nothing.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// The allocations of a whole capture from its first pose to its last flush, for each body, root motion and delay.
fn assert_no_allocation(prepare: impl Fn(Retargeter) -> Retargeter) {
    let budget = Budget::default();
    // The arms are brought in to the trunk, so that body contact has work to do.
    let source = performing(Motion::new(4.0, |time| walk_pose(time, 30.0).arms_down(20.0))).load();
    let times = (0..=120).map(|frame| f64::from(frame) / 30.0);
    let poses: Vec<_> = times.map(|time| (time, source.pose_at(0, time).unwrap())).collect();
    let wide = Toy::game_rig().with_radius("Spine", 0.22).build().load();
    for target in
        [wide, Asset::mannequin().with_root(&budget).unwrap(), character().load().with_root(&budget).unwrap()]
    {
        for kind in [RootMotion::Keep, RootMotion::Extract, RootMotion::InPlace] {
            for delay in [0, 3, 24] {
                let mut options = with_root_motion(kind).transfer;
                (options.mirror, options.arm_spacing) = (true, -5.0);
                let mut live = prepare(Retargeter::new(&source, &target, &options, delay, &budget).unwrap());
                let mut shown = 0;
                let count = allocations_in(|| {
                    for (time, pose) in &poses {
                        shown += usize::from(live.push(*time, pose).unwrap().is_some());
                    }
                    while live.flush().is_some() {
                        shown += 1;
                    }
                });
                assert_eq!(
                    (count, shown),
                    (0, poses.len()),
                    "{}, {kind:?}, delayed by {delay}",
                    target.name()
                );
            }
        }
    }
}

#[test]
fn allocations_are_counted() {
    assert_eq!(allocations_in(|| drop(black_box(vec![0u8; 100]))), 1);
}

#[test]
fn no_pose_allocates_with_every_correction_on() {
    assert_no_allocation(|live| live);
}

#[test]
fn no_pose_allocates_in_a_clone() {
    assert_no_allocation(|live| live.clone());
}

#[test]
fn no_frame_of_tracked_hands_allocates() {
    let (budget, hands, body) = (Budget::default(), Asset::tracker(&Side::BOTH), character().load());
    let mut options = TransferOptions::default();
    (options.keep_pinch, options.reach_wrists) = (true, true);
    let mut onto = Retargeter::new(&hands, &body, &options, 0, &budget).unwrap();
    let mut back = Retargeter::new(&body, &hands, &TransferOptions::default(), 0, &budget).unwrap();
    let (fist, rest) = (TrackedHand::fist(Side::Left), body.rest_pose());
    let count = allocations_in(|| {
        for time in (0..30).map(|frame| f64::from(frame) / 30.0) {
            let curled = Curls { curls: [time; 5], splays: [0.5; 4] }.pose(Side::Left);
            let left = TrackedHand::from_openxr(Side::Left, &blend(&curled, &fist, 0.3).hand.openxr());
            let right = left.map(|left| left.mirrored()).filter(|_| time < 0.5);
            onto.hold(&rest).unwrap();
            back.push(time, onto.push_hands(time, left.iter().chain(&right)).unwrap()).unwrap();
            black_box(Curls::of(&back.hand(Side::Right).unwrap()));
        }
    });
    assert_eq!(count, 0);
}
