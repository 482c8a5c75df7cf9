//! The part of the target that is posed, and the way from its world placements back to local transforms.

use glam::{DMat3, DQuat, DVec3};
use rcsf_scene::{Hierarchy, NodeId, Placement, Result, Target, Transform, rotation_angle};
use rcsf_skeleton::Part;

use crate::kinematics::Kinematics;
use crate::{Rig, TransferOptions};

/// A joint that rests within this many radians of its T-pose is left alone if nothing turns it.
const AT_REST: f64 = 1e-4;

/// One posed node.
#[derive(Clone, Copy, Debug)]
pub struct Bone {
    pub node: NodeId,
    /// The node that it is carried by. A top has none.
    pub anchor: Option<NodeId>,
    /// Its place on its anchor in the T-pose.
    pub offset: Placement,
    /// Its parent in the file, which differs from its anchor for a foot that hangs from the root.
    pub parent: Option<NodeId>,
    /// Whether its rotation is written, and its translation.
    writes: [bool; 2],
}

/// The target's posed nodes. A *pose* for it holds every node's placement in body space.
#[derive(Clone, Debug)]
pub struct Armature {
    /// Depth first, so that each bone is followed by all that it carries.
    bones: Vec<Bone>,
    /// For each node that is a bone, the run of `bones` that it and what it carries fill.
    runs: Vec<std::ops::Range<usize>>,
    /// As [`rcsf_humanoid::Humanoid::doubles`] gives them.
    doubles: Vec<(NodeId, NodeId)>,
    /// The rest pose, from which nodes above the hips keep their places.
    rest: Kinematics,
}

impl Armature {
    /// All that hangs from `tops`: the hips, or each hand or arm. `driven` says which nodes the source turns, and
    /// `linked` which of those need no place, and are left out unless they carry a bone.
    pub fn new(
        target: Rig<'_>,
        tops: &[NodeId],
        driven: impl Fn(NodeId) -> bool,
        linked: impl Fn(NodeId) -> bool,
        options: &TransferOptions,
    ) -> Result<Self> {
        let (body, hierarchy, t_pose) = (target.body, target.body.hierarchy(), target.body.t_pose());
        let rest_locals = target.asset.rest_pose().locals;
        let mut anchors: Vec<_> = target.asset.node_ids().map(|node| body.tree().parent(node)).collect();
        let mut offsets: Vec<_> = target
            .asset
            .node_ids()
            .map(|n| anchors[n].map_or(t_pose[n], |a| t_pose[a].relative(&t_pose[n])))
            .collect();
        // A hand's aux bones are part of its pose, and no correction.
        for follower in body.followers().iter().filter(|_| options.corrections.ik_joints || !body.is_whole())
        {
            (anchors[follower.node], offsets[follower.node]) = (Some(follower.leader), follower.offset);
        }
        let tree = Hierarchy::from_parents(anchors)?;

        let corrected = |node: NodeId| {
            body.role(node).is_some_and(|joint| match joint.part() {
                Part::Toes(_) => true,
                _ => joint.is_core() || (joint.twist().is_some() && options.corrections.twist),
            })
        };
        let is_loose = |node: NodeId| tops.contains(&node) || tree.parent(node) != hierarchy.parent(node);
        let nodes = tops.iter().flat_map(|&top| tree.subtree(top)).copied();
        let loose = nodes
            .clone()
            .filter(|&node| is_loose(node))
            .flat_map(|node| std::iter::once(node).chain(hierarchy.parent(node)));
        let needed = tree.with_ancestors(
            nodes.clone().filter(|&node| (driven(node) || corrected(node)) && !linked(node)).chain(loose),
        );

        let bone = |node: NodeId| {
            let anchor = tree.parent(node).filter(|_| !tops.contains(&node));
            let offset = if anchor.is_some() { offsets[node] } else { t_pose[node] };
            let off_rest = rotation_angle(offset.rotation, rest_locals[node].placement().rotation) > AT_REST;
            let turns = is_loose(node) || off_rest || driven(node) || corrected(node);
            Bone { node, anchor, offset, parent: hierarchy.parent(node), writes: [turns, is_loose(node)] }
        };
        let bones: Vec<Bone> = nodes.filter(|&node| needed[node]).map(bone).collect();
        let mut runs = vec![0..0; needed.len()];
        for (place, bone) in bones.iter().enumerate().rev() {
            runs[bone.node] = place..runs[bone.node].end.max(place + 1);
            bone.anchor.inspect(|&anchor| runs[anchor].end = runs[anchor].end.max(runs[bone.node].end));
        }
        let mut rest = Kinematics::new(
            hierarchy,
            body.stage().relative(&Placement::IDENTITY),
            bones.iter().map(|bone| bone.node),
        );
        rest.update(&rest_locals);
        Ok(Self { bones, runs, doubles: body.doubles().to_vec(), rest })
    }

    /// Leaves a bone's local transform as it is.
    pub fn leave(&mut self, node: NodeId) {
        self.bones[self.runs[node].start].writes = [false; 2];
    }

    /// Takes these local transforms for its rest.
    pub fn rest_in(&mut self, locals: &[Transform]) {
        self.rest.update(locals);
    }

    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The bones and the nodes above them, at rest.
    pub fn rest(&self) -> &Kinematics {
        &self.rest
    }

    /// Whether a pose places this node. The others keep their resting place in their parents.
    pub fn poses(&self, node: NodeId) -> bool {
        !self.runs[node].is_empty()
    }

    pub fn carries_others(&self, node: NodeId) -> bool {
        self.runs[node].len() > 1
    }

    /// Turns a bone and all that it carries about the bone's joint.
    pub fn turn(&self, pose: &mut [Placement], node: NodeId, turn: DQuat) {
        let (pivot, matrix) = (pose[node].position, DMat3::from_quat(turn));
        for bone in &self.bones[self.runs[node].clone()] {
            let placement = &mut pose[bone.node];
            placement.position = pivot + matrix * (placement.position - pivot);
            placement.rotation = turn * placement.rotation;
        }
    }

    /// Turns a bone about its joint. The joints that it carries move with it, but those that are animated keep
    /// their rotations.
    pub fn turn_alone(&self, pose: &mut [Placement], node: NodeId, turn: DQuat) {
        let (pivot, run) = (pose[node].position, &self.runs[node]);
        pose[node].rotation = turn * pose[node].rotation;
        let mut place = run.start + 1;
        while place < run.end {
            let (child, arm) = (self.bones[place].node, pose[self.bones[place].node].position - pivot);
            if self.bones[place].writes[0] {
                self.shift(pose, child, turn * arm - arm);
                place = self.runs[child].end;
            } else {
                pose[child] = Placement {
                    position: pivot + turn * arm,
                    rotation: turn * pose[child].rotation,
                    ..pose[child]
                };
                place += 1;
            }
        }
    }

    /// Gives a joint, and its double, a new rotation about its bone. All that they carry stays as it is.
    pub fn roll(&self, pose: &mut [Placement], node: NodeId, rotation: DQuat) {
        for &(double, _) in self.doubles.iter().filter(|&&(_, original)| original == node) {
            pose[double].rotation = rotation * pose[node].rotation.conjugate() * pose[double].rotation;
        }
        pose[node].rotation = rotation;
    }

    /// Moves a bone and all that it carries.
    pub fn shift(&self, pose: &mut [Placement], node: NodeId, shift: DVec3) {
        self.bones[self.runs[node].clone()].iter().for_each(|bone| pose[bone.node].position += shift);
    }

    /// What [`Armature::write`] writes.
    pub fn outputs(&self) -> impl Iterator<Item = Target> + '_ {
        let targets = self.bones.iter().flat_map(|bone| {
            [Target::Rotation(bone.node), Target::Translation(bone.node)].into_iter().zip(bone.writes)
        });
        targets.filter_map(|(target, writes)| writes.then_some(target))
    }

    /// Turns a pose into local transforms.
    pub fn write(&self, pose: &[Placement], locals: &mut [Transform]) {
        for bone in self.bones.iter().filter(|bone| bone.writes[0]) {
            let parent = bone.parent.map_or(&self.rest.base, |parent| &pose[parent]);
            locals[bone.node].set_placement_rotation(parent.rotation.conjugate() * pose[bone.node].rotation);
            if bone.writes[1] {
                locals[bone.node].translation = parent.local_point(pose[bone.node].position);
            }
        }
    }
}
