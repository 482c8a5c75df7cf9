//! Fingers and thumbs.

use crate::kit::*;

#[track_caller]
fn assert_identified_in_each_form(toy: &Toy) {
    for model in in_each_form(toy) {
        assert_identified(&model);
        assert_identified(&model.shuffled(1).anonymous());
    }
}

/// Names a finger's joints `Index1`, `Index2` and so on, which does not say where the count starts.
fn numbered(model: Model, segments: [&str; 4]) -> Model {
    model.renamed(|label, _| match label.contains("Thumb") {
        true => label.to_owned(),
        false => {
            (1..).zip(segments).fold(label.to_owned(), |name, (n, word)| name.replace(word, &n.to_string()))
        }
    })
}

fn with_tips() -> Toy {
    FINGERS.into_iter().fold(Toy::new(), |toy, finger| {
        let distal = format!("Left{finger}Distal");
        let end = toy.end(&distal);
        toy.with_marker(&format!("Left{finger}Tip"), &distal, end)
    })
}

fn with_metacarpals() -> Toy {
    FINGERS.into_iter().fold(Toy::new(), |toy, finger| {
        toy.with_joint_before(&format!("Left{finger}Proximal"), &format!("Left{finger}Metacarpal"), 0.3)
    })
}

#[test]
fn a_fourth_joint_at_the_end_of_a_finger_is_its_tip() {
    assert_identified_in_each_form(&with_tips());
    for model in in_each_form(&with_tips()) {
        assert_identified(&numbered(model, ["Proximal", "Intermediate", "Distal", "Tip"]));
    }
}

#[test]
fn a_fourth_joint_in_the_palm_is_a_metacarpal() {
    assert_identified_in_each_form(&with_metacarpals());
    for model in in_each_form(&with_metacarpals()) {
        assert_identified(&numbered(model, ["Metacarpal", "Proximal", "Intermediate", "Distal"]));
    }
}

#[test]
fn fingers_curl_alike_between_hands_with_tips_and_with_metacarpals() {
    for (from, to) in [(with_tips(), with_metacarpals()), (with_metacarpals(), with_tips())] {
        let source = from.playing(probe()).build().anonymous();
        assert_close(&retarget(&source, &to.build().anonymous()), &source.playback());
    }
}

#[test]
fn each_finger_moves_alone() {
    for (side, finger) in SIDES.into_iter().flat_map(|side| FINGERS.map(|finger| (side, finger))) {
        let curl = move |t| Pose::new().turn(&format!("{}{finger}Proximal", side.0), Z, -80.0 * side.1 * t);
        let source = Toy::new().playing(Motion::new(1.0, curl).keyed_at([0.0, 1.0])).build();
        let target = character().shuffled(2).anonymous().with_random_axes(2);
        assert_same(&retarget(&source, &target), &source.playback());
    }
}

/// Moves a finger across the hand.
fn slid(toy: Toy, finger: &str, by: f64) -> Toy {
    let labels = ["Proximal", "Intermediate", "Distal"].map(|segment| format!("Left{finger}{segment}"));
    labels.iter().fold(toy, |toy, label| toy.moved(label, Z * by).with_radius(label, 0.015))
}

/// A thumb, and a finger either side of the full hand's axis, which runs through its middle knuckle.
fn two_fingers() -> Toy {
    slid(Toy::new().without("Ring").without("Pinky"), "Middle", -0.02)
}

/// A thumb, and one broad finger on that axis.
fn mitten() -> Toy {
    slid(["Middle", "Ring", "Pinky"].into_iter().fold(Toy::new(), Toy::without), "Index", -0.02)
}

#[test]
fn a_hand_with_two_fingers_names_them_from_the_thumb() {
    assert_identified_in_each_form(&two_fingers());
}

#[test]
fn a_mitten_has_a_thumb_and_an_index_finger() {
    assert_identified_in_each_form(&mitten());
}

#[test]
fn a_mitten_closes_as_a_full_hand_does() {
    assert_close(&retarget(&performer(), &mitten().build()), &performer().playback());
}

#[test]
fn a_hand_with_two_fingers_closes_as_a_full_hand_does() {
    assert_close(&retarget(&performer(), &two_fingers().build()), &performer().playback());
}

#[test]
fn a_mitten_closes_every_finger_of_a_full_hand() {
    assert_close(&retarget(&mitten().playing(probe()).build(), &character()), &performer().playback());
}

#[test]
fn two_fingers_close_every_finger_of_a_full_hand() {
    assert_close(&retarget(&two_fingers().playing(probe()).build(), &character()), &performer().playback());
}

#[test]
fn a_thumb_bound_below_the_palm_folds_across_it() {
    let target = Toy::new().bound_in(Pose::new().turn_both("ThumbMetacarpal", X - Z, 30.0)).build();
    let result = retarget(&performer(), &target);
    assert_close(&result, &performer().playback());

    let fist = result.end();
    for (side, _) in SIDES {
        let [hand, base, last] =
            ["Hand", "ThumbMetacarpal", "ThumbDistal"].map(|part| format!("{side}{part}"));
        let to_hand = fist.turn(&hand).conjugate();
        assert!((to_hand * fist.between(&base, &last)).y < -0.01, "the thumb is not under the palm");
        let points = to_hand * fist.turn(&last) * (Toy::new().end(&last) - Toy::new().at(&last));
        assert!(points.z < 0.0, "the thumb points {points}, away from the little finger");
    }
}
