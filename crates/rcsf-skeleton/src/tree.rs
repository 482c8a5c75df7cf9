//! Which joint hangs from which.

use crate::{Extremity, Finger, Joint, Part, Segment, Side};

impl Part {
    /// For an upper or lower bone of a limb, the part at which it ends.
    pub fn limb_end(self) -> Option<Part> {
        use Part::*;
        match self {
            UpperArm(side) => Some(LowerArm(side)),
            LowerArm(side) => Some(Hand(side)),
            UpperLeg(side) => Some(LowerLeg(side)),
            LowerLeg(side) => Some(Foot(side)),
            _ => None,
        }
    }

    /// Whether it only marks the end of the toes or of a digit.
    pub fn is_tip(self) -> bool {
        matches!(self, Part::ToesTip(_) | Part::Digit(_, _, Segment::Tip))
    }

    /// Whether it hangs from the head.
    pub fn is_of_face(self) -> bool {
        std::iter::successors(self.parent(), |part| part.parent()).any(|part| part == Part::Head)
    }

    /// The part that this one hangs from in a complete skeleton.
    pub fn parent(self) -> Option<Part> {
        use Part::*;
        Some(match self {
            Hips => return None,
            Spine | UpperLeg(_) => Hips,
            Chest => Spine,
            Neck | Shoulder(_) => Chest,
            Head => Neck,
            Jaw | Eye(_) | Lid(_) | Ear(_) | Nose | Chin | Cheek(_) | Mouth | Brow => Head,
            UpperLip | LowerLip | LipCorner(_) => Mouth,
            UpperArm(side) => Shoulder(side),
            LowerArm(side) => UpperArm(side),
            Hand(side) => LowerArm(side),
            LowerLeg(side) => UpperLeg(side),
            Foot(side) => LowerLeg(side),
            Toes(side) => Foot(side),
            ToesTip(side) => Toes(side),
            Digit(side, digit, segment) => match (digit.extremity, segment) {
                (Extremity::Hand, Segment::Metacarpal) => Hand(side),
                // A metatarsal is a side branch: the toe's other joints go under Toes.
                (Extremity::Foot, Segment::Metacarpal) => Foot(side),
                (Extremity::Foot, Segment::Proximal) => Toes(side),
                _ => Digit(side, digit, *digit.finger.segments().iter().rfind(|&&before| before < segment)?),
            },
        })
    }
}

impl Joint {
    /// The 98 joints that RCSF names outright, each after its parent. The grammar gives the rest.
    pub fn named() -> Vec<Joint> {
        use Part::*;
        let both = |part: fn(Side) -> Part| Side::BOTH.map(part);
        let mut parts = vec![Hips, Spine, Chest, Neck, Head, Jaw];
        parts.extend([Eye, Lid, Ear].into_iter().flat_map(both));
        parts.extend([Nose, Chin].into_iter().chain(both(Cheek)));
        parts.extend([Mouth, UpperLip, LowerLip].into_iter().chain(both(LipCorner)).chain([Brow]));
        for side in Side::BOTH {
            parts.extend([Shoulder(side), UpperArm(side), LowerArm(side), Hand(side)]);
            for finger in Finger::ALL {
                parts.extend(finger.segments().iter().map(|&segment| Part::finger(side, finger, segment)));
            }
        }
        for side in Side::BOTH {
            parts.extend([UpperLeg(side), LowerLeg(side), Foot(side), Toes(side), ToesTip(side)]);
        }
        let with_twist = |part: Part| {
            let twists = matches!(part, Eye(_) | UpperArm(_) | LowerArm(_) | UpperLeg(_) | LowerLeg(_));
            [Some(Joint::new(part)), twists.then(|| Joint::new(part).with_twist(Some(0)))]
        };
        parts.into_iter().flat_map(with_twist).flatten().collect()
    }

    /// Whether it is one of the 19 joints that RCSF recommends for every skeleton.
    pub fn is_core(self) -> bool {
        use Part::*;
        let core = matches!(self.part(), Hips | Spine | Chest | Neck | Head)
            || matches!(self.part(), Shoulder(_) | UpperArm(_) | LowerArm(_) | Hand(_))
            || matches!(self.part(), UpperLeg(_) | LowerLeg(_) | Foot(_));
        core && self.is_base()
    }

    /// Its parent in a skeleton that has every named joint and no extended one that this joint does not need.
    pub fn parent(self) -> Option<Joint> {
        match (self.twist(), self.number()) {
            (Some(twist), _) => Some(self.with_twist(twist.checked_sub(1))),
            (None, 0) => self.part().parent().map(Joint::new),
            (None, number) => Some(self.numbered(number - 1)),
        }
    }

    /// Its parent in a skeleton that has only the joints for which `present` holds: the last joint of the
    /// nearest series above it.
    #[doc(hidden)]
    pub fn parent_among(self, present: impl Fn(Joint) -> bool) -> Option<Joint> {
        let nearest =
            std::iter::successors(self.parent(), |joint| joint.parent()).find(|&joint| present(joint))?;
        if nearest.part() == self.part() {
            return Some(nearest);
        }
        let series = (nearest.number()..=u16::MAX).map(|number| nearest.numbered(number));
        series.take_while(|&joint| present(joint)).last()
    }
}
