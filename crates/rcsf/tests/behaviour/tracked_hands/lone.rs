//! A hand with no body is a rig like any other.

use rcsf::{ConvertOptions, ErrorKind, Profile, RetargetOptions, Standard, ValidateOptions};

use super::*;

const STANDARDS: [(&str, usize); 3] = [("steamvr", 31), ("openxr", 26), ("webxr", 25)];

fn try_convert(asset: &Asset, to: &str, side: Option<Side>) -> rcsf::Result<Asset> {
    let mut options = ConvertOptions::default();
    (options.to, options.side) = (Some(Standard::named(to)?), side);
    rcsf::convert(asset, &options, &Budget::default())
}

fn saved(asset: &Asset, name: &str) -> Vec<u8> {
    asset.encode(name, &Budget::default()).unwrap().files[0].bytes.to_vec()
}

/// One of the toy's hands with its skin, as a file.
fn glove(standard: &str, side: Side) -> Asset {
    let cut = try_convert(&performer().with_random_axes(2).load(), standard, Some(side)).unwrap();
    try_load("glove.glb", saved(&cut, "glove.glb")).unwrap()
}

fn faults(asset: &Asset, standard: &str) -> Vec<&'static str> {
    let mut options = ValidateOptions::default();
    options.profile = Some(Profile::Standard(Standard::named(standard).unwrap()));
    let found = rcsf::validate(asset, &options, &Budget::default()).unwrap();
    let mut codes = Vec::from_iter(found.findings.iter().map(|fault| fault.code));
    codes.dedup();
    codes
}

/// A SteamVR glove with a change to its file.
fn damaged(change: impl FnOnce(&mut rcsf_scene::Asset)) -> Asset {
    let mut scene = Playback::of(&glove("steamvr", Side::Left)).scene;
    change(&mut scene);
    let mut model = character();
    model.scene = scene;
    model.load()
}

#[test]
fn a_body_s_hand_becomes_each_standard_s_and_moves_as_it_did() {
    let body = performer().playback();
    for ((standard, joints), side) in STANDARDS.into_iter().flat_map(|row| Side::BOTH.map(|side| (row, side)))
    {
        let (glove, what) = (glove(standard, side), format!("{standard}, {side:?}"));
        let found = rcsf::inspect(&glove, &Budget::default()).unwrap();
        assert_eq!(
            (found.humanoid, &found.hands[..], found.contents.joints),
            (true, &[side][..], joints),
            "{what}"
        );
        assert_eq!(faults(&glove, standard), [""; 0], "{what}");
        let degrees =
            Shape::shown(&Playback::of(&glove).end(), side).degrees_from(&Shape::shown(&body.end(), side));
        assert_under(most(degrees), 0.5, what);
    }
}

#[test]
fn a_hand_goes_from_each_standard_to_each_other_with_its_skin() {
    for (from, _) in STANDARDS {
        let glove = glove(from, Side::Right);
        let spread = |asset: &Asset| {
            let surface = Playback::of(asset).end().surface();
            Vec::from_iter(surface.iter().map(|point| point.distance(surface[0])))
        };
        for (to, _) in STANDARDS {
            let converted = try_convert(&glove, to, None).unwrap();
            assert_eq!(faults(&converted, to), [""; 0], "{from} to {to}");
            let gaps = spread(&glove).into_iter().zip(spread(&converted)).map(|(a, b)| (a - b).abs());
            assert_under(most(gaps), 1e-4, format_args!("{from} to {to}"));
        }
    }
}

#[test]
fn a_stream_is_written_in_any_layout_from_any_other() {
    let hands = Side::BOTH.map(gesture);
    for (from, (to, _)) in LAYOUTS[..3].iter().flat_map(|from| STANDARDS.map(|to| (from, to))) {
        let lines = [0.0, 0.25].into_iter().flat_map(|time| hands.map(|hand| line(time, &hand, from)));
        let text = saved(&try_convert(&stream(lines), to, None).unwrap(), "out.jsonl");
        let written = Vec::from_iter(
            serde_json::Deserializer::from_slice(&text).into_iter::<Value>().map(Result::unwrap),
        );
        assert_eq!((written.len(), &written[0]["version"]), (4, &json!(1)), "{from} to {to}");
        let joints = |line: &Value| {
            let rows: Vec<[f64; 7]> = serde_json::from_value(line[to].clone()).unwrap();
            Vec::from_iter(
                rows.into_iter()
                    .map(JointPose::from_array)
                    .map(|joint| JointPose { rotation: joint.rotation.normalize(), ..joint }),
            )
        };
        for (line_out, hand) in written[2..].iter().zip(hands) {
            assert_eq!((&line_out["time"], &line_out["hand"]), (&json!(0.25), &json!(hand.side().name())));
            assert_same_bones(&joints(line_out), &joints(&line(0.0, &hand, to)), 1e-5);
        }
    }
}

#[test]
fn a_recording_turns_a_body_s_fingers_alike_in_every_skeleton() {
    let source = stream((0..5).map(|digit| line(digit as f64, &curling(Side::Right, digit, 0.8), "webxr")));
    let played = |source: &Asset| {
        let result =
            rcsf::retarget([source], &character().load(), &RetargetOptions::default(), &Budget::default());
        character().playback_of(&result.unwrap())
    };
    for (standard, _) in STANDARDS {
        let file = try_load("a.glb", saved(&try_convert(&source, standard, None).unwrap(), "a.glb")).unwrap();
        let (own, wanted) = (played(&file), played(&source));
        for (label, time) in own.labels().flat_map(|label| [0.0, 2.0].map(|time| (label, time))) {
            let degrees = degrees_apart(own.at(time).turn(label), wanted.at(time).turn(label));
            assert_under(degrees, 0.5, format_args!("{standard}: {label}"));
        }
    }
}

#[test]
fn joints_that_lie_side_by_side_hold_together_between_distant_keys() {
    let source = stream([0.0, 1.0].map(|time| line(time, &curling(Side::Left, 1, time), "webxr")));
    let options = RetargetOptions::default();
    let result =
        rcsf::retarget([&source], &glove("webxr", Side::Left), &options, &Budget::default()).unwrap();
    let bone = Playback::of(&result).at(0.51).between("LeftIndexIntermediate", "LeftIndexDistal");
    assert_near(bone.length(), 0.025, 2e-4, "the middle bone");
}

#[test]
fn a_hand_below_height_zero_is_not_drawn_as_sunken() {
    let low = edited(&gesture(Side::Left), |bones| bones[WRIST].position.y = -0.05);
    let picture = rcsf::preview(
        [&stream([line(0.0, &low, "webxr")])],
        "a.png",
        &Default::default(),
        &Budget::default(),
    );
    let picture = image::load_from_memory(&picture.unwrap().files[0].bytes).unwrap().into_rgb8();
    let is_magenta = |pixel: &image::Rgb<u8>| pixel[0].min(pixel[2]) > pixel[1].saturating_add(60);
    assert!(!picture.pixels().any(is_magenta));
}

#[test]
fn a_glove_follows_the_tracked_wrist_and_the_other_hand_is_mirrored_onto_it() {
    let (hand, budget) = (gesture(Side::Left), Budget::default());
    let source = stream([0.0, 1.0].map(|time| line(time, &hand, "webxr")));
    for ((standard, _), side) in STANDARDS.into_iter().flat_map(|row| Side::BOTH.map(|side| (row, side))) {
        let result =
            rcsf::retarget([&source], &glove(standard, side), &RetargetOptions::default(), &budget).unwrap();
        let (result, what) = (Playback::of(&result), format!("{standard}, {side:?}"));
        let wanted = Shape::tracked(&if side == Side::Left { hand } else { hand.mirrored() });
        let shown = Shape::shown(&result.end(), side);
        assert_under(most(shown.degrees_from(&wanted)), 3.0, &what);
        assert_under(shown.wrist.distance(wanted.wrist), 1e-4, &what);
        assert_eq!(result.report.has("hand-mirrored"), side == Side::Right, "{what}");
    }
}

#[test]
fn a_hand_with_no_names_is_recognised_with_its_side() {
    for side in Side::BOTH {
        let mut model = character();
        model.scene = Playback::of(&glove("steamvr", side)).scene;
        model.scene.nodes.iter_mut().for_each(|node| node.name.clear());
        let (nameless, named) =
            (model.inspect(), rcsf::inspect(&glove("steamvr", side), &Budget::default()).unwrap());
        assert_eq!(nameless.hands, [side]);
        for (joint, found) in named.joints {
            assert_eq!(nameless.joints.get(&joint).map(|own| own.index), Some(found.index), "{joint}");
        }
    }
}

#[test]
fn each_of_steamvr_s_rules_finds_its_fault_and_a_conversion_mends_it() {
    let node = |scene: &rcsf_scene::Asset, name: &str| {
        scene.node_ids().find(|&node| scene.nodes[node].name == name).unwrap()
    };
    let root_moved = damaged(|scene| {
        let root = node(scene, "Root");
        scene.nodes[root].rest.translation.x = 0.1;
    });
    let aux_astray = damaged(|scene| {
        let aux = node(scene, "finger_ring_l_aux");
        scene.nodes[aux].rest.translation.x += 0.03;
    });
    let tip_weighted = damaged(|scene| {
        let tip = node(scene, "finger_index_l_end");
        let slot = scene.skins[0].joints.iter().position(|&joint| joint == tip).unwrap() as u16;
        std::sync::Arc::make_mut(&mut scene.meshes[0].primitives[0].vertices).influences[0].slots[0][0] =
            slot;
    });
    for (glove, code) in
        [(root_moved, "hand-root-moved"), (aux_astray, "aux-off-knuckle"), (tip_weighted, "weight-forbidden")]
    {
        assert!(faults(&glove, "steamvr").contains(&code), "{code}: {:?}", faults(&glove, "steamvr"));
        assert_eq!(faults(&try_convert(&glove, "steamvr", None).unwrap(), "steamvr"), [""; 0], "{code}");
    }
}

#[test]
fn what_a_hand_cannot_be_is_refused() {
    let (body, glove) = (character().load(), glove("webxr", Side::Left));
    assert_refused(try_convert(&body, "steamvr", None), ErrorKind::InvalidOption, &["--side"]);
    assert_refused(try_convert(&body, "mixamo", Some(Side::Left)), ErrorKind::InvalidOption, &["--side"]);
    assert_refused(
        try_convert(&glove, "openxr", Some(Side::Right)),
        ErrorKind::MissingJoints,
        &["right hand"],
    );
    assert_refused(try_convert(&glove, "vrm", None), ErrorKind::NoHumanoid, &["hand"]);
    assert_refused(body.encode("a.jsonl", &Budget::default()), ErrorKind::MissingJoints, &["--to"]);
}
