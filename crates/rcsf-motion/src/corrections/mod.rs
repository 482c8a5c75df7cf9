//! What follows the plain transfer, one stage for each job.
//!
//! Stages work on poses in the target's body space: +Y up, the floor at 0. The source's poses come in the
//! same space, scaled so that its legs are as long as the target's.

mod body;
mod feet;
pub mod ik;
mod root;
mod spacing;
mod twist;
mod window;

use std::f64::consts::TAU;

use rcsf_scene::{Placement, Result, Target, Transform};

use crate::retargeter::{Armature, SourceView};
use crate::{Rig, RootMotion, TransferOptions};
pub use feet::Detector;
pub use root::heading;

/// Seconds of look-ahead: enough to see a whole stride. Stages share one figure, so that turning one on
/// does not change what another sees.
const LOOK_AHEAD: f64 = 1.0;

/// One correction. Each pose is observed as it comes in, and corrected when its delay is over.
pub trait Stage: CloneStage + Send + Sync {
    /// Seconds of later poses that it would like to have observed when it corrects one.
    fn looks_ahead(&self) -> f64 {
        0.0
    }

    /// Makes room for a delay of this many poses. Nothing may allocate after this.
    fn start(&mut self, _delay: usize) {}

    /// Learns that the first so many poses only lead up to the clip, and are not kept.
    fn lead_in(&mut self, _poses: usize) {}

    /// Sees the newest pose. A stage that needs no look-ahead may change it here, for later stages to see.
    fn observe(&mut self, _time: f64, _source: &[Placement], _pose: &mut [Placement], _armature: &Armature) {}

    /// Changes the oldest pose that it has not yet corrected. `locals` is for its own [`Stage::outputs`].
    fn correct(&mut self, _pose: &mut [Placement], _armature: &Armature, _locals: &mut [Transform]) {}

    /// What it animates that is not a bone of the armature.
    fn outputs(&self) -> Vec<Target> {
        Vec::new()
    }
}

pub trait CloneStage {
    fn boxed(&self) -> Box<dyn Stage>;
}

impl<T: Stage + Clone + 'static> CloneStage for T {
    fn boxed(&self) -> Box<dyn Stage> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Stage> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

/// The stages that the options ask for and the rigs allow, in the order that they run, for each half of the pipeline.
pub fn stages(
    source: &SourceView<'_>,
    target: Rig<'_>,
    armature: &Armature,
    options: &TransferOptions,
) -> Result<[Vec<Box<dyn Stage>>; 2]> {
    fn boxed(stage: impl Stage + 'static) -> Box<dyn Stage> {
        Box::new(stage)
    }
    let (body, wanted) = (target.body, options.corrections);
    if !(body.is_whole() && source.rig.body.is_whole()) {
        let turns_arms = wanted.twist && options.reach_wrists && body.is_whole();
        return Ok([
            Vec::new(),
            Vec::from_iter(turns_arms.then(|| boxed(twist::Twist::new(body, armature)))),
        ]);
    }
    let moves_root = options.root_motion != RootMotion::Keep;
    let of_arms = [
        (options.arm_spacing != 0.0).then(|| boxed(spacing::ArmSpacing::new(body, options.arm_spacing))),
        wanted.body_contact.then(|| boxed(body::BodyContact::new(source, body))),
    ];
    let others = [
        wanted.foot_contact.then(|| feet::Feet::new(source, body)).flatten().map(boxed),
        wanted.twist.then(|| boxed(twist::Twist::new(body, armature))),
        moves_root
            .then(|| root::Root::new(source, target, armature, options.root_motion))
            .transpose()?
            .map(boxed),
    ];
    Ok([of_arms.into_iter().flatten().collect(), others.into_iter().flatten().collect()])
}

/// The whole number of turns that is nearest to an angle, in radians.
fn whole_turns(radians: f64) -> f64 {
    TAU * (radians / TAU).round()
}

/// Rises smoothly from 0 at `from` to 1 at `to`. Unlike with glam's `smoothstep`, `to` may be the lower.
pub fn ramp(value: f64, from: f64, to: f64) -> f64 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
