//! Fingers and toes: which chain is which digit.

use glam::DVec3;
use rcsf_scene::NodeId;
use rcsf_skeleton::{Digit, Extremity, Finger, Joint, Part, Prefix, Prefixes, Segment, Side};

use super::chains::{Chain, LONGEST_CHAIN, METACARPAL_START, MOST_CHAINS};
use super::{Assigner, LIKELY, PLAIN};
use crate::LimbKind;
use crate::geometry::{best_by, degrees_between, mean};
use crate::names::Word;
use crate::search::SAME_PLACE;
use crate::search::score::sign;

/// The least score of [`Assigner::thumbness`] for a thumb, in a hand of one digit, of two, and so on.
/// Little fingers reach about 1. A hand of two digits nearly always has a thumb, and one of five always.
const LEAST_THUMB: [f64; 5] = [1.5, 0.3, 1.5, 1.5, f64::NEG_INFINITY];
/// What a chain of one or two joints loses as a thumb, in a hand that has more chains than digits.
const LIKELY_A_PROP: f64 = 2.0;
/// Neighbouring fingers' bones differ by less than this share of their length, even when one is curled a little.
const STRAY: f64 = 0.6;
/// The ball of the foot is at least this far from the ankle, as a share of the shin.
const NEAREST_BALL: f64 = 0.14;

impl Assigner<'_> {
    pub(super) fn fingers(&mut self, side: Side) {
        let (survey, arm) = (self.survey, self.body.limb(LimbKind::Arm, side));
        let (root, wrist) = match self.node(Part::Hand(side)) {
            Some(hand) => (hand, survey.position(hand)),
            None => (arm.lower, arm.points(survey, survey.shape())[2]),
        };
        self.digits(side, (root, wrist), self.body.forward(survey.shape()) * arm.length());
    }

    pub(super) fn toes(&mut self, side: Side) {
        let (survey, leg) = (self.survey, self.body.limb(LimbKind::Leg, side));
        let Some(foot) = self.node(Part::Foot(side)) else { return };
        let far_enough = |node: NodeId| survey.distance(foot, node) >= NEAREST_BALL * leg.lengths[1];
        let alone = |node: NodeId| {
            let fan = survey.tree.parent(node).into_iter().flat_map(|parent| survey.tree.children(parent));
            fan.filter(|&other| far_enough(other) && survey.is_live(other)).take(3).count() < 3
        };
        let below = survey.tree.subtree(foot).iter().copied().take(MOST_CHAINS * LONGEST_CHAIN);
        let named = best_by(
            below.filter(|&n| !Finger::ALL.iter().any(|&one| survey.name(n).says(Word::Digit(one)))),
            |&node| survey.support(node, Part::Toes(side)),
        );
        let ball = named.filter(|&node| survey.support(node, Part::Toes(side)) >= 1.0).or_else(|| {
            let weighted = || survey.longest_child(foot).filter(|&node| survey.flesh[node].share > 0.0);
            let first = survey.longest_line(foot).find(|&node| far_enough(node)).or_else(weighted);
            first.filter(|&node| survey.support(node, Part::Toes(side)) > -1.0)
        });
        if let Some(ball) = ball.filter(|&ball| !survey.is_end_site(ball) && alone(ball)) {
            self.claim(Part::Toes(side), ball, PLAIN);
        }
        let ball = self.node(Part::Toes(side));
        ball.inspect(|&ball| self.claim_between(Part::Foot(side), foot, ball));

        let mut chains = self.chains(ball.unwrap_or(foot), survey.position(foot));
        if chains.len() < if ball.is_some() { 2 } else { 3 } {
            let tip = ball
                .and_then(|ball| survey.longest_child(ball))
                .filter(|&tip| survey.distance(ball.unwrap_or(foot), tip) > 0.0);
            tip.inspect(|&tip| self.claim(Part::ToesTip(side), tip, PLAIN));
            return;
        }
        let inwards = -side.sign() * self.body.pair(LimbKind::Leg).across(survey.shape()).normalize_or_zero();
        self.sort_away_from(&mut chains, survey.position(foot) + inwards * 10.0 * leg.length());
        if chains.len() >= 5 || survey.name(chains[0].nodes[0]).finger() == Some(Finger::Thumb) {
            let hallux = chains.remove(0);
            let start = self.known_place(&hallux.nodes, Segment::Proximal).unwrap_or(0);
            self.claim_digit(
                side,
                Digit::of_foot(Finger::Thumb),
                &hallux,
                start,
                &Finger::Thumb.segments()[1..],
            );
        }
        for (chain, digit) in chains.iter().zip(self.name_digits(&chains, Extremity::Foot)) {
            self.claim_digit(
                side,
                digit,
                chain,
                self.known_place(&chain.nodes, Segment::Proximal).unwrap_or(0),
                &Finger::Index.segments()[1..],
            );
        }
    }
}

impl<B> Assigner<'_, B> {
    /// The digits under `root`. `front` points to the side that a thumb would be on, and is as long as the arm.
    pub(super) fn digits(&mut self, side: Side, (root, wrist): (NodeId, DVec3), front: DVec3) {
        let survey = self.survey;
        let mut chains = self.chains(root, wrist);
        let thumb = best_by(0..chains.len(), |&i| self.thumbness(&chains, i, wrist));
        let thumb = thumb
            .filter(|&i| self.thumbness(&chains, i, wrist) > LEAST_THUMB[chains.len().min(5) - 1])
            .map(|i| chains.remove(i));
        self.drop_strays(&mut chains, wrist);
        // One short chain is a marker at the knuckles or a socket, unless it is a mitten.
        if let [only] = &chains[..] {
            let first = survey.name(only.nodes[0]);
            let named = first.finger().is_some() || first.says(Word::AnyFinger);
            let mitten = survey.has_flesh && survey.is_live(only.nodes[0]) && (named || thumb.is_some());
            if !mitten && only.joints < if named || thumb.is_some() { 2 } else { 3 } {
                chains.clear();
            }
        }
        self.sort_away_from(&mut chains, thumb.as_ref().map_or(wrist + front, |thumb| self.middle(thumb)));
        if let Some(thumb) = &thumb {
            // A fourth joint in front of a thumb is a connector, if it lies where another digit starts.
            let connects = |other: &Chain| {
                survey.distance(other.nodes[0], thumb.nodes[0]) < 0.1 * SAME_PLACE * front.length()
            };
            let start = self.known_place(&thumb.nodes, Segment::Metacarpal);
            let start = start.unwrap_or(usize::from(thumb.joints > 3 && chains.iter().any(connects)));
            self.claim_digit(side, Digit::of_hand(Finger::Thumb), thumb, start, Finger::Thumb.segments());
        }
        for (chain, digit) in chains.iter().zip(self.name_digits(&chains, Extremity::Hand)) {
            self.claim_digit(side, digit, chain, chain.knuckle, &Finger::Index.segments()[1..]);
            let before = survey.tree.parent(chain.nodes[chain.knuckle]).filter(|&palm| {
                let to_knuckle = survey.distance(palm, chain.nodes[chain.knuckle]);
                let carries_all =
                    chains.len() > 1 && chains.iter().all(|other| survey.tree.contains(palm, other.nodes[0]));
                palm != root
                    && !carries_all
                    && survey.position(palm).distance(wrist) < METACARPAL_START[0] * to_knuckle
            });
            before.inspect(|&palm| self.claim(Part::Digit(side, digit, Segment::Metacarpal), palm, LIKELY));
        }
    }

    /// The finger that a pin or a name says that a chain is.
    fn named_finger(&self, chain: &Chain) -> Option<Finger> {
        let knuckle = chain.nodes[chain.knuckle];
        match self.survey.pins[knuckle].map(Joint::part) {
            Some(Part::Digit(_, digit, _)) => Some(digit.finger),
            _ => self.survey.name(knuckle).finger(),
        }
    }

    /// Drops chains that are no named finger and do not lie as the others do: a held prop, or a cuff.
    fn drop_strays(&self, chains: &mut Vec<Chain>, wrist: DVec3) {
        let bones = |chain: &Chain| {
            let knuckle = self.survey.position(chain.nodes[chain.knuckle]);
            [knuckle - wrist, self.middle(chain) - knuckle]
        };
        let all: Vec<[DVec3; 2]> = chains.iter().map(bones).collect();
        let alike = |a: DVec3, b: DVec3| a.distance(b) <= STRAY * a.length().max(b.length());
        let has_company = |own: [DVec3; 2]| {
            all.iter().filter(|other| alike(own[0], other[0]) && alike(own[1], other[1])).count() > 1
        };
        if all.iter().any(|&own| has_company(own)) {
            chains.retain(|chain| self.named_finger(chain).is_some() || has_company(bones(chain)));
        }
    }

    /// Gives the chain's nodes from `start` on the segments in turn. A marker after the joints is the tip.
    fn claim_digit(&mut self, side: Side, digit: Digit, chain: &Chain, start: usize, segments: &[Segment]) {
        for (place, &segment) in (start..chain.nodes.len()).zip(segments) {
            let segment = if place < chain.joints { segment } else { Segment::Tip };
            self.claim(Part::Digit(side, digit, segment), chain.nodes[place], LIKELY);
        }
    }

    /// A thumb points away from the other digits, and both starts and ends nearer the wrist.
    fn thumbness(&self, chains: &[Chain], which: usize, wrist: DVec3) -> f64 {
        let survey = self.survey;
        let named = self.named_finger(&chains[which]);
        // Among three or more digits the shape is plain, and outweighs a name.
        let worth = match chains.len() {
            _ if survey.pins[chains[which].nodes[chains[which].knuckle]].is_some() => 20.0,
            0..3 => 2.5,
            _ => 0.7,
        };
        let named = named.map_or(0.0, |finger| if finger == Finger::Thumb { worth } else { -worth });
        let others = || chains.iter().enumerate().filter(|&(i, _)| i != which).map(|(_, chain)| chain);
        let nearer = |place: &dyn Fn(&Chain) -> DVec3| {
            let usual = mean(others().map(|other| place(other).distance(wrist)));
            sign(usual > 0.0, 1.0 - place(&chains[which]).distance(wrist) / usual)
        };
        let splay = mean(survey.views().iter().map(|view| {
            let direction = |chain: &Chain| {
                let first = &view[chain.nodes[chain.knuckle]];
                let next =
                    chain.nodes.get(chain.knuckle + 1).map(|&next| view[next].position - first.position);
                next.or_else(|| Some(first.vector(survey.flesh[chain.nodes[chain.knuckle]].tip()?)))
                    .unwrap_or_default()
                    .normalize_or_zero()
            };
            degrees_between(direction(&chains[which]), others().map(direction).sum())
        }));
        named - sign(chains.len() > 5 && chains[which].joints < 3, LIKELY_A_PROP)
            + splay.min(60.0) / 40.0
            + 3.0 * nearer(&|chain| survey.position(chain.nodes[chain.knuckle]))
            + 2.0 * nearer(&|chain| self.middle(chain))
    }

    /// Orders digits along their knuckles, starting at the end nearer to `point`.
    fn sort_away_from(&self, chains: &mut [Chain], point: DVec3) {
        let knuckle = |chain: &Chain| self.survey.position(chain.nodes[chain.knuckle]);
        let places: Vec<DVec3> =
            chains.iter().map(|chain| knuckle(chain).lerp(self.middle(chain), 0.2)).collect();
        let spans = places.iter().flat_map(|&a| places.iter().map(move |&b| (a, b)));
        let Some((a, b)) = best_by(spans, |(a, b)| a.distance_squared(*b)) else { return };
        // The line between the outer knuckles may slant along the hand, so only its part across the hand counts.
        let root = self.survey.tree.common_ancestor(chains[0].nodes[0], chains[chains.len() - 1].nodes[0]);
        let along = root.and_then(|root| (a.midpoint(b) - self.survey.position(root)).try_normalize());
        let across = along.map_or(b - a, |along| (b - a).reject_from_normalized(along));
        let across = across * (a.midpoint(b) - point).dot(across).signum();
        let place = |chain: &Chain| knuckle(chain).lerp(self.middle(chain), 0.2).dot(across);
        chains.sort_by(|a, b| place(a).total_cmp(&place(b)));
    }

    /// Digits other than the thumb keep their own names, if those are in order. Otherwise they take names from
    /// the thumb's side. One that is left over is named after its neighbour, as its `Pre` or `Post` digit.
    fn name_digits(&self, chains: &[Chain], extremity: Extremity) -> Vec<Digit> {
        let mut fingers: Vec<Option<Finger>> = chains.iter().map(|chain| self.named_finger(chain)).collect();
        let named: Vec<Finger> = fingers.iter().flatten().copied().collect();
        if named.len() < chains.len().min(4)
            || !named.is_sorted_by(|a, b| a < b)
            || named.contains(&Finger::Thumb)
        {
            fingers = (1..=chains.len()).map(|place| Finger::ALL.get(place).copied()).collect();
        }
        let name = |place: usize| {
            let before =
                (0..=place).rev().find_map(|other| Some((fingers[other]?, Prefix::Post, place - other)));
            let after = || {
                (place..fingers.len()).find_map(|other| Some((fingers[other]?, Prefix::Pre, other - place)))
            };
            let (finger, prefix, count) = before.or_else(after)?;
            let prefixes = (0..count).try_fold(Prefixes::NONE, |prefixes, _| prefixes.followed_by(prefix))?;
            Some(Digit { extremity, finger, prefixes })
        };
        (0..chains.len()).map_while(name).collect()
    }
}
