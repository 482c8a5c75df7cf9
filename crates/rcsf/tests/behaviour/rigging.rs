//! Rigging bare meshes, whose true joints are those of the toy that they were stripped from.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use rcsf::{
    Asset, Axis, Budget, ErrorKind, Format, LoadOptions, Markers, NoSideFiles, Report, RigOptions, Standard,
};
use rcsf_scene::{Hierarchy, Mesh, MeshId, Node, Primitive, Vertices};

use crate::kit::*;

const MAIN_JOINTS: [&str; 7] =
    ["Head", "LeftUpperArm", "RightLowerArm", "LeftHand", "RightUpperLeg", "LeftLowerLeg", "RightFoot"];

/// A surface with no rig, and where its joints were.
#[derive(Clone)]
struct Bare {
    positions: Vec<Vec3>,
    corners: Vec<u32>,
    joints: BTreeMap<String, DVec3>,
}

impl Bare {
    fn of(scene: &rcsf_scene::Asset) -> Self {
        let world = Hierarchy::new(&scene.nodes).unwrap().world(&scene.rest_pose().locals);
        let (holder, mesh) =
            (scene.node_ids().find(|&node| scene.is_skinned(node)).unwrap(), &scene.meshes[0]);
        Self {
            positions: scene.deform(holder, &mesh.primitives[0].vertices, &world, &[]).positions,
            corners: mesh.primitives.iter().flat_map(Primitive::triangles).flatten().collect(),
            joints: scene
                .node_ids()
                .map(|node| (scene.nodes[node].name.clone(), world[node].translation))
                .collect(),
        }
    }

    /// The built-in body in a pose, given as turns about the world's axes.
    fn mannequin(turns: &[(&str, DVec3, f64)]) -> Self {
        let mut scene = rcsf_rig::mannequin();
        let rest = Hierarchy::new(&scene.nodes).unwrap().world(&scene.rest_pose().locals);
        for &(name, axis, degrees) in turns {
            let node = scene.nodes.iter().position(|node| node.name == name).unwrap();
            let axis = rest[node].matrix3.transpose() * axis;
            scene.nodes[node].rest.rotation *= DQuat::from_axis_angle(axis, degrees.to_radians());
        }
        Self::of(&scene)
    }

    fn a_posed() -> Self {
        Self::mannequin(&[("LeftUpperArm", Z, -50.0), ("RightUpperArm", Z, 50.0)])
    }

    fn running() -> Self {
        let arms = [("LeftUpperArm", Z, -72.0), ("RightUpperArm", Z, 72.0), ("LeftLowerArm", Y, -50.0)];
        Self::mannequin(
            &[
                &arms[..],
                &[("RightUpperLeg", X, -45.0), ("RightLowerLeg", X, 70.0), ("LeftUpperLeg", X, 15.0)],
            ]
            .concat(),
        )
    }

    fn moved(mut self, change: impl Fn(DVec3) -> DVec3) -> Self {
        self.positions.iter_mut().for_each(|point| *point = change(point.as_dvec3()).as_vec3());
        self.joints.values_mut().for_each(|point| *point = change(*point));
        self
    }

    /// Only the triangles that are wholly within some part of space.
    fn within(mut self, is_kept: impl Fn(Vec3) -> bool) -> Self {
        let kept = self
            .corners
            .chunks(3)
            .filter(|corners| corners.iter().all(|&corner| is_kept(self.positions[corner as usize])));
        self.positions = kept.flatten().map(|&corner| self.positions[corner as usize]).collect();
        self.corners = (0..self.positions.len() as u32).collect();
        self
    }

    fn scene(&self) -> rcsf_scene::Asset {
        let vertices = Arc::new(Vertices { positions: self.positions.clone(), ..Vertices::default() });
        let primitives = vec![Primitive {
            vertices,
            indices: Some(Arc::new(self.corners.clone())),
            ..Primitive::default()
        }];
        let mut scene =
            rcsf_scene::Asset { meshes: vec![Mesh { primitives, ..Mesh::default() }], ..Default::default() };
        scene.add_node(Node { name: "Head".to_owned(), mesh: Some(MeshId(0)), ..Node::default() }, None);
        scene
    }

    fn load(&self) -> Asset {
        loaded(&self.scene())
    }

    #[track_caller]
    fn rig(&self, options: &RigOptions) -> Rigged {
        Rigged::of(&rcsf::rig(&self.load(), options, &Budget::default()).unwrap())
    }

    fn refusal(&self, options: &RigOptions) -> rcsf::Error {
        rcsf::rig(&self.load(), options, &Budget::default()).unwrap_err()
    }

    /// Front-view markers at its true joints.
    fn markers(&self) -> String {
        let between = self.joints["LeftUpperLeg"].midpoint(self.joints["RightUpperLeg"]);
        let mut points = vec![
            ("chin".to_owned(), self.joints["Head"] - Y * 0.04),
            ("groin".to_owned(), between - Y * 0.11),
        ];
        for ((side, _), (key, joint)) in SIDES.iter().flat_map(|side| {
            [("wrist", "Hand"), ("elbow", "LowerArm"), ("knee", "LowerLeg")].map(|pair| (side, pair))
        }) {
            points.push((format!("{side}_{key}"), self.joints[&format!("{side}{joint}")]));
        }
        points.iter().fold("[markers]\n".to_owned(), |text, (key, at)| {
            text + &format!("{key} = [{}, {}]\n", at.x, at.y)
        })
    }
}

fn loaded(scene: &rcsf_scene::Asset) -> Asset {
    let bytes =
        &Format::write(scene, "bare.glb", &Budget::default(), &mut Report::default()).unwrap()[0].bytes;
    rcsf::load_bytes("bare.glb", bytes, &NoSideFiles, &LoadOptions::default(), &Budget::default()).unwrap()
}

/// A result as it is read back.
struct Rigged {
    own: Bare,
    scene: rcsf_scene::Asset,
    report: Report,
}

impl Rigged {
    fn of(asset: &Asset) -> Self {
        let Playback { scene, report, .. } = Playback::of(asset);
        Self { own: Bare::of(&scene), scene, report }
    }

    /// The farthest of these joints from the true one, once the two surfaces lie on each other.
    fn miss(&self, truth: &Bare, joints: &[&str]) -> f64 {
        let shift = (self.own.positions[0] - truth.positions[0]).as_dvec3();
        most(joints.iter().map(|&name| self.own.joints[name].distance(truth.joints[name] + shift)))
    }

    /// The joint that most moves the vertex nearest to a point.
    fn owner(&self, point: DVec3) -> &str {
        let gap = |vertex: &usize| self.own.positions[*vertex].as_dvec3().distance(point);
        let vertex = (0..self.own.positions.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap();
        let heaviest = self.scene.meshes[0].primitives[0]
            .vertices
            .influences_of(vertex)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        &self.scene.nodes[self.scene.skins[0].joints[heaviest.unwrap().0]].name
    }
}

fn with(change: impl FnOnce(&mut RigOptions)) -> RigOptions {
    let mut options = RigOptions::default();
    change(&mut options);
    options
}

fn marked(text: &str) -> RigOptions {
    with(|options| options.markers = Some(Markers::parse(text).unwrap()))
}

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
        let rest = rcsf::Transform::from_translation(place);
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

/// The mesh with a box added to it.
fn with_box(mut bare: Bare, [least, greatest]: [Vec3; 2]) -> Bare {
    let first = bare.positions.len() as u32;
    bare.positions.extend((0..8).map(|corner| {
        Vec3::select(glam::BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0), greatest, least)
    }));
    let sides = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    bare.corners
        .extend(sides.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|corner| first + corner));
    bare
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

#[test]
fn a_foot_is_found_although_its_calf_touches_the_thigh() {
    let bare = Bare::mannequin(&[("RightUpperLeg", X, -50.0), ("RightLowerLeg", X, 135.0)]);
    assert_under(
        bare.rig(&marked(&bare.markers())).miss(&bare, &["RightFoot", "RightToes", "LeftFoot"]),
        0.09,
        "its feet",
    );
}
