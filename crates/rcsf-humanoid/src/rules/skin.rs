//! What a platform's skinning asks: joints with no scale, and few of them on a vertex.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use rcsf_scene::{Code, Vertices};

use super::{Cast, Rule, Violations};

const APPLY_SCALE: &str = "Apply the scale before exporting, or run `rcsf convert --to STANDARD`";
const SCALE_FORBIDDEN: Rule = Rule(Code::error("scale-forbidden"), APPLY_SCALE);
const SCALE_LEFT: Rule = Rule(Code::warning("scale-left"), APPLY_SCALE);
const INFLUENCES: Rule = Rule(
    Code::error("too-many-influences"),
    "Limit the weights before exporting, or run `rcsf convert --to STANDARD`",
);

/// A scale this near 1 is an exporter's rounding.
const SCALE_WITHIN: f64 = 1e-3;

pub(super) fn check(cast: &Cast<'_>, found: &mut Violations<'_>) {
    check_scales(cast, found);
    if let Some(most) = cast.standard.influences {
        check_influences(cast, most, found);
    }
}

fn check_scales(cast: &Cast<'_>, found: &mut Violations<'_>) {
    let (subject, hierarchy) = (cast.subject, &cast.subject.hierarchy);
    // A scale that bears only on hair or props is the character's own affair.
    let cast_nodes = || subject.asset.node_ids().filter(|&node| cast.is_cast[node]);
    let bears = hierarchy.with_ancestors(cast_nodes());
    let bears_any = hierarchy.with_ancestors(cast_nodes().chain(cast.members.joints(subject)));
    for &node in hierarchy.order().iter().filter(|&&node| bears_any[node]) {
        let rest = &subject.asset.nodes[node].rest;
        if rest.scale.abs_diff_eq(DVec3::ONE, SCALE_WITHIN) {
            continue;
        }
        let is_even = rest.unevenness() <= 1.0 + SCALE_WITHIN;
        // RCSF asks only for right-handed axes.
        let is_allowed =
            rest.scale.min_element() > 0.0 && (cast.standard.grammar || (is_even && !cast.fixes_axes()));
        let rule = if bears[node] && !is_allowed { &SCALE_FORBIDDEN } else { &SCALE_LEFT };
        let [x, y, z] = rest.scale.to_array();
        found.add(rule, node, format!("it rests with a scale of {x:.3}, {y:.3}, {z:.3}"));
    }
}

fn check_influences(cast: &Cast<'_>, most: usize, found: &mut Violations<'_>) {
    let asset = cast.subject.asset;
    let (mut seen, mut known) = (HashSet::new(), HashMap::new());
    let mut busiest =
        |list: &Vertices| *known.entry(std::ptr::from_ref(list)).or_insert_with(|| list.most_influences());
    for node in asset.node_ids().filter(|&node| asset.nodes[node].skin.is_some()) {
        let Some(mesh) = asset.nodes[node].mesh.filter(|&mesh| seen.insert(mesh)) else { continue };
        let count = asset.meshes[mesh].distinct_vertices().map(&mut busiest).max().unwrap_or(0);
        if count > most {
            found.add(
                &INFLUENCES,
                node,
                format!("up to {count} joints move one of its vertices, and {most} may"),
            );
        }
    }
}
