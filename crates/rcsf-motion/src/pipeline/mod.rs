//! The Retargeter and the corrections after it, for poses that arrive one at a time.
//!
//! Corrections look ahead, so a pose comes out a fixed number of poses after it went in. A file is played through the
//! same pipeline as a live capture, only with a longer delay, and in blocks so that each half can have a thread.

mod block;
mod halves;

use rcsf_scene::{Budget, Placement, Report, Result, Target, Transform};

use crate::clip::player::Player;
use crate::corrections::{Stage, stages};
use crate::retargeter::{SourceView, hands};
use crate::{Retargeter, Rig, TransferOptions};
use block::Block;
use halves::{First, Second};

/// The placements in one block: 1 MB, and about 2 ms of work, beside which starting a thread takes little.
const PLACEMENTS_IN_A_BLOCK: usize = 1 << 14;

/// One frame of a clip: its time in the clip, its time on the clock, and where its lap is.
pub(crate) type Frame = (f32, f64, Placement);

/// A prepared transfer with its corrections. Pushing and flushing never allocate.
#[derive(Clone)]
pub struct Pipeline {
    first: First,
    second: Second,
    /// The stages of each half, as they are before the first pose.
    prepared: [Vec<Box<dyn Stage>>; 2],
    /// Of one step.
    block: Block,
    is_mirrored: bool,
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
            Default::default()
        } else {
            stages(&view, target, &retargeter.armature, options)?
        };
        let second = Second::new(&retargeter, target.asset.rest_pose().locals);
        let first = First::new(retargeter);
        let block = Block::new(1, first.widths());
        let mut pipeline = Self { first, second, prepared, block, is_mirrored: options.mirror };
        pipeline.restart(0);
        Ok(pipeline)
    }

    /// Forgets all earlier poses, and from now on holds back `delay` poses for the corrections to look ahead at.
    pub fn restart(&mut self, delay: usize) {
        let delay = if self.looks_ahead() > 0.0 { delay } else { 0 };
        [self.first.stages, self.second.stages] = self.prepared.clone();
        self.running().for_each(|stage| stage.start(delay));
        self.first.restart(delay);
    }

    fn running(&mut self) -> impl Iterator<Item = &mut Box<dyn Stage>> {
        self.first.stages.iter_mut().chain(&mut self.second.stages)
    }

    pub(crate) fn retargeter(&mut self) -> &mut Retargeter {
        &mut self.first.retargeter
    }

    /// Whether it swaps left and right, as asked or because the rigs are opposite hands.
    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// Whether it poses only hands, or their arms too.
    pub fn is_of_hands(&self) -> bool {
        !self.first.retargeter.hands.is_empty()
    }

    /// Where it is of hands, has the rest of the target hold this pose.
    pub fn hold(&mut self, locals: &[Transform]) {
        let (Retargeter { pose, armature, .. }, second) = (&mut self.first.retargeter, &mut self.second);
        for (pose, armature) in [(pose, armature), (&mut second.pose, &mut second.armature)] {
            armature.rest_in(locals);
            armature.rest().nodes().for_each(|node| pose[node] = armature.rest().world[node]);
        }
        second.locals.copy_from_slice(locals);
    }

    /// The target's local transforms in the last pose that came out.
    pub fn last_pose(&self) -> &[Transform] {
        &self.second.locals
    }

    /// Says that the first so many poses after a restart only lead up to the clip.
    pub(crate) fn lead_in(&mut self, poses: usize) {
        self.running().for_each(|stage| stage.lead_in(poses));
    }

    /// The seconds of look-ahead that give the best result.
    pub fn looks_ahead(&self) -> f64 {
        self.prepared.iter().flatten().map(|stage| stage.looks_ahead()).fold(0.0, f64::max)
    }

    /// For each node of the source, whether it is read.
    pub fn inputs(&self) -> Vec<bool> {
        self.first.retargeter.inputs()
    }

    /// What is written in the poses that come out. The rest of each stays at rest.
    pub fn outputs(&self) -> Vec<Target> {
        let mut outputs = self.first.retargeter.outputs();
        outputs.extend(self.prepared.iter().flatten().flat_map(|stage| stage.outputs()));
        outputs
    }

    fn is_plain(&self) -> bool {
        self.prepared.iter().all(Vec::is_empty)
    }

    /// Takes the source's local transforms at `time`, in seconds. Returns the target's for the pose that
    /// went in `delay` poses ago, if there has been one.
    pub fn push(&mut self, time: f64, source: &[Transform]) -> Option<&[Transform]> {
        if self.is_plain() {
            self.first.retargeter.apply(source, &mut self.second.locals);
            return Some(&self.second.locals);
        }
        self.first.push(time, source, &mut self.block);
        self.finish_step()
    }

    /// The oldest pose that is still held back, with what look-ahead is left. Call it until it gives `None`.
    pub fn flush(&mut self) -> Option<&[Transform]> {
        self.first.flush(&mut self.block);
        self.finish_step()
    }

    fn finish_step(&mut self) -> Option<&[Transform]> {
        let mut came_out = false;
        self.second.finish(&mut self.block, |_| came_out = true);
        came_out.then_some(&self.second.locals)
    }

    /// Pushes and flushes `count` frames of a source whose floor is at `floor`, and shows `each` the poses that come out.
    pub(crate) fn play(
        &mut self,
        (mut frames, count): (impl Iterator<Item = Frame> + Send, usize),
        (player, floor): (&mut Player<'_>, f64),
        budget: &Budget,
        mut each: impl FnMut(&[Transform]),
    ) -> Result<()> {
        let widths = self.first.widths();
        let steps = (PLACEMENTS_IN_A_BLOCK / (widths[0] + 2 * widths[1] + widths[2])).clamp(1, count);
        if self.is_plain() {
            for (frame, (time, clock, place)) in frames.enumerate() {
                if frame % steps == 0 {
                    budget.checkpoint("retargeting", frame, count)?;
                }
                self.retargeter().place_source(floor, place);
                self.push(clock, player.seek(time)).map(&mut each);
            }
            return Ok(());
        }
        let ([mut filling, mut full], first) = ([(); 2].map(|()| Block::new(steps, widths)), &mut self.first);
        for done in (0..).step_by(steps) {
            budget.checkpoint("retargeting", done.min(count), count)?;
            let is_worth_a_thread = full.is_full() && done + steps < count;
            let fill = || {
                while !filling.is_full() {
                    if let Some((time, clock, place)) = frames.next() {
                        first.retargeter.place_source(floor, place);
                        first.push(clock, player.seek(time), &mut filling);
                    } else if !first.flush(&mut filling) {
                        break;
                    }
                }
            };
            budget.join(is_worth_a_thread, fill, || self.second.finish(&mut full, &mut each));
            if filling.taken == 0 {
                break;
            }
            std::mem::swap(&mut filling, &mut full);
        }
        Ok(())
    }
}
