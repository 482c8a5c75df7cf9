//! The joint that carries a body over the floor: finding it, or adding one.

use glam::DAffine3;
use rcsf_humanoid::LimbKind;
use rcsf_scene::{Asset, Node, NodeId, NodeKind};

use crate::Rig;

/// A root joint rests lower than this share of the leg. One that is higher is a centre of mass.
const HIGHEST_ROOT: f64 = 0.3;

/// The highest joint above the hips, if it is one that can carry the body over the floor.
pub fn root_joint(target: Rig<'_>) -> Option<NodeId> {
    let (body, flagged) = (target.body, target.asset.joint_flags());
    let top = body.hierarchy().lineage(body.hips()).skip(1).filter(|&node| flagged[node]).last()?;
    let rest = body.hierarchy().placements(&target.asset.rest_pose().locals);
    let beside_hips = rest[top].position.distance(rest[body.hips()].position)
        < HIGHEST_ROOT * body.limb_length(LimbKind::Leg);
    let on_the_floor =
        body.stage().local_point(rest[top].position).y.abs() < HIGHEST_ROOT * body.limb_length(LimbKind::Leg);
    (on_the_floor || !beside_hips).then_some(top)
}

/// The target's Asset with a root joint above its skeleton, or `None` if it has one. Nothing moves, and the
/// clips that it has still play.
pub fn add_root(target: Rig<'_>) -> Option<Asset> {
    if root_joint(target).is_some() {
        return None;
    }
    let (hierarchy, flagged, mut asset) =
        (target.body.hierarchy(), target.asset.joint_flags(), target.asset.clone());
    let lineage: Vec<NodeId> = hierarchy.lineage(target.body.hips()).collect();
    let top = lineage.iter().copied().rfind(|&node| flagged[node]).unwrap_or(lineage[0]);
    let taken = |name: &String| asset.nodes.iter().any(|node| node.name.eq_ignore_ascii_case(name));
    let name = std::iter::once("Root".to_owned())
        .chain((1..).map(|n| format!("Root{n}")))
        .find(|name| !taken(name))?;

    // With no transform of its own, it changes nothing below it.
    let root =
        asset.add_node(Node { name, kind: NodeKind::Bone, children: vec![top], ..Node::default() }, None);
    let mut lists: Vec<&mut Vec<NodeId>> = asset.scenes.iter_mut().map(|scene| &mut scene.roots).collect();
    lists.extend(hierarchy.parent(top).map(|parent| &mut asset.nodes[parent].children));
    lists.into_iter().flatten().filter(|node| **node == top).for_each(|node| *node = root);
    let rest = hierarchy.world(&target.asset.rest_pose().locals);
    for skin in
        asset.skins.iter_mut().filter(|skin| skin.joints.iter().any(|&joint| hierarchy.contains(top, joint)))
    {
        // Bound where it is relative to the skin's highest joint, so that importers see one consistent pose.
        let (slot, &joint) =
            skin.joints.iter().enumerate().min_by_key(|&(_, &joint)| hierarchy.depth(joint))?;
        let at_root = hierarchy.parent(top).map_or(DAffine3::IDENTITY, |parent| rest[parent]);
        let bind = at_root.inverse() * rest[joint] * skin.inverse_binds[slot];
        skin.inverse_binds.push(if bind.is_finite() { bind } else { DAffine3::IDENTITY });
        skin.joints.push(root);
        skin.skeleton = skin.skeleton.map(|old| if hierarchy.contains(top, old) { root } else { old });
    }
    Some(asset)
}
