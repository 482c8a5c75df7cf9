//! Nodes as FBX models. A model is a bone, a mesh or a null, so a node that is two of these becomes two models.
//!
//! Each node's even resting scale is moved into the lengths below it, as the reader does. Engines want bones at a scale
//! of one, and Blender's bones cannot rest at any other.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Asset, Code, Hierarchy, NodeId, NodeKind, Target, Transform};

use super::curves::{euler_curve, xyz};
use super::document::{Document, Id, ROOT};
use super::mend_name;
use super::record::{DOUBLE, ENUM, INTEGER, property};
use crate::export::{Skeleton, legal_names, own_name};
use crate::fbx::nodes::{SCALE_NOISE, even_part};
use crate::job::{Note, Notes};

const SCALE_APPLIED: Note = Note(
    Code::changed("scale-applied"),
    "so that bones rest at a scale of one, the scale of these nodes was moved into the lengths below them",
);

/// The properties that hold a model's transform.
pub(super) const TRANSLATION: &str = "Lcl Translation";
pub(super) const ROTATION: &str = "Lcl Rotation";
pub(super) const SCALING: &str = "Lcl Scaling";

/// The `InheritType` by which a world matrix is the parent's times the child's, as in glTF.
const PLAIN_INHERITANCE: i32 = 1;
/// How large tools draw a joint, in metres. They show 3% of it as the radius.
const JOINT_SIZE: f64 = 1.0 / 3.0;
/// Blender fastens a bone that rests exactly on its parent's +Y axis to that parent, and then ignores its translation keys.
/// Hips above a root would lose their travel, so such a bone rests this many metres to the side.
const SIDESTEP: f64 = 5e-6;
/// A joint whose keys stay within this many metres of its rest does not travel.
const STILL: f64 = 1e-4;

/// Where a node went.
#[derive(Clone, Default)]
pub(super) struct Model {
    /// The model that has its transform. A node that only shows a skinned mesh needs none.
    pub id: Option<Id>,
    /// The model that shows its mesh, and its name.
    pub holder: Option<(Id, String)>,
    pub name: String,
    /// The node above its highest bone, which Blender makes the armature.
    pub armature: Option<NodeId>,
    /// The world scale that was taken out of its parent.
    pub outer_size: f64,
    /// The world scale that was taken out of it.
    pub size: f64,
    /// Its [`SIDESTEP`], if any, along its own axes.
    sidestep: DVec3,
    /// As it is written.
    pub rest: Transform,
}

impl Model {
    /// One of the node's scales, as it is written.
    pub fn resized(&self, scale: DVec3) -> DVec3 {
        let scale = scale * (self.outer_size / self.size);
        scale.map(|scale| if (scale - 1.0).abs() < SCALE_NOISE { 1.0 } else { scale })
    }

    /// From the node's space to the model's.
    pub fn sizing(&self) -> DAffine3 {
        DAffine3::from_translation(-self.sidestep) * DAffine3::from_scale(DVec3::splat(self.size))
    }
}

pub(super) struct Models {
    pub of: Vec<Model>,
}

impl Models {
    /// `unit` is the file's, in metres.
    pub fn add(
        asset: &Asset,
        hierarchy: &Hierarchy,
        unit: f64,
        document: &mut Document,
        notes: &mut Notes,
    ) -> Self {
        let bones = Skeleton::of(asset, hierarchy).map(|skeleton| skeleton.index_of).unwrap_or_default();
        let is_bone = |node: NodeId| bones.get(node.0).is_some_and(Option::is_some);
        let has_faces = |node: NodeId| {
            let mut primitives =
                asset.nodes[node].mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives);
            primitives.any(|primitive| super::geometry::faces(primitive).next().is_some())
        };
        let places_more = |node: NodeId| is_bone(node) || !asset.nodes[node].children.is_empty();
        let is_written = |node: &NodeId| asset.nodes[*node].kind != NodeKind::Retired || places_more(*node);
        let is_split = |node: &NodeId| {
            has_faces(*node) && if asset.is_skinned(*node) { places_more(*node) } else { is_bone(*node) }
        };

        // Bones come first, so that they keep the names that they share with other nodes.
        let mut named: Vec<NodeId> = asset.node_ids().filter(is_written).collect();
        named.sort_by_key(|&node| !is_bone(node));
        let split: Vec<NodeId> = asset.node_ids().filter(is_split).collect();
        let wanted: Vec<String> = (named.iter().map(|&node| own_name(asset, node).to_owned()))
            .chain(split.iter().map(|&node| format!("{}_mesh", own_name(asset, node))))
            .collect();
        let mut names = legal_names(wanted.iter().map(String::as_str), "node", mend_name, notes).into_iter();
        let mut models = vec![Model::default(); asset.nodes.len()];
        named.iter().zip(&mut names).for_each(|(&node, name)| models[node].name = name);
        let mut holder_names: HashMap<NodeId, String> = split.into_iter().zip(names).collect();

        let (mut mesh_sizes, travels) = (HashMap::new(), travels(asset, unit));
        for node in hierarchy.order().iter().copied().filter(is_written) {
            let (source, is_skinned) = (&asset.nodes[node], asset.is_skinned(node));
            let parent = hierarchy.parent(node);
            models[node].armature =
                parent.and_then(|it| if is_bone(it) { models[it].armature } else { Some(it) });
            let parent = parent.map(|parent| &models[parent]);
            let (parent, outer_size) = parent.map_or((ROOT, 1.0), |it| (it.id.unwrap_or(ROOT), it.size));
            let (model, holder_name) = (&mut models[node], holder_names.remove(&node));
            let is_holder = has_faces(node) && holder_name.is_none();

            model.outer_size = outer_size;
            model.size = Some(outer_size * even_part(source.rest.scale))
                .filter(|&size| (size as f32).is_normal() && (size - 1.0).abs() >= SCALE_NOISE)
                .unwrap_or(1.0);
            // Instances can share their vertices only if they are of one size.
            if let Some(mesh) = source.mesh.filter(|_| is_holder && !is_skinned) {
                model.size = *mesh_sizes.entry(mesh).or_insert(model.size);
            }
            let (translation, scale) =
                (source.rest.translation * outer_size, model.resized(source.rest.scale));
            model.rest = Transform { translation, scale, ..source.rest };
            // Clips in other files may move the bone under a root too.
            let may_travel = |parent| travels[node] || !hierarchy.parent(parent).is_some_and(is_bone);
            let is_on_axis = translation.y > 0.0 && translation.with_y(0.0).length() < SIDESTEP / unit / 2.0;
            if is_on_axis
                && is_bone(node)
                && hierarchy.parent(node).is_some_and(|it| is_bone(it) && may_travel(it))
            {
                // To alternate sides, so that the steps along a chain do not add up.
                let side = if hierarchy.depth(node).is_multiple_of(2) { DVec3::X } else { DVec3::NEG_X };
                model.rest.translation += side * SIDESTEP / unit;
                model.sidestep = source.rest.rotation.conjugate() * side * SIDESTEP / unit;
            }

            if !(is_holder && is_skinned) {
                if !scale.abs_diff_eq(source.rest.scale, SCALE_NOISE) {
                    notes.add(SCALE_APPLIED, &model.name);
                }
                let class = [(is_holder, "Mesh"), (is_bone(node), "LimbNode")].into_iter().find(|row| row.0);
                let class = class.map_or("Null", |row| row.1);
                let id = add_model(document, class, &model.name, &model.rest, parent);
                add_attribute(document, class, &model.name, unit, id);
                model.id = Some(id);
            }
            // Some readers apply a skinned mesh's own transform and some do not, so it has none.
            let holder_parent = model.id.filter(|_| !is_skinned).unwrap_or(ROOT);
            model.holder = holder_name.or_else(|| is_holder.then(|| model.name.clone())).map(|name| {
                let own = model.id.filter(|_| is_holder);
                let add = || add_model(document, "Mesh", &name, &Transform::IDENTITY, holder_parent);
                (own.unwrap_or_else(add), name)
            });
        }
        Self { of: models }
    }
}

/// For each node, whether a clip moves it from its resting place in its parent.
fn travels(asset: &Asset, unit: f64) -> Vec<bool> {
    let mut travels = vec![false; asset.nodes.len()];
    for track in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        if let Target::Translation(node) = track.target {
            let mut places = track.values.chunks_exact(3).map(|key| Vec3::from_slice(key).as_dvec3());
            travels[node] |=
                places.any(|place| place.distance(asset.nodes[node].rest.translation) > STILL / unit);
        }
    }
    travels
}

fn add_model(document: &mut Document, class: &'static str, name: &str, rest: &Transform, parent: Id) -> Id {
    let angles = xyz(euler_curve().next(rest.rotation));
    let transform = [(TRANSLATION, rest.translation), (ROTATION, angles), (SCALING, rest.scale)];
    let properties = [
        property("InheritType", ENUM).value(PLAIN_INHERITANCE),
        property("DefaultAttributeIndex", INTEGER).value(0),
    ];
    let transform = transform.map(|(name, value)| property(name, [name, "", "A"]).vector(value));
    let id = document.add(["Model", "Model", class], name, |model| {
        (model.field("Version", 232).properties(properties.into_iter().chain(transform)))
            .field("MultiLayer", 0)
            .field("MultiTake", 0)
            .field("Shading", true)
            .field("Culling", "CullingOff")
    });
    document.connect(id, parent);
    id
}

/// Autodesk's reader tells what a model is by its attribute. That of a mesh is its geometry.
fn add_attribute(document: &mut Document, class: &'static str, name: &str, unit: f64, model: Id) {
    let flags = match class {
        "LimbNode" => "Skeleton",
        "Null" => "Null",
        _ => return,
    };
    let id = document.add(["NodeAttribute", "NodeAttribute", class], name, |attribute| {
        attribute.properties([property("Size", DOUBLE).value(JOINT_SIZE / unit)]).field("TypeFlags", flags)
    });
    document.connect(id, model);
}
