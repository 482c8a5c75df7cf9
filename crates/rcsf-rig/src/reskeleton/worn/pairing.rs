//! Which of Bento's joints a character gets, and where those of its trunk lie.

use glam::DVec3;
use rcsf_humanoid::LimbKind;
use rcsf_humanoid::geometry::{best_by, fraction_along};
use rcsf_scene::NodeId;
use rcsf_skeleton::bento::Stock;
use rcsf_skeleton::{Digit, Finger, Joint, Part, Segment, Side, Standard};

use super::super::pairing::Pairing;
use super::super::subject::Subject;
use super::names::stock_joints;

/// Hips that are farther than this share of a leg from between the thighs are a root, and no pivot for the body.
const FARTHEST_PELVIS: f64 = 0.3;
/// The joint that a rig calls its chest is taken over one that is up to this share of the trunk better placed.
const CHEST_BONUS: f64 = 0.1;

/// Pairs the rows that do not simply go by their roles.
pub(in crate::reskeleton) fn pair_first(pairing: &mut Pairing, subject: &Subject<'_>, table: &Standard) {
    let (asset, body) = (subject.rig.asset, subject.rig.body);
    let named = stock_joints(asset, &subject.is_joint, &subject.is_weighted).unwrap_or_default();
    for (node, joint) in asset.node_ids().zip(named) {
        pairing.pair(joint.and_then(|joint| table.row_named(Stock::get().joints[joint].name)), Some(node));
    }
    pair_spine(pairing, subject, table);
    for side in Side::BOTH {
        let middle_toe = Part::Digit(side, Digit::of_foot(Finger::Middle), Segment::Proximal);
        pairing.pair(table.row(Part::Toes(side)), body.node(Part::Toes(side)).or(body.node(middle_toe)));
    }
}

/// Stock animations bend the back at two joints, so those two are taken that lie where the stock ones do.
fn pair_spine(pairing: &mut Pairing, subject: &Subject<'_>, table: &Standard) {
    let (body, pose, stock) = (subject.rig.body, &subject.t_pose, Stock::get());
    let mut spine = body.series(&[Part::Spine, Part::Chest]);
    spine.retain(|&node| Some(node) != pelvis_joint(subject));
    let [left, right] = Side::BOTH.map(|side| pose[body.limb(LimbKind::Arm, side)[0]].position);
    let height = |name: &str| stock.joints[stock.index(name)].world.translation.z;
    let misfit = |node: NodeId, name: &str| {
        let wanted = (height(name) - height("mHipLeft")) / (height("mShoulderLeft") - height("mHipLeft"));
        let is_called_so = name == "mChest" && body.node(Part::Chest) == Some(node);
        (fraction_along(pose[node].position, body.pelvis(pose), left.midpoint(right)) - wanted).abs()
            - CHEST_BONUS * f64::from(is_called_so)
    };
    // A lone joint carries the shoulders, as the chest does.
    let chest = best_by(usize::from(spine.len() > 1)..spine.len(), |&place| -misfit(spine[place], "mChest"));
    let Some(chest) = chest else { return };
    pairing.pair(table.row(Part::Chest), Some(spine[chest]));
    pairing.pair(table.row(Part::Spine), best_by(&spine[..chest], |&&node| -misfit(node, "mTorso")).copied());
}

/// The first joint of a long spine, if that is nearer to the thighs than the hips are.
fn pelvis_joint(subject: &Subject<'_>) -> Option<NodeId> {
    let (body, pose) = (subject.rig.body, &subject.t_pose);
    let gap = |node: NodeId| pose[node].position.distance(body.pelvis(pose));
    match body.series(&[Part::Spine, Part::Chest])[..] {
        [first, _, _, ..] if gap(first) < gap(body.hips()) => Some(first),
        _ => None,
    }
}

/// To the rows that are paired, adds the rest of the body, those of a body that it is worn with, and all their ancestors.
pub(in crate::reskeleton) fn wanted_rows(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
) -> Vec<bool> {
    let is_wanted = |(joint, node): (&rcsf_skeleton::StandardJoint, &Option<NodeId>)| match joint.role {
        _ if joint.worn.is_some() => true,
        Some(role) if is_of_the_frame(role) => true,
        // End markers lie anywhere.
        Some(role) if matches!(role.part(), Part::ToesTip(_)) => {
            node.is_some_and(|node| subject.has_flesh(node))
        }
        _ => node.is_some(),
    };
    table.with_ancestors(table.joints.iter().zip(&pairing.nodes).map(is_wanted).collect())
}

/// Whether stock animations turn a joint or the viewer measures the body by it, so that it must fit the character.
pub(super) fn is_of_the_frame(role: Joint) -> bool {
    role.is_core() || matches!(role.part(), Part::Toes(_))
}

/// Corrects the rows' places in the T-pose: the pelvis is where the body turns, and an added foot is on the sole.
pub(in crate::reskeleton) fn place(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
    places: &mut [DVec3],
) {
    let (body, pose) = (subject.rig.body, &subject.t_pose);
    let own =
        pelvis_joint(subject).filter(|&node| pairing.rows[node].is_none()).or(pairing.nodes[Stock::PELVIS]);
    let is_near =
        |place: &DVec3| place.distance(body.pelvis(pose)) < FARTHEST_PELVIS * body.limb_length(LimbKind::Leg);
    places[Stock::PELVIS] = own.map(|node| pose[node].position).filter(is_near).unwrap_or(body.pelvis(pose));
    for foot in Side::BOTH.into_iter().filter_map(|side| table.row(Part::Toes(side))) {
        if pairing.nodes[foot].is_none() {
            places[foot].y = subject.stands_at.y;
        }
    }
}
