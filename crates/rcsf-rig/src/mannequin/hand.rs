//! The mannequin's left hand, measured from its wrist.

use glam::{DVec3, Vec3};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side::Left};

use super::shell::Paint::{Flex, Hard, Mark};
use super::shell::{LEFTWARD, Section, Shell};
use super::skeleton::{HAND, place};

/// From the wrist to the knuckles.
const PALM: &[Section] = &[
    ([4, 0, 0, 0, 0, 20], Flex),
    ([11, -16, 16, -22, 22, 21], Hard),
    ([30, -18, 17, -33, 33, 25], Hard),
    ([60, -15, 15, -41, 41, 30], Hard),
    ([88, -12, 13, -42, 43, 34], Hard),
    ([100, -9, 9, -33, 40, 30], Hard),
    ([104, 0, 0, 5, 5, 20], Hard),
];

/// The mark on the inside of the hand.
const PAD: &[Section] = &[
    ([28, -14, -14, -4, -4, 20], Mark),
    ([36, -20, -8, -23, 14, 26], Mark),
    ([60, -18, -6, -32, 26, 30], Mark),
    ([84, -15, -4, -32, 32, 30], Mark),
    ([92, -9, -9, 0, 0, 20], Mark),
];

/// In hundredths of a finger's length, and of its radius at the knuckle.
const FINGER: &[Section] = &[
    ([-14, 0, 0, 0, 0, 20], Hard),
    ([0, -100, 100, -108, 108, 23], Hard),
    ([32, -94, 94, -94, 94, 23], Hard),
    ([46, -92, 92, -94, 94, 23], Hard),
    ([60, -84, 84, -82, 82, 23], Hard),
    ([75, -82, 82, -78, 78, 23], Hard),
    ([93, -68, 68, -62, 62, 22], Hard),
    ([100, 0, 0, 0, 0, 20], Hard),
];

/// Likewise, with the ball of the thumb at its root.
const THUMB: &[Section] = &[
    ([-14, 0, 0, 0, 0, 20], Hard),
    ([0, -135, 125, -140, 140, 20], Hard),
    ([22, -150, 120, -150, 150, 20], Hard),
    ([42, -108, 108, -110, 110, 21], Hard),
    ([58, -98, 98, -94, 94, 22], Hard),
    ([73, -100, 100, -94, 94, 22], Hard),
    ([93, -80, 80, -68, 68, 22], Hard),
    ([100, 0, 0, 0, 0, 20], Hard),
];

/// Each digit's first joint, its length from there, and its radius.
const DIGITS: [(Finger, [f64; 3], f32, f32); 5] = [
    (Finger::Thumb, [26.0, -6.0, 20.0], 104.0, 11.0),
    (Finger::Index, [94.0, 0.0, 32.0], 86.0, 9.6),
    (Finger::Middle, [96.0, 0.0, 10.5], 94.0, 9.8),
    (Finger::Ring, [93.0, 0.0, -11.0], 88.0, 9.4),
    (Finger::Pinky, [86.0, 0.0, -31.0], 72.0, 8.6),
];

/// Half of the stretch over which a knuckle bends, in hundredths of the digit's length.
const KNUCKLE_REACH: f32 = 9.0;

/// A digit's joints and tip, each with its place in hundredths of the digit's length.
fn stations(finger: Finger) -> impl Iterator<Item = (Joint, f32)> {
    let places = if finger == Finger::Thumb { [0.0, 42.0, 73.0, 100.0] } else { [0.0, 46.0, 75.0, 100.0] };
    let segments = finger.knuckles().into_iter().chain([Segment::Tip]);
    segments.map(move |segment| Part::finger(Left, finger, segment).into()).zip(places)
}

/// The joints of the digits, in millimetres from the origin, each after its parent.
pub(super) fn joints() -> impl Iterator<Item = (Joint, DVec3)> {
    DIGITS.into_iter().flat_map(|(finger, root, length, _)| {
        stations(finger).map(move |(joint, share)| {
            let along = joint.rest_rotation() * DVec3::Y * f64::from(length * share) / 100.0;
            (joint, place(HAND) + DVec3::from(root) + along)
        })
    })
}

pub(super) fn shells() -> impl Iterator<Item = Shell> {
    let origin = place(HAND).as_vec3();
    let palm = Shell { origin, around: 20, ..Shell::new(HAND, LEFTWARD, PALM) };
    let pad = Shell { origin, around: 12, ..Shell::new(HAND, LEFTWARD, PAD) };
    let digits = DIGITS.map(|(finger, root, length, radius)| {
        let first = Joint::new(Part::finger(Left, finger, finger.knuckles()[0]));
        let turn = first.rest_rotation().as_quat();
        let axes = [Vec3::Y * length, Vec3::X * radius, Vec3::Z * radius].map(|axis| turn * axis / 100.0);
        let later = stations(finger).skip(1).take(2);
        Shell {
            origin: origin + DVec3::from(root).as_vec3(),
            around: 12,
            handovers: later.map(|(joint, at)| (joint, [at - KNUCKLE_REACH, at + KNUCKLE_REACH])).collect(),
            ..Shell::new(first, axes, if finger == Finger::Thumb { THUMB } else { FINGER })
        }
    });
    [palm, pad].into_iter().chain(digits)
}
