//! FBX nodes as plain translation, rotation and scale, with no needless scale.
//!
//! `ufbx` folds pivots and pre- and post-rotations into each local transform. Two things are left:
//!
//! - **Inherit modes.** A child may ignore its parent's scale, or apply it along its own axes. An even
//!   scale is simply divided out of the child. An uneven one cannot be, so the parent is split: the node
//!   keeps its name and children, and a new child holds its scale, its mesh and its skin weights.
//! - **Size.** Each node's even resting scale is moved into the lengths below it. World positions and
//!   surfaces stay the same, and the scale of 100 with which exporters cancel a unit disappears.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rcsf_scene::{Code, Node, NodeId, NodeKind, Result, Transform};
use ufbx::{ElementType, InheritMode};

use super::math::{index, transform, vector};
use super::selection::Selection;
use crate::job::{Job, Note};

const SPLIT: Note = Note(
    Code::changed("scale-node-added"),
    "an uneven scale that children do not inherit was moved to a new child, NAME_scale, of",
);

/// Axes whose scales differ by less than this share count as even: at most 2 mm along a limb.
const EVEN_SCALE: f64 = 0.005;
/// Exporters work in single precision, which leaves this much noise on a scale of one.
pub(super) const SCALE_NOISE: f64 = 1e-5;
/// A smaller scale hides a node, and is no size to measure by.
const LEAST_SCALE: f64 = 1e-6;

/// Where an FBX node went.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The node that has its name.
    pub node: NodeId,
    /// The node that has its scale too. The same one, unless it was split.
    pub scaled: NodeId,
}

pub(super) struct Tree {
    /// For each FBX node that is used.
    places: Vec<Option<Place>>,
    /// For each of our nodes, the world scale that was taken out of its parent and out of itself.
    sizes: Vec<(f64, f64)>,
    /// See [`FileSpace::mirror`](super::space::FileSpace::mirror).
    pub mirror: DVec3,
}

impl Tree {
    /// Adds the selected nodes to the Asset.
    pub fn build(
        scene: &ufbx::Scene,
        selection: &Selection<'_>,
        mirror: DVec3,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        let mut tree = Self { places: vec![None; scene.nodes.len()], sizes: Vec::new(), mirror };
        let uneven = has_uneven_scale(scene);
        let mut scales = resting_scales(scene);
        let mut mesh_sizes = HashMap::new();
        for (done, &source) in selection.nodes.iter().enumerate() {
            job.tally.budget.checkpoint("reading nodes", done, selection.nodes.len())?;
            let name = source.element.name.to_string();
            let kind = if source.bone.is_some() { NodeKind::Bone } else { NodeKind::Plain };
            let mut parent = (source.parent.as_ref().and_then(|parent| tree.place(parent)))
                .map(|parent| if inherits_plainly(source) { parent.scaled } else { parent.node });
            let node = job.asset.add_node(Node { name: name.clone(), kind, ..Node::default() }, parent);
            let mut scaled = node;
            if uneven[index(&source.element)] && !source.children.iter().all(|child| inherits_plainly(child))
            {
                let holder = Node { name: format!("{name}_scale"), ..Node::default() };
                scaled = job.asset.add_node(holder, Some(node));
                job.notes.add(SPLIT, name);
            }
            tree.places[index(&source.element)] = Some(Place { node, scaled });

            for (id, local) in tree.plain_locals(source, transform(&source.local_transform), &mut scales) {
                let outer = parent.map_or(1.0, |parent| tree.sizes[parent].1);
                let mut size = outer * even_part(local.scale);
                // Instances can share their vertices only if they are of one size.
                if let Some(mesh) = source.mesh.as_ref().filter(|_| id == scaled) {
                    size = *mesh_sizes.entry(index(&mesh.element)).or_insert(size);
                }
                tree.sizes.push((outer, size));
                job.asset.nodes[id].rest = tree.resized(id, local);
                parent = Some(id);
            }
        }
        Ok(tree)
    }

    /// `None` for the implicit root and for nodes that are left out.
    pub fn place(&self, source: &ufbx::Node) -> Option<Place> {
        self.places[index(&source.element)]
    }

    /// From the space of the FBX node to that of `node`, which stands for it.
    pub fn to_node(&self, node: NodeId) -> DAffine3 {
        DAffine3::from_scale(self.mirror * self.sizes[node].1)
    }

    /// The local transforms of our nodes when `source` has the FBX transform `local`. `scales` starts as
    /// [`resting_scales`] and carries scale down the tree, so parents must be given first.
    pub fn locals(
        &self,
        source: &ufbx::Node,
        local: Transform,
        scales: &mut [DVec3],
    ) -> impl Iterator<Item = (NodeId, Transform)> {
        self.plain_locals(source, local, scales).map(|(node, local)| (node, self.resized(node, local)))
    }

    /// Resolves the inherit mode.
    fn plain_locals(
        &self,
        source: &ufbx::Node,
        mut local: Transform,
        scales: &mut [DVec3],
    ) -> impl Iterator<Item = (NodeId, Transform)> + use<> {
        let parent = source.parent.as_deref().filter(|_| !inherits_plainly(source));
        if let Some(giver) = parent.and(source.inherit_scale_node.as_ref()) {
            local.scale *= scales[index(&giver.element)];
        }
        scales[index(&source.element)] = local.scale;
        let mut undo_parent = DVec3::ONE;
        if let Some(parent) = parent {
            let parent_scale = scales[index(&parent.element)];
            if self.place(parent).is_some_and(|place| place.node != place.scaled) {
                local.translation *= parent_scale;
            } else {
                undo_parent = along_axes(local.rotation, parent_scale.recip());
            }
        }
        let locals = match self.place(source) {
            Some(Place { node, scaled }) if node != scaled => [
                Some((node, Transform { scale: undo_parent, ..local })),
                Some((scaled, Transform { scale: local.scale, ..Transform::IDENTITY })),
            ],
            place => [
                place.map(|place| (place.node, Transform { scale: local.scale * undo_parent, ..local })),
                None,
            ],
        };
        locals.into_iter().flatten()
    }

    /// Takes out the node's size, and mirrors it if the file is left-handed.
    fn resized(&self, node: NodeId, local: Transform) -> Transform {
        let (outer, size) = self.sizes[node];
        let axis = local.rotation.xyz() * self.mirror * self.mirror.element_product();
        let scale = local.scale * (outer / size);
        Transform {
            translation: local.translation * self.mirror * outer,
            rotation: DQuat::from_vec4(axis.extend(local.rotation.w)).normalize(),
            scale: scale.map(|scale| if (scale - 1.0).abs() < SCALE_NOISE { 1.0 } else { scale }),
        }
    }
}

/// For each FBX node, the scale that its children may ignore or take along their own axes.
pub(super) fn resting_scales(scene: &ufbx::Scene) -> Vec<DVec3> {
    scene.nodes.iter().map(|node| vector(node.inherit_scale)).collect()
}

/// Whether a node's world matrix is its parent's times its own, as in glTF.
pub(super) fn inherits_plainly(node: &ufbx::Node) -> bool {
    node.inherit_mode == InheritMode::Normal
}

/// What a nearly even scale in the parent's space comes to along the axes of a turned child.
fn along_axes(rotation: DQuat, scale: DVec3) -> DVec3 {
    if scale == DVec3::splat(scale.x) {
        return scale;
    }
    let axes = DMat3::from_quat(rotation);
    DVec3::from_array([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| (axis * axis).dot(scale)))
}

/// The middle one of the three scales, so that stretching one axis does not change it.
pub(super) fn even_part(scale: DVec3) -> f64 {
    let mut sizes = scale.abs().to_array();
    sizes.sort_by(f64::total_cmp);
    if sizes[1] > LEAST_SCALE { sizes[1] } else { 1.0 }
}

/// For each FBX node, whether its scale, at rest or at any key, is one that a child cannot divide out.
fn has_uneven_scale(scene: &ufbx::Scene) -> Vec<bool> {
    let is_uneven = |scale: ufbx::Vec3| {
        let scale = vector(scale);
        let least = scale.abs().min_element();
        least < LEAST_SCALE || scale.max_element() - scale.min_element() > EVEN_SCALE * least
    };
    let mut uneven: Vec<bool> =
        scene.nodes.iter().map(|node| is_uneven(node.local_transform.scale)).collect();
    for property in scene.anim_layers.iter().flat_map(|layer| &layer.anim_props) {
        if property.element.type_ == ElementType::Node && property.prop_name == "Lcl Scaling" {
            let value = &property.anim_value;
            let mut keys = value.curves.iter().flatten().flat_map(|curve| {
                let is_constant = curve.min_value == curve.max_value;
                curve.keyframes.iter().take(if is_constant { 1 } else { usize::MAX })
            });
            uneven[index(&property.element)] |=
                keys.any(|key| is_uneven(ufbx::evaluate_anim_value_vec3(value, key.time)));
        }
    }
    for node in scene.nodes.iter().filter(|node| !inherits_plainly(node)) {
        if let Some(giver) = &node.inherit_scale_node {
            uneven[index(&node.element)] |= uneven[index(&giver.element)];
        }
    }
    uneven
}
