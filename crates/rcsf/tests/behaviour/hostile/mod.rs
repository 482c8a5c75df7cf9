//! What a stranger may upload: each kind of attack, in every format that can hold it.

mod fuzzed;
mod names;
mod numbers;
mod structures;

use std::collections::BTreeMap;

use rcsf::{Asset, Budget, ConvertOptions, LoadOptions, NoSideFiles, Output, Standard};

use crate::kit::*;

const WRITTEN: [&str; 16] = [
    "glb", "gltf", "vrm", "vrma", "fbx", "usda", "usdz", "dae", "x3d", "bvh", "asf", "amc", "npz", "npy",
    "anim", "llmesh",
];

/// As the command writes it, on the skeleton that the format implies.
fn written(asset: &Asset, extension: &str) -> rcsf::Result<Output> {
    let (name, budget, mut options) =
        (format!("out.{extension}"), Budget::default(), ConvertOptions::default());
    options.to = Standard::implied(&name, asset);
    rcsf::convert(asset, &options, &budget)?.encode(&name, &budget)
}

#[track_caller]
fn read_again(output: &Output) -> Asset {
    let beside: BTreeMap<_, _> =
        output.files.iter().map(|file| (file.name.clone(), file.bytes.clone())).collect();
    let main = &output.files[0];
    rcsf::load_bytes(&main.name, &main.bytes, &beside, &LoadOptions::default(), &Budget::default()).unwrap()
}

fn try_load(name: &str, bytes: &[u8], budget: &Budget) -> rcsf::Result<Asset> {
    rcsf::load_bytes(name, bytes, &NoSideFiles, &LoadOptions::default(), budget)
}
