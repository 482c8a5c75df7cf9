//! Keeps a character's own names from being taken for the standard's.

use std::collections::{HashMap, HashSet};

use rcsf_scene::{Asset, Code, NodeId, NodeKind, Report};
use rcsf_skeleton::bento::Stock;
use rcsf_skeleton::{Joint, Standard};

use super::outcome::listed;

const RENAMED: Code = Code::changed("nodes-renamed");

/// Ends the name of a node that had to give way, with a number if several did.
const SUFFIX: &str = "_custom";

/// The name that a node had before it gave way to a standard's joint.
pub(super) fn own_name(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(SUFFIX).unwrap_or(name)
}

/// Renames each node that has a name of the standard's and is not that joint, since clips find joints by name. In
/// RCSF every joint's name is also its own. A name that gave way earlier comes back if it is free. Only the first
/// `own_nodes` are the character's, and are reported.
pub(super) fn make_distinct(
    asset: &mut Asset,
    own_nodes: usize,
    standard: &Standard,
    rows: &[NodeId],
    report: &mut Report,
) {
    let reserved: HashSet<&str> =
        standard.joints.iter().map(|joint| joint.name.as_str()).filter(|name| !name.is_empty()).collect();
    let is_reserved = |name: &str| {
        reserved.contains(name)
            || (standard.grammar && name.parse::<Joint>().is_ok())
            || (standard.worn_in.is_some() && Stock::get().find(name).is_some())
    };
    let mut taken: HashSet<String> = asset.nodes.iter().map(|node| node.name.clone()).collect();
    let (rows, mut joints): (HashSet<&NodeId>, _) = (rows.iter().collect(), HashSet::new());
    let (mut numbers, mut renamed) = (HashMap::new(), Vec::new());
    for id in asset.node_ids().filter(|id| !rows.contains(id)) {
        let node = &mut asset.nodes[id];
        let own = own_name(&node.name).to_owned();
        let is_repeated = standard.grammar
            && node.kind == NodeKind::Bone
            && (own.is_empty() || !joints.insert(own.clone()));
        if !is_reserved(&own) && !is_repeated {
            node.name = own;
        } else if own == node.name {
            let number = numbers.entry(own.clone()).or_insert(0);
            node.name = loop {
                let name =
                    if *number == 0 { format!("{own}{SUFFIX}") } else { format!("{own}{SUFFIX}{number}") };
                *number += 1;
                if taken.insert(name.clone()) {
                    break name;
                }
            };
            renamed.extend((id.0 < own_nodes).then(|| node.name.clone()));
        }
    }
    if !renamed.is_empty() {
        report.add(
            RENAMED,
            format!(
                "nodes with a name that was empty, repeated or meant for one of the standard's joints became {}",
                listed(&renamed)
            ),
        );
    }
}
