//! Computes a body's T-pose, and where it stands in its Asset.
//!
//! Three poses are kept apart: the nodes' rest, the pose that the body was modelled in, and the T-pose.
//! Nothing is re-skinned: the T-pose is only a set of rotations.

mod figure;
mod rebuild;
mod stance;
mod straighten;
mod tree;

use glam::{DQuat, DVec3};
use rcsf_scene::{Axis, Code, Error, Hierarchy, NodeId, Placement, Report, Result};
use rcsf_skeleton::hand::TO_TRACKER;
use rcsf_skeleton::{Part, Side};

use crate::LimbKind;
use crate::geometry::degrees_between;
use crate::parts::Assignment;
use crate::search::Body;
use crate::survey::Survey;
use figure::Figure;
use stance::Stance;
use straighten::Footing;

const POSE_FROM_MOTION: Code = Code::assumed("t-pose-from-motion");
const POSE_UNSURE: Code = Code::warning("t-pose-unsure");
const NOT_UPRIGHT: Code = Code::warning("not-upright");

/// Arms within this many degrees of level make a T-pose, and past the second figure they hang down.
const ARM_DROOP: [f64; 2] = [15.0, 70.0];
/// Degrees that a body may lean from the up axis. Past this, another axis is nearer.
const MOST_TILT: f64 = 45.0;

/// The kind of pose that a rig's nodes rest in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RestKind {
    /// Standing, with the arms level.
    TPose,
    /// Standing, with the arms slanting down.
    APose,
    /// Standing, with the arms hanging.
    ArmsDown,
    /// A moment of some motion.
    Posed,
    /// No body at all, as when every bone lies along one axis.
    NoPose,
}

/// What the nodes' rest pose is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RestPose {
    /// Its kind.
    pub kind: RestKind,
    /// Degrees that the upper arms point below level.
    pub arm_droop: f64,
    /// How far above the floor the soles are, if it stands upright.
    pub sole_height: Option<f64>,
}

/// A limb's first two joints, and its wrist or ankle as a node and a point in that node's space.
#[derive(Clone, Copy, Debug)]
pub struct LimbNodes {
    pub joints: [NodeId; 2],
    pub end: (NodeId, DVec3),
}

impl LimbNodes {
    pub fn points(&self, pose: &[Placement]) -> [DVec3; 3] {
        [pose[self.joints[0]].position, pose[self.joints[1]].position, pose[self.end.0].point(self.end.1)]
    }
}

/// The result of posing. See [`Humanoid`](crate::Humanoid) for each part.
#[derive(Clone, Debug)]
pub struct Posed {
    pub hips: NodeId,
    pub is_whole: bool,
    /// By kind, then by side.
    pub limbs: [[LimbNodes; 2]; 2],
    pub tree: Hierarchy,
    pub doubles: Vec<(NodeId, NodeId)>,
    pub modelled: Vec<Placement>,
    pub bound: Vec<Placement>,
    pub t_pose: Vec<Placement>,
    pub stage: Placement,
    pub rest: RestPose,
}

/// A body whose joints are known, and the measurements of its rig.
struct Subject<'a> {
    survey: &'a Survey<'a>,
    found: &'a Assignment,
    hips: NodeId,
    /// The node that the skeleton hangs from.
    holder: Option<NodeId>,
    limbs: [[LimbNodes; 2]; 2],
}

pub fn pose(
    survey: &Survey<'_>,
    hierarchy: &Hierarchy,
    body: &Body,
    found: &Assignment,
    report: &mut Report,
) -> Result<Posed> {
    let limb = |kind: LimbKind, side: Side| {
        let (limb, [upper, lower, end]) =
            (body.limb(kind, side), kind.parts(side).map(|part| found.node(part)));
        let joints = [upper.unwrap_or(limb.upper), lower.unwrap_or(limb.lower)];
        LimbNodes {
            joints,
            end: end.map_or_else(|| (limb.lower, limb.missing_end(survey)), |end| (end, DVec3::ZERO)),
        }
    };
    let limbs = LimbKind::BOTH.map(|kind| Side::BOTH.map(|side| limb(kind, side)));
    let hips = found.node(Part::Hips).unwrap_or(body.fork);
    let holder = hierarchy.lineage(hips).find(|&node| !survey.flagged[node]).or(hierarchy.parent(hips));
    let subject = Subject { survey, found, hips, holder, limbs };
    let (tree, doubles) = tree::body_tree(&subject, hierarchy)?;

    let rest = subject.stance(&survey.rest);
    let authored = subject.authored_pose(&rest);
    let up = subject.up_axis(authored.as_ref().map(|(_, stance)| stance));
    let modelled = match authored.or_else(|| subject.calibration_frame()) {
        Some((pose, stance)) => Figure::new(&subject, &tree, hierarchy, pose, stance.to_body),
        None if !survey.frames.is_empty() => {
            report.add(
                POSE_FROM_MOTION,
                "its rest pose is not a standing body, so its T-pose is worked out from its bones and motion",
            );
            rebuild::from_motion(&subject, &tree, hierarchy, up)
        }
        None => {
            report.add(POSE_UNSURE, "it has no standing pose, skin or motion to take a T-pose from, so its spine, head and feet may be off");
            Figure::new(&subject, &tree, hierarchy, &survey.rest, rest.to_body)
        }
    };
    let footing = match authored {
        Some((_, stance)) if stance.is_in_mid_step() => Footing::InMidStep,
        None if !survey.frames.is_empty() => Footing::Unknown,
        _ => Footing::Flat,
    };
    let t_pose = straighten::t_pose(&subject, modelled.clone(), footing, up, report);
    if survey.asset.space.up.is_some() && up != Axis::Y {
        report.add(
            NOT_UPRIGHT,
            format!("the body stands along {up}, not +Y, and is taken as it is; --up turns it upright"),
        );
    }

    let facing = subject.facing(&authored.map_or(rest, |(_, stance)| stance), up);
    let stands =
        rest.is_standing() && degrees_between(rest.to_body.conjugate() * DVec3::Y, up.vector()) < MOST_TILT;
    let rest_in_body = |placement: &Placement| Placement::from_rotation(facing.conjugate()) * *placement;
    let rest_in_body: Vec<Placement> = survey.rest.iter().map(rest_in_body).collect();
    // A body that is modelled off the origin keeps its place. A capture's rest says nothing of its place.
    let keeps_place = stands && !survey.asset.meshes.is_empty();
    let place = if keeps_place { subject.pelvis(&rest_in_body).with_y(0.0) } else { DVec3::ZERO };
    let bound = authored.map(|(pose, stance)| {
        pose.iter().map(|&own| Placement::from_rotation(stance.to_body) * own).collect()
    });
    let posed = Posed {
        bound: subject.on_the_floor(bound.unwrap_or_else(|| modelled.world.clone())),
        hips: subject.hips,
        is_whole: true,
        limbs,
        modelled: subject.on_the_floor(modelled.world),
        t_pose: subject.on_the_floor(t_pose.world),
        tree: tree.clone(),
        doubles,
        stage: Placement { position: facing * place, ..Placement::from_rotation(facing) },
        rest: RestPose {
            kind: rest.kind(),
            arm_droop: rest.arm_droop,
            sole_height: stands.then(|| subject.sole_height(&rest_in_body)),
        },
    };
    posed.checked()
}

/// Poses hands that have no body. They are taken to be in a tracker's space, and each stays where its wrist is.
pub fn pose_hands(
    survey: &Survey<'_>,
    hierarchy: &Hierarchy,
    tree: Hierarchy,
    found: &Assignment,
) -> Result<Posed> {
    let wrists = Side::BOTH.map(|side| found.node(Part::Hand(side)));
    let hips = wrists[0].or(wrists[1]).ok_or_else(|| Error::corrupt("its hand has no wrist"))?;
    let stumps = wrists.map(|wrist| wrist.unwrap_or(hips));
    let limbs = [stumps.map(|wrist| LimbNodes { joints: [wrist; 2], end: (wrist, DVec3::ZERO) }); 2];
    let subject = Subject { survey, found, hips, holder: None, limbs };
    let in_body = |pose: &[Placement]| Vec::from_iter(pose.iter().map(|own| TO_TRACKER.relative(own)));
    let mut modelled = Figure::new(&subject, &tree, hierarchy, survey.shape(), DQuat::IDENTITY);
    modelled.world = in_body(&modelled.world);
    let t_pose = straighten::hands(&subject, modelled.clone()).world;
    let (modelled, bound) = (modelled.world, in_body(survey.shape()));
    let rest = RestPose { kind: RestKind::Posed, arm_droop: 0.0, sole_height: None };
    let (doubles, stage) = (Vec::new(), TO_TRACKER);
    Posed { hips, is_whole: false, limbs, tree, doubles, modelled, bound, t_pose, stage, rest }.checked()
}

impl Posed {
    fn checked(self) -> Result<Self> {
        let sound = |placement: &Placement| placement.position.is_finite() && placement.rotation.is_finite();
        if !self.t_pose.iter().chain(&self.modelled).chain(&self.bound).chain([&self.stage]).all(sound) {
            return Err(Error::corrupt("its joints' transforms are too large or too small to pose"));
        }
        Ok(self)
    }
}

impl Stance {
    pub(super) fn kind(&self) -> RestKind {
        match self.arm_droop {
            _ if !self.is_a_body() => RestKind::NoPose,
            _ if !self.is_standing() || self.arm_droop < -ARM_DROOP[0] => RestKind::Posed,
            droop if droop < ARM_DROOP[0] => RestKind::TPose,
            droop if droop < ARM_DROOP[1] => RestKind::APose,
            _ => RestKind::ArmsDown,
        }
    }
}

impl Subject<'_> {
    fn limb(&self, kind: LimbKind, side: Side) -> &LimbNodes {
        &self.limbs[kind as usize][side as usize]
    }

    /// Half way between one joint of the two arms or legs.
    fn between(&self, kind: LimbKind, joint: usize, pose: &[Placement]) -> DVec3 {
        let [left, right] = Side::BOTH.map(|side| self.limb(kind, side).points(pose)[joint]);
        left.midpoint(right)
    }

    fn pelvis(&self, pose: &[Placement]) -> DVec3 {
        self.between(LimbKind::Leg, 0, pose)
    }

    fn leg_length(&self) -> f64 {
        let [hip, knee, ankle] = self.limb(LimbKind::Leg, Side::Left).points(&self.survey.rest);
        hip.distance(knee) + knee.distance(ankle)
    }

    /// The turn from body space to the world: `up`, and the heading of the stance if it stands that way up.
    fn facing(&self, stance: &Stance, up: Axis) -> DQuat {
        let to_world = stance.to_body.conjugate();
        match degrees_between(to_world * DVec3::Y, up.vector()) {
            tilt if tilt < MOST_TILT && stance.is_standing() => to_world,
            tilt if tilt < MOST_TILT && stance.is_a_body() => {
                let left = Axis::nearest((to_world * DVec3::X).reject_from_normalized(up.vector()));
                crate::geometry::align([DVec3::Y, DVec3::X], [up.vector(), left.vector()])
            }
            _ => up.turn_to_y().conjugate(),
        }
    }

    /// The lowest point of the feet in a pose that has +Y up: of their flesh, or else of their joints.
    fn sole_height(&self, pose: &[Placement]) -> f64 {
        let survey = self.survey;
        let feet = || {
            Side::BOTH
                .iter()
                .flat_map(|&side| survey.tree.subtree(self.limb(LimbKind::Leg, side).end.0))
                .copied()
        };
        let shins = Side::BOTH.map(|side| self.limb(LimbKind::Leg, side).joints[1]);
        let flesh = feet()
            .chain(shins)
            .flat_map(|node| survey.flesh[node].points.iter().map(move |p| pose[node].point(p.as_dvec3()).y));
        let ankles = self.between(LimbKind::Leg, 2, pose).y;
        // Markers past the toes may trail off in any direction, so only the first one counts.
        let toes = Side::BOTH.into_iter().flat_map(|side| {
            let foot = self.limb(LimbKind::Leg, side).end.0;
            [
                self.found.node(Part::Toes(side)).or(survey.longest_child(foot)),
                self.found.node(Part::ToesTip(side)),
            ]
        });
        let joints = || toes.flatten().map(|node| pose[node].position.y).fold(ankles, f64::min);
        flesh.reduce(f64::min).filter(|&lowest| lowest <= ankles).unwrap_or_else(joints)
    }

    /// Moves a pose so that its soles are at Y = 0 and its pelvis over the origin.
    fn on_the_floor(&self, mut pose: Vec<Placement>) -> Vec<Placement> {
        let shift = self.pelvis(&pose).with_y(self.sole_height(&pose));
        pose.iter_mut().for_each(|placement| placement.position -= shift);
        pose
    }
}
