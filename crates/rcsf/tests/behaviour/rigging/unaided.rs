//! Joints that are found with no help, and refusals.

use super::*;

#[test]
fn a_body_in_a_t_or_an_a_gets_its_joints_and_fingers_and_keeps_its_vertices() {
    for bare in [Bare::mannequin(&[]), Bare::a_posed()] {
        let rigged = bare.rig(&RigOptions::default());
        assert_under(rigged.miss(&bare, &MAIN_JOINTS), 0.05, "the limbs");
        assert_under(
            rigged.miss(&bare, &["LeftThumbDistal", "RightIndexIntermediate", "LeftPinkyDistal"]),
            0.02,
            "the fingers",
        );
        assert_under(
            most(rigged.own.positions.iter().zip(&bare.positions).map(|(a, b)| f64::from(a.distance(*b)))),
            1e-6,
            "the vertices",
        );
        assert_eq!(rigged.own.corners, bare.corners);
        for (name, left) in rigged.own.joints.iter().filter(|joint| joint.0.starts_with("Left")) {
            assert_under(
                rigged.own.joints[&name.replace("Left", "Right")].distance(left.with_x(-left.x)),
                1e-5,
                name,
            );
        }
        let (elbow, wrist) = (bare.joints["LeftLowerArm"], bare.joints["LeftHand"]);
        assert_eq!(
            [rigged.owner(elbow.midpoint(wrist)), rigged.owner(dvec3(0.0, 1.75, 0.0))],
            ["LeftLowerArm", "Head"]
        );
    }
}

#[test]
fn any_way_up_any_facing_and_any_size_give_the_same_rig() {
    let plain = Bare::a_posed().rig(&RigOptions::default());
    let turns = [
        z_up(),
        DQuat::from_rotation_y(3.0),
        DQuat::from_rotation_y(-0.6),
        z_up().conjugate() * DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2),
    ];
    for (turn, scale) in turns.into_iter().zip([100.0, 1.0, 0.1, 1.0]) {
        let rigged = Bare::a_posed()
            .moved(|point| turn * (point + dvec3(0.4, -0.9, 0.2)) * scale)
            .rig(&RigOptions::default());
        let own = Rigged { own: rigged.own.moved(|point| point / scale), ..rigged };
        assert_under(own.miss(&plain.own, &MAIN_JOINTS), 0.025, format_args!("{turn} {scale}"));
    }
}

#[test]
fn a_big_head_and_short_legs_are_ordinary() {
    let squash = |point: DVec3| match point.y {
        y if y < 0.9 => point.with_y(0.6 * y),
        y if y > 1.56 => (point - Y * 1.56) * 2.2 + Y * 1.2,
        y => point.with_y(y - 0.36),
    };
    let bare = Bare::a_posed().moved(squash);
    assert_under(bare.rig(&RigOptions::default()).miss(&bare, &MAIN_JOINTS), 0.08, "its joints");
}

#[test]
fn what_is_no_humanoid_is_refused() {
    let on_all_fours = [
        ("Hips", X, 90.0),
        ("LeftUpperLeg", X, -90.0),
        ("RightUpperLeg", X, -90.0),
        ("LeftUpperArm", Y, -90.0),
        ("RightUpperArm", Y, 90.0),
    ];
    let body = Bare::mannequin(&[]);
    let others = [
        Bare::mannequin(&on_all_fours),
        body.clone().within(|point| point.y > 1.5),
        body.clone().within(|point| point.y < 1.46),
        body.clone().within(|point| point.y > 0.95),
        body.within(|point| point.x < 0.2),
    ];
    for (index, bare) in others.iter().enumerate() {
        let error = bare.refusal(&RigOptions::default());
        assert!(matches!(error.kind(), ErrorKind::NoHumanoid | ErrorKind::NeedsMarkers), "{index}: {error}");
    }
    let rigged = rcsf::rig(&Asset::mannequin(), &RigOptions::default(), &Budget::default());
    assert!(rigged.unwrap_err().cause().contains("rigged already"));
}

#[test]
fn a_body_with_no_feet_to_go_by_faces_as_it_is_told() {
    let stumps = Bare::mannequin(&[])
        .moved(|point| if point.y < 0.14 { point.with_z(point.z.clamp(-0.03, 0.03)) } else { point });
    assert!(stumps.rig(&RigOptions::default()).report.has("front-assumed"));
    let turned = stumps
        .clone()
        .moved(|point| point * dvec3(-1.0, 1.0, -1.0))
        .rig(&with(|options| options.facing = Some(Axis::NegZ)));
    assert!(!turned.report.has("front-assumed"));
    assert_under(turned.miss(&stumps, &["LeftHand", "RightLowerLeg"]), 0.05, "it is turned to face +Z");
}

#[test]
fn a_speck_a_hat_or_a_lean_does_not_move_its_joints() {
    let plain = Bare::a_posed().rig(&RigOptions::default());
    let boxes = [
        [Vec3::new(0.0, -0.4, 0.0), Vec3::new(0.04, -0.36, 0.04)],
        [Vec3::new(5.0, 3.0, 0.0), Vec3::new(5.04, 3.04, 0.04)],
        [Vec3::new(-0.07, 1.73, -0.07), Vec3::new(0.07, 2.1, 0.07)],
    ];
    let leaning = Bare::a_posed().moved(|point| DQuat::from_rotation_z(6f64.to_radians()) * point);
    for (index, bare) in
        boxes.map(|corners| with_box(Bare::a_posed(), corners)).into_iter().chain([leaning]).enumerate()
    {
        assert_under(bare.rig(&RigOptions::default()).miss(&plain.own, &MAIN_JOINTS), 0.025, index);
    }
}

#[test]
fn a_base_is_not_taken_for_feet() {
    let error = with_box(Bare::a_posed(), [Vec3::new(-0.35, -0.1, -0.45), Vec3::new(0.35, 0.0, 0.3)])
        .refusal(&RigOptions::default());
    assert!(error.kind() == ErrorKind::NeedsMarkers && error.cause().contains("base"), "{error}");
}
