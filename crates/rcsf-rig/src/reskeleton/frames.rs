//! The result's rest pose: where every node lies in it, and each row's axes.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_humanoid::geometry::{arc, degrees_between, mean};
use rcsf_humanoid::{LimbKind, RestKind};
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Axes, Finger, Joint, Part, Segment, Side, Standard};

use super::pairing::Pairing;
use super::subject::{Subject, follow};

/// Degrees that +Y is turned from RCSF's table to lie along a bone: of the trunk, and of any other part. A child
/// farther off than that is not where the bone ends.
const MOST_AIM: [f64; 2] = [40.0, 80.0];
/// A bone shorter than this share of a limb has no direction.
const SHORTEST_BONE: f64 = 1e-3;

/// In the standard's world.
pub(super) struct Rest {
    /// For each node as it was.
    pub posed: Vec<DAffine3>,
    /// For each row.
    pub frames: Vec<DAffine3>,
    pub pose: NewPose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NewPose {
    AsItWas,
    /// That in which its skin was modelled.
    Modelled,
    Standard,
}

impl Rest {
    /// `places` holds each row's place in the T-pose.
    pub fn new(subject: &Subject<'_>, table: &Standard, pairing: &Pairing, places: &[DVec3]) -> Self {
        let (asset, body) = (subject.rig.asset, subject.rig.body);
        // An avatar's own T-pose is the neutral pose that its author chose for every application.
        let is_declared = table.declares.is_some()
            && asset.declared_map.is_some()
            && body.rest_pose().kind == RestKind::TPose;
        let is_its_own = pairing.is_its_own;
        let is_reposed = table.rebind && !is_declared && !is_its_own;
        let pose = if is_reposed { standard_pose(subject, table, pairing) } else { subject.resting.clone() };

        let mut frames = row_frames(subject, table, pairing, places, &pose, is_reposed);
        if is_its_own {
            for ((frame, joint), node) in frames.iter_mut().zip(&table.joints).zip(&pairing.nodes) {
                frame.position = joint.rests_at.filter(|_| node.is_none()).unwrap_or(frame.position);
            }
        }
        match if is_its_own { Axes::World } else { table.axes } {
            _ if table.worn_in.is_some() => super::worn::bind(subject, table, pairing, &mut frames),
            Axes::World => {
                frames.iter_mut().zip(&table.joints).for_each(|(frame, joint)| frame.rotation = joint.axes)
            }
            Axes::Rcsf => aim_limbs(table, pairing, &mut frames),
            Axes::Bone => aim_bones(subject, table, &mut frames),
        }
        let to_world = table.to_world();
        let locals = asset.rest_pose().locals;
        let (matrices, placements) = (body.hierarchy().world(&locals), body.hierarchy().placements(&locals));
        // A placement has no uneven scale, so what it leaves out of the node's matrix is put back.
        let posed = |node: NodeId| {
            let left_out =
                Some(placements[node].to_affine().inverse() * matrices[node]).filter(DAffine3::is_finite);
            (to_world * pose[node]).to_affine() * left_out.unwrap_or(DAffine3::IDENTITY)
        };
        Self {
            posed: asset.node_ids().map(posed).collect(),
            frames: (frames.into_iter().zip(&table.joints))
                .map(|(frame, joint)| {
                    (to_world * frame).to_affine() * DAffine3::from_scale(table.scale(joint))
                })
                .collect(),
            pose: match (is_reposed, subject.rests_in_motion) {
                (true, _) => NewPose::Standard,
                (_, true) => NewPose::Modelled,
                _ => NewPose::AsItWas,
            },
        }
    }
}

/// The T-pose, turned joint by joint into the standard's rest, with the ankles at the height that they had.
fn standard_pose(subject: &Subject<'_>, table: &Standard, pairing: &Pairing) -> Vec<Placement> {
    let (body, t_pose) = (subject.rig.body, &subject.t_pose);
    let (mut pose, mut turns) = (t_pose.clone(), vec![DQuat::IDENTITY; t_pose.len()]);
    let nodes = body.tree().subtree(body.hips());
    for &node in nodes {
        let parent = body.tree().parent(node).filter(|_| node != body.hips()).unwrap_or(node);
        let position =
            pose[parent].position + turns[parent] * (t_pose[node].position - t_pose[parent].position);
        turns[node] = pairing.rows[node].map_or(turns[parent], |row| table.joints[row].pose);
        pose[node] = Placement { rotation: turns[node] * t_pose[node].rotation, position, ..t_pose[node] };
    }
    let ankle_height =
        |pose: &[Placement]| mean(Side::BOTH.map(|side| body.limb_points(LimbKind::Leg, side, pose)[2].y));
    let lift = ankle_height(&pose) - ankle_height(t_pose);
    nodes.iter().for_each(|&node| pose[node].position.y -= lift);
    follow(body, &mut pose);
    pose
}

/// Each row's place in `pose`, with the standard's axes as that pose turns them.
fn row_frames(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
    places: &[DVec3],
    pose: &[Placement],
    is_reposed: bool,
) -> Vec<Placement> {
    // For each row, the rigid move from the T-pose.
    let mut moves: Vec<Placement> = Vec::new();
    let move_of = |node: NodeId| {
        let rotation = pose[node].rotation * subject.t_pose[node].rotation.conjugate();
        Placement {
            position: pose[node].position - rotation * subject.t_pose[node].position,
            ..Placement::from_rotation(rotation)
        }
    };
    let mut frames = Vec::new();
    for (row, joint) in table.joints.iter().enumerate() {
        let carrier = pairing.nodes[row].or(subject.leader(joint)).map(move_of);
        let carrier = carrier.or(joint.parent.map(|parent| moves[parent])).unwrap_or(Placement::IDENTITY);
        let position = carrier.point(places[row]);
        let turned_with = pairing.turns[row].first().filter(|_| pairing.nodes[row].is_none());
        let turn = if is_reposed {
            joint.pose
        } else {
            turned_with.map_or(carrier, |turn| move_of(turn.0)).rotation
        };
        moves.push(Placement { position: position - turn * places[row], ..Placement::from_rotation(turn) });
        let rotation = (turn * joint.pose.conjugate() * joint.axes).normalize();
        frames.push(Placement { rotation, position, scale: 1.0 });
    }
    frames
}

/// Where a limb's bone does not point as the standard's does, as on an animal's leg, its axes follow the bone. The
/// standard's clips then still point it the right way.
fn aim_limbs(table: &Standard, pairing: &Pairing, frames: &mut [Placement]) {
    let nominal = &pairing.nominal.places;
    for (row, joint) in table.joints.iter().enumerate() {
        let Some(part) = joint.role.map(Joint::part) else { continue };
        if let Some((start, end)) = table.row(part).zip(part.limb_end().and_then(|end| table.row(end))) {
            let along = frames[row].rotation
                * joint.axes.conjugate()
                * table.joints[start].pose
                * (nominal[end] - nominal[start]);
            frames[row].rotation =
                arc(along, frames[end].position - frames[start].position) * frames[row].rotation;
        }
    }
}

/// Turns each joint's +Y along its bone. A twist joint and a tip have their parent's axes.
fn aim_bones(subject: &Subject<'_>, table: &Standard, frames: &mut [Placement]) {
    for (row, role) in table.joints.iter().enumerate().filter_map(|(row, joint)| Some((row, joint.role?))) {
        let is_tip = role.part().is_tip();
        if let Some(parent) = table.joints[row].parent.filter(|_| is_tip || role.twist().is_some()) {
            frames[row].rotation = frames[parent].rotation;
        } else if let Some(end) = bone_end(table, role) {
            let (y, bone) = (frames[row].rotation * DVec3::Y, frames[end].position - frames[row].position);
            if bone.length() > SHORTEST_BONE * subject.size
                && degrees_between(y, bone) < MOST_AIM[usize::from(role.side().is_some())]
            {
                frames[row].rotation = arc(y, bone) * frames[row].rotation;
            }
        }
    }
}

/// The row at which a joint's bone ends. A limb's first segment points at the elbow, wrist, knee or ankle.
fn bone_end(table: &Standard, role: Joint) -> Option<usize> {
    let next = role.number().checked_add(1).and_then(|number| table.row(role.numbered(number)));
    let onward = match role.part() {
        Part::Hips | Part::Spine | Part::Chest | Part::Neck => {
            [Part::Spine, Part::Chest, Part::Neck, Part::Head]
                .into_iter()
                .filter(|&part| part > role.part())
                .collect()
        }
        Part::Shoulder(side) => vec![Part::UpperArm(side)],
        Part::Hand(side) => vec![Part::finger(side, Finger::Middle, Segment::Proximal)],
        Part::Foot(side) => vec![Part::Toes(side)],
        Part::Toes(side) => vec![Part::ToesTip(side)],
        Part::Digit(side, digit, segment) => digit
            .finger
            .segments()
            .iter()
            .filter(|&&later| later > segment)
            .map(|&later| Part::Digit(side, digit, later))
            .collect(),
        part => Vec::from_iter(part.limb_end()),
    };
    let onward = onward.into_iter().find_map(|part| table.row(part));
    if role.is_base() && role.part().limb_end().is_some() { onward.or(next) } else { next.or(onward) }
}
