//! Plays clips on a character.

use std::borrow::Cow;
use std::collections::HashSet;

use rcsf_humanoid::LimbKind;
use rcsf_motion::{
    Alignment, ClipOptions, Corrections, Coverage, Fidelity, Gazing, JointChanges, Pipeline, Reduction,
    Retargeted, Rig, RootMotion, TransferOptions,
};
use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, Limit, Report, Result, Target};
use serde::Serialize;

use crate::Asset;
use crate::asset::require_clips;

const STANDS_ON_FLOOR: Code = Code::changed("moved-to-floor");
pub(crate) const RATE_NOT_HELD: Code = Code::warning("rate-not-held");

/// Keys a second that can be asked for.
const RATES: std::ops::RangeInclusive<f64> = 0.1..=10_000.0;
/// A character that rests farther than this share of its leg from the floor visibly moves when a clip starts.
const OFF_THE_FLOOR: f64 = 0.1;

/// How to retarget.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// The names of the clips to take. Empty means all.
    pub clips: Vec<String>,
    /// Seconds from each clip's start at which to begin.
    pub start: Option<f64>,
    /// Seconds from each clip's start at which to stop.
    pub end: Option<f64>,
    /// Keys a second, and from 10 on each clip's length is rounded to whole frames. `None` keeps each source's own spacing.
    pub fps: Option<f64>,
    /// Removes keys as long as nothing moves by more than this many metres. `None` keeps them all.
    pub tolerance: Option<f64>,
    /// Transfers rotations and hip travel only: turns off every correction, whatever `transfer` says.
    pub exact: bool,
    /// Corrections, root motion, mirroring and arm spacing.
    pub transfer: TransferOptions,
}

impl RetargetOptions {
    fn check(&self) -> Result<()> {
        self.fps.map(checked_rate).transpose()?;
        check_range(self.start, self.end)
    }
}

pub(crate) fn check_range(start: Option<f64>, end: Option<f64>) -> Result<()> {
    if !(0.0..=end.unwrap_or(f64::MAX)).contains(&start.unwrap_or(0.0)) {
        let error = Error::new(ErrorKind::InvalidOption, "the range starts before 0 or after its end");
        return Err(error.with_remedy("Give seconds from the clip's start, as in 1.5..4"));
    }
    Ok(())
}

pub(crate) fn checked_rate(fps: f64) -> Result<f64> {
    Some(fps).filter(|fps| RATES.contains(fps)).ok_or_else(|| {
        Error::new(ErrorKind::InvalidOption, format!("a clip cannot have {fps} keys a second"))
            .with_remedy(format!("Give a rate from {} to {}", RATES.start(), RATES.end()))
    })
}

/// The writers of other formats than those of even frames take this finding back.
pub(crate) fn note_slow_rate(fps: f64, report: &mut Report) {
    if fps < rcsf_motion::SLOWEST_EVEN_RATE {
        let least = rcsf_motion::SLOWEST_EVEN_RATE;
        report.add(
            RATE_NOT_HELD,
            format!("a format of even frames gets {least} or more a second, and not {fps}"),
        );
    }
}

/// What became of one clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipReport {
    /// Its name in the result.
    pub name: String,
    /// The file that it came from.
    pub source: String,
    /// From its first key to its last.
    pub seconds: f64,
    /// Whether it ends in the pose that it starts in.
    pub loops: bool,
    /// The joints that both rigs have, and those that only one has.
    pub joints: JointChanges,
    /// How well it repeats its source, measured on a sample of its frames.
    pub fidelity: Fidelity,
    /// The keys that a tolerance removed, and the error that it reached.
    pub reduction: Option<Reduction>,
}

impl Asset {
    /// What became of each clip that [`retarget`] added to it.
    pub fn clip_reports(&self) -> &[ClipReport] {
        &self.clip_reports
    }
}

/// The character as it was, with each clip of the motions appended and starting at time 0.
///
/// A clip is named after its file, and also after its take where the file has several.
///
/// ```
/// # fn main() -> rcsf::Result<()> {
/// # let (path, budget) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh"), Default::default());
/// let walk = rcsf::load(path, &Default::default(), &budget)?;
/// let mut options = rcsf::RetargetOptions::default();
/// options.transfer.root_motion = rcsf::RootMotion::InPlace;
///
/// let walking = rcsf::retarget([&walk], &rcsf::Asset::mannequin(), &options, &budget)?;
/// assert_eq!(walking.clip_names(), ["walk"]);
/// assert!(walking.clip_reports()[0].joints.lost.is_empty());
/// # Ok(())
/// # }
/// ```
pub fn retarget<'a>(
    motions: impl IntoIterator<Item = &'a Asset>,
    onto: &Asset,
    options: &RetargetOptions,
    budget: &Budget,
) -> Result<Asset> {
    let budget = &budget.timed();
    options.check()?;
    let motions: Vec<&Asset> = motions.into_iter().collect();
    if motions.is_empty() {
        return Err(Error::new(ErrorKind::NoMotion, "no motion was given")
            .with_remedy("Give a file that holds a clip"));
    }
    require_clips(&options.clips, &motions)?;
    let rooted =
        (options.transfer.root_motion == RootMotion::Extract).then(|| onto.with_root(budget)).transpose()?;
    let onto = rooted.as_ref().unwrap_or(onto);
    let target = onto.rig_or_hands(budget)?;
    let mut result = Asset { report: onto.full_report(budget)?, ..onto.clone() };
    for motion in &motions {
        if motion.identified(budget)?.humanoid.as_ref().is_ok_and(|body| body.is_whole()) {
            note_floor(target, &mut result.report);
            break;
        }
    }

    let mut names: HashSet<String> = result.scene.clips.iter().map(|clip| clip.name.clone()).collect();
    let mut keys = 0;
    for motion in motions {
        let mut report = Report::default();
        let clips = retarget_file(motion, target, options, budget, &mut report);
        for (mut clip, mut done) in clips.map_err(|error| error.in_file(&motion.name))? {
            keys += clip.tracks.iter().map(|track| track.times.len() as u64).sum::<u64>();
            budget.check(Limit::Keys, keys)?;
            let numbered = (2..).map(|number| format!("{} {number}", done.name));
            clip.name = std::iter::once(done.name.clone())
                .chain(numbered)
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default();
            done.name.clone_from(&clip.name);
            result.scene.clips.push(clip);
            result.clip_reports.push(done);
        }
        result.report.absorb(motion.full_report(budget)?, &motion.name);
        result.report.absorb(report, &motion.name);
        result.inputs.extend_from_slice(&motion.inputs);
    }
    options.fps.inspect(|&fps| note_slow_rate(fps, &mut result.report));
    result.conversion.iter_mut().for_each(|conversion| conversion.recount(&result.scene));
    Ok(result)
}

fn retarget_file(
    motion: &Asset,
    target: Rig<'_>,
    options: &RetargetOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<(Clip, ClipReport)>> {
    let mut tracks = motion.scene.clips.iter().flat_map(|clip| &clip.tracks).peekable();
    // A clip of expressions and gaze alone needs no body, and leaves the character's as it is.
    let is_facial = tracks.peek().is_some() && tracks.all(|track| track.target.is_facial());
    let source = if is_facial { target } else { motion.rig_or_hands(budget)? };
    if motion.scene.clips.iter().all(|clip| clip.tracks.is_empty()) {
        let error = Error::new(ErrorKind::NoMotion, "it holds no motion");
        return Err(error.with_remedy(
            "Give the clip first and the character after --onto, or export it again with its animation",
        ));
    }
    let mut transfer = options.transfer;
    if options.exact {
        transfer.corrections = Corrections::NONE;
    }
    let mut pipeline = Pipeline::new(source, target, &transfer, report)?;
    let part = ClipOptions { fps: options.fps, range: (options.start, options.end) };
    let takes = motion.clips_named(&options.clips).filter(|(_, clip)| !clip.tracks.is_empty());
    let retarget_take = |(index, clip): (usize, &Clip)| {
        let name = motion.retargeted_name(index);
        let mut done =
            rcsf_motion::retarget_clip(&mut pipeline, [source, target], clip, &part, budget, report)
                .map_err(|error| error.at(format_args!("clip {name}")))?;
        if is_facial {
            done.clip.tracks.clear();
        }
        add_face(&mut done, [source, target], clip, options, budget, report)?;
        let reduction = options
            .tolerance
            .map(|metres| {
                rcsf_motion::reduce_keys(
                    target.asset,
                    &mut done.clip,
                    |node| target.body.flesh(node).reach(),
                    metres,
                    budget,
                )
            })
            .transpose()?;
        let (mirrored, ignore_travel) = (pipeline.is_mirrored(), transfer.root_motion == RootMotion::InPlace);
        let alignment = Alignment { source_start: done.span.0, result_start: 0.0, mirrored, ignore_travel };
        let fidelity = rcsf_motion::fidelity(
            [source, target],
            [clip, &done.clip],
            &alignment,
            Coverage::Sample,
            budget,
        )?;
        options.fps.inspect(|&fps| rcsf_motion::end_on_a_frame(&mut done.clip, fps));
        let joints = JointChanges::between(source.body, target.body, mirrored);
        let summary = ClipReport {
            name,
            source: motion.name.clone(),
            seconds: done.clip.duration().into(),
            loops: done.loops,
            joints,
            fidelity,
            reduction,
        };
        Ok((done.clip, summary))
    };
    let done = takes.map(retarget_take).collect();
    pipeline.note_misses(report);
    done
}

/// Adds the morph animation, the expressions and the gaze of `clip` to its result.
fn add_face(
    done: &mut Retargeted,
    [source, target]: [Rig<'_>; 2],
    clip: &Clip,
    options: &RetargetOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<()> {
    let (span, fps, mirrored) = (done.span, options.fps, options.transfer.mirror);
    let (mut clip, tracks) = (Cow::Borrowed(clip), &mut done.clip.tracks);
    if let Some(gaze) = clip.tracks.iter().find(|track| track.target == Target::Gaze) {
        // The character's own VRM data stays unread JSON, to be written as it came.
        let mut lifted = target.asset.clone();
        rcsf_formats::lift_avatar(&mut lifted, budget, &mut Report::default())?;
        let look_at = lifted.avatar.and_then(|avatar| avatar.look_at);
        match rcsf_motion::transfer_gaze(gaze, target, look_at.as_ref(), span, fps, mirrored, budget)? {
            Gazing::Expressions(looks) => clip.to_mut().tracks.extend(looks),
            Gazing::Eyes(eyes) => {
                tracks.retain(|track| eyes.iter().all(|eye| eye.target != track.target));
                tracks.extend(eyes);
            }
        }
    }
    let morphs =
        rcsf_motion::transfer_morphs(source.asset, &clip, target.asset, span, fps, mirrored, budget, report);
    tracks.extend(morphs?);
    Ok(())
}

fn note_floor(target: Rig<'_>, report: &mut Report) {
    let limit = OFF_THE_FLOOR * target.body.limb_length(LimbKind::Leg);
    if let Some(height) = target.body.rest_pose().sole_height.filter(|height| height.abs() > limit) {
        let message = format!(
            "it rests with its soles at height {height:.2} m, and the new clips stand it on the floor at 0"
        );
        report.add_for(target.name, STANDS_ON_FLOOR, message);
    }
}
