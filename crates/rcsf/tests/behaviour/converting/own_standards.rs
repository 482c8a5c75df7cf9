//! A character's skeleton or a user's table as the standard, and the way through RCSF and back.

use rcsf::ErrorKind;
use rcsf_scene::Interpolation;

use super::*;

const TABLE: &str = r#"
version = 1
name = "studio"
heading = 180
[joints]
base = { kind = "root" }
pelvis = { parent = "base", role = "hips" }
torso = { parent = "pelvis", role = "Spine" }
skull = { parent = "torso", role = "Head" }
hat = { parent = "skull", at = [0, 1.75, 0] }
arm = { parent = "torso", role = "LeftUpperArm", pose = [0, 0, -1, 1] }
finger = { parent = "arm", role = "LeftIndexProximal", required = true }
"#;

fn odd_rig() -> Model {
    let toy =
        rich_toy().with_joint_before("LeftUpperLeg", "LeftHipJoint", 0.5).hung_from("LeftShoulder", "Neck");
    let toy = toy.hung_from("LeftFoot", "Root").with_marker("Socket", "LeftHand", dvec3(0.8, 1.4, 0.0));
    let toy = toy.bound_in(Pose::new().arms_down(40.0)).playing(rich_motion());
    let names = [("Tail1", "Jaw"), ("Tail2", "tail"), ("Tail3", "tail"), ("Socket", "")];
    toy.build().named_as("ue5", "").with_names(&names).with_random_axes(5).wrapped(z_up(), 0.01)
}

#[test]
fn rcsf_loses_no_joint_and_moves_no_vertex() {
    let (original, options) = (odd_rig().load(), to("rcsf"));
    let result = try_convert(&original, &options).unwrap();
    let (before, after) = (Saved::of(&original), Saved::of(&result));
    assert!(result.conversion().unwrap().lost.is_empty());
    assert_under(gap(&before.surface(None, 0.0), &after.surface(None, 0.0)), 1e-5, "at rest");
    assert_under(drift_between(&before, &after), 2.0 * SAME, "in the clip");
    for (joint, parent) in [
        ("LeftFoot", "LeftLowerLeg"),
        ("LeftUpperLeg", "Hips"),
        ("LeftShoulder", after.parent("Neck").unwrap()),
    ] {
        assert_eq!(after.parent(joint), Some(parent));
    }
    let mut names = after.joints();
    names.sort();
    assert!(
        names.windows(2).all(|pair| pair[0] != pair[1]) && !names.contains(&"Jaw") && !names.contains(&""),
        "{names:?}"
    );
    assert!(after.report.has("nodes-renamed"));
}

#[test]
fn converting_back_restores_the_names_the_hierarchy_and_the_motion() {
    let original = odd_rig().load();
    let canonical =
        try_convert(&original, &to("rcsf")).unwrap().encode("canonical.glb", &Budget::default()).unwrap();
    let canonical = rcsf::load_bytes(
        "canonical.glb",
        &canonical.files[0].bytes,
        &rcsf::NoSideFiles,
        &Default::default(),
        &Budget::default(),
    );
    let back = with(skeleton_of(&original), |options| options.bones.khr_skeleton_bone = Some(false));
    let (before, after) =
        (Saved::of(&original), Saved::of(&try_convert(&canonical.unwrap(), &back).unwrap()));

    let sorted = |file: &Saved| {
        let mut names: Vec<String> = file.joints().into_iter().map(String::from).collect();
        names.sort();
        names
    };
    assert_eq!(sorted(&after), sorted(&before));
    assert_under(drift_between(&before, &after), 2.0 * SAME, "the surface");
    for name in before.joints().into_iter().filter(|&name| name != "tail") {
        assert_eq!(after.parent(name), before.parent(name));
        let [a, b] =
            [&before, &after].map(|file| rcsf_scene::Transform::from_affine(&file.matrix(name, Some(1.07))));
        assert_under(degrees_apart(a.rotation, b.rotation), 0.02, name);
        assert_under(a.translation.distance(b.translation), 2.0 * SAME, name);
    }
    assert!(after.report.has("standard-scaled"));
}

#[test]
fn a_studio_rig_s_clips_play_by_name_on_a_character_converted_to_it() {
    let studio = odd_rig().load();
    let source = Saved::of(&studio);
    let stranger = Toy::new().stretched("LeftLowerArm", 1.3).without("Shoulder").build().anonymous();
    let played = convert(&stranger, &skeleton_of(&studio)).playing_by_name(&source);
    assert_eq!(played.joints().len(), source.joints().len());
    for bone in [
        ["upperarm_l", "lowerarm_l"],
        ["lowerarm_r", "hand_r"],
        ["thigh_r", "calf_r"],
        ["index_01_l", "index_02_l"],
    ] {
        let direction = |file: &Saved| file.at(bone[1], Some(1.88)) - file.at(bone[0], Some(1.88));
        assert_under(degrees_between(direction(&source), direction(&played)), 0.1, format_args!("{bone:?}"));
    }
}

#[test]
fn steps_and_splines_play_as_they_did() {
    for interpolation in [Interpolation::Step, Interpolation::CubicSpline] {
        let motion = probe().keyed_at([0.0, 0.7, 1.5, 2.0]).interpolated(interpolation);
        let model =
            Toy::new().with_root().hung_from("LeftFoot", "Root").playing(motion).build().with_random_axes(2);
        let drift = drift_between(&Saved::of(&model.load()), &convert(&model, &to("rcsf")));
        assert_under(drift, 5.0 * SAME, format_args!("{interpolation:?}"));
    }
}

#[test]
fn a_user_s_table_gives_its_names_pose_and_facing() {
    let result = convert(&character(), &onto(Standard::parse(TABLE).unwrap()));
    assert_eq!(result.joints().len(), 7);
    assert_near(result.at("hat", None).y, 1.8, 0.02, "the hat on a taller head");
    assert_under(
        result.at("arm", None).distance(dvec3(-0.18, 1.45, 0.0)),
        0.001,
        "the left arm of a body that faces -Z",
    );
    assert_near(result.at("finger", None).y, 1.45 - 0.63, 0.01, "a hanging arm");
}

#[test]
fn a_saved_table_gives_the_same_result_as_the_standard() {
    let standards = body_standards().map(|name| Standard::named(name).unwrap());
    for standard in standards.chain([Standard::of(
        &Toy::game_rig().build().with_random_axes(1).load(),
        &Budget::default(),
    )
    .unwrap()])
    {
        let text = String::from_utf8(standard.table_file().files[0].bytes.to_vec()).unwrap();
        let [a, b] = [standard.clone(), Standard::parse(&text).unwrap()]
            .map(|standard| convert(&rich_toy().scaled(0.9).build(), &onto(standard)));
        for joint in a.joints() {
            assert!(
                a.matrix(joint, None).abs_diff_eq(b.matrix(joint, None), 1e-4),
                "{} {joint}",
                standard.name()
            );
        }
    }
}

#[test]
fn a_faulty_table_is_refused_with_the_place_and_the_cause() {
    for (old, new, words) in [
        ("parent = \"base\"", "parent = \"skull\"", ["pelvis", "not listed before"]),
        ("role = \"Head\"", "role = \"Skull\"", ["skull", "not the name of an RCSF joint"]),
        ("role = \"Head\"", "role = \"Spine\"", ["skull", "earlier joint is Spine"]),
        ("role = \"hips\"", "required = true", ["Hips", "none of its joints"]),
        ("[0, 0, -1, 1]", "[0, 0, 0, 0]", ["arm", "not a rotation"]),
        ("[0, 1.75, 0]", "[0, nan, 0]", ["hat", "not a place"]),
        (
            "role = \"LeftIndexProximal\"",
            "role = \"LeftShoulder\"",
            ["finger", "cannot hang from LeftUpperArm"],
        ),
        ("heading", "facing", ["line 4", "unknown field"]),
    ] {
        assert_refused(Standard::parse(&TABLE.replace(old, new)), ErrorKind::InvalidOption, &words);
    }
    assert_refused(
        Standard::parse(&TABLE.replace("version = 1", "version = 2")),
        ErrorKind::Unsupported,
        &["version 2"],
    );
    assert_refused(Standard::named("ue6"), ErrorKind::InvalidOption, &["ue6", "mixamo"]);
}

#[test]
fn falling_back_to_the_core_happens_only_on_request() {
    let (model, options) = (
        Toy::new().without("Index").without("Middle").without("Ring").without("Pinky").build(),
        onto(Standard::parse(TABLE).unwrap()),
    );
    assert_refused(
        try_convert(&model.load(), &options),
        ErrorKind::MissingJoints,
        &["finger", "--fallback-core"],
    );
    let fallback = with(options, |options| options.fallback_core = true);
    let result = convert(&model, &fallback);
    assert!(result.report.has("fell-back-to-core") && result.find("finger").is_none());
    assert!(!convert(&character(), &fallback).report.has("fell-back-to-core"));
}

#[test]
fn a_joint_map_still_holds_after_a_conversion() {
    let model = character().anonymous();
    let map = format!(
        "[joints]\nHead = '#{}'\nLeftIndexDistal = 'bone_{}'",
        model.node("Head").0,
        model.node("LeftIndexDistal").0
    );
    let converted = try_convert(&model.with_map(&map).load(), &to("smpl")).unwrap();
    assert_eq!(
        rcsf::inspect(&converted, &Budget::default()).unwrap().joints[&"Head".parse().unwrap()].node,
        "head"
    );
}

#[test]
fn only_its_own_character_goes_to_where_a_sunken_reference_stands() {
    let sunken = character().under("Stage", rcsf_scene::Transform::from_translation(-Y)).load();
    let ankle = |character: &Asset| {
        Saved::of(&try_convert(character, &skeleton_of(&sunken)).unwrap()).at("LeftFoot", None).y
    };
    assert_near(ankle(&Toy::new().scaled(0.5).build().load()), 0.04, 0.002, "another character");
    assert_near(ankle(&try_convert(&sunken, &to("rcsf")).unwrap()), -0.92, 0.002, "its own");
}

#[test]
fn a_reference_with_no_names_gives_rcsf_s() {
    let reference = character().renamed(|_, _| String::new()).load();
    assert_eq!(
        convert(&Toy::new().scaled(0.5).build().anonymous(), &skeleton_of(&reference)).parent("Head"),
        Some("Neck")
    );
}

#[test]
fn a_vrm_whose_table_swaps_a_hand_and_a_foot_is_validated_and_can_be_mended() {
    let mut bytes = character().stored_as(Container::Vrm1).bytes();
    let keys = [b"\"leftHand\":{", b"\"leftFoot\":{"];
    let places = keys.map(|key| bytes.windows(key.len()).position(|text| text == key).unwrap());
    for (place, key) in places.into_iter().zip(keys.into_iter().rev()) {
        bytes[place..place + key.len()].copy_from_slice(key);
    }
    let broken =
        rcsf::load_bytes("broken.vrm", &bytes, &rcsf::NoSideFiles, &Default::default(), &Budget::default())
            .unwrap();
    let is_valid =
        |asset: &Asset| rcsf::validate(asset, &Default::default(), &Budget::default()).unwrap().valid;
    let mended = try_convert(&broken, &to("vrm")).unwrap();
    assert!(!is_valid(&broken) && is_valid(&mended) && mended.report().has("humanoid-table-ignored"));
}
