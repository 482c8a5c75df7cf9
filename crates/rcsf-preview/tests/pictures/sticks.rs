//! Stick figures.

use glam::{DVec3, Quat};
use image::RgbImage;
use rcsf_preview::{Settings, Subject};
use rcsf_scene::{Asset, Node, NodeId, NodeKind, Target, Transform};
use rcsf_skeleton::Side;

use crate::fixtures::*;

const HIPS: NodeId = NodeId(0);
const LEFT_LEG: NodeId = NodeId(1);
const LEFT_FOOT: NodeId = NodeId(2);
const RIGHT_LEG: NodeId = NodeId(3);

fn add_joint(asset: &mut Asset, kind: NodeKind, parent: Option<NodeId>, offset: [f64; 3]) -> NodeId {
    asset.add_node(Node { kind, rest: Transform::from_translation(offset.into()), ..Node::default() }, parent)
}

/// Hips, two legs and a spine, standing at `x`.
fn body(kind: NodeKind, x: f64) -> Asset {
    let mut asset = Asset::default();
    add_joint(&mut asset, kind, None, [x, 1.0, 0.0]);
    for side in [1.0, -1.0] {
        let leg = add_joint(&mut asset, kind, Some(HIPS), [0.2 * side, -0.1, 0.0]);
        add_joint(&mut asset, kind, Some(leg), [0.0, -0.8, 0.0]);
    }
    add_joint(&mut asset, kind, Some(HIPS), [0.0, 0.7, 0.0]);
    asset
}

fn sided(asset: &Asset) -> Subject<'_> {
    let mut sides = vec![None; asset.nodes.len()];
    (sides[LEFT_LEG], sides[RIGHT_LEG]) = (Some(Side::Left), Some(Side::Right));
    Subject { sides, ..Subject::new(asset, "") }
}

fn blue([red, _, blue]: [u8; 3]) -> bool {
    i32::from(blue) - i32::from(red) > 60
}

fn orange([red, green, blue]: [u8; 3]) -> bool {
    self::blue([blue, green, red])
}

fn front_of(subject: Subject<'_>, settings: &Settings) -> RgbImage {
    views(&[subject], settings, 4).swap_remove(0)
}

#[test]
fn left_is_blue_and_right_is_orange_whether_or_not_nodes_are_flagged() {
    for kind in [NodeKind::Bone, NodeKind::Plain] {
        let view = front_of(sided(&body(kind, 0.0)), &settings());
        let (left, right, middle) = (places(&view, blue), places(&view, orange), view.width() as f32 / 2.0);
        assert!(left.len() > 30 && left.iter().all(|place| place.x > middle - 2.0));
        assert!(right.len() > 30 && right.iter().all(|place| place.x < middle + 2.0));
    }
}

#[test]
fn an_end_site_is_drawn_and_a_plain_node_among_bones_is_not() {
    let plain = front(&body(NodeKind::Bone, 0.0));
    for (kind, drawn) in [(NodeKind::EndSite, true), (NodeKind::Plain, false)] {
        let mut asset = body(NodeKind::Bone, 0.0);
        add_joint(&mut asset, kind, Some(HIPS), [0.3, 0.3, 0.0]);
        assert_eq!(front(&asset) != plain, drawn);
    }
}

#[test]
fn a_root_left_at_the_origin_is_not_drawn_nor_are_its_ik_targets() {
    let free = body(NodeKind::Bone, 3.0);
    let mut rooted = free.clone();
    let root = add_joint(&mut rooted, NodeKind::Bone, None, [0.0; 3]);
    rooted.nodes[root].children.push(HIPS);
    let ik_root = add_joint(&mut rooted, NodeKind::Bone, Some(root), [0.0; 3]);
    add_joint(&mut rooted, NodeKind::Bone, Some(ik_root), [3.0, 0.1, 0.0]);
    for follow in [None, Some(HIPS)] {
        let [rooted, free] =
            [&rooted, &free].map(|asset| front_of(Subject { follow, ..sided(asset) }, &settings()));
        assert!(rooted == free);
    }
}

#[test]
fn hips_at_the_origin_keep_their_bones() {
    let mut asset = body(NodeKind::Bone, 0.0);
    asset.nodes[HIPS].rest.translation = DVec3::ZERO;
    let spine = places(&front(&asset), |pixel| pixel[2] < 170).into_iter().filter(|place| place.y < 50.0);
    assert!(spine.count() > 30);
}

#[test]
fn joints_that_are_not_joined_show_as_balls() {
    let mut asset = body(NodeKind::Bone, 0.0);
    asset.nodes.iter_mut().for_each(|node| node.children.clear());
    asset.nodes[LEFT_LEG].rest.translation.y = 0.5;
    assert!(!places(&front_of(sided(&asset), &Settings { cell_size: 240, ..settings() }), blue).is_empty());
}

#[test]
fn roll_shows_even_at_a_joint_with_nothing_beyond_it() {
    let asset = body(NodeKind::Bone, 0.0);
    let keys = [Quat::IDENTITY.to_array(), Quat::from_rotation_y(std::f32::consts::PI).to_array()].concat();
    for joint in [LEFT_LEG, LEFT_FOOT] {
        let clip = clip(Target::Rotation(joint), &[0.0, 1.0], &keys);
        let subject = Subject { clip: Some(&clip), focus: Some(joint), ..sided(&asset) };
        let views = views(&[subject], &Settings { frames: Some(2), ..settings() }, 2);
        let deep_blue = |view| places(view, |pixel| blue(pixel) && pixel[0] < 80).len();
        assert!(deep_blue(&views[1]) > deep_blue(&views[0]) + 50, "{joint:?}");
    }
}

#[test]
fn joints_show_through_a_mesh_only_when_asked() {
    let mut asset = body(NodeKind::Bone, 0.0);
    add_square(&mut asset, DVec3::Z * 0.2, unlit(GREEN));
    for skeleton in [false, true] {
        let view = front_of(sided(&asset), &Settings { skeleton, cell_size: 240, ..settings() });
        assert_eq!(!places(&view, orange).is_empty(), skeleton);
    }
}
