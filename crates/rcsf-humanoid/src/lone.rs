//! Hands that have no body: a glove, a pair of arms, or the head and hands of a VR avatar.

use std::collections::BTreeMap;

use glam::DVec3;
use rcsf_scene::{Code, Hierarchy, NodeId, Placement, Report, Result};
use rcsf_skeleton::hand::{Layout, NamedHand, find_named, palm_directions};
use rcsf_skeleton::{Finger, Joint, Part, Side};

use crate::geometry::{degrees_between, mean};
use crate::map::Pins;
use crate::parts::{self, Assignment};
use crate::search::score::confidence;
use crate::survey::Survey;
use crate::{Evidence, Follower, Humanoid, Match, posing};

const SIDE_UNSURE: Code = Code::warning("hand-side-unsure");

/// Two arms and a trunk have about this many working joints. A rig with more is a body that could not be read.
const MOST_OTHER_JOINTS: usize = 14;
/// A hand has under this many nodes, with all its markers and helpers.
const MOST_NODES: usize = 120;
/// Forks that are tried as a wrist, which bounds the work on a scene of many things.
const MOST_FORKS: usize = 64;
/// Degrees that a knuckle lies from the palm's direction, at most. An animal's legs and tail lie all round.
const WIDEST_PALM: f64 = 50.0;
/// Degrees that a finger's first bone lies from the others', at most, however they are curled and spread.
const WIDEST_SPREAD: f64 = 45.0;
/// Fewer fingers than this beside the thumb need names to tell them from an animal's neck and legs.
const FEWEST_NAMELESS_FINGERS: usize = 3;
/// What a palm length of curl is worth as evidence of the side, and what names are. A relaxed hand curls by a third.
const SIDE_EVIDENCE: [f64; 2] = [20.0, 3.0];
/// Under this much evidence the side is named in a warning.
const SURE_OF_SIDE: f64 = 1.0;
/// The evidence of a joint map, which outweighs any other.
const PINNED_SIDE: f64 = 1e3;

/// One hand's joints, as the left one's until its side is known.
struct Hand {
    joints: BTreeMap<Joint, Match>,
    /// The side that its names give.
    named: Option<Side>,
    /// Aux bones and the palm, each with the node that it goes with, and whether it lies on that.
    followers: Vec<(NodeId, NodeId, bool)>,
}

impl Hand {
    fn node(&self, part: Part) -> Option<NodeId> {
        self.joints.get(&part.into()).map(|found| found.node)
    }

    fn wrist(&self) -> NodeId {
        self.joints[&Part::Hand(Side::Left).into()].node
    }

    fn digit(&self, finger: Finger) -> impl DoubleEndedIterator<Item = NodeId> + '_ {
        let segments = finger.segments().iter().filter(move |&&segment| segment >= finger.knuckles()[0]);
        segments.filter_map(move |&segment| self.node(Part::finger(Side::Left, finger, segment)))
    }

    fn spokes(&self, pose: &[Placement]) -> Vec<DVec3> {
        let knuckles = Finger::ALL[1..].iter().filter_map(|&finger| self.digit(finger).next());
        knuckles.map(|knuckle| pose[knuckle].position - pose[self.wrist()].position).collect()
    }

    /// The evidence that it is a left hand: digits curl to the palm's side, and the thumb lies there.
    fn leftness(&self, survey: &Survey<'_>) -> f64 {
        let curl = |pose: &[Placement]| {
            let [along, back] = palm_directions(&self.spokes(pose), Side::Left)?;
            let ends = Finger::ALL.into_iter().filter_map(|finger| self.digit(finger).next_back());
            let heights = ends.map(|end| (pose[end].position - pose[self.wrist()].position).dot(back));
            Some(-mean(heights) / along.length())
        };
        let poses = survey.frames.iter().map(Vec::as_slice).chain([survey.shape()]);
        SIDE_EVIDENCE[0] * mean(poses.filter_map(curl))
            + SIDE_EVIDENCE[1] * self.named.map_or(0.0, Side::sign)
    }
}

/// The hands that have the names of SteamVR, OpenXR or WebXR, if they are all that the rig is.
pub fn by_names(
    survey: &Survey<'_>,
    hierarchy: &Hierarchy,
    pins: &Pins,
    report: &mut Report,
) -> Result<Option<Humanoid>> {
    let of_layout = |layout: Layout| {
        let named = find_named(survey.asset, hierarchy, layout.standard());
        (!named.is_empty())
            .then(|| (layout, named.iter().filter_map(|hand| from_named(hand, pins)).collect()))
    };
    let Some((layout, hands)) = Layout::ALL.into_iter().find_map(of_layout) else { return Ok(None) };
    assemble(survey, hierarchy, hands, Some(layout.name()), pins, report)
}

fn from_named(named: &NamedHand, pins: &Pins) -> Option<Hand> {
    let mut hand = Hand { joints: BTreeMap::new(), named: Some(named.side), followers: Vec::new() };
    for (row, &node) in named.table.joints.iter().zip(&named.nodes) {
        if let Some(role) = row.role {
            let is_free = |node: &NodeId| !pins.values().flatten().any(|pin| pin.0 == *node);
            let own = node.filter(is_free).map(|node| (node, Evidence::KnownRig));
            let found = pins.get(&role).copied().unwrap_or(own);
            let found = found.map(|(node, why)| Match { node, confidence: 1.0, evidence: vec![why] });
            hand.joints.extend(found.map(|found| (role.part().on(Side::Left).into(), found)));
        } else if let Some((node, leader)) = node.zip(row.follows.and_then(|leader| named.node(leader))) {
            hand.followers.push((node, leader, named.table.hand == Some(Layout::SteamVr)));
        }
    }
    hand.node(Part::Hand(Side::Left)).map(|_| hand)
}

/// The hands that the shape of the rig shows, if they are all that it is.
pub fn by_shape(
    survey: &Survey<'_>,
    hierarchy: &Hierarchy,
    pins: &Pins,
    report: &mut Report,
) -> Result<Option<Humanoid>> {
    let tree = &survey.tree;
    let is_fork =
        |&node: &NodeId| tree.children(node).nth(1).is_some() && tree.subtree(node).len() < MOST_NODES;
    let mut hands: Vec<Hand> = Vec::new();
    // The lowest first, since all that is above a wrist has its digits too.
    for fork in tree.order().iter().rev().copied().filter(is_fork).take(MOST_FORKS) {
        if hands.iter().all(|hand| !tree.contains(fork, hand.wrist())) {
            hands.extend(read_fork(survey, fork, pins));
        }
    }
    assemble(survey, hierarchy, hands, None, pins, report)
}

/// The hand whose digits part at this node, if they are a thumb and fingers that lie side by side.
fn read_fork(survey: &Survey<'_>, fork: NodeId, pins: &Pins) -> Option<Hand> {
    let is_wrist = |&node: &NodeId| survey.support(node, Part::Hand(Side::Left)) >= 1.0;
    let wrist = survey.tree.lineage(fork).take(2).find(is_wrist).unwrap_or(fork);
    let own = survey.tree.subtree(wrist);
    let pinned = own.iter().find_map(|&node| survey.pins[node]?.side());
    let found = parts::assign_hand(survey, wrist, pinned.unwrap_or(Side::Left), pins);
    let on_the_left = |(joint, found): (Joint, Match)| {
        own.contains(&found.node)
            .then(|| (if joint.side() == Some(Side::Right) { joint.mirrored() } else { joint }, found))
    };
    let sides = own.iter().filter_map(|&node| survey.name(node).side());
    let named = Some(mean(sides.map(Side::sign))).filter(|&sign| sign != 0.0);
    let hand = Hand {
        joints: found.joints.into_iter().filter_map(on_the_left).collect(),
        named: named.map(|sign| if sign > 0.0 { Side::Left } else { Side::Right }),
        followers: Vec::new(),
    };
    hand.node(Part::Hand(Side::Left))?;
    let (spokes, first_bone) = (hand.spokes(survey.shape()), |&finger: &Finger| {
        let mut places = hand.digit(finger).map(|node| survey.shape()[node].position);
        places.next().zip(places.next()).map(|(knuckle, next)| next - knuckle)
    });
    let bones = Vec::from_iter(Finger::ALL[1..].iter().filter_map(first_bone));
    let is_named =
        mean(hand.joints.iter().map(|(joint, found)| survey.support(found.node, joint.part()))) > 0.5;
    let fewest = if is_named || pinned.is_some() { 2 } else { FEWEST_NAMELESS_FINGERS };
    let is_hand = spokes.len() >= fewest
        && run_together(&spokes, WIDEST_PALM)
        && (is_named || run_together(&bones, WIDEST_SPREAD))
        && hand.digit(Finger::Thumb).nth(1).is_some();
    is_hand.then_some(hand)
}

/// Whether all directions lie within so many degrees of their mean.
fn run_together(directions: &[DVec3], degrees: f64) -> bool {
    let along: DVec3 = directions.iter().map(|direction| direction.normalize_or_zero()).sum();
    directions.iter().all(|&direction| degrees_between(direction, along) < degrees)
}

fn assemble(
    survey: &Survey<'_>,
    hierarchy: &Hierarchy,
    hands: Vec<Hand>,
    family: Option<&'static str>,
    pins: &Pins,
    report: &mut Report,
) -> Result<Option<Humanoid>> {
    if !(1..=2).contains(&hands.len()) || has_a_body(survey, &hands) {
        return Ok(None);
    }
    let leftness = |hand: &Hand| {
        let pinned = pins.iter().find(|(_, pin)| pin.is_some_and(|pin| pin.0 == hand.wrist()));
        pinned
            .and_then(|(joint, _)| joint.side())
            .map_or_else(|| hand.leftness(survey), |side| side.sign() * PINNED_SIDE)
    };
    let evidence = leftness(&hands[0]) - hands.get(1).map_or(0.0, leftness);
    let first = if evidence >= 0.0 { Side::Left } else { Side::Right };

    let mut found = Assignment { joints: BTreeMap::new(), roles: vec![None; survey.asset.nodes.len()] };
    for (hand, side) in hands.iter().zip([first, first.opposite()]) {
        for (&joint, own) in &hand.joints {
            let joint = if side == Side::Left { joint } else { joint.mirrored() };
            if found.roles[own.node].replace(joint).is_some() {
                return Ok(None);
            }
            found.joints.insert(
                joint,
                Match { confidence: own.confidence * confidence(evidence.abs()), ..own.clone() },
            );
        }
    }
    let Some(tree) = tree_by_roles(hierarchy, &found) else { return Ok(None) };
    if evidence.abs() < SURE_OF_SIDE {
        let (label, joint) = (survey.asset.node_label(hands[0].wrist()), Joint::new(Part::Hand(first)));
        report.add(SIDE_UNSURE, format!("neither its shape nor its names tell which hand it is, so {label:?} is taken for {joint}; a joint map corrects this"));
    }
    let follower = |&(node, leader, is_on_it): &(NodeId, NodeId, bool)| {
        let offset = survey.rest[leader].relative(&survey.rest[node]);
        let offset = if is_on_it { Placement { scale: offset.scale, ..Placement::IDENTITY } } else { offset };
        let is_free = found.roles[node].is_none() && !tree.contains(node, leader);
        is_free.then_some(Follower { node, leader, offset })
    };
    let followers = hands.iter().flat_map(|hand| &hand.followers).filter_map(follower).collect();
    let posed = posing::pose_hands(survey, hierarchy, tree, &found)?;
    Ok(Some(Humanoid {
        followers,
        joints: found.joints,
        roles: found.roles,
        family,
        hierarchy: hierarchy.clone(),
        flesh: survey.flesh.clone(),
        posed,
    }))
}

/// Whether the joints outside the hands are too many for arms and a trunk, are named as legs, or are two arms with a head
/// between them.
fn has_a_body(survey: &Survey<'_>, hands: &[Hand]) -> bool {
    let mut is_own = vec![false; survey.asset.nodes.len()];
    for hand in hands {
        let joints =
            hand.joints.values().map(|found| found.node).chain(hand.followers.iter().map(|own| own.0));
        joints.chain(survey.tree.subtree(hand.wrist()).iter().copied()).for_each(|node| is_own[node] = true);
    }
    let works =
        |node: NodeId| if survey.has_flesh { survey.is_live(node) } else { !survey.is_end_site(node) };
    let others = || survey.asset.node_ids().filter(|&node| !is_own[node] && survey.flagged[node]);
    let is_leg = |node: NodeId| survey.support(node, Part::LowerLeg(Side::Left)) > 0.0;
    let working = Vec::from_iter(others().filter(|&node| works(node)));
    if working.len() > MOST_OTHER_JOINTS || others().any(is_leg) {
        return true;
    }
    let carried = |node: NodeId| hands.iter().filter(|hand| survey.tree.contains(node, hand.wrist())).count();
    let is_of_arm = |node: NodeId| survey.tree.lineage(node).any(|above| carried(above) == 1);
    let is_head =
        |&node: &NodeId| carried(node) == 0 && !is_of_arm(node) && !survey.name(node).is_auxiliary();
    let arm_bones = working.iter().filter(|&&node| carried(node) == 1).count();
    hands.len() == 2 && arm_bones >= 4 && working.iter().any(is_head)
}

/// The hierarchy with each joint under the one before it. WebXR's and OpenXR's lie side by side. `None` if a joint
/// map has them in a circle.
fn tree_by_roles(hierarchy: &Hierarchy, found: &Assignment) -> Option<Hierarchy> {
    let parent = |node: NodeId| {
        let before =
            found.roles[node].and_then(|joint| joint.parent_among(|other| found.node(other).is_some()));
        let before = before.and_then(|joint| found.node(joint));
        before.filter(|&before| !hierarchy.contains(before, node)).or(hierarchy.parent(node))
    };
    Hierarchy::from_parents((0..found.roles.len()).map(NodeId).map(parent).collect()).ok()
}
