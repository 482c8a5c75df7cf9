//! A joint as a value: every name of the RCSF grammar, and nothing else.

/// The body's own left or right. Facing +Z, its left is +X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The other side.
    #[must_use]
    pub const fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// `left` or `right`.
    pub const fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }

    /// The sign of X on this side of a body that faces +Z.
    #[doc(hidden)]
    pub const fn sign(self) -> f64 {
        match self {
            Self::Left => 1.0,
            Self::Right => -1.0,
        }
    }
}

/// Whether a digit is a finger or a toe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Extremity {
    Hand,
    Foot,
}

/// The five standard digits. On a foot, `Thumb` is the hallux.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Pinky,
}

impl Finger {
    /// From the thumb's side.
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Pinky];

    /// Its joints from the wrist outwards. A thumb has no `Intermediate`.
    pub const fn segments(self) -> &'static [Segment] {
        use Segment::*;
        match self {
            Self::Thumb => &[Metacarpal, Proximal, Distal, Tip],
            _ => &[Metacarpal, Proximal, Intermediate, Distal, Tip],
        }
    }

    /// Itself, and then the digits that may stand in for it, the nearest first. None does for a thumb.
    pub fn stand_ins(self) -> Vec<Self> {
        let is_alike = |&other: &Self| (other == Self::Thumb) == (self == Self::Thumb);
        let mut fingers: Vec<Self> = Self::ALL.into_iter().filter(is_alike).collect();
        fingers.sort_by_key(|&other| (other as usize).abs_diff(self as usize));
        fingers
    }

    /// The three joints that bend it, which are the ones that most rigs have.
    pub const fn knuckles(self) -> [Segment; 3] {
        use Segment::*;
        match self {
            Self::Thumb => [Metacarpal, Proximal, Distal],
            _ => [Proximal, Intermediate, Distal],
        }
    }
}

/// A joint of a digit. On a foot, `Metacarpal` is the metatarsal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Segment {
    Metacarpal,
    Proximal,
    Intermediate,
    Distal,
    Tip,
}

/// Where an extra digit lies beside the one that it is named after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// Towards the thumb.
    Pre,
    /// Towards the little finger.
    Post,
}

/// The run of `Pre` and `Post` in an extra digit's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prefixes {
    count: u8,
    /// Bit `i` is set where prefix `i` is `Post`.
    posts: u16,
}

impl Prefixes {
    /// Those of a standard digit.
    pub const NONE: Self = Self { count: 0, posts: 0 };

    /// With one more at the end. `None` past sixteen.
    pub fn followed_by(self, prefix: Prefix) -> Option<Self> {
        let bit = 1u16.checked_shl(u32::from(self.count))?;
        Some(Self { count: self.count + 1, posts: self.posts | if prefix == Prefix::Post { bit } else { 0 } })
    }

    /// In the order that they are written.
    pub fn iter(self) -> impl Iterator<Item = Prefix> {
        (0..self.count).map(move |i| if self.posts >> i & 1 == 1 { Prefix::Post } else { Prefix::Pre })
    }
}

/// One finger or toe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digit {
    /// Finger or toe.
    pub extremity: Extremity,
    /// The standard digit that it is, or is named after.
    pub finger: Finger,
    /// Empty unless it is an extra digit.
    pub prefixes: Prefixes,
}

impl Digit {
    /// A standard digit of a hand.
    pub const fn of_hand(finger: Finger) -> Self {
        Self { extremity: Extremity::Hand, finger, prefixes: Prefixes::NONE }
    }

    /// A standard digit of a foot.
    pub const fn of_foot(finger: Finger) -> Self {
        Self { extremity: Extremity::Foot, finger, prefixes: Prefixes::NONE }
    }
}

/// A place in the body, apart from extended and twist numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Part {
    Hips,
    Spine,
    Chest,
    Neck,
    Head,
    Jaw,
    Eye(Side),
    Lid(Side),
    Ear(Side),
    Nose,
    Chin,
    Cheek(Side),
    Mouth,
    UpperLip,
    LowerLip,
    LipCorner(Side),
    Brow,
    Shoulder(Side),
    UpperArm(Side),
    LowerArm(Side),
    Hand(Side),
    UpperLeg(Side),
    LowerLeg(Side),
    Foot(Side),
    Toes(Side),
    ToesTip(Side),
    Digit(Side, Digit, Segment),
}

impl Part {
    /// A joint of a standard finger.
    pub const fn finger(side: Side, finger: Finger, segment: Segment) -> Self {
        Self::Digit(side, Digit::of_hand(finger), segment)
    }

    /// Its side, unless it lies on the midline.
    pub fn side(mut self) -> Option<Side> {
        self.side_mut().copied()
    }

    /// The same part on `side`. A part on the midline stays as it is.
    #[must_use]
    pub fn on(mut self, side: Side) -> Self {
        if let Some(own) = self.side_mut() {
            *own = side;
        }
        self
    }

    fn side_mut(&mut self) -> Option<&mut Side> {
        use Part::*;
        match self {
            Eye(side)
            | Lid(side)
            | Ear(side)
            | Cheek(side)
            | LipCorner(side)
            | Shoulder(side)
            | UpperArm(side)
            | LowerArm(side)
            | Hand(side)
            | UpperLeg(side)
            | LowerLeg(side)
            | Foot(side)
            | Toes(side)
            | ToesTip(side)
            | Digit(side, ..) => Some(side),
            Hips | Spine | Chest | Neck | Head | Jaw | Nose | Chin | Mouth | UpperLip | LowerLip | Brow => {
                None
            }
        }
    }
}

/// An RCSF joint, such as `Hips`, `Chest2` or `LeftLowerArmTwist1`. It prints and parses as its name.
///
/// ```
/// use rcsf_skeleton::Joint;
///
/// let joint: Joint = "LeftLowerArmTwist1".parse().unwrap();
/// assert_eq!(joint.mirrored().to_string(), "RightLowerArmTwist1");
/// assert_eq!(joint.parent().unwrap().to_string(), "LeftLowerArmTwist");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Joint {
    part: Part,
    number: u16,
    twist: Option<u16>,
}

#[doc(hidden)]
impl From<Part> for Joint {
    fn from(part: Part) -> Self {
        Self::new(part)
    }
}

impl Joint {
    /// The base joint of a part.
    #[doc(hidden)]
    pub const fn new(part: Part) -> Self {
        debug_assert!(!matches!(
            part,
            Part::Digit(_, Digit { finger: Finger::Thumb, .. }, Segment::Intermediate)
        ));
        Self { part, number: 0, twist: None }
    }

    /// Its place in the body.
    #[doc(hidden)]
    pub const fn part(self) -> Part {
        self.part
    }

    /// Its place in its part's series: 0 for `Spine`, 2 for `Spine2`.
    pub const fn number(self) -> u16 {
        self.number
    }

    /// For a twist joint, its place among its joint's twists: 0 for `…Twist`, 1 for `…Twist1`.
    pub const fn twist(self) -> Option<u16> {
        self.twist
    }

    /// Its side, unless it lies on the midline.
    pub fn side(self) -> Option<Side> {
        self.part.side()
    }

    /// The joint of the same series with another number.
    #[must_use]
    #[doc(hidden)]
    pub const fn numbered(self, number: u16) -> Self {
        Self { number, ..self }
    }

    /// One of this joint's twist joints, or with `None` the joint that is twisted.
    #[must_use]
    #[doc(hidden)]
    pub const fn with_twist(self, twist: Option<u16>) -> Self {
        Self { twist, ..self }
    }

    /// The same joint on the other side. A joint on the midline is its own mirror image.
    #[must_use]
    pub fn mirrored(self) -> Self {
        Self { part: self.side().map_or(self.part, |side| self.part.on(side.opposite())), ..self }
    }

    /// Whether it is its part's first joint, and so neither an extended nor a twist joint.
    #[doc(hidden)]
    pub const fn is_base(self) -> bool {
        self.number == 0 && self.twist.is_none()
    }
}
