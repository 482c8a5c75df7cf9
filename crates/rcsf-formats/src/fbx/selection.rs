//! Which of a file's nodes and meshes are used: not the lower levels of detail, nor hidden meshes.

use rcsf_scene::Code;
use ufbx::ElementType;

use super::math::index;
use crate::job::{Note, Notes};

const LOWER_LEVELS: Note =
    Note(Code::lost("lod-dropped"), "only the top level of an LOD group is used, which leaves out");
const HIDDEN: Note = Note(Code::lost("hidden-mesh-dropped"), "meshes that the file hides are left out");

pub(super) struct Selection<'a> {
    /// Depth first, without the implicit root.
    pub nodes: Vec<&'a ufbx::Node>,
    /// The nodes whose mesh is shown, in the same order.
    pub meshes: Vec<(&'a ufbx::Node, &'a ufbx::Mesh)>,
}

pub(super) fn select<'a>(scene: &'a ufbx::Scene, notes: &mut Notes) -> Selection<'a> {
    let (holds_joint, appears) = (holds_joint(scene), shown_by_a_take(scene));
    let (mut nodes, mut visible, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
    let mut stack: Vec<_> = scene.root_node.children.iter().rev().map(|top| (&**top, false, false)).collect();
    while let Some((node, in_lower_level, in_hidden_group)) = stack.pop() {
        let is_hidden = in_hidden_group || !(node.visible || appears[index(&node.element)]);
        if !in_lower_level || holds_joint[index(&node.element)] {
            nodes.push(node);
        }
        match node.mesh.as_deref() {
            Some(_) if in_lower_level => notes.add(LOWER_LEVELS, &node.element.name),
            Some(mesh) if is_hidden => hidden.push((node, mesh)),
            Some(mesh) => visible.push((node, mesh)),
            None => {}
        }
        // Artists hide a skeleton to see the character, and do not mean to hide what it holds.
        let hides_children = is_hidden && !holds_joint[index(&node.element)];
        let is_lod_group = node.attrib_type == ElementType::LodGroup;
        for (level, child) in node.children.iter().enumerate().rev() {
            stack.push((child, in_lower_level || (is_lod_group && level > 0), hides_children));
        }
    }
    if visible.is_empty() {
        return Selection { nodes, meshes: hidden };
    }
    hidden.iter().for_each(|(node, _)| notes.add(HIDDEN, &node.element.name));
    Selection { nodes, meshes: visible }
}

/// For each node, whether it or a descendant is a bone or moves a skin.
fn holds_joint(scene: &ufbx::Scene) -> Vec<bool> {
    let mut holds: Vec<bool> = scene.nodes.iter().map(|node| node.bone.is_some()).collect();
    for joint in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        holds[index(&joint.element)] = true;
    }
    // ufbx lists parents first.
    for node in scene.nodes.iter().rev() {
        if let Some(parent) = &node.parent {
            holds[index(&parent.element)] |= holds[index(&node.element)];
        }
    }
    holds
}

/// For each node, whether some take shows it.
fn shown_by_a_take(scene: &ufbx::Scene) -> Vec<bool> {
    let mut shown = vec![false; scene.nodes.len()];
    for property in scene.anim_layers.iter().flat_map(|layer| &layer.anim_props) {
        if property.element.type_ == ElementType::Node && property.prop_name == "Visibility" {
            let mut curves = property.anim_value.curves.iter().flatten();
            shown[index(&property.element)] |= curves.any(|curve| curve.max_value > 0.0);
        }
    }
    shown
}
