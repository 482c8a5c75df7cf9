//! Levels of detail and limits on the joints.

use rcsf::{ErrorKind, Lod};

use super::*;

fn at_most(standard: &str, joints: usize) -> ConvertOptions {
    with(to(standard), |options| options.max_joints = Some(joints))
}

fn with_twists() -> Toy {
    LIMB_BONES
        .iter()
        .fold(Toy::new(), |toy, &(bone, end)| toy.with_twist(&format!("{bone}Twist"), [bone, end], 0.5))
}

#[test]
fn mobile_is_the_core_and_console_the_55() {
    let toy = rich_toy().with_bone("LeftEye", "Head", dvec3(0.03, 1.7, 0.08), 0.01).with_bone(
        "Jaw",
        "Head",
        dvec3(0.0, 1.62, 0.05),
        0.02,
    );
    let model = toy.playing(rich_motion()).build();
    for (lod, count) in [(Lod::Mobile, 19), (Lod::Console, 55)] {
        let result = convert(&model, &with(to("rcsf"), |options| options.lod = lod));
        assert_eq!(
            result.joints().iter().filter(|&&name| name != "Root").count(),
            count,
            "{:?}",
            result.joints()
        );
        let gap =
            result.at("LeftHand", Some(1.07)).distance(Saved::of(&model.load()).at("LeftHand", Some(1.07)));
        assert_under(gap, 0.001, "the hand");
    }
}

#[test]
fn without_a_standard_the_character_keeps_its_names_and_axes() {
    let model = with_twists().playing(probe()).build().named_as("ue4", "").with_random_axes(3);
    let before = Saved::of(&model.load());
    let after = convert(&model, &with(ConvertOptions::default(), |options| options.lod = Lod::Mobile));
    assert_eq!(after.joints().len(), 19);
    for name in after.joints() {
        assert!(after.matrix(name, Some(1.0)).abs_diff_eq(before.matrix(name, Some(1.0)), 1e-3), "{name}");
    }
}

#[test]
fn twist_joints_are_kept_arms_first() {
    let (model, all) = (with_twists().build(), Saved::of(&with_twists().build().load()).joints().len());
    let twists = |most: usize| {
        let result = convert(&model, &at_most("rcsf", most));
        assert!(result.joints().len() <= most);
        let count = |limb: &str| {
            result.joints().iter().filter(|name| name.contains(limb) && name.ends_with("Twist")).count()
        };
        [count("Arm"), count("Leg")]
    };
    assert_eq!(
        [twists(all), twists(all - 1), twists(all - 4), twists(all - 8)],
        [[4, 4], [4, 0], [4, 0], [0, 0]]
    );
}

#[test]
fn any_limit_from_the_core_up_is_met_with_both_sides_alike() {
    let model = rich_toy().build();
    for most in (20..80).step_by(7) {
        let result = convert(&model, &at_most("rcsf", most));
        let count = |side: &str| {
            result
                .joints()
                .iter()
                .filter(|name| name.starts_with(side) && name.parse::<rcsf::Joint>().is_ok())
                .count()
        };
        assert!(
            result.joints().len() <= most && count("Left") == count("Right"),
            "{most}: {:?}",
            result.joints()
        );
    }
}

#[test]
fn a_fixed_skeleton_keeps_its_chains_unless_the_user_falls_back() {
    let mobile = convert(&character(), &with(to("ue5"), |options| options.lod = Lod::Mobile));
    assert_eq!((mobile.parent("clavicle_l"), mobile.find("index_01_l")), (Some("spine_05"), None));
    assert_refused(
        try_convert(&character().load(), &at_most("ue5", 20)),
        ErrorKind::InvalidOption,
        &["24", "--fallback-core"],
    );
    let core = convert(&character(), &with(at_most("ue5", 20), |options| options.fallback_core = true));
    assert_eq!(core.joints().len(), 20);
    assert!(core.report.has("fell-back-to-core"));
}

fn mobile() -> ConvertOptions {
    with(ConvertOptions::default(), |options| options.lod = Lod::Mobile)
}

#[test]
fn a_clip_keeps_its_length_when_its_longest_track_goes() {
    let mut model = performer();
    let finger = Target::Rotation(model.node("LeftIndexDistal"));
    let track = model.scene.clips[0].tracks.iter_mut().find(|track| track.target == finger).unwrap();
    track.times = track.times.iter().map(|time| 3.0 * time).collect();
    assert_eq!(convert(&model, &mobile()).scene.clips[0].span(), (0.0, 3.0));
}

#[test]
fn a_hand_that_rests_closed_stays_closed_without_its_fingers() {
    let model = Toy::new().resting_in(Pose::new().fists(1.0)).build();
    assert_under(
        gap(&Saved::of(&model.load()).surface(None, 0.0), &convert(&model, &mobile()).surface(None, 0.0)),
        SAME,
        "at rest",
    );
}

#[test]
fn more_hair_than_a_table_may_have_can_be_cut() {
    let mut model = character();
    for strand in 0..5000 {
        let node = model.add_node(&format!("hair{strand}"), Default::default(), Some(model.node("Head")));
        model.scene.skins[0].joints.push(node);
        model.scene.skins[0].inverse_binds.push(DAffine3::IDENTITY);
    }
    assert_eq!(convert(&model, &mobile()).joints().len(), 19);
}

#[test]
fn without_a_standard_no_node_is_renamed() {
    let mut model = character();
    model.add_node("Head", Default::default(), None);
    let result = convert(&model, &mobile());
    assert_eq!(result.scene.nodes.iter().filter(|node| node.name == "Head").count(), 2);
}
