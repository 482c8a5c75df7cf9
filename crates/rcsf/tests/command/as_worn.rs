//! `preview --as-worn`, and the mesh asset.

use crate::desk::{Desk, each};

/// The picture of these arguments, and the codes of its findings.
fn look(desk: &Desk, arguments: &str) -> (image::RgbImage, String) {
    let said =
        desk.done(&format!("preview {arguments} --size 96 --frames 2 -o look.png --force --json")).json();
    let picture = image::load_from_memory(&desk.read("look.png")).unwrap().into_rgb8();
    (picture, each(&said["findings"], "code").join(" "))
}

/// The share of pixels that differ visibly, below the label.
fn difference(a: &image::RgbImage, b: &image::RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let pairs = a.rows().zip(b.rows()).skip(16).flat_map(|(a, b)| a.zip(b));
    let differing = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 40));
    differing.count() as f64 / a.pixels().len() as f64
}

#[test]
fn every_output_looks_the_same_as_worn() {
    let desk = Desk::new();
    for line in ["--to bento -o a.dae", "--to bento -o a.glb", "-o a.llmesh", "--to homeworldz -o h.glb"] {
        desk.done(&format!("convert mannequin {line}"));
    }
    let (walking, codes) = look(&desk, "a.dae --as-worn --animation walk.bvh");
    assert!(codes.contains("worn-clip-retargeted") && !codes.contains("worn-sideways"), "{codes}");
    for other in ["a.glb --as-worn", "a.llmesh --as-worn", "h.glb --as-worn=homeworldz"] {
        assert!(
            difference(&walking, &look(&desk, &format!("{other} --animation walk.bvh")).0) < 0.002,
            "{other}"
        );
    }
    let (sideways, codes) = look(&desk, "h.glb --as-worn --animation walk.bvh");
    assert!(codes.contains("worn-sideways") && sideways != walking, "{codes}");
}

#[test]
fn a_viewer_s_own_animations_are_not_retargeted() {
    let desk = Desk::new();
    desk.done("convert mannequin --to bento -o a.dae");
    let [anim, bvh] = ["w.anim", "w.bvh"].map(|name| {
        desk.done(&format!("retarget walk.bvh --onto bento -o {name}"));
        let (picture, codes) = look(&desk, &format!("a.dae --as-worn --animation {name}"));
        assert!(!codes.contains("worn-clip-retargeted"), "{codes}");
        picture
    });
    assert!(difference(&anim, &bvh) < 0.05);
}

#[test]
fn files_stand_apart_unless_they_are_worn_together() {
    let desk = Desk::new();
    desk.done("convert mannequin --to bento -o a.dae");
    desk.done("convert mannequin -o plain.dae");
    let (apart, codes) = look(&desk, "a.dae plain.dae --as-worn");
    assert!(codes.contains("worn-skin-disabled"), "{codes}");
    assert_eq!((apart.height(), look(&desk, "a.dae plain.dae --as-worn --together").0.height()), (192, 96));
    desk.refused("preview walk.bvh --as-worn -o no.png", "invalid-option", "walk.bvh");
    desk.refused("preview a.dae --as-worn --animation plain.dae -o no.png", "no-motion", "plain.dae");
}

#[test]
fn any_character_can_be_shown_with_an_animation() {
    let desk = Desk::new();
    desk.done("retarget walk.bvh --onto mannequin -o walking.glb");
    desk.done("convert walk.bvh --range ..0.3 -o walk.npy");
    assert!(!look(&desk, "mannequin --animation walk.npy --in-fps 20").1.contains("frame-rate"));
    assert!(
        difference(&look(&desk, "mannequin --animation walk.bvh").0, &look(&desk, "walking.glb").0) < 0.002
    );
}
