//! The spine, the neck and the head, between limbs that are known.

use glam::{DVec3, IVec2};
use rcsf_humanoid::geometry::median;
use rcsf_skeleton::{Joint, Part, Side};

use super::arm::Arm;
use super::leg::Leg;
use super::silhouette::Half;
use super::{Doubt, Prior};
use crate::autorig::Fit;

/// How far above the shoulders the neck is thinnest, as a share of their height.
const NECK: Prior = Prior { usual: 0.07, spread: 0.03 };
/// The head's joint is at the base of the skull, this much higher still.
const SKULL_BASE: f64 = 0.04;
/// The share of the way from the shoulders to the head's joint at which the neck starts.
const NECK_BASE: f64 = 0.4;
/// Each joint of the back, by its share of the way from the hip joints to the neck.
const BACK: [(Joint, f64); 4] = [
    (Joint::new(Part::Hips), 0.07),
    (Joint::new(Part::Spine), 0.24),
    (Joint::new(Part::Chest), 0.44),
    (Joint::new(Part::Chest).numbered(1), 0.66),
];
/// A collar starts this share of the way from the spine to the shoulder.
const COLLAR: f64 = 0.2;
/// Heights above the shoulders at which there is face, as shares of theirs.
const FACE: [f64; 2] = [0.14, 0.18];
/// From the shoulders to the crown, in widths of the face.
const TALLEST_HEAD: f64 = 2.4;
/// There is a head if the flesh goes on above the shoulders by this share of their height.
const LEAST_HEAD: f64 = 0.1;

/// The middle of the flesh on the midline around a height.
fn middle(half: &Half, height: f64, reach: f64) -> Option<f64> {
    let rows = half.row(height - reach)..=half.row(height + reach);
    median(rows.filter_map(|y| Some(half.depth(IVec2::new(0, y))?.middle())))
}

/// The height without a hat or a raised sword: the head is taken to be no taller than its width allows.
pub(super) fn stature(half: &Half, shoulder: f64, height: f64) -> f64 {
    let widths =
        FACE.map(|share| half.reach(glam::DVec2::Y * shoulder * (1.0 + share), glam::DVec2::X) + half.cell);
    height.min(shoulder + TALLEST_HEAD * 2.0 * widths.into_iter().fold(0.0, f64::max))
}

/// The head's joint. `shoulders` is the point between them.
pub(super) fn find_head(half: &Half, shoulders: DVec3, height: f64) -> Result<DVec3, Doubt> {
    if height < (1.0 + LEAST_HEAD) * shoulders.y
        || middle(half, (1.0 + LEAST_HEAD) * shoulders.y, half.cell).is_none()
    {
        return Err("it has no head above its shoulders");
    }
    let section = |share: f64| half.span(IVec2::new(0, half.row(shoulders.y * (1.0 + share))));
    let thinnest =
        NECK.best(|share| section(share).map_or(f64::MAX, |neck| 3.0 * (neck.girth() + half.cell).ln()));
    let y = (shoulders.y * (1.0 + thinnest + SKULL_BASE)).min(height.midpoint(shoulders.y));
    // Hair, a collar or a chin moves the middle of the neck, so the shoulders and the skull have a say.
    let depths =
        [shoulders.y * (1.0 + thinnest), y + SKULL_BASE * shoulders.y].map(|y| middle(half, y, half.cell));
    let z = median(depths.into_iter().flatten().chain([shoulders.z])).unwrap_or(shoulders.z);
    Ok(DVec3::new(0.0, y, z))
}

/// The whole skeleton. The limbs are given by side, in body space.
pub(super) fn assemble(half: &Half, arms: [Arm; 2], legs: [Leg; 2], head: DVec3, height: f64) -> Fit {
    let (pelvis, shoulders) =
        (legs[0].hip.midpoint(legs[1].hip), arms[0].shoulder.midpoint(arms[1].shoulder));
    let neck = shoulders.lerp(head, NECK_BASE);
    let crown =
        head.with_y(height).with_z(middle(half, head.y.midpoint(height), half.cell).unwrap_or(head.z));
    let mut fit = Fit { crown, hand_tips: arms.map(|arm| arm.tip), ..Fit::default() };
    fit.joints.extend([(Part::Neck.into(), neck), (Part::Head.into(), head)]);
    for (joint, share) in BACK {
        // The line from the hips to the neck lies behind the middle of the chest, as a spine does. A pack on the back is no part of it.
        let straight = pelvis.lerp(neck, share);
        let most = (neck.y - pelvis.y) / 20.0;
        let curve =
            middle(half, straight.y, most).map_or(0.0, |z| ((z - straight.z) / 2.0).clamp(-most, most));
        fit.joints.insert(joint, straight + DVec3::Z * curve);
    }
    for ((side, arm), leg) in Side::BOTH.into_iter().zip(arms).zip(legs) {
        use Part::*;
        let collar = shoulders.lerp(neck, 0.3).lerp(arm.shoulder, COLLAR);
        let arm = [
            (Shoulder(side), collar),
            (UpperArm(side), arm.shoulder),
            (LowerArm(side), arm.elbow),
            (Hand(side), arm.wrist),
        ];
        let leg = [
            (UpperLeg(side), leg.hip),
            (LowerLeg(side), leg.knee),
            (Foot(side), leg.ankle),
            (Toes(side), leg.ball),
            (ToesTip(side), leg.tip),
        ];
        fit.joints.extend(arm.into_iter().chain(leg).map(|(part, place)| (part.into(), place)));
    }
    fit
}
