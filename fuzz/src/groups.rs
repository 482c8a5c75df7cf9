//! The parsers that are fuzzed together, because they share code.

/// How an input's parts become a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// The first is the file, and the others lie beside it.
    Loose,
    /// They are the members of an archive.
    Zip,
    /// They are the compressed blocks of a Second Life mesh.
    MeshAsset,
}

/// An extension, and how files that have it are made.
pub type Kind = (&'static str, Packing);

pub struct Group {
    pub name: &'static str,
    pub kinds: &'static [Kind],
}

use Packing::{Loose, MeshAsset, Zip};

pub static GROUPS: [Group; 12] = [
    Group { name: "bvh", kinds: &[("bvh", Loose)] },
    Group { name: "gltf", kinds: &[("gltf", Loose), ("glb", Loose), ("vrm", Loose), ("vrma", Loose)] },
    Group { name: "fbx", kinds: &[("fbx", Loose)] },
    Group { name: "usda", kinds: &[("usda", Loose)] },
    Group { name: "usdc", kinds: &[("usdc", Loose), ("usdz", Loose), ("usdz", Zip)] },
    Group { name: "dae", kinds: &[("dae", Loose)] },
    Group { name: "acclaim", kinds: &[("asf", Loose), ("amc", Loose)] },
    Group { name: "x3d", kinds: &[("x3d", Loose)] },
    Group { name: "smpl", kinds: &[("npy", Loose), ("npz", Loose), ("npz", Zip)] },
    Group { name: "meshes", kinds: &[("obj", Loose), ("stl", Loose), ("ply", Loose)] },
    Group { name: "second-life", kinds: &[("anim", Loose), ("llmesh", Loose), ("llmesh", MeshAsset)] },
    Group {
        name: "own",
        kinds: &[("map", Loose), ("standard", Loose), ("markers", Loose), ("jsonl", Loose)],
    },
];
