//! Between two poses of a hand.

use glam::{DQuat, DVec3, DVec4};
use rcsf_scene::{Hemisphere, rotation_angle};
use rcsf_skeleton::hand::{DIGITS, JointPose, TrackedHand};

use super::in_range;
use crate::corrections::ik;

/// Degrees that a digit's three knuckles bend, at most, unless either pose bends one more.
const MOST_BEND: [f64; 3] = [100.0, 110.0, 100.0];

/// The result of [`blend`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blend {
    /// The pose.
    pub hand: TrackedHand,
    /// For each digit from the thumb on, the metres by which its joints' limits keep its last knuckle from the straight way.
    pub miss_m: [f64; 5],
}

/// The same hand as `like`, and with each rotation on the side of that one's, so that both turn the short way.
fn aligned(hand: &TrackedHand, like: &TrackedHand) -> TrackedHand {
    let mut locals = *if hand.side() == like.side() { *hand } else { hand.mirrored() }.locals();
    for (own, other) in locals.iter_mut().zip(like.locals()) {
        own.rotation = own.rotation.beside(other.rotation);
    }
    TrackedHand::from_locals(like.side(), locals)
}

/// Goes the way that the quaternions' signs say: from an open hand to a fist, a last knuckle turns by 290 degrees.
fn between(a: JointPose, b: JointPose, share: f64) -> JointPose {
    let turn = DVec4::from(a.rotation.conjugate() * b.rotation);
    let (axis, half) = (turn.truncate().normalize_or(DVec3::Z), turn.truncate().length().atan2(turn.w));
    JointPose {
        position: a.position.lerp(b.position, share),
        rotation: a.rotation * DQuat::from_axis_angle(axis, 2.0 * half * share),
    }
}

/// The pose `share` of the way from `a` to `b`, from 0 to 1, with each joint blended in its parent's space. Fingertips
/// swing round in arcs, as they do when a hand closes. If `b` is the other hand, its mirror image is taken.
pub fn blend_joints(a: &TrackedHand, b: &TrackedHand, share: f64) -> TrackedHand {
    let b = aligned(b, a);
    let locals = std::array::from_fn(|bone| between(a.locals()[bone], b.locals()[bone], in_range(share)));
    TrackedHand::from_locals(a.side(), locals)
}

/// As [`blend_joints`], and then each last knuckle is brought to its aux bone, which goes in a straight line, and takes
/// that one's rotation. So a finger that lies on a trigger in both poses stays on it.
pub fn blend(a: &TrackedHand, b: &TrackedHand, share: f64) -> Blend {
    let (b, share) = (aligned(b, a), in_range(share));
    let (hand, ends) = (blend_joints(a, &b, share), [a.model(), b.model()]);
    let (mut locals, model) = (*hand.locals(), hand.model());
    let miss_m = DIGITS.map(|digit| {
        let [first, middle, last] = [4, 3, 2].map(|back| digit.end - back);
        let aux = between(ends[0][last], ends[1][last], share);
        // Only a finger's first knuckle is straight at no rotation. The thumb's is measured from the blend.
        let is_thumb = digit == DIGITS[0];
        let straight = |bone: usize| {
            if is_thumb && bone == first { hand.locals()[bone].rotation } else { DQuat::IDENTITY }
        };
        let most = |bone: usize| {
            let own = [a, &b].map(|end| rotation_angle(straight(bone), end.locals()[bone].rotation));
            own.into_iter().fold(MOST_BEND[bone - first].to_radians(), f64::max)
        };
        let limited = |bone: usize, rotation: DQuat| straight(bone).rotate_towards(rotation, most(bone));

        let points = [first, middle, last].map(|bone| model[bone].position);
        let hinge = model[first].rotation * DVec3::Z;
        let [bend, swing] = ik::solve(points, hinge, aux.position, most(middle));
        let holder = model[first] * locals[first].relative(JointPose::IDENTITY);
        locals[middle].rotation = model[first].rotation.conjugate() * bend * model[middle].rotation;
        locals[first].rotation = limited(first, holder.rotation.conjugate() * swing * model[first].rotation);
        let before = holder * locals[first] * locals[middle];
        locals[last].rotation = limited(last, before.rotation.conjugate() * aux.rotation);
        (before * locals[last]).position.distance(aux.position)
    });
    Blend { hand: TrackedHand::from_locals(a.side(), locals), miss_m }
}
