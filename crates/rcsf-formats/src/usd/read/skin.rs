//! What deforms a mesh: its joints' weights and its blend shapes.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Code, Error, Morph, Result, Skin, SkinId};

use super::primvar::{Corner, Primvar, Spread};
use super::skeleton::Skeleton;
use super::xform::matrix;
use crate::import::Weights;
use crate::job::{Job, Note};
use crate::usd::NOT_CARRIED;
use crate::usd::stage::Prim;

const MADE_LINEAR: Note =
    Note(Code::changed("skinning-made-linear"), "the dual-quaternion skinning of these meshes became linear");
const NORMALISED: Note =
    Note(Code::changed("weights-normalised"), "the weights of these meshes were made to sum to one");
const UNWEIGHTED: Note = Note(
    Code::warning("vertices-unweighted"),
    "these meshes have points with no weight, which now follow the first joint",
);
const NO_SHAPE: Note =
    Note(Code::warning("reference-dropped"), "these blend shapes have no prim, and move nothing");
const IN_BETWEENS: Note = Note(NOT_CARRIED, "the in-between shapes of these blend shapes were left out");

/// Weights whose sum is this near to one were only rounded.
const ROUNDED_SUM: f64 = 0.01;

const INDICES: &str = "primvars:skel:jointIndices";
const WEIGHTS: &str = "primvars:skel:jointWeights";

/// The nearest prim, from the mesh up, that gives an attribute a value.
fn holder<'a>(mesh: Prim<'a>, name: &str) -> Prim<'a> {
    mesh.lineage().find(|prim| prim.attribute(name).is_some()).unwrap_or(mesh)
}

/// `None` if the mesh has no weights.
pub(super) fn bind(
    mesh: Prim<'_>,
    counts: Corner,
    skeleton: &mut Skeleton<'_>,
    job: &mut Job<'_>,
) -> Result<Option<(SkinId, Weights)>> {
    let each = holder(mesh, INDICES).metadata(INDICES, "elementSize").and_then(|size| size.number());
    let each = each.map_or(1, |size| size as usize).max(1);
    let read = |name| Primvar::of(holder(mesh, name), name, each, counts);
    let Some((indices, weights)) = read(INDICES)?.zip(read(WEIGHTS)?) else { return Ok(None) };
    if [indices, weights].iter().any(|primvar| !matches!(primvar.spread, Spread::Constant | Spread::Points)) {
        return Err(Error::corrupt("its weights are neither constant nor given for each point"));
    }
    job.tally.table(counts.point, each.saturating_add(2).saturating_mul(size_of::<(u16, f64)>()))?;
    let own_order = holder(mesh, "skel:joints").words("skel:joints");
    job.tally.table(own_order.len() + skeleton.joints.len(), size_of::<DAffine3>())?;
    let slots: Vec<Option<usize>> = match own_order {
        [] => (0..skeleton.joints.len()).map(Some).collect(),
        _ => own_order.iter().map(|path| skeleton.index_of.get(&**path).copied()).collect(),
    };
    let (mut shares, mut has_unweighted, mut has_wrong_sum) = (Vec::new(), false, false);
    for point in 0..counts.point {
        let (corner, mut sum) = (Corner { point, ..Corner::default() }, 0.0);
        for (&index, &weight) in
            indices.at(corner).iter().zip(weights.at(corner)).filter(|pair| Weights::counts(*pair.1))
        {
            let slot = slots
                .get(index as usize)
                .filter(|_| index >= 0.0)
                .and_then(|&slot| u16::try_from(slot?).ok());
            let slot =
                slot.ok_or_else(|| Error::corrupt("it is weighted to a joint that its skeleton lacks"))?;
            shares.push((point, slot, weight));
            sum += weight;
        }
        has_unweighted |= sum == 0.0;
        has_wrong_sum |= sum > 0.0 && (sum - 1.0).abs() > ROUNDED_SUM;
    }
    if shares.is_empty() {
        return Ok(None);
    }
    let method = "primvars:skel:skinningMethod";
    let is_dual = holder(mesh, method).word(method) == Some("dualQuaternion");
    for (note, _) in [(UNWEIGHTED, has_unweighted), (NORMALISED, has_wrong_sum), (MADE_LINEAR, is_dual)]
        .into_iter()
        .filter(|row| row.1)
    {
        job.notes.add(note, mesh.name());
    }
    Ok(Some((skin(mesh, skeleton, job)?, Weights::gather(shares.into_iter(), counts.point, Some(0)))))
}

/// Meshes that were bound in one place share a skin.
fn skin(mesh: Prim<'_>, skeleton: &mut Skeleton<'_>, job: &mut Job<'_>) -> Result<SkinId> {
    if skeleton.binds.is_empty() {
        return Err(Error::corrupt("its skeleton does not have a bind transform for each joint"));
    }
    let name = "primvars:skel:geomBindTransform";
    let place = holder(mesh, name).numbers(name).get(..16).map_or(DAffine3::IDENTITY, matrix);
    Ok(*skeleton.skins.entry(place.to_cols_array().map(f64::to_bits)).or_insert_with(|| {
        // Exporters leave zeros for joints that no mesh uses.
        let inverse =
            |bind: &DAffine3| Some(bind.inverse()).filter(|inverse| inverse.is_finite()).unwrap_or_default();
        job.asset.skins.push(Skin {
            name: skeleton.prim.name().to_owned(),
            joints: skeleton.joints.clone(),
            inverse_binds: skeleton.binds.iter().map(|bind| inverse(bind) * place).collect(),
            ..Skin::default()
        });
        SkinId(job.asset.skins.len() - 1)
    }))
}

/// One morph target for each name in `skel:blendShapes`.
pub(super) fn morphs(mesh: Prim<'_>, point_count: usize, job: &mut Job<'_>) -> Result<Vec<Morph>> {
    let (names, targets) = (mesh.words("skel:blendShapes"), mesh.targets("skel:blendShapeTargets"));
    let mut morphs = Vec::new();
    for (place, name) in names.iter().enumerate() {
        job.tally.table(point_count + size_of::<Morph>(), 2 * size_of::<Vec3>())?;
        let Some(shape) = targets.get(place).copied().flatten() else {
            job.notes.add(NO_SHAPE, name);
            morphs.push(Morph { positions: vec![Vec3::ZERO; point_count], ..Morph::default() });
            continue;
        };
        if shape.property_names().iter().any(|property| property.starts_with("inbetweens:")) {
            job.notes.add(IN_BETWEENS, name);
        }
        let points = shape.numbers("pointIndices");
        let spread = |offsets: &[f64]| {
            let mut all = vec![Vec3::ZERO; point_count];
            let count = if points.is_empty() { point_count } else { points.len() };
            for (place, offset) in offsets.chunks_exact(3).enumerate() {
                let point = points.get(place).map_or(place, |&point| point as i64 as usize);
                *all.get_mut(point)? = DVec3::from_slice(offset).as_vec3();
            }
            (offsets.is_empty() || offsets.len() == 3 * count).then_some(all)
        };
        let positions = spread(shape.numbers("offsets"));
        let positions =
            positions.ok_or_else(|| Error::corrupt("its offsets do not fit the mesh").at(shape.path()))?;
        let normals = spread(shape.numbers("normalOffsets"))
            .filter(|all| all.iter().any(|&offset| offset != Vec3::ZERO));
        morphs.push(Morph { positions, normals: normals.unwrap_or_default(), ..Morph::default() });
    }
    Ok(morphs)
}

/// The weights that an animation gives shapes when nothing plays. Empty if all are zero.
pub(super) fn resting_weights(mesh: Prim<'_>, animation: Option<Prim<'_>>) -> Vec<f32> {
    let Some(animation) = animation.filter(|_| !mesh.words("skel:blendShapes").is_empty()) else {
        return Vec::new();
    };
    let stated = animation.attribute("blendShapeWeights").and_then(|weights| weights.default);
    let by_name: HashMap<_, _> =
        animation.words("blendShapes").iter().zip(stated.map_or(&[][..], |value| value.numbers())).collect();
    let weights: Vec<f32> = mesh
        .words("skel:blendShapes")
        .iter()
        .map(|name| by_name.get(name).map_or(0.0, |&&weight| weight as f32))
        .collect();
    if weights.iter().all(|&weight| weight == 0.0) { Vec::new() } else { weights }
}
