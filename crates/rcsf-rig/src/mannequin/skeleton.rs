//! Where the mannequin's joints are. The proportions are those of an average adult.

use glam::{DAffine3, DVec3};
use rcsf_scene::{Asset, Node, NodeId, NodeKind, Skin, Transform};
use rcsf_skeleton::{Joint, Part, Side::Left};

use super::{NAME, hand};

pub(super) const HIPS: Joint = Joint::new(Part::Hips);
pub(super) const SPINE: Joint = Joint::new(Part::Spine);
pub(super) const CHEST: Joint = Joint::new(Part::Chest);
pub(super) const UPPER_CHEST: Joint = CHEST.numbered(1);
pub(super) const NECK: Joint = Joint::new(Part::Neck);
pub(super) const HEAD: Joint = Joint::new(Part::Head);
pub(super) const SHOULDER: Joint = Joint::new(Part::Shoulder(Left));
pub(super) const UPPER_ARM: Joint = Joint::new(Part::UpperArm(Left));
pub(super) const UPPER_ARM_TWIST: Joint = UPPER_ARM.with_twist(Some(0));
pub(super) const LOWER_ARM: Joint = Joint::new(Part::LowerArm(Left));
pub(super) const LOWER_ARM_TWIST: Joint = LOWER_ARM.with_twist(Some(0));
pub(super) const HAND: Joint = Joint::new(Part::Hand(Left));
pub(super) const UPPER_LEG: Joint = Joint::new(Part::UpperLeg(Left));
pub(super) const LOWER_LEG: Joint = Joint::new(Part::LowerLeg(Left));
pub(super) const FOOT: Joint = Joint::new(Part::Foot(Left));
pub(super) const TOES: Joint = Joint::new(Part::Toes(Left));

/// The midline and the left side without its digits, in millimetres, each joint after its parent.
const PLACES: [(Joint, [i16; 3]); 18] = [
    (HIPS, [0, 965, 0]),
    (SPINE, [0, 1055, 0]),
    (CHEST, [0, 1165, 0]),
    (UPPER_CHEST, [0, 1290, 0]),
    (NECK, [0, 1490, -15]),
    (HEAD, [0, 1590, -5]),
    (Joint::new(Part::Eye(Left)), [32, 1645, 72]),
    (SHOULDER, [25, 1420, -15]),
    (UPPER_ARM, [180, 1420, -15]),
    (UPPER_ARM_TWIST, [320, 1420, -15]),
    (LOWER_ARM, [465, 1420, -15]),
    (LOWER_ARM_TWIST, [590, 1420, -15]),
    (HAND, [720, 1420, -15]),
    (UPPER_LEG, [90, 915, 0]),
    (LOWER_LEG, [90, 495, 0]),
    (FOOT, [90, 80, 0]),
    (TOES, [90, 22, 132]),
    (Joint::new(Part::ToesTip(Left)), [90, 22, 200]),
];

/// Where a joint of [`PLACES`] is, in millimetres.
pub(super) fn place(joint: Joint) -> DVec3 {
    let row = PLACES.iter().find(|row| row.0 == joint).expect("shells name only joints of the skeleton");
    row.1.map(f64::from).into()
}

/// Every joint after its parent, with its place in metres.
pub(crate) fn joint_places() -> Vec<(Joint, DVec3)> {
    let mut places: Vec<_> = PLACES.iter().map(|row| (row.0, place(row.0))).chain(hand::joints()).collect();
    let sided = places.iter().filter(|(joint, _)| joint.side().is_some());
    let right: Vec<_> = sided.map(|(joint, place)| (joint.mirrored(), place.with_x(-place.x))).collect();
    places.extend(right);
    places.into_iter().map(|(joint, place)| (joint, place / 1000.0)).collect()
}

/// Gives an empty Asset the joints and their skin. Returns the joint of each node, which is also its slot.
pub(super) fn add_to(asset: &mut Asset) -> Vec<Joint> {
    let places = joint_places();
    let joints: Vec<Joint> = places.iter().map(|row| row.0).collect();
    let slot = |joint: Joint| joints.iter().position(|&other| other == joint);
    let mut skin = Skin { name: NAME.into(), skeleton: Some(NodeId(0)), ..Skin::default() };
    for (joint, place) in places {
        let world = DAffine3::from_rotation_translation(joint.rest_rotation(), place);
        let parent = joint.parent_among(|other| slot(other).is_some()).and_then(slot);
        let local = parent.map_or(world, |parent| skin.inverse_binds[parent] * world);
        let rest = Transform { scale: DVec3::ONE, ..Transform::from_affine(&local) };
        let node = Node { name: joint.to_string(), kind: NodeKind::Bone, rest, ..Node::default() };
        skin.joints.push(asset.add_node(node, parent.map(NodeId)));
        skin.inverse_binds.push(world.inverse());
    }
    asset.skins.push(skin);
    joints
}
