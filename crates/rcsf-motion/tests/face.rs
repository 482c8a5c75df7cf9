//! Morph animation finds the target's shapes by name and by meaning.

use std::collections::BTreeMap;
use std::sync::Arc;

use rcsf_motion::transfer_morphs;
use rcsf_scene::{
    Asset, Budget, Clip, Expression, ExpressionShape, Interpolation, Mesh, MeshId, Morph, Node, NodeId,
    Primitive, Report, Target, Track, Vertices,
};
use rcsf_skeleton::FaceShape;

/// A character with one node for each list of shapes. Lists are split at commas.
fn character(name: &str, meshes: &[&str]) -> Asset {
    let mut asset = Asset::default();
    for (index, shapes) in meshes.iter().enumerate() {
        let morph_names: Vec<String> = shapes.split(',').map(String::from).collect();
        let vertices = Vertices { morphs: vec![Morph::default(); morph_names.len()], ..Vertices::default() };
        let primitives = vec![Primitive { vertices: Arc::new(vertices), ..Primitive::default() }];
        asset.meshes.push(Mesh { primitives, morph_names, ..Mesh::default() });
        asset.add_node(
            Node { name: format!("{name}{index}"), mesh: Some(MeshId(index)), ..Node::default() },
            None,
        );
    }
    asset
}

/// A clip that takes each mesh from zero to its weights in one second.
fn rising(weights: &[&[f32]]) -> Clip {
    let track = |(node, weights): (usize, &&[f32])| {
        let values = [&vec![0.0; weights.len()], *weights].concat();
        Track::linear(Target::MorphWeights(NodeId(node)), [0.0, 1.0].into(), values)
    };
    Clip { tracks: weights.iter().enumerate().map(track).collect(), ..Clip::default() }
}

/// Each of the target's meshes' weights at the end of the clip.
fn play(source: &Asset, clip: &Clip, target: &Asset, mirrored: bool) -> (Vec<Vec<f32>>, Report) {
    let (budget, mut report) = (Budget::default(), Report::default());
    let tracks =
        transfer_morphs(source, clip, target, (0.0, 1.0), None, mirrored, &budget, &mut report).unwrap();
    let played = Asset { clips: vec![Clip { tracks, ..Clip::default() }], ..target.clone() };
    played.check(&budget).unwrap();
    (played.pose_at(&played.clips[0], 1.0).morph_weights, report)
}

fn one_mesh(from: &str, weights: &[f32], onto: &str, mirrored: bool) -> Vec<f32> {
    play(&character("a", &[from]), &rising(&[weights]), &character("b", &[onto]), mirrored).0.remove(0)
}

fn expression(name: &str, shapes: &[(usize, f32)]) -> Expression {
    let shapes = shapes.iter().map(|&(morph, weight)| ExpressionShape { mesh: MeshId(0), morph, weight });
    Expression { name: name.into(), shapes: shapes.collect(), ..Expression::default() }
}

#[test]
fn every_spelling_of_a_meaning_reaches_every_other() {
    let meanings = [
        "eyeBlinkLeft,EyeBlink_L,blink.L,Blink_L,vrc.blink_left,Fcl_EYE_Close_L,ウィンク２,AK_09_EyeBlinkLeft,L_eye_close",
        "eyeBlinkRight,blinkRight,Face.M_F00_000_00_Fcl_EYE_Close_R,ウィンク２右,h_expressions.ReyeClose_h",
        "aa,A,viseme_aa,vrc.v_aa,blendShape1.vrc_v_aa,Fcl_MTH_A,あ,lip_a,h_teeth.t_AE_AA_h,AA_VI_10_aa",
        "ee,viseme_E,vrc.v_e,vrc_v_ee,え",
        "viseme_RR,vrc.v_rr",
        "happy,Joy,Fcl_ALL_Joy,BS_joy",
    ];
    for (row, spellings) in meanings.iter().enumerate() {
        for (from, (other_row, others)) in
            spellings.split(',').flat_map(|from| meanings.iter().enumerate().map(move |o| (from, o)))
        {
            for onto in others.split(',') {
                assert_eq!(
                    one_mesh(from, &[0.75], onto, false),
                    [if row == other_row { 0.75 } else { 0.0 }],
                    "{from} {onto}"
                );
            }
        }
    }
    assert_eq!(one_mesh("browDownRight", &[1.0], "RRbrowDown_h,RbrowDown_h", false), [0.0, 1.0]);
    assert_eq!(one_mesh("angry", &[1.0], "eye_angry,Fcl_BRW_Angry", false), [0.0, 0.0]);
}

#[test]
fn no_name_of_the_table_means_two_things_and_every_stand_in_exists() {
    let all: Vec<&str> = FaceShape::all().map(|shape| shape.name).collect();
    for (row, shape) in FaceShape::all().enumerate() {
        assert!(shape.nearest().all(|nearest| all.contains(&nearest)), "{}", shape.name);
        for (name, half) in shape.names() {
            let mut wanted = vec![0.0; all.len()];
            wanted[row] = if half.is_some() { 0.5 } else { 1.0 };
            assert_eq!(one_mesh(name, &[1.0], &all.join(","), false), wanted, "{name}");
        }
    }
}

#[test]
fn the_same_name_wins_and_one_shape_of_each_mesh_is_driven() {
    let target = character("b", &["A,viseme_aa,あ", "vrc.v_aa,あ", "jawOpen,belly"]);
    let (weights, report) = play(&character("a", &["viseme_aa"]), &rising(&[&[1.0]]), &target, false);
    assert_eq!(weights, [vec![0.0, 1.0, 0.0], vec![1.0, 0.0], vec![0.0, 0.0]]);
    assert_eq!(report.findings(), []);
    assert_eq!(one_mesh("viseme_aa", &[1.0], "jawOpen,mouthOpen", false), [1.0, 0.0], "a stand-in");
}

#[test]
fn wholes_and_halves_meet_without_doubling() {
    assert_eq!(one_mesh("blink", &[0.5], "eyeBlinkLeft,eyeBlinkRight", false), [0.5, 0.5]);
    assert_eq!(one_mesh("まばたき", &[0.5], "blink_L,eye_close,blink_R", false), [0.0, 0.5, 0.0]);
    assert_eq!(one_mesh("blinkLeft,blinkRight", &[0.5, 0.5], "まばたき", false), [0.5]);
    assert_eq!(
        one_mesh("blinkLeft,blinkRight", &[1.0, 0.5], "blink,Blink_L,Blink_R", false),
        [0.0, 1.0, 0.5]
    );
    assert_eq!(one_mesh("blink,blinkLeft", &[1.0, 1.0], "eyeBlinkLeft,eyeBlinkRight", false), [1.0, 1.0]);
    assert_eq!(
        one_mesh("eyeLookOutLeft,eyeLookInRight", &[0.5, 0.5], "look_left,look_right", false),
        [0.5, 0.0]
    );
    assert_eq!(one_mesh("jaw", &[1.0], "jawLeft,jawRight", false), [0.0, 0.0]);

    let head_and_teeth = character("a", &["jawOpen,smirk", "smirk,jawOpen"]);
    let clip = rising(&[&[0.25, 1.5], &[1.5, 0.25]]);
    assert_eq!(play(&head_and_teeth, &clip, &character("b", &["Jaw_Open,Smirk"]), false).0, [[0.25, 1.5]]);
}

#[test]
fn a_mirror_swaps_halves_and_directions() {
    for pair in [
        "eyeBlinkLeft,eyeBlinkRight",
        "jawLeft,jawRight",
        "eyeLookInLeft,eyeLookInRight",
        "ear.L,ear.R",
        "ウィンク,ウィンク右",
    ] {
        assert_eq!(one_mesh(pair, &[1.0, 0.25], pair, true), [0.25, 1.0], "{pair}");
    }
    assert_eq!(
        one_mesh("eyeLookOutLeft,jawOpen", &[1.0, 1.0], "lookLeft,lookRight,aa", true),
        [0.0, 0.5, 1.0]
    );
}

#[test]
fn a_file_s_expressions_give_nameless_shapes_their_meaning() {
    let mut vrm = character("b", &["morph0,morph1,morph2,A"]);
    vrm.expressions = vec![
        expression("blink", &[(0, 1.0), (1, 0.5)]),
        expression("a", &[(2, 0.5)]),
        expression("joy", &[]),
    ];
    let arkit = character("a", &["eyeBlinkLeft,eyeBlinkRight,viseme_aa"]);
    assert_eq!(play(&arkit, &rising(&[&[1.0; 3]]), &vrm, false).0, [[1.0, 0.5, 0.5, 0.0]]);
    assert_eq!(play(&vrm, &rising(&[&[0.0, 0.0, 0.25, 0.0]]), &arkit, false).0, [[0.0, 0.0, 0.5]]);
}

#[test]
fn undriven_shapes_rest_and_unmatched_ones_are_named_once() {
    let source = character("a", &["blink,belly,horns,Key 1,tail", "horns"]);
    let mut target = character("b", &["belly,blink,Key 1"]);
    target.meshes[0].morph_weights = vec![0.75, 0.0, 0.25];
    let (weights, report) = play(&source, &rising(&[&[1.0, 0.0, 1.0, 1.0, 0.0], &[1.0]]), &target, false);
    assert_eq!(weights, [[0.75, 1.0, 0.25]]);
    let [finding] = report.findings() else { panic!("{report:?}") };
    assert!(finding.code == "morphs-unmatched" && finding.message.ends_with(": Key 1, horns"), "{finding}");
}

#[test]
fn a_clip_comes_back_unchanged_on_its_own_character() {
    let own = character("a", &["Key 1,blink,,", "blink,Key 1", "blink"]);
    let weights: [&[f32]; 3] = [&[0.5, 1.0, -0.5, 2.0], &[0.25, 0.0], &[0.0]];
    assert_eq!(play(&own, &rising(&weights), &own, false).0, weights);
}

#[test]
fn the_span_starts_at_zero_and_keeps_steps_or_is_resampled() {
    let (source, target) = (character("a", &["blink"]), character("b", &["blink"]));
    let track = Track::linear(Target::MorphWeights(NodeId(0)), [0.0, 2.0, 4.0].into(), vec![0.0, 1.0, 0.0]);
    let keys = |interpolation, fps| -> BTreeMap<i32, f32> {
        let clip = Clip { tracks: vec![Track { interpolation, ..track.clone() }], ..Clip::default() };
        let report = &mut Report::default();
        let tracks =
            transfer_morphs(&source, &clip, &target, (1.0, 3.0), fps, false, &Budget::default(), report)
                .unwrap();
        tracks[0]
            .times
            .iter()
            .map(|time| (time * 1000.0).round() as i32)
            .zip(tracks[0].values.clone())
            .collect()
    };
    assert_eq!(keys(Interpolation::Linear, None), [(0, 0.5), (1000, 1.0), (2000, 0.5)].into());
    assert_eq!(keys(Interpolation::Step, None), [(0, 0.0), (999, 0.0), (1000, 1.0), (2000, 1.0)].into());
    assert_eq!(
        keys(Interpolation::Linear, Some(2.0)),
        [(0, 0.5), (500, 0.75), (1000, 1.0), (1500, 0.75), (2000, 0.5)].into()
    );
}
