//! Each stage of a retarget.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use rcsf::{Budget, Format, Report, RetargetOptions};
use rcsf_humanoid::JointMap;

use crate::fixtures::*;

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
        measure(bencher, Format::Glb, &super::glb(&retargeted()));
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
