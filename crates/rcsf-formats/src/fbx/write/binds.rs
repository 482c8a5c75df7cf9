//! One bind pose for all skins.
//!
//! glTF's inverse binds fix the bind pose only up to one matrix for each skin. FBX states it in world space, and Blender
//! and Unreal build their skeleton from it, so that matrix is chosen to stand the pose where the skeleton is. The
//! vertices are moved by it too, which leaves every skinned position as it was.

use std::cmp::Reverse;

use glam::DAffine3;
use rcsf_scene::{Asset, Code, Hierarchy, NodeId, SkinId};

use super::document::{Document, Id};
use super::models::Models;
use super::record::Record;
use crate::geometry::inverse;
use crate::job::{Note, Notes};

const BINDS_DIFFER: Note = Note(
    Code::warning("binds-differ"),
    "skins bind these joints in different poses, and a program that keeps one bind pose, such as Blender, will bend them",
);

/// Matrices that differ by less than this share of their size are the same but for rounding.
const SAME_MATRIX: f64 = 1e-3;
/// Spaces whose volumes differ by less than this share are of one scale.
const SAME_VOLUME: f64 = 0.01;

pub(super) struct Binds {
    /// Each node's world matrix at rest, in the Asset.
    pub rest_world: Vec<DAffine3>,
    /// For each skin, from its vertices to the world of the bind pose.
    pub bakes: Vec<DAffine3>,
    /// Each model's world matrix in the bind pose.
    pub world: Vec<DAffine3>,
}

/// `extent` is a length that the translations are measured against.
pub(super) fn alike(a: &DAffine3, b: &DAffine3, extent: f64) -> bool {
    a.matrix3.abs_diff_eq(b.matrix3, SAME_MATRIX * a.matrix3.x_axis.length())
        && a.translation.distance(b.translation) <= SAME_MATRIX * extent
}

impl Binds {
    pub fn of(asset: &Asset, hierarchy: &Hierarchy, models: &Models, notes: &mut Notes) -> Self {
        let rest_world = hierarchy.world(&asset.rest_pose().locals);
        let extent = rest_world.iter().map(|matrix| matrix.translation.length()).fold(0.0, f64::max);
        let weighted = asset.weighted_slots();
        // The joints and inverse binds of the slots that are weighted, or of the others. Highest first.
        let slots = |skin: SkinId, wanted: bool| {
            let all =
                asset.skins[skin].joints.iter().copied().zip(asset.skins[skin].inverse_binds.iter().copied());
            let mut slots: Vec<(NodeId, DAffine3)> = (all.zip(&weighted[skin]))
                .filter_map(|(slot, &is)| (is == wanted && inverse(slot.1).is_some()).then_some(slot))
                .collect();
            slots.sort_by_key(|slot| hierarchy.depth(slot.0));
            slots
        };
        let mut skins: Vec<_> =
            (0..asset.skins.len()).map(|at| (SkinId(at), slots(SkinId(at), true))).collect();
        skins.retain(|(_, slots)| !slots.is_empty());
        skins.sort_by_key(|(_, slots)| Reverse(slots.len()));
        let placed = |&(joint, inverse_bind): &(NodeId, DAffine3)| rest_world[joint] * inverse_bind;
        let rests_bound = (skins.iter())
            .all(|(_, slots)| slots.iter().all(|slot| alike(&placed(&slots[0]), &placed(slot), extent)));

        let mut bakes = vec![DAffine3::IDENTITY; asset.skins.len()];
        let mut bound: Vec<Option<DAffine3>> = vec![None; asset.nodes.len()];
        for (skin, slots) in &skins {
            let shared = slots.iter().find_map(|&(joint, inverse_bind)| Some(bound[joint]? * inverse_bind));
            let top = placed(&slots[0]);
            let above = hierarchy.lineage(slots[0].0).skip(1).map(|node| rest_world[node]);
            let bake = shared.unwrap_or_else(|| if rests_bound { top } else { authored_space(top, above) });
            bakes[*skin] = inverse(bake).map_or(DAffine3::IDENTITY, |_| bake);
            for &(joint, inverse_bind) in slots {
                let bind = bakes[*skin] * inverse_bind.inverse();
                if !alike(bound[joint].get_or_insert(bind), &bind, extent) {
                    notes.add(BINDS_DIFFER, &models.of[joint].name);
                }
            }
        }
        // Exporters leave stale or blank binds on joints that move nothing, so those count only if the nodes cannot tell.
        for &(skin, _) in skins.iter().filter(|_| !rests_bound) {
            for (joint, inverse_bind) in
                slots(skin, false).into_iter().filter(|slot| slot.1 != DAffine3::IDENTITY)
            {
                bound[joint].get_or_insert(bakes[skin] * inverse_bind.inverse());
            }
        }

        let mut world = vec![DAffine3::IDENTITY; asset.nodes.len()];
        for &node in hierarchy.order() {
            let (model, parent) = (&models.of[node], hierarchy.parent(node).map(|parent| world[parent]));
            let resting = || parent.unwrap_or_default() * model.rest.to_affine();
            world[node] = bound[node].map_or_else(resting, |bind| bind * model.sizing().inverse());
        }
        Self { rest_world, bakes, world }
    }

    /// Autodesk's reader takes a bind pose only if it has the meshes, their joints, and all that is above those.
    pub fn add_pose(&self, asset: &Asset, hierarchy: &Hierarchy, models: &Models, document: &mut Document) {
        let skinned = asset.node_ids().filter(|&node| asset.is_skinned(node));
        let meshes =
            skinned.filter_map(|node| Some((models.of[node].holder.as_ref()?.0, DAffine3::IDENTITY)));
        let mut entries: Vec<(Id, DAffine3)> = meshes.collect();
        if entries.is_empty() {
            return;
        }
        let posed = hierarchy.with_ancestors(asset.skins.iter().flat_map(|skin| &skin.joints).copied());
        let joints = hierarchy.order().iter().filter(|&&node| posed[node]);
        entries.extend(joints.filter_map(|&node| Some((models.of[node].id?, self.world[node]))));
        let entry = |&(id, matrix): &(Id, DAffine3)| {
            Record::new("PoseNode").field("Node", id).field("Matrix", matrix)
        };
        document.add(["Pose", "Pose", "BindPose"], "BindPose", |pose| {
            (pose.field("Type", "BindPose").field("Version", 100))
                .field("NbPoseNodes", entries.len() as i32)
                .children(entries.iter().map(entry))
        });
    }
}

/// Where a skeleton rests in mid-stride, `top`, the placement by its highest joint, is tilted. The mesh was bound in the
/// world or in a node `above` that joint: the one that is nearest to `top`, if any has its scale.
fn authored_space(top: DAffine3, above: impl Iterator<Item = DAffine3>) -> DAffine3 {
    let has_scale = |space: &DAffine3| {
        (space.matrix3.determinant() / top.matrix3.determinant() - 1.0).abs() < SAME_VOLUME
    };
    let distance =
        |space: &DAffine3| (space.matrix3 - top.matrix3).to_cols_array().map(f64::abs).iter().sum::<f64>();
    let spaces = std::iter::once(DAffine3::IDENTITY).chain(above).filter(has_scale);
    spaces.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(top)
}
