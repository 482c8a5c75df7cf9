//! Keeps a fingertip as near to the thumb's as the source has it, on digits of other lengths.

use glam::DVec3;
use rcsf_humanoid::Humanoid;
use rcsf_scene::{NodeId, Placement};
use rcsf_skeleton::{Finger, Joint, Part, Segment, Side};

use crate::corrections::ik::TwoBones;
use crate::corrections::ramp;
use crate::retargeter::Armature;

/// Tips within the first share of the palm's length are held, and from the second they are free: 2 and 5 cm on an adult.
const PINCHED: [f64; 2] = [0.22, 0.55];
/// Thumb and fingers take turns to close what is left, since either may be at the end of its reach.
const ROUNDS: usize = 3;

/// A node, and a point in its space.
type Tip = (NodeId, DVec3);

#[derive(Clone, Debug)]
struct Digit {
    /// The source's and the target's.
    tips: [Tip; 2],
    bones: TwoBones,
}

#[derive(Clone, Debug)]
pub struct Pinch {
    thumb: Digit,
    fingers: Vec<Digit>,
    /// The wrist and one knuckle, of the source and of the target.
    palms: [[NodeId; 2]; 2],
}

fn place((node, point): Tip, pose: &[Placement]) -> DVec3 {
    pose[node].point(point)
}

impl Digit {
    fn new([(source, from), (target, side)]: [(&Humanoid, Side); 2], finger: Finger) -> Option<Self> {
        // A tracker moves its tips, so the joint is read where there is one.
        let tracked = source.node(Part::finger(from, finger, Segment::Tip)).map(|tip| (tip, DVec3::ZERO));
        let tips = [tracked.or(source.fingertip(from, finger))?, target.fingertip(side, finger)?];
        let knuckles = finger.knuckles().map(|segment| target.node(Part::finger(side, finger, segment)));
        let (joints, end) = match Vec::from_iter(knuckles.into_iter().flatten())[..] {
            [first, second, _] | [first, second] => ([first, second], tips[1]),
            _ => return None,
        };
        let end = if end.0 == joints[1] { end } else { (end.0, DVec3::ZERO) };
        let hinge = Joint::new(Part::finger(side, finger, Segment::Proximal)).rest_rotation() * DVec3::X;
        Some(Self { tips, bones: TwoBones::of(target.t_pose(), joints, end, hinge) })
    }

    fn move_tip(&self, by: DVec3, pose: &mut [Placement], armature: &Armature) {
        self.bones.reach(armature, pose, self.bones.points(pose)[2] + by);
    }
}

impl Pinch {
    /// From the source and the target, each with its side. `None` unless both have a thumb and a finger that bend.
    pub fn new(ends: [(&Humanoid, Side); 2]) -> Option<Self> {
        let palm = |finger: Finger| {
            let nodes = |(body, side): (&Humanoid, Side)| {
                Some([
                    body.node(Part::Hand(side))?,
                    body.node(Part::finger(side, finger, Segment::Proximal))?,
                ])
            };
            Some([nodes(ends[0])?, nodes(ends[1])?])
        };
        let fingers = Finger::ALL[1..].iter().filter_map(|&finger| Digit::new(ends, finger)).collect();
        let palms = Finger::ALL[1..].iter().find_map(|&finger| palm(finger))?;
        Some(Self { thumb: Digit::new(ends, Finger::Thumb)?, fingers, palms })
    }

    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.fingers.iter().chain([&self.thumb]).map(|digit| digit.tips[0].0).chain(self.palms[0])
    }

    /// Both poses have their palms the same way round.
    pub fn close(&self, source: &[Placement], pose: &mut [Placement], armature: &Armature) {
        let length = |pose: &[Placement], [wrist, knuckle]: [NodeId; 2]| {
            pose[wrist].position.distance(pose[knuckle].position)
        };
        let (own, target) = (length(source, self.palms[0]), length(pose, self.palms[1]));
        let gap = |finger: &Digit, end: usize, pose: &[Placement]| {
            place(finger.tips[end], pose) - place(self.thumb.tips[end], pose)
        };
        // For each finger, how firmly it is held and the way from the thumb's tip to its own that it is to have.
        let mut held = [(0.0, DVec3::ZERO); 4];
        for (held, finger) in held.iter_mut().zip(&self.fingers).filter(|_| own > 0.0) {
            let tracked = gap(finger, 0, source) / own;
            let firmness = ramp(tracked.length(), PINCHED[1], PINCHED[0]);
            *held = (firmness, gap(finger, 1, pose).lerp(tracked * target, firmness));
        }
        let total: f64 = held.iter().map(|held| held.0).sum();
        let pinching = || self.fingers.iter().zip(held).filter(|(_, held)| held.0 > 0.0);
        for round in (0..ROUNDS).filter(|_| total > 0.0) {
            let misses =
                pinching().map(|(finger, (firmness, wanted))| (gap(finger, 1, pose) - wanted) * firmness);
            let miss = misses.sum::<DVec3>() / total;
            // They meet half way if they can.
            self.thumb.move_tip(miss * if round == 0 { 0.5 } else { 1.0 }, pose, armature);
            for (finger, (firmness, wanted)) in pinching() {
                finger.move_tip((wanted - gap(finger, 1, pose)) * firmness, pose, armature);
            }
        }
    }
}
