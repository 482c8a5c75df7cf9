//! Pairs limbs that mirror each other. Bone lengths decide, because they hold in any pose.

use rcsf_scene::{Budget, NodeId, Placement, Result};

use super::limb::{self, Limb, SAME_PLACE};
use super::score::{Ceiling, Ratio, sign};
use crate::LimbKind;
use crate::geometry::mean;
use crate::survey::Survey;

/// Branches of one fork that are compared, longest first. Hair and skirts can have hundreds.
const MOST_BRANCHES: usize = 24;
/// Pairs of each kind that go on to be tried as parts of a body.
const PAIRS_KEPT: usize = 24;
/// One side may reach this many times as far as the other, since it may hold a sword.
const MOST_UNEVEN_REACH: f64 = 3.0;

/// The logarithm of the ratio of a bone's length to its twin's. Captured bodies differ by a few per cent.
const ASYMMETRY: Ceiling = Ceiling { most: 0.03, cost: 8.0 };
/// The distance between the two first joints over a limb's length, for arms and for legs.
const WIDTH: [Ratio; 2] = [Ratio { usual: 0.68, spread: 0.45 }, Ratio { usual: 0.26, spread: 0.8 }];
/// How far from their fork the limbs start, over a limb's length, for arms and for legs.
const OFFSET: [Ceiling; 2] = [Ceiling { most: 0.5, cost: 4.0 }, Ceiling { most: 0.12, cost: 4.0 }];
/// The two sides have different numbers of joints, or only one has an end joint.
const BUILT_DIFFERENTLY: f64 = -1.5;
const NAMED_FOR_ONE_SIDE: f64 = -2.0;
/// For each doubling of length: limbs are the longest paired chains, which fingers and hair are not.
const LENGTH: f64 = 1.0;

/// Two limbs of one kind, in no particular order.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// Where their paths part.
    pub fork: NodeId,
    pub limbs: [Limb; 2],
    pub score: f64,
    /// For each of the three joints, the lead over the best reading that puts it elsewhere.
    pub margins: [f64; 3],
}

impl Pair {
    pub fn length(&self) -> f64 {
        f64::midpoint(self.limbs[0].length(), self.limbs[1].length())
    }

    /// Half way between the two first joints.
    pub fn middle(&self, pose: &[Placement]) -> glam::DVec3 {
        pose[self.limbs[0].upper].position.midpoint(pose[self.limbs[1].upper].position)
    }

    /// From the second limb's first joint to the first's.
    pub fn across(&self, pose: &[Placement]) -> glam::DVec3 {
        pose[self.limbs[0].upper].position - pose[self.limbs[1].upper].position
    }
}

/// The likeliest pairs of arms and of legs, best first.
pub fn pairs(survey: &Survey<'_>, views: &[&[Placement]], budget: &Budget) -> Result<[Vec<Pair>; 2]> {
    let mut found = [Vec::new(), Vec::new()];
    for (done, &fork) in survey.tree.order().iter().enumerate() {
        let reach = |top: NodeId| survey.distance(fork, top) + survey.reach(top);
        let mut tops: Vec<NodeId> =
            survey.tree.children(fork).filter(|&top| survey.tree.subtree(top).len() > 1).collect();
        if tops.len() < 2 {
            continue;
        }
        budget.checkpoint("looking for limbs", done, survey.tree.order().len())?;
        tops.sort_by(|&a, &b| reach(b).total_cmp(&reach(a)));
        tops.truncate(MOST_BRANCHES);
        let readings: Vec<_> = tops.iter().map(|&top| limb::readings(survey, views, fork, top)).collect();
        for a in 0..tops.len() {
            for b in (a + 1..tops.len()).filter(|&b| reach(tops[a]) < MOST_UNEVEN_REACH * reach(tops[b])) {
                for kind in LimbKind::BOTH {
                    let sides = [a, b].map(|branch| readings[branch][kind as usize].as_slice());
                    found[kind as usize].extend(best_pair(survey, views, kind, fork, sides));
                }
            }
        }
    }
    for list in &mut found {
        let rank = |pair: &Pair| pair.score + LENGTH * pair.length().log2();
        list.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        list.truncate(PAIRS_KEPT);
    }
    Ok(found)
}

fn best_pair(
    survey: &Survey<'_>,
    views: &[&[Placement]],
    kind: LimbKind,
    fork: NodeId,
    sides: [&[Limb]; 2],
) -> Option<Pair> {
    let all = sides[0].iter().flat_map(|&a| sides[1].iter().map(move |&b| [a, b]));
    let all: Vec<Pair> = all
        .map(|limbs| scored(survey, views, kind, Pair { fork, limbs, score: 0.0, margins: [0.0; 3] }))
        .collect();
    let mut best = *crate::geometry::best_by(&all, |pair| pair.score)?;
    for (joint, margin) in best.margins.iter_mut().enumerate() {
        let elsewhere = |other: &&Pair| {
            best.limbs.iter().zip(&other.limbs).any(|(ours, theirs)| {
                match (ours.joints()[joint], theirs.joints()[joint]) {
                    (Some(a), Some(b)) => survey.distance(a, b) > SAME_PLACE * ours.length(),
                    (a, b) => a != b,
                }
            })
        };
        *margin = best.score
            - all.iter().filter(elsewhere).map(|other| other.score).fold(f64::NEG_INFINITY, f64::max);
    }
    Some(best)
}

fn scored(survey: &Survey<'_>, views: &[&[Placement]], kind: LimbKind, pair: Pair) -> Pair {
    let ([a, b], length) = (pair.limbs, pair.length());
    let asymmetry = (0..2).map(|bone| ASYMMETRY.score((a.lengths[bone] / b.lengths[bone]).ln().abs()));
    let width = mean(views.iter().map(|view| pair.across(view).length()));
    let offset = mean(views.iter().map(|view| pair.middle(view).distance(view[pair.fork].position)));
    let depths = |limb: &Limb| limb.joints().map(|joint| joint.map(|joint| survey.tree.depth(joint)));
    let sides = [a, b].map(|limb| survey.name(limb.upper).side());
    let score = f64::midpoint(a.score, b.score)
        + asymmetry.sum::<f64>()
        + WIDTH[kind as usize].score(width / length)
        + OFFSET[kind as usize].score(offset / length)
        + sign(depths(&a) != depths(&b), BUILT_DIFFERENTLY)
        + sign(sides[0].is_some() && sides[0] == sides[1], NAMED_FOR_ONE_SIDE);
    Pair { score, ..pair }
}
