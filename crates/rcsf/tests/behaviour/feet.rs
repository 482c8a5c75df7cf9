//! Planted feet stay still and on the floor, and nothing else is harmed for it.

use crate::kit::*;

/// How far a planted point may move, in metres.
const DRIFT: f64 = 0.002;
/// How far a sole may be from the floor, in legs.
const OFF_THE_FLOOR: f64 = 0.01;

/// Runs a check on each odd body playing a motion: given what is odd, the body, and the corrected and plain results.
fn on_odd_bodies(motion: Motion, check: impl Fn(&str, &Toy, &Playback, &Playback)) {
    let source = performing(motion);
    for (odd, toy) in Toy::odd_legged() {
        let target = toy.build();
        check(odd, &toy, &corrected(&source, &target), &retarget(&source, &target));
    }
}

/// Each side, with the time of each of its heel strikes whose whole stance lies in a walk of three seconds.
fn strikes() -> [(&'static str, f64); 5] {
    [("Left", 0.0), ("Right", 0.5), ("Left", 1.0), ("Right", 1.5), ("Left", 2.0)]
}

fn lower_sole(frame: &Frame<'_>) -> f64 {
    frame.sole("Left").min(frame.sole("Right"))
}

#[track_caller]
fn assert_planted(result: &Playback, seconds: std::ops::RangeInclusive<f64>, what: &str) {
    for label in ["LeftFoot", "LeftToes", "RightFoot", "RightToes"] {
        let path = result.during(seconds.clone(), |frame| frame.position(label));
        assert_under(slide(&path), DRIFT, format!("{what}: the slide of {label}"));
    }
}

#[track_caller]
fn assert_on_the_floor(heights: Vec<f64>, toy: &Toy, what: &str) {
    let off = most(heights.into_iter().map(f64::abs));
    assert_under(off, OFF_THE_FLOOR * toy.leg_length(), format!("{what}: a sole's distance from the floor"));
}

/// Otherwise the tests below would measure the fixtures, and not rcsf.
#[test]
fn the_source_s_feet_are_still_and_a_plain_transfer_s_are_not() {
    let walking = performing(walk(3.0)).playback();
    for (side, strike) in strikes() {
        let stance = strike + STANCE[0]..=strike + STANCE[2];
        let ball = walking.during(stance, |frame| frame.position(&format!("{side}Toes")));
        assert_under(drift(&ball), SAME_METRES, "the ball's drift");
    }
    assert_under(most(walking.throughout(|frame| lower_sole(frame).abs())), SAME_METRES, "the lower sole");
    assert_under(drift(&performing(sway()).playback().path("LeftToes")), SAME_METRES, "the ball's drift");
    assert!(drift(&retarget(&performing(sway()), &Toy::stocky().build()).path("LeftToes")) > 5.0 * DRIFT);
}

#[test]
fn feet_stay_planted_under_swaying_hips() {
    on_odd_bodies(sway(), |odd, _, result, plain| {
        assert_planted(result, 0.0..=2.0, odd);
        assert_near(
            drift(&result.path("Hips")),
            drift(&plain.path("Hips")),
            0.02,
            format!("{odd}: the sway"),
        );
    });
}

#[test]
fn feet_stay_planted_through_a_squat() {
    on_odd_bodies(squat(), |odd, toy, result, _| {
        assert_planted(result, 0.0..=4.0, odd);
        assert_on_the_floor(result.throughout(lower_sole), toy, odd);
    });
}

#[test]
fn a_walking_foot_s_ball_does_not_slide_until_the_toes_leave() {
    for turning in [0.0, 40.0] {
        on_odd_bodies(Motion::new(3.0, move |time| walk_pose(time, turning)), |odd, _, result, _| {
            for (side, strike) in strikes() {
                let stance = strike + STANCE[0]..=strike + STANCE[2];
                let ball = result.during(stance, |frame| frame.position(&format!("{side}Toes")));
                assert_under(slide(&ball), DRIFT, format!("{odd}, turning by {turning}, from {strike} s"));
            }
        });
    }
}

#[test]
fn a_walking_foot_s_heel_is_still_from_its_strike_until_it_rises() {
    on_odd_bodies(walk(3.0), |odd, toy, result, _| {
        let to_heel = dvec3(0.0, -toy.at("LeftFoot").y, -0.045);
        for (side, strike) in strikes() {
            let foot = format!("{side}Foot");
            let heel = |frame: &Frame<'_>| frame.position(&foot) + frame.turn(&foot) * to_heel;
            let path = result.during(strike..=strike + STANCE[1], heel);
            assert_under(drift(&path), DRIFT, format!("{odd}, from {strike} s"));
        }
    });
}

#[test]
fn a_planted_ball_neither_rises_nor_sinks() {
    let stances = [
        ("sway", sway(), 0.0..=2.0),
        ("squat", squat(), 0.0..=4.0),
        ("sitting down", sit_down(), 0.0..=3.0),
        ("tiptoe", tiptoe(), 0.0..=2.0),
        ("walk", walk(3.0), 1.0 + STANCE[0]..=1.0 + STANCE[2]),
        ("take-off", jump(), 0.0..=0.8),
        ("landing", jump(), 1.3..=2.2),
    ];
    for (name, motion, stance) in stances {
        on_odd_bodies(motion, |odd, _, result, _| {
            let heights = result.during(stance.clone(), |frame| frame.position("LeftToes") * Y);
            assert_under(drift(&heights), DRIFT, format!("{odd}, {name}"));
        });
    }
}

#[test]
fn a_held_foot_still_rolls_from_heel_to_toe() {
    on_odd_bodies(walk(3.0), |_, _, result, plain| {
        assert_turns(result, plain, ["LeftFoot", "RightFoot", "Hips", "Head"], CLOSE_DEGREES);
    });
}

#[test]
fn a_walk_keeps_a_sole_on_the_floor_and_none_in_it() {
    on_odd_bodies(walk(3.0), |odd, toy, result, _| {
        assert_on_the_floor(result.throughout(lower_sole), toy, odd)
    });
}

#[test]
fn a_body_of_any_size_walks_on_the_floor_with_a_stride_to_match() {
    let bodies = [Toy::new().scaled(0.5), Toy::new().scaled(2.0), Toy::new().moved("Hips", Y * 0.08)];
    for (toy, size) in bodies.into_iter().zip([0.5, 2.0, 1.0]) {
        let result = corrected(&performing(walk(3.0)), &toy.build());
        assert_on_the_floor(result.throughout(lower_sole), &toy, &format!("at size {size}"));
        let stride = result.at(2.2).position("LeftToes") - result.at(1.2).position("LeftToes");
        assert_near(stride.z, WALKING_SPEED * size, 0.01 * size, "the stride");
    }
}

#[test]
fn a_capture_with_no_skin_gives_the_same_contacts() {
    let toy = Toy::new().meshless().playing(sway()).build();
    for source in [toy.clone(), toy.stored_as(Container::Bvh)] {
        let result = corrected(&source, &Toy::stocky().build());
        assert_planted(&result, 0.0..=2.0, &source.file_name());
        assert_on_the_floor(result.throughout(lower_sole), &Toy::stocky(), &source.file_name());
    }
}

#[test]
fn a_foot_with_no_toe_joint_is_held_too() {
    let toy = Toy::stocky().without("Toes").with_tip("LeftFoot", dvec3(0.0, -0.06, 0.2));
    let result = corrected(&performing(sway()), &toy.build());
    assert_under(drift(&result.path("LeftFoot")), DRIFT, "the ankle's drift");
    let walking = corrected(&performing(walk(3.0)), &toy.build());
    let depths = walking.throughout(|frame| most(frame.flesh("LeftFoot").iter().map(|point| -point.y)));
    assert_under(most(depths), OFF_THE_FLOOR * toy.leg_length(), "the foot's depth in the floor");
}

#[test]
fn no_bone_is_stretched() {
    for motion in [walk(3.0), sway(), squat(), jump()] {
        on_odd_bodies(motion, |odd, _, result, _| {
            let leg = ["Hips", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToes"];
            for bone in leg.windows(2) {
                let length = |frame: &Frame<'_>| frame.between(bone[0], bone[1]).length();
                let rest = length(&result.rest());
                let change = most(result.throughout(|frame| (length(frame) - rest).abs()));
                assert_under(change, SAME_METRES, format!("{odd}: the stretch of {}", bone[0]));
            }
        });
    }
}

fn assert_smooth_knees(motion: Motion) {
    on_odd_bodies(motion, |odd, _, result, plain| {
        for (side, _) in SIDES {
            let [own, plain] = [result, plain].map(|clip| clip.throughout(|frame| frame.knee(side)));
            let kink = |bends: &[f64]| most(bends.windows(3).map(|b| (b[0] - 2.0 * b[1] + b[2]).abs()));
            assert_under(kink(&own), 1.25 * kink(&plain) + 1.0, format!("{odd}: the sharpest kink"));
            assert!(own.iter().all(|&bend| bend >= 0.0), "{odd}: {own:?}");
        }
    });
}

#[test]
fn knees_neither_pop_nor_bend_backwards() {
    [walk(3.0), treadmill(3.0), sway(), squat()].into_iter().for_each(assert_smooth_knees);
}

#[test]
fn knees_do_not_pop_as_a_jump_leaves_the_floor() {
    assert_smooth_knees(jump());
}

#[test]
fn no_jitter_is_added() {
    for (name, motion) in [("walk", walk(3.0)), ("shaky", shaky_walk()), ("sway", sway()), ("squat", squat())]
    {
        on_odd_bodies(motion, |odd, _, result, plain| {
            for label in ["Hips", "LeftLowerLeg", "LeftFoot", "RightLowerLeg", "RightToes"] {
                let limit = 1.25 * jitter(&plain.path(label)) + SAME_METRES;
                assert_under(jitter(&result.path(label)), limit, format!("{odd}, {name}: {label}"));
            }
        });
    }
}

#[test]
fn a_planted_foot_does_not_shake_with_its_capture() {
    let result = corrected(&performing(shaky_walk()), &Toy::stocky().build());
    for (side, strike) in strikes() {
        let flat = strike + STANCE[0]..=strike + STANCE[1];
        let ball = result.during(flat, |frame| frame.position(&format!("{side}Toes")).with_y(0.0));
        assert_under(drift(&ball), DRIFT, format!("from {strike} s"));
    }
}

#[test]
fn a_jump_keeps_its_flight() {
    on_odd_bodies(jump(), |odd, toy, result, plain| {
        for time in [0.9, 1.0, 1.1, 1.2] {
            let gap = result.at(time).position("Hips").distance(plain.at(time).position("Hips"));
            assert_under(gap, 0.02, format!("{odd}: the hips' move at {time} s"));
            assert_near(lower_sole(&result.at(time)), lower_sole(&plain.at(time)), 0.02, odd);
        }
        for standing in [0.0..=0.8, 1.3..=2.2] {
            assert_on_the_floor(result.during(standing, lower_sole), toy, odd);
        }
    });
}

#[test]
fn feet_are_planted_before_a_jump_and_after_it() {
    on_odd_bodies(jump(), |odd, _, result, _| {
        assert_planted(result, 0.0..=0.8, odd);
        assert_planted(result, 1.3..=2.2, odd);
    });
}

#[test]
fn feet_on_a_treadmill_move_with_its_belt() {
    on_odd_bodies(treadmill(3.0), |odd, toy, result, _| {
        let belt = -Z * WALKING_SPEED * toy.leg_length() / Toy::new().leg_length() / 30.0;
        for (side, strike) in strikes() {
            let stance = strike + STANCE[0]..=strike + STANCE[2];
            let ball = result.during(stance, |frame| frame.position(&format!("{side}Toes")));
            let on_the_belt: Vec<DVec3> = (0..).zip(ball).map(|(n, at)| at - belt * f64::from(n)).collect();
            assert_under(slide(&on_the_belt), DRIFT, format!("{odd}, from {strike} s"));
        }
        assert_under(drift(&result.path("Hips")), 0.08, format!("{odd}: the hips' travel"));
        assert_on_the_floor(result.throughout(lower_sole), toy, odd);
    });
}

#[test]
fn a_deliberate_slide_goes_as_far_as_the_source_s() {
    for distance in [0.1, 0.4] {
        let sliding = Motion::new(3.0, move |time| {
            let slid = Z * distance * ease(time, 0.5, 2.5);
            standing(slid / 2.0 - Y * 0.06).with_feet(slid, DVec3::ZERO)
        });
        on_odd_bodies(sliding, |odd, toy, result, _| {
            let scale = toy.leg_length() / Toy::new().leg_length();
            assert_near(drift(&result.path("LeftToes")), distance * scale, 0.03, format!("{odd}: the slide"));
            assert_under(slide(&result.path("RightToes")), DRIFT, format!("{odd}: the other foot"));
            assert_on_the_floor(result.throughout(|frame| frame.sole("Left")), toy, odd);
        });
    }
}

#[test]
fn a_glide_on_both_feet_stays_a_glide() {
    let glide = Motion::new(3.0, |time| {
        let slid = Z * 2.0 * ease(time, 0.5, 2.5);
        standing(slid - Y * 0.06).with_feet(slid, slid)
    });
    on_odd_bodies(glide, |_, _, result, plain| assert_paths(result, plain, ["Hips", "LeftToes"], 0.04));
}

#[test]
fn a_step_onto_a_box_stays_on_the_box() {
    let onto_box = |time: f64, from: f64| {
        let up = 0.28 * ease(time, from, from + 0.35) - 0.08 * ease(time, from + 0.35, from + 0.6);
        dvec3(0.0, up, 0.35 * ease(time, from + 0.1, from + 0.6))
    };
    let climb = Motion::new(4.0, move |time| {
        let hips = dvec3(0.0, 0.2 * ease(time, 1.4, 2.2) - 0.06, 0.35 * ease(time, 0.8, 2.2));
        standing(hips).with_feet(onto_box(time, 0.4), onto_box(time, 1.4))
    });
    on_odd_bodies(climb, |odd, toy, result, _| {
        let height = 0.2 * toy.leg_length() / Toy::new().leg_length();
        assert_on_the_floor(result.during(0.0..=1.3, |frame| frame.sole("Right")), toy, odd);
        assert_on_the_floor(result.during(2.2..=4.0, |frame| lower_sole(frame) - height), toy, odd);
        let ball = result.during(1.0..=4.0, |frame| frame.position("LeftToes").with_y(0.0));
        assert_under(drift(&ball), DRIFT, format!("{odd}: the drift on the box"));
    });
}

#[test]
fn a_foot_on_a_box_keeps_its_height_while_the_knee_above_it_straightens() {
    let on_box = dvec3(0.0, 0.3, 0.3);
    let rise = Motion::new(3.0, move |time| {
        let risen = ease(time, 1.0, 2.0);
        standing(on_box * risen - Y * 0.03).with_feet(on_box, on_box * risen)
    });
    on_odd_bodies(rise, |odd, toy, result, _| {
        let limit = OFF_THE_FLOOR * toy.leg_length();
        assert_under(drift(&result.path("LeftToes")), limit, format!("{odd}: the drift on the box"));
    });
}

#[test]
fn standing_on_tiptoe_keeps_the_balls_on_the_floor() {
    on_odd_bodies(tiptoe(), |odd, toy, result, plain| {
        assert_under(slide(&result.path("LeftToes")), DRIFT, format!("{odd}: the ball's slide"));
        assert_on_the_floor(result.throughout(lower_sole), toy, odd);
        assert_turns(result, plain, ["LeftFoot"], CLOSE_DEGREES);
    });
}

#[test]
fn straight_knees_stay_straight() {
    let source = performing(Motion::new(2.0, |time| standing(DVec3::ZERO).turn("Chest", Y, 20.0 * time)));
    for (odd, toy) in [("itself", Toy::new())].into_iter().chain(Toy::odd_legged()) {
        let [result, plain] = [corrected, retarget].map(|run| run(&source, &toy.build()));
        let bend = most(result.throughout(|frame| (frame.knee("Left") - plain.end().knee("Left")).abs()));
        assert_under(bend, CLOSE_DEGREES, format!("{odd}: the added bend"));
    }
}

#[test]
fn sitting_down_stays_sitting_with_the_feet_on_the_floor() {
    on_odd_bodies(sit_down(), |odd, toy, result, plain| {
        assert_planted(result, 0.0..=3.0, odd);
        assert_on_the_floor(result.throughout(lower_sole), toy, odd);
        assert_near(result.end().knee("Left"), plain.end().knee("Left"), 20.0, format!("{odd}: the knee"));
    });
}

#[test]
fn feet_that_dangle_from_a_high_seat_are_not_pulled_to_the_floor() {
    let seated = Motion::new(2.0, |time| {
        let pose = standing(Y * -0.15).turn("Head", Y, 15.0 * time);
        pose.turn_both("UpperLeg", X, -90.0).turn_both("LowerLeg", X, 90.0)
    });
    on_odd_bodies(seated, |_, _, result, plain| assert_paths(result, plain, ["Hips", "LeftFoot"], 0.02));
}

#[test]
fn a_body_that_lies_down_stays_lying_with_straight_legs() {
    for (tilt, height) in [(-90.0, 0.13), (90.0, 0.2)] {
        let lying = Motion::new(2.0, move |time| {
            let pose = standing(Y * (height - 1.0)).turn("Hips", X, tilt);
            pose.turn("Head", Y, 15.0 * time)
        });
        on_odd_bodies(lying, |odd, _, result, plain| {
            assert_paths(result, plain, ["Hips", "Head"], 0.02);
            let [own, plain] = [result, plain].map(|clip| clip.end().knee("Left"));
            assert_near(own, plain, 5.0, format!("{odd}, tilted by {tilt}: the knee"));
        });
    }
}

#[test]
fn feet_are_held_at_any_frame_rate() {
    for rate in [12, 24, 60, 240] {
        let source = performing(sway().keyed_at((0..=2 * rate).map(|key| f64::from(key) / f64::from(rate))));
        let result = corrected(&source, &Toy::stocky().build());
        assert_planted(&result, 0.0..=2.0, &format!("at {rate} a second"));
    }
}

#[test]
fn feet_that_differ_a_little_in_height_leave_both_knees_straight() {
    // The hips roll over upright legs, which lifts the left foot by 5 mm and no knee.
    let roll = (0.005_f64 / 0.2).asin().to_degrees();
    let source = performing(Motion::new(2.0, move |time| {
        let pose = standing(Y * 0.0025).turn("Hips", Z, roll).turn("Chest", Y, 20.0 * time);
        pose.turn("LeftUpperLeg", Z, -roll).turn("RightUpperLeg", Z, -roll)
    }));
    assert_near(source.playback().end().between("RightFoot", "LeftFoot").y, 0.005, SAME_METRES, "the step");
    for (odd, toy) in [("itself", Toy::new())].into_iter().chain(Toy::odd_legged()) {
        let [result, plain] = [corrected, retarget].map(|run| run(&source, &toy.build()));
        for (side, _) in SIDES {
            let bend = most(result.throughout(|frame| (frame.knee(side) - plain.end().knee(side)).abs()));
            assert_under(bend, 5.0, format!("{odd}: the bend added to the {side} knee"));
        }
    }
}

#[test]
fn a_foot_that_swings_low_with_its_toes_down_never_goes_under_the_floor() {
    let scuff = Motion::new(2.0, |time| {
        let swung = ease(time, 0.5, 1.5);
        let arc = (std::f64::consts::PI * swung).sin();
        let foot = glam::DAffine3::from_translation(dvec3(0.0, 0.01 * arc, 0.6 * swung - 0.3));
        let pose = standing(Y * -0.07).with_foot("Right", glam::DAffine3::IDENTITY);
        pose.with_foot("Left", foot * rocked(35.0 * arc)).turn("LeftToes", X, -35.0 * arc)
    });
    let depth = |playback: &Playback| most(playback.throughout(|frame| -frame.sole("Left")));
    assert_under(depth(&performing(scuff.clone()).playback()), SAME_METRES, "the source's depth");
    let long_feet = Toy::new().moved("LeftToes", Z * 0.08).build();
    assert!(depth(&retarget(&performing(scuff.clone()), &long_feet)) > 5.0 * DRIFT);
    on_odd_bodies(scuff, |odd, _, result, _| {
        assert_under(depth(result), DRIFT, format!("{odd}: the swinging foot's depth"));
    });
}

#[test]
fn toes_that_the_floor_has_bent_straighten_gradually() {
    // The foot is pitched onto its toes, and then whipped off the floor in one frame.
    let kick = Motion::new(1.0, |time| {
        let pitch = 50.0 * ease(time, 0.0, 0.4);
        Pose::new().turn("LeftFoot", X, pitch).turn("LeftUpperLeg", X, if time < 0.59 { 0.0 } else { -70.0 })
    });
    let result = corrected(&performing(kick), &Toy::stocky().build());
    let bends = result.throughout(|frame| degrees_apart(frame.turn("LeftFoot"), frame.turn("LeftToes")));
    let deepest = most(bends.iter().copied());
    assert!(deepest > 20.0, "the toes bend by {deepest} degrees");
    assert_under(
        most(bends.windows(2).map(|pair| pair[0] - pair[1])),
        deepest / 2.0,
        "a frame's straightening",
    );
}

#[test]
fn a_loop_that_was_keyed_by_eye_gets_no_wider_seam() {
    let source =
        performing(Motion::new(2.0, |time| walk_pose(time, 0.0).turn("LeftUpperArm", Y, 2.0 * time)));
    for (odd, toy) in Toy::odd_legged() {
        let result = corrected(&source, &toy.build());
        for side in ["Left", "Right"] {
            assert_near(result.end().knee(side), result.at(0.0).knee(side), 1.0, format!("{odd}: the knee"));
        }
    }
}

#[test]
fn a_capture_that_sits_with_its_feet_under_the_floor_still_stands_on_it() {
    let sitting = Motion::new(3.0, |time| {
        let down = ease(time, 0.1, 0.7);
        Pose::new().shift("Hips", Y * -0.86 * down).turn_both("UpperLeg", X, -86.0 * down).turn_both(
            "Foot",
            X,
            86.0 * down,
        )
    });
    let source = Toy::new().meshless().playing(sitting).build();
    let ankle = |time| source.playback().at(time).position("LeftFoot").y;
    assert!(ankle(3.0) < ankle(0.0) - 0.04, "the ankle goes from {} m to {}", ankle(0.0), ankle(3.0));
    let result = retarget(&source, &Toy::stocky().build());
    assert_under(lower_sole(&result.at(0.0)).abs(), 0.01, "the standing sole's height");
}
