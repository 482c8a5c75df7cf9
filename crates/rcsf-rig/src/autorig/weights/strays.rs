//! Finds skin that a limb claims but that is not joined to the rest of that limb along the surface.

use std::collections::BTreeMap;

use super::claims::Claim;
use super::lists::groups;
use super::proxy::Proxy;
use super::skeleton::{Limb, Skeleton};

/// Beside a limb's largest region on the same piece, one under this share of its area is astray.
const LEAST_SHARE: f32 = 0.3;

/// Connected nodes of one limb.
#[derive(Clone, Copy, Default)]
struct Region {
    /// One of its nodes.
    node: usize,
    area: f32,
    /// The edges that leave it where the limb joins the body, less those that leave it elsewhere.
    joined: i32,
}

/// For each node, whether its claim is not to be believed.
pub fn strays(proxy: &Proxy, claims: &[Claim], piece_of: &[u32], skeleton: &Skeleton) -> Vec<bool> {
    let mut is_stray = vec![false; claims.len()];
    // Once with the fingers as part of their arm, and once each by itself.
    for are_fingers in [false, true] {
        let limb_of =
            |bone: usize| Some(skeleton.rods[bone].limb).map(|l| if are_fingers { l } else { l.whole() });
        let limbs: Vec<Option<Limb>> = claims.iter().map(|claim| limb_of(claim.bone())).collect();
        let is_within = |[a, b]: &[u32; 2]| limbs[*a as usize] == limbs[*b as usize];
        let (count, region_of) = groups(claims.len(), proxy.edges().map(|edge| edge.0).filter(is_within));
        let mut regions = vec![Region::default(); count];
        for (at, node) in proxy.nodes.iter().enumerate() {
            let region = &mut regions[region_of[at] as usize];
            let is_first =
                skeleton.rods[claims[at].bone()].parent.is_none_or(|above| limb_of(above) != limbs[at]);
            let leaving = node.edges.iter().filter(|edge| !is_within(&[at as u32, edge.0])).count() as i32;
            (region.node, region.area) = (at, region.area + node.area);
            region.joined += if is_first { leaving } else { -leaving };
        }
        // By limb and piece, and by limb alone.
        let mut largest = BTreeMap::new();
        let keys = |node: usize| [Some(piece_of[node]), None].map(|piece| (limbs[node], piece));
        for region in &regions {
            for key in keys(region.node) {
                largest.entry(key).and_modify(|area| *area = region.area.max(*area)).or_insert(region.area);
            }
        }
        let is_astray = |region: &Region| {
            let [on_piece, anywhere] = keys(region.node).map(|key| region.area < LEAST_SHARE * largest[&key]);
            let is_judged = match limbs[region.node] {
                Some(Limb::Finger(..)) => true,
                Some(Limb::Trunk) => false,
                _ => !are_fingers,
            };
            is_judged && (on_piece || anywhere && region.joined < 0)
        };
        let verdicts: Vec<bool> = regions.iter().map(is_astray).collect();
        is_stray.iter_mut().zip(region_of).for_each(|(flag, region)| *flag |= verdicts[region as usize]);
    }
    is_stray
}
