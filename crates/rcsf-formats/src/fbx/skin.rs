//! Skins. Each lists its whole skeleton, and binds vertices that are stored in world space.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::DAffine3;
use rcsf_scene::{Asset, Code, Error, ErrorKind, Hierarchy, NodeId, Result, Skin, SkinId};
use ufbx::SkinningMethod;

use super::math::matrix;
use super::nodes::Tree;
use super::selection::Selection;
use crate::geometry::inverse;
use crate::import::Weights;
use crate::import::skinned::{LOOSE, NO_WEIGHTS};
use crate::job::{Job, Note};

const MADE_LINEAR: Note = Note(
    Code::changed("skinning-made-linear"),
    "dual-quaternion or stacked skins became one linear skin, which bends a little differently, on",
);

/// Matrices that differ by less than this share of their size are the same but for rounding.
const SAME_MATRIX: f64 = 1e-5;
/// Joints that have turned by less than this many radians since binding are in the bind pose.
const SAME_POSE: f64 = 1e-3;

/// One mesh's skin.
pub(super) struct Skinning {
    pub skin: SkinId,
    /// From the file's vertices to ours.
    pub bake: DAffine3,
    pub weights: Weights,
}

/// What the skins of one file share.
pub(super) struct Binder<'a> {
    tree: &'a Tree,
    hierarchy: Hierarchy,
    rest_world: Vec<DAffine3>,
    rests_in_bind_pose: bool,
    /// For each node, whether it is a bone or has a cluster.
    is_joint: Vec<bool>,
    /// Each joint's inverse bind in the first mesh that has one.
    known_binds: BTreeMap<NodeId, DAffine3>,
    /// The latest skin with each list of joints, for other meshes to share.
    skins: HashMap<Vec<NodeId>, SkinId>,
}

impl<'a> Binder<'a> {
    pub fn new(selection: &Selection<'_>, tree: &'a Tree, asset: &Asset) -> Result<Self> {
        let hierarchy = Hierarchy::new(&asset.nodes)?;
        let rest_world = hierarchy.world(&asset.rest_pose().locals);
        let mut meshes = selection.meshes.iter().map(|&(_, mesh)| mesh);
        let rests_in_bind_pose = meshes.clone().all(|mesh| {
            let mut placements =
                weighted(mesh, tree).map(|cluster| matrix(&cluster.geometry_to_world).matrix3);
            let Some(first) = placements.next() else { return true };
            placements.all(|other| other.abs_diff_eq(first, SAME_POSE * first.x_axis.length()))
        });
        let mut is_joint = asset.joint_flags();
        meshes.clone().flat_map(|mesh| clusters(mesh, tree)).for_each(|(joint, _)| is_joint[joint] = true);
        let (known_binds, skins) = Default::default();
        let mut binder =
            Self { tree, hierarchy, rest_world, rests_in_bind_pose, is_joint, known_binds, skins };
        for mesh in &mut meshes {
            let Some(bake) = binder.bake(mesh) else { continue };
            for (joint, bind) in binder.binds(mesh, bake) {
                binder.known_binds.entry(joint).or_insert(bind);
            }
        }
        Ok(binder)
    }

    /// The skin of the mesh at `source`, unless no bone moves it.
    pub fn bind(
        &mut self,
        source: &ufbx::Node,
        mesh: &ufbx::Mesh,
        job: &mut Job<'_>,
    ) -> Result<Option<Skinning>> {
        let name = &source.element.name;
        let Some((bake, place)) = self.bake(mesh).zip(self.tree.place(source)) else {
            if !mesh.skin_deformers.is_empty() {
                job.notes.add(NO_WEIGHTS, name);
            }
            return Ok(None);
        };
        let is_linear = |method| matches!(method, SkinningMethod::Linear | SkinningMethod::Rigid);
        if !matches!(&*mesh.skin_deformers, [only] if is_linear(only.skinning_method)) {
            job.notes.add(MADE_LINEAR, name);
        }

        let mut binds = self.binds(mesh, bake);
        let mut joints = self.skeleton(&binds);
        let anchor = has_loose_points(mesh, self.tree).then_some(place.scaled);
        if let Some(anchor) = anchor {
            let bind = self.tree.to_node(anchor) * matrix(&source.geometry_to_node) * bake.inverse();
            binds.entry(anchor).or_insert(bind);
            joints.insert(anchor);
            job.notes.add(LOOSE, name);
        }
        let joints: Vec<NodeId> = joints.into_iter().collect();
        if joints.len() > usize::from(u16::MAX) {
            return Err(Error::new(ErrorKind::Unsupported, "its skeleton has more than 65,535 joints")
                .at(format!("mesh {name}"))
                .with_remedy("Remove the bones that the character does not need"));
        }
        job.tally.table(joints.len(), size_of::<DAffine3>())?;

        let slot = |joint: NodeId| joints.partition_point(|&other| other < joint) as u16;
        let slotted = clusters(mesh, self.tree).map(|(joint, cluster)| (slot(joint), cluster));
        let shares = slotted.flat_map(|(slot, cluster)| {
            weighted_points(cluster, mesh.vertices.len()).map(move |(point, weight)| (point, slot, weight))
        });
        let weights = Weights::gather(shares, mesh.vertices.len(), anchor.map(slot));
        let inverse_binds = joints.iter().map(|&joint| self.fill_bind(joint, &mut binds)).collect();
        let skin = self.share(Skin { joints, inverse_binds, ..Skin::default() }, &mut job.asset);
        Ok(Some(Skinning { skin, bake, weights }))
    }

    /// From a mesh's vertices to the world, as it stood when it was bound. `None` if it has no weights.
    fn bake(&self, mesh: &ufbx::Mesh) -> Option<DAffine3> {
        let cluster = weighted(mesh, self.tree).next()?;
        // Where it can be, the place is taken from the nodes: a rig is often moved or scaled after binding.
        let placement = if self.rests_in_bind_pose {
            matrix(&cluster.geometry_to_world)
        } else {
            matrix(&cluster.bind_to_world) * matrix(&cluster.geometry_to_bone)
        };
        let placement = inverse(placement).map_or(DAffine3::IDENTITY, |_| placement);
        Some(DAffine3::from_scale(self.tree.mirror) * placement)
    }

    /// The inverse binds that a mesh's clusters state. Exporters leave stale ones on clusters that move
    /// nothing, so those count only where the nodes cannot say better.
    fn binds(&self, mesh: &ufbx::Mesh, bake: DAffine3) -> BTreeMap<NodeId, DAffine3> {
        let (mut binds, unbake) = (BTreeMap::new(), bake.inverse());
        let counts = |cluster| !self.rests_in_bind_pose || moves_something(cluster, mesh);
        for (joint, cluster) in clusters(mesh, self.tree).filter(|&(_, cluster)| counts(cluster)) {
            let bind = self.tree.to_node(joint) * matrix(&cluster.geometry_to_bone) * unbake;
            binds.entry(joint).or_insert(bind);
        }
        binds
    }

    /// Every joint below the highest joints above those that are bound.
    fn skeleton(&self, binds: &BTreeMap<NodeId, DAffine3>) -> BTreeSet<NodeId> {
        let is_joint = |node: &NodeId| self.is_joint[*node];
        let mut joints = BTreeSet::new();
        for &bound in binds.keys() {
            if !joints.contains(&bound) {
                let top = self.hierarchy.lineage(bound).filter(is_joint).last().unwrap_or(bound);
                joints.extend(self.hierarchy.subtree(top).iter().copied().filter(is_joint));
            }
        }
        joints
    }

    /// A joint with no cluster takes its bind from another mesh, or else rests on its nearest bound ancestor.
    fn fill_bind(&self, joint: NodeId, binds: &mut BTreeMap<NodeId, DAffine3>) -> DAffine3 {
        if let Some(&bind) = binds.get(&joint) {
            return bind;
        }
        let bind = self.known_binds.get(&joint).copied().unwrap_or_else(|| {
            let mut lineage = self.hierarchy.lineage(joint);
            let to_rest = lineage.find_map(|above| Some(self.rest_world[above] * *binds.get(&above)?));
            inverse(self.rest_world[joint]).unwrap_or_default() * to_rest.unwrap_or_default()
        });
        *binds.entry(joint).or_insert(bind)
    }

    fn share(&mut self, skin: Skin, asset: &mut Asset) -> SkinId {
        let same = |(a, b): (&DAffine3, &DAffine3)| {
            a.matrix3.abs_diff_eq(b.matrix3, SAME_MATRIX * a.matrix3.x_axis.length())
                && a.translation.distance(b.translation) <= SAME_MATRIX * a.translation.length().max(1.0)
        };
        if let Some(&known) = self.skins.get(&skin.joints)
            && asset.skins[known].inverse_binds.iter().zip(&skin.inverse_binds).all(same)
        {
            return known;
        }
        let id = SkinId(asset.skins.len());
        self.skins.insert(skin.joints.clone(), id);
        asset.skins.push(skin);
        id
    }
}

/// The clusters of all of a mesh's skins, each with its joint.
fn clusters<'a>(
    mesh: &'a ufbx::Mesh,
    tree: &'a Tree,
) -> impl Iterator<Item = (NodeId, &'a ufbx::SkinCluster)> {
    let all = mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters);
    all.filter_map(|cluster| Some((tree.place(cluster.bone_node.as_ref()?)?.scaled, cluster)))
}

/// The clusters that move something.
fn weighted<'a>(mesh: &'a ufbx::Mesh, tree: &'a Tree) -> impl Iterator<Item = &'a ufbx::SkinCluster> {
    clusters(mesh, tree).map(|(_, cluster)| cluster).filter(|cluster| moves_something(cluster, mesh))
}

fn moves_something(cluster: &ufbx::SkinCluster, mesh: &ufbx::Mesh) -> bool {
    weighted_points(cluster, mesh.vertices.len()).next().is_some()
}

/// Whether some face has a corner that no cluster moves.
fn has_loose_points(mesh: &ufbx::Mesh, tree: &Tree) -> bool {
    let mut moved = vec![false; mesh.vertices.len()];
    for (_, cluster) in clusters(mesh, tree) {
        weighted_points(cluster, mesh.vertices.len()).for_each(|(point, _)| moved[point] = true);
    }
    mesh.vertex_indices.iter().any(|&point| moved.get(point as usize) == Some(&false))
}

/// The control points that a cluster moves, with their weights.
fn weighted_points(cluster: &ufbx::SkinCluster, point_count: usize) -> impl Iterator<Item = (usize, f64)> {
    let pairs = cluster.vertices.iter().zip(&cluster.weights);
    pairs
        .map(|(&point, &weight)| (point as usize, weight))
        .filter(move |&(point, weight)| point < point_count && Weights::counts(weight))
}
