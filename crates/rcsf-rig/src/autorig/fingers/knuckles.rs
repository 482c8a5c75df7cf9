//! Puts the joints along each digit, and on into the palm.

use glam::Vec3;
use rcsf_skeleton::Finger;

use super::digits::{Digit, along, length};
use super::flesh::{CELL, Flesh};

/// The share of a finger, from its first knuckle, that is free of the web.
const FREE_SHARE: f32 = 0.9;
/// The share that each finger takes of the way from its tip to the wrist, from the index finger on.
const FINGER_SHARES: [f32; 4] = [0.48, 0.51, 0.5, 0.45];
/// How much a finger's web counts for its length, against that share.
const WEB_WEIGHT: f32 = 0.4;
/// A web that would change the length by more than this share is where fingers fuse, or where a mitten has its thumb.
const MOST_FROM_WEB: f32 = 0.2;
/// Where a finger's joints are, as shares of its length from the tip.
const FINGER_STATIONS: [f32; 3] = [1.0, 0.59, 0.29];
/// Likewise for a thumb, whose first bone is in the palm.
const THUMB_STATIONS: [f32; 3] = [1.0, 0.63, 0.3];
/// The root of the thumb, in hand lengths from the wrist: along the palm, and towards the thumb.
const THUMB_ROOT: [f32; 2] = [0.135, 0.15];
/// A thumb's line is followed to within this of its root, in hand lengths. Nearer, it strays into the palm.
const THUMB_BALL: f32 = 0.18;

/// The three knuckles and the tip of each digit.
pub(super) fn place(flesh: &Flesh, digits: &[(Finger, Digit)], wrist: Vec3) -> Vec<(Finger, [Vec3; 4])> {
    let fingers = || digits.iter().filter(|named| named.0 != Finger::Thumb).map(|named| &named.1);
    let middles: Vec3 = fingers().map(|digit| along(&digit.line, digit.length() / 2.0) - wrist).sum();
    let webs: Vec3 = fingers().map(|digit| digit.web() - wrist).sum();
    let palm = Palm {
        wrist,
        axis: if fingers().count() > 1 { webs } else { middles }.normalize_or(Vec3::X),
        hand_length: fingers().map(|digit| digit.reach(wrist)).fold(0.0, f32::max),
    };
    // A mitten is as long as the middle finger in it, whatever it is named.
    let share_of = |finger: Finger| {
        FINGER_SHARES[if fingers().count() == 1 { Finger::Middle } else { finger } as usize - 1]
    };
    let joints = |(finger, digit): &(Finger, Digit)| {
        let (line, stations) = match finger {
            Finger::Thumb => (palm.thumb_line(digit), THUMB_STATIONS),
            _ => (palm.finger_line(flesh, digit, share_of(*finger)), FINGER_STATIONS),
        };
        let [first, second, third] = stations.map(|share| along(&line, share * length(&line)));
        (*finger, [first, second, third, along(&line, CELL / 2.0)].map(|joint| flesh.inside(joint)))
    };
    digits.iter().map(joints).collect()
}

struct Palm {
    wrist: Vec3,
    /// From the wrist towards the fingers.
    axis: Vec3,
    /// From the wrist to the tip of the longest finger, were it straight.
    hand_length: f32,
}

impl Palm {
    /// From a thumb's tip to its root.
    fn thumb_line(&self, digit: &Digit) -> Vec<Vec3> {
        let aside = (digit.web() - self.wrist).reject_from_normalized(self.axis).normalize_or_zero();
        let root = self.wrist + (self.axis * THUMB_ROOT[0] + aside * THUMB_ROOT[1]) * self.hand_length;
        let is_clear = |point: &&Vec3| point.distance(root) > THUMB_BALL * self.hand_length;
        let (tip, rest) = digit.line.split_at(1);
        tip.iter().chain(rest.iter().take_while(is_clear)).copied().chain([root]).collect()
    }

    /// From a finger's tip to its first knuckle.
    fn finger_line(&self, flesh: &Flesh, digit: &Digit, share: f32) -> Vec<Vec3> {
        let (free, usual) = (digit.length(), share * digit.reach(self.wrist));
        let by_web = free / FREE_SHARE / usual - 1.0;
        let whole = usual * (1.0 + WEB_WEIGHT * by_web.clamp(-MOST_FROM_WEB, MOST_FROM_WEB));
        // The last sections before the web lean towards the next finger.
        let trusted = (free - digit.radius).clamp(free / 2.0, free).min(whole);
        let kept = (1..digit.line.len()).take_while(|&last| length(&digit.line[..=last]) < trusted).count();
        let (mut line, end) = (digit.line[..=kept].to_vec(), along(&digit.line, trusted));
        line.push(end);
        if trusted < whole {
            // The more of it there is to go by, the more it keeps its own direction in the palm.
            let onward = end - along(&digit.line, trusted / 2.0);
            let direction = (onward - self.axis * (whole - trusted)).normalize_or(-self.axis);
            line.push(flesh.centred(end + direction * (whole - trusted), Vec3::Z));
        }
        line
    }
}
