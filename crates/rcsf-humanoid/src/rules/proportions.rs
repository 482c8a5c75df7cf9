//! Bone lengths against a human's. Stylised characters leave these ranges on purpose, so they only warn.

use std::ops::RangeInclusive;

use rcsf_scene::Code;
use rcsf_skeleton::{Part, Side};

use super::{Cast, Rule, Violations};

const PROPORTION: Rule = Rule(
    Code::warning("proportion"),
    "Unless the style is meant, check that the joints are where the body bends",
);
const ASYMMETRY: Rule = Rule(Code::warning("asymmetry"), "Unless it is meant, mirror one side's joints");

/// The share by which a bone's two sides may differ.
const SIDES_WITHIN: f64 = 0.05;

/// A name, and the joints that it is measured along. They are those of the left side.
struct Span(&'static str, &'static [Part]);

const L: Side = Side::Left;
const UPPER_ARM: Span = Span("upper arm", &[Part::UpperArm(L), Part::LowerArm(L)]);
const FOREARM: Span = Span("forearm", &[Part::LowerArm(L), Part::Hand(L)]);
const THIGH: Span = Span("thigh", &[Part::UpperLeg(L), Part::LowerLeg(L)]);
const SHIN: Span = Span("shin", &[Part::LowerLeg(L), Part::Foot(L)]);
const ARM: Span = Span("arm", &[Part::UpperArm(L), Part::LowerArm(L), Part::Hand(L)]);
const LEG: Span = Span("leg", &[Part::UpperLeg(L), Part::LowerLeg(L), Part::Foot(L)]);
/// Hips stands for the point between the thigh joints, since rigs put that joint anywhere.
const TRUNK: Span = Span("trunk", &[Part::Hips, Part::Neck]);

/// From joint to joint. Each band holds the adults of ANSUR II and the common reference rigs, with a margin.
const RATIOS: [(Span, Span, RangeInclusive<f64>); 4] = [
    (FOREARM, UPPER_ARM, 0.65..=1.25),
    (SHIN, THIGH, 0.75..=1.35),
    (ARM, LEG, 0.50..=0.90),
    (TRUNK, LEG, 0.45..=1.00),
];

impl Span {
    fn length(&self, cast: &Cast<'_>, side: Side) -> Option<f64> {
        let at = |part: Part| match part {
            Part::Hips => Some(cast.at(Part::UpperLeg(L))?.midpoint(cast.at(Part::UpperLeg(L.opposite()))?)),
            _ => cast.at(part.on(side)),
        };
        self.1.windows(2).map(|bone| Some(at(bone[0])?.distance(at(bone[1])?))).sum()
    }
}

pub(super) fn check(cast: &Cast<'_>, found: &mut Violations<'_>) {
    for (span, other, band) in RATIOS {
        let sides = if span.1[0].side().is_some() { &Side::BOTH[..] } else { &[L] };
        for &side in sides {
            let ratio = span.length(cast, side).zip(other.length(cast, side)).map(|(a, b)| a / b);
            let odd = ratio.filter(|ratio| !ratio.is_nan() && !band.contains(ratio));
            if let Some((ratio, node)) = odd.zip(cast.found(span.1[0].on(side))) {
                let (span, other, (least, most)) = (span.0, other.0, band.clone().into_inner());
                let message = format!(
                    "the {span} is {ratio:.2} times the {other}, and a human's {least:.2} to {most:.2}"
                );
                found.add(&PROPORTION, node, message);
            }
        }
    }
    for span in [UPPER_ARM, FOREARM, THIGH, SHIN] {
        let [Some(left), Some(right)] = Side::BOTH.map(|side| span.length(cast, side)) else { continue };
        let differ = (left - right).abs() > SIDES_WITHIN * left.max(right);
        if let Some(node) = cast.found(span.1[0]).filter(|_| differ) {
            let message = format!("the left {} is {left:.3} m long, and the right {right:.3} m", span.0);
            found.add(&ASYMMETRY, node, message);
        }
    }
}
