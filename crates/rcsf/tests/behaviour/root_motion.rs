//! What becomes of the travel over the floor.

use rcsf::{Budget, RootMotion};

use crate::kit::*;

fn run(motion: Motion, target: &Model, kind: RootMotion) -> Playback {
    Playback::of(&try_retarget(&performing(motion), target, &with_root_motion(kind)).unwrap())
}

fn turning_walk() -> Motion {
    Motion::new(4.0, |time| walk_pose(time, 45.0))
}

/// A full turn on the spot, and then a forward roll that covers a metre and a half.
fn turn_and_roll() -> Motion {
    Motion::new(5.0, |time| {
        let (tuck, rolled) = (ease(time, 2.0, 2.6) - ease(time, 4.0, 4.6), ease(time, 2.5, 4.1));
        standing(dvec3(0.0, -0.4 * tuck, 1.5 * rolled))
            .turn("Hips", X, 360.0 * rolled)
            .turn("Hips", Y, 360.0 * ease(time, 0.0, 2.0))
            .turn_both("UpperLeg", X, -110.0 * tuck)
            .turn_both("LowerLeg", X, 130.0 * tuck)
    })
}

/// The root's turn about the vertical at each frame, in degrees that count whole turns.
fn headings(result: &Playback) -> Vec<f64> {
    let forwards = result.throughout(|frame| frame.turn("Root") * Z);
    let follow = |(last, total): &mut (DVec3, f64), forward: DVec3| {
        *total += last.cross(forward).y.atan2(last.dot(forward)).to_degrees();
        *last = forward;
        Some(*total)
    };
    forwards.into_iter().scan((Z, 0.0), follow).collect()
}

#[track_caller]
fn assert_upright_on_the_floor(result: &Playback) {
    assert_under(most(result.path("Root").iter().map(|at| at.y.abs())), SAME_METRES, "the root's height");
    let tilts = result.throughout(|frame| degrees_between(frame.turn("Root") * Y, Y));
    assert_under(most(tilts), SAME_DEGREES, "the root's tilt");
}

#[track_caller]
fn assert_same_body(a: &Playback, b: &Playback) {
    let body: Vec<&str> =
        shared(a, b).into_iter().filter(|label| label.parse::<rcsf::Joint>().is_ok()).collect();
    assert_paths(a, b, body.iter().copied(), SAME_METRES);
    assert_turns(a, b, body, SAME_DEGREES);
    assert_same_points(&a.end().surface(), &b.end().surface(), "the skin");
}

#[test]
fn by_default_the_hips_carry_the_travel_and_no_joint_is_added() {
    for toy in [Toy::stocky(), Toy::stocky().with_root()] {
        let (target, size) = (toy.build(), toy.leg_length() / Toy::new().leg_length());
        let result = corrected(&performing(walk(3.0)), &target);
        assert_eq!(result.scene.nodes.len(), target.scene.nodes.len());
        assert_near(drift(&result.path("Hips")), 3.0 * WALKING_SPEED * size, 0.01, "the travel");
    }
    let rooted = corrected(&performing(walk(3.0)), &Toy::stocky().with_root().build());
    assert_under(drift(&rooted.path("Root")), SAME_METRES, "the root's travel");
}

#[test]
fn extracting_leaves_the_body_s_path_as_it_was() {
    for toy in [Toy::stocky(), Toy::stocky().with_root()] {
        for motion in [turning_walk(), turn_and_roll()] {
            let [kept, extracted] =
                [RootMotion::Keep, RootMotion::Extract].map(|kind| run(motion.clone(), &toy.build(), kind));
            assert_same_body(&extracted, &kept);
        }
    }
}

#[test]
fn the_root_stays_upright_on_the_floor_through_a_turn_and_a_roll() {
    let result = run(turn_and_roll(), &Toy::stocky().build(), RootMotion::Extract);
    assert_upright_on_the_floor(&result);
    let headings = headings(&result);
    assert_under(most(headings.windows(2).map(|pair| (pair[1] - pair[0]).abs())), 10.0, "a frame's turn");
    assert_under(most(headings[75..=123].iter().map(|heading| (heading - 360.0).abs())), 2.0, "in the roll");
    assert_under(result.end().between("Root", "Hips").with_y(0.0).length(), 0.02, "from root to hips");
}

#[test]
fn the_root_takes_the_path_and_heading_and_leaves_the_sway_to_the_hips() {
    let result = run(walk(4.0), &Toy::new().scaled(1.01).build(), RootMotion::Extract);
    assert_under(
        most(result.path("Root").iter().map(|at| at.x.abs())),
        WALKING_SWAY / 4.0,
        "the root's sway",
    );
    let gaps = result.throughout(|frame| frame.between("Root", "Hips").with_y(0.0).length());
    assert_near(most(gaps), WALKING_SWAY, WALKING_SWAY / 4.0, "from root to hips");

    let turning = headings(&run(turning_walk(), &Toy::stocky().build(), RootMotion::Extract));
    for (frame, heading) in (0..).zip(turning) {
        assert_near(heading, 45.0 * f64::from(frame) / 30.0, 4.0, format!("the heading at frame {frame}"));
    }
}

#[test]
fn the_root_of_a_straight_walk_neither_weaves_nor_wags() {
    let result = run(walk(4.0), &Toy::stocky().build(), RootMotion::Extract);
    // The hips themselves swing by 4 degrees.
    assert_under(most(headings(&result).into_iter().map(f64::abs)), 1.0, "the root's turn");
}

#[test]
fn a_root_is_added_once_above_the_hips_and_joins_the_skin() {
    let target = Toy::stocky().build();
    let result = run(walk(2.0), &target, RootMotion::Extract);
    assert!(result.report.has("root-added"));
    let (root, others) = result.scene.nodes.split_last().unwrap();
    assert_eq!((root.name.as_str(), &root.children[..]), ("Root", &[target.node("Hips")][..]));
    assert_eq!(others, target.playback_of(&target.load()).scene.nodes);
    assert!(result.scene.skins[0].joints.contains(&rcsf_scene::NodeId(others.len())));
    assert_same_points(&result.rest().surface(), &target.playback().rest().surface(), "the skin at rest");
    result.scene.check(&Budget::default()).unwrap();

    let budget = Budget::default();
    let twice = target.load().with_root(&budget).unwrap().with_root(&budget).unwrap();
    assert_eq!(twice.node_names().len(), result.scene.nodes.len());
}

#[test]
fn a_character_s_own_root_is_used() {
    let target = Toy::stocky().with_root().build();
    let result = run(walk(2.0), &target, RootMotion::Extract);
    assert_eq!(result.scene.nodes.len(), target.scene.nodes.len());
    assert!(!result.report.has("root-added"));
    assert!(drift(&result.path("Root")) > 1.5);
}

#[test]
fn the_root_is_on_the_floor_in_any_space() {
    let plain = run(turning_walk(), &Toy::stocky().build(), RootMotion::Extract);
    for toy in [Toy::stocky(), Toy::stocky().with_root()] {
        let result =
            run(turning_walk(), &toy.build().with_random_axes(4).wrapped(z_up(), 0.01), RootMotion::Extract);
        assert_upright_on_the_floor(&result);
        assert_same_joints(&result, &plain);
    }
}

#[test]
fn a_vrm_with_an_added_root_is_still_that_vrm() {
    for container in [Container::Vrm0, Container::Vrm1] {
        let (target, budget) = (Toy::stocky().build().anonymous().stored_as(container), Budget::default());
        let result = try_retarget(&performing(walk(2.0)), &target, &with_root_motion(RootMotion::Extract));
        let output = result.unwrap().encode("out.vrm", &budget).unwrap();
        let read =
            rcsf::load_bytes("out.vrm", &output.files[0].bytes, &rcsf::NoSideFiles, &target.options, &budget);
        let read = read.unwrap();
        let hips = &rcsf::inspect(&read, &budget).unwrap().joints[&"Hips".parse().unwrap()];
        assert_eq!((hips.index, hips.evidence[0]), (target.node("Hips").0, rcsf::Evidence::Declared));
        assert_upright_on_the_floor(&Playback::of(&read));
    }
}

#[test]
fn several_clips_share_one_added_root_and_the_character_s_own_clips_play_as_before() {
    let target = Toy::stocky().playing(probe().named("own")).build();
    let motions = [walk(2.0), turn_and_roll(), sway()];
    let sources = motions.clone().map(|motion| performing(motion).load());
    let options = with_root_motion(RootMotion::Extract);
    let result =
        Playback::of(&rcsf::retarget(&sources, &target.load(), &options, &Budget::default()).unwrap());
    assert_eq!(result.scene.nodes.len(), target.scene.nodes.len() + 1);
    assert_eq!(result.scene.clips[0], target.playback_of(&target.load()).scene.clips[0]);
    assert_same(&result.playing(0), &target.playback());
    for (clip, motion) in (1..).zip(motions) {
        assert_same(&result.playing(clip), &run(motion, &target, RootMotion::Extract));
    }
}

#[test]
fn root_motion_is_extracted_on_the_clip_s_own_rig_and_with_no_correction() {
    let mut options = with_root_motion(RootMotion::Extract);
    options.exact = true;
    let source = performing(turning_walk());
    let result = Playback::of(&try_retarget(&source, &character(), &options).unwrap());
    assert!(drift(&result.path("Root")) > 2.0);
    assert_same_body(&result, &source.playback());
}

#[test]
fn a_walk_in_place_loses_its_travel_and_keeps_its_sway() {
    let target = Toy::new().scaled(1.01).build();
    let [kept, in_place] = [RootMotion::Keep, RootMotion::InPlace].map(|kind| run(walk(4.0), &target, kind));
    assert_eq!(in_place.scene.nodes.len(), target.scene.nodes.len());
    for (own, kept) in in_place.path("Hips").into_iter().zip(kept.path("Hips")) {
        assert_near(own.z, 0.0, 0.01, "the travel");
        assert_near(own.x, kept.x, WALKING_SWAY / 4.0, "the sway");
        assert_near(own.y, kept.y, SAME_METRES, "the bob");
    }
    assert_turns(&in_place, &kept, shared(&in_place, &kept), SAME_DEGREES);
}

#[test]
fn a_walk_that_does_not_loop_is_in_place_to_its_very_ends() {
    let result = run(walk(3.3), &Toy::stocky().build(), RootMotion::InPlace);
    assert_under(most(result.path("Hips").iter().map(|at| at.z.abs())), 0.01, "the travel");
}

#[test]
fn a_turning_walk_in_place_still_turns() {
    let [kept, in_place] =
        [RootMotion::Keep, RootMotion::InPlace].map(|kind| run(turning_walk(), &Toy::stocky().build(), kind));
    assert_turns(&in_place, &kept, ["Hips", "Head"], SAME_DEGREES);
    assert_under(most(in_place.path("Hips").iter().map(|at| at.with_y(0.0).length())), 0.08, "the travel");
}

#[test]
fn a_clip_that_goes_nowhere_keeps_its_feet_planted_in_place() {
    for motion in [sway(), squat()] {
        let result = run(motion, &Toy::stocky().build(), RootMotion::InPlace);
        assert_under(slide(&result.path("LeftToes")), 0.002, "the ball's slide");
    }
}

#[test]
fn the_root_of_a_clip_that_goes_nowhere_stays_still() {
    for motion in [sway(), squat()] {
        let result = run(motion, &Toy::stocky().build(), RootMotion::Extract);
        assert_under(drift(&result.path("Root")), 0.02, "the root's drift");
    }
}

#[test]
fn a_stance_that_is_side_on_stays_with_the_hips() {
    let aiming = Motion::new(2.0, |time| Pose::new().turn("Hips", Y, 50.0).turn("Head", X, 10.0 * time));
    let result = run(aiming, &Toy::stocky().build(), RootMotion::Extract);
    assert_under(most(headings(&result).into_iter().map(f64::abs)), 1.0, "the root's turn");
}

#[test]
fn the_root_of_a_short_lunge_goes_as_far_as_the_body() {
    let lunge = Motion::new(0.6, |time| {
        Pose::new().shift("Hips", Z * ease(time, 0.0, 0.3)).turn("Spine", X, 30.0 * time).turn(
            "LeftUpperArm",
            Y,
            -90.0 * time,
        )
    });
    let result = run(lunge, &Toy::stocky().build(), RootMotion::Extract);
    let travel = |label: &str| (result.end().position(label) - result.at(0.0).position(label)).z;
    assert_near(travel("Root"), travel("Hips"), 0.02, "the root's travel");
}
