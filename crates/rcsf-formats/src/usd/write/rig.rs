//! The one Skeleton of a layer, and how each mesh is bound to it.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};
use half::f16;
use rcsf_scene::{Asset, Code, Hierarchy, NodeId, Target, Transform};

use super::text::{Text, identifier, list, matrix, tokens};
use crate::export::{Skeleton, legal_names};
use crate::job::{Note, Notes};

const SECOND_BIND: Note = Note(
    Code::changed("node-added"),
    "USD gives a joint one bind pose, so these joints have a child added for each other one",
);
const SHEARED: Note =
    Note(Code::lost("shear-dropped"), "the shear that these joints get from above was dropped");

/// Bind poses that move a character's vertices less than this apart, in metres, are one.
const SAME_BIND: f64 = 3e-5;
/// Shear under this share of a matrix's size is rounding.
const LEAST_SHEAR: f64 = 1e-3;

/// What moves a mesh. `place` is its world matrix in the bind pose.
pub(super) enum Binding {
    /// With the joint for each slot of its skin.
    Skinned { joints: Vec<usize>, place: DAffine3 },
    /// A prop, which follows one joint.
    Rigid { joint: usize, place: DAffine3 },
    /// By its own transform.
    Free { place: DAffine3, is_animated: bool },
}

pub(super) struct Rig {
    skeleton: Skeleton,
    /// Of the skeleton's joints, and then of those added for other bind poses.
    pub paths: Vec<String>,
    rests: Vec<Transform>,
    /// World matrices. `None` until a mesh needs it.
    binds: Vec<Option<DAffine3>>,
    /// The joints' world matrices at rest, as written.
    world: Vec<DAffine3>,
    /// For each mesh that is shown.
    pub bindings: Vec<Binding>,
    /// The joints that were added under each joint.
    added: HashMap<usize, Vec<usize>>,
}

fn inverse(matrix: DAffine3) -> Option<DAffine3> {
    Some(matrix.inverse()).filter(|inverse| inverse.is_finite())
}

impl Rig {
    /// `unit` is the metres in one of the Asset's units.
    pub fn new(asset: &Asset, hierarchy: &Hierarchy, shown: &[NodeId], unit: f64, notes: &mut Notes) -> Self {
        let none =
            || Skeleton { nodes: Vec::new(), parents: Vec::new(), index_of: vec![None; asset.nodes.len()] };
        let has_joints = asset.joint_flags().contains(&true) || shown.is_empty();
        let skeleton = Skeleton::of(asset, hierarchy).ok().filter(|_| has_joints).unwrap_or_else(none);
        let (paths, binds) = (paths(asset, &skeleton, notes), vec![None; skeleton.nodes.len()]);
        let (rests, world, bindings, added) = Default::default();
        let mut rig = Self { skeleton, paths, rests, binds, world, bindings, added };
        let locals = asset.rest_pose().locals;
        let world = hierarchy.world(&locals);
        (rig.rests, rig.world) = rig.pose(&locals, &world);
        for (joint, &node) in
            rig.skeleton.nodes.iter().enumerate().filter(|&(joint, _)| rig.skeleton.parents[joint].is_none())
        {
            let tolerance = LEAST_SHEAR * rig.rests[joint].scale.abs().max_element();
            if !rig.world[joint].matrix3.abs_diff_eq(world[node].matrix3, tolerance) {
                notes.add(SHEARED, asset.node_label(node));
            }
        }

        let mut is_animated = vec![false; asset.nodes.len()];
        let tracks = asset.clips.iter().take(1).flat_map(|clip| &clip.tracks);
        let moving = tracks.filter(|track| !matches!(track.target, Target::MorphWeights(_)));
        moving.filter_map(|track| track.target.node()).for_each(|node| is_animated[node] = true);
        let weighted = asset.weighted_slots();
        // Skins go first, since a prop can follow a joint in any bind pose.
        let mut skinned = HashMap::new();
        for skin in
            shown.iter().filter(|&&node| asset.is_skinned(node)).filter_map(|&node| asset.nodes[node].skin)
        {
            skinned.entry(skin).or_insert_with(|| {
                let slots = asset.skins[skin]
                    .joints
                    .iter()
                    .zip(&asset.skins[skin].inverse_binds)
                    .zip(&weighted[skin]);
                let slots = slots.map(|((&node, inverse_bind), &is_used)| {
                    let joint = rig.skeleton.index_of[node].unwrap_or(0);
                    (joint, rig.correction(joint, &world) * *inverse_bind, is_used)
                });
                rig.bind(&slots.collect::<Vec<_>>(), unit, notes)
            });
        }
        for &node in shown {
            let skin = asset.nodes[node].skin.filter(|_| asset.is_skinned(node));
            // The nearest node that is a joint, or that moves by itself.
            let mover = hierarchy
                .lineage(node)
                .find(|&above| rig.skeleton.index_of[above].is_some() || is_animated[above]);
            let joint = mover.and_then(|mover| rig.skeleton.index_of[mover]);
            rig.bindings.push(
                match (skin, joint.and_then(|joint| Some((joint, inverse(rig.world[joint])?)))) {
                    (Some(skin), _) => {
                        Binding::Skinned { joints: skinned[&skin].0.clone(), place: skinned[&skin].1 }
                    }
                    (None, Some((joint, to_joint))) => {
                        Binding::Rigid { joint, place: rig.bind_of(joint) * to_joint * world[node] }
                    }
                    (None, None) => Binding::Free {
                        place: world[node],
                        is_animated: mover.is_some() && !asset.clips.is_empty(),
                    },
                },
            );
        }
        rig
    }

    /// The count of joints that stand for nodes. An animation lists only these.
    pub fn animated_count(&self) -> usize {
        self.skeleton.nodes.len()
    }

    /// Each joint's local transform and world matrix as written, from those of every node.
    ///
    /// An animation's scales have 16 bits, which would move a joint a metre away by up to half a millimetre. So
    /// each is rounded here, and the translations below it make up the difference.
    pub fn pose(&self, locals: &[Transform], world: &[DAffine3]) -> (Vec<Transform>, Vec<DAffine3>) {
        let (mut written, mut placed) = (Vec::new(), Vec::<DAffine3>::new());
        for (&node, &parent) in self.skeleton.nodes.iter().zip(&self.skeleton.parents) {
            let above = parent.map_or(DAffine3::IDENTITY, |parent| placed[parent]);
            let is_own = parent.is_some() || locals[node].to_affine() == world[node];
            let mut local = if is_own { locals[node] } else { Transform::from_affine(&world[node]) };
            let rounded =
                local.scale.to_array().map(|factor| f16::from_f64(factor).clamp(f16::MIN, f16::MAX).to_f64());
            local.scale = DVec3::from_array(rounded);
            let is_exact = parent.is_none_or(|parent| above == world[self.skeleton.nodes[parent]]);
            if let Some(to_parent) = inverse(above).filter(|_| !is_exact) {
                local.translation = to_parent.transform_point3(world[node].translation);
            }
            written.push(local);
            placed.push(above * local.to_affine());
        }
        (written, placed)
    }

    /// From a node's own space to that of its joint as written.
    fn correction(&self, joint: usize, world: &[DAffine3]) -> DAffine3 {
        inverse(self.world[joint])
            .map_or(DAffine3::IDENTITY, |to_joint| to_joint * world[self.skeleton.nodes[joint]])
    }

    fn bind_of(&self, joint: usize) -> DAffine3 {
        let resting = || self.world.get(joint).copied().filter(|&world| inverse(world).is_some());
        self.binds[joint].or_else(resting).unwrap_or_default()
    }

    /// Gives a skin's joints their bind poses. Each slot has its joint, its inverse bind, and whether it has weight.
    /// Returns the joint for each slot, and the meshes' place.
    fn bind(
        &mut self,
        slots: &[(usize, DAffine3, bool)],
        unit: f64,
        notes: &mut Notes,
    ) -> (Vec<usize>, DAffine3) {
        // The difference that two mesh-to-world matrices make to a point about a metre from the origin.
        let agree = |a: DAffine3, b: DAffine3| {
            let between = a * b.inverse();
            between.matrix3.abs_diff_eq(glam::DMat3::IDENTITY, SAME_BIND)
                && between.translation.length() * unit < SAME_BIND
        };
        let used = || slots.iter().filter(|slot| slot.2 && inverse(slot.1).is_some());
        let anchor = used().find(|slot| self.binds[slot.0].is_some()).or(used().min_by_key(|slot| slot.0));
        let place = anchor.map(|slot| self.bind_of(slot.0) * slot.1);
        let place = place.filter(|&place| !agree(place, DAffine3::IDENTITY)).unwrap_or_default();
        let joints = slots.iter().map(|&(joint, inverse_bind, is_used)| {
            let Some(bind) = inverse(inverse_bind).map(|bind| place * bind).filter(|_| is_used) else {
                return joint;
            };
            self.binds[joint].get_or_insert(bind);
            let added = self.added.entry(joint).or_default();
            let fits = |&own: &usize| self.binds[own].is_some_and(|known| agree(known * inverse_bind, place));
            [joint].into_iter().chain(added.iter().copied()).find(fits).unwrap_or_else(|| {
                notes.add(SECOND_BIND, self.paths[joint].rsplit('/').next().unwrap_or_default());
                let mut path = format!("{}/bind_helper_{}", self.paths[joint], added.len() + 1);
                while self.paths.contains(&path) {
                    path.push('_');
                }
                added.push(self.paths.len());
                self.paths.push(path);
                self.rests.push(Transform::IDENTITY);
                self.binds.push(Some(bind));
                self.paths.len() - 1
            })
        });
        (joints.collect(), place)
    }

    pub fn write(&self, text: &mut Text) {
        text.line(format_args!("uniform token[] joints = {}", tokens(&self.paths)));
        let binds = (0..self.paths.len()).map(|joint| matrix(&self.bind_of(joint)));
        text.line(format_args!("uniform matrix4d[] bindTransforms = {}", list(binds)));
        let rests = self.rests.iter().map(|rest| matrix(&rest.to_affine()));
        text.line(format_args!("uniform matrix4d[] restTransforms = {}", list(rests)));
    }
}

/// Each joint's path. Only siblings' names need differ.
fn paths(asset: &Asset, skeleton: &Skeleton, notes: &mut Notes) -> Vec<String> {
    let name = |joint: usize| asset.nodes[skeleton.nodes[joint]].name.as_str();
    let mut families: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    skeleton
        .parents
        .iter()
        .enumerate()
        .for_each(|(joint, &parent)| families.entry(parent).or_default().push(joint));
    let mut paths = vec![String::new(); skeleton.nodes.len()];
    for (parent, children) in families {
        // A name may be a path already, under its parent's or under one further up.
        let last_part = |&child: &usize| {
            let mut above = std::iter::successors(parent, |&joint| skeleton.parents[joint]);
            above
                .find_map(|joint| name(child).strip_prefix(name(joint))?.strip_prefix('/'))
                .unwrap_or(name(child))
        };
        for (&child, legal) in
            children.iter().zip(legal_names(children.iter().map(last_part), "Joint", identifier, notes))
        {
            paths[child] = parent.map_or(legal.clone(), |parent| format!("{}/{legal}", paths[parent]));
        }
    }
    paths
}
