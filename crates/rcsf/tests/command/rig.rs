//! The `rig` command.

use std::fmt::Write;

use crate::desk::Desk;

/// The built-in body's surface as OBJ text, with `change` applied to each vertex.
pub fn obj(change: impl Fn(glam::Vec3) -> glam::Vec3) -> String {
    let (scene, mut text) = (rcsf_rig::mannequin(), String::new());
    let primitives = &scene.meshes[0].primitives;
    primitives[0]
        .vertices
        .positions
        .iter()
        .map(|&point| change(point))
        .for_each(|v| writeln!(text, "v {} {} {}", v.x, v.y, v.z).unwrap());
    primitives
        .iter()
        .flat_map(|part| part.triangles())
        .for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    text
}

#[test]
fn a_bare_mesh_becomes_a_valid_avatar() {
    let desk = Desk::new();
    desk.write("hero.obj", obj(|point| point * 100.0));
    desk.done("rig hero.obj -o hero.vrm");
    desk.done("validate hero.vrm --as vrm");
    desk.holds_only(&["hero.obj", "hero.vrm", "walk.bvh"]);
}

#[test]
fn a_doubtful_body_gets_markers_to_correct_and_no_rig() {
    let desk = Desk::new();
    // Its legs are pressed into one.
    desk.write(
        "robe.obj",
        obj(|point| if point.y < 0.85 { point.with_x(point.x - 0.085 * point.x.signum()) } else { point }),
    );
    let run = desk.run("rig robe.obj -o robe.glb --json");
    assert_eq!((run.status, run.json()["error"]["kind"].as_str()), (1, Some("needs-markers")));
    desk.holds_only(&["robe.markers.png", "robe.markers.toml", "robe.obj", "walk.bvh"]);

    let corrected = String::from_utf8(desk.read("robe.markers.toml")).unwrap() + "LeftFoot = [0.02, 0.08]\n";
    desk.write("robe.markers.toml", &corrected);
    desk.fails(1, "rig robe.obj -o robe.glb --force").says(&["an earlier guess"]);
    assert_eq!(desk.read("robe.markers.toml"), corrected.as_bytes());
    desk.done("rig robe.obj --markers robe.markers.toml -o robe.glb");
    desk.refused(
        "rig robe.obj --markers robe.markers.toml --save-markers robe.markers.toml --force",
        "would-overwrite",
        "robe.markers.toml",
    );
}
