//! Standards, clothing, several meshes, and the budget.

use super::*;

#[test]
fn it_goes_to_any_standard_and_through_bento_s_gate() {
    let (bare, budget) = (Bare::a_posed().load(), Budget::default());
    for (standard, like, file) in
        [("vrm", None, "a.vrm"), ("ue5", None, "a.fbx"), ("bento", Some(Asset::mannequin()), "a.dae")]
    {
        let options = with(|options| {
            (options.convert.to, options.like) = (Some(Standard::named(standard).unwrap()), like)
        });
        let output = rcsf::rig(&bare, &options, &budget).unwrap().encode(file, &budget).unwrap();
        assert_eq!(output.outcome.is_some(), standard == "bento");
    }
}

#[test]
fn clothing_gets_its_wearer_s_own_joints() {
    let mut options = rcsf::ConvertOptions::default();
    options.to = Some(Standard::named("mixamo").unwrap());
    let body = rcsf::convert(&Asset::mannequin(), &options, &Budget::default()).unwrap();
    let shirt = Bare::mannequin(&[]).within(|point| (1.0..1.5).contains(&point.y) && point.x.abs() < 0.44);
    let shirt = shirt.moved(|point| point.with_z(1.08 * point.z));
    let (worn, own) =
        (shirt.rig(&with(|options| options.like = Some(body.clone()))), Rigged::of(&body).own.joints);
    assert!(worn.report.has("taken-for-clothing"));
    for (name, place) in own.iter().filter(|joint| joint.0.starts_with("mixamorig:")) {
        assert_under(worn.own.joints[name].distance(*place), 1e-5, name);
    }
    assert_eq!(worn.owner(dvec3(-0.33, 1.47, 0.0)), "mixamorig:RightArm");
}

#[test]
fn every_placed_copy_of_a_mesh_is_bound_where_it_stands_and_others_can_be_left_out() {
    let bare = Bare::mannequin(&[]);
    let mut scene = bare.scene();
    let button = Bare {
        positions: vec![Vec3::ZERO, Vec3::X * 0.01, Vec3::Y * 0.01],
        corners: vec![0, 1, 2],
        joints: BTreeMap::new(),
    };
    scene.meshes.extend(button.scene().meshes);
    let places = [dvec3(0.6, 1.46, -0.015), dvec3(0.09, 0.3, 0.06)];
    for place in places {
        let rest = rcsf_scene::Transform::from_translation(place);
        scene.add_node(
            Node { name: "button".to_owned(), mesh: Some(MeshId(1)), rest, ..Node::default() },
            None,
        );
    }
    let rigged = |options: &RigOptions| {
        Rigged::of(&rcsf::rig(&loaded(&scene), options, &Budget::default()).unwrap()).scene
    };
    let whole = rigged(&RigOptions::default());
    let buttons = whole.nodes.iter().filter(|node| node.name == "button").map(|node| {
        let vertices = &whole.meshes[node.mesh.unwrap()].primitives[0].vertices;
        let joint = whole.skins[node.skin.unwrap()].joints[vertices.influences_of(0).next().unwrap().0];
        (
            whole.nodes[joint].name.as_str(),
            places.iter().position(|place| place.distance(vertices.positions[0].as_dvec3()) < 1e-6),
        )
    });
    assert_eq!(Vec::from_iter(buttons), [("LeftLowerArm", Some(0)), ("LeftLowerLeg", Some(1))]);
    assert_eq!(rigged(&with(|options| options.only = vec!["Head".to_owned()])).meshes.len(), 1);
}

#[test]
fn it_reports_progress_and_stops_at_any_stage() {
    let stages = Arc::new(std::sync::Mutex::new(Vec::<String>::new()));
    let (seen, bare) = (Arc::clone(&stages), Bare::mannequin(&[]).load());
    let budget =
        Budget::default().with_progress(move |progress| seen.lock().unwrap().push(progress.stage.to_owned()));
    rcsf::rig(&bare, &RigOptions::default(), &budget).unwrap();
    let count = stages.lock().unwrap().len();
    for stop in [0, count / 2, count * 9 / 10] {
        let (budget, calls) = (Budget::default(), std::sync::atomic::AtomicUsize::new(0));
        let cancel = budget.canceller();
        let budget = budget.with_progress(move |_| {
            if calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == stop {
                cancel.cancel()
            }
        });
        assert_eq!(
            rcsf::rig(&bare, &RigOptions::default(), &budget).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    }
}

#[test]
fn clothing_is_turned_to_face_as_its_wearer_and_shares_its_offset() {
    let (budget, mut options) = (Budget::default(), rcsf::ConvertOptions::default());
    options.to = Some(Standard::named("bento").unwrap());
    let body = rcsf::convert(&Asset::mannequin(), &options, &budget).unwrap();
    let offset = |asset: &Asset| asset.conversion().unwrap().upload.as_ref().unwrap().pelvis_offset_m;
    let shirt =
        Bare::mannequin(&[]).within(|point| (1.0..1.5).contains(&point.y) && point.x.abs() < 0.44).load();
    for (wearer, to, is_turned) in
        [(body.clone(), None, true), (Asset::mannequin(), options.to.clone(), false)]
    {
        let worn = rcsf::rig(
            &shirt,
            &with(|options| (options.like, options.convert.to) = (Some(wearer), to)),
            &budget,
        )
        .unwrap();
        assert_eq!(worn.report().has("clothing-turned"), is_turned);
        assert_under((offset(&worn) - offset(&body)).abs(), 1e-4, "the pelvis offset");
        worn.encode("shirt.dae", &budget).unwrap();
    }
}
