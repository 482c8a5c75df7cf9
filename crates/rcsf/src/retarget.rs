//! Plays clips on a character.

use std::collections::HashSet;

use rcsf_humanoid::LimbKind;
use rcsf_motion::{ClipOptions, Retargeter, Rig};
use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, Limit, Report, Result};

use crate::Asset;
use crate::asset::require_clips;

const STANDS_ON_FLOOR: Code = Code::changed("moved-to-floor");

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
    /// Keys a second. `None` keeps each source's own spacing.
    pub fps: Option<f64>,
    /// Transfers rotations and hip travel only, with no correction.
    pub exact: bool,
}

/// The character as it was, with each clip of the motions appended and starting at time 0.
///
/// A clip is named after its file, and also after its take where the file has several.
pub fn retarget<'a>(
    motions: impl IntoIterator<Item = &'a Asset>,
    onto: &Asset,
    options: &RetargetOptions,
    budget: &Budget,
) -> Result<Asset> {
    if let Some(fps) = options.fps.filter(|fps| !RATES.contains(fps)) {
        let error = Error::new(ErrorKind::InvalidOption, format!("a clip cannot have {fps} keys a second"));
        return Err(error.with_remedy(format!("Give a rate from {} to {}", RATES.start(), RATES.end())));
    }
    let motions: Vec<&Asset> = motions.into_iter().collect();
    if motions.is_empty() {
        return Err(Error::new(ErrorKind::NoMotion, "no motion was given")
            .with_remedy("Give a file that holds a clip"));
    }
    require_clips(&options.clips, &motions)?;
    let target = onto.rig(budget)?;
    let mut result = Asset { report: onto.full_report(budget)?, ..onto.clone() };
    note_floor(target, &onto.name, &mut result.report);

    let mut names: HashSet<String> = result.scene.clips.iter().map(|clip| clip.name.clone()).collect();
    let mut keys = 0;
    for motion in motions {
        let mut report = Report::default();
        let clips = retarget_file(motion, target, options, budget, &mut report)
            .map_err(|error| error.in_file(&motion.name))?;
        for mut clip in clips {
            keys += clip.tracks.iter().map(|track| track.times.len() as u64).sum::<u64>();
            budget.check(Limit::Keys, keys)?;
            let numbered = (2..).map(|number| format!("{} {number}", clip.name));
            clip.name = std::iter::once(clip.name.clone())
                .chain(numbered)
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default();
            result.scene.clips.push(clip);
        }
        result.report.absorb(motion.full_report(budget)?, &motion.name);
        result.report.absorb(report, &motion.name);
        result.inputs.extend_from_slice(&motion.inputs);
    }
    Ok(result)
}

fn retarget_file(
    motion: &Asset,
    target: Rig<'_>,
    options: &RetargetOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Vec<Clip>> {
    let source = motion.rig(budget)?;
    if motion.scene.clips.iter().all(|clip| clip.tracks.is_empty()) {
        let error = Error::new(ErrorKind::NoMotion, "it holds no motion");
        return Err(error.with_remedy(
            "Give the clip first and the character after --onto, or export it again with its animation",
        ));
    }
    let mut retargeter = Retargeter::new(source, target, false, report)?;
    let clip_options = ClipOptions { fps: options.fps };
    let takes = motion.clips_named(&options.clips).filter(|(_, clip)| !clip.tracks.is_empty());
    let retarget_take = |(index, clip): (usize, &Clip)| {
        let done = rcsf_motion::retarget_clip(
            &mut retargeter,
            [source, target],
            clip,
            &clip_options,
            budget,
            report,
        )?;
        let take = (motion.scene.clips.len() > 1).then(|| format!("_{}", motion.clip_name(index)));
        Ok(Clip { name: motion.stem() + &take.unwrap_or_default(), ..done })
    };
    takes.map(retarget_take).collect()
}

fn note_floor(target: Rig<'_>, file: &str, report: &mut Report) {
    let limit = OFF_THE_FLOOR * target.body.limb_length(LimbKind::Leg);
    if let Some(height) = target.body.rest_pose().sole_height.filter(|height| height.abs() > limit) {
        let mut own = Report::default();
        own.add(STANDS_ON_FLOOR, format!("it rests with its soles at height {height:.2} m, and the new clips stand it on the floor at 0"));
        report.absorb(own, file);
    }
}
