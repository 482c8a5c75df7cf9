//! Tells a biped from animals that branch like one. A horse or a bird has its legs across its spine.

use rcsf_scene::Placement;

use super::pair::Pair;
use super::{Body, LimbKind};
use crate::survey::Survey;

/// The cosine between the spine and the line from feet to hips that a biped reaches: about 50 degrees.
/// Hunched monsters stand within 35, and birds and four-legged animals beyond 70.
const LEAST_UPRIGHTNESS: f64 = 0.64;
/// Trunk over leg. Four-legged animals are longer than this, and most humanoids shorter.
const LONGEST_HUMAN_TRUNK: f64 = 0.95;

/// The cosine between the spine and the legs, in whichever of the poses stands straightest.
pub fn uprightness(survey: &Survey<'_>, poses: &[&[Placement]], arms: &Pair, legs: &Pair) -> f64 {
    let of = |pose: &&[Placement]| {
        let up = (arms.middle(pose) - legs.middle(pose)).normalize_or_zero();
        let [a, b] = legs
            .limbs
            .map(|leg| leg.points(survey, pose))
            .map(|[hip, _, ankle]| (hip - ankle).normalize_or_zero());
        up.dot(a.midpoint(b))
    };
    poses.iter().chain([&survey.rest.as_slice()]).map(of).fold(-1.0, f64::max)
}

/// Why the body cannot be a humanoid's, if it cannot.
pub fn fault(survey: &Survey<'_>, body: &Body) -> Option<&'static str> {
    let [arms, legs] = &body.pairs;
    let still = [survey.shape()];
    let moving: Vec<&[Placement]> = survey.frames.iter().map(Vec::as_slice).collect();
    let human_build = crate::geometry::mean(survey.views().iter().map(|view| body.trunk(view).length()))
        < LONGEST_HUMAN_TRUNK * body.pair(LimbKind::Leg).length();
    // An animal may rear up in a clip, so motion only speaks for a rig that has no modelled pose.
    let stands = uprightness(survey, &still, arms, legs) > LEAST_UPRIGHTNESS
        || (!survey.has_flesh && human_build && uprightness(survey, &moving, arms, legs) > LEAST_UPRIGHTNESS);
    // A person may sit or crawl through a whole clip.
    let named_as_human = body.joints().all(|(part, node)| survey.support(node, part) > 0.0);
    let pinned = body.joints().any(|(_, node)| survey.pins[node].is_some());
    let refused = !(stands || pinned || (human_build && named_as_human));
    refused.then_some("its legs stand across its spine as an animal's do, not in line with it")
}
