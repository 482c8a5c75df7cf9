//! Retargeting for poses that arrive one at a time, as from a live capture.

use rcsf_motion::{Pipeline, TransferOptions};
use rcsf_scene::{Budget, Code, Error, ErrorKind, Report, Result, Transform};

use crate::Asset;

const ROOT_ADDED: Code = Code::changed("root-added");

/// The longest delay, in poses. Corrections gain nothing from more than a second.
const LONGEST_DELAY: usize = 1000;

/// A transfer from one rig to another with its corrections, prepared once. It allocates nothing per pose.
///
/// A pose is the local transform of each of an asset's nodes, in the order of [`Asset::node_names`], in
/// metres and with +Y up. Start from [`Asset::rest_pose`] and set the joints that you track.
///
/// ```
/// use rcsf::{Asset, Budget, Retargeter, TransferOptions};
///
/// # fn main() -> rcsf::Result<()> {
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/walk.bvh");
/// let budget = Budget::default();
/// let actor = rcsf::load(path, &Default::default(), &budget)?;
/// let mut live = Retargeter::new(&actor, &Asset::mannequin(), &TransferOptions::default(), 3, &budget)?;
///
/// let mut shown = 0;
/// for frame in 0..30 {
///     let time = f64::from(frame) / 30.0;
///     let tracked = actor.pose_at(0, time).expect("the sample has a clip");
///     if let Some(_pose) = live.push(time, &tracked)? {
///         shown += 1;
///     }
/// }
/// assert_eq!(shown, 27);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Retargeter {
    pipeline: Pipeline,
    /// For each node of the source, whether it is read.
    read: Vec<bool>,
    report: Report,
}

impl Retargeter {
    /// Prepares the transfer. A pose comes out `delay` poses after it went in, so that corrections can look
    /// ahead: 0 works, and a tenth of a second's worth makes them smoother. With nothing to look ahead
    /// for, there is no delay.
    pub fn new(
        source: &Asset,
        target: &Asset,
        options: &TransferOptions,
        delay: usize,
        budget: &Budget,
    ) -> Result<Self> {
        if delay > LONGEST_DELAY {
            let error = Error::new(ErrorKind::InvalidOption, format!("a delay of {delay} poses is too long"));
            return Err(error.with_remedy(format!("Give at most {LONGEST_DELAY}")));
        }
        let mut report = source.full_report(budget)?;
        report.absorb(target.full_report(budget)?, &target.name);
        let mut pipeline = Pipeline::new(source.rig(budget)?, target.rig(budget)?, options, &mut report)?;
        pipeline.restart(delay);
        Ok(Self { read: pipeline.inputs(), pipeline, report })
    }

    /// What was assumed about the two rigs.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Takes the source's pose at `time`, in seconds on any clock, with its floor at height 0. Returns the
    /// target's next pose once the delay has passed. A pose that is refused changes nothing.
    pub fn push(&mut self, time: f64, pose: &[Transform]) -> Result<Option<&[Transform]>> {
        if pose.len() != self.read.len() {
            let cause = format!("the pose has {} nodes, and the source has {}", pose.len(), self.read.len());
            return Err(
                Error::new(ErrorKind::InvalidOption, cause).with_remedy("Start from the source's rest pose")
            );
        }
        let sound = |(local, &read): (&Transform, &bool)| {
            !read || (local.is_finite() && local.rotation.is_normalized())
        };
        if !time.is_finite() || !pose.iter().zip(&self.read).all(sound) {
            let error = Error::new(
                ErrorKind::InvalidOption,
                "the pose holds a number that is not finite, or a rotation that is not of unit length",
            );
            return Err(error.with_remedy("Skip the poses in which tracking is lost"));
        }
        Ok(self.pipeline.push(time, pose))
    }

    /// The oldest pose that the delay still holds back. At the end of a capture, call it until it gives `None`.
    pub fn flush(&mut self) -> Option<&[Transform]> {
        self.pipeline.flush()
    }
}

impl std::fmt::Debug for Retargeter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Retargeter").finish_non_exhaustive()
    }
}

impl Asset {
    /// Its nodes' names, or `#INDEX` for those that have none.
    pub fn node_names(&self) -> Vec<String> {
        self.scene.node_ids().map(|node| self.scene.node_label(node)).collect()
    }

    /// Each node's local transform when no clip plays.
    pub fn rest_pose(&self) -> Vec<Transform> {
        self.scene.rest_pose().locals
    }

    /// Each node's local transform in one of its clips, `seconds` after that starts. `None` if there is no such clip.
    pub fn pose_at(&self, clip: usize, seconds: f64) -> Option<Vec<Transform>> {
        let clip = self.scene.clips.get(clip)?;
        Some(self.scene.pose_at(clip, clip.span().0 + seconds as f32).locals)
    }

    /// The same with a root joint above its skeleton, if it has none, for [`RootMotion::Extract`](crate::RootMotion::Extract).
    /// [`retarget`](crate::retarget) does this itself.
    pub fn with_root(&self, budget: &Budget) -> Result<Self> {
        let Some(scene) = rcsf_motion::add_root(self.rig(budget)?) else { return Ok(self.clone()) };
        let mut rooted = Self { scene, body: Default::default(), origin: None, ..self.clone() };
        let name = rooted.scene.nodes.last().map(|root| root.name.clone()).unwrap_or_default();
        rooted.report.add_for(
            &self.name,
            ROOT_ADDED,
            format!("it had no root joint, so {name:?} is added above its skeleton"),
        );
        Ok(rooted)
    }
}
