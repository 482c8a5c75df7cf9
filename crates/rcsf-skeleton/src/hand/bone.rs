//! SteamVR's 31 bones.

use std::ops::Range;

use crate::{Finger, Joint, Part, Side};

/// The indices of each digit's bones from its metacarpal to its tip, the thumb's first.
pub const DIGITS: [Range<usize>; 5] = [2..6, 6..11, 11..16, 16..21, 21..26];

macro_rules! bones {
    ($($name:ident)*) => {
        /// A bone of SteamVR's hand, as OpenVR's `eBone_` constants name it. `bone as usize` is its index.
        ///
        /// A finger's bones run from the metacarpal, 0, to the tip, 4. The thumb has no intermediate bone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[allow(missing_docs)]
        pub enum SteamVrBone {
            $($name),*
        }

        impl SteamVrBone {
            /// In the API's order, in which each comes after its parent.
            pub const ALL: [Self; 31] = [$(Self::$name),*];
        }
    };
}

bones! {
    Root Wrist
    Thumb0 Thumb1 Thumb2 Thumb3
    IndexFinger0 IndexFinger1 IndexFinger2 IndexFinger3 IndexFinger4
    MiddleFinger0 MiddleFinger1 MiddleFinger2 MiddleFinger3 MiddleFinger4
    RingFinger0 RingFinger1 RingFinger2 RingFinger3 RingFinger4
    PinkyFinger0 PinkyFinger1 PinkyFinger2 PinkyFinger3 PinkyFinger4
    AuxThumb AuxIndexFinger AuxMiddleFinger AuxRingFinger AuxPinkyFinger
}

impl SteamVrBone {
    /// The root has none, and the aux bones hang from the root.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        use SteamVrBone::*;
        match self {
            Root => None,
            Thumb0 | IndexFinger0 | MiddleFinger0 | RingFinger0 | PinkyFinger0 => Some(Wrist),
            _ if self >= AuxThumb => Some(Root),
            _ => Some(Self::ALL[self as usize - 1]),
        }
    }

    /// For an aux bone, the last knuckle whose place and rotation it has.
    pub fn marks(self) -> Option<Self> {
        let digit = (self as usize).checked_sub(Self::AuxThumb as usize)?;
        Some(Self::ALL[DIGITS[digit].end - 2])
    }

    /// The RCSF joint that it is. The root and the aux bones are none.
    pub fn joint(self, side: Side) -> Option<Joint> {
        let of_digit = DIGITS.iter().zip(Finger::ALL).find_map(|(bones, finger)| {
            let segment = finger.segments().get((self as usize).checked_sub(bones.start)?)?;
            Some(Part::finger(side, finger, *segment))
        });
        of_digit.or((self == Self::Wrist).then_some(Part::Hand(side))).map(Joint::new)
    }
}
