//! COLLADA as the viewer's uploader reads it.

use glam::{DVec3, Vec2, dvec3};
use rcsf::{Budget, Limit, NoSideFiles, Report};
use rcsf_formats::second_life::decode_upload;
use rcsf_scene::{Material, MaterialId, Transform};
use rcsf_skeleton::bento::{Platform, Worn};

use crate::fixture::*;

fn text() -> String {
    String::from_utf8(write(&asset(&body(), VIEWER), "a.dae")).unwrap()
}

#[track_caller]
fn edited(edits: &[(&str, &str)]) -> Worn {
    let edit = |text: String, &(old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    decode("a.dae", edits.iter().fold(text(), edit), VIEWER)
}

#[test]
fn what_we_write_is_worn_as_it_was_meant_with_its_materials() {
    let mut scene = asset(&body(), VIEWER);
    scene.materials.push(Material { base_color: [0.25, 0.5, 0.75, 1.0], ..Material::default() });
    scene.meshes[0].primitives[0].material = Some(MaterialId(0));
    let decoded = decode("a.dae", write(&scene, "a.dae"), VIEWER);
    assert!(gap(&decoded, &worn([body()])) < 1e-5);
    assert_eq!(
        decoded.looks.materials[decoded.meshes[0].faces[0].material.unwrap()].base_color,
        [0.25, 0.5, 0.75, 1.0]
    );
    finds(&judged(&decoded, VIEWER), &[]);
    disagrees(
        &judged(&decode("a.dae", text(), Platform::Homeworldz), Platform::Homeworldz),
        "upload-refused",
    );
}

#[test]
fn the_unit_the_up_axis_and_the_rotations_of_nodes_change_nothing_that_is_worn() {
    assert!(
        gap(&edited(&[("Z_UP", "Y_UP"), ("meter=\"1", "meter=\"0.01\" old=\"1")]), &worn([body()])) < 1e-5
    );
    let mut scene = asset(&body(), VIEWER);
    let elbow = node(&scene, "mElbowLeft");
    scene.nodes[elbow].rest.rotation = glam::DQuat::from_rotation_z(1.0);
    assert!(gap(&decode("a.dae", write(&scene, "a.dae"), VIEWER), &worn([body()])) < 1e-5);
}

#[test]
fn rounding_is_no_override() {
    let mut figure = Figure::stock();
    figure.positions[index("mNeck")].x += 5e-5;
    figure.positions[index("mHead")].x += 5e-3;
    let mut scene = asset(&figure.body(), VIEWER);
    let neck = node(&scene, "mNeck");
    scene.nodes[neck].rest =
        Transform { translation: figure.positions[index("mNeck")], ..Transform::IDENTITY };
    let positions = decode("a.dae", write(&scene, "a.dae"), VIEWER).positions();
    let moved = (0..positions.len()).filter(|&joint| positions[joint] != Figure::stock().positions[joint]);
    assert_eq!(Vec::from_iter(moved), [index("mHead")]);
}

#[test]
fn a_joint_is_found_by_its_sid_below_a_skeleton_and_otherwise_by_its_name() {
    let lost = edited(&[("sid=\"mKneeLeft\"", "sid=\"knee\"")]);
    assert_eq!(lost.positions()[index("mKneeLeft")], DVec3::ZERO);
    disagrees(&judged(&lost, VIEWER), "upload-joint-without-node");

    let no_skeleton = ("<skeleton>#mPelvis</skeleton>", "");
    disagrees(&judged(&edited(&[no_skeleton]), VIEWER), "upload-joint-without-node");
    finds(&judged(&edited(&[no_skeleton, ("sid=\"transform\"", "sid=\"matrix\"")]), VIEWER), &[]);
    finds(&judged(&edited(&[("mKneeLeft", "lShin")]), VIEWER), &[]);
    finds(&judged(&edited(&[("mFootLeft", "ball_l")]), VIEWER), &["bento-joint-unknown"]);

    let start = "sid=\"mKneeLeft\" type=\"JOINT\">";
    let translated = edited(&[(start, &format!("{start}<translate>1 2 3</translate>"))]);
    assert_eq!(translated.positions()[index("mKneeLeft")], dvec3(1.0, 2.0, 3.0));
}

#[test]
fn what_the_uploader_misreads_or_refuses() {
    let cases = [
        (("bind_shape_matrix", "other"), "upload-misread"),
        (("triangles", "trifans"), "upload-misread"),
        (("<skin source=\"#holder-mesh\"", "<skin source=\"#holder-mesh-skin\""), "upload-misread"),
        (("<vertex_weights count=\"", "<vertex_weights count=\"1"), "upload-refused"),
    ];
    for (edit, code) in cases {
        disagrees(&judged(&edited(&[edit]), VIEWER), code);
    }
    finds(&judged(&edited(&[("name=\"body\"", "name=\"body_LOD0\"")]), VIEWER), &["upload-mesh-name"]);
}

#[test]
fn the_last_texture_coordinates_are_taken_and_loose_vertices_stay_loose() {
    let mut mesh = body();
    let own = list(&mut mesh);
    own.uvs.push(vec![Vec2::splat(0.5); own.positions.len()]);
    own.influences[0].weights[0] = [0.0; 4];
    let decoded = decode("a.dae", write(&asset(&mesh, VIEWER), "a.dae"), VIEWER);
    assert_eq!(decoded.meshes[0].faces[0].vertices.uvs[0][0], Vec2::splat(0.5));
    finds(&judged(&decoded, VIEWER), &["upload-uv-sets", "bento-unweighted"]);
}

#[test]
fn damaged_files_and_small_budgets_are_refused_without_a_panic() {
    let check = |name: &str, bytes: &[u8], budget: &Budget| {
        decode_upload(name, bytes, &NoSideFiles, VIEWER, budget, &mut Report::default())
            .map(|worn| judged(&worn, VIEWER))
    };
    for name in ["a.dae", "a.glb"] {
        let bytes = write(&asset(&body(), VIEWER), name);
        assert!(check(name, &bytes, &Budget::default().with_limit(Limit::Vertices, 10)).is_err());
        assert!(check("a.fbx", &bytes, &Budget::default()).is_err());
        for (place, byte) in (0..bytes.len()).step_by(37).zip(b"90e-\x7f\0".iter().cycle()) {
            let mut damaged = bytes.clone();
            damaged[place] = *byte;
            _ = check(name, &damaged, &Budget::default());
        }
    }
}
