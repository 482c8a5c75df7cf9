//! Retargets a whole clip: chooses its keys, plays it through the pipeline, and records the result.

mod excerpt;
mod looping;
pub(crate) mod player;
pub(crate) mod recorder;
pub(crate) mod scout;
mod settling;
pub(crate) mod timeline;

use glam::DVec3;
use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, Limit, NodeId, Placement, Report, Result, Target};

use crate::retargeter::Armature;
use crate::{Pipeline, Rig};
pub use excerpt::{SLOWEST_EVEN_RATE, at_rate, end_on_a_frame, excerpt};
use player::Player;
use recorder::Recorder;
use scout::Scout;
pub use settling::settled;

const T_POSE_DROPPED: Code = Code::changed("t-pose-frame-dropped");
const KEYS_ADDED: Code = Code::changed("keys-added");

/// Frames between checks for cancellation.
pub(crate) const FRAMES_PER_CHECKPOINT: usize = 1024;
/// The most frames that corrections look ahead, which bounds their memory and time at any frame rate.
const LONGEST_DELAY: usize = 255;
/// A correction, or a loose foot's place on its shin, only holds at its keys, so gaps longer than the first figure, in seconds, get keys as far
/// apart as the second.
const CORRECTED_SPACING: [f32; 2] = [0.11, 1.0 / 30.0];
/// Seconds of the laps before a loop that corrections are shown, for them to settle.
const RUN_UP: f64 = 3.0;

/// Which part of a clip to retarget, and at what rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClipOptions {
    /// Keys a second. `None` keeps the source's spacing.
    pub fps: Option<f64>,
    /// Seconds from the clip's start: from, and up to.
    pub range: (Option<f64>, Option<f64>),
}

/// A clip as the target plays it.
#[derive(Clone, Debug)]
pub struct Retargeted {
    /// It starts at time 0, and has no name.
    pub clip: Clip,
    /// The source's times at its start and its end.
    pub span: (f32, f32),
    /// Whether it ends in the pose that it starts in.
    pub loops: bool,
}

/// Retargets one of the source's clips.
pub fn retarget_clip(
    pipeline: &mut Pipeline,
    [source, target]: [Rig<'_>; 2],
    clip: &Clip,
    options: &ClipOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Retargeted> {
    let mut player = Player::new(source.asset, clip, &pipeline.inputs());
    let mut scout = Scout::new(source.body, player.clone());
    let mut times = timeline::key_times(player.tracks(), clip.span(), budget)?;
    let opens_with_t_pose = scout.opens_with_t_pose(&times);
    let is_of_hands = pipeline.is_of_hands();
    let floor = if is_of_hands { 0.0 } else { scout.floor(&times[usize::from(opens_with_t_pose)..]) };
    if opens_with_t_pose && options.range.0.is_none_or(|from| from < f64::from(times[1] - times[0])) {
        report.add(T_POSE_DROPPED, "its first frame is a T-pose for calibration, and is left out");
    }
    times = timeline::cut(&times[usize::from(opens_with_t_pose)..], times[0], options.range)?;
    let looks_ahead = pipeline.looks_ahead();
    if let (Some(fps), [start, .., end]) = (options.fps, &times[..]) {
        times = timeline::resampled(*start, *end, fps, budget)?;
    } else if looks_ahead > 0.0 || pipeline.retargeter().has_loose_parts() {
        let own = times.len();
        times = timeline::subdivided(&times, CORRECTED_SPACING[0], CORRECTED_SPACING[1], budget)?;
        if times.len() > own {
            report.add(
                KEYS_ADDED,
                "where its keys are far apart, more are added so that feet and loose joints stay in place between them",
            );
        }
    }
    let span = (times[0], times[times.len() - 1]);

    pipeline.retargeter().place_source(floor, Placement::IDENTITY);
    let first = player.seek(span.0).to_vec();
    let may_loop = times.len() > 2 && !is_of_hands;
    let lap = may_loop
        .then(|| looping::lap(pipeline.retargeter(), target.body, [&first, player.seek(span.1)]))
        .flatten();
    let corrected_lap = lap.filter(|_| looks_ahead > 0.0);
    let [mut before, after] = [(true, RUN_UP), (false, looks_ahead)].map(|(before, seconds)| {
        corrected_lap.map(|lap| looping::neighbours(&times, lap.travel, before, seconds)).unwrap_or_default()
    });
    before.reverse();
    let own = times.iter().map(|&time| (time, f64::from(time), Placement::IDENTITY));
    let kept = before.len()..before.len() + times.len();

    let outputs = pipeline.outputs();
    budget.check(Limit::Keys, (outputs.len() as u64).saturating_mul(times.len() as u64))?;
    let mut recorder = Recorder::new(outputs, times.len());
    let rate = (times.len() - 1) as f64 / f64::from(span.1 - span.0).max(f64::MIN_POSITIVE);
    pipeline.restart(((looks_ahead * rate).ceil() as usize).min(LONGEST_DELAY));
    pipeline.lead_in(kept.start);
    let mut come_out = 0..;
    let count = kept.end + after.len();
    pipeline.play(
        (before.into_iter().chain(own).chain(after), count),
        (&mut player, floor),
        budget,
        |pose| {
            come_out.next().filter(|frame| kept.contains(frame)).inspect(|_| recorder.push(pose));
        },
    )?;

    let from_zero: Vec<f32> = times.iter().map(|time| time - span.0).collect();
    let essential = |track: &Target| match *track {
        Target::Rotation(node) => target.body.role(node).is_some(),
        Target::Translation(node) => node == target.body.hips(),
        _ => false,
    };
    let mut tracks = recorder.finish(&from_zero, &target.asset.rest_pose().locals, essential);
    if corrected_lap.is_some_and(|lap| lap.is_closed) {
        let armature = &pipeline.retargeter().armature;
        looping::close(&mut tracks, |node| travels(armature, target, node));
    }
    if !tracks.iter().all(|track| track.values.iter().fold(true, |finite, value| finite & value.is_finite()))
    {
        return Err(Error::new(ErrorKind::Corrupt, "its motion holds numbers too large to transfer"));
    }
    Ok(Retargeted {
        clip: Clip { tracks, ..Clip::default() },
        span,
        loops: lap.is_some_and(|lap| lap.is_closed),
    })
}

/// For a node that hangs from no bone, and so carries travel over the floor, the vertical in its parent.
fn travels(armature: &Armature, target: Rig<'_>, node: NodeId) -> Option<DVec3> {
    let hierarchy = target.body.hierarchy();
    let parent = hierarchy.parent(node).map_or(armature.rest().base, |parent| armature.rest().world[parent]);
    (!hierarchy.parent(node).is_some_and(|parent| armature.poses(parent)))
        .then(|| parent.rotation.conjugate() * DVec3::Y)
}
