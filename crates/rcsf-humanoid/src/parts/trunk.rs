//! The hips, spine, neck and head.

use rcsf_scene::NodeId;
use rcsf_skeleton::bento::Stock;
use rcsf_skeleton::{Joint, Part};

use super::{Assigner, PLAIN};
use crate::LimbKind;
use crate::geometry::{best_by, fraction_along, mean};
use crate::search::score;

/// RCSF's Chest is the twelfth thoracic vertebra, this far from the hip joints to the neck.
const CHEST_HEIGHT: f64 = 0.525;
/// A joint this far below the thighs, as a share of the trunk, belongs to the pelvis and not the spine.
const BELOW_THIGHS: f64 = -0.1;
/// A fork this far above the shoulders, as a share of the trunk, may be the base of the neck.
const ABOVE_SHOULDERS: f64 = 1.04;
/// Unless its name says so, a joint must carry this share of the surface to be the pelvis: roots get stray weights.
const PELVIS_SHARE: f64 = 0.02;
/// How near the thighs a joint in the pelvis lies, as a share of a leg's length.
const IN_THE_PELVIS: f64 = 0.25;

impl Assigner<'_> {
    pub(super) fn trunk(&mut self) {
        let head = self.body.head;
        self.claim(Part::Head, head.node, score::confidence(head.margin));
        self.claim(Part::Hips, self.hips(), PLAIN);
        let (Some(hips), Some(head)) = (self.node(Part::Hips), self.node(Part::Head)) else { return };

        let mut path = self.survey.tree.path_below(hips, head);
        path.retain(|&node| {
            node != head && !self.survey.tree.contains(node, hips) && !self.is_spare_spine(node)
        });
        let place = |part: Part| path.iter().position(|&node| self.found.roles[node] == Some(part.into()));
        let neck = place(Part::Neck).unwrap_or_else(|| self.neck_start(&path));
        let in_spine =
            |&node: &NodeId| self.height(node) > BELOW_THIGHS && self.survey.support(node, Part::Hips) < 1.0;
        let spine = place(Part::Spine).or(path[..neck].iter().position(in_spine)).unwrap_or(neck).min(neck);
        let chest =
            place(Part::Chest).unwrap_or_else(|| self.chest_start(&path, spine, neck)).clamp(spine, neck);

        self.claim_series(Joint::new(Part::Spine), &path[spine..chest], PLAIN);
        self.claim_series(Joint::new(Part::Chest), &path[chest..neck], PLAIN);
        self.claim_series(Joint::new(Part::Neck), &path[neck..], PLAIN);
    }

    /// Second Life's extra spine joints go out and back, so a bend that is shared among them folds the torso. They are
    /// part of the spine only where the skin follows them.
    fn is_spare_spine(&self, node: NodeId) -> bool {
        let stock = Stock::get();
        let is_extra = stock
            .find(&self.survey.asset.nodes[node].name)
            .is_some_and(|joint| stock.joints[joint].group == "Spine");
        is_extra && self.survey.flesh[node].share == 0.0 && self.found.roles[node].is_none()
    }

    /// How far up the trunk a node lies: 0 at the thighs and 1 at the shoulders.
    fn height(&self, node: NodeId) -> f64 {
        let [arms, legs] = &self.body.pairs;
        mean(
            self.survey
                .views()
                .iter()
                .map(|view| fraction_along(view[node].position, legs.middle(view), arms.middle(view))),
        )
    }

    /// Where the legs and spine part, unless the thighs hang from the first spine joint, as in a Biped.
    fn hips(&self) -> NodeId {
        let (survey, fork) = (self.survey, self.body.fork);
        let Some(parent) = survey.tree.parent(fork).filter(|&parent| survey.flagged[parent]) else {
            return fork;
        };
        let legs = self.body.pair(LimbKind::Leg);
        let from_thighs = |node: NodeId| {
            mean(survey.views().iter().map(|view| view[node].position.distance(legs.middle(view))))
        };
        // H-Anim's root carries the sacrum, which hips below it would leave behind.
        let least_share = if survey.support(parent, Part::Hips) >= 1.0 { 0.0 } else { PELVIS_SHARE };
        let is_pelvis = survey.flesh[parent].share > least_share
            && from_thighs(parent) < IN_THE_PELVIS * legs.length()
            && survey.support(parent, Part::Hips) >= 0.0;
        let better = match survey.support(parent, Part::Hips) - survey.support(fork, Part::Hips) {
            _ if is_pelvis => true,
            lead if lead.abs() >= 1.0 => lead > 0.0 && from_thighs(parent) < 0.5 * legs.length(),
            _ => from_thighs(parent) < 0.5 * from_thighs(fork) && self.height(fork) > 0.05,
        };
        if better { parent } else { fork }
    }

    /// The neck starts after the joint that the arms hang from, unless they hang from the neck itself.
    fn neck_start(&self, path: &[NodeId]) -> usize {
        let arms = self.body.pair(LimbKind::Arm).fork;
        let after_fork =
            path.iter().rposition(|&node| self.survey.tree.contains(node, arms)).map_or(0, |fork| fork + 1);
        let named = (after_fork.saturating_sub(1)..path.len())
            .find(|&i| self.survey.support(path[i], Part::Neck) >= 1.0);
        let fork_is_neck = after_fork == path.len()
            && path.len() > 2
            && self.height(path[after_fork - 1]) > ABOVE_SHOULDERS
            && self.survey.support(path[after_fork - 1], Part::Spine) <= 0.0;
        named.unwrap_or(after_fork - usize::from(fork_is_neck))
    }

    fn chest_start(&self, path: &[NodeId], spine: usize, neck: usize) -> usize {
        let listed =
            (spine + 1..neck).find(|&i| self.survey.name(path[i]).listed == Some(Part::Chest.into()));
        let listed =
            listed.filter(|_| path[spine..neck].iter().all(|&node| self.survey.name(node).listed.is_some()));
        let wanted = CHEST_HEIGHT * path.get(neck).map_or(1.0, |&neck| self.height(neck));
        let by_height = || match neck - spine {
            0..=3 => (spine + 1).min(neck),
            _ => best_by(spine + 1..neck, |&i| -(self.height(path[i]) - wanted).abs()).unwrap_or(neck),
        };
        listed.unwrap_or_else(by_height)
    }
}
