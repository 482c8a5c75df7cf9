//! Tells from a hand's proportions where its wrist must be.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::digits::Digit;

/// The mean free length of the fingers, in hand lengths. Like the next three, it is the median of artists' hands.
const FREE_LENGTH: f32 = 0.42;
/// The width of the palm at the webs.
const PALM_WIDTH: f32 = 0.467;
/// The spreads of all fingers, added up.
const SPREADS: f32 = 0.14;
/// How far the thumb's web is behind the longest finger's tip.
const THUMB_SETBACK: f32 = 0.71;
/// A wrist that is off by less than this share of the hand's length is as good as proportions can tell.
const LEAST_ERROR: f32 = 0.05;
/// A wrist is not moved farther, in hand space.
const MOST_MOVE: f32 = 0.5;

/// A better place for the wrist of a hand with a thumb and two fingers or more, if the given one is clearly off.
///
/// Both lie on the forearm's line, which passes through the origin.
pub(super) fn corrected(digits: &[(Finger, Digit)], given: Vec3, forearm: Vec3) -> Option<Vec3> {
    let [(Finger::Thumb, thumb), (_, first), .., (_, last)] = digits else { return None };
    let fingers = || digits[1..].iter().map(|named| &named.1);
    let count = fingers().count() as f32;
    let reach = fingers().map(|finger| finger.reach(Vec3::ZERO)).fold(0.0, f32::max);
    let axis = fingers().map(Digit::web).sum::<Vec3>().normalize_or_zero();
    let length = reach - given.dot(forearm);
    let mut lengths = [
        fingers().map(Digit::length).sum::<f32>() / count / FREE_LENGTH,
        first.web().distance(last.web()) * count / (count - 1.0) / PALM_WIDTH,
        fingers().map(|finger| finger.spread).sum::<f32>() / SPREADS,
        (reach - thumb.web().dot(axis)) / THUMB_SETBACK,
    ];
    lengths.sort_by(f32::total_cmp);
    // Three of the four must agree, since a stylised hand is unusual in one or two.
    let error = length - length.max(lengths[1]).min(lengths[2]);
    (error.abs() > LEAST_ERROR * length).then(|| given + forearm * error.clamp(-MOST_MOVE, MOST_MOVE))
}
