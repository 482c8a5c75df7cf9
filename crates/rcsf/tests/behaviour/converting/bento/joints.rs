//! Which of a character's joints become Bento's, and where the others' weights go.

use super::*;

/// Pitfall L1.
#[test]
fn weights_on_a_root_and_on_twist_joints_go_to_legal_joints() {
    let toy = lopsided().with_twist("LeftLowerArmTwist", ["LeftLowerArm", "LeftHand"], 0.5).with_ik_joints();
    let mut model = toy.build();
    let root =
        model.scene.skins[0].joints.iter().position(|&joint| joint == model.node("Root")).unwrap() as u16;
    let vertices = Arc::make_mut(&mut model.scene.meshes[0].primitives[0].vertices);
    vertices.reweigh(|vertex, influences| influences.extend((vertex == 0).then_some((root, 1.0))));
    let (before, avatar) = (Saved::of(&model.load()), Avatar::wearing(&model));

    assert!(avatar.worn.meshes[0].joints.iter().all(|joint| Stock::get().find(&joint.name).is_some()));
    assert_eq!(avatar.weight("mPelvis"), before.weight("Hips") + 0.5);
    assert_eq!(
        avatar.weight("mElbowLeft"),
        before.weight("LeftLowerArm") + before.weight("LeftLowerArmTwist")
    );
    assert_eq!(avatar.weight("mShoulderLeft"), avatar.weight("mShoulderRight") + before.weight("Pauldron"));
    assert!(avatar.at("mPelvis", &[]).y > 1.0, "the root gives weight to the pelvis, and not its place");
}

#[test]
fn weights_are_folded_before_four_are_kept() {
    let twists = [("LeftLowerArmTwist", 0.3), ("LeftLowerArmTwist1", 0.6)];
    let toy = twists
        .iter()
        .fold(Toy::new(), |toy, twist| toy.with_twist(twist.0, ["LeftLowerArm", "LeftHand"], twist.1));
    let mut model = toy.build();
    let shares = [
        ("LeftHand", 0.25),
        ("LeftUpperArm", 0.2),
        ("LeftShoulder", 0.15),
        ("Chest", 0.13),
        ("LeftLowerArm", 0.09),
        (twists[0].0, 0.09),
        (twists[1].0, 0.09),
    ];
    let slot = |label: &str| {
        model.scene.skins[0].joints.iter().position(|&joint| joint == model.node(label)).unwrap() as u16
    };
    let (shares, elbow) = (shares.map(|(label, weight)| (slot(label), weight)), slot("LeftLowerArm"));
    let vertices = Arc::make_mut(&mut model.scene.meshes[0].primitives[0].vertices);
    let vertex = vertices.influences[0].slots.iter().position(|slots| slots[0] == elbow).unwrap();
    vertices.reweigh(|index, influences| {
        if index == vertex {
            *influences = shares.to_vec()
        }
    });

    let avatar = Avatar::wearing(&model);
    let mesh = &avatar.worn.meshes[0];
    let kept: Vec<_> = mesh.faces[0]
        .vertices
        .influences_of(vertex)
        .map(|pair| (&*mesh.joints[pair.0].name, (87.0 * pair.1).round()))
        .collect();
    assert_eq!(
        kept,
        [("mElbowLeft", 27.0), ("mWristLeft", 25.0), ("mShoulderLeft", 20.0), ("mCollarLeft", 15.0)]
    );
    assert!(avatar.report.has("influences-dropped"));
}

#[test]
fn hips_that_lie_on_the_floor_or_behind_the_spine_do_not_place_the_pelvis() {
    let grounded = Toy::new()
        .with_radius("Hips", 0.01)
        .moved("Hips", Y * -1.0)
        .build()
        .with_map("[joints]\nHips = \"Hips\"");
    assert_under((Avatar::wearing(&grounded).at("mPelvis", &[]).y - 0.95).abs(), 0.01, "between the thighs");

    let long = Toy::new()
        .moved("Hips", Z * -0.09)
        .moved("Spine", Y * -0.12)
        .with_joint_before("Chest", "Spine1", 0.4);
    let avatar = Avatar::wearing(&long.build());
    assert_under(avatar.at("mPelvis", &[]).distance(long.at("Spine")), 0.005, "at the first spine joint");
    assert_eq!(
        ["Spine", "Spine1", "Chest"].map(|name| avatar.joint_for(name)),
        [None, Some("mTorso"), Some("mChest")]
    );
}

#[test]
fn a_face_is_mapped_by_its_roles_and_its_words() {
    let face = [
        ("Jaw", "Head", [0.0, 1.64, 0.02], "mFaceJaw"),
        ("LeftEye", "Head", [0.03, 1.72, 0.08], "mEyeLeft"),
        ("LeftLidTop", "Head", [0.03, 1.73, 0.09], "mFaceEyeLidUpperLeft"),
        ("LeftLidBottom", "Head", [0.03, 1.71, 0.09], "mFaceEyeLidLowerLeft"),
        ("LeftBrowB", "Head", [0.05, 1.75, 0.08], "mFaceEyebrowOuterLeft"),
        ("LeftBrowA", "Head", [0.02, 1.75, 0.09], "mFaceEyebrowInnerLeft"),
        ("Teeth01", "Head", [0.0, 1.66, 0.07], "mFaceTeethUpper"),
        ("Teeth02", "Jaw", [0.0, 1.65, 0.07], "mFaceTeethLower"),
        ("Tongue1", "Jaw", [0.0, 1.65, 0.04], "mFaceTongueBase"),
        ("Tongue2", "Tongue1", [0.0, 1.65, 0.06], "mFaceTongueTip"),
    ];
    let toy = face.iter().fold(Toy::new(), |toy, joint| {
        toy.with_bone(joint.0, joint.1, joint.2.into(), 0.003).with_tip(joint.0, Z * 0.005)
    });
    let avatar = Avatar::wearing(&toy.build());
    for (label, _, at, name) in face {
        assert_eq!(avatar.joint_for(label), Some(name));
        assert_under(avatar.at(name, &[]).distance(at.into()), 0.003, name);
    }
    assert_eq!(avatar.joint_for("RightBrowA"), Some("mFaceEyebrowInnerRight"));
}

#[test]
fn a_tail_is_mapped_with_or_without_its_name_and_a_skirt_or_a_ponytail_is_not() {
    let chain = |count: usize, start: DVec3, step: DVec3| {
        Vec::from_iter((0..count).map(|i| (start + step * i as f64).to_array()))
    };
    let tail = |stem: &str, parent: &str, points: &[[f64; 3]]| {
        let avatar = Avatar::wearing(&Toy::new().with_chain(stem, parent, points, 0.02).build());
        avatar.conversion.kept.iter().filter(|joint| joint.to.starts_with("mTail")).count()
    };
    let (rump, back, down) = (dvec3(0.0, 0.97, -0.13), dvec3(0.0, -0.02, -0.07), dvec3(0.0, -0.12, -0.01));
    assert_eq!(tail("Tail", "Hips", &chain(4, rump, down)), 4);
    assert_eq!(tail("Tail", "Hips", &chain(10, rump, back)), 6);
    assert_eq!(tail("Bone", "Hips", &chain(4, rump, back)), 4);
    assert_eq!(tail("Skirt", "Hips", &chain(4, rump, down)), 0);
    assert_eq!(tail("HairTail", "Head", &chain(4, dvec3(0.0, 1.75, -0.1), back)), 0);
}

#[test]
fn a_joint_of_another_rig_is_not_taken_for_the_volume_that_has_its_name() {
    let model =
        lopsided().build().with_names(&[("Pauldron", "L_HAND"), ("Chest", "CHEST"), ("Body", "head")]);
    let avatar = Avatar::wearing(&model);
    assert_eq!([avatar.joint_for("L_HAND"), avatar.joint_for("CHEST")], [None, Some("mChest")]);
    assert_eq!(Stock::get().find(&avatar.upload().meshes[0]), None);
}

#[test]
fn a_rigid_prop_is_bound_to_the_joint_that_held_it() {
    let mut model = lopsided().build();
    let vertices = Arc::new(Vertices {
        positions: [X, Y, Z].map(|corner| corner.as_vec3() * 0.1).to_vec(),
        ..Vertices::default()
    });
    model.scene.meshes.push(rcsf_scene::Mesh {
        primitives: vec![Primitive { vertices, ..Primitive::default() }],
        ..Default::default()
    });
    let prop = rcsf_scene::Node { mesh: Some(rcsf_scene::MeshId(1)), ..Default::default() };
    model.add_node("Sword_LOD0", prop, Some(model.node("RightHand")));

    let avatar = Avatar::wearing(&model);
    assert_eq!(avatar.weight("mWristRight"), avatar.weight("mWristLeft") + 3.0);
    assert_eq!(avatar.upload().meshes, ["Body", "Sword_lod0"]);
    let turns = [("mShoulderRight", X, 70.0)];
    let corner = *avatar.vertices(&turns).1.last().unwrap();
    assert_under(
        (corner.distance(avatar.at("mWristRight", &turns)) - 0.1).abs(),
        SAME,
        "it stays in the hand",
    );
    assert!(avatar.report.has("rigid-meshes-skinned"));
}
