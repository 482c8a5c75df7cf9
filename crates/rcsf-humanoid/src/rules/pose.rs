//! Which way a body faces, and how it holds its limbs at rest.

use glam::{DQuat, DVec3};
use rcsf_scene::{Code, NodeId};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side};

use super::{Cast, Rule, Violations};
use crate::LimbKind;
use crate::geometry::{align, degrees_between};

const FACING: Rule =
    Rule(Code::error("facing"), "Turn the body and apply the rotation, or run `rcsf convert --to STANDARD`");
const REST_POSE: Rule = Rule(
    Code::error("rest-pose"),
    "Pose the limb and bind the skin there, or run `rcsf convert --to STANDARD`",
);
const ANIMAL_LEGS: Rule =
    Rule(Code::warning("animal-legs"), "Play the standard's clips on it, and look at the feet");
const HAND_POSE: Rule = Rule(
    Code::warning("hand-pose"),
    "Pose the hand and bind the skin there, or convert it to another standard and then to STANDARD",
);

/// Degrees that a limb, or the body's heading, may be off. Unity's editor allows 5 to 20, by the bone.
const POSE_WITHIN: f64 = 15.0;
/// Degrees within which a direction is nearer its own axis than any other. It bounds a hunched creature's
/// stoop, and the heading of a body that may rest in any pose.
const NEAREST_AXIS: f64 = 45.0;
/// Degrees that a palm or a finger may be off. Relaxed hands are modelled with about 20 of curl.
const HAND_WITHIN: f64 = 30.0;

/// The turn from body space to the world: the standard's, unless the body stands another way.
#[derive(Clone, Copy)]
pub(super) struct Frame(pub DQuat);

impl Frame {
    /// Finds it, and reports a body that does not stand as the standard has it. The other rules then judge the
    /// body as it stands, so that one fault is reported once.
    pub fn check(cast: &Cast<'_>, found: &mut Violations<'_>) -> Self {
        let facing = cast.standard.facing();
        let pair = |part: fn(Side) -> Part| Some([cast.at(part(Side::Left))?, cast.at(part(Side::Right))?]);
        let (Some(arms), Some(legs), Some(hips)) =
            (pair(Part::UpperArm), pair(Part::UpperLeg), cast.found(Part::Hips))
        else {
            return Self(facing);
        };
        let feet = pair(Part::Foot).unwrap_or(legs);
        let up = arms[0] + arms[1] - feet[0] - feet[1];
        let left = (arms[0] - arms[1]).normalize_or_zero() + (legs[0] - legs[1]).normalize_or_zero();
        let (tilt, turn) =
            (degrees_between(up, DVec3::Y), degrees_between(left.with_y(0.0), facing * DVec3::X));
        if tilt > NEAREST_AXIS {
            found.add(&FACING, hips, format!("the body lies {tilt:.0} degrees from upright, which is +Y"));
            Self(align([DVec3::Y, DVec3::X], [up, left]))
        } else if turn > if cast.standard.rebind { POSE_WITHIN } else { NEAREST_AXIS } {
            let ahead = rcsf_scene::Axis::nearest(facing * DVec3::Z);
            found.add(&FACING, hips, format!("the body faces {turn:.0} degrees away from {ahead}"));
            Self(align([DVec3::Y, DVec3::X], [DVec3::Y, left]))
        } else {
            Self(facing)
        }
    }

    /// From one node to another at rest, in body space.
    pub fn bone(self, cast: &Cast<'_>, [from, to]: [NodeId; 2]) -> DVec3 {
        self.0.conjugate() * (cast.subject.rest[to].position - cast.subject.rest[from].position)
    }
}

/// The part at which the bone of an upper or lower limb, or of a digit's knuckle, ends.
pub(super) fn clear_end(part: Part) -> Option<Part> {
    let Part::Digit(side, digit, segment) = part else { return part.limb_end() };
    let next = *digit.finger.segments().iter().find(|&&next| next > segment)?;
    // Exporters put a tip anywhere, and a metatarsal is no toe's parent.
    let is_clear = next != Segment::Tip && Part::Digit(side, digit, next).parent() == Some(part);
    (is_clear && digit.finger.knuckles().contains(&segment)).then_some(Part::Digit(side, digit, next))
}

/// Reports the limbs and hands that are not in the standard's rest pose.
pub(super) fn check(cast: &Cast<'_>, frame: Frame, found: &mut Violations<'_>) {
    let pose = |part: Part| cast.standard.row(part).map(|row| cast.standard.joints[row].pose);
    let off = |part: Part| {
        // Fingers that the standard does not have are the character's own.
        let end = clear_end(part).filter(|&end| cast.standard.row(end).is_some())?;
        let nodes = [cast.found(part)?, cast.found(end)?];
        let wanted = pose(part)? * Joint::new(part).rest_rotation() * DVec3::Y;
        Some((nodes[0], degrees_between(frame.bone(cast, nodes), wanted)))
    };
    let says = |what: &str, degrees: f64| {
        format!("{what} rests {degrees:.0} degrees from the rest pose of {}", cast.standard.title)
    };
    for side in Side::BOTH {
        let mut arm_is_posed = true;
        for kind in LimbKind::BOTH {
            let rule =
                if kind == LimbKind::Leg && has_animal_leg(cast, side) { &ANIMAL_LEGS } else { &REST_POSE };
            for (node, degrees) in
                kind.parts(side).into_iter().filter_map(off).filter(|off| off.1 > POSE_WITHIN)
            {
                found.add(rule, node, says("its bone", degrees));
                arm_is_posed &= kind != LimbKind::Arm;
            }
        }
        // A hand goes with its arm.
        if !arm_is_posed {
            continue;
        }
        let knuckle = |finger: &Finger| cast.node(Part::finger(side, *finger, Segment::Proximal));
        let knuckles: Vec<NodeId> = Finger::ALL[1..].iter().filter_map(knuckle).collect();
        if let (&[first, .., last], Some(hand), Some(pose)) =
            (&knuckles[..], cast.found(Part::Hand(side)), pose(Part::Hand(side)))
        {
            let back = frame.bone(cast, [hand, first]).cross(frame.bone(cast, [hand, last])) * side.sign();
            let degrees = degrees_between(back, pose * DVec3::Y);
            if degrees > HAND_WITHIN {
                found.add(&HAND_POSE, hand, says("its palm", degrees));
                continue;
            }
        }
        for finger in Finger::ALL {
            // Even rigs that are made for a standard have the thumb 30 degrees from its place.
            let within = if finger == Finger::Thumb { NEAREST_AXIS } else { HAND_WITHIN };
            let mut bones =
                finger.knuckles().into_iter().filter_map(|at| off(Part::finger(side, finger, at)));
            if let Some((node, degrees)) = bones.find(|off| off.1 > within) {
                found.add(&HAND_POSE, node, says("its bone", degrees));
            }
        }
    }
}

/// Whether a leg stays bent even in the T-pose, as an animal's hind leg does.
fn has_animal_leg(cast: &Cast<'_>, side: Side) -> bool {
    cast.subject.body.is_some_and(|body| {
        let [hip, knee, ankle] = body.limb_points(LimbKind::Leg, side, body.t_pose());
        degrees_between(knee - hip, ankle - knee) > POSE_WITHIN
    })
}
