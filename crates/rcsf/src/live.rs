//! Retargeting for poses that arrive one at a time, as from a live capture.

use bytemuck::cast_slice;
use rcsf_motion::{Pipeline, TransferOptions};
use rcsf_scene::{Budget, Code, Error, ErrorKind, Report, Result};
use rcsf_skeleton::Side;
use rcsf_skeleton::hand::{self, JointPose, Layout, TRACKING_LOST};

use crate::hands::TrackedHand;
use crate::{Asset, Transform};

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
    /// For the source and the target, and each side: its root's node, where it is [`Asset::tracker`].
    roots: [[Option<usize>; 2]; 2],
    /// The source's pose that tracked hands are put into.
    tracked: Vec<rcsf_scene::Transform>,
    /// For each side, the frames in which that hand was lost.
    lost: [u64; 2],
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
        let mut pipeline =
            Pipeline::new(source.rig_or_hands(budget)?, target.rig_or_hands(budget)?, options, &mut report)?;
        pipeline.restart(delay);
        let (roots, tracked) = ([source, target].map(hand_roots), source.scene.rest_pose().locals);
        Ok(Self { read: pipeline.inputs(), pipeline, roots, tracked, lost: [0; 2], report })
    }

    /// What was assumed about the two rigs, and how often tracking has been lost so far.
    pub fn report(&self) -> Report {
        let mut report = self.report.clone();
        self.pipeline.note_misses(&mut report);
        for (side, lost) in Side::BOTH.into_iter().zip(self.lost).filter(|&(_, lost)| lost > 0) {
            report.add(
                TRACKING_LOST,
                format!("the {} hand held its last good pose in {lost} frames", side.name()),
            );
        }
        report
    }

    /// Takes the hands that are tracked at `time`, and returns the target's pose. The source must be [`Asset::tracker`].
    /// One of its hands that is not among these holds its last pose, and is counted in the report.
    pub fn push_hands<'a>(
        &mut self,
        time: f64,
        hands: impl IntoIterator<Item = &'a TrackedHand>,
    ) -> Result<&[Transform]> {
        if self.roots[0] == [None; 2] || !time.is_finite() {
            let error = Error::new(
                ErrorKind::InvalidOption,
                "the source is not SteamVR's skeleton, or the time is not finite",
            );
            return Err(error.with_remedy(
                "Prepare it with a tracker for its source: `Asset::tracker`, or `rcsf_asset_tracker` in C",
            ));
        }
        let mut is_lost = self.roots[0].map(|root| root.is_some());
        for hand in hands {
            let Some(root) = self.roots[0][hand.side() as usize] else { continue };
            self.tracked[root..]
                .iter_mut()
                .zip(hand.0.locals())
                .for_each(|(local, &bone)| *local = bone.into());
            is_lost[hand.side() as usize] = false;
        }
        self.lost.iter_mut().zip(is_lost).for_each(|(count, is_lost)| *count += u64::from(is_lost));
        self.pipeline.push(time, &self.tracked);
        Ok(cast_slice(self.pipeline.last_pose()))
    }

    /// One hand of the last pose that came out, if the target is [`Asset::tracker`] and has that hand.
    pub fn hand(&self, side: Side) -> Option<TrackedHand> {
        let bones = &self.pipeline.last_pose()[self.roots[1][side as usize]?..];
        let bone =
            |bone: usize| JointPose { position: bones[bone].translation, rotation: bones[bone].rotation };
        hand::TrackedHand::from_steamvr(side, &std::array::from_fn(bone)).map(TrackedHand)
    }

    /// Where only hands are transferred, gives the rest of the target a pose in place of its rest: that of your own
    /// animation, whose shoulders the arms then reach from. It holds until the next call.
    pub fn hold(&mut self, pose: &[Transform]) -> Result<()> {
        let pose = cast_slice(pose);
        if !self.pipeline.is_of_hands()
            || pose.len() != self.pipeline.last_pose().len()
            || !pose.iter().all(is_sound)
        {
            let cause = "only a transfer of hands holds a pose, which has a finite transform for each of the target's nodes";
            return Err(
                Error::new(ErrorKind::InvalidOption, cause).with_remedy("Start from the target's rest pose")
            );
        }
        self.pipeline.hold(pose);
        Ok(())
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
        let pose = cast_slice(pose);
        if !time.is_finite() || !pose.iter().zip(&self.read).all(|(local, &read)| !read || is_sound(local)) {
            let error = Error::new(
                ErrorKind::InvalidOption,
                "the time or the pose holds a number that is not finite, or a rotation that is not of unit length",
            );
            return Err(error.with_remedy("Skip the poses in which tracking is lost"));
        }
        Ok(self.pipeline.push(time, pose).map(cast_slice))
    }

    /// The oldest pose that the delay still holds back. At the end of a capture, call it until it gives `None`.
    pub fn flush(&mut self) -> Option<&[Transform]> {
        self.pipeline.flush().map(cast_slice)
    }
}

fn is_sound(local: &rcsf_scene::Transform) -> bool {
    local.is_finite() && local.rotation.is_normalized()
}

/// For each side, the first of 31 nodes that are SteamVR's bones in their order.
fn hand_roots(asset: &Asset) -> [Option<usize>; 2] {
    Side::BOTH.map(|side| {
        let bones = Layout::SteamVr.standard().on_side(side).joints;
        asset
            .scene
            .nodes
            .windows(bones.len())
            .position(|nodes| nodes.iter().zip(&bones).all(|(node, bone)| node.name == bone.name))
    })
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
        cast_slice(&self.scene.rest_pose().locals).to_vec()
    }

    /// Each node's local transform in one of its clips, `seconds` after that starts. `None` if there is no such clip.
    pub fn pose_at(&self, clip: usize, seconds: f64) -> Option<Vec<Transform>> {
        let clip = self.scene.clips.get(clip)?;
        Some(cast_slice(&self.scene.pose_at(clip, clip.span().0 + seconds as f32).locals).to_vec())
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
            format!("it had no root joint, so {name:?} is added above its skeleton; a character and its clips must both have it, from --add-root or --root-motion extract"),
        );
        Ok(rooted)
    }
}
