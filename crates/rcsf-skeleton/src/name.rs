//! The name grammar: `[side] [Pre|Post]* base [N] [Twist [N]]`, where N counts from 1.

use std::fmt;
use std::str::FromStr;

use crate::{Digit, Extremity, Finger, Joint, Part, Prefix, Prefixes, Segment, Side};

const SIDES: [(&str, Side); 2] = [("Left", Side::Left), ("Right", Side::Right)];
const PREFIXES: [(&str, Prefix); 2] = [("Pre", Prefix::Pre), ("Post", Prefix::Post)];
const TWIST: &str = "Twist";

/// Every part but the digits. Those with a side are listed on the left.
const PARTS: [(&str, Part); 26] = {
    use {Part::*, Side::Left};
    [
        ("Hips", Hips),
        ("Spine", Spine),
        ("Chest", Chest),
        ("Neck", Neck),
        ("Head", Head),
        ("Jaw", Jaw),
        ("Nose", Nose),
        ("Chin", Chin),
        ("Mouth", Mouth),
        ("UpperLip", UpperLip),
        ("LowerLip", LowerLip),
        ("Brow", Brow),
        ("Eye", Eye(Left)),
        ("Lid", Lid(Left)),
        ("Ear", Ear(Left)),
        ("Cheek", Cheek(Left)),
        ("LipCorner", LipCorner(Left)),
        ("Shoulder", Shoulder(Left)),
        ("UpperArm", UpperArm(Left)),
        ("LowerArm", LowerArm(Left)),
        ("Hand", Hand(Left)),
        ("UpperLeg", UpperLeg(Left)),
        ("LowerLeg", LowerLeg(Left)),
        ("Foot", Foot(Left)),
        ("Toes", Toes(Left)),
        ("ToesTip", ToesTip(Left)),
    ]
};

/// By extremity, then by finger.
const DIGITS: [[&str; 5]; 2] = [
    ["Thumb", "Index", "Middle", "Ring", "Pinky"],
    ["Hallux", "IndexToe", "MiddleToe", "RingToe", "PinkyToe"],
];

/// By extremity, then by segment.
const SEGMENTS: [[&str; 5]; 2] = [
    ["Metacarpal", "Proximal", "Intermediate", "Distal", "Tip"],
    ["Metatarsal", "Proximal", "Intermediate", "Distal", "Tip"],
];

/// A text that is not the name of an RCSF joint.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not the name of an RCSF joint")]
pub struct NotAJoint(String);

fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|row| row.1 == value).map_or("", |row| row.0)
}

/// Takes the table's word off the front of `text`.
fn take_word<T: Copy>(table: &[(&str, T)], text: &mut &str) -> Option<T> {
    let (rest, value) = table.iter().find_map(|&(word, value)| Some((text.strip_prefix(word)?, value)))?;
    *text = rest;
    Some(value)
}

/// Takes the number off the end of `text`: 0 if there is none, and `None` if it is misspelt.
fn take_number(text: &mut &str) -> Option<u16> {
    let (rest, digits) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    *text = rest;
    match digits.as_bytes() {
        [] => Some(0),
        [b'0', ..] => None,
        _ => digits.parse().ok(),
    }
}

fn parse_digit(side: Side, mut text: &str) -> Option<Part> {
    let mut prefixes = Prefixes::NONE;
    while let Some(prefix) = take_word(&PREFIXES, &mut text) {
        prefixes = prefixes.followed_by(prefix)?;
    }
    [Extremity::Hand, Extremity::Foot].into_iter().find_map(|extremity| {
        Finger::ALL.into_iter().find_map(|finger| {
            let rest = text.strip_prefix(DIGITS[extremity as usize][finger as usize])?;
            let named = |segment: &&Segment| SEGMENTS[extremity as usize][**segment as usize] == rest;
            Some(Part::Digit(
                side,
                Digit { extremity, finger, prefixes },
                *finger.segments().iter().find(named)?,
            ))
        })
    })
}

fn parse(mut text: &str) -> Option<Joint> {
    let (mut number, mut twist) = (take_number(&mut text)?, None);
    if let Some(rest) = text.strip_suffix(TWIST) {
        (text, twist) = (rest, Some(number));
        number = take_number(&mut text)?;
    }
    let side = take_word(&SIDES, &mut text);
    let listed = PARTS.iter().find(|(word, part)| *word == text && part.side().is_some() == side.is_some());
    let part = match listed {
        Some(&(_, part)) => side.map_or(part, |side| part.on(side)),
        None => parse_digit(side?, text)?,
    };
    Some(Joint::new(part).numbered(number).with_twist(twist))
}

impl FromStr for Joint {
    type Err = NotAJoint;

    fn from_str(text: &str) -> Result<Self, NotAJoint> {
        parse(text).ok_or_else(|| NotAJoint(text.to_owned()))
    }
}

impl Joint {
    /// Reads a name that a user typed: any of the grammar, or one of the 98 named joints in any letter case.
    #[doc(hidden)]
    pub fn in_any_case(text: &str) -> Result<Self, NotAJoint> {
        let named = || Self::named().into_iter().find(|joint| joint.to_string().eq_ignore_ascii_case(text));
        text.parse().or_else(|error| named().ok_or(error))
    }
}

impl fmt::Display for Joint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |number: u16| if number == 0 { String::new() } else { number.to_string() };
        let mut name = String::from(self.side().map_or("", |side| word_for(&SIDES, side)));
        if let Part::Digit(_, digit, segment) = self.part() {
            name.extend(digit.prefixes.iter().map(|prefix| word_for(&PREFIXES, prefix)));
            name += DIGITS[digit.extremity as usize][digit.finger as usize];
            name += SEGMENTS[digit.extremity as usize][segment as usize];
        } else {
            name += word_for(&PARTS, self.part().on(Side::Left));
        }
        name += &number(self.number());
        if let Some(twist) = self.twist() {
            name += TWIST;
            name += &number(twist);
        }
        f.pad(&name)
    }
}

impl serde::Serialize for Joint {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
