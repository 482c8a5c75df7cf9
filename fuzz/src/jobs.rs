//! What is done with each input. Any refusal is right. A panic is not, nor a written file that cannot be read.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rcsf::{
    Asset, Budget, ConvertOptions, EncodeOptions, ErrorKind, Limit, LoadOptions, Markers, Profile, Result,
    RetargetOptions, RigOptions, Standard, ValidateOptions,
};

use crate::case::Case;
use crate::doll;

/// Low enough that the most work they allow is quick, so that whatever is slow or large has escaped them.
const LIMITS: [(Limit, u64); 5] = [
    (Limit::DecodedBytes, 16 << 20),
    (Limit::Nodes, 1_000),
    (Limit::Vertices, 20_000),
    (Limit::Keys, 100_000),
    (Limit::Pixels, 1 << 20),
];
pub const OUTPUTS: [&str; 16] = [
    "glb", "gltf", "fbx", "bvh", "usda", "usdz", "dae", "asf", "amc", "vrm", "vrma", "x3d", "npz", "npy",
    "anim", "llmesh",
];
/// Starts the message about a written file that cannot be read.
const UNREADABLE: &str = "unreadable output ";

static DOLL: LazyLock<Asset> = LazyLock::new(doll::asset);

#[derive(Clone, Copy, Debug)]
enum Job {
    Rewrite,
    Convert(&'static str),
    Perform,
    BeAnimated,
    Validate(&'static str),
}

/// Plain rewriting comes up most, because it is the quickest and gives the parsers the most inputs.
const JOBS: [Job; 12] = [
    Job::Rewrite,
    Job::Rewrite,
    Job::Rewrite,
    Job::Rewrite,
    Job::Perform,
    Job::BeAnimated,
    Job::Convert("rcsf"),
    Job::Convert("ue5"),
    Job::Convert("vrm0"),
    Job::Convert("bento"),
    Job::Validate("vrm"),
    Job::Validate("bento"),
];
pub const JOB_COUNT: u8 = JOBS.len() as u8;

fn choices(case: &Case) -> (Job, String) {
    let extension = OUTPUTS[usize::from(case.output) % OUTPUTS.len()];
    (JOBS[usize::from(case.job % JOB_COUNT)], format!("out.{extension}"))
}

pub fn describe(case: &Case) -> String {
    let (job, output) = choices(case);
    format!("{job:?}, written as {output}")
}

/// What tells apart the findings of one line of this file: the format that was written.
pub fn subject(message: &str) -> String {
    let name = message.split_once(UNREADABLE).and_then(|(_, rest)| rest.split(':').next());
    name.map_or_else(String::new, |name| format!("-{name}"))
}

pub fn run(case: &Case) {
    let budget =
        LIMITS.into_iter().fold(Budget::default(), |budget, (limit, most)| budget.with_limit(limit, most));
    let (job, output) = choices(case);
    let done = read(case, &budget).and_then(|asset| {
        serde_json::to_vec(&rcsf::inspect(&asset, &budget)?).expect("an inspection is JSON");
        write(&perform(job, asset, &budget)?, &output, &budget)
    });
    _ = done.map_err(|error| error.to_string());
}

/// A bare mesh as tall and as wide as a body, for markers to lie in.
const BLOCK: &[u8] = b"v -0.9 0 -0.2\nv 0.9 0 -0.2\nv 0.9 1.8 -0.2\nv -0.9 1.8 -0.2\n\
    v -0.9 0 0.2\nv 0.9 0 0.2\nv 0.9 1.8 0.2\nv -0.9 1.8 0.2\n\
    f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

/// The file itself, or the doll as one of rcsf's own files changes it.
fn read(case: &Case, budget: &Budget) -> Result<Asset> {
    let bytes = case.main_file();
    let text = || String::from_utf8_lossy(&bytes);
    let mut options = LoadOptions::default();
    match case.kind.0 {
        "map" => {
            options.map = rcsf::JointMap::parse(&text())?;
            DOLL.clone().corrected(&options, budget)
        }
        "standard" => convert(&DOLL, Some(Standard::parse(&text())?), budget),
        "markers" => {
            let mut options = RigOptions::default();
            options.markers = Some(Markers::parse(&text())?);
            // Rigging takes as long as a thousand other inputs.
            if case.job == u8::MAX {
                let mesh = rcsf::load_bytes(
                    "block.obj",
                    BLOCK,
                    &rcsf::NoSideFiles,
                    &LoadOptions::default(),
                    budget,
                )?;
                rcsf::rig(&mesh, &options, budget)
            } else {
                Ok(DOLL.clone())
            }
        }
        _ => rcsf::load_bytes(&case.name(), &bytes, &case.side_files(), &options, budget),
    }
}

fn perform(job: Job, asset: Asset, budget: &Budget) -> Result<Asset> {
    match job {
        Job::Rewrite => Ok(asset),
        Job::Convert(standard) => convert(&asset, Some(Standard::named(standard)?), budget),
        Job::Perform => rcsf::retarget([&asset], &DOLL, &RetargetOptions::default(), budget),
        Job::BeAnimated => rcsf::retarget([&*DOLL], &asset, &RetargetOptions::default(), budget),
        Job::Validate(profile) => {
            let mut options = ValidateOptions::default();
            options.profile = Some(Profile::load(profile, budget)?);
            rcsf::validate(&asset, &options, budget).map(|_| asset)
        }
    }
}

pub fn convert(asset: &Asset, to: Option<Standard>, budget: &Budget) -> Result<Asset> {
    let mut options = ConvertOptions::default();
    options.to = to;
    rcsf::convert(asset, &options, budget)
}

fn write(asset: &Asset, name: &str, budget: &Budget) -> Result<()> {
    let implied = Standard::implied(name, asset).map(|to| convert(asset, Some(to), budget)).transpose()?;
    let mut options = EncodeOptions::default();
    options.split_clips = asset.clip_names().len() > 1 && !matches!(name, "out.glb" | "out.fbx" | "out.dae");
    let files = implied.as_ref().unwrap_or(asset).encode_with(name, &options, budget)?.files;

    let beside: BTreeMap<_, _> = files.iter().map(|file| (file.name.clone(), file.bytes.clone())).collect();
    let again = rcsf::load_bytes(&files[0].name, &files[0].bytes, &beside, &LoadOptions::default(), budget);
    match again {
        Err(error) if error.kind() == ErrorKind::Corrupt => panic!("{UNREADABLE}{name}: {error}"),
        _ => Ok(()),
    }
}
