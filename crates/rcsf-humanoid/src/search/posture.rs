//! Tells a biped from animals that branch like one. A horse or a bird has its legs across its spine.

use glam::DVec3;
use rcsf_scene::Placement;

use super::Body;
use super::pair::Pair;
use crate::geometry::mean;
use crate::survey::Survey;

/// The cosine between the spine and the line from feet to hips that a biped reaches: about 50 degrees.
/// Hunched monsters stand within 35, and birds and four-legged animals beyond 70.
const LEAST_UPRIGHTNESS: f64 = 0.64;
/// Trunk over leg. Four-legged animals are longer than this, and most humanoids shorter.
const LONGEST_HUMAN_TRUNK: f64 = 0.95;
/// Arm over leg. Ape-like cartoons reach about 2.
const LONGEST_ARMS: f64 = 3.0;

/// The cosine between a direction and the line from the feet to the hips.
fn in_line(survey: &Survey<'_>, pose: &[Placement], legs: &Pair, up: DVec3) -> f64 {
    let points = legs.limbs.map(|leg| leg.points(survey, pose));
    mean(points.map(|[hip, _, ankle]| (hip - ankle).normalize_or_zero().dot(up.normalize_or_zero())))
}

/// The cosine between the spine and the legs, in whichever of the poses stands straightest.
pub fn uprightness(survey: &Survey<'_>, poses: &[&[Placement]], arms: &Pair, legs: &Pair) -> f64 {
    let of = |pose: &&[Placement]| in_line(survey, pose, legs, arms.middle(pose) - legs.middle(pose));
    poses.iter().chain([&survey.rest.as_slice()]).map(of).fold(-1.0, f64::max)
}

/// Why the body cannot be a humanoid's, if it cannot.
pub fn fault(survey: &Survey<'_>, body: &Body) -> Option<&'static str> {
    if body.joints().any(|(_, node)| survey.pins[node].is_some()) {
        return None;
    }
    let [arms, legs] = &body.pairs;
    // Wings spread above a level spine can pass for shoulders over hips, but the head is then out in front.
    let stands_in = |pose: &[Placement]| {
        let to_head = pose[body.head.node].position - legs.middle(pose);
        in_line(survey, pose, legs, body.trunk(pose)).min(in_line(survey, pose, legs, to_head))
            > LEAST_UPRIGHTNESS
    };
    let trunk = mean(survey.views().iter().map(|view| body.trunk(view).length()));
    let human_build = trunk < LONGEST_HUMAN_TRUNK * legs.length();
    // An animal may rear up in a clip, so motion only speaks for a rig that has no modelled pose.
    let stands = stands_in(survey.shape())
        || stands_in(&survey.rest)
        || (!survey.has_flesh && human_build && survey.frames.iter().any(|pose| stands_in(pose)));
    // A person may sit or crawl through a whole clip, but is not modelled on all fours.
    let on_all_fours = arms.limbs.iter().zip(&legs.limbs).all(|(arm, leg)| {
        let ([shoulder, _, wrist], [hip, _, ankle]) =
            (arm.points(survey, survey.shape()), leg.points(survey, survey.shape()));
        let (down, along) =
            ((ankle - hip).normalize_or_zero(), body.trunk(survey.shape()).normalize_or_zero());
        down.dot((wrist - shoulder).normalize_or_zero()) > LEAST_UPRIGHTNESS
            && down.dot(along).abs() < LEAST_UPRIGHTNESS
    });
    let named_as_human =
        human_build && !on_all_fours && body.joints().all(|(part, node)| survey.support(node, part) > 0.0);
    if !stands && !named_as_human {
        return Some("its legs stand across its spine as an animal's do, not in line with it");
    }
    (arms.length() > LONGEST_ARMS * legs.length())
        .then_some("what could be its arms are wings, or far too long for its legs")
}
