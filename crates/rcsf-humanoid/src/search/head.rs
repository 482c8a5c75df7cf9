//! Finds the head of a body whose limbs are known.

use glam::DVec3;
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::Part;

use super::pair::Pair;
use super::score::{Ceiling, NAME, Ratio, sign};
use crate::geometry::{best_by, mean};
use crate::survey::Survey;

/// Joints from the chest to the head, at most: H-Anim has one for each vertebra.
const DEEPEST_HEAD: usize = 14;

// Lengths are over that of the trunk, from the thighs to the shoulders.
const HEIGHT_OVER_SHOULDERS: Ratio = Ratio { usual: 0.3, spread: 0.65 };
const OFF_TO_ONE_SIDE: Ceiling = Ceiling { most: 0.04, cost: 8.0 };
const AHEAD_OR_BEHIND: Ceiling = Ceiling { most: 0.2, cost: 3.0 };
const LOWEST_HEAD: f64 = -0.15;
const FARTHEST_ASIDE: f64 = 0.35;
/// A bone longer than this is the skull, not the neck.
const LONGEST_NECK_BONE: f64 = 0.36;

/// For the joint that carries most flesh.
const FLESH: f64 = 3.0;
/// For each of its second and third children: eyes, a jaw or hair hang from a head.
const BRANCH: f64 = 0.75;
/// For each joint between the chest and it, after the first. Most necks are one joint.
const LONGER_NECK: f64 = -0.5;
/// For a joint above it that fans out as a head does.
const UNDER_A_FAN: f64 = -2.0;
/// The share of its own flesh that lies below it. Only a chin does, of a head's.
const HANGS_BELOW: Ceiling = Ceiling { most: 0.3, cost: 8.0 };
const NECK_GOES_ON: f64 = -1.5;
const DOES_NOTHING: f64 = -1.5;
/// Its bone runs back down, as that of Poser's hair joint does.
const POINTS_DOWN: f64 = -1.5;
/// Front to back, the lower part of a skull is at least this share of the upper part.
const SKULL_DEPTH: f64 = 0.75;

/// A joint taken for the head.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub node: NodeId,
    pub score: f64,
    /// The lead over the next best joint in another place.
    pub margin: f64,
}

/// The limbs that a head is sought for.
struct Torso<'a> {
    survey: &'a Survey<'a>,
    views: &'a [&'a [Placement]],
    arms: &'a Pair,
    legs: &'a Pair,
    length: f64,
}

pub fn find(survey: &Survey<'_>, views: &[&[Placement]], arms: &Pair, legs: &Pair) -> Option<Head> {
    let length = mean(views.iter().map(|view| arms.middle(view).distance(legs.middle(view))));
    let torso = Torso { survey, views, arms, legs, length };
    let candidates = torso.candidates();
    let most_flesh = candidates.iter().map(|&node| torso.skull_share(node)).fold(f64::MIN_POSITIVE, f64::max);
    let scored = candidates
        .into_iter()
        .map(|node| (node, torso.score(node) + FLESH * torso.skull_share(node) / most_flesh));
    let scored: Vec<(NodeId, f64)> = scored.collect();
    let &(node, score) = best_by(&scored, |candidate| candidate.1)?;
    let elsewhere = scored.iter().filter(|other| survey.distance(other.0, node) > super::SAME_PLACE * length);
    Some(Head {
        node,
        score,
        margin: score - elsewhere.map(|other| other.1).fold(f64::NEG_INFINITY, f64::max),
    })
}

impl Torso<'_> {
    fn holds_limb(&self, node: NodeId) -> bool {
        self.arms.limbs.iter().chain(&self.legs.limbs).any(|limb| self.survey.tree.contains(node, limb.upper))
    }

    /// The joints between the chest and a node, nearest the node first.
    fn neck(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.survey.tree.lineage(node).skip(1).take_while(|&above| !self.holds_limb(above))
    }

    /// The trunk's axes in a pose: to one side, up, and to the front or back.
    fn axes(&self, pose: &[Placement]) -> [DVec3; 3] {
        let (across, up) = (self.arms.across(pose), self.arms.middle(pose) - self.legs.middle(pose));
        [across, up, across.cross(up)].map(DVec3::normalize_or_zero)
    }

    /// Where a node lies from between the shoulders, on those axes and in trunk lengths.
    fn place(&self, node: NodeId) -> DVec3 {
        let in_view = |view: &&[Placement]| {
            DVec3::from(self.axes(view).map(|axis| axis.dot(view[node].position - self.arms.middle(view))))
        };
        self.views.iter().map(in_view).sum::<DVec3>() / (self.views.len() as f64 * self.length)
    }

    fn candidates(&self) -> Vec<NodeId> {
        let (survey, tree) = (self.survey, &self.survey.tree);
        // The neck may part from the spine a joint before the arms do.
        let forks = tree.lineage(self.arms.fork).take(2);
        let mut stack: Vec<_> = forks.flat_map(|fork| tree.children(fork)).map(|node| (node, 0)).collect();
        let mut candidates = Vec::new();
        while let Some((node, depth)) = stack.pop() {
            if !self.holds_limb(node) && !survey.is_end_site(node) && depth < DEEPEST_HEAD {
                candidates.push(node);
                stack.extend(tree.children(node).map(|child| (child, depth + 1)));
            }
        }
        let may_be_head = |place: DVec3| place.y > LOWEST_HEAD && place.x.abs() < FARTHEST_ASIDE;
        candidates.retain(|&node| may_be_head(self.place(node)) || survey.pins[node].is_some());
        candidates
    }

    fn score(&self, node: NodeId) -> f64 {
        let (survey, tree, place) = (self.survey, &self.survey.tree, self.place(node));
        let mut children = tree.children(node).filter(|&child| !survey.is_end_site(child));
        let (first, more) = (children.next(), children.take(2).count());
        let continues = |child: NodeId| {
            let length = survey.distance(node, child) / self.length;
            length > 0.0
                && length < LONGEST_NECK_BONE
                && !survey.is_dead_end(child)
                && self.crown(node).is_none()
        };
        let (below, above) = self.extent(node, 1);
        let turns_back = !survey.has_flesh
            && survey.longest_child(node).is_some_and(|child| self.place(child).y < place.y - 0.1);
        HEIGHT_OVER_SHOULDERS.score(place.y)
            + OFF_TO_ONE_SIDE.score(place.x.abs())
            + AHEAD_OR_BEHIND.score(place.z.abs())
            + BRANCH * more as f64
            + LONGER_NECK * self.neck(node).skip(1).take(2).count() as f64
            + sign(self.neck(node).any(|above| tree.children(above).nth(2).is_some()), UNDER_A_FAN)
            + sign(above > below, HANGS_BELOW.score(below / (below - above)))
            + sign(turns_back && more == 0, POINTS_DOWN)
            + sign(more == 0 && first.is_some_and(continues), NECK_GOES_ON)
            + sign(survey.is_dead_end(node), DOES_NOTHING)
            + 2.0 * NAME * survey.support(node, Part::Head)
    }

    /// How far a node's flesh reaches from it, both ways along one of the trunk's axes.
    fn extent(&self, node: NodeId, axis: usize) -> (f64, f64) {
        let pose = self.survey.shape();
        let along = (pose[node].rotation.conjugate() * self.axes(pose)[axis] * pose[node].scale).as_vec3();
        let reaches = self.survey.flesh[node].points.iter().map(|point| f64::from(point.dot(along)));
        reaches.fold((0.0, 0.0), |(least, most), reach| (reach.min(least), reach.max(most)))
    }

    /// A last joint that carries the top of this one's skull. It is told from a head on a second neck joint
    /// by this one's flesh being as deep as its own, which a neck's is not.
    fn crown(&self, node: NodeId) -> Option<NodeId> {
        let depth = |node: NodeId| self.extent(node, 2).1 - self.extent(node, 2).0;
        let &[_, last] = self.survey.tree.subtree(node) else { return None };
        (self.neck(node).next().is_some() && depth(last) > 0.0 && depth(node) > SKULL_DEPTH * depth(last))
            .then_some(last)
    }

    fn skull_share(&self, node: NodeId) -> f64 {
        std::iter::once(node).chain(self.crown(node)).map(|node| self.survey.flesh[node].share).sum()
    }
}
