//! Finds the digits of a bare mesh's hands.
//!
//! A hand is cut out and filled with cells, which are sliced by their distance from the wrist through the flesh. Each
//! slice falls into sections wherever air or a groove parts it, and a digit is a run of sections that ends in the air.
//!
//! The work is done in *hand space*: the wrist is at the origin, the hand's tip at X = 1, and Y runs across the palm.

mod cutout;
mod digits;
mod flesh;
mod hand;
mod knuckles;
mod naming;
mod sections;
mod wrist;

use glam::DVec3;
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::{Joint, Part, Segment, Side};

use super::{Fit, Soup};
use cutout::Arm;
use hand::{Found, Hand};

const STAGE: &str = "finding fingers";
/// Sleeves, bracelets and watches end before this X.
const CLEAR_OF_CUFF: f32 = 0.4;

/// Adds the knuckles and the tip of each digit that the mesh has, and moves a wrist that the digits show to be wrong.
///
/// A mitten gets one chain, as its index finger. A ball, a stump or a hand that cannot be made out gets none. Joints
/// that are `pinned` stay where they are.
pub fn find_fingers(soup: &Soup, fit: &mut Fit, pinned: &[Joint], budget: &Budget) -> Result<()> {
    let [Some(left), Some(right)] = Side::BOTH.map(|side| Arm::of(fit, side, pinned)) else { return Ok(()) };
    let found = match Hand::search(soup, left, budget)? {
        Some(left) if left.stands_for(soup, &right, budget)? => [left.found.clone(), left.found],
        left => shared([left, Hand::search(soup, right, budget)?]),
    };
    for (side, found) in Side::BOTH.into_iter().zip(found) {
        let digits = found.digits.into_iter().flat_map(|(finger, places)| {
            let segments = finger.knuckles().into_iter().chain([Segment::Tip]);
            segments.map(move |segment| Part::finger(side, finger, segment)).zip(places)
        });
        for (part, place) in digits.chain(found.wrist.map(|wrist| (Part::Hand(side), wrist))) {
            if !(pinned.contains(&part.into()) && fit.joints.contains_key(&part.into())) {
                fit.joints.insert(part.into(), place * leftward(side));
            }
        }
    }
    Ok(())
}

/// The scale that takes a side of the body to the left, and back.
fn leftward(side: Side) -> DVec3 {
    DVec3::new(side.sign(), 1.0, 1.0)
}

/// The joints of both hands. The one with more digits serves for the other, if that has the same shape.
fn shared(hands: [Option<Hand>; 2]) -> [Found; 2] {
    if let [Some(left), Some(right)] = &hands {
        let [better, worse] =
            if right.found.digits.len() > left.found.digits.len() { [right, left] } else { [left, right] };
        if worse.has_shape_of(better) {
            return [0; 2].map(|_| better.found.clone());
        }
    }
    hands.map(|hand| hand.map(|hand| hand.found).unwrap_or_default())
}
