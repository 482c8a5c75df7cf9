//! The four edits of a skeleton: reframe a joint, reparent it, retire it, and rebind the skin.
//!
//! Edits are collected and then applied together, so that each vertex and key is rewritten once. Every node keeps
//! its motion through the world, and all that refers to it is updated.

mod binding;
mod compact;
mod keys;
mod route;
mod undress;

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3};

use crate::{
    Asset, Bone, Budget, Extra, Hierarchy, Node, NodeId, NodeKind, Placement, Result, Target, Transform,
};
pub use binding::Bake;

/// Matrices that differ by less than this differ by rounding.
const ROUNDING: f64 = 1e-9;
/// Metres that a rewritten clip may stray by, unless the caller allows more. No one sees a twentieth of a millimetre.
const TOLERANCE: f64 = 5e-5;
/// The extensions of a node that show or play something at its place.
const SHOWING: [&str; 4] =
    ["KHR_lights_punctual", "EXT_mesh_gpu_instancing", "KHR_audio", "KHR_audio_emitter"];

/// What an edit did to a node, for whatever is fixed in that node's space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moved {
    /// The node itself, or the heir of one that was retired.
    pub to: Option<NodeId>,
    /// From the node's old space into that of `to`.
    pub change: DAffine3,
}

/// One node's part in an edit.
#[derive(Clone, Debug)]
struct Plan {
    /// Where the node as it was lies in the new rest pose.
    posed: DAffine3,
    /// Its new world matrix at rest, if that is another.
    frame: Option<DAffine3>,
    parent: Option<NodeId>,
    /// The nodes whose mean turn it takes in place of its own, each with a weight.
    turns_with: Vec<(NodeId, f64)>,
    is_still: bool,
    /// Holds its heir, if it is retired.
    retired: Option<Option<NodeId>>,
}

impl Plan {
    fn frame(&self) -> DAffine3 {
        self.frame.unwrap_or(self.posed)
    }

    /// Its new space as seen from its old one.
    fn offset(&self) -> DAffine3 {
        self.frame.map_or(DAffine3::IDENTITY, |frame| relative(&self.posed, &frame))
    }
}

/// `other` as seen from `base`. A base with no size shows nothing, so any answer serves.
fn relative(base: &DAffine3, other: &DAffine3) -> DAffine3 {
    Some(base.inverse() * *other)
        .filter(|matrix| matrix.as_affine3a().is_finite())
        .unwrap_or(DAffine3::IDENTITY)
}

/// An Asset, and the changes that are to be made to its nodes.
#[derive(Debug)]
pub struct Edit {
    asset: Asset,
    plans: Vec<Plan>,
    world: Placement,
    bake: Bake,
    keeps_unused_binds: bool,
    skeleton: Vec<NodeId>,
    tolerance: f64,
    adds_keys: bool,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub fn new(asset: Asset) -> Result<Self> {
        let hierarchy = Hierarchy::new(&asset.nodes)?;
        let rest = hierarchy.world(&asset.rest_pose().locals);
        let plans =
            asset.node_ids().map(|node| Self::unchanged(rest[node], hierarchy.parent(node))).collect();
        let (world, skeleton) = (Placement::IDENTITY, Vec::new());
        Ok(Self {
            asset,
            plans,
            world,
            bake: Bake::Nothing,
            keeps_unused_binds: false,
            skeleton,
            tolerance: TOLERANCE,
            adds_keys: true,
        })
    }

    fn unchanged(posed: DAffine3, parent: Option<NodeId>) -> Plan {
        Plan { posed, frame: None, parent, turns_with: Vec::new(), is_still: false, retired: None }
    }

    /// The Asset as it was, with the nodes that were added.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// A node's parent after the edit.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.plans[node].parent
    }

    /// A node's world matrix at rest after the edit.
    pub fn frame(&self, node: NodeId) -> DAffine3 {
        self.plans[node].frame()
    }

    /// Gives the Asset another rest pose, as every node's world matrix, and moves its clips by `world`.
    pub fn repose(&mut self, posed: impl IntoIterator<Item = DAffine3>, world: Placement) {
        self.plans.iter_mut().zip(posed).for_each(|(plan, posed)| plan.posed = posed);
        self.world = world;
    }

    /// Adds a node that moves with `carrier` and starts as its child, in its place.
    pub fn add(&mut self, name: &str, kind: NodeKind, carrier: Option<NodeId>) -> NodeId {
        let posed = carrier.map_or(self.world.to_affine(), |carrier| self.plans[carrier].posed);
        self.plans.push(Self::unchanged(posed, carrier));
        self.asset.add_node(Node { name: name.to_owned(), kind, ..Node::default() }, carrier)
    }

    /// Renames a node, and says whether it is a bone.
    pub fn rename(&mut self, node: NodeId, name: &str, kind: NodeKind) {
        (self.asset.nodes[node].name, self.asset.nodes[node].kind) = (name.to_owned(), kind);
    }

    /// Moves a node's mesh, camera or light to a new child, which it returns. `None` if it has none of them.
    pub fn unload(&mut self, node: NodeId, name: &str) -> Option<NodeId> {
        if !self.asset.nodes[node].shows_something() {
            return None;
        }
        let child = self.add(name, NodeKind::Plain, Some(node));
        let [from, to] = self.asset.nodes.get_disjoint_mut([node.0, child.0]).ok()?;
        (to.mesh, to.skin) = (from.mesh.take(), from.skin.take());
        to.morph_weights = std::mem::take(&mut from.morph_weights);
        to.extra.extend(from.extra.shift_remove_entry("camera"));
        if let Some(extensions) = from.extra.get_mut("extensions").and_then(|json| json.as_object_mut()) {
            let shown: Extra =
                SHOWING.iter().filter_map(|&name| extensions.shift_remove_entry(name)).collect();
            if extensions.is_empty() {
                from.extra.shift_remove("extensions");
            }
            to.extra.extend((!shown.is_empty()).then(|| ("extensions".to_owned(), shown.into())));
        }
        for track in self.asset.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            if track.target == Target::MorphWeights(node) {
                track.target = Target::MorphWeights(child);
            }
        }
        Some(child)
    }

    /// Gives a node another place, axes or scale, as its world matrix at rest. Its children, its skin and its
    /// mesh stay where they are. A camera or a light on it does not: [`Edit::unload`] that first.
    pub fn reframe(&mut self, node: NodeId, frame: DAffine3) {
        self.plans[node].frame = Some(frame);
    }

    /// Hangs a node from another, or from nothing.
    pub fn reparent(&mut self, node: NodeId, parent: Option<NodeId>) {
        self.plans[node].parent = parent;
    }

    /// Has a node take the weighted mean of these nodes' turns in clips, as it does when it replaces them all.
    pub fn turn_with(&mut self, node: NodeId, nodes: Vec<(NodeId, f64)>) {
        self.plans[node].turns_with = nodes;
    }

    /// Keeps a node at rest in every clip. That changes nothing for one that holds a skinned mesh.
    pub fn hold_still(&mut self, node: NodeId) {
        self.plans[node].is_still = true;
    }

    /// Takes a node out. Its weights go to `heir`, or else to its parent, as do the children that it still has.
    pub fn retire(&mut self, node: NodeId, heir: Option<NodeId>) {
        self.plans[node].retired = Some(heir);
    }

    /// Says how much of the new rest pose is written into skinned vertices.
    pub fn rebind(&mut self, bake: Bake) {
        self.bake = bake;
    }

    /// Leaves joints that no vertex follows bound as they are. A rebind otherwise binds them at rest.
    pub fn keep_unused_binds(&mut self) {
        self.keeps_unused_binds = true;
    }

    /// Has every skin that uses one of these joints list them all, in this order.
    pub fn list_joints(&mut self, joints: Vec<NodeId>) {
        self.skeleton = joints;
    }

    /// Lets clips stray by this many metres, so that fewer keys are added between theirs.
    pub fn allow_error(&mut self, metres: f64) {
        self.tolerance = metres;
    }

    /// Keeps clips exact at their own keys only, for those that are samples with nothing meant between them.
    pub fn add_no_keys(&mut self) {
        self.adds_keys = false;
    }

    /// Makes the changes. Ids stay as they are, and a retired node stays as an empty one, which
    /// [`Asset::drop_retired`] removes.
    pub fn apply(mut self, budget: &Budget) -> Result<Asset> {
        let before = Hierarchy::new(&self.asset.nodes)?;
        let heirs = self.settle_heirs()?;
        let rests: Vec<Transform> = self.asset.node_ids().map(|node| self.new_rest(node, &before)).collect();
        let routes = route::routes(&self, &before, &rests);
        let moves: Vec<Moved> = (self.plans.iter().zip(&heirs))
            .map(|(plan, &to)| Moved {
                to,
                change: to.map_or(plan.posed, |to| relative(&self.frame(to), &plan.posed)),
            })
            .collect();

        keys::rewrite(&mut self, &routes, &rests, budget)?;
        binding::rewrite(&mut self, &heirs, budget)?;
        self.rewrite_nodes(&before, &rests, &moves)?;
        let is_kept = |node: NodeId| heirs[node] == Some(node);
        self.asset.declared_map.iter_mut().for_each(|map| map.joints.retain(|&(_, node)| is_kept(node)));
        self.asset.avatar.iter_mut().for_each(|avatar| avatar.follow(&moves, self.world));
        Ok(self.asset)
    }

    /// A node's local transform at rest after the edit.
    fn new_rest(&self, node: NodeId, before: &Hierarchy) -> Transform {
        let (plan, old) = (&self.plans[node], self.asset.nodes[node].rest);
        let local = plan.parent.map_or(plan.frame(), |parent| self.frame(parent).inverse() * plan.frame());
        if !local.as_affine3a().is_finite() {
            // Its parent is scaled away, so its place in the world says nothing.
            return if plan.parent == before.parent(node) { old } else { Transform::IDENTITY };
        }
        if local.abs_diff_eq(old.to_affine(), ROUNDING) { old } else { tidy(Transform::from_affine(&local)) }
    }

    /// Leaves no node under a retired one, and returns each node or its heir.
    fn settle_heirs(&mut self) -> Result<Vec<Option<NodeId>>> {
        let successors = self.plans.iter().map(|plan| plan.retired.and_then(|heir| heir.or(plan.parent)));
        let succession = Hierarchy::from_parents(successors.collect())?;
        let mut heirs = vec![None; self.plans.len()];
        for &node in succession.order() {
            let own = self.plans[node].retired.is_none().then_some(node);
            heirs[node] = own.or_else(|| heirs[succession.parent(node)?]);
        }
        self.plans.iter_mut().for_each(|plan| plan.parent = plan.parent.and_then(|parent| heirs[parent]));
        Ok(heirs)
    }

    fn rewrite_nodes(&mut self, before: &Hierarchy, rests: &[Transform], moves: &[Moved]) -> Result<()> {
        let Self { asset, plans, skeleton, .. } = self;
        let is_kept = |node: &NodeId| plans[*node].retired.is_none();
        asset.nodes.iter_mut().for_each(|node| node.children.clear());
        let mut seen = HashSet::new();
        for node in
            skeleton.iter().chain(before.order()).copied().filter(|node| is_kept(node) && seen.insert(*node))
        {
            plans[node].parent.inspect(|&parent| asset.nodes[parent].children.push(node));
        }
        for (id, node) in asset.node_ids().zip(&mut asset.nodes) {
            let parent_is_as_it_was = plans[id].parent == before.parent(id)
                && plans[id].parent.is_none_or(|parent| plans[parent].frame.is_none());
            let stays_put = parent_is_as_it_was && node.rest.translation == rests[id].translation;
            node.bone = node.bone.take().map(|bone| Bone {
                connected: bone.connected && stays_put,
                ..bone.changed(&moves[id].change)
            });
            node.rest = rests[id];
            if !is_kept(&id) {
                *node = Node { kind: NodeKind::Retired, ..Node::default() };
            }
        }
        let after = Hierarchy::new(&asset.nodes)?;
        let mut tops = vec![NodeId(0); asset.nodes.len()];
        after.roots().for_each(|top| after.subtree(top).iter().for_each(|&node| tops[node] = top));
        for scene in &mut asset.scenes {
            let (shown, mut seen) =
                (scene.roots.iter().flat_map(|&root| before.subtree(root)), HashSet::new());
            scene.roots = shown
                .copied()
                .filter(is_kept)
                .map(|node| tops[node])
                .filter(|&top| seen.insert(top))
                .collect();
        }
        for skin in &mut asset.skins {
            let holds_all = |top: &NodeId| skin.joints.iter().all(|&joint| after.contains(*top, joint));
            let common = || {
                skin.joints
                    .iter()
                    .copied()
                    .try_fold(*skin.joints.first()?, |a, b| after.common_ancestor(a, b))
            };
            skin.skeleton = skin.skeleton.and_then(|top| Some(top).filter(holds_all).or_else(common));
        }
        Ok(())
    }
}

/// Removes the rounding that makes a file seem to have a scale, a turn or an offset where it has none.
fn tidy(transform: Transform) -> Transform {
    // Files store single precision, so a scale that was meant to be 1 is this far off.
    const STORED_ROUNDING: f64 = 2e-6;
    let snap =
        |numbers: DVec3, to: f64, within: f64| numbers.map(|x| if (x - to).abs() < within { to } else { x });
    let axis = snap(transform.rotation.xyz(), 0.0, ROUNDING);
    Transform {
        translation: snap(transform.translation, 0.0, ROUNDING),
        rotation: if axis == DVec3::ZERO {
            DQuat::IDENTITY
        } else {
            DQuat::from_vec4(axis.extend(transform.rotation.w))
        },
        scale: snap(transform.scale, 1.0, STORED_ROUNDING),
    }
}

impl Node {
    /// Whether it holds a mesh, a camera or a light.
    pub fn shows_something(&self) -> bool {
        let extension =
            |name: &&str| self.extra.get("extensions").is_some_and(|json| json.get(name).is_some());
        self.mesh.is_some() || self.extra.contains_key("camera") || SHOWING.iter().any(extension)
    }
}
