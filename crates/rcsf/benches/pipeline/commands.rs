//! The work of each command, from its input's bytes to its output's.

use divan::Bencher;
use rcsf::{Asset, BatchOptions, Budget, EncodeOptions, Product, Profile, Recipe, Standard, ValidateOptions};

use crate::fixtures::*;

/// Times some work on the mannequin with the capture, as it is loaded from a GLB.
fn measure<T>(bencher: Bencher, work: impl Fn(&Asset, &Budget) -> rcsf::Result<T>) {
    let bytes = glb(&retargeted());
    bencher.bench_local(|| work(&load("moving.glb", &bytes), &Budget::default()).unwrap());
}

#[divan::bench]
fn inspect(bencher: Bencher) {
    measure(bencher, rcsf::inspect);
}

#[divan::bench]
fn retarget(bencher: Bencher) {
    let (capture, character) = (long_bvh(), glb(&Asset::mannequin()));
    bencher.bench(|| {
        let (capture, character) = (load("long.bvh", &capture), load("character.glb", &character));
        glb(&rcsf::retarget([&capture], &character, &Default::default(), &Budget::default()).unwrap())
    });
}

#[divan::bench(args = ["ue5", "vrm", "bento"], sample_count = 10)]
fn convert_skeleton(bencher: Bencher, standard: &str) {
    measure(bencher, |asset, _| Ok(glb(&converted(asset, standard))));
}

#[divan::bench(args = ["out.fbx", "out.usda", "out.dae", "out.bvh"], sample_count = 10)]
fn convert_format(bencher: Bencher, name: &str) {
    measure(bencher, |asset, budget| asset.encode_with(name, &EncodeOptions::default(), budget));
}

#[divan::bench(sample_count = 10)]
fn rig(bencher: Bencher) {
    let (mut bare, mut report) = (rcsf_rig::mannequin(), rcsf::Report::default());
    bare.skins.clear();
    bare.nodes.iter_mut().for_each(|node| node.skin = None);
    for primitive in bare.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        std::sync::Arc::make_mut(&mut primitive.vertices).influences.clear();
    }
    let bytes =
        rcsf::Format::write(&bare, "body.glb", &Budget::default(), &mut report).unwrap().remove(0).bytes;
    bencher.bench(|| {
        glb(&rcsf::rig(&load("body.glb", &bytes), &Default::default(), &Budget::default()).unwrap())
    });
}

#[divan::bench]
fn validate(bencher: Bencher) {
    let mut options = ValidateOptions::default();
    options.profile = Some(Profile::Standard(Standard::named("rcsf").unwrap()));
    measure(bencher, |asset, budget| rcsf::validate(asset, &options, budget));
}

#[divan::bench]
fn compare(bencher: Bencher) {
    let capture = long_bvh();
    measure(bencher, |asset, budget| {
        rcsf::compare(&load("long.bvh", &capture), asset, &Default::default(), budget)
    });
}

#[divan::bench(sample_count = 10)]
fn preview(bencher: Bencher) {
    measure(bencher, |asset, budget| rcsf::preview([asset], "look.png", &Default::default(), budget));
}

#[divan::bench]
fn standards() -> rcsf::Mapping {
    Standard::named("mixamo").unwrap().mapping_to(&Standard::named("ue5").unwrap())
}

/// Twenty short clips onto one character, from disk to disk.
#[divan::bench(sample_count = 10)]
fn batch(bencher: Bencher) {
    let (clips, character) = (tempfile::tempdir().unwrap(), Asset::mannequin());
    for index in 0..20 {
        std::fs::write(clips.path().join(format!("{index}.bvh")), WALK).unwrap();
    }
    let work = |clip: &Asset, name: &str, budget: &Budget| {
        rcsf::retarget([clip], &character, &Default::default(), budget)?
            .encode(name, budget)
            .map(Product::from)
    };
    bencher.with_inputs(|| tempfile::tempdir().unwrap()).bench_local_refs(|out| {
        let mut options = BatchOptions::default();
        options.recipe = Some(Recipe::new(out.path(), "glb", "retarget"));
        assert_eq!(rcsf::batch([&clips], &options, &Budget::default(), work, |_| {}).unwrap().done, 20);
    });
}
