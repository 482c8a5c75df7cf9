//! The plain transfer of a pose: rotations in world space, and the hips' travel scaled by the legs.
//!
//! Each joint of the target turns from its T-pose as its source joint has turned from its own, so the
//! joints' local axes cancel out, and joints that only one side has are passed over.

pub mod drivers;
mod source;
mod twins;

use glam::{DQuat, DVec3, DVec4};
use rcsf_humanoid::LimbKind;
use rcsf_scene::{
    Code, Error, ErrorKind, NodeId, Placement, Report, Result, Target, Transform, rotation_angle,
};
use rcsf_skeleton::{Part, Side};

use crate::Rig;
use crate::kinematics::{Kinematics, with_ancestors};
pub use source::SourceView;

const UNEVEN_SCALE: Code = Code::warning("uneven-scale");

/// A scale this uneven above a joint visibly shears its motion, and at the second figure ruins it.
const UNEVENNESS: [f64; 2] = [1.02, 1.5];
/// A joint that rests within this many radians of its T-pose is left alone if nothing drives it.
const AT_REST: f64 = 1e-4;

/// How one node of the target gets its world rotation.
#[derive(Clone, Copy, Debug)]
enum Turn {
    /// With its parent.
    Carried,
    /// A source joint's, times the turn from that joint's T-pose to this one's.
    Follows(NodeId, DQuat),
    /// Part of the way between two such.
    Blends([(NodeId, DQuat); 2], f64),
}

/// One node of the target's body.
#[derive(Clone, Copy, Debug)]
struct Step {
    node: NodeId,
    /// Its parent in the body's own tree. The hips have none.
    anchor: Option<NodeId>,
    /// Its parent in the file.
    parent: Option<NodeId>,
    /// Its place on its anchor in the T-pose.
    offset: Placement,
    turn: Turn,
    /// Whether its rotation is written, and its translation.
    writes: [bool; 2],
}

/// Carries poses from one rig to another. Preparing it does all the matching; applying it never allocates.
#[derive(Clone, Debug)]
pub struct Retargeter {
    /// In the target's body space and at its size.
    source: Kinematics,
    /// The source's base with its floor at height zero.
    source_base: Placement,
    source_thighs: [NodeId; 2],
    /// In its body space. `steps` keep the body's part up to date; what is above the hips stays at rest.
    target: Kinematics,
    target_thighs: [NodeId; 2],
    steps: Vec<Step>,
    /// The pelvis's height when standing: the source's at the target's size, and the target's.
    standing: [f64; 2],
    /// Replaces `steps` where both rigs are one skeleton.
    twins: Option<Vec<(NodeId, NodeId)>>,
}

impl Retargeter {
    /// Prepares a transfer. With `mirror`, the target does on its left what the source does on its right.
    pub fn new(source: Rig<'_>, target: Rig<'_>, mirror: bool, report: &mut Report) -> Result<Self> {
        let view = SourceView::new(source, target.body, mirror);
        if !view.to_target.scale.is_normal() {
            return Err(Error::new(ErrorKind::NoHumanoid, "a body's legs have no length")
                .with_remedy("Check its joints with `rcsf inspect`"));
        }
        let twins = if mirror { None } else { twins::twins(source, target) };
        let steps = steps(&view, target)?;
        let followed = steps.iter().flat_map(|step| match step.turn {
            Turn::Carried => vec![],
            Turn::Follows(node, _) => vec![node],
            Turn::Blends(nodes, _) => nodes.map(|(node, _)| node).to_vec(),
        });
        let read: Vec<NodeId> = followed.chain(limbs_and_trunk(source)).collect();
        let source_base = view.to_target * source.body.stage().relative(&Placement::IDENTITY);
        let target_base = target.body.stage().relative(&Placement::IDENTITY);
        let thighs = |rig: Rig<'_>| Side::BOTH.map(|side| rig.body.limb(LimbKind::Leg, side)[0]);
        let mut retargeter = Self {
            source: Kinematics::new(source.body.hierarchy(), source_base, read),
            source_base,
            source_thighs: thighs(source),
            target: Kinematics::new(target.body.hierarchy(), target_base, steps.iter().map(|step| step.node)),
            target_thighs: thighs(target),
            steps,
            standing: [source.body.pelvis(&view.t_pose).y, target.body.pelvis(target.body.t_pose()).y],
            twins,
        };
        retargeter.target.update(&target.asset.rest_pose().locals);
        if retargeter.twins.is_none() {
            check_scales(source, &retargeter.source, "the source", report)?;
            check_scales(target, &retargeter.target, "the character", report)?;
        }
        Ok(retargeter)
    }

    /// Sets the height of the floor that the source stands on, along its up axis and in its unit. It starts at 0.
    pub fn set_source_floor(&mut self, height: f64) {
        self.source.base.position =
            self.source_base.position - DVec3::Y * height * self.source_base.scale.abs();
    }

    /// Transfers a block of poses. A pose is the local transform of every node of its Asset, and a block is
    /// poses one after another. Only what [`Retargeter::outputs`] lists is written.
    ///
    /// # Panics
    /// If the blocks do not hold the same whole number of poses.
    pub fn apply(&mut self, source: &[Transform], target: &mut [Transform]) {
        let (from, to) = (self.source.world.len(), self.target.world.len());
        assert!(
            source.len() % from == 0 && source.len() / from * to == target.len(),
            "the blocks must hold the same number of poses"
        );
        for (source, target) in source.chunks_exact(from).zip(target.chunks_exact_mut(to)) {
            self.source.update(source);
            match &self.twins {
                Some(twins) => {
                    twins.iter().for_each(|&(from, to)| target[to] = source[from]);
                    self.target.update(target);
                }
                None => self.transfer(target),
            }
        }
    }

    /// What [`Retargeter::apply`] writes.
    pub fn outputs(&self) -> Vec<Target> {
        let all = |&(_, node): &(NodeId, NodeId)| {
            [Target::Rotation(node), Target::Translation(node), Target::Scale(node)]
        };
        let written = |step: &Step| {
            [Target::Rotation(step.node), Target::Translation(step.node)].into_iter().zip(step.writes)
        };
        match &self.twins {
            Some(twins) => twins.iter().flat_map(all).collect(),
            None => self
                .steps
                .iter()
                .flat_map(written)
                .filter_map(|(target, writes)| writes.then_some(target))
                .collect(),
        }
    }

    /// For each node of the source, whether [`Retargeter::apply`] reads it.
    pub fn inputs(&self) -> Vec<bool> {
        let mut read = vec![false; self.source.world.len()];
        self.source
            .nodes()
            .chain(self.twins.iter().flatten().map(|&(node, _)| node))
            .for_each(|node| read[node] = true);
        read
    }

    fn transfer(&mut self, locals: &mut [Transform]) {
        let (source, world) = (&self.source.world, &mut self.target.world);
        let followed = |(node, offset): (NodeId, DQuat)| source[node].rotation * offset;
        for step in &self.steps {
            let anchor = step.anchor.map_or(Placement::IDENTITY, |anchor| world[anchor]);
            let rotation = match step.turn {
                Turn::Carried => anchor.rotation * step.offset.rotation,
                Turn::Follows(node, offset) => followed((node, offset)),
                Turn::Blends([a, b], share) => blend(followed(a), followed(b), share),
            };
            world[step.node] = Placement {
                rotation,
                position: anchor.point(step.offset.position),
                scale: anchor.scale * step.offset.scale,
            };
        }

        let between = |pose: &[Placement], [left, right]: [NodeId; 2]| {
            pose[left].position.midpoint(pose[right].position)
        };
        let pelvis = between(source, self.source_thighs);
        let shift =
            pelvis.with_y(pelvis_height(pelvis.y, self.standing)) - between(world, self.target_thighs);
        self.steps.iter().for_each(|step| world[step.node].position += shift);

        for step in self.steps.iter().filter(|step| step.writes[0]) {
            let parent = step.parent.map_or(&self.target.base, |parent| &world[parent]);
            locals[step.node].set_placement_rotation(parent.rotation.conjugate() * world[step.node].rotation);
            if step.writes[1] {
                locals[step.node].translation = parent.local_point(world[step.node].position);
            }
        }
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

/// The joints whose places measures and corrections read, whether or not anything drives them.
fn limbs_and_trunk(rig: Rig<'_>) -> impl Iterator<Item = NodeId> + '_ {
    let wanted =
        rig.body.joints().filter(|(joint, _)| joint.is_core() || matches!(joint.part(), Part::Toes(_)));
    wanted.map(|(_, found)| found.node)
}

fn steps(source: &SourceView<'_>, target: Rig<'_>) -> Result<Vec<Step>> {
    let (body, drivers) = (target.body, drivers::drivers(source, target)?);
    let (tree, hierarchy, t_pose) = (body.tree(), body.hierarchy(), body.t_pose());
    let nodes = tree.subtree(body.hips());
    let loose = nodes.iter().copied().filter(|&node| tree.parent(node) != hierarchy.parent(node));
    let loose_and_parents = loose.flat_map(|node| std::iter::once(node).chain(hierarchy.parent(node)));
    let driven = nodes.iter().copied().filter(|&node| drivers[node].is_some());
    let needed = with_ancestors(tree, driven.chain(limbs_and_trunk(target)).chain(loose_and_parents));

    let step = |&node: &NodeId| {
        let (anchor, parent) = (tree.parent(node).filter(|_| node != body.hips()), hierarchy.parent(node));
        let offset = anchor.map_or(t_pose[node], |anchor| t_pose[anchor].relative(&t_pose[node]));
        let from = |source_node: NodeId| {
            (source_node, source.t_pose[source_node].rotation.conjugate() * t_pose[node].rotation)
        };
        let turn = drivers[node].map_or(Turn::Carried, |driver| match driver.from {
            [only, other] if only == other => Turn::Follows(only, from(only).1),
            both => Turn::Blends(both.map(from), driver.share),
        });
        let moves = anchor.is_none() || anchor != parent;
        let off_rest =
            rotation_angle(offset.rotation, target.asset.nodes[node].rest.placement().rotation) > AT_REST;
        let is_limb = body.role(node).is_some_and(|joint| joint.is_core());
        Step {
            node,
            anchor,
            parent,
            offset,
            turn,
            writes: [moves || off_rest || is_limb || drivers[node].is_some(), moves],
        }
    };
    Ok(nodes.iter().filter(|&&node| needed[node]).map(step).collect())
}

/// Rotations do not pass through an uneven scale unchanged, so a joint under one cannot be posed exactly.
fn check_scales(rig: Rig<'_>, used: &Kinematics, whose: &str, report: &mut Report) -> Result<()> {
    let parents = used.nodes().filter_map(|node| rig.body.hierarchy().parent(node));
    let unevenness = |&node: &NodeId| rig.asset.nodes[node].rest.unevenness();
    let Some(worst) =
        rcsf_humanoid::geometry::best_by(parents, unevenness).filter(|node| unevenness(node) > UNEVENNESS[0])
    else {
        return Ok(());
    };
    let cause = format!(
        "{whose}'s node {:?} is scaled unevenly, by {:.2} to 1, which shears the limbs as they turn",
        rig.asset.node_label(worst),
        unevenness(&worst)
    );
    if unevenness(&worst) > UNEVENNESS[1] {
        return Err(Error::new(ErrorKind::Unsupported, cause)
            .with_remedy("Apply the scale in a modelling program, and export again"));
    }
    report.add(UNEVEN_SCALE, cause);
    Ok(())
}
