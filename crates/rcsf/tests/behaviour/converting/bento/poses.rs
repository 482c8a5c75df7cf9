//! Proportions go into the overrides, and the pose into the inverse binds.

use proptest::prelude::*;

use super::*;

fn limb_ends() -> impl Iterator<Item = [(String, &'static str); 2]> {
    let bones = SIDES
        .iter()
        .flat_map(|(side, _)| LIMB_BONES.map(|bone| [bone.0, bone.1].map(|role| role.replace("Left", side))));
    bones.map(|bone| bone.map(|role| (role.clone(), name_of("bento", &role))))
}

/// Pitfall L3.
#[test]
fn an_a_posed_body_keeps_its_vertices_and_lengths_and_rests_as_the_stock_one() {
    let model = lopsided().build();
    let before = Saved::of(&model.load());
    for (standard, file) in UPLOADS {
        let avatar =
            Avatar::of(&model.clone().with_random_axes(3).wrapped(z_up(), 0.01).load(), &to(standard), file);
        let stock =
            |name: &str| VIEWER_TO_BODY * Stock::get().joints[Stock::get().index(name)].world.translation;
        for [(from, upper), (to, lower)] in limb_ends() {
            let bone = avatar.at(lower, &[]) - avatar.at(upper, &[]);
            assert_under(bone.angle_between(stock(lower) - stock(upper)).to_degrees(), 0.01, upper);
            assert_under(
                (bone.length() - before.at(&from, None).distance(before.at(&to, None))).abs(),
                SAME,
                upper,
            );
        }
        let (own, (bound, worn)) = (before.surface(None, 0.0), avatar.vertices(&[]));
        let lowest = |points: &[DVec3]| points.iter().map(|point| point.y).fold(f64::MAX, f64::min);
        let raised = Y * (lowest(&bound) - lowest(&own));
        assert_under(gap(&bound, &Vec::from_iter(own.iter().map(|point| *point + raised))), SAME, file);
        assert_under(lowest(&worn).abs(), 0.015, "its soles are on the ground");
    }
}

#[test]
fn its_arms_hang_beside_it_and_its_elbows_bend_forward_under_an_animation() {
    for (standard, file) in UPLOADS {
        let avatar = Avatar::of(&lopsided().build().load(), &to(standard), file);
        let turns = [("mShoulderLeft", X, -80.0), ("mElbowLeft", Z, -90.0)];
        let [shoulder, elbow, wrist] =
            ["mShoulderLeft", "mElbowLeft", "mWristLeft"].map(|name| avatar.at(name, &turns));
        assert!(elbow.x > shoulder.x && elbow.y < shoulder.y - 0.25, "{elbow}");
        assert_under((wrist - elbow).angle_between(Z).to_degrees(), 0.1, "the forearm");
        // The toy's flesh is rigid, so the tube of its forearm is a ring at each of the two joints.
        let worn = avatar.vertices(&turns).1;
        for joint in [elbow, wrist] {
            assert_eq!(worn.iter().filter(|point| (point.distance(joint) - 0.035).abs() < SAME).count(), 8);
        }
    }
}

#[test]
fn a_body_that_rests_in_a_t_and_was_bound_in_an_a_keeps_the_vertices_of_the_a() {
    let (posed, plain) =
        (Avatar::wearing(&lopsided().resting_in(Pose::new()).build()), Avatar::wearing(&lopsided().build()));
    let centred = |avatar: &Avatar| {
        let bound = avatar.vertices(&[]).0;
        Vec::from_iter(bound.iter().map(|point| *point - bound[0]))
    };
    assert_under(gap(&centred(&posed), &centred(&plain)), SAME, "as bound");
    assert_under(gap(&posed.vertices(&[]).1, &plain.vertices(&[]).1), SAME, "as worn");
    assert!(posed.conversion.surface_at_rest.unwrap().max_m < SAME);
}

#[test]
fn joints_that_a_frame_of_motion_has_shifted_do_not_move_the_vertices() {
    let frame = probe_pose(1.0).shift("LeftHand", X * 0.02);
    let (posed, plain) =
        (Avatar::wearing(&Toy::new().resting_in(frame).build()), Avatar::wearing(&character()));
    assert_under(gap(&posed.vertices(&[]).0, &plain.vertices(&[]).0), SAME, "as bound");
}

#[test]
fn the_pelvis_offset_makes_up_for_feet_above_the_sole() {
    let offset = |toy: Toy| Avatar::wearing(&toy.build()).upload().pelvis_offset_m;
    assert_under(
        (offset(Toy::new().moved("LeftToes", Y * 0.03)) - offset(Toy::new()) - 0.03).abs(),
        SAME,
        "raised toes",
    );
    assert_under(
        Avatar::wearing(&Toy::new().without("Toes").build()).at("mFootLeft", &[]).y.abs(),
        0.001,
        "an added foot",
    );
}

#[test]
fn its_own_clips_look_as_they_did() {
    let model = lopsided().playing(probe()).build();
    let (before, after) = (Saved::of(&model.load()), convert(&model, &to("homeworldz")));
    let shift = after.at("mHead", Some(0.5)) - before.at("Head", Some(0.5));
    for time in MOMENTS {
        let own = Vec::from_iter(before.surface(Some(time), 0.0).into_iter().map(|point| point + shift));
        assert_under(gap(&own, &after.surface(Some(time), 0.0)), 0.001, time);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn converting_a_result_again_changes_nothing(seed in 0u64..1000, legs in 0.6..1.4f64, upload in 0..UPLOADS.len()) {
        let ((standard, file), model) = (UPLOADS[upload], lopsided().stretched("LeftFoot", legs).build().with_random_axes(seed));
        let written = try_convert(&model.load(), &to(standard)).unwrap().encode(file, &Budget::default()).unwrap();
        let once = Avatar::wearing(&model);
        let twice = Avatar::of(&load(file, &written.files[0].bytes), &to("bento"), "again.dae");
        let turns = [("mShoulderRight", Y, 50.0), ("mHipLeft", Y, -40.0)];
        assert_under(gap(&once.vertices(&turns).0, &twice.vertices(&turns).0), SAME, "as bound");
        assert_under(gap(&once.vertices(&turns).1, &twice.vertices(&turns).1), SAME, "as worn");
    }
}
