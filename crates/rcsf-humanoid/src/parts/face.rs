//! The joints of the face: by name where names speak, and otherwise by where they lie around the eyes.

use std::collections::BTreeMap;

use glam::DVec3;
use rcsf_scene::NodeId;
use rcsf_skeleton::{Part, Side};

use super::{Assigner, LIKELY};
use crate::LimbKind;
use crate::geometry::{align, best_by};
use crate::search::score::{Ratio, sign};

/// Nodes under the head that are looked at. Film faces have a few hundred.
const MOST_NODES: usize = 512;
/// A joint found by its place in an average face, which stylised faces depart from.
const BY_PLACE: f64 = 0.65;

/// How much farther to the side than to the front an eye may lie, over a third of the arm.
const EYES_ASIDE: f64 = 0.22;
/// The distance between the eyes, over a third of the arm.
const EYE_SPACING: Ratio = Ratio { usual: 0.36, spread: 0.4 };

/// Where each part lies in an average face, on the left: from between the eyes' centres, in eye spacings.
const LANDMARKS: [(Part, DVec3); 9] = [
    (Part::Lid(Side::Left), DVec3::new(0.52, 0.1, 0.25)),
    (Part::Nose, DVec3::new(0.0, -0.5, 0.82)),
    (Part::Brow, DVec3::new(0.0, 0.28, 0.58)),
    (Part::UpperLip, DVec3::new(0.0, -1.08, 0.68)),
    (Part::LowerLip, DVec3::new(0.0, -1.4, 0.65)),
    (Part::LipCorner(Side::Left), DVec3::new(0.44, -1.22, 0.48)),
    (Part::Cheek(Side::Left), DVec3::new(0.7, -0.5, 0.33)),
    (Part::Chin, DVec3::new(0.0, -1.95, 0.5)),
    (Part::Ear(Side::Left), DVec3::new(1.25, -0.3, -1.1)),
];
/// How far from its landmark a joint may lie, in eye spacings.
const LANDMARK_REACH: f64 = 0.3;
/// With fewer landmarks than this the joints that match are teeth, tongue or hair, by chance.
/// A pair of lids is believed alone.
const LEAST_LANDMARKS: usize = 4;

/// A node under the head, in the body's axes from the head joint.
#[derive(Clone, Copy)]
struct Spot {
    node: NodeId,
    joint: DVec3,
    /// Where its work shows: in the middle of its flesh, else at its far end, else at the joint.
    effect: DVec3,
}

impl Assigner<'_> {
    pub(super) fn face(&mut self) {
        let Some(head) = self.node(Part::Head) else { return };
        let spots = self.spots(head);
        let size = self.body.pair(LimbKind::Arm).length() / 3.0;
        let parts = [Part::Eye(Side::Left), Part::Jaw, Part::Mouth]
            .into_iter()
            .chain(LANDMARKS.map(|(part, _)| part));
        let sided = parts.flat_map(|part| Side::BOTH.map(|side| part.on(side)));
        let mut named: BTreeMap<Part, &Spot> =
            sided.filter_map(|part| Some((part, self.named(part, &spots, size)?))).collect();
        if let (Some(&upper), Some(&lower)) = (named.get(&Part::UpperLip), named.get(&Part::LowerLip))
            && upper.effect.y < lower.effect.y
        {
            named.extend([(Part::UpperLip, lower), (Part::LowerLip, upper)]);
        }
        named.into_iter().for_each(|(part, spot)| self.claim(part, spot.node, LIKELY));
        if self.survey.support(head, Part::Head) <= 0.0 {
            self.claim_by_place(head, &spots, size);
        }
    }

    fn spots(&self, head: NodeId) -> Vec<Spot> {
        let (survey, shape) = (self.survey, self.survey.shape());
        let across = self.body.pair(LimbKind::Arm).across(shape);
        let to_body = align([across, self.body.trunk(shape)], [DVec3::X, DVec3::Y]);
        let place = |point: DVec3| to_body * (point - shape[head].position);
        let nodes = survey
            .tree
            .subtree(head)
            .iter()
            .skip(1)
            .filter(|&&node| !survey.is_end_site(node))
            .take(MOST_NODES);
        let spot = |&node: &NodeId| {
            let far_end = survey.longest_line(node).last().unwrap_or(node);
            let effect = survey.flesh[node]
                .middle()
                .map_or(shape[far_end].position, |middle| shape[node].point(middle));
            Spot { node, joint: place(shape[node].position), effect: place(effect) }
        };
        nodes.map(spot).collect()
    }

    /// The spot that is named as a part and lies where that part can.
    fn named<'s>(&self, part: Part, spots: &'s [Spot], size: f64) -> Option<&'s Spot> {
        let survey = self.survey;
        let on_its_side = |spot: &&Spot| match (part.side(), survey.name(spot.node).side()) {
            (None, named) => named.is_none(),
            (Some(side), _) if spot.effect.x.abs() > 0.02 * size => spot.effect.x * side.sign() > 0.0,
            (side, named) => side == named,
        };
        let in_its_place = |spot: &&Spot| match part {
            Part::Eye(_) => spot.effect.z > spot.effect.x.abs() - EYES_ASIDE * size,
            Part::Ear(_) => spot.effect.z < spot.effect.x.abs(),
            _ => true,
        };
        let fitting = spots
            .iter()
            .filter(on_its_side)
            .filter(in_its_place)
            .filter(|spot| self.is_free(spot.node) && survey.support(spot.node, part) >= 1.0);
        // Of several, the upper lid and the lower jaw are the ones that move; else the plainest name.
        let height = match part {
            Part::Lid(_) => 1.0,
            Part::Jaw => -1.0,
            _ => 0.0,
        };
        let score = |spot: &&Spot| {
            4.0 * survey.support(spot.node, part) + 2.0 * height * spot.effect.y / size
                - 0.1 * survey.asset.nodes[spot.node].name.len() as f64
        };
        best_by(fitting, score)
    }

    fn claim_by_place(&mut self, head: NodeId, spots: &[Spot], size: f64) {
        let survey = self.survey;
        // Eyes are a mirrored pair ahead of and above the head joint, that end there. Hair hangs on in chains.
        let may_be_eye = |spot: &&Spot| {
            let ends = survey
                .tree
                .children(spot.node)
                .all(|child| survey.is_dead_end(child) || !survey.is_live(spot.node));
            let looks_ahead = spot.effect.z >= spot.joint.z - 0.02 * size
                && (spot.effect.y - spot.joint.y).abs() < 0.15 * size;
            let in_a_chain = survey.tree.parent(spot.node).is_some_and(|parent| {
                parent != head && survey.is_live(parent) && survey.tree.children(parent).nth(1).is_none()
            });
            ends && !in_a_chain && looks_ahead && spot.joint.y > 0.0 && spot.effect.z > spot.joint.x.abs()
        };
        let eyes: Vec<&Spot> = spots.iter().filter(may_be_eye).collect();
        let pairs = eyes.iter().filter(|left| left.joint.x > 0.05 * size).filter_map(|&left| {
            let mirror = DVec3::new(-1.0, 1.0, 1.0);
            let off = |right: &Spot| {
                right.joint.distance(left.joint * mirror) + right.effect.distance(left.effect * mirror)
            };
            let right = *best_by(&eyes, |right| -off(right))?;
            (off(right) < 0.6 * left.joint.x).then_some([left, right])
        });
        let fits = pairs.map(|eyes| (eyes, landmarks(spots, eyes)));
        let Some((eyes, marks)) = best_by(fits, |(eyes, marks)| {
            let fit: f64 = marks.iter().map(|&(_, _, off)| LANDMARK_REACH - off).sum();
            // A lid may turn about the same centre, but its flesh lies above or below that.
            fit - 10.0 * (eyes[0].effect.y - eyes[0].joint.y).abs() / size
                + EYE_SPACING.score(eyes[0].joint.distance(eyes[1].joint) / size)
                + sign(survey.is_live(eyes[0].node), 0.5)
        }) else {
            return;
        };
        for (side, eye) in Side::BOTH.into_iter().zip(eyes) {
            self.claim(Part::Eye(side), eye.node, LIKELY);
        }

        // The jaw hinges on the midline behind and below the eyes, and reaches forward and down from there.
        let (between, spacing) =
            (eyes[0].joint.midpoint(eyes[1].joint), eyes[0].joint.distance(eyes[1].joint));
        let may_be_jaw = |spot: &&Spot| {
            let (from_eyes, reach) = ((spot.joint - between) / spacing, (spot.effect - spot.joint) / spacing);
            from_eyes.x.abs() < 0.1
                && from_eyes.y < -0.3
                && from_eyes.z < 0.0
                && reach.z > 0.3
                && reach.y < 0.1
        };
        let own = |spot: &&Spot| !eyes.iter().any(|eye| survey.tree.contains(spot.node, eye.node));
        if let Some(jaw) =
            best_by(spots.iter().filter(may_be_jaw).filter(own), |spot| spot.effect.distance(spot.joint))
        {
            self.claim(Part::Jaw, jaw.node, LIKELY);
        }
        let is_a_face = marks.len() >= LEAST_LANDMARKS;
        let lids = marks.iter().filter(|mark| matches!(mark.0, Part::Lid(_))).count();
        for (part, node, _) in
            marks.into_iter().filter(|mark| is_a_face || (lids == 2 && matches!(mark.0, Part::Lid(_))))
        {
            self.claim(part, node, BY_PLACE);
        }
    }
}

/// The nodes that lie at the landmarks of a face with these eyes, and how far off each is.
fn landmarks(spots: &[Spot], [left, right]: [&Spot; 2]) -> Vec<(Part, NodeId, f64)> {
    let (between, spacing) = (left.joint.midpoint(right.joint), left.joint.distance(right.joint));
    let sided = LANDMARKS.iter().flat_map(|&(part, place)| {
        let right = part.side().map(|_| (part.on(Side::Right), place * DVec3::new(-1.0, 1.0, 1.0)));
        std::iter::once((part, place)).chain(right)
    });
    let nearest = |(part, place): (Part, DVec3)| {
        let off = |spot: &Spot| {
            [spot.joint, spot.effect]
                .map(|p| ((p - between) / spacing).distance(place))
                .into_iter()
                .fold(f64::MAX, f64::min)
        };
        let spot =
            best_by(spots.iter().filter(|spot| spot.node != left.node && spot.node != right.node), |spot| {
                -off(spot)
            })?;
        (off(spot) < LANDMARK_REACH).then(|| (part, spot.node, off(spot)))
    };
    sided.filter_map(nearest).collect()
}
