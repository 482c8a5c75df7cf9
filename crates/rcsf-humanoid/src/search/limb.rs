//! Reads one branch of the tree as an arm or a leg, skipping twist joints and helpers freely.

use glam::DVec3;
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::Side;

use super::score::{Ceiling, NAME, Ratio, sign};
use crate::LimbKind;
use crate::geometry::{degrees_between, mean};
use crate::names::Word;
use crate::survey::Survey;

/// Joints from a fork to a wrist or ankle, at most. Rigs that split every bone reach about ten.
const DEEPEST_END: usize = 14;
/// Readings kept for each branch, to be paired with the other side's.
const READINGS_KEPT: usize = 8;

/// Lower bone over upper bone, for arms and for legs.
const BALANCE: [Ratio; 2] = [Ratio { usual: 0.95, spread: 0.35 }, Ratio { usual: 1.0, spread: 0.25 }];
/// The way from the fork to the limb's first joint, over the limb's length.
const LEAD: Ceiling = Ceiling { most: 0.7, cost: 4.0 };
/// What lies beyond the wrist or ankle, over the limb's length.
const BEYOND: Ceiling = Ceiling { most: 0.6, cost: 2.0 };
/// How much farther than this limb another branch from one of its bones reaches, over the limb's length.
const SIDE_BRANCH: Ceiling = Ceiling { most: 0.02, cost: 4.0 };
/// How much shorter a bone is than the path through the joints that it skips, as a share. It grows as they bend.
const SLACK: Ceiling = Ceiling { most: 0.003, cost: 40.0 };
/// A joint this near the last, as a share of the limb, is in the same place.
pub const SAME_PLACE: f64 = 0.02;
/// Of what lies beyond an elbow or knee that is the last joint, the share that is forearm or shin.
const LOWER_BONE_SHARE: f64 = 0.7;
/// Degrees between a shin and its foot. A hand continues its forearm.
const ANKLE_TURN: std::ops::Range<f64> = 35.0..135.0;

const SKIPPED_JOINT: f64 = -0.6;
const SKIPPED_DOUBLE: f64 = -0.1;
const NO_END_JOINT: f64 = -3.0;
const END_IS_ONE_OF_MANY_DIGITS: f64 = -4.0;
const END_DOES_NOTHING: f64 = -1.5;
const NO_FLESH: f64 = -4.0;
/// Tells a control from the limb that it is a copy of, in a rig with no flesh.
const KEEPS_STILL: f64 = -0.75;
const NOT_MARKED_AS_JOINT: f64 = -0.5;
const DIGITS_AT_END: f64 = 2.0;
const TURN_AT_END: f64 = 1.5;
const HAS_CLAVICLE: f64 = 1.0;

/// One reading of a branch as a limb.
#[derive(Clone, Copy, Debug)]
pub struct Limb {
    pub upper: NodeId,
    pub lower: NodeId,
    /// Simple rigs have no hand joint.
    pub end: Option<NodeId>,
    /// Of the upper and the lower bone.
    pub lengths: [f64; 2],
    pub score: f64,
}

impl Limb {
    pub fn length(&self) -> f64 {
        self.lengths[0] + self.lengths[1]
    }

    pub fn joints(&self) -> [Option<NodeId>; 3] {
        [Some(self.upper), Some(self.lower), self.end]
    }

    /// The wrist or ankle in the lower joint's space, where there is no joint for it: where the digits
    /// start, else most of the way along the flesh, else straight on.
    pub fn missing_end(&self, survey: &Survey<'_>) -> DVec3 {
        let lower = &survey.shape()[self.lower];
        let starts: Vec<DVec3> =
            survey.tree.children(self.lower).map(|child| survey.position(child)).collect();
        let at_children = (!starts.is_empty())
            .then(|| lower.local_point(starts.iter().sum::<DVec3>() / starts.len() as f64));
        let in_flesh = || survey.flesh[self.lower].tip().map(|tip| tip * LOWER_BONE_SHARE);
        at_children.or_else(in_flesh).unwrap_or_else(|| -lower.local_point(survey.position(self.upper)))
    }

    /// The places of its three joints in a pose.
    pub fn points(&self, survey: &Survey<'_>, pose: &[Placement]) -> [DVec3; 3] {
        let end = self
            .end
            .map_or_else(|| pose[self.lower].point(self.missing_end(survey)), |end| pose[end].position);
        [pose[self.upper].position, pose[self.lower].position, end]
    }
}

/// From a hand or foot towards its far end, in the joint's own space or that of a joint below it.
pub fn extremity(survey: &Survey<'_>, end: NodeId) -> Option<(NodeId, DVec3)> {
    let last = survey.longest_line(end).last()?;
    if survey.distance(end, last) > 0.0 {
        Some((last, DVec3::ZERO))
    } else {
        Some((end, survey.flesh[end].tip()?))
    }
}

/// The path from a fork to a possible end joint.
struct Path<'a> {
    survey: &'a Survey<'a>,
    views: &'a [&'a [Placement]],
    /// Below the fork.
    nodes: Vec<NodeId>,
    /// Distance from the fork to each node, along the path.
    along: Vec<f64>,
}

/// The best readings of the branch that starts at `top`, as an arm and as a leg, best first.
pub fn readings(survey: &Survey<'_>, views: &[&[Placement]], fork: NodeId, top: NodeId) -> [Vec<Limb>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    let mut path = Path { survey, views, nodes: Vec::new(), along: Vec::new() };
    let mut stack = vec![(top, 0)];
    while let Some((node, depth)) = stack.pop() {
        path.nodes.truncate(depth);
        path.along.truncate(depth);
        let step = survey.distance(path.nodes.last().copied().unwrap_or(fork), node);
        path.along.push(path.along.last().unwrap_or(&0.0) + step);
        path.nodes.push(node);
        path.read(&mut found);
        if depth < DEEPEST_END {
            stack.extend(
                survey
                    .tree
                    .children(node)
                    .filter(|&child| !survey.is_end_site(child))
                    .map(|c| (c, depth + 1)),
            );
        }
    }
    found
}

impl Path<'_> {
    /// Tries the path's last node as the end joint, and as a lower joint with no end joint after it.
    fn read(&self, found: &mut [Vec<Limb>; 2]) {
        let last = self.nodes.len() - 1;
        for upper in 0..last {
            self.keep(found, upper, last, None);
            for lower in upper + 1..last {
                self.keep(found, upper, lower, Some(last));
            }
        }
    }

    fn keep(&self, found: &mut [Vec<Limb>; 2], upper: usize, lower: usize, end: Option<usize>) {
        let survey = self.survey;
        let to_digits = end.is_none().then(|| self.distance_to_digits(self.nodes[lower])).flatten();
        let lower_length = match end {
            Some(end) => self.along[end] - self.along[lower],
            None => to_digits.unwrap_or(survey.reach(self.nodes[lower]) * LOWER_BONE_SHARE),
        };
        let lengths = [self.along[lower] - self.along[upper], lower_length];
        let length = lengths[0] + lengths[1];
        // No limb is this lopsided, or starts this far out; leaving them out keeps the search quick.
        if lengths[0].min(lengths[1]) <= 0.15 * length || self.along[upper] > 2.0 * length {
            return;
        }
        let limb = Limb {
            upper: self.nodes[upper],
            lower: self.nodes[lower],
            end: end.map(|e| self.nodes[e]),
            lengths,
            score: 0.0,
        };
        let shared = LEAD.score(self.along[upper] / length)
            + self.bone(upper, lower, length)
            + end.map_or(NO_END_JOINT, |end| self.bone(lower, end, length) + self.end(upper, end, length))
            + sign(survey.has_flesh && survey.carried(limb.upper) == 0.0, NO_FLESH)
            + sign(!survey.has_flesh && !survey.moves[limb.upper] && !survey.moves[limb.lower], KEEPS_STILL);
        let (digits, turn) = limb.end.map_or((f64::from(to_digits.is_some()), 0.0), |end| {
            (self.digits(end, lengths[1]), self.turn(&limb, end))
        });
        let own = [
            DIGITS_AT_END * digits - 0.5 * TURN_AT_END * turn + sign(upper > 0, HAS_CLAVICLE),
            TURN_AT_END * turn,
        ];

        for kind in LimbKind::BOTH {
            let joints = limb.joints().into_iter().zip(kind.parts(Side::Left));
            let named = joints.filter_map(|(node, part)| {
                Some(NAME * survey.support(node?, part) + sign(!survey.flagged[node?], NOT_MARKED_AS_JOINT))
            });
            let score = shared
                + BALANCE[kind as usize].score(lengths[1] / lengths[0])
                + own[kind as usize]
                + named.sum::<f64>();
            let list = &mut found[kind as usize];
            let place = list.partition_point(|better| better.score >= score);
            if place < READINGS_KEPT && score.is_finite() {
                list.insert(place, Limb { score, ..limb });
                list.truncate(READINGS_KEPT);
            }
        }
    }

    /// How well the path between two of its nodes serves as one rigid bone of the limb.
    fn bone(&self, from: usize, to: usize, limb_length: f64) -> f64 {
        let survey = self.survey;
        let skipped = (from + 1..to).map(|i| {
            let doubles = |other: usize| (self.along[i] - self.along[other]).abs() < SAME_PLACE * limb_length;
            // Of two joints in one place the first is the real one, as the second is usually a twist.
            let cost = if doubles(from) {
                0.0
            } else if doubles(to) {
                SKIPPED_DOUBLE
            } else {
                SKIPPED_JOINT
            };
            sign(!survey.name(self.nodes[i]).says(Word::Twist), cost)
        });
        let passed_by = survey.reach(self.nodes[from])
            - (self.along[to] - self.along[from])
            - survey.reach(self.nodes[to]);
        let slack = |view: &&[Placement]| {
            let gap = |a: NodeId, b: NodeId| view[a].position.distance(view[b].position);
            let around: f64 = self.nodes[from..=to].windows(2).map(|pair| gap(pair[0], pair[1])).sum();
            1.0 - gap(self.nodes[from], self.nodes[to]) / around.max(f64::MIN_POSITIVE)
        };
        let bends =
            if to > from + 1 { SLACK.score(self.views.iter().map(slack).fold(0.0, f64::max)) } else { 0.0 };
        skipped.sum::<f64>() + SIDE_BRANCH.score(passed_by / limb_length) + bends
    }

    /// How well the path's node `end` serves as a wrist or ankle.
    fn end(&self, upper: usize, end: usize, limb_length: f64) -> f64 {
        let (survey, node) = (self.survey, self.nodes[end]);
        let among_digits = (upper..end).any(|i| {
            let (fork, to_end) = (self.nodes[i], self.along[end] - self.along[i]);
            let rivals = survey.tree.children(fork).filter(|&child| child != self.nodes[i + 1]);
            rivals
                .filter(|&child| survey.distance(fork, child) + survey.reach(child) > 1.1 * to_end)
                .take(2)
                .count()
                == 2
        });
        BEYOND.score(survey.reach(node) / limb_length)
            + sign(among_digits, END_IS_ONE_OF_MANY_DIGITS)
            + sign(survey.is_dead_end(node), END_DOES_NOTHING)
    }

    /// The forearm's length, if three or more digits hang straight from it and start about equally far out.
    fn distance_to_digits(&self, lower: NodeId) -> Option<f64> {
        let survey = self.survey;
        let digits = survey.tree.children(lower).filter(|&child| survey.tree.subtree(child).len() > 1);
        let starts: Vec<f64> = digits.map(|digit| survey.distance(lower, digit)).take(DEEPEST_END).collect();
        let usual = mean(starts.iter().copied());
        (starts.len() >= 3 && starts.iter().all(|start| (start - usual).abs() < 0.3 * usual)).then_some(usual)
    }

    /// From 0 to 1, how far the joint looks like a wrist by the digits that fan out at it or just beyond.
    fn digits(&self, end: NodeId, lower_length: f64) -> f64 {
        let survey = self.survey;
        let near = survey
            .longest_line(end)
            .take(3)
            .take_while(|&node| survey.distance(end, node) < 0.2 * lower_length);
        let most = near.map(|node| survey.tree.children(node).take(3).count()).max().unwrap_or(0);
        most.saturating_sub(1) as f64 / 2.0
    }

    /// 1 if the limb turns at its end as at an ankle, -1 if it runs straight on, and 0 if nothing shows.
    fn turn(&self, limb: &Limb, end: NodeId) -> f64 {
        let Some((tip, offset)) = extremity(self.survey, end) else { return 0.0 };
        let angle = mean(self.views.iter().map(|view| {
            degrees_between(
                view[end].position - view[limb.lower].position,
                view[tip].point(offset) - view[end].position,
            )
        }));
        if ANKLE_TURN.contains(&angle) {
            1.0
        } else {
            (angle / ANKLE_TURN.start * 2.0 - 1.5).clamp(-1.0, 0.5)
        }
    }
}
