//! The joint positions that the meshes bring to the one skeleton that they share.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use rcsf_humanoid::rules::Rule;
use rcsf_scene::Code;
use rcsf_skeleton::bento::{LEAST_OVERRIDE, Platform, Stock, Worn};

use super::found::{Found, length};
use super::wearer::{Part, Wearer};

const CONFLICT: Rule = Rule(
    Code::error("bento-overrides-differ"),
    "Convert the parts in one file, or convert each with `--to` the converted body",
);
const UNLISTED: Rule = Rule(Code::error("bento-override-unlisted"), "List it in the skin, with no weight");
const LISTED_ELSEWHERE: Rule = Rule(
    Code::warning("bento-override-borrowed"),
    "List it in this skin too, if the mesh is ever worn alone",
);

/// One mesh's rounding may be kept and another's ignored, so positions this many metres apart are one.
const SAME_POSITION: f64 = 2.0 * LEAST_OVERRIDE;
/// Tools take the stock skeleton from figures that differ by this many metres, so a node this near was not moved.
const NOT_MOVED: f64 = 0.002;

pub(super) fn check(
    wearer: &Wearer<'_>,
    worn: &Worn,
    body: &[Option<DVec3>],
    platform: Platform,
    found: &mut Found<'_>,
) {
    let on_body = |joint: usize| body.get(joint).copied().flatten();
    let mut givers = BTreeMap::new();
    for part in &wearer.parts {
        // By the mesh that gives the position that the avatar has.
        let mut clashes = BTreeMap::<_, Vec<_>>::new();
        for (joint, own) in listed(part) {
            let (first, giver) = *givers.entry(joint).or_insert(match on_body(joint) {
                Some(position) => (position, None),
                None => (own, Some(&part.mesh.name)),
            });
            if own.distance(first) > SAME_POSITION {
                clashes.entry(giver).or_default().push((joint, own.distance(first)));
            }
        }
        for (giver, cases) in clashes {
            let other = giver.map_or("the body".to_owned(), |name| format!("{name:?}"));
            let message =
                |gap| format!("{:?} puts it {} from where {other} does", part.mesh.name, length(gap));
            found.add_worst(&CONFLICT, cases, message);
        }
    }

    let stock = Stock::get();
    for part in &wearer.parts {
        let own: BTreeSet<usize> = listed(part).map(|(joint, _)| joint).collect();
        let above: BTreeSet<usize> =
            part.inverse_binds.keys().flat_map(|&joint| stock.lineage(joint)).collect();
        let (mut unlisted, mut borrowed) = (Vec::new(), Vec::new());
        // Where the pelvis is changes no shape, and a body keeps its own positions.
        for &joint in
            above.difference(&own).filter(|&&joint| joint != Stock::PELVIS && on_body(joint).is_none())
        {
            let (cases, position) = match (givers.get(&joint), worn.nodes.get(&joint)) {
                (Some(given), _) => (&mut borrowed, given.0),
                (None, Some(&node)) => (&mut unlisted, node),
                (None, None) => continue,
            };
            let moved = position.distance(stock.joints[joint].rest.translation);
            cases.extend((moved > NOT_MOVED).then_some((joint, moved)));
        }
        let name = &part.mesh.name;
        found.add_worst(&UNLISTED, unlisted, |moved| {
            format!("its node is moved by {} and {name:?} hangs from it, but no mesh lists it", length(moved))
        });
        if platform == Platform::SecondLife {
            found.add_worst(&LISTED_ELSEWHERE, borrowed, |moved| {
                format!("{name:?} hangs from it, and only another mesh moves it, by {}", length(moved))
            });
        }
    }
}

/// The stock joints to which a mesh gives a position.
fn listed<'a>(part: &'a Part<'_>) -> impl Iterator<Item = (usize, DVec3)> + 'a {
    part.joints.iter().zip(&part.mesh.joints).filter_map(|(&joint, listed)| joint.zip(listed.position))
}
