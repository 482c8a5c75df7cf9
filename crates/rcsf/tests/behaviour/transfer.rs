//! Travel, proportions, and chains of unequal length.

use crate::kit::*;

/// Walks 2 m and turns, with a share of both on the root and the rest on the hips.
fn walk(on_root: f64) -> Motion {
    Motion::new(1.0, move |t| {
        let (root_turn, hips_turn) = (40.0 * t * on_root, 40.0 * t * (1.0 - on_root));
        let hips_way = DQuat::from_rotation_y(-root_turn.to_radians()) * Z;
        Pose::new()
            .turn("LeftUpperArm", Z, 60.0 * t)
            .turn("Root", Y, root_turn)
            .shift("Root", Z * 2.0 * t * on_root)
            .turn("Hips", Y, hips_turn)
            .shift("Hips", hips_way * 2.0 * t * (1.0 - on_root))
    })
}

#[test]
fn travel_is_the_same_whichever_node_carries_it() {
    let on_hips = Toy::new().playing(walk(0.0)).build();
    assert_same_points(
        &[on_hips.playback().end().position("Hips")],
        &[dvec3(0.0, 1.0, 2.0)],
        "the walk's end",
    );
    let (joint, plain) = (Toy::new().with_root(), Toy::new().with_root().with_plain_node("Root"));
    for (toy, on_root) in
        [(Toy::new(), 0.0), (joint.clone(), 1.0), (plain.clone(), 1.0), (joint, 0.5), (plain, 0.5)]
    {
        for target in [character(), Toy::new().with_root().build()] {
            let source = toy.clone().playing(walk(on_root)).build();
            assert_same(&retarget(&source, &target.with_random_axes(1)), &on_hips.playback());
        }
    }
}

#[test]
fn travel_scales_with_the_legs() {
    for size in [0.5, 2.0] {
        let result = retarget(&performer(), &Toy::new().scaled(size).build());
        assert_turns(&result, &performer().playback(), result.labels(), SAME_DEGREES);
        let expected: Vec<DVec3> = performer().playback().end().surface().iter().map(|p| p * size).collect();
        assert_same_points(&result.end().surface(), &expected, format!("at size {size}"));
    }
}

#[test]
fn the_place_of_the_hips_joint_does_not_move_the_body() {
    let result = retarget(&performer(), &Toy::new().moved("Hips", Y * 0.08).build());
    assert_paths(
        &result,
        &performer().playback(),
        result.labels().filter(|&label| label != "Hips"),
        SAME_METRES,
    );
}

#[test]
fn translation_keys_on_every_joint_leave_the_character_s_bones_alone() {
    let source = Toy::new().playing(probe().keying_every_translation()).build();
    let lengths = [("LeftLowerArm", 1.3), ("LeftHand", 1.2), ("LeftLowerLeg", 1.25), ("LeftFoot", 1.1)];
    let target =
        lengths.into_iter().fold(Toy::new(), |toy, (end, factor)| toy.stretched(end, factor)).build();
    for source in [source.clone(), source.stored_as(Container::Bvh)] {
        let result = retarget(&source, &target);
        assert_close(&result, &performer().playback());
        for (time, node) in
            [0.0, 0.5, 1.0].into_iter().flat_map(|t| target.scene.nodes.iter().map(move |n| (t, n)))
        {
            for child in node.children.iter().map(|&child| &target.scene.nodes[child]) {
                let length = result.at(time).between(&node.name, &child.name).length();
                assert_near(length, child.rest.translation.length(), SAME_METRES, &child.name);
            }
        }
    }
}

const LONG_SPINE: [&str; 5] = ["Spine", "Mid1", "Chest", "Mid2", "Mid3"];

fn long_spined() -> Toy {
    Toy::new()
        .with_joint_before("Chest", "Mid1", 0.5)
        .with_joint_before("Neck", "Mid2", 0.3)
        .with_joint_before("Neck", "Mid3", 0.4)
        .reparented("LeftShoulder", "Mid3")
}

/// Bends a chain forward by 50° in all, evenly.
fn bow(chain: &'static [&str]) -> Motion {
    let each = 50.0 / chain.len() as f64;
    Motion::new(1.0, move |t| chain.iter().fold(Pose::new(), |pose, label| pose.turn(label, X, each * t)))
}

#[track_caller]
fn assert_bows(result: &Playback, chain: &[&str], most_in_one_joint: f64) {
    let end = result.end();
    let bent = DQuat::from_rotation_x(50f64.to_radians());
    for label in [chain[chain.len() - 1], "Head", "LeftHand", "RightHand"] {
        assert_near(degrees_apart(end.turn(label), bent), 0.0, SAME_DEGREES, label);
    }
    let leans: Vec<f64> =
        ["Hips"].iter().chain(chain).map(|label| degrees_between(end.turn(label) * Y, Y)).collect();
    let spread =
        leans.windows(2).all(|pair| (-SAME_DEGREES..most_in_one_joint).contains(&(pair[1] - pair[0])));
    assert!(spread, "the chain leans by {leans:.1?}");
}

#[test]
fn five_spine_joints_bend_two() {
    let source = long_spined().playing(bow(&LONG_SPINE)).build();
    assert_bows(&retarget(&source, &character()), &["Spine", "Chest"], 35.0);
}

#[test]
fn two_spine_joints_bend_five() {
    let source = Toy::new().playing(bow(&["Spine", "Chest"])).build();
    assert_bows(&retarget(&source, &long_spined().build()), &LONG_SPINE, 20.0);
}

#[test]
fn the_head_turns_the_same_on_a_neck_of_any_length() {
    let long = Toy::new().with_joint_before("Head", "Neck1", 0.33).with_joint_before("Head", "Neck2", 0.5);
    let necks = [Toy::new().without("Neck"), Toy::new(), long];
    for (from, to) in necks.iter().flat_map(|from| necks.iter().map(move |to| (from, to))) {
        let source = from.clone().playing(bow(&["Neck", "Neck1", "Neck2", "Head"])).build();
        let result = retarget(&source, &to.build().with_random_axes(1));
        assert_turns(&result, &source.playback(), ["Chest", "Head"], SAME_DEGREES);
    }
}

/// Each limb bone in three straight segments.
fn segmented() -> Toy {
    let bones =
        [("UpperArm", "LowerArm"), ("LowerArm", "Hand"), ("UpperLeg", "LowerLeg"), ("LowerLeg", "Foot")];
    bones.into_iter().fold(Toy::new(), |toy, (bone, end)| {
        let end = format!("Left{end}");
        toy.with_joint_before(&end, &format!("Left{bone}1"), 1.0 / 3.0).with_joint_before(
            &end,
            &format!("Left{bone}2"),
            0.5,
        )
    })
}

#[test]
fn a_limb_in_many_segments_bends_only_at_its_elbow_or_knee() {
    let own = segmented().playing(probe()).build();
    assert_identified(&own);
    assert_same(&retarget(&performer(), &own), &own.playback());
    assert_same(&retarget(&own, &character()), &performer().playback());
}

#[test]
fn a_nameless_limb_in_many_segments_bends_only_at_its_elbow_or_knee() {
    let target = segmented().build().anonymous();
    assert_same(&retarget(&performer(), &target), &segmented().playing(probe()).build().playback());
}

#[test]
fn roll_that_is_spread_over_segments_reaches_the_hand() {
    let rolls = ["RightUpperArm1", "RightUpperArm2", "RightLowerArm1", "RightLowerArm2"];
    let rolled = move |t| rolls.into_iter().fold(probe_pose(t), |pose, label| pose.turn(label, X, -20.0 * t));
    let source = segmented().playing(Motion::new(1.0, rolled)).build();
    assert_turns(&retarget(&source, &character()), &source.playback(), ["RightHand"], SAME_DEGREES);
}

fn loose_footed() -> Toy {
    Toy::new().with_root().hung_from("LeftFoot", "Root")
}

#[test]
fn feet_that_hang_from_the_root_stay_on_the_shins() {
    let long_legged = |toy: Toy| toy.stretched("LeftLowerLeg", 1.3);
    let expected = retarget(&performer(), &long_legged(Toy::new()).build());
    let target = long_legged(loose_footed()).build();
    for target in [target.clone(), target.shuffled(1).anonymous().with_random_axes(1)] {
        assert_identified(&target);
        assert_same(&retarget(&performer(), &target), &expected);
    }
}

#[test]
fn feet_that_hang_from_the_root_drive_ordinary_feet() {
    assert_same(&retarget(&loose_footed().playing(probe()).build(), &character()), &performer().playback());
}

#[test]
fn feet_that_hang_from_the_root_stay_on_the_shins_between_sparse_keys() {
    let source = Toy::new().playing(probe().keyed_at([0.0, 1.0])).build();
    let half_way = retarget(&source, &loose_footed().build());
    assert_near(half_way.at(0.5).between("LeftLowerLeg", "LeftFoot").length(), 0.44, 0.005, "the shin");
    assert_paths(&half_way, &source.playback(), ["LeftFoot", "RightFoot"], 0.005);
}

#[test]
fn a_clip_comes_back_from_its_own_rig() {
    let stretching =
        Motion::new(1.0, |t| probe_pose(t).shift("LeftHand", X * 0.05 * t).turn("Tail1", Y, 40.0 * t));
    let toy = Toy::new().with_root().with_chain("Tail", "Hips", &[[0.0, 0.95, -0.1], [0.0, 0.9, -0.3]], 0.03);
    let own = toy.bound_in(Pose::new().arms_down(40.0)).playing(stretching).build();
    for own in [own.clone(), own.with_random_axes(1).wrapped(z_up(), 0.01).shuffled(1)] {
        assert_same(&retarget(&own, &own), &own.playback());
    }
}

#[test]
fn a_clip_comes_back_from_a_trip_through_another_body() {
    let other =
        Toy::new().scaled(0.6).stretched("LeftHand", 1.4).bound_in(Pose::new().arms_down(45.0)).build();
    let there = try_retarget(&performer(), &other.with_random_axes(1), &exact()).unwrap();
    let back = rcsf::retarget([&there], &character().load(), &exact(), &rcsf::Budget::default()).unwrap();
    assert_same(&character().playback_of(&back), &performer().playback());
}
