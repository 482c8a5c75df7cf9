//! What one file keeps of another's joints and motion.

use std::collections::{HashMap, HashSet};

use rcsf_motion::{Alignment, Coverage, Fidelity, JointChanges, Rig, motion_start};
use rcsf_scene::{Budget, Code, Error, ErrorKind, Report, Result};
use serde::Serialize;

use crate::Asset;
use crate::asset::require_clips;

const PAIRED_BY_ORDER: Code = Code::assumed("clips-paired-by-order");
const NOT_COMPARED: Code = Code::warning("clips-not-compared");
const LENGTHS_DIFFER: Code = Code::warning("clip-lengths-differ");

/// Clips that differ by more seconds than this differ by more than a frame or two.
const SAME_LENGTH: f32 = 0.1;

/// How to compare.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// The names of the source's clips to compare. Empty means all.
    pub clips: Vec<String>,
    /// The names of the result's clips that they may be paired with. Empty means all.
    pub result_clips: Vec<String>,
    /// Seconds after the source clip's first key at which the result's starts.
    pub start: f64,
    /// The result does on its left what the source does on its right.
    pub mirror: bool,
    /// The result plays in place, so neither its travel nor its foot slide is measured.
    pub in_place: bool,
}

/// The result of [`compare`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The path or name that the source was loaded under.
    pub source: String,
    /// The same for the result.
    pub result: String,
    /// The RCSF joints that were kept, lost and added.
    pub joints: JointChanges,
    /// Each pair of clips, in the source's order.
    pub clips: Vec<ClipComparison>,
    /// What was assumed in reading, identifying and pairing.
    #[serde(flatten)]
    pub report: Report,
}

/// One pair of clips.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipComparison {
    /// The source's clip: its name, or `#INDEX`.
    pub source_clip: String,
    /// The result's.
    pub result_clip: String,
    /// The figures, from every frame.
    #[serde(flatten)]
    pub fidelity: Fidelity,
}

/// Measures what `result` keeps of `source`. Both must hold a humanoid, and neither need hold a clip.
///
/// Clips are paired by the names that [`retarget`](crate::retarget) gives, then by their own names, and
/// failing both by their order.
///
/// ```
/// use rcsf::{Asset, Budget, CompareOptions};
///
/// let body = Asset::mannequin();
/// let found = rcsf::compare(&body, &body, &CompareOptions::default(), &Budget::default()).unwrap();
/// assert_eq!(found.joints.kept_pct, 100.0);
/// assert!(found.clips.is_empty());
/// ```
pub fn compare(
    source: &Asset,
    result: &Asset,
    options: &CompareOptions,
    budget: &Budget,
) -> Result<Comparison> {
    let budget = &budget.timed();
    if !(options.start.is_finite() && options.start >= 0.0) {
        let error = Error::new(
            ErrorKind::InvalidOption,
            format!("a result cannot start {} s into its source", options.start),
        );
        return Err(error.with_remedy("Give 0 or more seconds"));
    }
    let (assets, rigs) = ([source, result], [source.rig_or_hands(budget)?, result.rig_or_hands(budget)?]);
    let mut report = source.full_report(budget)?;
    report.absorb(result.full_report(budget)?, &result.name);

    let mut own = Report::default();
    let pairs = pair_clips(assets, [&options.clips, &options.result_clips], &mut own)?;
    let clips = pairs.into_iter().map(|pair| compare_clips(assets, rigs, pair, options, budget, &mut own));
    let clips = clips.collect::<Result<_>>()?;
    report.absorb(own, &source.name);
    let joints = JointChanges::between(rigs[0].body, rigs[1].body, options.mirror);
    Ok(Comparison { source: source.name.clone(), result: result.name.clone(), joints, clips, report })
}

fn compare_clips(
    assets: [&Asset; 2],
    rigs: [Rig<'_>; 2],
    pair: [usize; 2],
    options: &CompareOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<ClipComparison> {
    let clips = [0, 1].map(|end| &assets[end].scene.clips[pair[end]]);
    let [source_clip, result_clip] = [0, 1].map(|end| assets[end].clip_name(pair[end]));
    let source_start = motion_start(rigs[0], clips[0]).max(clips[0].span().0 + options.start as f32);
    let starts = [source_start, motion_start(rigs[1], clips[1])];
    let [source, result] = [0, 1].map(|end| clips[end].span().1 - starts[end]);
    if source < 0.0 {
        let error = Error::new(
            ErrorKind::InvalidOption,
            format!("clip {source_clip:?} ends before {} s", options.start),
        );
        return Err(error.with_remedy("Give an earlier start").in_file(&assets[0].name));
    }
    if (source - result).abs() > SAME_LENGTH {
        let lengths =
            format!("clip {source_clip:?} runs for {source:.2} s and {result_clip:?} for {result:.2} s");
        report.add(LENGTHS_DIFFER, lengths + ", so only the start of the longer is compared");
    }
    let alignment = Alignment {
        source_start: starts[0],
        result_start: starts[1],
        mirrored: options.mirror,
        ignore_travel: options.in_place,
    };
    let fidelity = rcsf_motion::fidelity(rigs, clips, &alignment, Coverage::EveryFrame, budget)?;
    Ok(ClipComparison { source_clip, result_clip, fidelity })
}

/// The indices of the source's clips and of the result's that repeat them.
fn pair_clips(assets: [&Asset; 2], names: [&[String]; 2], report: &mut Report) -> Result<Vec<[usize; 2]>> {
    let [source, result] = assets;
    require_clips(names[0], &[source])?;
    require_clips(names[1], &[result])?;
    let [ours, theirs] = [0, 1].map(|end| {
        let moving = assets[end].clips_named(names[end]).filter(|(_, clip)| !clip.tracks.is_empty());
        moving.map(|(index, _)| index).collect::<Vec<_>>()
    });

    // Namesakes are taken in order, so that a file pairs with itself.
    let mut unpaired: HashMap<String, Vec<usize>> = HashMap::new();
    theirs.iter().rev().for_each(|&index| unpaired.entry(result.clip_name(index)).or_default().push(index));
    let given: HashSet<String> =
        (0..source.scene.clips.len()).map(|index| source.retargeted_name(index)).collect();
    let is_one_file = source.name == result.name;
    let mut by_name = |index: usize| {
        let (name, own) = (source.retargeted_name(index), source.clip_name(index));
        // Where the character had a clip of that name already, the new one was numbered.
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let taken =
            std::iter::once(name.clone()).chain(numbered).take_while(|name| unpaired.contains_key(name));
        let newest = taken.filter(|other| *other == name || !given.contains(other)).last();
        let mut names = newest.filter(|_| !is_one_file).into_iter().chain([own]);
        Some([index, names.find_map(|name| unpaired.get_mut(&name)?.pop())?])
    };
    let mut pairs: Vec<[usize; 2]> = ours.iter().filter_map(|&index| by_name(index)).collect();

    if pairs.is_empty() {
        // New clips are appended, so a character's own come before those that were put on it.
        let last = &theirs[theirs.len().saturating_sub(ours.len())..];
        pairs = ours.iter().zip(last).map(|(&a, &b)| [a, b]).collect();
        if !pairs.is_empty() && ours.len() + theirs.len() > 2 {
            let other = &result.name;
            report.add(
                PAIRED_BY_ORDER,
                format!(
                    "no clip of {other} is named after one of its own, so the last are paired with its first"
                ),
            );
        }
    }
    if pairs.len() < ours.len() {
        let (left, all, other) = (ours.len() - pairs.len(), ours.len(), &result.name);
        report.add(NOT_COMPARED, format!("{left} of its {all} clips have no counterpart in {other}"));
    }
    Ok(pairs)
}
