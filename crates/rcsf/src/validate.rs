//! Every way in which a file breaks the rules of a profile.

use std::collections::BTreeMap;
use std::path::Path;

pub use rcsf_humanoid::rules::Violation;
use rcsf_humanoid::rules::{self, Rule, Subject, Violations};
use rcsf_motion::{RangeFigures, Rig};
use rcsf_rig::gate::{Expected, Outcome, Verdict};
use rcsf_scene::{Axis, Budget, Code, Error, ErrorKind, FindingKind, Report, Result};
use serde::Serialize;

use crate::animation::check_animation;
use crate::{Asset, Format, Standard, gate};

const OUT_OF_RANGE: Rule = Rule(
    Code::warning("range-of-motion"),
    "Look at the joint with `rcsf preview`, and unless the pose is meant, correct its keys",
);

const SKELETON_BONE: &str = "khr-skeleton-bone";
const BENTO_STOCK: &str = "bento-stock";
/// The profiles that are no standards.
const OTHERS: [(&str, Profile); 2] =
    [(SKELETON_BONE, Profile::SkeletonBone), (BENTO_STOCK, Profile::BentoStock)];

/// A set of rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Profile {
    /// A standard's joints, hierarchy, facing, pose and axes, with human proportions and range of motion. For `bento`
    /// and `homeworldz` it is the gate, which judges the file as their uploaders read it.
    Standard(Standard),
    /// The requirements of the glTF extension `KHR_skeleton_bone`.
    SkeletonBone,
    /// Every joint with weight was bound within 5 mm of its place in Second Life's stock skeleton.
    BentoStock,
}

impl Profile {
    /// What `--as` takes: `khr-skeleton-bone`, `bento-stock`, or anything that [`Standard::load`] takes.
    pub fn load(name_or_path: impl AsRef<Path>, budget: &Budget) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy().replace('_', "-");
        if let Some((_, profile)) = OTHERS.into_iter().find(|row| row.0.eq_ignore_ascii_case(&name)) {
            return Ok(profile);
        }
        Standard::load(path, budget).map(Self::Standard).map_err(|error| {
            if error.kind() != ErrorKind::InvalidOption || path.extension().is_some() {
                return error;
            }
            let names = Vec::from_iter(Standard::names().chain(OTHERS.map(|row| row.0))).join(", ");
            error.with_remedy(format!("Give one of {names}, a character's file, or a .toml table"))
        })
    }

    /// Its name, such as `vrm` or `khr-skeleton-bone`.
    pub fn name(&self) -> &str {
        match self {
            Self::Standard(standard) => standard.name(),
            Self::SkeletonBone => SKELETON_BONE,
            Self::BentoStock => BENTO_STOCK,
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
    /// The rules to keep. By default those of a VRM's own version, or of the standard whose names it has, or else RCSF's.
    pub profile: Option<Profile>,
    /// For Second Life's profiles, more files that the same avatar wears.
    pub with: Vec<Asset>,
}

/// The result of [`validate`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// The path or name that the file was loaded under.
    pub file: String,
    /// The names of the profiles that it was held to.
    pub profiles: Vec<String>,
    /// Whether no violation is an error, and any outcome is [`Outcome::Agrees`].
    pub valid: bool,
    /// For Second Life's profiles, what the check came to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// For `bento-stock`, the joint that is farthest from its stock place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub farthest: Option<Farthest>,
    /// Every violation: the errors, and then the warnings.
    pub findings: Vec<Violation>,
    /// What was assumed in reading the file and finding its humanoid.
    #[serde(rename = "input_findings", serialize_with = "as_list")]
    pub report: Report,
}

/// A joint, and how far from its stock place it was bound.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Farthest {
    /// Bento's name for it.
    pub joint: String,
    /// In metres.
    pub distance_m: f64,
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
    let budget = &budget.timed();
    let scene = &asset.scene;
    let own = || own_standard(asset, budget).map(Profile::Standard);
    let mut profiles = vec![options.profile.clone().map_or_else(own, Ok)?];
    if asset.format == Some(Format::Jsonl) && profiles[0].name() != "steamvr" {
        let error = Error::new(
            ErrorKind::InvalidOption,
            "a stream has no skeleton of its own, and is read onto SteamVR's",
        );
        return Err(error.with_remedy("Leave out --as: reading checks every line").in_file(&asset.name));
    }
    if scene.uses_skeleton_bone() && !matches!(profiles[0], Profile::SkeletonBone) {
        profiles.push(Profile::SkeletonBone);
    }

    let (mut found, mut report) = (Violations::new(&asset.name, scene), asset.report.clone());
    let is_clip = scene.meshes.is_empty() && !scene.clips.is_empty() && options.with.is_empty();
    let is_worn = matches!(&profiles[0], Profile::Standard(own) if own.table.worn_in.is_some());
    let is_animation = is_clip && (is_worn || matches!(profiles[0], Profile::BentoStock));
    let mut verdict = match is_animation {
        true => check_animation(asset, budget, &mut found).map(|()| None)?,
        false => check_worn(asset, &profiles[0], &options.with, budget, &mut report)?,
    };
    for profile in &profiles[usize::from(is_animation || verdict.is_some())..] {
        match profile {
            Profile::BentoStock => {}
            Profile::SkeletonBone => rules::check_skeleton_bone(&Subject::new(scene, None)?, &mut found),
            Profile::Standard(standard) => {
                report = asset.full_report(budget)?;
                report.absorb(standard.report.clone(), standard.name());
                let body = asset.identified(budget)?.humanoid.as_ref().ok();
                let body = body.filter(|body| body.is_whole() || standard.is_hand());
                rules::check_standard(&Subject::new(scene, body)?, &standard.table, budget, &mut found)?;
                if body.is_some() {
                    check_range(asset, asset.rig_or_hands(budget)?, budget, &mut found)?;
                }
            }
        }
    }
    let mut findings =
        verdict.as_mut().map_or_else(Vec::new, |verdict| std::mem::take(&mut verdict.violations));
    findings.extend(found.into_list());
    findings.sort_by_key(|violation| violation.kind != FindingKind::Error);
    let (outcome, farthest) =
        verdict.map_or((None, None), |verdict| (Some(verdict.outcome), verdict.farthest));
    Ok(Validation {
        file: asset.name.clone(),
        profiles: profiles.iter().map(|profile| profile.name().to_owned()).collect(),
        valid: findings.iter().all(|violation| violation.kind != FindingKind::Error)
            && outcome.is_none_or(|outcome| outcome == Outcome::Agrees),
        outcome,
        farthest: farthest.map(|(joint, distance_m)| Farthest { joint: joint.to_owned(), distance_m }),
        findings,
        report,
    })
}

fn own_standard(asset: &Asset, budget: &Budget) -> Result<Standard> {
    let body = asset.rig(budget).ok().map(|rig| rig.body);
    if let Some(hand) = Standard::of_hand(asset).filter(|_| body.is_none()) {
        return Ok(hand);
    }
    let declared = asset.scene.declared_map.as_ref().map(|table| table.standard.as_str());
    let by_names = body.and_then(|body| Standard::of_body(asset, body)).map(|table| table.name.as_str());
    // The two have the same names, and a viewer's avatar faces +X.
    let faces_z = body.is_some_and(|body| body.facing() == Axis::Z);
    let is_homeworldz = by_names == Some("bento") && asset.format == Some(Format::Glb) && faces_z;
    Standard::named(if is_homeworldz { "homeworldz" } else { declared.or(by_names).unwrap_or("rcsf") })
}

/// `None` for a profile that is not Second Life's.
fn check_worn(
    asset: &Asset,
    profile: &Profile,
    with: &[Asset],
    budget: &Budget,
    report: &mut Report,
) -> Result<Option<Verdict>> {
    let set = Vec::from_iter([asset].into_iter().chain(with));
    with.iter().for_each(|other| report.absorb(other.report.clone(), &other.name));
    match profile {
        Profile::BentoStock => gate::check_stock(&set, budget, report).map(Some),
        Profile::Standard(standard) if let Some(platform) = standard.table.worn_in => {
            // The standard of a body that is Bento has that body's positions.
            let body =
                Vec::from_iter(standard.table.joints.iter().map(|row| row.worn.map(|worn| worn.position)));
            let mut expected = Expected::default();
            expected.positions = body.iter().any(Option::is_some).then_some(&body);
            gate::gate_assets(&set, platform, expected, budget, report).map(Some)
        }
        _ if with.is_empty() => Ok(None),
        _ => Err(Error::new(
            ErrorKind::InvalidOption,
            "only Second Life's profiles judge several files together",
        )
        .with_remedy("Add --as bento, or leave out --with")),
    }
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
