//! What importers need of the file as a whole.

use rcsf_scene::{Axis, ErrorKind, Limit};

use super::*;

fn find(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|window| window == wanted).unwrap()
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

#[test]
fn the_unit_and_up_axis_are_stated() {
    let asset = character();
    for (unit, up, hips) in [(0.01, Axis::Y, [0.0, 100.0, 0.0]), (1.0, Axis::Z, [0.0, 0.0, 1.0])] {
        let written = write_in(&asset, WriteSpace { unit, up, ..WriteSpace::default() });
        let place = written.scene().find_node("Hips").unwrap().node_to_world;
        assert!(DVec3::new(place.m03, place.m13, place.m23).abs_diff_eq(hips.into(), 1e-9));
        let read = written.read();
        assert_eq!((read.asset.space.unit, read.asset.space.up), (Some(unit), Some(up)));
        assert!(read.codes().is_empty() && written.codes().is_empty());
        assert_same_surfaces(&asset, &read.asset);
    }
}

#[test]
fn an_animation_layer_ends_with_a_null_record() {
    let bytes = write(&character()).bytes;
    let name = b"\x0eAnimationLayerL";
    let start = find(&bytes, name) - 12;
    let values_end = start + 12 + (name.len() - 1) + word(&bytes, start + 8);
    assert_eq!(bytes[values_end..word(&bytes, start)], [0; 13]);
}

#[test]
fn the_footer_is_aligned_whatever_the_length() {
    for length in 1..=16 {
        let mut asset = character();
        asset.nodes[ARMATURE].name = "a".repeat(length);
        asset.clips[0].name = "b".repeat(length);
        let bytes = write(&asset).bytes;
        assert_eq!((bytes.len() % 16, word(&bytes, bytes.len() - 140)), (0, 7400));
        let padding = bytes.len() - 144 - (find(&bytes, b"\xfa\xbc\xab\x09") + 16);
        assert!((1..=16).contains(&padding));
    }
}

#[test]
fn the_same_asset_gives_the_same_bytes() {
    assert!(write(&character()).bytes == write(&character()).bytes);
}

#[test]
fn names_become_legal_and_unique_and_bones_keep_theirs() {
    let mut asset = character();
    for (node, name) in asset.nodes.iter_mut().zip(["rig:Hips 左", "rig:Hips 左", "a\0\u{1}Model::b", ""]) {
        node.name = name.into();
    }
    let written = write(&asset);
    let read = written.read();
    let mut names: Vec<&str> = read.asset.nodes.iter().map(|node| &*node.name).collect();
    names.sort_unstable();
    assert_eq!(names, ["a__Model__b", "node", "rig:Hips 左", "rig:Hips 左_2"]);
    assert_eq!(read.asset.nodes[read.id("rig:Hips 左")].kind, NodeKind::Bone);
    assert_eq!(written.codes(), ["names-made-legal"]);
}

#[test]
fn work_beyond_the_budget_is_refused() {
    let refusal = |asset: &Asset, budget: Budget| {
        Format::write(asset, "hero.fbx", &budget, &mut Report::default()).unwrap_err().kind()
    };
    // Two keys, with a year of frames between them.
    let mut long = character();
    long.clips[0].tracks = vec![Track::linear(Target::Scale(HIPS), [0.0, 3e7].into(), vec![1.0; 6])];
    assert_eq!(refusal(&long, Budget::default()), ErrorKind::OverBudget);
    // Each skinned instance needs its own copy of the vertices.
    let mut crowd = character();
    crowd.nodes.extend(vec![crowd.nodes[BODY].clone(); 9]);
    assert_eq!(refusal(&crowd, Budget::default().with_limit(Limit::Vertices, 29)), ErrorKind::OverBudget);
    let cancelled = Budget::default();
    cancelled.canceller().cancel();
    assert_eq!(refusal(&character(), cancelled), ErrorKind::Cancelled);
}
