//! A mesh with all that its bones say of it, and the way from weights at some places to weights at every vertex.

use glam::Vec3;
use rcsf_scene::{Budget, Error, ErrorKind, Influences, Result};

use super::blend::Blend;
use super::claims::Claim;
use super::diffusion::{Anchor, diffuse};
use super::pieces::{Kind, kind};
use super::proxy::Proxy;
use super::skeleton::Skeleton;
use super::strays::strays;
use super::surface::Surface;
use super::tree::{Spot, Tree};
use crate::autorig::lists::{Lists, groups};
use crate::autorig::pacing::{pace, paced};
use crate::autorig::{Bone, Soup};

const CARRYING: &str = "placing loose pieces";
/// What is left of the hold of a claim that is astray: enough for a piece that has no other.
const STRAY_HOLD: f32 = 1e-4;
/// How many times weaker a claim is for each gap that it crosses.
const GAP_DOUBT: f32 = 2.0;
/// Layers this far apart no longer move together. Of the skeleton's size.
const LAYER_GAP: f32 = 0.025;
/// How many times more firmly a layer holds to one that it touches than to its bones.
const LAYER_HOLD: f32 = 30.0;
/// Pieces this near touch. Of the skeleton's size.
const TOUCH: f32 = 0.01;
/// A node holds to its bones at most this many times as firmly as to its neighbours, or a coarse mesh would crease.
const MOST_HOLD: f32 = 10.0;

pub struct Flesh {
    pub skeleton: Skeleton,
    pub proxy: Proxy,
    /// For each node of the proxy.
    pub claims: Vec<Claim>,
    pub is_stray: Vec<bool>,
    surface: Surface,
    tree: Tree,
    piece_of: Vec<u32>,
    /// For each piece.
    members: Lists,
    kinds: Vec<Kind>,
}

impl Flesh {
    pub fn of(soup: &Soup, bones: &[Bone], budget: &Budget) -> Result<Self> {
        const STAGE: &str = "finding each bone's flesh";
        let is_listed =
            soup.triangles.as_flattened().iter().all(|&corner| (corner as usize) < soup.positions.len());
        if !is_listed || !soup.positions.iter().all(|point| point.is_finite()) {
            return Err(Error::new(ErrorKind::NoHumanoid, "its surface has corners that are nowhere"));
        }
        let mut skeleton = Skeleton::of(bones)?;
        let surface = Surface::of(soup, &skeleton, budget)?;
        let tree = Tree::of(&surface.points, &surface.triangles, budget)?;
        skeleton.measure(&tree);
        let proxy = Proxy::of(&surface, &skeleton, budget)?;
        let claims =
            paced(budget, STAGE, proxy.nodes.len(), |at| Claim::on(&proxy.nodes[at], &skeleton, &tree))?;
        let (count, piece_of) = groups(claims.len(), proxy.edges().map(|edge| edge.0));
        let members = Lists::of(count, piece_of.iter().copied().zip(0..));
        let kinds = paced(budget, STAGE, count, |piece| kind(&members[piece], &proxy, &claims, &skeleton))?;
        let is_stray = strays(&proxy, &claims, &piece_of, &skeleton, budget)?;
        Ok(Self { skeleton, proxy, claims, is_stray, surface, tree, piece_of, members, kinds })
    }

    /// The kind of a node's piece.
    pub fn kind(&self, node: usize) -> Kind {
        self.kinds[self.piece_of[node] as usize]
    }

    /// For each node, the weights that the bones give it. Slots are bones.
    pub fn anchors(&self) -> Vec<Anchor> {
        let anchor = |(node, claim): (usize, &Claim)| Anchor {
            blend: match self.kind(node) {
                Kind::Segment(bone) | Kind::OnHead(bone) => Blend::only(bone),
                Kind::Supple | Kind::Loose | Kind::Prop => claim.bones.clone(),
            },
            hold: self.hold(node)
                * if self.is_stray[node] { STRAY_HOLD } else { GAP_DOUBT.powf(-claim.gaps) },
        };
        self.claims.iter().enumerate().map(anchor).collect()
    }

    /// How firmly a node holds to its bones where there is no doubt of them.
    fn hold(&self, node: usize) -> f32 {
        let claim = &self.claims[node];
        let softness: f32 = claim
            .bones
            .0
            .iter()
            .map(|&(bone, share)| share * self.skeleton.rods[usize::from(bone)].softness())
            .sum();
        let node = &self.proxy.nodes[node];
        (node.area / (softness * claim.depth).powi(2))
            .min(MOST_HOLD * node.edges.iter().map(|edge| edge.1).sum::<f32>())
    }

    /// Diffuses one anchor for each node, and gives every vertex of the soup its weights.
    pub fn spread(&self, anchors: &[Anchor], budget: &Budget) -> Result<Influences> {
        let edges: Vec<_> =
            self.proxy.edges().chain((0..anchors.len()).flat_map(|node| self.ties(node))).collect();
        let mut blends = diffuse(anchors, &edges, budget)?;
        self.carry(&mut blends, budget)?;
        let (fine, point_of) = (self.proxy.refine(&self.surface, &blends, budget)?, &self.surface.point_of);
        let fours = paced(budget, "weighing vertices", point_of.len(), |vertex| {
            fine[point_of[vertex] as usize].four()
        })?;
        let (slots, weights) = fours.into_iter().unzip();
        Ok(Influences { slots, weights })
    }

    /// The node at each corner of a spot's triangle, and its share.
    fn nodes_at(&self, spot: Spot) -> impl Iterator<Item = (usize, f32)> {
        let nodes =
            self.surface.triangles[spot.triangle].map(|point| self.proxy.node_of[point as usize] as usize);
        nodes.into_iter().zip(spot.shares)
    }

    /// Edges from a node to the layer beneath it.
    fn ties(&self, node: usize) -> impl Iterator<Item = ([u32; 2], f32)> {
        let claim = &self.claims[node];
        let is_layer = move |node: usize| self.kind(node) == Kind::Supple && !self.is_stray[node];
        let beneath = claim.beneath.filter(|spot| spot.distance < LAYER_GAP && is_layer(node));
        beneath.into_iter().flat_map(move |spot| {
            // It falls off steeply, so that a lining cannot come through and a loose coat is still free.
            let strength = LAYER_HOLD * self.hold(node) * (1.0 - spot.distance / LAYER_GAP).powi(4);
            let is_tied = move |&(other, share): &(usize, f32)| {
                let is_akin = self.skeleton.are_near(claim.bone(), self.claims[other].bone());
                other != node && share > 0.0 && is_layer(other) && is_akin
            };
            self.nodes_at(spot).filter(is_tied).map(move |(other, share)| {
                // A far corner of a large triangle has other weights than the spot has, and must not pull as hard.
                let apart =
                    self.proxy.nodes[other].position.distance_squared(self.proxy.nodes[node].position);
                (
                    [node as u32, other as u32],
                    share * strength / (1.0 + apart / (LAYER_GAP * LAYER_GAP)).powi(2),
                )
            })
        })
    }

    /// Gives each loose piece the weights of what it lies on, which may be another: a gem on a buckle on a belt.
    fn carry(&self, blends: &mut [Blend], budget: &Budget) -> Result<()> {
        /// How many pieces may lie between one and the body.
        const LONGEST_CHAIN: usize = 8;
        let mut is_settled: Vec<bool> =
            self.kinds.iter().map(|kind| !matches!(kind, Kind::Loose | Kind::Prop)).collect();
        let piece_at = |triangle: usize| {
            self.piece_of[self.proxy.node_of[self.surface.triangles[triangle][0] as usize] as usize] as usize
        };
        for _ in 0..LONGEST_CHAIN {
            let carriers = is_settled.clone();
            let touched = |point| self.tree.nearest(point, TOUCH, |triangle| carriers[piece_at(triangle)]);
            self.settle(blends, &mut is_settled, touched, budget)?;
            if is_settled == carriers {
                break;
            }
        }
        if is_settled.contains(&false) {
            // What floats looks far, and in a tree of its own does not look through all else that floats.
            let listed: Vec<usize> =
                (0..self.surface.triangles.len()).filter(|&at| is_settled[piece_at(at)]).collect();
            let triangles: Vec<[u32; 3]> = listed.iter().map(|&at| self.surface.triangles[at]).collect();
            let tree = Tree::of(&self.surface.points, &triangles, budget)?;
            let nearest = |point| {
                let reach = self.skeleton.nearest(point).distance(point) + TOUCH;
                tree.nearest(point, reach, |_| true)
                    .map(|spot| Spot { triangle: listed[spot.triangle], ..spot })
            };
            self.settle(blends, &mut is_settled, nearest, budget)?;
        }
        // With nothing to lie on, as an earring that is rigged by itself, a piece is still rigid.
        for piece in (0..self.kinds.len()).filter(|&piece| !is_settled[piece]) {
            pace(budget, CARRYING, piece, self.kinds.len())?;
            self.fill(
                piece,
                Blend::mean(self.members[piece].iter().map(|&node| (&blends[node as usize], 1.0))),
                blends,
            );
        }
        Ok(())
    }

    /// Settles each piece near which `find` finds a surface, with the weights of the nearest places.
    fn settle(
        &self,
        blends: &mut [Blend],
        is_settled: &mut [bool],
        find: impl Fn(Vec3) -> Option<Spot>,
        budget: &Budget,
    ) -> Result<()> {
        /// About this many of a piece's nodes look for that surface.
        const PROBES: usize = 24;
        for (piece, is_settled) in is_settled.iter_mut().enumerate().filter(|piece| !*piece.1) {
            budget.checkpoint(CARRYING, piece, self.kinds.len())?;
            let (members, known) = (&self.members[piece], &*blends);
            let probes = members.iter().step_by(members.len().div_ceil(PROBES));
            let spots = probes.filter_map(|&node| find(self.proxy.nodes[node as usize].position));
            let blend = Blend::mean(spots.flat_map(|spot| {
                let nearness = (TOUCH / (TOUCH + 2.0 * spot.distance)).powi(4);
                self.nodes_at(spot).map(move |(node, share)| (&known[node], share * nearness))
            }));
            *is_settled = !blend.0.is_empty();
            if *is_settled {
                self.fill(piece, blend, blends);
            }
        }
        Ok(())
    }

    fn fill(&self, piece: usize, blend: Blend, blends: &mut [Blend]) {
        let blend = if self.kinds[piece] == Kind::Prop { Blend::only(blend.heaviest().0) } else { blend };
        self.members[piece].iter().for_each(|&node| blends[node as usize] = blend.clone());
    }
}
