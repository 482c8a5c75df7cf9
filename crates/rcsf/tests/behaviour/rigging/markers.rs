//! Markers and pins.

use super::*;

#[test]
fn a_running_body_is_refused_until_it_is_marked() {
    let bare = Bare::running();
    assert_eq!(bare.refusal(&RigOptions::default()).kind(), ErrorKind::NeedsMarkers);
    let rigged = bare.rig(&marked(&bare.markers()));
    assert_under(
        rigged.miss(&bare, &[&MAIN_JOINTS[..], &["RightLowerLeg", "LeftFoot"]].concat()),
        0.08,
        "its joints",
    );
    let (knee, ankle) = (rigged.own.joints["RightLowerLeg"], rigged.own.joints["RightFoot"]);
    assert_eq!(rigged.owner(knee.midpoint(ankle)), "RightLowerLeg");

    let mut options = marked(&bare.markers());
    options.convert.to = Some(Standard::named("mixamo").unwrap());
    let straight = bare.rig(&options).own.joints;
    for (side, _) in SIDES {
        let at = |name: &str| straight[&format!("mixamorig:{side}{name}")];
        assert_under(
            (at("Foot") - at("UpLeg")).angle_between(-Y).to_degrees(),
            5.0,
            "its leg hangs straight",
        );
        assert_under((at("Toe_End") - at("ToeBase")).normalize().y.abs(), 0.1, "its foot is level");
    }
}

#[test]
fn proposed_markers_give_the_same_joints_and_one_side_serves_for_both() {
    let bare = Bare::a_posed()
        .moved(|point| DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2) * (point + X * 0.3));
    let proposal =
        rcsf::propose_markers(&bare.load(), "marks.toml", &RigOptions::default(), &Budget::default())
            .unwrap();
    assert!(proposal.files[1].name == "marks.png" && proposal.files[1].bytes.starts_with(b"\x89PNG"));
    let text = String::from_utf8(proposal.files[0].bytes.clone()).unwrap();
    let left_only: Vec<&str> = text.lines().filter(|line| !line.starts_with("right_")).collect();
    let (unaided, marked) = (bare.rig(&RigOptions::default()), bare.rig(&marked(&left_only.join("\r\n"))));
    assert_under(marked.miss(&unaided.own, &MAIN_JOINTS), 0.04, "its joints");
}

#[test]
fn a_pinned_joint_is_exactly_there() {
    let rigged = Bare::mannequin(&[])
        .rig(&marked("unit = 0.01\n[pins]\nLeftHand = [70, 142, -1]\nlefteye = [3, 164, 7]"));
    assert_under(rigged.own.joints["LeftHand"].distance(dvec3(0.7, 1.42, -0.01)), 1e-5, "the wrist");
    assert_under(rigged.own.joints["LeftEye"].distance(dvec3(0.03, 1.64, 0.07)), 1e-5, "the eye");
    assert_eq!(rigged.owner(dvec3(0.03, 1.64, 0.1)), "Head");
}

#[test]
fn wrong_markers_are_refused_by_name() {
    let (bare, text) = (Bare::a_posed(), Bare::a_posed().markers());
    let without = |key: &str| text.lines().filter(|line| !line.contains(key)).collect::<Vec<_>>().join("\n");
    let swapped = text.replace("Left", "Was").replace("Right", "Left").replace("Was", "Right");
    let faults = [
        (without("knee"), "no marker for the left knee"),
        (without("chin") + "\nchin = [0, 155]", "chin is not on the body"),
        (swapped, "swapped"),
    ];
    for (text, cause) in faults {
        let error = bare.refusal(&marked(&text));
        assert!(error.kind() == ErrorKind::InvalidOption && error.cause().contains(cause), "{error}");
    }
    for (text, cause) in [
        ("[markers]\nchin = [0,0, 1,55]", "decimal points"),
        ("[markers]\nnose = [0, 1]", "none of"),
        ("version = 2", "version 2"),
    ] {
        assert!(Markers::parse(text).unwrap_err().cause().contains(cause), "{text}");
    }
}

#[test]
fn a_robed_body_is_no_clothing_and_with_markers_stands_on_its_own_feet() {
    let robed = with_box(Bare::mannequin(&[]), [Vec3::new(-0.22, 0.0, -0.14), Vec3::new(0.22, 0.95, 0.2)]);
    assert_eq!(
        robed.refusal(&with(|options| options.like = Some(Asset::mannequin()))).kind(),
        ErrorKind::NeedsMarkers
    );
    assert_under(
        robed.rig(&marked(&robed.markers())).miss(&robed, &["LeftFoot", "RightFoot"]),
        0.07,
        "its ankles",
    );
}

#[test]
fn pins_alone_leave_the_search_for_up_and_front() {
    let bare = Bare::a_posed().moved(|point| z_up() * DQuat::from_rotation_y(std::f64::consts::PI) * point);
    assert_under(
        bare.rig(&marked("version = 1")).miss(&bare.rig(&RigOptions::default()).own, &MAIN_JOINTS),
        1e-4,
        "its joints",
    );
}

#[test]
fn a_foot_is_found_although_its_calf_touches_the_thigh() {
    let bare = Bare::mannequin(&[("RightUpperLeg", X, -50.0), ("RightLowerLeg", X, 135.0)]);
    assert_under(
        bare.rig(&marked(&bare.markers())).miss(&bare, &["RightFoot", "RightToes", "LeftFoot"]),
        0.09,
        "its feet",
    );
}
