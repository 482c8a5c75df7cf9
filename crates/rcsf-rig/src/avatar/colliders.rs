//! Fits spheres and capsules inside the body, for hair and tails to bounce off.

use glam::DVec3;
use rcsf_humanoid::geometry::bounds;
use rcsf_scene::{Anchor, Avatar, Collider, ColliderGroup, NodeId, Spring, Transform};
use rcsf_skeleton::{Part, Side};

use super::Standing;

/// The share of a part's surface that its collider may stick out of. Few, as hair and clothes lie outside it.
const INSIDE: f64 = 0.25;
/// A collider that had to shrink below this share of its part stops nothing.
const LEAST_SHARE: f64 = 0.3;

/// Adds one group, if any part has a surface, and returns its index.
pub(super) fn add_colliders(
    standing: &Standing<'_>,
    springs: &[Spring],
    avatar: &mut Avatar,
) -> Option<usize> {
    let body = standing.body;
    let trunk =
        body.series(&[Part::Hips, Part::Spine, Part::Chest, Part::Head]).into_iter().map(|node| (node, None));
    let limbs = Side::BOTH.into_iter().flat_map(|side| {
        [(Part::UpperArm(side), Part::LowerArm(side)), (Part::UpperLeg(side), Part::LowerLeg(side))]
    });
    let limbs = limbs.filter_map(|(upper, lower)| Some((body.node(upper)?, Some(body.node(lower)?))));
    let ends: Vec<(DVec3, f64)> = springs.iter().flat_map(|spring| far_ends(standing, spring)).collect();

    let first = avatar.colliders.len();
    avatar.colliders.extend(trunk.chain(limbs).filter_map(|(node, next)| fit(standing, node, next, &ends)));
    let colliders = Some(Vec::from_iter(first..avatar.colliders.len())).filter(|added| !added.is_empty())?;
    avatar.collider_groups.push(ColliderGroup { name: "Body".to_owned(), colliders });
    Some(avatar.collider_groups.len() - 1)
}

/// Where each of a spring's joints ends at rest, and its size there.
fn far_ends(standing: &Standing<'_>, spring: &Spring) -> impl Iterator<Item = (DVec3, f64)> {
    let tail = standing.world[spring.tail.node].transform_point3(spring.tail.offset);
    let places = spring.nodes().skip(1).map(|node| standing.place(node)).chain([tail]);
    places.zip(spring.joints.iter().map(|joint| joint.1.radius))
}

/// A capsule from `node` to `next`, or else a sphere in the middle of its surface. It touches none of `ends`, so
/// that nothing jumps when the avatar is loaded.
fn fit(
    standing: &Standing<'_>,
    node: NodeId,
    next: Option<NodeId>,
    ends: &[(DVec3, f64)],
) -> Option<Collider> {
    let [low, high] = bounds(standing.surface(node))?;
    let start = if next.is_some() { standing.place(node) } else { low.midpoint(high) };
    let along = next.map_or(DVec3::ZERO, |next| standing.place(next) - start);
    let distance = |point: DVec3| {
        let share = (point - start).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        point.distance(start + along * share.clamp(0.0, 1.0))
    };
    let mut depths: Vec<f64> = standing.surface(node).map(distance).collect();
    let rank = (depths.len() as f64 * INSIDE) as usize;
    let girth = *depths.select_nth_unstable_by(rank, f64::total_cmp).1;
    let radius = ends.iter().map(|&(end, size)| distance(end) - size).fold(girth, f64::min);
    let scale = Transform::from_affine(&standing.world[node]).scale.abs().max_element();
    (radius > girth * LEAST_SHARE && scale.is_normal()).then(|| Collider {
        centre: Anchor { node, offset: standing.local(node, start) },
        end: next.map(|_| standing.local(node, start + along)),
        radius: radius / scale,
    })
}
