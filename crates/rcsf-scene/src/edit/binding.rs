//! Rewrites skins and skinned vertices for edited joints.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine3A, DAffine3};

use super::{Edit, relative};
use crate::{Budget, Error, ErrorKind, NodeId, Primitive, Result, Skin, SkinId, Topology};

/// Inverse bind matrices are stored in single precision, so those of one pose differ by this much.
const STORED_ROUNDING: f64 = 2e-5;

/// How much of an edit's rest pose is written into skinned vertices. The rest goes into the inverse binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bake {
    /// Vertices keep their numbers.
    Nothing,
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

pub(super) fn rewrite(edit: &mut Edit, heirs: &[Option<NodeId>], budget: &Budget) -> Result<()> {
    let weighted = edit.asset.weighted_slots();
    let skeleton: HashSet<NodeId> = edit.skeleton.iter().copied().collect();
    let in_skeleton = |skin: &Skin| {
        skin.joints.iter().filter_map(|&joint| heirs[joint]).any(|joint| skeleton.contains(&joint))
    };
    let mut rebindings = Vec::new();
    for (skin, weighted) in edit.asset.skins.iter().zip(&weighted) {
        budget.checkpoint("rebinding", rebindings.len(), edit.asset.skins.len())?;
        let listed = if in_skeleton(skin) { &edit.skeleton[..] } else { &[] };
        rebindings.push(rebinding(edit, skin, listed, weighted, heirs)?);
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
    // A viewer turns a mesh's faces over if its node is mirrored, whether or not it is skinned.
    let is_unmirrored =
        |&node: &NodeId| plans[node].offset().matrix3.determinant() < 0.0 && asset.is_skinned(node);
    let unmirrored: HashSet<_> =
        asset.node_ids().filter(is_unmirrored).filter_map(|node| asset.nodes[node].mesh).collect();
    unmirrored.into_iter().for_each(|mesh| asset.meshes[mesh].primitives.iter_mut().for_each(turn_over));

    asset.skins = rebindings.into_iter().chain(own_skin).map(|rebinding| rebinding.skin).collect();
    if !skeleton.is_empty() {
        merge_equal_skins(edit);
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
    let first = weighted.iter().position(|&weighted| weighted).filter(|_| edit.bake == Bake::Space);
    let space = first.map(|slot| placed[slot]).filter(|space| space.inverse().is_finite());
    let space = space.filter(|space| !space.abs_diff_eq(DAffine3::IDENTITY, STORED_ROUNDING));

    let mut joints = listed.to_vec();
    let mut slot_of: HashMap<NodeId, usize> = joints.iter().copied().zip(0..).collect();
    let mut slots = Vec::new();
    for &joint in &old.joints {
        // Weights with no heir stay on the skin's first joint.
        let slot = heirs[joint].map_or(0, |heir| {
            *slot_of.entry(heir).or_insert_with(|| {
                joints.push(heir);
                joints.len() - 1
            })
        });
        slots.push(u16::try_from(slot).map_err(|_| too_many_joints())?);
    }

    // Each joint's matrix for the new vertices. Its own old slot has the last word, before those of joints that it replaces.
    let mut matrices = vec![DAffine3::IDENTITY; joints.len()];
    let bound = (0..slots.len()).filter(|&slot| match edit.bake {
        Bake::Nothing => heirs[old.joints[slot]].is_some(),
        Bake::Space => weighted[slot] && !joints.is_empty(),
        Bake::Pose => false,
    });
    let (own, folded): (Vec<usize>, Vec<usize>) =
        bound.partition(|&slot| heirs[old.joints[slot]] == Some(old.joints[slot]));
    for slot in folded.into_iter().chain(own) {
        matrices[usize::from(slots[slot])] =
            space.map_or(placed[slot], |space| placed[slot] * space.inverse());
    }
    let inverse_binds =
        joints.iter().zip(&matrices).map(|(&joint, matrix)| relative(&edit.frame(joint), matrix)).collect();
    let palette = match edit.bake {
        Bake::Pose => placed.iter().map(DAffine3::as_affine3a).collect(),
        _ => space.map_or_else(Vec::new, |space| vec![space.as_affine3a(); placed.len()]),
    };
    Ok(Rebinding { skin: Skin { joints, inverse_binds, ..old.clone() }, slots, palette })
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

/// Points the users of a skin at the skeleton's first one, if they are equal, and empties it.
fn merge_equal_skins(edit: &mut Edit) {
    let skins = &mut edit.asset.skins;
    let Some(first) = skins.iter().position(|skin| skin.joints == edit.skeleton) else { return };
    let mut is_merged = vec![false; skins.len()];
    for other in first + 1..skins.len() {
        let mut binds = skins[first].inverse_binds.iter().zip(&skins[other].inverse_binds);
        if skins[other].joints == skins[first].joints
            && binds.all(|(a, b)| a.abs_diff_eq(*b, STORED_ROUNDING))
        {
            (skins[other], is_merged[other]) = (Skin::default(), true);
        }
    }
    for skin in
        edit.asset.nodes.iter_mut().filter_map(|node| node.skin.as_mut()).filter(|skin| is_merged[skin.0])
    {
        *skin = SkinId(first);
    }
}
