//! Makes a standing pose for a rig that has none, from its bones and its motion.
//!
//! The clip's average upright pose is close to standing, but holds the actor's lean and twist. Such rigs
//! lay each bone along one of its own axes, and where that is so those axes take the lean and twist out.

use glam::{DMat3, DQuat, DVec3, DVec4};
use rcsf_scene::{Axis, Hierarchy, NodeId, Placement, rotation_angle};
use rcsf_skeleton::{Part, Side};

use super::{Figure, Subject};
use crate::LimbKind;
use crate::geometry::{align, arc, degrees_between};

/// A bone within this many degrees of one of its joint's axes lies along it on purpose.
const ALONG_AN_AXIS: f64 = 3.0;
/// How many degrees of lean or twist an average pose may hold. Past 45, another axis would be nearer.
const MOST_BIAS: f64 = 40.0;
/// The power of a trunk's uprightness that weighs its frame, so that a lean of 30 degrees counts a third.
const UPRIGHT_POWER: i32 = 8;

pub(super) fn from_motion<'a>(
    subject: &Subject<'_>,
    tree: &'a Hierarchy,
    hierarchy: &Hierarchy,
    up: Axis,
) -> Figure<'a> {
    let weight = |pose: &[Placement]| {
        subject.trunk(pose).normalize_or_zero().dot(up.vector()).max(0.1).powi(UPRIGHT_POWER)
    };
    let frames: Vec<(&[Placement], f64)> =
        subject.survey.frames.iter().map(|pose| (pose.as_slice(), weight(pose))).collect();
    let average = average_pose(tree, &frames);
    let to_body = align([subject.trunk(&average), subject.across(&average)], [DVec3::Y, DVec3::X]);
    let mut figure = Figure::new(subject, tree, hierarchy, &average, to_body);

    let on_axes = subject.limbs.as_flattened().iter().all(|limb| {
        let [upper, lower, _] = limb.points(&figure.world);
        let bone = figure.world[limb.joints[0]].rotation.conjugate() * (lower - upper);
        degrees_between(bone, Axis::nearest(bone).vector()) < ALONG_AN_AXIS
    });
    let series = |parts: &[Part]| -> Vec<NodeId> {
        let joints = subject.found.joints.iter().filter(|(joint, _)| parts.contains(&joint.part()));
        joints.map(|(_, found)| found.node).collect()
    };
    let carried: Vec<_> = series(&[Part::Neck, Part::Head])
        .into_iter()
        .map(|node| (node, figure.world[node].rotation))
        .collect();
    if on_axes {
        for node in series(&[Part::Hips, Part::Spine, Part::Chest]) {
            square(&mut figure, node);
        }
    }
    for (node, rotation) in carried {
        figure.turn(node, rotation * figure.world[node].rotation.conjugate());
    }
    // A runner's head stays level while the trunk leans, so the head's up is the world's.
    if let Some(head) = subject.found.node(Part::Head) {
        let own_up = frames
            .iter()
            .map(|(pose, weight)| pose[head].rotation.conjugate() * up.vector() * *weight)
            .sum::<DVec3>();
        let is_upright = frames.iter().any(|&(_, weight)| weight > 0.5);
        figure.turn(head, arc(figure.world[head].rotation * own_up * f64::from(is_upright), DVec3::Y));
    }
    if on_axes {
        for node in series(&[Part::Neck, Part::Head]) {
            let left = Axis::nearest(figure.world[node].rotation.conjugate() * DVec3::X);
            figure.turn(node, arc(figure.world[node].rotation * left.vector(), DVec3::X));
        }
        // With no fingers to show the palm, a hand in line with its forearm's axes is the neutral one.
        for side in Side::BOTH {
            let arm = subject.limb(LimbKind::Arm, side);
            let (forearm, hand) = (figure.world[arm.joints[1]].rotation, figure.world[arm.end.0].rotation);
            if let Some(bend) = nearest_square(forearm.conjugate() * hand) {
                figure.turn(arm.end.0, forearm * bend * hand.conjugate());
            }
        }
    }
    figure
}

/// The pose in which each node has its average rotation in its parent.
fn average_pose(tree: &Hierarchy, frames: &[(&[Placement], f64)]) -> Vec<Placement> {
    let first = frames[0].0;
    let local = |node: NodeId| {
        let Some(parent) = tree.parent(node) else { return first[node] };
        let mut sum = DVec4::ZERO;
        for (pose, weight) in frames {
            let rotation = DVec4::from(pose[parent].rotation.conjugate() * pose[node].rotation);
            sum += rotation * weight.copysign(rotation.dot(sum));
        }
        Placement {
            rotation: DQuat::from_vec4(sum.normalize_or(DVec4::W)),
            ..first[parent].relative(&first[node])
        }
    };
    tree.compose((0..first.len()).map(NodeId).map(local).collect())
}

/// Turns a node so that its axes lie along the body's, if they nearly do.
fn square(figure: &mut Figure<'_>, node: NodeId) {
    let rotation = figure.world[node].rotation;
    nearest_square(rotation).inspect(|&square| figure.turn(node, square * rotation.conjugate()));
}

/// The rotation by right angles that is within [`MOST_BIAS`] of this one.
fn nearest_square(rotation: DQuat) -> Option<DQuat> {
    let [x, y] = [DVec3::X, DVec3::Y].map(|axis| Axis::nearest(rotation * axis).vector());
    let square = (x.dot(y) == 0.0).then(|| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))?;
    (rotation_angle(square, rotation).to_degrees() < MOST_BIAS).then_some(square)
}
