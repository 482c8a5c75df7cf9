//! The command line.

use std::path::PathBuf;
use std::slice::from_ref;

use crate::{Axis, Limit, RootMotion};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::cli::batch::{Batching, Deriving};
use crate::cli::encoding::Encoding;

/// Recognises any humanoid rig, retargets motion onto it and converts it between standards, with no set-up.
#[derive(Parser)]
#[command(
    name = "rcsf",
    version,
    after_help = "Examples:\n  rcsf retarget walk.bvh --onto hero.fbx -o hero.glb\n  rcsf convert hero.fbx --to vrm -o hero.vrm\n  rcsf retarget clips/ --onto hero.fbx -o out/ --format glb"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print the report as JSON on standard output
    #[arg(long, global = true, help_heading = "Any command")]
    pub json: bool,
    /// Replace output files that exist (never an input)
    #[arg(long, global = true, help_heading = "Any command")]
    pub force: bool,
    /// Raise or lower a limit: input-bytes, decoded-bytes, nodes, depth, vertices, keys, pixels or seconds
    #[arg(long, global = true, value_name = "NAME=N", value_parser = limit, help_heading = "Any command")]
    pub limit: Vec<(Limit, u64)>,
    /// Print how long each stage took, and its longest gap between two chances to cancel
    #[arg(long, global = true, help_heading = "Any command")]
    pub timings: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show what a file holds, and which of its nodes is which joint
    Inspect(Inspect),
    /// Play clips on a character
    Retarget(Retarget),
    /// Write a file in another format, or with --to on another skeleton
    Convert(Convert),
    /// Give a bare mesh a skeleton and skin weights
    Rig(crate::cli::rig::Rig),
    /// List every way in which a character breaks the rules of a standard
    Validate(crate::cli::validate::Validate),
    /// List the standards, one's joints, or the mapping between two
    Standards(crate::cli::standards::Standards),
    /// Measure what a result keeps of its source's joints and motion
    Compare(crate::cli::compare::Compare),
    /// Draw files side by side, as a PNG contact sheet or a GIF
    Preview(crate::cli::preview::Preview),
    /// Do these jobs by eye, on a page in your browser
    Studio(crate::cli::studio::Studio),
    /// Print a script that completes these commands in a shell
    Completions(crate::cli::manual::Completions),
    /// Print the man page
    Man,
}

impl Command {
    /// The files that it names to be read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let (files, more, reading) = match self {
            Self::Inspect(args) => (&args.file[..], [None, None], &args.reading),
            Self::Retarget(args) => {
                (&args.motion[..], [Some(&args.onto), args.onto_map.as_ref()], &args.reading)
            }
            Self::Convert(args) => (&args.input[..], [None, None], &args.reading),
            Self::Rig(args) => (&args.mesh[..], [args.like.as_ref(), args.markers.as_ref()], &args.reading),
            Self::Validate(args) => return args.inputs(),
            Self::Standards(_) | Self::Completions(_) | Self::Man => return Vec::new(),
            Self::Studio(args) => return args.file.clone(),
            Self::Compare(args) => {
                (from_ref(&args.source), [Some(&args.result), args.result_map.as_ref()], &args.reading)
            }
            Self::Preview(args) => (&args.file[..], [None, None], &args.reading),
        };
        files.iter().chain(more.into_iter().flatten()).chain(&reading.map).cloned().collect()
    }
}

/// Corrections to the first file of a command.
#[derive(Args)]
#[command(next_help_heading = "Corrections to what is read")]
pub struct Reading {
    /// A TOML file that corrects the automatic joint map
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// The file's unit: m, dm, cm, mm, in, ft, or its length in metres
    #[arg(long, value_parser = unit)]
    pub unit: Option<f64>,
    /// The file's axis that points up: x, y, z, -x, -y or -z
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    pub up: Option<Axis>,
    /// Frames a second of a motion whose file does not say, such as an .amc or an .npy
    #[arg(long, value_name = "FPS")]
    pub in_fps: Option<f64>,
    /// An .amc's skeleton [default: the .asf beside it whose name starts its own]
    #[arg(long, value_name = "ASF")]
    pub skeleton: Option<PathBuf>,
    /// Your own SMPL, SMPL-H or SMPL-X model, which gives an .npz's poses their joints and mesh
    #[arg(long, value_name = "NPZ")]
    pub body_model: Option<PathBuf>,
    /// Look for any file's textures in this folder too, and not only in its own
    #[arg(long, value_name = "FOLDER")]
    pub textures: Option<PathBuf>,
}

#[derive(Args)]
pub struct Inspect {
    /// A character or a motion. Several, or a folder, give a line each
    #[arg(required = true)]
    pub file: Vec<PathBuf>,
    /// Write the joint map as a TOML file, to correct and pass to --map or --onto-map
    #[arg(long, value_name = "MAP")]
    pub save_map: Option<PathBuf>,
    #[command(flatten)]
    pub batching: Batching,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
pub struct Retarget {
    /// Files with clips, or folders of them
    #[arg(required = true)]
    pub motion: Vec<PathBuf>,
    /// The character's file; or `mannequin`, or a standard's name, for the built-in body
    #[arg(long, value_name = "CHARACTER")]
    pub onto: PathBuf,
    /// The file to write: .glb, .gltf, .vrm, .fbx, .usda, .usdz, .dae, .x3d, .llmesh, .bvh, .vrma, .anim, .amc, .asf,
    /// .npz, .npy or .jsonl. With --format, a folder
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Take only the clip of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub clip: Vec<String>,
    /// Resample to this many keys a second [default: the source's spacing]
    #[arg(long)]
    pub fps: Option<f64>,
    /// Take only this part of each clip, in seconds; either end may be left out
    #[arg(long, value_name = "START..END", value_parser = range)]
    pub range: Option<(Option<f64>, Option<f64>)>,
    /// Remove keys as long as nothing moves by more than this, such as 1mm or 0.001 (metres)
    #[arg(long, value_name = "LENGTH", value_parser = length)]
    pub tolerance: Option<f64>,
    #[command(flatten)]
    pub transfer: Transfer,
    #[command(flatten)]
    pub deriving: Deriving,
    #[command(flatten)]
    pub corrections: Corrections,
    #[command(flatten)]
    pub converting: crate::cli::converting::Converting,
    #[command(flatten)]
    pub encoding: Encoding,
    #[command(flatten)]
    pub reading: Reading,
    /// As --map, for the character
    #[arg(long, value_name = "FILE")]
    pub onto_map: Option<PathBuf>,
    /// As --unit, for the character
    #[arg(long, value_name = "UNIT", value_parser = unit)]
    pub onto_unit: Option<f64>,
    /// As --up, for the character
    #[arg(long, value_name = "AXIS", allow_hyphen_values = true)]
    pub onto_up: Option<Axis>,
}

// What a live capture takes too.
#[derive(Args)]
pub struct Transfer {
    /// What becomes of the travel over the floor
    #[arg(long, value_name = "HOW", default_value = "keep", value_parser = root_motion())]
    pub root_motion: RootMotion,
    /// Swap left and right
    #[arg(long)]
    pub mirror: bool,
    /// Move hanging arms away from the body, or with a minus towards it
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, allow_negative_numbers = true)]
    pub arm_spacing: f64,
    /// From or onto a lone hand: keep a pinch closed on fingers of other lengths
    #[arg(long)]
    pub keep_pinch: bool,
    /// From a lone hand: bring the body's wrist to the tracked one, and do not move its fingers alone
    #[arg(long)]
    pub reach_wrists: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Corrections to the motion")]
pub struct Corrections {
    /// Transfer rotations and hip travel only, with no correction
    #[arg(long)]
    pub exact: bool,
    /// Do not hold planted feet still and on the floor
    #[arg(long)]
    pub no_foot_contact: bool,
    /// Do not keep touches, or arms out of the body
    #[arg(long)]
    pub no_body_contact: bool,
    /// Do not drive twist joints or share out the forearm's roll
    #[arg(long)]
    pub no_twist: bool,
    /// Do not move IK targets with their hands and feet
    #[arg(long)]
    pub no_ik_joints: bool,
}

#[derive(Args)]
pub struct Convert {
    /// Any file that rcsf reads, or `mannequin`; with --format, any number of files and folders
    #[arg(required = true)]
    pub input: Vec<PathBuf>,
    /// The file to write: .glb, .gltf, .vrm, .fbx, .usda, .usdz, .dae, .x3d, .llmesh, .bvh, .vrma, .anim, .amc, .asf,
    /// .npz, .npy or .jsonl. With --format, a folder
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Keep only the clip of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    pub clip: Vec<String>,
    /// Keep only this part of each clip, in seconds; either end may be left out
    #[arg(long, value_name = "START..END", value_parser = range)]
    pub range: Option<(Option<f64>, Option<f64>)>,
    /// Resample to this many keys a second [default: the input's keys]
    #[arg(long)]
    pub fps: Option<f64>,
    #[command(flatten)]
    pub deriving: Deriving,
    #[command(flatten)]
    pub converting: crate::cli::converting::Converting,
    #[command(flatten)]
    pub encoding: Encoding,
    #[command(flatten)]
    pub reading: Reading,
}

const UNITS: [(&str, f64); 6] =
    [("m", 1.0), ("dm", 0.1), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254), ("ft", 0.3048)];

pub fn unit(text: &str) -> Result<f64, String> {
    let named = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, metres)| metres);
    named.or(text.parse().ok()).ok_or_else(|| "give m, dm, cm, mm, in, ft, or a length in metres".to_owned())
}

fn length(text: &str) -> Result<f64, String> {
    let (number, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let metres = if suffix.is_empty() { Some(1.0) } else { unit(suffix).ok() };
    let length = number.trim().parse::<f64>().ok().zip(metres).map(|(number, metres)| number * metres);
    length.ok_or_else(|| "give a length, as in 1mm or 0.001".to_owned())
}

pub fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, most) = text.split_once('=').unwrap_or((text, ""));
    Limit::all().find(|limit| limit.name() == name).zip(most.parse().ok()).ok_or_else(|| {
        format!(
            "give NAME=N, with a whole number and one of {}",
            Limit::all().map(Limit::name).collect::<Vec<_>>().join(", ")
        )
    })
}

pub fn range(text: &str) -> Result<(Option<f64>, Option<f64>), String> {
    let seconds = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
    let ends = text.split_once("..").and_then(|(start, end)| seconds(start).zip(seconds(end)));
    ends.ok_or_else(|| "give seconds, as in 1.5..4, 2.. or ..10, or 2..2 for one pose".to_owned())
}

fn root_motion() -> impl TypedValueParser<Value = RootMotion> {
    choice(&[
        ("keep", RootMotion::Keep, "The hips carry it"),
        ("extract", RootMotion::Extract, "A root joint carries it, which is added if there is none"),
        ("in-place", RootMotion::InPlace, "It is removed"),
    ])
}

/// Parses one of several words, each given with its value and its help.
pub fn choice<T>(choices: &'static [(&str, T, &str)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Default + Send + Sync,
{
    let names =
        PossibleValuesParser::new(choices.iter().map(|(name, _, help)| {
            PossibleValue::new(name).help(Some(*help).filter(|help| !help.is_empty()))
        }));
    names
        .map(|name| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).unwrap_or_default())
}
