//! The ids of an Asset's nodes, and the geometry that each one shows.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use glam::DAffine3;
use rcsf_scene::{
    Asset, Hierarchy, MaterialId, Mesh, NodeId, NodeKind, Pose, Primitive, Result, Skin, Vertices,
};

use super::LEFT_OUT;
use crate::export::{Skeleton, legal_names};
use crate::job::Job;

/// A `<geometry>`. Skins and morph weights belong to it in COLLADA, so a mesh may need several.
pub(super) struct Shape<'a> {
    /// Made of the id of the first node that shows it.
    pub id: String,
    pub node: NodeId,
    pub mesh: &'a Mesh,
    pub skin: Option<&'a Skin>,
    /// Laid end to end, they are its vertices.
    pub lists: Vec<&'a Vertices>,
    /// Those that have triangles, each with the index of its list's first vertex.
    pub primitives: Vec<(&'a Primitive, usize)>,
}

impl Shape<'_> {
    pub fn materials(&self) -> BTreeSet<MaterialId> {
        self.primitives.iter().filter_map(|primitive| primitive.0.material).collect()
    }
}

pub(super) struct Plan<'a> {
    pub asset: &'a Asset,
    pub hierarchy: Hierarchy,
    pub rest: Pose,
    pub world: Vec<DAffine3>,
    /// For each node. It is also its sid.
    pub ids: Vec<String>,
    /// For each node. Those between joints count, because importers end a skeleton at any other node.
    pub is_joint: Vec<bool>,
    pub shapes: Vec<Shape<'a>>,
    /// For each node, an index into `shapes`.
    pub shape_of: Vec<Option<usize>>,
}

impl<'a> Plan<'a> {
    pub fn of(asset: &'a Asset, job: &mut Job<'_>) -> Result<Self> {
        let (hierarchy, rest) = (asset.check(job.tally.budget)?, asset.rest_pose());
        let ids =
            legal_names(asset.nodes.iter().map(|node| node.name.as_str()), "node", legal_id, &mut job.notes);
        let mut is_joint = asset.joint_flags();
        if is_joint.contains(&true) {
            Skeleton::of(asset, &hierarchy)?.nodes.iter().for_each(|&node| is_joint[node] = true);
        }
        let (mut shapes, mut shape_of, mut known) =
            (Vec::new(), vec![None; asset.nodes.len()], HashMap::new());
        for (id, node) in asset.node_ids().zip(&asset.nodes) {
            let Some(mesh) = node.mesh else { continue };
            let key = (mesh, node.skin, (asset.meshes[mesh].morph_count() > 0).then_some(id));
            if let Entry::Vacant(entry) = known.entry(key) {
                let shape = shape(asset, id, &asset.meshes[mesh], format!("{}-mesh", ids[id]), job)?;
                entry.insert(shape.is_some().then_some(shapes.len()));
                shapes.extend(shape);
            }
            shape_of[id] = known[&key];
        }
        let world = hierarchy.world(&rest.locals);
        Ok(Self { asset, hierarchy, rest, world, ids, is_joint, shapes, shape_of })
    }

    pub fn shape(&self, node: NodeId) -> Option<&Shape<'a>> {
        self.shape_of[node].map(|index| &self.shapes[index])
    }

    /// Whether a node is only there to show a skinned mesh, so that its own transform moves nothing.
    pub fn only_holds_a_skin(&self, node: NodeId) -> bool {
        self.shape(node).is_some_and(|shape| shape.skin.is_some())
            && !self.is_joint[node]
            && self.asset.nodes[node].children.is_empty()
    }

    pub fn is_written(&self, node: NodeId) -> bool {
        let stored = &self.asset.nodes[node];
        stored.kind != NodeKind::Retired || !stored.children.is_empty() || self.is_joint[node]
    }
}

/// `None` if the mesh has no triangle.
fn shape<'a>(
    asset: &'a Asset,
    node: NodeId,
    mesh: &'a Mesh,
    id: String,
    job: &mut Job<'_>,
) -> Result<Option<Shape<'a>>> {
    let (mut lists, mut primitives, mut starts, mut count) = (Vec::new(), Vec::new(), HashMap::new(), 0);
    for primitive in &mesh.primitives {
        if primitive.triangles().next().is_none() {
            job.notes.add(LEFT_OUT, format!("the points and lines of {}", asset.node_label(node)));
            continue;
        }
        let list: &Vertices = &primitive.vertices;
        let start = *starts.entry(std::ptr::from_ref(list)).or_insert_with(|| {
            lists.push(list);
            count += list.positions.len();
            count - list.positions.len()
        });
        primitives.push((primitive, start));
    }
    job.tally.vertices(count)?;
    let is_weighted = lists.iter().any(|list| !list.influences.is_empty());
    let skin = asset.nodes[node].skin.filter(|_| is_weighted).map(|skin| &asset.skins[skin]);
    Ok((!primitives.is_empty()).then_some(Shape { id, node, mesh, skin, lists, primitives }))
}

/// An XML name that also needs no escapes in a URL, a list of names or a channel's target.
fn legal_id(name: &str) -> String {
    let id = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if id.starts_with(|c: char| c.is_ascii_digit()) { format!("_{id}") } else { id }
}
