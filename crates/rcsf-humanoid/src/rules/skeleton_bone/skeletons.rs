//! Each skeleton: one root, an unbroken tree of bones below it, and its skinned meshes beside them.

use std::collections::HashSet;

use rcsf_scene::{Code, NodeId};

use super::{Bones, REPAIR};
use crate::rules::{Rule, Violations};

const ROOT_MISSING: Rule = Rule(Code::error("skin-without-skeleton"), REPAIR);
const CHAIN_BROKEN: Rule = Rule(Code::error("bone-chain-broken"), REPAIR);
const TWO_SKELETONS: Rule = Rule(Code::error("bone-in-two-skeletons"), REPAIR);
const SKINS_DISAGREE: Rule = Rule(Code::error("skins-disagree"), REPAIR);
const SEVERAL_SKINS: Rule =
    Rule(Code::warning("several-skins"), "Bind its meshes to one skin, if they share a bind pose");
const MESH_ASTRAY: Rule = Rule(Code::error("mesh-outside-skeleton"), REPAIR);

pub(super) fn check(bones: &Bones<'_>, found: &mut Violations<'_>) {
    check_skins(bones, found);
    check_chains(bones, found);
    check_owners(bones, found);
}

fn check_skins(bones: &Bones<'_>, found: &mut Violations<'_>) {
    let (subject, asset) = (bones.subject, bones.subject.asset);
    let mut skins = vec![0_usize; asset.nodes.len()];
    for (index, skin) in asset.skins.iter().enumerate() {
        let message = format!("skin {index} names no `skeleton`");
        match (skin.skeleton, skin.joints.iter().min_by_key(|&&joint| subject.hierarchy.depth(joint))) {
            (Some(root), _) => skins[root] += 1,
            (None, Some(&top)) => _ = found.add(&ROOT_MISSING, top, message),
            (None, None) => _ = found.add_for_file(&ROOT_MISSING, message),
        }
    }
    for node in asset.node_ids() {
        if skins[node] > 1 {
            found.add(&SEVERAL_SKINS, node, format!("it is the skeleton of {} skins", skins[node]));
        }
        let skin = asset.nodes[node].skin.filter(|_| asset.nodes[node].mesh.is_some());
        let root = skin.and_then(|skin| asset.skins[skin].skeleton);
        if let Some(root) = root.filter(|&root| subject.hierarchy.parent(node) != Some(root)) {
            let message =
                format!("it is a skinned mesh, and no child of its skeleton {}", subject.quote(root));
            found.add(&MESH_ASTRAY, node, message);
        }
    }
}

/// A break is reported once, at the highest bone below it.
fn check_chains(bones: &Bones<'_>, found: &mut Violations<'_>) {
    let (subject, hierarchy) = (bones.subject, &bones.subject.hierarchy);
    let mut tops: Vec<NodeId> = subject.asset.node_ids().collect();
    for bone in bones.all() {
        tops[bone] =
            hierarchy.parent(bone).filter(|&parent| bones.is_bone[parent]).map_or(bone, |up| tops[up]);
    }
    let (mut reported, mut is_held) = (HashSet::new(), vec![false; tops.len()]);
    for skin in &subject.asset.skins {
        let Some(root) = skin.skeleton else { continue };
        for &joint in &skin.joints {
            let (top, is_below) = (tops[joint], hierarchy.contains(root, joint));
            if is_below && (hierarchy.parent(top) == Some(root) || tops[root] == top) {
                is_held[top] = true;
            } else if reported.insert(top) {
                let (place, how) = if is_below {
                    (top, "no chain of bones leads up to")
                } else {
                    (joint, "it is not below")
                };
                found.add(&CHAIN_BROKEN, place, format!("{how} its skin's skeleton {}", subject.quote(root)));
            }
        }
    }
    // Bones with no skin have no declared root, so only a gap within a skeleton is a break.
    let above = subject.hierarchy.nearest_above(|node| bones.is_bone[node] || bones.is_root[node]);
    for top in bones.all().filter(|&bone| tops[bone] == bone && !is_held[bone] && !reported.contains(&bone)) {
        if let Some(parent) =
            hierarchy.parent(top).filter(|&parent| above[top].is_some_and(|up| up != parent))
        {
            let message =
                format!("its parent {} is neither a bone nor a skeleton's root", subject.quote(parent));
            found.add(&CHAIN_BROKEN, top, message);
        }
    }
}

/// A skeleton owns the joints of its skins, and the marked bones that are joined to its root.
fn check_owners(bones: &Bones<'_>, found: &mut Violations<'_>) {
    let (subject, asset) = (bones.subject, bones.subject.asset);
    let (mut by_skin, mut is_disputed) = (vec![None; asset.nodes.len()], vec![false; asset.nodes.len()]);
    for (index, skin) in asset.skins.iter().enumerate() {
        let Some(root) = skin.skeleton else { continue };
        let mut first = None;
        for &joint in &skin.joints {
            let (other, other_root) = *by_skin[joint].get_or_insert((index, root));
            if other_root != root {
                is_disputed[joint] = true;
                first.get_or_insert((joint, other));
            }
        }
        if let Some((joint, other)) = first {
            let message =
                format!("it is a joint of skins {other} and {index}, which name different skeletons");
            found.add(&SKINS_DISAGREE, joint, message);
        }
    }
    // The two nearest roots that each bone is joined to.
    let mut joined: Vec<[Option<NodeId>; 2]> = vec![[None; 2]; asset.nodes.len()];
    for bone in bones.all() {
        let Some(parent) = subject.hierarchy.parent(bone) else { continue };
        joined[bone] = if bones.is_root[parent] { [Some(parent), joined[parent][0]] } else { joined[parent] };
        let mut owners = joined[bone].into_iter().chain([by_skin[bone].map(|skin| skin.1)]).flatten();
        let two = owners.next().and_then(|first| Some([first, owners.find(|&other| other != first)?]));
        if let Some(two) = two.filter(|_| asset.nodes[bone].bone.is_some() && !is_disputed[bone]) {
            let [a, b] = two.map(|root| subject.quote(root));
            found.add(&TWO_SKELETONS, bone, format!("it belongs to the skeletons of both {a} and {b}"));
        }
    }
}
