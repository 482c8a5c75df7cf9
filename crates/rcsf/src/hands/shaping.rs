//! Poses that are made from others, or from nine numbers.

use rcsf_motion::hands;

use super::TrackedHand;
use crate::Side;

/// How far each digit is curled, and how far each pair of neighbours is spread.
///
/// ```
/// use rcsf::{Side, hands::Curls};
///
/// let pointing = Curls { curls: [1.0, 0.0, 1.0, 1.0, 1.0], splays: [0.3; 4] }.pose(Side::Right);
/// let [_, index, middle, ..] = Curls::of(&pointing).curls;
/// assert!(index < 0.05 && middle > 0.95);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Curls {
    /// From the thumb to the little finger: 0 as in [`TrackedHand::open`], and 1 as in [`TrackedHand::fist`].
    pub curls: [f64; 5],
    /// From that of the thumb and the index finger on: 0 where they touch, and 1 where they are fully apart.
    pub splays: [f64; 4],
}

impl Curls {
    /// Those of a pose, each held to its range.
    pub fn of(hand: &TrackedHand) -> Self {
        let hands::Curls { curls, splays } = hands::Curls::of(&hand.0);
        Self { curls, splays }
    }

    /// The pose, with its wrist as in [`TrackedHand::open`]. Values outside 0 to 1 are held to that range.
    pub fn pose(&self, side: Side) -> TrackedHand {
        TrackedHand(hands::Curls { curls: self.curls, splays: self.splays }.pose(side))
    }
}

/// The result of [`blend`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blend {
    /// The pose.
    pub hand: TrackedHand,
    /// For each digit from the thumb on, the metres by which its joints' limits keep its last knuckle from the straight way.
    pub miss_m: [f64; 5],
}

/// The pose `share` of the way from `a` to `b`, from 0 to 1, with each joint blended in its parent's space. Fingertips
/// swing round in arcs, as they do when a hand closes. If `b` is the other hand, its mirror image is taken.
///
/// ```
/// use rcsf::Side;
/// use rcsf::hands::{Curls, TrackedHand, blend_joints};
///
/// let closing = blend_joints(&TrackedHand::open(Side::Left), &TrackedHand::fist(Side::Left), 0.5);
/// assert!((0.4..0.6).contains(&Curls::of(&closing).curls[2]));
/// ```
pub fn blend_joints(a: &TrackedHand, b: &TrackedHand, share: f64) -> TrackedHand {
    TrackedHand(hands::blend_joints(&a.0, &b.0, share))
}

/// As [`blend_joints`], and then each last knuckle is brought to its aux bone, which goes in a straight line, and takes
/// that one's rotation. So a finger that lies on a trigger in both poses stays on it.
///
/// ```
/// use rcsf::Side;
/// use rcsf::hands::{TrackedHand, blend};
///
/// let easing = blend(&TrackedHand::open(Side::Left), &TrackedHand::bind(Side::Left), 0.1);
/// assert!(easing.miss_m.iter().all(|&miss| miss < 0.01));
/// ```
pub fn blend(a: &TrackedHand, b: &TrackedHand, share: f64) -> Blend {
    let hands::Blend { hand, miss_m, .. } = hands::blend(&a.0, &b.0, share);
    Blend { hand: TrackedHand(hand), miss_m }
}
