//! A subject at one instant.

use glam::DAffine3;
use rcsf_scene::Hierarchy;

use crate::settings::Subject;

pub(crate) struct Posed {
    /// For each node.
    pub world: Vec<DAffine3>,
    pub morph_weights: Vec<Vec<f32>>,
    /// The length in `world` of one of the Asset's units.
    pub scale: f64,
}

impl Posed {
    /// At `time` seconds since the clip's start.
    pub fn new(subject: &Subject<'_>, hierarchy: &Hierarchy, time: f32) -> Self {
        let pose = match subject.clip {
            Some(clip) => subject.asset.pose_at(clip, clip.span().0 + time),
            None => subject.asset.rest_pose(),
        };
        Self { world: hierarchy.world(&pose.locals), morph_weights: pose.morph_weights, scale: 1.0 }
    }

    /// The same in another space. Done before skinning, which has only single precision.
    pub fn moved(mut self, to_space: &DAffine3) -> Self {
        self.world.iter_mut().for_each(|matrix| *matrix = *to_space * *matrix);
        self.scale *= to_space.y_axis.length();
        self
    }
}
