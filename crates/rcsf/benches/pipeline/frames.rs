//! One pose at a time, as in live use. Items are frames.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::ItemsCount;
use rcsf::{Asset, Budget, Corrections, Format, Report, TransferOptions};

use crate::fixtures::*;

/// The sample's, in poses a second.
const RATE: f64 = 30.0;

fn with(corrections: Corrections) -> TransferOptions {
    let mut options = TransferOptions::default();
    options.corrections = corrections;
    options
}

/// The plain transfer between two skeletons of Mixamo's 65 joints.
#[divan::bench_group(counter = ItemsCount::new(FRAMES))]
mod plain {
    use rcsf_scene::Placement;

    use super::*;

    fn moving() -> Body {
        Body::new(read(Format::Glb, &glb(&converted(&retargeted(), "mixamo"))))
    }

    #[divan::bench]
    fn apply(bencher: Bencher) {
        let (source, mut larger) = (moving(), moving().scene);
        // Between equal skeletons a pose would only be copied.
        larger.nodes.iter_mut().for_each(|node| node.rest.translation *= 1.2);
        let (poses, target, options) = (source.poses(), Body::new(larger), with(Corrections::NONE));
        let mut result = target.scene.rest_pose().locals;
        let mut retargeter =
            rcsf_motion::Retargeter::new(source.rig(), target.rig(), &options, &mut Report::default())
                .unwrap();
        assert!(!retargeter.copies());
        bencher.bench_local(|| {
            for pose in &poses {
                retargeter.apply(black_box(pose), black_box(&mut result));
            }
        });
    }

    /// The yardstick for `apply`: one pass over the source's nodes, which any player must make.
    #[divan::bench]
    fn forward_kinematics(bencher: Bencher) {
        let source = moving();
        let (poses, hierarchy) = (source.poses(), source.humanoid.hierarchy());
        let mut world = vec![Placement::IDENTITY; source.scene.nodes.len()];
        bencher.bench_local(|| {
            for pose in &poses {
                for &node in hierarchy.order() {
                    let parent = hierarchy.parent(node).map_or(Placement::IDENTITY, |parent| world[parent]);
                    world[node] = parent * pose[node].placement();
                }
                black_box(&mut world);
            }
        });
    }
}

/// A body through the public Retargeter, onto Mixamo's 65 joints, with a tenth of a second's delay.
#[divan::bench_group(counter = ItemsCount::new(FRAMES))]
mod body {
    use super::*;

    const DELAY: usize = 3;

    fn measure(bencher: Bencher, corrections: Corrections) {
        let (source, target) = (retargeted(), converted(&Asset::mannequin(), "mixamo"));
        let times = (0..FRAMES).map(|frame| frame as f64 / RATE);
        let poses: Vec<_> = times.map(|time| (time, source.pose_at(0, time).unwrap())).collect();
        let prepare = || {
            rcsf::Retargeter::new(&source, &target, &with(corrections), DELAY, &Budget::default()).unwrap()
        };
        bencher.with_inputs(prepare).bench_local_refs(|live| {
            for (time, pose) in &poses {
                black_box(live.push(*time, black_box(pose)).unwrap());
            }
        });
    }

    #[divan::bench]
    fn feet_free(bencher: Bencher) {
        measure(bencher, Corrections::NONE);
    }

    #[divan::bench]
    fn feet_locked(bencher: Bencher) {
        let mut corrections = Corrections::NONE;
        corrections.foot_contact = true;
        measure(bencher, corrections);
    }

    #[divan::bench]
    fn every_correction(bencher: Bencher) {
        measure(bencher, Corrections::default());
    }
}

/// One hand from OpenXR's joints onto the same skeleton, the conversion included.
#[divan::bench_group(counter = ItemsCount::new(FRAMES))]
mod hand {
    use rcsf::Side;
    use rcsf::hands::{Curls, TrackedHand};

    use super::*;

    fn measure(bencher: Bencher, options: TransferOptions) {
        let (source, target) = (Asset::tracker(&[Side::Left]), converted(&Asset::mannequin(), "mixamo"));
        let closing =
            |time: f64| Curls { curls: [time.sin().abs(); 5], splays: [0.3; 4] }.pose(Side::Left).openxr();
        let frames =
            Vec::from_iter((0..FRAMES).map(|frame| frame as f64 / RATE).map(|time| (time, closing(time))));
        let mut live = rcsf::Retargeter::new(&source, &target, &options, 0, &Budget::default()).unwrap();
        bencher.bench_local(|| {
            for (time, joints) in &frames {
                let hand = TrackedHand::from_openxr(Side::Left, black_box(joints));
                black_box(live.push_hands(*time, &hand).unwrap());
            }
        });
    }

    #[divan::bench]
    fn fingers(bencher: Bencher) {
        measure(bencher, TransferOptions::default());
    }

    #[divan::bench]
    fn pinch_and_arm(bencher: Bencher) {
        let mut options = TransferOptions::default();
        (options.keep_pinch, options.reach_wrists) = (true, true);
        measure(bencher, options);
    }
}
