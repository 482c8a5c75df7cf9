//! Where each of Bento's joints lies, and how it is turned, in the pose that a body was modelled in.
//!
//! A joint's turn is from its stock bone to the body's. Taking the turns away again gives the viewer's T-pose.

use glam::{DQuat, DVec3};
use rcsf_humanoid::geometry::{align, arc, median, quantile};
use rcsf_scene::{Placement, rotation_angle};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side, Standard};

use super::super::pairing::Pairing;
use super::super::subject::Subject;
use super::pairing::is_of_the_frame;

/// A foot that is turned out by fewer degrees than this stands so by nature, and one past it was posed.
const NATURAL_TOE_OUT: f64 = 15.0;
/// Knuckles that are closer than this share of the palm's length show no roll.
const NARROWEST_PALM: f64 = 0.1;
/// Clothes whose limb joints are within this share of a limb of the body's were modelled on it: 7 mm on an adult.
const SAME_BODY: f64 = 0.01;

/// Fewer joints than this lie on a body's in any pose.
const FEWEST_JOINTS: usize = 3;

/// Settles each row's frame in body space. They come in turned as the body is from RCSF's T-pose.
pub(in crate::reskeleton) fn bind(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
    frames: &mut [Placement],
) {
    let (stock, fits_body) = (&pairing.nominal.places, shift_to_body(subject, table, pairing).is_some());
    let from_t_pose: Vec<DQuat> = frames
        .iter()
        .zip(&table.joints)
        .map(|(frame, joint)| frame.rotation * joint.axes.conjugate())
        .collect();
    let leads_on = table.with_ancestors(pairing.nodes.iter().map(Option::is_some).collect());
    let mut turns: Vec<DQuat> = Vec::new();
    for (row, joint) in table.joints.iter().enumerate() {
        let (above, part) = (joint.parent.unwrap_or(row), joint.role.map(Joint::part));
        let of_parent = joint.parent.map_or(DQuat::IDENTITY, |parent| turns[parent]);
        let is_placed = pairing.nodes[row].is_some()
            || joint.role.is_some_and(is_of_the_frame)
            || (leads_on[row] && matches!(part, Some(Part::Digit(..))));
        if !is_placed {
            frames[row].position = frames[above].position + of_parent * (stock[row] - stock[above]);
        }
        // Its own bend in the parent, which RCSF's T-pose took out, on top of the parent's turn.
        let carried = of_parent * from_t_pose[above].conjugate() * from_t_pose[row];
        let bones = |end: usize| (stock[end] - stock[row], frames[end].position - frames[row].position);
        let aimed = |turn: DQuat, end: Option<usize>| {
            end.map(bones).map_or(turn, |(usual, own)| arc(turn * usual, own) * turn)
        };
        let turn = match part {
            Some(part) if part.limb_end().is_some() => {
                aimed(from_t_pose[row], part.limb_end().and_then(|end| table.row(end)))
            }
            Some(Part::Hand(side)) => palm(table, pairing, side, bones).unwrap_or(from_t_pose[row]),
            Some(Part::Digit(..)) if is_placed => {
                let next = (row + 1..frames.len()).find(|&next| table.joints[next].parent == Some(row));
                aimed(carried, next.filter(|&next| leads_on[next] && table.joints[next].role.is_some()))
            }
            Some(Part::Foot(_)) => Some(from_t_pose[row])
                .filter(|&turn| rotation_angle(turn, DQuat::IDENTITY).to_degrees() > NATURAL_TOE_OUT)
                .unwrap_or_default(),
            // The curve of a spine and the slope of a collar are anatomy, and no pose.
            _ => of_parent,
        };
        let own = Placement { rotation: turn.normalize(), ..frames[row] };
        let bound = joint.worn.and_then(|worn| worn.bound).filter(|_| fits_body).unwrap_or(own);
        turns.push(bound.rotation);
        frames[row] = Placement { rotation: bound.rotation * joint.axes, ..bound };
    }
}

/// The turn that aims a wrist at its middle knuckle, and rolls it by the line from the first knuckle to the last.
fn palm(
    table: &Standard,
    pairing: &Pairing,
    side: Side,
    bones: impl Fn(usize) -> (DVec3, DVec3),
) -> Option<DQuat> {
    let knuckle = |finger: Finger| {
        table
            .row(Part::finger(side, finger, Segment::Proximal))
            .filter(|&row| pairing.nodes[row].is_some())
            .map(&bones)
    };
    let (index, middle, little) =
        (knuckle(Finger::Index)?, knuckle(Finger::Middle)?, knuckle(Finger::Pinky)?);
    let across = (index.0 - little.0, index.1 - little.1);
    (across.1.length() > NARROWEST_PALM * middle.1.length())
        .then(|| align([middle.0, across.0], [middle.1, across.1]))
}

/// The move that puts clothes on the body that they are to be worn with, if they were modelled on it. A file with no
/// feet cannot tell where the floor is.
pub(in crate::reskeleton) fn shift_to_body(
    subject: &Subject<'_>,
    table: &Standard,
    pairing: &Pairing,
) -> Option<DVec3> {
    let gap = |(joint, node): (&rcsf_skeleton::StandardJoint, &Option<rcsf_scene::NodeId>)| {
        let (bound, node) = (joint.worn?.bound?, (*node)?);
        Some((bound.position - subject.resting[node].position, subject.has_flesh(node)))
    };
    let mut gaps: Vec<(DVec3, bool)> = table.joints.iter().zip(&pairing.nodes).filter_map(gap).collect();
    // The bind of a joint that nothing follows may be anything.
    if gaps.iter().filter(|gap| gap.1).count() >= FEWEST_JOINTS {
        gaps.retain(|gap| gap.1);
    }
    let along = |axis: usize| median(gaps.iter().map(|gap| gap.0[axis]));
    let shift = DVec3::new(along(0)?, along(1)?, along(2)?);
    // The pelvis, and the spine joints that were chosen, may differ.
    let most = quantile(gaps.iter().map(|gap| gap.0.distance(shift)).collect(), 0.75)?;
    (most < SAME_BODY * subject.size).then_some(shift)
}
