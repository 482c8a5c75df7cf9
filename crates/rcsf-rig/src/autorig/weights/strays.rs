//! Finds skin that a limb claims but that is not joined to the rest of that limb along the surface.

use std::collections::BTreeMap;

use rcsf_scene::{Budget, Result};

use super::claims::Claim;
use super::proxy::Proxy;
use super::skeleton::{Limb, Skeleton};
use crate::autorig::lists::groups;
use crate::autorig::pacing::{pace, paced};

/// Beside a limb's largest region, one under this share of its area may be astray.
const LEAST_SHARE: f32 = 0.3;
/// The same for one that borders flesh which it should not.
const LESSER: f32 = 0.9;

/// A limb, or one bone of it.
type Owner = (Limb, Option<usize>);

/// Connected nodes of one owner.
#[derive(Clone, Copy, Default)]
struct Region {
    /// One of its nodes.
    node: usize,
    area: f32,
    /// The edges that leave it for flesh which a body has beside it, less those that leave it for other flesh.
    fit: i32,
}

/// For each node, whether its claim is not to be believed.
pub fn strays(
    proxy: &Proxy,
    claims: &[Claim],
    piece_of: &[u32],
    skeleton: &Skeleton,
    budget: &Budget,
) -> Result<Vec<bool>> {
    const STAGE: &str = "checking each bone's flesh";
    // Regions of whole limbs, then with each finger by itself, then of single bones.
    let owners: [fn(Limb, usize) -> Owner; 3] =
        [|limb, _| (limb.whole(), None), |limb, _| (limb, None), |limb, bone| (limb, Some(bone))];
    let mut is_stray = vec![false; claims.len()];
    for owner in owners {
        let owners: Vec<_> =
            claims.iter().map(|claim| owner(skeleton.rods[claim.bone()].limb, claim.bone())).collect();
        let is_within = |[a, b]: &[u32; 2]| owners[*a as usize] == owners[*b as usize];
        let (count, region_of) = groups(claims.len(), proxy.edges().map(|edge| edge.0).filter(is_within));
        let mut regions = vec![Region::default(); count];
        for (at, node) in proxy.nodes.iter().enumerate() {
            pace(budget, STAGE, at, claims.len())?;
            let region = &mut regions[region_of[at] as usize];
            (region.node, region.area) = (at, region.area + node.area);
            for &(other, _) in node.edges.iter().filter(|edge| !is_within(&[at as u32, edge.0])) {
                region.fit += if skeleton.may_border(claims[at].bone(), claims[other as usize].bone()) {
                    1
                } else {
                    -1
                };
            }
        }
        // On each piece, and on any.
        let keys = |node: usize| [Some(piece_of[node]), None].map(|piece| (owners[node], piece));
        let mut largest = BTreeMap::new();
        for (done, region) in regions.iter().enumerate() {
            pace(budget, STAGE, done, count)?;
            for key in keys(region.node) {
                largest.entry(key).and_modify(|area| *area = region.area.max(*area)).or_insert(region.area);
            }
        }
        let is_astray = |region: &Region| {
            let [on_piece, anywhere] = keys(region.node).map(|key| region.area < LEAST_SHARE * largest[&key]);
            // One bone's flesh may well come in several regions, but a limb's does not.
            let is_limb = owners[region.node].1.is_none();
            let is_lesser = region.area < LESSER * largest[&keys(region.node)[0]];
            on_piece && is_limb || (is_lesser || anywhere) && region.fit < 0
        };
        let verdicts = paced(budget, STAGE, count, |region| is_astray(&regions[region]))?;
        is_stray.iter_mut().zip(region_of).for_each(|(flag, region)| *flag |= verdicts[region as usize]);
    }
    Ok(is_stray)
}
