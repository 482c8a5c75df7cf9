//! From arrays of rotations to poses and clips.

use glam::{DQuat, Vec3, Vec4};
use rcsf_motion::Recorder;
use rcsf_scene::{Budget, Clip, Error, ErrorKind, Limit, NodeId, Result, Target, Transform};

use crate::Asset;

/// A quaternion of another length than these was not meant as a rotation. Within them it is normalised.
const UNIT_LENGTHS: std::ops::RangeInclusive<f32> = 0.5..=2.0;
const FRAMES_PER_CHECKPOINT: usize = 1024;

pub(crate) fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOption, cause)
}

/// Every node's local rotation in each frame, and where nodes move, their translations.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Poses {
    /// Each frame's seconds, on any clock.
    pub times: Vec<f64>,
    /// As x, y, z, w in the node's parent: every node of the first frame, then of the second, and so on.
    pub rotations: Vec<[f32; 4]>,
    /// In the node's parent: as many as there are rotations, or only the hips' in each frame, or none.
    pub translations: Vec<[f32; 3]>,
}

impl Poses {
    /// Whatever uses them checks that the parts agree.
    pub fn new(times: Vec<f64>, rotations: Vec<[f32; 4]>, translations: Vec<[f32; 3]>) -> Self {
        Self { times, rotations, translations }
    }

    /// Calls `each` with every frame's time and its pose of `asset`, as [`Retargeter::push`](crate::Retargeter::push)
    /// takes them. What the arrays leave out is at rest. They are all checked before the first call.
    pub fn for_each(
        &self,
        asset: &Asset,
        budget: &Budget,
        mut each: impl FnMut(f64, &[crate::Transform]) -> Result<()>,
    ) -> Result<()> {
        let hips = || Ok(asset.rig_or_hands(budget)?.body.hips());
        self.play(asset.scene.rest_pose().locals, hips, budget, |time, pose| {
            each(time, bytemuck::cast_slice(pose))
        })
    }

    /// `traveller` gives the node that takes a single translation.
    fn play(
        &self,
        mut pose: Vec<Transform>,
        traveller: impl FnOnce() -> Result<NodeId>,
        budget: &Budget,
        mut each: impl FnMut(f64, &[Transform]) -> Result<()>,
    ) -> Result<()> {
        let nodes = pose.len();
        self.check(nodes)?;
        let moved = match self.translations.len() {
            0 => 0..0,
            count if count == self.rotations.len() => 0..nodes,
            _ => traveller().map(|node| node.0..node.0 + 1)?,
        };
        for (frame, &time) in self.times.iter().enumerate() {
            if frame % FRAMES_PER_CHECKPOINT == 0 {
                budget.checkpoint("posing", frame, self.times.len())?;
            }
            for (local, &rotation) in pose.iter_mut().zip(&self.rotations[frame * nodes..]) {
                local.rotation = DQuat::from_vec4(Vec4::from(rotation).as_dvec4().normalize());
            }
            for (local, &moved) in
                pose[moved.clone()].iter_mut().zip(&self.translations[frame * moved.len()..])
            {
                local.translation = Vec3::from(moved).as_dvec3();
            }
            each(time, &pose)?;
        }
        Ok(())
    }

    fn check(&self, nodes: usize) -> Result<()> {
        let (frames, rotations, translations) =
            (self.times.len(), self.rotations.len(), self.translations.len());
        if rotations != frames * nodes || ![0, frames, rotations].contains(&translations) {
            return Err(invalid(format!(
                "{rotations} rotations and {translations} translations do not fit {frames} frames of {nodes} nodes"
            ))
            .with_remedy("Give each frame a rotation for every node, and a translation for every node, the hips or none"));
        }
        if let Some(bad) =
            self.rotations.iter().position(|&turn| !UNIT_LENGTHS.contains(&Vec4::from(turn).length()))
        {
            let error = invalid(format!("the rotation {:?} is not a unit quaternion", self.rotations[bad]));
            return Err(error.at(format_args!("frame {}, node {}", bad / nodes, bad % nodes)));
        }
        let is_finite = self.times.iter().all(|time| time.is_finite())
            && self.translations.as_flattened().iter().all(|part| part.is_finite());
        is_finite.then_some(()).ok_or_else(|| invalid("a time or a translation is not a finite number"))
    }

    /// As a clip of `scene` that starts at time 0.
    pub(crate) fn to_clip(
        &self,
        name: String,
        scene: &rcsf_scene::Asset,
        traveller: impl FnOnce() -> Result<NodeId>,
        budget: &Budget,
    ) -> Result<Clip> {
        let times = Vec::from_iter(self.times.iter().map(|time| (time - self.times[0]) as f32));
        if times.is_empty() || !times.is_sorted_by(|earlier, later| earlier < later && later.is_finite()) {
            return Err(invalid("a clip needs one frame or more, at times that rise"));
        }
        budget.check(Limit::Keys, self.rotations.len() as u64)?;
        let targets = scene.node_ids().flat_map(|node| [Target::Translation(node), Target::Rotation(node)]);
        let (mut recorder, rest) = (Recorder::new(targets.collect(), 0), scene.rest_pose().locals);
        self.play(rest.clone(), traveller, budget, |_, pose| {
            recorder.push(pose);
            Ok(())
        })?;
        let is_joint = scene.joint_flags();
        let tracks = recorder.finish(
            &times,
            &rest,
            |target| matches!(*target, Target::Rotation(node) if is_joint[node]),
        );
        Ok(Clip { name, tracks, ..Clip::default() })
    }
}

impl Asset {
    /// The same with one more clip, in metres. Fails if it has a clip of that name already.
    ///
    /// ```
    /// # fn main() -> rcsf::Result<()> {
    /// # let (path, budget) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh"), Default::default());
    /// let walk = rcsf::load(path, &Default::default(), &budget)?;
    /// let frames = walk.frames(&Default::default(), &budget)?;
    /// let slower = frames.times.iter().map(|time| 2.0 * time).collect();
    /// let both = walk.with_clip("slow", &rcsf::Poses::new(slower, frames.rotations, frames.translations), &budget)?;
    /// assert_eq!(both.clip_names(), ["walk", "slow"]);
    /// # Ok(())
    /// # }
    /// ```
    pub fn with_clip(&self, name: &str, poses: &Poses, budget: &Budget) -> Result<Self> {
        let budget = &budget.timed();
        if self.scene.clips.iter().any(|clip| clip.name == name) {
            let error = invalid(format!("it has a clip named {name:?} already"));
            return Err(error.with_remedy("Give the new one another name").in_file(&self.name));
        }
        let hips = || Ok(self.rig_or_hands(budget)?.body.hips());
        let clip = poses.to_clip(name.to_owned(), &self.scene, hips, budget);
        // The new clip is now the last, so those that a retarget added can no longer be told by their place.
        let mut more = Self { origin: None, clip_reports: Vec::new(), ..self.clone() };
        more.scene.clips.push(clip.map_err(|error| error.in_file(&self.name))?);
        Ok(more)
    }
}
