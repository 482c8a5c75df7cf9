//! Poses on their way from one half of the pipeline to the other.

use glam::DQuat;
use rcsf_scene::{NodeId, Placement};

/// Rows of one width, of which none is allocated after the first.
#[derive(Clone, Debug, Default)]
pub struct Rows<T> {
    items: Vec<T>,
    width: usize,
}

impl<T: Copy> Rows<T> {
    pub fn new(rows: usize, width: usize, blank: T) -> Self {
        Self { items: vec![blank; rows * width], width }
    }

    pub fn row(&self, row: usize) -> &[T] {
        &self.items[row * self.width..][..self.width]
    }

    pub fn fill(&mut self, row: usize, items: impl Iterator<Item = T>) {
        self.items[row * self.width..][..self.width]
            .iter_mut()
            .zip(items)
            .for_each(|(kept, item)| *kept = item);
    }
}

impl Rows<Placement> {
    /// Keeps these nodes of a pose.
    pub fn keep(&mut self, row: usize, nodes: &[NodeId], pose: &[Placement]) {
        self.fill(row, nodes.iter().map(|&node| pose[node]));
    }

    /// Puts them back.
    pub fn restore(&self, row: usize, nodes: &[NodeId], pose: &mut [Placement]) {
        nodes.iter().zip(self.row(row)).for_each(|(&node, kept)| pose[node] = *kept);
    }
}

/// What the first half did in one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// The time of the pose that went in. None does while the last ones are flushed.
    pub time: Option<f64>,
    /// Whether an earlier pose came out.
    pub came_out: bool,
}

/// Some steps, with a row of each list for each.
#[derive(Clone, Debug)]
pub struct Block {
    pub steps: Vec<Step>,
    /// How many of the steps have been taken.
    pub taken: usize,
    /// The pose that went in: the source's, and the target's after the plain transfer.
    pub source: Rows<Placement>,
    pub plain: Rows<Placement>,
    /// The pose that came out: its bones, and the local rotations of its linked joints.
    pub bones: Rows<Placement>,
    pub linked: Rows<DQuat>,
}

impl Block {
    /// Room for some steps, with so many nodes of the source, bones and linked joints.
    pub fn new(steps: usize, [sources, bones, links]: [usize; 3]) -> Self {
        let [source, plain, bones] =
            [sources, bones, bones].map(|width| Rows::new(steps, width, Placement::IDENTITY));
        let linked = Rows::new(steps, links, DQuat::IDENTITY);
        Self { steps: vec![Step::default(); steps], taken: 0, source, plain, bones, linked }
    }

    pub fn is_full(&self) -> bool {
        self.taken == self.steps.len()
    }
}
