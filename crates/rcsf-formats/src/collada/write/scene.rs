//! The visual scene.

use std::collections::BTreeSet;

use rcsf_scene::NodeId;

use super::controllers::skin_id;
use super::plan::{Plan, Shape};
use super::source::matrix;
use super::{LEFT_OUT, identity, materials};
use crate::export::extension_names;
use crate::export::xml::{Xml, numbers};
use crate::geometry::inverse;
use crate::job::Notes;

const SCENE_URL: &str = "#scene-0";

pub(super) fn write(plan: &Plan<'_>, xml: &mut Xml, notes: &mut Notes) {
    note_losses(plan, notes);
    xml.open("library_visual_scenes", &[])
        .open("visual_scene", &[("id", &SCENE_URL[1..]), ("name", "Scene")]);
    // For each joint, the highest of its skeleton.
    let mut roots: Vec<NodeId> = plan.asset.node_ids().collect();
    for &node in plan.hierarchy.order() {
        plan.hierarchy
            .parent(node)
            .filter(|&above| plan.is_joint[above])
            .inspect(|&above| roots[node] = roots[above]);
    }
    let mut open = Vec::new();
    for &node in plan.hierarchy.order().iter().filter(|&&node| plan.is_written(node)) {
        while open.pop_if(|&mut last| Some(last) != plan.hierarchy.parent(node)).is_some() {
            xml.close();
        }
        open.push(node);
        open_node(plan, node, &roots, xml);
    }
    for _ in open {
        xml.close();
    }
    xml.close().close();
    xml.open("scene", &[]).empty("instance_visual_scene", &[("url", SCENE_URL)]).close();
}

/// Readers differ on whether a skinned mesh's node moves it, so that node is put at the origin.
fn open_node(plan: &Plan<'_>, node: NodeId, roots: &[NodeId], xml: &mut Xml) {
    let (id, stored) = (&plan.ids[node], &plan.asset.nodes[node]);
    let to_origin =
        |from: Option<NodeId>| from.and_then(|from| inverse(plan.world[from])).unwrap_or_default();
    let is_holder = plan.only_holds_a_skin(node);
    let local = if is_holder { to_origin(plan.hierarchy.parent(node)) } else { stored.rest.to_affine() };
    let kind = if plan.is_joint[node] { "JOINT" } else { "NODE" };
    xml.open("node", &[identity(id, &stored.name), vec![("sid", id), ("type", kind)]].concat());
    xml.text("matrix", &[("sid", "transform")], &numbers(matrix(local)));
    let Some(shape) = plan.shape(node) else { return };
    // Importers make a bone of a joint, and pass over its mesh.
    if is_holder || (shape.skin.is_none() && !plan.is_joint[node]) {
        return instance(plan, shape, roots, xml);
    }
    xml.open("node", &[("id", &format!("{id}-holder")), ("name", &format!("{}_mesh", stored.name))]);
    xml.text("matrix", &[("sid", "transform")], &numbers(matrix(to_origin(shape.skin.map(|_| node)))));
    instance(plan, shape, roots, xml);
    xml.close();
}

fn instance(plan: &Plan<'_>, shape: &Shape<'_>, roots: &[NodeId], xml: &mut Xml) {
    match shape.skin {
        Some(skin) => {
            xml.open("instance_controller", &[("url", &format!("#{}", skin_id(shape)))]);
            for root in skin.joints.iter().map(|&joint| roots[joint]).collect::<BTreeSet<_>>() {
                xml.text("skeleton", &[], &format!("#{}", plan.ids[root]));
            }
        }
        None => _ = xml.open("instance_geometry", &[("url", &format!("#{}", shape.id))]),
    }
    materials::bind(shape, xml);
    xml.close();
}

fn note_losses(plan: &Plan<'_>, notes: &mut Notes) {
    let asset = plan.asset;
    let extras = asset.nodes.iter().map(|node| &node.extra).chain([&asset.extra]);
    for extra in extras.chain(asset.materials.iter().map(|material| &material.extra)) {
        extension_names(extra).for_each(|name| notes.add(LEFT_OUT, name));
    }
    let losses = [
        (asset.avatar.is_some(), "VRM data"),
        (asset.extra.contains_key("cameras"), "cameras"),
        (asset.scenes.len() > 1, "the division into scenes"),
    ];
    losses.into_iter().filter(|loss| loss.0).for_each(|loss| notes.add(LEFT_OUT, loss.1));
}
