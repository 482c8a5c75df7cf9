//! Standards that list their joints.

use std::fmt::Write;

use rcsf::Standard;

use super::*;

/// A standard of the plain toy's joints, with `head` above its rows and `arm` in the rows of the upper arms.
fn standard(head: &str, arm: impl Fn(f64) -> String) -> Option<Profile> {
    let scene = Toy::new().meshless().build().scene;
    let hierarchy = rcsf_scene::Hierarchy::new(&scene.nodes).unwrap();
    let mut text = format!("{head}\n[joints]\n");
    for &node in hierarchy.order() {
        let name = &scene.nodes[node].name;
        let parent =
            hierarchy.parent(node).map(|parent| format!(", parent = {:?}", scene.nodes[parent].name));
        let more = SIDES.iter().find(|side| *name == format!("{}UpperArm", side.0)).map(|side| arm(side.1));
        writeln!(
            text,
            "{name} = {{ role = {name:?}{}{} }}",
            parent.unwrap_or_default(),
            more.unwrap_or_default()
        )
        .unwrap();
    }
    Some(Profile::Standard(Standard::parse(&text).unwrap()))
}

#[track_caller]
fn only(model: Model, head: &str, wanted: &[&str]) {
    finds_only(&validated(&model.load(), standard(head, |_| String::new())), wanted);
}

#[test]
fn a_rig_of_the_standard_breaks_no_rule() {
    only(on_rcsf(Toy::new()), "extras = false", &[]);
    only(on_rcsf(Toy::new().with_ik_joints()), "", &[]);
    only(character(), "axes = 'world'", &[]);
}

#[test]
fn a_missing_joint_is_an_error_unless_it_is_a_leaf() {
    only(on_rcsf(Toy::new().without("Neck")), "", &["error joint-missing Neck"]);
    only(on_rcsf(Toy::new().without("IndexIntermediate")), "", &["error joint-missing *IndexIntermediate"]);
    only(on_rcsf(Toy::new().without("Toes")), "", &["warning leaf-joint-missing *Toes"]);
    only(on_rcsf(Toy::new().without("Toes").without("Neck")), "complete = false", &[]);
    only(
        on_rcsf(Toy::new()).with_names(&[("Head", "Skull")]),
        "extras = false",
        &["error joint-missing Head"],
    );
}

#[test]
fn a_complete_standard_has_nothing_between_its_joints() {
    let between = on_rcsf(Toy::new().with_joint_before("Neck", "Collar", 0.5));
    only(between.clone(), "", &["error wrong-parent Neck"]);
    only(between, "complete = false", &[]);
    only(
        on_rcsf(Toy::new().hung_from("LeftUpperLeg", "Spine")),
        "complete = false",
        &["error wrong-parent *UpperLeg"],
    );
}

#[test]
fn other_joints_may_be_forbidden_and_may_not_take_a_name() {
    let hairy = on_rcsf(Toy::new().with_marker("Hair", "Head", dvec3(0.0, 1.7, -0.1)));
    only(hairy.clone(), "extras = false", &["error joint-forbidden Hair"]);
    only(hairy.with_names(&[("Hair", "Neck")]), "", &["error name-repeated Neck"]);
}

#[test]
fn the_body_faces_the_standard_s_way() {
    only(on_rcsf(Toy::new()), "heading = 90", &["error facing Hips"]);
    only(turned_round(on_rcsf(Toy::new()), DQuat::from_rotation_y(90_f64.to_radians())), "heading = 90", &[]);
}

#[test]
fn the_limbs_rest_in_the_standard_s_pose() {
    let drooping = |degrees: f64| on_rcsf(Toy::new().resting_in(Pose::new().arms_down(degrees)));
    let both_bones = ["error rest-pose *UpperArm", "error rest-pose *LowerArm"];
    only(drooping(10.0), "", &[]);
    only(drooping(50.0), "", &both_bones);
    only(drooping(50.0), "rebind = false", &[]);

    let a_pose =
        |sign: f64| format!(", pose = {:?}", DQuat::from_rotation_z(-sign * 50_f64.to_radians()).to_array());
    finds_only(&validated(&drooping(50.0).load(), standard("", a_pose)), &[]);
    finds_only(&validated(&drooping(0.0).load(), standard("", a_pose)), &both_bones);
}

#[test]
fn an_animal_s_legs_only_warn() {
    let bent = |toy: Toy| toy.moved("LeftLowerLeg", dvec3(0.0, 0.15, 0.2));
    let cat = bent(Toy::new()).moved("LeftFoot", dvec3(0.0, 0.25, -0.08));
    let found = validated(&on_rcsf(cat).load(), standard("", |_| String::new()));
    finds(&found, "warning animal-legs LeftUpperLeg");
    assert!(found.valid, "{found:#?}");
    finds(
        &validated(&on_rcsf(bent(Toy::new())).load(), standard("", |_| String::new())),
        "error rest-pose LeftUpperLeg",
    );
}

#[test]
fn palms_face_down_and_fingers_are_straight() {
    let posed = |pose: Pose| on_rcsf(Toy::new().resting_in(pose));
    only(posed(Pose::new().turn_both("Hand", X, 80.0)), "complete = false", &["warning hand-pose *Hand"]);
    only(posed(Pose::new().turn_both("RingProximal", Z, -60.0)), "", &["warning hand-pose *RingProximal"]);
}

#[test]
fn axes_count_where_clips_play_by_name() {
    let rolled = turned(on_rcsf(Toy::new()), "LeftLowerLeg", Y, 90.0);
    only(rolled.clone(), "", &["error bone-axes LeftLowerLeg"]);
    only(rolled, "complete = false", &[]);
    only(turned(character(), "Head", X, 5.0), "axes = 'world'", &["error bone-axes Head"]);
}

#[test]
fn no_joint_or_ancestor_has_a_scale() {
    let wrapped = on_rcsf(Toy::new()).wrapped(DQuat::IDENTITY, 0.01);
    only(wrapped.clone(), "", &["error scale-forbidden Wrapper"]);
    only(wrapped, "complete = false", &["warning scale-left Wrapper"]);
    let hairy = on_rcsf(Toy::new().with_marker("Hair", "Head", dvec3(0.0, 1.7, -0.1)));
    only(scaled(hairy.clone(), "Hair", DVec3::splat(2.0)), "", &["warning scale-left Hair"]);
    only(scaled(hairy, "Head", dvec3(1.0, 1.2, 1.0)), "complete = false", &["error scale-forbidden Head"]);
}

#[test]
fn a_vertex_has_no_more_joints_than_the_standard_allows() {
    let mut model = on_rcsf(Toy::new());
    let vertices = std::sync::Arc::make_mut(&mut model.scene.meshes[0].primitives[0].vertices);
    (vertices.influences[0].slots[0], vertices.influences[0].weights[0]) = ([0, 1, 2, 3], [0.25; 4]);
    only(model.clone(), "influences = 4", &[]);
    only(model, "influences = 3", &["error too-many-influences Body"]);
}

#[test]
fn each_built_in_standard_refuses_a_rig_of_other_names() {
    let model = character().anonymous();
    for name in body_standards() {
        let found = judged(&model, name);
        assert!(!found.valid && found.profiles == [name], "{found:#?}");
        let remedies = found.findings.iter().filter(|fault| fault.remedy.contains("--to"));
        assert!(
            remedies.count() > 0 && found.findings.iter().all(|fault| !fault.remedy.contains("STANDARD"))
        );
    }
}

#[test]
fn a_conversion_is_valid_as_its_standard() {
    let toy = Toy::game_rig().with_marker("Hair", "Head", dvec3(0.0, 1.7, -0.1));
    let model = toy.bound_in(Pose::new().arms_down(40.0)).playing(probe()).build();
    let asset = model.with_random_axes(7).wrapped(z_up(), 0.01).load();
    for name in body_standards() {
        let (standard, mut options) = (Standard::named(name).unwrap(), rcsf::ConvertOptions::default());
        options.to = Some(standard.clone());
        let result = rcsf::convert(&asset, &options, &Budget::default()).unwrap();
        let found = validated(&result, Some(Profile::Standard(standard)));
        assert!(found.valid, "{name}: {:#?}", lines(&found));
    }
}
