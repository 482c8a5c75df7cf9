//! A standard that lists its joints: which must be there, under which, and which may not.

mod axes;

use std::collections::HashSet;

use rcsf_scene::{Code, NodeId};

use super::cast::NAME_REPEATED;
use super::{Cast, Rule, Violations, vrm};
pub(super) use axes::{BONE_AXES, check_axes};

const ADD_IT: &str = "Add it, or run `rcsf convert --to STANDARD`";
const JOINT_MISSING: Rule = Rule(Code::error("joint-missing"), ADD_IT);
const LEAF_MISSING: Rule = Rule(Code::warning("leaf-joint-missing"), ADD_IT);
pub(super) const WRONG_PARENT: Rule =
    Rule(Code::error("wrong-parent"), "Give it that parent, or run `rcsf convert --to STANDARD`");
const JOINT_FORBIDDEN: Rule = Rule(
    Code::error("joint-forbidden"),
    "Give its weights to its parent and remove it, or run `rcsf convert --to STANDARD`",
);

pub(super) fn check_structure(cast: &Cast<'_>, found: &mut Violations<'_>) {
    check_presence(cast, found);
    check_parents(cast, found);
    check_others(cast, found);
}

fn check_presence(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let (standard, rows) = (cast.standard, &cast.standard.joints);
    // For each row, whether a joint below it is present and counts on it.
    let mut is_needed = vec![false; rows.len()];
    for (index, row) in rows.iter().enumerate().rev() {
        let Some(parent) = row.parent else { continue };
        let roles = row.role.zip(rows[parent].role);
        let counts_on_it = standard.complete || roles.is_some_and(|(a, b)| vrm::needs_parent(standard, a, b));
        is_needed[parent] |= counts_on_it && (is_needed[index] || cast.nodes[index].is_some());
    }
    for (index, row) in rows.iter().enumerate().filter(|&(index, _)| cast.nodes[index].is_none()) {
        let (rule, why) =
            if row.required || (standard.complete && row.role.is_some_and(|role| role.is_core())) {
                (&JOINT_MISSING, "the standard requires it")
            } else if is_needed[index] {
                (&JOINT_MISSING, "the joints below it need it")
            } else if standard.complete {
                (&LEAF_MISSING, "its keys in the standard's clips will do nothing")
            } else {
                continue;
            };
        found.add_missing(rule, &row.name, row.role.and_then(|role| cast.would_be(role)), why);
    }
}

/// A complete standard's keys are local to each joint's parent, so no other node may lie between the two.
fn check_parents(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let (subject, standard) = (cast.subject, cast.standard);
    let above = subject.hierarchy.nearest_above(|node| cast.is_cast[node]);
    let mut nearest: Vec<Option<NodeId>> = Vec::new();
    for (row, &node) in standard.joints.iter().zip(&cast.nodes) {
        let wanted = row.parent.and_then(|parent| nearest[parent]);
        nearest.push(node.or(wanted));
        let Some(node) = node else { continue };
        let is_direct = standard.complete && row.parent.is_some_and(|parent| cast.nodes[parent].is_some());
        let actual = if is_direct { subject.hierarchy.parent(node) } else { above[node] };
        if actual != wanted {
            found.add(&WRONG_PARENT, node, wrong_parent(cast, actual, wanted));
        }
    }
}

pub(super) fn wrong_parent(cast: &Cast<'_>, actual: Option<NodeId>, wanted: Option<NodeId>) -> String {
    let [actual, wanted] =
        [actual, wanted].map(|node| cast.subject.quote_or(node, "no joint of the standard"));
    format!("it hangs from {actual}, and must hang from {wanted}")
}

fn check_others(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let (subject, standard) = (cast.subject, cast.standard);
    let by_name = cast.rows().filter(|(row, _)| standard.declares.is_none() && !row.name.is_empty());
    let names: HashSet<&str> = by_name.map(|(row, _)| row.name.as_str()).collect();
    for node in cast.members.joints(subject).filter(|&node| !cast.is_cast[node]) {
        let is_misnamed = |role| cast.node(role).is_none() && standard.row(role).is_some();
        if names.contains(subject.name(node)) {
            found.add(&NAME_REPEATED, node, "another joint has this name, so a clip may move either");
        } else if !standard.extras
            && subject.flagged[node]
            && !subject.identified(node).is_some_and(is_misnamed)
        {
            found.add(&JOINT_FORBIDDEN, node, format!("{} allows no joints but its own", standard.title));
        }
    }
}
