//! What becomes of the nodes that are no row of the standard: hair, props and faces ride along, and the rest retire.

use glam::DQuat;
use rcsf_scene::{Edit, NodeId, NodeKind, Placement, Transform};
use rcsf_skeleton::{Axes, Digit, Extremity, Joint, JointKind, Part, Prefixes, Standard};

use super::Layout;
use super::pairing::Pairing;
use super::subject::Subject;

/// A joint smaller than this is scaled away to hide what it carries, and stays so.
const HIDDEN_SCALE: f64 = 1e-6;
/// What Blender calls a skeleton's node. Unreal takes any other name for one more bone.
const HOLDER: &str = "Armature";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Row,
    Rides {
        parent: Option<NodeId>,
        is_joint: bool,
        /// Whether a joint of the skeleton hangs from it, so that it may have no scale.
        carries_joints: bool,
    },
    /// Holds the node that gets its weights.
    Retires(NodeId),
}

impl Fate {
    pub fn is_retired(self) -> bool {
        matches!(self, Self::Retires(_))
    }
}

/// For each node, its fate. `may_stay` says which joints a budget leaves room for.
pub(super) fn fates(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
    may_stay: &[bool],
) -> Vec<Fate> {
    let (asset, body, tree) = (subject.rig.asset, subject.rig.body, subject.rig.body.tree());
    let is_in_line = |role: Joint| role.twist().is_none() && !role.part().is_of_face();
    let in_a_chain = tree.with_ancestors(
        pairing.nodes.iter().flatten().copied().filter(|&node| body.role(node).is_some_and(is_in_line)),
    );
    let is_of_use = tree.with_ancestors(asset.node_ids().filter(|&node| {
        subject.is_weighted[node] || subject.is_needed[node] || asset.nodes[node].shows_something()
    }));
    let mut is_double = vec![false; asset.nodes.len()];
    body.doubles().iter().for_each(|&(double, _)| is_double[double] = true);

    let stays = |node: NodeId| match body.role(node) {
        _ if !subject.is_joint[node] => !in_a_chain[node],
        _ if !may_stay[node] || !table.extras => false,
        _ if subject.is_needed[node] && !in_a_chain[node] => true,
        Some(role) => {
            !table.grammar
                && (role.part().is_of_face() || (table.declares.is_some() && is_extra_finger(role)))
        }
        None if table.grammar || (subject.keeps_skeleton && !in_a_chain[node]) => true,
        None if in_a_chain[node] || is_double[node] => false,
        // Another rig's controls and end markers mean nothing here, but an empty joint in the body may be a socket.
        None => is_of_use[node] || (subject.is_in_body(node) && !is_end_marker(subject, node)),
    };
    let mut fates = vec![Fate::Row; asset.nodes.len()];
    // For each node, the one that takes its children and the joint that takes its weights: itself, if it can.
    let mut heirs: Vec<(Option<NodeId>, NodeId)> = vec![(None, body.hips()); asset.nodes.len()];
    for &node in tree.order() {
        let (parent, joint) = tree.parent(node).map_or((None, body.hips()), |parent| heirs[parent]);
        let is_joint = pairing.rows[node]
            .map_or(subject.is_joint[node], |row| table.joints[row].kind != JointKind::Node);
        heirs[node] = (Some(node), if is_joint { node } else { joint });
        if pairing.rows[node].is_some() {
        } else if stays(node) {
            let parent = parent.filter(|_| is_joint || !asset.is_skinned(node));
            fates[node] = Fate::Rides { parent, is_joint, carries_joints: false };
        } else {
            let stand_in = body.role(node).and_then(|role| stand_in(table, pairing, role));
            heirs[node] = (stand_in.or(parent), stand_in.unwrap_or(joint));
            fates[node] = Fate::Retires(heirs[node].1);
        }
    }

    let mut has_riders = vec![false; asset.nodes.len()];
    for &node in tree.order().iter().rev() {
        let Fate::Rides { parent, is_joint, carries_joints } = fates[node] else { continue };
        let was_a_group =
            !is_joint && !asset.nodes[node].children.is_empty() && !asset.nodes[node].shows_something();
        if was_a_group && !has_riders[node] && !subject.is_needed[node] && !subject.is_weighted[node] {
            fates[node] = Fate::Retires(heirs[node].1);
        } else if let Some(parent) = parent {
            has_riders[parent] = true;
            if let Fate::Rides { carries_joints: above, .. } = &mut fates[parent] {
                *above |= is_joint || carries_joints;
            }
        }
    }
    fates
}

fn is_extra_finger(role: Joint) -> bool {
    matches!(role.part(), Part::Digit(_, digit, _) if digit.prefixes != Prefixes::NONE && digit.extremity == Extremity::Hand)
}

/// An empty last joint that only shows where an RCSF joint's bone ends. That of a tail or of hair stays.
fn is_end_marker(subject: &Subject<'_>, node: NodeId) -> bool {
    let (own, body) = (&subject.rig.asset.nodes[node], subject.rig.body);
    let says_end = || {
        rcsf_humanoid::tokens(&own.name)
            .iter()
            .any(|word| ["end", "nub", "leaf", "tip"].contains(&word.as_str()))
    };
    let ends_a_joint = |above: NodeId| body.role(above).is_some() || is_end_marker(subject, above);
    (own.kind == NodeKind::EndSite || says_end())
        && !subject.is_weighted[node]
        && body.tree().parent(node).is_some_and(ends_a_joint)
}

/// For a digit that the standard lacks altogether, the joint that bends in its stead: the nearest finger's, or the toes'.
fn stand_in(table: &Standard, pairing: &Pairing, role: Joint) -> Option<NodeId> {
    let Part::Digit(side, digit, segment) = role.part() else { return None };
    let node = |part: Part| pairing.nodes[table.row(part)?];
    let own = |digit: Digit| digit.finger.knuckles().map(|knuckle| Part::Digit(side, digit, knuckle));
    if own(digit).into_iter().any(|part| node(part).is_some()) || segment < digit.finger.knuckles()[0] {
        return None;
    }
    let beside = digit.finger.stand_ins().into_iter().find_map(|finger| {
        let joints =
            own(Digit { finger, prefixes: Prefixes::NONE, ..digit }).into_iter().zip(finger.knuckles());
        joints.rev().filter(|joint| joint.1 <= segment).find_map(|joint| node(joint.0))
    });
    beside.or_else(|| node(Part::Toes(side)).filter(|_| digit.extremity == Extremity::Foot))
}

/// Carries out the fates, and returns the result's joints: the rows', and then those that ride along.
pub(super) fn seat(edit: &mut Edit, subject: &Subject<'_>, layout: &Layout, rows: &[NodeId]) -> Vec<NodeId> {
    let Layout { table, fates, .. } = layout;
    let listed = rows.iter().zip(&table.joints).filter(|(_, joint)| joint.kind != JointKind::Node);
    let mut joints: Vec<NodeId> = listed.map(|(&node, _)| node).collect();
    for &node in subject.rig.body.tree().order() {
        match fates[node] {
            Fate::Row => {}
            Fate::Retires(heir) => {
                let added = |&row: &usize| {
                    layout.pairing.nodes[row].is_none()
                        && layout.pairing.turns[row].iter().any(|turn| turn.0 == node)
                };
                let hand = subject
                    .rig
                    .body
                    .role(node)
                    .and_then(|role| table.row(Part::Hand(role.side()?)))
                    .filter(added);
                edit.retire(node, Some(hand.map_or(heir, |hand| rows[hand])));
            }
            Fate::Rides { parent, is_joint, carries_joints } => {
                edit.reparent(node, parent);
                let own = Transform::from_affine(&edit.frame(node)).placement();
                if (is_joint || carries_joints) && own.scale.abs() > HIDDEN_SCALE {
                    let rotation = if table.axes == Axes::World { DQuat::IDENTITY } else { own.rotation };
                    edit.reframe(node, Placement { rotation, scale: 1.0, ..own }.to_affine());
                }
                if is_joint {
                    let role = subject.rig.body.role(node).filter(|&role| is_extra_finger(role));
                    let name =
                        role.map_or(subject.rig.asset.nodes[node].name.clone(), |role| role.to_string());
                    edit.rename(node, &name, NodeKind::Bone);
                    joints.push(node);
                }
            }
        }
    }

    // glTF wants a skin's joints under one node.
    let top = |node: &NodeId| std::iter::successors(Some(*node), |&node| edit.parent(node)).last();
    let tops: std::collections::BTreeSet<NodeId> = joints.iter().filter_map(top).collect();
    if tops.len() > 1 {
        let holder = edit.add(HOLDER, NodeKind::Plain, None);
        edit.reframe(holder, glam::DAffine3::IDENTITY);
        edit.hold_still(holder);
        tops.into_iter().for_each(|top| edit.reparent(top, Some(holder)));
    }
    joints
}
