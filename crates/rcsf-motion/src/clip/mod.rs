//! Retargets a whole clip: chooses its keys, plays it through the Retargeter, and records the result.

pub(crate) mod player;
pub(crate) mod recorder;
pub mod scout;
pub(crate) mod timeline;

use rcsf_scene::{Budget, Clip, Code, Error, ErrorKind, Limit, Report, Result, Target};

use crate::{Retargeter, Rig};
use player::Player;
use recorder::Recorder;
use scout::Scout;

const T_POSE_DROPPED: Code = Code::changed("t-pose-frame-dropped");

/// Frames between checks for cancellation.
pub const FRAMES_PER_CHECKPOINT: usize = 1024;

/// How to retarget a clip.
#[derive(Clone, Debug, Default)]
pub struct ClipOptions {
    /// Keys a second. `None` keeps the source's spacing.
    pub fps: Option<f64>,
}

/// One of the source's clips as the target plays it, starting at time 0 and with no name.
pub fn retarget_clip(
    retargeter: &mut Retargeter,
    [source, target]: [Rig<'_>; 2],
    clip: &Clip,
    options: &ClipOptions,
    budget: &Budget,
    report: &mut Report,
) -> Result<Clip> {
    let mut player = Player::new(source.asset, clip, &retargeter.inputs());
    let mut scout = Scout::new(source.body, player.clone());
    let mut times = timeline::key_times(player.tracks(), clip.span(), budget)?;
    if scout.opens_with_t_pose(&times) {
        times.remove(0);
        report.add(T_POSE_DROPPED, "its first frame is a T-pose for calibration, and is left out");
    }
    retargeter.set_source_floor(scout.floor(&times));
    if let (Some(fps), [start, .., end]) = (options.fps, &times[..]) {
        times = timeline::resampled(*start, *end, fps, budget)?;
    }

    let outputs = retargeter.outputs();
    budget.check(Limit::Keys, (outputs.len() as u64).saturating_mul(times.len() as u64))?;
    let mut recorder = Recorder::new(outputs, times.len());
    let rest = target.asset.rest_pose().locals;
    let mut pose = rest.clone();
    for (frame, &time) in times.iter().enumerate() {
        if frame % FRAMES_PER_CHECKPOINT == 0 {
            budget.checkpoint("retargeting", frame, times.len())?;
        }
        retargeter.apply(player.seek(time), &mut pose);
        recorder.push(&pose);
    }

    let from_zero: Vec<f32> = times.iter().map(|time| time - times[0]).collect();
    let essential = |track: &Target| match *track {
        Target::Rotation(node) => target.body.role(node).is_some(),
        Target::Translation(node) => node == target.body.hips(),
        _ => false,
    };
    let tracks = recorder.finish(&from_zero, &rest, essential);
    if !tracks.iter().all(|track| track.values.iter().fold(true, |finite, value| finite & value.is_finite()))
    {
        return Err(Error::new(ErrorKind::Corrupt, "its motion holds numbers too large to transfer"));
    }
    Ok(Clip { tracks, ..Clip::default() })
}
