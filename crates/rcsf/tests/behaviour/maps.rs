//! Joint maps: saving them, correcting with them, and pairing joints that have no role.

use rcsf::{Budget, ErrorKind};

use crate::kit::*;

#[test]
fn a_saved_map_loads_back_to_the_same_joints() {
    assert_saved_map_loads_back(performer());
    assert_saved_map_loads_back(performer().stored_as(Container::Bvh));
    assert_saved_map_loads_back(performer().stored_as(Container::Vrm0));
}

#[test]
fn a_saved_map_tells_namesakes_and_nameless_nodes_apart() {
    for name in ["Bone", ""] {
        assert_saved_map_loads_back(performer().shuffled(1).renamed(|_, _| name.into()));
    }
}

#[test]
fn a_saved_map_survives_any_characters_in_names() {
    let odd = [
        "\"",
        "'",
        "\\",
        "\n[pairs]\n",
        " # ",
        " = ",
        "\t",
        "\0",
        "\u{7f}",
        "\u{1b}",
        "🦴",
        "\u{2028}",
        "\r",
    ];
    assert_saved_map_loads_back(
        performer().renamed(|_, index| format!("{}{index} ", odd[index % odd.len()])),
    );
}

#[test]
fn a_saved_map_survives_names_that_look_like_indices() {
    assert_saved_map_loads_back(performer().renamed(|_, index| format!("#{}", index + 1)));
    assert_saved_map_loads_back(performer().renamed(|_, index| format!("#{}", index / 2)));
}

#[test]
fn a_partial_map_corrects_one_joint_and_the_rest_are_still_found() {
    let model = Toy::new().with_joint_before("Head", "Skull", 0.7).build();
    let (before, mapped) = (model.roles(), model.with_map("[joints]\nhead = 'Skull'"));
    assert_eq!(before["Head"], "Head");
    let after = mapped.roles();
    assert_eq!(after["Head"], "Skull");
    for (role, label) in before.iter().filter(|(role, label)| role == label && *role != "Head") {
        assert_eq!(after.get(role), Some(label));
    }
    assert_turns(&retarget(&performer(), &mapped), &performer().playback(), ["Head"], SAME_DEGREES);
}

#[test]
fn a_map_overrules_a_vrm_s_own_table() {
    let map = "[joints]\nLeftIndexDistal = 'LeftIndexNail'";
    let toy = Toy::new().with_joint_before("LeftIndexDistal", "LeftIndexNail", 0.8);
    assert_eq!(
        toy.build().stored_as(Container::Vrm1).with_map(map).roles()["LeftIndexDistal"],
        "LeftIndexNail"
    );
}

#[test]
fn an_empty_name_removes_a_joint_which_then_rides_on_its_parent() {
    let target = character().with_map("[joints]\nLeftToes = ''");
    let mut expected = character().roles();
    expected.remove("LeftToes");
    assert_eq!(target.roles(), expected);
    assert_eq!(target.inspect().auxiliary, ["LeftToes"]);

    let source =
        Toy::new().playing(Motion::new(1.0, |t| Pose::new().turn_both("Toes", X, -30.0 * t))).build();
    let result = retarget(&source, &target);
    let bend = |toes| degrees_apart(result.end().turn(toes), DQuat::IDENTITY);
    assert_near(bend("LeftToes"), 0.0, SAME_DEGREES, "the left toes");
    assert_near(bend("RightToes"), 30.0, SAME_DEGREES, "the right toes");
}

#[test]
fn a_map_that_cannot_be_read_is_refused_with_its_line() {
    let cases = [
        ("[joints]\nHead = skull", "line 2", "string"),
        ("[joints]\nHead = 'a'\nLeftWing = 'b'", "line 3", "\"LeftWing\""),
        ("[joints]\nHead = 'a'\n\nhead = 'b'", "line 4", "twice"),
        ("[joints]\nHead = 3", "line 2", "string"),
        ("version = 1\n[bones]\nHead = 'a'", "line 2", "bones"),
    ];
    for (text, line, word) in cases {
        assert_refused(rcsf::JointMap::parse(text), ErrorKind::InvalidOption, &[line, word]);
    }
    assert_refused(rcsf::JointMap::parse("version = 2"), ErrorKind::Unsupported, &["version 2"]);
}

#[track_caller]
fn assert_map_refused(map: &str, words: &[&str]) {
    let outcome = try_retarget(&performer(), &character().called("hero").with_map(map), &exact());
    assert_eq!(assert_refused(outcome, ErrorKind::InvalidOption, words).file(), Some("hero.glb"));
}

#[test]
fn a_map_that_names_a_missing_node_or_one_node_twice_is_refused() {
    assert_map_refused("[joints]\nHead = 'Skull'", &["\"Skull\""]);
    assert_map_refused("[joints]\nHead = '#999'", &["#999"]);
    assert_map_refused("[joints]\nHead = 'Neck'\nNeck = 'Neck'", &["Head", "Neck"]);
}

#[test]
fn a_pair_that_names_a_missing_node_is_refused_in_its_own_file() {
    assert_map_refused("[pairs]\nTail = 'Hips'", &["\"Tail\""]);
}

#[test]
fn a_map_that_no_body_could_have_is_refused() {
    let maps = [
        "LeftUpperArm = 'LeftLowerArm'\nLeftLowerArm = 'LeftUpperArm'",
        "LeftHand = 'RightFoot'\nLeftLowerArm = 'LeftLowerArm'",
        "Hips = 'Head'\nHead = 'Hips'",
        "LeftUpperLeg = ''",
    ];
    let is_refused = |map: &&str| {
        let outcome =
            try_retarget(&performer(), &character().with_map(&format!("[joints]\n{map}")), &exact());
        outcome.is_err_and(|error| error.to_string().contains("joint map"))
    };
    let accepted: Vec<&str> = maps.into_iter().filter(|map| !is_refused(map)).collect();
    assert!(accepted.is_empty(), "{accepted:?}");
}

const TAIL: [&str; 3] = ["Tail1", "Tail2", "Tail3"];

fn tailed() -> Toy {
    Toy::new().with_chain("Tail", "Hips", &[[0.0, 0.95, -0.12], [0.0, 0.9, -0.3], [0.0, 0.8, -0.45]], 0.03)
}

fn wagging() -> Model {
    let wag = |t| TAIL.into_iter().fold(probe_pose(t), |pose, label| pose.turn(label, Y, 20.0 * t));
    tailed().playing(Motion::new(1.0, wag)).build()
}

fn with_foreign_tail() -> Model {
    tailed().build().with_random_axes(1).with_names(&[("Tail1", "a"), ("Tail2", "b"), ("Tail3", "c")])
}

#[test]
fn a_tail_that_shares_its_names_carries_its_motion() {
    let target = tailed().build().with_random_axes(1).renamed(|label, _| format!("rig:{label}"));
    assert_same(&retarget(&wagging(), &target), &wagging().playback());
}

#[test]
fn a_tail_with_other_names_rides_on_the_hips() {
    assert_same(&retarget(&wagging(), &with_foreign_tail()), &tailed().playing(probe()).build().playback());
}

#[test]
fn pairs_in_either_map_carry_a_tail_s_motion() {
    let source = wagging().with_map("[pairs]\nTail1 = 'a'\nTail2 = 'b'\nTail3 = 'c'");
    assert_same(&retarget(&source, &with_foreign_tail()), &wagging().playback());
    let target = with_foreign_tail().with_map("[pairs]\na = 'Tail1'\nb = 'Tail2'\nc = 'Tail3'");
    assert_same(&retarget(&wagging(), &target), &wagging().playback());
}

#[test]
fn a_saved_map_keeps_its_pairs() {
    let target = with_foreign_tail().with_map("[pairs]\na = 'Tail \"1\"'");
    let saved = rcsf::inspect(&target.load(), &Budget::default()).unwrap().map_file();
    let map = rcsf::JointMap::parse(str::from_utf8(&saved.files[0].bytes).unwrap()).unwrap();
    assert_eq!(map.pairs, target.options.map.pairs);
}
