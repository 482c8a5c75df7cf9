//! Chooses the joints that stay within a level of detail and a count.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rcsf_scene::{Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::{Extremity, Joint, JointKind, Part, Prefixes, Segment};

use super::passengers::Fate;
use super::subject::Subject;
use super::{Layout, Limits};

/// A set of joints, by what a platform can afford.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lod {
    /// RCSF's 19 core joints.
    Mobile,
    /// Those, an upper chest, toes, eyes, the jaw and 30 finger joints: 55 in all.
    Console,
    /// Every joint.
    #[default]
    Desktop,
}

/// Joints that are kept or lost together, from those that are missed the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Core,
    Toes,
    UpperChest,
    /// By their place from the wrist.
    Fingers(usize),
    Eyes,
    Jaw,
    /// The arms', the legs' and then the fingers', each by its number.
    Twist(Reverse<bool>, Reverse<bool>, u16),
    Segments(u16),
    /// One joint with no role: by the surface that it and its descendants carry, and then by its index.
    Own(Reverse<u64>, usize),
    /// Any other RCSF joint, with its mirror image.
    Detail(Part),
    Empty(usize),
}

fn rank_of_role(role: Joint) -> Rank {
    use Part::*;
    match (role.part(), role.number(), role.twist()) {
        _ if role.is_core() => Rank::Core,
        (part, _, Some(twist)) => {
            let is = |holds: bool| Reverse(holds);
            Rank::Twist(
                is(matches!(part, UpperArm(_) | LowerArm(_))),
                is(matches!(part, UpperLeg(_) | LowerLeg(_))),
                twist,
            )
        }
        (Chest, 1, _) => Rank::UpperChest,
        (_, number @ 1.., _) => Rank::Segments(number),
        (Toes(_), ..) => Rank::Toes,
        (Eye(_), ..) => Rank::Eyes,
        (Jaw, ..) => Rank::Jaw,
        (Digit(_, digit, segment), ..)
            if digit.extremity == Extremity::Hand && digit.prefixes == Prefixes::NONE =>
        {
            let knuckle = digit.finger.knuckles().iter().position(|&knuckle| knuckle == segment);
            knuckle.map_or(Rank::Detail(role.part().on(rcsf_skeleton::Side::Left)), Rank::Fingers)
        }
        (part, ..) => Rank::Detail(part.on(rcsf_skeleton::Side::Left)),
    }
}

/// A joint of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Row(usize),
    Passenger(NodeId),
}

/// For each row and for each node, whether it may stay.
pub(super) fn choose(
    subject: &Subject<'_>,
    layout: &Layout,
    limits: &Limits,
    core_only: bool,
) -> Result<(Vec<bool>, Vec<bool>)> {
    let (table, body) = (&layout.table, subject.rig.body);
    let keeps_chains = (table.complete && !core_only) || table.worn_in.is_some();
    // The joint that an item cannot do without.
    let needs = |item: Item| match item {
        Item::Row(row) => {
            let (joint, parent) = (&table.joints[row], table.joints[row].parent?);
            let is_of_one_series =
                joint.role.zip(table.joints[parent].role).is_some_and(|(own, above)| match above.part() {
                    Part::Digit(_, digit, segment) => {
                        segment != Segment::Metacarpal || digit.finger.knuckles()[0] == segment
                    }
                    part => part == own.part(),
                });
            (keeps_chains || is_of_one_series).then_some(Item::Row(parent))
        }
        Item::Passenger(node) => match layout.fates[node] {
            Fate::Rides { parent: Some(parent), .. }
                if matches!(layout.fates[parent], Fate::Rides { is_joint: true, .. }) =>
            {
                Some(Item::Passenger(parent))
            }
            _ => None,
        },
    };
    let mut carried: Vec<f64> = subject.rig.asset.node_ids().map(|node| body.flesh(node).share).collect();
    for &node in body.tree().order().iter().rev() {
        body.tree()
            .parent(node)
            .filter(|_| body.role(node).is_none())
            .inspect(|&parent| carried[parent] += carried[node]);
    }
    let own_rank = |node: Option<NodeId>, index: usize| match node
        .filter(|&node| carried[node] > 0.0 || subject.is_weighted[node])
    {
        Some(node) => Rank::Own(Reverse(carried[node].to_bits()), node.0),
        None => Rank::Empty(index),
    };

    let mut groups: BTreeMap<Rank, Vec<Item>> = BTreeMap::new();
    for (row, joint) in table.joints.iter().enumerate() {
        let is_fixed = joint.kind != JointKind::Joint || (joint.required && !core_only);
        let rank = if is_fixed {
            Rank::Core
        } else {
            joint.role.map_or_else(|| own_rank(layout.pairing.nodes[row], row), rank_of_role)
        };
        groups.entry(rank).or_default().push(Item::Row(row));
    }
    for node in subject
        .rig
        .asset
        .node_ids()
        .filter(|&node| matches!(layout.fates[node], Fate::Rides { is_joint: true, .. }))
    {
        let rank =
            body.role(node).map_or_else(|| own_rank(Some(node), table.joints.len() + node.0), rank_of_role);
        groups.entry(rank).or_default().push(Item::Passenger(node));
    }

    let last = match if core_only { Lod::Mobile } else { limits.lod } {
        Lod::Mobile => Rank::Core,
        Lod::Console => Rank::Jaw,
        Lod::Desktop => Rank::Empty(usize::MAX),
    };
    let (mut kept, mut count, most) = (BTreeSet::new(), 0, limits.joints.unwrap_or(usize::MAX));
    for (&rank, items) in groups.range(..=last) {
        let lineages = items.iter().flat_map(|&item| {
            std::iter::successors(Some(item), |&item| needs(item)).take_while(|item| !kept.contains(item))
        });
        let taken: BTreeSet<Item> = lineages.collect();
        let cost = taken
            .iter()
            .filter(|item| !matches!(item, Item::Row(row) if table.joints[*row].kind == JointKind::Node))
            .count();
        if count + cost <= most {
            count += cost;
            kept.extend(taken);
        } else if rank == Rank::Core {
            let fallback = if table.complete && !core_only {
                ", or add --fallback-core to break its chains"
            } else {
                ""
            };
            return Err(Error::new(
                ErrorKind::InvalidOption,
                format!("{} needs at least {cost} joints here, and {most} are allowed", table.title),
            )
            .with_remedy(format!("Raise --max-joints{fallback}")));
        }
    }
    let rows = (0..table.joints.len()).map(|row| kept.contains(&Item::Row(row)));
    Ok((
        rows.collect(),
        subject.rig.asset.node_ids().map(|node| kept.contains(&Item::Passenger(node))).collect(),
    ))
}
