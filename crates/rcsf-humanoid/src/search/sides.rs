//! Tells left from right, by which way the body faces. Names only break a tie, since some rigs swap them.

use glam::DVec3;
use rcsf_scene::Placement;
use rcsf_skeleton::Side;

use super::Body;
use super::limb::extremity;
use crate::LimbKind;
use crate::geometry::mean;
use crate::survey::Survey;

// What each sign of the front is worth when it is plain.
const FEET_POINT_FORWARD: f64 = 4.0;
const KNEES_BEND_FORWARD: f64 = 3.0;
const ELBOWS_BEND_BACK: f64 = 1.0;
const THUMBS_LEAD: f64 = 1.0;
const NAMES: f64 = 2.0;
/// Files that are the right way up mostly face +Z. It settles a stick figure with no other sign.
const FACES_USUAL_WAY: f64 = 0.3;
/// The sine of a bend that is plain: about 15 degrees.
const PLAIN_BEND: f64 = 0.25;

/// Puts the left limb of each pair first. Returns the lead over the opposite reading.
pub fn orient(survey: &Survey<'_>, views: &[&[Placement]], body: &mut Body) -> f64 {
    let [arms, legs] = &mut body.pairs;
    if mean(views.iter().map(|view| arms.across(view).dot(legs.across(view)))) < 0.0 {
        arms.limbs.swap(0, 1);
    }
    let bent: Vec<&[Placement]> =
        views.iter().copied().chain(survey.frames.iter().map(Vec::as_slice)).collect();
    let over = |poses: &[&[Placement]], sign: &dyn Fn(&[Placement]) -> f64| {
        mean(poses.iter().map(|pose| sign(pose)))
    };
    let vote = FEET_POINT_FORWARD * over(views, &|pose| feet(survey, body, pose))
        + KNEES_BEND_FORWARD * over(&bent, &|pose| knees(survey, body, pose))
        + ELBOWS_BEND_BACK * over(&bent, &|pose| elbows(survey, body, pose))
        + THUMBS_LEAD * over(views, &|pose| thumbs(survey, body, pose))
        + FACES_USUAL_WAY * body.forward(survey.shape()).z
        + NAMES * named(body, |node| survey.name(node).side());
    let pinned = named(body, |node| survey.pins[node]?.side());
    let vote = if pinned == 0.0 { vote } else { pinned * f64::INFINITY };
    if vote < 0.0 {
        body.pairs.iter_mut().for_each(|pair| pair.limbs.swap(0, 1));
    }
    vote.abs()
}

/// From -1 to 1, how far the sides that `side_of` gives agree with the body's.
pub fn named(body: &Body, side_of: impl Fn(rcsf_scene::NodeId) -> Option<Side>) -> f64 {
    let limbs = body.pairs.iter().flat_map(|pair| pair.limbs.iter().zip(Side::BOTH));
    let joints =
        limbs.flat_map(|(limb, side)| limb.joints().into_iter().flatten().map(move |node| (node, side)));
    mean(joints.map(|(node, side)| side_of(node).map_or(0.0, |named| named.sign() * side.sign())))
}

fn plainness(sine: f64) -> f64 {
    (sine / PLAIN_BEND).clamp(-1.0, 1.0)
}

fn feet(survey: &Survey<'_>, body: &Body, pose: &[Placement]) -> f64 {
    let legs = body.pair(LimbKind::Leg);
    mean(legs.limbs.iter().filter_map(|leg| {
        let ((tip, offset), [_, knee, ankle]) = (extremity(survey, leg.end?)?, leg.points(survey, pose));
        let forward = legs.across(pose).cross(knee - ankle).normalize_or_zero();
        Some(plainness((pose[tip].point(offset) - ankle).normalize_or_zero().dot(forward)))
    }))
}

fn knees(survey: &Survey<'_>, body: &Body, pose: &[Placement]) -> f64 {
    let legs = body.pair(LimbKind::Leg);
    mean(legs.limbs.iter().map(|leg| {
        let [hip, knee, ankle] = leg.points(survey, pose);
        let hinge = (knee - hip).normalize_or_zero().cross((ankle - knee).normalize_or_zero());
        plainness(hinge.dot(legs.across(pose).normalize_or_zero()))
    }))
}

fn elbows(survey: &Survey<'_>, body: &Body, pose: &[Placement]) -> f64 {
    mean(body.pair(LimbKind::Arm).limbs.iter().map(|arm| {
        let [shoulder, elbow, wrist] = arm.points(survey, pose);
        let bend = (wrist - elbow).normalize_or_zero() - (elbow - shoulder).normalize_or_zero();
        plainness(bend.dot(body.forward(pose)))
    }))
}

/// The thumb is the digit that starts nearest the wrist, and it lies in front of the others.
fn thumbs(survey: &Survey<'_>, body: &Body, pose: &[Placement]) -> f64 {
    mean(body.pair(LimbKind::Arm).limbs.iter().filter_map(|arm| {
        let hand = arm.end?;
        let tips =
            survey.tree.subtree(hand).iter().filter(|&&node| survey.tree.children(node).next().is_none());
        let tips: Vec<DVec3> = tips.map(|&tip| pose[tip].position - pose[hand].position).collect();
        let shortest = crate::geometry::best_by(&tips, |tip| -tip.length())?;
        let aside = shortest.reject_from(tips.iter().sum::<DVec3>().try_normalize()?) / shortest.length();
        Some(plainness(aside.dot(body.forward(pose)))).filter(|vote| vote.is_finite())
    }))
}
