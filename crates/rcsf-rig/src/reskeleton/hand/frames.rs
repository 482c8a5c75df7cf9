//! Where each joint of a converted hand rests, and its axes.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_humanoid::geometry::{align, arc, degrees_between};
use rcsf_motion::Rig;
use rcsf_scene::{NodeId, Placement, rotation_angle};
use rcsf_skeleton::hand::{DIGITS, JointPose, Layout, SteamVrBone, TO_TRACKER, TrackedHand, palm_directions};
use rcsf_skeleton::{Finger, Part, Side, Standard};

const WRIST: usize = SteamVrBone::Wrist as usize;
/// The root, the wrist and the digits.
const BONES: usize = SteamVrBone::AuxThumb as usize;
/// A hand that has a standard's names keeps its axes if each bone lies within this many degrees of them.
const OWN_AXES: f64 = 35.0;

/// Every node of the Asset in its world.
pub(super) struct Shown {
    placements: Vec<Placement>,
    pub matrices: Vec<DAffine3>,
}

/// A lone hand as it rests, and a body as it was modelled, since its rest may be a gesture.
pub(super) fn shown_pose(rig: Rig<'_>) -> Shown {
    let (body, locals) = (rig.body, rig.asset.rest_pose().locals);
    if !body.is_whole() {
        return Shown {
            placements: body.hierarchy().placements(&locals),
            matrices: body.hierarchy().world(&locals),
        };
    }
    let placements: Vec<Placement> = body.modelled_pose().iter().map(|&own| body.stage() * own).collect();
    Shown { matrices: placements.iter().map(Placement::to_affine).collect(), placements }
}

/// One hand on a standard.
pub(super) struct Frames {
    pub side: Side,
    pub table: Standard,
    /// For each row, the node that it is made from.
    pub nodes: Vec<Option<NodeId>>,
    /// For each row, its rest in the result.
    pub frames: Vec<Placement>,
    /// From where the hand is shown to where it rests in the result.
    pub seat: Placement,
    /// For a hand that is SteamVR's already, the turn of its clips too.
    pub turn: Option<Placement>,
}

impl Frames {
    pub fn new(rig: Rig<'_>, shown: &Shown, standard: &Standard, layout: Layout, side: Side) -> Self {
        let nodes: [Option<NodeId>; BONES] =
            std::array::from_fn(|bone| rig.body.node(SteamVrBone::ALL[bone].joint(side)?));
        let mut bones = from_t_pose(rig, side, &nodes, &shown.placements);
        let own = Layout::ALL.into_iter().find(|own| rig.body.family() == Some(own.name()));
        let own = own.filter(|&own| keep_own_axes(&mut bones, &nodes, &shown.placements, own, side));

        // Valve's own files are turned round from what the runtime gives.
        let is_turned = (bones[WRIST].rotation * DVec3::Z).z > 0.0;
        let turn = (own == Some(Layout::SteamVr)).then_some(if is_turned {
            TO_TRACKER
        } else {
            Placement::IDENTITY
        });
        let seat = turn.unwrap_or_else(|| {
            let rotation =
                TrackedHand::bind(side).locals()[WRIST].rotation * bones[WRIST].rotation.conjugate();
            Placement { position: rotation * -bones[WRIST].position, ..Placement::from_rotation(rotation) }
        });
        bones.iter_mut().for_each(|bone| *bone = JointPose::from(seat) * *bone);
        DIGITS.iter().for_each(|digit| bones[digit.end - 1].rotation = bones[digit.end - 2].rotation);

        let table = standard.on_side(side);
        let bone_of = |joint| SteamVrBone::ALL.iter().position(|bone| bone.joint(side) == Some(joint));
        let frame = |row: &rcsf_skeleton::StandardJoint| {
            let Some(bone) = row.role.or(row.follows).and_then(bone_of) else { return Placement::IDENTITY };
            // Only OpenXR's palm follows a metacarpal, and lies half way along it.
            let is_palm = row.role.is_none() && bone == SteamVrBone::MiddleFinger0 as usize;
            let position = bones[bone].position.midpoint(bones[bone + usize::from(is_palm)].position);
            let rotation = bones[bone].rotation * layout.to_steamvr(side, bone == WRIST).conjugate();
            Placement { position, rotation, scale: 1.0 }
        };
        let frames = table.joints.iter().map(frame).collect();
        let nodes = table.joints.iter().map(|row| rig.body.node(row.role?)).collect();
        Self { side, table, nodes, frames, seat, turn }
    }
}

/// Gives the bones exactly the axes that their nodes have, if those are the layout's, so that a tracker's numbers pass unchanged.
fn keep_own_axes(
    bones: &mut [JointPose; BONES],
    nodes: &[Option<NodeId>; BONES],
    shown: &[Placement],
    layout: Layout,
    side: Side,
) -> bool {
    let own =
        |bone: usize| nodes[bone].map(|node| shown[node].rotation * layout.to_steamvr(side, bone == WRIST));
    let is_near = |bone: usize, own: DQuat| match DIGITS[0].contains(&bone) {
        // A thumb's roll is only known to its author.
        true => degrees_between(own * DVec3::X, bones[bone].rotation * DVec3::X) < OWN_AXES,
        false => rotation_angle(own, bones[bone].rotation).to_degrees() < OWN_AXES,
    };
    let is_tip = |bone: &usize| DIGITS.iter().any(|digit| digit.end == bone + 1);
    let agrees = (WRIST..BONES)
        .filter(|bone| !is_tip(bone))
        .all(|bone| own(bone).is_none_or(|own| is_near(bone, own)));
    for bone in (WRIST..BONES).filter(|_| agrees) {
        bones[bone].rotation = own(bone).unwrap_or(bones[bone].rotation);
    }
    agrees
}

/// SteamVR's bones on the hand as it is shown. They are laid out on the flat hand, and then go as its joints do.
fn from_t_pose(
    rig: Rig<'_>,
    side: Side,
    nodes: &[Option<NodeId>; BONES],
    shown: &[Placement],
) -> [JointPose; BONES] {
    let (t_pose, mut bones) = (rig.body.t_pose(), flat_hand(rig, side, nodes));
    let mut carriers = *nodes;
    for bone in WRIST..BONES {
        let parent = SteamVrBone::ALL[bone].parent().map_or(0, |parent| parent as usize);
        carriers[bone] = carriers[bone].or(carriers[parent]);
        if let Some(node) = carriers[bone] {
            let turn = shown[node].rotation * t_pose[node].rotation.conjugate();
            let position = shown[node].position + turn * (bones[bone].position - t_pose[node].position);
            bones[bone] = JointPose { position, rotation: turn * bones[bone].rotation };
        }
    }
    bones
}

/// In the T-pose. What the hand lacks is placed as on Valve's, at this one's size.
fn flat_hand(rig: Rig<'_>, side: Side, nodes: &[Option<NodeId>; BONES]) -> [JointPose; BONES] {
    let (body, bind) = (rig.body, TrackedHand::bind(side).model());
    let own = |bone: usize| nodes[bone].map(|node| body.t_pose()[node].position);
    let wrist = own(WRIST).unwrap_or_default();
    let spoke = |bone: usize| bind[bone].position - bind[WRIST].position;
    let knuckles = [1, 2, 3, 4].map(|finger| DIGITS[finger].start + 1);
    let flat = [DVec3::X * side.sign(), DVec3::Y];
    let turn = palm_directions(&knuckles.map(spoke), side).map_or(DQuat::IDENTITY, |palm| align(palm, flat));
    let sizes = knuckles.into_iter().chain(DIGITS[0].clone());
    let scale = sizes
        .filter_map(|bone| Some(own(bone)?.distance(wrist) / spoke(bone).length()))
        .next()
        .unwrap_or(1.0);

    let mut bones = bind;
    for (bone, pose) in bones.iter_mut().enumerate() {
        let position = own(bone).unwrap_or(wrist + turn * spoke(bone) * scale);
        *pose = JointPose { position, rotation: turn * pose.rotation };
    }
    for (digit, finger) in DIGITS.into_iter().zip(Finger::ALL) {
        let (first, tip) = (digit.end - 4, digit.end - 1);
        let axes =
            rcsf_skeleton::Joint::new(Part::finger(side, finger, finger.knuckles()[0])).rest_rotation();
        let (along, back) = (axes * DVec3::Y, axes * DVec3::NEG_Z);
        // The joints after the last that it has share out what is left of the digit.
        let last = (first..=tip).rev().find(|&bone| nodes[bone].is_some()).unwrap_or(first);
        let reach = |to: usize| {
            (last..to).map(|bone| bind[bone].position.distance(bind[bone + 1].position)).sum::<f64>()
        };
        let end = body.fingertip(side, finger).map(|(node, point)| body.t_pose()[node].point(point));
        let (start, usual) = (bones[last].position, along * reach(tip) * scale);
        let rest = end.map_or(usual, |end| end - start);
        (last + 1..=tip).for_each(|bone| bones[bone].position = start + rest * reach(bone) / reach(tip));
        for bone in digit.start..tip {
            let way = (bones[bone + 1].position - bones[bone].position).normalize_or(along);
            bones[bone].rotation = match bone < first {
                true => arc(bones[bone].rotation * DVec3::X * side.sign(), way) * bones[bone].rotation,
                false => Layout::SteamVr.rotation_from(side, false, [way, back]),
            };
        }
    }
    bones
}
