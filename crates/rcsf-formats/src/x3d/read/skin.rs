//! What moves the points of one `Coordinate` node: joints' weights, and displacers.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};
use rcsf_scene::{Code, NodeId, Result, Skin, SkinId};

use super::element::{Element, Key};
use super::graph::{Humanoid, label};
use crate::import::Weights;
use crate::job::{Job, Note};

pub(super) const COORDINATES: [&str; 2] = ["Coordinate", "CoordinateDouble"];

const UNWEIGHTED: Note =
    Note(Code::warning("vertices-unweighted"), "vertices that no joint moves stay with the humanoid, in");
const NORMALISED: Note = Note(
    Code::changed("weights-normalised"),
    "skin weights that did not sum to one were scaled to do so, in",
);
const UNEVEN_LISTS: Note = Note(
    Code::warning("x3d-lists-repaired"),
    "points that do not exist, or that lack a weight or a displacement, were passed over in",
);

/// Weights written to three places may miss one by this much.
const ROUNDED_SUM: f64 = 0.005;

/// Displacers that act as one morph target: they have one name and one weight, and the same interpolators drive them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MorphTarget<'a> {
    pub name: &'a str,
    weight_bits: u32,
    /// In rising order.
    pub drivers: Vec<Key>,
}

impl MorphTarget<'_> {
    pub fn weight(&self) -> f32 {
        f32::from_bits(self.weight_bits)
    }
}

/// The interpolators that are routed to each displacer's weight, in rising order.
pub(super) type Drivers = HashMap<Key, Vec<Key>>;

#[derive(Default)]
pub(super) struct Deformer<'a> {
    pub skin: Option<(SkinId, &'a Humanoid<'a>)>,
    /// For each point, skin slots and their weights.
    shares: Vec<Vec<(u16, f64)>>,
    pub targets: Vec<MorphTarget<'a>>,
    /// For each point, indices into `targets` and what they add.
    pub displacements: Vec<Vec<(usize, Vec3)>>,
}

impl<'a> Deformer<'a> {
    /// For the `point_count` points of a segment's `coord`.
    pub fn of_segment(
        segment: Element<'a>,
        point_count: usize,
        drivers: &Drivers,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        Self::displaced([segment].into_iter(), point_count, drivers, job)
    }

    /// For the `point_count` points of a humanoid's `skinCoord`.
    pub fn of_skin(
        humanoid: &'a Humanoid<'a>,
        point_count: usize,
        drivers: &Drivers,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        if humanoid.joints.len() >= usize::from(u16::MAX) {
            return Err(humanoid.element.fault("has more joints than a skin can hold"));
        }
        let mut deformer =
            Self::displaced(humanoid.joints.iter().map(|joint| joint.0), point_count, drivers, job)?;
        deformer.shares = vec![Vec::new(); point_count];
        let (bindings, mut skin) = (bindings(humanoid.element)?, Skin::default());
        for (slot, &(joint, placed)) in humanoid.joints.iter().enumerate() {
            let binding = bindings.get(&joint.key()).copied().unwrap_or_default();
            skin.joints.push(placed.node);
            skin.inverse_binds.push(placed.pivot.inward().to_affine() * binding);
            let (points, weights) = (joint.integers("skinCoordIndex")?, joint.numbers("skinCoordWeight")?);
            for (point, weight) in paired(joint, &points, &weights, point_count, job)? {
                deformer.shares[point].extend(Weights::counts(weight).then_some((slot as u16, weight)));
            }
        }
        let is_off = |shares: &Vec<(u16, f64)>| {
            !shares.is_empty() && (shares.iter().map(|share| share.1).sum::<f64>() - 1.0).abs() > ROUNDED_SUM
        };
        if deformer.shares.iter().any(is_off) {
            job.notes.add(NORMALISED, label(humanoid.element));
        }
        if deformer.shares.iter().any(|shares| !shares.is_empty()) {
            deformer.skin = Some((SkinId(job.asset.skins.len()), humanoid));
            job.asset.skins.push(skin);
        }
        Ok(deformer)
    }

    fn displaced(
        owners: impl Iterator<Item = Element<'a>>,
        point_count: usize,
        drivers: &Drivers,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        job.tally.table(point_count, 2 * size_of::<Vec<()>>())?;
        let mut deformer = Self { displacements: vec![Vec::new(); point_count], ..Self::default() };
        let mut indices = HashMap::new();
        for owner in owners {
            for displacer in owner.children()?.into_iter().filter(|child| child.kind() == "HAnimDisplacer") {
                let target = MorphTarget {
                    name: displacer.name(),
                    weight_bits: (displacer.number("weight", 0.0)? as f32).to_bits(),
                    drivers: drivers.get(&displacer.key()).cloned().unwrap_or_default(),
                };
                job.tally.table(target.name.len() + target.drivers.len(), size_of::<Key>())?;
                let index = *indices.entry(target).or_insert_with_key(|target| {
                    deformer.targets.push(target.clone());
                    deformer.targets.len() - 1
                });
                let (points, offsets) =
                    (displacer.integers("coordIndex")?, displacer.vectors("displacements")?);
                for (point, offset) in paired(displacer, &points, &offsets, point_count, job)? {
                    deformer.displacements[point].push((index, offset));
                }
            }
        }
        Ok(deformer)
    }

    /// The weights of some of the points, if they are a skin's.
    pub fn weights(&self, points: &[u32], job: &mut Job<'_>) -> Result<Option<Weights>> {
        let Some((skin, humanoid)) = self.skin else { return Ok(None) };
        let lists = || points.iter().map(|&point| &self.shares[point as usize]);
        job.tally.table(lists().map(Vec::len).sum(), size_of::<(u16, f64)>())?;
        let loose_slot = lists().any(Vec::is_empty).then(|| {
            job.notes.add(UNWEIGHTED, label(humanoid.element));
            let (skin, node): (_, NodeId) = (&mut job.asset.skins[skin], humanoid.placed.node);
            if skin.joints.last() != Some(&node) {
                skin.joints.push(node);
                skin.inverse_binds.push(humanoid.placed.pivot.inward().to_affine());
            }
            humanoid.joints.len() as u16
        });
        let shares = lists()
            .enumerate()
            .flat_map(|(i, list)| list.iter().map(move |&(slot, weight)| (i, slot, weight)));
        Ok(Some(Weights::gather(shares, points.len(), loose_slot)))
    }
}

/// The points that exist, each with its value.
fn paired<T: Copy>(
    owner: Element<'_>,
    points: &[i32],
    values: &[T],
    point_count: usize,
    job: &mut Job<'_>,
) -> Result<Vec<(usize, T)>> {
    job.tally.table(points.len(), size_of::<(usize, T)>())?;
    let exists = |point: i32| usize::try_from(point).ok().filter(|&point| point < point_count);
    let pairs: Vec<_> =
        points.iter().zip(values).filter_map(|(&point, &value)| Some((exists(point)?, value))).collect();
    // Some lists end with -1, as those of faces do.
    if pairs.len() < points.iter().filter(|&&point| point != -1).count() {
        job.notes.add(UNEVEN_LISTS, label(owner));
    }
    Ok(pairs)
}

/// The matrix that takes the skin into each joint's coordinates, for a skin that was not bound at H-Anim's zero pose.
fn bindings(humanoid: Element<'_>) -> Result<HashMap<Key, DAffine3>> {
    let positions = humanoid.tuples::<3>("jointBindingPositions")?;
    let rotations = humanoid.rotations("jointBindingRotations")?;
    let scales = humanoid.tuples::<3>("jointBindingScales")?;
    // One value stands for every joint.
    fn entry<T: Copy>(list: &[T], index: usize) -> Option<T> {
        list.get(if list.len() == 1 { 0 } else { index }).copied()
    }
    let listed = humanoid.children()?.into_iter().filter(|child| child.role == "joints").enumerate();
    let binding = |(index, joint): (usize, Element<'_>)| {
        let matrix = DAffine3::from_scale_rotation_translation(
            entry(&scales, index).map_or(DVec3::ONE, DVec3::from),
            entry(&rotations, index).unwrap_or_default(),
            entry(&positions, index).map_or(DVec3::ZERO, DVec3::from),
        );
        (joint.key(), matrix)
    };
    Ok(listed.map(binding).collect())
}
