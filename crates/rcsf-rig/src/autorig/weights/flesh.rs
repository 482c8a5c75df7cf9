//! A mesh with all that its bones say of it, and the way from weights at some places to weights at every vertex.

use rcsf_scene::{Budget, Error, ErrorKind, Influences, Result};

use super::blend::Blend;
use super::claims::Claim;
use super::diffusion::{Anchor, diffuse};
use super::lists::{Lists, groups, paced};
use super::pieces::{Kind, kind};
use super::proxy::Proxy;
use super::skeleton::Skeleton;
use super::strays::strays;
use super::surface::Surface;
use super::tree::{Spot, Tree};
use crate::autorig::{Bone, Soup};

/// What is left of the hold of a claim that is astray: enough for a piece that has no other.
const STRAY_HOLD: f32 = 1e-4;
/// How many times weaker a claim is for each gap that it crosses.
const GAP_DOUBT: f32 = 2.0;
/// Layers this far apart no longer move together. Of the skeleton's size.
const LAYER_GAP: f32 = 0.025;
/// How many times more firmly a layer holds to one that it touches than to its bones.
const LAYER_HOLD: f32 = 4.0;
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
        let is_stray = strays(&proxy, &claims, &piece_of, &skeleton);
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
                Kind::Supple | Kind::Loose => claim.bones.clone(),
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
        const STAGE: &str = "weighing vertices";
        let edges: Vec<_> =
            self.proxy.edges().chain((0..anchors.len()).flat_map(|node| self.ties(node))).collect();
        let mut blends = diffuse(anchors, &edges, budget)?;
        self.carry(&mut blends, budget)?;
        let points = &self.surface.points;
        let fours =
            paced(budget, STAGE, points.len(), |at| self.proxy.blend_at(at, points[at], &blends).four())?;

        let (slots, weights) = self.surface.point_of.iter().map(|&point| fours[point as usize]).unzip();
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
        let beneath =
            claim.beneath.filter(|spot| spot.distance < LAYER_GAP && self.kind(node) == Kind::Supple);
        beneath.into_iter().flat_map(move |spot| {
            let strength = LAYER_HOLD * self.hold(node) * (1.0 - spot.distance / LAYER_GAP);
            let is_layer = move |&(other, share): &(usize, f32)| {
                let is_akin = self.skeleton.are_near(claim.bone(), self.claims[other].bone());
                other != node && share > 0.0 && self.kind(other) == Kind::Supple && is_akin
            };
            self.nodes_at(spot).filter(is_layer).map(move |(other, share)| {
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
        const LONGEST_CHAIN: usize = 16;
        let mut is_settled: Vec<bool> = self.kinds.iter().map(|&kind| kind != Kind::Loose).collect();
        let mut must_touch = true;
        for round in 1.. {
            let mut carried = Vec::new();
            for piece in (0..self.kinds.len()).filter(|&piece| !is_settled[piece]) {
                budget.checkpoint("placing loose pieces", piece, self.kinds.len())?;
                let blend = self.carried(&self.members[piece], blends, &is_settled, must_touch);
                carried.extend((!blend.0.is_empty()).then_some((piece, blend)));
            }
            let is_last = !must_touch;
            must_touch = round < LONGEST_CHAIN && !carried.is_empty();
            for (piece, blend) in carried {
                self.members[piece].iter().for_each(|&node| blends[node as usize] = blend.clone());
                is_settled[piece] = true;
            }
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// The weights of the settled surface where a piece is nearest to it. Empty if it must touch that and does not.
    fn carried(&self, members: &[u32], blends: &[Blend], is_settled: &[bool], must_touch: bool) -> Blend {
        /// About this many of its nodes look for that surface.
        const PROBES: usize = 24;
        let node_of = |triangle: usize| self.proxy.node_of[self.surface.triangles[triangle][0] as usize];
        let carries = |triangle: usize| is_settled[self.piece_of[node_of(triangle) as usize] as usize];
        let nearness = |distance: f32| (TOUCH / (TOUCH + 2.0 * distance)).powi(4);
        let mut parts = Vec::new();
        for node in members.iter().step_by(members.len().div_ceil(PROBES)).map(|&node| node as usize) {
            let reach = if must_touch { TOUCH } else { self.claims[node].depth + TOUCH };
            match self.tree.nearest(self.proxy.nodes[node].position, reach, carries) {
                Some(spot) => parts.extend(
                    self.nodes_at(spot)
                        .map(|(other, share)| (&blends[other], share * nearness(spot.distance))),
                ),
                None => parts.extend((!must_touch).then(|| (&blends[node], nearness(reach)))),
            }
        }
        Blend::mean(parts)
    }
}
