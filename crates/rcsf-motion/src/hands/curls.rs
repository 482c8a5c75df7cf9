//! A hand as nine numbers, as gloves and SteamVR's skeletal summary give it.

use glam::{DQuat, DVec3, FloatExt};
use rcsf_skeleton::Side;
use rcsf_skeleton::hand::{DIGITS, JointPose, SteamVrBone, TrackedHand};

use super::in_range;

const WRIST: usize = SteamVrBone::Wrist as usize;
/// The middle finger keeps its direction, and the others spread from it.
const MIDDLE: usize = 2;
/// Degrees between two straight neighbours that touch, the thumb's metacarpal and the index finger first.
const TOUCHING: [f64; 4] = [15.0, 0.0, 0.0, 0.0];
/// Degrees more that they can spread.
const SPREAD: [f64; 4] = [45.0, 22.0, 18.0, 26.0];
/// The share of that which is left in a fist.
const SPREAD_IN_A_FIST: f64 = 0.25;

/// How far each digit is curled, and how far each pair of neighbours is spread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Curls {
    /// From the thumb to the little finger: 0 as in [`TrackedHand::open`], and 1 as in [`TrackedHand::fist`].
    pub curls: [f64; 5],
    /// From that of the thumb and the index finger on: 0 where they touch, and 1 where they are fully apart.
    pub splays: [f64; 4],
}

/// A digit's first bone that bends.
fn knuckle(digit: usize) -> usize {
    DIGITS[digit].end - 4
}

/// In the wrist's axes, in which +Y is the thumb's side and +Z is ahead.
fn direction(model: &[JointPose], digit: usize, side: Side) -> DVec3 {
    model[WRIST].rotation.conjugate() * model[knuckle(digit)].rotation * DVec3::X * side.sign()
}

/// Radians towards the thumb's side, for each digit.
fn leans(hand: &TrackedHand) -> [f64; 5] {
    let model = hand.model();
    std::array::from_fn(|digit| direction(&model, digit, hand.side()).y.clamp(-1.0, 1.0).asin())
}

/// The sum of each digit's bends, in radians. The thumb's metacarpal swings too freely to count.
fn flexions(hand: &TrackedHand) -> [f64; 5] {
    let (model, side) = (hand.model(), hand.side());
    std::array::from_fn(|digit| {
        let along = |bone: usize| hand.locals()[knuckle(digit) + bone].rotation * DVec3::X;
        let later: f64 = [1, 2].map(along).iter().map(|along| along.y.atan2(along.x)).sum();
        let first = direction(&model, digit, side);
        later + if digit == 0 { 0.0 } else { (-first.x * side.sign()).atan2(first.z) }
    })
}

/// The sum of a figure for each pair of neighbours between the middle finger and a digit, positive to the thumb's side.
fn from_the_middle(digit: usize, of_pair: impl Fn(usize) -> f64) -> f64 {
    (digit..MIDDLE).map(&of_pair).sum::<f64>() - (MIDDLE..digit).map(&of_pair).sum::<f64>()
}

/// For each digit, its lean with no splay and the share of the splays that it takes. Only its own curl changes them.
fn lean_ranges(curls: [f64; 5], side: Side) -> [[f64; 2]; 5] {
    let [open, fist] = [TrackedHand::open(side), TrackedHand::fist(side)].each_ref().map(leans);
    std::array::from_fn(|digit| {
        let touching = open[MIDDLE] + from_the_middle(digit, |pair| TOUCHING[pair].to_radians());
        [touching.lerp(fist[digit], curls[digit]), 1.0.lerp(SPREAD_IN_A_FIST, curls[digit])]
    })
}

impl Curls {
    /// Those of a pose, each held to its range.
    pub fn of(hand: &TrackedHand) -> Self {
        let side = hand.side();
        let [open, own, fist] = [&TrackedHand::open(side), hand, &TrackedHand::fist(side)].map(flexions);
        let curls =
            std::array::from_fn(|digit| in_range((own[digit] - open[digit]) / (fist[digit] - open[digit])));
        let (leans, ranges) = (leans(hand), lean_ranges(curls, side));
        let spread = |digit: usize| (leans[digit] - ranges[digit][0]) / ranges[digit][1];
        let splay = |pair: usize| in_range((spread(pair) - spread(pair + 1)) / SPREAD[pair].to_radians());
        Self { curls, splays: std::array::from_fn(splay) }
    }

    /// The pose, with its wrist as in [`TrackedHand::open`]. Values outside 0 to 1 are held to that range.
    pub fn pose(&self, side: Side) -> TrackedHand {
        let (curls, open, fist) =
            (self.curls.map(in_range), TrackedHand::open(side), TrackedHand::fist(side));
        let mut locals = *open.locals();
        for (bone, curl) in
            DIGITS.into_iter().zip(curls).flat_map(|(bones, curl)| bones.map(move |bone| (bone, curl)))
        {
            locals[bone].position = locals[bone].position.lerp(fist.locals()[bone].position, curl);
            locals[bone].rotation = locals[bone].rotation.slerp(fist.locals()[bone].rotation, curl);
        }
        let curled = TrackedHand::from_locals(side, locals);
        let (model, own, ranges) = (curled.model(), leans(&curled), lean_ranges(curls, side));
        let gap = |pair: usize| SPREAD[pair].to_radians() * in_range(self.splays[pair]);
        for digit in 0..DIGITS.len() {
            let lean = ranges[digit][0] + ranges[digit][1] * from_the_middle(digit, gap);
            let axis = direction(&model, digit, side).cross(DVec3::Y).normalize_or(DVec3::X);
            let in_own_axes = model[knuckle(digit)].rotation.conjugate() * model[WRIST].rotation * axis;
            locals[knuckle(digit)].rotation *= DQuat::from_axis_angle(in_own_axes, lean - own[digit]);
        }
        TrackedHand::from_locals(side, locals)
    }
}
