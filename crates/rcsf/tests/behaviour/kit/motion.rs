//! Poses, and clips as functions of time.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rcsf_scene::{Clip, Interpolation, NodeId, Target, Track, Transform};

use super::{FINGERS, X, Y, Z};

/// Keys a second, unless a motion is given its own times.
const RATE: f64 = 30.0;
/// Seconds either side of a key, over which a spline's tangent is measured.
const TANGENT_SPAN: f64 = 1e-3;

/// How each joint departs from the T-pose, in axes that its parent carries. A joint that a toy lacks is ignored.
#[derive(Clone, Default)]
pub struct Pose(BTreeMap<String, (DQuat, DVec3)>);

impl Pose {
    /// The T-pose.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns a joint, after its earlier turns.
    pub fn turn(self, label: &str, axis: DVec3, degrees: f64) -> Self {
        self.turned(label, DQuat::from_axis_angle(axis.normalize(), degrees.to_radians()))
    }

    pub(super) fn turned(mut self, label: &str, by: DQuat) -> Self {
        let (turn, _) = self.0.entry(label.to_owned()).or_default();
        *turn = by * *turn;
        self
    }

    /// Turns `Left{part}`, and `Right{part}` as its mirror image.
    pub fn turn_both(self, part: &str, axis: DVec3, degrees: f64) -> Self {
        let mirrored = axis * DVec3::new(1.0, -1.0, -1.0);
        self.turn(&format!("Left{part}"), axis, degrees).turn(&format!("Right{part}"), mirrored, degrees)
    }

    /// Moves a joint.
    pub fn shift(mut self, label: &str, by: DVec3) -> Self {
        self.0.entry(label.to_owned()).or_default().1 += by;
        self
    }

    /// Lowers both arms.
    pub fn arms_down(self, degrees: f64) -> Self {
        self.turn_both("UpperArm", Z, -degrees)
    }

    /// Closes both hands: 0 is flat and 1 a fist, with the thumb across the palm.
    pub fn fists(mut self, amount: f64) -> Self {
        for finger in FINGERS {
            for (segment, degrees) in [("Proximal", 70.0), ("Intermediate", 80.0), ("Distal", 50.0)] {
                self = self.turn_both(&format!("{finger}{segment}"), Z, -degrees * amount);
            }
        }
        self.turn_both("ThumbMetacarpal", X, 50.0 * amount)
            .turn_both("ThumbProximal", Y, 45.0 * amount)
            .turn_both("ThumbDistal", Y, 45.0 * amount)
    }

    pub(super) fn of(&self, label: &str) -> (DQuat, DVec3) {
        self.0.get(label).copied().unwrap_or_default()
    }
}

/// The probe clip's pose, from the T-pose at 0 to its last at 1. No mirror image or rolled limb looks like it.
pub fn probe_pose(amount: f64) -> Pose {
    let turns = [
        ("LeftUpperArm", Z, 60.0),
        ("LeftLowerArm", X, -170.0),
        ("RightLowerArm", Y, 90.0),
        ("LeftUpperLeg", X, -45.0),
        ("LeftLowerLeg", X, 90.0),
        // Level, or the toes would dip through the floor.
        ("LeftFoot", X, -45.0),
        ("Hips", Y, 50.0),
        ("Chest", X, 10.0),
        ("Head", Y, -25.0),
    ];
    let pose = Pose::new().fists(amount).shift("Hips", Z * 1.5 * amount);
    turns.into_iter().fold(pose, |pose, (label, axis, degrees)| pose.turn(label, axis, degrees * amount))
}

/// One second that raises only the left arm and turns its palm over, bends the right elbow and the left knee
/// to 90°, closes the hands, turns the body and carries it 1.5 m forward.
pub fn probe() -> Motion {
    Motion::new(1.0, probe_pose)
}

/// A clip.
#[derive(Clone)]
pub struct Motion {
    name: String,
    times: Vec<f64>,
    pose_at: Rc<dyn Fn(f64) -> Pose>,
    interpolation: Interpolation,
    keys_every_translation: bool,
}

impl Motion {
    /// Keys `pose_at(time)` 30 times a second.
    pub fn new(seconds: f64, pose_at: impl Fn(f64) -> Pose + 'static) -> Self {
        Self {
            name: String::new(),
            times: (0..=(seconds * RATE).round() as u32).map(|key| f64::from(key) / RATE).collect(),
            pose_at: Rc::new(pose_at),
            interpolation: Interpolation::Linear,
            keys_every_translation: false,
        }
    }

    /// The same under a name.
    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// The same with keys at these times.
    pub fn keyed_at(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self { times: times.into_iter().collect(), ..self }
    }

    /// The same with steps or splines between its keys.
    pub fn interpolated(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    /// The same with translation keys also on the joints that stay in place.
    pub fn keying_every_translation(self) -> Self {
        Self { keys_every_translation: true, ..self }
    }

    /// Its keys, for nodes whose local transforms in a pose are `locals`.
    pub(super) fn clip(&self, rest: &[Transform], locals: impl Fn(&Pose) -> Vec<Transform>) -> Clip {
        let times: Arc<[f32]> = self.times.iter().map(|&time| time as f32).collect();
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let offsets: &[f64] = if is_spline { &[-TANGENT_SPAN, 0.0, TANGENT_SPAN] } else { &[0.0] };
        let moments = self.times.iter().flat_map(|time| offsets.iter().map(move |offset| time + offset));
        let poses: Vec<Vec<Transform>> = moments.map(|time| locals(&(self.pose_at)(time))).collect();
        let track = |target: Target, samples: Vec<Vec<f64>>| {
            let key = |samples: &[Vec<f64>]| match samples {
                [before, value, after] => {
                    let slope = after.iter().zip(before).map(|(a, b)| (a - b) / (2.0 * TANGENT_SPAN));
                    slope.clone().chain(value.iter().copied()).chain(slope).collect()
                }
                _ => samples.concat(),
            };
            let values = samples.chunks(offsets.len()).flat_map(key).map(|value| value as f32).collect();
            Track { interpolation: self.interpolation, ..Track::linear(target, times.clone(), values) }
        };

        let mut tracks = Vec::new();
        for (node, rest) in rest.iter().enumerate() {
            let rotations = poses.iter().scan(DQuat::IDENTITY, |last, pose| {
                *last = pose[node].rotation * pose[node].rotation.dot(*last).signum();
                Some(last.to_array().to_vec())
            });
            tracks.push(track(Target::Rotation(NodeId(node)), rotations.collect()));
            let places = poses.iter().map(|pose| pose[node].translation);
            if self.keys_every_translation || places.clone().any(|at| !at.abs_diff_eq(rest.translation, 1e-9))
            {
                let places = places.map(|at| at.to_array().to_vec());
                tracks.push(track(Target::Translation(NodeId(node)), places.collect()));
            }
        }
        Clip { name: self.name.clone(), tracks, ..Clip::default() }
    }
}
