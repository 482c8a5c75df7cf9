//! The stock Bento skeleton.

use glam::DVec3;
use rcsf_skeleton::bento::{Platform, Stock, StockKind, VIEWER_TO_BODY, Worn};

#[test]
fn it_has_every_joint_and_alias() {
    let stock = Stock::get();
    let count = |kind| stock.joints.iter().filter(|joint| joint.kind == kind).count();
    assert_eq!([StockKind::Bone, StockKind::Volume, StockKind::Attachment].map(count), [133, 26, 55]);
    let is_alias_of_a_bone = |name: &&str| {
        let joint = &stock.joints[stock.index(name)];
        joint.kind == StockKind::Bone && joint.name != *name
    };
    assert_eq!(stock.names().filter(is_alias_of_a_bone).count(), 153);
    assert!(stock.on_the_body().iter().skip(1).all(|joint| joint.parent.is_some()));
}

#[test]
fn letter_case_tells_joints_apart_and_a_space_may_be_an_underscore() {
    let name = |name| Stock::get().find(name).map(|joint| Stock::get().joints[joint].name);
    assert_eq!(["chest", "CHEST", "Chest"].map(name), ["mChest", "CHEST", "Chest"].map(Some));
    assert_eq!(["Left Hand", "Left_Hand", "mchest"].map(name), [Some("Left_Hand"), Some("Left_Hand"), None]);
}

#[test]
fn each_platform_has_its_own_map_of_the_axes() {
    let point = DVec3::new(1.0, 2.0, 3.0);
    assert!((VIEWER_TO_BODY * point).abs_diff_eq(DVec3::new(2.0, 3.0, 1.0), 1e-12));
    assert!((Platform::SecondLife.to_world() * point).abs_diff_eq(DVec3::new(1.0, 3.0, -2.0), 1e-12));
}

#[test]
fn the_stock_body_needs_no_pelvis_offset_and_one_on_heels_does() {
    let (stock, mut positions) = (Stock::get(), Worn::default().positions());
    assert_eq!(stock.pelvis_offset(&positions), 0.0);
    positions[Stock::PELVIS].z += 0.07;
    assert!((stock.pelvis_offset(&positions) - 0.07).abs() < 1e-12);
}
