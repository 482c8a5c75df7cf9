//! Joints whose local rotation follows from one local rotation of the source, with no pass through world space.
//!
//! If a joint and its parent follow a source joint and that one's parent, all that is above them cancels out. That is
//! so for most joints of most pairs of rigs, and it is taken wherever no correction needs to know where the joint is.

use glam::{DMat4, DQuat, DVec4};
use rcsf_humanoid::Humanoid;
use rcsf_scene::{NodeId, Transform};
use rcsf_skeleton::{Part, Segment};

use super::Turn;
use crate::TransferOptions;

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: NodeId,
    pub to: NodeId,
    /// That of `to`.
    pub parent: NodeId,
    /// Multiplies a quaternion by a fixed one on each side, in half the steps.
    change: DMat4,
}

impl Link {
    /// The link for a node of the target, if it can have one. `turn` says how each node gets its world rotation.
    pub(super) fn new(
        to: NodeId,
        [source, target]: [&Humanoid; 2],
        turn: impl Fn(NodeId) -> Turn,
    ) -> Option<Self> {
        let parent =
            target.hierarchy().parent(to).filter(|&parent| target.tree().parent(to) == Some(parent))?;
        let (Turn::Follows(from, own), Turn::Follows(above, of_parent)) = (turn(to), turn(parent)) else {
            return None;
        };
        let [x, y, z, w] =
            DVec4::AXES.map(|axis| (of_parent.conjugate() * DQuat::from_vec4(axis) * own).into());
        let change = DMat4::from_cols(x, y, z, w);
        (source.hierarchy().parent(from) == Some(above)).then_some(Self { from, to, parent, change })
    }

    /// The target's local rotation, from the source's local transforms.
    #[inline]
    pub fn rotation(&self, source: &[Transform]) -> DQuat {
        DQuat::from_vec4(self.change * DVec4::from(source[self.from].placement().rotation))
    }
}

/// Whether nothing after the plain transfer reads a node's place, or turns its parent without it.
pub fn is_left_alone(node: NodeId, body: &Humanoid, is_of_hands: bool, options: &TransferOptions) -> bool {
    let part = |node: Option<NodeId>| Some(body.role(node?)?.part());
    match (part(Some(node)), part(body.tree().parent(node))) {
        (_, Some(Part::Digit(_, _, above))) if is_of_hands => {
            above >= Segment::Proximal && !options.keep_pinch
        }
        _ if is_of_hands => false,
        (Some(Part::Digit(..)), Some(Part::Digit(..) | Part::Hand(_))) => true,
        // The pelvis is placed by the thighs.
        (own, _) => !options.corrects() && !matches!(own, Some(Part::Hips | Part::UpperLeg(_))),
    }
}
