//! 0.x's `secondaryAnimation`. It names only the top of what swings. Every node below swings too, with the same
//! settings, and ends at its first child or else at a point 7 cm further on.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rcsf_scene::{
    Anchor, Asset, Avatar, Collider, ColliderGroup, Hierarchy, NodeId, NodeKind, Result, Spring, Swing,
    strands,
};
use serde_json::{Value, json};

use super::lower::Unsaid;
use super::springs::{swing, tail_node};
use super::values::{NOT_NEGATIVE, Reader, Repeats, tidy, unity_vector};
use crate::gltf::holds_no_node_index;

/// In metres.
const IMPLIED_TAIL: f64 = 0.07;
/// Metres by which a tail may miss the implied one and still be it.
const SAME_PLACE: f64 = 1e-4;
/// The most gaps between the spheres that stand for a capsule. Each sphere costs every joint time in each frame.
const MOST_GAPS: f64 = 8.0;

/// Where a childless joint ends, in its own space.
fn implied_tail(asset: &Asset, node: NodeId) -> DVec3 {
    asset.nodes[node].rest.translation.normalize_or(DVec3::NEG_Y) * IMPLIED_TAIL
}

pub(super) fn read(
    json: &Value,
    hierarchy: &Hierarchy,
    avatar: &mut Avatar,
    reader: &mut Reader<'_>,
    repeats: &mut Repeats<'_>,
) -> Result<()> {
    let asset = reader.asset;
    for group in reader.list(&json["colliderGroups"]) {
        let first = avatar.colliders.len();
        if let Some(node) = reader.node(&group["node"]) {
            avatar.colliders.extend(reader.list(&group["colliders"]).iter().map(|sphere| Collider {
                centre: Anchor { node, offset: reader.unity_vector(&sphere["offset"], DVec3::ZERO) },
                end: None,
                radius: reader.number(&sphere["radius"], 0.0, NOT_NEGATIVE),
            }));
        }
        let colliders = (first..avatar.colliders.len()).collect();
        avatar.collider_groups.push(ColliderGroup { name: String::new(), colliders });
    }
    let mut taken = vec![false; asset.nodes.len()];
    for group in reader.list(&json["boneGroups"]) {
        let down = reader.unity_vector(&group["gravityDir"], DVec3::NEG_Y);
        let swing = swing(group, &group["stiffiness"], down, reader);
        let (name, space) = (reader.text(&group["comment"]), reader.node(&group["center"]));
        let collider_groups = reader.indices(&group["colliderGroups"], avatar.collider_groups.len());
        let tops = reader.indices(&group["bones"], asset.nodes.len());
        for strand in tops.into_iter().flat_map(|top| strands(hierarchy, NodeId(top), &mut taken)) {
            repeats.add(collider_groups.len() + name.len())?;
            let last = strand[strand.len() - 1];
            let tail = match hierarchy.children(last).next() {
                Some(node) => Anchor { node, offset: DVec3::ZERO },
                None => Anchor { node: last, offset: implied_tail(asset, last) },
            };
            let joints = strand.into_iter().map(|node| (node, swing)).collect();
            let (name, collider_groups) = (name.clone(), collider_groups.clone());
            avatar.springs.push(Spring { name, joints, tail, space, collider_groups });
        }
    }
    Ok(())
}

/// Removes the nodes that only mark a tail that 0.x implies, so that a trip through 1.0 does not lengthen chains.
pub(super) fn drop_implied_tails(asset: &mut Asset) {
    let Some(mut avatar) = asset.avatar.take() else { return };
    let mut is_used = asset.joint_flags();
    let tracks = asset.clips.iter().flat_map(|clip| &clip.tracks);
    (tracks.filter_map(|track| track.target.node()))
        .chain(asset.declared_map.iter().flat_map(|map| &map.joints).map(|joint| joint.1))
        .chain(asset.skins.iter().filter_map(|skin| skin.skeleton))
        .chain(avatar.carriers().chain(avatar.springs.iter().flat_map(Spring::nodes)))
        .chain(avatar.constraints.iter().flat_map(|tie| [tie.node, tie.source]))
        .for_each(|node| is_used[node] = true);
    let (may_renumber, mut dropped) = (holds_no_node_index(asset), false);
    for spring in avatar.springs.iter_mut().filter(|_| may_renumber) {
        let (Some(tail), Some(last)) = (spring.tail_node(), spring.nodes().next_back()) else { continue };
        let (marker, offset) = (&asset.nodes[tail], implied_tail(asset, last));
        let is_bare = !is_used[tail] && marker.children.is_empty() && !marker.shows_something();
        if is_bare
            && asset.nodes[last].children == [tail]
            && marker.rest.translation.abs_diff_eq(offset, SAME_PLACE)
        {
            asset.nodes[last].children.clear();
            asset.nodes[tail].kind = NodeKind::Retired;
            (spring.tail, dropped) = (Anchor { node: last, offset }, true);
        }
    }
    asset.avatar = Some(avatar);
    if dropped {
        asset.drop_retired();
    }
}

pub(super) fn write(
    asset: &mut Asset,
    avatar: &Avatar,
    unsaid: &mut Unsaid,
    repeats: &mut Repeats<'_>,
) -> Result<Value> {
    let (collider_groups, parts) = collider_groups(avatar, unsaid);
    let hierarchy = Hierarchy::new(&asset.nodes)?;
    let mut holds_body = vec![false; asset.nodes.len()];
    for &(_, bone) in asset.declared_map.iter().flat_map(|map| &map.joints) {
        hierarchy.lineage(bone).for_each(|node| holds_body[node] = true);
    }
    let (bodily, free): (Vec<&Spring>, Vec<&Spring>) =
        avatar.springs.iter().partition(|spring| holds_body[spring.joints[0].0]);
    unsaid.extend(bodily.first().map(|_| "springs that carry a humanoid bone"));

    let (mut own, mut is_tail) = (vec![None; asset.nodes.len()], vec![false; asset.nodes.len()]);
    for spring in &free {
        spring.joints.iter().for_each(|&(node, swing)| own[node] = Some(swing));
        is_tail[spring.tail.node] = true;
    }
    // Each node's settings in the result: those of the highest joint above it that swings.
    let mut given: Vec<Option<Swing>> = vec![None; own.len()];
    for &node in hierarchy.order() {
        given[node] = hierarchy.parent(node).and_then(|parent| given[parent]).or(own[node]);
        match own[node] {
            Some(swing) if given[node] != Some(swing) => {
                unsaid.insert("spring settings that vary along a chain, so those of its first joint are used")
            }
            None if given[node].is_some() && !is_tail[node] => {
                unsaid.insert("still joints below a spring, which now swing")
            }
            _ => false,
        };
    }

    let mut groups: Vec<(Value, Vec<usize>)> = Vec::new();
    for spring in free {
        lead_with_chain(asset, spring, &hierarchy);
        let (top, swing) = spring.joints[0];
        if hierarchy.parent(top).is_some_and(|parent| given[parent].is_some()) {
            continue;
        }
        let bounces: Vec<usize> =
            spring.collider_groups.iter().flat_map(|&group| parts[group].clone()).collect();
        repeats.add(bounces.len())?;
        let settings = json!({
            "comment": spring.name,
            "stiffiness": tidy(swing.stiffness),
            "gravityPower": tidy(swing.gravity),
            "gravityDir": unity_vector(swing.down),
            "dragForce": swing.drag,
            "center": spring.space.map_or(-1, |node| node.0 as i64),
            "hitRadius": tidy(swing.radius),
            "colliderGroups": bounces,
        });
        match groups.last_mut().filter(|group| group.0 == settings) {
            Some((_, tops)) => tops.push(top.0),
            None => groups.push((settings, vec![top.0])),
        }
    }
    let groups = groups.into_iter().map(|(mut group, tops)| {
        group["bones"] = tops.into();
        group
    });
    Ok(json!({ "boneGroups": Value::from_iter(groups), "colliderGroups": collider_groups }))
}

/// Makes each step of a chain its parent's first child, and adds a node for a tail that is not the implied one.
fn lead_with_chain(asset: &mut Asset, spring: &Spring, hierarchy: &Hierarchy) {
    let Anchor { node: end, offset } = spring.tail;
    let top = spring.joints[0].0;
    let mut steps: Vec<(NodeId, NodeId)> = (hierarchy.lineage(end).take_while(|&node| node != top))
        .filter_map(|node| Some((hierarchy.parent(node)?, node)))
        .collect();
    let is_implied =
        asset.nodes[end].children.is_empty() && offset.abs_diff_eq(implied_tail(asset, end), SAME_PLACE);
    if spring.tail_node().is_none() && !is_implied {
        steps.push((end, tail_node(asset, spring)));
    }
    for (parent, first) in steps {
        asset.nodes[parent].children.sort_by_key(|&child| child != first);
    }
}

/// 0.x's groups, each of which holds the spheres of one node, and for each of the avatar's groups its run of them.
fn collider_groups(avatar: &Avatar, unsaid: &mut Unsaid) -> (Vec<Value>, Vec<std::ops::Range<usize>>) {
    let (mut groups, mut parts) = (Vec::new(), Vec::new());
    for group in &avatar.collider_groups {
        let mut by_node: BTreeMap<NodeId, Vec<Value>> = BTreeMap::new();
        for &index in BTreeSet::from_iter(&group.colliders) {
            let Collider { centre, end, radius } = avatar.colliders[index];
            unsaid.extend(end.map(|_| "capsule colliders, so rows of spheres stand for them"));
            let along = end.map_or(DVec3::ZERO, |end| end - centre.offset);
            // A radius apart, at which the hollow between two is an eighth of it.
            let gaps =
                if along == DVec3::ZERO { 0.0 } else { (along.length() / radius).ceil().min(MOST_GAPS) };
            let places =
                (0..=gaps as usize).map(|step| centre.offset + along * (step as f64 / gaps.max(1.0)));
            let spheres =
                places.map(|place| json!({ "offset": unity_vector(place), "radius": tidy(radius) }));
            by_node.entry(centre.node).or_default().extend(spheres);
        }
        parts.push(groups.len()..groups.len() + by_node.len());
        groups.extend(
            by_node.into_iter().map(|(node, spheres)| json!({ "node": node.0, "colliders": spheres })),
        );
    }
    (groups, parts)
}
