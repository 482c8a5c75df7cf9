//! Measures how far apart two poses are in the world, and finds the tracks to blame.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rcsf_scene::{Asset, Clip, Hierarchy, NodeId, NodeKind, Result, Target, Transform, rotation_angle};

/// Metres from a node to the six points on its axes that stand for its flesh, at least and at most. A last
/// joint's flesh is taken to be as long as the bone before it, so a head or a fingerless hand carries more.
const FLESH: [f64; 2] = [0.03, 0.2];

/// What is known of one node.
#[derive(Clone, Default)]
struct Measured {
    /// The tracks that move it in its parent, by their index in the clip.
    tracks: Vec<(usize, Target)>,
    /// Whether it or an ancestor has a track.
    moves: bool,
    /// Its world scale at rest.
    scale: f64,
    flesh: f64,
    /// The longest way along its descendants to the end of their flesh.
    reach: f64,
    /// Its world matrix in each of the last two poses. Matrices, since an uneven scale shears what it carries.
    world: [DAffine3; 2],
    error: f64,
}

/// The nodes that a clip moves.
pub struct Gauge {
    hierarchy: Hierarchy,
    needed: Vec<bool>,
    /// The needed nodes, parents first.
    order: Vec<NodeId>,
    nodes: Vec<Measured>,
}

fn moved_node(target: &Target) -> Option<NodeId> {
    target.node().filter(|_| !matches!(target, Target::MorphWeights(_)))
}

impl Gauge {
    pub fn new(asset: &Asset, clip: &Clip, flesh: impl Fn(NodeId) -> f64) -> Result<Self> {
        let hierarchy = Hierarchy::new(&asset.nodes)?;
        let rest = hierarchy.placements(&asset.rest_pose().locals);
        let bone = |node: NodeId| {
            hierarchy.parent(node).map_or(0.0, |p| rest[p].position.distance(rest[node].position))
        };
        let mut nodes = vec![Measured::default(); asset.nodes.len()];
        for (index, track) in clip.tracks.iter().enumerate() {
            moved_node(&track.target).inspect(|&node| nodes[node].tracks.push((index, track.target.clone())));
        }
        for &node in hierarchy.order() {
            let carried = hierarchy.parent(node).is_some_and(|parent| nodes[parent].moves);
            let is_last =
                asset.nodes[node].children.is_empty() && asset.nodes[node].kind != NodeKind::EndSite;
            let own = &mut nodes[node];
            own.moves = carried || !own.tracks.is_empty();
            own.scale = Some(rest[node].scale.abs()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
            own.flesh = if is_last { bone(node).clamp(FLESH[0], FLESH[1]) } else { FLESH[0] };
            own.flesh = own.flesh.max(flesh(node) * own.scale);
            own.reach = own.flesh;
        }
        for &node in hierarchy.order().iter().rev() {
            if let Some(parent) = hierarchy.parent(node) {
                nodes[parent].reach = nodes[parent].reach.max(bone(node) + nodes[node].reach);
            }
        }
        let needed = hierarchy.with_ancestors(asset.node_ids().filter(|&node| nodes[node].moves));
        let order = hierarchy.order().iter().copied().filter(|&node| needed[node]).collect();
        Ok(Self { hierarchy, needed, order, nodes })
    }

    /// For each node, whether its transform is read.
    pub fn needed(&self) -> &[bool] {
        &self.needed
    }

    pub fn track_count(&self) -> usize {
        self.nodes.iter().map(|node| node.tracks.len()).sum()
    }

    /// Every time at which a track that moves a node has a key, rising.
    pub fn key_times(&self, clip: &Clip) -> Vec<f32> {
        let mut seen = HashSet::new();
        let moving = clip.tracks.iter().filter(|track| moved_node(&track.target).is_some());
        let lists = moving.map(|track| &track.times).filter(|times| seen.insert(Arc::as_ptr(times)));
        let mut times: Vec<f32> = lists.flat_map(|times| times.iter().copied()).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// About how many metres the farthest thing moves, at rest, for one unit of change in a track.
    pub fn leverage(&self, target: &Target) -> f64 {
        match *target {
            Target::Translation(node) => {
                self.hierarchy.parent(node).map_or(1.0, |parent| self.nodes[parent].scale)
            }
            _ => target.node().map_or(1.0, |node| self.nodes[node].reach),
        }
    }

    /// The farthest that any node's flesh lies apart in the true pose and the reduced one.
    pub fn measure(&mut self, poses: [&[Transform]; 2]) -> f64 {
        let mut worst: f64 = 0.0;
        for &node in &self.order {
            let above = self
                .hierarchy
                .parent(node)
                .map_or([DAffine3::IDENTITY; 2], |parent| self.nodes[parent].world);
            let own = &mut self.nodes[node];
            own.world = [0, 1].map(|pose| above[pose] * poses[pose][node].to_affine());
            let [truth, reduced] = own.world;
            let shift = reduced.translation - truth.translation;
            let along = |axis: usize| {
                let column = truth.matrix3.col(axis);
                let swing =
                    (reduced.matrix3.col(axis) - column) * (own.flesh / own.scale.max(column.length()));
                (shift + swing).length_squared().max((shift - swing).length_squared())
            };
            own.error = (0..3).map(along).fold(0.0, f64::max).sqrt();
            worst = worst.max(own.error);
        }
        worst
    }

    /// For each node that was last measured over the tolerance, the track that moved it most among those that
    /// are `inexact`, with the node's error. A node is passed over if its parent is over too.
    pub fn culprits<'a>(
        &'a self,
        poses: [&'a [Transform]; 2],
        tolerance: f64,
        inexact: impl Fn(usize) -> bool + 'a,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        let is_over = move |node: NodeId| self.nodes[node].error > tolerance;
        let first_over =
            move |&&node: &&NodeId| is_over(node) && !self.hierarchy.parent(node).is_some_and(is_over);
        self.order.iter().filter(first_over).filter_map(move |&node| {
            let above = self.hierarchy.lineage(node).flat_map(|above| &self.nodes[above].tracks);
            let effects = above.map(|(track, target)| (*track, self.effect(target, node, poses)));
            let worst = effects.filter(|&(track, _)| inexact(track)).max_by(|a, b| a.1.total_cmp(&b.1))?;
            Some((worst.0, self.nodes[node].error))
        })
    }

    /// About how far the error of one track alone moves a node's flesh.
    fn effect(&self, target: &Target, on: NodeId, poses: [&[Transform]; 2]) -> f64 {
        let Some(joint) = target.node() else { return 0.0 };
        let [truth, reduced] = poses.map(|pose| pose[joint]);
        let place = |node: NodeId| self.nodes[node].world[0].translation;
        let lever = place(on).distance(place(joint)) + self.nodes[on].flesh;
        match target {
            Target::Rotation(_) => rotation_angle(truth.rotation, reduced.rotation) * lever,
            Target::Translation(_) => truth.translation.distance(reduced.translation) * self.leverage(target),
            _ => {
                let size = truth.scale.abs().max(reduced.scale.abs()).max(DVec3::splat(f64::MIN_POSITIVE));
                ((truth.scale - reduced.scale) / size).abs().max_element() * lever
            }
        }
    }
}
