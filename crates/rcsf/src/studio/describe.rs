//! What the page must know of an asset to list it, frame it and draw its skeleton.

use glam::{DQuat, DVec3};
use rcsf_humanoid::Humanoid;
use rcsf_rig::autorig::Soup;
use rcsf_scene::{Budget, Hierarchy, NodeId, NodeKind, Result};
use serde_json::{Value, json};

use crate::Asset;

/// With no mesh, the crown is taken to be this many times as high as the head's joint.
const CROWN: f64 = 1.13;
/// By their number: hands that rest together lie any way round in a clip, and two of them far apart.
const ROOM_FOR_HANDS: [f64; 3] = [1.0, 1.5, 4.5];
/// Metres. What has no size is framed as if it had this.
const LEAST_HEIGHT: f64 = 1e-3;

/// The inspection, with the nodes and the stance.
pub fn describe(asset: &Asset, budget: &Budget) -> Result<Value> {
    let (scene, mut json) = (&asset.scene, json!(crate::inspect(asset, budget)?));
    let body = asset.identified(budget)?.humanoid.as_ref().ok();
    let hierarchy = Hierarchy::new(&scene.nodes)?;
    let (flags, find) = (scene.joint_flags(), rcsf_humanoid::JointMap::finder(scene));
    // glTF marks only the joints of a skin, so in a file with none any node may be one.
    let marks_none = !flags.contains(&true);
    let is_joint = |node: NodeId| {
        let own = &scene.nodes[node];
        let has_role = body.is_some_and(|body| body.role(node).is_some());
        flags[node] || has_role || own.kind == NodeKind::EndSite || (marks_none && own.mesh.is_none())
    };
    let tree = body.map_or(&hierarchy, Humanoid::tree);
    let describe_node = |node: NodeId| {
        let name = scene.node_label(node);
        json!({
            "label": if find(&name).ok() == Some(node) { name.clone() } else { format!("#{}", node.0) },
            "name": name,
            "is_joint": is_joint(node),
            "parent": tree.lineage(node).skip(1).find(|&above| is_joint(above)).map(|above| above.0),
            "in_body": body.is_some_and(|body| if body.is_whole() { tree.contains(body.hips(), node) } else { body.role(node).is_some() }),
            "has_mesh": scene.nodes[node].mesh.is_some(),
        })
    };
    let is_skinned = scene.node_ids().any(|node| scene.is_skinned(node));
    json["nodes"] = scene.node_ids().map(describe_node).collect();
    json["is_bare"] = json!(body.is_none() && !is_skinned && !scene.meshes.is_empty());

    // An asset with no surface is framed by its joints.
    let mut points = Vec::new();
    if let Ok(soup) = Soup::of(scene, budget) {
        points.extend(soup.corners().flatten().map(|corner| corner.as_dvec3()));
    }
    let has_surface = !points.is_empty();
    if !has_surface {
        let world = hierarchy.world(&scene.rest_pose().locals);
        points.extend(scene.node_ids().filter(|&node| is_joint(node)).map(|node| world[node].translation));
    }
    json["stance"] = rest_stance(&points, body, has_surface);
    Ok(json)
}

/// `base` is the point of the floor under it after `turn`, and `height` is in metres.
pub fn stance(turn: DQuat, base: DVec3, height: f64) -> Value {
    json!({ "turn": turn.to_array(), "base": base.to_array(), "height": height.max(LEAST_HEIGHT) })
}

fn rest_stance(points: &[DVec3], body: Option<&Humanoid>, has_surface: bool) -> Value {
    // Only the heading is undone, so that a body that lies on its back is seen to.
    let hands = body.filter(|body| !body.is_whole()).map(|body| body.hands().len());
    let body = body.filter(|body| body.is_whole());
    let left = body.map_or(DVec3::X, |body| body.stage().rotation * DVec3::X);
    let turn = DQuat::from_rotation_y(left.z.atan2(left.x));
    let turned = || points.iter().map(|point| turn * point);
    let [least, most] = [DVec3::min, DVec3::max].map(|pick| turned().reduce(pick).unwrap_or_default());
    let (middle, size) = (least.midpoint(most).with_y(least.y), most - least);
    let Some(body) = body else {
        return stance(turn, middle, size.max_element() * ROOM_FOR_HANDS[hands.unwrap_or(0)]);
    };

    let head = body.node(rcsf_skeleton::Part::Head).map_or(0.0, |head| body.t_pose()[head].position.y);
    let height = if has_surface { size.y.max(head) } else { CROWN * head };
    stance(turn, if has_surface { (turn * body.stage().position).with_y(least.y) } else { middle }, height)
}
