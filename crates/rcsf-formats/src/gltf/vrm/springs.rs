//! `VRMC_springBone`, in which a chain lists its joints, and the last is only where the one before it ends.

use glam::DVec3;
use rcsf_scene::{
    Anchor, Asset, Avatar, Collider, ColliderGroup, Hierarchy, Node, NodeId, Spring, Swing, Transform,
};
use serde_json::{Value, json};

use super::SPRINGS;
use super::values::{NOT_NEGATIVE, Reader, SHARE, extend, lean, tidy, vector};

/// The settings that both versions spell alike. The defaults are 1.0's.
pub(super) fn swing(json: &Value, stiffness: &Value, down: DVec3, reader: &mut Reader<'_>) -> Swing {
    Swing {
        stiffness: reader.number(stiffness, 1.0, NOT_NEGATIVE),
        drag: reader.number(&json["dragForce"], 0.5, SHARE),
        gravity: reader.number(&json["gravityPower"], 0.0, NOT_NEGATIVE),
        down,
        radius: reader.number(&json["hitRadius"], 0.0, NOT_NEGATIVE),
    }
}

pub(super) fn read(json: &Value, hierarchy: &Hierarchy, avatar: &mut Avatar, reader: &mut Reader<'_>) {
    let mut numbers = Vec::new();
    for json in reader.list(&json["colliders"]) {
        let collider = collider(json, reader);
        numbers.push(collider.map(|_| avatar.colliders.len()));
        avatar.colliders.extend(collider);
    }
    for json in reader.list(&json["colliderGroups"]) {
        let listed = reader.indices(&json["colliders"], numbers.len());
        let colliders = listed.into_iter().filter_map(|index| numbers[index]).collect();
        avatar.collider_groups.push(ColliderGroup { name: reader.text(&json["name"]), colliders });
    }
    let mut swings = vec![false; reader.asset.nodes.len()];
    for json in reader.list(&json["springs"]) {
        let mut joints: Vec<(NodeId, Swing)> = Vec::new();
        for joint in reader.list(&json["joints"]) {
            // A joint descends from the one before it, which no other chain swings.
            let follows = |&node: &NodeId| {
                joints
                    .last()
                    .is_none_or(|&(last, _)| last != node && hierarchy.contains(last, node) && !swings[last])
            };
            let Some(node) = reader.node(&joint["node"]) else { continue };
            let Some(node) = reader.checked(joint, Some(node).filter(follows)) else { continue };
            joints.last().inspect(|last| swings[last.0] = true);
            let down = reader.vector(&joint["gravityDir"], DVec3::NEG_Y);
            joints.push((node, swing(joint, &joint["stiffness"], down, reader)));
        }
        // A chain of one joint turns nothing.
        let Some((tail, _)) = joints.pop().filter(|_| !joints.is_empty()) else { continue };
        avatar.springs.push(Spring {
            name: reader.text(&json["name"]),
            joints,
            tail: Anchor { node: tail, offset: DVec3::ZERO },
            space: reader.node(&json["center"]),
            collider_groups: reader.indices(&json["colliderGroups"], avatar.collider_groups.len()),
        });
    }
}

fn collider(json: &Value, reader: &mut Reader<'_>) -> Option<Collider> {
    let node = reader.node(&json["node"])?;
    let kind = reader
        .checked(json, ["sphere", "capsule"].into_iter().find(|&key| json["shape"][key].is_object()))?;
    let shape = &json["shape"][kind];
    Some(Collider {
        centre: Anchor { node, offset: reader.vector(&shape["offset"], DVec3::ZERO) },
        end: (kind == "capsule").then(|| reader.vector(&shape["tail"], DVec3::ZERO)),
        radius: reader.number(&shape["radius"], 0.0, NOT_NEGATIVE),
    })
}

/// The node at which a chain ends, which is added if the tail is only a point.
pub(super) fn tail_node(asset: &mut Asset, spring: &Spring) -> NodeId {
    spring.tail_node().unwrap_or_else(|| {
        let Anchor { node, offset } = spring.tail;
        let (name, rest) = (format!("{}_end", asset.node_label(node)), Transform::from_translation(offset));
        asset.add_node(Node { name, rest, ..Node::default() }, Some(node))
    })
}

pub(super) fn write(asset: &mut Asset, avatar: &Avatar) {
    if avatar.springs.is_empty() && avatar.colliders.is_empty() {
        return;
    }
    let colliders = avatar.colliders.iter().map(|Collider { centre, end, radius }| {
        let shape = json!({ "offset": vector(centre.offset), "radius": tidy(*radius), "tail": end.map(vector) });
        json!({ "node": centre.node.0, "shape": { if end.is_some() { "capsule" } else { "sphere" }: lean(shape) } })
    });
    // A group may not be empty.
    let (mut groups, mut numbers) = (Vec::new(), Vec::new());
    for ColliderGroup { name, colliders } in &avatar.collider_groups {
        numbers.push(colliders.first().map(|_| groups.len()));
        groups.extend(colliders.first().map(|_| lean(json!({ "name": name, "colliders": colliders }))));
    }
    let springs = avatar.springs.iter().map(|spring| {
        let joints = spring.joints.iter().map(|(node, swing)| {
            json!({
                "node": node.0,
                "hitRadius": tidy(swing.radius),
                "stiffness": tidy(swing.stiffness),
                "gravityPower": tidy(swing.gravity),
                "gravityDir": vector(swing.down),
                "dragForce": swing.drag,
            })
        });
        lean(json!({
            "name": spring.name,
            "joints": Value::from_iter(joints.chain([json!({ "node": tail_node(asset, spring).0 })])),
            "colliderGroups": Value::from_iter(spring.collider_groups.iter().filter_map(|&group| numbers[group])),
            "center": spring.space.map(|node| node.0),
        }))
    });
    let json = json!({
        "specVersion": "1.0",
        "colliders": Value::from_iter(colliders),
        "colliderGroups": groups,
        "springs": Value::from_iter(springs),
    });
    extend(&mut asset.extra, SPRINGS, lean(json));
}
