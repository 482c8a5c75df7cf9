//! Tells which digit is which, and whether they make a hand at all.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::digits::{Digit, along};
use super::flesh::Flesh;

/// How far a thumb is set back from the nearest finger, at least. A little finger is set back by up to 0.15.
const LEAST_SETBACK: f32 = 0.19;
/// Thumbs are mostly to the front. This is added to the setback of a digit there, and taken from one behind.
const FRONT_BONUS: f32 = 0.025;
/// A finger that spreads this many times as far as the thinnest is two that are fused.
const FUSED_SPREAD: f32 = 1.4;
/// Every finger reaches past this X.
const SHORTEST_FINGER: f32 = 0.5;
/// The longest finger ends in this stretch of X, unless the hand's tip was on something else.
const LONGEST_FINGER: std::ops::Range<f32> = 0.75..1.4;
/// The webs of fingers side by side are no farther apart.
const WIDEST_WEB: f32 = 0.45;
/// Fingers that part before this X have no palm.
const SHORTEST_PALM: f32 = 0.12;
/// The greatest spread of a finger that has another beside it. A human one has 0.035.
const WIDEST_FINGER: f32 = 0.11;
/// The greatest radius of a finger or a mitten that can curl.
const THICKEST: f32 = 0.2;
/// How many times as wide as it is thick a mitten is, at least: without a thumb to show that it is a hand, and with one.
const LEAST_FLATNESS: [f32; 2] = [1.5, 1.15];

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
        [mitten] => is_flat(flesh, mitten, LEAST_FLATNESS[usize::from(thumb.is_some())]),
        fingers => fingers.len() < Finger::ALL.len() && fingers.iter().all(is_on_palm),
    };
    if !is_hand || !are_fingers(&digits) {
        return Vec::new();
    }
    let thumb = thumb.map(|thumb| (Finger::Thumb, thumb));
    thumb.into_iter().chain(finger_names(&digits).into_iter().zip(digits)).collect()
}

/// Where a digit lies across the palm.
fn across(digit: &Digit) -> f32 {
    along(&digit.line, 0.75 * digit.length()).y
}

/// How far out on the hand a digit lies.
fn advance(digit: &Digit) -> f32 {
    digit.web().x.midpoint(farthest(digit))
}

fn farthest(digit: &Digit) -> f32 {
    digit.line.iter().map(|point| point.x).fold(f32::MIN, f32::max)
}

/// The digit that is set back most from the one beside it, if that is enough or if there are too many for fingers.
fn thumb(digits: &[Digit]) -> Option<usize> {
    let setback = |index: usize| {
        let digit = &digits[index];
        let gap = |other: usize| (across(&digits[other]) - across(digit)).abs();
        let others = (0..digits.len()).filter(|&other| other != index);
        let beside = others.min_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
        let bonus = FRONT_BONUS * (across(digit) - across(&digits[beside])).signum();
        Some((index, advance(&digits[beside]) - advance(digit) + bonus))
    };
    let (index, setback) = (0..digits.len()).filter_map(setback).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let least = if digits.len() == Finger::ALL.len() { LEAST_SETBACK / 2.0 } else { LEAST_SETBACK };
    (setback > least).then_some(index)
}

fn is_on_palm(finger: &Digit) -> bool {
    finger.web().x > SHORTEST_PALM && finger.spread < WIDEST_FINGER
}

fn are_fingers(digits: &[Digit]) -> bool {
    LONGEST_FINGER.contains(&digits.iter().map(farthest).fold(f32::MIN, f32::max))
        && digits.iter().all(|digit| farthest(digit) > SHORTEST_FINGER && digit.radius < THICKEST)
        && digits.windows(2).all(|pair| pair[0].web().distance(pair[1].web()) < WIDEST_WEB)
}

/// Whether it is so a third of the way from its tip to the wrist, where the fingers would be.
fn is_flat(flesh: &Flesh, mitten: &Digit, least: f32) -> bool {
    let middle = along(&mitten.line, 1.0 / 3.0);
    let [width, thickness] =
        [Vec3::Y, Vec3::Z].map(|axis| flesh.run(middle, axis) + flesh.run(middle, -axis));
    width > least * thickness
}

/// For one to four fingers. Two that are fused take the name of the first, and leave the other's unused.
fn finger_names(digits: &[Digit]) -> Vec<Finger> {
    if digits.len() == 1 {
        return vec![Finger::Middle];
    }
    let thinnest = digits.iter().map(|digit| digit.spread).fold(f32::MAX, f32::min);
    let (mut names, mut spare) = (Finger::ALL.into_iter().skip(1), Finger::ALL.len() - 1 - digits.len());
    let name = |digit: &Digit| {
        let name = names.next();
        if spare > 0 && digit.spread > FUSED_SPREAD * thinnest {
            spare -= 1;
            names.next();
        }
        name
    };
    digits.iter().filter_map(name).collect()
}
