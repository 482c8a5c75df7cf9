//! Tracked hands on a body, one frame at a time, and back.

use rcsf::{ErrorKind, Retargeter, TransferOptions, Transform};
use rcsf_scene::Hierarchy;

use super::*;

fn prepared(source: &Asset, target: &Asset, change: impl FnOnce(&mut TransferOptions)) -> Retargeter {
    let mut options = TransferOptions::default();
    change(&mut options);
    Retargeter::new(source, target, &options, 0, &Budget::default()).unwrap()
}

fn onto(model: &Model, change: impl FnOnce(&mut TransferOptions)) -> Retargeter {
    prepared(&Asset::tracker(&Side::BOTH), &model.load(), change)
}

/// As a user of the library would have it from their tracker.
fn public(hand: &TrackedHand) -> rcsf::hands::TrackedHand {
    rcsf::hands::TrackedHand::from_steamvr(hand.side(), &hand.steamvr().map(bytemuck::cast)).unwrap()
}

fn degrees_turned(a: &Transform, b: &Transform) -> f64 {
    degrees_apart(DQuat::from_array(a.rotation), DQuat::from_array(b.rotation))
}

fn place(model: &Model, pose: &[Transform], label: &str) -> DVec3 {
    Hierarchy::new(&model.scene.nodes).unwrap().world(bytemuck::cast_slice(pose))[model.node(label)]
        .translation
}

/// The toy with a marker at the end of the thumb and of the index finger.
fn with_tips(toy: Toy) -> Toy {
    ["Thumb", "Index"].into_iter().fold(toy, |toy, digit| {
        let (last, tip) = (format!("Left{digit}Distal"), format!("Left{digit}Tip"));
        let end = toy.end(&last);
        toy.with_marker(&tip, &last, end)
    })
}

/// The nearest that the index finger's tip comes to the thumb's, which is then put on it.
fn pinch(side: Side) -> TrackedHand {
    let gap =
        |hand: &TrackedHand| hand.steamvr_model()[10].position.distance(hand.steamvr_model()[5].position);
    let poses = (0..1000).map(|step| {
        let [thumb, index, splay] = [1, 10, 100].map(|place| f64::from(step / place % 10) / 9.0);
        Curls { curls: [thumb, index, 0.0, 0.0, 0.0], splays: [splay, 0.5, 0.5, 0.5] }.pose(side)
    });
    let nearest = poses.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
    assert_under(gap(&nearest), 0.02, "the nearest pose");
    let mut bones = nearest.steamvr_model();
    bones[10].position = bones[5].position;
    TrackedHand::from_steamvr_model(side, &bones).unwrap()
}

#[test]
fn a_pinch_stays_closed_on_longer_fingers() {
    let longer = ["Intermediate", "Distal", "Tip"]
        .into_iter()
        .fold(with_tips(Toy::new()), |toy, segment| toy.stretched(&format!("LeftIndex{segment}"), 1.2))
        .build();
    for side in Side::BOTH {
        let gap = |keep_pinch: bool| {
            let mut live = onto(&longer, |options| options.keep_pinch = keep_pinch);
            let pose = live.push_hands(0.0, [&public(&pinch(side))]).unwrap();
            let [thumb, index] =
                ["Thumb", "Index"].map(|digit| place(&longer, pose, &format!("{}{digit}Tip", word(side))));
            thumb.distance(index)
        };
        assert!(gap(false) > 0.01, "it opens without the option: {}", gap(false));
        assert_under(gap(true), 0.003, "the gap");
    }
}

#[test]
fn keeping_a_pinch_leaves_an_open_hand_alone() {
    let [free, kept] = [false, true].map(|keep_pinch| {
        let mut live = onto(&character(), |options| options.keep_pinch = keep_pinch);
        live.push_hands(0.0, [&public(&TrackedHand::open(Side::Left))]).unwrap().to_vec()
    });
    assert_under(most(free.iter().zip(kept).map(|(a, b)| degrees_turned(a, &b))), 1e-3, "a joint");
}

#[test]
fn only_fingers_move_unless_the_wrists_are_to_be_reached() {
    let (model, hand) = (character(), gesture(Side::Right));
    let (asset, mut live) = (model.load(), onto(&model, |_| ()));
    let pose = live.push_hands(0.0, [&public(&hand)]).unwrap();
    for ((name, rest), local) in asset.node_names().iter().zip(asset.rest_pose()).zip(pose) {
        if !DIGITS.iter().any(|digit| name.contains(digit)) {
            assert_under(degrees_turned(&rest, local), 1e-3, name);
        }
    }
}

#[test]
fn an_arm_brings_the_wrist_to_the_tracked_one_or_as_near_as_it_can() {
    let model = character();
    let mut live =
        prepared(&Asset::tracker(&[Side::Right]), &model.load(), |options| options.reach_wrists = true);
    let at = |z: f64| edited(&gesture(Side::Right), |bones| bones[WRIST].position.z = z);
    // A tracker's user faces -Z, and the toy +Z.
    let pose = live.push_hands(0.0, [&public(&at(-0.35))]).unwrap();
    assert_under(place(&model, pose, "RightHand").distance(dvec3(-0.2, 1.3, 0.35)), 0.001, "the wrist");
    assert!(place(&model, pose, "RightLowerArm").y < 1.3, "the elbow hangs");

    assert!(!live.report().has("wrist-out-of-reach"));

    let pose = live.push_hands(0.1, [&public(&at(-3.0))]).unwrap();
    let arm = place(&model, pose, "RightHand") - place(&model, pose, "RightUpperArm");
    assert_near(arm.length(), 0.535, 0.01, "a straight arm");
    assert_under(degrees_between(arm, dvec3(-0.02, -0.15, 3.0)), 1.0, "its way");
    assert!(live.report().has("wrist-out-of-reach"));
}

#[test]
fn an_arm_brings_a_mitten_to_the_tracked_wrist() {
    let mittens = DIGITS.into_iter().fold(Toy::new(), Toy::without).build();
    let mut live = onto(&mittens, |options| options.reach_wrists = true);
    let pose = live.push_hands(0.0, [&public(&gesture(Side::Right))]).unwrap();
    assert_under(place(&mittens, pose, "RightHand").distance(dvec3(-0.2, 1.3, 0.4)), 0.001, "the wrist");
}

#[test]
fn a_held_pose_carries_the_hands() {
    let (model, hand) = (performer(), gesture(Side::Left));
    let (moving, mut live) = (model.load().pose_at(0, 1.0).unwrap(), onto(&model, |_| ()));
    live.hold(&moving).unwrap();
    let pose = live.push_hands(0.0, [&public(&hand)]).unwrap();
    for label in ["LeftHand", "LeftIndexProximal", "Head", "RightFoot"] {
        assert_under(place(&model, pose, label).distance(place(&model, &moving, label)), 1e-6, label);
    }
    assert_refused(live.hold(&moving[1..]), ErrorKind::InvalidOption, &["rest pose"]);
}

#[test]
fn a_lost_hand_holds_its_pose_and_is_counted() {
    let mut live = onto(&character(), |_| ());
    let hands = Side::BOTH.map(|side| public(&gesture(side)));
    let tracked = live.push_hands(0.0, &hands).unwrap().to_vec();
    assert!(!live.report().has("tracking-lost"));
    for time in [0.1, 0.2, 0.3] {
        assert_eq!(live.push_hands(time, &hands[1..]).unwrap(), tracked);
    }
    let report = live.report();
    let lost = Vec::from_iter(report.findings().iter().filter(|finding| finding.code == "tracking-lost"));
    assert!(
        matches!(lost[..], [only] if only.message.contains("left hand") && only.message.contains("3 frames"))
    );
}

#[test]
fn a_hand_comes_back_from_a_body_as_it_went() {
    let model = character().with_random_axes(3);
    let (mut there, mut back) =
        (onto(&model, |_| ()), prepared(&model.load(), &Asset::tracker(&Side::BOTH), |_| ()));
    let hands = Side::BOTH.map(gesture);
    back.push(0.0, there.push_hands(0.0, &hands.each_ref().map(public)).unwrap()).unwrap();
    for hand in hands {
        let bones = back.hand(hand.side()).unwrap().steamvr().map(bytemuck::cast);
        let degrees = Shape::tracked(&TrackedHand::from_steamvr(hand.side(), &bones).unwrap())
            .degrees_from(&Shape::tracked(&hand));
        assert_under(most(degrees), 3.0, format_args!("{degrees:?}"));
    }
}

#[test]
fn a_body_takes_no_tracked_hands_and_no_options_of_theirs() {
    let (body, mut options) = (character().load(), TransferOptions::default());
    let mut live = prepared(&body, &body, |_| ());
    assert_refused(live.push_hands(0.0, []), ErrorKind::InvalidOption, &["Asset::tracker"]);
    options.keep_pinch = true;
    let refused = Retargeter::new(&body, &body, &options, 0, &Budget::default());
    assert_refused(refused, ErrorKind::InvalidOption, &["--keep-pinch"]);
}
