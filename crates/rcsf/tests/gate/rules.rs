//! Each check agrees with honest meshes, and disagrees with one that has its fault.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use rcsf::{Budget, ErrorKind, Outcome};
use rcsf_rig::gate::{Expected, Verdict, check_stock, gate};
use rcsf_scene::Influences;
use rcsf_skeleton::bento::{MOST_FACE_VERTICES, Platform, Stock, WornJoint, WornMesh};

use crate::fixture::*;

fn of(meshes: impl IntoIterator<Item = WornMesh>) -> Verdict {
    judged(&worn(meshes), VIEWER)
}

fn with_vertices_moved(mut mesh: WornMesh, by: DAffine3) -> WornMesh {
    list(&mut mesh)
        .positions
        .iter_mut()
        .for_each(|point| *point = by.transform_point3(point.as_dvec3()).as_vec3());
    mesh
}

/// The stock figure with its skeleton and its flesh moved together, and unturned joints.
fn wholly_moved(by: DAffine3) -> WornMesh {
    let mut figure = Figure::stock();
    figure.positions.iter_mut().for_each(|position| *position = by.transform_vector3(*position));
    figure.body()
}

fn with_weights_swapped(mut mesh: WornMesh, pairs: &[[&str; 2]]) -> WornMesh {
    for [a, b] in pairs.iter().map(|pair| pair.map(|name| slot(&mesh, name) as u16)).collect::<Vec<_>>() {
        let slots = list(&mut mesh).influences[0].slots.iter_mut().filter(|slots| [a, b].contains(&slots[0]));
        slots.for_each(|slots| slots[0] = a + b - slots[0]);
    }
    mesh
}

fn converted_from(input: &[Vec3], mesh: WornMesh) -> Verdict {
    let mut expected = Expected::default();
    expected.surface = Some(input);
    gate(&worn([mesh]), VIEWER, expected, &Budget::default()).unwrap()
}

#[test]
fn honest_bodies_agree() {
    let legs = ["mKneeLeft", "mKneeRight", "mAnkleLeft", "mAnkleRight", "mPelvis"];
    let cartoon = Figure::lopsided().stretched(&legs, 0.2).stretched(&["mEyeLeft", "mEyeRight"], 4.0);
    let mut hoofed = Figure::stock();
    hoofed.positions[index("mFootLeft")] = dvec3(-0.01, 0.0, -0.1);
    for figure in [Figure::stock(), Figure::lopsided(), cartoon, hoofed] {
        finds(&of([figure.body()]), &[]);
    }
    finds(&of([wholly_moved(DAffine3::from_scale(DVec3::splat(3.0)))]), &[]);
    // It has the crossed lip corners.
    finds(&of([Figure::stock().crowd(110)]), &[]);
}

#[test]
fn honest_parts_agree_alone_and_on_the_body() {
    let figure = Figure::lopsided();
    let off = |by: DVec3, mesh: WornMesh| with_vertices_moved(mesh, DAffine3::from_translation(by));
    let parts = [
        figure.mesh("glove", &["mWristLeft", "mHandIndex1Left", "mHandPinky1Left"]),
        figure.mesh("boots", &["mKneeLeft", "mAnkleLeft", "mKneeRight", "mAnkleRight"]),
        figure.mesh("fitted", &["BELLY", "L_UPPER_ARM", "mChest"]),
        off(dvec3(0.25, 0.0, 0.0), figure.mesh("shield", &["mWristRight"])),
        off(dvec3(-0.1, 0.0, 0.3), figure.mesh("hair", &["mHead"])),
    ];
    for part in parts {
        finds(&of([part.clone()]), &[]);
        finds(&of([figure.body(), part]), &[]);
    }
}

#[test]
fn nothing_to_decide_is_unproven() {
    let mut rigid = Figure::stock().body();
    list(&mut rigid).influences[0].slots.fill([0; 4]);
    let mut still = WornMesh { joints: Vec::new(), ..body() };
    list(&mut still).influences.clear();
    for verdict in [of([]), of([rigid]), of([still.clone()])] {
        assert_eq!((verdict.outcome, codes(&verdict)), (Outcome::Unproven, ["gate-unproven"].into()));
    }
    finds(&of([body(), still]), &["bento-unweighted"]);
}

#[test]
fn a_bad_name_does_not_hide_a_joint_count() {
    let mut crowd = Figure::stock().crowd(111);
    finds(&of([crowd.clone()]), &["bento-joint-limit"]);
    crowd.joints[110].name = "root".into();
    finds(&of([crowd]), &["bento-joint-limit", "bento-joint-unknown"]);
}

#[test]
fn homeworldz_counts_only_used_joints_and_warns_of_its_stock_check() {
    let mut mesh = Figure::stock().body();
    mesh.joints.extend(Figure::stock().crowd(111).joints);
    finds(&judged(&worn([mesh]), Platform::Homeworldz), &[]);
    finds(&judged(&worn([Figure::stock().crowd(111)]), Platform::Homeworldz), &["bento-joint-limit"]);
    finds(&judged(&worn([body()]), Platform::Homeworldz), &["homeworldz-stock-check"]);
}

#[test]
fn each_limit_holds_at_its_value_and_breaks_past_it() {
    let with_faces = |count| WornMesh { faces: vec![body().faces[0].clone(); count], ..body() };
    finds(&of([with_faces(8)]), &[]);
    finds(&of([with_faces(9)]), &["bento-material-limit"]);
    let with_vertices = |count| {
        let mut mesh = body();
        let own = list(&mut mesh);
        own.positions.resize(count, Vec3::ZERO);
        own.influences[0].slots.resize(count, [0; 4]);
        own.influences[0].weights.resize(count, [0.0; 4]);
        mesh
    };
    finds(&of([with_vertices(MOST_FACE_VERTICES)]), &[]);
    finds(&of([with_vertices(MOST_FACE_VERTICES + 1)]), &["bento-vertex-limit"]);
}

/// With pitfall L5: two vertices in one place that follow different joints.
#[test]
fn faults_of_single_vertices() {
    let changed = |change: fn(&mut rcsf_scene::Vertices)| {
        let mut mesh = body();
        change(list(&mut mesh));
        of([mesh])
    };
    finds(&changed(|list| list.influences[0].weights[5] = [0.0; 4]), &["bento-unweighted"]);
    finds(&changed(|list| list.uvs.clear()), &["bento-no-uvs"]);
    finds(&changed(|list| list.positions[4] = list.positions[0]), &["bento-coincident-weights"]);
    finds(&changed(|list| list.positions[1] = list.positions[0]), &[]);
    let five = |list: &mut rcsf_scene::Vertices| {
        let count = list.positions.len();
        list.influences.push(Influences { slots: vec![[1, 2, 3, 4]; count], weights: vec![[0.0; 4]; count] });
        list.influences[1].weights[0] = [0.01; 4];
    };
    finds(&changed(five), &["bento-influence-limit"]);
}

#[test]
fn parts_must_agree_on_overrides_beyond_rounding() {
    let teeth = |shift: f64| {
        let mut figure = Figure::lopsided();
        figure.positions[index("mHead")].z += shift;
        figure.mesh("teeth", &["mFaceTeethLower"])
    };
    finds(&of([body(), teeth(5e-5)]), &[]);
    let verdict = of([body(), teeth(0.005)]);
    finds(&verdict, &["bento-overrides-differ"]);
    assert_eq!(verdict.violations[0].joint.as_deref(), Some("mHead"));

    let on_body = Vec::from_iter(Figure::lopsided().positions.into_iter().map(Some));
    let mut expected = Expected::default();
    expected.positions = Some(&on_body);
    let worn_with_body = |mesh| gate(&worn([mesh]), VIEWER, expected, &Budget::default()).unwrap();
    finds(&worn_with_body(teeth(0.0)), &[]);
    finds(&worn_with_body(teeth(0.031)), &["bento-overrides-differ"]);
}

#[test]
fn moved_ancestors_must_be_listed() {
    let figure = Figure::lopsided();
    let mut boot = figure.mesh("boot", &["mAnkleLeft"]);
    let knee = slot(&boot, "mKneeLeft");
    boot.joints[knee] = boot.joints[0].clone();
    finds(&of([figure.body(), boot.clone()]), &["bento-override-borrowed"]);
    let mut alone = worn([boot]);
    alone.nodes = figure.positions.iter().copied().enumerate().collect();
    finds(&judged(&alone, VIEWER), &["bento-override-unlisted"]);
}

#[test]
fn mirrored_bodies_disagree() {
    let mirror = DAffine3::from_scale(dvec3(1.0, -1.0, 1.0));
    disagrees(&of([wholly_moved(mirror)]), "bento-sides");
    disagrees(&of([with_vertices_moved(body(), mirror)]), "bento-joint-far");
    disagrees(
        &of([with_vertices_moved(Figure::stock().mesh("glove", &["mWristLeft"]), mirror)]),
        "bento-joint-far",
    );
    disagrees(
        &of([with_vertices_moved(Figure::stock().mesh("shoe", &["mAnkleLeft"]), mirror)]),
        "bento-sides",
    );
    let mut inside_out = with_vertices_moved(body(), mirror);
    inside_out.joints.iter_mut().for_each(|joint| joint.inverse_bind *= mirror);
    finds(&of([inside_out]), &["bento-bind-broken"]);

    let mut palm_up = Figure::stock();
    palm_up.positions.swap(index("mHandIndex1Left"), index("mHandPinky1Left"));
    finds(&of([palm_up.body()]), &["bento-sides"]);
}

#[test]
fn turned_bodies_disagree() {
    let turns = [
        DAffine3::from_rotation_z(FRAC_PI_2),
        DAffine3::from_rotation_z(PI),
        DAffine3::from_rotation_y(FRAC_PI_2),
    ];
    for turn in turns {
        disagrees(&of([wholly_moved(turn)]), "bento-facing");
        disagrees(&of([with_vertices_moved(body(), turn)]), "bento-joint-far");
    }
    finds(&of([wholly_moved(DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0)))]), &["bento-facing", "bento-sides"]);
    let mut aside = Figure::stock();
    aside.positions[Stock::PELVIS] = dvec3(0.0, 1.067, 0.0);
    finds(&of([aside.body()]), &["bento-pelvis-aside"]);
}

#[test]
fn an_a_pose_belongs_in_the_binds() {
    let drooping = |degrees: f64| {
        let mut figure = Figure::stock();
        let elbow = &mut figure.positions[index("mElbowRight")];
        *elbow = DQuat::from_rotation_x(degrees.to_radians()) * *elbow;
        figure.body()
    };
    finds(&of([drooping(9.0)]), &[]);
    finds(&of([drooping(11.0)]), &["bento-limb-direction"]);

    let mut unturned = body();
    for joint in &mut unturned.joints {
        joint.inverse_bind = DAffine3::from_translation(-joint.inverse_bind.inverse().translation);
    }
    disagrees(&of([unturned]), "bento-bind-length");
}

#[test]
fn wrong_scales_disagree() {
    let scale = |by: f64| DAffine3::from_scale(DVec3::splat(by));
    for by in [0.01, 0.75, 1.25, 100.0] {
        disagrees(&of([with_vertices_moved(Figure::stock().body(), scale(by))]), "bento-joint-far");
    }
    for by in [0.01, 39.37] {
        disagrees(&of([wholly_moved(scale(by))]), "bento-size");
    }
    let mut without_positions = body();
    without_positions.joints.iter_mut().for_each(|joint| joint.position = None);
    finds(&of([without_positions]), &["bento-bind-length"]);
}

#[test]
fn wrong_maps_disagree() {
    let cases: [(&[[&str; 2]], &str); 4] = [
        (&[["mKneeLeft", "mKneeRight"]], "bento-sides"),
        (&[["mEyeLeft", "mEyeRight"]], "bento-sides"),
        (&[["mShoulderLeft", "mElbowLeft"]], "bento-limb-order"),
        (&[["mWristLeft", "mAnkleLeft"]], "bento-joint-far"),
    ];
    for (pairs, code) in cases {
        disagrees(&of([with_weights_swapped(Figure::stock().body(), pairs)]), code);
    }
    let plate = with_vertices_moved(
        Figure::stock().mesh("plate", &["mPelvis"]),
        DAffine3::from_translation(DVec3::NEG_Z),
    );
    finds(&of([Figure::stock().body(), plate.clone()]), &["bento-stray-weights"]);
    finds(&of([plate]), &["bento-joint-far"]);
}

#[test]
fn a_conversion_keeps_the_surface_in_any_order() {
    let mut input = body().faces[0].vertices.positions.repeat(2);
    input.reverse();
    input.iter_mut().for_each(|point| *point += 1e-4);
    finds(&converted_from(&input, body()), &[]);

    let (mut moved, mut holed) = (body(), body());
    list(&mut moved).positions[7].x += 0.001;
    Arc::make_mut(holed.faces[0].indices.as_mut().unwrap()).drain(..12);
    for mesh in [moved, holed] {
        finds(&converted_from(&input, mesh), &["bento-surface-changed"]);
    }
}

#[test]
fn a_conversion_must_pose_back_exactly_and_a_stranger_s_shape_need_not() {
    let input = body().faces[0].vertices.positions.clone();
    let changes: [fn(&mut WornJoint); 2] = [
        |joint| joint.position = joint.position.map(|position| position * 1.01),
        |joint| joint.inverse_bind = DAffine3::from_scale(dvec3(1.05, 1.0, 1.0)) * joint.inverse_bind,
    ];
    for change in changes {
        let mut mesh = body();
        let wrist = slot(&mesh, "mWristLeft");
        change(&mut mesh.joints[wrist]);
        finds(&of([mesh.clone()]), &[]);
        finds(&converted_from(&input, mesh), &["bento-posed-back"]);
    }
}

#[test]
fn the_stock_check_has_three_outcomes() {
    let check = |mesh: WornMesh| check_stock(&worn([mesh]), &Budget::default()).unwrap();
    let shifted = |name: &str, metres: f64| {
        let mut figure = Figure::stock();
        figure.positions[index(name)].x += metres;
        figure
    };
    let near = check(shifted("mFootLeft", 0.0049).body());
    finds(&near, &[]);
    assert!(
        near.farthest.is_some_and(|(joint, metres)| joint == "mFootLeft" && (metres - 0.0049).abs() < 1e-9)
    );
    finds(&check(shifted("mFootLeft", 0.0051).body()), &["stock-joint-misplaced"]);
    finds(&check(wholly_moved(DAffine3::from_scale(dvec3(1.0, -1.0, 1.0)))), &["stock-joint-misplaced"]);
    finds(&check(Figure::stock().mesh("ring", &["Left_Hand", "mWristLeft"])), &["stock-joint-unknown"]);

    let coincident = ["mPelvis", "mTorso", "mChest", "mEyeLeft"];
    assert_eq!(check(Figure::stock().mesh("trunk", &coincident)).outcome, Outcome::Unproven);
    assert_eq!(check(shifted("mPelvis", 0.021).mesh("trunk", &coincident)).outcome, Outcome::Disagrees);
}

#[test]
fn the_gate_can_be_cancelled() {
    let budget = Budget::default();
    budget.canceller().cancel();
    assert_eq!(
        gate(&worn([body()]), VIEWER, Expected::default(), &budget).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}
