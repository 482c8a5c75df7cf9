//! The plain transfer of a pose: rotations in world space, and the hips' travel scaled by the legs.
//!
//! Each joint of the target turns from its T-pose as its source joint has turned from its own, so the
//! joints' local axes cancel out, and joints that only one side has are passed over.

mod armature;
pub mod drivers;
pub mod hands;
mod links;
mod source;
mod twins;

use glam::{DQuat, DVec3, DVec4};
use rcsf_humanoid::LimbKind;
use rcsf_scene::{Error, ErrorKind, NodeId, Placement, Report, Result, Target, Transform};
use rcsf_skeleton::{Part, Side};

use crate::kinematics::Kinematics;
use crate::{Rig, TransferOptions, check_scales};
pub use armature::Armature;
use armature::Bone;
use hands::HandTransfer;
use links::Link;
pub use source::SourceView;

/// How one bone of the target gets its world rotation.
#[derive(Clone, Copy, Debug)]
enum Turn {
    /// With its anchor.
    Carried,
    /// A source joint's, times the turn from that joint's T-pose to this one's.
    Follows(NodeId, DQuat),
    /// Part of the way between two such.
    Blends([(NodeId, DQuat); 2], f64),
}

/// Carries poses from one rig to another. Preparing it does all the matching; applying it never allocates.
#[derive(Clone, Debug)]
pub struct Retargeter {
    /// The source's last pose, in the target's body space and at its size.
    pub(crate) source: Kinematics,
    /// The target's, in its body space.
    pub(crate) pose: Vec<Placement>,
    pub(crate) armature: Armature,
    /// For each of the armature's bones.
    turns: Vec<Turn>,
    /// The joints that are turned but are not the armature's, parents first.
    links: Vec<Link>,
    /// The source's base before [`Retargeter::place_source`].
    source_base: Placement,
    /// The source's, then the target's.
    thighs: [[NodeId; 2]; 2],
    /// The pelvis's height when standing: the source's at the target's size, and the target's.
    standing: [f64; 2],
    /// Where either rig is only hands, these and not the hips place what is posed.
    pub(crate) hands: Vec<HandTransfer>,
    /// Replaces `turns` where both rigs are one skeleton.
    twins: Option<Vec<(NodeId, NodeId)>>,
}

impl Retargeter {
    /// Prepares a transfer. It applies none of the corrections, but poses the joints that those need.
    pub fn new(
        source: Rig<'_>,
        target: Rig<'_>,
        options: &TransferOptions,
        report: &mut Report,
    ) -> Result<Self> {
        let view = SourceView::new(source, target.body, options.mirror);
        if !view.to_target.scale.is_normal() {
            let error = Error::new(ErrorKind::NoHumanoid, "a body's legs have no length");
            return Err(error.with_remedy("Check its joints with `rcsf inspect`"));
        }
        let hands = hands::transfers(&view, target, options, report)?;
        let drivers = drivers::drivers(&view, target, &hands)?;
        let mut tops = Vec::from_iter(hands.iter().map(|hand| hand.top(target.body)));
        tops.extend(hands.is_empty().then(|| target.body.hips()));
        let turn = |node: NodeId| {
            let from = |own: NodeId| {
                (own, view.t_pose[own].rotation.conjugate() * target.body.t_pose()[node].rotation)
            };
            drivers[node].map_or(Turn::Carried, |driver| match driver.from {
                [only, other] if only == other => Turn::Follows(only, from(only).1),
                both => Turn::Blends(both.map(from), driver.share),
            })
        };
        let link = |node: NodeId| {
            let is_free = links::is_left_alone(node, target.body, !hands.is_empty(), options);
            is_free.then(|| Link::new(node, [source.body, target.body], turn)).flatten()
        };
        let links = Vec::from_iter(target.asset.node_ids().map(link));
        let mut armature = Armature::new(
            target,
            &tops,
            |node| drivers[node].is_some(),
            |node| links[node].is_some(),
            options,
        )?;
        hands.iter().filter_map(HandTransfer::still_wrist).for_each(|wrist| armature.leave(wrist));
        let links =
            tops.iter().flat_map(|&top| target.body.tree().subtree(top)).filter_map(|&node| links[node]);

        // Corrections read the places of the source's trunk and limbs, whether or not those drive anything.
        let measured = source.body.joints().filter(|(joint, _)| match joint.part() {
            Part::UpperLeg(_) => hands.is_empty(),
            part => {
                hands.is_empty() && options.corrects() && (joint.is_core() || matches!(part, Part::Toes(_)))
            }
        });
        let read = armature
            .bones()
            .iter()
            .filter_map(|bone| drivers[bone.node])
            .flat_map(|driver| driver.from)
            .chain(measured.map(|(_, found)| found.node))
            .chain(hands.iter().flat_map(HandTransfer::inputs));
        let source_base = view.to_target * source.body.stage().relative(&Placement::IDENTITY);
        let twins = if options.alter_motion() || !hands.is_empty() || !target.body.doubles().is_empty() {
            None
        } else {
            twins::twins(source, target)
        };
        let retargeter = Self {
            source: Kinematics::new(source.body.hierarchy(), source_base, read),
            pose: armature.rest().world.clone(),
            turns: armature.bones().iter().map(|bone| turn(bone.node)).collect(),
            links: links.filter(|link| !armature.poses(link.to)).collect(),
            armature,
            source_base,
            thighs: [source, target].map(|rig| Side::BOTH.map(|side| rig.body.limb(LimbKind::Leg, side)[0])),
            standing: [source.body.pelvis(&view.t_pose).y, target.body.pelvis(target.body.t_pose()).y],
            hands,
            twins,
        };
        if !retargeter.copies() {
            let links = || retargeter.links.iter();
            check_scales(source, retargeter.source.nodes().chain(links().map(|link| link.from)), report)?;
            check_scales(
                target,
                retargeter.armature.rest().nodes().chain(links().map(|link| link.to)),
                report,
            )?;
        }
        Ok(retargeter)
    }

    /// Whether both rigs are one skeleton, so that poses are copied as they are and need no correction.
    pub fn copies(&self) -> bool {
        self.twins.is_some()
    }

    /// Whether it moves a part that the file hangs outside the body, such as a foot under the root.
    pub fn has_loose_parts(&self) -> bool {
        let hangs_outside = |bone: &&Bone| !bone.parent.is_some_and(|parent| self.armature.poses(parent));
        // A hand's aux bones carry nothing, and are meant to go straight from key to key.
        let is_joint = |bone: &Bone| self.hands.is_empty() || self.armature.carries_others(bone.node);
        let mut loose =
            self.armature.bones().iter().filter(|bone| bone.anchor.is_some()).filter(hangs_outside);
        !self.copies() && loose.any(is_joint)
    }

    /// Takes the source's floor to be at this height, along its up axis and in its unit, and then moves the
    /// source by `by` in the target's body space.
    pub(crate) fn place_source(&mut self, floor: f64, by: Placement) {
        let position = self.source_base.position - DVec3::Y * floor * self.source_base.scale.abs();
        self.source.base = by * Placement { position, ..self.source_base };
    }

    /// Transfers a block of poses. A pose is the local transform of every node of its Asset, and a block is
    /// poses one after another. Only what [`Retargeter::outputs`] lists is written.
    ///
    /// # Panics
    /// If the blocks do not hold the same whole number of poses.
    pub fn apply(&mut self, source: &[Transform], target: &mut [Transform]) {
        let (from, to) = (self.source.world.len(), self.pose.len());
        assert!(
            source.len().is_multiple_of(from) && source.len() / from * to == target.len(),
            "the blocks must hold the same number of poses"
        );
        for (source, target) in source.chunks_exact(from).zip(target.chunks_exact_mut(to)) {
            if let Some(twins) = &self.twins {
                twins.iter().for_each(|&(from, to)| target[to] = source[from]);
            } else {
                self.transfer(source);
                self.armature.write(&self.pose, target);
                self.links
                    .iter()
                    .for_each(|link| target[link.to].set_placement_rotation(link.rotation(source)));
            }
        }
    }

    /// What [`Retargeter::apply`] writes.
    pub fn outputs(&self) -> Vec<Target> {
        let all = |&(_, node): &(NodeId, NodeId)| {
            [Target::Rotation(node), Target::Translation(node), Target::Scale(node)]
        };
        let own = self.armature.outputs().chain(self.links.iter().map(|link| Target::Rotation(link.to)));
        self.twins.as_ref().map_or_else(|| own.collect(), |twins| twins.iter().flat_map(all).collect())
    }

    /// For each node of the source, whether [`Retargeter::apply`] reads it.
    pub fn inputs(&self) -> Vec<bool> {
        let mut read = vec![false; self.source.world.len()];
        self.source
            .nodes()
            .chain(self.links.iter().map(|link| link.from))
            .chain(self.twins.iter().flatten().map(|&(node, _)| node))
            .for_each(|node| read[node] = true);
        read
    }

    /// The local rotation of each joint that is turned but is not the armature's.
    pub(crate) fn linked<'a>(&'a self, source: &'a [Transform]) -> impl Iterator<Item = DQuat> + 'a {
        self.links.iter().map(|link| link.rotation(source))
    }

    /// Those joints.
    pub(crate) fn linked_nodes(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.links.iter().map(|link| link.to)
    }

    /// The target's pose, with the rotations of the linked joints too.
    pub(crate) fn whole_pose(&mut self, source: &[Transform]) -> Vec<Placement> {
        self.transfer(source);
        let mut pose = self.pose.clone();
        for link in &self.links {
            pose[link.to].rotation = pose[link.parent].rotation * link.rotation(source);
        }
        pose
    }

    /// The target's nodes that it turns.
    pub(crate) fn turned(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.armature.bones().iter().map(|bone| bone.node).chain(self.linked_nodes())
    }

    /// Poses the source from its local transforms, and the target after it.
    pub(crate) fn transfer(&mut self, locals: &[Transform]) {
        self.source.update(locals);
        let (source, pose) = (&self.source.world, &mut self.pose);
        let followed = |(node, offset): (NodeId, DQuat)| source[node].rotation * offset;
        for (bone, turn) in self.armature.bones().iter().zip(&self.turns) {
            let anchor = bone.anchor.map_or(Placement::IDENTITY, |anchor| pose[anchor]);
            let rotation = match *turn {
                Turn::Carried => anchor.rotation * bone.offset.rotation,
                Turn::Follows(node, offset) => followed((node, offset)),
                Turn::Blends([a, b], share) => blend(followed(a), followed(b), share),
            };
            pose[bone.node] = Placement {
                rotation,
                position: anchor.point(bone.offset.position),
                scale: anchor.scale * bone.offset.scale,
            };
        }

        if !self.hands.is_empty() {
            return self.hands.iter_mut().for_each(|hand| hand.finish(source, pose, &self.armature));
        }
        let between = |pose: &[Placement], [left, right]: [NodeId; 2]| {
            pose[left].position.midpoint(pose[right].position)
        };
        let pelvis = between(source, self.thighs[0]);
        let shift = pelvis.with_y(pelvis_height(pelvis.y, self.standing)) - between(pose, self.thighs[1]);
        self.armature.shift(pose, self.armature.bones()[0].node, shift);
    }
}

/// The height of the target's pelvis, from the source's at the target's size.
///
/// Bending the legs lowers both alike, so what differs is the feet's own height. Where the source's feet are
/// the taller, that difference fades towards the floor, or a body that lies down would sink through it.
fn pelvis_height(source: f64, [source_standing, target_standing]: [f64; 2]) -> f64 {
    let difference = target_standing - source_standing;
    let fade = if difference < 0.0 { (2.0 * source / source_standing).clamp(0.0, 1.0) } else { 1.0 };
    source + difference * fade
}

/// Neighbouring spine joints are close, where this differs from a true arc by under 0.3 degrees.
fn blend(a: DQuat, b: DQuat, share: f64) -> DQuat {
    let (a, b) = (DVec4::from(a), DVec4::from(b));
    DQuat::from_vec4((a * (1.0 - share) + b * share.copysign(a.dot(b))).normalize())
}
