//! The inverse binds against the skeleton. They may hold a pose, but no other lengths than the skeleton's.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};
use rcsf_humanoid::rules::Rule;
use rcsf_scene::Code;
use rcsf_skeleton::bento::Stock;

use super::found::{Found, length};
use super::wearer::{Part, Wearer, bind_of};

const BROKEN: Rule =
    Rule(Code::error("bento-bind-broken"), "Apply the scale of its nodes, and bind it again");
const TORN: Rule = Rule(
    Code::error("bento-bind-length"),
    "Give the nodes the bone lengths that it was bound with, or run `rcsf convert --to STANDARD`",
);
const NOT_THE_INPUT: Rule =
    Rule(Code::error("bento-posed-back"), "Apply the input's transforms, and convert it again");

/// The share of the body's size by which a bind may miss its joint. A shape that is baked into the binds, as in
/// Linden's own bodies, also slides joints about.
const MOST_GAP: f64 = 0.03;
/// The metres by which a converted body may miss the input when it is posed back.
const MOST_DRIFT: f64 = 1e-3;
/// A bind that resizes by less than this share only has rounding in it.
const NO_SCALE: f64 = 1e-3;

/// `is_converted` demands that turning the joints, and nothing else, gives the mesh as it is stored.
pub(super) fn check(wearer: &Wearer<'_>, is_converted: bool, found: &mut Found<'_>) {
    for part in &wearer.parts {
        let name = &part.mesh.name;
        let (mut broken, mut torn, mut resized) = (Vec::new(), Vec::new(), Vec::new());
        // How far each joint ends from where it was bound, when the joints above it are turned as they were bound.
        let mut drifts = BTreeMap::<usize, DVec3>::new();
        for (&joint, inverse_bind) in &part.inverse_binds {
            let Some(bind) = bind_of(inverse_bind).filter(|bind| bind.matrix3.determinant() > 0.0) else {
                broken.push((joint, 0.0));
                continue;
            };
            let linear = wearer.world[joint].matrix3 * inverse_bind.matrix3;
            let stretch = (linear * linear.transpose() - DMat3::IDENTITY)
                .abs()
                .to_cols_array()
                .into_iter()
                .fold(0.0, f64::max)
                / 2.0;
            resized.extend((stretch > NO_SCALE).then_some((joint, stretch)));

            let Some((above, slack)) = anchor(wearer, part, joint) else { continue };
            let Some(above_bind) = bind_of(&part.inverse_binds[&above]) else { continue };
            let rest = wearer.place(joint) - wearer.place(above);
            let gap = rest - part.inverse_binds[&above].transform_point3(bind.translation);
            let excess = gap.length() - slack;
            torn.extend((excess > MOST_GAP * wearer.size).then_some((joint, excess)));
            if slack == 0.0 {
                drifts.insert(
                    joint,
                    drifts.get(&above).copied().unwrap_or_default() + above_bind.matrix3 * gap,
                );
            }
        }
        found.add_worst(&BROKEN, broken, |_| format!("its inverse bind in {name:?} is mirrored or singular"));
        let is_torn = !torn.is_empty();
        found.add_worst(&TORN, torn, |gap| {
            format!("{name:?} was bound with it {} from where its parent holds it, so the skin is torn or crushed there", length(gap))
        });
        if is_converted && !is_torn {
            let drifts = drifts.into_iter().map(|(joint, drift)| (joint, drift.length()));
            found.add_worst(&NOT_THE_INPUT, drifts.filter(|case| case.1 > MOST_DRIFT).collect(), |drift| {
                format!("posed back as it was modelled, {name:?} is {} from the input here", length(drift))
            });
            found.add_worst(&NOT_THE_INPUT, resized, |_| {
                format!("its bind resizes {name:?}, which no pose undoes")
            });
        }
    }
}

/// The nearest joint above that has weight in the mesh, and the metres by which the joints between can move this one.
fn anchor(wearer: &Wearer<'_>, part: &Part<'_>, joint: usize) -> Option<(usize, f64)> {
    let (stock, mut slack) = (Stock::get(), 0.0);
    let mut end = joint;
    for above in stock.lineage(joint).skip(1) {
        if part.inverse_binds.contains_key(&above) {
            return Some((above, slack));
        }
        // These only join others, and no body is modelled with them turned.
        if stock.joints[above].group != "Spine" && !stock.joints[above].name.ends_with("Root") {
            slack += 2.0 * wearer.place(above).distance(wearer.place(end));
            end = above;
        }
    }
    None
}
