//! A surface as a graph that is small enough to solve on.
//!
//! A dense surface is cut into patches that grow along its edges, so that no patch spans a gap. They are small where
//! the skin is near a bone, as on a finger, because weights change quickly there.

use glam::Vec3;
use rcsf_scene::{Budget, Result};

use super::blend::Blend;
use super::skeleton::Skeleton;
use super::surface::Surface;
use crate::autorig::lists::{Lists, groups};
use crate::autorig::pacing::{pace, paced};

const STAGE: &str = "simplifying the surface";
/// Solving for this many takes about a tenth of a second.
const MOST_NODES: usize = 16_000;
/// A patch's radius in distances to the nearest bone. Each is tried until the nodes are few enough.
const COARSENESS: [f32; 7] = [0.1, 0.16, 0.24, 0.36, 0.55, 1.0, 3.0];
/// Skin that a bone passes through counts as this far from it. Of the skeleton's size.
pub const LEAST_DEPTH: f32 = 0.003;
/// The range of a cotangent. An obtuse corner's is negative, and a sliver's is without bound.
const COTANGENTS: [f32; 2] = [0.02, 50.0];

/// One point, or a patch of them.
pub struct Node {
    /// Of the point at its middle.
    pub position: Vec3,
    pub normal: Vec3,
    pub area: f32,
    /// The length of its open edges.
    pub rim: f32,
    /// The length of its longest edge to another node.
    pub span: f32,
    /// Each neighbour, and the length of their border over their distance.
    pub edges: Vec<(u32, f32)>,
    is_patch: bool,
}

pub struct Proxy {
    pub nodes: Vec<Node>,
    /// For each point of the surface.
    pub node_of: Vec<u32>,
}

impl Proxy {
    pub fn of(surface: &Surface, skeleton: &Skeleton, budget: &Budget) -> Result<Self> {
        let (mut count, mut node_of) = (surface.points.len(), Vec::from_iter(0..surface.points.len() as u32));
        // A piece cannot become less than one node, and costs the solver nothing then.
        let sides = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c]]);
        let (pieces, _) = groups(count, sides);
        for coarseness in COARSENESS {
            if count > MOST_NODES + pieces {
                (count, node_of) = patches(surface, skeleton, coarseness, budget)?;
            }
        }
        let members = Lists::of(count, node_of.iter().copied().zip(0..));
        let middles = paced(budget, STAGE, count, |node| {
            let points =
                || members[node].iter().map(|&point| (point as usize, surface.points[point as usize]));
            let mean = points().map(|point| point.1).sum::<Vec3>() / members[node].len() as f32;
            // The first of two that are as near, whatever the rounding.
            let nearer = |a: (usize, Vec3), b: (usize, Vec3)| {
                if b.1.distance(mean) < 0.99 * a.1.distance(mean) { b } else { a }
            };
            (points().reduce(nearer).unwrap_or_default().0, mean)
        })?;
        let bare = |node: usize| {
            let ((point, _), is_patch) = (middles[node], members[node].len() > 1);
            let (position, normal) = (surface.points[point], surface.normal(point));
            Node { position, normal, area: 0.0, rim: 0.0, span: 0.0, edges: Vec::new(), is_patch }
        };
        let mut nodes = paced(budget, STAGE, count, bare)?;
        for (point, &own) in node_of.iter().enumerate() {
            pace(budget, STAGE, point, node_of.len())?;
            let (node, here) = (&mut nodes[own as usize], surface.points[point]);
            node.rim += surface.rims[point];
            for &triangle in &surface.around[point] {
                let ([a, b], area) =
                    (surface.others(triangle, point), surface.facing(triangle as usize).length());
                node.area += area / 3.0;
                for (to, apex) in [(a, b), (b, a)].into_iter().filter(|side| node_of[side.0] != own) {
                    let (there, apex) = (surface.points[to], surface.points[apex]);
                    let cotangent = ((here - apex).dot(there - apex) / (2.0 * area)).max(COTANGENTS[0]);
                    let (edge, between) =
                        (there - here, middles[node_of[to] as usize].1 - middles[own as usize].1);
                    node.span = node.span.max(edge.length());
                    // An edge is only part of the way between two patches, and between two points all of it.
                    let share = (edge.dot(between).abs() / between.length_squared()).min(1.0);
                    node.edges.push((node_of[to], cotangent.min(COTANGENTS[1]) / 2.0 * share.max(0.01)));
                }
            }
        }
        for (done, node) in nodes.iter_mut().enumerate() {
            pace(budget, STAGE, done, count)?;
            node.edges.sort_by_key(|edge| edge.0);
            node.edges.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
                next.0 == kept.0
            });
        }
        Ok(Self { nodes, node_of })
    }

    /// Every pair of neighbours, once.
    pub fn edges(&self) -> impl Iterator<Item = ([u32; 2], f32)> + '_ {
        self.nodes.iter().zip(0..).flat_map(|(node, own)| {
            node.edges.iter().filter(move |edge| edge.0 < own).map(move |edge| ([own, edge.0], edge.1))
        })
    }

    /// The weights at each point of the surface, from those of the nodes.
    pub fn refine(&self, surface: &Surface, blends: &[Blend], budget: &Budget) -> Result<Vec<Blend>> {
        const STAGE: &str = "weighing vertices";
        /// Rounds of averaging, which level the small steps where patches meet.
        const ROUNDS: usize = 4;
        let count = surface.points.len();
        let mut fine =
            paced(budget, STAGE, count, |point| self.blend_at(point, surface.points[point], blends))?;
        let is_in_patch = |&point: &usize| self.nodes[self.node_of[point] as usize].is_patch;
        for (done, point) in (0..ROUNDS).flat_map(|_| 0..count).filter(is_in_patch).enumerate() {
            pace(budget, STAGE, done, ROUNDS * count)?;
            let here = surface.points[point];
            let near = surface.around[point].iter().flat_map(|&triangle| surface.others(triangle, point));
            // By nearness, so that long thin triangles drag nothing along.
            fine[point] = Blend::mean(
                near.map(|other| (&fine[other], surface.points[other].distance_squared(here).recip())),
            );
        }
        Ok(fine)
    }

    /// From a point's node and the nodes around that.
    fn blend_at(&self, point: usize, position: Vec3, blends: &[Blend]) -> Blend {
        let own = self.node_of[point] as usize;
        if !self.nodes[own].is_patch {
            return blends[own].clone();
        }
        let near = self.nodes[own].edges.iter().map(|edge| edge.0 as usize).chain([own]);
        Blend::mean(near.map(|other| {
            // A bell about as wide as the patch, which has faded where its neighbours end.
            let node = &self.nodes[other];
            let spread = node.position.distance_squared(position) / node.area.max(self.nodes[own].area);
            (&blends[other], node.area * (-1.5 * spread.min(30.0)).exp())
        }))
    }
}

/// How many patches there are, and the patch of each point.
fn patches(
    surface: &Surface,
    skeleton: &Skeleton,
    coarseness: f32,
    budget: &Budget,
) -> Result<(usize, Vec<u32>)> {
    const FREE: u32 = u32::MAX;
    let count = surface.points.len();
    // For each point, the nearest seed so far, and the square of its distance.
    let (mut owners, mut found, mut open) = (vec![(FREE, f32::INFINITY); count], 0, Vec::new());
    for seed in 0..count {
        pace(budget, STAGE, seed, count)?;
        if owners[seed].0 != FREE {
            continue;
        }
        let middle = surface.points[seed];
        let radius = coarseness * skeleton.nearest(middle).distance(middle).max(LEAST_DEPTH);
        owners[seed] = (found, 0.0);
        open.push(seed);
        while let Some(point) = open.pop() {
            for next in surface.around[point].iter().flat_map(|&triangle| surface.others(triangle, point)) {
                let distance = surface.points[next].distance_squared(middle);
                // Nearer by more than rounding, so that a regular mesh is cut alike in any unit.
                if distance < (radius * radius).min(0.99 * owners[next].1) {
                    owners[next] = (found, distance);
                    open.push(next);
                }
            }
        }
        found += 1;
    }
    Ok((found as usize, owners.into_iter().map(|owner| owner.0).collect()))
}
