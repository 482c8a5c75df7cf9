//! How joints are found, and where skinned vertices lie.

use glam::Vec3;

use crate::fixture::{assert_corners, assert_near, character, document, moved, read, skin, triangle};

const AT_REST: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn rigid(joint: &str) -> String {
    triangle() + &skin("tri", &[(joint, [0.0; 3])], "1 1 1", "0 0 0 0 0 0")
}

fn wearer(skeletons: &str) -> String {
    format!(
        r##"<node id="body"><translate>9 9 9</translate><instance_controller url="#skin">{skeletons}</instance_controller></node>"##
    )
}

#[test]
fn a_skin_bends_a_morphed_mesh() {
    let corners = read(&character()).corners(Some((0, 1.0)));
    assert_corners(&corners, &[[0.0, 0.0, 1.0], [2.0, 1.0, 0.0], [0.5, 0.5, 0.0]]);
}

#[test]
fn a_joint_is_found_by_sid_id_or_name_and_the_wearers_place_does_not_count() {
    for key in ["sid", "id", "name"] {
        let nodes = format!(r#"<node {key}="hips"><translate>0 0 2</translate></node>{}"#, wearer(""));
        assert_near(read(&document(&rigid("hips"), &nodes)).corners(None)[0].as_dvec3(), [0.0, 0.0, 2.0]);
    }
}

#[test]
fn a_sid_means_the_joint_under_the_named_skeleton() {
    let rig = |id: &str, z: u8| {
        format!(r#"<node id="{id}"><node sid="joint0"><translate>0 0 {z}</translate></node></node>"#)
    };
    let nodes = rig("one", 1) + &rig("two", 2) + &wearer("<skeleton>#two</skeleton>");
    assert_eq!(read(&document(&rigid("joint0"), &nodes)).corners(None)[0].z, 2.0);
}

#[test]
fn several_roots_get_one_parent() {
    let libraries = triangle() + &skin("tri", &[("a", [0.0; 3]), ("b", [0.0; 3])], "1 1 1", "0 0 1 0 1 0");
    let nodes = r#"<node id="a"/><node id="b"/>"#.to_owned()
        + &wearer("<skeleton>#a</skeleton><skeleton>#b</skeleton>");
    let file = read(&document(&libraries, &nodes));
    assert_corners(&file.corners(None), &AT_REST);
    assert_eq!(file.asset.nodes[file.node("Skeleton")].children.len(), 2);
}

#[test]
fn a_mirroring_bind_shape_keeps_faces_outward() {
    let shape = format!("<bind_shape_matrix>-{}</bind_shape_matrix>", moved([0.0, 0.0, 3.0]));
    let libraries = rigid("hips").replace("<bind_shape_matrix/>", &shape);
    let corners = read(&document(&libraries, &format!(r#"<node sid="hips"/>{}"#, wearer("")))).corners(None);
    assert!(corners.contains(&Vec3::new(-1.0, 0.0, 3.0)));
    assert_eq!((corners[1] - corners[0]).cross(corners[2] - corners[0]), Vec3::Z);
}

#[test]
fn vertices_with_no_joint_stay_where_they_were_bound() {
    let libraries = triangle() + &skin("tri", &[("hips", [0.0; 3])], "1 0 2", "0 0 0 1 -1 1");
    let nodes = format!(r#"<node sid="hips"><translate>0 0 2</translate></node>{}"#, wearer(""));
    let file = read(&document(&libraries, &nodes));
    assert_corners(&file.corners(None), &[[0.0, 0.0, 2.0], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]);
    assert!(file.report.has("vertices-unweighted"));
}

#[test]
fn a_weighted_joint_with_no_node_is_added_where_it_was_bound() {
    let libraries = triangle()
        + &skin("tri", &[("unused", [0.0; 3]), ("mHead", [0.0, 2.0, 0.0])], "1 1 1", "1 0 1 0 1 0");
    let file = read(&document(&libraries, &wearer("")));
    assert_corners(&file.corners(None), &AT_REST);
    assert_near(file.world("mHead", None).translation, [0.0, 2.0, 0.0]);
    assert!(file.report.has("joint-without-node") && file.asset.nodes.len() == 2);
}
