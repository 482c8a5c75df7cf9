//! What a conversion needs to know of a character: its poses, and which of its nodes belong to its skeleton.

use glam::DVec3;
use rcsf_humanoid::{Humanoid, LimbKind, RestKind};
use rcsf_motion::Rig;
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Digit, Extremity, Part, Segment, StandardJoint};

/// A body within these shares of its leg of the origin and of the floor stands there, and is not moved.
const NEAR_ORIGIN: f64 = 0.1;
const NEAR_FLOOR: f64 = 0.01;
/// A limb that rests rolled by more degrees than this from how it was modelled is in the middle of a gesture.
const MOST_ROLL: f64 = 40.0;
/// Joints within this share of a limb of each other are in one place: under a millimetre on an adult.
const SAME_PLACE: f64 = 1e-3;

/// A character. Its poses are in body space, moved by no more than the figures above so that it keeps its place.
pub(super) struct Subject<'a> {
    pub rig: Rig<'a>,
    /// Whether it only loses joints, and gets no standard.
    pub keeps_skeleton: bool,
    /// From the Asset's world.
    pub to_body: Placement,
    pub t_pose: Vec<Placement>,
    /// The pose that it is shown in: its rest, unless that is a moment of some motion.
    pub resting: Vec<Placement>,
    pub rests_in_motion: bool,
    /// How far above the world's floor it rests.
    pub sole_height: f64,
    /// The point of the floor that it stands on in these poses.
    pub stands_at: DVec3,
    /// The mean length of its four limbs.
    pub size: f64,
    /// For each node: whether it is a joint of this skeleton,
    pub is_joint: Vec<bool>,
    /// whether a vertex follows it,
    pub is_weighted: Vec<bool>,
    /// and whether a spring or a constraint needs it.
    pub is_needed: Vec<bool>,
}

impl<'a> Subject<'a> {
    pub fn new(rig: Rig<'a>, keeps_skeleton: bool) -> Self {
        let (asset, body) = (rig.asset, rig.body);
        let (stage, leg, has_meshes) =
            (body.stage(), body.limb_length(LimbKind::Leg), !asset.meshes.is_empty());
        // A capture's clips stand on the floor at 0 wherever its rest is.
        let sole = body.rest_pose().sole_height.filter(|_| has_meshes).unwrap_or(0.0);
        let place = stage.rotation.conjugate() * stage.position;
        let kept = (if place.length() < NEAR_ORIGIN * leg { place } else { DVec3::ZERO })
            .with_y(if sole.abs() < NEAR_FLOOR * leg { sole } else { 0.0 });
        let to_body = Placement {
            position: kept - place.with_y(sole),
            ..Placement::from_rotation(stage.rotation.conjugate())
        };

        let rest: Vec<Placement> = body.hierarchy().placements(&asset.rest_pose().locals);
        let rest: Vec<Placement> = rest.into_iter().map(|placement| to_body * placement).collect();
        let of_body = |pose: &[Placement]| {
            let mut all = rest.clone();
            for &node in body.tree().subtree(body.hips()) {
                all[node] = Placement { position: pose[node].position + kept, ..pose[node] };
            }
            follow(body, &mut all);
            all
        };
        let is_wrung = |node: NodeId| {
            let (modelled, parent) = (body.modelled_pose(), body.tree().parent(node).unwrap_or(node));
            let local = |pose: &[Placement]| pose[parent].rotation.conjugate() * pose[node].rotation;
            let along = body.role(node).map_or(DVec3::Y, |role| {
                body.t_pose()[node].rotation.conjugate() * role.rest_rotation() * DVec3::Y
            });
            let turn = local(modelled).conjugate() * local(&rest);
            2.0 * turn.xyz().dot(along).abs().atan2(turn.w.abs()).to_degrees() > MOST_ROLL
        };
        let kind = body.rest_pose().kind;
        let mut limbs = LimbKind::with_sides().flat_map(|(kind, side)| body.limb(kind, side));
        let rests_in_motion = matches!(kind, RestKind::Posed | RestKind::NoPose) || limbs.any(is_wrung);
        let resting = match kind {
            _ if has_meshes && !rests_in_motion => rest.clone(),
            RestKind::ArmsDown | RestKind::Posed | RestKind::NoPose if !has_meshes => of_body(body.t_pose()),
            _ => of_body(body.modelled_pose()),
        };

        let flags = |nodes: &mut dyn Iterator<Item = NodeId>| {
            let mut flags = vec![false; asset.nodes.len()];
            nodes.for_each(|node| flags[node] = true);
            flags
        };
        Self {
            rig,
            keeps_skeleton,
            to_body,
            t_pose: of_body(body.t_pose()),
            resting,
            rests_in_motion,
            sole_height: sole,
            stands_at: kept,
            size: f64::midpoint(leg, body.limb_length(LimbKind::Arm)),
            is_joint: flags(&mut own_joints(rig)),
            is_weighted: asset.weighted_flags(),
            is_needed: flags(&mut asset.avatar.iter().flat_map(|avatar| avatar.needed_nodes())),
        }
    }

    /// Shows it as it was modelled, however it rests. It keeps the proportions that it rests with, unless those are
    /// only a moment's.
    pub fn rest_as_modelled(&mut self) {
        if !self.rig.asset.meshes.is_empty() {
            let body = self.rig.body;
            let pose = if self.rests_in_motion { body.bound_pose() } else { body.modelled_pose() };
            self.resting = pose
                .iter()
                .map(|&own| Placement { position: own.position + self.stands_at, ..own })
                .collect();
        }
        self.rests_in_motion = false;
    }

    /// Has it stand elsewhere.
    pub fn shift(&mut self, by: DVec3) {
        let poses = self.t_pose.iter_mut().chain(&mut self.resting).chain([&mut self.to_body]);
        poses.for_each(|placement| placement.position += by);
        self.stands_at += by;
    }

    /// Whether a node moves some surface, by weights or as a mesh's parent.
    pub fn has_flesh(&self, node: NodeId) -> bool {
        self.is_weighted[node] || self.rig.body.flesh(node).share > 0.0
    }

    /// Whether a node rests where a row does on the standard's own character.
    pub fn rests_on(&self, node: NodeId, joint: &StandardJoint) -> bool {
        joint
            .rests_at
            .is_some_and(|place| place.distance(self.resting[node].position) < SAME_PLACE * self.size)
    }

    /// Whether the hips carry a node.
    pub fn is_in_body(&self, node: NodeId) -> bool {
        self.rig.body.tree().contains(self.rig.body.hips(), node)
    }

    /// The node that an added row moves with, where that is not its parent: an IK target's hand or foot, or the
    /// joint that bends all the toes.
    pub fn leader(&self, joint: &StandardJoint) -> Option<NodeId> {
        let toes = match joint.role.map(|role| role.part()) {
            Some(Part::Digit(side, Digit { extremity: Extremity::Foot, .. }, Segment::Proximal)) => {
                Some(Part::Toes(side).into())
            }
            _ => None,
        };
        let leader = joint.follows.or(toes)?;
        let limb_end = LimbKind::BOTH
            .into_iter()
            .zip(leader.side().into_iter().cycle())
            .find(|&(kind, side)| kind.parts(side)[2] == leader.part());
        self.rig.body.node(leader).or(limb_end.map(|(kind, side)| self.rig.body.limb_end(kind, side).0))
    }
}

/// Puts each IK target of a pose on its hand or foot.
pub(super) fn follow(body: &Humanoid, pose: &mut [Placement]) {
    body.followers()
        .iter()
        .for_each(|follower| pose[follower.node] = pose[follower.leader] * follower.offset);
}

/// The joints in the body, those that share a skin with them, and all that hang from the same top joint.
fn own_joints(rig: Rig<'_>) -> impl Iterator<Item = NodeId> {
    let (body, hips) = (rig.body, rig.body.hips());
    let mut flagged = rig.asset.joint_flags();
    body.joints().for_each(|(_, found)| flagged[found.node] = true);
    let skins = rig
        .asset
        .skins
        .iter()
        .filter(move |skin| skin.joints.iter().any(|&joint| body.tree().contains(hips, joint)));
    let top = body.hierarchy().lineage(hips).filter(|&node| flagged[node]).last().unwrap_or(hips);
    let is_marker = |node: NodeId| rig.asset.nodes[node].kind == rcsf_scene::NodeKind::EndSite;
    (body.tree().subtree(hips).iter().chain(body.hierarchy().subtree(top)))
        .chain(skins.flat_map(|skin| &skin.joints))
        .copied()
        .filter(move |&node| flagged[node] || is_marker(node))
}
