//! What takes the place of the hips' travel where either rig is only hands: each palm is laid as the source's lies,
//! and its wrist is put somewhere.

mod arm;
mod pinch;

use glam::DQuat;
use rcsf_humanoid::geometry::align;
use rcsf_humanoid::{Humanoid, LimbKind};
use rcsf_scene::{Code, Error, ErrorKind, NodeId, Placement, Report, Result};
use rcsf_skeleton::{Extremity, Finger, Joint, Part, Segment, Side};

use super::{Armature, SourceView};
use crate::palm::Palm;
use crate::{Rig, RootMotion, TransferOptions};
use arm::Arm;
use pinch::Pinch;

const MIRRORED: Code = Code::changed("hand-mirrored");
const ONLY_HANDS: Code = Code::lost("only-hands-move");
const HAND_UNUSED: Code = Code::lost("hand-not-played");

/// Where a hand of the target goes.
#[derive(Clone, Debug)]
enum Wrist {
    /// It stays on its arm as it is, and only its digits move.
    Stays,
    /// Where the source's is.
    Follows,
    /// As near to that as its arm reaches.
    Reaches(Arm),
}

/// The transfer onto one hand.
#[derive(Clone, Debug)]
pub struct HandTransfer {
    pub side: Side,
    /// The source's and the target's.
    palms: [Palm; 2],
    /// The first joint of each digit that bends.
    knuckles: Vec<NodeId>,
    pinch: Option<Pinch>,
    wrist: Wrist,
}

/// The options that two rigs are transferred with: a lone hand is mirrored onto a lone hand of the other side.
pub fn fitted(
    source: Rig<'_>,
    target: Rig<'_>,
    options: &TransferOptions,
    report: &mut Report,
) -> Result<TransferOptions> {
    let refuse =
        |cause: &str, remedy: &str| Err(Error::new(ErrorKind::InvalidOption, cause).with_remedy(remedy));
    if source.body.is_whole() && target.body.is_whole() {
        return match options.keep_pinch || options.reach_wrists {
            true => refuse(
                "both rigs are whole bodies, and neither is a tracked hand",
                "Leave out --keep-pinch and --reach-wrists",
            ),
            false => Ok(*options),
        };
    }
    if options.root_motion != RootMotion::Keep || options.arm_spacing != 0.0 {
        return refuse(
            "a lone hand has no travel over the floor, and no arm",
            "Leave out --root-motion and --arm-spacing",
        );
    }
    let mut options = *options;
    if let ([from], [to]) = (&source.body.hands()[..], &target.body.hands()[..])
        && (from != to) != options.mirror
    {
        if options.mirror {
            return refuse(
                "both are the same hand, so there is none to play the mirror image",
                "Leave out --mirror",
            );
        }
        report.add(
            MIRRORED,
            format!("it is a {} hand, and is mirrored onto the {} one", from.name(), to.name()),
        );
        options.mirror = true;
    }
    Ok(options)
}

/// One for each hand that both rigs have. None if both are whole bodies.
pub fn transfers(
    source: &SourceView<'_>,
    target: Rig<'_>,
    options: &TransferOptions,
    report: &mut Report,
) -> Result<Vec<HandTransfer>> {
    let (own, body) = (source.rig.body, target.body);
    if own.is_whole() && body.is_whole() {
        return Ok(Vec::new());
    }
    // An arm can bring a mitten to its place.
    let has_use = |side: Side| body.hands().contains(&side) || (options.reach_wrists && body.is_whole());
    let sides =
        Side::BOTH.into_iter().filter(|&side| has_use(side) && own.hands().contains(&source.side(side)));
    let hands: Vec<HandTransfer> =
        sides.filter_map(|side| HandTransfer::new(source, body, side, options)).collect();
    if hands.is_empty() {
        let lacking = if own.hands().is_empty() { source.rig.name } else { target.name };
        let error = Error::new(
            ErrorKind::MissingJoints,
            "it has no wrist joint with fingers on the side of the other rig's",
        );
        return Err(error.with_remedy("See its joints with `rcsf inspect`").in_file(lacking));
    }
    if own.is_whole() {
        report.add(
            ONLY_HANDS,
            format!("{} is only hands, so the rest of the body's motion is left out", target.name),
        );
    } else if hands.len() < own.hands().len() {
        let side = source.side(hands[0].side).opposite().name();
        report
            .add(HAND_UNUSED, format!("its {side} hand is left out, since {} has none for it", target.name));
    }
    Ok(hands)
}

/// Whether a joint is the wrist or of a finger on one side.
pub fn is_of_hand(joint: Joint, side: Side) -> bool {
    match joint.part() {
        Part::Digit(own, digit, _) => own == side && digit.extremity == Extremity::Hand,
        part => part == Part::Hand(side),
    }
}

impl HandTransfer {
    fn new(source: &SourceView<'_>, body: &Humanoid, side: Side, options: &TransferOptions) -> Option<Self> {
        let ends = [(source.rig.body, source.side(side)), (body, side)];
        let palms = [Palm::new(ends[0], ends[1])?.seen_on(side), Palm::new(ends[1], ends[0])?];
        let is_knuckle = |joint: Joint| match joint.part() {
            Part::Digit(_, digit, segment) => segment > Segment::Metacarpal || digit.finger == Finger::Thumb,
            _ => false,
        };
        let is_first =
            |node: NodeId| !body.tree().lineage(node).skip(1).any(|up| body.role(up).is_some_and(is_knuckle));
        let knuckles = body
            .joints()
            .filter(|&(joint, found)| is_of_hand(joint, side) && is_knuckle(joint) && is_first(found.node));
        let has_arm = body.is_whole() || body.has_forearm(side);
        Some(Self {
            side,
            knuckles: knuckles.map(|(_, found)| found.node).collect(),
            pinch: options.keep_pinch.then(|| Pinch::new(ends)).flatten(),
            wrist: match (options.reach_wrists, body.is_whole()) {
                (true, true) => Wrist::Reaches(Arm::new(body, side)),
                (false, _) if has_arm => Wrist::Stays,
                _ => Wrist::Follows,
            },
            palms,
        })
    }

    /// The highest node of the target that it poses.
    pub fn top(&self, body: &Humanoid) -> NodeId {
        match self.wrist {
            Wrist::Reaches(_) => body.limb(LimbKind::Arm, self.side)[0],
            _ => self.palms[1].wrist,
        }
    }

    /// The target's wrist, if that is not to be animated.
    pub fn still_wrist(&self) -> Option<NodeId> {
        matches!(self.wrist, Wrist::Stays).then_some(self.palms[1].wrist)
    }

    /// The nodes of the source that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.palms[0].nodes().chain(self.pinch.iter().flat_map(Pinch::inputs))
    }

    pub fn note_misses(&self, report: &mut Report) {
        if let Wrist::Reaches(arm) = &self.wrist {
            arm.note_misses(self.side, report);
        }
    }

    /// Finishes a hand whose joints have the source's rotations.
    pub fn finish(&mut self, source: &[Placement], pose: &mut [Placement], armature: &Armature) {
        let wrist = self.palms[1].wrist;
        let turn = align(self.palms[1].directions(pose), self.palms[0].directions(source));
        armature.turn(pose, wrist, turn);
        for &knuckle in self.knuckles.iter().filter(|&&knuckle| armature.poses(knuckle)) {
            armature.turn(pose, knuckle, turn.conjugate());
        }
        if let Some(pinch) = &self.pinch {
            pinch.close(source, pose, armature);
        }
        let tracked = source[self.palms[0].wrist].position;
        let (turn, place): (Option<DQuat>, _) = match &mut self.wrist {
            Wrist::Reaches(arm) => return arm.reach(tracked, pose, armature),
            Wrist::Follows => (None, tracked),
            Wrist::Stays => {
                let held = armature.rest().world[wrist];
                (Some(held.rotation * pose[wrist].rotation.conjugate()), held.position)
            }
        };
        turn.inspect(|&turn| armature.turn(pose, wrist, turn));
        armature.shift(pose, wrist, place - pose[wrist].position);
    }
}
