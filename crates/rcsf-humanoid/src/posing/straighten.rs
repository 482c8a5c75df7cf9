//! Bends a standing body into the T-pose, aligning two directions for each bone so that no roll is left.
//!
//! The spine, neck and clavicles keep their modelled curve, and the feet their modelled slope.

use glam::{DQuat, DVec3};
use rcsf_scene::{Axis, Code, NodeId, Report};
use rcsf_skeleton::hand::palm_directions;
use rcsf_skeleton::{Digit, Extremity, Finger, Joint, Part, Segment, Side};

use super::{Figure, LimbNodes, Subject};
use crate::LimbKind;
use crate::geometry::{align, arc, degrees_between, median, quantile};
use crate::search::extremity;

const LEGS_KEPT_BENT: Code = Code::assumed("legs-kept-bent");

/// Under this many degrees of bend, the plane of an elbow or knee is noise.
const LEAST_BEND: f64 = 15.0;
/// A bend under this many degrees may be knock knees or a carrying angle, and one over it is the hinge.
const PLAIN_BEND: f64 = 35.0;
/// Degrees that a slight bend's plane may differ from the usual one and still be believed.
const MOST_HINGE_ROLL: f64 = 60.0;
/// A leg that is straightened by more degrees than this was posed with its foot in line, not flat.
const SPLAYED_LEG: f64 = 12.0;
/// An animal's hind leg is modelled with this many degrees of bend, and its ankle this share of the way up.
const ANIMAL_LEG: [f64; 2] = [40.0, 0.22];
/// A foot is flat in this share of the frames: those in which its ankle is lowest.
const FLAT_SHARE: f64 = 0.3;
/// Degrees that the shin of a standing leg leans, at most.
const STANDING_SHIN: f64 = 35.0;
/// A last finger bone has no joint to aim at. Its flesh is believed when it is bent by more degrees than this.
const PLAIN_CURL: f64 = 25.0;
/// A marker that turns off its bone by more degrees than this was placed carelessly.
const STRAY_MARKER: f64 = 80.0;
/// A foot or palm narrower than this share of its length shows no direction.
const LEAST_SPAN: f64 = 0.1;

/// What is known of a figure's feet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Footing {
    /// It stands on them.
    Flat,
    /// Only its clips can show how they stand.
    Unknown,
    /// It was modelled so, and its bent legs and tilted feet are a pose and no anatomy.
    InMidStep,
}

pub(super) fn t_pose<'a>(
    subject: &Subject<'_>,
    figure: Figure<'a>,
    footing: Footing,
    up: Axis,
    report: &mut Report,
) -> Figure<'a> {
    let mut poser = Poser { subject, figure, reads_motion: !subject.survey.has_flesh };
    let on_its_toes =
        footing != Footing::InMidStep && Side::BOTH.iter().all(|&side| poser.stands_on_its_toes(side));
    if on_its_toes {
        report.add(
            LEGS_KEPT_BENT,
            "it is modelled on an animal's bent legs, which keep that shape when it stands",
        );
    }
    for side in Side::BOTH {
        poser.limb(LimbKind::Arm, side);
        poser.hand(side);
        if !on_its_toes {
            poser.leg(side, footing, up);
        }
    }
    poser.figure
}

/// Straightens only the hands that were found.
pub(super) fn hands<'a>(subject: &Subject<'_>, figure: Figure<'a>) -> Figure<'a> {
    // A recording then has the T-pose of a live tracker, and of the glove that shares its skeleton.
    let mut poser = Poser { subject, figure, reads_motion: false };
    let sides = Side::BOTH.into_iter().filter(|&side| subject.found.node(Part::Hand(side)).is_some());
    sides.for_each(|side| poser.hand(side));
    poser.figure
}

struct Poser<'s, 'a> {
    subject: &'s Subject<'s>,
    figure: Figure<'a>,
    /// Whether hinges are taken from the clips.
    reads_motion: bool,
}

impl Poser<'_, '_> {
    fn node(&self, part: Part) -> Option<NodeId> {
        self.subject.found.node(part)
    }

    /// Lays both bones of a limb along their T-pose direction.
    fn limb(&mut self, kind: LimbKind, side: Side) {
        let (limb, along) =
            (*self.subject.limb(kind, side), Joint::new(kind.parts(side)[0]).rest_rotation() * DVec3::Y);
        // Some creatures' knees bend backwards, but an elbow that is plainly bent shows its hinge.
        self.aim_hinged(&limb, [along, kind.hinge(side)], kind == LimbKind::Arm);
        let [_, lower, end] = limb.points(&self.figure.world);
        self.figure.turn(limb.joints[1], arc(end - lower, along));
    }

    /// Aims the first of two bones, and rolls it so that the hinge between them lies the wanted way.
    fn aim_hinged(&mut self, bones: &LimbNodes, wanted: [DVec3; 2], any_roll: bool) {
        let [upper, lower, end] = bones.points(&self.figure.world);
        let (bone, bend) = (lower - upper, degrees_between(lower - upper, end - lower));
        let aimed = arc(bone, wanted[0]);
        let modelled = Some(bone.cross(end - lower)).filter(|&hinge| {
            let usual = degrees_between(aimed * hinge, wanted[1]) < MOST_HINGE_ROLL;
            bend > LEAST_BEND && (usual || (bend > PLAIN_BEND && any_roll))
        });
        let hinge = self
            .hinge_in_motion(bones)
            .filter(|&hinge| any_roll || degrees_between(aimed * hinge, wanted[1]) < 90.0)
            .or(modelled);
        self.figure.turn(bones.joints[0], hinge.map_or(aimed, |hinge| align([bone, hinge], wanted)));
    }

    /// The axis that two bones bend about in the clips of a rig with no skin to go by.
    fn hinge_in_motion(&self, bones: &LimbNodes) -> Option<DVec3> {
        let survey = self.subject.survey;
        let holder = survey.tree.parent(bones.joints[1]).filter(|_| self.reads_motion)?;
        let hinges = survey.frames.iter().filter_map(|pose| {
            let [upper, lower, end] = bones.points(pose);
            let hinge = (lower - upper).normalize_or_zero().cross((end - lower).normalize_or_zero());
            (degrees_between(lower - upper, end - lower) > LEAST_BEND)
                .then(|| pose[holder].rotation.conjugate() * hinge * hinge.length())
        });
        Some(self.figure.world[holder].rotation * hinges.sum::<DVec3>().try_normalize()?)
    }

    /// Turns the palm down with the knuckles straight out, then straightens each digit.
    fn hand(&mut self, side: Side) {
        let (arm, outward) = (*self.subject.limb(LimbKind::Arm, side), DVec3::X * side.sign());
        let fingers = Finger::ALL[1..]
            .iter()
            .filter_map(|&finger| self.node(Part::finger(side, finger, Segment::Proximal)));
        let wrist = arm.points(&self.figure.world)[2];
        let spokes: Vec<DVec3> = fingers.map(|knuckle| self.figure.at(knuckle) - wrist).collect();
        let turn = match spokes[..] {
            [first, .., last]
                if first.distance(last) > LEAST_SPAN * first.length()
                    && let Some(palm) = palm_directions(&spokes, side) =>
            {
                align(palm, [outward, DVec3::Y])
            }
            [first, ..] => arc(first, outward),
            [] => self
                .node(Part::Hand(side))
                .map_or(DQuat::IDENTITY, |hand| self.last_bone_turn(hand, Part::Hand(side).into(), true)),
        };
        match self.node(Part::Hand(side)) {
            Some(hand) => self.figure.turn(hand, turn),
            None => self
                .subject
                .survey
                .tree
                .children(arm.joints[1])
                .for_each(|digit| self.figure.turn(digit, turn)),
        }

        let of_this_hand = |joint: &Joint| match joint.part() {
            Part::Digit(on, digit, segment) if on == side && digit.extremity == Extremity::Hand => {
                Some((digit, segment))
            }
            _ => None,
        };
        let joints: Vec<(Digit, Segment, NodeId)> = self
            .subject
            .found
            .joints
            .iter()
            .filter_map(|(joint, found)| of_this_hand(joint).map(|(d, s)| (d, s, found.node)))
            .collect();
        let mut is_curled = false;
        for (place, &(digit, segment, node)) in joints.iter().enumerate() {
            if !digit.finger.knuckles().contains(&segment) {
                continue;
            }
            let joint = Joint::new(Part::Digit(side, digit, segment));
            let (along, hinge) = (joint.rest_rotation() * DVec3::Y, joint.rest_rotation() * DVec3::X);
            let later = |after: usize| {
                joints
                    .get(place + after)
                    .filter(|next| next.0 == digit && next.1 != Segment::Tip)
                    .map(|next| next.2)
            };
            match (later(1), later(2)) {
                (Some(next), Some(last)) => self.aim_hinged(
                    &LimbNodes { joints: [node, next], end: (last, DVec3::ZERO) },
                    [along, hinge],
                    false,
                ),
                (Some(next), None) => {
                    let bone = self.figure.at(next) - self.figure.at(node);
                    is_curled = degrees_between(bone, along) > LEAST_BEND;
                    self.figure.turn(node, arc(bone, along));
                }
                _ => self.figure.turn(node, self.last_bone_turn(node, joint, std::mem::take(&mut is_curled))),
            }
        }
    }

    /// Aims a bone that has no joint after it, by its end marker or the curl of its flesh, where those can be believed.
    /// A fingertip is only curled if the bone before it is.
    fn last_bone_turn(&self, node: NodeId, joint: Joint, may_curl: bool) -> DQuat {
        let (survey, wanted) = (self.subject.survey, joint.rest_rotation() * DVec3::Y);
        let marker =
            survey.longest_child(node).filter(|&marker| survey.is_dead_end(marker) || !survey.has_flesh);
        // WebXR's tips carry flesh, and hang beside their fingers.
        let tip = match joint.part() {
            Part::Digit(side, digit, Segment::Distal) => self.node(Part::Digit(side, digit, Segment::Tip)),
            _ => None,
        };
        let marker = marker.or(tip.filter(|&tip| !survey.tree.contains(node, tip)));
        let by_marker = marker.map(|marker| self.figure.at(marker) - self.figure.at(node));
        let by_marker =
            by_marker.filter(|&bone| bone != DVec3::ZERO && degrees_between(bone, wanted) < STRAY_MARKER);
        let by_flesh = survey.flesh[node]
            .middle()
            .filter(|_| may_curl)
            .map(|middle| self.figure.world[node].vector(middle));
        let by_flesh = by_flesh.map(|bone| bone.reject_from_normalized(joint.rest_rotation() * DVec3::X));
        let by_flesh =
            by_flesh.filter(|&bone| (PLAIN_CURL..STRAY_MARKER).contains(&degrees_between(bone, wanted)));
        by_marker.or(by_flesh).map_or(DQuat::IDENTITY, |bone| arc(bone, wanted))
    }

    /// Whether a skinned leg is modelled as a cat's is, with the knee well bent and the ankle high.
    fn stands_on_its_toes(&self, side: Side) -> bool {
        let [hip, knee, ankle] = self.subject.limb(LimbKind::Leg, side).points(&self.figure.world);
        let floor = self.subject.sole_height(&self.figure.world);
        self.subject.survey.has_flesh
            && degrees_between(knee - hip, ankle - knee) > ANIMAL_LEG[0]
            && degrees_between(ankle - hip, DVec3::NEG_Y) < ANIMAL_LEG[0] / 2.0
            && ankle.y - floor > ANIMAL_LEG[1] * (hip.y - floor)
    }

    /// Straightens the leg, keeps the foot flat, and points it forward.
    fn leg(&mut self, side: Side, footing: Footing, up: Axis) {
        let (survey, leg) = (self.subject.survey, *self.subject.limb(LimbKind::Leg, side));
        let [_, knee, ankle] = leg.points(&self.figure.world);
        let splayed = !survey.has_flesh && degrees_between(ankle - knee, DVec3::NEG_Y) > SPLAYED_LEG;
        let foot = self.node(Part::Foot(side)).map(|foot| (foot, self.figure.world[foot].rotation));
        self.limb(LimbKind::Leg, side);
        let Some((foot, flat)) = foot else { return };

        let toes = self.node(Part::Toes(side));
        if footing == Footing::InMidStep {
            // It goes with the shin, and then its toes are laid level.
            let toes = toes
                .zip(self.node(Part::ToesTip(side)))
                .map(|(ball, tip)| self.figure.at(tip) - self.figure.at(ball));
            toes.inspect(|&toes| self.figure.turn(foot, arc(toes, toes.with_y(0.0))));
        } else if footing == Footing::Unknown || splayed {
            for node in [Some(foot), toes].into_iter().flatten() {
                self.up_when_flat(side, node, up)
                    .inspect(|&own_up| self.figure.turn(node, arc(own_up, DVec3::Y)));
            }
        } else {
            self.figure.turn(foot, flat * self.figure.world[foot].rotation.conjugate());
        }
        let far_end = extremity(survey, foot).map(|(node, offset)| self.figure.world[node].point(offset));
        let ahead = [toes.map(|toes| self.figure.at(toes)), far_end]
            .into_iter()
            .flatten()
            .map(|point| point - self.figure.at(foot));
        let mut level = ahead.map(|ahead| ahead.with_y(0.0));
        if let Some(ahead) =
            level.find(|ahead| ahead.length() > LEAST_SPAN * knee.distance(ankle) && ahead.z > 0.0)
        {
            self.figure.turn(foot, arc(ahead, DVec3::Z));
        }
    }

    /// The direction, in the figure, that is up for a node of the foot while the body stands on that foot.
    fn up_when_flat(&self, side: Side, node: NodeId, up: Axis) -> Option<DVec3> {
        let leg = self.subject.limb(LimbKind::Leg, side);
        let standing = self.subject.survey.frames.iter().filter_map(|pose| {
            let [_, knee, ankle] = leg.points(pose);
            (degrees_between(knee - ankle, up.vector()) < STANDING_SHIN)
                .then(|| (ankle.dot(up.vector()), pose[node].rotation))
        });
        let standing: Vec<(f64, DQuat)> = standing.collect();
        let low = quantile(standing.iter().map(|frame| frame.0).collect(), FLAT_SHARE)?;
        let ups: Vec<DVec3> = standing
            .iter()
            .filter(|frame| frame.0 <= low)
            .map(|frame| frame.1.conjugate() * up.vector())
            .collect();
        // The median, since a few of those frames are heel strikes.
        let usual = [0, 1, 2].map(|axis| median(ups.iter().map(|up| up[axis])).unwrap_or_default());
        Some(self.figure.world[node].rotation * DVec3::from(usual))
    }
}
