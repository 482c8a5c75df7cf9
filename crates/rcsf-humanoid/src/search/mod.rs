//! The search for a body: a pair of legs, a pair of arms and a head that fit together.
//!
//! Hierarchy and geometry carry it. Names, known rigs and skin weights are terms of the same score.

mod head;
mod limb;
mod pair;
mod posture;
pub mod score;
mod sides;

use glam::DVec3;
use rcsf_scene::{Budget, NodeId, Placement, Result};
use rcsf_skeleton::{Part, Side};

use crate::LimbKind;
use crate::geometry::mean;
use crate::survey::Survey;
use head::Head;
pub use limb::{Limb, SAME_PLACE, extremity};
use pair::Pair;
use score::{Ratio, sign};

const TRUNK_OVER_LEG: Ratio = Ratio { usual: 0.65, spread: 0.5 };
const ARM_OVER_LEG: Ratio = Ratio { usual: 0.68, spread: 0.5 };
/// For legs that can point straight away from the trunk.
const UPRIGHT: f64 = 3.0;
/// For shoulders that lie parallel to the hips.
const SQUARE: f64 = 2.0;
/// For a body that carries all of the file's surface. A control rig beside it carries none.
const CARRIES_THE_SKIN: f64 = 3.0;
const HAS_A_SPINE: f64 = 1.0;
/// Combinations of limbs for which a head is looked for.
const BODIES_KEPT: usize = 12;
/// With no usable names, people score over 4 and cartoons over 0. The fingers of a lone hand score under -7.
const LEAST_SCORE: f64 = -3.0;
/// A body that scores more is believed even with no spine or with a rival, such as its own control rig.
/// One that scores less and has either is a chance reading of a spider.
const PLAIN_SCORE: f64 = 6.0;
const LEAST_MARGIN: f64 = 0.7;

/// For a body that is stated in full and all hangs from its hips, which no search can better.
const PINNED_SCORE: f64 = 1e4;

const NO_SPINE: &str = "it has no spine with a pair of legs at one end and a pair of arms at the other";

/// The joints that make a rig a humanoid.
#[derive(Clone, Debug)]
pub struct Body {
    /// Where the legs' paths and the spine's part.
    pub fork: NodeId,
    /// Arms, then legs. Once the search has ended, the left limb of each is first.
    pub pairs: [Pair; 2],
    pub head: Head,
    pub score: f64,
    /// The lead over the best body that is made of other branches of the same skeleton.
    pub margin: f64,
    /// The lead of its left and right over the opposite.
    pub sides_margin: f64,
}

impl Body {
    pub fn pair(&self, kind: LimbKind) -> &Pair {
        &self.pairs[kind as usize]
    }

    pub fn limb(&self, kind: LimbKind, side: Side) -> &Limb {
        &self.pair(kind).limbs[side as usize]
    }

    /// From between the thighs to between the shoulders.
    pub fn trunk(&self, pose: &[Placement]) -> DVec3 {
        self.pairs[0].middle(pose) - self.pairs[1].middle(pose)
    }

    /// The way that the chest faces.
    pub fn forward(&self, pose: &[Placement]) -> DVec3 {
        self.pair(LimbKind::Arm).across(pose).cross(self.trunk(pose)).normalize_or_zero()
    }

    /// Its head and limb joints.
    pub fn joints(&self) -> impl Iterator<Item = (Part, NodeId)> + '_ {
        let limbs = LimbKind::with_sides();
        let limbs =
            limbs.flat_map(|(kind, side)| kind.parts(side).into_iter().zip(self.limb(kind, side).joints()));
        limbs.filter_map(|(part, node)| Some((part, node?))).chain([(Part::Head, self.head.node)])
    }

    /// From -1 to 1, how far its joints' names agree with its left and right.
    pub fn named_sides(&self, survey: &Survey<'_>) -> f64 {
        sides::named(self, |node| survey.name(node).side())
    }

    /// The body that the survey's pins state, if they name both joints of every limb and a head.
    fn pinned(survey: &Survey<'_>) -> Option<Self> {
        let node = |part: Part| survey.pinned(part);
        let limb = |kind: LimbKind, side: Side| {
            let [upper, lower, end] = kind.parts(side).map(node);
            let (upper, lower, end) = (upper?, lower?, end?);
            let lengths = [survey.distance(upper, lower), survey.distance(lower, end)];
            Some(Limb { upper, lower, end: Some(end), lengths, score: 0.0 })
        };
        let pair = |kind: LimbKind| {
            let limbs = [limb(kind, Side::Left)?, limb(kind, Side::Right)?];
            let fork = survey.tree.common_ancestor(limbs[0].upper, limbs[1].upper)?;
            Some(Pair { fork, limbs, score: 0.0, margins: [f64::INFINITY; 3] })
        };
        let pairs = [pair(LimbKind::Arm)?, pair(LimbKind::Leg)?];
        let head = Head { node: node(Part::Head)?, score: 0.0, margin: f64::INFINITY };
        let fork = survey.tree.common_ancestor(pairs[0].fork, pairs[1].fork)?;
        let body = Self {
            fork,
            pairs,
            head,
            score: PINNED_SCORE,
            margin: f64::INFINITY,
            sides_margin: f64::INFINITY,
        };
        let is_whole =
            body.joints().all(|(_, joint)| survey.tree.contains(node(Part::Hips).unwrap_or(fork), joint));
        Some(Self { score: if is_whole { PINNED_SCORE } else { 0.0 }, ..body })
    }
}

/// What a search found.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The best body, and how many separate ones there are.
    Found(Box<Body>, usize),
    /// Why the rig is not a humanoid, as a clause.
    Refused(&'static str),
}

pub fn search(survey: &Survey<'_>, budget: &Budget) -> Result<Outcome> {
    if let Some(body) = Body::pinned(survey) {
        return Ok(Outcome::Found(Box::new(body), 1));
    }
    let views = survey.views();
    let [arms, legs] = pair::pairs(survey, &views, budget)?;
    if legs.is_empty() {
        return Ok(Outcome::Refused("it has no two matching limbs, so no arms or legs"));
    }
    let all = arms.iter().flat_map(|&arms| legs.iter().map(move |&legs| [arms, legs]));
    let mut trunks: Vec<_> = all.filter_map(|pairs| Some((pairs, join(survey, &views, &pairs)?))).collect();
    if trunks.is_empty() {
        return Ok(Outcome::Refused(NO_SPINE));
    }
    trunks.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
    let bodies = trunks.into_iter().take(BODIES_KEPT).filter_map(|(pairs, (fork, score))| {
        let head = head::find(survey, &views, &pairs[0], &pairs[1])?;
        Some(Body { fork, pairs, head, score: score + head.score, margin: f64::INFINITY, sides_margin: 0.0 })
    });
    let mut bodies: Vec<Body> = bodies.collect();
    bodies.sort_by(|a, b| b.score.total_cmp(&a.score));
    let Some(mut best) = bodies.first().cloned() else {
        return Ok(Outcome::Refused("it has no neck or head between its arms"));
    };
    if best.score < LEAST_SCORE {
        return Ok(Outcome::Refused("no chains in it have the proportions of two arms, two legs and a head"));
    }
    if let Some(fault) = posture::fault(survey, &best) {
        return Ok(Outcome::Refused(fault));
    }

    let overlap = |a: NodeId, b: NodeId| survey.tree.contains(a, b) || survey.tree.contains(b, a);
    let mut separate = vec![best.fork];
    for other in &bodies[1..] {
        let is_a_copy =
            survey.distance(other.fork, best.fork) < SAME_PLACE * best.pair(LimbKind::Leg).length();
        if overlap(other.fork, best.fork) {
            best.margin = best.margin.min(best.score - other.score);
        } else if !is_a_copy
            && other.score > best.score / 2.0
            && !separate.iter().any(|&fork| overlap(fork, other.fork))
        {
            separate.push(other.fork);
        }
    }
    let has_spine =
        survey.tree.common_ancestor(best.pair(LimbKind::Arm).fork, best.head.node) != Some(best.fork);
    match (has_spine, best.margin > LEAST_MARGIN) {
        _ if best.score > PLAIN_SCORE => {}
        (false, _) => return Ok(Outcome::Refused(NO_SPINE)),
        (_, false) => {
            return Ok(Outcome::Refused(
                "it has more than four limbs, and none are plainly the arms and legs",
            ));
        }
        _ => {}
    }
    best.sides_margin = sides::orient(survey, &views, &mut best);
    Ok(Outcome::Found(Box::new(best), separate.len()))
}

/// Where two pairs meet and how well they make one body, if they can.
fn join(survey: &Survey<'_>, views: &[&[Placement]], [arms, legs]: &[Pair; 2]) -> Option<(NodeId, f64)> {
    let tree = &survey.tree;
    let holds = |holder: &Pair, held: &Pair| {
        holder.limbs.iter().any(|a| {
            tree.contains(a.upper, held.fork) || held.limbs.iter().any(|b| tree.contains(a.upper, b.upper))
        })
    };
    if holds(arms, legs) || holds(legs, arms) {
        return None;
    }
    let fork = tree.common_ancestor(arms.fork, legs.fork)?;
    if survey.pinned(Part::Hips).is_some_and(|hips| !tree.contains(hips, fork) && !tree.contains(fork, hips))
    {
        return None;
    }
    let trunk = mean(views.iter().map(|view| arms.middle(view).distance(legs.middle(view))));
    let square = mean(
        views
            .iter()
            .map(|view| arms.across(view).normalize_or_zero().dot(legs.across(view).normalize_or_zero())),
    );
    let score = arms.score
        + legs.score
        + TRUNK_OVER_LEG.score(trunk / legs.length())
        + ARM_OVER_LEG.score(arms.length() / legs.length())
        + UPRIGHT * posture::uprightness(survey, views, arms, legs)
        + SQUARE * square.abs()
        + CARRIES_THE_SKIN * survey.carried(fork)
        + sign(tree.depth(arms.fork) > tree.depth(legs.fork), HAS_A_SPINE);
    score.is_finite().then_some((fork, score))
}
