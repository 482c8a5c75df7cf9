//! Every way in which a file breaks the rules of a profile.

use std::collections::BTreeMap;
use std::path::Path;

pub use rcsf_humanoid::rules::Violation;
use rcsf_humanoid::rules::{self, Rule, Subject, Violations};
use rcsf_motion::{RangeFigures, Rig};
use rcsf_scene::{Budget, Code, ErrorKind, FindingKind, Report, Result};
use serde::Serialize;

use crate::{Asset, Standard};

const OUT_OF_RANGE: Rule = Rule(
    Code::warning("range-of-motion"),
    "Look at the joint with `rcsf preview`, and unless the pose is meant, correct its keys",
);

const SKELETON_BONE: &str = "khr-skeleton-bone";

/// A set of rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Profile {
    /// A standard's joints, hierarchy, facing, pose and axes, with human proportions and range of motion.
    Standard(Standard),
    /// The requirements of the glTF extension `KHR_skeleton_bone`.
    SkeletonBone,
}

impl Profile {
    /// What `--as` takes: `khr-skeleton-bone`, or anything that [`Standard::load`] takes.
    pub fn load(name_or_path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let path = name_or_path.as_ref();
        if path.to_string_lossy().replace('_', "-").eq_ignore_ascii_case(SKELETON_BONE) {
            return Ok(Self::SkeletonBone);
        }
        Standard::load(path, budget).map(Self::Standard).map_err(|error| {
            if error.kind() != ErrorKind::InvalidOption || path.extension().is_some() {
                return error;
            }
            let names = Vec::from_iter(Standard::names().chain([SKELETON_BONE])).join(", ");
            error.with_remedy(format!("Give one of {names}, a character's file, or a .toml table"))
        })
    }

    /// Its name, such as `vrm` or `khr-skeleton-bone`.
    pub fn name(&self) -> &str {
        match self {
            Self::Standard(standard) => standard.name(),
            Self::SkeletonBone => SKELETON_BONE,
        }
    }
}

impl From<Standard> for Profile {
    fn from(standard: Standard) -> Self {
        Self::Standard(standard)
    }
}

/// How to validate.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ValidateOptions {
    /// The rules to keep. By default those of a VRM's own version, and of RCSF for any other file.
    pub profile: Option<Profile>,
}

/// The result of [`validate`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// The path or name that the file was loaded under.
    pub file: String,
    /// The names of the profiles that it was held to.
    pub profiles: Vec<String>,
    /// Whether no violation is an error.
    pub valid: bool,
    /// Every violation: the errors, and then the warnings.
    pub findings: Vec<Violation>,
    /// What was assumed in reading the file and finding its humanoid.
    #[serde(rename = "reading", serialize_with = "as_list")]
    pub report: Report,
}

fn as_list<S: serde::Serializer>(report: &Report, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    report.findings().serialize(serializer)
}

/// Lists every rule that a file breaks. A file that uses `KHR_skeleton_bone` is held to that too.
///
/// A broken rule is no failure: see [`Validation::valid`].
///
/// ```
/// use rcsf::{Asset, Budget, Profile, ValidateOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// let (body, budget, mut options) = (Asset::mannequin(), Budget::default(), ValidateOptions::default());
/// assert!(rcsf::validate(&body, &options, &budget)?.valid);
///
/// options.profile = Some(Profile::load("ue5", &budget)?);
/// let found = rcsf::validate(&body, &options, &budget)?;
/// assert!(found.findings.iter().any(|fault| fault.joint.as_deref() == Some("pelvis")));
/// # Ok(())
/// # }
/// ```
pub fn validate(asset: &Asset, options: &ValidateOptions, budget: &Budget) -> Result<Validation> {
    let scene = &asset.scene;
    let own = || Standard::named(scene.declared_map.as_ref().map_or("rcsf", |table| &table.standard));
    let mut profiles = vec![options.profile.clone().map_or_else(|| own().map(Profile::Standard), Ok)?];
    if scene.uses_skeleton_bone() && !matches!(profiles[0], Profile::SkeletonBone) {
        profiles.push(Profile::SkeletonBone);
    }

    let (mut found, mut report) = (Violations::new(&asset.name, scene), asset.report.clone());
    for profile in &profiles {
        match profile {
            Profile::SkeletonBone => rules::check_skeleton_bone(&Subject::new(scene, None)?, &mut found),
            Profile::Standard(standard) => {
                report = asset.full_report(budget)?;
                report.absorb(standard.report.clone(), standard.name());
                let body = asset.identified(budget)?.humanoid.as_ref().ok();
                rules::check_standard(&Subject::new(scene, body)?, &standard.table, budget, &mut found)?;
                if body.is_some() {
                    check_range(asset, asset.rig(budget)?, budget, &mut found)?;
                }
            }
        }
    }
    let findings = found.into_list();
    Ok(Validation {
        file: asset.name.clone(),
        profiles: profiles.iter().map(|profile| profile.name().to_owned()).collect(),
        valid: findings.iter().all(|violation| violation.kind != FindingKind::Error),
        findings,
        report,
    })
}

/// One warning for each joint, which names the clip in which it goes farthest.
fn check_range(asset: &Asset, rig: Rig<'_>, budget: &Budget, found: &mut Violations<'_>) -> Result<()> {
    let mut offences = BTreeMap::<_, Vec<_>>::new();
    for (index, clip) in asset.scene.clips.iter().enumerate().filter(|(_, clip)| !clip.tracks.is_empty()) {
        for offender in RangeFigures::of(rig, clip, budget)?.joints {
            offences.entry(offender.joint).or_default().push((
                offender.worst_excess_deg,
                offender.frames,
                index,
            ));
        }
    }
    for (joint, clips) in offences {
        let worst = clips.iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((&(degrees, frames, clip), node)) = worst.zip(rig.body.node(joint)) else { continue };
        let clip = asset.clip_name(clip);
        let others =
            if clips.len() > 1 { format!(", the worst of {} clips", clips.len()) } else { String::new() };
        let message = format!(
            "it goes up to {degrees:.1} degrees past a human's range in {frames} frames of {clip:?}{others}"
        );
        found.add(&OUT_OF_RANGE, node, message);
    }
    Ok(())
}
