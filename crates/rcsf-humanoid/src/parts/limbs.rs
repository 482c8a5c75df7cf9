//! The limbs' own joints, the clavicles, and the joints that spread a limb's roll.

use rcsf_scene::NodeId;
use rcsf_skeleton::{Joint, Part, Side};

use super::{Assigner, LIKELY, PLAIN};
use crate::LimbKind;
use crate::geometry::{best_by, distance_to_segment, fraction_along};
use crate::names::Word;
use crate::search::SAME_PLACE;
use crate::search::score::{confidence, sign};

/// How far a twist joint may lie off its bone, as a share of the bone's length.
const OFF_THE_BONE: f64 = 0.12;
/// Where along an upper and a lower bone a twist joint lies. Helpers at the elbow or knee serve the bend.
const ALONG_THE_BONE: [std::ops::Range<f64>; 2] = [-0.05..0.92, 0.1..0.92];
/// No rig has more twist joints on one bone than this.
const MOST_TWISTS: usize = 8;

impl Assigner<'_> {
    pub(super) fn limb(&mut self, kind: LimbKind, side: Side) {
        let (limb, parts) = (self.body.limb(kind, side), kind.parts(side));
        let mut joints = limb.joints();
        if kind == LimbKind::Arm {
            joints[2] = limb.end.map(|hand| self.bending_wrist(hand, limb.length()));
        }
        for ((part, node), margin) in parts.into_iter().zip(joints).zip(self.body.pair(kind).margins) {
            node.inspect(|&node| self.claim(part, node, confidence(margin)));
        }
        for bone in parts.windows(2) {
            if let (Some(start), Some(end)) = (self.node(bone[0]), self.node(bone[1])) {
                self.claim_between(bone[0], start, end);
            }
        }
    }

    /// Gives the joints between two others to the first one's series.
    pub(super) fn claim_between(&mut self, part: Part, start: NodeId, end: NodeId) {
        if self.survey.tree.contains(start, end) {
            let mut between = self.survey.tree.path_below(start, end);
            between.retain(|&node| node != end && self.survey.flagged[node]);
            self.claim_series(Joint::new(part).numbered(1), &between, PLAIN);
        }
    }

    /// CMU's skeleton has two joints at the wrist: the first only rolls, and the second bends.
    fn bending_wrist(&self, hand: NodeId, arm_length: f64) -> NodeId {
        let survey = self.survey;
        let second = survey.longest_child(hand).filter(|&child| {
            survey.distance(hand, child) < 0.1 * SAME_PLACE * arm_length
                && survey.moves[child]
                && !survey.has_flesh
                && survey.tree.children(hand).count() <= 2
                && survey.tree.children(child).count() <= 1
        });
        second.unwrap_or(hand)
    }

    pub(super) fn shoulder(&mut self, side: Side) {
        let (survey, arms) = (self.survey, self.body.pair(LimbKind::Arm));
        let Some(upper) = self.node(Part::UpperArm(side)) else { return };
        let mut path = survey.tree.path_below(arms.fork, upper);
        path.retain(|&node| self.is_free(node));
        // Some rigs reach the clavicle through a connector, which starts on the spine and does nothing.
        let shape = survey.shape();
        let off_the_spine = |node: NodeId| {
            let across = arms.across(shape);
            ((shape[node].position - arms.middle(shape)).dot(across) / across.length_squared()).abs()
                > SAME_PLACE
        };
        let score = |&node: &NodeId| {
            2.0 * survey.support(node, Part::Shoulder(side))
                + sign(survey.is_live(node), 1.0)
                + sign(off_the_spine(node), 0.5)
        };
        if let Some(best) = best_by(path.iter().copied(), score) {
            // Where a known rig's names for the girdle's joints are out of order, the hierarchy decides.
            let in_girdle = |node: NodeId| {
                survey.name(node).listed.is_some_and(|joint| joint.part() == Part::Shoulder(side))
            };
            let first = path.into_iter().find(|&node| node == best || in_girdle(node));
            self.claim(Part::Shoulder(side), first.unwrap_or(best), PLAIN);
        }
        if let Some(shoulder) = self.node(Part::Shoulder(side)) {
            self.claim_between(Part::Shoulder(side), shoulder, upper);
        }
    }

    /// Side branches that lie on a limb's bones, numbered from the trunk outwards.
    pub(super) fn twists(&mut self, kind: LimbKind, side: Side) {
        let survey = self.survey;
        for (bone, range) in kind.parts(side).windows(2).zip(ALONG_THE_BONE) {
            let (Some(joint), Some(next)) = (self.node(bone[0]), self.node(bone[1])) else { continue };
            let (start, end) = (survey.position(joint), survey.position(next));
            let along = |node: NodeId| fraction_along(survey.position(node), start, end);
            let on_bone = |node: NodeId| {
                distance_to_segment(survey.position(node), start, end) < OFF_THE_BONE * start.distance(end)
            };
            let spreads =
                |node: NodeId| range.contains(&along(node)) && on_bone(node) && !survey.is_dead_end(node);

            let is_twist = |node: NodeId| {
                let name = survey.name(node);
                let by_place = spreads(node) || survey.tree.children(node).any(spreads);
                let by_name = name.says(Word::Twist) && !name.says(Word::Tip) && !name.is_auxiliary();
                on_bone(node)
                    && !survey.is_end_site(node)
                    && (by_name || (by_place && !name.is_auxiliary() && !name.says(Word::Tip)))
            };

            let mut twists: Vec<NodeId> = Vec::new();
            let mut stack: Vec<NodeId> = survey.tree.children(joint).collect();
            while let Some(node) = stack.pop().filter(|_| twists.len() < MOST_TWISTS) {
                if self.is_free(node) && !survey.tree.contains(node, next) && is_twist(node) {
                    twists.push(node);
                    stack.extend(survey.tree.children(node));
                }
            }
            twists.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
            for (node, number) in twists.into_iter().zip(0..) {
                self.claim(Joint::new(bone[0]).with_twist(Some(number)), node, LIKELY);
            }
        }
    }
}
