//! The search of one hand, and its likeness to the other.

use glam::{DVec3, Vec3};
use rcsf_scene::{Budget, Result};
use rcsf_skeleton::Finger;

use super::cutout::{self, Arm, Cutout};
use super::flesh::{CELL, Flesh};
use super::{CLEAR_OF_CUFF, STAGE, digits, knuckles, naming, wrist};
use crate::autorig::Soup;

/// The share of a hand's surface that must have a mirror image on the other hand, for both to take the same joints.
const LEAST_MIRRORED: f32 = 0.95;
/// Other lengths at which a hand is tried, as shares of the given one: the wrist may be in the palm or up the arm.
/// Each is tried unless so many digits are found. The shorter has finer cells, and may part two fingers that seemed one.
const OTHER_LENGTHS: [(f64, usize); 2] = [(1.6, 4), (0.72, 5)];
/// Another length is believed only if it shows a thumb, and so many digits in all.
const CONVINCING_DIGITS: usize = 3;

/// A hand's joints, in body space and on the left.
#[derive(Clone, Default)]
pub(super) struct Found {
    /// Where the wrist should move to.
    pub wrist: Option<DVec3>,
    /// Three knuckles and a tip, from the thumb's side.
    pub digits: Vec<(Finger, [DVec3; 4])>,
}

impl Found {
    fn has(&self, digits: usize) -> bool {
        self.digits.len() >= digits && self.digits.iter().any(|digit| digit.0 == Finger::Thumb)
    }
}

pub(super) struct Hand {
    arm: Arm,
    cutout: Cutout,
    flesh: Flesh,
    pub found: Found,
}

impl Hand {
    /// `None` if there is no surface where the hand should be.
    pub fn search(soup: &Soup, arm: Arm, budget: &Budget) -> Result<Option<Self>> {
        let at = |length| {
            Cutout::of(soup, &arm, length, budget)?.map(|cutout| Self::of(arm, cutout, budget)).transpose()
        };
        let mut best = at(1.0)?;
        for (length, enough) in OTHER_LENGTHS {
            if best.as_ref().is_some_and(|hand| hand.found.has(enough)) {
                continue;
            }
            let least = best.as_ref().map_or(0, |hand| hand.found.digits.len() + 1).max(CONVINCING_DIGITS);
            best = at(length)?.filter(|hand| hand.found.has(least)).or(best);
        }
        Ok(best)
    }

    fn of(arm: Arm, cutout: Cutout, budget: &Budget) -> Result<Self> {
        let mut flesh = Flesh::of(&cutout, budget)?;
        if flesh.is_lump() {
            return Ok(Self { arm, cutout, flesh, found: Found::default() });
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
        let to_hand = cutout.to_body.inverse();
        let given = to_hand.transform_point3(arm.wrist).as_vec3();
        let forearm = to_hand.transform_vector3(arm.forearm).as_vec3().normalize_or(Vec3::X);
        let wrist = wrist::corrected(&digits, given, forearm).filter(|_| !arm.is_wrist_pinned);
        let placed = knuckles::place(&flesh, &digits, wrist.unwrap_or(given));
        let in_body = |point: Vec3| cutout.to_body.transform_point3(point.as_dvec3());
        let digits = placed.into_iter().map(|(finger, places)| (finger, places.map(in_body))).collect();
        let found = Found { wrist: wrist.map(in_body), digits };
        Ok(Self { arm, cutout, flesh, found })
    }

    /// Whether the other arm ends in this hand's mirror image, and a search of it could find no more.
    pub fn stands_for(&self, soup: &Soup, other: &Arm, budget: &Budget) -> Result<bool> {
        let slack = f64::from(CELL) / 10.0 * other.tip.distance(other.wrist);
        let is_same_search =
            self.arm.wrist.distance(other.wrist).max(self.arm.tip.distance(other.tip)) < slack;
        if !is_same_search && !self.found.has(Finger::ALL.len()) {
            return Ok(false);
        }
        let Some(twin) = Cutout::of(soup, other, self.cutout.length, budget)? else { return Ok(false) };
        let area = |cutout| self.outer_surface(cutout).map(|patch| patch.1).sum::<f32>();
        Ok(area(&twin) > LEAST_MIRRORED * area(&self.cutout) && self.has_surface_of(&twin))
    }

    /// Whether all of another hand is in this one too, which may hold something as well.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.has_surface_of(&other.cutout)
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
