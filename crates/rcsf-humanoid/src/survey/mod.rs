//! What can be measured of a rig before anything is known about it.

mod bind;
mod flesh;
mod graft;

use glam::{DQuat, DVec3, Quat};
use rcsf_scene::{
    Asset, Budget, Hierarchy, NodeId, NodeKind, Placement, Result, Target, Track, rotation_angle,
};
use rcsf_skeleton::{Joint, Part};

use crate::names::{Meaning, Names};
pub use flesh::Flesh;

/// Poses sampled from the clips of a rig with no skin, whose shape may only show in motion.
const FRAMES_WITHOUT_SKIN: usize = 64;
/// Poses sampled otherwise, which only tell which way the knees and elbows bend.
const FRAMES_WITH_SKIN: usize = 8;
/// Bounds the memory that the sampled poses of a huge scene take.
const MOST_SAMPLED_NODES: usize = 1_000_000;
/// A joint that turns less than this, in radians, is only a marker or a connector.
const LEAST_MOTION: f64 = 0.002;
/// Flesh that reaches more than this many times as far as the bone before it is a held prop.
const LONGEST_LAST_BONE: f64 = 2.5;
/// Outweighs any geometry, for a joint that the file or the user has named.
const PINNED_SUPPORT: f64 = 20.0;

/// A rig's bones, poses, flesh and names.
#[derive(Clone)]
pub struct Survey<'a> {
    pub asset: &'a Asset,
    /// The nodes that may be joints, each under its nearest such ancestor. Other nodes stand alone.
    pub tree: Hierarchy,
    pub names: Names,
    /// The joint that each node is already known to be.
    pub pins: Vec<Option<Joint>>,
    pub flesh: std::sync::Arc<[Flesh]>,
    pub has_flesh: bool,
    pub rest: Vec<Placement>,
    pub bind: Option<Vec<Placement>>,
    /// World placements at moments spread over the clips. The first is the first clip's first frame.
    pub frames: Vec<Vec<Placement>>,
    /// Whether the file marks the node as a joint, or marks none.
    pub flagged: Vec<bool>,
    /// Whether the node turns in some clip.
    pub moves: Vec<bool>,
    /// The longest way from each node along its descendants to a last joint, or the tip of its flesh.
    reach: Vec<f64>,
    /// The share of the surface that each node and its descendants carry.
    carried: Vec<f64>,
}

impl<'a> Survey<'a> {
    pub fn new(
        asset: &'a Asset,
        hierarchy: &Hierarchy,
        pins: Vec<Option<Joint>>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut flagged = asset.joint_flags();
        if !flagged.contains(&true) {
            flagged.fill(true);
        }
        let mut is_bone = candidate_bones(asset, hierarchy, &pins);
        let names = Names::read(asset, &is_bone);
        for node in asset.node_ids().filter(|&node| !flagged[node] && pins[node].is_none()) {
            // An exporter's spacer between two joints, or a wrapper above them.
            let leads_to_one_joint = matches!(asset.nodes[node].children[..], [only] if flagged[only]);
            is_bone[node] &= !leads_to_one_joint || names.meanings[node].is_anatomical();
        }
        let bone_above = hierarchy.nearest_above(|node| is_bone[node]);
        let tree = Hierarchy::from_parents(
            asset.node_ids().map(|n| bone_above[n].filter(|_| is_bone[n])).collect(),
        )?;

        let locals = asset.rest_pose().locals;
        let matrices = hierarchy.world(&locals);
        let owner = |node: NodeId| if is_bone[node] { node } else { bone_above[node].unwrap_or(node) };
        let flesh = flesh::measure(asset, &matrices, owner, budget)?;
        // One carrier alone is a mesh without weights, which says nothing of the joints.
        let has_flesh = asset.node_ids().filter(|&node| is_bone[node] && flesh[node].share > 0.0).count() > 1;
        let frames = if has_flesh { FRAMES_WITH_SKIN } else { FRAMES_WITHOUT_SKIN };
        let survey = Self {
            asset,
            names,
            pins,
            has_flesh,
            rest: hierarchy.placements(&locals),
            bind: bind::bind_pose(asset, hierarchy, &matrices, &flesh),
            frames: sample_frames(asset, hierarchy, frames.min(MOST_SAMPLED_NODES / locals.len().max(1))),
            flesh: flesh.into(),
            flagged,
            moves: moving_nodes(asset),
            tree: tree.clone(),
            reach: Vec::new(),
            carried: Vec::new(),
        };
        Ok(survey.with_tree(tree))
    }

    /// The same rig with its bones joined in another way.
    pub fn with_tree(mut self, tree: Hierarchy) -> Self {
        let own_reach = |node: NodeId| {
            let flesh = self.flesh[node].tip().map_or(0.0, |tip| self.shape()[node].vector(tip).length());
            flesh.min(tree.parent(node).map_or(0.0, |parent| LONGEST_LAST_BONE * self.distance(parent, node)))
        };
        let is_leaf = |node: NodeId| tree.children(node).next().is_none();
        let mut reach: Vec<f64> =
            self.asset.node_ids().map(|n| if is_leaf(n) { own_reach(n) } else { 0.0 }).collect();
        let mut carried: Vec<f64> = self.flesh.iter().map(|flesh| flesh.share).collect();
        for &node in tree.order().iter().rev() {
            if let Some(parent) = tree.parent(node) {
                reach[parent] = reach[parent].max(self.distance(parent, node) + reach[node]);
                carried[parent] += carried[node];
            }
        }
        (self.tree, self.reach, self.carried) = (tree, reach, carried);
        self
    }

    /// The still pose that the rig was most likely built in.
    pub fn shape(&self) -> &[Placement] {
        self.bind.as_ref().unwrap_or(&self.rest)
    }

    /// A few poses to judge directions in. Without a skin the still pose may be no body at all.
    pub fn views(&self) -> Vec<&[Placement]> {
        if self.has_flesh || self.frames.is_empty() {
            return vec![self.shape()];
        }
        self.frames.iter().step_by(self.frames.len().div_ceil(FRAMES_WITH_SKIN)).map(Vec::as_slice).collect()
    }

    pub fn position(&self, node: NodeId) -> DVec3 {
        self.shape()[node].position
    }

    pub fn distance(&self, a: NodeId, b: NodeId) -> f64 {
        self.position(a).distance(self.position(b))
    }

    pub fn reach(&self, node: NodeId) -> f64 {
        self.reach[node]
    }

    pub fn carried(&self, node: NodeId) -> f64 {
        self.carried[node]
    }

    pub fn name(&self, node: NodeId) -> &Meaning {
        &self.names.meanings[node]
    }

    /// The node that is already known to be a part's first joint.
    pub fn pinned(&self, part: Part) -> Option<NodeId> {
        self.pins.iter().position(|&pin| pin == Some(part.into())).map(NodeId)
    }

    /// How far the node's name, or a pin, speaks for it being `part` on either side.
    pub fn support(&self, node: NodeId, part: Part) -> f64 {
        match self.pins[node] {
            Some(pin) if pin == Joint::new(part.on(pin.side().unwrap_or(rcsf_skeleton::Side::Left))) => {
                PINNED_SUPPORT
            }
            Some(_) => -PINNED_SUPPORT,
            None => self.name(node).support(part),
        }
    }

    /// Whether the node is only the end of its parent's bone.
    pub fn is_end_site(&self, node: NodeId) -> bool {
        self.asset.nodes[node].kind == NodeKind::EndSite
    }

    /// Whether the node does anything: carries flesh or, in a rig that has none, turns.
    pub fn is_live(&self, node: NodeId) -> bool {
        if self.has_flesh { self.flesh[node].deforms } else { self.moves[node] }
    }

    /// Whether the node and all below it do nothing, under a parent that does.
    pub fn is_dead_end(&self, node: NodeId) -> bool {
        self.is_end_site(node)
            || (self.tree.parent(node).is_some_and(|parent| self.is_live(parent))
                && !self.tree.subtree(node).iter().any(|&below| self.is_live(below)))
    }

    /// The child through which the node reaches farthest.
    pub fn longest_child(&self, node: NodeId) -> Option<NodeId> {
        let through = |child: NodeId| self.distance(node, child) + self.reach[child];
        self.tree.children(node).max_by(|&a, &b| through(a).total_cmp(&through(b)))
    }

    /// The node, its longest child, and so on to a last joint.
    pub fn longest_line(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(node), |&node| self.longest_child(node))
    }
}

/// Any node may be a joint except one that only holds a mesh. In a figure of rigid parts, those are joints too.
fn candidate_bones(asset: &Asset, hierarchy: &Hierarchy, pins: &[Option<Joint>]) -> Vec<bool> {
    let flagged = asset.joint_flags();
    let holds_mesh = |node: NodeId| asset.nodes[node].mesh.is_some();
    let only_holds_mesh = |node: NodeId| {
        let rigid_part = hierarchy.parent(node).is_some_and(|parent| holds_mesh(parent) && !flagged[parent]);
        holds_mesh(node) && asset.nodes[node].children.is_empty() && !rigid_part
    };
    asset.node_ids().map(|node| flagged[node] || pins[node].is_some() || !only_holds_mesh(node)).collect()
}

fn sample_frames(asset: &Asset, hierarchy: &Hierarchy, count: usize) -> Vec<Vec<Placement>> {
    let clips: Vec<_> = asset.clips.iter().filter(|clip| !clip.tracks.is_empty()).take(count).collect();
    let moments = clips.iter().flat_map(|&clip| {
        let ((start, end), count) = (clip.span(), (count / clips.len()).min(clip.frame_count()));
        (0..count).map(move |i| (clip, start + (end - start) * i as f32 / count as f32))
    });
    moments.map(|(clip, time)| hierarchy.placements(&asset.pose_at(clip, time).locals)).collect()
}

fn moving_nodes(asset: &Asset) -> Vec<bool> {
    let turns = |track: &Track| {
        let mut keys = track.keys().map(|key| Quat::from_slice(key).as_dquat());
        let first = keys.next().unwrap_or(DQuat::IDENTITY);
        keys.any(|key| key != first && rotation_angle(first, key) > LEAST_MOTION)
    };
    let mut moves = vec![false; asset.nodes.len()];
    for track in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        if let Target::Rotation(node) = track.target {
            moves[node] = moves[node] || turns(track);
        }
    }
    moves
}
