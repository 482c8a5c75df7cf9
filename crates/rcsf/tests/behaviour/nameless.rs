//! Hands, feet and faces whose names say nothing, or lie.

use rcsf::Joint;

use crate::kit::*;

/// A confidence from this up tells users that they need not look.
const HIGH_CONFIDENCE: f64 = 0.7;

#[track_caller]
fn assert_identified_without_names(toy: &Toy) {
    for seed in 0..3 {
        let model = toy.build().with_random_axes(seed).in_space(axis_orientations()[7 * seed as usize], 0.01);
        assert_identified(&model.shuffled(seed).anonymous());
    }
}

/// Adds a digit of three joints, `step` apart.
fn with_digit(mut toy: Toy, stem: &str, parent: &str, start: DVec3, step: DVec3) -> Toy {
    let segments: &[&str] =
        if stem == "Hallux" { &["Proximal", "Distal"] } else { &["Proximal", "Intermediate", "Distal"] };
    let mut parent = parent.to_owned();
    for (place, segment) in (0..).zip(segments) {
        let label = format!("Left{stem}{segment}");
        toy = toy.with_bone(&label, &parent, start + step * f64::from(place), 0.007);
        parent = label;
    }
    toy
}

/// A thumb, and these fingers spread evenly across the palm.
fn hand_of(fingers: &[&str]) -> Toy {
    let spacing = 0.08 / fingers.len() as f64;
    (0..).zip(fingers).fold(FINGERS.into_iter().fold(Toy::new(), Toy::without), |toy, (place, finger)| {
        let knuckle = dvec3(0.81, 1.45, 0.035 - spacing * (f64::from(place) + 0.5));
        with_digit(toy, finger, "LeftHand", knuckle, X * 0.03)
    })
}

/// These toes, from the inside of the foot outwards.
fn foot_of(toes: &[&str]) -> Toy {
    let spacing = 0.09 / toes.len() as f64;
    (0..).zip(toes).fold(Toy::new(), |toy, (place, toe)| {
        let base = dvec3(0.055 + spacing * (f64::from(place) + 0.5), 0.015, 0.155 - 0.004 * f64::from(place));
        with_digit(toy, toe, "LeftToes", base, Z * 0.016)
    })
}

fn five_toes() -> Toy {
    foot_of(&["Hallux", "IndexToe", "MiddleToe", "RingToe", "PinkyToe"])
}

/// Eyes 64 mm apart and a jaw, and those of the other features whose labels hold one of the words.
fn face_of(words: &[&str]) -> Toy {
    // Label, parent, joint, and reach from there.
    let features = [
        ("LeftEye", "Head", [0.032, 1.7, 0.07], [0.0, 0.0, 0.013]),
        ("Jaw", "Head", [0.0, 1.655, 0.01], [0.0, -0.055, 0.075]),
        ("LeftLid", "Head", [0.032, 1.7, 0.07], [0.0, 0.012, 0.018]),
        ("UpperLip", "Head", [0.0, 1.634, 0.106], [0.0, 0.0, 0.008]),
        ("LowerLip", "Jaw", [0.0, 1.617, 0.104], [0.0, 0.0, 0.008]),
        ("LeftLipCorner", "Head", [0.026, 1.626, 0.094], [0.003, 0.0, 0.006]),
        ("Nose", "Head", [0.0, 1.667, 0.11], [0.0, 0.0, 0.012]),
        ("Chin", "Jaw", [0.0, 1.585, 0.095], [0.0, 0.0, 0.008]),
        ("Brow", "Head", [0.0, 1.72, 0.098], [0.0, 0.0, 0.008]),
        ("LeftCheek", "Head", [0.046, 1.668, 0.085], [0.004, 0.0, 0.006]),
        ("LeftEar", "Head", [0.075, 1.685, -0.002], [0.012, 0.0, 0.0]),
    ];
    let wanted = |label: &str| ["Eye", "Jaw"].iter().chain(words).any(|word| label.contains(word));
    features.into_iter().filter(|feature| wanted(feature.0)).fold(
        Toy::new(),
        |toy, (label, parent, at, reach)| {
            toy.with_bone(label, parent, at.into(), if label == "Jaw" { 0.03 } else { 0.008 })
                .with_tip(label, reach.into())
        },
    )
}

fn whole_face() -> Toy {
    face_of(&[""])
}

#[test]
fn hands_of_two_three_and_four_digits_are_named_from_the_thumb() {
    for count in 1..=3 {
        assert_identified_without_names(&hand_of(&FINGERS[..count]));
    }
}

#[test]
fn a_sixth_digit_is_named_after_the_little_finger() {
    assert_identified_without_names(&hand_of(&["Index", "Middle", "Ring", "Pinky", "PostPinky"]));
}

#[test]
fn a_sixth_digit_closes_with_the_little_finger() {
    let target = hand_of(&["Index", "Middle", "Ring", "Pinky", "PostPinky"]).build().anonymous();
    let result = retarget(&performer(), &target);
    let off = degrees_apart(result.end().turn("LeftPostPinkyDistal"), result.end().turn("LeftPinkyDistal"));
    assert_under(off, CLOSE_DEGREES, "between the last two digits");
}

#[test]
fn three_equal_digits_hold_no_thumb() {
    assert_identified_without_names(&hand_of(&FINGERS[..3]).without("Thumb"));
}

#[test]
fn five_single_toes_are_named_from_the_big_one() {
    assert_identified_without_names(&five_toes());
}

#[test]
fn three_equal_toes_hold_no_big_one() {
    assert_identified_without_names(&foot_of(&["IndexToe", "MiddleToe", "RingToe"]));
}

#[test]
fn a_single_toe_carries_its_motion() {
    let wiggle = Motion::new(1.0, |time| Pose::new().turn("LeftHalluxProximal", X, -40.0 * time));
    let source = five_toes().playing(wiggle).build().anonymous();
    assert_close(
        &retarget(&source, &five_toes().scaled(0.8).build().shuffled(1).anonymous()),
        &source.playback(),
    );
}

#[test]
fn a_whole_face_is_found_by_its_names() {
    assert_identified(&whole_face().build());
}

#[test]
fn a_whole_face_is_found_by_its_shape() {
    assert_identified_without_names(&whole_face());
}

#[test]
fn lids_and_lips_are_found_on_a_face_that_has_nothing_else() {
    assert_identified_without_names(&face_of(&["Lid", "Lip"]));
}

#[test]
fn lids_are_told_from_the_eyes_that_they_share_a_pivot_with() {
    assert_identified_without_names(&face_of(&["Lid"]));
}

#[test]
fn a_nameless_face_carries_its_motion() {
    let talk = |time: f64| {
        let pose = probe_pose(time).turn("LeftLid", X, 40.0 * time).turn("RightEye", Y, 20.0 * time);
        pose.turn("Jaw", X, 15.0 * time).turn("UpperLip", X, -10.0 * time)
    };
    let source = whole_face().playing(Motion::new(1.0, talk)).build();
    let target = whole_face().scaled(0.8).build().with_random_axes(5).shuffled(5).anonymous();
    assert_close(&retarget(&source, &target), &source.playback());
}

#[test]
fn hair_is_not_taken_for_a_face() {
    let toy = Toy::new()
        .with_chain("LeftFringe", "Head", &[[0.035, 1.78, 0.07], [0.04, 1.74, 0.1], [0.04, 1.7, 0.105]], 0.01)
        .with_chain("LeftBraid", "Head", &[[0.09, 1.7, -0.02], [0.11, 1.6, -0.02], [0.11, 1.5, 0.0]], 0.02);
    assert_identified_without_names(&toy);
}

/// Each node takes the name of another, at random.
fn with_shuffled_names(model: Model, seed: u64) -> Model {
    let mut names: Vec<(f64, String)> = model
        .scene
        .nodes
        .iter()
        .enumerate()
        .map(|(index, node)| (noise(seed, index), node.name.clone()))
        .collect();
    names.sort_by(|a, b| a.0.total_cmp(&b.0));
    model.renamed(|_, index| names[index].1.clone())
}

fn misnamed_bodies() -> impl Iterator<Item = (u64, Model)> {
    let toys = [Toy::new(), Toy::new().meshless(), Toy::game_rig(), whole_face(), five_toes()];
    (0..30).map(move |seed| (seed, with_shuffled_names(toys[seed as usize % toys.len()].build(), seed)))
}

/// The roles that are given to a wrong node with high confidence.
fn confident_mistakes(model: &Model) -> Vec<String> {
    let playback = model.playback();
    let is_right = |role: &Joint, index: usize| {
        playback.labels().any(|label| label == role.to_string()) && model.node(&role.to_string()).0 == index
    };
    let joints = model.inspect().joints.into_iter();
    let wrong =
        joints.filter(|(role, found)| found.confidence >= HIGH_CONFIDENCE && !is_right(role, found.index));
    wrong.map(|(role, found)| format!("{role} ({:.2})", found.confidence)).collect()
}

#[test]
fn shuffled_names_never_give_a_wrong_joint_with_high_confidence() {
    let mistakes = misnamed_bodies().map(|(seed, model)| (seed, confident_mistakes(&model)));
    assert_eq!(mistakes.filter(|(_, wrong)| !wrong.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn shuffled_names_give_the_map_that_no_names_give() {
    let differs = |(_, model): &(u64, Model)| {
        !model.inspect().humanoid || model.roles() != model.clone().anonymous().roles()
    };
    assert_eq!(
        misnamed_bodies().filter(differs).map(|(seed, _)| seed).collect::<Vec<_>>(),
        [0; 0],
        "at these seeds"
    );
}

#[test]
fn names_that_swap_two_parts_never_give_a_wrong_joint_with_high_confidence() {
    let swaps: [&[(&str, &str)]; 6] = [
        &[("Arm", "Leg"), ("Hand", "Foot")],
        &[("Upper", "Lower")],
        &[("Index", "Pinky")],
        &[("Thumb", "Pinky")],
        &[("Head", "Hips")],
        &[("Eye", "Ear")],
    ];
    let mistakes = swaps.map(|pairs| {
        let swap = |name: String, &(a, b): &(&str, &str)| {
            if name.contains(a) { name.replace(a, b) } else { name.replace(b, a) }
        };
        (
            pairs,
            confident_mistakes(
                &whole_face().build().renamed(|label, _| pairs.iter().fold(label.to_owned(), swap)),
            ),
        )
    });
    assert_eq!(mistakes.into_iter().filter(|(_, wrong)| !wrong.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn a_last_joint_that_carries_the_top_of_the_skull_is_not_the_head() {
    let toy = Toy::new()
        .with_tip("Head", Y * 0.09)
        .with_bone("Crown", "Head", dvec3(0.0, 1.69, 0.0), 0.1)
        .with_tip("Crown", Y * 0.12);
    assert_identified_without_names(&toy);
}
