//! Clips from joint positions alone.

use rcsf::{Asset, Axis, Budget, ErrorKind, Limit, LoadOptions, Positions};

use crate::kit::*;

const FPS: f64 = 30.0;

/// The places of a toy's joints in each frame of its clip.
fn positions_of(model: &Model) -> Positions {
    let (playback, nodes) = (model.playback(), &model.scene.nodes);
    let names: Vec<String> = nodes.iter().map(|node| node.name.clone()).collect();
    let parent = |joint| nodes.iter().position(|node| node.children.iter().any(|child| child.0 == joint));
    let frame = |time| {
        names.iter().map(|name| playback.at(time).position(name).as_vec3().to_array()).collect::<Vec<_>>()
    };
    let points = playback.times().into_iter().flat_map(frame).collect();
    Positions::new(names, (0..nodes.len()).map(parent).collect(), points, FPS)
}

fn performing(motion: Motion) -> Model {
    Toy::new().meshless().playing(motion).build()
}

fn try_solve(positions: &Positions) -> rcsf::Result<Asset> {
    rcsf::from_positions("take", positions, &LoadOptions::default(), &Budget::default())
}

/// The plain toy, playing the solved clip.
fn played(positions: &Positions) -> Playback {
    let (motion, target) = (try_solve(positions).unwrap(), character());
    target.playback_of(&rcsf::retarget([&motion], &target.load(), &exact(), &Budget::default()).unwrap())
}

/// Stands for a second, and then takes a second to reach `pose(1.0)`.
fn standing_then(pose: impl Fn(f64) -> Pose + 'static) -> Motion {
    Motion::new(2.0, move |time| pose((time - 1.0).max(0.0)))
}

/// Rolls each arm and a leg, which only their bends show, and turns a palm over.
fn rolling(amount: f64) -> Pose {
    let turns = [
        ("LeftUpperArm", X, -70.0),
        ("LeftLowerArm", Y, -80.0),
        ("LeftHand", X, 90.0),
        ("RightUpperArm", X, 60.0),
        ("RightUpperArm", Z, 40.0),
        ("RightLowerArm", Y, 100.0),
        ("LeftUpperLeg", Y, 35.0),
        ("LeftUpperLeg", X, -70.0),
        ("LeftLowerLeg", X, 80.0),
        ("Hips", Y, 170.0),
        ("Chest", Y, 25.0),
    ];
    let pose = Pose::new().fists(0.5 * amount).shift("Hips", Z * amount);
    turns.into_iter().fold(pose, |pose, (label, axis, degrees)| pose.turn(label, axis, degrees * amount))
}

const SHOWN: [&str; 10] = [
    "Hips",
    "Chest",
    "LeftUpperArm",
    "LeftLowerArm",
    "LeftHand",
    "LeftIndexIntermediate",
    "RightUpperArm",
    "RightHand",
    "LeftUpperLeg",
    "LeftFoot",
];

#[track_caller]
fn assert_ends_as(solved: &Playback, truth: &Playback, degrees: f64) {
    for label in SHOWN {
        assert_near(degrees_apart(solved.end().turn(label), truth.end().turn(label)), 0.0, degrees, label);
    }
}

/// The most degrees that a joint turns from one frame to the next.
fn widest_step(playback: &Playback, label: &str) -> f64 {
    let turns: Vec<DQuat> = playback.times().into_iter().map(|time| playback.at(time).turn(label)).collect();
    turns.windows(2).map(|pair| degrees_apart(pair[0], pair[1])).fold(0.0, f64::max)
}

/// Moves every number by a seeded amount with a standard deviation of 5 mm.
fn noisy(mut positions: Positions) -> Positions {
    let mut state = 1_u32;
    for number in positions.points.as_flattened_mut() {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        *number += (state as f32 / u32::MAX as f32 - 0.5) * 0.005 * 12f32.sqrt();
    }
    positions
}

#[test]
fn rolls_come_from_bends_and_knuckles_whatever_the_names() {
    let source = performing(standing_then(rolling));
    let named = positions_of(&source);
    let numbered = (0..named.names.len()).map(|joint| format!("j{joint}")).collect();
    for names in [named.names.clone(), Vec::new(), numbered] {
        let solved = played(&Positions::new(names, named.parents.clone(), named.points.clone(), FPS));
        assert_ends_as(&solved, &source.playback(), 5.0);
        assert_paths(&solved, &source.playback(), SHOWN, 0.03);
    }
}

#[test]
fn the_result_rests_in_a_t_pose_and_its_unit_and_up_axis_are_inferred() {
    let source = performing(standing_then(rolling));
    let mut positions = positions_of(&source);
    positions.points.iter_mut().for_each(|point| *point = [point[0], -point[2], point[1]].map(|n| n * 100.0));
    positions.names.clear();
    let solved = try_solve(&positions).unwrap();
    let found = rcsf::inspect(&solved, &Budget::default()).unwrap();
    assert_eq!((found.space.unit_m, found.space.up), (0.01, Axis::Z));
    assert_eq!(found.pose.unwrap().kind, rcsf::RestKind::TPose);
    assert_eq!(
        solved.report().findings().iter().map(|finding| finding.code).collect::<Vec<_>>(),
        ["unit", "up-axis"]
    );
    assert_eq!(solved.clip_names(), ["take"]);

    let saved = Playback::of(&solved);
    assert_paths(&saved, &source.playback(), SHOWN, 0.002);
    assert_near(saved.rest().position("LeftToes").y, 0.0, 0.002, "the resting toes");
}

#[test]
fn a_limb_does_not_flip_as_it_passes_straight_or_bends_backwards() {
    let source = performing(Motion::new(4.0, |time| {
        let bend = (90.0 * (time * 2.0).cos()).max(-15.0);
        let pose = Pose::new().turn_both("UpperArm", X, 40.0).turn_both("LowerArm", Y, -bend);
        pose.turn("LeftLowerLeg", X, bend)
    }));
    for positions in [positions_of(&source), noisy(positions_of(&source))] {
        let solved = played(&positions);
        for label in ["LeftUpperArm", "RightUpperArm", "LeftUpperLeg", "RightUpperLeg"] {
            assert_near(widest_step(&solved, label), 0.0, 10.0, label);
        }
    }
}

#[test]
fn the_foot_shows_the_roll_of_a_straight_leg() {
    let source = performing(Motion::new(1.0, |_| Pose::new().turn_both("UpperLeg", Y, 40.0)));
    assert_turns(&played(&positions_of(&source)), &source.playback(), ["LeftUpperLeg", "RightLowerLeg"], 5.0);
}

#[test]
fn noise_leaves_the_bones_rigid_and_the_trunk_calm() {
    let source = performing(Motion::new(3.0, |time| Pose::new().arms_down(20.0 * time)));
    let solved = Playback::of(&try_solve(&noisy(positions_of(&source))).unwrap());
    for time in solved.times() {
        assert_near(solved.at(time).between("LeftUpperArm", "LeftLowerArm").length(), 0.28, 0.003, "an arm");
    }
    for label in ["Hips", "Chest", "Head"] {
        assert_near(widest_step(&solved, label), 0.0, 6.0, label);
    }
}

#[test]
fn a_loop_still_loops() {
    let solved = played(&positions_of(&performing(Motion::new(2.0, |time| {
        rolling(if time < 0.3 { time / 0.3 } else { (2.0 - time) / 1.7 })
    }))));
    for label in SHOWN {
        assert_near(
            degrees_apart(solved.at(0.0).turn(label), solved.end().turn(label)),
            0.0,
            SAME_DEGREES,
            label,
        );
    }
}

#[test]
fn missing_points_are_bridged_or_held_and_reported() {
    let source = performing(standing_then(rolling));
    let mut positions = positions_of(&source);
    let joints = positions.parents.len();
    let elbow = source.node("LeftLowerArm").0;
    positions.points[..3 * joints].fill([f32::NAN; 3]);
    positions.points[40 * joints..43 * joints].fill([f32::NAN; 3]);
    (48..54).for_each(|frame| positions.points[frame * joints + elbow][1] = f32::INFINITY);
    let solved = played(&positions);
    assert!(solved.report.has("positions-missing"));
    assert_paths(&solved, &played(&positions_of(&source)), SHOWN, 0.02);
}

#[test]
fn smpl_and_humanml3d_layouts_are_known_even_in_one_seated_frame() {
    let seated = Pose::new().turn_both("UpperLeg", X, -90.0).turn_both("LowerLeg", X, 90.0).arms_down(70.0);
    let seated = seated.shift("Hips", Y * -0.43);
    let toy = Toy::new().with_joint_before("Neck", "UpperChest", 0.5).meshless();
    let truth = toy.playing(Motion::new(0.1, move |_| seated.clone())).build().playback();
    let order = "Hips *UpperLeg Spine *LowerLeg Chest *Foot UpperChest *Toes Neck *Shoulder Head *UpperArm \
                 *LowerArm *Hand *MiddleProximal";
    let labels = order.split_whitespace().flat_map(|word| match word.strip_prefix('*') {
        Some(part) => SIDES.map(|(side, _)| format!("{side}{part}")).to_vec(),
        None => vec![word.to_owned()],
    });
    let points: Vec<[f32; 3]> =
        labels.map(|label| truth.end().position(&label).as_vec3().to_array()).collect();
    for positions in [Positions::humanml3d(points[..22].to_vec()), Positions::smpl(points, 60.0)] {
        let solved = played(&positions);
        for (from, to) in [("LeftUpperLeg", "LeftLowerLeg"), ("RightLowerArm", "RightHand"), ("Hips", "Head")]
        {
            assert_near(
                degrees_between(solved.end().between(from, to), truth.end().between(from, to)),
                0.0,
                3.0,
                from,
            );
        }
    }
}

#[test]
fn bad_shapes_are_refused_with_their_cause() {
    let good = positions_of(&performing(probe()));
    type Spoil = fn(&mut Positions);
    let faults: [(Spoil, ErrorKind, &str); 10] = [
        (|p| p.points.clear(), ErrorKind::NoMotion, "no frames"),
        (|p| _ = p.points.pop(), ErrorKind::Corrupt, "whole frames"),
        (|p| p.parents.clear(), ErrorKind::Corrupt, "of 0 joints"),
        (|p| _ = p.names.pop(), ErrorKind::Corrupt, "names for"),
        (|p| p.parents[3] = Some(999), ErrorKind::Corrupt, "joint 999"),
        (|p| p.parents[0] = Some(2), ErrorKind::Corrupt, "own ancestor"),
        (|p| p.fps = f64::NAN, ErrorKind::InvalidOption, "frames a second"),
        (|p| p.points.fill([f32::NAN; 3]), ErrorKind::Corrupt, "no position"),
        (|p| p.parents.fill(None), ErrorKind::NoHumanoid, "no humanoid"),
        (|p| p.points.fill([0.0; 3]), ErrorKind::NoHumanoid, "no humanoid"),
    ];
    for (spoil, kind, words) in faults {
        let mut positions = good.clone();
        spoil(&mut positions);
        assert_refused(try_solve(&positions), kind, &["take", words]);
    }
    let budget = Budget::default().with_limit(Limit::Keys, 100);
    assert_refused(
        rcsf::from_positions("take", &good, &LoadOptions::default(), &budget),
        ErrorKind::OverBudget,
        &["keys"],
    );
}

/// The body is so small that its inferred unit would carry the far frame past single precision.
#[test]
fn a_point_that_would_overflow_in_metres_is_refused() {
    let mut positions = positions_of(&performing(standing_then(rolling)));
    let joints = positions.parents.len();
    positions.points.as_flattened_mut().iter_mut().for_each(|number| *number *= 1e-3);
    positions.points[40 * joints..41 * joints].fill([1e38, 0.0, 0.0]);
    assert_refused(try_solve(&positions), ErrorKind::Corrupt, &["take", "frame 40, joint 0", "too far"]);
}

#[test]
fn a_lone_hand_is_refused_for_having_no_legs() {
    let hand = rcsf_skeleton::hand::skeletons(&[rcsf::Side::Left]);
    let hierarchy = rcsf_scene::Hierarchy::new(&hand.nodes).unwrap();
    let rest = hierarchy.placements(&hand.rest_pose().locals);
    let frame = Vec::from_iter(rest.iter().map(|joint| joint.position.as_vec3().to_array()));
    let names = hand.nodes.iter().map(|node| node.name.clone()).collect();
    let parents = hand.node_ids().map(|node| Some(hierarchy.parent(node)?.0)).collect();
    let positions = Positions::new(names, parents, frame.repeat(3), FPS);
    assert_refused(try_solve(&positions), ErrorKind::NoHumanoid, &["take", "no legs"]);
}

fn load(name: &str, bytes: &[u8]) -> Asset {
    let beside = std::collections::BTreeMap::new();
    rcsf::load_bytes(name, bytes, &beside, &LoadOptions::default(), &Budget::default()).unwrap()
}

#[test]
fn an_array_of_positions_loads_as_a_solved_clip() {
    let (source, budget) = (performing(standing_then(rolling)), Budget::default());
    let mut options = rcsf::ConvertOptions::default();
    options.to = Some(rcsf::Standard::named("smpl").unwrap());
    let file = rcsf::convert(&source.load(), &options, &budget).unwrap().encode("a.npy", &budget).unwrap();
    let (motion, target) = (load("roll.npy", &file.files[0].bytes), character());
    assert_eq!(motion.clip_names(), ["roll"]);
    assert!(motion.report().has("frame-rate"));
    let solved = target.playback_of(&rcsf::retarget([&motion], &target.load(), &exact(), &budget).unwrap());
    assert_paths(&solved, &source.playback(), ["LeftHand", "RightHand", "LeftFoot"], 0.05);
}

#[test]
fn a_mesh_with_no_joints_is_taken_for_a_standing_person() {
    let cases = [
        ([1.7, 1.8, 0.3], 1.0, Axis::Y),
        ([170.0, 30.0, 180.0], 0.01, Axis::Z),
        ([10.0, 17.0, 4.0], 0.1, Axis::Y),
    ];
    for ([x, y, z], unit, up) in cases {
        let mesh = load("body.obj", format!("v 0 0 0\nv {x} 0 0\nv 0 {y} {z}\nf 1 2 3").as_bytes());
        let found = rcsf::inspect(&mesh, &Budget::default()).unwrap();
        assert_eq!((found.space.unit_m, found.space.up), (unit, up));
    }
}
