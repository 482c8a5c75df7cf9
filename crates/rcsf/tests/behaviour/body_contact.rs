//! Hands that touch still touch on a body of other proportions, and arms stay out of it.

use glam::{DMat3, Vec3Swizzles};
use rcsf::{Budget, RetargetOptions, Retargeter};
use rcsf_scene::Hierarchy;

use crate::kit::*;

/// One hundredth of the toy's height.
const TOUCHING: f64 = 0.018;

/// The plain toy with its left wrist at a place, that elbow towards `pole`, and the right arm in a mirror.
fn reaching(wrist: DVec3, pole: DVec3, fingers: DVec3, palm: DVec3) -> Pose {
    let toy = Toy::new();
    let (shoulder, a, b) = (toy.at("LeftUpperArm"), 0.28, 0.26);
    let (line, span) = (wrist - shoulder).normalize_and_length();
    let along = (a * a - b * b + span * span) / (2.0 * span);
    let elbow = shoulder + line * along + pole.reject_from(line).normalize() * (a * a - along * along).sqrt();
    let frame = |x: DVec3, down: DVec3| {
        let (x, y) = (x.normalize(), -down.reject_from(x).normalize());
        DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y)))
    };
    let hinge = (elbow - shoulder).cross(wrist - elbow);
    let (upper, lower, hand) =
        (frame(elbow - shoulder, hinge), frame(wrist - elbow, hinge), frame(fingers, palm));
    let turns =
        [("UpperArm", upper), ("LowerArm", upper.inverse() * lower), ("Hand", lower.inverse() * hand)];
    turns.into_iter().fold(Pose::new(), |pose, (part, turn)| {
        let (axis, angle) = turn.to_axis_angle();
        pose.turn_both(part, axis, angle.to_degrees())
    })
}

/// The palms meet at 1 s, and are far apart before 0.5 s and after 1.5 s.
fn clap() -> Motion {
    Motion::new(2.2, |time| {
        let open = (2.0 * (time - 1.0)).powi(2).min(1.0) + 0.02 * time * (time - 1.0).powi(2);
        reaching(dvec3(0.012 + 0.3 * open, 1.3, 0.33), X - Y, Z, -X)
    })
}

fn held(pose: Pose) -> Motion {
    Motion::new(0.5, move |_| pose.clone())
}

/// The arms hang, and swing as in a walk.
fn swinging() -> Motion {
    Motion::new(2.0, |time| {
        let arms = Pose::new().arms_down(84.0).turn_both("LowerArm", Y, -15.0);
        arms.turn_both("UpperArm", X, 25.0 * (4.0 * time).sin())
    })
}

/// Between two copies of one skeleton poses are copied, and nothing is corrected.
fn other_rig() -> Toy {
    Toy::new().stretched("LeftHand", 1.04)
}

fn with_trunk(radius: f64) -> Toy {
    ["Hips", "Spine", "Chest"].into_iter().fold(other_rig(), |toy, label| toy.with_radius(label, radius))
}

fn with_shoulders(factor: f64) -> Toy {
    Toy::new().stretched("LeftShoulder", factor).stretched("LeftUpperArm", factor)
}

/// The result without the correction, and with it.
fn without_and_with(source: &Toy, target: &Toy, mirror: bool) -> [Playback; 2] {
    [false, true].map(|body_contact| {
        let mut options = RetargetOptions::default();
        (options.transfer.corrections.body_contact, options.transfer.mirror) = (body_contact, mirror);
        retarget_with(&source.build(), &target.build(), &options)
    })
}

fn least(points: Vec<DVec3>, measure: impl Fn(DVec3) -> f64) -> f64 {
    points.into_iter().map(measure).fold(f64::MAX, f64::min)
}

/// How near the left forearm and hand ever come to the trunk's axis.
fn nearest_to_axis(playback: &Playback) -> f64 {
    let flesh = |time| ["LeftLowerArm", "LeftHand"].map(|label| playback.at(time).flesh(label)).concat();
    least(playback.times().into_iter().step_by(3).flat_map(flesh).collect(), |point| point.xz().length())
}

/// The largest change of a joint's step from one key to the next.
fn sharpest_jolt(playback: &Playback, label: &str) -> f64 {
    let path: Vec<DVec3> =
        playback.times().into_iter().map(|time| playback.at(time).position(label)).collect();
    path.windows(3).map(|keys| (keys[0] - 2.0 * keys[1] + keys[2]).length()).fold(0.0, f64::max)
}

#[test]
fn a_clap_meets_on_wider_and_narrower_shoulders() {
    for source in [Toy::new().playing(clap()), Toy::new().meshless().playing(clap())] {
        for (factor, mirror) in [(1.3, false), (0.8, false), (1.3, true)] {
            let results = without_and_with(&source, &with_shoulders(factor), mirror);
            let [plain, kept] =
                results.each_ref().map(|result| 2.0 * least(result.at(1.0).flesh("LeftHand"), |p| p.x));
            assert!(plain.abs() > 3.0 * TOUCHING, "{plain}");
            assert_near(kept, 0.0, TOUCHING, format!("the gap between the palms at {factor}"));
            let [plain, kept] = results.each_ref().map(|result| result.at(1.0).turn("LeftHand"));
            assert_near(degrees_apart(plain, kept), 0.0, SAME_DEGREES, "the hand's turn");
        }
    }
}

#[test]
fn poses_away_from_a_clap_are_left_exactly_as_they_are() {
    let [plain, kept] = without_and_with(&Toy::new().playing(clap()), &with_shoulders(1.3), false);
    for time in [0.0, 0.3, 1.7, 2.2] {
        assert_eq!(plain.at(time).surface(), kept.at(time).surface(), "at {time} s");
    }
}

#[test]
fn a_hand_stays_on_the_hip() {
    let source = with_trunk(0.17).playing(held(reaching(dvec3(0.182, 1.12, 0.0), X, -Y, -X)));
    for (target, radius) in [
        (with_trunk(0.17).stretched("LeftUpperArm", 1.4), 0.17),
        (with_trunk(0.23).stretched("LeftHand", 1.04), 0.23),
    ] {
        let gap = |result: Playback| least(result.end().flesh("LeftHand"), |point| point.x) - radius;
        let [plain, kept] = without_and_with(&source, &target, false).map(gap);
        assert!(plain.abs() > 2.0 * TOUCHING, "{plain}");
        assert_near(kept, 0.0, TOUCHING, "the gap at the hip");
    }
}

#[test]
fn a_hand_stays_on_a_bigger_head() {
    let source = Toy::new().playing(held(reaching(dvec3(0.112, 1.63, 0.0), X + Z, Y, -X)));
    let target = other_rig().with_radius("Head", 0.18).with_tip("Head", Y * 0.36);
    let gap = |result: Playback| {
        least(result.end().flesh("LeftMiddleProximal"), |point| point.distance(Y * 1.78)) - 0.18
    };
    let [plain, kept] = without_and_with(&source, &target, false).map(gap);
    assert!(plain < -2.0 * TOUCHING, "{plain}");
    assert_near(kept, 0.0, TOUCHING, "the gap at the head");
}

#[test]
fn swinging_arms_stay_out_of_a_wide_trunk_without_jitter() {
    for source in [Toy::new().playing(swinging()), Toy::new().meshless().playing(swinging())] {
        let [plain, kept] = without_and_with(&source, &with_trunk(0.26), false);
        let [before, after] = [&plain, &kept].map(|result| 0.26 - nearest_to_axis(result));
        assert!(before > 0.07 && after < 0.5 * before, "{before} m deep, then {after}");
        for label in ["LeftLowerArm", "RightHand"] {
            let [before, after] = [&plain, &kept].map(|result| sharpest_jolt(result, label));
            assert!(after < 2.0 * before, "{label} jolts by {before} m, then {after}");
        }
    }
}

#[test]
fn arms_that_hang_clear_are_left_alone_whatever_the_body_wears() {
    let dressed = with_shoulders(1.15)
        .with_chain("Cape", "Chest", &[[0.0, 1.4, -0.3], [0.0, 0.9, -0.3]], 0.3)
        .with_chain("Sheath", "Hips", &[[0.25, 1.0, 0.0]], 0.1);
    for target in [with_shoulders(1.15), dressed] {
        let [plain, kept] = without_and_with(&Toy::new().meshless().playing(swinging()), &target, false);
        assert_same_joints(&plain, &kept);
    }
}

#[test]
fn an_overlap_that_the_source_has_is_kept() {
    let source = with_trunk(0.26).playing(swinging());
    let [plain, kept] =
        without_and_with(&source, &with_trunk(0.26).scaled(1.2).stretched("LeftFoot", 1.05), false);
    assert_turns(&plain, &kept, ["LeftUpperArm", "LeftLowerArm"], 0.1);
}

#[test]
fn a_target_with_no_mesh_claps_too() {
    let [plain, kept] = without_and_with(&Toy::new().playing(clap()), &with_shoulders(1.3).meshless(), false)
        .map(|result| result.at(1.0).between("RightHand", "LeftHand").x);
    assert!(plain > 0.1, "{plain}");
    assert_near(kept, 0.03, TOUCHING, "the distance between the wrists");
}

#[test]
fn live_poses_clap_too() {
    let (source, target) = (Toy::new().playing(clap()).build().load(), with_shoulders(1.3).build());
    let hierarchy = Hierarchy::new(&target.scene.nodes).unwrap();
    for delay in [0, 3, 12] {
        let mut live =
            Retargeter::new(&source, &target.load(), &Default::default(), delay, &Budget::default()).unwrap();
        let mut nearest = f64::MAX;
        for time in (0..120).map(|frame| f64::from(frame) / 60.0) {
            if let Some(pose) = live.push(time, &source.pose_at(0, time).unwrap()).unwrap() {
                nearest = nearest.min(
                    2.0 * hierarchy.world(bytemuck::cast_slice(pose))[target.node("LeftHand")].translation.x,
                );
            }
        }
        assert_near(nearest, 0.024, TOUCHING, format!("the distance between the wrists, {delay} poses late"));
    }
}

#[test]
fn an_arm_stays_on_its_side_of_a_big_head() {
    let wave = Motion::new(3.0, |time| Pose::new().turn_both("UpperArm", Z, 85.0 * (time * 1.04).sin()));
    let target = other_rig().with_radius("Head", 0.3).with_tip("Head", Y * 0.6);
    let [plain, kept] = without_and_with(&Toy::new().playing(wave), &target, false);
    let depth = |result: &Playback, time| {
        0.3 - least(result.at(time).flesh("LeftHand"), |point| point.distance(Y * 1.9))
    };
    assert!(depth(&plain, 1.5) > 3.0 * TOUCHING, "{}", depth(&plain, 1.5));
    for time in kept.times() {
        assert!(depth(&kept, time) < 1.5 * TOUCHING, "{} m deep at {time} s", depth(&kept, time));
        assert!(kept.at(time).position("LeftHand").x > 0.2, "at {time} s");
    }
}

#[test]
fn a_wrist_is_not_wrung_by_an_arm_that_is_turned_far() {
    let raised = held(Pose::new().arms_down(-100.0));
    let [without, with] = without_and_with(
        &Toy::new().playing(raised),
        &other_rig().with_radius("Head", 0.5).with_tip("Head", Y * 0.6),
        false,
    );
    let wrist = |frame: &Frame<'_>| (frame.turn("LeftLowerArm").conjugate() * frame.turn("LeftHand")) * X;
    let forearm = |frame: &Frame<'_>| frame.turn("LeftLowerArm") * X;
    let [turned, bent] = [&forearm as &dyn Fn(&Frame<'_>) -> DVec3, &wrist].map(|direction| {
        let pairs = without.throughout(direction).into_iter().zip(with.throughout(direction));
        most(pairs.map(|(plain, corrected)| degrees_between(plain, corrected)))
    });
    assert!(turned > 42.0, "the forearm is turned by {turned} degrees");
    assert_under(bent, 38.0, "the added bend");
}

#[test]
fn a_guard_by_the_face_is_not_lifted_to_a_head_that_sits_much_higher() {
    let source = Toy::new().playing(held(reaching(dvec3(0.06, 1.62, 0.135), -Y, Y, -Z)));
    let lift = |neck: f64| {
        let [plain, corrected] = without_and_with(&source, &other_rig().stretched("Head", neck), false);
        corrected.end().position("LeftHand").y - plain.end().position("LeftHand").y
    };
    assert!(lift(2.0) > 0.03, "a head a little higher is still touched: {}", lift(2.0));
    assert_under(lift(3.6).abs(), 0.02, "the hand's lift");
}
