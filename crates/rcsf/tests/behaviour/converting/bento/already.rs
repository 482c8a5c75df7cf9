//! Meshes that are Bento already.

use super::*;

const GLOVE: [&str; 4] = ["mElbowLeft", "mWristLeft", "mHandIndex1Left", "L_HAND"];

fn glove() -> rcsf_scene::Asset {
    stock_scene(stock_mesh(&Vec::from_iter(0..159), &stock_joints(&GLOVE)))
}

fn listed(avatar: &Avatar) -> Vec<&str> {
    avatar.worn.meshes[0].joints.iter().map(|joint| joint.name.as_str()).collect()
}

#[test]
fn only_its_unused_joints_go_whatever_its_aliases_and_facing() {
    let spine = ["mPelvis", "mSpine1", "mSpine2", "mTorso", "mSpine3", "mSpine4", "mChest"];
    let arm = ["mCollarLeft", "mShoulderLeft", "mElbowLeft", "mWristLeft", "L_HAND", "mHandIndex1Left"];
    let own = stock_mesh(&stock_joints(&GLOVE), &stock_joints(&GLOVE)).faces[0].vertices.positions.clone();
    let own: Vec<DVec3> = own.iter().map(|point| VIEWER_TO_BODY * point.as_dvec3()).collect();
    for (quarter, (standard, file)) in (0..4).flat_map(|quarter| UPLOADS.map(|upload| (quarter, upload))) {
        let mut scene = glove();
        for (name, alias) in
            [("mPelvis", "hip"), ("mElbowLeft", "lForeArm"), ("mWristLeft", "avatar_mWristLeft")]
        {
            scene.nodes[Stock::get().index(name)].name = alias.to_owned();
        }
        let turn = DQuat::from_rotation_y(f64::from(quarter) * std::f64::consts::FRAC_PI_2);
        scene.convert_space(&Hierarchy::new(&scene.nodes).unwrap(), turn, 1.0);

        let avatar = Avatar::of(&loaded(&scene), &to(standard), file);
        assert_eq!(listed(&avatar), [&spine[..], &arm].concat());
        assert_eq!((avatar.upload().overrides.len(), avatar.weight("L_HAND")), (0, 3.0));
        let (bound, worn) = avatar.vertices(&[]);
        assert_under(
            gap(&bound, &own).max(gap(&worn, &own)),
            SAME,
            format_args!("{standard} {file} {quarter}"),
        );
    }
}

/// Pitfall L4.
#[test]
fn rounding_is_no_override_and_a_moved_joint_is_listed_without_weights() {
    let mut scene = glove();
    for (name, by) in [("mShoulderLeft", 0.00005), ("mKneeRight", 0.005)] {
        scene.nodes[Stock::get().index(name)].rest.translation.x += by;
    }
    let avatar = Avatar::of(&loaded(&scene), &to("bento"), "glove.dae");
    assert_eq!(avatar.upload().overrides, ["mKneeRight"]);
    assert!(listed(&avatar).contains(&"mKneeRight") && !listed(&avatar).contains(&"mKneeLeft"));
}

#[test]
fn a_shape_that_is_baked_into_its_binds_stays_there() {
    let mut scene = glove();
    let bind = &mut scene.skins[0].inverse_binds[Stock::get().index("mElbowLeft")];
    *bind = DAffine3::from_scale(dvec3(1.2, 1.0, 1.1)) * *bind;
    let (before, avatar) = (
        Saved { scene: scene.clone(), report: Report::default() },
        Avatar::of(
            &loaded(&scene),
            &with(to("bento"), |options| options.max_joints = Some(110)),
            "glove.dae",
        ),
    );
    let to_body = VIEWER_TO_BODY * Platform::SecondLife.to_world().conjugate();
    let (bound, worn) = avatar.vertices(&[]);
    assert_under(
        gap(&worn, &Vec::from_iter(before.surface(None, 0.0).iter().map(|point| to_body * *point))),
        SAME,
        "as worn",
    );
    assert_under(
        gap(&bound, &Avatar::of(&loaded(&glove()), &to("bento"), "glove.dae").vertices(&[]).0),
        SAME,
        "as bound",
    );
}

#[test]
fn a_volume_whose_node_lacks_its_scale_is_not_blown_up() {
    let mut scene = glove();
    scene.nodes[Stock::get().index("L_HAND")].rest.scale = DVec3::ONE;
    let (bound, worn) = Avatar::of(&loaded(&scene), &to("bento"), "glove.glb").vertices(&[]);
    assert_under(gap(&bound, &worn), SAME, "at rest");
}

#[test]
fn an_a_posed_bento_body_is_straightened_and_keeps_its_volumes() {
    let toy = lopsided();
    let model = toy
        .clone()
        .with_bone("BELLY", "Spine", toy.at("Spine") + dvec3(0.0, 0.04, 0.03), 0.05)
        .with_tip("BELLY", Z * 0.1);
    let model = model.build().named_as("bento", "");
    for (standard, file) in UPLOADS {
        let avatar = Avatar::of(&model.load(), &to(standard), file);
        assert_under(
            (avatar.at("mWristLeft", &[]).y - avatar.at("mShoulderLeft", &[]).y).abs(),
            SAME,
            "the arm is level",
        );
        assert_eq!(avatar.weight("BELLY"), 24.0);
        let plain = Avatar::wearing(&model.clone().anonymous());
        assert_under(gap(&avatar.vertices(&[]).1, &plain.vertices(&[]).1), SAME, "as worn");
    }
}

#[test]
fn hair_on_a_joint_called_head_is_not_bento_by_that() {
    let model = lopsided().build().with_names(&[("Hips", "hip"), ("Head", "head"), ("Neck", "neck")]);
    let avatar = Avatar::wearing(&super::sets::keeping(model, &["Head"]));
    assert_eq!(avatar.joint_for("LeftHand"), Some("mWristLeft"));
}
