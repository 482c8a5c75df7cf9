//! Finds the head of a body whose limbs are known.

use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::Part;

use super::pair::Pair;
use super::score::{Ceiling, NAME, Ratio, sign};
use crate::geometry::mean;
use crate::survey::Survey;

/// Joints from the chest to the head, at most: H-Anim has one for each vertebra.
const DEEPEST_HEAD: usize = 14;

// Lengths are over that of the trunk, from the thighs to the shoulders.
const HEIGHT_OVER_SHOULDERS: Ratio = Ratio { usual: 0.3, spread: 0.65 };
const OFF_TO_ONE_SIDE: Ceiling = Ceiling { most: 0.04, cost: 8.0 };
const AHEAD_OR_BEHIND: Ceiling = Ceiling { most: 0.2, cost: 3.0 };
/// A bone longer than this is the skull, not the neck.
const LONGEST_NECK_BONE: f64 = 0.36;

/// For the joint that carries most flesh.
const FLESH: f64 = 3.0;
/// Eyes, a jaw or hair hang from it.
const BRANCHES: f64 = 1.5;
const NECK_GOES_ON: f64 = -1.5;
const DOES_NOTHING: f64 = -2.0;

/// A joint taken for the head.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub node: NodeId,
    pub score: f64,
    /// The lead over the next best joint in another place.
    pub margin: f64,
}

pub fn find(survey: &Survey<'_>, views: &[&[Placement]], arms: &Pair, legs: &Pair) -> Option<Head> {
    let tree = &survey.tree;
    let holds_limb =
        |node: NodeId| arms.limbs.iter().chain(&legs.limbs).any(|limb| tree.contains(node, limb.upper));
    // The neck may part from the spine a joint before the arms do.
    let mut stack: Vec<_> =
        tree.lineage(arms.fork).take(2).flat_map(|fork| tree.children(fork)).map(|n| (n, 0)).collect();
    let mut candidates = Vec::new();
    while let Some((node, depth)) = stack.pop() {
        if !holds_limb(node) && !survey.is_end_site(node) && depth < DEEPEST_HEAD {
            candidates.push(node);
            stack.extend(tree.children(node).map(|child| (child, depth + 1)));
        }
    }

    let trunk = mean(views.iter().map(|view| arms.middle(view).distance(legs.middle(view))));
    let most_flesh =
        candidates.iter().map(|&node| survey.flesh[node].share).fold(f64::MIN_POSITIVE, f64::max);
    let score = |node: NodeId| {
        let offset = |axis: usize| {
            mean(views.iter().map(|view| {
                let (up, across) =
                    ((arms.middle(view) - legs.middle(view)).normalize_or_zero(), arms.across(view));
                let axes = [up, across.normalize_or_zero(), across.cross(up).normalize_or_zero()];
                (view[node].position - arms.middle(view)).dot(axes[axis]) / trunk
            }))
        };
        let mut children = tree.children(node).filter(|&child| !survey.is_end_site(child));
        let (first, second) = (children.next(), children.next());
        let continues = |child: NodeId| {
            let length = survey.distance(node, child) / trunk;
            length > 0.0 && length < LONGEST_NECK_BONE && !survey.is_dead_end(child)
        };
        HEIGHT_OVER_SHOULDERS.score(offset(0))
            + OFF_TO_ONE_SIDE.score(offset(1).abs())
            + AHEAD_OR_BEHIND.score(offset(2).abs())
            + FLESH * survey.flesh[node].share / most_flesh
            + sign(second.is_some(), BRANCHES)
            + sign(second.is_none() && first.is_some_and(continues), NECK_GOES_ON)
            + sign(survey.is_dead_end(node), DOES_NOTHING)
            + 2.0 * NAME * survey.support(node, Part::Head)
    };
    let scored: Vec<(NodeId, f64)> = candidates.into_iter().map(|node| (node, score(node))).collect();
    let &(node, score) = crate::geometry::best_by(&scored, |candidate| candidate.1)?;
    let elsewhere = scored.iter().filter(|other| survey.distance(other.0, node) > super::SAME_PLACE * trunk);
    Some(Head {
        node,
        score,
        margin: score - elsewhere.map(|other| other.1).fold(f64::NEG_INFINITY, f64::max),
    })
}
