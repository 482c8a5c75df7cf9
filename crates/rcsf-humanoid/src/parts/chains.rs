//! Finds the chains under a hand or foot that can be digits, and the knuckle of each.

use glam::DVec3;
use rcsf_scene::NodeId;
use rcsf_skeleton::{Finger, Joint, Part, Segment};

use super::Assigner;
use crate::geometry::median;
use crate::names::Word;

/// Last joints below a hand or foot that are looked at, and the joints in one digit.
pub const MOST_CHAINS: usize = 32;
pub const LONGEST_CHAIN: usize = 10;
/// A first joint is a metacarpal if it is nearer the wrist than this share of its own bone: in a digit of
/// four working joints, and in one of three. A knuckle is two or three of its bones away.
pub const METACARPAL_START: [f64; 2] = [1.1, 0.3];
/// A chain that reaches this many times as far as the middling one is a held prop.
const LONGEST_DIGIT: f64 = 2.2;
/// Joints within this share of the hand's or foot's reach of each other are in one place.
const COINCIDENT: f64 = 1e-3;

/// One branch of a hand or foot.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The joints that no other chain shares, and any markers after them.
    pub nodes: Vec<NodeId>,
    /// How many of those are joints.
    pub joints: usize,
    /// Index of the knuckle, were this a finger.
    pub knuckle: usize,
}

impl<B> Assigner<'_, B> {
    /// The branches under `root` that can be digits.
    pub(super) fn chains(&self, root: NodeId, wrist: DVec3) -> Vec<Chain> {
        let (survey, tree) = (self.survey, &self.survey.tree);
        let is_no_digit =
            |node: NodeId| survey.name(node).is_auxiliary() || survey.name(node).says(Word::Twist);
        let leads_to_one = |node: NodeId| {
            tree.subtree(node)
                .iter()
                .take(MOST_CHAINS)
                .any(|&below| survey.name(below).finger().is_some() && !is_no_digit(below))
        };
        let usable = |node: NodeId| !is_no_digit(node) || leads_to_one(node);
        let mut paths: Vec<Vec<NodeId>> = Vec::new();
        let mut stack: Vec<Vec<NodeId>> =
            tree.children(root).filter(|&n| usable(n)).map(|node| vec![node]).collect();
        while let Some(path) = stack.pop().filter(|_| paths.len() < MOST_CHAINS) {
            let next: Vec<NodeId> =
                tree.children(path[path.len() - 1]).filter(|&node| usable(node)).take(MOST_CHAINS).collect();
            if next.is_empty() || path.len() == LONGEST_CHAIN {
                paths.push(path);
            } else {
                stack.extend(next.into_iter().map(|node| [&path[..], &[node]].concat()));
            }
        }

        // A control rig lays idle copies over the digits that work.
        let works = |path: &Vec<NodeId>| {
            path.last().is_some_and(|&last| {
                survey.is_live(last)
                    || survey.is_dead_end(last) && path.len() > 2 && survey.is_live(path[path.len() - 2])
            })
        };
        let working: Vec<NodeId> = paths.iter().filter(|path| works(path)).flatten().copied().collect();
        let is_copy = |node: NodeId| {
            !working.contains(&node)
                && working.iter().any(|&other| survey.distance(node, other) < COINCIDENT * survey.reach(root))
        };
        paths.retain(|path| works(path) || path.iter().filter(|&&node| is_copy(node)).count() < 2);

        // Palm bones, sockets and helpers hang among the digits, but have fewer joints of their own.
        let chains = |paths: &[Vec<NodeId>]| -> Vec<Chain> {
            paths.iter().map(|path| self.chain(path, paths, wrist)).collect()
        };
        let bones = |chain: &Chain| {
            let joints = &chain.nodes[..chain.joints];
            let apart = joints
                .windows(2)
                .filter(|pair| survey.distance(pair[0], pair[1]) > COINCIDENT * survey.reach(root));
            let bones = apart
                .filter(|pair| !survey.has_flesh || !survey.is_dead_end(pair[1]) || joints.len() > 2)
                .count();
            bones + usize::from(!joints.is_empty())
        };
        let reach = |path: &Vec<NodeId>| survey.position(path[path.len() - 1]).distance(wrist);
        let middling = median(paths.iter().map(reach)).unwrap_or_default();
        let counts: Vec<usize> = chains(&paths).iter().map(bones).collect();
        let least = counts.iter().copied().max().unwrap_or(0).clamp(1, 2);
        let kept = paths.iter().zip(counts).filter(|(path, count)| {
            (*count >= least || (*count > 0 && paths.len() <= 2)) && reach(path) <= LONGEST_DIGIT * middling
        });
        chains(&kept.map(|(path, _)| path.clone()).collect::<Vec<_>>())
    }

    fn chain(&self, path: &[NodeId], all: &[Vec<NodeId>], wrist: DVec3) -> Chain {
        let survey = self.survey;
        let shared = |node: &NodeId| all.iter().filter(|other| other.contains(node)).count() > 1;
        let nodes: Vec<NodeId> = path.iter().copied().skip_while(shared).collect();
        let is_marker = |node: NodeId| survey.is_end_site(node) || survey.name(node).says(Word::Tip);
        let joints =
            nodes.iter().take_while(|&&node| !is_marker(node) || survey.flesh[node].share > 0.0).count();
        // A mitten's one finger may start as near the wrist as a metacarpal, so there an idle last joint is a tip.
        let ends_idle = all.len() <= 2
            && survey.has_flesh
            && nodes[..joints].last().is_some_and(|&last| survey.is_dead_end(last));
        let working = joints - usize::from(ends_idle);
        let starts_in_palm = joints >= 2 && {
            let (from_wrist, own) =
                (survey.position(nodes[0]).distance(wrist), survey.distance(nodes[0], nodes[1]));
            let beside = |other: &&Vec<NodeId>| {
                other.iter().any(|&n| !path.contains(&n) && survey.distance(n, nodes[0]) < 0.01 * from_wrist)
            };
            survey.name(nodes[0]).says(Word::Palm)
                || from_wrist < METACARPAL_START[usize::from(working < 4)] * own
                || (joints > 3 && all.iter().filter(beside).count() > 1)
        };
        // H-Anim has a joint in the wrist before the metacarpal, which is a digit's longest bone.
        let bone = |to: usize| {
            survey
                .position(nodes[to])
                .distance(to.checked_sub(1).map_or(wrist, |from| survey.position(nodes[from])))
        };
        let starts_in_wrist = working >= 5 && bone(2) > bone(1).max(bone(0));
        let by_place = if starts_in_wrist { 2 } else { usize::from(starts_in_palm) };
        let is_thumb = nodes.iter().any(|&node| survey.name(node).finger() == Some(Finger::Thumb));
        let known = self.known_place(&nodes, if is_thumb { Segment::Metacarpal } else { Segment::Proximal });
        Chain { knuckle: known.unwrap_or(by_place), nodes, joints }
    }

    pub(super) fn middle(&self, chain: &Chain) -> DVec3 {
        let last = chain.joints.clamp(chain.knuckle + 1, chain.knuckle + 3) - 1;
        self.survey.position(chain.nodes[chain.knuckle]).midpoint(self.survey.position(chain.nodes[last]))
    }

    /// Which of a digit's nodes a pin or a known rig's name says is this segment.
    pub(super) fn known_place(&self, nodes: &[NodeId], segment: Segment) -> Option<usize> {
        let role = |node: NodeId| self.survey.pins[node].or(self.survey.name(node).listed).map(Joint::part);
        nodes
            .iter()
            .position(|&node| matches!(role(node), Some(Part::Digit(_, _, known)) if known == segment))
    }
}
