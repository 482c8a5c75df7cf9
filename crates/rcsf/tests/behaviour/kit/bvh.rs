//! A model as BVH text.

use glam::{DVec3, EulerRot};
use rcsf_scene::{NodeId, Target};

use super::Model;

/// The nodes in the file's order: the first tree, less the mesh.
fn joints(model: &Model) -> Vec<NodeId> {
    let hierarchy = model.hierarchy();
    let top = hierarchy.roots().find(|&root| model.scene.nodes[root].mesh.is_none()).unwrap();
    hierarchy.subtree(top).iter().copied().filter(|&node| model.scene.nodes[node].mesh.is_none()).collect()
}

/// The label of each node that a reader makes, end sites included.
pub(super) fn labels(model: &Model) -> Vec<String> {
    let with_end = |node: NodeId| {
        let label = &model.truths[node].label;
        [Some(label.clone()), model.scene.nodes[node].children.is_empty().then(|| format!("{label} end"))]
    };
    joints(model).into_iter().flat_map(with_end).flatten().collect()
}

fn numbers(vector: DVec3) -> String {
    format!("{:.7} {:.7} {:.7}", vector.x, vector.y, vector.z)
}

pub(super) fn text(model: &Model) -> String {
    let (scene, hierarchy, joints) = (&model.scene, model.hierarchy(), joints(model));
    let clip = scene.clips.first().expect("a BVH needs a clip");
    let moves = |node| node == joints[0] || clip.tracks.iter().any(|t| t.target == Target::Translation(node));

    let mut text = String::from("HIERARCHY\n");
    for (place, &node) in joints.iter().enumerate() {
        let (own, truth) = (&scene.nodes[node], &model.truths[node]);
        let keyword = if place == 0 { "ROOT" } else { "JOINT" };
        let channels = if moves(node) { "6 Xposition Yposition Zposition" } else { "3" };
        text += &format!("{keyword} {}\n{{\nOFFSET {}\n", own.name, numbers(own.rest.translation));
        text += &format!("CHANNELS {channels} Zrotation Xrotation Yrotation\n");
        if own.children.is_empty() {
            let tip = truth.bone_to_node.transform_vector3(truth.tip);
            text += &format!("End Site\n{{\nOFFSET {}\n}}\n", numbers(tip));
        }
        let next_depth = joints.get(place + 1).map_or(0, |&next| hierarchy.depth(next));
        text += &"}\n".repeat(hierarchy.depth(node) + 1 - next_depth);
    }

    let times = &clip.tracks[0].times;
    let frame_time = times.get(1).map_or(1.0 / 30.0, |second| second - times[0]);
    text += &format!("MOTION\nFrames: {}\nFrame Time: {frame_time}\n", times.len());
    for &time in times.iter() {
        let pose = scene.pose_at(clip, time).locals;
        let values = joints.iter().flat_map(|&node| {
            let angles = DVec3::from(pose[node].rotation.to_euler(EulerRot::ZXY)).map(f64::to_degrees);
            [moves(node).then_some(pose[node].translation), Some(angles)]
        });
        text += &(values.flatten().map(numbers).collect::<Vec<_>>().join(" ") + "\n");
    }
    text
}
