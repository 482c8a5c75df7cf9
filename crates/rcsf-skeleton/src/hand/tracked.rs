//! One hand at one instant, and its conversion from and to each API's layout.

use std::sync::OnceLock;

use glam::{DQuat, DVec3, DVec4};

use super::SteamVrBone::{self, MiddleFinger0, MiddleFinger1, Root, Wrist};
use super::{DIGITS, JointPose, Layout};
use crate::Side;

/// The root, the wrist and the digits, which come before the aux bones.
const OWN: usize = SteamVrBone::AuxThumb as usize;
/// A quaternion shorter than this is a tracker's way of saying that it has none. Others are only rounded.
const SHORTEST_QUATERNION: f64 = 0.1;
/// No tracked joint is this many metres away.
const FARTHEST: f64 = 1e6;
/// A middle metacarpal under this many metres is no hand's. An adult's is 0.07, and a small child's 0.04.
const SHORTEST_METACARPAL: f64 = 0.01;

/// One hand at one instant, in metres, with +Y up and right-handed axes, as SteamVR, OpenXR and WebXR all have them.
///
/// Each `from_` function gives `None` where tracking is lost: for a number that is not finite, or a zero quaternion.
/// Other quaternions are normalised. Aux bones and OpenXR's palm are ignored on the way in and recomputed on the way
/// out, and a tip always has its last knuckle's rotation. Nothing here allocates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackedHand {
    side: Side,
    /// By SteamVR's index, in parent space.
    locals: [JointPose; OWN],
}

fn parent(bone: usize) -> usize {
    SteamVrBone::ALL[bone].parent().unwrap_or(Root) as usize
}

/// With a rotation of unit length.
#[inline]
fn sound(joint: JointPose) -> Option<JointPose> {
    let size = joint.rotation.length();
    ((SHORTEST_QUATERNION..FARTHEST).contains(&size) && joint.position.length_squared() < FARTHEST * FARTHEST)
        .then(|| JointPose { rotation: joint.rotation * size.recip(), ..joint })
}

impl TrackedHand {
    /// The pose that Valve's glove is skinned in: relaxed, with its fingers along -Z and its palm inward.
    pub fn bind(side: Side) -> Self {
        Self::reference(0, side)
    }

    /// SteamVR's open hand, with the wrist where it is from an Index controller.
    pub fn open(side: Side) -> Self {
        Self::reference(1, side)
    }

    /// SteamVR's fist, with the wrist as in [`TrackedHand::open`].
    pub fn fist(side: Side) -> Self {
        Self::reference(2, side)
    }

    fn reference(pose: usize, side: Side) -> Self {
        static POSES: OnceLock<[[TrackedHand; 2]; 3]> = OnceLock::new();
        let read = |line: &str| {
            let mut numbers = line.split(',').skip(2).map(|number| number.parse().ok());
            sound(JointPose::from_array(std::array::from_fn(|_| {
                numbers.next().flatten().unwrap_or(f64::NAN)
            })))
        };
        POSES.get_or_init(|| {
            let mut rows = include_str!("../../data/hand-poses.csv").lines().skip(1).map(read);
            std::array::from_fn(|_| {
                let mut locals = [JointPose::IDENTITY; OWN];
                locals[1..].fill_with(|| rows.next().flatten().expect("a test reads the table"));
                let left = Self::from_locals(Side::Left, locals);
                [left, left.mirrored()]
            })
        })[pose][side as usize]
    }

    /// From SteamVR's bones in parent space. A root that is moved gives its move to the wrist. Bones of next to no
    /// length, as in the runtime's own bind pose, get the lengths of [`TrackedHand::bind`].
    pub fn from_steamvr(side: Side, bones: &[JointPose; 31]) -> Option<Self> {
        let mut locals = [JointPose::IDENTITY; OWN];
        for (local, &bone) in locals.iter_mut().zip(bones) {
            *local = sound(bone)?;
        }
        locals[Wrist as usize] = std::mem::take(&mut locals[Root as usize]) * locals[Wrist as usize];
        if Self::has_no_lengths(bones) {
            let bind = Self::bind(side).locals;
            (DIGITS[0].start..OWN).for_each(|bone| locals[bone].position = bind[bone].position);
        }
        Some(Self::from_locals(side, locals))
    }

    /// Whether bones in parent space are too short to be a hand's.
    pub fn has_no_lengths(bones: &[JointPose]) -> bool {
        bones[MiddleFinger1 as usize].position.length_squared() < SHORTEST_METACARPAL * SHORTEST_METACARPAL
    }

    /// From SteamVR's bones in model space.
    pub fn from_steamvr_model(side: Side, bones: &[JointPose; 31]) -> Option<Self> {
        Self::from_joints(side, Layout::SteamVr, &bones[1..OWN])
    }

    /// From the joints of `XR_EXT_hand_tracking`, the palm first, all in one space.
    pub fn from_openxr(side: Side, joints: &[JointPose; 26]) -> Option<Self> {
        Self::from_joints(side, Layout::OpenXr, &joints[1..])
    }

    /// From the joints of an `XRHand`, the wrist first, all in one space.
    pub fn from_webxr(side: Side, joints: &[JointPose; 25]) -> Option<Self> {
        Self::from_joints(side, Layout::WebXr, joints)
    }

    /// From the wrist and the digits' 24 joints, in one space and in a layout's axes.
    pub fn from_joints(side: Side, layout: Layout, joints: &[JointPose]) -> Option<Self> {
        let mut model = [JointPose::IDENTITY; OWN];
        let [of_wrist, of_digit] = [true, false].map(|is_wrist| layout.to_steamvr(side, is_wrist));
        for (bone, &joint) in (1..OWN).zip(joints) {
            model[bone] = sound(joint)?;
            model[bone].rotation *= if bone == Wrist as usize { of_wrist } else { of_digit };
        }
        // An idle runtime puts every joint at the origin.
        Some(Self::from_model(side, &model)).filter(|hand| !Self::has_no_lengths(&hand.locals))
    }

    pub(super) fn from_model(side: Side, model: &[JointPose; OWN]) -> Self {
        Self::from_locals(side, std::array::from_fn(|bone| model[parent(bone)].relative(model[bone])))
    }

    /// From sound bones in parent space, without the aux bones.
    pub fn from_locals(side: Side, mut locals: [JointPose; OWN]) -> Self {
        DIGITS.iter().for_each(|digit| locals[digit.end - 1].rotation = DQuat::IDENTITY);
        Self { side, locals }
    }

    /// Its bones in parent space, without the aux bones.
    pub fn locals(&self) -> &[JointPose; OWN] {
        &self.locals
    }

    /// The same in model space.
    pub fn model(&self) -> [JointPose; OWN] {
        let mut model = self.locals;
        (DIGITS[0].start..OWN).for_each(|bone| model[bone] = model[parent(bone)] * self.locals[bone]);
        model
    }

    /// Which hand it is.
    pub fn side(&self) -> Side {
        self.side
    }

    /// SteamVR's bones in parent space.
    pub fn steamvr(&self) -> [JointPose; 31] {
        let model = self.steamvr_model();
        std::array::from_fn(|bone| *self.locals.get(bone).unwrap_or(&model[bone]))
    }

    /// SteamVR's bones in model space.
    pub fn steamvr_model(&self) -> [JointPose; 31] {
        let model = self.model();
        SteamVrBone::ALL.map(|bone| model[bone.marks().unwrap_or(bone) as usize])
    }

    /// The joints of `XR_EXT_hand_tracking`. The palm lies half way along the middle finger's metacarpal.
    pub fn openxr(&self) -> [JointPose; 26] {
        let mut joints = self.model();
        for (bone, joint) in joints.iter_mut().enumerate() {
            joint.rotation *= Layout::OpenXr.to_steamvr(self.side, bone == Wrist as usize).conjugate();
        }
        let (base, knuckle) = (joints[MiddleFinger0 as usize], joints[MiddleFinger1 as usize].position);
        let directions = [knuckle - base.position, base.rotation * DVec3::Y];
        joints[0] = JointPose {
            position: base.position.midpoint(knuckle),
            rotation: Layout::OpenXr.rotation_from(self.side, false, directions),
        };
        joints
    }

    /// The joints of an `XRHand`.
    pub fn webxr(&self) -> [JointPose; 25] {
        let joints = self.openxr();
        std::array::from_fn(|joint| joints[joint + 1])
    }

    /// The other hand, as a mirror at X = 0 shows this one.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        const HALF_TURN: DQuat = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
        let mut model = self.model();
        for (bone, JointPose { position, rotation }) in model.iter_mut().enumerate() {
            position.x = -position.x;
            // Valve's digits have all three axes reversed, so that both hands flex by the same numbers.
            *rotation = match bone < DIGITS[0].start {
                true => DQuat::from_vec4(DVec4::from(*rotation) * DVec4::new(1.0, -1.0, -1.0, 1.0)),
                false => HALF_TURN * *rotation,
            };
        }
        Self::from_model(self.side.opposite(), &model)
    }
}
