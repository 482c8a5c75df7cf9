//! RCSF's axes: +Y along the bone, and the roll of its table, carried to the rig's own pose.

use std::collections::HashMap;

use glam::{DQuat, DVec3};
use rcsf_scene::{NodeId, Placement, rotation_angle};
use rcsf_skeleton::{Finger, Joint, Part, Segment};

use crate::geometry::{arc, best_by, degrees_between};
use crate::rules::pose::clear_end;
use crate::rules::table::BONE_AXES;
use crate::rules::{Cast, Frame, Violations};

/// Degrees between +Y and a bone that has a clear end.
const ALONG_WITHIN: f64 = 20.0;
/// Degrees of roll, and of aim for the other bones. Past this, an axis is nearer another.
const TURNED_WITHIN: f64 = 45.0;
/// Degrees of roll for a thumb, which is modelled anywhere between flat and opposed.
const THUMB_WITHIN: f64 = 65.0;
/// Degrees that a digit's last bone may be curled. No joint shows where it points, so only its roll can be judged.
const CURL_WITHIN: f64 = 110.0;
/// A bone shorter than this many metres has no direction.
const SHORTEST: f64 = 1e-3;

/// How far a joint's axes are from what they may be, in degrees.
#[derive(Clone, Copy)]
struct Off {
    aim: f64,
    roll: f64,
    /// The most that each may be.
    within: [f64; 2],
}

impl Off {
    /// Above 1 is a fault.
    fn share(self) -> f64 {
        (self.aim / self.within[0]).max(self.roll / self.within[1])
    }
}

/// A joint's axes are right if they are in the rest pose or in the T-pose. The rest pose needs no humanoid, and
/// the T-pose serves a rig that rests with its limbs bent and rolled.
pub(super) fn check(cast: &Cast<'_>, frame: Frame, found: &mut Violations<'_>) {
    let subject = cast.subject;
    let at_rest = measure(cast, &subject.rest, frame.0);
    let in_t_pose = subject.body.map(|body| measure(cast, body.t_pose(), DQuat::IDENTITY));
    for (joint, &node) in &cast.roles {
        let measures = [Some(&at_rest), in_t_pose.as_ref()].into_iter().filter_map(|offs| offs?.get(joint));
        let Some(off) = best_by(measures, |off| -off.share()).filter(|off| off.share() > 1.0) else {
            continue;
        };
        let message = if off.aim > off.within[0] {
            format!("its +Y is {:.0} degrees off its bone", off.aim)
        } else {
            format!("its axes are rolled {:.0} degrees about its bone", off.roll)
        };
        found.add(&BONE_AXES, node, message);
    }
}

fn measure(cast: &Cast<'_>, pose: &[Placement], frame: DQuat) -> HashMap<Joint, Off> {
    let roles: HashMap<NodeId, Joint> = cast.roles.iter().map(|(&joint, &node)| (node, joint)).collect();
    // For each node, two turns from the table's frames: by the limbs above it, and by the last bone of any kind.
    let mut carried = vec![[frame; 2]; pose.len()];
    let mut offs = HashMap::new();
    for &node in cast.subject.hierarchy.order() {
        let above = cast.subject.hierarchy.parent(node).map_or([frame; 2], |parent| carried[parent]);
        carried[node] = above;
        let Some(&joint) = roles.get(&node) else { continue };
        let (nominal, actual) = (joint.rest_rotation(), pose[node].rotation);
        let bone = |end: Joint| {
            Some(pose[cast.node(end)?].position - pose[node].position).filter(|bone| bone.length() > SHORTEST)
        };
        let is_clear =
            joint.twist().is_none() && clear_end(joint.part()).and_then(|end| bone(end.into())).is_some();
        let bones: Vec<DVec3> = ends(joint).into_iter().filter_map(bone).collect();
        let aimed = |turn: DQuat, bone: DVec3| arc(turn * nominal * DVec3::Y, bone) * turn;
        if let Some(&bone) = bones.first() {
            carried[node] = [if is_clear { aimed(above[0], bone) } else { above[0] }, aimed(above[0], bone)];
        }

        let is_thumb = matches!(joint.part(), Part::Digit(_, digit, _) if digit.finger == Finger::Thumb);
        let within = [
            match joint.part() {
                _ if is_clear => ALONG_WITHIN,
                Part::Digit(..) if bones.is_empty() => CURL_WITHIN,
                _ => TURNED_WITHIN,
            },
            if is_thumb { THUMB_WITHIN } else { TURNED_WITHIN },
        ];
        let along_a_bone =
            above.into_iter().flat_map(|turn| bones.iter().map(move |&bone| aimed(turn, bone)));
        let allowed = along_a_bone.chain(above.into_iter().filter(|_| !is_clear)).map(|turn| {
            let (wanted, along) = (turn * nominal, actual * DVec3::Y);
            let roll = rotation_angle(arc(wanted * DVec3::Y, along) * wanted, actual).to_degrees();
            Off { aim: degrees_between(wanted * DVec3::Y, along), roll, within }
        });
        offs.extend(best_by(allowed, |off| -off.share()).map(|off| (joint, off)));
    }
    offs
}

/// The joints that a bone may end at, the nearest first.
fn ends(joint: Joint) -> Vec<Joint> {
    if joint.twist().is_some() {
        return Vec::new();
    }
    let parts = match joint.part() {
        Part::Hips => vec![Part::Spine],
        Part::Spine => vec![Part::Chest, Part::Neck],
        Part::Chest => vec![Part::Neck, Part::Head],
        Part::Neck => vec![Part::Head],
        Part::Shoulder(side) => vec![Part::UpperArm(side)],
        Part::Hand(side) => [Finger::Middle, Finger::Index]
            .map(|finger| Part::finger(side, finger, Segment::Proximal))
            .to_vec(),
        Part::Foot(side) => vec![Part::Toes(side)],
        Part::Toes(side) => vec![Part::ToesTip(side)],
        Part::Digit(side, digit, segment) => {
            let later = digit.finger.segments().iter().filter(|&&next| next > segment);
            later.map(|&next| Part::Digit(side, digit, next)).collect()
        }
        part => Vec::from_iter(clear_end(part)),
    };
    let next = joint.number().checked_add(1).map(|number| joint.numbered(number));
    next.into_iter().chain(parts.into_iter().map(Joint::new)).collect()
}
