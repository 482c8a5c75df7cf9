//! The pipeline's two halves, which take about as long and share nothing but a [`Block`].

use glam::DQuat;
use rcsf_scene::{NodeId, Placement, Transform};

use super::block::{Block, Rows, Step};
use crate::Retargeter;
use crate::corrections::Stage;
use crate::retargeter::Armature;

/// Poses that are this close in time, or out of order, are taken to be this many seconds apart.
const SHORTEST_STEP: f64 = 1e-5;

/// The nodes whose placements are handed over.
#[derive(Clone)]
struct Handed {
    source: Vec<NodeId>,
    bones: Vec<NodeId>,
}

impl Handed {
    fn of(retargeter: &Retargeter) -> Self {
        let bones = retargeter.armature.bones().iter().map(|bone| bone.node).collect();
        Self { source: retargeter.source.nodes().collect(), bones }
    }
}

/// The plain transfer, the delay, and the stages that correct the arms.
#[derive(Clone)]
pub struct First {
    pub retargeter: Retargeter,
    pub stages: Vec<Box<dyn Stage>>,
    handed: Handed,
    /// The poses that wait to come out, in a ring.
    waiting: (Rows<Placement>, Rows<DQuat>),
    /// How many poses have gone in, and come out.
    counts: [usize; 2],
    delay: usize,
    last_time: Option<f64>,
}

impl First {
    pub fn new(retargeter: Retargeter) -> Self {
        let waiting = (Rows::new(0, 0, Placement::IDENTITY), Rows::default());
        let handed = Handed::of(&retargeter);
        Self { retargeter, stages: Vec::new(), handed, waiting, counts: [0; 2], delay: 0, last_time: None }
    }

    /// Forgets all earlier poses.
    pub fn restart(&mut self, delay: usize) {
        let [_, bones, links] = self.widths();
        self.waiting =
            (Rows::new(delay + 1, bones, Placement::IDENTITY), Rows::new(delay + 1, links, DQuat::IDENTITY));
        (self.counts, self.delay, self.last_time) = ([0; 2], delay, None);
    }

    /// What a [`Block`] is made for.
    pub fn widths(&self) -> [usize; 3] {
        [self.handed.source.len(), self.handed.bones.len(), self.retargeter.linked_nodes().count()]
    }

    /// Takes a step in which the source's local transforms at `time` go in.
    pub fn push(&mut self, time: f64, locals: &[Transform], block: &mut Block) {
        let time = self.last_time.map_or(time, |last| time.max(last + SHORTEST_STEP));
        let place = self.counts[0] % (self.delay + 1);
        self.waiting.1.fill(place, self.retargeter.linked(locals));
        self.retargeter.transfer(locals);
        let Retargeter { source, pose, armature, .. } = &mut self.retargeter;
        self.stages.iter_mut().for_each(|stage| stage.observe(time, &source.world, pose, armature));
        self.waiting.0.keep(place, &self.handed.bones, pose);
        block.source.keep(block.taken, &self.handed.source, &source.world);
        block.plain.keep(block.taken, &self.handed.bones, pose);
        (self.counts[0], self.last_time) = (self.counts[0] + 1, Some(time));
        self.end_step(
            Step { time: Some(time), came_out: self.counts[0] - self.counts[1] > self.delay },
            block,
        );
    }

    /// Takes a step in which a pose only comes out, and tells whether one was still waiting.
    pub fn flush(&mut self, block: &mut Block) -> bool {
        let is_waiting = self.counts[0] > self.counts[1];
        if is_waiting {
            self.end_step(Step { time: None, came_out: true }, block);
        }
        is_waiting
    }

    fn end_step(&mut self, step: Step, block: &mut Block) {
        if step.came_out {
            let Retargeter { pose, armature, .. } = &mut self.retargeter;
            let place = self.counts[1] % (self.delay + 1);
            self.waiting.0.restore(place, &self.handed.bones, pose);
            // These stages have no outputs of their own.
            self.stages.iter_mut().for_each(|stage| stage.correct(pose, armature, &mut []));
            block.bones.keep(block.taken, &self.handed.bones, pose);
            block.linked.fill(block.taken, self.waiting.1.row(place).iter().copied());
            self.counts[1] += 1;
        }
        block.steps[block.taken] = step;
        block.taken += 1;
    }
}

/// The other stages, and the way back to local transforms.
#[derive(Clone)]
pub struct Second {
    pub stages: Vec<Box<dyn Stage>>,
    pub armature: Armature,
    pub pose: Vec<Placement>,
    /// The target's local transforms in the last pose that came out.
    pub locals: Vec<Transform>,
    source: Vec<Placement>,
    handed: Handed,
    linked: Vec<NodeId>,
}

impl Second {
    pub fn new(retargeter: &Retargeter, locals: Vec<Transform>) -> Self {
        Self {
            stages: Vec::new(),
            armature: retargeter.armature.clone(),
            pose: retargeter.pose.clone(),
            locals,
            source: retargeter.source.world.clone(),
            handed: Handed::of(retargeter),
            linked: retargeter.linked_nodes().collect(),
        }
    }

    /// Follows the block's steps, shows `each` the poses that come out, and empties the block.
    pub fn finish(&mut self, block: &mut Block, mut each: impl FnMut(&[Transform])) {
        let Self { stages, armature, pose, locals, source, handed, linked } = self;
        for (row, step) in block.steps[..std::mem::take(&mut block.taken)].iter().enumerate() {
            if let Some(time) = step.time {
                block.source.restore(row, &handed.source, source);
                block.plain.restore(row, &handed.bones, pose);
                stages.iter_mut().for_each(|stage| stage.observe(time, source, pose, armature));
            }
            if step.came_out {
                block.bones.restore(row, &handed.bones, pose);
                stages.iter_mut().for_each(|stage| stage.correct(pose, armature, locals));
                armature.write(pose, locals);
                linked
                    .iter()
                    .zip(block.linked.row(row))
                    .for_each(|(&node, &own)| locals[node].set_placement_rotation(own));
                each(locals);
            }
        }
    }
}
