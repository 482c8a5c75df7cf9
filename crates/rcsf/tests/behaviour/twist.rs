//! A limb's roll is spread along it.

use crate::kit::*;

const UPPER_ARM: [&str; 2] = ["LeftUpperArm", "LeftLowerArm"];
const FOREARM: [&str; 2] = ["LeftLowerArm", "LeftHand"];
const THIGH: [&str; 2] = ["LeftUpperLeg", "LeftLowerLeg"];
const SHIN: [&str; 2] = ["LeftLowerLeg", "LeftFoot"];

/// One second in which a joint rolls about a bone, from one angle to another.
fn rolling(label: &'static str, [from, to]: [&str; 2], degrees: [f64; 2]) -> Model {
    let axis = Toy::new().at(to) - Toy::new().at(from);
    let angle = move |time: f64| degrees[0] + (degrees[1] - degrees[0]) * time;
    // In the air, where no foot is held.
    performing(Motion::new(1.0, move |time| Pose::new().shift("Hips", Y).turn(label, axis, angle(time))))
}

/// At the clip's end, each joint has turned from the T-pose by its angle about the bone, and in no other way.
#[track_caller]
fn assert_rolled(result: &Playback, [from, to]: [&str; 2], rolls: &[(&str, f64)]) {
    let axis = (Toy::new().at(to) - Toy::new().at(from)).normalize();
    for &(label, degrees) in rolls {
        let turn = result.end().turn(label);
        let off = degrees_apart(turn, DQuat::from_axis_angle(axis, degrees.to_radians()));
        let found = turn.to_scaled_axis().dot(axis).to_degrees();
        assert_under(off, CLOSE_DEGREES, format!("{label} rolls by {found:.1}, not {degrees}"));
    }
}

fn with_forearm_twist() -> Toy {
    Toy::new().scaled(0.9).with_twist("LeftLowerArmTwist", FOREARM, 0.5)
}

/// The most that a joint turns from one frame to the next.
fn largest_step(result: &Playback, label: &str) -> f64 {
    most(result.throughout(|frame| frame.turn(label)).windows(2).map(|pair| degrees_apart(pair[0], pair[1])))
}

#[test]
fn a_twist_joint_half_way_along_the_forearm_takes_half_of_the_hand_s_roll() {
    let target = with_forearm_twist().build();
    for target in [target.clone(), target.shuffled(1).anonymous().with_random_axes(2)] {
        let result = corrected(&rolling("LeftHand", FOREARM, [0.0, 90.0]), &target);
        let rolls = [("LeftLowerArm", 0.0), ("LeftLowerArmTwist", 45.0), ("LeftHand", 90.0)];
        assert_rolled(&result, FOREARM, &rolls);
        assert_rolled(&result, FOREARM, &[("RightLowerArmTwist", 0.0)]);
    }
}

#[test]
fn roll_that_is_keyed_on_the_forearm_is_spread_as_the_hand_s_is() {
    let target = with_forearm_twist().build();
    let [at_elbow, at_wrist] =
        ["LeftLowerArm", "LeftHand"].map(|label| corrected(&rolling(label, FOREARM, [0.0, -80.0]), &target));
    assert_close(&at_elbow, &at_wrist);
}

#[test]
fn two_twist_joints_on_a_bone_each_take_their_share() {
    let toy = Toy::new().scaled(0.9).with_twist("LeftLowerArmTwist", FOREARM, 1.0 / 3.0);
    let toy = toy.with_twist("LeftLowerArmTwist1", FOREARM, 2.0 / 3.0);
    let rolls = [("LeftLowerArmTwist", 30.0), ("LeftLowerArmTwist1", 60.0), ("LeftHand", 90.0)];
    for toy in [toy.clone(), toy.reparented("LeftLowerArmTwist1", "LeftLowerArmTwist")] {
        assert_rolled(&corrected(&rolling("LeftHand", FOREARM, [0.0, 90.0]), &toy.build()), FOREARM, &rolls);
    }
}

#[test]
fn segments_inside_the_forearm_share_its_roll() {
    let toy = Toy::new().with_joint_before("LeftHand", "LeftLowerArm1", 1.0 / 3.0);
    let target = toy.with_joint_before("LeftHand", "LeftLowerArm2", 0.5).build();
    let source = rolling("LeftHand", FOREARM, [0.0, 90.0]);
    let result = corrected(&source, &target);
    let rolls = [("LeftLowerArm", 0.0), ("LeftLowerArm1", 30.0), ("LeftLowerArm2", 60.0), ("LeftHand", 90.0)];
    assert_rolled(&result, FOREARM, &rolls);
    assert_paths(&result, &retarget(&source, &target), ["LeftHand", "LeftIndexDistal"], SAME_METRES);
}

#[test]
fn a_twist_joint_on_the_upper_arm_or_thigh_holds_back_half_of_its_roll() {
    for bone in [UPPER_ARM, THIGH] {
        let twist = format!("{}Twist", bone[0]);
        let target = Toy::new().scaled(0.9).with_twist(&twist, bone, 0.5).build();
        let result = corrected(&rolling(bone[0], bone, [0.0, 60.0]), &target);
        assert_rolled(&result, bone, &[(&twist, 30.0), (bone[1], 60.0)]);
    }
}

#[test]
fn a_twist_joint_on_the_shin_takes_half_of_the_foot_s_roll() {
    let target = Toy::new().scaled(0.9).with_twist("LeftLowerLegTwist", SHIN, 0.5).build();
    let result = corrected(&rolling("LeftFoot", SHIN, [0.0, 40.0]), &target);
    assert_rolled(&result, SHIN, &[("LeftLowerLeg", 0.0), ("LeftLowerLegTwist", 20.0), ("LeftFoot", 40.0)]);
}

#[test]
fn a_forearm_with_no_twist_joint_takes_half_of_the_roll_wherever_it_is_keyed() {
    for label in FOREARM {
        let result = corrected(&rolling(label, FOREARM, [0.0, 90.0]), &Toy::new().scaled(0.9).build());
        assert_rolled(&result, FOREARM, &[("LeftLowerArm", 45.0), ("LeftHand", 90.0)]);
    }
}

#[test]
fn a_bend_is_no_roll() {
    let bends = Motion::new(1.0, |time| {
        Pose::new().turn("LeftUpperArm", Z, -60.0 * time).turn("LeftHand", Z, 70.0 * time)
    });
    let (source, target) = (performing(bends), Toy::game_rig().build());
    let arm = ["LeftUpperArmTwist", "LeftLowerArm", "LeftLowerArmTwist", "LeftHand"];
    assert_turns(&corrected(&source, &target), &retarget(&source, &target), arm, CLOSE_DEGREES);
}

#[test]
fn spreading_roll_moves_no_joint_and_turns_no_hand() {
    let only_twist = options(|options| {
        options.transfer.corrections = rcsf::Corrections::NONE;
        options.transfer.corrections.twist = true;
    });
    for toy in [Toy::game_rig(), Toy::stocky().bound_in(Pose::new().arms_down(45.0))] {
        let target = toy.build();
        let (result, plain) =
            (retarget_with(&performer(), &target, &only_twist), retarget(&performer(), &target));
        assert_paths(&result, &plain, shared(&result, &plain), SAME_METRES);
        assert_turns(&result, &plain, ["LeftHand", "RightHand", "LeftIndexDistal"], SAME_DEGREES);
    }
}

#[test]
fn roll_past_a_half_turn_does_not_flip_a_twist_joint() {
    for degrees in [[170.0, 190.0], [-170.0, -190.0], [190.0, 170.0]] {
        let result = corrected(&rolling("LeftHand", FOREARM, degrees), &with_forearm_twist().build());
        assert_under(largest_step(&result, "LeftLowerArmTwist"), 1.0, format!("through {degrees:?}"));
    }
}

#[test]
fn a_hand_that_keeps_spinning_never_jerks_its_twist_joint() {
    let result = corrected(&rolling("LeftHand", FOREARM, [0.0, 720.0]), &with_forearm_twist().build());
    assert_under(largest_step(&result, "LeftLowerArmTwist"), largest_step(&result, "LeftHand"), "a step");
}

#[test]
fn an_arm_that_swings_through_a_half_turn_does_not_flip_its_twist_joint() {
    for (axis, roll) in [(Z, 0.0), (Z, 30.0), (-Y, 30.0)] {
        let swing =
            move |time| Pose::new().turn("LeftUpperArm", X, roll).turn("LeftUpperArm", axis, 100.0 * time);
        let without_body = options(|options| options.transfer.corrections.body_contact = false);
        let result =
            retarget_with(&performing(Motion::new(2.0, swing)), &Toy::game_rig().build(), &without_body);
        let limit = 3.0 * largest_step(&result, "LeftUpperArm");
        assert_under(
            largest_step(&result, "LeftUpperArmTwist"),
            limit,
            format!("about {axis}, rolled by {roll}"),
        );
    }
}
