//! A body, its clothes and its hair share one set of overrides.

use super::*;

/// The model with only the flesh of these joints.
pub(super) fn keeping(mut model: Model, labels: &[&str]) -> Model {
    let joints: Vec<NodeId> = labels.iter().map(|label| model.node(label)).collect();
    let (primitive, skin) = (&mut model.scene.meshes[0].primitives[0], &model.scene.skins[0]);
    let is_kept = |corner: &u32| {
        joints
            .contains(&skin.joints[usize::from(primitive.vertices.influences[0].slots[*corner as usize][0])])
    };
    let corners: Vec<u32> = primitive.triangles().flatten().filter(is_kept).collect();
    (primitive.vertices, primitive.indices) = (Arc::new(primitive.vertices.picked(&corners)), None);
    model
}

fn uploaded(standard: &str, file: &str) -> Asset {
    let body = try_convert(&lopsided().build().load(), &to(standard)).unwrap();
    load(file, &body.encode(file, &Budget::default()).unwrap().files[0].bytes)
}

#[test]
fn a_shirt_from_another_file_lies_on_its_body_in_any_pose() {
    let mut shirt = keeping(lopsided().build(), &["Chest", "LeftShoulder", "LeftUpperArm", "RightUpperArm"]);
    // As some exporters leave the joints that nothing follows.
    let unused = shirt.scene.weighted_slots()[0].clone();
    shirt.scene.skins[0]
        .inverse_binds
        .iter_mut()
        .zip(unused)
        .filter(|slot| !slot.1)
        .for_each(|slot| *slot.0 = DAffine3::IDENTITY);
    let turns = [("mShoulderLeft", X, -70.0), ("mChest", Z, 30.0)];
    for (standard, file) in UPLOADS {
        let body = Avatar::of(&lopsided().build().load(), &to(standard), file);
        let shirt = Avatar::of(&shirt.load(), &skeleton_of(&uploaded(standard, file)), file);
        assert_eq!(shirt.conversion.standard.as_deref(), Some(standard));
        assert_under(gap(&shirt.worn.positions(), &body.worn.positions()), 1e-6, "the overrides");
        let skin = body.vertices(&turns).1;
        assert_under(farthest_from(&shirt.vertices(&turns).1, &skin), SAME, file);
    }
}

#[test]
fn a_tail_from_another_file_adds_its_own_overrides_to_the_body_s() {
    let tailed = lopsided().with_chain("Tail", "Hips", &[[0.0, 1.05, -0.15], [0.0, 1.0, -0.3]], 0.02);
    let tail = Avatar::of(
        &keeping(tailed.build(), &["Tail1", "Tail2"]).load(),
        &skeleton_of(&uploaded("bento", "body.dae")),
        "tail.dae",
    );
    let body = Avatar::wearing(&lopsided().build());
    let own: Vec<_> =
        tail.upload().overrides.iter().filter(|name| !body.upload().overrides.contains(name)).collect();
    assert_eq!(own, ["mTail1", "mTail2"]);
}

#[test]
fn a_part_fits_a_body_that_has_no_weight_on_its_joints() {
    let (whole, turns) =
        (Avatar::wearing(&lopsided().build()), [("mShoulderLeft", X, -70.0), ("mKneeLeft", Y, 50.0)]);
    let trunk = try_convert(
        &keeping(lopsided().build(), &["Hips", "Chest", "Head", "LeftFoot", "RightFoot"]).load(),
        &to("bento"),
    )
    .unwrap();
    let trunk = load("trunk.dae", &trunk.encode("trunk.dae", &Budget::default()).unwrap().files[0].bytes);
    for labels in [&["LeftUpperArm", "LeftLowerArm", "LeftHand", "LeftLowerLeg"][..], &["LeftHand"]] {
        let part = Avatar::of(&keeping(lopsided().build(), labels).load(), &skeleton_of(&trunk), "part.dae");
        assert_under(farthest_from(&part.vertices(&turns).1, &whole.vertices(&turns).1), 0.001, labels.len());
    }
}

#[test]
fn what_was_made_for_another_body_is_refused() {
    for other in [character(), Toy::new().meshless().playing(probe()).build()] {
        let error = try_convert(&other.load(), &skeleton_of(&uploaded("bento", "body.dae"))).unwrap_err();
        assert!(error.cause().contains("not made for the skeleton of body.dae"), "{error}");
    }
}
