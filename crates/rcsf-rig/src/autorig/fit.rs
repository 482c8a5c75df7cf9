//! A skeleton that has been fitted into a body.

use std::collections::BTreeMap;

use glam::DVec3;
use rcsf_skeleton::{Finger, Joint, Part, Segment};

/// Places in body space, in the pose that the mesh stands in.
///
/// It has `Hips`, `Spine`, `Chest`, `Chest1`, `Neck` and `Head`, and on each side `Shoulder`, the three joints of each
/// limb, `Toes` and `ToesTip`. A finger that was found has its three knuckles and its `Tip`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// Where each joint is.
    pub joints: BTreeMap<Joint, DVec3>,
    /// The top of the head.
    pub crown: DVec3,
    /// The far end of the left and of the right hand, with its fingers.
    pub hand_tips: [DVec3; 2],
}

/// Whether a joint is one of a chain. A user may also pin a twist joint or one of the face, which gets no flesh.
fn is_in_line(joint: Joint) -> bool {
    joint.twist().is_none() && !joint.part().is_of_face()
}

/// A joint that moves flesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    /// Its role.
    pub joint: Joint,
    /// The index of an earlier bone.
    pub parent: Option<usize>,
    /// At its joint.
    pub start: DVec3,
    /// At the next joint, or where its flesh ends.
    pub end: DVec3,
}

impl Fit {
    /// The joint that another hangs from.
    pub fn parent(&self, joint: Joint) -> Option<Joint> {
        joint.parent_among(|other| self.joints.contains_key(&other))
    }

    /// Its joints, each after its parent.
    pub fn in_order(&self) -> Vec<Joint> {
        let mut joints: Vec<Joint> = self.joints.keys().copied().collect();
        joints.sort_by_cached_key(|&joint| {
            std::iter::successors(Some(joint), |&joint| self.parent(joint)).count()
        });
        joints
    }

    /// The joints that move flesh, each after its parent.
    pub fn bones(&self) -> Vec<Bone> {
        let mut joints = self.in_order();
        joints.retain(|&joint| is_in_line(joint) && !joint.part().is_tip());
        let bone = |&joint: &Joint| Bone {
            joint,
            parent: joints.iter().position(|&other| Some(other) == self.parent(joint)),
            start: self.joints[&joint],
            end: self.end(joint),
        };
        joints.iter().map(bone).collect()
    }

    fn end(&self, joint: Joint) -> DVec3 {
        match joint.part() {
            Part::Head => self.crown,
            Part::Hand(side) => {
                let knuckle = |finger| self.joints.get(&Part::finger(side, finger, Segment::Proximal).into());
                *knuckle(Finger::Middle).or(knuckle(Finger::Index)).unwrap_or(&self.hand_tips[side as usize])
            }
            _ => {
                let goes_on = |next: &&Joint| {
                    is_in_line(**next) && next.side() == joint.side() && self.parent(**next) == Some(joint)
                };
                self.joints[self.joints.keys().find(goes_on).unwrap_or(&joint)]
            }
        }
    }
}
