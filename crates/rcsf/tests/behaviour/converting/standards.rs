//! What each built-in standard gives a character.

use proptest::prelude::*;
use rcsf::ValidateOptions;
use rcsf_skeleton::KnownRig;

use super::*;

fn limb_bones(standard: &str) -> Vec<[&'static str; 2]> {
    let sided = SIDES
        .iter()
        .flat_map(|(side, _)| LIMB_BONES.map(|bone| [bone.0, bone.1].map(|role| role.replace("Left", side))));
    sided.map(|bone| bone.map(|role| name_of(standard, &role))).collect()
}

fn a_posed() -> Toy {
    Toy::new().bound_in(Pose::new().arms_down(45.0).fists(0.3))
}

#[test]
fn every_standard_gets_its_names_and_hierarchy_and_no_scale() {
    let model =
        rich_toy().playing(rich_motion()).build().anonymous().with_random_axes(1).wrapped(z_up(), 0.01);
    for name in body_standards().filter(|&name| name != "rcsf") {
        let (table, result) = (rcsf_skeleton::Standard::named(name).unwrap(), convert(&model, &to(name)));
        for (row, joint) in table.joints.iter().enumerate() {
            if table.complete || result.find(&joint.name).is_some() {
                let mut above = table.lineage(row).skip(1).map(|above| table.joints[above].name.as_str());
                assert_eq!(
                    result.parent(&joint.name),
                    above.find(|name| result.find(name).is_some()),
                    "{name}: {}",
                    joint.name
                );
            }
        }
        assert!(result.scene.nodes.iter().all(|node| node.rest.scale == DVec3::ONE), "{name} has a scale");
        assert_eq!(
            result.joints().len() > table.joints.len(),
            table.extras && table.complete,
            "{name}: the tail"
        );
    }
}

#[test]
fn every_result_passes_its_own_standard_s_rules() {
    for model in [rich_toy().build(), a_posed().without("Shoulder").without("Neck").build()] {
        for name in body_standards() {
            let result = try_convert(&model.load(), &to(name)).unwrap();
            let mut options = ValidateOptions::default();
            options.profile = Some(rcsf::Profile::Standard(Standard::named(name).unwrap()));
            let found = rcsf::validate(&result, &options, &Budget::default()).unwrap();
            assert!(found.valid, "{name}: {found:?}");
        }
    }
}

#[test]
fn a_standard_s_clips_play_by_name_on_any_body() {
    let other = a_posed()
        .stretched("LeftLowerArm", 1.4)
        .stretched("LeftLowerLeg", 0.7)
        .with_joint_before("Chest", "Spine1", 0.5);
    let other = other.build().with_random_axes(7).wrapped(z_up(), 0.01);
    for name in body_standards().filter(|&name| rcsf_skeleton::Standard::named(name).unwrap().complete) {
        let source = convert(&performer(), &to(name));
        let played = convert(&other, &to(name)).playing_by_name(&source);
        let truth = performer().playback();
        for (time, bone) in
            MOMENTS.iter().flat_map(|&time| limb_bones(name).into_iter().map(move |bone| (time, bone)))
        {
            let direction = |file: &Saved| file.at(bone[1], Some(time)) - file.at(bone[0], Some(time));
            assert_under(
                degrees_between(direction(&source), direction(&played)),
                0.1,
                format_args!("{name} {bone:?}"),
            );
        }
        // The skin is not rolled: the thumb's side of the hand is where the performer's is.
        let across = |points: Vec<DVec3>, of: &Playback| {
            let (rest, palm) = (of.rest().surface(), of.rest().flesh("LeftHand"));
            let place = |point: &DVec3| points[rest.iter().position(|other| other == point).unwrap()];
            let middle = palm.iter().map(|point| point.z).sum::<f64>() / palm.len() as f64;
            palm.iter().map(|point| place(point) * (point.z - middle)).sum::<DVec3>()
        };
        let (wanted, got) = (
            across(truth.at(1.88).surface(), &truth),
            across(played.surface(Some(1.88), 0.0), &other.playback()),
        );
        assert_under(degrees_between(wanted, got), 8.0, format_args!("{name}: the hand's roll"));
    }
}

#[test]
fn a_standard_s_clips_straighten_an_animal_s_legs() {
    let cat = Toy::new()
        .moved("LeftLowerLeg", dvec3(0.0, 0.1, 0.2))
        .moved("LeftFoot", dvec3(0.0, 0.22, -0.1))
        .build();
    let source = convert(&performer(), &to("mixamo"));
    let played = convert(&cat, &to("mixamo")).playing_by_name(&source);
    assert!(played.report.has("legs-kept-bent"));
    for bone in limb_bones("mixamo") {
        let direction = |file: &Saved| file.at(bone[1], Some(1.0)) - file.at(bone[0], Some(1.0));
        assert_under(degrees_between(direction(&source), direction(&played)), 0.1, format_args!("{bone:?}"));
    }
}

#[test]
fn bones_lie_along_each_standard_s_axis() {
    let rows = [
        ("rcsf", [Y; 4]),
        ("mixamo", [Y; 4]),
        ("godot", [Y; 4]),
        ("usd", [Z; 4]),
        ("ue4", [X, -X, -X, X]),
        ("ue5", [X, -X, -X, X]),
    ];
    for (name, [left_arm, left_leg, right_arm, right_leg]) in rows {
        let result = convert(&a_posed().build().with_random_axes(3), &to(name));
        for (bone, axis) in limb_bones(name)
            .iter()
            .zip([left_arm, left_leg, right_arm, right_leg].into_iter().flat_map(|axis| [axis; 2]))
        {
            let child = result.matrix(bone[0], None).inverse().transform_point3(result.at(bone[1], None));
            assert_under(degrees_between(child, axis), 0.5, format_args!("{name} {bone:?}"));
        }
    }
    for name in ["vrm", "vrm0", "hanim", "smplx", "bvh", "asf"] {
        let result = convert(&rich_toy().build().with_random_axes(3), &to(name));
        assert!(result.scene.nodes.iter().all(|node| node.rest.rotation == DQuat::IDENTITY), "{name}");
    }
}

#[test]
fn each_standard_rests_in_its_pose_and_is_bound_there() {
    for (name, droop) in
        [("vrm", 0.0), ("mixamo", 0.0), ("ue4", 50.0), ("ue5", 53.0), ("hanim", 90.0), ("rcsf", 45.0)]
    {
        let result = convert(&a_posed().build(), &to(name));
        let [upper, lower] = limb_bones(name)[0].map(|joint| result.at(joint, None));
        assert_near(degrees_between(lower - upper, Y) - 90.0, droop, 1.0, name);
        assert_eq!(result.report.has("rest-pose-baked"), name != "rcsf", "{name}");
        let (skin, world) = (&result.scene.skins[0], result.world(None));
        for (&joint, bind) in skin.joints.iter().zip(&skin.inverse_binds) {
            assert!((world[joint] * *bind).abs_diff_eq(DAffine3::IDENTITY, 1e-5), "{name}");
        }
    }
    let spread = convert(&character(), &to("asf"));
    assert_near(
        degrees_between(spread.at("ltibia", None) - spread.at("lfemur", None), -Y),
        20.0,
        0.1,
        "CMU's legs",
    );
}

#[test]
fn a_body_is_turned_to_the_standard_s_facing_and_stood_on_its_floor() {
    let aside = rcsf_scene::Transform {
        rotation: DQuat::from_rotation_y(90f64.to_radians()),
        ..rcsf_scene::Transform::from_translation(dvec3(2.0, -1.0, 0.5))
    };
    let (plain, model) = (Saved::of(&performer().load()), performer().under("Stage", aside));
    for (name, turn) in [("rcsf", 1.0), ("vrm0", -1.0)] {
        let result = convert(&model, &to(name));
        assert!(result.report.has("moved-to-origin"));
        let turned: Vec<DVec3> =
            result.surface(Some(1.0), 0.0).iter().map(|&point| point * dvec3(turn, 1.0, turn)).collect();
        assert_under(gap(&turned, &plain.surface(Some(1.0), 0.0)), 0.002, name);
    }
    assert!(!convert(&performer(), &to("rcsf")).report.has("moved-to-origin"));
}

#[test]
fn joints_go_where_they_went_in_the_character_s_clips() {
    let model = rich_toy().hung_from("LeftFoot", "Root").playing(rich_motion()).build();
    let before = Saved::of(&model.load());
    for name in body_standards() {
        let (result, facing) =
            (convert(&model, &to(name)), rcsf_skeleton::Standard::named(name).unwrap().facing());
        for (role, time) in ["Head", "LeftHand", "RightHand", "LeftFoot", "RightLowerLeg"]
            .into_iter()
            .zip(MOMENTS.into_iter().cycle())
        {
            let gap =
                result.at(name_of(name, role), Some(time)).distance(facing * before.at(role, Some(time)));
            assert_under(gap, 0.001, format_args!("{name} {role}"));
        }
    }
}

#[test]
fn a_capture_with_no_mesh_is_converted_too() {
    let model = Toy::new().meshless().playing(probe()).build().stored_as(Container::Bvh);
    let (before, result) = (Saved::of(&model.load()), convert(&model, &to("ue5")));
    assert_eq!(result.joints().len(), 89);
    assert_under(
        result.at("hand_l", Some(1.07)).distance(before.at("LeftHand", Some(1.07))),
        SAME,
        "the hand",
    );
}

#[test]
fn a_standard_and_the_known_rig_of_its_name_agree() {
    for table in body_standards().filter_map(rcsf_skeleton::Standard::named) {
        for (name, role) in KnownRig::named(&table.name).into_iter().flat_map(KnownRig::joints) {
            let row = table.joints.iter().find(|joint| joint.name.rsplit(':').next() == Some(name));
            assert_eq!(
                row.and_then(|joint| joint.role).map(|own| own.part()),
                Some(role.part()),
                "{} {name}",
                table.name
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn no_disguise_changes_a_result(seed in 0u64..1000, turn in 0usize..24, standard in 0..body_standards().count()) {
        let (name, plain) = (body_standards().nth(standard).unwrap(), a_posed().playing(probe()).build());
        let disguised = plain.clone().shuffled(seed).with_random_axes(seed).wrapped(axis_orientations()[turn], 0.01);
        let [a, b] = [plain, disguised].map(|model| convert(&model, &to(name)));
        prop_assert!(drift_between(&a, &b) < SAME);
        for joint in a.joints() {
            prop_assert!(a.matrix(joint, Some(1.07)).abs_diff_eq(b.matrix(joint, Some(1.07)), 1e-3), "{name} {joint}");
        }
    }
}

#[test]
fn own_and_retargeted_clips_of_a_body_modelled_under_the_floor_both_stand_on_it() {
    let sunken =
        Toy::game_rig().playing(probe()).build().under("Stage", rcsf_scene::Transform::from_translation(-Y));
    let both = try_retarget(&performer(), &sunken, &exact()).unwrap();
    let mut result = Saved::of(&try_convert(&both, &to("ue4")).unwrap());
    for clip in ["retargeted", "own"] {
        for joint in ["foot_r", "ik_foot_r"] {
            assert_near(
                result.at(joint, Some(0.0)).y,
                0.08,
                0.02,
                format_args!("{joint} in the {clip} clip"),
            );
        }
        result.scene.clips.pop();
    }
}

#[test]
fn a_body_that_rests_with_a_forearm_rolled_is_valid_rcsf() {
    let model = Toy::new().resting_in(Pose::new().turn_both("LowerArm", X, 80.0)).build();
    let result = try_convert(&model.load(), &to("rcsf")).unwrap();
    assert!(rcsf::validate(&result, &ValidateOptions::default(), &Budget::default()).unwrap().valid);
    assert!(result.report().has("rest-pose-restored"));
}
