//! The output's vertices against the input's, however they were split, joined and ordered.

use std::collections::HashSet;

use glam::Vec3;
use rcsf_humanoid::rules::Rule;
use rcsf_scene::{Budget, Code, Result};

use super::found::Found;
use super::wearer::Wearer;

const CHANGED: Rule =
    Rule(Code::error("bento-surface-changed"), "Try the other of .dae and .glb, with no --unit or --up");

/// Points in touching cells of this many metres are one: always within 0.2 mm, and never past 0.7 mm. They are larger
/// only where a mesh asset's `rounding` is, which takes a body of about 20 m.
const CELL: f32 = 2e-4;

pub(super) fn check(
    wearer: &Wearer<'_>,
    input: &[Vec3],
    rounding: f64,
    budget: &Budget,
    found: &mut Found<'_>,
) -> Result<()> {
    let side = CELL.max(rounding as f32);
    let cell = |point: Vec3| (point / side).floor().to_array().map(|index| index as i32);
    let before: HashSet<[i32; 3]> = input.iter().copied().map(cell).collect();
    let vertices = wearer.parts.iter().flat_map(|part| part.vertices());
    let after: HashSet<[i32; 3]> = vertices.map(|(list, vertex)| cell(list.positions[vertex])).collect();
    let sides = [
        (&after, &before, "the output's vertices are not in the input"),
        (&before, &after, "the input's vertices are not in the output"),
    ];
    for (done, (own, other, fault)) in sides.into_iter().enumerate() {
        budget.checkpoint("comparing vertices", done, sides.len())?;
        let beside = |[x, y, z]: [i32; 3], i: i32| {
            [x.saturating_add(i % 3 - 1), y.saturating_add(i / 3 % 3 - 1), z.saturating_add(i / 9 - 1)]
        };
        let is_near =
            |cell: &[i32; 3]| other.contains(cell) || (0..27).any(|i| other.contains(&beside(*cell, i)));
        if let strays @ 1.. = own.iter().filter(|cell| !is_near(cell)).count() {
            found.add(&CHANGED, None, format!("{strays} of {fault}"));
        }
    }
    Ok(())
}
