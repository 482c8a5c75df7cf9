//! The skeleton at rest, which every animation takes for the stock T-pose.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::DVec3;
use rcsf_humanoid::geometry::degrees_between;
use rcsf_humanoid::rules::Rule;
use rcsf_scene::Code;
use rcsf_skeleton::bento::Stock;

use super::found::{Found, length};
use super::wearer::{Wearer, twins};

const SIZE: Rule =
    Rule(Code::error("bento-size"), "Write it in metres: the uploader does not apply a unit to a rig");
pub(super) const SIDES: Rule = Rule(
    Code::error("bento-sides"),
    "Check that it is not mirrored, and that its left joints have Left names",
);
const FACING: Rule = Rule(
    Code::error("bento-facing"),
    "Run `rcsf convert --to STANDARD`, which turns it as the uploader needs",
);
const LIMB: Rule = Rule(
    Code::error("bento-limb-direction"),
    "Run `rcsf convert --to STANDARD`, which puts the pose in the binds",
);
const PELVIS: Rule = Rule(
    Code::warning("bento-pelvis-aside"),
    "Stand it at the origin with Z up, or upload it without joint positions",
);

/// The metres of leg and trunk that an avatar can have. A body in centimetres or inches is far outside them.
const SIZES: RangeInclusive<f64> = 0.1..=10.0;
const MOST_LIMB_DEGREES: f64 = 10.0;
/// A body that is turned by a quarter is past this, and no anatomy is.
const MOST_TURN_DEGREES: f64 = 45.0;
/// A toe that points more than this far from ahead, seen from above, is not just turned out.
const MOST_TOE_DEGREES: f64 = 60.0;
/// Joints nearer than this share of the body's size show no direction: 8 mm on an adult.
const SHORTEST: f64 = 0.005;
/// A foot that reaches less than this share of its length along the ground is a hoof, and points nowhere.
const LEAST_FOOT_REACH: f64 = 0.3;
/// A pelvis farther than this share of the body's size from above the origin is beside the avatar.
const MOST_PELVIS_ASIDE: f64 = 0.25;

const LIMB_BONES: [[&str; 2]; 4] =
    [["mShoulder", "mElbow"], ["mElbow", "mWrist"], ["mHip", "mKnee"], ["mKnee", "mAnkle"]];
/// Two joints, and what it means if the line between them is turned.
const LINES: [(&str, &str, &str); 3] = [
    ("mPelvis", "mHead", "the line from the pelvis to the head is"),
    ("mHipRight", "mHipLeft", "the line through the hips is"),
    ("mShoulderRight", "mShoulderLeft", "the line through the shoulders is"),
];

pub(super) fn check(wearer: &Wearer<'_>, found: &mut Found<'_>) {
    let stock = Stock::get();
    if !SIZES.contains(&wearer.size) {
        found.add(&SIZE, None, format!("its leg and its trunk measure {} together", length(wearer.size)));
    }
    let aside = wearer.place(Stock::PELVIS).truncate().length();
    if aside > MOST_PELVIS_ASIDE * wearer.size {
        found.add_at(
            &PELVIS,
            Stock::PELVIS,
            format!("its position is {} to the side of the origin", length(aside)),
        );
    }
    // The degrees between a line and the stock one, or zero if it is too short to tell.
    let turn = |from: &str, to: &str| {
        let [start, end] = [from, to].map(|name| stock.joints[stock.index(name)].world.translation);
        let own = wearer.span(from, to);
        if own.length() > SHORTEST * wearer.size { degrees_between(own, end - start) } else { 0.0 }
    };
    for (from, to, what) in LINES.into_iter().filter(|line| turn(line.0, line.1) > MOST_TURN_DEGREES) {
        found.add(&FACING, Some(to), format!("{what} {:.0} degrees from the stock one", turn(from, to)));
    }
    let (mut limbs, mut toes) = (Vec::new(), Vec::new());
    for side in ["Left", "Right"] {
        for [from, to] in LIMB_BONES.map(|bone| bone.map(|name| format!("{name}{side}"))) {
            limbs.extend(
                Some((stock.index(&from), turn(&from, &to))).filter(|case| case.1 > MOST_LIMB_DEGREES),
            );
        }
        let ball = format!("mFoot{side}");
        let foot = wearer.span(&format!("mAnkle{side}"), &ball);
        let degrees = foot.y.atan2(foot.x).abs().to_degrees();
        let reaches =
            foot.truncate().length() > (LEAST_FOOT_REACH * foot.length()).max(SHORTEST * wearer.size);
        toes.extend((reaches && degrees > MOST_TOE_DEGREES).then(|| (stock.index(&ball), degrees)));
    }
    found.add_worst(&LIMB, limbs, |degrees| {
        format!(
            "its bone rests {degrees:.0} degrees from the stock direction, which is added to every animation"
        )
    });
    found.add_worst(&FACING, toes, |degrees| format!("the foot points {degrees:.0} degrees from ahead"));
    check_sides(wearer, found);
}

/// Each left bone must be left of its right twin. The twins in a hand are the index and the little finger, since palms
/// face down.
fn check_sides(wearer: &Wearer<'_>, found: &mut Found<'_>) {
    let used: BTreeSet<usize> =
        wearer.parts.iter().flat_map(|part| part.inverse_binds.keys().copied()).collect();
    let hands = ["Left", "Right"].map(|side| {
        (["Index", "Pinky"].map(|finger| Stock::get().index(&format!("mHand{finger}1{side}"))), DVec3::X)
    });
    let pairs = twins().map(|pair| (pair, DVec3::Y)).chain(hands);
    let crossed = pairs
        .filter(|(pair, _)| pair.iter().all(|joint| used.contains(joint)))
        .map(|([one, other], axis)| (one, (wearer.place(other) - wearer.place(one)).dot(axis)))
        .filter(|case| case.1 > SHORTEST * wearer.size);
    found.add_worst(&SIDES, crossed.collect(), |past| {
        format!("it rests {} on the wrong side of its twin", length(past))
    });
}
