//! What is known of one body in an Asset.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use rcsf_scene::{Axis, Hierarchy, NodeId, Placement};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side};
use serde::Serialize;

use crate::posing::Posed;
use crate::{Flesh, Follower, LimbKind, RestPose};

/// A reason for taking a node to be a joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Evidence {
    /// The user's joint map says so.
    Map,
    /// The file's own humanoid table says so.
    Declared,
    /// The file is of a known rig, in which this name is this joint.
    KnownRig,
    /// Words in its name.
    Name,
    /// Its place in the hierarchy and in space.
    Structure,
    /// The other side has its mirror image.
    Symmetry,
    /// It moves the skin.
    Skin,
    /// It turns in the file's clips.
    Motion,
}

/// The node that is taken for a joint.
#[derive(Clone, Debug, PartialEq)]
pub struct Match {
    /// Which node.
    pub node: NodeId,
    /// From 0 to 1. At one half, another reading is just as likely.
    pub confidence: f64,
    /// The reasons, strongest first.
    pub evidence: Vec<Evidence>,
}

/// One body: which node is which RCSF joint, and its T-pose.
///
/// Poses are given in *body space*: +Y up, facing +Z, the soles at Y = 0 under the origin, in the Asset's unit.
#[derive(Clone, Debug)]
pub struct Humanoid {
    pub(crate) joints: BTreeMap<Joint, Match>,
    pub(crate) roles: Vec<Option<Joint>>,
    pub(crate) followers: Vec<Follower>,
    pub(crate) family: Option<&'static str>,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) flesh: Arc<[Flesh]>,
    pub(crate) posed: Posed,
}

impl Humanoid {
    /// Every joint that was found, in RCSF's order.
    pub fn joints(&self) -> impl Iterator<Item = (Joint, &Match)> {
        self.joints.iter().map(|(&joint, found)| (joint, found))
    }

    /// The node of a joint.
    pub fn node(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        self.joints.get(&joint.into()).map(|found| found.node)
    }

    /// The joint that a node is.
    pub fn role(&self, node: NodeId) -> Option<Joint> {
        self.roles[node]
    }

    /// The nodes of some parts and of their extended joints, from the hips outwards.
    pub fn series(&self, parts: &[Part]) -> Vec<NodeId> {
        let listed =
            self.joints().filter(|(joint, _)| parts.contains(&joint.part()) && joint.twist().is_none());
        let mut nodes: Vec<NodeId> = listed.map(|(_, found)| found.node).collect();
        nodes.sort_by_key(|&node| self.posed.tree.depth(node));
        nodes
    }

    /// Whether it has a trunk and four limbs. If not it is one or two hands, and its hips and limbs are all wrists.
    pub fn is_whole(&self) -> bool {
        self.posed.is_whole
    }

    /// The sides on which it has a wrist with a digit.
    pub fn hands(&self) -> Vec<Side> {
        let has_digit = |side: Side| Finger::ALL.iter().any(|&finger| self.fingertip(side, finger).is_some());
        Side::BOTH
            .into_iter()
            .filter(|&side| self.node(Part::Hand(side)).is_some() && has_digit(side))
            .collect()
    }

    /// Whether a lone hand is on an arm that it would tear away from: one of flesh that ends at its wrist.
    pub fn has_forearm(&self, side: Side) -> bool {
        /// A forearm's flesh comes within this share of its bone of the wrist.
        const NEAR: f32 = 0.4;
        let wrist = self.node(Part::Hand(side));
        let holder =
            wrist.and_then(|wrist| self.tree().lineage(wrist).skip(1).find(|&up| self.flesh(up).share > 0.0));
        let pose = self.modelled_pose();
        wrist.zip(holder).is_some_and(|(wrist, holder)| {
            let (flesh, place) =
                (self.flesh(holder), pose[holder].local_point(pose[wrist].position).as_vec3());
            flesh.points.iter().any(|point| point.distance(place) < NEAR * place.length())
        })
    }

    /// Where a digit ends, as its last knuckle and a point in that node's space: at its tip joint, at the end of its
    /// flesh, or else as far on as a last bone usually reaches.
    pub fn fingertip(&self, side: Side, finger: Finger) -> Option<(NodeId, DVec3)> {
        /// A last bone over the one before it.
        const LAST_BONE: f64 = 0.8;
        let (pose, node) = (self.t_pose(), |segment| self.node(Part::finger(side, finger, segment)));
        let last = finger.knuckles().into_iter().rev().find_map(node)?;
        let along = Joint::new(Part::finger(side, finger, Segment::Distal)).rest_rotation() * DVec3::Y;
        let reaches =
            self.flesh(last).points.iter().map(|point| pose[last].vector(point.as_dvec3()).dot(along));
        let before = self.tree().parent(last).unwrap_or(last);
        let reach = (reaches.reduce(f64::max).filter(|&reach| reach > 0.0))
            .unwrap_or(LAST_BONE * pose[before].position.distance(pose[last].position));
        let tip = node(Segment::Tip).map_or(pose[last].position + along * reach, |tip| pose[tip].position);
        Some((last, pose[last].local_point(tip)))
    }

    /// The hips, which every whole body has.
    pub fn hips(&self) -> NodeId {
        self.posed.hips
    }

    /// A limb's first two joints, which every whole body has.
    pub fn limb(&self, kind: LimbKind, side: Side) -> [NodeId; 2] {
        self.posed.limbs[kind as usize][side as usize].joints
    }

    /// A limb's wrist or ankle, as a node and a point in its space. Some rigs have no joint there.
    pub fn limb_end(&self, kind: LimbKind, side: Side) -> (NodeId, DVec3) {
        self.posed.limbs[kind as usize][side as usize].end
    }

    /// Its IK targets.
    pub fn followers(&self) -> &[Follower] {
        &self.followers
    }

    /// The name of the known rig that it is, such as `mixamo`.
    pub fn family(&self) -> Option<&'static str> {
        self.family
    }

    /// The Asset's own hierarchy.
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    /// The hierarchy as the body is built. It differs where a foot or limb hangs from the root in the file.
    pub fn tree(&self) -> &Hierarchy {
        &self.posed.tree
    }

    /// Each joint of a second skeleton, as clothes have, and the joint that it stands on.
    pub fn doubles(&self) -> &[(NodeId, NodeId)] {
        &self.posed.doubles
    }

    /// The surface that a node carries.
    pub fn flesh(&self, node: NodeId) -> &Flesh {
        &self.flesh[node]
    }

    /// Every node's placement in the T-pose, in body space.
    pub fn t_pose(&self) -> &[Placement] {
        &self.posed.t_pose
    }

    /// Every node's placement in the pose that the body was modelled in, in body space.
    pub fn modelled_pose(&self) -> &[Placement] {
        &self.posed.modelled
    }

    /// The same with the bones' lengths that its skin was bound with, where those differ from the resting ones.
    pub fn bound_pose(&self) -> &[Placement] {
        &self.posed.bound
    }

    /// From body space to the Asset's world: where the body stands and which way it faces.
    pub fn stage(&self) -> Placement {
        self.posed.stage
    }

    /// The axis of the Asset's world that is nearest to the way that it faces.
    pub fn facing(&self) -> Axis {
        Axis::nearest(self.stage().rotation * DVec3::Z)
    }

    /// What the nodes' rest pose is.
    pub fn rest_pose(&self) -> RestPose {
        self.posed.rest
    }

    /// The mean length of its two arms or legs, from the first joint to the wrist or ankle.
    pub fn limb_length(&self, kind: LimbKind) -> f64 {
        let length = |side| {
            let [upper, lower, end] = self.limb_points(kind, side, self.t_pose());
            upper.distance(lower) + lower.distance(end)
        };
        f64::midpoint(length(Side::Left), length(Side::Right))
    }

    /// The places of a limb's three joints in a pose.
    pub fn limb_points(&self, kind: LimbKind, side: Side, pose: &[Placement]) -> [DVec3; 3] {
        self.posed.limbs[kind as usize][side as usize].points(pose)
    }

    /// Half way between the thigh joints in a pose. Rigs put the hips joint anywhere, but not these.
    pub fn pelvis(&self, pose: &[Placement]) -> DVec3 {
        let [left, right] = Side::BOTH.map(|side| pose[self.limb(LimbKind::Leg, side)[0]].position);
        left.midpoint(right)
    }

    /// Follows its Asset through [`Asset::convert_space`](rcsf_scene::Asset::convert_space).
    pub(crate) fn convert_space(&mut self, turn: DQuat, scale: f64) {
        self.followers.iter_mut().for_each(|follower| follower.offset.position *= scale);
        let posed = &mut self.posed;
        let poses = [&mut posed.t_pose, &mut posed.modelled, &mut posed.bound];
        poses.into_iter().flatten().for_each(|placement| placement.position *= scale);
        posed.limbs.as_flattened_mut().iter_mut().for_each(|limb| limb.end.1 *= scale);
        posed.stage = Placement::from_rotation(turn) * posed.stage;
        posed.stage.position *= scale;
        posed.rest.sole_height = posed.rest.sole_height.map(|height| height * scale);
        for flesh in Arc::make_mut(&mut self.flesh) {
            flesh.points.iter_mut().for_each(|point| *point *= scale as f32);
        }
    }
}
