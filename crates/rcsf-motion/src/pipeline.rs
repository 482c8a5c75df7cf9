//! The Retargeter and the corrections after it, for poses that arrive one at a time.
//!
//! Corrections look ahead, so a pose comes out a fixed number of poses after it went in. A file is played
//! through the same pipeline as a live capture, only with a longer delay.

use rcsf_scene::{Placement, Report, Result, Target, Transform};

use crate::corrections::{Stage, stages};
use crate::retargeter::{SourceView, hands};
use crate::{Retargeter, Rig, TransferOptions};

/// Poses that are this close in time, or out of order, are taken to be this many seconds apart.
const SHORTEST_STEP: f64 = 1e-5;

/// A prepared transfer with its corrections. Pushing and flushing never allocate.
#[derive(Clone)]
pub struct Pipeline {
    pub(crate) retargeter: Retargeter,
    /// As they are before the first pose.
    prepared: Vec<Box<dyn Stage>>,
    stages: Vec<Box<dyn Stage>>,
    /// The bones' placements in the poses that wait to come out, one pose after another in a ring.
    waiting: Vec<Placement>,
    /// How many poses have gone in, and come out.
    counts: [usize; 2],
    delay: usize,
    is_mirrored: bool,
    last_time: Option<f64>,
    /// The target's local transforms in the last pose that came out.
    locals: Vec<Transform>,
}

impl Pipeline {
    /// Prepares the transfer, with no delay. [`RootMotion::Extract`](crate::RootMotion::Extract) needs a
    /// target with a root joint: see [`add_root`](crate::add_root).
    pub fn new(
        source: Rig<'_>,
        target: Rig<'_>,
        options: &TransferOptions,
        report: &mut Report,
    ) -> Result<Self> {
        options.check()?;
        let options = &hands::fitted(source, target, options, report)?;
        let retargeter = Retargeter::new(source, target, options, report)?;
        let view = SourceView::new(source, target.body, options.mirror);
        let prepared = if retargeter.copies() {
            Vec::new()
        } else {
            stages(&view, target, &retargeter.armature, options)?
        };
        let (locals, waiting) = (target.asset.rest_pose().locals, Vec::new());
        let mut pipeline = Self {
            retargeter,
            prepared,
            stages: Vec::new(),
            waiting,
            counts: [0; 2],
            delay: 0,
            is_mirrored: options.mirror,
            last_time: None,
            locals,
        };
        pipeline.restart(0);
        Ok(pipeline)
    }

    /// Forgets all earlier poses, and from now on holds back `delay` poses for the corrections to look ahead at.
    pub fn restart(&mut self, delay: usize) {
        self.delay = if self.looks_ahead() > 0.0 { delay } else { 0 };
        self.stages = self.prepared.clone();
        self.stages.iter_mut().for_each(|stage| stage.start(self.delay));
        self.waiting = vec![Placement::IDENTITY; (self.delay + 1) * self.retargeter.armature.bones().len()];
        (self.counts, self.last_time) = ([0; 2], None);
    }

    /// Whether it swaps left and right, as asked or because the rigs are opposite hands.
    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Whether it poses only hands, or their arms too.
    pub fn is_of_hands(&self) -> bool {
        !self.retargeter.hands.is_empty()
    }

    /// Where it is of hands, has the rest of the target hold this pose.
    pub fn hold(&mut self, locals: &[Transform]) {
        let Retargeter { pose, armature, .. } = &mut self.retargeter;
        armature.rest_in(locals);
        armature.rest().nodes().for_each(|node| pose[node] = armature.rest().world[node]);
        self.locals.copy_from_slice(locals);
    }

    /// The target's local transforms in the last pose that came out.
    pub fn last_pose(&self) -> &[Transform] {
        &self.locals
    }

    /// Says that the first so many poses after a restart only lead up to the clip.
    pub(crate) fn lead_in(&mut self, poses: usize) {
        self.stages.iter_mut().for_each(|stage| stage.lead_in(poses));
    }

    /// The seconds of look-ahead that give the best result.
    pub fn looks_ahead(&self) -> f64 {
        self.prepared.iter().map(|stage| stage.looks_ahead()).fold(0.0, f64::max)
    }

    /// For each node of the source, whether it is read.
    pub fn inputs(&self) -> Vec<bool> {
        self.retargeter.inputs()
    }

    /// What is written in the poses that come out. The rest of each stays at rest.
    pub fn outputs(&self) -> Vec<Target> {
        let mut outputs = self.retargeter.outputs();
        outputs.extend(self.prepared.iter().flat_map(|stage| stage.outputs()));
        outputs
    }

    /// Takes the source's local transforms at `time`, in seconds. Returns the target's for the pose that
    /// went in `delay` poses ago, if there has been one.
    pub fn push(&mut self, time: f64, source: &[Transform]) -> Option<&[Transform]> {
        if self.stages.is_empty() {
            self.retargeter.apply(source, &mut self.locals);
            return Some(&self.locals);
        }
        let time = self.last_time.map_or(time, |last| time.max(last + SHORTEST_STEP));
        self.last_time = Some(time);
        self.retargeter.transfer(source);
        let Retargeter { source, pose, armature, .. } = &mut self.retargeter;
        self.stages.iter_mut().for_each(|stage| stage.observe(time, &source.world, pose, armature));
        let (bones, place) = (armature.bones(), self.counts[0] % (self.delay + 1));
        self.waiting[place * bones.len()..]
            .iter_mut()
            .zip(bones)
            .for_each(|(kept, bone)| *kept = pose[bone.node]);
        self.counts[0] += 1;
        if self.counts[0] - self.counts[1] > self.delay { self.flush() } else { None }
    }

    /// The oldest pose that is still held back, with what look-ahead is left. Call it until it gives `None`.
    pub fn flush(&mut self) -> Option<&[Transform]> {
        let Retargeter { pose, armature, .. } = &mut self.retargeter;
        if self.counts[0] == self.counts[1] {
            return None;
        }
        let (bones, place) = (armature.bones(), self.counts[1] % (self.delay + 1));
        self.waiting[place * bones.len()..]
            .iter()
            .zip(bones)
            .for_each(|(kept, bone)| pose[bone.node] = *kept);
        self.counts[1] += 1;
        self.stages.iter_mut().for_each(|stage| stage.correct(pose, armature, &mut self.locals));
        armature.write(pose, &mut self.locals);
        Some(&self.locals)
    }
}
