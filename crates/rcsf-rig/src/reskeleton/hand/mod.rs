//! Gives a lone hand, or one that is cut from a body, the skeleton of SteamVR, OpenXR or WebXR.

mod cutting;
mod frames;

use std::collections::{HashMap, HashSet};

use glam::DAffine3;
use rcsf_motion::Rig;
use rcsf_scene::{Asset, Bake, Budget, Edit, Error, ErrorKind, NodeId, NodeKind, Placement, Report, Result};
use rcsf_skeleton::hand::{Layout, TO_TRACKER};
use rcsf_skeleton::{JointKind, Part, Segment, Side, Standard};

use super::frames::NewPose;
use super::{Conversion, KeptJoint, Limits, Lod, declare, outcome, sharing};
use frames::Frames;

/// Which hand to convert, and how its clips were made.
#[derive(Clone, Copy, Debug, Default)]
pub struct HandChoice {
    /// `None` means every lone hand.
    pub side: Option<Side>,
    /// Whether its keys are a tracker's samples, between which none is to be added.
    pub is_sampled: bool,
}

/// The hand on the skeleton of a standard that has a `hand`. Retired nodes are still there.
pub fn reskeleton_hand(
    rig: Rig<'_>,
    (standard, layout): (&Standard, Layout),
    choice: HandChoice,
    limits: &Limits,
    budget: &Budget,
    report: &mut Report,
) -> Result<(Asset, Conversion)> {
    let (body, sides) = (rig.body, sides(rig, standard, choice.side, limits)?);
    let wrists: Vec<NodeId> = sides.iter().filter_map(|&side| body.node(Part::Hand(side))).collect();
    let of_hands = || wrists.iter().flat_map(|&wrist| body.tree().subtree(wrist)).copied();
    rcsf_motion::check_scales(rig, of_hands().flat_map(|node| body.hierarchy().lineage(node)), report)?;
    let is_cut = body.is_whole() || sides.len() < body.hands().len();
    let before =
        if is_cut { cutting::cut(rig.asset, &of_hands().collect(), report) } else { rig.asset.clone() };

    let pose = frames::shown_pose(rig);
    let hands: Vec<Frames> =
        sides.iter().map(|&side| Frames::new(rig, &pose, standard, layout, side)).collect();
    // The nearest hand's move, for a node that is in neither.
    let seat = |node: NodeId| {
        let own = hands.iter().zip(&wrists).find(|(_, wrist)| body.tree().contains(**wrist, node));
        own.map_or(hands[0].seat, |(hand, _)| hand.seat)
    };
    let world = hands[0].turn.unwrap_or(TO_TRACKER * body.stage().relative(&Placement::IDENTITY));
    let posed: Vec<DAffine3> =
        before.node_ids().map(|node| seat(node).to_affine() * pose.matrices[node]).collect();
    let mut edit = Edit::new(before.clone())?;
    edit.repose(posed.iter().copied(), world);
    edit.rebind(Bake::Pose);
    if choice.is_sampled {
        edit.add_no_keys();
    }

    let is_row: HashSet<NodeId> =
        hands.iter().flat_map(|hand| hand.nodes.iter().flatten().copied()).collect();
    let is_joint = before.joint_flags();
    let unload = |node: NodeId| match is_row.contains(&node) || is_joint[node] {
        true => edit.unload(node, &before.nodes[node].name).unwrap_or(node),
        false => node,
    };
    let shown: Vec<NodeId> = before.node_ids().map(unload).collect();
    let rows: Vec<Vec<NodeId>> = hands.iter().map(|hand| seat_rows(&mut edit, hand)).collect();
    let leader =
        |node: NodeId| body.followers().iter().find(|own| own.node == node).map_or(node, |own| own.leader);
    let carrier = |node: NodeId| body.tree().lineage(leader(node)).find(|above| is_row.contains(above));
    let mut heirs = vec![None; before.nodes.len()];
    for node in before.node_ids() {
        if edit.asset().nodes[shown[node]].shows_something() {
            edit.reparent(shown[node], carrier(node));
        }
        if !is_row.contains(&node) && !edit.asset().nodes[node].shows_something() {
            heirs[node] = Some(carrier(node).unwrap_or(wrists[0]));
            edit.retire(node, heirs[node]);
        }
    }
    super::settle_meshes(&mut edit, standard);
    edit.list_joints(rows.concat());
    let mut asset = edit.apply(budget)?;
    clear_tips(&mut asset, &hands, &rows, budget)?;
    sharing::limit_influences(&mut asset, limits.influences_in(standard), budget, report)?;
    declare(&mut asset, standard, &[]);

    heirs
        .iter_mut()
        .zip(before.weighted_flags())
        .for_each(|(heir, weighted)| _ = heir.take_if(|_| !weighted));
    let change = outcome::Change {
        before: &before,
        after: &asset,
        world: world.to_affine().as_affine3a(),
        shown: &shown,
        heirs: &heirs,
        bound: Some(&posed),
    };
    let mut conversion = change.measure(Some(&standard.name), budget)?;
    count_remade_as_kept(&mut conversion);
    conversion.add_findings(NewPose::AsItWas, report);
    Ok((asset, conversion))
}

fn sides(rig: Rig<'_>, standard: &Standard, side: Option<Side>, limits: &Limits) -> Result<Vec<Side>> {
    let refuse = |kind, cause: String, remedy: &str| Err(Error::new(kind, cause).with_remedy(remedy));
    let (own, title) = (rig.body.hands(), &standard.title);
    match side {
        _ if limits.lod != Lod::Desktop || limits.joints.is_some() => refuse(
            ErrorKind::InvalidOption,
            format!("the {title} needs all its joints"),
            "Leave out --lod and --max-joints",
        ),
        _ if own.is_empty() => refuse(
            ErrorKind::MissingJoints,
            "it has no hand with fingers".into(),
            "If it has, name them in a joint map",
        ),
        None if rig.body.is_whole() => refuse(
            ErrorKind::InvalidOption,
            format!("it is a whole body, and the {title} is one hand"),
            "Add --side left or --side right",
        ),
        Some(side) if !own.contains(&side) => refuse(
            ErrorKind::MissingJoints,
            format!("it has no {} hand with fingers", side.name()),
            "See its joints with `rcsf inspect`",
        ),
        _ => Ok(side.map_or(own, |side| vec![side])),
    }
}

/// Gives each row a node. The root, the aux bones and the palm are always made anew, since files have them wrong.
fn seat_rows(edit: &mut Edit, hand: &Frames) -> Vec<NodeId> {
    let (table, mut nodes) = (&hand.table, hand.nodes.clone());
    let tops = table.joints.iter().filter(|joint| joint.parent.is_none()).count();
    // glTF wants a skin's joints under one node.
    let holder = (tops > 1).then(|| edit.add(&format!("{}-hand", hand.side.name()), NodeKind::Plain, None));
    holder.inspect(|&holder| edit.reframe(holder, DAffine3::IDENTITY));
    holder.inspect(|&holder| edit.hold_still(holder));

    let mut order = Vec::from_iter(0..nodes.len());
    order.sort_by_key(|&row| (table.joints[row].follows.is_some(), table.joints[row].role));
    for row in order {
        let joint = &table.joints[row];
        let before = joint.follows.or(joint.role.and_then(|role| role.parent()));
        let carrier = before.and_then(|before| nodes[table.row(before)?]);
        let node = *nodes[row].get_or_insert_with(|| edit.add(&joint.name, NodeKind::Bone, carrier));
        edit.rename(node, &joint.name, NodeKind::Bone);
        edit.reframe(node, hand.frames[row].to_affine());
        if joint.kind == JointKind::Root {
            edit.hold_still(node);
        } else if hand.is_tip(row) && hand.nodes[row].is_some() {
            edit.turn_with(node, Vec::from_iter(carrier.map(|last| (last, 1.0))));
        }
    }
    let nodes: Vec<NodeId> = nodes.into_iter().flatten().collect();
    for (joint, &node) in table.joints.iter().zip(&nodes) {
        edit.reparent(node, joint.parent.map(|parent| nodes[parent]).or(holder));
    }
    nodes
}

/// Gives each tip's weights to its last knuckle. Both are bound at rest, so nothing moves.
fn clear_tips(asset: &mut Asset, hands: &[Frames], rows: &[Vec<NodeId>], budget: &Budget) -> Result<()> {
    let mut knuckles = HashMap::new();
    for (hand, nodes) in hands.iter().zip(rows) {
        for (row, joint) in hand.table.joints.iter().enumerate().filter(|&(row, _)| hand.is_tip(row)) {
            knuckles.extend(
                joint
                    .role
                    .and_then(|tip| hand.table.row(tip.parent()?))
                    .map(|last| (nodes[row], nodes[last])),
            );
        }
    }
    let slots = |skin: &rcsf_scene::Skin| -> Vec<u16> {
        let heir = |joint: &NodeId| skin.joints.iter().position(|other| Some(other) == knuckles.get(joint));
        let new = skin.joints.iter().zip(0..=u16::MAX).map(|(joint, own)| {
            knuckles.contains_key(joint).then(|| heir(joint)).flatten().map_or(own, |slot| slot as u16)
        });
        new.collect()
    };
    let slots: Vec<Vec<u16>> = asset.skins.iter().map(slots).collect();
    asset.edit_skinned(budget, |_, skin, vertices| {
        vertices.reweigh(|_, influences| {
            influences.iter_mut().for_each(|pair| pair.0 = slots[skin][usize::from(pair.0)])
        });
    })
}

fn count_remade_as_kept(conversion: &mut Conversion) {
    let Conversion { kept, lost, added, .. } = conversion;
    added.retain(|name| {
        let old = lost
            .iter()
            .position(|joint| super::names::own_name(&joint.name) == name)
            .map(|old| lost.remove(old));
        old.map(|old| kept.push(KeptJoint { from: old.name, to: name.clone() })).is_none()
    });
}

impl Frames {
    fn is_tip(&self, row: usize) -> bool {
        matches!(self.table.joints[row].role.map(|role| role.part()), Some(Part::Digit(_, _, Segment::Tip)))
    }
}
