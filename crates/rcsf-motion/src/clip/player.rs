//! Plays a clip into a pose, frame after frame.

use glam::{DQuat, DVec4, Vec3, Vec4};
use rcsf_scene::{Asset, Clip, Target, Track, Transform};

/// The tracks of some nodes, each with the key that it has reached.
#[derive(Clone)]
pub struct Player<'a> {
    tracks: Vec<(&'a Track, usize)>,
    /// Every node's local transform at the last time sought.
    pub pose: Vec<Transform>,
}

impl<'a> Player<'a> {
    /// Plays the nodes for which `wanted` holds. The others stay at rest.
    pub fn new(asset: &Asset, clip: &'a Clip, wanted: &[bool]) -> Self {
        let moves = |track: &&Track| {
            !matches!(track.target, Target::MorphWeights(_))
                && track.target.node().is_some_and(|node| wanted[node])
        };
        Self {
            tracks: clip.tracks.iter().filter(moves).map(|track| (track, 0)).collect(),
            pose: asset.rest_pose().locals,
        }
    }

    pub fn tracks(&self) -> impl Iterator<Item = &'a Track> + '_ {
        self.tracks.iter().map(|&(track, _)| track)
    }

    /// Fastest when `time` is the key after the last one sought.
    pub fn seek(&mut self, time: f32) -> &[Transform] {
        for (track, cursor) in &mut self.tracks {
            let (mut three, mut four) = ([0.0; 3], [0.0; 4]);
            match track.target {
                Target::Rotation(node) => {
                    track.sample_near(cursor, time, &mut four);
                    self.pose[node].rotation =
                        DQuat::from_vec4(Vec4::from(four).as_dvec4().normalize_or(DVec4::W));
                }
                Target::Translation(node) | Target::Scale(node) => {
                    track.sample_near(cursor, time, &mut three);
                    let local = &mut self.pose[node];
                    *(if track.target == Target::Scale(node) {
                        &mut local.scale
                    } else {
                        &mut local.translation
                    }) = Vec3::from(three).as_dvec3();
                }
                _ => {}
            }
        }
        &self.pose
    }
}
