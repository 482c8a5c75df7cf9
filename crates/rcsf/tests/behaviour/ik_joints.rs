//! IK joints go where their hands and feet go.

use rcsf::RootMotion;

use crate::kit::*;

const LEADERS: [(&str, &str); 5] = [
    ("ik_foot_l", "LeftFoot"),
    ("ik_foot_r", "RightFoot"),
    ("ik_hand_gun", "RightHand"),
    ("ik_hand_l", "LeftHand"),
    ("ik_hand_r", "RightHand"),
];

fn turning_walk() -> Model {
    performing(Motion::new(2.0, |time| walk_pose(time, 40.0)))
}

#[track_caller]
fn assert_follow(result: &Playback) {
    for (joint, leader) in LEADERS {
        let gap = most(result.throughout(|frame| frame.between(joint, leader).length()));
        assert_under(gap, SAME_METRES, format!("from {joint} to {leader}"));
        let turn = most(result.throughout(|frame| degrees_apart(frame.turn(joint), frame.turn(leader))));
        assert_under(turn, SAME_DEGREES, format!("the turn from {joint} to {leader}"));
    }
}

#[test]
fn they_follow_the_corrected_hands_and_feet() {
    for source in [performer(), turning_walk()] {
        assert_follow(&corrected(&source, &Toy::game_rig().build()));
    }
}

#[test]
fn they_follow_with_no_names_and_any_axes() {
    let target = Toy::game_rig().build().with_random_axes(3).wrapped(z_up(), 0.01).shuffled(3).anonymous();
    assert_follow(&corrected(&turning_walk(), &target));
}

#[test]
fn they_follow_under_any_root_motion_and_in_a_mirror() {
    for kind in [RootMotion::Keep, RootMotion::Extract, RootMotion::InPlace] {
        let mut options = with_root_motion(kind);
        (options.transfer.mirror, options.transfer.arm_spacing) = (true, 10.0);
        assert_follow(&retarget_with(&turning_walk(), &Toy::game_rig().build(), &options));
    }
}

#[test]
fn those_that_rest_away_from_their_limbs_are_known_by_name() {
    let astray = |toy: Toy, (joint, _)| toy.moved(joint, dvec3(0.0, 0.06, 0.12));
    let result = corrected(&turning_walk(), &LEADERS.into_iter().fold(Toy::game_rig(), astray).build());
    assert_follow(&result);
}

#[test]
fn their_own_roots_and_a_knee_s_pole_stay_where_they_are() {
    let toy = Toy::game_rig().with_marker("LeftKneePole", "Root", dvec3(0.15, 0.5, 0.5));
    let result = corrected(&turning_walk(), &toy.build());
    for label in ["ik_foot_root", "ik_hand_root", "LeftKneePole"] {
        assert_under(drift(&result.path(label)), SAME_METRES, label);
    }
}
