//! The lower levels of detail.

use std::collections::HashSet;

use rcsf_scene::Asset;

use crate::fixture::*;

const LEVELS: [&str; 4] = ["high_lod", "medium_lod", "low_lod", "lowest_lod"];

fn triangles(asset: &Asset) -> usize {
    asset.meshes[0].primitives.iter().map(|face| face.triangles().count()).sum()
}

/// The distances along the arm at which the meshes together have an edge with no triangle on its other side.
fn openings(assets: &[Asset]) -> HashSet<i32> {
    let mut edges = HashSet::new();
    for face in assets.iter().flat_map(|asset| &asset.meshes[0].primitives) {
        for corners in face.triangles() {
            let [a, b, c] =
                corners.map(|at| face.vertices.positions[at as usize].to_array().map(f32::to_bits));
            edges.extend([[a, b], [b, c], [c, a]]);
        }
    }
    let open = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
    open.flatten().map(|end| (f32::from_bits(end[2]) * -1000.0).round() as i32).collect()
}

#[test]
fn each_level_is_smaller_and_keeps_its_vertices_weights() {
    let asset = write(&sleeve()).remove(0).bytes;
    let levels = LEVELS.map(|name| level(&asset, name));
    let counts = levels.each_ref().map(triangles);
    assert!(counts.windows(2).all(|pair| pair[1] * 2 < pair[0]), "{counts:?}");
    let all = bent(&levels[0]);
    assert!(levels.iter().flat_map(bent).all(|vertex| all.contains(&vertex)));
}

#[test]
fn the_elbow_keeps_its_edges() {
    let lowest = level(&write(&sleeve())[0].bytes, "lowest_lod");
    let list = &lowest.meshes[0].primitives[0].vertices;
    // The weights change between 0.475 and 0.544, and a straight cone needs no vertex there.
    for ring in [0.475, 0.544] {
        assert!(list.positions.iter().filter(|at| (at.z + ring).abs() < 0.025).count() >= 3, "{ring}");
    }
}

#[test]
fn no_seam_opens_between_faces_or_between_meshes_at_any_levels() {
    let upper = mesh("upper", vec![stretch(0..13), stretch(13..14), stretch(14..33)]);
    let files = write(&character(vec![upper, mesh("lower", vec![stretch(33..RINGS)])]));
    for (upper, lower) in LEVELS.iter().flat_map(|upper| LEVELS.map(|lower| (upper, lower))) {
        let pair = [level(&files[0].bytes, upper), level(&files[1].bytes, lower)];
        assert_eq!(pair[0].meshes[0].primitives.len(), 3, "{upper}");
        assert_eq!(openings(&pair), HashSet::from([200, 750]), "{upper} with {lower}");
    }
}
