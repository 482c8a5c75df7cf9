//! Each stage of a retarget, on a capture of 2,750 frames and the mannequin. Items are frames.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use rcsf::{Asset, Budget, Format, JointMap, LoadOptions, NoSideFiles, Report, RetargetOptions};
use rcsf_humanoid::Humanoid;
use rcsf_motion::{Retargeter, Rig};
use rcsf_scene::{Placement, Transform};

/// As many as a typical capture has: 23 seconds at 120 a second.
const FRAMES: usize = 2750;

fn main() {
    divan::main();
}

/// The sample walk, played forwards and backwards in turn so that it never jumps.
fn long_bvh() -> Vec<u8> {
    let (skeleton, motion) = include_str!("../../../samples/walk.bvh").split_once("MOTION").unwrap();
    let mut lines = motion.lines().skip_while(|line| !line.starts_with("Frame Time"));
    let frame_time = lines.next().unwrap();
    let rows: Vec<&str> = lines.collect();
    let back = rows[1..rows.len() - 1].iter().rev();
    let rows: Vec<&str> = rows.iter().chain(back).cycle().take(FRAMES).copied().collect();
    format!("{skeleton}MOTION\nFrames: {FRAMES}\n{frame_time}\n{}\n", rows.join("\n")).into_bytes()
}

/// The capture and the mannequin, each with its humanoid found already.
fn identified_pair() -> [Asset; 2] {
    let budget = Budget::default();
    let capture = rcsf::load_bytes("long.bvh", &long_bvh(), &NoSideFiles, &LoadOptions::default(), &budget);
    let pair = [capture.unwrap(), Asset::mannequin()];
    assert!(pair.iter().all(|asset| rcsf::inspect(asset, &budget).unwrap().humanoid));
    pair
}

fn retargeted() -> Asset {
    let [capture, mannequin] = identified_pair();
    rcsf::retarget([&capture], &mannequin, &RetargetOptions::default(), &Budget::default()).unwrap()
}

fn read(format: Format, bytes: &[u8]) -> rcsf_scene::Asset {
    format.read(bytes, &NoSideFiles, &Budget::default(), &mut Report::default()).unwrap()
}

/// A scene in metres, with its humanoid.
struct Body {
    scene: rcsf_scene::Asset,
    humanoid: Humanoid,
    map: JointMap,
}

impl Body {
    fn new(mut scene: rcsf_scene::Asset) -> Self {
        let (map, budget) = (JointMap::default(), Budget::default());
        let found = rcsf_humanoid::identify_and_settle(&mut scene, &map, &budget, &mut Report::default());
        Self { humanoid: found.unwrap(), scene, map }
    }

    fn capture() -> Self {
        Self::new(read(Format::Bvh, &long_bvh()))
    }

    fn rig(&self) -> Rig<'_> {
        Rig { name: "", asset: &self.scene, body: &self.humanoid, map: &self.map }
    }

    /// Every node's local transform, at each frame of the clip.
    fn poses(&self) -> Vec<Vec<Transform>> {
        let clip = &self.scene.clips[0];
        let time = |frame: usize| clip.duration() * frame as f32 / (FRAMES - 1) as f32;
        (0..FRAMES).map(|frame| self.scene.pose_at(clip, time(frame)).locals).collect()
    }
}

mod reading {
    use super::*;

    fn measure(bencher: Bencher, format: Format, bytes: &[u8]) {
        bencher.counter(BytesCount::of_slice(bytes)).bench(|| read(format, black_box(bytes)));
    }

    #[divan::bench]
    fn bvh(bencher: Bencher) {
        measure(bencher, Format::Bvh, &long_bvh());
    }

    #[divan::bench]
    fn glb(bencher: Bencher) {
        let written = retargeted().encode("out.glb", &Budget::default()).unwrap();
        measure(bencher, Format::Glb, &written.files[0].bytes);
    }
}

mod identifying {
    use super::*;

    fn measure(bencher: Bencher, scene: &rcsf_scene::Asset) {
        let (map, budget) = (JointMap::default(), Budget::default());
        bencher.bench(|| {
            rcsf_humanoid::identify(black_box(scene), &map, &budget, &mut Report::default()).unwrap()
        });
    }

    #[divan::bench]
    fn capture(bencher: Bencher) {
        measure(bencher, &read(Format::Bvh, &long_bvh()));
    }

    #[divan::bench]
    fn mannequin(bencher: Bencher) {
        measure(bencher, &rcsf_rig::mannequin());
    }
}

#[divan::bench_group(counter = ItemsCount::new(FRAMES))]
mod transfer {
    use super::*;

    fn whole_clip(bencher: Bencher, exact: bool) {
        let ([capture, mannequin], budget) = (identified_pair(), Budget::default());
        let mut options = RetargetOptions::default();
        options.exact = exact;
        bencher.bench(|| rcsf::retarget([black_box(&capture)], &mannequin, &options, &budget).unwrap());
    }

    #[divan::bench]
    fn clip_default(bencher: Bencher) {
        whole_clip(bencher, false);
    }

    #[divan::bench]
    fn clip_exact(bencher: Bencher) {
        whole_clip(bencher, true);
    }

    /// One call for each pose, as in live use.
    #[divan::bench]
    fn frames_apply(bencher: Bencher) {
        let (source, target) = (Body::capture(), Body::new(rcsf_rig::mannequin()));
        let (poses, mut result) = (source.poses(), target.scene.rest_pose().locals);
        let mut retargeter =
            Retargeter::new(source.rig(), target.rig(), &Default::default(), &mut Report::default()).unwrap();
        bencher.bench_local(|| {
            for pose in &poses {
                retargeter.apply(black_box(pose), black_box(&mut result));
            }
        });
    }

    /// The yardstick for `frames_apply`: one pass over the source's nodes, which any player must make.
    #[divan::bench]
    fn frames_forward_kinematics(bencher: Bencher) {
        let source = Body::capture();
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

/// One pose at a time through the public Retargeter, with a tenth of a second's delay.
#[divan::bench_group(counter = ItemsCount::new(FRAMES))]
mod live {
    use rcsf::{Corrections, TransferOptions};

    use super::*;

    /// The sample's, in poses a second.
    const RATE: f64 = 30.0;
    const DELAY: usize = 3;

    fn measure(bencher: Bencher, corrections: Corrections) {
        let ([capture, mannequin], budget) = (identified_pair(), Budget::default());
        let times = (0..FRAMES).map(|frame| frame as f64 / RATE);
        let poses: Vec<_> = times.map(|time| (time, capture.pose_at(0, time).unwrap())).collect();
        let mut options = TransferOptions::default();
        options.corrections = corrections;
        let prepare = || rcsf::Retargeter::new(&capture, &mannequin, &options, DELAY, &budget).unwrap();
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

mod writing {
    use super::*;

    #[divan::bench(args = ["out.glb", "out.gltf"])]
    fn result(bencher: Bencher, name: &str) {
        let (result, budget) = (retargeted(), Budget::default());
        let encode = || black_box(&result).encode(name, &budget).unwrap();
        let bytes: usize = encode().files.iter().map(|file| file.bytes.len()).sum();
        bencher.counter(BytesCount::new(bytes)).bench(encode);
    }
}
