//! Names the rest of a body's joints, once its limbs and head are known.

mod chains;
mod digits;
mod face;
mod followers;
mod limbs;
mod trunk;

use std::collections::BTreeMap;

use glam::DVec3;
use rcsf_scene::{Error, ErrorKind, NodeId, Result};
use rcsf_skeleton::{Joint, Part, Side};

use crate::map::Pins;
use crate::search::{Body, score};
use crate::survey::Survey;
use crate::{Evidence, LimbKind, Match};
pub use followers::{Follower, followers};

/// The confidence in a joint that follows from its place alone, such as a spine joint or a clavicle.
const PLAIN: f64 = 0.95;
/// The same for a joint whose place is only suggestive, such as a nameless finger or eye.
const LIKELY: f64 = 0.8;
/// The share of the doubt that is left when the joint's name agrees.
const DOUBT_WITH_NAME: f64 = 0.2;

/// Joints and their nodes, each used once.
pub struct Assignment {
    pub joints: BTreeMap<Joint, Match>,
    pub roles: Vec<Option<Joint>>,
}

impl Assignment {
    pub fn node(&self, joint: impl Into<Joint>) -> Option<NodeId> {
        self.joints.get(&joint.into()).map(|found| found.node)
    }
}

/// Fills an [`Assignment`]. The first claim on a joint or a node stands, and pins come first.
struct Assigner<'a, B = &'a Body> {
    survey: &'a Survey<'a>,
    /// Nothing, for a lone hand.
    body: B,
    /// The confidence in the body as a whole, and in which side is its left.
    sure: [f64; 2],
    pins: &'a Pins,
    found: Assignment,
}

pub fn assign(survey: &Survey<'_>, body: &Body, pins: &Pins) -> Result<Assignment> {
    let mut assigner =
        Assigner::new(survey, body, [body.margin, body.sides_margin].map(score::confidence), pins);
    for side in Side::BOTH {
        LimbKind::BOTH.into_iter().for_each(|kind| assigner.limb(kind, side));
    }
    assigner.trunk();
    for side in Side::BOTH {
        assigner.shoulder(side);
        assigner.fingers(side);
        assigner.toes(side);
        LimbKind::BOTH.into_iter().for_each(|kind| assigner.twists(kind, side));
    }
    assigner.face();
    assigner.check()?;
    Ok(assigner.found)
}

/// A lone hand's wrist and digits.
pub fn assign_hand(survey: &Survey<'_>, wrist: NodeId, side: Side, pins: &Pins) -> Assignment {
    /// An arm is about this many hands long.
    const ARM: f64 = 3.0;
    let mut assigner = Assigner::new(survey, (), [1.0; 2], pins);
    assigner.claim(Part::Hand(side), wrist, PLAIN);
    assigner.digits(side, (wrist, survey.position(wrist)), DVec3::Z * ARM * survey.reach(wrist));
    assigner.found.joints.values_mut().for_each(|own| own.evidence.retain(|&why| why != Evidence::Symmetry));
    assigner.found
}

impl<'a, B> Assigner<'a, B> {
    fn new(survey: &'a Survey<'a>, body: B, sure: [f64; 2], pins: &'a Pins) -> Self {
        let pinned = pins.iter().filter_map(|(&joint, pin)| {
            pin.map(|(node, why)| (joint, Match { node, confidence: 1.0, evidence: vec![why] }))
        });
        let found = Assignment { joints: pinned.collect(), roles: survey.pins.clone() };
        Self { survey, body, sure, pins, found }
    }

    fn node(&self, part: Part) -> Option<NodeId> {
        self.found.node(part)
    }

    fn is_free(&self, node: NodeId) -> bool {
        self.found.roles[node].is_none()
    }

    /// Gives a joint to a node, unless either is taken. `confidence` is from the geometry, before names.
    fn claim(&mut self, joint: impl Into<Joint>, node: NodeId, confidence: f64) {
        let (joint, survey) = (joint.into(), self.survey);
        if !self.is_free(node) || self.pins.contains_key(&joint) || self.found.joints.contains_key(&joint) {
            return;
        }
        let name = survey.name(node);
        let listed = name.listed == Some(joint);
        let named = match joint.part() {
            _ if joint.twist().is_some() => name.says(crate::names::Word::Twist),
            Part::Digit(_, digit, _) => name.finger() == Some(digit.finger),
            Part::Chest => name.support(Part::Spine) > 0.0,
            part => name.support(part) > 0.0,
        };
        let signs = [
            (Evidence::KnownRig, listed),
            (Evidence::Name, named && !listed),
            (Evidence::Structure, true),
            (Evidence::Symmetry, joint.side().is_some() && joint.is_core()),
            (Evidence::Skin, survey.has_flesh && survey.flesh[node].deforms),
            (Evidence::Motion, !survey.has_flesh && survey.moves[node]),
        ];
        let evidence =
            signs.into_iter().filter_map(|(evidence, present)| present.then_some(evidence)).collect();
        let own = 1.0 - (1.0 - confidence) * if listed || named { DOUBT_WITH_NAME } else { 1.0 };
        let confidence = own * if joint.side().is_some() { self.sure[1] } else { 1.0 } * self.sure[0];
        self.found.joints.insert(joint, Match { node, confidence, evidence });
        self.found.roles[node] = Some(joint);
    }

    /// Gives a chain of nodes the series that starts at `first`: `Neck`, `Neck1` and so on.
    fn claim_series(&mut self, first: Joint, nodes: &[NodeId], confidence: f64) {
        for (&node, number) in nodes.iter().zip(first.number()..u16::MAX) {
            self.claim(first.numbered(number), node, confidence);
        }
    }

    /// Refuses a map that takes away a joint that every body needs, or that puts joints out of order.
    fn check(&self) -> Result<()> {
        let fault =
            |cause: String| Error::new(ErrorKind::InvalidOption, cause).with_remedy("Correct the joint map");
        let node = |part: Part| {
            self.node(part).ok_or_else(|| fault(format!("no node is left for {}", Joint::new(part))))
        };
        let (tree, hips) = (&self.survey.tree, node(Part::Hips)?);
        let below = |above: Part, part: Part| match self.node(part) {
            Some(own) if !tree.contains(node(above)?, own) => {
                Err(fault(format!("{} is not below {}", Joint::new(part), Joint::new(above))))
            }
            _ => Ok(()),
        };
        below(Part::Hips, Part::Head)?;
        for [upper, lower, end] in LimbKind::with_sides().map(|(kind, side)| kind.parts(side)) {
            node(lower)?;
            below(Part::Hips, upper)?;
            below(upper, lower)?;
            // A hand or foot may hang from the root, but from no other part of the body.
            if self.node(end).is_some_and(|end| tree.contains(hips, end) || tree.contains(end, hips)) {
                below(lower, end)?;
            }
        }
        Ok(())
    }
}
