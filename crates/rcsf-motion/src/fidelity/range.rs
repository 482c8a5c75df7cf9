//! Finds joints that leave the anatomical range of motion, by their swing and twist from the T-pose.

use glam::{DQuat, DVec3};
use rcsf_humanoid::Humanoid;
use rcsf_scene::{Budget, Clip, NodeId, Result};
use rcsf_skeleton::{Extremity, Finger, Joint, Part, Segment, Side};
use serde::Serialize;

use super::Coverage;
use super::frames::Frames;
use super::performer::{Performer, motion_start};
use super::roles::{chains, leader};
use super::tally::figure;
use crate::Rig;
use crate::clip::FRAMES_PER_CHECKPOINT;

/// Degrees allowed beyond each limit. The limits are typical, athletes pass them, and a rig's T-pose is not
/// quite the anatomist's.
const MARGIN: f64 = 15.0;
/// How many joints are named.
const OFFENDERS: usize = 3;

/// What a joint on the left or on the midline can do, in degrees from the T-pose.
#[derive(Clone, Copy)]
struct Limits {
    /// Where its bone points in the T-pose, and the way that it flexes. It spreads towards their cross product.
    axes: [DVec3; 2],
    /// The least and the most of its flexion, of its spread, and of its right-handed twist about the bone.
    ranges: [[f64; 2]; 3],
}

const fn limits(along: DVec3, flexes: DVec3, ranges: [[f64; 2]; 3]) -> Limits {
    Limits { axes: [along, flexes], ranges }
}

// Clinical maxima restated from the T-pose, and widened where a bent or loaded joint goes farther.
// The comments give the positive sense of the three ranges.
/// Forward, left, turning left. The whole spine.
const TRUNK: Limits = limits(DVec3::Y, DVec3::Z, [[-30.0, 75.0], [-35.0, 35.0], [-45.0, 45.0]]);
/// As the trunk. The whole neck.
const HEAD: Limits = limits(DVec3::Y, DVec3::Z, [[-55.0, 80.0], [-35.0, 35.0], [-70.0, 70.0]]);
/// Forward, down, inward. With the girdle. An arm that is raised in front has twisted outward on the way.
const SHOULDER: Limits = limits(DVec3::X, DVec3::Z, [[-80.0, 135.0], [-90.0, 100.0], [-135.0, 90.0]]);
/// Forward, down, pronation.
const ELBOW: Limits = limits(DVec3::X, DVec3::Z, [[0.0, 150.0], [-20.0, 20.0], [-90.0, 90.0]]);
/// Down, towards the little finger, pronation. Many rigs put the forearm's roll here, which mixes the first two.
const WRIST: Limits = limits(DVec3::X, DVec3::NEG_Y, [[-70.0, 80.0], [-40.0, 40.0], [-80.0, 80.0]]);
/// As the wrist.
const KNUCKLE: Limits = limits(DVec3::X, DVec3::NEG_Y, [[-40.0, 100.0], [-40.0, 40.0], [-20.0, 20.0]]);
/// As the wrist. A finger's middle joint. The last has nothing to aim at, so its T-pose is too unsure.
const PHALANX: Limits = limits(DVec3::X, DVec3::NEG_Y, [[-10.0, 120.0], [-15.0, 15.0], [-15.0, 15.0]]);
/// Forward, inward, inward.
const HIP: Limits = limits(DVec3::NEG_Y, DVec3::Z, [[-30.0, 130.0], [-60.0, 30.0], [-60.0, 40.0]]);
/// Back, outward, inward.
const KNEE: Limits = limits(DVec3::NEG_Y, DVec3::NEG_Z, [[0.0, 150.0], [-15.0, 15.0], [-40.0, 30.0]]);
/// Up, inward, eversion.
const ANKLE: Limits = limits(DVec3::Z, DVec3::Y, [[-50.0, 50.0], [-30.0, 30.0], [-35.0, 35.0]]);
/// As the ankle.
const TOES: Limits = limits(DVec3::Z, DVec3::Y, [[-30.0, 80.0], [-15.0, 15.0], [-15.0, 15.0]]);

/// A part's limits, and the part that they are measured from.
fn limits_of(part: Part) -> Option<(Limits, Part)> {
    Some(match part {
        Part::Chest => (TRUNK, Part::Hips),
        Part::Head => (HEAD, Part::Chest),
        Part::UpperArm(_) => (SHOULDER, Part::Chest),
        Part::LowerArm(_) => (ELBOW, part.parent()?),
        Part::Hand(_) => (WRIST, part.parent()?),
        Part::UpperLeg(_) => (HIP, Part::Hips),
        Part::LowerLeg(_) => (KNEE, part.parent()?),
        Part::Foot(_) => (ANKLE, part.parent()?),
        Part::Toes(_) => (TOES, part.parent()?),
        Part::Digit(side, digit, segment)
            if digit.extremity == Extremity::Hand && digit.finger != Finger::Thumb =>
        {
            match segment {
                Segment::Proximal => (KNUCKLE, Part::Hand(side)),
                Segment::Intermediate => (PHALANX, part.parent()?),
                _ => return None,
            }
        }
        _ => return None,
    })
}

impl Limits {
    /// The degrees by which a turn passes the limit that it is farthest past. Negative within them all.
    fn excess(&self, turn: DQuat) -> f64 {
        let [along, flexes] = self.axes;
        let bone = turn * along;
        let aside = [bone.dot(flexes), bone.dot(along.cross(flexes))];
        let sine = (aside[0] * aside[0] + aside[1] * aside[1]).sqrt().max(f64::MIN_POSITIVE);
        let swing = sine.atan2(bone.dot(along)) / sine;
        let twist = 2.0 * (turn.xyz().dot(along) / turn.w).atan();
        // A deep bend would magnify a swing's sideways part, so spread is the angle out of the plane of flexion.
        // That stops at a quarter turn, which a shoulder passes.
        let spread =
            if self.ranges[1][1] < 90.0 { aside[1].clamp(-1.0, 1.0).asin() } else { aside[1] * swing };
        let angles = [aside[0] * swing, spread, twist].map(f64::to_degrees);
        let beyond =
            angles.iter().zip(self.ranges).map(|(angle, [least, most])| (least - angle).max(angle - most));
        beyond.fold(f64::MIN, f64::max)
    }
}

/// The frames of one clip in which a joint is more than 15 degrees outside its anatomical range.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RangeFigures {
    /// How many of the measured frames.
    pub frames: usize,
    /// Their share of the measured frames.
    pub frames_pct: Option<f64>,
    /// The joint that is outside most often first. A comparison names up to three.
    pub joints: Vec<Offender>,
}

/// A joint that leaves its range.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Offender {
    /// The last joint of the spine stands for the whole spine, and `Head` for the neck too.
    pub joint: Joint,
    /// The measured frames in which it is outside.
    pub frames: usize,
    /// The farthest that it goes past its limit and the margin.
    pub worst_excess_deg: f64,
}

impl RangeFigures {
    /// Measures every frame of a body's own clip, and names every joint that leaves its range.
    #[doc(hidden)]
    pub fn of(rig: Rig<'_>, clip: &Clip, budget: &Budget) -> Result<Self> {
        let start = motion_start(rig, clip);
        let frames = Frames::shared([clip; 2], [start; 2]);
        let (mut performer, mut range) = (Performer::new(rig, clip, start), Range::new(rig.body));
        for (done, offset) in frames.runs(Coverage::EveryFrame).into_iter().flatten().enumerate() {
            if done % FRAMES_PER_CHECKPOINT == 0 {
                budget.checkpoint("validating", done, frames.count)?;
            }
            performer.seek(offset);
            range.add(performer.turns());
        }
        Ok(range.all_figures())
    }
}

struct Watched {
    /// The node that it is measured from, and its own.
    nodes: [NodeId; 2],
    limits: Limits,
    record: Offender,
}

pub struct Range {
    joints: Vec<Watched>,
    measured: usize,
    outside: usize,
}

impl Range {
    pub fn new(body: &Humanoid) -> Self {
        let chains = chains(body, false);
        let watched = chains.iter().filter_map(|(&part, chain)| {
            let ((limits, from), (joint, node)) = (limits_of(part)?, leader(part, chain));
            let from = if from == Part::Chest && !chains.contains_key(&from) { Part::Hips } else { from };
            let record = Offender { joint, frames: 0, worst_excess_deg: 0.0 };
            Some(Watched { nodes: [leader(from, chains.get(&from)?).1, node], limits, record })
        });
        Self { joints: watched.collect(), measured: 0, outside: 0 }
    }

    pub fn add(&mut self, turns: &[DQuat]) {
        let mut any = false;
        for Watched { nodes: [from, node], limits, record } in &mut self.joints {
            let mut turn = turns[*from].conjugate() * turns[*node];
            if record.joint.side() == Some(Side::Right) {
                (turn.y, turn.z) = (-turn.y, -turn.z);
            }
            let excess = limits.excess(turn) - MARGIN;
            if excess > 0.0 {
                (record.frames, record.worst_excess_deg) =
                    (record.frames + 1, record.worst_excess_deg.max(excess));
                any = true;
            }
        }
        self.measured += 1;
        self.outside += usize::from(any);
    }

    /// The figures, with only the worst few joints.
    pub fn figures(self) -> RangeFigures {
        let mut figures = self.all_figures();
        figures.joints.truncate(OFFENDERS);
        figures
    }

    fn all_figures(self) -> RangeFigures {
        let records = self.joints.into_iter().map(|watched| watched.record);
        let mut joints: Vec<Offender> = records.filter(|record| record.frames > 0).collect();
        joints
            .sort_by(|a, b| b.frames.cmp(&a.frames).then(b.worst_excess_deg.total_cmp(&a.worst_excess_deg)));
        joints
            .iter_mut()
            .for_each(|joint| joint.worst_excess_deg = figure(joint.worst_excess_deg).unwrap_or_default());
        let frames_pct = figure(100.0 * self.outside as f64 / self.measured as f64);
        RangeFigures { frames: self.outside, frames_pct, joints }
    }
}
