//! Measures how well one clip repeats another, on bodies of any size and skeleton.

mod angles;
mod effectors;
mod frames;
mod performer;
mod range;
mod roles;
mod slide;
mod tally;

use rcsf_scene::{Budget, Clip, Result};
use rcsf_skeleton::Side;
use serde::Serialize;

use crate::Rig;
use crate::clip::FRAMES_PER_CHECKPOINT;
use crate::retargeter::SourceView;
pub use angles::AngleFigures;
use angles::Angles;
pub use effectors::EffectorFigures;
use effectors::Effectors;
use frames::Frames;
use performer::Performer;
pub use performer::motion_start;
use range::Range;
pub use range::{Offender, RangeFigures};
pub use roles::JointChanges;
use slide::Slide;
pub use slide::SlideFigures;

/// How a result's clip lies against its source's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alignment {
    /// The source's time, in seconds, that `result_start` repeats. Nothing earlier is measured.
    pub source_start: f32,
    /// 0 for a retargeted clip.
    pub result_start: f32,
    /// The result does on its left what the source does on its right.
    pub mirrored: bool,
    /// The result plays in place, so neither its travel nor its foot slide is a fault.
    pub ignore_travel: bool,
}

/// Which frames are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// All that the two clips share.
    EveryFrame,
    /// A few short runs, the same each time, which cost the same however long the clip is.
    Sample,
}

/// How well a result's clip repeats its source's. A figure that the pair cannot show is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// The length of what the two clips share.
    pub seconds: f64,
    /// The frames in that, at the slower clip's rate.
    pub frames: usize,
    /// How many of them were looked at.
    pub frames_measured: usize,
    /// How the joints turn. Where either rig is only hands, their digits are measured from the palm.
    pub joint_angles: AngleFigures,
    /// Where the hands, feet and head go.
    pub end_effectors: EffectorFigures,
    /// The result's RMS angular acceleration over the source's: above 1 is added jitter, and below 1 is lost
    /// detail. `None` if the source has none.
    pub acceleration_ratio: Option<f64>,
    /// How fast planted feet move.
    pub foot_slide: SlideFigures,
    /// Where the source leaves the anatomical range of motion.
    pub source_out_of_range: RangeFigures,
    /// Where the result does.
    pub result_out_of_range: RangeFigures,
}

/// Measures a result against its source. Both pairs are given source first.
pub fn fidelity(
    rigs: [Rig<'_>; 2],
    clips: [&Clip; 2],
    alignment: &Alignment,
    coverage: Coverage,
    budget: &Budget,
) -> Result<Fidelity> {
    let (bodies, starts) = (rigs.map(|rig| rig.body), [alignment.source_start, alignment.result_start]);
    let frames = Frames::shared(clips, starts);
    let runs = frames.runs(coverage);
    let measured = runs.iter().map(Vec::len).sum();

    let view = SourceView::new(rigs[0], bodies[1], alignment.mirrored);
    let mut performers = [0, 1].map(|end| Performer::new(rigs[end], clips[end], starts[end]));
    let mut angles = Angles::new(&view, bodies[1]);
    let mut limbs = bodies.iter().all(|body| body.is_whole()).then(|| {
        let floors = performers.each_ref().map(|performer| performer.floor(coverage, &runs));
        let effectors = Effectors::new(&view, bodies[1], floors, alignment.ignore_travel);
        (effectors, Slide::new(&view, bodies[1], floors[0], frames.seconds_in_a_run_step()))
    });
    for side in Side::BOTH.into_iter().filter(|_| limbs.is_none()) {
        let ends = [(bodies[0], view.side(side)), (bodies[1], side)];
        (0..2).for_each(|end| performers[end].measure_from_palm(ends[end].1, ends[1 - end]));
    }
    let mut ranges = bodies.map(Range::new);

    let in_order = runs.iter().flat_map(|run| run.iter().enumerate());
    for (done, (place, &offset)) in in_order.enumerate() {
        if done % FRAMES_PER_CHECKPOINT == 0 {
            budget.checkpoint("comparing", done, measured)?;
        }
        performers.iter_mut().for_each(|performer| performer.seek(offset));
        let (poses, turns) =
            (performers.each_ref().map(Performer::pose), performers.each_ref().map(Performer::turns));
        // A rate of change needs the two frames before this one.
        let has_past = place >= 2;
        let time = f64::from(alignment.result_start) + offset;
        angles.add(turns, time, has_past);
        if let Some((effectors, slide)) = &mut limbs {
            effectors.add(poses, time);
            slide.add(poses, has_past);
        }
        ranges.iter_mut().zip(turns).for_each(|(range, turns)| range.add(turns));
    }

    let [source_out_of_range, result_out_of_range] = ranges.map(Range::figures);
    let limbs = limbs.map(|(effectors, slide)| (effectors.figures(), slide.figures(alignment.ignore_travel)));
    let (end_effectors, foot_slide) = limbs.unwrap_or_default();
    Ok(Fidelity {
        seconds: tally::figure(frames.seconds()).unwrap_or_default(),
        frames: frames.count,
        frames_measured: measured,
        joint_angles: angles.figures(),
        end_effectors,
        acceleration_ratio: angles.acceleration_ratio(),
        foot_slide,
        source_out_of_range,
        result_out_of_range,
    })
}
