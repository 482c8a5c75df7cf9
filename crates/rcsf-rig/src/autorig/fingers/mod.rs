//! Finds the digits of a bare mesh's hands.
//!
//! A hand is cut out and filled with cells, which are sliced by their distance from the wrist through the flesh. Each
//! slice falls into sections wherever air or a groove parts it, and a digit is a run of sections that ends in the air.
//!
//! The work is done in *hand space*: the wrist is at the origin, the hand's tip at X = 1, and Y runs across the palm.

mod cutout;
mod digits;
mod flesh;
mod knuckles;
mod naming;
mod sections;
mod wrist;

use glam::{DVec3, Vec3};
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side};

use super::{Fit, Soup};
use cutout::Cutout;
use flesh::Flesh;

const STAGE: &str = "finding fingers";
/// The share of a hand's surface that must have a mirror image on the other hand, for both to take the same joints.
const LEAST_MIRRORED: f32 = 0.95;
/// Sleeves, bracelets and watches end before this X.
const CLEAR_OF_CUFF: f32 = 0.4;

/// Adds the knuckles and the tip of each digit that the mesh has, and moves a wrist that the digits show to be wrong.
///
/// A mitten gets one chain, as its middle finger. A ball, a stump or a hand that cannot be made out gets none. Joints
/// that are `pinned` stay where they are.
pub fn find_fingers(soup: &Soup, fit: &mut Fit, pinned: &[Joint], budget: &Budget) -> Result<()> {
    let [left, right] = Side::BOTH.map(|side| Cutout::of(soup, fit, side, budget));
    let (left, right) = (left?, right?);
    let hand = |cutout: Option<Cutout>, side: Side| {
        let is_wrist_free = !pinned.contains(&Part::Hand(side).into());
        cutout.map(|cutout| Hand::of(cutout, is_wrist_free, budget)).transpose()
    };
    let left = hand(left, Side::Left)?;
    let found = match (&left, right) {
        (Some(left), Some(right)) if left.settles(&right) && left.is_twin_of(&right) => {
            [0; 2].map(|_| left.found.clone())
        }
        (_, right) => shared([left, hand(right, Side::Right)?]),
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

/// A hand's joints, in body space and on the left.
#[derive(Clone, Default)]
struct Found {
    /// Where the wrist should move to.
    wrist: Option<DVec3>,
    /// Three knuckles and a tip.
    digits: Vec<(Finger, [DVec3; 4])>,
}

/// The joints of both hands. The one with more digits serves for the other, if that has the same shape.
fn shared(hands: [Option<Hand>; 2]) -> [Found; 2] {
    if let [Some(left), Some(right)] = &hands {
        let [better, worse] =
            if right.found.digits.len() > left.found.digits.len() { [right, left] } else { [left, right] };
        if worse.has_surface_of(&better.cutout) {
            return [0; 2].map(|_| better.found.clone());
        }
    }
    hands.map(|hand| hand.map(|hand| hand.found).unwrap_or_default())
}

struct Hand {
    cutout: Cutout,
    flesh: Flesh,
    found: Found,
}

impl Hand {
    fn of(cutout: Cutout, is_wrist_free: bool, budget: &Budget) -> Result<Self> {
        let mut flesh = Flesh::of(&cutout, budget)?;
        if flesh.is_lump() {
            return Ok(Self { cutout, flesh, found: Found::default() });
        }
        let search = |flesh: &Flesh| {
            let cells = flesh.cells();
            budget.checkpoint(STAGE, 1, 1)?;
            Result::Ok((naming::name(flesh, digits::trace(flesh, &cells)), flesh.has_loose_parts(&cells)))
        };
        let (mut digits, has_loose_parts) = search(&flesh)?;
        if has_loose_parts {
            flesh.bridge_gaps();
            let bridged = search(&flesh)?.0;
            if bridged.len() >= digits.len() {
                digits = bridged;
            }
        }
        let wrist = wrist::corrected(&digits, cutout.forearm).filter(|_| is_wrist_free);
        let placed = knuckles::place(&flesh, &digits, wrist.unwrap_or_default());
        let in_body = |point: Vec3| cutout.to_body.transform_point3(point.as_dvec3());
        let digits = placed.into_iter().map(|(finger, places)| (finger, places.map(in_body))).collect();
        let found = Found { wrist: wrist.map(in_body), digits };
        Ok(Self { cutout, flesh, found })
    }

    /// Whether a search of its twin could find no more, as nothing is missing or it would be the same search.
    fn settles(&self, twin: &Cutout) -> bool {
        let slack = f64::from(flesh::CELL) / 10.0 * twin.to_body.x_axis.length();
        self.found.digits.len() == Finger::ALL.len() || self.cutout.to_body.abs_diff_eq(twin.to_body, slack)
    }

    /// Whether another hand has this one's surface, and no more or less.
    fn is_twin_of(&self, other: &Cutout) -> bool {
        let area = |cutout| self.outer_surface(cutout).map(|patch| patch.1).sum::<f32>();
        area(other) > LEAST_MIRRORED * area(&self.cutout) && self.has_surface_of(other)
    }

    fn has_surface_of(&self, other: &Cutout) -> bool {
        let (mut all, mut shared) = (0.0, 0.0);
        for (middle, area) in self.outer_surface(other) {
            all += area;
            shared += if self.flesh.is_on_surface(middle) { area } else { 0.0 };
        }
        shared > LEAST_MIRRORED * all
    }

    /// The middle and the area of each of a cutout's triangles that is clear of the cuff, in this hand's space.
    fn outer_surface<'a>(&self, cutout: &'a Cutout) -> impl Iterator<Item = (Vec3, f32)> + 'a {
        let across = self.cutout.to_body.inverse() * cutout.to_body;
        let moved = move |corner: Vec3| across.transform_point3(corner.as_dvec3()).as_vec3();
        let triangles = cutout.triangles.iter().map(move |corners| corners.map(moved));
        let patches = triangles.map(|corners| (corners.iter().sum::<Vec3>() / 3.0, cutout::area(&corners)));
        patches.filter(|patch| patch.0.x > CLEAR_OF_CUFF)
    }
}
