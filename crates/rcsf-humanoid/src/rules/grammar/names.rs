//! Names: unique, of the grammar or plainly not, and there for the core joints.

use std::collections::HashSet;

use rcsf_scene::Code;
use rcsf_skeleton::{Joint, Part};

use crate::rules::cast::NAME_REPEATED;
use crate::rules::{Cast, Rule, Violations};

const NUMBER_ZERO: Rule = Rule(
    Code::error("number-zero"),
    "Leave the first joint of a series without a number, and number the rest 1, 2 and so on",
);
const TOE_NAME: Rule = Rule(
    Code::error("toe-name"),
    "Name toes Hallux, IndexToe, MiddleToe, RingToe and PinkyToe, and a middle phalanx Intermediate",
);
const NAME_RESERVED: Rule =
    Rule(Code::error("name-reserved"), "Give it an RCSF joint's name, or one that looks like none");
const CORE_MISSING: Rule = Rule(Code::warning("core-joint-missing"), "Add it, if the body has such a joint");
const UPPER_CHEST: Rule = Rule(
    Code::warning("upper-chest"),
    "Number the chest's joints, and take the middle one as the upper chest",
);

/// What toes may not be named by.
const ORDINALS_AND_SIZES: [&str; 11] =
    ["First", "Second", "Third", "Fourth", "Fifth", "Big", "Great", "Long", "Little", "Small", "Baby"];
/// The last word of any digit's joint.
const SEGMENTS: [&str; 7] =
    ["Metacarpal", "Metatarsal", "Proximal", "Intermediate", "Middle", "Distal", "Tip"];

pub(super) fn check(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let subject = cast.subject;
    let cast_nodes = subject.asset.node_ids().filter(|&node| cast.is_cast[node]);
    let mut names: HashSet<&str> = cast_nodes.map(|node| subject.name(node)).collect();
    for node in cast.members.joints(subject).filter(|&node| !cast.is_cast[node]) {
        let name = subject.name(node);
        if !name.is_empty() && !names.insert(name) {
            found.add(&NAME_REPEATED, node, "another joint of the skeleton has this name");
        } else if let Some((rule, message)) = misspelling(name) {
            found.add(rule, node, message);
        }
    }
    for joint in Joint::named().into_iter().filter(|&joint| joint.is_core() && cast.node(joint).is_none()) {
        found.add_missing(
            &CORE_MISSING,
            &joint.to_string(),
            cast.would_be(joint),
            "is one of the 19 core joints",
        );
    }
    check_upper_chest(cast, found);
}

fn is_joint(name: &str) -> bool {
    name.parse::<Joint>().is_ok()
}

fn without_number(name: &str) -> (&str, &str) {
    name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// The rule that a name breaks, if it is not of the grammar and yet follows its pattern.
fn misspelling(name: &str) -> Option<(&'static Rule, &'static str)> {
    let (rest, last) = without_number(name);
    let (base, first) = rest.strip_suffix("Twist").map_or((rest, ""), without_number);
    if is_joint(base) {
        return Some(if [first, last].iter().any(|number| number.starts_with('0')) {
            (&NUMBER_ZERO, "no RCSF number is 0 or starts with 0")
        } else {
            (&NAME_RESERVED, "its number is past any series")
        });
    }
    if base == "UpperChest" {
        return Some((&UPPER_CHEST, "RCSF has no UpperChest: the joint above Chest is Chest1"));
    }
    let sideless = base.strip_prefix("Left").or(base.strip_prefix("Right"))?;
    let digit = SEGMENTS.iter().find_map(|segment| base.strip_suffix(segment));
    let is_digit = digit.is_some_and(|digit| is_joint(&format!("{digit}Proximal")));
    let after_toe =
        ORDINALS_AND_SIZES.iter().find_map(|word| sideless.strip_prefix(word)?.strip_prefix("Toe"));
    if after_toe.is_some_and(|rest| rest.is_empty() || SEGMENTS.contains(&rest)) {
        Some((&TOE_NAME, "a toe is not named by its order or size"))
    } else if is_digit && base.ends_with("ToeMiddle") {
        Some((&TOE_NAME, "a toe's middle phalanx is not named Middle"))
    } else if is_digit {
        Some((&NAME_RESERVED, "it is named as a joint of a digit, which has no such joint"))
    } else if is_joint(sideless) {
        Some((&NAME_RESERVED, "it is named as a joint of the midline, which has no side"))
    } else {
        None
    }
}

/// A humanoid table beside RCSF's names should take the middle extended chest joint for its upper chest.
fn check_upper_chest(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let mut table = cast.subject.asset.declared_map.iter().flat_map(|table| &table.joints);
    let Some(&(_, node)) = table.find(|(name, _)| name == "upperChest") else { return };
    let chest = Joint::new(Part::Chest);
    let extended = (1..=u16::MAX).take_while(|&number| cast.node(chest.numbered(number)).is_some()).last();
    let Some(extended) = extended else { return };
    let middle = chest.numbered(extended.div_ceil(2));
    if cast.node(middle) != Some(node) {
        found.add(
            &UPPER_CHEST,
            node,
            format!("the humanoid table has it as upperChest, which should be {middle}"),
        );
    }
}
