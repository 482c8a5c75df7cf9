//! Rewrites skins and skinned vertices for edited joints.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DMat3};

use super::{Edit, ROUNDING, relative};
use crate::mesh::Rewritten;
use crate::{
    Asset, Axis, Budget, Error, ErrorKind, Limit, MeshId, NodeId, Primitive, Result, Skin, SkinId, Topology,
};

/// Inverse bind matrices are stored in single precision, so those of one pose differ by this much.
const STORED_ROUNDING: f64 = 2e-5;

/// How much of an edit's rest pose is written into skinned vertices. The rest goes into the inverse binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bake {
    /// Vertices keep their numbers.
    Nothing,
    /// Each mesh is only turned by right angles, and put into the world's unit if it is in another.
    Axes,
    /// Each mesh is moved as a whole into the world's space, and keeps the pose that it was modelled in.
    Space,
    /// Meshes are bent into the rest pose and bound there, with their normals and morph targets.
    Pose,
}

/// One skin's change.
struct Rebinding {
    skin: Skin,
    /// For each old slot, its new one.
    slots: Vec<u16>,
    /// For each old slot, what is done to its vertices. Empty if nothing is.
    palette: Vec<Affine3A>,
}

impl Rebinding {
    /// For each old slot, that of another skin which moves its vertices in the same way, if each has one.
    fn slots_in(&self, other: &Skin, slots: &HashMap<NodeId, u16>, weighted: &[bool]) -> Option<Vec<u16>> {
        let alike = |own: usize| {
            let slot = *slots.get(self.skin.joints.get(own)?)?;
            other.inverse_binds[usize::from(slot)]
                .abs_diff_eq(self.skin.inverse_binds[own], STORED_ROUNDING)
                .then_some(slot)
        };
        self.slots
            .iter()
            .zip(weighted)
            .map(|(&own, &weighted)| if weighted { alike(usize::from(own)) } else { Some(0) })
            .collect()
    }
}

pub(super) fn rewrite(edit: &mut Edit, heirs: &[Option<NodeId>], budget: &Budget) -> Result<()> {
    let weighted = edit.asset.weighted_slots();
    let skeleton: HashSet<NodeId> = edit.skeleton.iter().copied().collect();
    let in_skeleton = |skin: &Skin| {
        skin.joints.iter().filter_map(|&joint| heirs[joint]).any(|joint| skeleton.contains(&joint))
    };
    // The skeleton's first skin lists all its joints, and takes over from the others wherever they are bound alike.
    let main = edit.asset.skins.iter().position(in_skeleton);
    let (mut rebindings, mut main_slots): (Vec<Rebinding>, HashMap<NodeId, u16>) = Default::default();
    let mut is_merged = vec![false; weighted.len()];
    for (index, (skin, weighted)) in edit.asset.skins.iter().zip(&weighted).enumerate() {
        budget.checkpoint("rebinding", index, is_merged.len())?;
        let mut own =
            rebinding(edit, skin, if main == Some(index) { &edit.skeleton } else { &[] }, weighted, heirs)?;
        if main == Some(index) {
            main_slots = own.skin.joints.iter().copied().zip(0..=u16::MAX).collect();
        } else if let Some(main) = main.and_then(|main| rebindings.get(main)).filter(|_| in_skeleton(skin))
            && let Some(slots) = own.slots_in(&main.skin, &main_slots, weighted)
        {
            (own.skin, own.slots, is_merged[index]) = (Skin::default(), slots, true);
        }
        rebindings.push(own);
    }
    let own_skin =
        (!skeleton.is_empty() && !edit.asset.skins.is_empty() && !edit.asset.skins.iter().any(in_skeleton))
            .then(|| rebinding(edit, &Skin::default(), &edit.skeleton, &[], heirs))
            .transpose()?;

    let Edit { asset, plans, .. } = edit;
    asset.edit_skinned(budget, |node, skin, vertices| {
        let Rebinding { slots, palette, .. } = &rebindings[skin];
        if !palette.is_empty() {
            vertices.bake(palette, relative(&plans[node].frame(), &plans[node].posed).as_affine3a());
        }
        if (0..).zip(slots).any(|(old, &new)| old != new) {
            vertices.reweigh(|_, influences| {
                influences.iter_mut().for_each(|pair| pair.0 = slots[usize::from(pair.0)])
            });
        }
    })?;
    let is_reframed = |&node: &NodeId| !plans[node].offset().abs_diff_eq(DAffine3::IDENTITY, ROUNDING);
    let reframed: Vec<NodeId> = asset.node_ids().filter(is_reframed).collect();
    keep_meshes_in_place(asset, reframed.into_iter().map(|node| (node, plans[node].offset())), budget)?;

    asset.skins = rebindings.into_iter().chain(own_skin).map(|rebinding| rebinding.skin).collect();
    for skin in asset.nodes.iter_mut().filter_map(|node| node.skin.as_mut()).filter(|skin| is_merged[skin.0])
    {
        *skin = main.map_or(*skin, SkinId);
    }
    Ok(())
}

fn rebinding(
    edit: &Edit,
    old: &Skin,
    listed: &[NodeId],
    weighted: &[bool],
    heirs: &[Option<NodeId>],
) -> Result<Rebinding> {
    let placed: Vec<DAffine3> = old
        .joints
        .iter()
        .zip(&old.inverse_binds)
        .map(|(&joint, &bind)| edit.plans[joint].posed * bind)
        .collect();
    let is_moved_whole = matches!(edit.bake, Bake::Axes | Bake::Space);
    let first = weighted.iter().position(|&weighted| weighted).filter(|_| is_moved_whole);
    let space = first
        .map(|slot| if edit.bake == Bake::Axes { axes_of(placed[slot]) } else { placed[slot] })
        .filter(|space| space.inverse().is_finite());
    let space = space.filter(|space| !space.abs_diff_eq(DAffine3::IDENTITY, STORED_ROUNDING));

    // A joint that is scaled away at rest has no pose to bake, and its vertices wait for the clip that shows them.
    let is_baked = |slot: usize| edit.bake == Bake::Pose && placed[slot].inverse().is_finite();
    let is_own = |slot: usize| heirs[old.joints[slot]] == Some(old.joints[slot]);
    let unspace = space.map_or(DAffine3::IDENTITY, |space| space.inverse());

    let mut joints = listed.to_vec();
    let mut slot_of: HashMap<NodeId, usize> = joints.iter().copied().zip(0..).collect();
    let mut inverse_binds: Vec<Option<DAffine3>> = vec![None; joints.len()];
    let mut slots = vec![0; old.joints.len()];
    // A joint's own slot comes first, so that it and not one that it replaces says how it is bound.
    let (own, folded): (Vec<usize>, Vec<usize>) = (0..slots.len()).partition(|&slot| is_own(slot));
    for slot in own.into_iter().chain(folded) {
        // Weights with no heir stay on the skin's first joint.
        let Some(heir) = heirs[old.joints[slot]] else { continue };
        let is_bound =
            !is_baked(slot) && (weighted[slot] || edit.keeps_unused_binds || edit.bake == Bake::Nothing);
        let bind = is_bound.then(|| match is_own(slot) {
            true => relative(&edit.plans[heir].offset(), &old.inverse_binds[slot]) * unspace,
            false => relative(&edit.frame(heir), &placed[slot]) * unspace,
        });
        let is_bound_otherwise =
            |&new: &usize| is_own(slot) && bind.zip(inverse_binds[new]).is_some_and(|(a, b)| a != b);
        let new = slot_of.get(&heir).copied().filter(|new| !is_bound_otherwise(new)).unwrap_or_else(|| {
            joints.push(heir);
            inverse_binds.push(None);
            joints.len() - 1
        });
        slot_of.insert(heir, new);
        inverse_binds[new] = inverse_binds[new].or(bind);
        slots[slot] = u16::try_from(new).map_err(|_| too_many_joints())?;
    }

    let at_rest = |joint: NodeId| relative(&edit.frame(joint), &DAffine3::IDENTITY);
    let inverse_binds: Vec<DAffine3> = joints
        .iter()
        .zip(inverse_binds)
        .map(|(&joint, bind)| bind.unwrap_or_else(|| at_rest(joint)))
        .collect();
    // A slot that is folded into a joint with another bind keeps its rest by having the difference baked.
    let baked = |slot: usize| match usize::from(slots[slot]) {
        _ if is_baked(slot) => placed[slot],
        new if weighted[slot] && !is_own(slot) && new < joints.len() => {
            relative(&(edit.frame(joints[new]) * inverse_binds[new]), &placed[slot])
        }
        _ => space.unwrap_or_default(),
    };
    let mut palette: Vec<Affine3A> = (0..placed.len()).map(|slot| baked(slot).as_affine3a()).collect();
    let changes_nothing = |matrix: &Affine3A| matrix.abs_diff_eq(Affine3A::IDENTITY, STORED_ROUNDING as f32);
    if edit.bake == Bake::Nothing || (is_moved_whole && palette.iter().all(changes_nothing)) {
        palette.clear();
    }
    Ok(Rebinding { skin: Skin { joints, inverse_binds, ..old.clone() }, slots, palette })
}

/// A matrix's nearest right angles, and its size if that is a change of unit and not of shape.
fn axes_of(matrix: DAffine3) -> DAffine3 {
    const SHAPES: std::ops::Range<f64> = 0.5..2.0;
    let [x, y, z] =
        [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|column| Axis::nearest(column).vector());
    let size = Some(matrix.matrix3.determinant().abs().cbrt()).filter(|size| !SHAPES.contains(size));
    DAffine3::from_mat3(DMat3::from_cols(x, y, z) * size.unwrap_or(1.0))
}

/// Undoes, in the vertices of a rigid mesh, what its node's new space would do to it.
fn keep_meshes_in_place(
    asset: &mut Asset,
    offsets: impl Iterator<Item = (NodeId, DAffine3)>,
    budget: &Budget,
) -> Result<()> {
    let mut users = vec![0; asset.meshes.len()];
    asset.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| users[mesh] += 1);
    let (mut turned_over, mut vertices) = (HashSet::new(), 0);
    for (node, offset) in offsets {
        let Some(mut mesh) = asset.nodes[node].mesh else { continue };
        if !asset.is_skinned(node) {
            if users[mesh] > 1 {
                users[mesh] -= 1;
                asset.meshes.push(asset.meshes[mesh].clone());
                mesh = MeshId(asset.meshes.len() - 1);
                asset.nodes[node].mesh = Some(mesh);
            }
            let undo = relative(&offset, &DAffine3::IDENTITY).as_affine3a();
            let mut baked = Rewritten::default();
            for list in asset.meshes[mesh].primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
                baked.replace(list, (), |copy| {
                    vertices += copy.positions.len() as u64;
                    copy.bake(&[], undo);
                });
                budget.check(Limit::Vertices, vertices)?;
            }
        }
        // A viewer turns a mesh's faces over if its node is mirrored, whether or not it is skinned.
        if offset.matrix3.determinant() < 0.0 && turned_over.insert(mesh) {
            asset.meshes[mesh].primitives.iter_mut().for_each(turn_over);
        }
    }
    Ok(())
}

fn too_many_joints() -> Error {
    Error::new(ErrorKind::Unsupported, "a skin would list more than 65,536 joints")
        .with_remedy("Remove the joints that move nothing")
}

fn turn_over(primitive: &mut Primitive) {
    let corners: Vec<u32> = primitive.triangles().flat_map(|[a, b, c]| [a, c, b]).collect();
    if !corners.is_empty() {
        (primitive.indices, primitive.topology) = (Some(Arc::new(corners)), Topology::Triangles);
    }
}
