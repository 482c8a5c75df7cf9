//! Whether each joint sits on the bone that it is named after.

use rcsf_scene::Code;
use rcsf_skeleton::{Joint, Part, Side};

use crate::geometry::{distance_to_segment, fraction_along};
use crate::rules::pose::clear_end;
use crate::rules::{Cast, Rule, Violations};

const MISPLACED: Rule =
    Rule(Code::warning("joint-misplaced"), "Move it to where that joint is in a body, or rename it");

/// The share of the way from the thigh joints to the neck at which each joint of the trunk may be. The lowest
/// lumbar vertebra is at about 0.2, the lowest thoracic at 0.5, and the skull's base at 1.2.
const TRUNK: [(Part, [f64; 2]); 4] = [
    (Part::Hips, [-0.2, 0.4]),
    (Part::Spine, [-0.1, 0.6]),
    (Part::Chest, [0.2, 0.85]),
    (Part::Head, [1.0, 2.0]),
];
/// A twist joint is on its limb if it is within this share of the bone's length from it.
const TWIST_WITHIN: f64 = 0.25;

pub(super) fn check(cast: &Cast<'_>, found: &mut Violations<'_>) {
    for (&joint, &node) in &cast.roles {
        let at = cast.subject.rest[node].position;
        let by_shape = cast.subject.identified(node).filter(|&role| region(role) != region(joint));
        let fault = by_shape.map(|role| format!("by the body's shape it is {role}")).or_else(|| {
            if joint.twist().is_some() {
                let (start, end) = (cast.at(joint.part())?, cast.at(clear_end(joint.part())?)?);
                let away = distance_to_segment(at, start, end);
                return (away > TWIST_WITHIN * start.distance(end))
                    .then(|| format!("it is {away:.3} m from the bone that it twists"));
            }
            let [least, most] = TRUNK.iter().find(|row| Joint::new(row.0) == joint)?.1;
            let pelvis = cast.at(Part::UpperLeg(Side::Left))?.midpoint(cast.at(Part::UpperLeg(Side::Right))?);
            let share = fraction_along(at, pelvis, cast.at(Part::Neck)?);
            (!(least..=most).contains(&share)).then(|| {
                format!("it is {share:.2} of the way from the thighs to the neck, and not {least} to {most}")
            })
        });
        if let Some(message) = fault {
            found.add(&MISPLACED, node, message);
        }
    }
}

/// A joint's part. Where the spine ends and the chest begins is judged by height instead.
fn region(joint: Joint) -> Part {
    if joint.part() == Part::Chest { Part::Spine } else { joint.part() }
}
