//! Humanoid interchange: recognises any humanoid rig, retargets motion onto it and converts it between skeleton
//! standards, with no set-up.
//!
//! ```
//! use rcsf::{Asset, Budget, LoadOptions, RetargetOptions};
//!
//! # fn main() -> rcsf::Result<()> {
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh");
//! let budget = Budget::default();
//! let walk = rcsf::load(path, &LoadOptions::default(), &budget)?;
//! let walking = rcsf::retarget([&walk], &Asset::mannequin(), &RetargetOptions::default(), &budget)?;
//! let written = walking.encode("walking.glb", &budget)?;
//!
//! assert!(written.files[0].bytes.starts_with(b"glTF"));
//! for finding in written.report.findings() {
//!     println!("{finding}");
//! }
//! # Ok(())
//! # }
//! ```
//!
//! Every operation takes a [`Budget`] and leaves its inputs as they are. Its result carries a [`Report`] of
//! what was assumed, changed and lost on the way to it.
//!
//! What is documented here keeps working in later releases. Items that are hidden from these pages, and the crates
//! `rcsf-*`, are internal.

mod animation;
mod asset;
mod batch;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compare;
mod convert;
mod digest;
mod encode;
mod folder;
mod frames;
mod gate;
pub mod hands;
mod inspect;
mod live;
mod load;
mod map_file;
mod poses;
mod positions;
mod preview;
mod retarget;
mod rig;
mod save;
mod skeleton;
mod skeleton_bone;
mod snapshot;
mod space;
mod staging;
mod standard;
mod standards;
#[cfg(feature = "studio")]
mod studio;
mod transform;
mod upload;
mod validate;
mod vrm;
mod walk;
mod wear;

pub use asset::Asset;
pub use batch::{
    BATCH_STAGE, BatchOptions, Cause, FindingCount, Product, Recipe, Row, Shard, Status, Summary, batch,
};
#[cfg(feature = "cli")]
pub use cli::request::{OptionInfo, Request, Response};
pub use compare::{ClipComparison, CompareOptions, Comparison, compare};
pub use convert::{ConvertOptions, convert};
pub use encode::EncodeOptions;
pub use frames::{FootContacts, FrameOptions, Frames, RootTravel};
pub use inspect::{ClipSummary, Contents, Inspection, JointMatch, PoseSummary, SpaceSummary, inspect};
pub use live::Retargeter;
pub use load::{Companion, LoadOptions, load, load_bytes};
pub use map_file::JointMap;
pub use poses::Poses;
pub use positions::{Positions, from_positions};
pub use preview::{PreviewOptions, preview};
pub use rcsf_formats::second_life::{AnimOptions, HandPose};
pub use rcsf_formats::{Format, NoSideFiles, OutputFile, Resolver, RotationOrder};
pub use rcsf_humanoid::{Evidence, RestKind};
pub use rcsf_motion::{
    AngleFigures, EffectorFigures, Fidelity, JointChanges, Offender, RangeFigures, SlideFigures,
};
pub use rcsf_motion::{Corrections, Reduction, RootMotion, TransferOptions};
pub use rcsf_rig::gate::Outcome;
pub use rcsf_rig::{Conversion, Cost, KeptJoint, Lod, LostJoint, SurfaceChange, Upload};
pub use rcsf_scene::{
    Axis, Budget, Cancel, Error, ErrorKind, Finding, FindingKind, Limit, Progress, Report, Result,
};
pub use rcsf_skeleton::{Joint, NotAJoint, Side};
pub use retarget::{ClipReport, RetargetOptions, retarget};
pub use rig::{Markers, RigOptions, propose_markers, rig};
pub use save::{Output, SaveOptions};
pub use skeleton::{Skeleton, from_skeleton};
pub use skeleton_bone::BoneOptions;
pub use space::{Handedness, Space};
pub use standard::Standard;
pub use standards::{ListedJoint, MappedJoint, Mapping, StandardSummary, Tier};
pub use transform::Transform;
pub use validate::{Farthest, Profile, ValidateOptions, Validation, Violation, validate};
pub use vrm::{Permission, Springs, VrmOptions};
pub use walk::find_inputs;
pub use wear::{WearOptions, wear};
