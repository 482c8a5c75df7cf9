//! Nodes, scenes and skins.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4};
use rcsf_scene::{
    Bone, Code, Error, Extra, Hierarchy, MeshId, Node, NodeId, Result, Scene, Skin, SkinId, Transform,
};
use serde_json::Value;

use super::accessor::Accessors;
use crate::gltf::codes::Shape;
use crate::gltf::json::{Fields, each, nest};
use crate::gltf::repair::{Repair, Repairs};

const SHEAR_DROPPED: Repair = Repair(
    Code::lost("shear-dropped"),
    "node matrices that are not a translation, a rotation and a scale were replaced by the nearest that is",
);
const RELISTED: Repair = Repair(
    Code::warning("node-list-repaired"),
    "nodes that were listed twice, or as the root of a scene although they have a parent, were put right",
);

/// A matrix that changes by less than this share of its size was only rounded when it was printed.
const SHEAR_TOLERANCE: f64 = 1e-3;

pub(super) fn node(mut json: Extra, repairs: &mut Repairs) -> Result<Node> {
    let children = json.take_indices("children")?.into_iter().map(NodeId).collect();
    Ok(Node {
        name: json.take_text("name"),
        children: distinct(children, repairs),
        rest: transform(&mut json, repairs)?,
        mesh: json.take_whole("mesh")?.map(MeshId),
        skin: json.take_whole("skin")?.map(SkinId),
        morph_weights: json.take_floats("weights")?,
        bone: bone(&mut json),
        extra: json,
        ..Node::default()
    })
}

/// What has the wrong type is left unread, so that it can be named as a fault and is written as it came.
fn bone(node: &mut Extra) -> Option<Bone> {
    node.extension(Bone::EXTENSION)?;
    let mut extra = node.within("extensions", |all| all.take_object(Bone::EXTENSION)).ok()??;
    let length = extra.get("length").and_then(Value::as_f64);
    let connected = extra.get("connected").and_then(Value::as_bool);
    extra
        .retain(|key, _| !(key == "length" && length.is_some() || key == "connected" && connected.is_some()));
    Some(Bone { length, connected: connected == Some(true), states_connection: connected.is_some(), extra })
}

fn distinct(mut nodes: Vec<NodeId>, repairs: &mut Repairs) -> Vec<NodeId> {
    let (listed, mut seen) = (nodes.len(), HashSet::new());
    nodes.retain(|&node| seen.insert(node));
    repairs.count(&RELISTED, listed - nodes.len());
    nodes
}

fn transform(json: &mut Extra, repairs: &mut Repairs) -> Result<Transform> {
    let parts = Transform {
        translation: json.take_array("translation")?.map_or(DVec3::ZERO, DVec3::from_array),
        rotation: repairs
            .node_rotation(json.take_array("rotation")?.map_or(DQuat::IDENTITY, DQuat::from_array)),
        scale: json.take_array("scale")?.map_or(DVec3::ONE, DVec3::from_array),
    };
    // Some exporters write the default matrix beside the parts.
    let matrix =
        json.take_array("matrix")?.map(|numbers| DAffine3::from_mat4(DMat4::from_cols_array(&numbers)));
    let Some(matrix) = matrix.filter(|matrix| *matrix != DAffine3::IDENTITY) else { return Ok(parts) };
    let nearest = Transform::from_affine(&matrix);
    let tolerance = SHEAR_TOLERANCE * nearest.scale.abs().max_element();
    repairs.count(&SHEAR_DROPPED, usize::from(!nearest.to_affine().abs_diff_eq(matrix, tolerance)));
    Ok(nearest)
}

pub(super) fn scenes(scenes: Vec<Extra>, nodes: &[Node], repairs: &mut Repairs) -> Result<Vec<Scene>> {
    let hierarchy = Hierarchy::new(nodes)?;
    let mut tops = vec![NodeId(0); nodes.len()];
    for root in hierarchy.roots() {
        hierarchy.subtree(root).iter().for_each(|&node| tops[node] = root);
    }
    each("scene", scenes, |mut json| {
        let mut roots = Vec::new();
        for index in json.take_indices("nodes")? {
            let Some(index) = repairs.existing(Some(index), nodes.len()) else { continue };
            repairs.count(&RELISTED, usize::from(tops[index].0 != index));
            roots.push(tops[index]);
        }
        Ok(Scene { name: json.take_text("name"), roots: distinct(roots, repairs), extra: json })
    })
}

pub(super) fn skin(mut json: Extra, accessors: &Accessors<'_>) -> Result<Skin> {
    let joints: Vec<NodeId> = json.take_indices("joints")?.into_iter().map(NodeId).collect();
    accessors.storage.spend(joints.len(), size_of::<DAffine3>())?;
    let inverse_binds = match json.take_whole("inverseBindMatrices")? {
        None => vec![DAffine3::IDENTITY; joints.len()],
        Some(accessor) => {
            nest(&mut json, "inverseBindMatrices", accessors.unread(accessor)?);
            let matrices: Vec<Mat4> = accessors.get(accessor, &[Shape::MAT4])?.floats();
            let needed = matrices.get(..joints.len());
            let needed =
                needed.ok_or_else(|| Error::corrupt("it has fewer inverse bind matrices than joints"))?;
            needed.iter().map(|matrix| DAffine3::from_mat4(matrix.as_dmat4())).collect()
        }
    };
    let (name, skeleton) = (json.take_text("name"), json.take_whole("skeleton")?.map(NodeId));
    Ok(Skin { name, joints, inverse_binds, skeleton, extra: json })
}
