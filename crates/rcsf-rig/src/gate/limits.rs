//! Names, counts and weights, mesh by mesh.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use rcsf_humanoid::rules::Rule;
use rcsf_scene::{Budget, Code, Result, Vertices};
use rcsf_skeleton::bento::{MOST_FACE_VERTICES, MOST_FACES, MOST_INFLUENCES, MOST_JOINTS, Platform};

use super::found::Found;
use super::wearer::{Part, Wearer};

const CONVERT: &str = "Run `rcsf convert --to STANDARD`";
const UNKNOWN: Rule = Rule(Code::error("bento-joint-unknown"), CONVERT);
const JOINTS: Rule = Rule(Code::error("bento-joint-limit"), CONVERT);
const FACES: Rule = Rule(Code::error("bento-material-limit"), CONVERT);
const VERTICES: Rule = Rule(Code::error("bento-vertex-limit"), CONVERT);
const INFLUENCES: Rule = Rule(Code::warning("bento-influence-limit"), CONVERT);
const UNWEIGHTED: Rule = Rule(Code::error("bento-unweighted"), "Weight every vertex to a joint");
const COINCIDENT: Rule =
    Rule(Code::warning("bento-coincident-weights"), "Move them a little apart, or into separate meshes");
const NO_UVS: Rule = Rule(Code::warning("bento-no-uvs"), "Unwrap it");

/// Weights that differ by less than this move a vertex alike to the eye.
const SAME_WEIGHT: f32 = 0.02;

pub(super) fn check(
    wearer: &Wearer<'_>,
    platform: Platform,
    budget: &Budget,
    found: &mut Found<'_>,
) -> Result<()> {
    let is_rigged = wearer.parts.iter().any(|part| !part.joints.is_empty());
    let mut named = HashSet::new();
    for (done, part) in wearer.parts.iter().enumerate() {
        budget.checkpoint("checking weights", done, wearer.parts.len())?;
        let name = &part.mesh.name;
        let unknown = part.mesh.joints.iter().zip(&part.joints).filter(|slot| slot.1.is_none());
        for joint in unknown.map(|slot| slot.0.name.as_str()).filter(|&joint| named.insert(joint)) {
            found.add(
                &UNKNOWN,
                Some(joint),
                format!("{name:?} lists it, and one name that is not Bento's disables skinning"),
            );
        }
        // Homeworldz counts only the joints that are used, and has limits for the whole file in place of the others.
        let is_viewer = platform == Platform::SecondLife;
        let joints = part.weighted.iter().filter(|&&weighted| weighted || is_viewer).count();
        let faces = if is_viewer { &part.mesh.faces[..] } else { &[] };
        let vertices = faces.iter().map(|face| face.vertices.positions.len()).max().unwrap_or(0);
        let influences =
            part.vertices().map(|(list, vertex)| list.influences_of(vertex).count()).max().unwrap_or(0);
        let counts = [
            (&JOINTS, joints, "joints", MOST_JOINTS),
            (&FACES, faces.len(), "materials", MOST_FACES),
            (&VERTICES, vertices, "vertices with one material", MOST_FACE_VERTICES),
            (&INFLUENCES, influences, "joints at one vertex", MOST_INFLUENCES),
        ];
        for (rule, count, what, most) in counts.into_iter().filter(|row| row.1 > row.3) {
            found.add(rule, None, format!("{name:?} has {count} {what}, and the limit is {most}"));
        }
        if faces.iter().any(|face| face.vertices.uvs.is_empty()) {
            found.add(
                &NO_UVS,
                None,
                format!("{name:?} has no texture coordinates, without which a viewer may not draw it"),
            );
        }
        if is_rigged {
            check_weights(part, is_viewer, found);
        }
    }
    Ok(())
}

fn check_weights(part: &Part<'_>, is_viewer: bool, found: &mut Found<'_>) {
    let name = &part.mesh.name;
    if part.joints.is_empty() {
        return found.add(
            &UNWEIGHTED,
            None,
            format!("{name:?} has no skin, so it would not follow the avatar"),
        );
    }
    let loose = part.vertices().filter(|&(list, vertex)| list.influences_of(vertex).next().is_none()).count();
    if loose > 0 {
        found.add(
            &UNWEIGHTED,
            None,
            format!("{loose} vertices of {name:?} have no weight, and would be drawn as spikes"),
        );
    }
    let mut firsts = HashMap::new();
    let clashes = part.vertices().filter(|_| is_viewer).filter(|&(list, vertex)| {
        // Adding zero makes -0 and +0 one key.
        let place = (list.positions[vertex] + Vec3::ZERO).to_array().map(f32::to_bits);
        let first = *firsts.entry(place).or_insert((list, vertex));
        !has_weights_of(first, (list, vertex)) || !has_weights_of((list, vertex), first)
    });
    if let clashes @ 1.. = clashes.count() {
        let message = format!(
            "{clashes} vertices of {name:?} lie on another that has other weights, and the uploader gives both the same"
        );
        found.add(&COINCIDENT, None, message);
    }
}

fn has_weights_of((list, vertex): (&Vertices, usize), other: (&Vertices, usize)) -> bool {
    other.0.influences_of(other.1).take(MOST_INFLUENCES).all(|(slot, weight)| {
        let own = list.influences_of(vertex).take(2 * MOST_INFLUENCES).find(|share| share.0 == slot);
        (own.map_or(0.0, |share| share.1) - weight).abs() < SAME_WEIGHT
    })
}
