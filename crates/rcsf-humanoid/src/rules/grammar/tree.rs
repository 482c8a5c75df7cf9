//! Which joint hangs from which: series, twists and the parts of the body.

use std::collections::HashMap;

use rcsf_scene::{Code, NodeId};
use rcsf_skeleton::{Joint, Part};

use crate::rules::table::{WRONG_PARENT, wrong_parent};
use crate::rules::{Cast, Rule, Violations};

const NUMBER_GAP: Rule = Rule(Code::error("number-gap"), "Number the joints that are present, with no gap");
const SERIES_CHILD: Rule = Rule(Code::error("series-child"), "Hang it from the last joint of the series");
const TWIST_PARENT: Rule = Rule(
    Code::error("twist-parent"),
    "Make it a direct child of the joint that it twists, or of the twist joint before it",
);
const TWIST_IN_CHAIN: Rule = Rule(
    Code::error("twist-in-chain"),
    "Hang it from the joint that is twisted, or name the twist joint as an extended joint",
);
const JOINT_BETWEEN: Rule =
    Rule(Code::warning("joint-between"), "Name it as an extended joint, or make it a side branch");

pub(super) fn check(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let subject = cast.subject;
    let roles: HashMap<NodeId, Joint> = cast.roles.iter().map(|(&joint, &node)| (node, joint)).collect();
    let above = subject.hierarchy.nearest_above(|node| roles.contains_key(&node));
    let in_chain =
        subject.hierarchy.nearest_above(|node| roles.get(&node).is_some_and(|joint| joint.twist().is_none()));
    // In order, so each part keeps its highest number.
    let chain = cast.roles.iter().filter(|(joint, _)| joint.twist().is_none());
    let last: HashMap<Part, NodeId> = chain.map(|(joint, &node)| (joint.part(), node)).collect();
    let mut is_reported = vec![false; above.len()];

    for (&joint, &node) in &cast.roles {
        let parent = subject.hierarchy.parent(node);
        let wanted = match joint.parent().filter(|_| !joint.is_base()) {
            None => std::iter::successors(joint.part().parent(), |part| part.parent())
                .find_map(|part| last.get(&part).copied()),
            Some(before) if cast.node(before).is_none() => {
                let rule = if joint.twist() == Some(0) { &TWIST_PARENT } else { &NUMBER_GAP };
                found.add(rule, node, format!("there is no {before} before it"));
                continue;
            }
            Some(before) => cast.node(before),
        };
        if joint.twist().is_some() {
            if parent != wanted {
                found.add(&TWIST_PARENT, node, wrong_parent(cast, parent, wanted));
            }
            continue;
        }
        let actual = in_chain[node];
        if let Some(twist) = above[node].filter(|_| above[node] != actual) {
            found.add(
                &TWIST_IN_CHAIN,
                node,
                format!("it descends from the twist joint {}", subject.quote(twist)),
            );
        }
        if actual != wanted {
            let part = |node: Option<NodeId>| node.map(|node| roles[&node].part());
            let rule =
                if joint.is_base() && part(actual) == part(wanted) { &SERIES_CHILD } else { &WRONG_PARENT };
            found.add(rule, node, wrong_parent(cast, actual, wanted));
        } else if let Some(between) = parent.filter(|_| actual.is_some() && parent != above[node]) {
            // A core joint under another name is reported as missing.
            let is_core =
                subject.identified(between).is_some_and(|role| role.is_core() && cast.node(role).is_none());
            if !is_core && !std::mem::replace(&mut is_reported[between], true) {
                let message = format!("it has no RCSF name, and lies in the chain above {joint}");
                found.add(&JOINT_BETWEEN, between, message);
            }
        }
    }
}
