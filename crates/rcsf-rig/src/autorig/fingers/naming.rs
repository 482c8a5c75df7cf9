//! Tells which digit is which, and whether they make a hand at all.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::digits::{Digit, along};
use super::flesh::Flesh;

/// How far a thumb stands apart from the nearest finger, at least. A little finger does by up to 0.15.
const LEAST_APART: f32 = 0.19;
/// Among five digits one must be the thumb, and it need only stand apart by this much more than any other.
const LEAST_LEAD: f32 = 0.06;
/// What a radian between two digits counts for, against a hand's length of setback.
const TURN_WEIGHT: f32 = 0.15;
/// Thumbs are mostly to the front. This is added for a digit there, and taken from one behind.
const FRONT_BONUS: f32 = 0.025;
/// The greatest angle between fingers side by side, in radians. The knuckles of a fist point every way.
const WIDEST_FAN: f32 = 0.75;
/// The least that a finger reaches, as a share of what the next one does.
const LEAST_BESIDE_NEXT: f32 = 0.7;
/// A finger that spreads this many times as far as the thinnest is two that are fused.
const FUSED_SPREAD: f32 = 1.55;
/// How far the longest finger reaches, unless the hand's tip was on something else. A curled one reaches past 1.
const LONGEST_FINGER: std::ops::Range<f32> = 0.75..1.8;
/// The webs of fingers side by side are no farther apart.
const WIDEST_WEB: f32 = 0.45;
/// Fingers that part before this X have no palm.
const SHORTEST_PALM: f32 = 0.12;
/// A palm is shorter than this, unless the hand is clenched.
const LONGEST_PALM: f32 = 0.7;
/// The greatest spread of a finger that has another beside it. A human one has 0.035.
const WIDEST_FINGER: f32 = 0.11;
/// The greatest radius of a finger or a mitten that can curl.
const THICKEST: f32 = 0.2;
/// How many times as wide as it is thick a mitten is, at least: without a thumb to show that it is a hand, and with one.
const LEAST_FLATNESS: [f32; 2] = [1.5, 1.15];
/// The greatest width of one without a thumb. A wider one is a disc.
const WIDEST_PADDLE: f32 = 0.8;

/// The digits from the thumb's side. There are none if they make no hand.
pub(super) fn name(flesh: &Flesh, mut digits: Vec<Digit>) -> Vec<(Finger, Digit)> {
    digits.sort_by(|a, b| across(b).total_cmp(&across(a)));
    let thumb = thumb(&digits).map(|thumb| digits.remove(thumb));
    let (Some(first), Some(last)) = (digits.first(), digits.last()) else { return Vec::new() };
    let is_backwards = match &thumb {
        Some(thumb) => across(thumb) < across(first).midpoint(across(last)),
        None => advance(first) + 2.0 * FRONT_BONUS < advance(last),
    };
    if is_backwards {
        digits.reverse();
    }
    let is_hand = match &digits[..] {
        [mitten] => can_curl(flesh, mitten, thumb.is_some()),
        fingers => fingers.iter().all(is_on_palm) && !is_fist(fingers),
    };
    if !is_hand || !are_fingers(&digits) {
        return Vec::new();
    }
    let Some(names) = finger_names(&digits) else { return Vec::new() };
    let thumb = thumb.map(|thumb| (Finger::Thumb, thumb));
    thumb.into_iter().chain(names.into_iter().zip(digits)).collect()
}

/// Where a digit lies across the palm.
fn across(digit: &Digit) -> f32 {
    along(&digit.line, 0.75 * digit.length()).y
}

/// How far out on the hand a digit lies, however it is curled.
fn advance(digit: &Digit) -> f32 {
    digit.web().length().midpoint(digit.reach(Vec3::ZERO))
}

fn longest_reach(digits: &[Digit]) -> f32 {
    digits.iter().map(|digit| digit.reach(Vec3::ZERO)).fold(0.0, f32::max)
}

fn angle(a: &Digit, b: &Digit) -> f32 {
    (a.tip() - a.web()).angle_between(b.tip() - b.web())
}

/// The one of the two outermost digits that is clearly set back and turned from the digit beside it.
fn thumb(digits: &[Digit]) -> Option<usize> {
    let last = digits.len().checked_sub(1).filter(|&last| last > 0)?;
    let apart = |digit: &Digit, beside: &Digit| {
        (advance(beside) - advance(digit)) / longest_reach(digits) + TURN_WEIGHT * angle(digit, beside)
    };
    let front = apart(&digits[0], &digits[1]) + FRONT_BONUS;
    let back = apart(&digits[last], &digits[last - 1]) - FRONT_BONUS;
    let least = if digits.len() == Finger::ALL.len() { front.min(back) + LEAST_LEAD } else { LEAST_APART };
    (front.max(back) > least).then_some(if front < back { last } else { 0 })
}

fn is_on_palm(finger: &Digit) -> bool {
    finger.web().x > SHORTEST_PALM && finger.spread < WIDEST_FINGER
}

/// Whether they are only some of the knuckles of fingers that lie against the palm.
fn is_fist(fingers: &[Digit]) -> bool {
    let webs: f32 = fingers.iter().map(|finger| finger.web().length()).sum();
    fingers.len() < Finger::ALL.len() - 1 && webs > LONGEST_PALM * fingers.len() as f32
}

fn are_fingers(digits: &[Digit]) -> bool {
    let are_alike = |pair: &[Digit]| {
        pair[0].web().distance(pair[1].web()) < WIDEST_WEB
            && angle(&pair[0], &pair[1]) < WIDEST_FAN
            && pair.iter().all(|digit| digit.reach(Vec3::ZERO) > LEAST_BESIDE_NEXT * longest_reach(pair))
    };
    LONGEST_FINGER.contains(&longest_reach(digits))
        && digits.iter().all(|digit| digit.radius < THICKEST)
        && digits.windows(2).all(are_alike)
}

/// Whether a mitten is long and flat, a third of the way from its tip to the wrist, where the fingers would be.
fn can_curl(flesh: &Flesh, mitten: &Digit, has_thumb: bool) -> bool {
    let middle = along(&mitten.line, 1.0 / 3.0);
    let [width, thickness] =
        [Vec3::Y, Vec3::Z].map(|axis| flesh.run(middle, axis) + flesh.run(middle, -axis));
    width > LEAST_FLATNESS[usize::from(has_thumb)] * thickness && (has_thumb || width < WIDEST_PADDLE)
}

/// Two fingers that are fused take the name of the first, and leave the other's unused. `None` if names run out.
fn finger_names(digits: &[Digit]) -> Option<Vec<Finger>> {
    if digits.len() == 1 {
        // RCSF names fewer digits than five from the thumb's side.
        return Some(vec![Finger::Index]);
    }
    let thinnest = digits.iter().map(|digit| digit.spread).fold(f32::MAX, f32::min);
    let mut names = Finger::ALL.into_iter().skip(1);
    let name = |digit: &Digit| {
        let name = names.next()?;
        if digit.spread > FUSED_SPREAD * thinnest {
            names.next()?;
        }
        Some(name)
    };
    digits.iter().map(name).collect()
}
