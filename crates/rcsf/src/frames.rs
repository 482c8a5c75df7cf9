//! A clip as arrays, frame by frame.

pub use rcsf_motion::Frames;
use rcsf_motion::Playback;
use rcsf_scene::{Budget, Error, ErrorKind, Hierarchy, Result};
use serde::Serialize;

use crate::Asset;
use crate::asset::require_clips;
use crate::retarget::checked_rate;

/// Which clip to look at, and how often.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameOptions {
    /// Its name, or `#INDEX`. By default the last, which after a retarget is the new one.
    pub clip: Option<String>,
    /// Frames a second, evenly from its start. By default there is one at each of its keys.
    pub fps: Option<f64>,
}

/// When the feet stand on something: the floor, a step or a treadmill.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FootContacts {
    /// Each frame's seconds from the clip's start.
    pub times: Vec<f64>,
    /// For each frame, whether the left heel, the left ball, the right heel and the right ball are planted.
    pub planted: Vec<[bool; 4]>,
}

/// A body's path over the floor, unsmoothed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RootTravel {
    /// Each frame's seconds from the clip's start.
    pub times: Vec<f64>,
    /// The point at height 0 under the middle of the hip joints, in metres.
    pub positions: Vec<[f32; 3]>,
    /// Radians about +Y from facing +Z. They count whole turns, and so never jump.
    pub headings: Vec<f32>,
}

impl Asset {
    /// The index of each node's parent, in the order of [`Asset::node_names`]. A child may come before its parent.
    pub fn node_parents(&self) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.scene.nodes.len()];
        for (index, node) in self.scene.nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| parents[child] = Some(index));
        }
        parents
    }

    /// The index among [`Asset::clip_names`] of the clip that the options pick.
    pub fn find_clip(&self, options: &FrameOptions) -> Result<usize> {
        require_clips(options.clip.as_slice(), &[self])?;
        let last = self.clips_named(options.clip.as_slice()).last().map(|(index, _)| index);
        last.ok_or_else(|| Error::new(ErrorKind::NoMotion, "it holds no motion").in_file(&self.name))
    }

    /// Every node's local and world transform in each frame of a clip. It need not hold a humanoid.
    ///
    /// ```
    /// # fn main() -> rcsf::Result<()> {
    /// # let (path, budget) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh"), Default::default());
    /// let walk = rcsf::load(path, &Default::default(), &budget)?;
    /// let frames = walk.frames(&Default::default(), &budget)?;
    /// assert_eq!(frames.positions.len(), frames.times.len() * walk.node_names().len());
    /// # Ok(())
    /// # }
    /// ```
    pub fn frames(&self, options: &FrameOptions, budget: &Budget) -> Result<Frames> {
        self.played(options, budget, |playback, budget| {
            playback.frames(&Hierarchy::new(&self.scene.nodes)?, budget)
        })
    }

    /// The contacts that a retarget would keep, in each frame of a clip.
    pub fn foot_contacts(&self, options: &FrameOptions, budget: &Budget) -> Result<FootContacts> {
        self.played(options, budget, |playback, budget| {
            Ok(FootContacts {
                times: playback.times(),
                planted: playback.contacts(self.rig(budget)?.body, budget)?,
            })
        })
    }

    /// Where its body is and which way it faces, in each frame of a clip.
    pub fn root_travel(&self, options: &FrameOptions, budget: &Budget) -> Result<RootTravel> {
        self.played(options, budget, |playback, budget| {
            let (positions, headings) = playback.travel(self.rig(budget)?.body, budget)?;
            Ok(RootTravel { times: playback.times(), positions, headings })
        })
    }

    fn played<T>(
        &self,
        options: &FrameOptions,
        budget: &Budget,
        look: impl FnOnce(&Playback<'_>, &Budget) -> Result<T>,
    ) -> Result<T> {
        let (budget, fps) = (&budget.timed(), options.fps.map(checked_rate).transpose()?);
        let playback = Playback::new(&self.scene, &self.scene.clips[self.find_clip(options)?], fps, budget);
        playback.and_then(|playback| look(&playback, budget)).map_err(|error| error.in_file(&self.name))
    }
}
