//! Tells from a hand's proportions where its wrist must be.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::digits::Digit;

/// The mean free length of the fingers, in hand lengths. Like the next three, it is the median of artists' hands.
const FREE_LENGTH: f32 = 0.42;
/// From the index finger's web to the little finger's.
const WEB_SPAN: f32 = 0.35;
/// The mean spread of the fingers.
const SPREAD: f32 = 0.035;
/// How far the thumb's web is behind the longest finger's tip.
const THUMB_SETBACK: f32 = 0.71;
/// A wrist that is off by less than this share of the hand's length is as good as proportions can tell.
const LEAST_ERROR: f32 = 0.05;
/// A wrist is not moved farther, in hand space.
const MOST_MOVE: f32 = 0.3;

/// A better place on the forearm's line for the wrist of a hand of five digits, if it is clearly off.
pub(super) fn corrected(digits: &[(Finger, Digit)], forearm: Vec3) -> Option<Vec3> {
    let [(_, thumb), (_, index), (_, middle), (_, ring), (_, pinky)] = digits else { return None };
    let fingers = [index, middle, ring, pinky];
    let mean = |measure: fn(&Digit) -> f32| fingers.into_iter().map(measure).sum::<f32>() / 4.0;
    let length = fingers.map(|finger| finger.reach(Vec3::ZERO)).into_iter().fold(0.0, f32::max);
    let mut lengths = [
        mean(Digit::length) / FREE_LENGTH,
        index.web().distance(pinky.web()) / WEB_SPAN,
        mean(|finger| finger.spread) / SPREAD,
        (length - thumb.web().dot(middle.web().normalize_or_zero())) / THUMB_SETBACK,
    ];
    lengths.sort_by(f32::total_cmp);
    // Three of the four must agree, since a stylised hand is unusual in one or two.
    let error = length - length.max(lengths[1]).min(lengths[2]);
    (error.abs() > LEAST_ERROR * length).then(|| forearm * error.clamp(-MOST_MOVE, MOST_MOVE))
}
