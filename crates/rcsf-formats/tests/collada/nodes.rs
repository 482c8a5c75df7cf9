//! Transform stacks, instances, units and axes.

use glam::DVec3;
use rcsf_scene::{Axis, NodeKind};

use crate::fixture::{SHOWN, assert_corners, assert_near, document, read, triangle};

#[test]
fn transforms_apply_from_the_last_to_the_first() {
    let cases = [
        ("<translate>1 2 3</translate><rotate>0 0 2 90</rotate><scale>2 2 2</scale>", [1.0, 4.0, 3.0]),
        ("<rotate>0 0 1 90</rotate><translate>1 0 0</translate>", [0.0, 2.0, 0.0]),
        ("<matrix>0 -1 0 5 1 0 0 6 0 0 1 7 0 0 0 1</matrix>", [5.0, 7.0, 7.0]),
        ("<lookat>2 0 0 0 0 0 0 1 0</lookat>", [2.0, 0.0, -1.0]),
        ("<translate>0,5 <!-- metres --> 1e0 +2</translate><rotate>0 0 0 0</rotate>", [1.5, 1.0, 2.0]),
    ];
    for (stack, expected) in cases {
        let file = read(&document("", &format!(r#"<node id="a">{stack}</node>"#)));
        assert_near(file.world("a", None).transform_point3(DVec3::X), expected);
        assert!(file.report.findings().is_empty());
    }
}

#[test]
fn what_is_lost_is_named() {
    let nodes = r##"<node id="a"><skew>45 0 1 0 1 0 0</skew><translate>1.#QNAN 0 0</translate>
<instance_light url="#sun"/><instance_node url="props.dae#hat"/></node>"##;
    let report = read(&document("", nodes)).report;
    assert!(report.has("shear-dropped") && report.has("numbers-replaced"));
    assert!(format!("{report:?}").contains("lights, props.dae#hat"));
}

#[test]
fn a_node_is_called_by_its_name_or_else_its_id() {
    let file = read(&document("", r#"<node id="a_1" name="a:1" type="JOINT"><node id="b"/></node>"#));
    let nodes: Vec<_> = file.asset.nodes.iter().map(|node| (&*node.name, node.kind)).collect();
    assert_eq!(nodes, [("a:1", NodeKind::Bone), ("b", NodeKind::Plain)]);
}

#[test]
fn the_unit_and_up_axis_are_applied_and_recorded() {
    for (name, axis, top) in
        [("X_UP", Axis::X, "200 0 0"), ("Y_UP", Axis::Y, "0 200 0"), ("Z_UP", Axis::Z, "0 0 200")]
    {
        let header = format!(r#"<asset><unit meter="0.01"/><up_axis> {name} </up_axis></asset>"#);
        let file = read(&document(&header, &format!(r#"<node id="a"><translate>{top}</translate></node>"#)));
        assert_near(file.world("a", None).translation, [0.0, 2.0, 0.0]);
        assert_eq!((file.asset.space.unit, file.asset.space.up), (Some(0.01), Some(axis)));
    }
}

#[test]
fn instances_of_a_node_are_copies_that_share_its_mesh() {
    let libraries = triangle() + &format!("<library_nodes>{SHOWN}</library_nodes>");
    let nodes = r##"<node><instance_node url="#body"/></node><node><translate>0 0 5</translate><instance_node url="#body"/></node>"##;
    let file = read(&document(&libraries, nodes));
    assert_eq!((file.asset.nodes.len(), file.asset.meshes.len()), (4, 1));
    assert_corners(&file.corners(None)[2..4], &[[0.0, 1.0, 0.0], [0.0, 0.0, 5.0]]);
}
