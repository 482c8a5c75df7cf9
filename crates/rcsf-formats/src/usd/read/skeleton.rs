//! Skeletons as nodes.

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DVec3};
use rcsf_scene::{Code, Error, Limit, Node, NodeId, NodeKind, Result, SkinId, Transform};

use super::xform::{decompose, matrix, quaternion};
use crate::job::{Job, Note};
use crate::usd::layer::Word;
use crate::usd::stage::{Prim, Stage};

const REST_ASSUMED: Note = Note(
    Code::assumed("usd-rest-assumed"),
    "these have no rest pose, so the bind pose or else the first frame stands for it",
);

pub(super) struct Skeleton<'a> {
    pub prim: Prim<'a>,
    pub animation: Option<Prim<'a>>,
    pub joints: Vec<NodeId>,
    pub index_of: HashMap<&'a str, usize>,
    /// World matrices when the meshes were bound. Empty if the file gives none.
    pub binds: Vec<DAffine3>,
    /// By the bits of the meshes' own matrix at that time.
    pub skins: HashMap<[u64; 12], SkinId>,
    /// The nodes of its meshes that have blend shapes, with the shapes' names.
    pub morphed: Vec<(NodeId, &'a [Word])>,
}

/// By the index of the prim.
pub(super) struct Skeletons<'a>(pub BTreeMap<usize, Skeleton<'a>>);

impl<'a> Skeletons<'a> {
    pub fn read(stage: &'a Stage<'a>, placed: &[Option<NodeId>], job: &mut Job<'_>) -> Result<Self> {
        let of_type = |name: &'static str| stage.prims().filter(move |prim| prim.type_name() == name);
        let mut found: Vec<_> = of_type("Skeleton")
            .filter_map(|prim| {
                Some((prim, Some(placed[prim.index]?), prim.inherited_target("skel:animationSource")))
            })
            .collect();
        // A file of motion alone still names its joints and places them.
        if found.is_empty() {
            let motion = of_type("SkelAnimation").find(|prim| !prim.words("joints").is_empty());
            found.extend(
                motion.map(|prim| (prim, prim.lineage().find_map(|above| placed[above.index]), Some(prim))),
            );
        }
        let read = |(prim, node, animation): (Prim<'a>, _, _)| {
            Ok((
                prim.index,
                Skeleton::read(prim, node, animation, job).map_err(|error| error.at(prim.path()))?,
            ))
        };
        found.into_iter().map(read).collect::<Result<_>>().map(Self)
    }
}

impl<'a> Skeleton<'a> {
    fn read(
        prim: Prim<'a>,
        node: Option<NodeId>,
        animation: Option<Prim<'a>>,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        let (paths, first) = (prim.words("joints"), job.asset.nodes.len());
        job.tally.budget.check(Limit::Nodes, (first + paths.len()) as u64)?;
        let mut index_of = HashMap::new();
        for (index, path) in paths.iter().enumerate() {
            job.tally.budget.check(Limit::Depth, path.matches('/').count() as u64)?;
            job.tally.decoded(path.len() as u64)?;
            if index_of.insert(&**path, index).is_some() {
                return Err(Error::corrupt(format!("the joint {path:?} is listed twice")));
            }
        }
        // A joint's path may pass over joints that are not listed.
        let parent =
            |path: &Word| path.rmatch_indices('/').find_map(|(end, _)| index_of.get(&path[..end]).copied());
        let parents: Vec<Option<usize>> = paths.iter().map(parent).collect();
        let matrices = |name: &str| {
            let numbers = Some(prim.numbers(name)).filter(|numbers| numbers.len() == 16 * paths.len());
            numbers.map(|numbers| numbers.chunks_exact(16).map(matrix).collect::<Vec<_>>())
        };
        let binds = matrices("bindTransforms");
        let rests = matrices("restTransforms").or_else(|| {
            job.notes.add(REST_ASSUMED, prim.name());
            let Some(binds) = &binds else { return first_frame(animation?, paths) };
            let local = |(bind, parent): (&DAffine3, &Option<usize>)| {
                parent.map_or(*bind, |p| binds[p].inverse() * *bind)
            };
            Some(binds.iter().zip(&parents).map(local).collect())
        });
        let rests = rests.ok_or_else(|| Error::corrupt("it does not have a transform for each joint"))?;
        for (path, rest) in paths.iter().zip(&rests) {
            let rest = decompose(rest, path, &mut job.notes);
            job.asset.add_node(
                Node { name: path.to_string(), kind: NodeKind::Bone, rest, ..Node::default() },
                None,
            );
        }
        let joints: Vec<NodeId> = (first..job.asset.nodes.len()).map(NodeId).collect();
        for (&joint, parent) in joints.iter().zip(parents) {
            if let Some(parent) = parent.map(|parent| joints[parent]).or(node) {
                job.asset.nodes[parent].children.push(joint);
            }
        }
        let (binds, skins, morphed) = (binds.unwrap_or_default(), HashMap::new(), Vec::new());
        Ok(Self { prim, animation, joints, index_of, binds, skins, morphed })
    }
}

/// Each joint's local matrix at the start of an animation, if it places them all.
fn first_frame(animation: Prim<'_>, paths: &[Word]) -> Option<Vec<DAffine3>> {
    let places: HashMap<&Word, usize> = animation.words("joints").iter().zip(0..).collect();
    let [translations, rotations, scales] =
        ["translations", "rotations", "scales"].map(|name| animation.numbers(name));
    let local = |path: &Word| {
        let place = *places.get(path)?;
        let transform = Transform {
            translation: DVec3::from_slice(translations.chunks_exact(3).nth(place)?),
            rotation: quaternion(rotations.chunks_exact(4).nth(place)?),
            scale: scales.chunks_exact(3).nth(place).map_or(DVec3::ONE, DVec3::from_slice),
        };
        Some(transform.to_affine())
    };
    paths.iter().map(local).collect()
}
