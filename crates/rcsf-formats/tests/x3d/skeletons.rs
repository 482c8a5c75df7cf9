//! Transforms, joints and skins.

use glam::{DAffine3, DQuat, DVec3};
use rcsf_scene::NodeKind;

use crate::fixture::*;

#[test]
fn nested_transforms_follow_the_specification_s_formula() {
    let fields = "translation='1 2 3' center='0.5 -1 2' rotation='1 2 2 0.7' scale='2 3 0.5' scaleOrientation='0 3 4 1.1'";
    let (asset, _) = read(&scene(&format!(
        "<Transform {fields}><HAnimJoint {fields}>{TRIANGLE}</HAnimJoint></Transform>"
    )));
    let center = DAffine3::from_translation(DVec3::new(0.5, -1.0, 2.0));
    let axes = DAffine3::from_quat(DQuat::from_axis_angle(DVec3::new(0.0, 0.6, 0.8), 1.1));
    let one = DAffine3::from_translation(DVec3::new(1.0, 2.0, 3.0))
        * center
        * DAffine3::from_axis_angle(DVec3::new(1.0, 2.0, 2.0) / 3.0, 0.7)
        * axes
        * DAffine3::from_scale(DVec3::new(2.0, 3.0, 0.5))
        * axes.inverse()
        * center.inverse();
    let wanted = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|point| (one * one).transform_point3(point));
    assert_near(&corners(&asset, &asset.rest_pose()), &wanted);
}

#[test]
fn joints_are_named_once_and_stand_at_their_centres() {
    let (asset, report) = read(&arm("<HAnimJoint USE='Elbow'/>", "").replace("name='l_elbow'", ""));
    let bones: Vec<_> =
        asset.nodes.iter().filter(|node| node.kind == NodeKind::Bone).map(|node| &node.name).collect();
    assert_eq!(bones, ["humanoid_root", "Elbow"]);
    assert_near(&[world(&asset, &asset.rest_pose())[node(&asset, "Elbow")].translation], &[[1.0, 1.0, 0.0]]);
    assert_eq!(report.findings(), []);
}

#[test]
fn units_apply_to_lengths_and_angles() {
    let head = "<head><unit category='length' name='cm' conversionFactor='0.01'/>
        <unit category='angle' name='degree' conversionFactor='0.0174532925'/></head><Scene>";
    let (asset, _) =
        read(&arm("", "").replace("<Scene>", head).replace("DEF='Elbow'", "DEF='Elbow' rotation='0 0 1 90'"));
    assert_eq!(asset.space.unit, Some(0.01));
    assert_near(
        &corners(&asset, &asset.rest_pose()),
        &[[0.0, 0.01, 0.0], [0.01, 0.02, 0.0], [0.005, 0.015, 0.0]],
    );
}

#[test]
fn binding_positions_move_the_skin_into_its_joints() {
    let (asset, _) = read(&arm("", "").replace("DEF='Body'", "jointBindingPositions='0 0 0, 0 0 2'"));
    assert_near(&corners(&asset, &asset.rest_pose()), &[[0.0, 1.0, 0.0], [2.0, 1.0, 2.0], [1.0, 2.0, 1.0]]);
}

#[test]
fn a_point_with_no_weight_stays_with_the_humanoid() {
    let text = arm("", "")
        .replace("Index='0 2'", "Index='7 2'")
        .replace("DEF='Root'", "DEF='Root' translation='0 0 5'");
    let (asset, report) = read(&text.replace("DEF='Body'", "scale='2 2 2'"));
    assert_near(&corners(&asset, &asset.rest_pose())[..2], &[[0.0, 2.0, 0.0], [4.0, 2.0, 10.0]]);
    assert!(report.has("vertices-unweighted") && report.has("x3d-lists-repaired"));
}

#[test]
fn prototypes_of_version_1_are_joints() {
    let (asset, _) = read(&scene(&format!(
        "<ProtoInstance name='Humanoid'><fieldValue name='humanoidBody'>
          <ProtoInstance name='Joint'><fieldValue name='name' value='HumanoidRoot'/><fieldValue name='center' value='0 1 0'/>
            <fieldValue name='children'>{TRIANGLE}</fieldValue></ProtoInstance></fieldValue></ProtoInstance>"
    )));
    let root = &asset.nodes[node(&asset, "HumanoidRoot")];
    assert_eq!((root.kind, root.rest.translation), (NodeKind::Bone, DVec3::Y));
    assert_near(&corners(&asset, &asset.rest_pose()), &[DVec3::ZERO, DVec3::X, DVec3::Y]);
}

#[test]
fn scenery_and_other_files_are_left_out_and_named() {
    let (asset, report) =
        read(&arm("<Inline url='hat.x3d'/>", &format!("<Transform>{TRIANGLE}</Transform>")));
    assert_eq!(asset.meshes.len(), 1);
    assert!(report.has("x3d-scenery-dropped") && report.has("x3d-not-read"));
}
