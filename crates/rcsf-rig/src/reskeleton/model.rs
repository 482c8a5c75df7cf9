//! A character's own skeleton as a standard.

use glam::{DQuat, DVec3};
use rcsf_motion::Rig;
use rcsf_scene::{Code, Placement, Report, Result};
use rcsf_skeleton::{Axes, JointKind, Standard, StandardJoint};

use super::subject::Subject;

const STANDARD_SCALED: Code = Code::warning("standard-scaled");

/// A skeleton whose scale is this far from 1 has translation keys that are plainly in another unit.
const NOTICED_SCALE: f64 = 0.01;
/// A heading is rounded to this many steps a degree, so that a half turn is one.
const HEADING_STEPS: f64 = 1e6;

/// The names, hierarchy, axes, facing and rest pose of a character's skeleton, with the nodes above it.
pub fn standard_of(rig: Rig<'_>, report: &mut Report) -> Result<Standard> {
    let subject = Subject::new(rig, false);
    let scale = subject.resting[rig.body.hips()].scale.abs();
    if (scale - 1.0).abs() > NOTICED_SCALE {
        let consequence = "rotation keys made for it will fit, and translation keys must be scaled by that";
        report.add(
            STANDARD_SCALED,
            format!("its skeleton has a scale of {scale:.4}, which a result does not get: {consequence}"),
        );
    }
    let standard = with_joints(&subject, subject.is_joint.clone());
    standard.check().map(|()| standard)
}

/// A character's RCSF joints as a standard that adds nothing and leaves it in its pose.
pub(super) fn own_standard(subject: &Subject<'_>) -> Standard {
    let has_role = subject.rig.asset.node_ids().map(|node| subject.rig.body.role(node).is_some());
    Standard { complete: false, rebind: false, ..with_joints(subject, has_role.collect()) }
}

fn with_joints(subject: &Subject<'_>, mut is_row: Vec<bool>) -> Standard {
    let (rig, body, hierarchy) = (subject.rig, subject.rig.body, subject.rig.body.hierarchy());
    for &(double, _) in body.doubles() {
        hierarchy.subtree(double).iter().for_each(|&node| is_row[node] = false);
    }
    let is_row = hierarchy.with_ancestors(rig.asset.node_ids().filter(|&node| is_row[node]));

    let root = rcsf_motion::root_joint(rig);
    let (mut rows, mut joints) = (vec![None; is_row.len()], Vec::new());
    for &node in hierarchy.order().iter().filter(|&&node| is_row[node]) {
        let (t_pose, resting) = (subject.t_pose[node], subject.resting[node]);
        let leader = body.followers().iter().find(|follower| follower.node == node);
        rows[node] = Some(joints.len());
        joints.push(StandardJoint {
            name: rig.asset.nodes[node].name.clone(),
            parent: hierarchy.parent(node).and_then(|parent| rows[parent]),
            role: body.role(node),
            kind: match subject.is_joint[node] {
                true if root == Some(node) => JointKind::Root,
                true => JointKind::Joint,
                false => JointKind::Node,
            },
            required: false,
            follows: leader.and_then(|follower| body.role(follower.leader)),
            starts_at: None,
            at: Some(t_pose.position),
            rests_at: Some(resting.position),
            pose: if subject.is_in_body(node) {
                (resting.rotation * t_pose.rotation.conjugate()).normalize()
            } else {
                DQuat::IDENTITY
            },
            axes: resting.rotation.normalize(),
            worn: None,
        });
    }

    let to_world = subject.to_body.relative(&Placement::IDENTITY);
    let forward = to_world.rotation * DVec3::Z;
    let declared = rig.asset.declared_map.as_ref().and_then(|map| Standard::named(&map.standard));
    for joint in declared.iter().flat_map(|declared| &declared.joints).filter(|joint| joint.required) {
        joints.iter_mut().filter(|own| own.role == joint.role).for_each(|own| own.required = true);
    }
    let name = rig.name.rsplit(['/', '\\']).next().unwrap_or(rig.name);
    let mut standard = Standard {
        name: name.to_owned(),
        title: format!("the skeleton of {name}"),
        heading: (forward.x.atan2(forward.z).to_degrees() * HEADING_STEPS).round() / HEADING_STEPS + 0.0,
        origin: DVec3::ZERO,
        own_origin: to_world.position,
        unit: rig.asset.space.unit,
        up: rig.asset.space.up,
        axes: declared
            .filter(|declared| declared.name == "vrm0")
            .map_or(Axes::Rcsf, |declared| declared.axes),
        complete: true,
        extras: true,
        rebind: true,
        grammar: false,
        body_model: false,
        influences: declared.and_then(|declared| declared.influences),
        declares: declared.and_then(|declared| declared.declares.clone()),
        worn_in: None,
        hand: None,
        joints,
    };
    if standard.axes == Axes::World {
        let world = standard.facing().conjugate();
        standard.joints.iter_mut().for_each(|joint| joint.axes = world);
    }
    standard
}
