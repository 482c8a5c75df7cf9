//! An Asset's state at one instant.

use crate::{Asset, Clip, Target, Track, Transform};

/// Every node's local transform and morph weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose {
    /// For each node.
    pub locals: Vec<Transform>,
    /// For each node, one weight for each morph target of its mesh.
    pub morph_weights: Vec<Vec<f32>>,
}

impl Asset {
    /// The pose when no clip plays.
    pub fn rest_pose(&self) -> Pose {
        let morph_weights = self.nodes.iter().map(|node| {
            let Some(mesh) = node.mesh.map(|mesh| &self.meshes[mesh]) else { return Vec::new() };
            let mut weights =
                if node.morph_weights.is_empty() { &mesh.morph_weights } else { &node.morph_weights }.clone();
            weights.resize(mesh.morph_count(), 0.0);
            weights
        });
        Pose {
            locals: self.nodes.iter().map(|node| node.rest).collect(),
            morph_weights: morph_weights.collect(),
        }
    }

    /// The pose of one of its clips at `time`, in seconds. What the clip does not animate is at rest.
    pub fn pose_at(&self, clip: &Clip, time: f32) -> Pose {
        let mut pose = self.rest_pose();
        for track in &clip.tracks {
            match track.target {
                Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) => {
                    track.apply(time, &mut pose.locals[node]);
                }
                Target::MorphWeights(node) => track.sample(time, &mut pose.morph_weights[node]),
                Target::Expression(_) | Target::Gaze | Target::Other { .. } => {}
            }
        }
        pose
    }
}

impl Track {
    /// Sets the part of a local transform that it animates, if any, to its value at `time`.
    pub fn apply(&self, time: f32, local: &mut Transform) {
        match self.target {
            Target::Translation(_) => local.translation = self.sample_vec3(time).as_dvec3(),
            Target::Rotation(_) => local.rotation = self.sample_quat(time).as_dquat().normalize(),
            Target::Scale(_) => local.scale = self.sample_vec3(time).as_dvec3(),
            Target::MorphWeights(_) | Target::Expression(_) | Target::Gaze | Target::Other { .. } => {}
        }
    }
}
